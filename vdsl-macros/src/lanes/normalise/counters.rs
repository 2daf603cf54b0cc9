//! A variable from outside that every trip of an inner loop moves by a literal is a line in the trip's number. It then
//! moves only once, after the loop.

use crate::lanes::ir::flow::{Flow, Stmt, Store};
use crate::lanes::ir::tree::Term;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Op, Site, Values};

/// A loop that takes a trip for each `position` in `start..end`.
#[derive(Clone, Copy)]
struct Trips {
    position: Id,
    start: Id,
    end: Id,
}

struct Counter {
    /// Each with its step.
    moves: Vec<(Id, i128)>,
    reads: Vec<Id>,
}

pub fn take_out(flow: &mut Flow) -> bool {
    let mut has_changed = false;
    flow.rebuild(&mut |flow, mut statement, block| {
        let mut after = Vec::new();
        if let Stmt::Loop(_, body, _) = &mut statement
            && let Some(trips) = trips(flow, block, body)
        {
            while let Some(counter) = body.iter().find_map(|statement| counter(flow, body, statement)) {
                after.extend(rewrite(flow, (block, body), trips, counter).unwrap_or_default());
                has_changed = true;
            }
        }
        block.push(statement);
        block.append(&mut after);
    });
    has_changed
}

fn trips(flow: &Flow, before: &[Stmt], body: &[Stmt]) -> Option<Trips> {
    let &[Stmt::Let(position), Stmt::Let(more), Stmt::While(condition), ref rest @ ..] = body else { return None };
    let (&Op::Get(variable), Op::Compare(Compare::Lt), &[tested, end]) =
        (flow.op(position), flow.op(more), flow.args(more))
    else {
        return None;
    };
    let start = before.iter().rev().find_map(|statement| match *statement {
        Stmt::Carry(own, start) if own == variable => Some(start),
        _ => None,
    })?;
    let mut assignments = 0;
    flow.walk(rest, &mut |statement| {
        assignments += matches!(*statement, Stmt::Assign(own, ..) if own == variable) as usize
    });
    let goes_up =
        assignments == 1 && rest.iter().any(|own| matches!(*own, Stmt::Assign(own, _, true) if own == variable));
    let ends_early = flow.jumps_out(rest) || rest.iter().any(|statement| matches!(statement, Stmt::While(_)));
    let is_exact = flow.types.same(flow.ty(position), Ty::USIZE) || flow.as_integer(start) == Some(0);
    ((condition, tested) == (more, position) && end != position && goes_up && is_exact && !ends_early)
        .then_some(Trips { position, start, end })
}

/// For a statement that moves such a variable, which the body also reads.
fn counter(flow: &Flow, body: &[Stmt], statement: &Stmt) -> Option<Counter> {
    let &Stmt::Let(first) = statement else { return None };
    let place = &flow.as_store(first)?.place;
    let indices = place.literal_indices(flow)?;
    let (mut stores, mut reads, mut is_plain) = (Vec::new(), Vec::new(), flow.types.is_lane(flow.ty(first)));
    flow.walk(body, &mut |statement| {
        let &Stmt::Let(id) = statement else { return };
        let (own, list) = match flow.op(id) {
            Op::Read(own) => (own, &mut reads),
            Op::Store(own) => (&own.place, &mut stores),
            Op::Best(own) => return is_plain &= !own.may_meet(place),
            _ => return,
        };
        is_plain &= !own.may_meet(place)
            || own.origin() == place.origin() && own.literal_indices(flow).as_ref() == Some(&indices);
        list.extend(own.may_meet(place).then_some(id));
    });
    let is_always = |id: Id| body.iter().any(|statement| matches!(statement, Stmt::Let(own) if *own == id));
    let moves = stores.iter().map(|&id| match flow.as_store(id)?.step(flow)? {
        (step, None) if is_always(id) => Some((id, step as i128)),
        _ => None,
    });
    let moves = moves.collect::<Option<Vec<_>>>()?;
    (is_plain && reads.len() > moves.len()).then_some(Counter { moves, reads })
}

/// Gives the statements that follow the loop.
fn rewrite(
    flow: &mut Flow,
    (before, body): (&mut Vec<Stmt>, &mut Vec<Stmt>),
    Trips { position, start, end }: Trips,
    Counter { moves, reads }: Counter,
) -> Option<Vec<Stmt>> {
    body.retain(|statement| !matches!(statement, Stmt::Let(id) if moves.iter().any(|own| own.0 == *id)));
    let (store, ty) = (flow.as_store(moves[0].0)?.clone(), flow.ty(moves[0].0));
    let first = flow.add(before, Op::Read(store.place.clone()), &[], ty);
    let growth = flow.integer(moves.iter().map(|&(_, step)| step).sum(), ty);
    let grown = |flow: &mut Flow, block: &mut Vec<Stmt>, position: Id| {
        let trips = flow.add(block, Op::Binary(Binary::Sub), &[position, start], flow.ty(position));
        let trips = flow.add(block, Op::Cast, &[trips], ty);
        flow.add(block, Op::Binary(Binary::Mul), &[trips, growth], ty)
    };

    let (mut head, mut after) = (Vec::new(), Vec::new());
    let so_far = grown(flow, &mut head, position);
    let now = flow.add(&mut head, Op::Binary(Binary::Add), &[first, so_far], ty);
    body.splice(3..3, head);
    for read in reads {
        let moved = flow.integer(moves.iter().filter(|&&(id, _)| id < read).map(|&(_, step)| step).sum(), ty);
        (flow.nodes[read.0].op, flow.nodes[read.0].args) = (Op::Binary(Binary::Add), vec![now, moved]);
    }

    let last = flow.add(&mut after, Op::Binary(Binary::Max), &[start, end], flow.ty(position));
    let (old, all) = (flow.add(&mut after, Op::Read(store.place.clone()), &[], ty), grown(flow, &mut after, last));
    let new = flow.add(&mut after, Op::Binary(Binary::Add), &[old, all], ty);
    let term = Term { op: Binary::Add, operands: vec![all], swapped: false, site: None };
    let store = Store { update: Some((old, vec![term])), site: Site::NOWHERE, ..store };
    flow.add(&mut after, Op::Store(Box::new(store)), &[new], ty);
    Some(after)
}
