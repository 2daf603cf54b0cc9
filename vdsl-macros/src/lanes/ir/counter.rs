//! Recognises arithmetic on the iteration number that needs no lanes as wide as its type.

use super::linear::Polynomial;
use super::types::{Anchor, Ty};
use super::*;

/// The largest `K` for which `x[i / K]` is loaded and repeated, and `i % K` comes from a table.
const MAX_REPEAT: i128 = 64;

impl Program {
    /// The polynomial of an integer that grows by one from lane to lane.
    fn unit_line(&mut self, id: Id) -> Option<Polynomial> {
        self.polynomial(id).filter(|line| line.stride().as_constant() == Some(1) && line.casts.is_empty())
    }

    /// A comparison of the iteration number with a uniform value, as in `i > 0` or `i + 1 < n`, without the wide lanes.
    pub(super) fn compared_counter(&mut self, op: Compare, a: Id, b: Id) -> Option<Id> {
        let swapped = self.varies(b);
        let (counter, bound) = if swapped { (b, a) } else { (a, b) };
        if self.varies(bound) || !self.varies(counter) {
            return None;
        }
        let line = self.unit_line(counter)?;
        let first = self.evaluate(&line);
        let (first, any_width) = (self.cast(first, self.ty(counter)), self.types.fresh(Anchor::Free));
        let below = |p: &mut Self, or_equal| p.place_mask(Op::RampBelow { or_equal }, vec![first, bound], any_width);
        let (mask, negated) = match op {
            Compare::Lt | Compare::Le => (below(self, (op == Compare::Le) != swapped), swapped),
            Compare::Eq | Compare::Ne => {
                let (strictly, or_equal) = (below(self, false), below(self, true));
                (self.binary(Binary::Xor, strictly, or_equal), op == Compare::Ne)
            }
        };
        Some(if negated { self.not(mask) } else { mask })
    }

    /// Whether an index grows by the same amount from lane to lane, though not by a constant.
    pub fn is_linear(&self, id: Id, depth: usize) -> bool {
        match self[id].op {
            _ if self.types.is_float(self.ty(id)) => false,
            Op::Counter | Op::Ramp(_) | Op::Splat => true,
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul) if depth > 0 => {
                self[id].args.iter().all(|&arg| self.is_linear(arg, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether an index mostly grows by one from lane to lane: it is the counter, moved, clamped or wrapped round.
    pub fn follows_counter(&self, id: Id, depth: usize) -> bool {
        let follows = |arg: Id| depth < 8 && self.follows_counter(arg, depth + 1);
        let is_shared = |arg: Id| matches!(self[arg].op, Op::Splat | Op::Divisor);
        match (&self[id].op, &self[id].args[..]) {
            (Op::Counter | Op::Ramp(1), _) => true,
            (Op::Binary(Binary::Rem | Binary::And), &[_, period]) if matches!(self.as_integer(period), Some(..127)) => {
                false
            }
            (Op::Binary(Binary::Add | Binary::Min | Binary::Max), &[a, b]) if is_shared(a) => follows(b),
            (
                Op::Binary(Binary::Add | Binary::Sub | Binary::Min | Binary::Max | Binary::Rem | Binary::And),
                &[a, b],
            ) => is_shared(b) && follows(a),
            (Op::Cast | Op::Method("clamp" | "saturating_add" | "saturating_sub" | "abs"), &[a, ..]) => follows(a),
            (Op::Select, &[_, a, b]) => follows(a) || follows(b),
            _ => false,
        }
    }

    /// Whether an integer grows by one from lane to lane.
    pub fn is_consecutive(&self, id: Id) -> bool {
        match (&self[id].op, &self[id].args[..]) {
            (Op::Binary(Binary::Add), &[a, b]) if matches!(self[a].op, Op::Splat) => matches!(self[b].op, Op::Counter),
            (Op::Binary(Binary::Add | Binary::Sub), &[a, b]) => {
                matches!((&self[a].op, &self[b].op), (Op::Counter, Op::Splat))
            }
            (op, _) => matches!(op, Op::Counter),
        }
    }

    /// A `usize` that grows by one from lane to lane, and a small divisor.
    fn divided(&mut self, (dividend, divisor): (Id, i128)) -> Option<(Polynomial, usize)> {
        let line = self.unit_line(dividend)?;
        (self.types.same(self.ty(dividend), Ty::USIZE) && (2..=MAX_REPEAT).contains(&divisor))
            .then_some((line, divisor as usize))
    }

    /// `i` and `K`, if this is `i / K` or the same as a shift.
    pub fn quotient(&mut self, id: Id) -> Option<(Polynomial, usize)> {
        let shifted = self.with_literal(id, Binary::Shr).filter(|(_, count)| (0..8).contains(count));
        self.divided(self.with_literal(id, Binary::Div).or(shifted.map(|(a, count)| (a, 1 << count)))?)
    }

    /// `i` and `K`, if this is `i % K` or the same as a mask, cast to any integer or not.
    pub(super) fn remainder(&mut self, id: Id) -> Option<(Polynomial, usize)> {
        let id = if matches!(self[id].op, Op::Cast) { self[id].args[0] } else { id };
        let id = if matches!(self[id].op, Op::Phase { .. }) { self[id].args[1] } else { id };
        let masked = self.with_literal(id, Binary::And).filter(|&(_, mask)| mask & (mask + 1) == 0);
        self.divided(self.with_literal(id, Binary::Rem).or(masked.map(|(a, mask)| (a, mask + 1)))?)
    }

    /// The same value in signed bytes, if this is `i % K` or `i & (K - 1)` for a small `K`.
    pub(super) fn phase(&mut self, id: Id) -> Option<Id> {
        let masked = self.with_literal(id, Binary::And).filter(|&(_, mask)| mask & (mask + 1) == 0);
        let (dividend, period) = self.with_literal(id, Binary::Rem).or(masked.map(|(a, mask)| (a, mask + 1)))?;
        let line = self.unit_line(dividend).filter(|_| (2..=MAX_REPEAT).contains(&period))?;
        let first = self.evaluate(&line);
        let first = self.cast(first, self.ty(id));
        let phase = Op::Phase { period: period as usize, masks: masked.is_some() };
        Some(self.place(phase, vec![first, id], Ty::named("i8")?, Rate::Varying))
    }

    /// A comparison of `i % K` with a literal, in bytes.
    pub(super) fn compared_phase(&mut self, op: Compare, a: Id, b: Id) -> Option<Id> {
        let swapped = self.varies(b);
        let (remainder, literal) = if swapped { (b, a) } else { (a, b) };
        let literal = self.as_integer(literal).filter(|literal| (0..=MAX_REPEAT).contains(literal))?;
        let phase = self.phase(remainder)?;
        let literal = self.integer(literal, self.ty(phase));
        Some(if swapped { self.compare(op, literal, phase) } else { self.compare(op, phase, literal) })
    }
}
