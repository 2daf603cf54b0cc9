//! What an item expands to for clippy and for an editor, which read code and never run it.
//!
//! They get the function as it is written, so that they say the same of it as they would without the attribute. Only
//! explicit vectors, which are no plain Rust, are still rewritten.

use crate::context::{Context, Host};
use crate::kernel::in_place;
use crate::{fragments, native, vectors};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::ItemFn;

pub fn kernel(cx: &Context, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else { return item };
    fragments::parenthesise(&mut function.block);
    // The expansion for the compiler has reported any error.
    let has_vectors = vectors::lower(cx, &function.sig, &mut function.block).has_vectors;
    if !has_vectors && !native::is_used(item.clone()) {
        return item;
    }
    in_place(cx, &function)
}

/// `expansion` is the compiler's. An editor keeps only its errors, beside code that it can go on helping with.
pub fn with_errors(cx: &Context, item: TokenStream, expansion: TokenStream) -> TokenStream {
    if cx.host() != Host::Editor {
        return expansion;
    }
    // The errors come last: to complete, an editor expands two texts, whose expansions must agree up to the cursor.
    [if cx.options.elemental { item } else { kernel(cx, item) }, errors_in(expansion)].into_iter().collect()
}

fn errors_in(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let errors = (0..tokens.len()).map(|k| match &tokens[k..] {
        [TokenTree::Ident(name), bang, message @ TokenTree::Group(braces), ..]
            if name == "compile_error" && braces.delimiter() == Delimiter::Brace =>
        {
            quote_spanned!(name.span()=> ::core::#name #bang #message)
        }
        [TokenTree::Group(group), ..] => errors_in(group.stream()),
        _ => TokenStream::new(),
    });
    errors.collect()
}
