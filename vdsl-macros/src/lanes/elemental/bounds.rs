//! The bounds that a vector form needs beyond the user's. A type parameter whose values are in lanes must be a lane
//! value, and the operators that it is bounded by must be elemental.

use super::function::inputs;
use super::standard;
use crate::context::Context;
use crate::lanes::ir::place::mutability;
use crate::syntax::mentions;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, Signature, Type, TypeParamBound, WherePredicate};

/// The types in a signature whose values are surely in lanes.
pub fn by_value(signature: &Signature) -> TokenStream {
    let types = inputs(signature).into_iter().map(|(_, ty, _)| ty).filter(|ty| mutability(ty) != Some(false));
    types.map(|ty| ty.into_token_stream()).chain([signature.output.to_token_stream()]).collect()
}

pub fn has_self(types: &TokenStream) -> bool {
    mentions(types, &Ident::new("Self", Span::call_site()))
}

/// The `where` clause of a function's twin. `owner` is its `impl`, if that may get further bounds.
pub fn of_function(cx: &Context, signature: &Signature, owner: Option<(&Generics, &Type)>) -> TokenStream {
    let mut held = by_value(signature);
    held.extend(owner.filter(|_| has_self(&held)).map(|(_, ty)| ty.to_token_stream()));
    let scopes: Vec<&Generics> = [&signature.generics].into_iter().chain(owner.map(|(generics, _)| generics)).collect();
    let (own, implied) =
        (signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates), implied(cx, &scopes, &held));
    quote!(where #(#own,)* #implied)
}

/// Predicates for the type parameters, of which those that `held` mentions are in lanes.
pub fn implied(cx: &Context, scopes: &[&Generics], held: &TokenStream) -> TokenStream {
    let (private, mut predicates) = (cx.private(Span::call_site()), TokenStream::new());
    for syn::TypeParam { ident, bounds, .. } in scopes.iter().flat_map(|generics| generics.type_params()) {
        let clauses = scopes.iter().flat_map(|generics| &generics.where_clause).flat_map(|clause| &clause.predicates);
        let later = clauses.filter_map(|predicate| match predicate {
            WherePredicate::Type(own) if *ident == own.bounded_ty.to_token_stream().to_string() => Some(&own.bounds),
            _ => None,
        });
        let traits = bounds.iter().chain(later.flatten());
        let traits: Vec<_> = traits
            .filter_map(|bound| if let TypeParamBound::Trait(own) = bound { own.path.segments.last() } else { None })
            .collect();
        if traits.iter().any(|own| ["Float", "Int", "Element"].iter().any(|name| own.ident == name)) {
            continue;
        }
        let twins: Vec<_> = traits.iter().filter_map(|own| standard::twin_bound(&private, own)).collect();
        if !twins.is_empty() || mentions(held, ident) {
            predicates.extend(quote!(#ident: #private::Numbers #(+ #twins)*,));
        }
    }
    predicates
}
