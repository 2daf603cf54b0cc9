//! The walk over statements and expressions. Each step rewrites its node in place, and returns what it knows of its
//! type.

use super::Pass;
use super::operators::first_let;
use super::swizzle::Use;
use super::template::{Template, attributes, flatten, restore};
use super::types::{self, Ty};
use crate::lanes::chains;
use crate::walk::{Node, Walk};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Block, Expr, ExprMatch, Item, Lit, Local, Pat, Stmt, parse_quote};

/// Below this many expressions, rewritten code is kept as tokens. As a tree it is several times as deep as what the user
/// wrote, and walking or printing that would overflow the compiler's stack.
const MAX_TREE_DEPTH: usize = 16;

impl Pass<'_> {
    pub(super) fn block(&mut self, block: &mut Block) -> Ty {
        let mark = self.variables.mark();
        for statement in &block.stmts {
            match statement {
                Stmt::Item(Item::Const(item)) => self.variables.declare(item.ident.clone(), Ty::written(&item.ty)),
                Stmt::Item(Item::Static(item)) => self.variables.declare(item.ident.clone(), Ty::written(&item.ty)),
                _ => {}
            }
        }
        let (mut ty, mut lowered) = (Ty::Unknown, Vec::new());
        // After each statement that lanes may jump out of: where it ends, and the cost so far.
        let mut after_jumps = Vec::new();
        // Each `let` without a value: where it is, and its variables.
        let mut declarations = Vec::new();
        // What follows a statement in a scalar loop includes all its further turns.
        let (last, repeats) = (block.stmts.len().saturating_sub(1), self.in_scalar_loop());
        for (position, mut statement) in std::mem::take(&mut block.stmts).into_iter().enumerate() {
            let (before, departures, known) = (self.tally, self.departures(), self.variables.mark());
            ty = self.statement(&mut statement);
            // In a loop, only vectors make the store worth more than it could cost the code around it.
            let has_vectors = self.tally.cost > before.cost
                || self.variables.since(known).iter().any(|variable| variable.ty.holds_lanes());
            let announced = self.tally.vector_calls > before.vector_calls
                || self.tally.calls > before.calls && (has_vectors || !self.in_loop());
            if announced && !self.in_closure {
                let token = self.cx.token();
                lowered.push(parse_quote!(#token.before_call();));
                (self.tally.calls, self.tally.vector_calls) = (before.calls, before.vector_calls);
            }
            let loses_lanes = self.departures() > departures;
            match &mut statement {
                Stmt::Local(Local { init: None, .. }) => {
                    declarations.push((lowered.len(), known..self.variables.mark()))
                }
                Stmt::Expr(tail, None) if loses_lanes && position == last && repeats => self.leave_after(tail),
                _ if loses_lanes && (position < last || repeats) => {
                    after_jumps.push((lowered.len() + 1, self.tally.cost))
                }
                _ => {}
            }
            lowered.push(statement);
        }
        for (position, declared) in declarations {
            if self.variables.since(0)[declared].iter().any(|variable| variable.is_merged) {
                initialise(&mut lowered[position]);
            }
        }
        for (position, cost) in after_jumps.into_iter().rev() {
            if (repeats || self.is_worth_skipping(cost))
                && let Some(check) = self.leave_if_empty()
            {
                lowered.insert(position, Stmt::Expr(Template::default().fill(check), Some(Default::default())));
            }
        }
        block.stmts = lowered;
        self.variables.forget(mark);
        ty
    }

    fn statement(&mut self, statement: &mut Stmt) -> Ty {
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Expr(expr, None) => return self.whole(expr, Use::Value),
            Stmt::Expr(expr, Some(_)) => _ = self.whole(expr, Use::Value),
            Stmt::Macro(call) => _ = self.macro_call(&mut call.mac),
            Stmt::Item(_) => {}
        }
        Ty::Unknown
    }

    fn local(&mut self, local: &mut Local) {
        let written = if let Pat::Type(typed) = &local.pat { Some(&*typed.ty) } else { None };
        let Some(init) = &mut local.init else { return self.declaration(local) };
        let original = written.is_some_and(types::is_bool).then(|| init.expr.clone());
        let usage = if written.is_some_and(|ty| Ty::written(ty) == Ty::Vector) { Use::Vector } else { Use::Value };
        let (open_widths, mark) = (self.tally.open_widths, self.variables.mark());
        let lower = if init.diverge.is_some() { Self::used } else { Self::whole };
        let ty = lower(self, &mut init.expr, usage);
        self.heed_opaque(&ty);
        if let (Ty::Mask, Some(original)) = (&ty, original) {
            self.refuse_mask(original);
        }
        if let Some((_, otherwise)) = &mut init.diverge {
            self.expr(otherwise);
        }
        self.variables.bind(&local.pat, ty);
        let open_width = self.tally.open_widths > open_widths;
        self.variables.since(mark).iter_mut().for_each(|variable| variable.open_width = open_width);
    }

    /// A `let` without a value.
    fn declaration(&mut self, local: &Local) {
        let mark = self.variables.mark();
        self.variables.bind(&local.pat, Ty::Unknown);
        self.variables
            .since(mark)
            .iter_mut()
            .for_each(|variable| (variable.is_late, variable.open_width) = (true, true));
    }

    pub(super) fn expr(&mut self, expr: &mut Expr) -> Ty {
        self.used(expr, Use::Value)
    }

    /// An operand, of which the expression around it makes further use.
    pub(super) fn used(&mut self, expr: &mut Expr, usage: Use) -> Ty {
        let (departures, has_blocks) = (self.departures(), has_conditional_parts(expr));
        let ty = self.whole(expr, usage);
        if has_blocks && self.departures() > departures {
            self.leave_after(expr);
        }
        ty
    }

    /// An expression that is all of a statement or a branch. Its block sees to the lanes that jump out of it.
    pub(super) fn whole(&mut self, expr: &mut Expr, usage: Use) -> Ty {
        let kept = attributes(expr).map(std::mem::take);
        let (changes, lanes_calls) = (self.tally.changes(), self.lanes_calls);
        self.depth += 1;
        let ty = self.bare(expr, usage);
        self.depth -= 1;
        if self.depth > MAX_TREE_DEPTH && self.tally.changes() > changes && self.lanes_calls == lanes_calls {
            flatten(expr);
        }
        restore(expr, kept);
        ty
    }

    /// Notes a value that may run the user's code when it is dereferenced, compared or dropped.
    pub(super) fn heed_opaque(&mut self, ty: &Ty) {
        if ty.is_opaque() {
            self.needs_a_lane();
        }
    }

    /// An expression whose attributes have been set aside.
    fn bare(&mut self, expr: &mut Expr, usage: Use) -> Ty {
        match expr {
            Expr::Path(_) => self.variables.find(expr).map_or(Ty::Unknown, |variable| {
                self.tally.open_widths += (variable.open_width && variable.ty == Ty::Mask) as usize;
                variable.ty.clone()
            }),
            Expr::Lit(literal) => match literal.lit {
                Lit::Int(_) | Lit::Float(_) | Lit::Byte(_) | Lit::Bool(_) | Lit::Char(_) => Ty::Scalar,
                _ => Ty::sequence(Ty::Scalar),
            },
            Expr::Paren(inner) => self.used(&mut inner.expr, usage),
            Expr::Group(inner) => self.used(&mut inner.expr, usage),
            Expr::Field(_) => self.field(expr, usage),
            Expr::Index(_) => self.index(expr),
            Expr::Unary(_) => self.unary(expr),
            Expr::Binary(_) => self.binary(expr),
            Expr::Assign(_) => self.assignment(expr),
            Expr::Call(_) => self.call(expr),
            // Only the readers' expansion still has chains.
            Expr::MethodCall(call) if self.cx.host().only_reads() && chains::root(&call.receiver).is_some() => {
                Ty::Unknown
            }
            Expr::MethodCall(_) => self.method_call(expr),
            Expr::Macro(_) => self.macro_value(expr),
            Expr::Closure(closure) => self.closure(closure, Vec::new()),
            Expr::Async(block) => self.async_block(&mut block.block),
            Expr::If(_) => self.branch(expr),
            Expr::ForLoop(header) if chains::root(&header.expr).is_some() => {
                self.lanes_calls += 1;
                self.refuse_under_mask(
                    &header.expr,
                    "a lane loop cannot run under a mask; move it out of the `if` or loop",
                );
                Ty::Unknown
            }
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => self.repetition(expr),
            Expr::Block(block) if block.label.is_some() => self.labelled_block(expr),
            Expr::Block(block) => self.block(&mut block.block),
            Expr::Unsafe(block) => {
                self.needs_a_lane();
                self.block(&mut block.block)
            }
            Expr::Break(_) | Expr::Continue(_) => self.jump(expr),
            Expr::Match(choice) => self.choice(choice),
            Expr::Let(binding) => {
                let ty = self.used(&mut binding.expr, Use::Place);
                self.variables.bind(&binding.pat, ty);
                Ty::Unknown
            }
            Expr::Return(exit) => {
                let message = "only some lanes would `return` here; assign the result to a vector and return it after \
                               the `if` or loop, or test `mask.any()` or `mask.all()`";
                exit.expr.iter_mut().for_each(|value| _ = self.expr(value));
                self.refuse_under_mask(exit.return_token, message);
                self.needs_a_lane();
                Ty::Unknown
            }
            Expr::Try(attempt) => {
                self.expr(&mut attempt.expr);
                self.needs_a_lane();
                self.refuse_under_mask(
                    attempt.question_token,
                    "`?` would return for only some lanes; use it before the `if` or loop",
                );
                Ty::Unknown
            }
            Expr::Reference(reference) if reference.mutability.is_some() => self.mutable_borrow(&mut reference.expr),
            Expr::Reference(reference) => self.used(&mut reference.expr, Use::Shared),
            Expr::RawAddr(address) => {
                self.used(&mut address.expr, Use::Place);
                Ty::Unknown
            }
            Expr::Cast(cast) => {
                let original = cast.as_token;
                match self.expr(&mut cast.expr) {
                    Ty::Vector => self.refuse(original, "`as` does not apply to vectors; write `.cast::<T>()`"),
                    Ty::Mask => self.refuse(original, "`as` does not apply to masks; write `mask.select(1, 0)`"),
                    _ => {}
                }
                Ty::written(&cast.ty)
            }
            Expr::Tuple(tuple) => Ty::Tuple(tuple.elems.iter_mut().map(|element| self.expr(element)).collect()),
            Expr::Array(array) => {
                Ty::sequence(array.elems.iter_mut().fold(Ty::Unknown, |ty, element| ty.or(self.expr(element))))
            }
            Expr::Repeat(repeat) => Ty::sequence(self.expr(&mut repeat.expr)),
            Expr::Range(range) => {
                range.start.iter_mut().chain(&mut range.end).for_each(|bound| _ = self.expr(bound));
                Ty::sequence(Ty::Scalar)
            }
            Expr::Struct(record) => {
                record.fields.iter_mut().for_each(|field| _ = self.expr(&mut field.expr));
                record.rest.iter_mut().for_each(|rest| _ = self.used(rest, Use::Place));
                self.needs_a_lane();
                Ty::Other { shared: false }
            }
            Expr::Await(wait) => {
                self.expr(&mut wait.base);
                self.needs_a_lane();
                Ty::Unknown
            }
            _ => Ty::Unknown,
        }
    }

    fn choice(&mut self, choice: &mut ExprMatch) -> Ty {
        let original = matches!(crate::syntax::unwrapped(&choice.expr), Expr::Path(_) | Expr::Binary(_))
            .then(|| choice.expr.clone());
        let (scrutinee, mut ty) = (self.used(&mut choice.expr, Use::Place), Ty::Unknown);
        if let (Ty::Mask, Some(original)) = (&scrutinee, original)
            && choice.arms.iter().any(|arm| matches!(arm.pat, Pat::Lit(_)))
        {
            self.refuse_mask(original);
        }
        for arm in &mut choice.arms {
            let mark = self.variables.mark();
            self.variables.bind(&arm.pat, scrutinee.clone());
            if let Pat::Guard(guarded) = &mut arm.pat {
                self.boolean(&mut guarded.guard);
            }
            ty = ty.or(self.whole(&mut arm.body, Use::Value));
            self.variables.forget(mark);
        }
        ty
    }

    /// An expression that has to be a `bool`.
    pub(super) fn boolean(&mut self, expr: &mut Expr) {
        let original = expr.clone();
        if self.expr(expr) == Ty::Mask {
            self.refuse_mask(original);
        }
    }
}

/// Gives a `let` a value, for the lanes that an assignment under a mask keeps.
fn initialise(declaration: &mut Stmt) {
    let (Stmt::Local(Local { attrs, pat, .. }), mut names) = (&mut *declaration, Vec::new()) else { return };
    Walk(&mut |node| {
        if let Node::Binding(named) = node {
            named.mutability.get_or_insert_default();
            names.push(named.ident.clone());
        }
        true
    })
    .visit_pat_mut(pat);
    // The borrows keep lints from seeing the value and the `mut`.
    let statements = quote!(#(#attrs)* let #pat = ::core::default::Default::default(); #(let _ = &mut #names;)*);
    *declaration = Stmt::Expr(Expr::Verbatim(statements), None);
}

/// Whether lanes can jump out of the expression itself, rather than out of one of its operands.
fn has_conditional_parts(expr: &Expr) -> bool {
    match expr {
        Expr::Block(_)
        | Expr::ForLoop(_)
        | Expr::If(_)
        | Expr::Loop(_)
        | Expr::Match(_)
        | Expr::Unsafe(_)
        | Expr::While(_) => true,
        // A chain with a `let` has to stay a condition. Its operands are covered.
        Expr::Binary(binary) => matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) && first_let(expr).is_none(),
        _ => false,
    }
}

/// Whether the expression names a place, rather than making a value.
pub fn is_place(expr: &Expr) -> bool {
    match crate::syntax::unwrapped(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Macro(_) => true,
        Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether the expression is made of variables, literals and operators alone, and so can be written twice.
pub fn is_simple(expr: &Expr) -> bool {
    match crate::syntax::unwrapped(expr) {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Field(field) => is_simple(&field.base),
        Expr::Index(index) => is_simple(&index.expr) && is_simple(&index.index),
        Expr::Unary(unary) => is_simple(&unary.expr),
        Expr::Binary(binary) => is_simple(&binary.left) && is_simple(&binary.right),
        Expr::Cast(cast) => is_simple(&cast.expr),
        Expr::Reference(reference) => is_simple(&reference.expr),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|bound| is_simple(bound)),
        _ => false,
    }
}
