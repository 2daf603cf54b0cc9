//! What `#[vkernel(elemental)]` makes of each kind of item.

mod bounds;
mod function;
mod methods;
mod standard;
mod traits;
mod types;

#[cfg(test)]
pub use function::inputs;

use crate::context::Context;
use crate::tokens::refilled;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{AttrStyle, Attribute, Error, Item, ItemMod, Result};

const MISPLACED: &str = "`#[vkernel(elemental)]` goes on a function that has a body, a struct, an enum, an `impl`, a trait \
    or an inline module";

pub fn expand(cx: &Context, item: TokenStream) -> Result<TokenStream> {
    let mut item = syn::parse2(item)?;
    crate::fragments::parenthesise_item(&mut item);
    match item {
        Item::Mod(module) if module.content.is_some() => Ok(mark_module(cx, module)),
        item => mark(cx, item)?.ok_or_else(|| Error::new(Span::call_site(), MISPLACED)),
    }
}

/// `None` for an item that takes no mark.
fn mark(cx: &Context, item: Item) -> Result<Option<TokenStream>> {
    Ok(Some(match item {
        Item::Fn(function) => match methods::is_associated(&function) {
            true => methods::alone(cx, function),
            false => function::free(cx, function),
        },
        Item::Struct(definition) => types::mark_struct(cx, &definition),
        Item::Enum(definition) => types::mark_enum(cx, &definition)?,
        Item::Impl(block) => methods::mark_impl(cx, block)?,
        Item::Trait(definition) => traits::mark_trait(cx, definition),
        _ => return Ok(None),
    }))
}

fn mark_module(cx: &Context, module: ItemMod) -> TokenStream {
    let ItemMod { attrs, vis, unsafety, mod_token, ident, content, .. } = module;
    let items = content.into_iter().flat_map(|(_, items)| items).map(|item| match item {
        _ if has_own_attribute(&item.to_token_stream()) => item.into_token_stream(),
        Item::Impl(block) if standard::is_never_elemental(&block) => block.into_token_stream(),
        Item::Mod(inner) if inner.content.is_some() => mark_module(cx, inner),
        _ => match mark(cx, item.clone()) {
            Ok(marked) => marked.unwrap_or_else(|| item.into_token_stream()),
            Err(error) => [error.into_compile_error(), item.into_token_stream()].into_iter().collect(),
        },
    });
    let (outer, inner): (Vec<_>, Vec<_>) =
        attrs.iter().partition(|attribute| matches!(attribute.style, AttrStyle::Outer));
    quote!(#(#outer)* #vis #unsafety #mod_token #ident { #(#inner)* #(#items)* })
}

fn is_vkernel(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "vkernel")
}

/// Whether an item has a `#[vkernel]` that will expand it.
fn has_own_attribute(item: &TokenStream) -> bool {
    let attributes =
        |input: syn::parse::ParseStream| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?).0);
    syn::parse::Parser::parse2(attributes, item.clone()).is_ok_and(|attributes| attributes.iter().any(is_vkernel))
}

/// The tokens with `new` for each run of tokens that is spelt as `old` is.
fn replaced(tokens: TokenStream, old: &[&str], new: &dyn Fn(Span) -> TokenStream) -> TokenStream {
    let (tokens, mut result) = (tokens.into_iter().collect::<Vec<_>>(), TokenStream::new());
    let mut rest = &tokens[..];
    while let [first, later @ ..] = rest {
        let is_word =
            |(token, word): (&TokenTree, &&str)| !matches!(token, TokenTree::Group(_)) && token.to_string() == *word;
        if rest.len() >= old.len() && rest.iter().zip(old).all(is_word) {
            result.extend(new(first.span()));
            rest = &rest[old.len()..];
            continue;
        }
        result.extend([if let TokenTree::Group(group) = first {
            refilled(group, replaced(group.stream(), old, new))
        } else {
            first.clone()
        }]);
        rest = later;
    }
    result
}

/// The same name as the macro's own, of which lints say nothing.
fn own_name(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    name
}
