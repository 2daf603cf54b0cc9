//! Recognises arithmetic on the iteration number that needs no lanes as wide as its type.

use super::idioms::Idioms;
use crate::lanes::costs::MAX_PERIOD;
use crate::lanes::ir::linear::{Polynomial, as_remainder};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

impl Idioms<'_> {
    /// The first lane of a value that is on this line.
    fn first_lane(&mut self, id: Id, line: &Polynomial) -> Id {
        self.p.evaluate(line, self.p.ty(id), &|factor| factor)
    }

    pub(super) fn cast_counter(&mut self, a: Id, ty: Ty) -> Option<Id> {
        if let Some(phase) = self.phase(a) {
            return Some(self.p.place(Op::Cast, vec![phase], ty, Rate::Varying));
        }
        let line = self.line(a)?;
        let stride = i16::try_from(line.stride().as_constant()?).ok()?;
        let first = self.first_lane(a, &line);
        Some(self.p.place(Op::Ramp(stride as i32), vec![first], ty, Rate::Varying))
    }

    /// A product that is on a line takes an addition in each step.
    pub(super) fn multiplied_counter(&mut self, id: Id) -> Option<Id> {
        let line = self.line(id)?;
        let args = vec![self.first_lane(id, &line), self.first_lane(id, &line.stride())];
        Some(self.p.place(Op::OfStep("ramp"), args, self.p.ty(id), Rate::Varying))
    }

    /// A comparison of the iteration number with a uniform value, as in `i > 0` or `i + 1 < n`, without the wide lanes.
    pub(super) fn compared_counter(&mut self, op: Compare, a: Id, b: Id) -> Option<Id> {
        let swapped = self.p.varies(b);
        let (counter, bound) = if swapped { (b, a) } else { (a, b) };
        let line =
            self.line(counter).filter(|line| line.is_unit() && !self.p.varies(bound) && self.p.varies(counter))?;
        let first = self.first_lane(counter, &line);
        let mut below = |or_equal| self.p.place_mask(Op::RampBelow { or_equal }, vec![first, bound]);
        let (mask, negated) = match op {
            Compare::Lt | Compare::Le => (below((op == Compare::Le) != swapped), swapped),
            Compare::Eq | Compare::Ne => {
                let (strictly, or_equal) = (below(false), below(true));
                (self.p.binary(Binary::Xor, strictly, or_equal), op == Compare::Ne)
            }
        };
        Some(if negated { self.p.not(mask) } else { mask })
    }

    /// The same value in signed bytes, if this is `i % K` or `i & (K - 1)` for a small `K`.
    fn phase(&mut self, id: Id) -> Option<Id> {
        let (dividend, period, masks) = as_remainder(self.p, id)?;
        let line = self.line(dividend).filter(|line| line.is_unit() && self.p.varies(dividend))?;
        let first = self.first_lane(dividend, &line);
        Some(self.p.place(Op::Phase { period, masks }, vec![first], Ty::named("i8")?, Rate::Varying))
    }

    /// A comparison of `i % K` with a literal, in bytes.
    pub(super) fn compared_phase(&mut self, op: Compare, a: Id, b: Id) -> Option<Id> {
        let swapped = self.p.varies(b);
        let (remainder, literal) = if swapped { (b, a) } else { (a, b) };
        let literal = self.p.as_integer(literal).filter(|literal| (0..=MAX_PERIOD).contains(literal))?;
        let phase = self.phase(remainder)?;
        let literal = self.p.integer(literal, self.p.ty(phase));
        Some(if swapped { self.p.compare(op, literal, phase) } else { self.p.compare(op, phase, literal) })
    }
}
