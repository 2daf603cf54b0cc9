//! What each assignment to a variable from outside is, and which reads of such variables can run in lanes.

use super::accesses::Position;
use crate::lanes::ir::classes::{Classes, Role, Use};
use crate::lanes::ir::flow::{Flow, Stmt, Store};
use crate::lanes::ir::{Binary, Id, Op, Values};
use std::collections::HashMap;

pub fn find(flow: &Flow, positions: &HashMap<Id, Position>, classes: &mut Classes) {
    for (&(id, _), access) in &classes.accesses {
        let role = match (flow.op(id), access.moving) {
            (Op::Best(_), _) => Role::Best,
            (Op::Push { .. }, _) => Role::Push,
            (Op::Store(store), None) => of_assignment(flow, store, &positions[&id]),
            (Op::Store(store), Some(_)) if access.own.is_none() && store.single_term().is_some() => Role::Update,
            _ => continue,
        };
        if let (Op::Store(store), Role::Update | Role::Reduction(_) | Role::Recurrence) = (flow.op(id), role) {
            classes.roles.extend(store.update.as_ref().map(|&(old, _)| (old, Role::Absorbed)));
        }
        classes.roles.insert(id, role);
    }
    for (id, role) in classes.roles.clone() {
        if let (Op::Store(store), Role::Reduction(fold @ (Binary::Add | Binary::Xor))) = (flow.op(id), role) {
            find_running(flow, (id, store, fold), positions, classes);
        }
    }
}

fn of_assignment(flow: &Flow, store: &Store, position: &Position) -> Role {
    let improves = |statement: &Stmt| matches!(statement, Stmt::Let(id) if matches!(flow.op(*id), Op::Improve { .. }));
    match &store.update {
        Some((_, terms)) => terms[0].op.fold().map_or(Role::Recurrence, Role::Reduction),
        None if position.list[..position.index].iter().any(improves) => Role::Payload,
        None => Role::Latest,
    }
}

/// A variable that has no other assignment is a running total where it is read after this one, and a cursor where
/// exactly the lanes that add one to it read it before.
fn find_running(
    flow: &Flow,
    (id, store, fold): (Id, &Store, Binary),
    positions: &HashMap<Id, Position>,
    classes: &mut Classes,
) {
    let key = &classes.accesses[&(id, 0)].key;
    let others = classes
        .accesses
        .iter()
        .filter(|&(&(other, _), access)| other != id && access.key == *key && access.moving.is_none());
    if others.clone().any(|(_, access)| matches!(access.purpose, Use::Store(_))) {
        return;
    }
    let (counts, Position { list, index: end, depth }) = (store.counts(flow), positions[&id]);
    let reads = others.filter(|(key, access)| access.purpose == Use::Load && !classes.roles.contains_key(&key.0));
    let roles = reads.filter_map(|(&(read, _), _)| {
        if read > id {
            return Some((read, Role::Total(id)));
        }
        let start = (0..end).rfind(|&k| holds(flow, &list[k..=k], read))?;
        (counts && !flow.jumps_out(&list[start..end])).then_some((read, Role::Cursor(id, depth)))
    });
    let roles: Vec<_> = roles.collect();
    if !roles.is_empty() {
        classes.roles.extend(roles.into_iter().chain([(id, Role::Running { fold, counts })]));
    }
}

fn holds(flow: &Flow, statements: &[Stmt], value: Id) -> bool {
    let mut found = false;
    flow.walk(statements, &mut |statement| found |= matches!(statement, Stmt::Let(id) if *id == value));
    found
}
