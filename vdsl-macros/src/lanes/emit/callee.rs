//! Prepares the vector forms of the elemental functions that a loop calls.

use super::place::{Otherwise, borrowed, is_forced, items, type_of, walk_place};
use super::proofs::{never_run, pointee};
use super::{Captures, Emitter, hidden, name};
use crate::lanes::ir::flow::Given;
use crate::lanes::ir::*;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

impl Emitter<'_> {
    /// The statement goes before the slices are borrowed, since an argument may be read from beside one.
    pub(super) fn capture_callee(&self, k: usize, callee: &Callee, captures: &mut Captures) -> TokenStream {
        let (variable, form, prepared) = (hidden("callee", k), hidden("F", k), self.prepare(callee));
        captures.generics.push(quote!(#form: __vdsl::Elemental));
        let option = quote!(::core::option::Option<#form>);
        let coercions =
            never_run(callee.arguments.iter().filter_map(|argument| self.coercion_check(argument)).collect());
        if !self.p.prepares_late(callee) {
            captures.add(variable.clone(), &variable, option);
            return quote!(let #variable = #prepared; #coercions);
        }
        let (closure, indices) = (hidden("Prepare", k), callee.indices.iter().map(|&index| name(index)));
        let capture = self.is_elemental().then(|| quote!(move));
        let types = callee.indices.iter().map(|_| quote!(usize));
        captures.generics.push(quote!(#closure: ::core::ops::Fn(#(#types),*) -> #option));
        captures.add(variable.clone(), &variable, closure.into_token_stream());
        quote!(let #variable = __vdsl::plain::typed(#[inline(always)] #capture |#(#indices: ::core::primitive::usize),*| #prepared); #coercions)
    }

    /// The vector form, unless an argument cannot be reached. The function's name as a type is its own if it is
    /// elemental, and else the outer import, whose `prepare` carries the error.
    fn prepare(&self, callee: &Callee) -> TokenStream {
        let label = syn::Lifetime::new("'__callee", Span::mixed_site());
        let missing = quote!(break #label <::core::option::Option<_> as ::core::default::Default>::default());
        let arguments = callee.arguments.iter().map(|argument| self.argument(argument, &missing));
        let mut path = callee.path.clone();
        let (generics, span) =
            path.segments.iter_mut().last().map_or((syn::PathArguments::None, Span::call_site()), |last| {
                (std::mem::take(&mut last.arguments), last.ident.span())
            });
        let (arguments, function) = (quote_spanned!(span=> (#(#arguments,)*)), self.witness(callee.function));
        // The glob keeps a name that a macro has defined from being ambiguous beside one that the user's glob imports.
        let (own, callee) = (
            path.get_ident().map(|_| {
                quote!(
                    use self::*;
                )
            }),
            hidden("function", 0),
        );
        quote!(#label: {
            let #callee = { use __vdsl::NotElemental as __Callee; { #own use #path as __Callee; || __Callee {} } };
            __vdsl::if_named(#callee().name(), #function, #callee().prepare #generics(#arguments))
        })
    }

    /// It goes through its witness as the scalar form's argument does, so that a mismatch is one error for both.
    fn argument(&self, argument: &Prepared, missing: &TokenStream) -> TokenStream {
        let (like, span) = (self.witness(argument.ty), argument.tokens.span());
        let Some((given, place)) = argument.given.as_ref().and_then(|given| Some((given, given.place()?))) else {
            let whole = Ident::new("__whole", span);
            let zeros = quote_spanned!(span=> __vdsl::zero_like(#whole));
            return if argument.given.is_some() {
                argument.tokens.clone()
            } else {
                quote!({ let #whole = #like; #zeros })
            };
        };
        let (mut statements, tokens) = walk_place(place, false, Otherwise { missing, unforced: missing });
        let is_forced = is_forced(&borrowed(&tokens, &place.path, span));
        statements.extend(quote!(if !#is_forced { #missing }));
        let value = match *given {
            Given::Moved(_)
                if place.indices().is_empty() || !matches!(place.path.last(), Some(place::Projection::Index(_))) =>
            {
                tokens
            }
            Given::Moved(_) => quote_spanned!(span=> __vdsl::pass(#like, &#tokens)),
            Given::View(_, start, len) => {
                let (slice, start, len, part) =
                    (items(&tokens, false, span), name(start), name(len), hidden("view", 0));
                let view = quote!(__vdsl::view(#slice, #start, #len));
                statements.extend(quote!(let ::core::option::Option::Some(#part) = #view else { #missing };));
                part.into_token_stream()
            }
            _ => quote_spanned!(span=> &#tokens),
        };
        let value = quote_spanned!(span=> __vdsl::Type::is(#like, #value));
        quote!({ #statements #value })
    }

    /// The check that no `Deref` of the user's makes the argument fit.
    fn coercion_check(&self, argument: &Prepared) -> Option<TokenStream> {
        let (Given::Moved(place) | Given::Borrowed(place)) = argument.given.as_ref()? else { return None };
        let (from, to) = (pointee(type_of(place), true), pointee(self.witness(argument.ty), true));
        let (span, parameter) = (argument.tokens.span(), Ident::new("__parameter", argument.tokens.span()));
        Some(quote_spanned!(span=> let #parameter = #to; #from.__vdsl_coerces_to(#parameter);))
    }
}
