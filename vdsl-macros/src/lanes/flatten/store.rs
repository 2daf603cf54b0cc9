//! Assignments, updates and pushes, and the values that constructors build for them.

use super::held::Origin;
use super::value::{Spot, Value};
use super::variable::{UNASSIGNABLE, fields_of};
use super::{At, Flattener};
use crate::lanes::ir::flow::{Step, Store};
use crate::lanes::ir::place::Projection;
use crate::lanes::ir::tree::{Constructor, Kind, Term};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Id, Op, Site, leaf_name};
use crate::syntax::{push_new, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Result, Type};

type Path = Vec<Projection>;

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
            _ => refuse(at, UNASSIGNABLE),
        }
    }

    fn write_place(&mut self, spot: Spot, value: Value, at: At) -> Result<()> {
        if !self.is_fixed(&spot.place) && !matches!(value, Value::Ref(_)) {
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
        let value = self.built(value, ty, at)?;
        self.store(spot, value, None, at)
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
        let values = sites.iter().map(|&site| self.scalar(site)).collect::<Result<Vec<_>>>()?;
        let value = |operand: &Site| sites.binary_search(operand).ok().map(|k| values[k]);
        let terms = terms.iter().map(|term| Term {
            op: term.op,
            swapped: term.swapped,
            operands: term.operands.iter().filter_map(value).collect(),
        });
        let (terms, at, target): (Vec<_>, _, _) = (terms.collect(), &self.at(target), self.place(target)?);
        let old = match &target {
            Value::Place(spot) => {
                let ty = self.reach(&spot.place);
                self.add(Op::Read(spot.place.clone()), &[], ty)
            }
            other => self.leaf(other.clone(), at)?,
        };
        let new = terms.iter().fold(old, |old, term| match term.operands[..] {
            [a, b] => self.apply(Op::Method("mul_add"), &[a, b, old]),
            _ if term.swapped => self.checked(term.op, term.operands[0], old),
            _ => self.checked(term.op, old, term.operands[0]),
        });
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
        let value = self.built(value, ty, &self.at(element))?;
        self.apply(Op::Push { vec: place, in_loop: self.in_loop }, &[value]);
        Ok(())
    }

    /// A value that leaves the loop, of any type. Unlike [`Self::whole`], it has every field that was assigned.
    pub(super) fn built(&mut self, value: Value, ty: Ty, at: At) -> Result<Id> {
        let mut leaves = Vec::new();
        let tokens = self.constructors(value, &mut leaves, at)?;
        let id = if leaf_name(0) == tokens.to_string() { leaves[0] } else { self.add(Op::Build(tokens), &leaves, ty) };
        self.expect(id, ty);
        Ok(id)
    }

    fn constructors(&mut self, value: Value, leaves: &mut Vec<Id>, at: At) -> Result<TokenStream> {
        if matches!(value, Value::Ref(_)) {
            return refuse(at, "a lane loop cannot keep a reference; keep the value or its index instead");
        }
        if let Some(variant) = self.variant(&value) {
            return Ok(variant);
        }
        let value = self.read(value, at)?;
        let (base, overlays) = match &value {
            Value::Group(constructor, fields) => {
                let members = fields.iter().map(|(member, _)| member);
                let fields = fields.iter().map(|(_, field)| self.constructors(field.clone(), leaves, at));
                let fields = fields.collect::<Result<Vec<_>>>()?;
                return Ok(match constructor {
                    Constructor::Tuple => quote!((#(#fields,)*)),
                    Constructor::Array => quote!([#(#fields),*]),
                    Constructor::Named(path) => quote!(#path { #(#members: #fields),* }),
                });
            }
            Value::Overlay(base, fields) => {
                let overlays = fields.iter().map(|(member, _)| vec![Projection::Field(member.clone())]);
                (self.constructors((**base).clone(), leaves, at)?, overlays.collect())
            }
            _ => {
                leaves.push(self.leaf(value.clone(), at)?);
                let overlays = self.overlays(&value, &[], &mut Vec::new());
                if !self.rolled.is_empty() {
                    self.built_in_loops.push((value.clone(), overlays.len(), at.to_token_stream()));
                }
                (leaf_name(leaves.len() - 1).into_token_stream(), overlays)
            }
        };
        let (built, mut assignments) = (Ident::new("__built", Span::mixed_site()), TokenStream::new());
        for path in &overlays {
            let field = self.project(value.clone(), path, at)?;
            let members =
                path.iter().filter_map(|step| if let Projection::Field(member) = step { Some(member) } else { None });
            let field = self.constructors(field, leaves, at)?;
            assignments.extend(quote!(#built #(.#members)* = #field;));
        }
        Ok(if overlays.is_empty() { base } else { quote!({ let mut #built = #base; #assignments #built }) })
    }

    /// An earlier trip may have assigned a field that comes later in the text, which `built` has not seen.
    pub(super) fn check_built_in_loops(&self) -> Result<()> {
        let is_stale = |(value, seen, _): &&(Value, usize, _)| self.overlays(value, &[], &mut Vec::new()).len() > *seen;
        let message = "this struct is stored before the inner loop assigns to its fields; store it after that";
        self.built_in_loops.iter().find(is_stale).map_or(Ok(()), |(.., at)| refuse(at, message))
    }

    /// The struct fields below a part of a value that have been assigned one by one. Only their own slots have them.
    fn overlays(&self, value: &Value, part: &[Projection], seen: &mut Vec<(usize, Path)>) -> Vec<Path> {
        let held = match (value, part) {
            (Value::Held(held), _) => held,
            (Value::Ref(inner), [Projection::Deref, rest @ ..] | rest) => return self.overlays(inner, rest, seen),
            (Value::Group(_, fields) | Value::Overlay(_, fields), [Projection::Field(member), rest @ ..]) => {
                return match (fields.iter().find(|(name, _)| name == member), value) {
                    (Some((_, field)), _) => self.overlays(field, rest, seen),
                    (None, Value::Overlay(base, _)) => self.overlays(base, part, seen),
                    _ => Vec::new(),
                };
            }
            _ => return Vec::new(),
        };
        let (path, mut found) = ([&held.path[..], part].concat(), Vec::new());
        match &self.points[held.point].origin {
            Origin::Choice(_, values) => {
                found.extend(values.iter().flat_map(|value| self.overlays(value, &path, seen)))
            }
            Origin::Variable(variable) if !seen.contains(&(*variable, path.clone())) => {
                seen.push((*variable, path.clone()));
                for assignment in &self.variables[*variable].assignments {
                    if let Some(rest) = path.strip_prefix(&assignment.path[..]) {
                        found.extend(self.overlays(&assignment.value, rest, seen));
                    } else if let Some(rest) =
                        assignment.path.strip_prefix(&path[..]).filter(|rest| Step::all(rest).is_none())
                    {
                        found.push(fields_of(rest).to_vec());
                    }
                }
            }
            _ => {}
        }
        found.into_iter().fold(Vec::new(), |mut distinct, path| {
            push_new(&mut distinct, path);
            distinct
        })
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
fn is_variant(constructor: &Constructor) -> bool {
    let Constructor::Named(path) = constructor else { return false };
    let capitalised = path.segments.iter().filter(|segment| crate::syntax::is_capitalised(&segment.ident));
    capitalised.count() > 1 || ["Some", "Ok", "Err"].iter().any(|name| path.is_ident(name))
}
