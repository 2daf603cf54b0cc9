//! Finds the lane loops in a kernel, with the variables that are in scope at each.

use super::chains::is_chain_method;
use super::declared::Declared;
use super::emit::{FieldCheck, hidden, imports, never_run};
use super::lane_loop::{self, Setting};
use crate::context::{Context, Host};
use crate::syntax::{is_capitalised, lanes_call};
use crate::tokens::is_punct;
use crate::walk::{Node, Walk};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprMacro, Item, ItemFn, ItemMacro, Result, parse_quote};

/// Replaces each lane loop in a kernel's body.
pub fn lower(cx: &Context, function: &mut ItemFn) -> Result<()> {
    let (declared, is_unsafe) = (Declared::of(&function.sig), matches!(function.sig.safety, syn::Safety::Unsafe(_)));
    let mut finder =
        Finder { cx, declared, is_unsafe, boundaries: Vec::new(), owners: 0, loops: 0, depth: 0, outcome: Ok(()) };
    Walk(&mut |node| finder.find(node)).visit_block_mut(&mut function.block);
    if cx.options.explain && cx.host() == Host::Compiler && finder.outcome.is_ok() {
        announce(&function.sig.ident, finder.loops);
    }
    finder.outcome
}

/// What `explain` can say before the types are known. A macro's only warnings are deprecations, so this is no warning.
fn announce(name: &proc_macro2::Ident, loops: usize) {
    let span = name.span().unwrap();
    let news = match loops {
        0 => "holds no lane loop that `#[vkernel]` can see; write `lanes(..)` in its own body, outside any macro call",
        _ => "explains each lane loop on standard error, the first time that the loop runs",
    };
    eprintln!("note: {}:{}: `{name}` {news}", span.file(), span.line());
}

/// A closure, in which the check of a field would capture its whole owner, or an `unsafe` block, in which it would let a
/// union's through.
#[derive(Default)]
struct Boundary {
    is_closure: bool,
    /// How many variables are declared outside it.
    outside: usize,
    /// The witnesses and the checks that go before it, and the checks that go after.
    witnesses: TokenStream,
    before: TokenStream,
    after: TokenStream,
}

struct Finder<'a> {
    cx: &'a Context,
    declared: Declared,
    is_unsafe: bool,
    boundaries: Vec<Boundary>,
    owners: usize,
    loops: usize,
    /// How many other loops are around the current node.
    depth: usize,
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
            Node::Expr(Expr::Let(binding)) => {
                self.expr(&mut binding.expr);
                Walk(&mut |node| self.find(node)).visit_pat_mut(&mut binding.pat);
            }
            Node::Expr(expr) => self.expr(expr),
            Node::Local(local) => {
                local.init.iter_mut().for_each(|init| Walk(&mut |node| self.find(node)).visit_local_init_mut(init));
                match &local.init {
                    Some(init) if init.diverge.is_some() => {
                        Walk(&mut |node| self.find(node)).visit_pat_mut(&mut local.pat)
                    }
                    init => self.declared.bind_pattern(
                        &local.pat,
                        init.as_ref().and_then(|init| self.declared.evident_type(&init.expr)),
                    ),
                }
            }
            Node::Typed(typed) => self.declared.bind_pattern(&typed.pat, Some((*typed.ty).clone())),
            Node::Binding(name) => {
                if !is_capitalised(&name.ident) {
                    self.declared.bind(&name.ident, None);
                }
                return true;
            }
            Node::Macro(mac) | Node::Item(Item::Macro(ItemMacro { mac, .. })) => self.check_macro(mac),
            // A plain function hides an elemental one of its name, though not the type through which lanes call that.
            Node::Item(Item::Fn(function)) => {
                if !function.attrs.iter().any(|attribute| attribute.to_token_stream().to_string().contains("elemental"))
                {
                    self.declared.bind(&function.sig.ident, None);
                }
            }
            Node::Item(_) => {}
            _ => return true,
        }
        false
    }

    fn expr(&mut self, expr: &mut Expr) {
        let outside = self.declared.len();
        match expr {
            Expr::ForLoop(node) if lanes_call(&node.expr).is_some() => {
                self.expr(&mut node.expr);
                self.loops += 1;
                let (declared, detached) =
                    (self.declared.clone(), self.boundaries.iter().any(|boundary| boundary.is_closure));
                let setting = Setting { detached, is_nested: detached || self.depth != 0 || self.cx.is_inline() };
                match lane_loop::expand(self.cx, declared, node, setting, &mut |checks| self.place_checks(checks)) {
                    Ok(tokens) => *expr = self.unparsed(tokens),
                    Err(error) => self.fail(error),
                }
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Unsafe(_) => {
                self.boundaries.push(Boundary {
                    is_closure: !matches!(expr, Expr::Unsafe(_)),
                    outside,
                    ..Boundary::default()
                });
                visit_mut::visit_expr_mut(&mut Walk(&mut |node| self.find(node)), expr);
                let Boundary { witnesses, before, after, .. } = self.boundaries.pop().unwrap_or_default();
                if !(before.is_empty() && after.is_empty()) {
                    let (before, after, value) = (self.checks(before), self.checks(after), hidden("value", 0));
                    let value = if after.is_empty() {
                        quote!(#expr)
                    } else {
                        quote!(match #expr { #value => { #after #value } })
                    };
                    *expr = self.unparsed(quote!({ #witnesses #before #value }));
                }
            }
            _ => {
                let repeats = matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)) as usize;
                self.depth += repeats;
                visit_mut::visit_expr_mut(&mut Walk(&mut |node| self.find(node)), expr);
                self.depth -= repeats;
            }
        }
        self.declared.truncate(outside);
    }

    /// Moves each check out past the boundaries that it can pass. Gives those that stay at the loop.
    fn place_checks(&mut self, checks: Vec<FieldCheck>) -> TokenStream {
        let (mut here, private) = (TokenStream::new(), self.cx.private(Span::call_site()));
        for FieldCheck { owner, probe, variable } in checks {
            let declared = variable.and_then(|name| self.declared.position(&name)).unwrap_or(usize::MAX);
            let inside = self.boundaries.iter().take_while(|boundary| boundary.outside <= declared).count();
            let mut check = quote!(#owner #probe;);
            // Only the owner's type can leave this `unsafe` block.
            if let Some(block) = self.boundaries[..inside].iter_mut().find(|boundary| !boundary.is_closure) {
                let witness = hidden("owner_type", self.owners);
                self.owners += 1;
                block.witnesses.extend(quote!(let #witness = #private::Type::NEW;));
                block.after.extend(quote!(#witness #probe;));
                check = quote!(#witness.is_like(#owner););
            }
            self.boundaries.get_mut(inside).map_or(&mut here, |boundary| &mut boundary.before).extend(check);
        }
        self.checks(here)
    }

    fn checks(&self, checks: TokenStream) -> TokenStream {
        let (imports, lint) = (
            imports(&self.cx.private(Span::call_site())),
            self.is_unsafe.then(|| quote!(#[deny(unsafe_op_in_unsafe_fn)])),
        );
        if checks.is_empty() { checks } else { never_run(quote!(#imports #lint { #checks };)) }
    }

    /// Tokens as an expression, without the cost of parsing them.
    fn unparsed(&self, tokens: TokenStream) -> Expr {
        let private = self.cx.private(Span::call_site());
        let mut call: ExprMacro = parse_quote!(#private::verbatim! {});
        call.mac.tokens = tokens;
        Expr::Macro(call)
    }

    fn check_macro(&mut self, mac: &syn::Macro) {
        let is_own = mac.path.segments.iter().any(|segment| segment.ident == "__vdsl" || segment.ident == "__private");
        if let Some(span) = lane_loop_in(mac.tokens.clone())
            .filter(|&span| !is_own && !self.declared.contains(&proc_macro2::Ident::new("lanes", span)))
        {
            self.fail(Error::new(
                span,
                "the kernel cannot see a lane loop inside a macro call; move the loop out, and pass its result",
            ));
        }
    }
}

/// Where tokens have `in lanes(..)`, or a chain that starts at `lanes(..)`.
fn lane_loop_in(tokens: TokenStream) -> Option<Span> {
    use proc_macro2::TokenTree::{Group, Ident};
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().find_map(|(k, token)| match (token, &tokens[k + 1..]) {
        (Ident(keyword), [Ident(name), Group(_), ..]) if keyword == "in" && name == "lanes" => Some(name.span()),
        (Ident(name), [Group(_), dot, Ident(method), ..]) if name == "lanes" && is_punct(dot, '.') => {
            let is_another = match &tokens[..k] {
                [.., Ident(module), _, colon] if is_punct(colon, ':') && module == "vdsl" => false,
                [.., first, second] if is_punct(first, ':') && is_punct(second, ':') => true,
                before => before.last().is_some_and(|last| is_punct(last, '.')),
            };
            (!is_another && is_chain_method(method)).then(|| name.span())
        }
        (Group(group), _) => lane_loop_in(group.stream()),
        _ => None,
    })
}
