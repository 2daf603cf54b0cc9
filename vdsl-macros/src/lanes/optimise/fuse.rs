//! In a relaxed kernel, lets a sum with a product for a term be one operation, and frees the order of reductions.

use crate::lanes::ir::*;

pub fn fuse(p: &mut Program) {
    for reduction in &mut p.reductions {
        reduction.is_relaxed = matches!(reduction.fold, Binary::Add | Binary::Mul);
    }
    super::rebuild(p, &mut |p, mut statement, _| {
        if let Stmt::Reduce { reduction, term, .. } = &mut statement
            && let (&mut Term::Lanes(product), Binary::Add) = (&mut *term, p.reductions[*reduction].fold)
            && let Some((a, b)) = p.operands(product, Binary::Mul).filter(|_| p.varies(product))
            && !p.types.is_integer(p.ty(product))
        {
            *term = Term::Fused(p.vector(a), p.vector(b), true);
        }
        if let Stmt::Let(id) = statement
            && let Some(args) = fused_operands(p, id)
        {
            (p.nodes[id.0].op, p.nodes[id.0].args) = (Op::Method("mul_add_relaxed"), args);
        }
        p.block.push(statement);
    });
}

/// The factors and the addend.
fn fused_operands(p: &mut Program, id: Id) -> Option<Vec<Id>> {
    let (&Op::Binary(op @ (Binary::Add | Binary::Sub)), &[left, right]) = (&p[id].op, &p[id].args[..]) else {
        return None;
    };
    let ty = p.ty(id);
    if !p.varies(id) || p.types.is_integer(ty) {
        return None;
    }
    let factors = |term: Id| p.operands(term, Binary::Mul).filter(|_| p.varies(term));
    let (mut operands, negated) = match factors(right) {
        Some((a, b)) => ([a, b, left], 0),
        None => factors(left).map(|(a, b)| ([a, b, right], 2))?,
    };
    operands = operands.map(|operand| p.vector(operand));
    if op == Binary::Sub {
        operands[negated] = p.place(Op::Neg, vec![operands[negated]], ty, Rate::Varying);
    }
    Some(operands.to_vec())
}
