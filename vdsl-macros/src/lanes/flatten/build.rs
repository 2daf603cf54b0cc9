//! Makes one value of a group's parts: in vectors, or as the code that builds one iteration's.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::flow::Step;
use crate::lanes::ir::place::RootKind;
use crate::lanes::ir::tree::Constructor;
use crate::lanes::ir::types::{Anchor, Key, Ty};
use crate::lanes::ir::{Id, Nest, Op, Site, Values, leaf_name};
use crate::syntax::refuse;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Member, Result};

const KEPT_REFERENCE: &str = "a lane loop cannot keep a reference; keep the value or its index instead";

/// The code for a group, given that of each field. One that no path has given a value has none.
fn constructor_code(constructor: &Constructor, members: &[&Member], fields: Vec<Option<TokenStream>>) -> TokenStream {
    let fields = fields.into_iter().map(|field| field.unwrap_or(quote!(__vdsl::proofs::any())));
    match constructor {
        Constructor::Tuple => quote!((#(#fields,)*)),
        Constructor::Array => quote!([#(#fields),*]),
        Constructor::Named(path, _) => quote!(#path { #(#members: #fields),* }),
        Constructor::Optional(_) => {
            let delays = [quote!(), quote!(||), quote!(||)];
            quote!(__vdsl::Optional::of(#(#delays #fields),*))
        }
    }
}

fn leaf_code(k: usize) -> TokenStream {
    let leaf = leaf_name(k);
    quote!(__vdsl::present(#leaf))
}

impl Flattener<'_> {
    /// Any value as one.
    pub(super) fn single(&mut self, value: Value, at: At) -> Result<Id> {
        match self.read(value.referent(), at)? {
            parts @ (Value::Group(..) | Value::Overlay(..) | Value::View { .. }) => {
                let ty = self.flow.types.fresh(Anchor::Pending);
                self.whole(parts, ty, at)
            }
            other => self.leaf(other, at),
        }
    }

    /// As `single`, for the value of an expression, which can tell a tuple's type.
    pub(super) fn single_at(&mut self, value: Value, site: Site) -> Result<Id> {
        let id = self.single(value, &self.at(site))?;
        if self.written[site.0] && matches!(self.flow.op(id), Op::OrCopied(_) | Op::Pack) {
            self.flow.types.offer(self.flow.ty(id), Anchor::Expr(site));
        }
        Ok(id)
    }

    /// As `whole`, for a value that is stored.
    pub(super) fn stored(&mut self, value: Value, ty: Ty, at: At) -> Result<Id> {
        fn has_reference(value: &Value) -> bool {
            matches!(value, Value::Ref(_))
                || matches!(value, Value::Group(_, fields) if fields.iter().any(|(_, field)| has_reference(field)))
        }
        if has_reference(&value) { refuse(at, KEPT_REFERENCE) } else { self.whole(value, ty, at) }
    }

    /// Any value as one of this type.
    pub(super) fn whole(&mut self, value: Value, ty: Ty, at: At) -> Result<Id> {
        let id = match self.read(value.referent(), at)? {
            Value::Group(Constructor::Array, items) => {
                let element = self.flow.types.part(ty, Key::Element, at.span());
                let items = items.into_iter().map(|(_, item)| self.whole(item, element, at));
                let items = items.collect::<Result<Vec<_>>>()?;
                self.add(Op::Pack, &items, ty)
            }
            Value::Group(constructor, fields) => self.assembled(&constructor, fields, ty, at)?,
            Value::Overlay(base, fields) => {
                let mut whole = self.whole(*base, ty, at)?;
                for (member, field) in fields {
                    let part = self.flow.types.fresh(Anchor::Pending);
                    let (field, step) = (self.whole(field, part, at)?, Step::Field(Key::Field(member)));
                    whole = self.flow.with_part(&mut self.block, whole, &[step], field, at.span());
                }
                whole
            }
            other => self.leaf(other, at)?,
        };
        self.expect(id, ty);
        Ok(id)
    }

    fn assembled(&mut self, constructor: &Constructor, fields: Vec<(Member, Value)>, ty: Ty, at: At) -> Result<Id> {
        if let Constructor::Named(_, Some(site)) | Constructor::Optional(Some(site)) = *constructor {
            self.flow.types.offer(ty, Anchor::Expr(site));
            self.flow.types.constructed.push((site, ty));
        }
        let variant = match constructor {
            Constructor::Named(path, _) => Some(self.flow.types.variant(ty, path.to_token_stream())),
            _ => None,
        };
        let (mut operands, mut codes) = (vec![self.add(Op::Blank(variant), &[], ty)], Vec::new());
        for (k, (member, field)) in fields.iter().enumerate() {
            if matches!(field, Value::Never) {
                codes.push(None);
                continue;
            }
            let key = match (constructor, variant) {
                (Constructor::Optional(_), _) => Key::Optional(k),
                (_, Some(variant)) => Key::Variant(variant, member.clone()),
                _ => Key::Field(member.clone()),
            };
            let part = self.flow.types.part(ty, key.clone(), at.span());
            let field = self.whole(field.clone(), part, at)?;
            operands[0] = self.add(Op::WithField(key), &[operands[0], field], ty);
            codes.push(Some(leaf_code(operands.len() - 1)));
            operands.push(field);
        }
        let members: Vec<_> = fields.iter().map(|(member, _)| member).collect();
        Ok(self.add(Op::OrCopied(constructor_code(constructor, &members, codes)), &operands, ty))
    }

    /// A value as a row of leaves, which needs no type for a tuple or an array whose parts show.
    pub(super) fn nest(&mut self, value: Value, at: At) -> Result<(Nest, Vec<Id>)> {
        let (constructor, fields) = match self.contents(value, at)? {
            Value::Group(constructor, fields)
                if !matches!(constructor, Constructor::Named(..))
                    && !fields.iter().any(|(_, field)| matches!(field, Value::Never)) =>
            {
                (constructor, fields)
            }
            other => return Ok((Nest::Leaf, vec![self.single(other, at)?])),
        };
        let mut parts = fields.iter().map(|(_, field)| self.nest(field.clone(), at)).collect::<Result<Vec<_>>>()?;
        let is_array = matches!(constructor, Constructor::Array);
        // An array's elements have one type, though the parts of only some may show.
        if is_array {
            if parts.iter().any(|(nest, _)| *nest != parts[0].0) {
                let ty = self.flow.types.fresh(Anchor::Pending);
                let whole = |(_, field)| Ok((Nest::Leaf, vec![self.whole(field, ty, at)?]));
                parts = fields.into_iter().map(whole).collect::<Result<_>>()?;
            }
            for (&leaf, &first) in parts.iter().flat_map(|(_, leaves)| leaves.iter().zip(&parts[0].1)) {
                self.expect(leaf, self.flow.ty(first));
            }
        }
        let (nests, leaves): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        Ok((if is_array { Nest::Array(nests) } else { Nest::Tuple(nests) }, leaves.concat()))
    }

    /// A value that is pushed or left in a variable from outside. It may be of any type.
    pub(super) fn built(&mut self, value: Value, ty: Ty, at: At) -> Result<Id> {
        let mut leaves = Vec::new();
        let tokens = self.constructors(value, &mut leaves, at)?.unwrap_or_default();
        let is_leaf = leaf_code(0).to_string() == tokens.to_string();
        let id = if is_leaf { leaves[0] } else { self.add(Op::Build(tokens), &leaves, ty) };
        self.expect(id, ty);
        Ok(id)
    }

    fn constructors(&mut self, value: Value, leaves: &mut Vec<Id>, at: At) -> Result<Option<TokenStream>> {
        if matches!(value, Value::Ref(_)) {
            return refuse(at, KEPT_REFERENCE);
        }
        if let Some(place) = self.spot(&value).map(|spot| spot.place)
            && place.path.is_empty()
            && place.root.kind == RootKind::Variant
        {
            return Ok(Some(place.root.tokens.clone()));
        }
        let value = self.read(value, at)?;
        let (base, fields) = match &value {
            Value::Never => return Ok(None),
            Value::Group(_, fields) => (None, fields),
            Value::Overlay(base, fields) => (self.constructors((**base).clone(), leaves, at)?, fields),
            _ => {
                leaves.push(self.leaf(value, at)?);
                return Ok(Some(leaf_code(leaves.len() - 1)));
            }
        };
        let members: Vec<_> = fields.iter().map(|(member, _)| member).collect();
        let codes = fields.iter().map(|(_, field)| self.constructors(field.clone(), leaves, at));
        let (codes, built) = (codes.collect::<Result<Vec<_>>>()?, Ident::new("__built", Span::mixed_site()));
        Ok(Some(match &value {
            Value::Group(constructor, _) => constructor_code(constructor, &members, codes),
            _ => quote!({ let mut #built = #base; #(#built.#members = #codes;)* #built }),
        }))
    }
}
