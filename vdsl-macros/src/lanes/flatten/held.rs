//! Values whose type the macro cannot see. One may be a number, a struct or a reference to a slice, and only its uses
//! tell which parts of it are needed. So it is kept as the *point* at which it arose, and a path from there. When a
//! use forces it, the statements for that part alone go into a hole that was left at the point.

use super::value::{Spot, Value};
use super::{At, Flattener};
use crate::lanes::ir::flow::{Proof, Stmt};
use crate::lanes::ir::place::{Place, Projection, RootKind};
use crate::lanes::ir::tree::Constructor;
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::{Id, Input, Label, Op, Values};
use crate::syntax::refuse;
use proc_macro2::TokenStream;
use quote::quote_spanned;
use std::rc::Rc;
use syn::Result;

#[derive(Clone)]
pub struct Held {
    pub point: usize,
    pub path: Vec<Projection>,
    tokens: TokenStream,
    /// The item of `for item in xs` is a reference or a value by the type of `xs`, so `*item` means the same.
    pub is_item: bool,
}

impl Held {
    pub fn extended(mut self, step: Projection, at: At) -> Value {
        self.path.push(step);
        Value::Held(Held { tokens: at.to_token_stream(), is_item: false, ..self })
    }
}

pub struct Point {
    pub origin: Origin,
    hole: usize,
    forced: Vec<(Vec<Projection>, Id)>,
}

#[derive(Clone)]
pub enum Origin {
    Read(Rc<Read>),
    Variable(usize),
    /// A condition, and the values for true and for false.
    Choice(Id, Rc<[Value; 2]>),
}

pub struct Read {
    inside: Option<Held>,
    pub moment: Moment,
}

/// When a place is read or stored to.
#[derive(Clone)]
pub struct Moment {
    pub place: Place,
    /// How many stores the text has before it.
    pub stores: usize,
    loops: Vec<Label>,
    /// For a store: the read that it is inside of, which must then be of a reference.
    through: Option<usize>,
}

impl Flattener<'_> {
    pub(super) fn point(&mut self, origin: Origin, at: At) -> Value {
        let hole = self.hole();
        self.points.push(Point { origin, hole, forced: Vec::new() });
        Value::Held(Held {
            point: self.points.len() - 1,
            path: Vec::new(),
            tokens: at.to_token_stream(),
            is_item: false,
        })
    }

    pub(super) fn moment(&self, spot: &Spot) -> Moment {
        let through = spot.inside.as_ref().map(|held| held.point);
        Moment { place: spot.place.clone(), stores: self.stores.len(), loops: self.rolled.clone(), through }
    }

    pub(super) fn read_place(&mut self, spot: Spot) -> Value {
        let read = Read { moment: self.moment(&spot), inside: spot.inside };
        self.point(Origin::Read(Rc::new(read)), &spot.place.tokens)
    }

    /// The place that a value was read from.
    pub(super) fn source_of(&self, held: &Held) -> Option<Spot> {
        let Origin::Read(read) = &self.points[held.point].origin else { return None };
        let Place { root, path, .. } = &read.moment.place;
        let place = Place { root: root.clone(), path: [&path[..], &held.path].concat(), tokens: held.tokens.clone() };
        Some(Spot { place, inside: read.inside.clone().or(Some(held.clone())) })
    }

    /// One of two values that are settled.
    pub(super) fn choose(&mut self, condition: Id, a: Value, b: Value, at: At) -> Result<Value> {
        let is_lane = |value: &Value| matches!(value, Value::Leaf(id) if self.flow.types.is_lane(self.flow.ty(*id)));
        let (first, second) = (a.clone().referent(), b.clone().referent());
        let by_reference = matches!(a, Value::Ref(_)) || matches!(b, Value::Ref(_));
        let (constructor, fields) = match (&first, &second) {
            (Value::Never, _) => return Ok(b),
            (_, Value::Never) => return Ok(a),
            _ if is_lane(&first) || is_lane(&second) => {
                let (a, b) = (self.leaf(a, at)?, self.leaf(b, at)?);
                return Ok(Value::Leaf(self.select(condition, a, b)));
            }
            // Either may be any variant of an enum.
            (Value::Group(Constructor::Named(path, _), _), other)
            | (other, Value::Group(Constructor::Named(path, _), _))
                if !other.is_named(path) =>
            {
                return Ok(self.point(Origin::Choice(condition, Rc::new([a, b])), at));
            }
            (Value::Group(constructor, a), Value::Group(_, b)) if a.len() == b.len() => (constructor, a),
            // References to arrays of two lengths can have one type.
            (Value::Group(constructor, fields), _) | (_, Value::Group(constructor, fields))
                if !by_reference || matches!(constructor, Constructor::Optional(_)) =>
            {
                (constructor, fields)
            }
            _ => return Ok(self.point(Origin::Choice(condition, Rc::new([a, b])), at)),
        };
        let mut chosen = Vec::new();
        for (member, _) in fields {
            let a = self.member(first.clone(), constructor, member, at).and_then(|a| self.read(a, at))?;
            let b = self.member(second.clone(), constructor, member, at).and_then(|b| self.read(b, at))?;
            chosen.push((member.clone(), self.choose(condition, a, b, at)?));
        }
        let chosen = Value::Group(constructor.clone(), chosen);
        Ok(if by_reference { chosen.reference() } else { chosen })
    }

    /// A value that has to be one, such as an operand.
    pub(super) fn leaf(&mut self, value: Value, at: At) -> Result<Id> {
        match self.read(value.referent(), at)? {
            Value::Leaf(id) => Ok(id),
            Value::Held(held) => self.force(&held),
            Value::Never => {
                let ty = self.flow.types.fresh(Anchor::Free);
                Ok(self.flow.integer(0, ty))
            }
            _ => refuse(
                at,
                "expected a number or a `bool` here; choose a slice before the loop, and take anything else apart",
            ),
        }
    }

    fn force(&mut self, held: &Held) -> Result<Id> {
        let Point { origin, hole, forced } = &self.points[held.point];
        if let Some((_, id)) = forced.iter().find(|(path, _)| *path == held.path) {
            return Ok(*id);
        }
        let (origin, at) = (origin.clone(), &held.tokens);
        let id = self.in_hole(*hole, &mut |f| match (&origin, f.source_of(held)) {
            (_, Some(Spot { place, .. })) => Ok(f.load(place)),
            (Origin::Choice(condition, values), _) => {
                let ty = f.flow.types.fresh(Anchor::Pending);
                // A side is built only in its own lanes, as the others may lack its parts.
                let mut side = |value: &Value| {
                    f.apart(&mut |f| f.project(value.clone(), &held.path, at).and_then(|part| f.whole(part, ty, at)))
                };
                let ((then, a), (otherwise, b)) = (side(&values[0])?, side(&values[1])?);
                f.block.push(Stmt::If(*condition, then, otherwise));
                Ok(f.select(*condition, a, b))
            }
            (Origin::Variable(variable), _) => f.get(*variable, &held.path),
            (Origin::Read(_), None) => f.leaf(Value::Never, at),
        })?;
        self.points[held.point].forced.push((held.path.clone(), id));
        Ok(id)
    }

    pub(super) fn load(&mut self, place: Place) -> Id {
        let ty = self.reach(&place);
        if place.indices().is_empty() && !self.is_assigned(&place) {
            return self.input(Input::Value(place), ty);
        }
        self.add(Op::Read(place), &[], ty)
    }

    /// Whether a store can come between the read of an array and a read inside it, which must then come from the copy.
    fn is_overtaken(&self, copy: &Held, later: &Moment) -> bool {
        let Origin::Read(read) = &self.points[copy.point].origin else { return false };
        let (depth, stores) = (read.moment.loops.len(), &self.stores[read.moment.stores..]);
        let in_same_loop =
            |store: &Moment| store.loops.get(depth).is_some_and(|inner| later.loops.get(depth) == Some(inner));
        stores.iter().all(|store| store.through != Some(copy.point))
            && stores
                .iter()
                .any(|store| store.place.may_meet(&later.place) && (store.stores < later.stores || in_same_loop(store)))
    }

    /// Mends the reads that a store overtakes, and checks those that nothing uses.
    pub(super) fn finish_reads(&mut self) -> Result<()> {
        for point in (0..self.points.len()).rev() {
            let Point { origin: Origin::Read(read), hole, forced } = &self.points[point] else { continue };
            let (read, hole, forced) = (read.clone(), *hole, forced.clone());
            let place = &read.moment.place;
            if let Some(copy) = read.inside.as_ref().filter(|copy| self.is_overtaken(copy, &read.moment)) {
                let depth = self.source_of(copy).map_or(0, |spot| spot.place.path.len());
                let statements = std::mem::take(&mut self.flow.holes[hole]);
                self.in_hole(hole, &mut |f| f.take_from_copy(copy, &place.path[depth..], &forced))?;
                self.flow.holes[hole].extend(statements);
            } else if forced.is_empty() {
                if place.root.kind == RootKind::Constant && place.path.is_empty() {
                    let constant = &place.root.tokens;
                    self.flow
                        .proofs
                        .push(Proof::Code(quote_spanned!(place.span()=> __vdsl::plain::undropped(&#constant);)));
                }
                self.in_hole(hole, &mut |f| {
                    f.check(place);
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    fn take_from_copy(&mut self, copy: &Held, path: &[Projection], forced: &[(Vec<Projection>, Id)]) -> Result<()> {
        let at = &copy.tokens;
        let whole = Value::Leaf(self.force(copy)?);
        let part = self.project(whole, path, at)?;
        for (rest, id) in forced {
            let value = self.project(part.clone(), rest, at)?;
            let value = self.whole(value, self.flow.ty(*id), at)?;
            (self.flow.nodes[id.0].op, self.flow.nodes[id.0].args) = (Op::Same, vec![value]);
        }
        Ok(())
    }
}
