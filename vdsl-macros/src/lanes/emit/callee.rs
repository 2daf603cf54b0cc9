//! Prepares the vector forms of the elemental functions that a loop calls.

use super::place::{items, walk};
use super::{Captures, Emitter, hidden, name};
use crate::lanes::ir::place::Place;
use crate::lanes::ir::*;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

impl Emitter<'_> {
    /// The statement goes before the slices are borrowed, since an argument may be read from beside one.
    pub(super) fn capture_callee(&self, k: usize, callee: &Callee, captures: &mut Captures) -> TokenStream {
        let (variable, form, prepared) = (hidden("callee", k), hidden("F", k), self.prepare(callee));
        captures.generics.push(quote!(#form: __vdsl::Elemental));
        let option = quote!(::core::option::Option<#form>);
        if !self.p.prepares_late(callee) {
            captures.add(variable.clone(), &variable, option);
            return quote!(let #variable = #prepared;);
        }
        let (closure, indices) = (hidden("Prepare", k), callee.indices.iter().map(|&index| name(index)));
        let types = callee.indices.iter().map(|_| quote!(usize));
        captures.generics.push(quote!(#closure: ::core::ops::Fn(#(#types),*) -> #option));
        captures.add(variable.clone(), &variable, closure.into_token_stream());
        quote!(let #variable = __vdsl::plain::typed(#[inline(always)] |#(#indices: usize),*| #prepared);)
    }

    /// The vector form, unless an index is out of bounds. The function's name as a type is its own if it is elemental,
    /// and else the outer import, whose `prepare` carries the error.
    fn prepare(&self, callee: &Callee) -> TokenStream {
        let label = syn::Lifetime::new("'__callee", Span::mixed_site());
        let missing = quote!(break #label ::core::option::Option::default());
        let arguments = callee.arguments.iter().map(|argument| self.argument(argument, &missing));
        let mut path = callee.path.clone();
        let (generics, span) =
            path.segments.iter_mut().last().map_or((syn::PathArguments::None, Span::call_site()), |last| {
                (std::mem::take(&mut last.arguments), last.ident.span())
            });
        let (arguments, function) = (quote_spanned!(span=> (#(#arguments,)*)), hidden("like", callee.function));
        quote!(#label: {
            use __vdsl::NotElemental as __Callee;
            {
                use #path as __Callee;
                __vdsl::if_named(__Callee::name(), #function, __Callee::prepare #generics(#arguments))
            }
        })
    }

    fn argument(&self, argument: &Prepared, missing: &TokenStream) -> TokenStream {
        match argument {
            Prepared::Constant(tokens) => tokens.clone(),
            Prepared::Given(place, how, like) => given(place, how, hidden("like", *like), missing),
            Prepared::Zeros(like) => {
                let like = hidden("like", *like);
                quote!(__vdsl::zero_like(#like))
            }
            Prepared::Sample(Built { tokens, leaves }) => {
                let (names, zeros) = ((0..leaves.len()).map(leaf_name), leaves.iter().map(|&ty| self.witness(ty)));
                quote!({ #(let #names = #zeros.zero();)* #tokens })
            }
        }
    }
}

/// It goes through its witness as the scalar form's argument does, so that a mismatch is one error for both.
fn given(place: &Place, how: &Given, like: Ident, missing: &TokenStream) -> TokenStream {
    let (index, span) = (&mut |id| name(id).into_token_stream(), place.span());
    let (mut statements, tokens) = walk(place.root.tokens.clone(), &place.path, index, false, missing, span);
    let (value, span) = match *how {
        Given::Moved => (tokens, span),
        Given::Borrowed(span) => (quote_spanned!(span=> &#tokens), span),
        Given::Item => (quote_spanned!(span=> __vdsl::pass(#like, &#tokens)), span),
        Given::View(start, len) => {
            let (slice, start, len, part) = (items(&tokens, false, span), name(start), name(len), hidden("view", 0));
            let view = quote!(__vdsl::view(#slice, #start, #len));
            statements.extend(quote!(let ::core::option::Option::Some(#part) = #view else { #missing };));
            (part.into_token_stream(), span)
        }
    };
    let value = quote_spanned!(span=> __vdsl::Type::is(#like, #value));
    if statements.is_empty() { value } else { quote!({ #statements #value }) }
}
