//! Recognises the code that leaves the lane loop. It has no vector form: the step gives up, and the scalar form runs it.
//!
//! A macro or a variant that is only named like one that leaves does no harm, as the scalar form then goes on alone.

use super::Resolver;
use super::closures::{Failure, is_failure, variant_name};
use super::desugar::macro_name;
use crate::syntax::unwrapped;
use crate::walk::{Node, Walk};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lifetime, Stmt};

/// The ends of the paths of std's functions that never return.
const NEVER_RETURN: [&str; 6] =
    ["process::exit", "process::abort", "panic_any", "resume_unwind", "unreachable_unchecked", "handle_alloc_error"];

/// The path of the function that an expression calls.
pub fn path_of(expr: &Expr) -> Option<String> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(function) = unwrapped(&call.func) else { return None };
    Some(Vec::from_iter(function.path.segments.iter().map(|segment| segment.ident.to_string())).join("::"))
}

pub fn is_serial(expr: &Expr) -> bool {
    let is_named = path_of(expr).is_some_and(|path| path.rsplit("::").next() == Some("serial"));
    is_named && matches!(expr, Expr::Call(call) if call.args.is_empty())
}

/// Whether this may be a call that lanes cannot make, as far as its name shows.
fn is_foreign(tried: &Expr) -> bool {
    match unwrapped(tried) {
        Expr::MethodCall(call) if call.method == "map_err" || call.method == "ok" => is_foreign(&call.receiver),
        Expr::MethodCall(call) => Failure::named(&call.method.to_string()).is_none(),
        call @ Expr::Call(_) => variant_name(call).is_none_or(|name| name != "try_from"),
        _ => false,
    }
}

/// Whether a block ends in a call of a free function, and shows that it is not for lanes: the call has no arguments, or
/// there is text or a macro.
fn ends_in_foreign_call(statements: &[Stmt]) -> bool {
    let Some(Stmt::Expr(last @ Expr::Call(call), semicolon)) = statements.last() else { return false };
    let mut is_foreign = call.args.is_empty() && semicolon.is_some();
    for statement in statements {
        Walk(&mut |node| match node {
            Node::Expr(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })) | Node::Macro(_) => {
                is_foreign = true;
                false
            }
            // These may have exits of their own.
            Node::Expr(Expr::If(_) | Expr::Match(_) | Expr::MethodCall(_)) | Node::Block(_) | Node::Item(_) => false,
            _ => true,
        })
        .visit_stmt_mut(&mut statement.clone());
    }
    is_foreign
        && !is_serial(last)
        && path_of(last).is_some_and(|path| !path.starts_with("__vdsl") && !path.contains(char::is_uppercase))
}

impl Resolver<'_> {
    /// What `?` does here when it fails.
    pub(super) fn failure(&self) -> Failure {
        self.closures.failures.last().copied().unwrap_or(Failure::Leaves)
    }

    /// Whether no path through the expression goes on in the lane loop, jumps inside it aside.
    fn leaves(&self, expr: &Expr) -> bool {
        match unwrapped(expr) {
            jump @ (Expr::Break(_) | Expr::Continue(_) | Expr::Return(_)) => self.jump_target(jump).is_none(),
            Expr::Macro(call) => {
                ["panic", "unreachable", "todo", "unimplemented", "bail"].contains(&macro_name(&call.mac).as_str())
            }
            Expr::Try(attempt) => {
                self.failure() == Failure::Leaves
                    && matches!(variant_name(&attempt.expr).as_deref(), Some("Err" | "None"))
            }
            call @ Expr::Call(_) if is_failure(call) => true,
            call @ Expr::Call(_) => {
                path_of(call).is_some_and(|path| NEVER_RETURN.iter().any(|own| path.ends_with(own)))
            }
            Expr::Unsafe(block) => self.first_leaving(&block.block.stmts).is_some(),
            Expr::Block(block) => block.label.is_none() && self.first_leaving(&block.block.stmts).is_some(),
            Expr::If(branch) => {
                self.first_leaving(&branch.then_branch.stmts).is_some()
                    && branch.else_branch.as_ref().is_some_and(|(_, otherwise)| self.leaves(otherwise))
            }
            Expr::Match(choice) => choice.arms.iter().all(|arm| self.leaves(&arm.body)),
            _ => false,
        }
    }

    fn first_leaving(&self, statements: &[Stmt]) -> Option<usize> {
        statements.iter().position(|statement| matches!(statement, Stmt::Expr(expr, _) if self.leaves(expr)))
    }

    pub(super) fn is_exit(&self, expr: &Expr) -> bool {
        self.leaves(expr) && !self.jumps_within(&Stmt::Expr(expr.clone(), None))
    }

    /// The first of the statements at the end of a block that leave the loop, and whether they may not after all.
    pub(super) fn leaving_suffix(&self, statements: &mut [Stmt]) -> Option<(usize, bool)> {
        if self.depth > 0 && matches!(statements.first(), Some(Stmt::Expr(first, _)) if is_serial(first)) {
            return Some((0, true));
        }
        let mut certain = self.first_leaving(statements);
        if certain.is_none()
            && self.depth > 0
            && ends_in_foreign_call(statements)
            && let Some(Stmt::Expr(call, _)) = statements.last_mut()
        {
            *call = syn::parse_quote!({ let _: __vdsl::chains::CallThatNeverReturns = #call; });
            certain = Some(statements.len() - 1);
        }
        // `if rare { handle(i)?; }` may go on with the loop, which the steps then take up again.
        let possible = self.depth > 0
            && self.failure() == Failure::Leaves
            && matches!(statements.last(), Some(Stmt::Expr(last, _)) if matches!(unwrapped(last), Expr::Try(tried) if is_foreign(&tried.expr)));
        let end = certain.or(possible.then(|| statements.len() - 1))?;
        let last_jump = statements[..=end].iter().rposition(|statement| self.jumps_within(statement));
        let start = last_jump.map_or(0, |position| position + 1);
        (start <= end).then_some((start, certain.is_none()))
    }

    /// Whether a statement jumps to a frame that is around it, and inside the lane loop.
    fn jumps_within(&self, statement: &Stmt) -> bool {
        let mut finder = JumpFinder { resolver: self, loops: 0, labels: Vec::new(), found: false };
        Walk(&mut |node| finder.find(node)).visit_stmt_mut(&mut statement.clone());
        finder.found
    }
}

struct JumpFinder<'a, 'b> {
    resolver: &'a Resolver<'b>,
    loops: usize,
    labels: Vec<Lifetime>,
    found: bool,
}

impl JumpFinder<'_, '_> {
    /// Goes through an expression itself, to know when it has left a loop.
    fn find(&mut self, node: Node) -> bool {
        let Node::Expr(expr) = node else { return !matches!(node, Node::Item(_)) };
        let (loops, labels) = (self.loops, self.labels.len());
        match &*expr {
            Expr::Break(syn::ExprBreak { label, .. }) | Expr::Continue(syn::ExprContinue { label, .. }) => {
                let own = label.as_ref().map_or(self.loops > 0, |label| self.labels.contains(label));
                self.found |= !own && self.resolver.jump_target(expr).is_some();
            }
            Expr::Return(_) => self.found |= self.resolver.return_target(expr).is_some(),
            Expr::Closure(_) | Expr::Async(_) => return false,
            Expr::Block(block) => self.labels.extend(block.label.iter().map(|label| label.name.clone())),
            Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. }) => {
                self.loops += 1;
                self.labels.extend(label.iter().map(|label| label.name.clone()));
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(&mut Walk(&mut |node| self.find(node)), expr);
        self.loops = loops;
        self.labels.truncate(labels);
        false
    }
}
