//! Variables from outside that the loop only assigns: reductions, latest values and pushes.
//!
//! For an arg-min or arg-max, a step compares its lanes with the best value of the steps before it. Only when some lane
//! beats that, which is rare on most data, does it find the lane that the plain loop would end with.

use super::Lineariser;
use crate::lanes::ir::classes::{Access, PlaceKey, Role};
use crate::lanes::ir::flow::Store;
use crate::lanes::ir::place::Place;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use crate::syntax::push_new;
use quote::ToTokens;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Outer {
    reductions: BTreeMap<PlaceKey, usize>,
    /// The first record of each variable.
    records: BTreeMap<PlaceKey, usize>,
    /// The record of each of the flow's `Best`s, and the lane that wins the latest of them.
    bests: BTreeMap<Id, usize>,
    winner: Option<Id>,
}

impl Lineariser<'_> {
    /// The operand of each term of an update, which is negated if it is subtracted, and any factor of it.
    pub(super) fn terms(&mut self, terms: &[tree::Term<Id>]) -> Vec<(Id, Option<Id>)> {
        let mut operands = Vec::new();
        for term in terms {
            let (mut first, factor) =
                (self.value(term.operands[0]), term.operands.get(1).map(|&factor| self.value(factor)));
            if term.op == Binary::Sub {
                first = self.p.pure(Op::Neg, vec![first], self.p.ty(first));
            }
            operands.push((first, factor));
        }
        operands
    }

    pub(super) fn assign_outer(&mut self, id: Id, store: &Store, access: &Access) {
        match self.classes.role(id) {
            Some(Role::Folded | Role::Kept) => self.assign_carried(id, store, access),
            Some(Role::Reduction(fold)) => {
                let operands = self.terms(store.terms());
                let (count, place) = (self.p.reductions.len(), self.place(&access.place));
                let reduction = *self.outer.reductions.entry(access.key.clone()).or_insert(count);
                if reduction == count {
                    let swapped = store.terms()[0].swapped && matches!(fold, Binary::Min | Binary::Max);
                    self.p.reductions.push(Reduction { place, fold, swapped, is_relaxed: false, ty: self.flow.ty(id) });
                }
                push_new(self.p.reduced_at.entry(store.site).or_default(), reduction);
                for (operand, factor) in operands {
                    let operand = self.p.vector(operand);
                    let term = factor
                        .map_or(Term::Lanes(operand), |factor| Term::Fused(operand, self.p.vector(factor), false));
                    self.p.block.push(Stmt::Reduce { reduction, term, lanes: self.lanes, span: access.place.span() });
                }
            }
            role => {
                self.note(&access.place, "takes the latest iteration's value");
                let (value, leaves) = self.take_apart(self.flow.args(id)[0]);
                let lanes =
                    self.outer.winner.filter(|_| role == Some(Role::Payload)).unwrap_or_else(|| self.lanes_here());
                let record = self.add_record(access, value, None);
                let leaves = leaves.into_iter().map(|leaf| {
                    if self.p.is_mask(leaf) || !self.p.types.is_lane(self.p.ty(leaf)) {
                        self.p.vector(leaf)
                    } else {
                        leaf
                    }
                });
                self.effects.push((Effect::Latest(record, leaves.collect()), lanes));
            }
        }
    }

    /// The lanes of a value, and the code that builds one iteration's value from them.
    fn take_apart(&mut self, id: Id) -> (Built, Vec<Id>) {
        let (tokens, leaves) = match self.flow.op(id) {
            Op::Build(tokens) => (tokens.clone(), self.flow.args(id).to_vec()),
            _ => (leaf_name(0).into_token_stream(), vec![id]),
        };
        let built = Built { tokens, leaves: leaves.iter().map(|&leaf| self.flow.ty(leaf)).collect() };
        (built, leaves.into_iter().map(|leaf| self.value(leaf)).collect())
    }

    fn add_record(&mut self, access: &Access, value: Built, initial: Option<Id>) -> usize {
        let (number, place) = (self.p.records.len(), self.place(&access.place));
        let first = *self.outer.records.entry(access.key.clone()).or_insert(number);
        self.p.records.push(Record { place, first, value, initial });
        number
    }

    pub(super) fn push(&mut self, vec: &Place, value: Id) {
        let (built, leaves) = self.take_apart(value);
        self.note(vec, if built.is_leaf() { "compress" } else { "serial push, one lane at a time" });
        let number = self.p.vecs.iter().position(|(known, _)| known.origin() == vec.origin()).unwrap_or_else(|| {
            self.p.vecs.push((vec.clone(), built));
            self.p.vecs.len() - 1
        });
        let leaves = self.p.vectors(&leaves);
        self.defer(Effect::Push(number, leaves));
    }

    pub(super) fn best(&mut self, id: Id) -> Id {
        let (access, ty) = (&self.classes.accesses[&(id, 0)], self.flow.ty(id));
        let (initial, value) =
            (self.before_loop(&access.place, ty), Built { tokens: leaf_name(0).into_token_stream(), leaves: vec![ty] });
        let record = self.add_record(access, value, Some(initial));
        self.outer.bests.insert(id, record);
        let so_far = self.p.place(Op::BestSoFar(record), Vec::new(), ty, Rate::Uniform);
        self.p.vector(so_far)
    }

    pub(super) fn improve(&mut self, args: &[Id], fold: Binary, last: bool) {
        let (candidate, record, ty) = (self.vector(args[0]), self.outer.bests[&args[1]], self.flow.ty(args[0]));
        self.note(&self.p.records[record].place.clone(), if fold == Binary::Min { "arg-min" } else { "arg-max" });
        let extreme = self.p.place(Op::Extreme(fold), vec![candidate, self.lanes], ty, Rate::Uniform);
        let winner = self.p.place(Op::Winner { last }, vec![candidate, extreme, self.lanes], Ty::USIZE, Rate::Uniform);
        let best = self.p.place(Op::WinningValue, vec![candidate, extreme, winner], ty, Rate::Uniform);
        self.effects.push((Effect::Latest(record, vec![best]), winner));
        self.outer.winner = Some(winner);
    }
}
