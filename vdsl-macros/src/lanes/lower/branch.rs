//! `if`, `match`, `&&` and `||`. A uniform condition branches; a varying one runs both arms, each under its mask.

use super::frames::FrameKind;
use super::value::Value;
use super::{Lowering, site};
use crate::collections::Collect;
use crate::lanes::ir::{Binary, Id, Op, Rate, Stmt};
use crate::syntax::{conjuncts, unwrapped};
use quote::ToTokens;
use syn::{Expr, ExprIf, ExprMatch, Pat, Result};

/// From this many operations on, testing whether any lane needs an arm costs less than the arm.
const WORTH_SKIPPING: usize = 24;

/// Each arm is lowered inside the one before it, on the compiler's stack. This leaves room for an arm for each byte.
const MAX_DEPTH: usize = 280;

type Lower<'f, 'a> = &'f mut dyn FnMut(&mut Lowering<'a>) -> Result<Value>;

struct Arm {
    statements: Vec<Stmt>,
    value: Value,
    entry: Id,
    /// The lanes that reach the end, if there can be any.
    exit: Option<Id>,
    jumped: bool,
    /// Whether it becomes a branch of the generated code, whose values must leave through slots.
    skippable: bool,
}

impl<'a> Lowering<'a> {
    pub(super) fn branch(
        &mut self,
        condition: Id,
        then: Lower<'_, 'a>,
        otherwise: Lower<'_, 'a>,
        at: &dyn ToTokens,
        key: usize,
    ) -> Result<Value> {
        self.p.types.unify(self.p.ty(condition), crate::lanes::ir::types::Ty::BOOL);
        let (entry, was_dead, varying) = (self.lanes, self.dead, self.p.varies(condition));
        let checkpoint = self.variables.checkpoint();

        let then_lanes = if varying { self.p.and(entry, condition) } else { entry };
        let mut first = self.arm(then_lanes, varying, then, key)?;
        self.variables.rewind(&checkpoint);
        // No step goes on with a lane that left the loop, so the other arm then has them all.
        let splits = varying && (first.exit.is_some() || first.jumped);
        let other_lanes = if splits {
            let unmet = self.p.not(condition);
            self.p.and(entry, unmet)
        } else {
            entry
        };
        let mut second = self.arm(other_lanes, splits, otherwise, key + 1)?;
        self.variables.rejoin(&checkpoint);

        // Reading the arms' values may add loads to them, so it comes before they are weighed.
        let mut pairs = Vec::new();
        let shape = self.zip(first.value.clone(), second.value.clone(), at, &mut |_, a, b| {
            pairs.push((a, b));
            a.or(b)
        })?;
        let (first_cost, second_cost) = (self.cost(&first.statements), self.cost(&second.statements));
        if varying {
            (first.skippable, second.skippable) =
                (first_cost >= WORTH_SKIPPING, splits && second_cost >= WORTH_SKIPPING);
        } else if [&first, &second].iter().any(|arm| arm.jumped || !arm.statements.is_empty()) {
            (first.skippable, second.skippable) = (true, true);
        }

        let mut after = Vec::new();
        let results = pairs
            .iter()
            .map(|&(a, b)| (self.export(&mut first, a, &mut after), self.export(&mut second, b, &mut after)))
            .collect_vec();
        let exits = (first.jumped || second.jumped)
            .then(|| [&mut first, &mut second].map(|arm| self.export_exit(arm, varying, &mut after)));
        let dead = first.exit.is_none() && second.exit.is_none();
        if !varying && first.skippable {
            self.p.block.push(Stmt::If(condition, first.statements, second.statements));
        } else {
            [first, second].into_iter().for_each(|arm| self.splice(arm));
        }
        self.p.block.append(&mut after);

        (self.lanes, self.dead) = (entry, was_dead);
        match exits {
            _ if dead => return Ok(self.kill()),
            Some([Some(a), Some(b)]) => self.lanes = self.p.or(a, b),
            Some([Some(only), None] | [None, Some(only)]) => self.lanes = only,
            _ => {}
        }
        let mut results = results.into_iter();
        self.zip(shape, Value::Never, at, &mut |l, _, _| match results.next()? {
            (Some(a), Some(b)) => Some(l.p.select(condition, a, b)),
            (a, b) => a.or(b),
        })
    }

    fn arm(&mut self, lanes: Id, splits_lanes: bool, lower: Lower<'_, 'a>, key: usize) -> Result<Arm> {
        let outer = std::mem::take(&mut self.p.block);
        (self.lanes, self.dead) = (lanes, false);
        self.enter(FrameKind::Arm, key, None);
        if let Some(frame) = self.frames.last_mut() {
            frame.splits_lanes = splits_lanes;
        }
        let value = lower(self)?;
        let value = if self.dead { Value::Never } else { self.settled(value, &quote::quote!())? };
        let jumped = self.pop_frame().jumped;
        let statements = std::mem::replace(&mut self.p.block, outer);
        Ok(Arm { statements, value, entry: lanes, exit: (!self.dead).then_some(self.lanes), jumped, skippable: false })
    }

    /// Makes a value of an arm usable after it.
    fn export(&mut self, arm: &mut Arm, value: Option<Id>, after: &mut Vec<Stmt>) -> Option<Id> {
        let value = value?;
        if !arm.skippable || self.p.rate(value) == Rate::Invariant {
            return Some(value);
        }
        let slot = self.p.slot(self.p.ty(value), self.p.varies(value));
        Some(self.through_slot(arm, slot, value, after))
    }

    fn export_exit(&mut self, arm: &mut Arm, varying: bool, after: &mut Vec<Stmt>) -> Option<Id> {
        let exit = arm.exit?;
        if !arm.skippable || varying && exit == arm.entry {
            return Some(exit);
        }
        let slot = self.cleared_mask();
        Some(self.through_slot(arm, slot, exit, after))
    }

    fn through_slot(&mut self, arm: &mut Arm, slot: crate::lanes::ir::Slot, value: Id, after: &mut Vec<Stmt>) -> Id {
        std::mem::swap(&mut self.p.block, &mut arm.statements);
        self.p.set(slot, value);
        std::mem::swap(&mut self.p.block, &mut arm.statements);
        let read = self.p.create(Op::Get(slot), Vec::new(), self.p.slots[slot.0]);
        after.push(Stmt::Let(read));
        read
    }

    fn splice(&mut self, mut arm: Arm) {
        if arm.skippable {
            let needed = self.p.any(arm.entry);
            self.p.block.push(Stmt::If(needed, arm.statements, Vec::new()));
        } else {
            self.p.block.append(&mut arm.statements);
        }
    }

    /// Roughly how many instructions the statements take for each register.
    fn cost(&self, statements: &[Stmt]) -> usize {
        use crate::lanes::ir::{Address, Effect, Index};
        let mut cost = 0;
        self.p.walk(statements, &mut |statement| {
            cost += match statement {
                Stmt::Let(id) => match &self.p[*id].op {
                    Op::Get(_) | Op::Splat | Op::ToMask => 0,
                    Op::Call(..)
                    | Op::Winner { .. }
                    | Op::Load(Address { index: Index::Each(_) | Index::Stepped(..), .. }) => WORTH_SKIPPING,
                    // A field of a wide element is loaded one lane at a time.
                    Op::Load(Address { part: Some((part, _)), .. })
                        if self.p.varies(*id) && self.p.parts[*part].as_leaf().is_none() =>
                    {
                        WORTH_SKIPPING
                    }
                    Op::Method(name) if super::method::MATH.contains(name) => WORTH_SKIPPING,
                    Op::Binary(Binary::Div | Binary::Rem) | Op::Method("sqrt") => WORTH_SKIPPING / 3,
                    _ => 1,
                },
                Stmt::Effect(Effect::Update { .. }, _) => WORTH_SKIPPING,
                _ => 1,
            }
        });
        cost
    }

    /// Evaluates conditions from left to right, each in the lanes where those before it hold.
    pub(super) fn condition(&mut self, expr: &Expr) -> Result<Id> {
        let mut all = self.p.boolean(true);
        for (k, conjunct) in conjuncts(expr).into_iter().enumerate() {
            all = if k == 0 {
                self.conjunct(conjunct)?
            } else {
                self.and_then(all, conjunct, &mut |l| l.conjunct(conjunct))?
            };
        }
        Ok(all)
    }

    /// A `let` in a condition declares its names in the current scope.
    pub(super) fn conjunct(&mut self, expr: &Expr) -> Result<Id> {
        match unwrapped(expr) {
            Expr::Let(binding) => {
                let value = self.eval(&binding.expr)?;
                self.test_pattern(&binding.pat, value)
            }
            _ => self.scalar(expr),
        }
    }

    /// `first && rest()`. The names that `rest` declares stay in scope, so it is never skipped.
    pub(super) fn and_then(
        &mut self,
        first: Id,
        at: &Expr,
        rest: &mut dyn FnMut(&mut Self) -> Result<Id>,
    ) -> Result<Id> {
        if !matches!(unwrapped(at), Expr::Let(_)) {
            let no = self.p.boolean(false);
            let value =
                self.branch(first, &mut |l| rest(l).map(Value::Leaf), &mut |_| Ok(Value::Leaf(no)), at, site(at) + 2)?;
            return self.leaf(value, at);
        }
        let entry = self.lanes;
        self.lanes = self.p.and(entry, first);
        let second = rest(self)?;
        self.lanes = entry;
        Ok(self.p.and(first, second))
    }

    pub(super) fn or_else(&mut self, first: Id, second: &Expr) -> Result<Value> {
        let yes = self.p.boolean(true);
        self.branch(
            first,
            &mut |_| Ok(Value::Leaf(yes)),
            &mut |l| l.scalar(second).map(Value::Leaf),
            second,
            site(second) + 2,
        )
    }

    pub(super) fn if_expr(&mut self, branch: &ExprIf) -> Result<Value> {
        if self.try_arg_extremum(branch)? {
            return Ok(Value::unit());
        }
        let names = self.names.len();
        let condition = self.condition(&branch.cond)?;
        let bound = self.names.split_off(names);
        self.branch(
            condition,
            &mut |l| {
                l.names.extend_from_slice(&bound);
                l.block(&branch.then_branch)
            },
            &mut |l| branch.else_branch.as_ref().map_or(Ok(Value::unit()), |(_, otherwise)| l.eval(otherwise)),
            &branch.if_token,
            site(&branch.then_branch) + 4,
        )
    }

    pub(super) fn match_expr(&mut self, choice: &ExprMatch) -> Result<Value> {
        if self.frames.len() + choice.arms.len() > MAX_DEPTH {
            let message = format!(
                "a lane loop may be at most {MAX_DEPTH} branches deep, and each arm of a `match` is one; look the \
                 value up in a table"
            );
            return super::refuse(choice.match_token, message);
        }
        let value = self.eval(&choice.expr)?;
        self.arms(&choice.arms, &value, choice)
    }

    fn arms(&mut self, arms: &[syn::Arm], value: &Value, choice: &ExprMatch) -> Result<Value> {
        let Some((arm, rest)) = arms.split_first() else { return Ok(self.exit()) };
        let names = self.names.len();
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            pattern => (pattern, None),
        };
        let mut condition = self.test_pattern(pattern, value.clone())?;
        for conjunct in guard.map_or(Vec::new(), conjuncts) {
            condition = self.and_then(condition, conjunct, &mut |l| l.conjunct(conjunct))?;
        }
        let bound = self.names.split_off(names);
        let body = &mut |l: &mut Self| {
            l.names.extend_from_slice(&bound);
            let value = l.eval(&arm.body);
            l.names.truncate(names);
            value
        };
        // rustc has checked that the arms cover every value.
        if rest.is_empty() && guard.is_none() {
            return body(self);
        }
        self.branch(condition, body, &mut |l| l.arms(rest, value, choice), &choice.match_token, site(arm) + 4)
    }
}
