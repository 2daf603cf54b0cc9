//! Recognises the code that leaves the lane loop. It is not lowered: the step gives up, and the scalar form runs it.

use super::value::Value;
use super::{Lowering, site};
use crate::lanes::desugar::macro_name;
use crate::syntax::unwrapped;
use crate::walk::{Node, Walk};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Lifetime, Stmt};

impl Lowering<'_> {
    /// Whether no path through the expression goes on in the lane loop, jumps inside it aside.
    fn leaves(&self, expr: &Expr) -> bool {
        match unwrapped(expr) {
            Expr::Break(jump) => self.jump_target(jump.label.as_ref(), true).is_none(),
            Expr::Continue(jump) => self.jump_target(jump.label.as_ref(), false).is_none(),
            Expr::Return(_) => self.function.is_none(),
            Expr::Macro(call) => {
                ["panic", "unreachable", "todo", "unimplemented", "bail"].contains(&macro_name(&call.mac).as_str())
            }
            Expr::Try(attempt) => {
                let tried = if let Expr::Call(call) = unwrapped(&attempt.expr) { &call.func } else { &attempt.expr };
                let Expr::Path(variant) = unwrapped(tried) else { return false };
                variant.path.segments.last().is_some_and(|last| last.ident == "Err" || last.ident == "None")
            }
            Expr::Block(block) => block.label.is_none() && self.block_leaves(&block.block),
            Expr::If(branch) => {
                self.block_leaves(&branch.then_branch)
                    && branch.else_branch.as_ref().is_some_and(|(_, otherwise)| self.leaves(otherwise))
            }
            Expr::Match(choice) => choice.arms.iter().all(|arm| self.leaves(&arm.body)),
            _ => false,
        }
    }

    pub(super) fn block_leaves(&self, block: &Block) -> bool {
        block.stmts.iter().any(|statement| matches!(statement, Stmt::Expr(expr, _) if self.leaves(expr)))
    }

    /// Lowers an expression that leaves the loop, if this is one.
    pub(super) fn try_exit(&mut self, expr: &Expr) -> Option<Value> {
        if !self.leaves(expr) || self.jumps_within(|walk| walk.visit_expr_mut(&mut expr.clone())) {
            return None;
        }
        self.marks.leaving_exprs.insert(site(expr));
        Some(self.exit())
    }

    /// The first of the statements at the end of a block that leave the loop.
    pub(super) fn leaving_suffix(&mut self, block: &Block) -> Option<usize> {
        let certain =
            block.stmts.iter().position(|statement| matches!(statement, Stmt::Expr(expr, _) if self.leaves(expr)));
        // `if rare { handle(i)?; }` may go on with the loop, which the steps then take up again.
        let possible = self.is_conditional()
            && matches!(block.stmts.last(), Some(Stmt::Expr(last, _)) if matches!(unwrapped(last), Expr::Try(_)));
        let end = certain.or(possible.then(|| block.stmts.len() - 1))?;
        let last_jump = block.stmts[..=end]
            .iter()
            .rposition(|statement| self.jumps_within(|walk| walk.visit_stmt_mut(&mut statement.clone())));
        let start = last_jump.map_or(0, |position| position + 1);
        if start > end {
            return None;
        }
        self.p.speculates |= certain.is_none();
        self.marks.leaving_stmts.insert(site(&block.stmts[start]));
        Some(start)
    }

    pub(super) fn exit(&mut self) -> Value {
        let always = self.p.boolean(true);
        self.leave_if(always);
        self.kill()
    }

    /// Whether some code jumps to a frame that is around it, and inside the lane loop.
    fn jumps_within(&self, walk: impl FnOnce(&mut Walk)) -> bool {
        let mut finder = JumpFinder { lowering: self, loops: 0, labels: Vec::new(), found: false };
        walk(&mut Walk(&mut |node| finder.find(node)));
        finder.found
    }
}

struct JumpFinder<'a, 'b> {
    lowering: &'a Lowering<'b>,
    loops: usize,
    labels: Vec<Lifetime>,
    found: bool,
}

impl JumpFinder<'_, '_> {
    fn jump(&mut self, label: Option<&Lifetime>, is_break: bool) {
        let own = label.map_or(self.loops > 0, |label| self.labels.contains(label));
        self.found |= !own && self.lowering.jump_target(label, is_break).is_some();
    }

    /// Goes through an expression itself, to know when it has left a loop.
    fn find(&mut self, node: Node) -> bool {
        let Node::Expr(expr) = node else { return !matches!(node, Node::Item(_)) };
        let (loops, labels) = (self.loops, self.labels.len());
        match expr {
            Expr::Break(jump) => self.jump(jump.label.as_ref(), true),
            Expr::Continue(jump) => self.jump(jump.label.as_ref(), false),
            Expr::Return(_) => self.found |= self.lowering.function.is_some(),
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
