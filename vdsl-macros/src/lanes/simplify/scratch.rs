//! A read that follows an assignment in the same iteration, on every path, takes its value from a local variable.

use crate::lanes::ir::classes::{Classes, Role};
use crate::lanes::ir::flow::{Flow, Stmt};
use crate::lanes::ir::paths::{Possible, certain};
use crate::lanes::ir::{Id, Op, Slot, Values};
use std::collections::{HashMap, HashSet};

pub fn rewrite(flow: &mut Flow, classes: &Classes) -> bool {
    let (mut locals, variables): (HashMap<Id, Slot>, _) = (HashMap::new(), classes.variables(flow));
    for (key, carried) in classes.carried.iter().filter(|(_, carried)| carried.resets) {
        let (mut reads, all) = (HashSet::new(), &variables[key].reads);
        flow.follow(false, &mut |id, is_assigned| {
            if all.binary_search(&id).is_ok() && certain(is_assigned) == Some(&true) {
                reads.insert(id);
            }
            if classes.role(id) == Some(Role::Kept)
                && carried.stores.binary_search(&id).is_ok()
                && !is_assigned.is_empty()
            {
                *is_assigned = Possible::from([true]);
            }
        });
        if reads.is_empty() {
            continue;
        }
        let local = flow.variable(flow.ty(carried.stores[0]));
        flow.body.insert(0, Stmt::Declare(local));
        for &id in &carried.stores {
            let Op::Store(store) = &mut flow.nodes[id.0].op else { continue };
            store.update.take_if(|(old, _)| reads.contains(old));
            if store.update.is_none() || classes.role(id) == Some(Role::Kept) {
                locals.insert(id, local);
            }
        }
        (0..)
            .map(Id)
            .zip(&mut flow.nodes)
            .filter(|(id, _)| reads.contains(id))
            .for_each(|(_, node)| node.op = Op::Get(local));
    }
    flow.rebuild(&mut |flow, statement, block| {
        if let Stmt::Let(id) = statement {
            block.extend(locals.get(&id).map(|&local| Stmt::Assign(local, flow.args(id)[0], false)));
        }
        block.push(statement);
    });
    !locals.is_empty()
}
