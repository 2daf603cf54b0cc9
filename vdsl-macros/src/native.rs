//! `native_lanes!`. A kernel that uses it gets its body once for each size of register.

use crate::context::Context;
use crate::tokens::{is_punct, refilled};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

pub fn for_each_width(cx: &Context, body: TokenStream) -> TokenStream {
    if !is_used(body.clone()) {
        return body;
    }
    let marked = mark(body, &mut false);
    let (private, token, targets) = (cx.private(Span::call_site()), cx.token(), cx.targets());
    quote!(#private::for_each_width!(#token, #targets, { #marked }))
}

pub fn is_used(code: TokenStream) -> bool {
    let mut is_used = false;
    mark(code, &mut is_used);
    is_used
}

/// Tells each use that it is in a kernel. One in a kernel that is nested in this may have been told already.
fn mark(tokens: TokenStream, is_used: &mut bool) -> TokenStream {
    let mut marked: Vec<TokenTree> = Vec::new();
    for mut token in tokens {
        if let TokenTree::Group(group) = &token {
            let mut inside = group.stream();
            if matches!(&marked[..], [.., TokenTree::Ident(name), bang] if name == "native_lanes" && is_punct(bang, '!'))
            {
                *is_used = true;
                inside = quote!(@kernel #inside);
            }
            token = refilled(group, mark(inside, is_used));
        }
        marked.push(token);
    }
    marked.into_iter().collect()
}
