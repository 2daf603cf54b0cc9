//! Places outside the loop, as code in the user's scope.

use super::{hidden, name};
use crate::lanes::ir::Id;
use crate::lanes::ir::place::{Place, Projection};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// Follows a path with checked indexing. Gives the statements that do, and the place that they end at.
pub fn walk(
    root: TokenStream,
    path: &[Projection],
    index: &mut dyn FnMut(Id) -> TokenStream,
    mutable: bool,
    missing: &TokenStream,
    span: Span,
) -> (TokenStream, TokenStream) {
    let (mut statements, mut place, element) = (TokenStream::new(), root, hidden("element", 0));
    for step in path {
        place = match step {
            Projection::Field(member) => quote_spanned!(span=> #place.#member),
            Projection::Deref => {
                statements.extend(quote_spanned!(span=> __vdsl::pointer(&#place);));
                quote!((*#place))
            }
            Projection::Index(id) => {
                let (index, slice) = (index(*id), items(&place, mutable, span));
                let get = if mutable { quote!(element_mut) } else { quote!(element) };
                statements.extend(quote! {
                    let ::core::option::Option::Some(#element) = __vdsl::#get(#slice, #index) else { #missing };
                });
                quote!((*#element))
            }
            Projection::Leaf(k) => {
                let leaf = leaf_tokens(&place, *k, mutable, span);
                statements.extend(quote!(let ::core::option::Option::Some(#element) = #leaf else { #missing };));
                quote!((*#element))
            }
        };
    }
    (statements, place)
}

pub fn items(place: &TokenStream, mutable: bool, span: Span) -> TokenStream {
    let shared = quote_spanned!(span=> __vdsl::items(&#place));
    // Indexing reborrows whatever holds the slice, which a function cannot; `items` keeps out a user's `IndexMut`.
    if mutable { quote!({ let _ = #shared; &mut #place[..] }) } else { shared }
}

/// A reference to a leaf of a value, in an `Option`. The runtime gives them four at a time.
pub fn leaf_tokens(whole: &TokenStream, k: usize, mutable: bool, span: Span) -> TokenStream {
    let (first, position) = (k / 4 * 4, syn::Index::from(k % 4));
    // rustc reports a wrong type at the argument, and only once if that is always the same token.
    let argument = proc_macro2::Ident::new("__whole", span);
    if mutable {
        quote!((match &mut #whole { #argument => __vdsl::leaves_mut(#argument, #first).#position }))
    } else {
        quote!((match &#whole { #argument => __vdsl::leaves(#argument, #first).#position }))
    }
}

/// A place with plain indexing, for code that never runs, or whose indices have been checked.
pub fn unchecked_place(place: &Place, index: &mut dyn FnMut(Id) -> TokenStream) -> TokenStream {
    let span = place.span();
    place.path.iter().fold(place.root.tokens.clone(), |tokens, step| match step {
        Projection::Field(member) => quote_spanned!(span=> #tokens.#member),
        Projection::Deref => quote!((*#tokens)),
        Projection::Index(id) => {
            let index = index(*id);
            quote!(#tokens[#index])
        }
        Projection::Leaf(k) => {
            let leaf = leaf_tokens(&tokens, *k, false, span);
            quote!((*#leaf.unwrap()))
        }
    })
}

/// `with(place)`, or its type's default if an index is out of bounds.
pub fn with_place(place: &Place, mutable: bool, with: &dyn Fn(TokenStream) -> TokenStream) -> TokenStream {
    let label = syn::Lifetime::new("'__place", Span::mixed_site());
    let missing = quote!(break #label ::core::default::Default::default());
    let (statements, tokens) = walk(
        place.root.tokens.clone(),
        &place.path,
        &mut |id| name(id).into_token_stream(),
        mutable,
        &missing,
        place.span(),
    );
    let result = with(tokens);
    if statements.is_empty() { result } else { quote!(#label: { #statements #result }) }
}
