//! Assignments, updates and pushes.

use super::held::Origin;
use super::value::{Spot, Value};
use super::variable::{UNASSIGNABLE, fields_of};
use super::{At, Flattener};
use crate::lanes::ir::flow::Store;
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::tree::{Constructor, Kind, Term};
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::{Id, Op, Site, Values};
use crate::syntax::{push_new, refuse};
use std::collections::HashSet;
use syn::spanned::Spanned;
use syn::{Result, Type};

type Path = Vec<Projection>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    Nothing,
    Parts,
    Whole,
}

impl Flattener<'_> {
    pub(super) fn destructure(&mut self, target: Site, value: Value) -> Result<()> {
        let (tree, at) = (self.tree, &self.at(target));
        match &tree[tree.unwrapped(target)].kind {
            _ if self.kept.is_some_and(|(kept, _)| kept == target) => Ok(()),
            Kind::Discard => Ok(()),
            Kind::Group(constructor @ (Constructor::Tuple | Constructor::Array), targets, _) => {
                targets.iter().try_for_each(|(member, target)| {
                    let part = self.member(value.clone(), constructor, member, at)?;
                    self.destructure(*target, part)
                })
            }
            Kind::Group(..) => refuse(at, UNASSIGNABLE),
            _ => {
                let place = self.place(target)?;
                self.site = target;
                self.write(place, value, at)
            }
        }
    }

    pub(super) fn write(&mut self, target: Value, value: Value, at: At) -> Result<()> {
        match target {
            _ if matches!(value, Value::Never) => Ok(()),
            Value::Never => Ok(()),
            Value::Variable(variable, path) => self.assign(variable, path, value, at),
            // A group of values, such as a struct behind a reference in a variable, has no place to assign to.
            Value::Group(constructor, fields) => fields.into_iter().try_for_each(|(member, field)| {
                let part = self.member(value.clone(), &constructor, &member, at)?;
                self.write(field, part, at)
            }),
            Value::Pick(options, index) => options.into_iter().enumerate().try_for_each(|(k, option)| {
                let (new, old) = (self.settled(value.clone(), at)?, self.settled(option.clone(), at)?);
                let chosen = self.is_position(index, k);
                let new = self.choose(chosen, new, old, at)?;
                self.write(option, new, at)
            }),
            Value::Place(spot) => self.write_place(spot, value, at),
            Value::Inside(target, step) => {
                let (old, ty) = (self.single((*target).clone(), at)?, self.flow.types.fresh(Anchor::Pending));
                let part = self.whole(value, ty, at)?;
                let new = self.flow.with_part(&mut self.block, old, &[step], part, at.span());
                self.write(*target, Value::Leaf(new), at)
            }
            _ => refuse(at, UNASSIGNABLE),
        }
    }

    fn write_place(&mut self, spot: Spot, value: Value, at: At) -> Result<()> {
        let is_fixed = self.is_fixed(&spot.place);
        let reading =
            if is_fixed && !matches!(value, Value::Leaf(_)) { self.reading(&spot.place) } else { Reading::Nothing };
        // The parts of a variable go from lane to lane each by itself, if nothing needs the whole.
        if (!is_fixed || reading == Reading::Parts && matches!(value, Value::Group(..)))
            && !matches!(value, Value::Ref(_))
        {
            let target = Value::Place(spot.clone());
            if let Some(changed) = self.changed_since_read(&spot, &value) {
                self.check(&spot.place);
                return changed.iter().try_for_each(|path| {
                    let (field, new) =
                        (self.project(target.clone(), path, at)?, self.project(value.clone(), path, at)?);
                    self.write(field, new, at)
                });
            }
            let shape = match (self.expand(target.clone(), at)?, self.contents(value.clone(), at)?) {
                (Value::Group(constructor, fields), _) | (_, Value::Group(constructor, fields)) => {
                    Some((constructor, fields))
                }
                _ => None,
            };
            if let Some((constructor, fields)) =
                shape.filter(|(constructor, fields)| !is_variant(constructor) && !fields.is_empty())
            {
                return fields.iter().try_for_each(|(member, _)| {
                    let part = self.member(target.clone(), &constructor, member, at)?;
                    let new = self.member(value.clone(), &constructor, member, at)?;
                    self.write(part, new, at)
                });
            }
        }
        let ty = self.reach(&spot.place);
        let is_left = is_fixed && reading == Reading::Nothing;
        if is_fixed && !is_left && matches!(value, Value::Group(..)) {
            self.flow.typed.push((ty, spot.place.clone()));
        }
        let value = if is_left { self.built(value, ty, at) } else { self.stored(value, ty, at) }?;
        self.store(spot, value, None, at)
    }

    /// How much of a variable the loop's text names, other than to assign it.
    fn reading(&self, place: &Place) -> Reading {
        let (tree, mut covered, mut indexed) = (self.tree, HashSet::new(), HashSet::new());
        for node in tree.nodes.iter().filter(|_| place.indices().is_empty()) {
            match &node.kind {
                Kind::Index(array, _) => _ = indexed.insert(*array),
                Kind::Assign(inner, _) | Kind::Field(inner, _) | Kind::Deref(inner) | Kind::Paren(inner) => {
                    covered.insert(*inner);
                    if let (Kind::Assign(..), Kind::Group(_, targets, _)) = (&node.kind, &tree[*inner].kind) {
                        covered.extend(targets.iter().map(|(_, target)| *target));
                    }
                }
                _ => {}
            }
        }
        let fields = |place: &Place| place.path.iter().filter(|step| **step != Projection::Deref).count();
        let mentions =
            (0..tree.nodes.len()).map(Site).filter(|site| place.indices().is_empty() && !covered.contains(site));
        let readings = mentions.filter_map(|site| {
            let named = tree.named_place(site).filter(|named| named.may_meet(place))?;
            Some(if fields(&named) + indexed.contains(&site) as usize > fields(place) {
                Reading::Parts
            } else {
                Reading::Whole
            })
        });
        readings.max().unwrap_or(Reading::Nothing)
    }

    fn store(&mut self, spot: Spot, value: Id, update: Option<(Id, Vec<Term<Id>>)>, at: At) -> Result<()> {
        let is_shared = matches!(&spot.place.root.written_type, Some(Type::Reference(ty)) if ty.mutability.is_none());
        if is_shared && !self.is_fixed(&spot.place) {
            return refuse(at, "this is behind a `&` reference, so it cannot be written; declare it as `&mut`");
        }
        self.stores.push(self.moment(&spot));
        let store = Store { place: spot.place, site: self.site, in_loop: self.in_loop, update };
        self.apply(Op::Store(Box::new(store)), &[value]);
        Ok(())
    }

    pub(super) fn update(&mut self, site: Site, target: Site, terms: &[Term<Site>]) -> Result<()> {
        // Operands are evaluated in the order in which they are written.
        let mut sites: Vec<Site> = terms.iter().flat_map(|term| term.operands.clone()).collect();
        sites.sort();
        let values = sites.iter().map(|&site| self.operand(site)).collect::<Result<Vec<_>>>()?;
        let value = |operand: &Site| sites.binary_search(operand).ok().map(|k| values[k]);
        let terms = terms.iter().map(|&Term { op, swapped, site, ref operands }| Term {
            op,
            swapped,
            site,
            operands: operands.iter().filter_map(value).collect(),
        });
        let (terms, at, target): (Vec<_>, _, _) = (terms.collect(), &self.at(target), self.place(target)?);
        let old = match &target {
            Value::Place(spot) => {
                let ty = self.reach(&spot.place);
                self.add(Op::Read(spot.place.clone()), &[], ty)
            }
            other => self.single(other.clone(), at)?,
        };
        // Only primitives' operators can combine iterations in any order.
        if matches!(&target, Value::Place(spot) if self.is_fixed(&spot.place)) {
            values.iter().chain([&old]).for_each(|&id| self.flow.types.expect_lane(self.flow.ty(id)));
        }
        let mut new = old;
        for term in &terms {
            let mut operands = term.operands.clone();
            operands.insert(if term.swapped || operands.len() == 2 { operands.len() } else { 0 }, new);
            new = match term.site.map(|site| (site, &self.tree[site].kind)) {
                Some((site, Kind::Method(method))) => {
                    self.method_on(method, &operands, site).and_then(|new| self.leaf(new, at))?
                }
                Some((site, _)) => self.operator(site, &operands)?,
                None => self.operator(site, &operands)?,
            };
        }
        self.expect(new, self.flow.ty(old));
        self.site = site;
        match target {
            Value::Place(spot) => self.store(spot, new, Some((old, terms)), at),
            other => self.write(other, Value::Leaf(new), at),
        }
    }

    pub(super) fn push(&mut self, vec: Site, element: Site) -> Result<()> {
        let Some(Spot { place, .. }) =
            self.place(vec).map(|vec| self.spot(&vec))?.filter(|vec| vec.place.indices().is_empty())
        else {
            let message =
                "a lane loop can push only to a `Vec` that is named without an index; borrow it before the loop";
            return refuse(self.at(vec), message);
        };
        let (value, first) = (self.eval(element)?, self.size(0));
        let ty = self.reach(&place.clone().extended(Projection::Index(first), &place.tokens));
        // An array of numbers is stored by shuffles, and anything else is built lane by lane.
        let at = &self.at(element);
        let first = match &value {
            Value::Group(Constructor::Array, items) => items.first().map(|(_, first)| first.clone()),
            _ => None,
        };
        let value = match first.filter(|first| matches!(first, Value::Leaf(_) | Value::Held(_))) {
            Some(first) if self.leaf(first.clone(), at).is_ok_and(|first| self.is_lane(first)) => {
                self.single_at(value, element).inspect(|&array| self.expect(array, ty))?
            }
            _ => self.built(value, ty, at)?,
        };
        // The copies that an unrolled loop makes are interleaved as numbers.
        if self.in_loop && !matches!(self.flow.nodes[value.0].op, Op::Build(_) | Op::Pack) {
            self.flow.types.expect_lane(ty);
        }
        self.apply(Op::Push(place), &[value]);
        Ok(())
    }

    /// If a value is what was read from this very place, with some fields changed and no store since: those fields.
    fn changed_since_read(&mut self, target: &Spot, value: &Value) -> Option<Vec<Path>> {
        let (base, mut changed) = match value {
            Value::Overlay(base, fields) => {
                (&**base, fields.iter().map(|(member, _)| vec![Projection::Field(member.clone())]).collect())
            }
            other => (other, Vec::new()),
        };
        let Value::Held(held) = base else { return None };
        let mut source = held;
        if let Origin::Variable(variable) = self.points[held.point].origin {
            let [first, later @ ..] = &self.variables[variable].assignments[..] else { return None };
            let Value::Held(read) = &first.value else { return None };
            if !held.path.is_empty() || self.in_loop || later.iter().any(|assignment| assignment.path.is_empty()) {
                return None;
            }
            later.iter().for_each(|assignment| push_new(&mut changed, fields_of(&assignment.path).to_vec()));
            source = read;
        }
        let Origin::Read(read) = &self.points[source.point].origin else { return None };
        let (place, stores) = (self.source_of(source)?.place, read.moment.stores);
        let is_changed = |store: &[Projection]| {
            store
                .strip_prefix(&target.place.path[..])
                .is_some_and(|rest| changed.iter().any(|path| rest.starts_with(path)))
        };
        let is_untouched =
            self.stores[stores..].iter().all(|store| !store.place.may_meet(&place) || is_changed(&store.place.path));
        let is_in_fields = !changed.is_empty() && changed.iter().all(|path| !path.is_empty());
        let mut steps = place.path.iter().zip(&target.place.path);
        let is_same = place.origin() == target.place.origin()
            && steps.all(|pair| match pair {
                (Projection::Index(a), Projection::Index(b)) => {
                    self.polynomials.of(&self.flow, *a).clone() == *self.polynomials.of(&self.flow, *b)
                }
                _ => true,
            });
        (is_untouched && is_in_fields && is_same).then_some(changed)
    }
}

/// Whether a constructor is named as an enum's variants are, which have no fields to store to.
pub fn is_variant(constructor: &Constructor) -> bool {
    let Constructor::Named(path, _) = constructor else { return matches!(constructor, Constructor::Optional(_)) };
    let capitalised = path.segments.iter().filter(|segment| crate::syntax::is_capitalised(&segment.ident));
    capitalised.count() > 1
}
