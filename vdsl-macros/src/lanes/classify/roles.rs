//! What each assignment to a variable from outside is, taken by itself.

use super::accesses::Position;
use crate::lanes::ir::classes::{Classes, Role};
use crate::lanes::ir::flow::{Flow, Stmt, Store};
use crate::lanes::ir::{Id, Op, Values};
use std::collections::HashMap;

pub fn find(flow: &Flow, positions: &HashMap<Id, Position>, classes: &mut Classes) {
    for (&(id, _), access) in &classes.accesses {
        let is_shared = access.own.is_none() && access.in_place.is_none();
        let role = match (flow.op(id), access.moving) {
            (Op::Best(_), _) => Role::Best,
            (Op::Push(_), _) => Role::Push,
            (Op::Store(store), None) => of_assignment(flow, store, &positions[&id]),
            (Op::Store(store), Some(_)) if is_shared && store.single_term().is_some() => Role::Update,
            _ => continue,
        };
        if let (Op::Store(store), Role::Update | Role::Reduction(_) | Role::Recurrence) = (flow.op(id), role) {
            classes.roles.extend(store.update.as_ref().map(|&(old, _)| (old, Role::Absorbed)));
        }
        classes.roles.insert(id, role);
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
