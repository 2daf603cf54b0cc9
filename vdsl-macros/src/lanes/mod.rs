//! Lane loops and elemental functions.
//!
//! Each is lowered to a small IR, from which its vector form is emitted, and is also kept as its scalar form. The
//! runtime's `lanes` module says how the two work together.

mod declared;
mod desugar;
pub mod elemental;
mod emit;
mod header;
mod ir;
mod iteration;
mod lane_loop;
mod lower;

use crate::collections::Collect;
use crate::context::Context;
use crate::syntax::lanes_call;
use crate::walk::{Node, Walk};
use declared::Declared;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, Item, ItemFn, ItemMacro, Result};

/// Replaces each lane loop in a kernel's body.
pub fn lower(cx: &Context, function: &mut ItemFn) -> Result<()> {
    let mut finder = Finder { cx, declared: Declared::of(function), in_closure: false, outcome: Ok(()) };
    Walk(&mut |node| finder.find(node)).visit_block_mut(&mut function.block);
    finder.outcome
}

struct Finder<'a> {
    cx: &'a Context,
    declared: Declared,
    in_closure: bool,
    outcome: Result<()>,
}

impl Finder<'_> {
    fn fail(&mut self, error: Error) {
        match &mut self.outcome {
            Ok(()) => self.outcome = Err(error),
            Err(first) => first.combine(error),
        }
    }

    /// Returns whether to look inside the node.
    fn find(&mut self, node: Node) -> bool {
        match node {
            Node::Expr(expr) => return self.expr(expr),
            Node::Macro(mac) | Node::Item(Item::Macro(ItemMacro { mac, .. })) => self.check_macro(mac),
            Node::Item(_) => {}
            _ => return true,
        }
        false
    }

    fn expr(&mut self, expr: &mut Expr) -> bool {
        match expr {
            Expr::ForLoop(node) if lanes_call(&node.expr).is_some() => {
                match lane_loop::expand(self.cx, &self.declared, node, self.in_closure) {
                    Ok(expanded) => *expr = expanded,
                    Err(error) => self.fail(error),
                }
            }
            Expr::Call(call) if lanes_call(&Expr::Call(call.clone())).is_some() && !self.is_own_function(call) => {
                let message = "`lanes(..)` runs in vectors only as the whole iterator of a `for` loop; write `for x \
                    in lanes(..) { .. }`, with any adaptors inside the parentheses";
                self.fail(Error::new_spanned(call, message));
            }
            Expr::Closure(_) | Expr::Async(_) => {
                let outer = std::mem::replace(&mut self.in_closure, true);
                visit_mut::visit_expr_mut(&mut Walk(&mut |node| self.find(node)), expr);
                self.in_closure = outer;
            }
            _ => return true,
        }
        false
    }

    fn check_macro(&mut self, mac: &syn::Macro) {
        if let Some(span) = lane_loop_in(mac.tokens.clone()) {
            self.fail(Error::new(
                span,
                "the kernel cannot see a lane loop inside a macro call; move the loop out, and pass its result",
            ));
        }
    }

    fn is_own_function(&self, call: &syn::ExprCall) -> bool {
        let Expr::Path(function) = &*call.func else { return false };
        function.path.get_ident().is_some_and(|name| self.declared.contains(name))
    }
}

/// Where tokens have `in lanes(..)`.
fn lane_loop_in(tokens: TokenStream) -> Option<Span> {
    use proc_macro2::TokenTree::{Group, Ident};
    let tokens = tokens.into_iter().collect_vec();
    tokens.iter().enumerate().find_map(|(k, token)| match (token, &tokens[k + 1..]) {
        (Ident(keyword), [Ident(name), Group(_), ..]) if keyword == "in" && name == "lanes" => Some(name.span()),
        (Group(group), _) => lane_loop_in(group.stream()),
        _ => None,
    })
}

/// Warnings that say how each access and outer variable is run. Deprecation is the one kind that a macro can raise.
fn explain(cx: &Context, notes: &[(Span, String)]) -> TokenStream {
    let mut seen = crate::collections::Set::default();
    let notes = notes.iter().filter(|(span, text)| cx.options.explain && seen.insert((format!("{span:?}"), text)));
    let warnings = notes.map(|(span, text)| {
        let name = Ident::new("vdsl_explain", *span);
        quote!({ #[deprecated(note = #text)] #[allow(non_camel_case_types)] struct vdsl_explain; let _ = #name; })
    });
    warnings.collect_tokens()
}
