//! Small helpers on syntax trees.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Expr, ExprCall};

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
