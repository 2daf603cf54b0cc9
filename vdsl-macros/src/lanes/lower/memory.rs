//! Loads, stores and updates.
//!
//! An element that belongs to one iteration is a *cell*: a slot for its value and one for the lanes that have written
//! it, stored once when the step is sure to finish.

use super::address::{Addresses, Use};
use super::dependence::{Access, Kind};
use super::own::Own;
use super::unseen::Clue;
use super::value::{Constructor, Value, extended};
use super::{Lowering, refuse, site};
use crate::collections::Set;
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::{Place, PlaceKey, Projection, indices};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, Member, Result, Type};

const SHARED: &str = "this is behind a `&` reference, so it cannot be written; declare it as `&mut`";

#[derive(Default)]
pub struct Memory {
    pub addresses: Addresses,
    pub accesses: Vec<Access>,
    reads: Vec<Read>,
    cells: Vec<Cell>,
    /// Indices into the lane loop's own chunks, which no other iteration has.
    pub within_chunks: Set<Id>,
    /// Indices into a short chunk or element, where a select among its constant indices could stand for them.
    pub pickable: Set<Id>,
    /// The iterations of each unrolled loop around this point.
    pub unrolled: Vec<usize>,
    /// Constant conditions under which this copy of an unrolled body does not exist.
    pub absent_if: Vec<TokenStream>,
    /// Whether every iteration makes the access being lowered.
    pub unconditional: bool,
}

/// A point at which a place was read.
struct Read {
    place: Place,
    hole: Option<usize>,
    lanes: Id,
    unconditional: bool,
    /// Whether a store to the same slice can have come before it in this step.
    after_store: bool,
    absent_if: Vec<TokenStream>,
    loaded: Vec<(Vec<Projection>, Id)>,
    is_item: bool,
}

struct Cell {
    key: (PlaceKey, Own),
    value: Slot,
    written: Slot,
    /// Set by the first store.
    target: Option<(Address, Polynomial)>,
    /// Whether every lane stores to it.
    always: bool,
}

impl Lowering<'_> {
    pub(super) fn read_place(&mut self, place: Place) -> Result<Value> {
        if self.p.first_dynamic(&place.path).is_none()
            && let Some(running) = self.read_running(&place)
        {
            return Ok(running);
        }
        let key = self.p.key(&place);
        let stored = self.memory.cells.iter().any(|cell| cell.key.0 == key && cell.target.is_some());
        let read = Read {
            hole: (!place.indices().is_empty()).then(|| self.p.hole()),
            place: place.clone(),
            lanes: self.lanes,
            unconditional: self.is_unconditional(),
            after_store: stored || self.frames.iter().any(|frame| frame.is_loop()),
            absent_if: self.memory.absent_if.clone(),
            loaded: Vec::new(),
            is_item: false,
        };
        self.memory.reads.push(read);
        Ok(Value::Read(place, self.memory.reads.len() - 1))
    }

    /// The item of `for item in xs`. It is a reference or a value by the type of `xs`, so `*item` means the same.
    pub(super) fn read_item(&mut self, element: Value, at: &dyn ToTokens) -> Result<Value> {
        let item = self.read(element, at)?;
        if let Value::Read(_, read) = item {
            self.memory.reads[read].is_item = true;
        }
        Ok(item)
    }

    pub(super) fn is_item(&self, place: &Place, read: usize) -> bool {
        self.memory.reads[read].is_item && self.memory.reads[read].place.path == place.path
    }

    /// Indexes what was read earlier. Unless the loop writes it, that is the same as indexing the place now.
    pub(super) fn index_read(&mut self, place: Place, read: usize, index: Id, at: &dyn ToTokens) -> Result<Value> {
        let key = self.p.key(&place);
        self.note_parts(&place, None);
        let written = self.facts.outer.written.entries().iter().any(|(written, _)| written.may_overlap(&key));
        let copied_element = self.p.first_dynamic(&place.path).is_some() && self.p.rate(index) == Rate::Invariant;
        if copied_element
            && (written
                || self.p.constant(index).is_some()
                    && super::value::shape_of(super::value::written_type(&place)).is_some())
        {
            return Ok(Value::Read(extended(place, Projection::Index(index), at), read));
        }
        self.note_whole_read(&place);
        Ok(Value::Place(extended(place, Projection::Index(index), at)))
    }

    /// Runs `add` at the position of a read, with the lanes that were active there.
    fn at_read<R>(&mut self, read: usize, add: impl FnOnce(&mut Self) -> R) -> R {
        let Read { hole, lanes, unconditional, ref absent_if, .. } = self.memory.reads[read];
        let absent_if = absent_if.clone();
        let now = (std::mem::replace(&mut self.lanes, lanes), std::mem::replace(&mut self.memory.absent_if, absent_if));
        self.memory.unconditional = unconditional;
        let result = match hole {
            Some(hole) => self.in_hole(hole, add),
            None => add(self),
        };
        (self.lanes, self.memory.absent_if) = now;
        result
    }

    pub(super) fn load(&mut self, place: Place, read: usize) -> Result<Id> {
        if let Some((_, loaded)) = self.memory.reads[read].loaded.iter().find(|(path, _)| *path == place.path) {
            return Ok(*loaded);
        }
        let after_store = self.memory.reads[read].after_store;
        let loaded = self.at_read(read, |l| l.load_now(&place, after_store));
        self.note_moved(&Value::Read(place.clone(), read), self.p.ty(loaded));
        self.memory.reads[read].loaded.push((place.path, loaded));
        Ok(loaded)
    }

    fn load_now(&mut self, place: &Place, after_store: bool) -> Id {
        if self.p.first_dynamic(&place.path).is_none() {
            self.note_whole_read(place);
            return self.outer_value(place);
        }
        let own = self.own_element(place);
        self.record(place, Kind::Read, own.clone());
        let (address, ty) = self.address(place, Use::Load, self.lanes);
        self.note(&place.tokens, self.describe(&address, false));
        if matches!(address.index, Index::Packed(..) | Index::Repeated(..)) {
            self.note_clue(ty, Clue::Rearranged);
        }
        let rate = if matches!(address.index, Index::Uniform(_)) { Rate::Uniform } else { Rate::Varying };
        let loaded = self.p.place(Op::Load(address), vec![self.lanes], ty, rate);
        self.hazards += 1;
        let key = self.p.key(place);
        if self.facts.outer.written.contains_key(&key) {
            self.note_clue(ty, Clue::Held);
        }
        match own.filter(|_| after_store && self.facts.outer.written.contains_key(&key)) {
            Some(own) => {
                let cell = self.cell((key, own), ty);
                let (written, value) =
                    (self.p.get(self.memory.cells[cell].written), self.p.get(self.memory.cells[cell].value));
                self.p.select(written, value, loaded)
            }
            None => loaded,
        }
    }

    /// The lane at an invariant place, as it is before the loop.
    pub(super) fn outer_value(&mut self, place: &Place) -> Id {
        self.check_invariant(place);
        let key = self.p.key(place);
        self.p.input(Input::Value(place.clone()), key, None)
    }

    pub(super) fn check_invariant(&mut self, place: &Place) {
        if let Some(last) = place.path.iter().rposition(|step| matches!(step, Projection::Index(_))) {
            let indexed = place.prefix(last + 1);
            let key = self.p.key(&indexed);
            let missing = self.p.input(Input::Missing(indexed), key, Some(Ty::BOOL));
            self.leave_if(missing);
        }
    }

    /// Gives up the step where a place is out of bounds.
    pub(super) fn check_place(&mut self, place: &Place) {
        self.memory.unconditional = self.is_unconditional();
        self.check_now(place);
    }

    fn check_now(&mut self, place: &Place) {
        if self.p.first_dynamic(&place.path).is_none() {
            return self.check_invariant(place);
        }
        let key = self.p.key(place);
        if matches!(self.facts.outer.written.get(&key), Some(Some(_))) {
            let own = self.own_element(place);
            self.record(place, Kind::Check, own);
        }
        let (address, _) = self.address(place, Use::Check, self.lanes);
        self.p.block.push(Stmt::Check(address, self.lanes));
        self.hazards += 1;
    }

    /// A read whose value is never used still panics when it is out of bounds.
    pub(super) fn check_unused_reads(&mut self) {
        for read in 0..self.memory.reads.len() {
            if self.memory.reads[read].loaded.is_empty() {
                let place = self.memory.reads[read].place.clone();
                if place.root.constant && place.path.is_empty() {
                    let constant = &place.root.tokens;
                    self.p.assertions.push(quote::quote_spanned!(place.span()=> __vdsl::plain::undropped(&#constant);));
                }
                self.at_read(read, |l| l.check_now(&place));
            }
        }
    }

    pub(super) fn row_length(&mut self, place: Place, at: &dyn ToTokens) -> Result<Id> {
        if place.indices().iter().any(|&index| self.p.varies(index)) {
            self.check_place(&place);
            return Ok(self.array_length(Like::Place(place), at));
        }
        self.record(&place, Kind::Read, None);
        let (address, _) = self.address(&place, Use::Row, self.lanes);
        let row = self.p.place(Op::Row(address), vec![self.lanes], Ty::USIZE, Rate::Uniform);
        Ok(self.p.place(Op::RowLength, vec![row], Ty::USIZE, Rate::Uniform))
    }

    fn cell(&mut self, key: (PlaceKey, Own), ty: Ty) -> usize {
        let same = |cell: &Cell| cell.key.0 == key.0 && cell.key.1.is_same_lane(&key.1);
        self.memory.cells.iter().position(same).unwrap_or_else(|| {
            let (value, written) = (self.p.slot(ty, true), self.p.slot(Ty::BOOL, true));
            self.memory.cells.push(Cell { key, value, written, target: None, always: false });
            self.memory.cells.len() - 1
        })
    }

    pub(super) fn write_place(&mut self, place: Place, value: Value, at: &dyn ToTokens) -> Result<()> {
        if self.p.first_dynamic(&place.path).is_none() {
            return self.assign_latest(place, value, self.lanes, at);
        }
        if matches!(&place.root.written_type, Some(Type::Reference(shared)) if shared.mutability.is_none()) {
            return refuse(at, SHARED);
        }
        let (target, value) = (self.expand(Value::Place(place.clone()), at)?, self.contents(value, at)?);
        match (target, value) {
            (_, Value::Group(Constructor::Record(record), fields)) => self.store_record(place, record, fields, at),
            (target @ Value::Group(..), value) => self.write(target, value, at),
            (_, Value::Group(constructor, fields)) => {
                for (member, field) in fields {
                    let part = self.member(Value::Place(place.clone()), &constructor, &member, at)?;
                    self.write(part, field, at)?;
                }
                Ok(())
            }
            (_, value) => {
                let value = self.leaf(value, at)?;
                self.store(&place, value, at)
            }
        }
    }

    fn store(&mut self, place: &Place, value: Id, at: &dyn ToTokens) -> Result<()> {
        let own = self.own_element(place);
        if own.is_none() && self.in_inner_loop() {
            if !self.request_column(place) && !self.request_unrolling() {
                self.request_picking(place);
            }
            return refuse(
                at,
                "lanes go through an inner loop together, which would reorder these stores; inside one, store only to \
                 the iteration's own elements, such as `out[i]`, or `out[3 * i + c]` with constant bounds for `c`",
            );
        }
        self.record(place, Kind::Write { site: site(at) }, own.clone());
        let (address, ty) = self.checked_target(place);
        self.p.types.unify(ty, self.p.ty(value));
        self.note(&place.tokens, self.describe(&address, true));
        self.note_moved(&Value::Read(place.clone(), 0), ty);
        self.note_clue(ty, if self.is_part(place) || self.in_inner_loop() { Clue::Held } else { Clue::Stored });
        let Some(own) = own else {
            self.note_clue(ty, Clue::Rearranged);
            let (address, value) = (self.stash_address(address), self.stash_vector(value));
            self.defer(Effect::Store(address, value));
            return Ok(());
        };
        let (key, line) = (self.p.key(place), self.p.polynomial(self.moving_index(place)).unwrap_or_default());
        self.expect_apart(&own, &line);
        if matches!(address.index, Index::Each(_)) {
            self.expect_exact(&line, self.lanes);
        }
        let (cell, always) = (self.cell((key, own), ty), self.is_unconditional());
        let Cell { value: slot, written, .. } = self.memory.cells[cell];
        let first = self.memory.cells[cell].target.is_none() && !self.frames.iter().any(|frame| frame.is_loop());
        let (old, before) = (self.p.get(slot), self.p.get(written));
        let new = if first || always { value } else { self.p.select(self.lanes, value, old) };
        let after = if first { self.lanes } else { self.p.or(before, self.lanes) };
        self.p.set(slot, new);
        self.p.set(written, after);
        self.memory.cells[cell].always |= always;
        self.memory.cells[cell].target = Some((address, line));
        Ok(())
    }

    /// Asks for the next lowering to take elements at a run-time stride as the iterations' own. Gives whether it can.
    fn request_column(&mut self, place: &Place) -> bool {
        let is_on_a_line = self.line_of(place).is_some();
        if is_on_a_line {
            let key = self.p.key(place);
            self.facts.columns.insert(key);
        }
        is_on_a_line
    }

    /// Asks for the next lowering to pick among the constant indices of the place's chunk or element, if it can.
    fn request_picking(&mut self, place: &Place) {
        if place.indices().iter().any(|index| self.memory.pickable.contains(index)) {
            let key = self.p.key(place);
            self.facts.picked.insert(key);
        }
    }

    /// Whether `target` is the iteration's own element that was read as `source`, with no store since but to `fields`.
    pub(super) fn differs_only_in(&mut self, target: &Place, source: &Place, fields: &[(Member, Value)]) -> bool {
        let (Some(own), Some(read)) = (self.own_element(target), self.own_element(source)) else { return false };
        let (key, mut parts) = (self.p.key(target), Vec::new());
        for (member, _) in fields {
            let field = extended(target.clone(), Projection::Field(member.clone()), &target.tokens);
            if let Some(own) = self.own_element(&field) {
                parts.push(own.part);
            }
        }
        let mut stored = self.memory.cells.iter().filter(|cell| cell.key.0 == key && cell.target.is_some());
        stored.all(|cell| parts.iter().any(|part| part.contains(&cell.key.1.part)))
            && own.is_same_lane(&read)
            && key == self.p.key(source)
    }

    /// Whether a place goes on inside the element that its moving index picks.
    fn is_part(&self, place: &Place) -> bool {
        self.p.first_dynamic(&place.path) != Some(place.path.len() - 1)
    }

    /// The first index of a place that is not invariant, which it must have.
    fn moving_index(&self, place: &Place) -> Id {
        indices(&place.path[self.p.first_dynamic(&place.path).unwrap_or_default()..])[0]
    }

    /// The address of a store, which is checked here and made later.
    fn checked_target(&mut self, place: &Place) -> (Address, Ty) {
        self.memory.unconditional = self.is_unconditional();
        let (address, ty) = self.address(place, Use::Store, self.lanes);
        self.p.block.push(Stmt::Check(address.clone(), self.lanes));
        self.hazards += 1;
        (address, ty)
    }

    fn stash_address(&mut self, mut address: Address) -> Address {
        address.index = match address.index {
            Index::Each(index) => Index::Each(self.stash_vector(index)),
            Index::Packed(position, lanes) => Index::Packed(self.stash(position), self.stash(lanes)),
            Index::Strided(start, stride, offset) => Index::Strided(self.stash(start), stride, offset),
            other => other,
        };
        if let Some((_, indices)) = &mut address.part {
            for index in indices {
                *index = self.stash(*index);
            }
        }
        address
    }

    /// Lowers `place op= operand` as an update in iteration order, unless the element is the iteration's own.
    pub(super) fn update(&mut self, place: &Place, op: Binary, mut operand: Id, at: &Expr) -> Result<bool> {
        if self.own_element(place).is_some() {
            return Ok(false);
        }
        // With a stride of 1, unrolled copies would have each other's elements.
        let line = self.p.polynomial(self.moving_index(place));
        let is_part = self.is_part(place);
        let could_be_own = line.is_some_and(|line| is_part || !matches!(line.stride().as_constant(), Some(1 | -1)));
        if could_be_own && !self.request_unrolling() && self.in_inner_loop() {
            self.request_picking(place);
        }
        let op = match op {
            Binary::Sub if self.in_inner_loop() => {
                operand = self.p.neg(operand);
                Binary::Add
            }
            _ if self.in_inner_loop() && op != Binary::Add => {
                self.request_column(place);
                return refuse(
                    at,
                    "lanes go through an inner loop together, which reorders updates; inside one, only an integer \
                     `+=` may update a slice",
                );
            }
            op => op,
        };
        self.record(place, Kind::Write { site: site(at) }, None);
        let (mut address, ty) = self.checked_target(place);
        if matches!(address.index, Index::Packed(..) | Index::Strided(..) | Index::Window(..)) {
            address.index = Index::Each(self.moving_index(place));
        }
        self.note_clue(ty, Clue::Lane);
        self.note(&place.tokens, "serial update, one lane at a time in iteration order");
        if !matches!(op, Binary::Shl | Binary::Shr) {
            self.p.types.unify(ty, self.p.ty(operand));
        }
        if matches!(op, Binary::Div | Binary::Rem) {
            // The element is not known yet, so the scalar form takes every divisor that could panic.
            let least = self.p.scalar("least", &[], ty);
            let may_panic = self.p.test("division_panics", &[least, operand]);
            self.leave_if(may_panic);
            self.p.speculates = true;
        }
        if self.in_inner_loop() {
            self.p.integers.push((ty, "reordered", place.span()));
        }
        if self.frames.iter().any(|frame| frame.is_loop()) {
            let operand = self.p.vector(operand);
            self.p.block.push(Stmt::Effect(Effect::Update { address, op, ty, operand, undoable: true }, self.lanes));
        } else {
            let (address, operand) = (self.stash_address(address), self.stash_vector(operand));
            self.defer(Effect::Update { address, op, ty, operand, undoable: false });
        }
        Ok(true)
    }

    pub(super) fn commit_cells(&mut self) {
        for cell in std::mem::take(&mut self.memory.cells) {
            let Some((mut address, line)) = cell.target else { continue };
            if matches!(address.index, Index::Each(_)) {
                let (base, stride, zero) =
                    (self.p.evaluate(&line.base()), self.p.evaluate(&line.stride()), self.p.integer(0, Ty::USIZE));
                let iteration = self.p.place(Op::Counter, vec![zero], Ty::USIZE, Rate::Varying);
                let moved = self.p.binary(Binary::Mul, stride, iteration);
                address.index = Index::Each(self.p.binary(Binary::Add, base, moved));
            }
            let lanes = if cell.always { Program::LANES } else { self.p.get(cell.written) };
            let value = self.p.get(cell.value);
            let value = self.p.vector(value);
            self.effects.push((Effect::Store(address, value), lanes));
        }
    }
}
