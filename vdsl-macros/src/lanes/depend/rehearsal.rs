//! A step whose inner loops store is rehearsed first, without its stores, to see that it will not be given up. That tells
//! nothing if the answer depends on what it stores.

use crate::lanes::ir::classes::{Access, Classes, Use};
use crate::lanes::ir::flow::{Flow, Stmt};
use crate::lanes::ir::{Id, Op, Slot, Values};
use crate::syntax::{quoted, refuse};
use std::collections::BTreeSet;
use syn::Result;

/// What depends on some loads.
struct Tracer<'a> {
    flow: &'a Flow,
    classes: &'a Classes,
    values: BTreeSet<Id>,
    variables: BTreeSet<Slot>,
    /// Whether that includes where or whether the step may be given up.
    steers: bool,
}

/// Gives whether loads from those slices steer, so that a step has to see that they come before its stores.
pub fn check(flow: &Flow, classes: &Classes) -> Result<bool> {
    let all = || classes.accesses.iter().filter(|(_, access)| access.in_place.is_some());
    let stores = |load: &Access| -> Vec<&Access> {
        all().map(|(_, access)| access).filter(|store| store.is_store() && store.key == load.key).collect()
    };
    let mut steers = false;
    for (&(id, _), load) in all().filter(|(_, access)| access.purpose == Use::Load) {
        if !load.repeats
            && !all().any(|(&(store, _), access)| store < id && access.is_store() && access.key == load.key)
        {
            continue;
        }
        let mut tracer =
            Tracer { flow, classes, values: BTreeSet::from([id]), variables: BTreeSet::new(), steers: false };
        tracer.trace();
        let whole = |access: &Access| classes.key(&access.place, access.place.path.len());
        // The step tells elements apart by the sum of their indices in the first lane.
        let has_key = |access: &Access| {
            let varying: Vec<Id> = access.place.indices().into_iter().filter(|&index| classes.varies(index)).collect();
            matches!(varying[..], [index] if classes.line(index).is_some())
        };
        let own = stores(load);
        if tracer.steers && !(own.iter().any(|store| whole(store) == whole(load)) && own.into_iter().all(has_key)) {
            let message = format!(
                "an earlier trip may have stored this, as `{}`, so it cannot decide an index, a call, a way out or whether \
                 an element is used; carry it in a variable, or choose between values with `if` and store once",
                quoted(&stores(load)[0].place.tokens)
            );
            return refuse(&load.place.tokens, message);
        }
        steers |= tracer.steers;
    }
    Ok(steers)
}

impl Tracer<'_> {
    fn trace(&mut self) {
        let mut known = 0;
        while std::mem::replace(&mut known, self.values.len() + self.variables.len()) != known {
            self.block(&self.flow.body, false);
        }
    }

    /// `is_chosen` says whether the loads decide that the statements run.
    fn block(&mut self, statements: &[Stmt], is_chosen: bool) {
        for statement in statements {
            match *statement {
                Stmt::Let(id) => {
                    let (op, has) = (self.flow.op(id), |ids: Vec<Id>| ids.iter().any(|id| self.values.contains(id)));
                    let is_used = has(self.flow.uses(id));
                    self.steers |= match self.classes.access(id) {
                        Some(access) if access.moving.is_some() => is_chosen || has(access.place.indices()),
                        Some(access) => {
                            access.is_store()
                                && self.classes.carried.contains_key(&access.key)
                                && (is_chosen || is_used)
                        }
                        None => {
                            matches!(op, Op::Invoke(call) if !call.target.may_be_builtin()) && (is_chosen || is_used)
                        }
                    };
                    if is_used || matches!(op, Op::Get(variable) if self.variables.contains(variable)) {
                        self.values.insert(id);
                    }
                }
                Stmt::Assign(variable, value, _) if is_chosen || self.values.contains(&value) => {
                    _ = self.variables.insert(variable)
                }
                Stmt::Leave(condition) | Stmt::While(condition) => {
                    self.steers |= is_chosen || self.values.contains(&condition)
                }
                Stmt::Exit { .. } | Stmt::Jump(_) => self.steers |= is_chosen,
                Stmt::If(condition, ref then, ref otherwise) => {
                    let is_chosen = is_chosen || self.values.contains(&condition);
                    [then, otherwise].into_iter().for_each(|arm| self.block(arm, is_chosen));
                }
                Stmt::Block(_, ref body) | Stmt::Loop(_, ref body, _) => self.block(body, is_chosen),
                _ => {}
            }
        }
    }
}
