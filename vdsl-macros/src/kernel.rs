//! The shell of a kernel: its signature as written, around a body that is dispatched to the current target.

use crate::conditional::{self, Resolution};
use crate::context::{Context, Host, MAX_ARGUMENTS};
use crate::fragments;
use crate::lanes;
use crate::native;
use crate::nesting;
use crate::options::Options;
use crate::parameters::Handover;
use crate::readers;
use crate::vectors;
use crate::walk::{Node, Walk};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{AttrStyle, Error, ItemFn, Result, ReturnType, Signature, Type, parse_quote};

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = conditional::apply_answers(item);
    let cx = match nesting::check(item.clone()).and_then(|()| Options::parse(options.clone())) {
        Ok(parsed) => Context::new(parsed, &item),
        Err(error) => return with_stub(error, item),
    };
    match conditional::resolve(&cx, &options, fragments::delimit_statements(item.clone())) {
        Ok(Resolution::Asking(again)) => again,
        Ok(Resolution::Resolved(resolved)) => {
            let expansion = try_expand(&cx, resolved.clone()).unwrap_or_else(|error| with_stub(error, item));
            readers::with_errors(&cx, resolved, expansion)
        }
        Err(error) => readers::with_errors(&cx, item.clone(), with_stub(error, item)),
    }
}

fn try_expand(cx: &Context, item: TokenStream) -> Result<TokenStream> {
    if cx.options.elemental {
        return lanes::elemental::expand(cx, item);
    }
    let mut function = parse_function(item.clone())?;
    check_signature(&function)?;
    fragments::parenthesise(&mut function.block);
    lanes::chains::rewrite(cx, &mut function)?;
    vectors::lower(cx, &function.sig, &mut function.block).outcome?;
    lanes::lower(cx, &mut function)?;
    if cx.host() == Host::Clippy {
        return Ok(readers::kernel(cx, item));
    } else if cx.host() == Host::Coverage {
        return Ok(in_place(cx, &function));
    }
    let handover = Handover::new(&mut function);
    // The user's block keeps its own scope and edition. As a match arm, its braces draw no lint.
    let (Handover { outside, inside, .. }, block) = (&handover, &function.block);
    let (arguments, output) = (handover.arguments(), closure_output(&function.sig));
    let body = native::for_each_width(cx, quote!(#inside match () { () => #block }));
    let body = with_own_features(cx, &function, &arguments, &output, body);
    let body = cx.dispatch_with(&arguments, output, quote!(move), body);
    Ok(with_body(&function, quote!(#outside #body)))
}

/// The function with its body where it was, and no dispatch.
pub fn in_place(cx: &Context, function: &ItemFn) -> TokenStream {
    let (token, block) = (cx.token_in_place(), &function.block);
    let body = native::for_each_width(cx, quote!(match () { () => #block }));
    with_body(function, quote!(#token #body))
}

/// The body, compiled with the function's own `#[target_feature]`s too.
fn with_own_features(
    cx: &Context,
    function: &ItemFn,
    arguments: &[Ident],
    output: &TokenStream,
    body: TokenStream,
) -> TokenStream {
    let own = function.attrs.iter().filter(|attribute| attribute.path().is_ident("target_feature"));
    let own: Vec<_> = own.map(|attribute| &attribute.meta).collect();
    if own.is_empty() {
        return body;
    }
    let (private, token, unused) =
        (cx.private(Span::call_site()), cx.token(), vec![quote!(()); MAX_ARGUMENTS - arguments.len()]);
    let inputs = quote!(#token, #(#arguments,)* #(#unused,)*);
    quote!(#private::with_features!(#(#[#own])* (#inputs #[inline(always)] move |#inputs| #output { #body })))
}

fn parse_function(item: TokenStream) -> Result<ItemFn> {
    let has_body = matches!(item.clone().into_iter().last(), Some(TokenTree::Group(_)));
    let is_function = item.clone().into_iter().any(|token| matches!(token, TokenTree::Ident(word) if word == "fn"));
    match syn::parse2(item) {
        Err(_) if !(has_body && is_function) => Err(Error::new(
            Span::call_site(),
            "`#[vkernel]` goes on a function or method that has a body; for a type, an `impl` or a trait, write `#[vkernel(elemental)]`",
        )),
        parsed => parsed,
    }
}

pub fn check_signature(function: &ItemFn) -> Result<()> {
    if let Some(token) = &function.sig.asyncness {
        let message = "a kernel cannot be `async`: it could resume on a thread with another target; \
                       call a kernel from the `async` function instead";
        return Err(Error::new_spanned(token, message));
    }
    if let Some(token) = &function.sig.constness {
        return Err(Error::new_spanned(
            token,
            "a kernel cannot be `const`: its target is chosen at run time; remove `const`",
        ));
    }
    if let Some(attribute) = function.attrs.iter().find(|attribute| attribute.path().is_ident("track_caller")) {
        let message = "a kernel cannot be `#[track_caller]`: the caller's location does not reach its body; \
                       put the attribute on a function that calls the kernel";
        return Err(Error::new_spanned(attribute, message));
    }
    Ok(())
}

/// The function with other statements for its body.
pub fn with_body(function: &ItemFn, body: TokenStream) -> TokenStream {
    let ItemFn { attrs, vis, sig, block, .. } = function;
    let (outer, inner): (Vec<_>, Vec<_>) =
        attrs.iter().partition(|attribute| matches!(attribute.style, AttrStyle::Outer));
    let mut block_tokens = Group::new(Delimiter::Brace, quote!(#(#inner)* #body));
    block_tokens.set_span(block.brace_token.span.join());
    quote!(#(#outer)* #vis #sig #block_tokens)
}

/// The return type as a closure may state it.
pub fn closure_output(signature: &Signature) -> TokenStream {
    let mut output = signature.output.clone();
    Walk(&mut |node| {
        if let Node::Type(ty @ Type::ImplTrait(_)) = node {
            *ty = parse_quote!(_);
        }
        true
    })
    .visit_return_type_mut(&mut output);
    if matches!(output, ReturnType::Default) { quote!(-> ()) } else { output.into_token_stream() }
}

/// The error, with the item's signature so that its callers draw no more.
fn with_stub(error: Error, item: TokenStream) -> TokenStream {
    let error = error.into_compile_error();
    let mut header: Vec<TokenTree> = item.clone().into_iter().collect();
    header.pop();
    match syn::parse2::<ItemFn>(quote!(#(#header)* {})) {
        // Inside the body, the error also stands for a value of the return type, whatever that is.
        Ok(_) => quote!(#[allow(unused)] #(#header)* { #error }),
        Err(_) => quote!(#error #item),
    }
}
