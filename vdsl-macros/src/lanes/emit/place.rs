//! Places outside the loop, as code in the user's scope.

use super::{hidden, name};
use crate::lanes::ir::Id;
use crate::lanes::ir::place::{Place, Projection, RootKind};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// What to do instead of going on along a path.
pub struct Otherwise<'a> {
    /// If an index is out of bounds.
    pub missing: &'a TokenStream,
    /// If going on would force a `LazyLock`.
    pub unforced: &'a TokenStream,
}

/// Follows a path with checked indexing. Gives the statements that do, and the place that they end at.
pub fn walk(
    root: TokenStream,
    path: &[Projection],
    index: &mut dyn FnMut(Id) -> TokenStream,
    mutable: bool,
    Otherwise { missing, unforced }: Otherwise,
    span: Span,
) -> (TokenStream, TokenStream) {
    let (mut statements, mut place, element) = (TokenStream::new(), root, hidden("element", 0));
    for step in path {
        place = match step {
            Projection::Field(member) => quote_spanned!(span=> #place.#member),
            Projection::Deref => {
                let is_ready = quote_spanned!(span=> __vdsl::pointers::is_ready(&#place));
                statements.extend(quote!(if !#is_ready { #unforced }));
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
        };
    }
    (statements, place)
}

/// Whether the root is let through as a `LazyLock` whose field is taken. Anything else would have to be borrowed whole
/// to find out, so its fields are refused.
pub fn may_be_lazy(place: &Place) -> bool {
    let is_written = |ty: &syn::Type| ty.to_token_stream().to_string().contains("LazyLock");
    matches!(place.path.first(), Some(Projection::Field(_)))
        && (place.root.kind.is_in_capitals() || place.root.written_type.as_ref().is_some_and(is_written))
}

/// Whether a reference is to anything but a `LazyLock` that has not been forced.
pub fn is_forced(reference: &TokenStream) -> TokenStream {
    quote!(__vdsl::Type::of(#reference).__vdsl_is_forced(#reference))
}

/// As [`walk`], from a place's root.
pub fn walk_place(place: &Place, mutable: bool, otherwise: Otherwise) -> (TokenStream, TokenStream) {
    let (root, unforced) = (&place.root.tokens, otherwise.unforced);
    let is_forced = may_be_lazy(place).then(|| is_forced(&quote!(&#root))).into_iter();
    let index = &mut |id| name(id).into_token_stream();
    let (statements, tokens) = walk(root.clone(), &place.path, index, mutable, otherwise, place.span());
    (quote!(#(if !#is_forced { #unforced })* #statements), tokens)
}

/// Calls a method of the runtime's `Borrowed`, given a reference to a sequence.
pub fn of_sequence(reference: TokenStream, method: &str, span: Span) -> TokenStream {
    let method = proc_macro2::Ident::new(method, span);
    // With the user's own span, rustc would put a useless suggestion in place of the notes.
    quote_spanned!(crate::lanes::chains::quiet(span)=> match #reference { __given => __vdsl::sequence(__given).#method() })
}

/// A sequence as a slice, which is empty if the sequence has not been forced.
pub fn items(place: &TokenStream, mutable: bool, span: Span) -> TokenStream {
    if !mutable {
        return of_sequence(quote!(&#place), "items", span);
    }
    // Indexing reborrows whatever holds the slice, which a function cannot; `all` keeps out a user's `IndexMut`.
    let (all, index) = (of_sequence(quote!(&#place), "all", span), hidden("all", 0));
    quote!(match #all {
        ::core::option::Option::Some(#index) => #index.of(&mut #place[#index.range()]),
        ::core::option::Option::None => &mut [],
    })
}

/// A reference to the value at the end of a path. If that is a field, which may not be aligned, it is to a copy.
pub fn borrowed(tokens: &TokenStream, path: &[Projection], span: Span) -> TokenStream {
    match path.last() {
        Some(Projection::Field(_)) => quote_spanned!(span=> &#tokens.__vdsl_take()),
        _ => quote_spanned!(span=> &#tokens),
    }
}

/// A place of the same type, for code that never runs or has no indices.
pub fn unindexed(place: &Place) -> TokenStream {
    let span = place.span();
    place.path.iter().fold(place.root.tokens.clone(), |tokens, step| match step {
        Projection::Field(member) => quote_spanned!(span=> #tokens.#member),
        Projection::Deref => quote!((*#tokens)),
        Projection::Index(_) => quote!(#tokens[__vdsl::length::<()>(&[])]),
    })
}

/// The witness of a place's type, for code that never runs.
pub fn type_of(place: &Place) -> TokenStream {
    // A field may not be aligned, and a constant has no address.
    let has_field = place.path.iter().any(|step| matches!(step, Projection::Field(_)));
    let (raw, tokens) =
        ((has_field && place.root.kind == RootKind::Variable).then(|| quote!(raw const)), unindexed(place));
    quote!(__vdsl::Type::of(&#raw #tokens))
}

/// `with(place)`, or its type's default if the place cannot be reached.
pub fn with_place(place: &Place, mutable: bool, with: &dyn Fn(TokenStream) -> TokenStream) -> TokenStream {
    let label = syn::Lifetime::new("'__place", Span::mixed_site());
    let missing = &quote!(break #label ::core::default::Default::default());
    let (statements, tokens) = walk_place(place, mutable, Otherwise { missing, unforced: missing });
    let result = with(tokens);
    if statements.is_empty() { result } else { quote!(#label: { #statements #result }) }
}
