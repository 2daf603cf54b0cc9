//! The operations on values that may be tuples, arrays or structs. See the runtime's `Lanes`.

use super::{Emitter, hidden, name};
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

impl Emitter<'_> {
    /// The expression for a value, if its operation has to do with such a type.
    pub(super) fn whole(&self, id: Id) -> Option<TokenStream> {
        let Node { op, args: ids, repr } = &self.p[id];
        let args: Vec<Ident> = ids.iter().map(|&arg| name(arg)).collect();
        let (ty, witness, operand) = (self.ty(repr.ty), self.witness(repr.ty), self.p.ty(*ids.first().unwrap_or(&id)));
        let (of_operand, zero) = (self.witness(operand), quote!(<#ty as __vdsl::Lanes>::zero::<__B, __N>(__b)));
        Some(match (op, &args[..]) {
            (Op::Field(k), [tuple]) => quote!(#of_operand.field::<#k, __B, __N>(#tuple)),
            (Op::Element, [array, index]) => quote!(#of_operand.element::<__B, __N>(__b, #array, #index)),
            (Op::Compare(_), [a, b]) if self.is_whole(operand) => {
                let operand = self.ty(operand);
                quote!(<#operand as __vdsl::Numbers>::equal::<__B, _, __N>(#a, #b, __vdsl::Mask::splat(__b, true)))
            }
            _ if !self.is_whole(repr.ty) => return None,
            (Op::WithField(k), [tuple, value]) => quote!(#witness.with_field::<#k, __B, __N>(#tuple, #value)),
            (Op::WithElement, [array, index, value]) => {
                quote!(#witness.with_element::<__B, __N>(#array, #index, #value))
            }
            (Op::Repeat, [value]) => quote!(#witness.repeat::<__B, __N>(__b, #value)),
            (Op::Bytes, [number]) => quote!(#witness.bytes(#number)),
            (Op::Pack(nest), parts) => match (&**nest, parts.len()) {
                (Nest::Array(_), len @ 1..) => quote!(#witness.pack::<__B, __N, #len>(__b, [#(#parts),*])),
                _ => parts
                    .iter()
                    .enumerate()
                    .fold(zero, |tuple, (k, part)| quote!(#witness.with_field::<#k, __B, __N>(#tuple, #part))),
            },
            (Op::Build(_), [lanes, ..]) => {
                let (make, (arrays, leaves)) = (hidden("make", id.0), self.each_lane(&ids[1..], quote!(?)));
                quote!({ #arrays <#ty as __vdsl::Lanes>::gather::<__B, __N>(__b, #lanes, |__lane| ::core::option::Option::Some(#make(#(#leaves),*))) })
            }
            (Op::Splat, [value]) => quote!(#witness.spread::<__B, __N>(__b, #value)),
            (Op::Argument(position), [given]) => {
                quote!(__arguments.get_or(#position, #witness.spread::<__B, __N>(__b, #given)))
            }
            (Op::Select, [lanes, a, b]) if self.p.varies(ids[0]) => {
                quote!(<#ty as __vdsl::Lanes>::select::<__B, __N>(#lanes, #a, #b))
            }
            _ => return None,
        })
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

    /// For a closure over `__lane`: what comes before it, and each vector's value. `unwrap` follows an `Option`.
    pub(super) fn each_lane(&self, vectors: &[Id], unwrap: TokenStream) -> (TokenStream, Vec<TokenStream>) {
        let mut arrays = TokenStream::new();
        let values = vectors.iter().enumerate().map(|(k, &id)| {
            let (array, vector, mut value) = (leaf_name(k), name(id), self.picked(id));
            if self.is_whole(self.p.ty(id)) {
                unwrap.to_tokens(&mut value);
                return value;
            }
            arrays.extend(quote!(let #array = #vector.to_array();));
            quote!(#array[__lane])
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
