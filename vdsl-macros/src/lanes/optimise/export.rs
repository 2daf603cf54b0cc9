//! Takes each value that is used after the branch which computes it through a slot. A mask has no lanes there unless
//! the branch was taken.

use crate::lanes::ir::*;
use std::collections::BTreeMap;

struct Exporter<'a> {
    p: &'a mut Program,
    /// For each value, whether its statement is in a branch or a loop that has ended.
    is_hidden: Vec<bool>,
    slots: BTreeMap<Id, Slot>,
}

pub fn export(p: &mut Program) {
    let (mut block, is_hidden) = (std::mem::take(&mut p.block), vec![false; p.nodes.len()]);
    let mut exporter = Exporter { p, is_hidden, slots: BTreeMap::new() };
    exporter.add_reads(&mut block);
    exporter.add_writes(&mut block);
    p.block = block;
}

impl Exporter<'_> {
    fn add_reads(&mut self, block: &mut Vec<Stmt>) {
        for mut statement in std::mem::take(block) {
            let mut reads = Vec::new();
            statement.visit(&mut |id| self.reveal(id, &mut reads));
            if let Stmt::Let(id) = statement {
                let mut node = self.p[id].clone();
                node.visit(&mut |id| self.reveal(id, &mut reads));
                self.p.nodes[id.0] = node;
            }
            // The stores to one window are emitted together, so nothing may stand between effects.
            let effects = block.iter().rev().take_while(|statement| matches!(statement, Stmt::Effect(..))).count();
            block.splice(block.len() - effects..block.len() - effects, reads);
            for body in statement.bodies() {
                self.add_reads(body);
                let defined =
                    body.iter().filter_map(|statement| if let Stmt::Let(id) = statement { Some(id.0) } else { None });
                defined.for_each(|id| _ = self.is_hidden.get_mut(id).map(|is_hidden| *is_hidden = true));
            }
            block.push(statement);
        }
    }

    fn reveal(&mut self, id: &mut Id, reads: &mut Vec<Stmt>) {
        if self.is_hidden.get(id.0) == Some(&true) {
            let repr = self.p[*id].repr;
            let slot = *self.slots.entry(*id).or_insert_with(|| {
                self.p.slots.push(repr);
                Slot(self.p.slots.len() - 1)
            });
            *id = self.p.create(Op::Get(slot), Vec::new(), repr);
            reads.push(Stmt::Let(*id));
        }
    }

    /// Gives the slots of the masks that these statements set, outside any loop of theirs.
    fn add_writes(&mut self, block: &mut Vec<Stmt>) -> Vec<Slot> {
        let mut masks = Vec::new();
        for mut statement in std::mem::take(block) {
            let inner: Vec<Slot> = statement.bodies().into_iter().flat_map(|body| self.add_writes(body)).collect();
            let mut write = None;
            match &mut statement {
                Stmt::Loop(body) => {
                    for slot in inner {
                        let none = self.p.boolean(false);
                        let cleared = self.p.create(Op::ToMask, vec![none], self.p.slots[slot.0]);
                        body.splice(0..0, [Stmt::Let(cleared), Stmt::Set(slot, cleared)]);
                    }
                }
                Stmt::Let(id) => {
                    write = self.slots.get(id).map(|&slot| Stmt::Set(slot, *id));
                    masks.extend(self.slots.get(id).filter(|_| self.p.is_mask(*id)));
                }
                _ => masks.extend(inner),
            }
            block.extend([statement].into_iter().chain(write));
        }
        masks
    }
}
