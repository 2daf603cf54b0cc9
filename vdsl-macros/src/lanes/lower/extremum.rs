//! Arg-min and arg-max: `if e < best { best = e; at = i; }`.
//!
//! A step compares its lanes with the best value of the steps before it. Only when some lane beats that, which is rare
//! on most data, does it find the lane that the plain loop would end with.

use super::frames::FrameKind;
use super::outer::Kind;
use super::value::Value;
use super::{Lowering, refuse, site};
use crate::collections::Collect;
use crate::lanes::ir::place::Place;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use crate::syntax::{conjuncts, mentions, same_expr, unwrapped};
use crate::walk::{Node, Walk};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Block, Expr, ExprIf, Result, Stmt};

struct Comparison<'e> {
    best: &'e Expr,
    candidate: &'e Expr,
    fold: Binary,
    /// Whether a tie replaces the best.
    last: bool,
}

/// The assignments that a statement makes, with those of a tuple apart.
fn assignments(statement: &Stmt) -> Vec<(&Expr, &Expr)> {
    let Stmt::Expr(Expr::Assign(assign), _) = statement else { return Vec::new() };
    match (unwrapped(&assign.left), unwrapped(&assign.right)) {
        (Expr::Tuple(left), Expr::Tuple(right)) if left.elems.len() == right.elems.len() => {
            left.elems.iter().zip(&right.elems).collect_vec()
        }
        _ => vec![(&assign.left, &assign.right)],
    }
}

fn comparison<'e>(condition: &'e Expr, block: &Block) -> Option<Comparison<'e>> {
    let Expr::Binary(binary) = unwrapped(condition) else { return None };
    let (less, greater) = match binary.op {
        BinOp::Lt(_) | BinOp::Le(_) => (&*binary.left, &*binary.right),
        BinOp::Gt(_) | BinOp::Ge(_) => (&*binary.right, &*binary.left),
        _ => return None,
    };
    let last = matches!(binary.op, BinOp::Le(_) | BinOp::Ge(_));
    let readings = [
        Comparison { best: greater, candidate: less, fold: Binary::Min, last },
        Comparison { best: less, candidate: greater, fold: Binary::Max, last },
    ];
    readings.into_iter().find(|reading| {
        let keeps =
            |&(left, right): &(&Expr, &Expr)| same_expr(left, reading.best) && same_expr(right, reading.candidate);
        block.stmts.iter().any(|statement| assignments(statement).iter().any(keeps))
    })
}

impl Lowering<'_> {
    fn outer_place(&mut self, expr: &Expr) -> Result<Option<Place>> {
        Ok(match self.place(expr)? {
            Value::Place(place) if self.p.first_dynamic(&place.path).is_none() => Some(place),
            _ => None,
        })
    }

    pub(super) fn try_arg_extremum(&mut self, branch: &ExprIf) -> Result<bool> {
        let (block, conditions) = (&branch.then_branch, conjuncts(&branch.cond));
        let found = conditions.iter().enumerate().find_map(|(k, condition)| Some((k, comparison(condition, block)?)));
        let Some((position, comparison)) = found.filter(|_| !self.block_leaves(block)) else { return Ok(false) };
        // An index in it is checked later, under the conditions that come before it.
        let (before, checkpoint) = (self.p.block.len(), self.variables.checkpoint());
        let Some(best) = self.outer_place(comparison.best)? else {
            self.p.block.truncate(before);
            self.variables.rewind(&checkpoint);
            return Ok(false);
        };
        if let Some((token, _)) = &branch.else_branch {
            return refuse(
                token,
                "whether an iteration improves on the best depends on those before it, so an arg-min or arg-max has \
                 no `else`; write a separate `if`",
            );
        }
        self.refuse_in_inner_loop("these comparisons", &branch.cond)?;
        check_payloads(&conditions[position + 1..], block, comparison.candidate)?;
        self.note_assignment(&best, Kind::Best);
        self.note(comparison.best, if comparison.fold == Binary::Min { "arg-min" } else { "arg-max" });
        let key = self.p.key(&best);
        let (initial, record) = (self.p.input(Input::Value(best.clone()), key, None), self.p.records.len());
        let value = Built { tokens: leaf_name(0).into_token_stream(), leaves: vec![self.p.ty(initial)] };
        self.p.records.push(Record { place: best, value, initial: Some(initial) });

        let (entry, checkpoint) = (self.lanes, self.variables.checkpoint());
        self.enter(FrameKind::Arm, site(block) + 7, None);
        self.frames.iter_mut().last().into_iter().for_each(|frame| frame.splits_lanes = true);
        let (mut candidate, mut hazards) = (initial, 0);
        for (k, condition) in conditions.into_iter().enumerate() {
            let holds = if k == position {
                candidate = self.scalar(comparison.candidate)?;
                candidate = self.p.vector(candidate);
                hazards = self.hazards;
                let so_far = self.p.place(Op::Best(record), Vec::new(), self.p.ty(initial), Rate::Uniform);
                let (less, greater) =
                    if comparison.fold == Binary::Min { (candidate, so_far) } else { (so_far, candidate) };
                self.p.compare(if comparison.last { Compare::Le } else { Compare::Lt }, less, greater)
            } else {
                self.conjunct(condition)?
            };
            self.lanes = self.p.and(self.lanes, holds);
        }
        let improves = std::mem::replace(&mut self.lanes, entry);
        let then = &mut |l: &mut Self| l.payloads(block, &comparison, record, candidate).map(|()| Value::unit());
        self.branch(improves, then, &mut |_| Ok(Value::unit()), &branch.if_token, site(block) + 4)?;
        self.pop_frame();
        self.variables.rejoin(&checkpoint);
        // The rest ran for lanes that an earlier lane of the same step beats, where the plain loop would not run it.
        self.p.speculates |= self.hazards > hazards;
        Ok(true)
    }

    /// Lowers an expression for what the scalar form needs to know of it, and drops the result.
    fn mark_only(&mut self, expr: &Expr) -> Result<()> {
        let (block, hazards, checkpoint) =
            (std::mem::take(&mut self.p.block), self.hazards, self.variables.checkpoint());
        self.scalar(expr)?;
        self.variables.rewind(&checkpoint);
        (self.p.block, self.hazards) = (block, hazards);
        Ok(())
    }

    fn payloads(&mut self, block: &Block, comparison: &Comparison, record: usize, candidate: Id) -> Result<()> {
        let ty = self.p.ty(candidate);
        let extreme = self.p.place(Op::Extreme(comparison.fold), vec![candidate, self.lanes], ty, Rate::Uniform);
        let winner = Op::Winner { last: comparison.last };
        let winner = self.p.place(winner, vec![candidate, extreme, self.lanes], Ty::USIZE, Rate::Uniform);
        let best = self.p.place(Op::WinningValue, vec![candidate, extreme, winner], ty, Rate::Uniform);
        self.defer_record(record, &[best], winner);
        for statement in &block.stmts {
            if let Stmt::Local(local) = statement {
                self.local(local)?;
            }
            for (left, right) in assignments(statement) {
                if same_expr(left, comparison.best) && same_expr(right, comparison.candidate) {
                    self.mark_only(right)?;
                    continue;
                }
                let value = self.eval(right)?;
                match self.outer_place(left)? {
                    Some(place) => self.assign_latest(place, value, winner, left)?,
                    None => return refuse(left, ONLY_PAYLOADS),
                }
            }
        }
        Ok(())
    }
}

const ONLY_PAYLOADS: &str = "whether an iteration improves on the best depends on those before it, so this block can \
    only assign variables from outside the loop; do the rest after the loop";

/// What runs only when the comparison holds may do nothing but compute values and assign them.
fn check_payloads(later_conditions: &[&Expr], block: &Block, candidate: &Expr) -> Result<()> {
    let mut outcome = Ok(());
    let mut effects = Walk(&mut |node| {
        match node {
            Node::Expr(Expr::Binary(binary)) if super::operator(&binary.op).is_none_or(|(_, assigns)| !assigns) => {
                return true;
            }
            Node::Expr(Expr::MethodCall(call)) if call.method != "push" => return true,
            Node::Expr(
                expr @ (Expr::Assign(_)
                | Expr::Binary(_)
                | Expr::MethodCall(_)
                | Expr::Break(_)
                | Expr::Continue(_)
                | Expr::Return(_)
                | Expr::Try(_)),
            ) => outcome = refuse(expr, ONLY_PAYLOADS),
            Node::Binding(name) if mentions(candidate, &name.ident) => {
                outcome = refuse(name, "this hides a name in the compared value; call it something else");
            }
            _ => return true,
        }
        false
    });
    later_conditions.iter().for_each(|&condition| effects.visit_expr_mut(&mut condition.clone()));
    for statement in &block.stmts {
        match statement {
            Stmt::Local(local) => effects.visit_local_mut(&mut local.clone()),
            Stmt::Expr(Expr::Assign(assign), _) => effects.visit_expr_mut(&mut assign.right.clone()),
            _ => return refuse(statement, ONLY_PAYLOADS),
        }
    }
    outcome
}
