//! Lists the accesses, and finds the elements that belong to one iteration.

use crate::lanes::ir::classes::{Access, Classes, Form, Own, OwnStride, PlaceKey, Use};
use crate::lanes::ir::flow::{Flow, Given, Stmt};
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::{Place, Projection, indices};
use crate::lanes::ir::{Id, Input, Op, Site, Values};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeSet, HashMap};

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
pub struct Position<'a> {
    pub list: &'a [Stmt],
    pub index: usize,
}

struct Finder<'a, 'c> {
    flow: &'a Flow,
    classes: &'c mut Classes,
    position: Position<'a>,
    positions: HashMap<Id, Position<'a>>,
    loops: usize,
    absent_if: Vec<TokenStream>,
}

/// Gives the position of each access to a variable.
pub fn find<'a>(flow: &'a Flow, classes: &mut Classes) -> HashMap<Id, Position<'a>> {
    let mut finder = Finder {
        flow,
        classes,
        position: Position::default(),
        positions: HashMap::new(),
        loops: 0,
        absent_if: Vec::new(),
    };
    let inputs = (0..flow.nodes.len()).map(Id).filter(|&id| matches!(flow.op(id), Op::Input(_)));
    inputs.for_each(|id| finder.value(id));
    finder.block(&flow.body);
    finder.join_rows();
    let positions = finder.positions;
    find_columns(flow, classes);
    positions
}

impl<'a> Finder<'a, '_> {
    fn block(&mut self, statements: &'a [Stmt]) {
        let outer = self.position;
        for (index, statement) in statements.iter().enumerate() {
            self.position = Position { list: statements, index };
            match statement {
                Stmt::Let(id) => self.value(*id),
                Stmt::If(condition, then, otherwise) => {
                    let outer = self.absent_if.len();
                    if let Op::Exists(absent) = self.flow.op(*condition) {
                        self.absent_if.extend(absent.clone());
                    }
                    self.block(then);
                    self.absent_if.truncate(outer);
                    self.block(otherwise);
                }
                Stmt::Block(_, body) => self.block(body),
                Stmt::Loop(_, body, _) => {
                    self.loops += 1;
                    self.block(body);
                    self.loops -= 1;
                }
                _ => {}
            }
        }
        self.position = outer;
    }

    fn value(&mut self, id: Id) {
        let (place, purpose) = match self.flow.op(id) {
            Op::Read(place) => (place, Use::Load),
            Op::Check(place) => (place, Use::Check),
            Op::Length(place) | Op::Input(Input::Length(place)) => (place, Use::Length),
            Op::Input(Input::Value(place) | Input::Around(_, place, _) | Input::Bound(place, ..)) => {
                (place, Use::Whole)
            }
            Op::Store(store) => (&store.place, Use::Store(store.site)),
            Op::Best(place) | Op::Push(place) => (place, Use::Store(Site::NOWHERE)),
            Op::Invoke(call) => {
                for (k, argument) in call.arguments.iter().enumerate() {
                    let is_shared = |given: &&Given| given.indices().iter().all(|&index| !self.classes.varies(index));
                    let stays =
                        argument.lanes.iter().flat_map(|(_, leaves)| leaves).all(|&leaf| !self.classes.varies(leaf));
                    if let Some(place) = argument.given.as_ref().filter(is_shared).and_then(Given::place)
                        && stays
                        && !(argument.lanes.is_some() && self.classes.is_written(place))
                    {
                        let access = self.access(place, Use::Whole, None);
                        self.classes.accesses.insert((id, k), access);
                    }
                }
                return;
            }
            _ => return,
        };
        // No reduction has such an operator, but an element can take it as an update.
        let is_ordered = matches!(self.flow.op(id), Op::Store(store) if store.update.as_ref().is_some_and(|(_, terms)| terms[0].op.fold().is_none()));
        let last = place
            .path
            .len()
            .checked_sub(1)
            .filter(|&last| is_ordered && matches!(place.path[last], Projection::Index(_)));
        let access = self.access(place, purpose, last);
        if access.moving.is_none() {
            self.positions.insert(id, self.position);
        }
        self.classes.accesses.insert((id, 0), access);
    }

    /// Where a loop goes through the rows of a slice and stores to some, a row with an invariant number is one of them.
    fn join_rows(&mut self) {
        let all = || self.classes.accesses.iter().filter(|(_, access)| access.moving.is_some());
        let walks = all()
            .filter(|(_, access)| access.part.is_none() && access.index().is_some_and(|row| !self.classes.varies(row)));
        let owners: BTreeSet<&PlaceKey> = walks
            .map(|(_, access)| &access.key)
            .filter(|key| all().any(|(_, store)| store.is_store() && key.contains(&store.key)))
            .collect();
        let joined = all().filter_map(|(&at, access)| {
            let is_owned = |&at: &usize| {
                matches!(access.place.path[at], Projection::Index(_))
                    && owners.contains(&self.classes.key(&access.place, at))
            };
            let row = (0..access.moving?).find(is_owned)?;
            Some((
                at,
                Access {
                    repeats: access.repeats,
                    absent_if: access.absent_if.clone(),
                    ..self.access(&access.place, access.purpose, Some(row))
                },
            ))
        });
        let joined: Vec<_> = joined.collect();
        self.classes.accesses.extend(joined);
    }

    fn access(&self, place: &Place, purpose: Use, moving: Option<usize>) -> Access {
        let classes = &*self.classes;
        let moving = first_moving(classes, &place.path).into_iter().chain(moving).min();
        let rest = moving.map(|position| &place.path[position + 1..]);
        let part = rest.filter(|rest| first_moving(classes, rest).is_none()).map(|rest| classes.path_key(rest));
        let index = moving.filter(|_| part.is_some()).map(|position| indices(&place.path[position..])[0]);
        let line = index.map(|index| classes.polynomials[index.0].clone());
        let line = line.filter(|line| line.is_made_of(&|factor| classes.is_invariant(factor)));
        let own =
            index.zip(line.as_ref()).filter(|_| purpose != Use::Whole).and_then(|(index, line)| self.own(index, line));
        let (key, absent_if) = (classes.key(place, moving.unwrap_or(place.path.len())), self.absent_if.clone());
        let (rows, last, form) = (Vec::new(), moving.unwrap_or_default(), Form::Each);
        Access {
            place: place.clone(),
            purpose,
            moving,
            key,
            part,
            line,
            own,
            in_place: None,
            rows,
            last,
            form,
            repeats: self.loops > 0,
            absent_if,
        }
    }

    fn own(&self, index: Id, line: &Polynomial) -> Option<Own> {
        let stride = match line.stride().as_constant().map(i64::unsigned_abs) {
            // A stride near a power of two as large as the address space could wrap round to the same element.
            Some(stride @ 1..=MAX_OWN_STRIDE) => OwnStride::Literal(stride),
            _ if matches!(self.flow.op(index), Op::InChunk) => OwnStride::Chunk,
            None if line.offset() >= 0 => OwnStride::Named(self.constant_code(&line.stride())?),
            _ => return None,
        };
        Some(Own { line: line.with_offset(0), offset: line.offset(), stride })
    }

    /// A polynomial of named constants, as an `i128`.
    fn constant_code(&self, polynomial: &Polynomial) -> Option<TokenStream> {
        let offset = polynomial.offset() as i128;
        let products = polynomial.products().map(|(factors, coefficient)| {
            let factors = factors.into_iter().map(|factor| self.flow.as_constant_code(factor?, 4));
            let (factors, coefficient) = (factors.collect::<Option<Vec<_>>>()?, coefficient as i128);
            Some(quote!(+ #coefficient #(* #factors)*))
        });
        let products = products.collect::<Option<Vec<_>>>()?;
        Some(quote!((#offset #(#products)*)))
    }
}

/// A step has at most 256 lanes, and an address at least 32 bits.
const MAX_OWN_STRIDE: u64 = 1 << 24;

/// The position of the first index that is not invariant.
pub fn first_moving(classes: &Classes, path: &[Projection]) -> Option<usize> {
    path.iter().position(|step| matches!(step, Projection::Index(index) if !classes.is_invariant(*index)))
}

/// Where a scatter would not do, takes the elements at a run-time stride as the iterations' own.
fn find_columns(flow: &Flow, classes: &mut Classes) {
    let (mut columns, all): (BTreeSet<PlaceKey>, _) = (BTreeSet::new(), &classes.accesses);
    for (&(id, _), write) in all.iter().filter(|(_, access)| access.own.is_none() && access.line.is_some()) {
        let Op::Store(store) = flow.op(id) else { continue };
        let update = store.update.as_ref().filter(|_| store.single_term().is_some());
        let is_other = |(&(other, _), access): (&(Id, usize), &Access)| {
            access.key.may_overlap(&write.key)
                && (access.line.is_some() || access.purpose == Use::Load)
                && ![write.purpose, Use::Check].contains(&access.purpose)
                && update.is_none_or(|(old, _)| *old != other)
        };
        if store.in_loop && !store.adds() || all.iter().any(is_other) {
            columns.insert(write.key.clone());
        }
    }
    for access in classes.accesses.values_mut().filter(|access| access.own.is_none() && columns.contains(&access.key)) {
        // No offset is known to be below such a stride, so each is a line of its own.
        let line = access.line.clone().filter(|line| line.stride().as_constant().is_none());
        access.own = line.map(|line| Own { line, offset: 0, stride: OwnStride::Column });
    }
}
