//! Keeps the grouping of `macro_rules!` fragments. rustc ignores their invisible brackets once they have been through
//! an attribute macro, so with `a + b` for `$e`, it would read `$e / 2` as `a + b / 2`.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprParen, Pat, Type};

pub fn parenthesise(body: &mut Block) {
    Fragments.visit_block_mut(body);
}

struct Fragments;

impl VisitMut for Fragments {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        // Brackets with a fragment's span come from the macro, and are not linted as unnecessary.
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

    fn visit_macro_mut(&mut self, mac: &mut syn::Macro) {
        if let Some(tokens) = in_arguments(mac.tokens.clone()) {
            mac.tokens = tokens;
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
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
