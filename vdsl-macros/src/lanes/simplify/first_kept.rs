//! In `n == 0 || v != out[n - 1]`, a cursor that only grows is zero until its first store. The scalar form takes the
//! iterations up to there, which leaves the steps with the comparison alone.

use crate::lanes::ir::classes::{Classes, Form, Role};
use crate::lanes::ir::flow::{Flow, Stmt};
use crate::lanes::ir::place::Place;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Compare, Id, Op, Values};
use std::collections::BTreeMap;

pub fn rewrite(flow: &mut Flow, classes: &Classes) -> bool {
    // For each test that is gone, the condition of its exit, and its value in the lanes that have passed that.
    let mut known: BTreeMap<Id, (Id, bool)> = BTreeMap::new();
    flow.rebuild(&mut |flow, statement, block| match statement {
        Stmt::If(test, then, otherwise) => {
            let guard = zero_test(flow, test).and_then(|(read, if_zero)| {
                let (first, later) = if if_zero { (&then, &otherwise) } else { (&otherwise, &then) };
                Some((guarded_cursor(flow, classes, read, later).filter(|_| first.is_empty())?, if_zero))
            });
            let Some((cursor, if_zero)) = guard else { return block.push(Stmt::If(test, then, otherwise)) };
            let (before, zero) = (flow.add(block, Op::BeforeStep(cursor), &[], Ty::USIZE), flow.integer(0, Ty::USIZE));
            let is_zero = flow.add(block, Op::Compare(Compare::Eq), &[before, zero], Ty::BOOL);
            block.push(Stmt::If(is_zero, vec![Stmt::Exit { resumes: true }], Vec::new()));
            block.extend(then.into_iter().chain(otherwise));
            known.insert(test, (is_zero, !if_zero));
        }
        Stmt::Let(id) if matches!(flow.op(id), Op::Select) && known.contains_key(&flow.args(id)[0]) => {
            let (exit, holds) = known[&flow.args(id)[0]];
            if block.iter().any(|earlier| matches!(earlier, Stmt::If(own, ..) if *own == exit)) {
                let chosen = flow.args(id)[if holds { 1 } else { 2 }];
                (flow.nodes[id.0].op, flow.nodes[id.0].args) = (Op::Same, vec![chosen]);
            }
            block.push(Stmt::Let(id));
        }
        other => block.push(other),
    });
    !known.is_empty()
}

/// For a test of whether a `usize` is zero: that number, and the test's value if it is.
fn zero_test(flow: &Flow, test: Id) -> Option<(Id, bool)> {
    let (number, if_zero) = match (flow.op(test), flow.args(test)) {
        (Op::Not, &[inner]) => return zero_test(flow, inner).map(|(number, if_zero)| (number, !if_zero)),
        (Op::Compare(Compare::Eq), &[number, zero] | &[zero, number]) if flow.as_integer(zero) == Some(0) => {
            (number, true)
        }
        (Op::Compare(Compare::Lt), &[zero, number]) if flow.as_integer(zero) == Some(0) => (number, false),
        _ => return None,
    };
    flow.types.same(flow.ty(number), Ty::USIZE).then_some((number, if_zero))
}

/// The variable that is `read`, if it is the index of stores that move it up, and `arm` only looks at their slice.
fn guarded_cursor(flow: &Flow, classes: &Classes, read: Id, arm: &[Stmt]) -> Option<Place> {
    let variable = classes.access(read).filter(|_| classes.role(read) == Some(Role::Carried))?;
    let store = classes.accesses.values().find(|access| {
        matches!(&access.form, Form::Cursor(cursor) if access.is_store() && cursor.variable == variable.key
            && cursor.direction == 1 && cursor.start.as_constant() == Some(0) && !cursor.spills)
    })?;
    let (mut looks_back, mut stores) = (false, false);
    flow.walk(arm, &mut |statement| {
        let access = if let Stmt::Let(id) = *statement { classes.access(id) } else { None };
        looks_back |= access.is_some_and(|access| access.key == store.key && access.own.is_none());
        stores |= access.is_some_and(|access| access.is_store());
    });
    (looks_back && !stores && variable.place.literal_indices(flow).is_some()).then(|| variable.place.clone())
}
