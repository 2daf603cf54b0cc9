//! Recognises the ways in which people spell operations that a target has an instruction for.

use super::linear::Polynomial;
use super::types::{Anchor, Ty};
use super::*;

/// The largest `K` in `x[i / K]` that is loaded and repeated.
const MAX_REPEAT: i128 = 64;

impl Program {
    /// `x`, if `a` is `x` clamped to the range of the integer type `ty`.
    pub(super) fn clamped_to(&self, a: Id, ty: Ty) -> Option<Id> {
        let (name, bits) = (self.types.primitive(ty)?, 8 * self.types.bytes(ty)? as u32);
        let range = match &name[..1] {
            "u" => (0, (1 << bits) - 1),
            "i" => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => return None,
        };
        let bound = |id: Id, wanted: Binary, bound: i128| match (&self[id].op, &self[id].args[..]) {
            (Op::Binary(op), &[x, limit]) if *op == wanted && self.as_integer(limit) == Some(bound) => Some(x),
            _ => None,
        };
        match (&self[a].op, &self[a].args[..]) {
            (Op::Method("clamp"), &[x, low, high]) => {
                ((self.as_integer(low)?, self.as_integer(high)?) == range).then_some(x)
            }
            _ => bound(a, Binary::Min, range.1)
                .and_then(|x| bound(x, Binary::Max, range.0))
                .or_else(|| bound(bound(a, Binary::Max, range.0)?, Binary::Min, range.1)),
        }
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

    /// A bounds test, `(k as usize) < len` or its opposite, in lanes as narrow as `k`'s.
    pub(super) fn compared_index(&mut self, op: Compare, a: Id, b: Id) -> Option<Id> {
        let (index, bound) = match op {
            Compare::Lt => (a, b),
            Compare::Le => (b, a),
            Compare::Eq | Compare::Ne => return None,
        };
        let is_index = matches!(self[index].op, Op::Cast) && self.types.same(self.ty(index), Ty::USIZE);
        if !is_index || !self.varies(index) || self.varies(bound) {
            return None;
        }
        let narrow = self[index].args[0];
        let below = self.place_mask(Op::CastBelow, vec![narrow, bound], self.ty(narrow));
        Some(if op == Compare::Lt { below } else { self.not(below) })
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

    /// The type that a vector was cast from, or one that holds its literal.
    pub fn source_type(&self, id: Id) -> Option<Ty> {
        match self[id].op {
            Op::Cast => Some(self.ty(self[id].args[0])),
            Op::Splat => self.source_type(self[id].args[0]),
            Op::Integer(0..=0x7FFF_FFFF) => Ty::named("i32"),
            _ => None,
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

    /// The polynomial of an integer that grows by one from lane to lane.
    fn unit_line(&mut self, id: Id) -> Option<Polynomial> {
        self.polynomial(id).filter(|line| line.stride().as_constant() == Some(1) && line.casts.is_empty())
    }

    fn operands(&self, id: Id, wanted: Binary) -> Option<(Id, Id)> {
        match (&self[id].op, &self[id].args[..]) {
            (Op::Binary(op), &[a, b]) if *op == wanted => Some((a, b)),
            _ => None,
        }
    }

    /// The operand and the literal of an operation such as `a / 8`.
    fn with_literal(&self, id: Id, op: Binary) -> Option<(Id, i128)> {
        self.operands(id, op).and_then(|(a, b)| Some((a, self.as_integer(b)?)))
    }

    /// `select(lanes, value, old)`, where `old` is `current` in those lanes. Counting takes no blend.
    pub fn blend(&mut self, lanes: Id, value: Id, current: Option<Id>, old: Id) -> Id {
        let counts = current.is_some_and(|current| self.with_literal(value, Binary::Add) == Some((current, 1)));
        if !counts || !self.varies(old) || !self.is_mask(lanes) || lanes == Self::LANES {
            return self.select(lanes, value, old);
        }
        self.unify(value, old);
        self.match_widths(self.width(lanes), self.ty(old));
        self.place(Op::Increment, vec![lanes, old], self.ty(old), Rate::Varying)
    }

    /// The window and the weight of each field, if this is a sum of literal multiples of three or four fields of its
    /// records, each cast to the sum's type.
    pub fn weighted_sum(&self, id: Id) -> Option<(usize, [i32; 4])> {
        let (mut window, mut weights, mut terms) = (None, [0i32; 4], vec![(id, 1i32)]);
        // A longer sum is something else, and going through it at each addition would take quadratic time.
        for _ in 0..16 {
            let Some((term, weight)) = terms.pop() else {
                return window.zip((weights.iter().filter(|&&weight| weight != 0).count() >= 3).then_some(weights));
            };
            let times = |factor: Id| weight.checked_mul(self.constant_factor(factor)?);
            match (&self[term].op, &self[term].args[..]) {
                (Op::Binary(Binary::Add), &[a, b]) => terms.extend([(a, weight), (b, weight)]),
                (Op::Binary(Binary::Sub), &[a, b]) => terms.extend([(a, weight), (b, weight.checked_neg()?)]),
                (Op::Binary(Binary::Mul), &[a, b]) => {
                    terms.push(times(a).map(|w| (b, w)).or(times(b).map(|w| (a, w)))?)
                }
                (Op::Cast, &[load]) => {
                    let Op::Load(Address { index: Index::Window(own, field @ 0..4), part: None, .. }) = self[load].op
                    else {
                        return None;
                    };
                    let Stride::Literal(stride @ (3 | 4)) = self.windows[own].stride else { return None };
                    if *window.get_or_insert(own) != own || field >= stride {
                        return None;
                    }
                    weights[field] = weights[field].checked_add(weight)?;
                }
                _ => return None,
            }
        }
        None
    }

    /// An integer literal, negated or not.
    fn constant_factor(&self, id: Id) -> Option<i32> {
        match (&self[id].op, &self[id].args[..]) {
            (Op::Splat, &[scalar]) => self.constant_factor(scalar),
            (Op::Neg, &[positive]) => i32::try_from(-self.as_integer(positive)?).ok(),
            _ => i32::try_from(self.as_integer(id)?).ok(),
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
    fn remainder(&mut self, id: Id) -> Option<(Polynomial, usize)> {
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

    /// The same value in bytes, if this only chooses among literals that a byte holds.
    pub fn chosen_byte(&mut self, id: Id, depth: usize) -> Option<Id> {
        if let Some(literal @ 0..=255) = self.as_integer(id) {
            return Some(self.integer(literal, Ty::U8));
        }
        let (Op::Select, &[condition, then, otherwise], 0..16) = (&self[id].op, &self[id].args[..], depth) else {
            return None;
        };
        let (then, otherwise) = (self.chosen_byte(then, depth + 1)?, self.chosen_byte(otherwise, depth + 1)?);
        Some(self.select(condition, then, otherwise))
    }

    /// The mask of bit `position` of `element`, if those are `i % K` and `bits[i / K]`.
    fn bit_of(&mut self, element: Id, position: Id) -> Option<Id> {
        let Op::Load(address @ Address { index: Index::Repeated(first, divisor), .. }) = self[element].op.clone()
        else {
            return None;
        };
        let (line, modulus) = self.remainder(position)?;
        if modulus != divisor || self.dividends.get(&first) != Some(&line) {
            return None;
        }
        let any_width = self.types.fresh(Anchor::Free);
        Some(self.place_mask(Op::Bits(address), Vec::new(), any_width))
    }

    /// For `a & b`: the mask, if this is `bits[i / 8] >> (i % 8) & 1`.
    pub(super) fn extracted_bit(&mut self, a: Id, b: Id) -> Option<Id> {
        let (element, position) = self.operands(a, Binary::Shr).filter(|_| self.as_integer(b) == Some(1))?;
        self.bit_of(element, position)
    }

    /// For `a == b`: the mask, if `a` is a bit that is at hand as one.
    pub(super) fn tested_bit(&mut self, a: Id, b: Id) -> Option<Id> {
        let wanted = self.as_integer(b)?;
        let set = match self.operands(a, Binary::And) {
            // `bits[i / 8] & 1 << (i % 8)`
            Some((element, bit)) if wanted == 0 => {
                let (_, position) =
                    self.operands(bit, Binary::Shl).filter(|&(one, _)| self.as_integer(one) == Some(1))?;
                self.bit_of(element, position)?
            }
            _ if matches!(self[a].op, Op::FromMask) && matches!(wanted, 0 | 1) => self[a].args[0],
            _ => return None,
        };
        Some(if wanted == 1 { set } else { self.not(set) })
    }
}
