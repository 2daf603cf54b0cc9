//! Whole tuples, arrays and structs: combined leaf by leaf, passed to elemental functions, and built again.

use super::unseen::{Clue, is_variant};
use super::value::{Constructor, Value, extended};
use super::{Lowering, refuse};
use crate::collections::Collect;
use crate::lanes::ir::place::Projection;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Built, Id, Tree, leaf_name};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Member, Result};

/// Makes one lane value of two, either of which may be absent.
type Combine<'f, L> = &'f mut dyn FnMut(&mut L, Option<Id>, Option<Id>) -> Option<Id>;

/// How much a value shows of its type's parts.
fn detail(value: &Value) -> usize {
    match value {
        Value::Group(Constructor::Padded(_), leaves) => leaves.len(),
        Value::Group(Constructor::Record(_), _) => 1,
        Value::Group(..) => usize::MAX,
        _ => 0,
    }
}

impl Lowering<'_> {
    /// Combines two values of one shape lane by lane. A side that is `Never` gives `None`s.
    pub(super) fn zip(&mut self, a: Value, b: Value, at: &dyn ToTokens, combine: Combine<'_, Self>) -> Result<Value> {
        let (a, b) = (self.contents(a, at)?, self.contents(b, at)?);
        let (constructor, members) = match if detail(&a) >= detail(&b) { (&a, &b) } else { (&b, &a) } {
            (Value::Never, Value::Never) => return Ok(Value::Never),
            (Value::Group(Constructor::Named(first), _), Value::Group(Constructor::Named(second), _))
                if first.to_token_stream().to_string() != second.to_token_stream().to_string() =>
            {
                return refuse(
                    at,
                    "lanes cannot hold different variants of an enum; compute a number or a `bool` instead",
                );
            }
            (Value::Group(constructor, fields), _) => {
                let constructor = match constructor.clone() {
                    Constructor::Record(record) => Constructor::Record(record.without_rest()),
                    other => other,
                };
                (constructor, fields.iter().map(|(member, _)| member.clone()).collect_vec())
            }
            _ => {
                let mut leaf =
                    |value| if matches!(value, Value::Never) { Ok(None) } else { self.leaf(value, at).map(Some) };
                let (a, b) = (leaf(a)?, leaf(b)?);
                a.into_iter().chain(b).for_each(|leaf| self.note_clue(self.p.ty(leaf), Clue::Held));
                return Ok(combine(self, a, b).map_or(Value::Never, Value::Leaf));
            }
        };
        let mut fields = Vec::new();
        for member in members {
            let (a, b) = (
                self.settled_member(&a, &constructor, &member, at)?,
                self.settled_member(&b, &constructor, &member, at)?,
            );
            fields.push((member, self.zip(a, b, at, combine)?));
        }
        Ok(Value::Group(constructor, fields))
    }

    /// As `member`, for a value that is known to have it. That needs no check, which could not name what a branch that
    /// has ended computed.
    fn settled_member(
        &mut self,
        whole: &Value,
        constructor: &Constructor,
        member: &Member,
        at: &dyn ToTokens,
    ) -> Result<Value> {
        if let (Constructor::Array, Member::Unnamed(position)) = (constructor, member) {
            let k = position.index as usize;
            let step = Projection::Index(self.p.integer(k as i128, Ty::USIZE));
            match whole.clone() {
                Value::Read(place, read) => return Ok(Value::Read(extended(place.clone(), step, &place.tokens), read)),
                Value::Bundled(bundled) => return Ok(Value::Bundled(bundled.part(k, step, at))),
                _ => {}
            }
        }
        self.member(whole.clone(), constructor, member, at)
    }

    /// The value of a branch, with everything done that needs the branch's own values.
    pub(super) fn settled(&mut self, value: Value, at: &dyn ToTokens) -> Result<Value> {
        let value = match self.read(value.referent(), at)? {
            lazy @ (Value::Bytes(..) | Value::View { .. }) => self.contents(lazy, at)?,
            other => other,
        };
        let Value::Group(constructor, fields) = value else { return Ok(value) };
        let fields = fields.into_iter().map(|(member, field)| Ok((member, self.settled(field, at)?)));
        Ok(Value::Group(constructor, fields.try_collect_vec()?))
    }

    /// What a value or a reference holds, in elements where it is known to have them.
    pub(super) fn contents(&mut self, value: Value, at: &dyn ToTokens) -> Result<Value> {
        let value = self.read(value.referent(), at)?;
        let value = self.expand(value, at)?;
        self.formed(value, at)
    }

    /// The lanes of a value, and the code that builds one iteration's value from them.
    pub(super) fn take_apart(&mut self, value: Value, at: &dyn ToTokens) -> Result<(Built, Vec<Id>)> {
        let mut leaves = Vec::new();
        let tokens = self.constructors(value, at, &mut leaves)?;
        Ok((Built { tokens, leaves: leaves.iter().map(|&leaf| self.p.ty(leaf)).collect_vec() }, leaves))
    }

    fn constructors(&mut self, value: Value, at: &dyn ToTokens, leaves: &mut Vec<Id>) -> Result<TokenStream> {
        if matches!(value, Value::Ref(_)) {
            return refuse(at, "a lane loop cannot keep a reference; keep the value or its index instead");
        }
        // `None`, or another variant without fields.
        if let Value::Read(place, _) = &value
            && place.path.is_empty()
            && is_variant(&place.root.name)
        {
            return Ok(place.root.tokens.clone());
        }
        Ok(match self.contents(value, at)? {
            Value::Group(constructor, fields) => {
                let (members, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
                let fields = fields.into_iter().map(|field| self.constructors(field, at, leaves)).try_collect_vec()?;
                match constructor {
                    Constructor::Tuple => quote!((#(#fields,)*)),
                    Constructor::Array => quote!([#(#fields),*]),
                    Constructor::Named(path) => quote!(#path { #(#members: #fields),* }),
                    Constructor::Padded(padded) => Self::padded_tokens(padded, fields, at),
                    Constructor::Record(record) => self.record_tokens(record, (members, fields), at, leaves)?,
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
            Value::Group(Constructor::Named(_) | Constructor::Record(_), _) => {
                return refuse(
                    at,
                    "an elemental function takes and returns lane types, tuples and arrays; pass the fields instead",
                );
            }
            Value::Group(_, fields) => {
                Tree::List(fields.into_iter().map(|(_, field)| self.tree(field, at)).try_collect_vec()?)
            }
            other => {
                let leaf = self.leaf(other, at)?;
                self.note_clue(self.p.ty(leaf), Clue::Held);
                Tree::Leaf(self.p.vector(leaf))
            }
        })
    }
}
