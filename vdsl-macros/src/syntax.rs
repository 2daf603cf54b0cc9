//! Small helpers on syntax trees.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt::Display;
use syn::ext::IdentExt;
use syn::{BinOp, Expr, ExprCall, Ident, Lit, Type};

/// Moves the tokens to `span`, so that errors in them point there. `$crate` keeps its own, which is how it resolves.
pub fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let moved = tokens.into_iter().map(|mut token| {
        let keeps_context = matches!(&token, TokenTree::Ident(name) if name == "$crate");
        token.set_span(if keeps_context { token.span().located_at(span) } else { span });
        token
    });
    moved.collect()
}

/// The expression inside any parentheses, including the invisible ones around a `macro_rules!` fragment.
pub fn unwrapped(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Paren(inner) => &inner.expr,
            Expr::Group(inner) => &inner.expr,
            _ => return expr,
        };
    }
}

/// The call, if this is `lanes(..)` by any path.
pub fn lanes_call(expr: &Expr) -> Option<&ExprCall> {
    let Expr::Call(call) = unwrapped(expr) else { return None };
    let Expr::Path(function) = unwrapped(&call.func) else { return None };
    let segments = &function.path.segments;
    // `Type::lanes(..)` is somebody's own function.
    let of_a_type = segments.iter().any(|segment| segment.ident.to_string().starts_with(char::is_uppercase));
    (segments.last()?.ident == "lanes" && function.qself.is_none() && !of_a_type && call.args.len() == 1)
        .then_some(call)
}

/// A variable's name with its hygiene, which stable Rust shows only in a span's debug output.
pub fn hygienic_name(name: &Ident) -> String {
    format!("{}#{:?}", name.unraw(), Span::call_site().resolved_at(name.span()))
}

/// Whether two expressions are the same tokens, naming the same variables.
pub fn same_expr(a: &Expr, b: &Expr) -> bool {
    fn flatten(tokens: TokenStream, words: &mut Vec<String>) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    words.push(format!("{:?}", group.delimiter()));
                    flatten(group.stream(), words);
                    words.push(String::new());
                }
                TokenTree::Ident(name) => words.push(hygienic_name(&name)),
                other => words.push(other.to_string()),
            }
        }
    }
    let words = |expr: &Expr| {
        let mut words = Vec::new();
        flatten(expr.to_token_stream(), &mut words);
        words
    };
    let (a, b) = (unwrapped(a), unwrapped(b));
    std::mem::discriminant(a) == std::mem::discriminant(b) && words(a) == words(b)
}

/// The operands of a chain of `&&`.
pub fn conjuncts(mut expr: &Expr) -> Vec<&Expr> {
    let mut operands = Vec::new();
    while let Expr::Binary(both) = unwrapped(expr)
        && matches!(both.op, BinOp::And(_))
    {
        operands.push(&*both.right);
        expr = &both.left;
    }
    operands.push(expr);
    operands.reverse();
    operands
}

pub fn integer_literal(expr: &Expr) -> Option<i128> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) = unwrapped(expr) else { return None };
    int.base10_parse().ok()
}

/// The name of a type that is one word.
pub fn primitive_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Group(inner) => primitive_name(&inner.elem),
        Type::Paren(inner) => primitive_name(&inner.elem),
        Type::Path(path) if path.qself.is_none() => path.path.get_ident().map(Ident::to_string),
        _ => None,
    }
}

/// Whether the name appears anywhere in the code.
pub fn mentions(code: &dyn ToTokens, name: &Ident) -> bool {
    code.to_token_stream()
        .to_string()
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| name.unraw() == word)
}

/// Code as text, spaced as rustfmt would. A token stream's own text has `a [i]` for `a[i]`.
pub fn quoted(code: &dyn ToTokens) -> String {
    let (mut text, mut after_operand, mut space) = (String::new(), false, false);
    let mut tokens = code.to_token_stream().into_iter().peekable();
    while let Some(token) = tokens.next() {
        let (word, space_before, space_after, operand) = match token {
            TokenTree::Group(group) => {
                let inner = quoted(&group.stream());
                match group.delimiter() {
                    Delimiter::Parenthesis => (format!("({inner})"), !after_operand, true, true),
                    Delimiter::Bracket => (format!("[{inner}]"), !after_operand, true, true),
                    Delimiter::Brace => (format!("{{ {inner} }}"), true, true, true),
                    Delimiter::None => (inner, true, true, true),
                }
            }
            TokenTree::Punct(mut last) => {
                let mut operator = last.to_string();
                while last.spacing() == Spacing::Joint
                    && let Some(TokenTree::Punct(next)) = tokens.next_if(|next| matches!(next, TokenTree::Punct(_)))
                {
                    operator.push(next.as_char());
                    last = next;
                }
                match operator.as_str() {
                    "," | ";" | ":" => (operator, false, true, false),
                    "." | "::" | ".." | "..=" => (operator, !after_operand, false, false),
                    "!" if after_operand => (operator, false, false, false),
                    _ => (operator, true, after_operand, false),
                }
            }
            other => {
                let word = other.to_string();
                let keyword = ["as", "else", "if", "in", "match", "mut"].contains(&word.as_str());
                (word, true, true, !keyword)
            }
        };
        text.extend((space && space_before).then_some(' '));
        text.push_str(&word);
        (space, after_operand) = (space_after, operand);
    }
    text
}

/// Adds to a short list that stands for a set, and keeps its order.
pub fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// `Error::new_spanned`, compiled once.
pub fn error_at(tokens: &dyn ToTokens, message: &dyn Display) -> syn::Error {
    syn::Error::new_spanned(tokens, message)
}

pub fn refuse<T>(tokens: impl ToTokens, message: impl Display) -> syn::Result<T> {
    Err(error_at(&tokens, &message))
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}
