//! Refuses code that nests so deeply that parsing or walking it would overflow the compiler's stack.

use crate::tokens::{is_group, is_punct};
use proc_macro2::{Delimiter, Punct, Spacing, TokenStream, TokenTree};
use syn::{Error, Result};

/// Those around generic arguments count too, and so do pointers to pointers, since types are costly to parse.
const MAX_BRACKETS: usize = 64;
/// Each operator, call or `else` in a chain adds a level to the syntax tree, though a cheaper one.
const MAX_CHAIN: usize = 512;

pub fn check(tokens: TokenStream) -> Result<()> {
    longest_chain(tokens, 0).map(drop)
}

/// The most links from these tokens down to a leaf of their tree, or a little more.
fn longest_chain(tokens: TokenStream, brackets: usize) -> Result<usize> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut chain, mut longest) = (Chain::default(), 0);
    for (k, token) in tokens.iter().enumerate() {
        chain.add(&tokens[..k], token, tokens.get(k + 1));
        let depth = brackets + chain.angles + chain.pointers + matches!(token, TokenTree::Group(_)) as usize;
        if depth > MAX_BRACKETS {
            let message =
                format!("a kernel may nest at most {MAX_BRACKETS} levels of brackets; name the inner parts with `let`");
            return Err(Error::new(token.span(), message));
        }
        if let TokenTree::Group(group) = token {
            chain.operand = chain.operand.max(longest_chain(group.stream(), depth)?);
        }
        chain.inside = chain.inside.max(chain.operand);
        longest = longest.max(chain.links + chain.inside);
        if longest > MAX_CHAIN {
            let message = format!(
                "a kernel may chain at most {MAX_CHAIN} operators in one expression; name parts of it with `let`"
            );
            return Err(Error::new(token.span(), message));
        }
    }
    Ok(longest)
}

/// One statement, arm or element of a list, so far.
#[derive(Default)]
struct Chain {
    links: usize,
    /// The longest chain in its latest operand, with the fields and calls that follow that.
    operand: usize,
    /// The longest in any operand.
    inside: usize,
    /// The lists of generic arguments that are open.
    angles: usize,
    /// Each `->`, and each `&` or `*` that follows another pointer.
    pointers: usize,
    in_closure_inputs: bool,
}

impl Chain {
    fn add(&mut self, before: &[TokenTree], token: &TokenTree, next: Option<&TokenTree>) {
        let previous = before.last();
        let is_word = |token: Option<&TokenTree>, words: &[&str]| matches!(token, Some(TokenTree::Ident(word)) if words.iter().any(|known| word == known));
        match token {
            TokenTree::Punct(punct) => self.add_symbol(before, punct, next),
            _ if is_word(Some(token), &["as", "else"]) => self.links += 1,
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => self.pointers = 0,
            // `f(a)(b)` and `table[j][k]`
            TokenTree::Group(_) => {
                self.operand += previous.is_some_and(is_operand_group) as usize;
            }
            _ => {
                if previous.is_some_and(|previous| is_group(previous, Delimiter::Brace)) {
                    *self = Self::default();
                }
                let leads = is_word(Some(token), &["break", "for", "if", "match", "return", "while"]);
                self.links += (leads && !is_word(previous, &["else"])) as usize;
            }
        }
    }

    fn add_symbol(&mut self, before: &[TokenTree], punct: &Punct, next: Option<&TokenTree>) {
        let joined = match before.last() {
            Some(TokenTree::Punct(previous)) if previous.spacing() == Spacing::Joint => previous.as_char(),
            _ => ' ',
        };
        self.pointers += match (before, punct.as_char()) {
            (_, '>') => joined == '-',
            ([.., TokenTree::Ident(word)], '&' | '*') if word == "mut" || word == "const" => true,
            ([.., quote, _], '&' | '*') if is_punct(quote, '\'') => true,
            ([.., earlier, last], '&') => is_punct(last, '&') && !ends_operand(earlier),
            _ => false,
        } as usize;
        match (joined, punct.as_char()) {
            (_, ';') | ('=', '>') => *self = Self::default(),
            (_, ',') if !self.in_closure_inputs && self.angles == 0 => *self = Self::default(),
            (_, ',' | ':' | '#' | '\'') => {}
            (_, '<') if opens_generics(before) && !next.is_some_and(|next| is_punct(next, '=')) => self.angles += 1,
            (_, '>') if self.angles > 0 && joined != '-' => self.angles -= 1,
            // `&&` is one operator after an operand, and two elsewhere.
            ('&', '&') => self.links += !before.iter().nth_back(1).is_some_and(ends_operand) as usize,
            ('-', '>') | ('<', '<') | ('>', '>') | ('.', '.') => {}
            ('|', '|') => self.in_closure_inputs = false,
            (first, '=') if first != ' ' => {}
            (_, '.' | '?') => self.operand += 1,
            (_, symbol) => {
                self.operand = 0;
                self.in_closure_inputs ^=
                    symbol == '|' && (self.in_closure_inputs || !before.last().is_some_and(ends_operand));
                self.links += 1;
            }
        }
    }
}

fn is_operand_group(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() != Delimiter::Brace)
}

fn ends_operand(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => word != "move" && word != "return" && word != "mut",
        TokenTree::Punct(punct) => punct.as_char() == '?',
        _ => true,
    }
}

/// Whether a `<` after these tokens is a bracket: after a type's name or `::`, or where no operand ends.
fn opens_generics(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Ident(name)] => is_type_name(name),
        [earlier @ .., first] if is_punct(first, '<') => opens_generics(earlier),
        [.., last] => !ends_operand(last),
        [] => true,
    }
}

fn is_type_name(name: &proc_macro2::Ident) -> bool {
    let name = name.to_string();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
