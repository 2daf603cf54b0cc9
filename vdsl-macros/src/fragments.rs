//! Keeps the grouping of `macro_rules!` fragments. rustc ignores their invisible brackets once they have been through
//! an attribute macro, so with `a + b` for `$e`, it would read `$e / 2` as `a + b / 2`.

use crate::tokens::{is_group, is_punct, opens_foreign_syntax, refilled};
use crate::walk::{Node, Walk};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprParen, Item, Pat, Stmt, Type};

pub fn parenthesise(body: &mut Block) {
    Walk(&mut visit).visit_block_mut(body);
}

pub fn parenthesise_item(item: &mut Item) {
    Walk(&mut visit).visit_item_mut(item);
}

/// Shows where a fragment that is a whole statement ends. syn would read `$block (a, b)` as a call, and a `$statement`
/// comes without its `;`.
pub fn delimit_statements(tokens: TokenStream) -> TokenStream {
    delimit(tokens, false)
}

fn delimit(tokens: TokenStream, in_braces: bool) -> TokenStream {
    let (tokens, mut delimited): (Vec<_>, Vec<TokenTree>) = (tokens.into_iter().collect(), Vec::new());
    for (k, token) in tokens.iter().enumerate() {
        let group = match token {
            TokenTree::Group(group) if !opens_foreign_syntax(&tokens[..k]) => group,
            _ => {
                delimited.push(token.clone());
                continue;
            }
        };
        let inner = delimit(group.stream(), group.delimiter() == Delimiter::Brace);
        let next = tokens.get(k + 1).filter(|next| !is_punct(next, ';') && !is_punct(next, ','));
        if !(group.delimiter() == Delimiter::None && in_braces && may_start_statement(&delimited)) {
            delimited.push(refilled(group, inner));
            continue;
        }
        match syn::parse2(inner.clone()) {
            Ok(Expr::Block(mut inner)) if next.is_some() => {
                inner.block.brace_token = syn::token::Brace(group.span());
                delimited.extend(inner.into_token_stream());
            }
            Ok(Expr::ForLoop(_) | Expr::If(_) | Expr::Loop(_) | Expr::Match(_) | Expr::Unsafe(_) | Expr::While(_))
                if next.is_some() =>
            {
                delimited.extend(inner);
            }
            Ok(_) if next.is_some_and(starts_statement) => delimited.extend(quote!(#inner;)),
            _ if next.is_some() && matches!(syn::parse2(quote!(#inner;)), Ok(Stmt::Local(_))) => {
                delimited.extend(quote!(#inner;));
            }
            _ => delimited.push(refilled(group, inner)),
        }
    }
    delimited.into_iter().collect()
}

/// Whether what follows these tokens in braces may be a statement, or the body of an arm.
fn may_start_statement(before: &[TokenTree]) -> bool {
    match before {
        [] => true,
        [.., equals, arrow] if is_punct(equals, '=') && is_punct(arrow, '>') => true,
        [.., hash, _] if is_punct(hash, '#') => true,
        [.., last] => is_punct(last, ';') || is_group(last, Delimiter::Brace) || is_group(last, Delimiter::None),
    }
}

/// Whether this token, after an expression or a pattern, can only start another statement.
fn starts_statement(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => word != "as" && word != "if",
        TokenTree::Literal(_) => true,
        _ => is_group(token, Delimiter::None),
    }
}

fn visit(node: Node) -> bool {
    match node {
        Node::Expr(expr) => {
            visit_mut::visit_expr_mut(&mut Walk(&mut visit), expr);
            keep_grouping(expr);
        }
        Node::Macro(mac) => {
            if let Some(tokens) = in_arguments(mac.tokens.clone()) {
                mac.tokens = tokens;
            }
        }
        Node::Pattern(Pat::Guard(guarded)) => Walk(&mut visit).visit_expr_mut(&mut guarded.guard),
        Node::Pattern(_) | Node::Attribute(_) | Node::GenericArgument(_) => {}
        _ => return true,
    }
    false
}

/// Brackets with a fragment's span come from the macro, and are not linted as unnecessary.
fn keep_grouping(expr: &mut Expr) {
    match expr {
        Expr::Group(fragment) => {
            let span = fragment.group_token.span;
            match &mut *fragment.expr {
                Expr::Block(inner) => inner.block.brace_token = syn::token::Brace(span),
                inner if binds_loosely(inner) => {
                    wrap(inner, span);
                    *expr = std::mem::replace(inner, Expr::PLACEHOLDER);
                }
                _ => {}
            }
        }
        // In `x as $t < y`, the `<` would start generic arguments.
        Expr::Cast(cast) => {
            if let Type::Group(fragment) = &*cast.ty {
                let span = fragment.group_token.span;
                wrap(expr, span);
            }
        }
        _ => {}
    }
}

fn wrap(expr: &mut Expr, span: Span) {
    let inner = Box::new(std::mem::replace(expr, Expr::PLACEHOLDER));
    *expr = Expr::Paren(ExprParen { attrs: Vec::new(), paren_token: syn::token::Paren(span), expr: inner });
}

fn binds_loosely(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => literal.to_token_stream().to_string().starts_with('-'),
        Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Range(_) | Expr::Struct(_) => true,
        _ => matches!(expr, Expr::RawAddr(_) | Expr::Reference(_) | Expr::Unary(_)),
    }
}

/// A macro's arguments may be in any syntax, so only a fragment next to an operator changes. `None` if there is none.
fn in_arguments(tokens: TokenStream) -> Option<TokenStream> {
    let (mut tokens, mut changed): (Vec<_>, _) = (tokens.into_iter().collect(), false);
    for k in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[k] else { continue };
        let is_operand = group.delimiter() == Delimiter::None
            && is_next_to_operator(&tokens[..k], &tokens[k + 1..])
            && syn::parse2(group.stream()).is_ok_and(|expr| binds_loosely(&expr));
        let inner = in_arguments(group.stream());
        if is_operand || inner.is_some() {
            let delimiter = if is_operand { Delimiter::Parenthesis } else { group.delimiter() };
            let mut new = Group::new(delimiter, inner.unwrap_or_else(|| group.stream()));
            new.set_span(group.span());
            (tokens[k], changed) = (new.into(), true);
        }
    }
    changed.then(|| tokens.into_iter().collect())
}

fn is_next_to_operator(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let symbol = |token: &TokenTree| if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' };
    let mut before: Vec<char> = before.iter().rev().take(2).map(symbol).collect();
    before.reverse();
    let follows = match before[..] {
        // The bounds of a range pattern cannot be in parentheses.
        [.., '.'] | ['.', '='] => return false,
        ['=', '>'] => false,
        ['=' | '!' | '<' | '>', '='] => true,
        [.., last] => "+-*/%^!&|<>".contains(last),
        [] => false,
    };
    let precedes = match (after.first(), &after.iter().take(2).map(symbol).collect::<Vec<_>>()[..]) {
        (_, ['.', '.']) => return false,
        (Some(TokenTree::Ident(word)), _) => word == "as",
        (Some(TokenTree::Group(group)), _) => matches!(group.delimiter(), Delimiter::Bracket | Delimiter::Parenthesis),
        (_, ['=', '=']) => true,
        (_, [next, ..]) => "+-*/%^!&|<>.?".contains(*next),
        _ => false,
    };
    follows || precedes
}
