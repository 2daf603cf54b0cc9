//! Builds expressions around the user's without parsing those again, which would be slow and deeply recursive.

use crate::walk::{Node, Walk};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, ExprBlock, ExprTuple, Stmt};

#[derive(Default)]
pub struct Template {
    holes: Vec<(Ident, Option<Expr>)>,
}

impl Template {
    /// Takes the expression, and gives the name that stands for it, once, in the tokens.
    pub fn take(&mut self, expr: &mut Expr) -> Ident {
        self.hole(take(expr))
    }

    pub fn hole(&mut self, mut expr: Expr) -> Ident {
        // syn prints the parentheses that are needed, and rustc would warn about the others.
        while let Expr::Paren(inner) = expr {
            expr = *inner.expr;
        }
        let name = format_ident!("__vdsl_hole{}", self.holes.len());
        self.holes.push((name.clone(), Some(expr)));
        name
    }

    /// As `take`, for an expression that goes straight into braces.
    pub fn take_body(&mut self, body: &mut Expr) -> Ident {
        match body {
            Expr::Block(plain) if plain.label.is_none() && plain.attrs.is_empty() => self.take_block(&mut plain.block),
            _ => self.take(body),
        }
    }

    pub fn take_block(&mut self, block: &mut Block) -> Ident {
        // With the user's own braces, rustc would warn that they are not needed.
        let block = Block {
            brace_token: syn::token::Brace(at(block.brace_token.span.join())),
            stmts: std::mem::take(&mut block.stmts),
        };
        self.hole(Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block }))
    }

    pub fn fill(mut self, tokens: TokenStream) -> Expr {
        let place =
            tokens.clone().into_iter().find(|token| !is_hidden(token)).map_or(Span::call_site(), |token| token.span());
        let mut expr = syn::parse2(relocated(tokens, place)).unwrap_or_else(|error| {
            let error = error.into_compile_error();
            syn::parse_quote!({ #error })
        });
        Walk(&mut |node| {
            let Node::Expr(expr) = node else { return true };
            let Expr::Path(path) = expr else { return true };
            let hole = self.holes.iter_mut().find(|(name, _)| path.path.is_ident(name));
            let Some(filling) = hole.and_then(|(_, hole)| hole.take()) else { return true };
            *expr = filling;
            false
        })
        .visit_expr_mut(&mut expr);
        expr
    }
}

fn is_hidden(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if name.to_string().starts_with("__vdsl_"))
}

/// Moves the macro's own variables to `place`. rustc blames them for some errors, which would be shown on the
/// attribute.
fn relocated(tokens: TokenStream, place: Span) -> TokenStream {
    let moved = tokens.into_iter().map(|mut token| {
        if let TokenTree::Group(group) = &token {
            let mut inner = Group::new(group.delimiter(), relocated(group.stream(), place));
            inner.set_span(group.span());
            token = inner.into();
        } else if is_hidden(&token) {
            token.set_span(token.span().located_at(place));
        }
        token
    });
    moved.collect()
}

/// Turns the insides of an expression that a template made into tokens, which no later walk goes through.
pub fn flatten(expr: &mut Expr) {
    let operand = match expr {
        Expr::Block(ExprBlock { block: Block { stmts, .. }, .. }) => {
            return *stmts = vec![Stmt::Expr(Expr::Verbatim(quote!(#(#stmts)*)), None)];
        }
        Expr::Field(field) => &mut *field.base,
        Expr::Match(choice) => &mut *choice.expr,
        Expr::MethodCall(call) => &mut *call.receiver,
        _ => return,
    };
    *operand = Expr::Verbatim(quote_spanned!(Span::mixed_site()=> (#operand)));
}

/// Moves the expression out, and leaves `()`.
pub fn take(expr: &mut Expr) -> Expr {
    let unit = ExprTuple { attrs: Vec::new(), paren_token: Default::default(), elems: Default::default() };
    std::mem::replace(expr, Expr::Tuple(unit))
}

/// A span for generated tokens: errors in them are shown at `span`, and lints know that a macro wrote them.
///
/// The calls that stand for a vector operation take the user's span itself instead. With this one, a panic or a failed
/// bound in them would be reported on the attribute.
pub fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// A variable that the user's code cannot name.
pub fn hidden(name: &str, number: usize) -> Ident {
    format_ident!("__vdsl_{name}{number}", span = Span::mixed_site())
}

/// The attributes that are printed before the expression.
pub fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! own {
        ($($Variant:ident)*) => {
            match expr {
                Expr::Assign(assign) => attributes(&mut assign.left),
                Expr::Binary(binary) => attributes(&mut binary.left),
                $(Expr::$Variant(inner) => Some(&mut inner.attrs),)*
                _ => None,
            }
        };
    }
    own! {
        Array Block Break Call Continue Field ForLoop If Index Loop Macro Match MethodCall Paren Path Tuple Unary While
    }
}

/// Gives an expression the attributes of the one that it replaces.
pub fn restore(expr: &mut Expr, kept: Option<Vec<Attribute>>) {
    if let (Some(attributes), Some(kept)) = (attributes(expr), kept) {
        attributes.splice(0..0, kept);
    }
}
