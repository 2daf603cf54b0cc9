//! Blocks, branches, loops and jumps, with the scopes that they open.

use super::{Frame, Resolver};
use crate::lanes::ir::tree::{Arm, Kind, Loop, LoopKind, Statement};
use crate::lanes::ir::{Label, Site};
use crate::syntax::{hygienic_name, refuse};
use quote::quote;
use syn::{Block, Expr, ExprIf, ExprMatch, Lifetime, Local, Pat, Result, Stmt, Type};

/// Each pass goes into an arm from the one before it, on the compiler's stack. This leaves room for an arm for each byte.
const MAX_DEPTH: usize = 280;

pub fn label_name(label: Option<&syn::Label>) -> Option<String> {
    label.map(|label| hygienic_name(&label.name.ident))
}

impl Resolver<'_> {
    /// `None` for any other kind of expression.
    pub(super) fn control(&mut self, expr: &mut Expr) -> Result<Option<Kind>> {
        let (names, depth) = (self.names.len(), self.depth);
        let kind = match expr {
            // Its names outlive it.
            Expr::Let(binding) => {
                let (evidence, value) = (self.evidence(&binding.expr), self.expr(&mut binding.expr)?);
                let pattern = self.pattern(&binding.pat, true)?;
                self.note(&pattern, evidence);
                return Ok(Some(Kind::Let(pattern, value)));
            }
            Expr::Block(block) => {
                let end = block.label.is_some().then(|| self.label());
                self.frames.push(Frame { name: label_name(block.label.as_ref()), end, next: None });
                let inner = self.block(&mut block.block, end)?;
                self.frames.pop();
                Kind::Block(None, vec![Statement::Expr(inner, true)])
            }
            Expr::If(branch) => self.if_expr(branch)?,
            Expr::Match(choice) => self.match_expr(choice)?,
            Expr::Loop(inner) => {
                self.inner_loop(inner.label.as_ref(), &mut inner.body, &mut |_| Ok(LoopKind::Forever))?
            }
            Expr::While(inner) => {
                let head = &mut |r: &mut Self| r.expr(&mut inner.cond).map(LoopKind::While);
                self.inner_loop(inner.label.as_ref(), &mut inner.body, head)?
            }
            Expr::ForLoop(inner) => {
                let (evidence, (iteration, iterator)) =
                    (self.item_evidence(&inner.expr), self.iteration(&mut inner.expr)?);
                let pattern = self.pattern(&inner.pat, false)?;
                self.note(&pattern, evidence);
                let mut kind = Some(LoopKind::For(pattern.into(), iteration, iterator));
                self.inner_loop(inner.label.as_ref(), &mut inner.body, &mut |_| {
                    Ok(kind.take().unwrap_or(LoopKind::Forever))
                })?
            }
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.jump(expr)?,
            _ => return Ok(None),
        };
        self.names.truncate(names);
        self.depth = depth;
        Ok(Some(kind))
    }

    /// Resolves the statements of a block, which become one placeholder.
    pub(super) fn block(&mut self, block: &mut Block, end: Option<Label>) -> Result<Site> {
        self.statements(&mut block.stmts, &mut |r, statements| {
            let (names, leaving) = (r.names.len(), r.leaving_suffix(statements));
            let mut rest = statements.split_off(leaving.map_or(statements.len(), |(start, _)| start));
            let mut resolved: Vec<_> =
                statements.iter_mut().map(|statement| r.statement(statement)).collect::<Result<_>>()?;
            if let Some((_, resumes)) = leaving {
                let exit = r.statements(&mut rest, &mut |_, _| Ok(Kind::Exit { statements: true, resumes }))?;
                resolved.push(Statement::Expr(exit, true));
            }
            statements.append(&mut rest);
            r.names.truncate(names);
            Ok(Kind::Block(end, resolved))
        })
    }

    fn statements(
        &mut self,
        statements: &mut Vec<Stmt>,
        resolve: &mut dyn FnMut(&mut Self, &mut Vec<Stmt>) -> Result<Kind>,
    ) -> Result<Site> {
        let (site, placeholder) = self.add(statements, resolve, |statements| quote!(#(#statements)*))?;
        *statements = vec![Stmt::Expr(placeholder, None)];
        Ok(site)
    }

    fn statement(&mut self, statement: &mut Stmt) -> Result<Statement> {
        if self.declare_closure(statement)? {
            return Ok(Statement::Item);
        }
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Expr(expr, semicolon) => Ok(Statement::Expr(self.expr(expr)?, semicolon.is_none())),
            // It cannot be moved out of the loop, and only code that the scalar form alone runs can use it.
            Stmt::Item(syn::Item::Macro(definition)) if definition.ident.is_some() => Ok(Statement::Item),
            _ => refuse(statement, "declare this item before the loop, or directly in the loop's body"),
        }
    }

    fn local(&mut self, local: &mut Local) -> Result<Statement> {
        let Some(init) = &mut local.init else {
            return Ok(Statement::Let(self.pattern(&local.pat, false)?.into(), None, None));
        };
        let (evidence, value) = (self.evidence(&init.expr), self.initialiser(&local.pat, &mut init.expr)?);
        if matches!(&local.pat, Pat::Type(typed) if matches!(&*typed.ty, Type::Reference(ty) if ty.mutability.is_some()))
        {
            self.note_assigned(value);
        }
        self.depth += 1;
        let otherwise = match init.diverge.as_mut().map(|(_, otherwise)| &mut **otherwise) {
            Some(Expr::Block(otherwise)) => Some(self.block(&mut otherwise.block, None)?),
            _ => None,
        };
        self.depth -= 1;
        let pattern = self.pattern(&local.pat, otherwise.is_some())?;
        self.note(&pattern, evidence);
        Ok(Statement::Let(pattern.into(), Some(value), otherwise))
    }

    fn deepen(&mut self, by: usize, at: &dyn quote::ToTokens) -> Result<()> {
        self.depth += by;
        if self.depth <= MAX_DEPTH {
            return Ok(());
        }
        let message = format!(
            "a lane loop may be at most {MAX_DEPTH} branches deep, and each arm of a `match` is one; look the value up \
             in a table"
        );
        refuse(at, message)
    }

    fn if_expr(&mut self, branch: &mut ExprIf) -> Result<Kind> {
        let (names, condition) = (self.names.len(), self.expr(&mut branch.cond)?);
        self.deepen(1, &branch.if_token)?;
        let then = self.block(&mut branch.then_branch, None)?;
        self.names.truncate(names);
        let extremum = self.extremum(condition, then);
        let Some((token, otherwise)) = &mut branch.else_branch else {
            return Ok(Kind::If(condition, then, None, extremum));
        };
        if extremum.is_some_and(|extremum| self.is_outer_variable(extremum.best)) {
            return refuse(
                token,
                "whether an iteration improves on the best depends on those before it, so an arg-min or arg-max has no \
                 `else`; write a separate `if`",
            );
        }
        // After `else`, syn prints anything but a block or an `if` in braces, and a block's own would be one too many.
        let otherwise = match &mut **otherwise {
            Expr::Block(block) => self.block(&mut block.block, None)?,
            other => self.expr(other)?,
        };
        Ok(Kind::If(condition, then, Some(otherwise), None))
    }

    fn match_expr(&mut self, choice: &mut ExprMatch) -> Result<Kind> {
        let evidence = self.evidence(&choice.expr);
        let (depth, value, mut arms) = (self.depth, self.expr(&mut choice.expr)?, Vec::new());
        self.deepen(choice.arms.len(), &choice.match_token)?;
        for (k, arm) in choice.arms.iter_mut().enumerate() {
            let names = self.names.len();
            self.depth = depth + k + 1;
            let (pattern, guard) = match &mut arm.pat {
                Pat::Guard(guarded) => (self.pattern(&guarded.pat, true)?, Some(self.expr(&mut guarded.guard)?)),
                pattern => (self.pattern(pattern, true)?, None),
            };
            self.note(&pattern, evidence.clone());
            arms.push(Arm { pattern, guard, body: self.expr(&mut arm.body)? });
            self.names.truncate(names);
        }
        Ok(Kind::Match(value, arms))
    }

    fn inner_loop(
        &mut self,
        label: Option<&syn::Label>,
        body: &mut Block,
        head: &mut dyn FnMut(&mut Self) -> Result<LoopKind>,
    ) -> Result<Kind> {
        let (end, next) = (self.label(), self.label());
        self.frames.push(Frame { name: label_name(label), end: Some(end), next: Some(next) });
        self.depth += 1;
        let (kind, body) = (head(self)?, self.block(body, None)?);
        self.frames.pop();
        Ok(Kind::Loop(Loop { kind, body, end, next }))
    }

    fn jump(&mut self, expr: &mut Expr) -> Result<Kind> {
        let Some(target) = self.jump_target(expr) else {
            return refuse(expr, "the value that leaves the loop cannot itself `continue` it; test for that first");
        };
        let value = match expr {
            Expr::Break(syn::ExprBreak { expr, .. }) | Expr::Return(syn::ExprReturn { expr, .. }) => {
                expr.as_deref_mut()
            }
            _ => None,
        };
        Ok(Kind::Jump(target, value.map(|value| self.expr(value)).transpose()?))
    }

    /// Where a `break`, `continue` or `return` goes, unless it leaves the lane loop.
    pub(super) fn jump_target(&self, jump: &Expr) -> Option<Label> {
        let frame = |label: &Option<Lifetime>| {
            let name = label.as_ref().map(|label| hygienic_name(&label.ident));
            self.frames.iter().rfind(|frame| if name.is_some() { frame.name == name } else { frame.next.is_some() })
        };
        match jump {
            Expr::Break(jump) => frame(&jump.label)?.end,
            Expr::Continue(jump) => frame(&jump.label)?.next,
            _ => self.return_target(jump),
        }
    }
}
