//! What stays the same in an inner loop, and what counts its trips.

use crate::lanes::ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// How far back from a value the search for what it is made of goes.
const DEEPEST: usize = 6;

pub struct InnerLoop {
    defined: BTreeSet<Id>,
    /// The reads of the slots that each trip adds one to, once it has read them.
    pub counts: BTreeMap<Id, Slot>,
}

impl InnerLoop {
    pub fn of(p: &Program, body: &[Stmt]) -> Self {
        let (mut defined, mut sets, mut reads) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
        walk(body, &mut |statement| match *statement {
            Stmt::Let(id) => {
                defined.insert(id);
                if let Op::Get(slot) = p[id].op {
                    reads.push((id, slot, sets.contains_key(&slot)));
                }
            }
            Stmt::Set(slot, _) => *sets.entry(slot).or_insert(0) += 1,
            _ => {}
        });
        let is_read_late: BTreeSet<Slot> = reads.iter().filter(|read| read.2).map(|read| read.1).collect();
        let counters = body.iter().filter_map(|statement| {
            let Stmt::Set(slot, value) = *statement else { return None };
            let (old, 1) = p.with_literal(value, Binary::Add)? else { return None };
            let is_own = matches!(p[old].op, Op::Get(read) if read == slot) && defined.contains(&old);
            (is_own && sets[&slot] == 1 && !is_read_late.contains(&slot)).then_some(slot)
        });
        let counters: BTreeSet<Slot> = counters.collect();
        let counts = reads.into_iter().filter(|read| counters.contains(&read.1)).map(|(id, slot, _)| (id, slot));
        Self { counts: counts.collect(), defined }
    }

    pub fn defines(&self, id: Id) -> bool {
        self.defined.contains(&id)
    }

    /// Whether a value is the same in every trip.
    pub fn is_fixed(&self, p: &Program, id: Id) -> bool {
        self.is_fixed_within(p, id, DEEPEST)
    }

    fn is_fixed_within(&self, p: &Program, id: Id, depth: usize) -> bool {
        let Node { op, args, .. } = &p[id];
        let is_pure = op.pure_name().is_some() || matches!(op, Op::Splat | Op::Iteration | Op::Counter { .. });
        !self.defines(id) || is_pure && depth > 0 && args.iter().all(|&arg| self.is_fixed_within(p, arg, depth - 1))
    }
}
