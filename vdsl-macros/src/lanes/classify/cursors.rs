//! Finds the accesses at a cursor: a carried variable that moves on by one element for each of them.

use crate::lanes::costs::{MAX_AT_CURSOR, MAX_SPELLINGS_AT_CURSOR};
use crate::lanes::ir::classes::{Access, Classes, Cursor, Form, PlaceKey, Role, Use};
use crate::lanes::ir::flow::Flow;
use crate::lanes::ir::linear::{Polynomial, Polynomials};
use crate::lanes::ir::paths::{Possible, certain};
use crate::lanes::ir::{Id, Op, Values};
use std::collections::BTreeMap;

/// An access, the read of the variable that its index starts from, and what the index adds to that.
type Indexed = (Id, Id, Polynomial);

pub fn find(flow: &Flow, classes: &mut Classes) {
    let mut groups: BTreeMap<_, Vec<Indexed>> = BTreeMap::new();
    // Those of the classes take all reads of a place for one value.
    let mut polynomials = Polynomials::default();
    for (&(id, _), access) in classes.accesses.iter().filter(|_| !classes.carried.is_empty()) {
        if let Some((read, rest)) = from_variable(flow, classes, &mut polynomials, id, access) {
            let (variable, is_store) = (classes.accesses[&(read, 0)].key.clone(), access.is_store());
            groups
                .entry((variable, access.key.clone(), access.part.clone(), is_store))
                .or_default()
                .push((id, read, rest));
        }
    }
    for ((variable, ..), group) in groups.into_iter().filter(|(_, group)| group.len() <= MAX_SPELLINGS_AT_CURSOR) {
        for (cursor, (id, ..)) in cursors(flow, classes, variable, &group).into_iter().flatten().zip(&group) {
            classes.accesses.entry((*id, 0)).and_modify(|access| access.form = Form::Cursor(cursor));
        }
    }
}

fn from_variable(
    flow: &Flow,
    classes: &Classes,
    polynomials: &mut Polynomials,
    id: Id,
    access: &Access,
) -> Option<(Id, Polynomial)> {
    let moves_value = access.is_store() || access.purpose == Use::Load && classes.needed[id.0];
    if !moves_value || access.part.is_none() || access.repeats || classes.role(id).is_some() {
        return None;
    }
    let index = access.index()?;
    let (factor, rest) = polynomials.of(flow, index).without_one(&|factor| !classes.is_invariant(factor))?;
    let read = if matches!(flow.op(factor), Op::Cast) { flow.args(factor)[0] } else { factor };
    (classes.role(read) == Some(Role::Carried) && !rest.moves()).then_some((read, rest))
}

fn cursors(flow: &Flow, classes: &Classes, variable: PlaceKey, group: &[Indexed]) -> Option<Vec<Cursor>> {
    let carried = classes.carried.get(&variable).filter(|carried| !carried.resets && !carried.repeats)?;
    let moves = carried.stores.iter().map(|&id| Some((id, flow.as_store(id)?.step(flow)?)));
    let moves: BTreeMap<Id, _> = moves.collect::<Option<_>>()?;
    let direction = moves.values().next()?.0.signum();
    if moves.values().any(|(step, _)| step.signum() != direction) {
        return None;
    }
    // How many more accesses than moves there have been, counting the moves before `until`: at an access and at the end.
    let lead = |until: Id, at: Id| {
        let mut there = Possible::new();
        let end = flow.follow(0i64, &mut |id, leads| {
            if id == at {
                there = leads.clone();
            }
            let changes = match moves.get(&id).filter(|_| id < until) {
                Some(&(step, condition)) => [-step.abs(), if condition.is_some() { 0 } else { -step.abs() }],
                None if group.iter().any(|&(own, ..)| own == id) => [1, 1],
                None => return,
            };
            *leads = leads.iter().flat_map(|lead| changes.map(|change| lead + change)).collect();
        });
        (there, end)
    };
    let (mut starts, mut turns) = (Vec::new(), Vec::new());
    for (id, read, rest) in group {
        starts.push(rest.with_offset(rest.offset().wrapping_sub(direction * certain(&lead(*read, *id).0)?)));
        turns.push(*lead(Id(0), *id).0.last()? as usize);
    }
    let (count, first, left_over) =
        (turns.iter().max()? + 1, &classes.accesses[&(group[0].0, 0)], lead(Id(usize::MAX), Id(0)).1);
    let spills = certain(&left_over) != Some(&0);
    let is_plain = direction > 0 && first.moving? + 1 == first.place.path.len();
    let is_supported = match first.is_store() {
        true if count > 1 => is_plain && !spills && count <= MAX_AT_CURSOR,
        true => left_over.iter().all(|lead| matches!(lead, 0 | 1)),
        false => is_plain && !spills && count == 1,
    };
    let cursor = |turn| {
        let (variable, start, group) = (variable.clone(), starts[0].clone(), group.iter().map(|own| own.0).collect());
        Cursor { variable, start, direction, group, turn, turns: count, spills }
    };
    (is_supported && starts.iter().all(|start| *start == starts[0])).then(|| turns.into_iter().map(cursor).collect())
}
