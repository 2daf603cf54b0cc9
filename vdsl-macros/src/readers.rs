//! What an item expands to for clippy and for an editor, which read code and never run it.
//!
//! They get the function as it is written, so that they say the same of it as they would without the attribute. Only
//! explicit vectors, which are no plain Rust, are still rewritten.

use crate::context::{Context, Host};
use crate::kernel::in_place;
use crate::tokens::refilled;
use crate::{fragments, native, vectors};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{ItemFn, parse_quote};

pub fn kernel(cx: &Context, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else { return item };
    fragments::parenthesise(&mut function.block);
    let mut as_written = function.clone();
    // The expansion for the compiler has reported any error.
    if !vectors::lower(cx, &function.sig, &mut function.block).has_vectors && !native::is_used(item.clone()) {
        // The option may be the only use of an import.
        let private = cx.options.crate_path.as_ref().map(|_| cx.private(Span::call_site()));
        as_written.block.stmts.splice(0..0, private.map(|private| parse_quote!(let _ = #private::Portable;)));
        return as_written.into_token_stream();
    }
    match cx.host() == Host::Editor && !native::is_used(item) {
        true => without_token(cx, function.into_token_stream()),
        false => in_place(cx, &function),
    }
}

/// Spells out the token's value wherever it is used, since an editor would offer a variable.
fn without_token(cx: &Context, tokens: TokenStream) -> TokenStream {
    let (private, mut follows_let) = (cx.private(Span::call_site()), false);
    let replaced = tokens.into_iter().map(|token| {
        let is_declared =
            std::mem::replace(&mut follows_let, matches!(&token, TokenTree::Ident(word) if word == "let"));
        match token {
            TokenTree::Ident(name) if name == cx.token() && is_declared => quote!(_),
            TokenTree::Ident(name) if name == cx.token() => quote!(#private::Token::PORTABLE),
            TokenTree::Group(group) => refilled(&group, without_token(cx, group.stream())).into(),
            other => other.into(),
        }
    });
    replaced.collect()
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
