//! Variables that are declared inside the loop.
//!
//! A mutable one has a slot where it is declared, and another in each inner loop that assigns it. That one needs to be
//! right only for the lanes still in the loop, so it often takes no blend, and can stay uniform. The outer slot, with
//! its blends, is dead code unless the variable is read after the loop.

use super::unseen::Clue;
use super::value::{Constructor, Value};
use super::{Lowering, refuse};
use crate::collections::Collect;
use crate::lanes::ir::{Id, Rate, Slot};
use crate::syntax::hygienic_name;
use quote::ToTokens;
use syn::{Ident, Result};

/// The site of a declaration, and which of its lanes.
pub type Key = (usize, usize);

struct Variable {
    key: Key,
    /// Each slot with the number of its frame.
    homes: Vec<(Slot, usize)>,
    /// The value for the active lanes, where it is at hand.
    known: Option<Id>,
}

#[derive(Default)]
pub struct Variables {
    all: Vec<Variable>,
    /// Those in scope, oldest first.
    live: Vec<usize>,
    /// Every assignment so far.
    assigned: Vec<usize>,
    /// For each variable declared without a value: its site, its frame, and its lanes once it is assigned.
    unset: Vec<(usize, usize, Option<Value>)>,
}

/// What is known about the variables when a region is entered.
pub struct Checkpoint {
    known: Vec<(usize, Option<Id>)>,
    assigned: usize,
}

impl Variables {
    pub fn shape_of(&self, unset: usize) -> Option<Value> {
        self.unset[unset].2.clone()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            known: self.live.iter().map(|&v| (v, self.all[v].known)).collect_vec(),
            assigned: self.assigned.len(),
        }
    }

    /// For the lanes that did not go through the region.
    pub fn rewind(&mut self, checkpoint: &Checkpoint) {
        self.live.iter().for_each(|&v| self.all[v].known = None);
        checkpoint.known.iter().for_each(|&(v, known)| self.all[v].known = known);
    }

    /// For all lanes, after the region.
    pub fn rejoin(&mut self, checkpoint: &Checkpoint) {
        self.rewind(checkpoint);
        self.assigned[checkpoint.assigned..].iter().for_each(|&v| self.all[v].known = None);
    }

    /// Forgets the variables of frames that have ended.
    pub fn leave_frame(&mut self, frame: usize) {
        self.live.retain(|&v| self.all[v].homes[0].1 < frame);
        self.live.iter().for_each(|&v| self.all[v].homes.retain(|home| home.1 < frame));
    }
}

impl Lowering<'_> {
    pub(super) fn declare(&mut self, name: &Ident, value: Value) {
        self.names.push((name.clone(), hygienic_name(name), value));
    }

    /// Two variables of one name differ when one comes out of a `macro_rules!`.
    pub(super) fn look_up(&self, name: &Ident) -> Option<Value> {
        let wanted = hygienic_name(name);
        let exact = self.names.iter().rfind(|(_, hygienic, _)| *hygienic == wanted);
        let similar = || self.names.iter().rfind(|(known, ..)| known == name).filter(|_| !self.declared.contains(name));
        exact.or_else(similar).map(|(.., value)| value.clone())
    }

    pub(super) fn unset(&mut self, site: usize, frame: usize) -> Value {
        self.variables.unset.push((site, frame, None));
        Value::Unset(self.variables.unset.len() - 1)
    }

    /// Makes variables of a value's lanes, in the current frame.
    pub(super) fn mutable(&mut self, site: usize, value: Value, at: &dyn ToTokens) -> Result<Value> {
        let unset = self.unset(site, self.frames.len() - 1);
        self.write(unset.clone(), value, at)?;
        Ok(self.variables.shape_of(self.variables.unset.len() - 1).unwrap_or(unset))
    }

    fn allocate(
        &mut self,
        site: usize,
        frame: usize,
        value: Value,
        count: &mut usize,
        at: &dyn ToTokens,
    ) -> Result<(Value, Value)> {
        match self.contents(value, at)? {
            Value::Group(constructor, fields) => {
                let (mut variables, mut values) = (Vec::new(), Vec::new());
                for (member, field) in fields {
                    let (variable, value) = self.allocate(site, frame, field, count, at)?;
                    variables.push((member.clone(), variable));
                    values.push((member, value));
                }
                let kept = match constructor.clone() {
                    Constructor::Record(record) if frame + 1 == self.frames.len() => {
                        Constructor::Record(self.kept_record(record))
                    }
                    // It outlives the branch that has its index.
                    Constructor::Record(record) => Constructor::Record(record.without_rest()),
                    other => other,
                };
                Ok((Value::Group(kept, variables), Value::Group(constructor, values)))
            }
            other => {
                let (leaf, key) = (self.leaf(other, at)?, (site, *count));
                *count += 1;
                self.note_clue(self.p.ty(leaf), Clue::Held);
                let home = self.home(key, frame, leaf);
                self.variables.all.push(Variable { key, homes: vec![home], known: None });
                self.variables.live.push(self.variables.all.len() - 1);
                Ok((Value::Variable(self.variables.all.len() - 1), Value::Leaf(leaf)))
            }
        }
    }

    fn home(&mut self, key: Key, frame: usize, first: Id) -> (Slot, usize) {
        let varies = self.facts.all_varying
            || self.p.varies(first)
            || self.facts.varying.contains(&(key, self.frames[frame].site));
        (self.p.slot(self.p.ty(first), varies), frame)
    }

    /// Gives the variables that the loop of the current frame assigns their slots for it.
    pub(super) fn carry_variables(&mut self, lanes_leave: bool) {
        let frame = self.frames.len() - 1;
        let carried = self.facts.carried.get(&self.frames[frame].site).cloned().unwrap_or_default();
        for v in self.variables.live.clone() {
            if carried.contains(&self.variables.all[v].key) {
                if lanes_leave {
                    let value = self.read_variable(v);
                    let home = self.home(self.variables.all[v].key, frame, value);
                    self.p.set(home.0, value);
                    self.variables.all[v].homes.push(home);
                }
                self.variables.all[v].known = None;
            }
        }
    }

    pub(super) fn read_variable(&mut self, variable: usize) -> Id {
        let Variable { homes, known, .. } = &mut self.variables.all[variable];
        *known.get_or_insert_with(|| self.p.get(homes[homes.len() - 1].0))
    }

    fn assign_variable(&mut self, variable: usize, value: Id) {
        let (key, homes) = (self.variables.all[variable].key, self.variables.all[variable].homes.clone());
        for frame in self.frames[homes[0].1 + 1..].iter().filter(|frame| frame.is_loop()) {
            self.facts.carried.get_or_insert(frame.site, Default::default()).insert(key);
        }
        for (slot, frame) in homes {
            let blends = self.frames[frame + 1..].iter().any(|frame| frame.splits_lanes);
            if self.p.slots[slot.0].rate != Rate::Varying && (blends || self.p.varies(value)) {
                self.facts.varying.insert((key, self.frames[frame].site));
            }
            let new = if blends {
                let old = self.p.get(slot);
                self.p.blend(self.lanes, value, self.variables.all[variable].known, old)
            } else {
                value
            };
            self.p.set(slot, new);
        }
        self.variables.all[variable].known = Some(value);
        self.variables.assigned.push(variable);
    }

    /// Assigns for the active lanes.
    pub(super) fn write(&mut self, target: Value, value: Value, at: &dyn ToTokens) -> Result<()> {
        match target {
            _ if matches!(value, Value::Never) => {}
            Value::Never => {}
            Value::Variable(variable) => {
                let leaf = self.leaf(value, at)?;
                self.assign_variable(variable, leaf);
            }
            Value::Unset(number) => {
                let (shape, value) = match self.variables.unset[number].clone() {
                    (.., Some(shape)) => (shape, value),
                    (site, frame, None) => self.allocate(site, frame, value, &mut 0, at)?,
                };
                self.variables.unset[number].2 = Some(shape.clone());
                self.write(shape, value, at)?;
            }
            Value::Group(constructor, fields) => {
                if let Constructor::Record(record) = &constructor {
                    self.replace_record(record, &value);
                }
                for (member, field) in fields {
                    let part = self.member(value.clone(), &constructor, &member, at)?;
                    self.write(field, part, at)?;
                }
            }
            Value::Pick(options, index) => {
                for (k, option) in options.into_iter().enumerate() {
                    let (old, chosen) = (self.read(option.clone(), at)?, self.is_position(index, k));
                    let new =
                        self.zip(value.clone(), old, at, &mut |l, new, old| Some(l.p.select(chosen, new?, old?)))?;
                    self.write(option, new, at)?;
                }
            }
            Value::Place(place) => self.write_place(place, value, at)?,
            _ => {
                return refuse(
                    at,
                    "a lane loop cannot assign to this; it assigns to `mut` variables of lane types, and to elements \
                     and fields named directly or through one `&mut`",
                );
            }
        }
        Ok(())
    }
}
