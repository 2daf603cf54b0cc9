//! What an expression stands for while it is lowered, and how to get from there to lanes.

use super::{Lowering, refuse};
use crate::lanes::declared::{element_type, referent};
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Binary, Built, Compare, Id, Input, Op, Rate, Tree, leaf_name};
use crate::syntax::{integer_literal, quoted};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Member, Result, Type};

/// The most elements of a local array. Each takes registers.
pub const MAX_ARRAY: usize = 32;

/// Makes one lane value of two, either of which may be absent.
type Combine<'f, L> = &'f mut dyn FnMut(&mut L, Option<Id>, Option<Id>) -> Option<Id>;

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
    /// The little-endian bytes of a value.
    Bytes(Id),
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
}

impl Value {
    pub fn list(constructor: Constructor, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Group(constructor, items.into_iter().enumerate().map(|(k, item)| (k.into(), item)).collect())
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
                Value::Group(constructor, fields.collect::<Result<_>>()?)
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
            Value::Bundled(bundled) => self.unbundle(bundled),
            Value::Cursor(.., tokens) => refuse(
                &tokens,
                format!(
                    "before its `+= 1`, a lane loop can use `{0}` only as a whole index, as in `out[{0}]`; \
                     for its value, read it after the increment",
                    quoted(&tokens)
                ),
            ),
            Value::Group(..) | Value::View { .. } | Value::Bytes(_) => refuse(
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
            Value::Bytes(id) => self.p.types.bytes(self.p.ty(*id)).map(|len| (Constructor::Array, len)),
            Value::View { len, .. } => self.p.constant(*len).map(|len| (Constructor::Array, len as usize)),
            _ => None,
        };
        match shape {
            Some((constructor, len)) if len <= MAX_ARRAY => {
                let items = (0..len).map(|k| self.member(value.clone(), &constructor, &k.into(), at));
                Ok(Value::list(constructor.clone(), items.collect::<Result<Vec<_>>>()?))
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
            (Value::Place(place), _) => Ok(Value::Place(extended(place, step, at))),
            (Value::Read(place, position), _) => Ok(Value::Read(extended(place, step, at), position)),
            (Value::Bundled(bundled), Member::Unnamed(position)) => {
                Ok(Value::Bundled(bundled.part(position.index as usize, step, at)))
            }
            (Value::Unset(number), _) if self.variables.shape_of(number).is_some() => {
                self.field(self.variables.shape_of(number).unwrap_or(Value::Never), member, at)
            }
            (Value::Pick(options, index), _) => {
                let options = options.into_iter().map(|option| self.field(option, member, at));
                Ok(Value::Pick(options.collect::<Result<_>>()?, index))
            }
            (Value::Group(_, fields), _) => match fields.into_iter().find(|(name, _)| name == member) {
                Some((_, field)) => Ok(field),
                None => refuse(at, format!("this value has no field `{}`", member.to_token_stream())),
            },
            _ => refuse(at, NO_PARTS),
        }
    }

    pub(super) fn index(&mut self, value: Value, index: Id, at: &dyn ToTokens) -> Result<Value> {
        self.p.types.unify(self.p.ty(index), Ty::USIZE);
        let (constant, step) = (self.p.constant(index).map(|k| k as usize), Projection::Index(index));
        match (value.referent(), constant) {
            (Value::Never, _) => Ok(Value::Never),
            (Value::Place(place), _) => Ok(Value::Place(extended(place, step, at))),
            (Value::Read(place, position), _) => self.index_read(place, position, index, at),
            (Value::View { slice, start, len, chunk }, _) => {
                self.check_below(index, len);
                let index = self.p.binary(Binary::Add, start, index);
                if chunk {
                    self.memory.within_chunks.insert(index);
                }
                Ok(Value::Place(extended(slice, Projection::Index(index), at)))
            }
            (Value::Group(_, mut items), Some(k)) if k < items.len() => Ok(items.swap_remove(k).1),
            (Value::Group(_, items), _) => {
                let len = self.p.integer(items.len() as i128, Ty::USIZE);
                self.check_below(index, len);
                Ok(Value::Pick(items.into_iter().map(|(_, item)| item).collect(), index))
            }
            (Value::Pick(options, first), _) => {
                let options = options.into_iter().map(|option| self.index(option, index, at));
                Ok(Value::Pick(options.collect::<Result<_>>()?, first))
            }
            (Value::Bundled(bundled), Some(k @ 0..64)) => {
                let part = bundled.part(k, step, at);
                self.check_part(&part);
                Ok(Value::Bundled(part))
            }
            (Value::Bytes(id), Some(k @ 0..8)) => Ok(Value::Leaf(self.p.converted(Op::Byte(k as u32), id, Ty::U8))),
            (Value::Unset(number), _) => self.index(self.variables.shape_of(number).unwrap_or(Value::Never), index, at),
            (other, _) => match self.expand(other, at)? {
                group @ Value::Group(..) => self.index(group, index, at),
                _ => {
                    self.request_unrolling();
                    refuse(at, NO_PARTS)
                }
            },
        }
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
            Value::Variable(variable) => Value::Leaf(self.read_variable(variable)),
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
            other => match self.expand(other, at)? {
                Value::Group(_, items) => Ok(self.p.integer(items.len() as i128, Ty::USIZE)),
                _ => refuse(at, "a lane loop can take the length only of a slice, an array or a `Vec`"),
            },
        }
    }

    /// Combines two values of one shape lane by lane. A side that is `Never` gives `None`s.
    pub(super) fn zip(&mut self, a: Value, b: Value, at: &dyn ToTokens, combine: Combine<'_, Self>) -> Result<Value> {
        let (a, b) = (self.contents(a, at)?, self.contents(b, at)?);
        let (constructor, members) = match (&a, &b) {
            (Value::Never, Value::Never) => return Ok(Value::Never),
            (Value::Group(Constructor::Named(first), _), Value::Group(Constructor::Named(second), _))
                if first.to_token_stream().to_string() != second.to_token_stream().to_string() =>
            {
                return refuse(
                    at,
                    "lanes cannot hold different variants of an enum; compute a number or a `bool` instead",
                );
            }
            (Value::Group(constructor, fields), _) | (_, Value::Group(constructor, fields)) => {
                (constructor.clone(), fields.iter().map(|(member, _)| member.clone()).collect::<Vec<_>>())
            }
            _ => {
                let mut leaf =
                    |value| if matches!(value, Value::Never) { Ok(None) } else { self.leaf(value, at).map(Some) };
                let (a, b) = (leaf(a)?, leaf(b)?);
                return Ok(combine(self, a, b).map_or(Value::Never, Value::Leaf));
            }
        };
        let mut fields = Vec::new();
        for member in members {
            let (a, b) = (
                self.member(a.clone(), &constructor, &member, at)?,
                self.member(b.clone(), &constructor, &member, at)?,
            );
            fields.push((member, self.zip(a, b, at, combine)?));
        }
        Ok(Value::Group(constructor, fields))
    }

    /// What a value or a reference holds, in elements where it is known to have them.
    pub(super) fn contents(&mut self, value: Value, at: &dyn ToTokens) -> Result<Value> {
        let value = self.read(value.referent(), at)?;
        self.expand(value, at)
    }

    /// The lanes of a value, and the code that builds one iteration's value from them.
    pub(super) fn take_apart(&mut self, value: Value, at: &dyn ToTokens) -> Result<(Built, Vec<Id>)> {
        let mut leaves = Vec::new();
        let tokens = self.constructors(value, at, &mut leaves)?;
        Ok((Built { tokens, leaves: leaves.iter().map(|&leaf| self.p.ty(leaf)).collect() }, leaves))
    }

    fn constructors(&mut self, value: Value, at: &dyn ToTokens, leaves: &mut Vec<Id>) -> Result<TokenStream> {
        if matches!(value, Value::Ref(_)) {
            return refuse(at, "a lane loop cannot keep a reference; keep the value or its index instead");
        }
        Ok(match self.contents(value, at)? {
            // `None`, or another variant without fields.
            Value::Read(place, _) if place.path.is_empty() && is_variant(&place.root.name) => place.root.tokens.clone(),
            Value::Group(constructor, fields) => {
                let (members, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
                let fields =
                    fields.into_iter().map(|field| self.constructors(field, at, leaves)).collect::<Result<Vec<_>>>()?;
                match constructor {
                    Constructor::Tuple => quote!((#(#fields,)*)),
                    Constructor::Array => quote!([#(#fields),*]),
                    Constructor::Named(path) => quote!(#path { #(#members: #fields),* }),
                }
            }
            other => {
                leaves.push(self.leaf(other, at)?);
                leaf_name(leaves.len() - 1).into_token_stream()
            }
        })
    }

    /// A value as vectors in lists, as elemental functions take and give it.
    pub(super) fn tree(&mut self, value: Value, at: &dyn ToTokens) -> Result<Tree> {
        Ok(match self.contents(value, at)? {
            Value::Group(Constructor::Named(_), _) => {
                return refuse(
                    at,
                    "an elemental function takes and returns lane types, tuples and arrays; pass the fields instead",
                );
            }
            Value::Group(_, fields) => {
                Tree::List(fields.into_iter().map(|(_, field)| self.tree(field, at)).collect::<Result<_>>()?)
            }
            other => {
                let leaf = self.leaf(other, at)?;
                Tree::Leaf(self.p.vector(leaf))
            }
        })
    }

    fn unbundle(&mut self, bundled: Bundled) -> Result<Id> {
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

const NO_PARTS: &str = "the macro cannot see this value's fields or elements; take it apart where it is read, \
                        as in `let [r, g, b] = px[i]` or `let (mut x, mut y) = (p.x, p.y)`";

impl Bundled {
    fn part(mut self, position: usize, step: Projection, at: &dyn ToTokens) -> Self {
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

/// Whether a path's last name is in camel case.
fn is_variant(path: &str) -> bool {
    let name = path.split('#').next().and_then(|path| path.rsplit([':', ' ']).next()).unwrap_or_default();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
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
