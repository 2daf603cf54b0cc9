//! The variables from outside that take a value in each lane: those that the loop reads, and those that it assigns in
//! more ways than one.

use crate::lanes::ir::classes::{Carried, Classes, Role};
use crate::lanes::ir::flow::{Flow, Store};
use crate::lanes::ir::{Binary, Fold, Id, Op, Values};

pub fn find(flow: &Flow, classes: &mut Classes) {
    for (key, variable) in classes.variables(flow) {
        let stores = variable.stores.iter().filter_map(|&id| Some((id, flow.as_store(id)?, classes.role(id)?)));
        let stores: Vec<(Id, &Store, Role)> = stores.collect();
        let is_kept = |&(id, _, role): &(Id, &Store, Role)| {
            role != Role::Payload && !matches!(flow.op(flow.args(id)[0]), Op::Build(_))
        };
        let reads = variable.reads.iter().filter(|&&read| classes.needed[read.0] && classes.role(read).is_none());
        let reads: Vec<Id> = reads.copied().collect();
        let is_plain =
            |&(_, store, role): &(Id, &Store, Role)| role == stores[0].2 && !(role == Role::Latest && store.in_loop);
        if stores.len() < variable.stores.len()
            || !stores.iter().all(is_kept)
            || reads.is_empty() && stores.iter().all(is_plain)
        {
            continue;
        }
        let resets = stores.iter().any(|(_, store, _)| fold_of(store) != stores.iter().find_map(|own| fold_of(own.1)));
        // Only a sum can be started again in the middle of a step, by taking away what came before.
        let fold = stores.iter().find_map(|(_, store, _)| fold_of(store));
        let fold = fold.filter(|fold| !resets || matches!(fold.op, Binary::Add | Binary::Xor));
        for &(id, store, _) in &stores {
            let is_folded = fold.is_some() && fold_of(store) == fold;
            classes.roles.insert(id, if is_folded { Role::Folded } else { Role::Kept });
            classes.roles.extend(store.update.as_ref().filter(|_| !is_folded).map(|&(old, _)| (old, Role::Carried)));
        }
        classes.roles.extend(reads.iter().map(|&read| (read, Role::Carried)));
        let repeats = stores.iter().any(|&(id, ..)| classes.accesses[&(id, 0)].repeats);
        classes
            .carried
            .insert(key, Carried { fold, resets: resets || fold.is_none(), repeats, stores: variable.stores });
    }
}

fn fold_of(store: &Store) -> Option<Fold> {
    Fold::of(store.terms())
}
