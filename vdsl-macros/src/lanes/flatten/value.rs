//! What an expression stands for while it is flattened, and how to get at its parts.

use super::held::Held;
use super::{At, Flattener};
use crate::lanes::costs::{MAX_APART, MAX_UNROLLED};
use crate::lanes::ir::flow::{Proof, Step};
use crate::lanes::ir::place::{Place, Projection, member_name, referent};
use crate::lanes::ir::tree::Constructor;
use crate::lanes::ir::types::{Key, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Input, Op, Values};
use crate::syntax::{integer_literal, quoted, refuse};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Member, Result, Type};

#[derive(Clone)]
pub enum Value {
    /// Of an expression that does not finish.
    Never,
    /// A number, or a value whose parts the macro cannot see.
    Leaf(Id),
    Group(Constructor, Vec<(Member, Value)>),
    /// `S { fields, ..base }`.
    Overlay(Box<Value>, Vec<(Member, Value)>),
    Held(Held),
    Ref(Box<Value>),

    // These are places, which `read` makes values of.
    Place(Spot),
    /// A variable of the loop's own, or a part of it.
    Variable(usize, Vec<Projection>),
    /// Part of a slice. A `chunk` is the iteration's own.
    View {
        slice: Spot,
        start: Id,
        len: Id,
        chunk: bool,
    },
    /// An element of a local array, by an index that is not a constant.
    Pick(Vec<Value>, Id),
    /// A part of a value or a place that is read and written whole, as an enum is.
    Inside(Box<Value>, Step),
}

/// A place outside the loop.
#[derive(Clone)]
pub struct Spot {
    pub place: Place,
    /// The read that it is inside of, if that may have been a copy.
    pub inside: Option<Held>,
}

impl Spot {
    fn extended(self, step: Projection, at: At) -> Value {
        Value::Place(Spot { place: self.place.extended(step, at), ..self })
    }
}

impl Value {
    pub fn list(constructor: Constructor, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Group(constructor, items.into_iter().enumerate().map(|(k, item)| (k.into(), item)).collect())
    }

    pub fn unit() -> Value {
        Value::list(Constructor::Tuple, [])
    }

    pub fn place(place: Place) -> Value {
        Value::Place(Spot { place, inside: None })
    }

    pub fn reference(self) -> Value {
        Value::Ref(Box::new(self))
    }

    /// Whether it is made by a constructor that is spelt so.
    pub fn is_named(&self, path: &syn::Path) -> bool {
        matches!(self, Value::Group(Constructor::Named(own, _), _) if quoted(own) == quoted(path))
    }

    pub fn referent(self) -> Value {
        match self {
            Value::Ref(inner) => inner.referent(),
            other => other,
        }
    }
}

pub fn shape_of(ty: &Type) -> Option<(Constructor, usize)> {
    match referent(ty) {
        Type::Tuple(tuple) => Some((Constructor::Tuple, tuple.elems.len())),
        Type::Array(array) => Some((Constructor::Array, usize::try_from(integer_literal(&array.len)?).ok()?)),
        _ => None,
    }
}

pub fn take_field(fields: Vec<(Member, Value)>, member: &Member) -> Option<Value> {
    fields.into_iter().find(|(name, _)| member_name(name) == member_name(member)).map(|(_, field)| field)
}

const NO_PARTS: &str = "this has no fields or elements that a lane loop can take; choose a slice before the loop";

impl Flattener<'_> {
    /// The value that is at a place now.
    pub(super) fn read(&mut self, value: Value, at: At) -> Result<Value> {
        Ok(match value {
            Value::Variable(variable, path) => self.read_variable(variable, &path, at)?,
            Value::Group(constructor, fields) => {
                let fields = fields.into_iter().map(|(member, field)| Ok((member, self.read(field, at)?)));
                Value::Group(constructor, fields.collect::<Result<_>>()?)
            }
            Value::Place(spot) => self.read_place(spot),
            Value::Inside(whole, step) => self.part_of_whole(*whole, step, at)?,
            Value::Pick(options, index) => {
                let mut picked = Value::Never;
                for (k, option) in options.into_iter().enumerate() {
                    let (option, chosen) = (self.settled(option, at)?, self.is_position(index, k));
                    picked = self.choose(chosen, option, picked, at)?;
                }
                picked
            }
            other => other,
        })
    }

    pub(super) fn is_position(&mut self, index: Id, position: usize) -> Id {
        // Comparing before the cast to `usize` keeps the lanes narrow. The bounds check has passed.
        let index = match (self.flow.op(index), self.flow.args(index)) {
            (Op::Cast, &[source]) if self.flow.types.is_integer(self.flow.ty(source)) => source,
            _ => index,
        };
        let position = self.like(position as i128, index);
        self.compare(Compare::Eq, index, position)
    }

    /// The place outside the loop that a value is, or was read from.
    pub(super) fn spot(&self, value: &Value) -> Option<Spot> {
        match value {
            Value::Ref(inner) => self.spot(inner),
            Value::Place(spot) => Some(spot.clone()),
            Value::Held(held) => self.source_of(held),
            _ => None,
        }
    }

    /// The parts that a place's written type has, which rustc is asked to confirm.
    fn written_shape(&mut self, place: &Place, most: usize) -> Option<(Constructor, usize)> {
        let (constructor, len) = shape_of(place.written_type()?).filter(|&(_, len)| len <= most)?;
        if self.proven.insert(place.origin() + " shape") {
            let parts = vec![quote::quote!(_); len];
            let pattern = match constructor {
                Constructor::Array => quote_spanned!(place.span()=> [#(#parts),*]),
                _ => quote_spanned!(place.span()=> (#(#parts,)*)),
            };
            self.flow.proofs.push(Proof::Shape(place.clone(), pattern));
        }
        Some((constructor, len))
    }

    /// The parts of a value that is known to have them.
    pub(super) fn expand(&mut self, value: Value, at: At) -> Result<Value> {
        let shape = match (&value, self.spot(&value)) {
            (&Value::View { len, .. }, _) => {
                self.constant(len).filter(|&len| len <= MAX_APART as u64).map(|len| (Constructor::Array, len as usize))
            }
            (Value::Variable(variable, path), _) if path.is_empty() => {
                return Ok(self.parts_of(*variable).unwrap_or(value));
            }
            (_, Some(spot)) => self.written_shape(&spot.place, MAX_APART),
            _ => None,
        };
        let Some((constructor, len)) = shape else { return Ok(value) };
        let items = (0..len).map(|k| self.member(value.clone(), &constructor, &k.into(), at));
        Ok(Value::list(constructor.clone(), items.collect::<Result<Vec<_>>>()?))
    }

    /// What a value or a reference holds, in parts where it is known to have them.
    pub(super) fn contents(&mut self, value: Value, at: At) -> Result<Value> {
        let value = self.read(value.referent(), at)?;
        let value = self.expand(value, at)?;
        self.read(value, at)
    }

    /// A value that no longer depends on the present state of any place.
    pub(super) fn settled(&mut self, value: Value, at: At) -> Result<Value> {
        Ok(match self.read(value, at)? {
            Value::Ref(inner) => self.settled(*inner, at)?.reference(),
            view @ Value::View { .. } => self.contents(view, at)?,
            Value::Group(constructor, fields) => {
                let fields = fields.into_iter().map(|(member, field)| Ok((member, self.settled(field, at)?)));
                Value::Group(constructor, fields.collect::<Result<_>>()?)
            }
            other => other,
        })
    }

    /// A part that a value is known to have, because it has the type of a group with this constructor.
    pub(super) fn member(&mut self, value: Value, constructor: &Constructor, member: &Member, at: At) -> Result<Value> {
        let position = match (constructor, member, value.clone().referent()) {
            (Constructor::Array, Member::Unnamed(position), _) => position,
            (Constructor::Optional(_), Member::Unnamed(k), value) => {
                return self.optional_part(value, k.index as usize, at);
            }
            // Only rustc can tell that the two name one struct, and not two variants.
            (Constructor::Named(own, _), _, other @ Value::Group(Constructor::Named(..), _))
                if !other.is_named(own) =>
            {
                return self.part_of_whole(other, Step::Field(Key::Field(member.clone())), at);
            }
            _ => return self.field(value, member, at),
        };
        let index = self.size(position.index as u64);
        match value.referent() {
            Value::Held(held) if self.source_of(&held).is_some() => Ok(held.extended(Projection::Index(index), at)),
            whole @ (Value::Held(_) | Value::Leaf(_)) => self.part_of_whole(whole, Step::Index(index), at),
            other => self.index(other, index, at),
        }
    }

    fn part_of_whole(&mut self, whole: Value, step: Step, at: At) -> Result<Value> {
        let whole = self.single(whole, at)?;
        if self.is_lane(whole) {
            return refuse(at, NO_PARTS);
        }
        Ok(Value::Leaf(self.flow.part(&mut self.block, whole, &step, at.span())))
    }

    pub(super) fn project(&mut self, value: Value, path: &[Projection], at: At) -> Result<Value> {
        path.iter().try_fold(value, |value, step| match step {
            Projection::Field(member) => self.field(value, member, at),
            Projection::Deref => self.deref(value, at),
            Projection::Index(index) => self.index(value, *index, at),
        })
    }

    pub(super) fn field(&mut self, value: Value, member: &Member, at: At) -> Result<Value> {
        let step = Projection::Field(member.clone());
        match value.referent() {
            Value::Never => Ok(Value::Never),
            Value::Place(spot) => Ok(spot.extended(step, at)),
            Value::Held(held) => Ok(held.extended(step, at)),
            Value::Variable(variable, path) => self.part_of_variable(variable, path, step, at),
            Value::Pick(options, index) => {
                let options = options.into_iter().map(|option| self.field(option, member, at));
                Ok(Value::Pick(options.collect::<Result<_>>()?, index))
            }
            Value::Group(_, fields) => take_field(fields, member)
                .map_or_else(|| refuse(at, format!("this value has no field `{}`", member_name(member))), Ok),
            Value::Overlay(base, fields) => {
                take_field(fields, member).map_or_else(|| self.field(*base, member, at), Ok)
            }
            whole @ Value::Leaf(_) => self.part_of_whole(whole, Step::Field(Key::Field(member.clone())), at),
            inside @ Value::Inside(..) => Ok(Value::Inside(inside.into(), Step::Field(Key::Field(member.clone())))),
            _ => refuse(at, NO_PARTS),
        }
    }

    pub(super) fn index(&mut self, value: Value, index: Id, at: At) -> Result<Value> {
        self.expect(index, Ty::USIZE);
        let (constant, step, value) = (self.constant(index), Projection::Index(index), value.referent());
        if let Some(spot) = self.spot(&value) {
            let exists = constant
                .is_some_and(|k| self.written_shape(&spot.place, MAX_APART).is_some_and(|(_, len)| k < len as u64));
            return Ok(match value {
                Value::Held(held) if exists => held.extended(step, at),
                _ => spot.extended(step, at),
            });
        }
        match value {
            Value::Never => Ok(Value::Never),
            Value::View { slice, start, len, chunk } => {
                self.check_below(index, len);
                let position = match chunk {
                    true => self.apply(Op::InChunk, &[start, index, len]),
                    false => self.binary(Binary::Add, start, index),
                };
                Ok(slice.extended(Projection::Index(position), at))
            }
            Value::Group(_, mut items) => Ok(match constant.filter(|&k| k < items.len() as u64) {
                Some(k) => items.swap_remove(k as usize).1,
                None => {
                    let len = self.size(items.len() as u64);
                    self.check_below(index, len);
                    Value::Pick(items.into_iter().map(|(_, item)| item).collect(), index)
                }
            }),
            Value::Pick(options, first) => {
                let options = options.into_iter().map(|option| self.index(option, index, at));
                Ok(Value::Pick(options.collect::<Result<_>>()?, first))
            }
            Value::Variable(variable, path) => self.part_of_variable(variable, path, step, at),
            whole => {
                let len = self.length(whole.clone(), at)?;
                self.check_below(index, len);
                match whole {
                    Value::Inside(..) => Ok(Value::Inside(whole.into(), Step::Index(index))),
                    _ => self.part_of_whole(whole, Step::Index(index), at),
                }
            }
        }
    }

    pub(super) fn check_below(&mut self, index: Id, len: Id) {
        if self.constant(index).zip(self.constant(len)).is_none_or(|(index, len)| index >= len) {
            let outside = self.compare(Compare::Le, len, index);
            self.leave_if(outside);
        }
    }

    pub(super) fn deref(&mut self, value: Value, at: At) -> Result<Value> {
        Ok(match value {
            Value::Ref(inner) => *inner,
            Value::Place(spot) => spot.extended(Projection::Deref, at),
            Value::Held(mut held) if held.is_item => {
                held.is_item = false;
                Value::Held(held)
            }
            Value::Held(held) => held.extended(Projection::Deref, at),
            // A reference in a variable is held as the value behind it, and must not be written through.
            held @ (Value::Variable(..) | Value::Pick(..)) => {
                let value = self.read(held, at)?;
                self.deref(value, at)?
            }
            other => other,
        })
    }

    pub(super) fn length(&mut self, value: Value, at: At) -> Result<Id> {
        if let Some(Spot { place, .. }) = self.spot(&value) {
            self.reach(&place);
            return Ok(match self.written_shape(&place, MAX_UNROLLED) {
                Some((Constructor::Array, len)) => {
                    self.check(&place);
                    self.size(len as u64)
                }
                _ if place.indices().is_empty() => self.input(Input::Length(place), Ty::USIZE),
                _ => self.add(Op::Length(place), &[], Ty::USIZE),
            });
        }
        let value = match value.referent() {
            Value::View { len, .. } => return Ok(len),
            other => self.contents(other, at)?,
        };
        let whole = match value {
            Value::Group(_, items) => return Ok(self.size(items.len() as u64)),
            Value::Never => return Ok(self.size(0)),
            other => self.leaf(other, at)?,
        };
        let ty = self.flow.ty(whole);
        if self.flow.types.is_lane(ty) {
            return refuse(at, "a lane loop can index or measure only a slice, an array or a `Vec`");
        }
        self.flow.types.part(ty, Key::Element, at.span());
        Ok(self.flow.create(Op::ArrayLength(ty), &[], Ty::USIZE))
    }

    /// `len` elements from `start` on, which are known to exist.
    pub(super) fn view(&mut self, slice: Value, start: Id, len: Id, chunk: bool, at: At) -> Result<Value> {
        if let Some(slice) = self.spot(&slice) {
            return Ok(Value::View { slice, start, len, chunk });
        }
        Ok(match (self.expand_variable(slice.referent()), self.constant(start).zip(self.constant(len))) {
            (Value::View { slice, start: base, chunk, .. }, _) => {
                Value::View { slice, start: self.binary(Binary::Add, base, start), len, chunk }
            }
            (Value::Group(_, items), Some((start, len))) => {
                let items = items.into_iter().skip(start as usize).take(len as usize);
                Value::list(Constructor::Array, items.map(|(_, item)| item))
            }
            (whole, Some((start, len))) if len <= MAX_APART as u64 => {
                let items = (start..start.saturating_add(len)).map(|k| {
                    let index = self.size(k);
                    self.index(whole.clone(), index, at)
                });
                Value::list(Constructor::Array, items.collect::<Result<Vec<_>>>()?)
            }
            _ => return refuse(at, "a local array can be sliced only with constant bounds; index it instead"),
        })
    }

    pub(super) fn expand_variable(&self, value: Value) -> Value {
        match &value {
            Value::Variable(variable, path) if path.is_empty() => self.parts_of(*variable).unwrap_or(value),
            _ => value,
        }
    }

    /// Panics here if a place is out of bounds.
    pub(super) fn check(&mut self, place: &Place) {
        self.reach(place);
        if !place.indices().is_empty() {
            self.add(Op::Check(place.clone()), &[], Ty::BOOL);
        }
    }
}
