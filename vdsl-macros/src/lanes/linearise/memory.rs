//! Loads, stores and updates.
//!
//! An element that belongs to one iteration is a *cell*: a slot for its value and one for the lanes that have written
//! it, stored once when the step is sure to finish.

use super::Lineariser;
use crate::lanes::ir::classes::{Access, Form, OwnStride, PlaceKey, Role, Use};
use crate::lanes::ir::flow::Store;
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

pub struct Cell {
    key: CellKey,
    value: Slot,
    written: Slot,
    /// Set by the first store.
    target: Option<Address>,
    /// Whether every lane stores to it.
    always: bool,
}

/// The slice, the index and the part.
type CellKey = (PlaceKey, Polynomial, Option<PlaceKey>);

fn cell_key(access: &Access) -> Option<CellKey> {
    access.own.as_ref().and(access.line.clone()).map(|mut line| {
        line.casts.clear();
        (access.key.clone(), line, access.part.clone())
    })
}

impl Lineariser<'_> {
    fn cell(&mut self, key: CellKey, ty: Ty) -> usize {
        self.cells.iter().position(|cell| cell.key == key).unwrap_or_else(|| {
            let (value, written) = (self.p.slot(ty, true), self.p.slot(Ty::BOOL, true));
            self.cells.push(Cell { key, value, written, target: None, always: false });
            self.cells.len() - 1
        })
    }

    pub(super) fn load_from(&mut self, address: Address, ty: Ty) -> Id {
        let is_shared = matches!(address.index, Index::Uniform(_)) && self.p.types.is_lane(ty);
        self.hazards += 1;
        self.p.place(Op::Load(address), vec![self.lanes], ty, if is_shared { Rate::Uniform } else { Rate::Varying })
    }

    pub(super) fn load(&mut self, id: Id, access: &Access) -> Id {
        let (ty, address) = (self.flow.ty(id), self.address(access, self.flow.ty(id)));
        self.touch(access, &address);
        let loaded = self.load_followed(address.clone(), ty).unwrap_or_else(|| self.load_from(address, ty));
        let loaded = self.after_earlier_lanes(id, loaded);
        let stores_here = |other: &Access| {
            matches!(other.purpose, Use::Store(_)) && other.repeats && cell_key(other) == cell_key(access)
        };
        let may_follow_a_store = |key: &CellKey| {
            self.stored.iter().any(|&cell| self.cells[cell].key == *key)
                || access.repeats && self.classes.accesses.values().any(stores_here)
        };
        let Some(key) = cell_key(access).filter(may_follow_a_store) else { return loaded };
        let cell = self.cell(key, ty);
        let (written, value) = (self.p.get(self.cells[cell].written), self.p.get(self.cells[cell].value));
        self.p.select(written, value, loaded)
    }

    /// Gives up the step where a place is out of bounds.
    pub(super) fn check(&mut self, access: &Access) {
        let address = self.address(access, Ty::USIZE);
        self.hazard(Stmt::Check(address, self.lanes));
    }

    /// The address is checked here, and the store is made later.
    pub(super) fn store(&mut self, id: Id, store: &Store, access: &Access) {
        if matches!(access.form, Form::Cursor(_)) {
            return self.store_at_cursor(id, access);
        }
        let (ty, address) = (self.flow.ty(id), self.address(access, self.flow.ty(id)));
        self.hazard(Stmt::Check(address.clone(), self.lanes));
        self.touch(access, &address);
        if let (&Form::Bit(.., bit), Some(term)) = (&access.form, store.single_term()) {
            self.note(&access.place, "bitmap, stored as a mask");
            let operand = self.bit(bit);
            return self.defer(Effect::Update { address, op: term.op, swapped: false, ty, operand, undoable: false });
        }
        if let (Some(Role::Update), Some(term)) = (self.classes.role(id), store.single_term()) {
            self.note(&access.place, "serial update, one lane at a time in iteration order");
            let (mut op, mut operand) = (term.op, self.value(term.operands[0]));
            if op == Binary::Sub && store.in_loop {
                (op, operand) = (Binary::Add, self.p.pure(Op::Neg, vec![operand], ty));
            }
            let (operand, undoable) = (self.p.vector(operand), access.repeats);
            let update = Effect::Update { address, op, swapped: term.swapped, ty, operand, undoable };
            return if undoable { self.p.block.push(Stmt::Effect(update, self.lanes)) } else { self.defer(update) };
        }
        let value = self.value(self.flow.args(id)[0]);
        let (Some(key), Some(own), Some(line)) = (cell_key(access), &access.own, &access.line) else {
            let value = self.p.vector(value);
            self.p.scattered.extend(self.classes.is_scatter(id).then(|| self.p.slice_of(&address)));
            let store = Effect::Store(address, value);
            return if access.in_place.is_some() {
                self.p.block.push(Stmt::Effect(store, self.lanes))
            } else {
                self.defer(store)
            };
        };
        if matches!(own.stride, OwnStride::Column) {
            self.expect_distinct(line);
        }
        if matches!(address.index, Index::Each(_)) {
            self.expect_exact(line);
        }
        let (cell, always) = (self.cell(key, ty), self.is_unconditional());
        let Cell { value: slot, written, .. } = self.cells[cell];
        let first = self.cells[cell].target.is_none() && !access.repeats;
        let (old, before) = (self.p.get(slot), self.p.get(written));
        let new = if first || always { value } else { self.p.select(self.lanes, value, old) };
        let after = if first { self.lanes } else { self.p.or(before, self.lanes) };
        self.p.set(slot, new);
        self.p.set(written, after);
        self.stored.insert(cell);
        self.cells[cell].always |= always;
        self.cells[cell].target = Some(address);
    }

    /// For a stride that is known only at run time: gives up the step if two lanes could have one element.
    fn expect_distinct(&mut self, line: &Polynomial) {
        // A step has at most 256 lanes.
        let (stride, lanes) = (self.evaluate(&line.stride()), self.p.integer(256, Ty::USIZE));
        let (span, zero) = (self.p.binary(Binary::Mul, stride, lanes), self.p.integer(0, Ty::USIZE));
        let repeats = self.p.compare(Compare::Eq, span, zero);
        self.resume_after(repeats);
    }

    /// The mask of a value that is meant to be 0 or 1.
    fn bit(&mut self, id: Id) -> Id {
        let truth =
            self.flow.args(id).first().filter(|&&truth| {
                matches!(self.flow.op(id), Op::Cast) && self.p.types.same(self.flow.ty(truth), Ty::BOOL)
            });
        if let Some(&truth) = truth {
            let truth = self.value(truth);
            return self.p.mask(truth);
        }
        let (value, one) = (self.value(id), self.p.integer(1, self.flow.ty(id)));
        if self.p.as_integer(value).is_none() {
            let low = self.p.and(value, one);
            let has_more = self.p.compare(Compare::Ne, low, value);
            self.resume_after(has_more);
        }
        let is_set = self.p.compare(Compare::Eq, value, one);
        self.p.mask(is_set)
    }

    /// Several stores to one slice are interleaved as numbers.
    pub(super) fn expect_lanes(&mut self) {
        let mut slices = std::collections::BTreeSet::new();
        for (&(id, _), access) in
            self.classes.accesses.iter().filter(|(_, access)| access.part.as_ref().is_some_and(PlaceKey::is_empty))
        {
            if matches!(&access.form, Form::Cursor(cursor) if cursor.turns > 1)
                || self.classes.is_scatter(id) && !slices.insert(&access.key)
            {
                self.p.types.expect_lane(self.flow.ty(id));
            }
        }
    }

    /// What a store's cell holds, and the lanes that have stored to it.
    pub(super) fn left_in_cell(&mut self, store: Id) -> (Id, Id) {
        let cell = self.cell(cell_key(&self.classes.accesses[&(store, 0)]).unwrap_or_default(), self.flow.ty(store));
        let Cell { value, written, always, .. } = self.cells[cell];
        (self.p.get(value), if always { Program::LANES } else { self.p.get(written) })
    }

    fn indices_on(&mut self, line: &Polynomial) -> Id {
        let (base, stride, zero) =
            (self.evaluate(&line.base()), self.evaluate(&line.stride()), self.p.integer(0, Ty::USIZE));
        let iteration = self.p.place(Op::Counter { wraps: false }, vec![zero], Ty::USIZE, Rate::Varying);
        let moved = self.p.binary(Binary::Mul, stride, iteration);
        self.p.binary(Binary::Add, base, moved)
    }

    pub(super) fn commit_cells(&mut self) {
        // Of two stores to one element, the one whose index is ahead belongs to the earlier iteration.
        if self.dependences.orders_stores {
            let ahead = |line: &Polynomial| line.offset() as i128 * line.stride().offset().signum() as i128;
            self.cells.sort_by_key(|cell| -ahead(&cell.key.1));
        }
        for Cell { key: (_, line, _), value, written, target, always } in std::mem::take(&mut self.cells) {
            let Some(mut address) = target else { continue };
            // The last store's own values exist only where that was reached.
            match address.index {
                Index::Each(_) => address.index = Index::Each(self.indices_on(&line)),
                Index::Stepped(_, stride) => {
                    address.index = Index::Stepped(self.evaluate(&line), stride);
                    address.each = address.each.map(|_| self.indices_on(&line));
                }
                _ => {}
            }
            let (lanes, value) = (if always { Program::LANES } else { self.p.get(written) }, self.p.get(value));
            self.effects.push((Effect::Store(address, self.p.vector(value)), lanes));
        }
    }
}
