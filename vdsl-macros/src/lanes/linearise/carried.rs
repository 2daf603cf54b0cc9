//! Variables from outside that have a value in each lane.
//!
//! A step keeps what each iteration itself does to one: the value that it assigned, if any, with the terms that it has
//! folded in since. What the earlier lanes add to that is worked out at the step's end, and *schedule* moves it up.

use super::Lineariser;
use crate::lanes::ir::classes::{Access, Carried, PlaceKey, Role};
use crate::lanes::ir::flow::Store;
use crate::lanes::ir::place::Place;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

#[derive(Clone)]
pub struct Variable {
    state: usize,
    /// Its value before the step.
    pub before: Id,
    /// Its values at the start and at the end of each iteration, which are defined last.
    entry: Id,
    exit: Id,
    own: Slot,
    assigned: Slot,
    is_always_assigned: bool,
    /// While every term is a literal: each, with the lanes that add it.
    pub steps: Option<Vec<(i64, Id)>>,
}

impl Lineariser<'_> {
    /// A value that is used here, and defined by [`Self::fulfil`].
    pub(super) fn promise(&mut self, repr: Repr, read: &Place, written: &Place) -> Id {
        let id = self.p.create(Op::Same, Vec::new(), repr);
        self.p.handed.insert(id, Handed { read: read.tokens.clone(), written: written.tokens.clone(), element: None });
        id
    }

    pub(super) fn fulfil(&mut self, promise: Id, value: Id) {
        let value = if self.p.is_mask(promise) { self.p.mask(value) } else { self.p.vector(value) };
        self.p.nodes[promise.0].args = vec![value];
        self.p.block.push(Stmt::Let(promise));
    }

    pub(super) fn mix(&mut self, how: Mix, lanes: Id, values: Id, otherwise: Id) -> Id {
        let args = vec![lanes, self.p.vector(values), self.p.vector(otherwise)];
        self.p.place(Op::Mix(how), args, self.p.ty(values), Rate::Varying)
    }

    /// See [`Op::Previous`].
    pub(super) fn previous(&mut self, value: Id, first: Id) -> Id {
        let latest = if self.lanes == Program::LANES { value } else { self.mix(Mix::Filled, self.lanes, value, first) };
        self.mix(Mix::Delayed(1), Program::LANES, latest, first)
    }

    pub(super) fn fold(&mut self, fold: Fold, variable: Id, term: Id) -> Id {
        if fold.swapped { self.p.binary(fold.op, term, variable) } else { self.p.binary(fold.op, variable, term) }
    }

    /// Starts a step with the value of each variable.
    pub(super) fn open_carried(&mut self) {
        let variables = self.classes.variables(self.flow);
        for (key, carried) in &self.classes.carried {
            let place = |id: Id| &self.classes.accesses[&(id, 0)].place;
            let (written, ty) = (place(carried.stores[carried.stores.len() - 1]), self.flow.ty(carried.stores[0]));
            let read = variables[key].reads.iter().find(|&&read| self.classes.role(read) == Some(Role::Carried));
            let (read, repr) =
                (read.map_or(written, |&read| place(read)), Repr { ty, rate: Rate::Varying, mask: None });
            let (state, initial, variable) = (self.p.states.len(), self.before_loop(written, ty), self.place(written));
            self.p.states.push((variable, initial));
            let rate = if self.p.types.is_lane(ty) { Rate::Uniform } else { Rate::Varying };
            let before = self.p.place(Op::State(state), Vec::new(), ty, rate);
            let [entry, exit] = [(); 2].map(|()| self.promise(repr, read, written));
            let (own, assigned) = (self.p.slot(ty, true), self.p.slot(Ty::BOOL, true));
            if let Some(fold) = carried.fold {
                let identity = self.p.pure(Op::Identity(fold.op), Vec::new(), ty);
                self.p.set(own, identity);
            }
            let steps = (!carried.resets && !carried.repeats).then(Vec::new);
            let variable = Variable { state, before, entry, exit, own, assigned, is_always_assigned: false, steps };
            self.carried.insert(key.clone(), variable);
        }
    }

    pub(super) fn read_carried(&mut self, id: Id, access: &Access) -> Id {
        let (carried, variable) = (&self.classes.carried[&access.key], self.carried[&access.key].clone());
        let is_among_stores = access.repeats && carried.repeats;
        if !is_among_stores && carried.stores.iter().all(|&store| store > id) {
            return variable.entry;
        } else if !is_among_stores && carried.stores.iter().all(|&store| store < id) {
            return variable.exit;
        }
        let own = self.p.get(variable.own);
        let inherited = carried.fold.map_or(variable.entry, |fold| self.fold(fold, variable.entry, own));
        if !carried.resets {
            return inherited;
        }
        let assigned = self.p.get(variable.assigned);
        self.p.select(assigned, own, inherited)
    }

    pub(super) fn assign_carried(&mut self, id: Id, store: &Store, access: &Access) {
        let (carried, mut variable) = (&self.classes.carried[&access.key], self.carried[&access.key].clone());
        let old = self.p.get(variable.own);
        let new = if let (Some(Role::Folded), Some(fold)) = (self.classes.role(id), carried.fold) {
            variable.steps = variable.steps.zip(store.step(self.flow)).map(|(mut steps, (step, condition))| {
                let (lanes, condition) = (self.lanes_here(), condition.map(|condition| self.value(condition)));
                steps.push((step, condition.map_or(lanes, |condition| self.p.and(lanes, condition))));
                steps
            });
            let new = self.terms(store.terms()).into_iter().fold(old, |sum, (term, _)| self.fold(fold, sum, term));
            self.p.select(self.lanes, new, old)
        } else if self.is_unconditional() && carried.fold.is_none() {
            // With a new slot, this does not have to wait for the readers of the old.
            (variable.own, variable.is_always_assigned) = (self.p.slot(self.flow.ty(id), true), true);
            self.p.set(variable.assigned, Program::LANES);
            self.value(self.flow.args(id)[0])
        } else {
            let (value, before) = (self.value(self.flow.args(id)[0]), self.p.get(variable.assigned));
            let after = self.p.or(before, self.lanes);
            self.p.set(variable.assigned, after);
            if carried.stores.len() == 1 && !carried.repeats { value } else { self.p.select(self.lanes, value, old) }
        };
        self.p.set(variable.own, new);
        let text = match (carried.fold, variable.is_always_assigned) {
            (Some(_), _) if self.classes.is_cursor(&access.key) => "cursor",
            (Some(_), _) => "prefix scan",
            (None, true) => "goes to the next lane",
            (None, false) => "fills the lanes up to the next that assigns it",
        };
        self.note(&access.place, text);
        self.carried.insert(access.key.clone(), variable);
    }

    pub(super) fn commit_carried(&mut self) {
        for (key, carried) in &self.classes.carried {
            self.commit_variable(key, carried);
        }
    }

    fn commit_variable(&mut self, key: &PlaceKey, carried: &Carried) {
        let Variable { state, before, entry, exit, own, assigned, is_always_assigned, steps } =
            self.carried[key].clone();
        let (ty, own) = (self.p.ty(before), self.p.get(own));
        let (own, assigned) =
            (self.p.vector(own), if is_always_assigned { Program::LANES } else { self.p.get(assigned) });
        let undo = |fold: Fold| if fold.op == Binary::Add { Binary::Sub } else { fold.op };
        let sums = carried.fold.map(|fold| (fold, self.p.place(Op::Scan(fold), vec![own], ty, Rate::Varying)));
        let (after, next) = match sums {
            None if is_always_assigned => (own, (own, assigned)),
            None => (self.mix(Mix::Filled, assigned, own, before), (own, assigned)),
            Some((fold, sums)) if carried.resets => {
                let excess = self.p.binary(undo(fold), own, sums);
                let start = self.mix(Mix::Filled, assigned, excess, before);
                let after = self.p.binary(fold.op, start, sums);
                (after, (self.p.vector(after), Program::LANES))
            }
            Some((fold, sums)) => {
                // Not the last of the totals, or each step would wait for a trip through a vector and back.
                let total = match steps {
                    Some(steps) => self.counted(&steps, ty),
                    None => self.p.place(Op::LastLane, vec![sums], ty, Rate::Uniform),
                };
                (self.fold(fold, before, sums), (self.fold(fold, before, total), Program::LANES))
            }
        };
        let earlier = match carried.fold.filter(|fold| !carried.resets && matches!(fold.op, Binary::Add | Binary::Xor))
        {
            Some(fold) => self.p.binary(undo(fold), after, own),
            None => self.mix(Mix::Delayed(1), Program::LANES, after, before),
        };
        self.fulfil(exit, after);
        self.fulfil(entry, earlier);
        self.effects.push((Effect::SetState(state, next.0), next.1));
    }

    /// The sum of literals, each in some lanes.
    fn counted(&mut self, steps: &[(i64, Id)], ty: Ty) -> Id {
        let zero = self.p.integer(0, ty);
        steps.iter().fold(zero, |sum, &(step, lanes)| {
            let count = self.p.place(Op::CountLanes, vec![lanes], Ty::USIZE, Rate::Uniform);
            let (step, count) = (self.p.integer(step as i128, ty), self.p.cast(count, ty));
            let term = self.p.binary(Binary::Mul, step, count);
            self.p.binary(Binary::Add, sum, term)
        })
    }
}
