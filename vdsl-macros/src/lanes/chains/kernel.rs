//! Rewrites the chains of a kernel, and gives each lane loop a copy of the closures from before it that it names.

use super::{Chain, names};
use crate::context::Context;
use crate::lanes::emit::{hidden, imports, never_run};
use crate::syntax::{hygienic_name, lanes_call, push_new, unwrapped};
use crate::walk::{Node, Walk};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprClosure, ItemFn, Local, Pat, PatIdent, Result, ReturnType, Stmt, Type, parse_quote};

struct Variable {
    name: Ident,
    is_mut: bool,
    closure: Option<Closure>,
}

struct Closure {
    syntax: ExprClosure,
    is_copied: bool,
    /// The variables that its copies cannot name, and so are kept where it is made.
    kept: Vec<usize>,
}

struct Rewriter<'a> {
    cx: &'a Context,
    /// Those in scope, oldest first.
    variables: Vec<Variable>,
    /// Those of them, and of others, whose written type is a reference. It is a hint.
    borrowed: Vec<Ident>,
    output: Option<Type>,
    outcome: Result<()>,
}

pub fn rewrite(cx: &Context, function: &mut ItemFn) -> Result<()> {
    let output = if let ReturnType::Type(_, ty) = &function.sig.output { Some((**ty).clone()) } else { None };
    let mut r = Rewriter { cx, variables: Vec::new(), borrowed: Vec::new(), output: output.clone(), outcome: Ok(()) };
    function.sig.inputs.iter_mut().for_each(|input| Walk(&mut |node| r.find(node)).visit_fn_arg_mut(input));
    r.block(&mut function.block, output.as_ref());
    r.outcome
}

/// The name and the closure of `let name = |..| ..;`.
pub fn closure_of(local: &Local) -> Option<(&PatIdent, &ExprClosure)> {
    let (Pat::Ident(name), Expr::Closure(closure)) = (&local.pat, unwrapped(&local.init.as_ref()?.expr)) else {
        return None;
    };
    name.by_ref.is_none().then_some((name, closure))
}

/// The hygienic names in some code, other than those of fields and methods.
fn names_in(tokens: TokenStream, names: &mut BTreeSet<String>) {
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Group(group) => names_in(group.stream(), names),
            TokenTree::Ident(name) if dots != 1 => _ = names.insert(hygienic_name(name)),
            _ => {}
        }
        dots = if crate::tokens::is_punct(&token, '.') { dots + 1 } else { 0 };
    }
}

impl Rewriter<'_> {
    fn find(&mut self, node: Node) -> bool {
        match node {
            Node::Expr(Expr::Let(binding)) => {
                self.expr(&mut binding.expr, None);
                Walk(&mut |node| self.find(node)).visit_pat_mut(&mut binding.pat);
            }
            Node::Expr(expr) => self.expr(expr, None),
            Node::Typed(syn::PatType { pat, ty, .. }) => {
                if let (Pat::Ident(name), true) = (&**pat, crate::lanes::ir::place::mutability(ty).is_some()) {
                    self.borrowed.push(name.ident.clone());
                }
                return true;
            }
            Node::Block(block) => self.block(block, None),
            Node::Binding(name) => {
                self.variables.push(Variable {
                    name: name.ident.clone(),
                    is_mut: name.mutability.is_some(),
                    closure: None,
                });
                return true;
            }
            Node::Item(syn::Item::Fn(function)) => {
                self.variables.push(Variable { name: function.sig.ident.clone(), is_mut: false, closure: None })
            }
            Node::Item(_) => {}
            _ => return true,
        }
        false
    }

    fn block(&mut self, block: &mut Block, hint: Option<&Type>) {
        let (outside, mut closures) = (self.variables.len(), Vec::new());
        for (k, statement) in block.stmts.iter_mut().enumerate() {
            match statement {
                Stmt::Local(local) => {
                    let syntax = closure_of(local).map(|(_, closure)| closure.clone());
                    let hint = if let Pat::Type(typed) = &local.pat { Some(&*typed.ty) } else { None };
                    if let Some(init) = &mut local.init {
                        self.expr(&mut init.expr, hint);
                        init.diverge.iter_mut().for_each(|(_, otherwise)| self.expr(otherwise, None));
                    }
                    let variable = self.variables.len();
                    Walk(&mut |node| self.find(node)).visit_pat_mut(&mut local.pat);
                    if let Some(syntax) = syntax {
                        self.variables[variable].closure = Some(Closure { syntax, is_copied: false, kept: Vec::new() });
                        closures.push((k, variable));
                    }
                }
                Stmt::Expr(tail, None) => self.expr(tail, hint),
                other => Walk(&mut |node| self.find(node)).visit_stmt_mut(other),
            }
        }
        for (k, variable) in closures.into_iter().rev() {
            let Variable { name, is_mut, closure: Some(Closure { is_copied: true, kept, .. }) } =
                &self.variables[variable]
            else {
                continue;
            };
            let (private, signature, mutable) =
                (self.cx.private(Span::call_site()), hidden("signature", variable), is_mut.then(|| quote!(mut)));
            // The copies need what it would take, and nothing of that can change.
            if let Stmt::Local(Local { init: Some(init), .. }) = &mut block.stmts[k]
                && let Expr::Closure(closure) = &mut *init.expr
                && !is_mut
                && kept.is_empty()
            {
                closure.capture = None;
            }
            let (imports, tie) = (imports(&private), self.tie(variable));
            let after = quote!(let _ = &#mutable #name; let #signature = #private::Type::NEW; { #imports #tie };);
            block.stmts.insert(k + 1, parse_quote!(#private::verbatim! { ; #after };));
            for &captured in kept {
                let (copy, captured) = (kept_name(variable, captured), &self.variables[captured].name);
                block
                    .stmts
                    .insert(k, parse_quote!(let #copy = #private::verbatim!({ #imports #captured.__vdsl_take() });));
            }
        }
        self.variables.truncate(outside);
    }

    /// Gives a closure and its copies one signature, so that each takes part in inferring the others.
    fn tie(&self, variable: usize) -> TokenStream {
        let Variable { name, closure, .. } = &self.variables[variable];
        let count = closure.as_ref().map_or(0, |closure| closure.syntax.inputs.len());
        let (signature, inputs) =
            (hidden("signature", variable), Vec::from_iter((0..count).map(|k| hidden("input", k))));
        never_run(
            quote!(#(let #inputs = __vdsl::proofs::any();)* let _ = #signature.is((#name(#(#inputs),*), #(#inputs),*));),
        )
    }

    /// The latest of the first `len` variables that has this hygienic name.
    fn position(&self, name: &str, len: usize) -> Option<usize> {
        self.variables[..len].iter().rposition(|variable| hygienic_name(&variable.name) == name)
    }

    /// Declares again the closures that some code names, and those that they name. *resolve* keeps the ones that lanes call.
    fn copies(&mut self, code: &dyn ToTokens) -> TokenStream {
        let (mut wanted, mut copies, len) = (BTreeSet::new(), Vec::new(), self.variables.len());
        if self.variables.iter().any(|variable| variable.closure.is_some()) {
            names_in(code.to_token_stream(), &mut wanted);
        }
        for variable in (0..len).rev() {
            let own = hygienic_name(&self.variables[variable].name);
            let is_wanted = wanted.contains(&own) && self.position(&own, len) == Some(variable);
            let Some(mut closure) = self.variables[variable].closure.take_if(|_| is_wanted) else { continue };
            let (mut syntax, mut named, mut parameters) = (closure.syntax.clone(), BTreeSet::new(), BTreeSet::new());
            names_in(syntax.body.to_token_stream(), &mut named);
            names_in(syntax.inputs.to_token_stream(), &mut parameters);
            let is_move = syntax.capture.take().is_some();
            for name in named.difference(&parameters) {
                let Some(captured) = self.position(name, variable) else { continue };
                let Variable { name: user, is_mut, .. } = &self.variables[captured];
                if is_move && *is_mut || self.position(name, len) != Some(captured) {
                    push_new(&mut closure.kept, captured);
                    let (copy, body) = (kept_name(variable, captured), &syntax.body);
                    *syntax.body = parse_quote!({ let #user = #copy; match () { () => #body } });
                } else {
                    wanted.insert(name.clone());
                }
            }
            closure.is_copied = true;
            self.variables[variable].closure = Some(closure);
            let (Variable { name, is_mut, .. }, tie) = (&self.variables[variable], self.tie(variable));
            let mutable = is_mut.then(|| quote!(mut));
            copies.push(quote!(#[__vdsl_copy(#tie)] let #mutable #name = #syntax;));
        }
        copies.into_iter().rev().collect()
    }

    /// The function `lanes` that an iterator starts at, unless the kernel has one of its own.
    fn lanes(&self, iterator: &Expr) -> Option<Expr> {
        let function = &*names::root(iterator)?.func;
        let own = if let Expr::Path(path) = function { path.path.get_ident() } else { None };
        own.is_none_or(|name| self.position(&hygienic_name(name), self.variables.len()).is_none())
            .then(|| function.clone())
    }

    fn expr(&mut self, expr: &mut Expr, hint: Option<&Type>) {
        let (outside, output) = (self.variables.len(), self.output.clone());
        let iterator = match &*expr {
            Expr::ForLoop(node) => Some(&*node.expr),
            Expr::MethodCall(call) if call.method == "extend" && call.args.len() == 1 => call.args.first(),
            Expr::MethodCall(call) if !names::is_iterator(expr) => Some(&*call.receiver),
            other => Some(other),
        };
        let Some(lanes) = iterator.and_then(|iterator| self.lanes(iterator)) else {
            match expr {
                Expr::Try(syn::ExprTry { expr, .. }) | Expr::Return(syn::ExprReturn { expr: Some(expr), .. }) => {
                    self.expr(expr, output.as_ref())
                }
                // The pattern's names are not in scope in the iterator.
                Expr::ForLoop(node) => {
                    self.expr(&mut node.expr, None);
                    Walk(&mut |node| self.find(node)).visit_pat_mut(&mut node.pat);
                    self.block(&mut node.body, None);
                }
                Expr::Match(choice) => {
                    self.expr(&mut choice.expr, None);
                    for arm in &mut choice.arms {
                        Walk(&mut |node| self.find(node)).visit_arm_mut(arm);
                        self.variables.truncate(outside);
                    }
                }
                Expr::If(branch) => {
                    self.expr(&mut branch.cond, None);
                    self.block(&mut branch.then_branch, hint);
                    self.variables.truncate(outside);
                    branch.else_branch.iter_mut().for_each(|(_, otherwise)| self.expr(otherwise, hint));
                }
                Expr::Block(block) => self.block(&mut block.block, hint),
                // A condition's names outlive it.
                Expr::Binary(_) => return visit_mut::visit_expr_mut(&mut Walk(&mut |node| self.find(node)), expr),
                _ => visit_mut::visit_expr_mut(&mut Walk(&mut |node| self.find(node)), expr),
            }
            return self.variables.truncate(outside);
        };
        if let Err(error) =
            self.chain(expr, Chain { borrowed: self.borrowed.clone(), ..Chain::new(Some(lanes), 0) }, hint)
        {
            match &mut self.outcome {
                Ok(()) => self.outcome = Err(error),
                Err(first) => first.combine(error),
            }
        }
    }

    fn chain(&mut self, expr: &mut Expr, mut chain: Chain, hint: Option<&Type>) -> Result<()> {
        let closures = self.copies(expr);
        let code = match &*expr {
            Expr::ForLoop(node) => chain.for_loop(node.clone(), closures)?,
            Expr::MethodCall(call) if !names::is_iterator(expr) => Some(chain.end(call, Some(closures), hint)?),
            _ => {
                let message = "`lanes(..)` runs in vectors only as the iterator of a `for` loop, or at the start of a \
                               chain that ends in `sum`, `collect` or the like; write the whole chain in one expression";
                return chain.pipeline(expr).and_then(|_| crate::syntax::refuse(expr, message));
            }
        };
        let Some(code) = code else {
            self.header(expr);
            return Ok(());
        };
        let imports = imports(&self.cx.private(Span::call_site()));
        let mut block: Block = syn::parse2(quote!({ #imports #code }))?;
        for statement in &mut block.stmts {
            match statement {
                Stmt::Expr(node @ Expr::ForLoop(_), _) => self.header(node),
                Stmt::Local(Local { init: Some(init), .. }) => self.expr(&mut init.expr, None),
                _ => {}
            }
        }
        *expr = super::in_place_of(expr, block);
        Ok(())
    }

    /// A lane loop's header may hold chains of its own.
    fn header(&mut self, expr: &mut Expr) {
        if let Expr::ForLoop(node) = expr
            && let Some(mut call) = lanes_call(&node.expr).cloned()
        {
            self.expr(&mut call.args[0], None);
            *node.expr = Expr::Call(call);
        }
    }
}

fn kept_name(closure: usize, captured: usize) -> Ident {
    hidden(&format!("kept{closure}_"), captured)
}
