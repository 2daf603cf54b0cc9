//! An assignment of what a variable held, with something folded in, is an update however it is spelt: through a `let`, in
//! the arms of an `if`, as `seen = seen || c` or as `on = !on`.

use crate::lanes::ir::classes::{Classes, Role};
use crate::lanes::ir::flow::{Flow, Stmt, Store};
use crate::lanes::ir::tree::Term;
use crate::lanes::ir::{Binary, Id, Op, Site, Values};
use std::collections::{HashMap, HashSet};

/// The most `if`s that an assignment is taken into.
const DEEPEST: usize = 4;

struct Spelling<'a> {
    flow: &'a mut Flow,
    store: Store,
    /// The reads that give what the variable holds at the store.
    current: &'a [Id],
    /// The conditions of the branches that are to run in every lane.
    opened: &'a mut HashSet<Id>,
}

pub fn rewrite(flow: &mut Flow, classes: &Classes) -> bool {
    let (mut replaced, mut opened, variables) = (HashMap::new(), HashSet::new(), classes.variables(flow));
    for (key, carried) in classes.carried.iter().filter(|(_, carried)| !carried.repeats) {
        for (k, &id) in carried.stores.iter().enumerate().filter(|(_, id)| classes.role(**id) == Some(Role::Kept)) {
            let is_current = |read: &&Id| **read < id && (k == 0 || carried.stores[k - 1] < **read);
            let current: Vec<Id> = variables[key].reads.iter().filter(is_current).copied().collect();
            let Some(store) = flow.as_store(id).filter(|store| store.update.is_none()).cloned() else { continue };
            let value = flow.args(id)[0];
            replaced.extend(
                Spelling { flow, store, current: &current, opened: &mut opened }
                    .updates(value, DEEPEST)
                    .map(|own| (id, own)),
            );
        }
    }
    let has_changed = !replaced.is_empty();
    flow.rebuild(&mut |flow, statement, block| match statement {
        Stmt::Let(id) => block.extend(replaced.remove(&id).unwrap_or(vec![statement])),
        Stmt::If(condition, then, otherwise)
            if opened.contains(&condition) && is_harmless(flow, &then) && is_harmless(flow, &otherwise) =>
        {
            // Lanes may now fail where the plain loop does not go.
            flow.speculates = true;
            block.extend(then.into_iter().chain(otherwise));
        }
        other => block.push(other),
    });
    has_changed
}

/// Whether statements only compute values, and surely end.
fn is_harmless(flow: &Flow, statements: &[Stmt]) -> bool {
    let mut is_harmless = true;
    flow.walk(statements, &mut |statement| {
        is_harmless &= match statement {
            Stmt::Let(id) => !matches!(flow.op(*id), Op::Store(_) | Op::Push(_) | Op::Best(_) | Op::Improve { .. }),
            other => matches!(other, Stmt::If(..) | Stmt::Leave(_)),
        }
    });
    is_harmless
}

impl Spelling<'_> {
    /// The statements that assign a value, if it is made of the variable.
    fn updates(&mut self, value: Id, depth: usize) -> Option<Vec<Stmt>> {
        let (flow, is_current) = (&mut *self.flow, |id: Id| self.current.contains(&id));
        let term = |op, operand| vec![Term { op, operands: vec![operand], swapped: false, site: None }];
        let terms = match (flow.op(value), flow.args(value)) {
            _ if is_current(value) => return Some(Vec::new()),
            (Op::Not, &[old]) if is_current(old) => {
                let zero = flow.integer(0, flow.ty(value));
                term(Binary::Xor, flow.create(Op::Not, &[zero], flow.ty(value)))
            }
            (Op::Select, &[old, a, b])
                if is_current(old) && (flow.as_integer(a) == Some(1) || flow.as_integer(b) == Some(0)) =>
            {
                self.opened.insert(old);
                if flow.as_integer(a) == Some(1) { term(Binary::Or, b) } else { term(Binary::And, a) }
            }
            (Op::Select, &[condition, a, b]) => {
                let arms = [self.updates(a, depth.checked_sub(1)?), self.updates(b, depth - 1)];
                let [then, otherwise] = Some(arms).filter(|arms| arms.iter().any(Option::is_some))?;
                let (then, otherwise) = (
                    then.unwrap_or_else(|| self.assigned(a, None)),
                    otherwise.unwrap_or_else(|| self.assigned(b, None)),
                );
                return Some(vec![Stmt::If(condition, then, otherwise)]);
            }
            _ => flow.folded_into(value, &is_current)?.1,
        };
        Some(self.assigned(value, Some(terms)))
    }

    fn assigned(&mut self, value: Id, terms: Option<Vec<Term<Id>>>) -> Vec<Stmt> {
        let (mut block, ty, place) = (Vec::new(), self.flow.ty(value), self.store.place.clone());
        let update = terms.map(|terms| (self.flow.add(&mut block, Op::Read(place), &[], ty), terms));
        self.flow.add(
            &mut block,
            Op::Store(Box::new(Store { update, site: Site::NOWHERE, ..self.store.clone() })),
            &[value],
            ty,
        );
        block
    }
}
