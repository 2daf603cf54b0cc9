//! Builds expressions around the user's without parsing those again, which would be slow and deeply recursive.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprBlock, ExprTuple};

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

    pub fn take_block(&mut self, block: &mut Block) -> Ident {
        // With the user's own braces, rustc would warn that they are not needed.
        let block = Block {
            brace_token: syn::token::Brace(at(block.brace_token.span.join())),
            stmts: std::mem::take(&mut block.stmts),
        };
        self.hole(Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block }))
    }

    pub fn fill(mut self, tokens: TokenStream) -> Expr {
        let mut expr = syn::parse2(tokens).unwrap_or_else(|error| {
            let error = error.into_compile_error();
            syn::parse_quote!({ #error })
        });
        self.visit_expr_mut(&mut expr);
        expr
    }
}

impl VisitMut for Template {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Path(path) = expr
            && let Some(filling) =
                self.holes.iter_mut().find(|(name, _)| path.path.is_ident(name)).and_then(|(_, hole)| hole.take())
        {
            *expr = filling;
        } else {
            visit_mut::visit_expr_mut(self, expr);
        }
    }
}

/// Moves the expression out, and leaves `()`.
pub fn take(expr: &mut Expr) -> Expr {
    let unit = ExprTuple { attrs: Vec::new(), paren_token: Default::default(), elems: Default::default() };
    std::mem::replace(expr, Expr::Tuple(unit))
}

/// A span for generated tokens: errors in them are shown at `span`, and lints know that a macro wrote them.

pub fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// A method's name and arguments, for a call that may panic. The panic reports the line of `method`, which it would
/// not if the name or the parentheses had a span from [`at`].
pub fn invocation(method: &Ident, arguments: TokenStream) -> TokenStream {
    quote_spanned!(method.span()=> #method(#arguments))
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
    own!(Array Block Break Call Continue Field ForLoop If Index Loop Macro Match MethodCall Paren Path Tuple Unary While)
}
