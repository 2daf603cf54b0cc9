//! Removes the values and slots that a step does not need. *linearise* makes many: a blend for every assignment, a mask
//! for every branch, a vector for every index. Leaving them out is what makes those free.

use crate::lanes::ir::*;

pub fn prune(p: &mut Program) {
    let (live, live_slots) = drop_unused(p);
    p.hoisted.retain(|id| live[id.0]);
    p.captured = p.prelude.iter().copied().filter(|id| live[id.0]).collect();
    p.live_slots = (0..p.slots.len()).filter(|&slot| live_slots[slot]).map(Slot).collect();
}

/// Removes the statements. Gives whether each value is needed, and each slot.
pub fn drop_unused(p: &mut Program) -> (Vec<bool>, Vec<bool>) {
    let (mut live, mut live_slots) = (vec![false; p.nodes.len()], vec![false; p.slots.len()]);
    let mut pending: Vec<Id> = p.windows.iter().map(|window| window.start).chain(p.areas.values().copied()).collect();
    let mut assigned = vec![Vec::new(); p.slots.len()];
    pending.extend(p.result.iter().flat_map(|(_, leaves)| leaves));
    walk(&p.block, &mut |statement| match statement {
        // These may give up the step.
        Stmt::Let(id) if matches!(p[*id].op, Op::Load(_) | Op::Row(_) | Op::Call(..)) => pending.push(*id),
        Stmt::Set(slot, value) => assigned[slot.0].push(*value),
        Stmt::If(condition, ..) => pending.push(*condition),
        Stmt::Loop(_) => {}
        Stmt::Effect(Effect::Latest(_, leaves), lanes) => {
            pending.extend(leaves.iter().map(|&leaf| p.counter_start(leaf).unwrap_or(leaf)).chain([*lanes]));
        }
        other => other.clone().visit(&mut |id| pending.push(*id)),
    });
    while let Some(id) = pending.pop() {
        // An invariant value's own operands are needed only before the steps.
        if std::mem::replace(&mut live[id.0], true) || p.rate(id) == Rate::Invariant {
            continue;
        }
        if let Op::Get(slot) = p[id].op {
            live_slots[slot.0] = true;
            pending.append(&mut assigned[slot.0]);
        }
        p[id].clone().visit(&mut |id| pending.push(*id));
    }
    super::rebuild(p, &mut |p, statement, _| match statement {
        Stmt::Let(id) if !live[id.0] => {}
        Stmt::Set(slot, _) if !live_slots[slot.0] => {}
        statement => p.block.push(statement),
    });
    (live, live_slots)
}
