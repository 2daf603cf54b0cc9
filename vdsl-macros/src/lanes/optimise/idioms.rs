//! Recognises the ways in which people spell operations that a target has an instruction for.

use crate::lanes::ir::linear::{Polynomial, Polynomials, as_remainder};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use std::collections::HashMap;

pub struct Idioms<'a> {
    pub p: &'a mut Program,
    /// Those of the values that the program had at first, and which of those each later one replaces.
    polynomials: &'a [Polynomial],
    replaces: &'a HashMap<Id, Id>,
}

pub fn rewrite(p: &mut Program) {
    let mut polynomials = Polynomials::default();
    let polynomials: Vec<_> = (0..p.nodes.len()).map(|id| polynomials.of(p, Id(id)).clone()).collect();
    let (mut replaced, mut replaces): (HashMap<Id, Id>, _) = (HashMap::new(), HashMap::new());
    super::rebuild(p, &mut |p, mut statement, _| {
        let rename = &mut |id: &mut Id| *id = replaced.get(id).copied().unwrap_or(*id);
        statement.visit(rename);
        if let Stmt::Check(address, _)
        | Stmt::Fill(Fill { address, wraps: false, .. })
        | Stmt::Effect(Effect::Store(address, _) | Effect::Update { address, .. }, _) = &mut statement
        {
            address.index = narrow_index(p, &address.index);
        }
        if let Stmt::Let(id) = statement {
            p.nodes[id.0].visit(rename);
            if let Op::Load(address) = &p[id].op {
                p.nodes[id.0].op = Op::Load(Address { index: narrow_index(p, &address.index), ..address.clone() });
            }
            if let Some(better) =
                p.varies(id).then(|| Idioms { p, polynomials: &polynomials, replaces: &replaces }.of(id)).flatten()
            {
                replaced.insert(id, better);
                replaces.insert(better, id);
            }
        }
        p.block.push(statement);
    });
    let results = p.result.iter_mut().flat_map(|(_, leaves)| leaves);
    results.for_each(|id| *id = replaced.get(id).copied().unwrap_or(*id));
}

/// An index that has been worked out in narrow lanes stays in them.
fn narrow_index(p: &Program, index: &Index) -> Index {
    match *index {
        Index::Each(each)
            if p.types.same(p.ty(each), Ty::USIZE) && p.types.same(p.ty(p.before_cast(each)), Ty::U32) =>
        {
            Index::Each(p.before_cast(each))
        }
        _ => index.clone(),
    }
}

impl Idioms<'_> {
    fn of(&mut self, id: Id) -> Option<Id> {
        let Node { op, args, repr: Repr { ty, .. } } = self.p[id].clone();
        match (op, &args[..]) {
            (Op::Cast, &[a]) => match self.clamped_to(a, ty) {
                Some(clamped) => Some(self.p.place(Op::SaturatingCast, vec![clamped], ty, Rate::Varying)),
                None => self.cast_counter(a, ty).or_else(|| self.funnelled(a, ty)),
            },
            (Op::Binary(Binary::And), &[a, b]) => {
                let bit = self.extracted_bit(a, b).map(|bit| self.p.place(Op::FromMask, vec![bit], ty, Rate::Varying));
                bit.or_else(|| self.masked(id))
            }
            (Op::Binary(Binary::Or), _) => self.joined(id),
            (Op::Binary(Binary::Mul), _) => self.multiplied_counter(id),
            (Op::Binary(Binary::Rem), _) => self.masked(id),
            (Op::Compare(op), &[a, b]) => {
                let (a, b) = (self.unsplat(a), self.unsplat(b));
                (op == Compare::Eq)
                    .then(|| self.tested_bit(a, b))
                    .flatten()
                    .or_else(|| self.compared_counter(op, a, b))
                    .or_else(|| self.compared_index(op, a, b))
                    .or_else(|| self.compared_phase(op, a, b))
            }
            _ => None,
        }
    }

    fn unsplat(&self, id: Id) -> Id {
        if matches!(self.p[id].op, Op::Splat) { self.p[id].args[0] } else { id }
    }

    /// A value as a line in the iteration number, if it is one and has been through no cast that might wrap.
    pub(super) fn line(&self, id: Id) -> Option<Polynomial> {
        let line = self.polynomials.get(self.replaces.get(&id).unwrap_or(&id).0)?;
        (line.moves() && line.casts.is_empty() && line.is_made_of(&|factor| !self.p.varies(factor)))
            .then(|| line.clone())
    }

    /// `x`, if `a` is `x` clamped to the range of the integer type `ty`.
    fn clamped_to(&self, a: Id, ty: Ty) -> Option<Id> {
        let (p, name, bits) = (&*self.p, self.p.types.primitive(ty)?, 8 * self.p.types.bytes(ty)? as u32);
        let range = match &name[..1] {
            "u" => (0, (1 << bits) - 1),
            "i" => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => return None,
        };
        let bound = |id: Id, op: Binary, bound: i128| {
            p.with_literal(id, op).filter(|&(_, limit)| limit == bound).map(|(x, _)| x)
        };
        match (&p[a].op, &p[a].args[..]) {
            (Op::Method("clamp"), &[x, low, high]) => ((p.as_integer(low)?, p.as_integer(high)?) == range).then_some(x),
            _ => bound(a, Binary::Min, range.1)
                .and_then(|x| bound(x, Binary::Max, range.0))
                .or_else(|| bound(bound(a, Binary::Max, range.0)?, Binary::Min, range.1)),
        }
    }

    /// A bounds test, `(k as usize) < len` or its opposite, in lanes as narrow as `k`'s.
    fn compared_index(&mut self, op: Compare, a: Id, b: Id) -> Option<Id> {
        let (p, (index, bound)) = (&mut *self.p, if op == Compare::Lt { (a, b) } else { (b, a) });
        let is_index = matches!(p[index].op, Op::Cast) && p.types.same(p.ty(index), Ty::USIZE);
        if matches!(op, Compare::Eq | Compare::Ne) || !is_index || !p.varies(index) || p.varies(bound) {
            return None;
        }
        let below = p.place_mask(Op::CastBelow, vec![p[index].args[0], bound]);
        Some(if op == Compare::Lt { below } else { p.not(below) })
    }

    /// The mask of bit `position` of `element`, if those are `i % K` and `bits[i / K]`.
    fn bit_of(&mut self, element: Id, mut position: Id) -> Option<Id> {
        let Op::Load(address @ Address { index: Index::Repeated(first, divisor), .. }) = self.p[element].op.clone()
        else {
            return None;
        };
        position = self.replaces.get(&position).copied().unwrap_or(position);
        if matches!(self.p[position].op, Op::Cast) {
            position = self.p[position].args[0];
        }
        let (dividend, modulus, _) = as_remainder(self.p, position)?;
        let is_size = self.p.types.same(self.p.ty(dividend), Ty::USIZE);
        (is_size && modulus == divisor && self.line(dividend)? == self.line(first)?)
            .then(|| self.p.place_mask(Op::Bits(address), Vec::new()))
    }

    /// For `a & b`: the mask, if this is `bits[i / 8] >> (i % 8) & 1`.
    fn extracted_bit(&mut self, a: Id, b: Id) -> Option<Id> {
        let (element, position) = self.p.operands(a, Binary::Shr).filter(|_| self.p.as_integer(b) == Some(1))?;
        self.bit_of(element, position)
    }

    /// For `a == b`: the mask, if `a` is a bit that is at hand as one.
    fn tested_bit(&mut self, a: Id, b: Id) -> Option<Id> {
        let wanted = self.p.as_integer(b)?;
        let set = match self.p.operands(a, Binary::And) {
            // `bits[i / 8] & 1 << (i % 8)`
            Some((element, bit)) if wanted == 0 => {
                let (_, position) =
                    self.p.operands(bit, Binary::Shl).filter(|&(one, _)| self.p.as_integer(one) == Some(1))?;
                self.bit_of(element, position)?
            }
            _ if matches!(self.p[a].op, Op::FromMask) && matches!(wanted, 0 | 1) => self.p[a].args[0],
            _ => return None,
        };
        Some(if wanted == 1 { set } else { self.p.not(set) })
    }
}
