//! Adds up counts, bytes and products of narrow numbers without widening each term.

use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

pub fn narrow(p: &mut Program) {
    super::rebuild(p, &mut |p, mut statement, loops| {
        if let Stmt::Reduce { reduction, term, lanes, span } = &mut statement {
            if let (&mut Term::Lanes(operand), Binary::Add) = (&mut *term, p.reductions[*reduction].fold) {
                (*term, *lanes) = narrowed(p, *reduction, operand, *lanes, loops > 0);
            }
            if let (&mut Term::Lanes(operand), Binary::Or | Binary::Xor, 0) =
                (&mut *term, p.reductions[*reduction].fold, loops)
                && let Some((bit, first)) = as_numbered_bit(p, operand)
            {
                (*term, *lanes) = (Term::Bits(first), p.and(*lanes, bit));
            }
            let how = match term {
                Term::Bits(_) => "reduction, from the bits of a mask",
                Term::Count(_) => "reduction, counted in narrow lanes",
                Term::Running(..) => "reduction of a prefix sum, which takes no scan",
                Term::AbsDiff(..) => "reduction, by the SAD instruction for bytes",
                _ => "reduction",
            };
            p.notes.push((crate::syntax::respan(p.reductions[*reduction].place.tokens.clone(), *span), how));
        }
        p.block.push(statement);
    });
}

/// The narrow sum that a term's form allows, and the lanes that it takes.
fn narrowed(p: &mut Program, reduction: usize, operand: Id, lanes: Id, repeats: bool) -> (Term, Id) {
    let add = |p: &mut Program, sum| {
        p.narrow_sums.push((reduction, sum));
        p.narrow_sums.len() - 1
    };
    let counted = match p[operand].op {
        _ if repeats => None,
        Op::FromMask if p.types.is_integer(p.ty(operand)) => Some(p.and(lanes, p[operand].args[0])),
        _ => (p.as_integer(operand) == Some(1)).then(|| p.mask(lanes)),
    };
    if let Some(lanes) = counted {
        return (Term::Count(add(p, NarrowSum::Count(p.width(lanes)))), lanes);
    }
    let factors = p.operands(operand, Binary::Mul).and_then(|(a, b)| cast_source(p, a).zip(cast_source(p, b)));
    let term = if let Some((a, b)) = as_abs_diff(p, operand) {
        Term::AbsDiff(add(p, NarrowSum::Bytes(p.ty(a))), a, b)
    } else if let Some(narrow) = cast_source(p, operand).or_else(|| chosen_bytes(p, operand)) {
        Term::Widened(add(p, NarrowSum::Bytes(p.ty(narrow))), narrow)
    } else if let Some((a, b)) = factors {
        Term::Product(add(p, NarrowSum::Pairs(p.ty(a), p.ty(b))), a, b)
    } else {
        Term::Lanes(operand)
    };
    (term, lanes)
}

/// The mask and the counter's start, if this is `(c as T) << i`.
fn as_numbered_bit(p: &mut Program, id: Id) -> Option<(Id, Id)> {
    let (bit, position) = p.operands(id, Binary::Shl)?;
    let first = p.counter_start(position)?;
    let set = if p.as_integer(bit) == Some(1) {
        p.boolean(true)
    } else {
        matches!(p[bit].op, Op::FromMask).then(|| p[bit].args[0])?
    };
    Some((p.mask(set), p.cast(first, Ty::USIZE)))
}

fn cast_source(p: &Program, id: Id) -> Option<Id> {
    (matches!(p[id].op, Op::Cast) && p.varies(id)).then(|| p[id].args[0])
}

/// `a` and `b`, if this is `a.abs_diff(b) as T`.
fn as_abs_diff(p: &Program, id: Id) -> Option<(Id, Id)> {
    let unsigned = cast_source(p, id)?;
    let distance = matches!(p[unsigned].op, Op::Retype).then(|| p[unsigned].args[0])?;
    matches!(p[distance].op, Op::Method("abs_diff")).then(|| (p[distance].args[0], p[distance].args[1]))
}

fn chosen_bytes(p: &mut Program, id: Id) -> Option<Id> {
    let bytes = matches!(p[id].op, Op::Select).then(|| chosen_byte(p, id, 0))??;
    Some(p.vector(bytes))
}

/// The same value in bytes, if this only chooses among literals that a byte holds.
fn chosen_byte(p: &mut Program, id: Id, depth: usize) -> Option<Id> {
    if let Some(literal @ 0..=255) = p.as_integer(id) {
        return Some(p.integer(literal, Ty::U8));
    }
    let (Op::Select, &[condition, then, otherwise], 0..16) = (&p[id].op, &p[id].args[..], depth) else { return None };
    let (then, otherwise) = (chosen_byte(p, then, depth + 1)?, chosen_byte(p, otherwise, depth + 1)?);
    Some(p.select(condition, then, otherwise))
}
