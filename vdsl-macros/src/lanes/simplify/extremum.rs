//! Where more than an arg-min's assignments depend on `if e < best { best = e; }`, `best` becomes a running minimum.

use crate::lanes::ir::classes::{Classes, Role, Use};
use crate::lanes::ir::flow::{Flow, Stmt, Store};
use crate::lanes::ir::tree::Term;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Compare, Id, Op, Site, Values};

pub fn rewrite(flow: &mut Flow, classes: &Classes) -> bool {
    let mut has_changed = false;
    if !classes.roles.values().any(|&role| role == Role::Best) {
        return false;
    }
    flow.rebuild(&mut |flow, mut statement, block| {
        if let Stmt::If(condition, then, _) = &mut statement
            && let Some(&Stmt::Let(improve)) = then.first()
            && let (&Op::Improve { fold, last, in_loop: false }, &[candidate, best]) =
                (flow.op(improve), flow.args(improve))
            && let Op::Best(place) = flow.op(best).clone()
            && flow.args(*condition).contains(&best)
            && is_needed_in_lanes(flow, classes, best, then)
        {
            let ty = flow.ty(best);
            flow.nodes[best.0].op = Op::Read(place.clone());
            // No number is less than a NaN, whereas `min` replaces one.
            if flow.types.primitive(ty).is_none() || flow.types.is_float(ty) {
                let is_number = flow.add(block, Op::Compare(Compare::Eq), &[best, best], Ty::BOOL);
                block.push(Stmt::If(is_number, Vec::new(), vec![Stmt::Exit { resumes: true }]));
            }
            let old = flow.add(block, Op::Read(place.clone()), &[], ty);
            let operands = if last { [old, candidate] } else { [candidate, old] };
            let (new, term) = (
                flow.add(block, Op::Binary(fold), &operands, ty),
                Term { op: fold, operands: vec![candidate], swapped: !last, site: None },
            );
            let store = Store { place, site: Site::NOWHERE, in_loop: false, update: Some((old, vec![term])) };
            flow.add(block, Op::Store(Box::new(store)), &[new], ty);
            then.remove(0);
            has_changed = true;
        }
        block.push(statement);
    });
    has_changed
}

/// Whether the loop reads what the block assigns, or the block has other effects. The block itself must not read the best,
/// whose assignment has lost its place.
fn is_needed_in_lanes(flow: &Flow, classes: &Classes, best: Id, block: &[Stmt]) -> bool {
    let is_read = |store: Id| {
        let key = &classes.accesses[&(store, 0)].key;
        classes.accesses.values().any(|access| access.purpose == Use::Load && access.key.may_overlap(key))
    };
    let mut is_needed = is_read(best) || flow.jumps_out(block) || !flow.assigned_in(block).is_empty();
    let mut reads_best = false;
    flow.walk(block, &mut |statement| {
        if let Stmt::Let(id) = *statement
            && let Some(access) = classes.access(id)
        {
            reads_best |= access.key.may_overlap(&classes.accesses[&(best, 0)].key);
            is_needed |= access.is_store() && (classes.role(id) != Some(Role::Payload) || is_read(id));
        }
    });
    is_needed && !reads_best
}
