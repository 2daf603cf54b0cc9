//! What the passes hand to each other: the [`tree`], the scalar [`flow`] and the masked [`program`].

mod build;
pub mod channels;
pub mod classes;
pub mod dependences;
pub mod flow;
pub mod library;
pub mod linear;
mod needs;
pub mod op;
pub mod paths;
mod patterns;
pub mod place;
#[cfg(test)]
pub mod print;
pub mod program;
pub mod tree;
pub mod types;
pub mod usage;

pub use op::*;
pub use program::*;

use types::{Ty, Types};

/// A value, which is assigned once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Id(pub usize);

/// An expression or a block of the tree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Site(pub usize);

impl Site {
    /// For what the scalar form does not spell out.
    pub const NOWHERE: Site = Site(usize::MAX);
}

/// The end of a block or a loop, which a jump goes to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Label(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Rate {
    /// The same in every iteration, so computed before the loop.
    Invariant,
    /// The same in all lanes.
    Uniform,
    Varying,
}

/// The values of a flow or a program. Each comes after its arguments.
pub trait Values {
    fn op(&self, id: Id) -> &Op;
    fn args(&self, id: Id) -> &[Id];
    fn ty(&self, id: Id) -> Ty;
    fn types(&self) -> &Types;

    fn as_integer(&self, id: Id) -> Option<i128> {
        match *self.op(id) {
            Op::Integer(value) => Some(value),
            Op::Splat | Op::ToMask | Op::Divisor => self.as_integer(self.args(id)[0]),
            _ => None,
        }
    }

    fn operands(&self, id: Id, wanted: Binary) -> Option<(Id, Id)> {
        match (self.op(id), self.args(id)) {
            (Op::Binary(op), &[a, b]) if *op == wanted => Some((a, b)),
            _ => None,
        }
    }

    /// The operand and the literal of an operation such as `a / 8`.
    fn with_literal(&self, id: Id, op: Binary) -> Option<(Id, i128)> {
        self.operands(id, op).and_then(|(a, b)| Some((a, self.as_integer(b)?)))
    }

    /// A value that is made of literals and named constants, as the code of an `i128`.
    fn as_constant_code(&self, id: Id, depth: usize) -> Option<proc_macro2::TokenStream> {
        use quote::quote;
        let operand = |k: usize| self.as_constant_code(self.args(id)[k], depth.checked_sub(1)?);
        let operands = || operand(0).zip(operand(1));
        match self.op(id) {
            Op::Integer(value) => Some(quote!(#value)),
            Op::Input(Input::Value(place)) if place.path.is_empty() && place.root.kind.is_in_capitals() => {
                let constant = &place.root.tokens;
                Some(quote!((#constant as ::core::primitive::i128)))
            }
            Op::Scalar("range_len") => operands().map(|(start, end)| quote!((#end - #start))),
            Op::Scalar("inclusive_len") => operands().map(|(start, end)| quote!((#end - #start + 1))),
            Op::Binary(Binary::Add) => operands().map(|(a, b)| quote!((#a + #b))),
            Op::Binary(Binary::Sub) => operands().map(|(a, b)| quote!((#a - #b))),
            Op::Binary(Binary::Mul) => operands().map(|(a, b)| quote!((#a * #b))),
            _ => None,
        }
    }
}

/// Shows a value's number to a pass, which may replace it.
pub type Visit<'a> = &'a mut dyn FnMut(&mut Id);
