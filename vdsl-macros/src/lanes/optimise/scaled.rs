//! Finds the indices that are a line in the counter, shifted right: `i * width / 32`, or a position in fixed point.

use crate::lanes::costs::MAX_SCALE;
use crate::lanes::ir::linear::Polynomials;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

/// The parts of such an index, whose values are added to `p.block`.
pub fn scaled(p: &mut Program, polynomials: &mut Polynomials, index: Id) -> Option<Scaled> {
    let whole = polynomials.of(p, index).clone();
    let (mut quotient, plus) = whole.without_one(&|factor| p.varies(factor))?;
    if matches!(p[quotient].op, Op::Cast) && p.types.same(p.ty(quotient), Ty::USIZE) {
        quotient = p[quotient].args[0];
    }
    let divided = p.with_literal(quotient, Binary::Div).filter(|(_, divisor)| divisor.count_ones() == 1);
    let shifted = divided.map(|(dividend, divisor)| (dividend, divisor.trailing_zeros() as i128));
    let (dividend, shift) = shifted.or(p.with_literal(quotient, Binary::Shr))?;
    let line = polynomials.of(p, dividend).clone();
    let is_line = line.moves() && line.casts.is_empty() && line.is_made_of(&|factor| !p.varies(factor));
    // A shift of a narrow type's width or more wraps its count.
    let fits = (0..=MAX_SCALE).contains(&shift) && p.types.bytes(p.ty(dividend)).is_none_or(|bytes| bytes >= 4);
    (is_line && fits && !plus.moves() && plus.casts.is_empty()).then(|| {
        let [first, stride] = [&line, &line.stride()].map(|part| p.evaluate(part, p.ty(dividend), &|factor| factor));
        Scaled { first, stride, shift: shift as u32, plus: p.evaluate(&plus, Ty::USIZE, &|factor| factor) }
    })
}

/// If a step is given up where such an index reaches a bound: a test of its ends, which mostly spares that of each lane.
pub fn may_reach(p: &mut Program, polynomials: &mut Polynomials, leaving: Id) -> Option<Id> {
    let (_, test) = p.operands(leaving, Binary::And)?;
    let (Op::Compare(Compare::Le), &[bound, index]) = (&p[test].op, &p[test].args[..]) else { return None };
    let bound = (matches!(p[bound].op, Op::Splat) && p.types.same(p.ty(bound), Ty::USIZE)).then(|| p[bound].args[0])?;
    let Scaled { first, stride, shift, plus } = scaled(p, polynomials, index)?;
    let args = vec![first, stride, p.integer(shift as i128, Ty::U32), plus, bound];
    Some(p.place(Op::OfStep("may_reach"), args, Ty::BOOL, Rate::Uniform))
}
