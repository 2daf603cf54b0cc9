//! Recognises the ways in which people spell operations that a target has an instruction for.

use super::types::{Anchor, Ty};
use super::*;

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

    /// The type that a vector was cast from, or one that holds its literal.
    pub fn source_type(&self, id: Id) -> Option<Ty> {
        match self[id].op {
            Op::Cast => Some(self.ty(self[id].args[0])),
            Op::Splat => self.source_type(self[id].args[0]),
            Op::Integer(0..=0x7FFF_FFFF) => Ty::named("i32"),
            _ => None,
        }
    }

    fn operands(&self, id: Id, wanted: Binary) -> Option<(Id, Id)> {
        match (&self[id].op, &self[id].args[..]) {
            (Op::Binary(op), &[a, b]) if *op == wanted => Some((a, b)),
            _ => None,
        }
    }

    /// The operand and the literal of an operation such as `a / 8`.
    pub(super) fn with_literal(&self, id: Id, op: Binary) -> Option<(Id, i128)> {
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
                (Op::Binary(Binary::Add), &[a, b]) => terms.extend_from_slice(&[(a, weight), (b, weight)]),
                (Op::Binary(Binary::Sub), &[a, b]) => {
                    terms.extend_from_slice(&[(a, weight), (b, weight.checked_neg()?)])
                }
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
