//! Finds the values and slots that a step needs. Lowering makes many that it does not: a blend for every assignment,
//! a mask for every branch, a vector for every index. Leaving them out is what makes those free.

use super::*;
use crate::collections::{Collect, Set};

pub struct Live {
    pub nodes: Vec<bool>,
    pub slots: Vec<bool>,
}

impl Address {
    fn uses(&self, program: &Program, ids: &mut Vec<Id>) {
        if let Source::Row(row) = self.source {
            ids.push(row);
        }
        match self.index {
            Index::Uniform(id) | Index::Strided(id, ..) | Index::Each(id) | Index::Repeated(id, _) => ids.push(id),
            Index::Window(window, _) => ids.push(program.windows[window].start),
            Index::Packed(a, b) | Index::Stepped(a, b) => ids.extend_from_slice(&[a, b]),
        }
        if let Some((_, inner)) = &self.part {
            ids.extend_from_slice(inner);
        }
    }
}

impl Tree {
    fn uses(&self, ids: &mut Vec<Id>) {
        match self {
            Tree::Leaf(id) => ids.push(*id),
            Tree::List(items) => items.iter().for_each(|item| item.uses(ids)),
            Tree::Given => {}
        }
    }
}

impl Stmt {
    /// The values that this statement needs whatever else is live.
    fn uses(&self, program: &Program, ids: &mut Vec<Id>) {
        match self {
            // These may give up the step.
            Stmt::Let(id) if matches!(program[*id].op, Op::Load(_) | Op::Row(_) | Op::Call(..)) => ids.push(*id),
            Stmt::Let(_) | Stmt::Hole(_) | Stmt::Set(..) | Stmt::Loop(_) => {}
            Stmt::Leave { lanes, when } => ids.extend_from_slice(&[*lanes, when.unwrap_or(*lanes)]),
            Stmt::Exact { first, lanes, .. } => ids.extend_from_slice(&[*first, *lanes]),
            Stmt::If(condition, ..) | Stmt::BreakUnless(condition) => ids.push(*condition),
            Stmt::Check(address, lanes) => {
                ids.push(*lanes);
                address.uses(program, ids);
            }
            Stmt::Reduce { term, lanes, .. } => match term {
                Term::Count(_) => ids.push(*lanes),
                Term::Lanes(a) | Term::Widened(_, a) => ids.extend_from_slice(&[*a, *lanes]),
                Term::Fused(a, b) | Term::AbsDiff(_, a, b) | Term::Product(_, a, b) => {
                    ids.extend_from_slice(&[*a, *b, *lanes])
                }
            },
            Stmt::Effect(effect, lanes) => {
                ids.push(*lanes);
                match effect {
                    Effect::Store(address, value) | Effect::Update { address, operand: value, .. } => {
                        ids.push(*value);
                        address.uses(program, ids);
                    }
                    Effect::Push(_, leaves) | Effect::Copy(_, leaves) => ids.extend_from_slice(leaves),
                    Effect::Latest(_, leaves) => {
                        for &leaf in leaves {
                            ids.push(program.counter_start(leaf).unwrap_or(leaf));
                        }
                    }
                    Effect::SetState(_, value) => ids.push(*value),
                }
            }
        }
    }
}

impl Program {
    /// Invariant values count as live where the step uses them, and their own operands do not.
    pub fn liveness(&self) -> Live {
        let mut live = Live { nodes: vec![false; self.nodes.len()], slots: vec![false; self.slots.len()] };
        let mut pending: Vec<Id> = self.windows.iter().map(|window| window.start).collect_vec();
        let mut assigned = vec![Vec::new(); self.slots.len()];
        self.result.iter().for_each(|result| result.uses(&mut pending));
        self.walk(&self.block, &mut |statement| match statement {
            Stmt::Set(slot, value) => assigned[slot.0].push(*value),
            _ => statement.uses(self, &mut pending),
        });
        while let Some(id) = pending.pop() {
            let node = &self[id];
            if std::mem::replace(&mut live.nodes[id.0], true) || node.repr.rate == Rate::Invariant {
                continue;
            }
            match &node.op {
                Op::Get(slot) => {
                    live.slots[slot.0] = true;
                    pending.append(&mut assigned[slot.0]);
                }
                Op::Load(address) | Op::Row(address) | Op::Bits(address) => address.uses(self, &mut pending),
                Op::Call(_, arguments) => arguments.uses(&mut pending),
                _ => {}
            }
            // The second argument of these only records what they stand for.
            pending.extend_from_slice(if matches!(node.op, Op::Ramp(_) | Op::Phase { .. }) {
                &node.args[..1]
            } else {
                &node.args[..]
            });
        }
        live
    }

    /// For an inner loop that lanes leave at different times: how many vectors it carries round, and about how many
    /// of its own are live at once.
    pub fn pressure(&self, body: &[Stmt], live: &Live) -> Option<(usize, usize)> {
        let (mut carried, mut diverges, mut time) = (Set::default(), false, 0);
        // From when to when each vector is live. A slot's old value is from the start, and its new one to the end.
        let mut spans: Map<Id, (usize, usize)> = Map::default();
        self.walk(body, &mut |statement| match *statement {
            Stmt::Let(id) if live.nodes[id.0] && self.varies(id) => {
                time += 1;
                for arg in &self[id].args {
                    if let Some(span) = spans.get_mut(arg) {
                        span.1 = span.1.max(time);
                    }
                }
                spans.insert(id, (if matches!(self[id].op, Op::Get(_)) { 0 } else { time }, time));
            }
            Stmt::Set(slot, value) if live.slots[slot.0] && self.slots[slot.0].rate == Rate::Varying => {
                diverges |= matches!(self[value].op, Op::Pin);
                carried.insert(slot.0);
                if let Some(span) = spans.get_mut(&value) {
                    span.1 = usize::MAX;
                }
            }
            _ => {}
        });
        let mut changes = vec![0isize; time + 2];
        for &(_, (from, to)) in spans.entries() {
            changes[from] += 1;
            changes[to.min(time + 1)] -= 1;
        }
        let (_, peak) = changes.iter().fold((0, 0), |(now, peak), change| (now + change, peak.max(now + change)));
        diverges.then_some((carried.len(), peak as usize))
    }
}
