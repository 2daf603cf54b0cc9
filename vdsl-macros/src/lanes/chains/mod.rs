//! Rewrites iterator chains as `for` loops, so that they share the loop's plans and idioms.
//!
//! Chains that start at `lanes(..)` are rewritten first of all, in [`kernel`]. *resolve* asks for those inside a body,
//! as it alone knows which code runs in lanes. The chain as written stays in code that never runs, where rustc proves
//! that its methods are `Iterator`'s, and gives the result its type.

mod ends;
mod fold;
mod kernel;
mod names;
mod pipeline;

pub use fold::for_each_tail;
pub use kernel::{closure_of, rewrite};
pub use names::{is_chain_method, is_iterator, own_call, refusal, root};

use super::emit::{hidden, never_run};
use crate::syntax::{lanes_call, unwrapped};
use crate::walk::{Node, Walk};
use pipeline::Pipeline;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprForLoop, Lifetime, Meta, Result, Type, parse_quote};

/// What the pieces of one chain share.
struct Chain {
    /// The function `lanes` as the chain names it. An inner loop has none.
    lanes: Option<Expr>,
    /// The statements before the loop.
    before: TokenStream,
    /// Of the loop, and of a `for`'s own body.
    label: Lifetime,
    next: Lifetime,
    names: usize,
    /// The variables whose written type is a reference.
    borrowed: Vec<Ident>,
}

/// Errors point at `span`, and lints stay quiet.
pub fn quiet(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// Code that the scalar form has, and the vector form does not. The `;` keeps the pass for explicit vectors out.
pub fn scalar_only(code: TokenStream) -> TokenStream {
    quote!(__vdsl::verbatim! { ; #code };)
}

/// The variable for the number of iterations, in the attribute `__vdsl_reserve`.
pub fn count() -> Ident {
    hidden("count", 0)
}

/// The variable for the loop's iterator, in the attribute `__vdsl_pick`, whose code runs after the loop.
pub fn items() -> Ident {
    hidden("items", 0)
}

/// Removes one of those attributes, and gives its code.
pub fn take_attribute(attributes: &mut Vec<Attribute>, name: &str) -> Option<TokenStream> {
    let position = attributes.iter().position(|attribute| attribute.path().is_ident(name))?;
    if let Meta::List(list) = attributes.remove(position).meta { Some(list.tokens) } else { Some(quote!()) }
}

/// The statements that an expression in a body stands for, if it ends a chain or is a `for` whose adaptors need code.
/// `depth` tells its label from those around it.
pub fn inner(expr: &Expr, depth: usize) -> Result<Option<TokenStream>> {
    let mut chain = Chain::new(None, depth);
    Ok(match expr {
        Expr::ForLoop(node) if is_iterator(&node.expr) && names::root(&node.expr).is_none() => {
            chain.for_loop(node.clone(), quote!())?
        }
        Expr::MethodCall(call) if call.method == "contains" => None,
        Expr::MethodCall(call) if is_iterator(&call.receiver) && !is_iterator(expr) => {
            Some(chain.end(call, None, None)?)
        }
        _ => None,
    })
}

/// A block as an expression that can stand where another does.
pub fn in_place_of(expr: &Expr, block: Block) -> Expr {
    let block = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block });
    match expr {
        Expr::ForLoop(_) => block,
        _ => Expr::Paren(syn::ExprParen { attrs: Vec::new(), paren_token: Default::default(), expr: block.into() }),
    }
}

impl Chain {
    fn new(lanes: Option<Expr>, depth: usize) -> Self {
        let [label, next] =
            ["chain", "next"].map(|stem| Lifetime::new(&format!("'__{stem}{depth}"), Span::mixed_site()));
        Self { lanes, before: quote!(), label, next, names: 0, borrowed: Vec::new() }
    }

    /// A new variable, for which errors point at `span`.
    fn name(&mut self, span: Span) -> Ident {
        self.names += 1;
        Ident::new(&format!("__item{}", self.names), quiet(span))
    }

    /// A new `mut` variable before the loop.
    fn variable(&mut self, span: Span, value: TokenStream) -> Ident {
        let name = self.name(span);
        self.before.extend(quote!(let mut #name = #value;));
        name
    }

    /// In a lane loop, starts a block that runs as scalar code.
    fn serial(&self) -> Option<TokenStream> {
        self.lanes.as_ref().map(|_| quote!(__vdsl::chains::serial();))
    }

    /// The statements that run `body` on each item. `first` starts each iteration.
    fn finish(&self, items: &Pipeline, attributes: TokenStream, first: TokenStream, body: TokenStream) -> TokenStream {
        let (Self { before, label, .. }, Pipeline { source, pattern, .. }) = (self, items);
        let (source, body) =
            (self.lanes.as_ref().map_or(source.clone(), |lanes| quote!(#lanes(#source))), items.around(body));
        quote!(#before #attributes #label: for #pattern in #source { #first #body })
    }

    /// `None` if the loop can stay as it is. `closures` are declared at the start of each iteration.
    fn for_loop(&mut self, mut node: ExprForLoop, closures: TokenStream) -> Result<Option<TokenStream>> {
        node.label.iter().for_each(|own| self.label = own.name.clone());
        let items = self.pipeline(&node.expr)?;
        let is_inside = self.lanes.is_none() || lanes_call(&node.expr).is_some();
        let (written, next) = (unwrapped(&node.expr), self.next.clone());
        let proof = scalar_only(never_run(quote!(let _ = #written;)));
        if items.is_source() && is_inside && self.before.is_empty() && closures.is_empty() {
            // The header calls the adaptors by their paths.
            let is_adapted = lanes_call(written).is_some_and(|call| names::has_adaptor(&call.args[0]));
            return Ok(is_adapted.then(|| quote!(#proof #node)));
        }
        self.before = [proof, self.before.clone()].into_iter().collect();
        let declared = if self.lanes.is_some() { super::take_items(&mut node.body) } else { quote!() };
        if items.outlasts_body() {
            let mut jumps = Jumps { own: &self.label, next: &next, loops: 0 };
            Walk(&mut |node| jumps.label(node)).visit_block_mut(&mut node.body);
        }
        let (ExprForLoop { attrs, pat, body, .. }, item) = (&node, &items.item);
        let (next, statements) = (items.outlasts_body().then(|| quote!(#next:)), &body.stmts);
        let attributes = attrs.iter().map(|attribute| Attribute { style: syn::AttrStyle::Outer, ..attribute.clone() });
        let body = quote!(let #pat = #item; #next { #(#statements)* });
        Ok(Some(self.finish(&items, quote!(#(#attributes)*), quote!(#declared #closures), body)))
    }
}

/// Keeps the meaning of a body's jumps when it is put in an inner loop, or has code after it.
#[derive(Clone, Copy)]
struct Jumps<'a> {
    own: &'a Lifetime,
    next: &'a Lifetime,
    loops: usize,
}

impl Jumps<'_> {
    fn label(&mut self, node: Node) -> bool {
        let Node::Expr(expr) = node else { return !matches!(node, Node::Item(_)) };
        let (Self { own, next, loops }, is_loop) =
            (*self, matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)));
        match expr {
            Expr::Break(jump) if loops == 0 && jump.label.is_none() => jump.label = Some(own.clone()),
            Expr::Continue(jump) if jump.label.as_ref().map_or(loops == 0, |label| label == own) => {
                *expr = parse_quote!(break #next)
            }
            _ => {
                self.loops += is_loop as usize;
                visit_mut::visit_expr_mut(&mut Walk(&mut |node| self.label(node)), expr);
                self.loops = loops;
            }
        }
        false
    }
}

/// A call of the closure or the function that an adaptor is given.
pub fn apply(function: &Expr, arguments: &[&dyn ToTokens]) -> Result<TokenStream> {
    match unwrapped(function) {
        Expr::Closure(closure) => {
            let apply = quote::format_ident!("apply{}", arguments.len());
            Ok(quote!(__vdsl::chains::#apply(#(#arguments,)* #[inline(always)] #closure)))
        }
        Expr::Path(path) => Ok(quote!(#path(#(#arguments),*))),
        Expr::Reference(reference) => apply(&reference.expr, arguments),
        other => {
            crate::syntax::refuse(other, "a lane loop cannot see this function; write a closure, or name a function")
        }
    }
}

/// The last name in a type's path.
pub fn type_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Group(inner) => type_name(&inner.elem),
        Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()),
        _ => None,
    }
}
