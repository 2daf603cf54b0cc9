//! Arithmetic on 64-bit lanes of which only the low bits are kept is done in 32.

use super::idioms::Idioms;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

/// The most operations on the way from a narrow value to the mask.
const DEEPEST: usize = 4;

impl Idioms<'_> {
    /// For `a & mask`, or `a % (mask + 1)` on an unsigned type.
    pub(super) fn masked(&mut self, id: Id) -> Option<Id> {
        let (ty, name) = (self.p.ty(id), self.p.types.primitive(self.p.ty(id))?);
        let remainder = self
            .p
            .with_literal(id, Binary::Rem)
            .filter(|&(_, period)| name.starts_with('u') && period.count_ones() == 1);
        let (a, mask) = self.p.with_literal(id, Binary::And).or(remainder.map(|(a, period)| (a, period - 1)))?;
        (self.p.is_long(id) && (0..=i32::MAX as i128).contains(&mask) && self.widens(a, DEEPEST)).then(|| {
            let (low, mask) = (self.low_word(a, mask), self.p.integer(mask, Ty::U32));
            let kept = self.p.and(low, mask);
            self.p.cast(kept, ty)
        })
    }

    /// Whether a value's low bits come from those of casts, and of values that all lanes share.
    fn widens(&self, id: Id, depth: usize) -> bool {
        match (&self.p[id].op, &self.p[id].args[..]) {
            (Op::Cast | Op::Splat | Op::OfStep("ramp"), _) => true,
            (Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::And | Binary::Or | Binary::Xor), &[a, b]) => {
                depth > 0 && self.widens(a, depth - 1) && self.widens(b, depth - 1)
            }
            _ => false,
        }
    }

    /// It is right in the bits of `mask`, and in all below them.
    fn low_word(&mut self, id: Id, mask: i128) -> Id {
        match (self.p[id].op.clone(), &self.p[id].args.clone()[..]) {
            (Op::Binary(op), &[a, b]) => {
                let (a, b) = (self.low_word(a, mask), self.low_word(b, mask));
                self.p.binary(op, a, b)
            }
            // Often all whole steps start with the same low bits, and LLVM then moves the ramp out of the loop.
            (op @ Op::OfStep(_), &[first, stride]) => {
                let (first, bits) = (
                    self.p.cast(first, Ty::U32),
                    self.p.integer((mask as u32 + 1).next_power_of_two() as i128 - 1, Ty::U32),
                );
                let args = vec![self.p.and(first, bits), self.p.cast(stride, Ty::U32)];
                self.p.place(op, args, Ty::U32, Rate::Varying)
            }
            (Op::Splat, &[shared]) => self.p.cast(shared, Ty::U32),
            (_, args) => self.p.place(Op::CastThrough(self.p.ty(id)), args.to_vec(), Ty::U32, Rate::Varying),
        }
    }
}
