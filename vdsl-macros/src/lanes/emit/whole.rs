//! The operations on values that may not be numbers. See the runtime's `Lanes`.

use super::value::{mix, nested};
use super::witnesses::Level;
use super::{Emitter, hidden, name};
use crate::lanes::ir::place::member_name;
use crate::lanes::ir::types::{Key, name_code};
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

fn tag(variant: Option<usize>) -> TokenStream {
    variant.map(|k| hidden("tag", k)).map_or(quote!(0), |tag| quote!(*#tag))
}

/// A field's name and variant, as the runtime knows them.
fn field(key: &Key) -> (u64, TokenStream) {
    match key {
        Key::Field(member) => (name_code(&member_name(member)), tag(None)),
        Key::Variant(variant, member) => (name_code(&member_name(member)), tag(Some(*variant))),
        Key::Optional(k) => (*k as u64, tag(None)),
        Key::Element => (0, tag(None)),
    }
}

impl Emitter<'_> {
    /// The expression for a value, if its operation has to do with such a type.
    pub(super) fn whole(&self, id: Id) -> Option<TokenStream> {
        let Node { op, args: ids, repr } = &self.p[id];
        let (args, of): (Vec<Ident>, _) =
            (ids.iter().map(|&arg| name(arg)).collect(), |k: usize| self.witness(self.p.ty(ids[k])));
        let (ty, witness) = (self.ty(repr.ty), self.witness(repr.ty));
        Some(match (op, &args[..]) {
            (Op::Field(key), [whole]) => {
                let ((name, tag), owner) = (field(key), of(0));
                quote!(#owner.field::<#name, _, __B, __N>(#witness, __b, #whole, #tag))
            }
            (Op::Element, [array, index]) => {
                let owner = of(0);
                quote!(#owner.element::<_, __B, __N>(#witness, __b, &#array, #index))
            }
            (Op::IsVariant(variant), [whole]) => {
                let (owner, tag) = (of(0), tag(Some(*variant)));
                quote!(#owner.is_variant::<_, __B, __N>(__b, #whole, #tag))
            }
            (Op::AsLane, [whole]) => {
                let owner = of(0);
                quote!(#owner.as_lanes::<_, __B, __N>(__b, #whole))
            }
            (Op::OfLanes(nest), _) => {
                let leaves = nested(nest, &mut ids.iter().map(|&leaf| self.sent(leaf)));
                quote!(#witness.of_lanes::<_, __B, __N>(__b, #leaves))
            }
            _ if !self.is_whole(repr.ty) => return None,
            (Op::WithField(key), [whole, value]) => {
                let ((name, tag), part) = (field(key), of(1));
                quote!(#witness.with_field::<#name, _, __B, __N>(#part, __b, #whole, #tag, #value))
            }
            (Op::WithElement, [array, index, value]) => {
                let part = of(2);
                quote!({ let mut __copy = #array; #witness.set_element::<_, __B, __N>(#part, __b, &mut __copy, #index, #value); __copy })
            }
            (Op::Repeat, [value]) => {
                let part = of(0);
                quote!(#witness.repeat::<_, __B, __N>(#part, __b, #value))
            }
            (Op::Bytes, [number]) => quote!(#witness.bytes(#number)),
            (Op::Pack, []) => quote!(#witness.variant::<__B, __N>(__b, 0)),
            (Op::Pack, parts) => {
                let (part, len) = (of(0), parts.len());
                quote!(#witness.pack::<_, __B, __N, #len>(#part, __b, [#(#parts),*]))
            }
            (Op::Blank(variant), _) => {
                let tag = tag(*variant);
                quote!(#witness.variant::<__B, __N>(__b, #tag))
            }
            (Op::OrCopied(_), [_, vectors, ..]) if self.level(repr.ty) == Level::Numbers => quote!(#vectors),
            (Op::OrCopied(_), [lanes, vectors, ..]) => {
                let (make, (arrays, leaves)) = (hidden("make", id.0), self.each_lane(&ids[2..]));
                quote!(if const { <#ty as __vdsl::Lanes>::IS_SERIAL } {
                    #arrays <#ty as __vdsl::Lanes>::gather::<__B, __N>(__b, #lanes, |__lane| ::core::option::Option::Some(#make(#(#leaves),*)))
                } else {
                    #vectors
                })
            }
            (Op::State(state), _) => {
                let state = hidden("state", *state);
                quote!(#witness.spread::<__B, __N>(__b, &**#state))
            }
            (Op::Mix(how), [lanes, values, otherwise]) => {
                let how = mix(*how, lanes);
                quote!(#witness.mix::<__B, __N>(__b, #how, #values, #otherwise))
            }
            (Op::Splat, [value]) => quote!(#witness.spread::<__B, __N>(__b, #value)),
            (Op::Select, [lanes, a, b]) if self.p.varies(ids[0]) => {
                quote!(<#ty as __vdsl::Lanes>::select::<__B, __N>(#lanes, #a, #b))
            }
            _ => return None,
        })
    }

    /// A vector as it goes into or out of a call.
    pub(super) fn sent(&self, id: Id) -> TokenStream {
        let (vector, ty) = (name(id), self.ty(self.p.ty(id)));
        if self.is_whole(self.p.ty(id)) {
            quote!(<#ty as __vdsl::Lanes>::open::<__B, __N>(__b, #vector))
        } else {
            quote!(#vector)
        }
    }

    /// The value of a vector in `__lane`, in an `Option` if it may not be a lane.
    pub(super) fn picked(&self, id: Id) -> TokenStream {
        let (vector, ty) = (name(id), self.ty(self.p.ty(id)));
        if self.is_whole(self.p.ty(id)) {
            quote!(<#ty as __vdsl::Lanes>::pick::<__B, __N>(&#vector, __lane))
        } else {
            quote!(#vector.pick(__lane))
        }
    }

    /// For a closure over `__lane`: what comes before it, and each vector's value in an `Option`.
    pub(super) fn each_lane(&self, vectors: &[Id]) -> (TokenStream, Vec<TokenStream>) {
        let mut arrays = TokenStream::new();
        let values = vectors.iter().enumerate().map(|(k, &id)| {
            let (array, vector) = (leaf_name(k), name(id));
            if self.is_whole(self.p.ty(id)) {
                return self.picked(id);
            }
            arrays.extend(quote!(let #array = #vector.to_array();));
            quote!(::core::option::Option::Some(#array[__lane]))
        });
        let values = values.collect();
        (arrays, values)
    }

    /// The name of the runtime's method for an access, and the witness that it takes if the value may not be a lane.
    pub(super) fn access_method(&self, verb: &str, address: &Address, value: Id) -> (Ident, Option<TokenStream>) {
        let witness = self.is_whole(self.p.ty(value)).then(|| self.witness(self.p.ty(value)));
        let (whole, part) =
            (if witness.is_some() { "_whole" } else { "" }, if address.part.is_some() { "_part" } else { "" });
        (quote::format_ident!("{verb}{whole}{part}"), witness.map(|witness| quote!(#witness,)))
    }
}
