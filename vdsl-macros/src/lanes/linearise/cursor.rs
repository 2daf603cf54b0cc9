//! Loads and stores at a cursor. The accesses of a group take turns in an iteration, and those of one turn exclude each other.

use super::Lineariser;
use crate::lanes::ir::classes::{Access, Cursor, Form, PlaceKey};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

impl Lineariser<'_> {
    /// The index of a step's first access.
    pub(super) fn cursor_start(&mut self, cursor: &Cursor) -> Id {
        let (before, start) = (self.carried[&cursor.variable].before, self.evaluate(&cursor.start));
        let before = self.p.cast(before, Ty::USIZE);
        self.p.binary(Binary::Add, start, before)
    }

    /// Gives up the step if a cursor of a narrow type may wrap in it.
    fn expect_unwrapped(&mut self, cursor: &Cursor, lanes: Id) {
        let before = self.carried[&cursor.variable].before;
        let (first, ty, stride) =
            (self.p.cast(before, Ty::USIZE), self.p.ty(before), cursor.direction * cursor.turns as i64);
        if first != before {
            let step = self.p.integer(stride as i128, Ty::USIZE);
            let next = self.p.binary(Binary::Add, first, step);
            [first, next].into_iter().for_each(|first| self.hazard(Stmt::Exact { ty, first, stride, lanes }));
            self.p.speculates = true;
        }
    }

    /// The index of a load, which several arms may share.
    pub(super) fn expanded(&mut self, access: &Access, cursor: &Cursor) -> Index {
        let mut lanes = self.lanes;
        if cursor.group.len() > 1 {
            let (written, repr) = (self.classes.carried[&cursor.variable].stores[0], self.p.new_mask());
            lanes = self.promise(repr, &access.place, &self.classes.accesses[&(written, 0)].place);
            self.expands.push((lanes, cursor.variable.clone()));
        }
        self.expect_unwrapped(cursor, lanes);
        Index::Packed(self.cursor_start(cursor), lanes)
    }

    pub(super) fn store_at_cursor(&mut self, id: Id, access: &Access) {
        let (value, lanes) = (self.value(self.flow.args(id)[0]), self.lanes_here());
        self.note(&access.place, "compress");
        self.compressed.insert(id, (value, lanes));
        // Its bounds are checked last.
        self.p.runs_ahead = true;
    }

    /// The lanes in which a cursor moves.
    fn moved(&mut self, variable: &PlaceKey) -> Id {
        let steps = self.carried[variable].steps.clone().unwrap_or_default();
        steps.into_iter().map(|(_, lanes)| lanes).reduce(|a, b| self.p.or(a, b)).unwrap_or(Program::LANES)
    }

    pub(super) fn commit_cursors(&mut self) {
        for (promise, variable) in std::mem::take(&mut self.expands) {
            let lanes = self.moved(&variable);
            self.fulfil(promise, lanes);
        }
        for &id in self.compressed.clone().keys() {
            let access = &self.classes.accesses[&(id, 0)];
            match &access.form {
                Form::Cursor(cursor) if cursor.group[0] == id => self.compress(access, cursor),
                _ => {}
            }
        }
    }

    /// The value and the lanes of a group's stores in each turn.
    fn turns(&mut self, cursor: &Cursor) -> Vec<(Id, Id)> {
        let mut turns: Vec<Option<(Id, Id)>> = vec![None; cursor.turns];
        for id in &cursor.group {
            let (Form::Cursor(Cursor { turn, .. }), (value, lanes)) =
                (&self.classes.accesses[&(*id, 0)].form, self.compressed[id])
            else {
                continue;
            };
            turns[*turn] =
                Some(turns[*turn].map_or((value, lanes), |(old, others)| {
                    (self.p.select(lanes, value, old), self.p.or(others, lanes))
                }));
        }
        turns.into_iter().flatten().map(|(value, lanes)| (self.p.vector(value), lanes)).collect()
    }

    fn compress(&mut self, access: &Access, cursor: &Cursor) {
        let turns = self.turns(cursor);
        let (mut value, mut lanes) = turns[0];
        self.expect_unwrapped(cursor, Program::LANES);
        if cursor.spills {
            let args = vec![lanes, self.moved(&cursor.variable)];
            lanes = self.p.place_mask(Op::OfStep("lasting"), args);
        }
        let (first, mut address) = (self.cursor_start(cursor), self.address(access, self.p.ty(value)));
        if turns.len() > 1 {
            let masks = turns.iter().map(|&(_, lanes)| lanes).collect();
            let slice = self.p.slice_of(&address);
            self.hazard(Stmt::Room { slice, first, masks });
            return self.effects.push((Effect::Compress { slice, first, turns }, Program::LANES));
        }
        address.index = Index::Packed(first, lanes);
        if address.part.is_some() || cursor.direction < 0 {
            address.index =
                Index::Strided(first, if cursor.direction < 0 { Stride::Backwards } else { Stride::Literal(1) }, 0);
            value = self.mix(Mix::Packed, lanes, value, value);
            lanes = self.p.place_mask(Op::OfStep("as_many"), vec![lanes]);
            self.p.types.unify(self.p.width(lanes), self.p.ty(value));
        }
        self.hazard(Stmt::Check(address.clone(), lanes));
        self.effects.push((Effect::Store(address, value), lanes));
    }
}
