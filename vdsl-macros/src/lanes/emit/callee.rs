//! Prepares the vector forms of the elemental functions that a loop calls.

use super::method::Twin;
use super::place::{Otherwise, borrowed, is_forced, items, type_of, walk_place};
use super::proofs::{never_run, pointee};
use super::{Captures, Emitter, hidden, name};
use crate::lanes::ir::flow::{Given, Target};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

/// How an argument that is in lanes is passed.
pub fn kind(argument: &Prepared) -> TokenStream {
    let kind = Ident::new(if argument.is_lent { "Lent" } else { "InLanes" }, argument.tokens.span());
    quote_spanned!(kind.span()=> __vdsl::#kind)
}

/// The witness of what a function returns in the scalar form.
fn output(function: &TokenStream, callee: &Callee) -> TokenStream {
    let (witness, arguments) = (hidden("output", 0), callee.arguments.iter().map(|_| quote!(__vdsl::proofs::any())));
    let call = super::scalar::as_returning(quote!(#function.any()(#(#arguments),*)));
    let tie = never_run(quote!(let _ = #witness.is(#call);));
    quote!({ let #witness = __vdsl::Type::NEW; #tie #witness })
}

impl Emitter<'_> {
    /// The statement that makes a call's form, and the checks of its arguments. A method adds to `receivers` the type
    /// whose way it ties.
    pub(super) fn capture_callee(
        &self,
        k: usize,
        callee: &Callee,
        receivers: &mut Vec<Ty>,
        captures: &mut Captures,
    ) -> (TokenStream, TokenStream) {
        let (variable, form, prepared) = (hidden("callee", k), hidden("F", k), self.prepare(callee, receivers));
        captures.generics.push(quote!(#form: __vdsl::Elemental));
        let is_operator = matches!(callee.target, Target::Operator(..) | Target::Compare(..) | Target::Clone(_));
        let arguments = callee.arguments.iter().skip(matches!(callee.target, Target::Method(..)) as usize);
        let checks = arguments.filter(|_| self.checks && !is_operator).map(|argument| self.coercion_check(argument));
        let checks = never_run(checks.collect());
        if !self.p.prepares_late(callee) {
            captures.add(variable.clone(), &variable, form.into_token_stream());
            return (quote!(let #variable = #prepared;), checks);
        }
        let (closure, indices) = (hidden("Prepare", k), callee.indices.iter().map(|&index| name(index)));
        let capture = self.is_elemental().then(|| quote!(move));
        let types = callee.indices.iter().map(|_| quote!(usize));
        captures.generics.push(quote!(#closure: ::core::ops::Fn(#(#types),*) -> #form));
        captures.add(variable.clone(), &variable, closure.into_token_stream());
        (
            quote!(let #variable = __vdsl::plain::typed(#[inline(always)] #capture |#(#indices: ::core::primitive::usize),*| #prepared);),
            checks,
        )
    }

    /// The vector form. With an argument that all lanes share, it is made at once, unless that cannot be reached.
    fn prepare(&self, callee: &Callee, receivers: &mut Vec<Ty>) -> TokenStream {
        let label = syn::Lifetime::new("'__callee", Span::mixed_site());
        let missing = &quote!(break #label <::core::option::Option<_> as ::core::default::Default>::default());
        let is_given = callee.arguments.iter().any(|argument| argument.given.is_some());
        let forced = |form: TokenStream| if is_given { quote!(__vdsl::Elemental::forced(#form)) } else { form };
        let arguments = |span: Span| {
            let arguments = callee.arguments.iter().skip(matches!(callee.target, Target::Method(..)) as usize);
            let arguments = arguments.map(|argument| self.passed(argument, missing));
            quote_spanned!(span=> (#(#arguments,)*))
        };
        let form = match &callee.target {
            Target::Function(path, function) => {
                let (mut path, function, value) = (path.clone(), self.witness(*function), hidden("function", 0));
                let (generics, span) =
                    path.segments.iter_mut().last().map_or((syn::PathArguments::None, Span::call_site()), |last| {
                        (std::mem::take(&mut last.arguments), last.ident.span())
                    });
                // The glob keeps a name that a macro has defined from being ambiguous beside one that the user's glob imports.
                let (own, arguments) = (
                    path.get_ident().map(|_| {
                        quote!(
                            use self::*;
                        )
                    }),
                    arguments(span),
                );
                let output = output(&function, callee);
                let form = forced(quote!(#value().__vdsl_of(#function).prepare #generics(#arguments, #output)));
                // The function's name as a type is its own if it is elemental, and else the outer import, whose
                // `prepare` carries the error.
                return quote!(#label: {
                    let #value = { use __vdsl::Builtin as __Callee; { #own use #path as __Callee; || __Callee {} } };
                    __vdsl::if_named(#value().name(), #function, #form)
                });
            }
            Target::Associated(path, function) => {
                let mut twin = path.clone();
                twin.path
                    .segments
                    .iter_mut()
                    .last()
                    .into_iter()
                    .for_each(|last| last.ident = Twin::Function.of(&last.ident));
                let arguments = arguments(path.span());
                let output = output(&self.witness(*function), callee);
                forced(quote!(#twin(#arguments, #output)))
            }
            Target::Method(name, ..) => forced(self.method_form(callee, arguments(name.span()), missing, receivers)),
            _ => self.operator_form(callee),
        };
        if is_given { quote!(#label: { ::core::option::Option::Some(#form) }) } else { form }
    }

    fn operator_form(&self, callee: &Callee) -> TokenStream {
        let operands: Vec<Ty> = callee.arguments.iter().filter_map(|argument| argument.held).collect();
        let (mut pair, span, method) = match &callee.target {
            Target::Operator(name, [a, b], span) => {
                let (name, left) = (
                    Ident::new(name, Span::call_site()),
                    if name.ends_with("Assign") { self.bare(*a) } else { self.witness(*a) },
                );
                let (right, number) = (self.witness(*b), quote!({ __vdsl::traits_of_std::#name }));
                (
                    quote!(__vdsl::pair(#left, #right)),
                    *span,
                    quote_spanned!(*span=> applying::<#number>().__vdsl_operator),
                )
            }
            &Target::Compare(op, swapped, span) => {
                let (orders, beyond) = (op != Compare::Eq, if swapped { 4u8 } else { 1 });
                let holds = beyond * orders as u8 + 2 * (op != Compare::Lt) as u8;
                let (left, right) = (self.held(operands[0]), self.held(operands[1]));
                (quote!(__vdsl::pair(#left, #right)), span, quote_spanned!(span=> __vdsl_compare::<#orders, #holds>))
            }
            other => {
                let (span, held) =
                    (if let Target::Clone(span) = other { *span } else { Span::call_site() }, self.held(operands[0]));
                (quote!(__vdsl::pair(#held, #held)), span, quote_spanned!(span=> __vdsl_clone))
            }
        };
        for held in operands.iter().filter(|&&ty| self.has_way(ty)).map(|&ty| self.held(ty)) {
            pair = quote!(#held.__vdsl_if_held(#pair));
        }
        quote_spanned!(span=> #pair.#method())
    }

    /// An argument as the runtime's `Passed`.
    fn passed(&self, argument: &Prepared, missing: &TokenStream) -> TokenStream {
        let (like, span) = (self.witness(argument.ty), argument.tokens.span());
        match argument.given {
            Some(_) => {
                let value = self.argument(argument, &like, missing);
                quote_spanned!(span=> __vdsl::shared(#value))
            }
            None => {
                let kind = kind(argument);
                quote_spanned!(span=> __vdsl::in_lanes(#like, #kind))
            }
        }
    }

    /// It goes through its witness as the scalar form's argument does, so that a mismatch is one error for both.
    pub(super) fn argument(&self, argument: &Prepared, like: &TokenStream, missing: &TokenStream) -> TokenStream {
        let Some((given, place)) = argument.given.as_ref().and_then(|given| Some((given, given.place()?))) else {
            let tokens = &argument.tokens;
            return quote!(#tokens);
        };
        let span = argument.tokens.span();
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

    /// The check that no `Deref` of the user's makes the argument fit, and that one in lanes is no slice.
    fn coercion_check(&self, argument: &Prepared) -> TokenStream {
        let (span, to) = (argument.tokens.span(), pointee(self.witness(argument.ty), true));
        let from = match (&argument.given, argument.held) {
            (Some(Given::Moved(place) | Given::Borrowed(place)), _) => Some(type_of(place)),
            (None, Some(ty)) if self.is_whole(ty) => Some(self.witness(ty)),
            _ => None,
        };
        let (parameter, from) = (Ident::new("__parameter", span), from.map(|from| pointee(from, true)).into_iter());
        let is_sized = argument.given.is_none().then(|| quote_spanned!(span=> __vdsl::is_passable(#parameter);));
        quote_spanned!(span=> let #parameter = #to; #(#from.__vdsl_coerces_to(#parameter);)* #is_sized)
    }
}
