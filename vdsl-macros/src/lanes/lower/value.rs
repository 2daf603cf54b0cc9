//! What an expression stands for while it is lowered, and how to get from there to lanes.

use super::unseen::{Clue, Form, ROOM, origin, place_origin};
use super::whole::{Padded, Record};
use super::{Lowering, refuse};
use crate::collections::Collect;
use crate::lanes::declared::{element_type, referent};
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Input, Op, Rate};
use crate::syntax::{integer_literal, quoted};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Member, Result, Type};

/// The most elements of a local array. Each takes registers.
pub const MAX_ARRAY: usize = 32;

#[derive(Clone)]
pub enum Value {
    /// Of an expression that does not finish.
    Never,
    Leaf(Id),
    Variable(usize),
    /// A variable that was declared without a value, by number.
    Unset(usize),
    Group(Constructor, Vec<(Member, Value)>),
    Place(Place),
    /// What a place held when it was read. Whether that is a lane or has parts shows only in how it is used, so the
    /// load is made then, at the position that was kept for it.
    Read(Place, usize),
    Ref(Box<Value>),
    /// Part of a slice.
    View {
        slice: Place,
        start: Id,
        len: Id,
        chunk: bool,
    },
    /// An element of a local array, by an index that is not a constant.
    Pick(Vec<Value>, Id),
    /// Part of an elemental call's result or of this function's arguments.
    Bundled(Bundled),
    /// The little-endian bytes of a value, with the site of the expression that has them.
    Bytes(Id, usize),
    /// A cursor before its increment, which can only be an index. With whether it was cast, and where it was read.
    Cursor(usize, bool, TokenStream),
}

#[derive(Clone)]
pub struct Bundled {
    pub source: BundleSource,
    pub path: Vec<usize>,
    /// The position of the call or the function's start.
    pub hole: usize,
    /// An expression that has this value.
    pub site: Option<usize>,
}

#[derive(Clone)]
pub enum BundleSource {
    Call(Id),
    /// With the parameter that holds the value if the caller handed it over before its loop.
    Argument(Place),
}

#[derive(Clone)]
pub enum Constructor {
    Tuple,
    Array,
    /// A struct or an enum's variant.
    Named(syn::Path),
    Padded(Padded),
    Record(Record),
}

impl Value {
    pub fn list(constructor: Constructor, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Group(constructor, items.into_iter().enumerate().map(|(k, item)| (k.into(), item)).collect_vec())
    }

    pub fn unit() -> Value {
        Value::list(Constructor::Tuple, [])
    }

    pub fn reference(self) -> Value {
        Value::Ref(Box::new(self))
    }

    pub fn referent(self) -> Value {
        match self {
            Value::Ref(inner) => inner.referent(),
            other => other,
        }
    }
}

impl Lowering<'_> {
    /// The value that is at a place now.
    pub(super) fn read(&mut self, value: Value, at: &dyn ToTokens) -> Result<Value> {
        Ok(match value {
            Value::Variable(variable) => Value::Leaf(self.read_variable(variable)),
            Value::Unset(number) => match self.variables.shape_of(number) {
                Some(shape) => self.read(shape, at)?,
                None => Value::Never,
            },
            Value::Group(constructor, fields) => {
                let fields = fields.into_iter().map(|(member, field)| Ok((member, self.read(field, at)?)));
                Value::Group(constructor, fields.try_collect_vec()?)
            }
            Value::Place(place) => self.read_place(place)?,
            Value::Pick(options, index) => {
                let mut picked = Value::Never;
                for (k, option) in options.into_iter().enumerate() {
                    let (option, chosen) = (self.read(option, at)?, self.is_position(index, k));
                    picked = self.zip(option, picked, at, &mut |l, a, b| match b {
                        Some(b) => a.map_or(b, |a| l.p.select(chosen, a, b)).into(),
                        None => a,
                    })?;
                }
                picked
            }
            other => other,
        })
    }

    pub(super) fn is_position(&mut self, index: Id, position: usize) -> Id {
        // Comparing before the cast to `usize` keeps the lanes narrow. The bounds check has passed.
        let index = self.uncast(index);
        let position = self.p.integer(position as i128, self.p.ty(index));
        self.p.compare(Compare::Eq, index, position)
    }

    /// The narrow integer that an index was cast from, where its type shows.
    fn uncast(&self, index: Id) -> Id {
        match (&self.p[index].op, &self.p[index].args[..]) {
            (Op::Cast, &[source])
                if self.p.types.primitive(self.p.ty(source)).is_some_and(|name| name.starts_with(['u', 'i'])) =>
            {
                source
            }
            _ => index,
        }
    }

    pub(super) fn leaf(&mut self, value: Value, at: &dyn ToTokens) -> Result<Id> {
        match value {
            Value::Leaf(id) => Ok(id),
            Value::Never => {
                let ty = self.p.types.fresh(Anchor::Free);
                Ok(self.p.integer(0, ty))
            }
            Value::Ref(inner) => self.leaf(*inner, at),
            Value::Read(place, position) => self.load(place, position),
            Value::Bundled(bundled) => {
                let leaf = self.unbundle(bundled.clone())?;
                self.note_moved(&Value::Bundled(bundled), self.p.ty(leaf));
                Ok(leaf)
            }
            // These could have been lanes, and the scalar form checks that they are.
            Value::Group(Constructor::Padded(_), mut leaves) => self.leaf(leaves.swap_remove(0).1, at),
            Value::Group(Constructor::Record(Record { rest: Some((place, read)), .. }), _) => self.load(place, read),
            Value::Cursor(.., tokens) => refuse(
                &tokens,
                format!(
                    "before its `+= 1`, a lane loop can use `{0}` only as a whole index, as in `out[{0}]`; \
                     for its value, read it after the increment",
                    quoted(&tokens)
                ),
            ),
            Value::Group(..) | Value::View { .. } | Value::Bytes(..) => refuse(
                at,
                "expected a number or a `bool` here; a lane loop takes tuples, arrays and structs apart one element \
                 at a time",
            ),
            place => {
                let value = self.read(place, at)?;
                self.leaf(value, at)
            }
        }
    }

    /// The elements of a value that is known to have them.
    pub(super) fn expand(&mut self, value: Value, at: &dyn ToTokens) -> Result<Value> {
        let shape = match &value {
            Value::Place(place) | Value::Read(place, _) => shape_of(written_type(place)),
            Value::Bundled(Bundled { source: BundleSource::Argument(place), .. }) => shape_of(written_type(place)),
            Value::Bytes(id, _) => self.p.types.bytes(self.p.ty(*id)).map(|len| (Constructor::Array, len)),
            Value::View { len, .. } => self.p.constant(*len).map(|len| (Constructor::Array, len as usize)),
            _ => None,
        };
        match shape {
            Some((constructor, len)) if len <= MAX_ARRAY => {
                let items = (0..len).map(|k| self.member(value.clone(), &constructor, &k.into(), at));
                Ok(Value::list(constructor.clone(), items.try_collect_vec()?))
            }
            _ => Ok(value),
        }
    }

    /// The part of a value that a group with this constructor would have.
    pub(super) fn member(
        &mut self,
        value: Value,
        constructor: &Constructor,
        member: &Member,
        at: &dyn ToTokens,
    ) -> Result<Value> {
        match (constructor, member) {
            (Constructor::Padded(padded), Member::Unnamed(position)) => {
                self.padded_leaf(value, *padded, position.index as usize, at)
            }
            (Constructor::Array, Member::Unnamed(position)) => {
                let index = self.p.integer(position.index as i128, Ty::USIZE);
                self.index(value, index, at)
            }
            _ => self.field(value, member, at),
        }
    }

    pub(super) fn field(&mut self, value: Value, member: &Member, at: &dyn ToTokens) -> Result<Value> {
        let step = Projection::Field(member.clone());
        match (value.referent(), member) {
            (Value::Never, _) => Ok(Value::Never),
            (Value::Place(place), _) => Ok(Value::Place(self.field_of(place, member, at))),
            (Value::Read(place, position), _) => Ok(Value::Read(self.field_of(place, member, at), position)),
            (Value::Bundled(bundled), Member::Unnamed(position)) => {
                Ok(Value::Bundled(bundled.part(position.index as usize, step, at)))
            }
            (Value::Unset(number), _) if self.variables.shape_of(number).is_some() => {
                self.field(self.variables.shape_of(number).unwrap_or(Value::Never), member, at)
            }
            (Value::Pick(options, index), _) => {
                let options = options.into_iter().map(|option| self.field(option, member, at));
                Ok(Value::Pick(options.try_collect_vec()?, index))
            }
            (Value::Group(constructor, fields), _) => {
                match (fields.into_iter().find(|(name, _)| name == member), constructor) {
                    (Some((_, field)), _) => Ok(field),
                    (None, Constructor::Record(Record { origin: Some(origin), .. })) => {
                        self.request_field(&origin, member);
                        if self.forms_changed { Ok(Value::Never) } else { refuse(at, NO_PARTS) }
                    }
                    (None, Constructor::Record(Record { rest: Some((place, read)), .. })) => {
                        self.field(Value::Read(place, read), member, at)
                    }
                    _ => refuse(at, format!("this value has no field `{}`", member.to_token_stream())),
                }
            }
            (other, _) => self.part_of_lanes(other, Some(member), at),
        }
    }

    fn field_of(&mut self, owner: Place, member: &Member, at: &dyn ToTokens) -> Place {
        self.note_parts(&owner, Some(member));
        let place = extended(owner, Projection::Field(member.clone()), at);
        if self.fields.insert(place_origin(&place)) {
            self.p.fields.push(place.clone());
        }
        place
    }

    /// A field or an element of what was taken for lanes. This lowering goes on without it, to find more for the next.
    fn part_of_lanes(&mut self, value: Value, member: Option<&Member>, at: &dyn ToTokens) -> Result<Value> {
        match self.read(value, at)? {
            Value::Leaf(leaf) if self.request_parts(self.p.ty(leaf), member) => Ok(Value::Never),
            _ => refuse(at, NO_PARTS),
        }
    }

    pub(super) fn index(&mut self, value: Value, index: Id, at: &dyn ToTokens) -> Result<Value> {
        self.p.types.unify(self.p.ty(index), Ty::USIZE);
        let (constant, step) = (self.p.constant(index).map(|k| k as usize), Projection::Index(index));
        match (value.referent(), constant) {
            (Value::Never, _) => Ok(Value::Never),
            (Value::Place(place), _) => {
                self.note_parts(&place, None);
                let len = shape_of(written_type(&place)).map(|(_, len)| len);
                let len = len.filter(|_| constant.is_none() && self.own_element(&place).is_some());
                match len.filter(|&len| self.picks(&place, index, len)) {
                    Some(len) => self.pick(Value::Place(place), len, index, at),
                    None => Ok(Value::Place(extended(place, step, at))),
                }
            }
            (Value::Read(place, position), _) => self.index_read(place, position, index, at),
            (Value::View { slice, start, len, chunk }, _) => {
                let position = self.p.binary(Binary::Add, start, index);
                let short = self.p.constant(len).filter(|_| chunk && constant.is_none()).map(|len| len as usize);
                if let Some(count) = short.filter(|&count| self.picks(&slice, position, count)) {
                    return self.pick(Value::View { slice, start, len, chunk }, count, index, at);
                }
                self.check_below(index, len);
                if chunk {
                    self.memory.within_chunks.insert(position);
                }
                Ok(Value::Place(extended(slice, Projection::Index(position), at)))
            }
            (Value::Group(Constructor::Padded(padded), mut items), _) => {
                self.check_below(index, padded.len);
                if let Some(&site) = self.counters.get(&index) {
                    self.facts.unrolled.insert(site);
                }
                Ok(match constant.filter(|&k| k < items.len()) {
                    Some(k) => items.swap_remove(k).1,
                    None => Value::Pick(items.into_iter().map(|(_, item)| item).collect_vec(), index),
                })
            }
            (Value::Group(Constructor::Record(_), _), _) => refuse(at, NO_PARTS),
            (Value::Group(_, mut items), Some(k)) if k < items.len() => Ok(items.swap_remove(k).1),
            (Value::Group(_, items), _) => {
                let len = self.p.integer(items.len() as i128, Ty::USIZE);
                self.check_below(index, len);
                Ok(Value::Pick(items.into_iter().map(|(_, item)| item).collect_vec(), index))
            }
            (Value::Pick(options, first), _) => {
                let options = options.into_iter().map(|option| self.index(option, index, at));
                Ok(Value::Pick(options.try_collect_vec()?, first))
            }
            (Value::Bundled(bundled), Some(k @ 0..64)) => {
                let part = bundled.part(k, step, at);
                self.check_part(&part);
                Ok(Value::Bundled(part))
            }
            (Value::Bytes(id, _), Some(k @ 0..8)) => Ok(Value::Leaf(self.p.converted(Op::Byte(k as u32), id, Ty::U8))),
            (Value::Unset(number), _) => self.index(self.variables.shape_of(number).unwrap_or(Value::Never), index, at),
            (other, _) => match self.contents(other.clone(), at)? {
                group @ Value::Group(..) => self.index(group, index, at),
                Value::Bundled(_) if self.request_unrolling() => refuse(at, NO_PARTS),
                _ if self.request_elements(&other) => Ok(Value::Never),
                _ => self.part_of_lanes(other, None, at),
            },
        }
    }

    /// Asks for the elements of an argument or of a call's result. Gives whether the next lowering will have them.
    fn request_elements(&mut self, value: &Value) -> bool {
        let Some(origin) = origin(value) else { return false };
        let is_array = matches!(value, Value::Bundled(Bundled { source: BundleSource::Argument(place), .. })
            if matches!(written_type(place), Some(Type::Array(_))));
        self.request_form(&origin, Form::Padded(if is_array { super::unseen::ARRAY_ROOM } else { ROOM }));
        self.forms_changed
    }

    /// Whether an index into `len` elements of the iteration's own is to be a select among them.
    fn picks(&mut self, place: &Place, index: Id, len: usize) -> bool {
        let key = self.p.key(place);
        if len <= MAX_ARRAY {
            self.memory.pickable.insert(index);
        }
        len <= MAX_ARRAY && self.facts.picked.contains(&key)
    }

    fn pick(&mut self, array: Value, len: usize, index: Id, at: &dyn ToTokens) -> Result<Value> {
        let options = (0..len).map(|k| self.member(array.clone(), &Constructor::Array, &k.into(), at));
        let options = Value::list(Constructor::Array, options.try_collect_vec()?);
        self.index(options, index, at)
    }

    /// The bounds check of an array whose length the macro cannot see. LLVM folds it.
    fn check_part(&mut self, part: &Bundled) {
        match part.source {
            BundleSource::Argument(ref place) => self.check_invariant(place),
            BundleSource::Call(call) => {
                let lacks = Op::Lacks { path: part.packed_path(), depth: part.path.len() };
                let lacks = self.p.place(lacks, vec![call], Ty::BOOL, Rate::Uniform);
                self.leave_if(lacks);
            }
        }
    }

    fn check_below(&mut self, index: Id, len: Id) {
        if self.p.constant(index).zip(self.p.constant(len)).is_none_or(|(index, len)| index as u64 >= len as u64) {
            let outside = self.p.compare(Compare::Le, len, index);
            self.leave_if(outside);
        }
    }

    pub(super) fn deref(&mut self, value: Value, at: &dyn ToTokens) -> Value {
        match value {
            Value::Ref(inner) => *inner,
            Value::Place(place) => Value::Place(extended(place, Projection::Deref, at)),
            Value::Read(ref place, read) if self.is_item(place, read) => value,
            Value::Read(place, _) if self.p.first_dynamic(&place.path).is_none() => {
                Value::Place(extended(place, Projection::Deref, at))
            }
            Value::Read(place, position) => Value::Read(extended(place, Projection::Deref, at), position),
            // A reference that was blended or assigned is held as the value behind it, and must not be written through.
            Value::Variable(variable) => {
                let leaf = Value::Leaf(self.read_variable(variable));
                self.deref(leaf, at)
            }
            Value::Leaf(leaf) => {
                self.note_clue(self.p.ty(leaf), Clue::Lane);
                value
            }
            other => other,
        }
    }

    pub(super) fn length(&mut self, value: Value, at: &dyn ToTokens) -> Result<Id> {
        match value.referent() {
            Value::View { len, .. } => Ok(len),
            Value::Place(place) | Value::Read(place, _) => match shape_of(written_type(&place)) {
                Some((Constructor::Array, len)) => Ok(self.p.integer(len as i128, Ty::USIZE)),
                _ if self.p.first_dynamic(&place.path).is_some() => self.row_length(place, at),
                _ => {
                    self.note_length(&place);
                    self.check_invariant(&place);
                    let key = self.p.key(&place);
                    Ok(self.p.input(Input::Length(place), key, Some(Ty::USIZE)))
                }
            },
            other => match self.contents(other, at)? {
                Value::Group(Constructor::Padded(padded), _) => Ok(padded.len),
                Value::Group(_, items) => Ok(self.p.integer(items.len() as i128, Ty::USIZE)),
                Value::Never => Ok(self.p.integer(0, Ty::USIZE)),
                Value::Leaf(leaf) if self.request_parts(self.p.ty(leaf), None) => Ok(self.p.integer(0, Ty::USIZE)),
                whole if self.request_elements(&whole) => Ok(self.p.integer(0, Ty::USIZE)),
                _ => refuse(at, "a lane loop can take the length only of a slice, an array or a `Vec`"),
            },
        }
    }

    pub(super) fn unbundle(&mut self, bundled: Bundled) -> Result<Id> {
        if bundled.path.len() > 10 {
            return Err(syn::Error::new(
                proc_macro2::Span::call_site(),
                "an elemental function's tuples and arrays nest at most 9 deep",
            ));
        }
        let path = bundled.packed_path();
        let (op, arg, ty) = match bundled.source {
            BundleSource::Call(call) => {
                (Op::Returned(path), call, self.p.types.fresh(bundled.site.map_or(Anchor::Pending, Anchor::Expr)))
            }
            BundleSource::Argument(place) => {
                let key = self.p.key(&place);
                let given = self.p.input(Input::Value(place), key, None);
                (Op::Argument(path), given, self.p.ty(given))
            }
        };
        Ok(self.in_hole(bundled.hole, |l| l.p.place(op, vec![arg], ty, Rate::Varying)))
    }

    /// Adds statements at an earlier position.
    pub(super) fn in_hole<R>(&mut self, hole: usize, add: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.p.block, &mut self.p.holes[hole]);
        let result = add(self);
        std::mem::swap(&mut self.p.block, &mut self.p.holes[hole]);
        result
    }
}

const NO_PARTS: &str = "the macro cannot see this value's fields or elements; choose a slice before the loop, and take \
                        anything else apart where it is read, as in `let [r, g, b] = px[i]`";

impl Bundled {
    pub fn part(mut self, position: usize, step: Projection, at: &dyn ToTokens) -> Self {
        self.path.push(position);
        if let BundleSource::Argument(place) = self.source {
            self.source = BundleSource::Argument(extended(place, step, at));
        }
        Bundled { site: None, ..self }
    }

    /// The path as the runtime's `Bundle` takes it.
    fn packed_path(&self) -> u64 {
        self.path.iter().rev().fold(0, |rest, &position| rest << 6 | position as u64)
    }
}

pub fn extended(mut place: Place, step: Projection, at: &dyn ToTokens) -> Place {
    place.path.push(step);
    Place { tokens: at.to_token_stream(), ..place }
}

pub fn written_type(place: &Place) -> Option<&Type> {
    place.path.iter().try_fold(place.root.written_type.as_ref()?, |ty, step| match (step, referent(ty)) {
        (Projection::Deref, ty) => Some(ty),
        (Projection::Index(_), ty) => element_type(ty),
        (Projection::Field(Member::Unnamed(position)), Type::Tuple(tuple)) => tuple.elems.get(position.index as usize),
        _ => None,
    })
}

pub fn shape_of(ty: Option<&Type>) -> Option<(Constructor, usize)> {
    match referent(ty?) {
        Type::Tuple(tuple) => Some((Constructor::Tuple, tuple.elems.len())),
        Type::Array(array) => Some((Constructor::Array, usize::try_from(integer_literal(&array.len)?).ok()?)),
        _ => None,
    }
}
