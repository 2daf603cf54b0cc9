//! From a lowered loop to tokens: the prelude that runs before it, its vector form, and its scalar form.
//!
//! The runtime is in scope as `__vdsl`.

mod access;
mod callee;
mod captures;
mod place;
mod prelude;
mod scalar;
mod shape;
mod step;
mod value;

pub use place::{leaf_tokens, unchecked_place, with_place};
pub use scalar::scalar_form;

use super::ir::liveness::Live;
use super::ir::types::{Anchor, Ty};
use super::ir::usage::Usage;
use super::ir::{Binary, Id, Program};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// A name that no code of the user's can see.
pub fn hidden(stem: &str, number: usize) -> Ident {
    format_ident!("__{stem}{number}", span = Span::mixed_site())
}

pub fn name(id: Id) -> Ident {
    hidden("v", id.0)
}

/// For what lowering never produces.
fn unsupported() -> TokenStream {
    quote!(::core::compile_error!("bug in vdsl: an operation in this lane loop has no vector form");)
}

fn fold_type(op: Binary) -> TokenStream {
    let name = match op {
        Binary::Mul => "Product",
        Binary::Min => "Min",
        Binary::Max => "Max",
        Binary::And => "And",
        Binary::Or => "Or",
        Binary::Xor => "Xor",
        _ => "Sum",
    };
    let name = format_ident!("{name}");
    quote!(__vdsl::fold::#name)
}

/// What the vector form is handed: each field's name, value and type, and the type parameters that those need.
#[derive(Default)]
pub struct Captures {
    names: Vec<Ident>,
    values: Vec<TokenStream>,
    types: Vec<TokenStream>,
    generics: Vec<TokenStream>,
}

impl Captures {
    fn add(&mut self, name: Ident, value: impl ToTokens, ty: TokenStream) {
        self.names.push(name);
        self.values.push(value.into_token_stream());
        self.types.push(ty);
    }
}

pub struct Emitter<'a> {
    p: &'a Program,
    live: Live,
    usage: Usage,
    /// Whether this is an elemental function, rather than a loop.
    elemental: bool,
    /// Whether the code is inside the vector form, where types have names.
    inside: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(p: &'a Program, elemental: bool) -> Self {
        Self { p, live: p.liveness(), usage: p.usage(), elemental, inside: false }
    }

    fn ty(&self, ty: Ty) -> Ident {
        match self.p.types.anchor(ty) {
            Anchor::Primitive(name) => format_ident!("{name}"),
            Anchor::Free | Anchor::Pending => format_ident!("i32"),
            _ => hidden("T", self.p.types.root(ty).0),
        }
    }

    /// A value of the runtime's `Type`.
    fn witness(&self, ty: Ty) -> TokenStream {
        if self.inside || matches!(self.p.types.anchor(ty), Anchor::Primitive(_) | Anchor::Free | Anchor::Pending) {
            let ty = self.ty(ty);
            return quote!(__vdsl::Type::<#ty>::NEW);
        }
        hidden("t", self.p.types.root(ty).0).into_token_stream()
    }

    /// Defines the vector form, and evaluates to it. The prelude's values must be in scope.
    pub fn vector_form(&mut self, hint: usize) -> TokenStream {
        let (borrows, Captures { names, values, types, generics }) = self.captures();
        self.inside = true;
        let (shape, step) = (self.shape(hint), self.step_function(&names));
        self.inside = false;
        let implemented = if self.elemental { quote!(Elemental) } else { quote!(Body) };
        quote!({
            struct __VectorForm<Captures>(Captures);
            impl<#(#generics),*> __vdsl::#implemented for __VectorForm<(#(#types,)*)> {
                const SHAPE: __vdsl::Shape = #shape;
                #step
            }
            #borrows
            __VectorForm((#(#values,)*))
        })
    }
}
