//! Makes all accesses to an element agree on its pieces, so that a load can tell what the stores before it changed.
//!
//! An array or a tuple that is stored to by an index that changes, or both whole and in parts, is then loaded and
//! stored whole. A short chunk that is stored to by such an index is a choice among its constant indices.

use super::motion::{Motion, Motions};
use super::unroll::Arrays;
use crate::lanes::costs::MAX_APART;
use crate::lanes::ir::flow::{Flow, Step, Stmt, Store};
use crate::lanes::ir::linear::Polynomials;
use crate::lanes::ir::place::{Place, Projection, referent};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Compare, Id, Op, Values};
use crate::syntax::integer_literal;
use std::collections::{BTreeMap, HashSet};

struct Router<'a> {
    flow: &'a mut Flow,
    motions: Motions,
    polynomials: Polynomials,
    /// The origins that are accessed whole, and those of the slices whose chunks are chosen from.
    wholes: HashSet<String>,
    chosen: HashSet<String>,
}

/// Gives whether anything changed.
pub fn route(flow: &mut Flow, arrays: &Arrays) -> bool {
    let (mut body, mut repeated) = (std::mem::take(&mut flow.body), HashSet::new());
    flow.walk(&body, &mut |statement| {
        if let Stmt::Loop(_, body, _) = statement {
            flow.walk(body, &mut |statement| {
                repeated.extend(if let Stmt::Let(id) = statement { Some(*id) } else { None })
            });
        }
    });
    let (motions, polynomials) = Default::default();
    let mut router = Router { flow, motions, polynomials, wholes: HashSet::new(), chosen: HashSet::new() };
    router.survey(&repeated, arrays);
    let changes = !router.wholes.is_empty() || !router.chosen.is_empty();
    if changes {
        router.block(&mut body);
    }
    flow.body = body;
    changes
}

impl Router<'_> {
    fn survey(&mut self, repeated: &HashSet<Id>, arrays: &Arrays) {
        // For each origin: a place of it, its first store, and its last access.
        let mut origins: BTreeMap<String, (Place, Option<Id>, Id)> = BTreeMap::new();
        for id in (0..self.flow.nodes.len()).map(Id) {
            let (place, store) = match self.flow[id].op.clone() {
                Op::Read(place) => (place, None),
                Op::Store(store) => (store.place.clone(), Some(store)),
                _ => continue,
            };
            if let Some(store) = store.as_ref().filter(|_| repeated.contains(&id)) {
                self.survey_repeated(store, arrays);
            }
            let (_, first_store, last) = origins.entry(place.origin()).or_insert((place, None, id));
            *first_store = first_store.or(store.as_ref().map(|_| id));
            *last = if store.is_some() || repeated.contains(&id) { Id(usize::MAX) } else { id.max(*last) };
        }
        for (part, part_store, part_last) in origins.values() {
            for origin in (0..part.path.len()).map(|len| part.prefix(len).origin()) {
                let Some((whole, whole_store, whole_last)) = origins.get(&origin) else { continue };
                let follows = |store: &Option<Id>, access: &Id| store.is_some_and(|store| store < *access);
                let is_seen = match self.motions.of_place(self.flow, whole)[..] {
                    [(_, Motion::Unit | Motion::Linear)] => {
                        follows(part_store, whole_last) || follows(whole_store, part_last)
                    }
                    // The next iteration's accesses to a variable follow every store.
                    [] => part_store.or(*whole_store).is_some(),
                    _ => false,
                };
                if is_seen {
                    self.wholes.insert(origin);
                }
            }
        }
    }

    fn survey_repeated(&mut self, store: &Store, arrays: &Arrays) {
        if let Some((position, ..)) = self.choice(&store.place) {
            self.chosen.insert(store.place.prefix(position).origin());
        } else if let Some(position) = self.motions.inside_element(self.flow, &store.place) {
            // Anything else may be a `Vec`, whose integers can be added to in any order.
            let array = store.place.prefix(position);
            let is_long = |ty: &syn::Type| matches!(referent(ty), syn::Type::Array(ty) if integer_literal(&ty.len).is_some_and(|len| len > 2 * MAX_APART as i128));
            if array
                .written_type()
                .map_or(!store.adds() || arrays.contains(&array), |ty| arrays.contains(&array) && !is_long(ty))
            {
                self.wholes.insert(array.origin());
            }
        }
    }

    /// If a place is in a short chunk at an index that is not a constant: its position, the chunk's start, that index
    /// and the chunk's length.
    fn choice(&mut self, place: &Place) -> Option<(usize, Id, Id, u64)> {
        place.path.iter().enumerate().find_map(|(position, step)| {
            let Projection::Index(index) = *step else { return None };
            let (Op::InChunk, &[start, index, len]) = (self.flow.op(index), self.flow.args(index)) else { return None };
            let len = self.polynomials.constant(self.flow, len).filter(|len| (1..=MAX_APART as u64).contains(len))?;
            self.polynomials.constant(self.flow, index).is_none().then_some((position, start, index, len))
        })
    }

    fn block(&mut self, block: &mut Vec<Stmt>) {
        for mut statement in std::mem::take(block) {
            statement.bodies().into_iter().for_each(|body| self.block(body));
            match statement {
                Stmt::Let(id) => self.access(id, block),
                other => block.push(other),
            }
        }
    }

    fn access(&mut self, id: Id, block: &mut Vec<Stmt>) {
        let (op, value) = (self.flow[id].op.clone(), self.flow.args(id).first().copied());
        let (place, store) = match (&op, value) {
            (Op::Read(place) | Op::Check(place), _) => (place, None),
            (Op::Store(store), Some(value)) => (&store.place, Some((&**store, value))),
            _ => return block.push(Stmt::Let(id)),
        };
        let is_check = matches!(op, Op::Check(_));
        let routed =
            self.through_choice(place, store, is_check, block).or_else(|| self.through_whole(place, store, block));
        match routed {
            Some(value) if matches!(op, Op::Read(_)) => {
                self.flow.types.unify(self.flow.ty(id), self.flow.ty(value));
                (self.flow.nodes[id.0].op, self.flow.nodes[id.0].args) = (Op::Same, vec![value]);
            }
            Some(_) => return,
            None => {}
        }
        block.push(Stmt::Let(id));
    }

    fn read(&mut self, place: &Place, block: &mut Vec<Stmt>) -> Id {
        let ty = self.flow.type_of(place);
        self.flow.add(block, Op::Read(place.clone()), &[], ty)
    }

    fn store(&mut self, place: Place, like: &Store, value: Id, block: &mut Vec<Stmt>) -> Id {
        let (store, ty) = (Store { place, update: None, ..like.clone() }, self.flow.ty(value));
        self.flow.add(block, Op::Store(Box::new(store)), &[value], ty)
    }

    fn through_choice(
        &mut self,
        place: &Place,
        store: Option<(&Store, Id)>,
        is_check: bool,
        block: &mut Vec<Stmt>,
    ) -> Option<Id> {
        let (position, start, index, len) = self.choice(place)?;
        if !self.chosen.contains(&place.prefix(position).origin()) {
            return None;
        }
        let (mut result, len_id) = (None, self.flow.integer(len as i128, Ty::USIZE));
        for k in (0..len).filter(|_| !is_check) {
            let (k, mut option) = (self.flow.integer(k as i128, Ty::USIZE), place.clone());
            option.path[position] =
                Projection::Index(self.flow.add(block, Op::InChunk, &[start, k, len_id], Ty::USIZE));
            let (old, is_chosen) =
                (self.read(&option, block), self.flow.add(block, Op::Compare(Compare::Eq), &[index, k], Ty::BOOL));
            let ty = self.flow.ty(old);
            result = Some(match (store, result) {
                (Some((store, value)), _) => {
                    let new = self.flow.add(block, Op::Select, &[is_chosen, value, old], ty);
                    self.store(option, store, new, block)
                }
                (None, Some(other)) => self.flow.add(block, Op::Select, &[is_chosen, old, other], ty),
                (None, None) => old,
            });
        }
        result.or(Some(index))
    }

    fn through_whole(&mut self, place: &Place, store: Option<(&Store, Id)>, block: &mut Vec<Stmt>) -> Option<Id> {
        let len = (0..place.path.len()).find(|&len| self.wholes.contains(&place.prefix(len).origin()))?;
        let (steps, owner, span) = (Step::all(&place.path[len..])?, place.prefix(len), place.span());
        let whole = self.read(&owner, block);
        let part = steps.iter().fold(whole, |whole, step| {
            if let &Step::Index(index) = step {
                let len = self.flow.create(Op::ArrayLength(self.flow.ty(whole)), &[], Ty::USIZE);
                let outside = self.flow.add(block, Op::Compare(Compare::Le), &[len, index], Ty::BOOL);
                block.push(Stmt::Leave(outside));
            }
            self.flow.part(block, whole, step, span)
        });
        let Some((store, value)) = store else { return Some(part) };
        let new = self.flow.with_part(block, whole, &steps, value, span);
        Some(self.store(owner, store, new, block))
    }
}
