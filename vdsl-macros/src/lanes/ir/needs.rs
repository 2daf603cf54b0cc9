//! Which values a program needs, and what for.

use super::*;
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Any,
    /// More than to decide whether the step is given up.
    Choice,
    /// More than the slow way of an access that has a quicker one.
    Usual,
}

impl Program {
    /// The values that do more than decide whether the step is given up.
    pub fn choices(&self) -> BTreeSet<Id> {
        self.used_in(&mut self.block.iter(), Purpose::Choice)
    }

    /// The values that a step needs when each load takes its route.
    pub fn usual_values(&self) -> BTreeSet<Id> {
        self.used_in(&mut self.block.iter(), Purpose::Usual)
    }

    pub fn needed_by(&self, statements: &mut dyn Iterator<Item = &Stmt>) -> BTreeSet<Id> {
        self.used_in(statements, Purpose::Any)
    }

    fn used_in(&self, statements: &mut dyn Iterator<Item = &Stmt>, purpose: Purpose) -> BTreeSet<Id> {
        let (mut pending, mut found) =
            (Vec::from_iter(self.result.iter().flat_map(|(_, leaves)| leaves.clone())), BTreeSet::new());
        let has_route = |address: &Address| purpose == Purpose::Usual && !matches!(address.route, Route::Own);
        let is_rare = |when: Id| purpose == Purpose::Usual && matches!(self[when].op, Op::OfStep("may_reach"));
        for statement in statements {
            walk(std::slice::from_ref(statement), &mut |statement| match statement {
                Stmt::Let(id) if matches!(self[*id].op, Op::Load(_) | Op::Row(_) | Op::Call(..)) => pending.push(*id),
                Stmt::If(condition, ..) => pending.push(*condition),
                Stmt::Leave { when, .. } if purpose == Purpose::Choice || when.is_some_and(is_rare) => {}
                Stmt::Fill(Fill { address, .. }) if has_route(address) => {}
                Stmt::Loop(_) => {}
                other => other.clone().visit(&mut |id| pending.push(*id)),
            });
        }
        while let Some(id) = pending.pop() {
            match &self[id].op {
                _ if !found.insert(id) => {}
                Op::Load(address) if has_route(address) => pending.extend(&self[id].args),
                _ => self[id].clone().visit(&mut |used| pending.push(*used)),
            }
        }
        found
    }
}
