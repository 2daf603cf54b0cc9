//! The checks with which rustc confirms what the passes have assumed.

use super::Emitter;
use super::place::{may_be_lazy, type_of, unindexed};
use crate::lanes::costs::UNSEEN_UNROLLED;
use crate::lanes::ir::flow::Proof;
use crate::lanes::ir::place::{Place, Projection, RootKind, member_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

/// The check that a field is its owner's own. See the runtime's `pointers`.
pub struct FieldCheck {
    /// The owner's witness.
    pub owner: TokenStream,
    /// The method call that checks such a witness.
    pub probe: TokenStream,
    /// The hygienic name of the one variable that `owner` needs, if it borrows no slice of the loop's.
    pub variable: Option<String>,
}

/// Puts statements where the borrow checker does not look. A closure around them still captures what they name.
pub fn never_run(statements: TokenStream) -> TokenStream {
    if statements.is_empty() {
        return statements;
    }
    let never = super::hidden("never", 0);
    quote!(if false { let #never = __vdsl::Type::NEW; #never.any(); __vdsl::proofs::is_never(#never); #statements })
}

/// The witness of what a type's references and smart pointers lead to.
pub fn pointee(witness: TokenStream, may_be_lazy: bool) -> TokenStream {
    let lazy = may_be_lazy.then(|| quote!(.__vdsl_lazy()));
    quote!(#witness #lazy.__vdsl_pointee().__vdsl_pointee().__vdsl_pointee().__vdsl_pointee())
}

/// The method call on an owner's witness that checks that a field is its own.
pub fn field_probe(member: &syn::Member, span: Span) -> TokenStream {
    // The closure is the macro's own, whose edition captures by field. In a tuple, rustc does not offer to call it.
    let reference = super::hidden("owner", 0);
    let mention = quote_spanned!(span=> (*#reference).#member);
    quote_spanned!(Span::mixed_site().located_at(span)=> .__vdsl_has_field(|#reference| (move || { let _ = #mention; },)))
}

/// The other name that a vector has for a lane.
fn alias(field: &str) -> Option<&'static str> {
    ["r", "g", "b", "a"].into_iter().zip(["x", "y", "z", "w"]).find(|(own, _)| *own == field).map(|(_, other)| other)
}

impl Emitter<'_> {
    /// The conditions on constants need not hold if `is_unused` does.
    pub fn proofs(&self, is_unused: Option<&TokenStream>) -> TokenStream {
        let (mut code, mut dead) = (TokenStream::new(), TokenStream::new());
        let assertion = |holds: &TokenStream, message: &str, span: Span| {
            // As the macro's own code, the casts are not linted.
            let (span, is_unused) = (Span::mixed_site().located_at(span), is_unused.iter());
            quote_spanned!(span=> const { ::core::assert!(#(#is_unused ||)* #holds, #message) };)
        };
        for proof in &self.p.proofs {
            match proof {
                Proof::Code(statement) => code.extend(statement.clone()),
                Proof::Constant(holds, message, span) => code.extend(assertion(holds, message, *span)),
                Proof::Unrolled(holds, span) => {
                    let message =
                        format!("this inner loop has to be unrolled, which it can be at most {UNSEEN_UNROLLED} times");
                    code.extend(assertion(holds, &message, *span))
                }
                Proof::Field(_) => {}
                Proof::Shape(place, pattern) => {
                    let place = unindexed(place);
                    dead.extend(quote!(let #pattern = #place;));
                }
                Proof::Short(ty, copies, span) => {
                    let witness = self.witness(*ty);
                    code.extend(quote_spanned!(*span=> __vdsl::at_most::<#copies, _>(#witness);));
                }
                Proof::Ordinal(..) => {}
                Proof::Integer(ty, check, span) => {
                    let (witness, check, sample) =
                        (self.witness(*ty), Ident::new(check, *span), Ident::new("__sample", *span));
                    code.extend(quote_spanned!(*span=> let #sample = #witness.zero(); __vdsl::plain::#check(#sample);));
                }
            }
        }
        code.extend(never_run(dead));
        code
    }

    pub fn field_checks(&self) -> Vec<FieldCheck> {
        let fields: Vec<&Place> = self
            .p
            .proofs
            .iter()
            .filter_map(|proof| if let Proof::Field(place) = proof { Some(place) } else { None })
            .collect();
        let checks = fields.iter().filter_map(|place| {
            let (Projection::Field(member), path) = place.path.split_last()? else { return None };
            let owner = place.prefix(path.len());
            let twin = alias(&member_name(member)).map(|other| format!("{}.{other}", owner.origin()));
            let (span, mut probe) = (Span::mixed_site().located_at(place.span()), field_probe(member, place.span()));
            if fields.iter().any(|other| Some(other.origin()) == twin)
                && self.p.written().any(|written| written.may_meet(&owner))
            {
                probe = quote_spanned!(span=> .__vdsl_has_alias(()));
            }
            let is_variable = place.root.kind == RootKind::Variable && owner.indices().is_empty();
            let owner = pointee(type_of(&owner), path.is_empty() && may_be_lazy(place));
            Some(FieldCheck { owner, probe, variable: is_variable.then(|| place.root.name.clone()) })
        });
        checks.collect()
    }
}
