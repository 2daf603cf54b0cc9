//! Which values are certainly equal, and which of them anything needs.

use crate::lanes::ir::classes::{Classes, Role};
use crate::lanes::ir::flow::{Flow, Stmt};
use crate::lanes::ir::{Id, Op, Values};
use std::collections::HashMap;

/// For each value, the first one that equals it unless the loop changes a place that they read. And whether it is
/// made of nothing but literals and such places.
pub fn equal_values(flow: &Flow) -> (Vec<Id>, Vec<bool>) {
    let (mut equal, mut is_pure, mut firsts): (Vec<Id>, Vec<bool>, _) = (Vec::new(), Vec::new(), HashMap::new());
    for id in (0..flow.nodes.len()).map(Id) {
        let mut uses = flow.uses(id);
        let mut name = flow[id].op.pure_name().filter(|_| uses.iter().all(|used| is_pure[used.0]));
        // Nothing ties the type of a shift's count, and nothing depends on it.
        if let (Some(name), Op::Binary(op)) = (&mut name, flow.op(id))
            && let Some(count) = flow.as_integer(uses[1]).filter(|_| op.is_shift())
        {
            *name += &count.to_string();
            uses.pop();
        }
        let uses: Vec<Id> = uses.iter().map(|used| equal[used.0]).collect();
        is_pure.push(name.is_some());
        equal.push(name.map_or(id, |name| *firsts.entry((name, flow.types.root(flow.ty(id)), uses)).or_insert(id)));
    }
    (equal, is_pure)
}

pub fn find_needed(flow: &Flow, classes: &mut Classes) {
    let mut needed = vec![false; flow.nodes.len()];
    let results = flow.result.iter().flat_map(|(_, leaves)| leaves);
    results.chain(&flow.count).for_each(|id| needed[id.0] = true);
    flow.inductions.iter().for_each(|induction| induction.clone().visit(&mut |id| needed[id.0] = true));
    flow.walk(&flow.body, &mut |statement| match *statement {
        Stmt::Assign(_, id, _) | Stmt::Carry(_, id) | Stmt::Leave(id) | Stmt::If(id, ..) | Stmt::While(id) => {
            needed[id.0] = true
        }
        _ => {}
    });
    for id in (0..flow.nodes.len()).rev().map(Id) {
        let uses = match (flow.op(id), classes.role(id)) {
            (Op::Store(store), Some(Role::Update | Role::Reduction(_) | Role::Folded)) => {
                let terms = store.update.iter().flat_map(|(_, terms)| terms);
                terms.flat_map(|term| term.operands.clone()).chain(store.place.indices()).collect()
            }
            (Op::Store(store), _) => [store.place.indices(), flow[id].args.clone()].concat(),
            (Op::Invoke(call), _) => {
                let arguments =
                    call.arguments.iter().enumerate().map(|(k, argument)| match (&argument.given, &argument.lanes) {
                        (_, Some((_, leaves))) if !classes.accesses.contains_key(&(id, k)) => leaves.clone(),
                        (given, _) => given.as_ref().map_or(Vec::new(), |given| given.indices()),
                    });
                arguments.flatten().collect()
            }
            (Op::Push(_) | Op::Improve { .. }, _) => flow.uses(id),
            // These may be out of bounds.
            (Op::Read(place) | Op::Check(place) | Op::Length(place), _) if !needed[id.0] => {
                place.indices().iter().for_each(|index| needed[index.0] = true);
                continue;
            }
            _ if needed[id.0] => flow.uses(id),
            _ => continue,
        };
        needed[id.0] = true;
        uses.iter().for_each(|used| needed[used.0] = true);
    }
    classes.needed = needed;
}
