//! Finds the elements that belong to one iteration: no other has them under the same index expression.

use super::Lowering;
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::{Place, PlaceKey, Root, indices};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Input, Op};
use proc_macro2::TokenStream;
use quote::quote;

/// An element that moves with the iteration by a stride that is not zero.
#[derive(Clone)]
pub struct Own {
    /// The hash of the index less its constant.
    pub line: u64,
    pub offset: i64,
    pub stride: Option<u64>,
    /// A stride that is made of named constants, as an `i128`.
    pub named_stride: Option<TokenStream>,
    /// Whether it is in the iteration's own chunk, whatever its stride and offset.
    pub chunk: bool,
    /// The fields and indices inside the element.
    pub part: PlaceKey,
}

impl Own {
    pub fn is_same_lane(&self, other: &Self) -> bool {
        (self.line, self.offset, &self.part) == (other.line, other.offset, &other.part)
    }
}

impl Lowering<'_> {
    /// The moving index of a place as a line in the iteration number, if nothing else in the place moves.
    pub(super) fn line_of(&mut self, place: &Place) -> Option<(Id, Polynomial)> {
        let position = self.p.first_dynamic(&place.path)?;
        let (index, rest) = (indices(&place.path[position..])[0], &place.path[position + 1..]);
        let line = self.p.polynomial(index)?;
        (line.is_invariant(&self.p) && self.p.first_dynamic(rest).is_none()).then_some((index, line))
    }

    pub(super) fn own_element(&mut self, place: &Place) -> Option<Own> {
        let ((index, line), key) = (self.line_of(place)?, self.p.key(place));
        let part = self.p.part_key(&place.path[self.p.first_dynamic(&place.path)? + 1..]);
        let (stride, chunk) = (line.stride(), self.memory.within_chunks.contains(&index));
        let named_stride = (stride.as_constant().is_none() && line.offset() >= 0).then(|| self.p.evaluate(&stride));
        let named_stride = named_stride.and_then(|stride| self.constant_tokens(stride, 4));
        // A stride near a power of two as large as the address space could wrap round to the same element.
        let literal = stride.as_constant().map(i64::unsigned_abs).filter(|stride| (1..1 << 32).contains(stride));
        if chunk || literal.is_some() || named_stride.is_some() {
            let (line, offset) = (line.with_offset(0).hash(&self.p), line.offset());
            return Some(Own { line, offset, stride: literal, named_stride, chunk, part });
        }
        // No offset is known to be below such a stride, so each is a line of its own.
        let own = Own { line: line.hash(&self.p), offset: 0, stride: None, named_stride: None, chunk, part };
        (self.facts.columns.contains(&key) && stride.as_constant().is_none()).then_some(own)
    }

    /// For a store with a stride that is known only at run time: gives up the step if two lanes could have one element.
    pub(super) fn expect_apart(&mut self, own: &Own, line: &Polynomial) {
        if own.stride.is_none() && own.named_stride.is_none() && !own.chunk {
            // A step has at most 256 lanes.
            let (stride, lanes) = (self.p.evaluate(&line.stride()), self.p.integer(256, Ty::USIZE));
            let (span, zero) = (self.p.binary(Binary::Mul, stride, lanes), self.p.integer(0, Ty::USIZE));
            let repeats = self.p.compare(Compare::Eq, span, zero);
            self.leave_if(repeats);
            self.p.speculates = true;
        }
    }

    /// A value that is made of literals and named constants, as an `i128`.
    pub(super) fn constant_tokens(&self, id: Id, depth: usize) -> Option<TokenStream> {
        let node = &self.p[id];
        let operands = || {
            let operand = |k: usize| self.constant_tokens(node.args[k], depth.checked_sub(1)?);
            operand(0).zip(operand(1))
        };
        match &node.op {
            Op::Integer(value) => Some(quote!(#value)),
            Op::Input(Input::Value(place)) if place.path.is_empty() && is_in_capitals(&place.root) => {
                let constant = &place.root.tokens;
                Some(quote!((#constant as i128)))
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

/// Whether this is named as a constant is, an associated one included.
fn is_in_capitals(root: &Root) -> bool {
    let last = root.name.rsplit_once(":: ").map(|(_, last)| last);
    root.constant || last.is_some_and(|last| last.starts_with(char::is_uppercase) && !last.contains(char::is_lowercase))
}
