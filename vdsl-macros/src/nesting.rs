//! Refuses code that nests so deeply that parsing or walking it would overflow the compiler's stack.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Error, Result};

const MAX_BRACKETS: usize = 64;
/// Each operator, method call or `else` in a chain adds a level to the syntax tree, though a cheaper one.
const MAX_CHAIN: usize = 512;

pub fn check(tokens: TokenStream) -> Result<()> {
    check_level(tokens, 0, 0)
}

fn check_level(tokens: TokenStream, brackets: usize, outer_chain: usize) -> Result<()> {
    let (mut chain, mut after_block, mut in_closure_inputs) = (outer_chain, false, false);
    for token in tokens {
        match &token {
            TokenTree::Punct(punct) if punct.as_char() == ';' => (chain, in_closure_inputs) = (outer_chain, false),
            TokenTree::Punct(punct) if punct.as_char() == ',' && !in_closure_inputs => chain = outer_chain,
            TokenTree::Punct(punct) if matches!(punct.as_char(), ',' | ':' | '#' | '\'') => {}
            TokenTree::Punct(punct) => {
                in_closure_inputs = punct.as_char() == '|' && !in_closure_inputs;
                chain += (punct.spacing() == proc_macro2::Spacing::Alone || "!-*&".contains(punct.as_char())) as usize;
            }
            TokenTree::Ident(word) if ["else", "as", "return", "break"].iter().any(|link| word == link) => chain += 1,
            TokenTree::Ident(_) | TokenTree::Literal(_) if after_block => chain = outer_chain,
            TokenTree::Group(_) if brackets == MAX_BRACKETS => {
                let message = format!(
                    "a kernel may nest at most {MAX_BRACKETS} levels of brackets; name the inner parts with `let`"
                );
                return Err(Error::new(token.span(), message));
            }
            TokenTree::Group(group) => check_level(group.stream(), brackets + 1, chain)?,
            _ => {}
        }
        if chain > MAX_CHAIN {
            let message = format!(
                "a kernel may chain at most {MAX_CHAIN} operators in one expression; name parts of it with `let`"
            );
            return Err(Error::new(token.span(), message));
        }
        after_block = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    }
    Ok(())
}
