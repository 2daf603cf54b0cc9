//! A uniform branch stays one statement, so *schedule* could not put a store in it before a read in it. Such a branch runs
//! under masks instead.

use crate::lanes::ir::classes::{Access, Classes, Role, Use};
use crate::lanes::ir::flow::{Flow, Stmt};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Op, Values};
use std::collections::HashSet;

pub fn rewrite(flow: &mut Flow, classes: &Classes) -> bool {
    let stores: Vec<&Access> =
        classes.accesses.values().filter(|access| access.is_store() && access.own.is_some()).collect();
    let is_behind = |load: &Access| {
        load.purpose == Use::Load
            && stores.iter().any(|store| load.iterations_after(store).is_some_and(|distance| distance > 0))
    };
    // A cursor's own value is rarely needed, and then in the branch that moves it.
    let hands_on =
        classes.accesses.values().any(is_behind) || classes.carried.keys().any(|key| !classes.is_cursor(key));
    if !hands_on && classes.carried.is_empty() {
        return false;
    }
    let (mut pending, mut masked) = (vec![&flow.body], HashSet::new());
    while let Some(statements) = pending.pop() {
        for statement in statements {
            match statement {
                Stmt::If(condition, then, otherwise) => {
                    let mut counts = hands_on && !flow.only_exits(then) && !flow.only_exits(otherwise);
                    flow.walk(std::slice::from_ref(statement), &mut |inner| {
                        counts |= matches!(*inner, Stmt::Let(id) if matches!(classes.role(id), Some(Role::Kept | Role::Folded)) || hands_on && flow.as_store(id).is_some())
                    });
                    if counts && !classes.varies(*condition) && !matches!(flow.op(*condition), Op::Exists(_)) {
                        masked.insert(*condition);
                    }
                    pending.extend([then, otherwise]);
                }
                Stmt::Block(_, body) => pending.push(body),
                _ => {}
            }
        }
    }
    flow.rebuild(&mut |flow, mut statement, block| {
        if let Stmt::If(condition, ..) = &mut statement
            && masked.contains(condition)
        {
            *condition = flow.add(block, Op::ToMask, &[*condition], Ty::BOOL);
        }
        block.push(statement);
    });
    !masked.is_empty()
}
