//! Small helpers on tokens that are not parsed yet.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

pub fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// The same brackets around other tokens.
pub fn refilled(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into()
}

/// Whether the brackets that follow these tokens are an attribute's or a macro's, and so may hold any syntax.
pub fn opens_foreign_syntax(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Ident(rules), bang, _] if rules == "macro_rules" => is_punct(bang, '!'),
        // A keyword, as in `if !(..)`, is no `Ident`.
        [.., name @ TokenTree::Ident(_), bang] if is_punct(bang, '!') => {
            syn::parse2::<Ident>(name.clone().into()).is_ok()
        }
        [.., name, bang] if is_punct(bang, '!') => is_group(name, Delimiter::None) || is_punct(name, '#'),
        [.., last] => is_punct(last, '#'),
        [] => false,
    }
}
