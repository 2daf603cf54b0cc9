//! Has rustc find the types that follow from others: the parts of a value, and the way in which it is held. The runtime
//! has an answer for any type, so that one which lanes cannot hold draws just the error of its check.

use super::place::type_of;
use super::witnesses::{Level, is_of_a_place};
use super::{Emitter, hidden, never_run};
use crate::lanes::ir::flow::Proof;
use crate::lanes::ir::types::{Anchor, Containment, Key, Ty};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

/// A call with one argument, such that an error in the argument's type is reported at `span`.
pub fn checked(function: TokenStream, argument: TokenStream, span: Span) -> TokenStream {
    let name = Ident::new("__checked", span);
    quote!(match #argument { #name => #function(#name) })
}

impl Emitter<'_> {
    /// The witness of a type without the references that the loop ignores.
    pub(super) fn bare(&self, ty: Ty) -> TokenStream {
        let witness = self.witness(ty);
        if is_of_a_place(self.p.types.anchor(ty)) || !self.is_whole(ty) {
            witness
        } else {
            quote!(#witness.__vdsl_referent().__vdsl_referent())
        }
    }

    fn tie(&self, ty: Ty, to: TokenStream, span: Span) -> TokenStream {
        let witness = self.witness(ty);
        if self.is_whole(ty) {
            return quote!(#witness.is_like(#to););
        }
        let part = Ident::new("__part", span);
        quote!(match #to { #part => __vdsl::is_operand(#witness, #part) })
    }

    fn part_type(&self, &Containment { whole, ref key, span, .. }: &Containment) -> TokenStream {
        let (whole, field) = (self.bare(whole), hidden("field", 0));
        match key {
            Key::Element => quote!(__vdsl::Type::of(&raw const (*#whole.any_reference())[0usize])),
            Key::Field(member) => {
                let place = quote_spanned!(span=> (*#whole.any_reference()).#member);
                quote!(__vdsl::Type::of(&raw const #place))
            }
            Key::Variant(variant, member) => {
                let path = &self.p.types.variants[*variant].1;
                quote!(match #whole.any() {
                    #path { #member: #field, .. } if true => __vdsl::Type::of_value(#field),
                    _ => __vdsl::Type::NEW,
                })
            }
            Key::Optional(k) => {
                let k = syn::Index::from(*k);
                quote!(__vdsl::optional_parts(#whole).#k)
            }
        }
    }

    /// For the types that only a place or the signature has. It needs no other witness.
    pub(super) fn first_ties(&self) -> TokenStream {
        let ties = self.p.types.inferred().filter_map(|(ty, anchor)| match anchor {
            Anchor::Measured(k) => Some(self.tie(ty, type_of(&self.p.measured[k].1), self.span_of(ty))),
            Anchor::Written(k) => {
                let written = &self.p.types.written[k];
                Some(self.tie(ty, quote!(__vdsl::Type::<#written>::NEW), self.span_of(ty)))
            }
            _ => None,
        });
        never_run(ties.collect())
    }

    /// For all other types. The ways of the `receivers` are tied where their methods are looked up.
    pub(super) fn ties(&self, receivers: &[Ty]) -> TokenStream {
        let (types, mut code, mut tied) = (&self.p.types, TokenStream::new(), Vec::new());
        for containment @ &Containment { part, span, .. } in &types.containments {
            if types.anchor(part) == Anchor::Contained && !tied.contains(&types.root(part)) {
                tied.push(types.root(part));
                code.extend(self.tie(part, self.part_type(containment), span));
            }
        }
        for (ty, _) in types.inferred().filter(|&(ty, _)| self.has_way(ty) && !receivers.contains(&ty)) {
            let (held, bare) = (self.held(ty), self.bare(ty));
            let way = match self.level(ty) {
                Level::Moved => quote!(#bare.__vdsl_moved().__vdsl_or_copied()),
                Level::Opened => quote!(#bare.__vdsl_opened().__vdsl_or_copied()),
                Level::Initialised => quote!(#bare.__vdsl_initialised()),
                _ => quote!(#bare.__vdsl_opened()),
            };
            code.extend(quote!(#held.is_like(#way);));
        }
        for (ty, anchor) in types.inferred() {
            if let Anchor::LeafOf(whole) = anchor {
                let (witness, whole) = (
                    self.witness(ty),
                    if self.level(whole) == Level::Unheld { self.witness(Ty::U8) } else { self.held(whole) },
                );
                code.extend(quote!(#witness.is_like(#whole.leaf_type());));
            }
        }
        for ty in self.arrays() {
            let (array, bare) = (hidden("array", ty.0), self.bare(ty));
            code.extend(quote!(#array.is_like(#bare.__vdsl_if_array());));
        }
        code.extend(self.checks.then(|| self.type_checks()));
        never_run(code)
    }

    fn type_checks(&self) -> TokenStream {
        let (types, arrays, mut code) = (&self.p.types, self.arrays(), TokenStream::new());
        for (ty, _) in types.inferred() {
            let (span, held, array) = (self.span_of(ty), self.held(ty), hidden("array", ty.0));
            let own = Ident::new("__checked", span);
            let check = match self.level(ty) {
                _ if !self.has_way(ty) => continue,
                Level::Numbers if arrays.contains(&ty) => checked(quote!(__vdsl::is_numbers), quote!(#array), span),
                Level::Numbers => quote_spanned!(span=> match #held { #own => #own.__vdsl_is_held() }),
                _ => quote_spanned!(span=> match #held { #own => #own.__vdsl_is_movable() }),
            };
            code.extend(quote!(#check;));
        }
        for &ty in &arrays {
            let check = checked(quote!(__vdsl::array_length), self.bare(ty), self.span_of(ty));
            code.extend(quote!(#check;));
        }
        for Containment { whole, key, span, .. } in
            types.containments.iter().filter(|own| self.level(own.whole) != Level::Unheld)
        {
            if let Key::Field(member) = key {
                let (owner, probe) = (self.bare(*whole), super::proofs::field_probe(member, *span));
                code.extend(quote!(#owner #probe;));
            }
        }
        for proof in &self.p.proofs {
            if let &Proof::Ordinal(ty, check, span) = proof
                && self.has_way(ty)
            {
                let check = quote::format_ident!("{check}");
                let check = checked(quote!(__vdsl::#check), self.bare(ty), span);
                code.extend(quote!(#check;));
            }
        }
        code
    }
}
