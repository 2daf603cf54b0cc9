//! Inner loops. All lanes go round together until none is left in the loop.

use super::frames::FrameKind;
use super::value::Value;
use super::{Lowering, site};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Op, Stmt};
use crate::lanes::iteration::Iteration;
use crate::syntax::conjuncts;
use syn::{Block, ExprForLoop, ExprRange, ExprWhile, Label, RangeLimits, Result};

/// Loops with constant bounds are unrolled up to this many iterations, counting those of loops around them.
const MAX_UNROLLED: usize = 64;
const MAX_UNROLLED_EACH: usize = 16;
/// How far a loop up to a named constant is unrolled, if it has to be.
const MAX_NAMED: usize = 8;

type Hook<'f, 'a> = &'f mut dyn FnMut(&mut Lowering<'a>) -> Result<()>;

impl<'a> Lowering<'a> {
    /// `head` runs before the body and `tail` after it, and either may call `stay_while`.
    fn repeat(
        &mut self,
        label: Option<&Label>,
        body: &Block,
        unrollable: bool,
        head: Hook<'_, 'a>,
        tail: Hook<'_, 'a>,
    ) -> Result<Value> {
        let (key, entry) = (site(body) + 1, self.lanes);
        let checkpoint = self.variables.checkpoint();
        let lanes_leave = self.facts.targeted.contains(&key) || self.facts.escaped.contains(&key);
        self.enter(FrameKind::Loop { unrolled: false }, key, label.map(|label| &label.name));
        if let Some(frame) = self.frames.last_mut() {
            frame.unrollable = unrollable;
        }
        self.carry_variables(lanes_leave);
        let staying = self.p.slot(Ty::BOOL, true);
        let start = self.p.hole();

        let outer = std::mem::take(&mut self.p.block);
        if lanes_leave {
            self.lanes = self.p.get(staying);
        }
        head(self)?;
        if lanes_leave {
            let any = self.p.any(self.lanes);
            self.p.block.push(Stmt::BreakUnless(any));
        }
        self.iteration(body)?;
        tail(self)?;
        let next = self.p.mask(self.lanes);
        let pinned = self.p.place_mask(Op::Pin, vec![next], self.p.width(next));
        self.p.set(staying, pinned);
        let statements = std::mem::replace(&mut self.p.block, outer);
        // Set last, so that the slot takes the width of the loop's own masks.
        self.in_hole(start, |l| l.p.set(staying, entry));

        // With no lane in it, a uniform loop might never end.
        if lanes_leave || matches!(self.p[entry].op, Op::Lanes) && self.function.is_none() {
            self.p.block.push(Stmt::Loop(statements));
        } else {
            let any = self.p.any(entry);
            self.p.block.push(Stmt::If(any, vec![Stmt::Loop(statements)], Vec::new()));
        }
        let value = self.join(Value::Never, &body)?;
        self.variables.rejoin(&checkpoint);
        Ok(if matches!(value, Value::Never) { Value::unit() } else { value })
    }

    fn iteration(&mut self, body: &Block) -> Result<()> {
        let checkpoint = self.variables.checkpoint();
        self.enter(FrameKind::Iteration, site(body) + 2, None);
        self.block(body)?;
        self.join(Value::Never, &body)?;
        if self.facts.targeted.contains(&(site(body) + 2)) {
            self.variables.rejoin(&checkpoint);
        }
        Ok(())
    }

    /// Ends the current loop for the lanes in which the condition fails.
    fn stay_while(&mut self, condition: Id) {
        if self.p.varies(condition) {
            self.facts.targeted.extend(self.frames.last().map(|frame| frame.site));
            self.lanes = self.p.and(self.lanes, condition);
        } else {
            self.p.block.push(Stmt::BreakUnless(condition));
        }
    }

    pub(super) fn plain_loop(&mut self, label: Option<&Label>, body: &Block) -> Result<Value> {
        let value = self.repeat(label, body, false, &mut |_| Ok(()), &mut |_| Ok(()))?;
        Ok(if self.facts.targeted.contains(&(site(body) + 1)) { value } else { self.kill() })
    }

    pub(super) fn while_loop(&mut self, node: &ExprWhile) -> Result<Value> {
        let head = &mut |l: &mut Self| {
            for conjunct in conjuncts(&node.cond) {
                let condition = l.conjunct(conjunct)?;
                l.p.types.unify(l.p.ty(condition), Ty::BOOL);
                l.stay_while(condition);
            }
            Ok(())
        };
        self.repeat(node.label.as_ref(), &node.body, false, head, &mut |_| Ok(()))
    }

    pub(super) fn for_loop(&mut self, node: &ExprForLoop) -> Result<Value> {
        let iteration = Iteration::parse(&node.expr, true)?;
        let items = self.items(&iteration, &node.expr)?;
        if let (Iteration::Range(range), Some((start, end))) = (&iteration, items.bounds())
            && (self.p.varies(start) || self.p.varies(end))
        {
            return self.varying_range(node, range, start, end);
        }
        let count = self.count(&items, &node.expr)?;
        let copies = self.unrolled_copies();
        match self.p.constant(count).map(|count| count as usize) {
            Some(count) if (1..=MAX_UNROLLED_EACH).contains(&count) && count * copies <= MAX_UNROLLED => {
                return self.unroll(node, count, &mut |l, k| l.unrolled_iteration(node, &items, k));
            }
            _ if self.facts.unrolled.contains(&(site(&node.body) + 1)) => {
                return self.unroll_named(node, &items, count);
            }
            _ => {}
        }
        let (position, zero, one) =
            (self.p.slot(Ty::USIZE, false), self.p.integer(0, Ty::USIZE), self.p.integer(1, Ty::USIZE));
        self.p.set(position, zero);
        let head = &mut |l: &mut Self| {
            let current = l.p.get(position);
            let more = l.p.compare(Compare::Lt, current, count);
            l.stay_while(more);
            let next = l.p.binary(Binary::Add, current, one);
            l.p.set(position, next);
            let item = l.item(&items, current, &node.expr)?;
            l.bind(&node.pat, item)
        };
        let unrollable = items.named_bound().is_some() && copies * MAX_NAMED <= MAX_UNROLLED;
        self.repeat(node.label.as_ref(), &node.body, unrollable, head, &mut |_| Ok(()))
    }

    fn varying_range(&mut self, node: &ExprForLoop, range: &ExprRange, start: Id, end: Id) -> Result<Value> {
        let inclusive = matches!(range.limits, RangeLimits::Closed(_));
        let (position, one) =
            (self.p.slot(self.p.ty(start), self.p.varies(start)), self.p.integer(1, self.p.ty(start)));
        self.p.set(position, start);
        let head = &mut |l: &mut Self| {
            let current = l.p.get(position);
            let more = l.p.compare(if inclusive { Compare::Le } else { Compare::Lt }, current, end);
            l.stay_while(more);
            l.bind(&node.pat, Value::Leaf(current))
        };
        let tail = &mut |l: &mut Self| {
            let current = l.p.get(position);
            // An inclusive range may end at the type's greatest value, after which the position wraps.
            if inclusive {
                let more = l.p.compare(Compare::Ne, current, end);
                l.stay_while(more);
            }
            let next = l.p.binary(Binary::Add, current, one);
            l.p.set(position, next);
            Ok(())
        };
        self.repeat(node.label.as_ref(), &node.body, false, head, tail)
    }

    fn unrolled_copies(&self) -> usize {
        self.memory.unrolled.iter().product()
    }

    fn unroll(
        &mut self,
        node: &ExprForLoop,
        count: usize,
        each: &mut dyn FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<Value> {
        let (key, checkpoint) = (site(&node.body) + 1, self.variables.checkpoint());
        self.enter(FrameKind::Loop { unrolled: true }, key, node.label.as_ref().map(|label| &label.name));
        self.memory.unrolled.push(count);
        for k in 0..count {
            each(self, k)?;
        }
        self.memory.unrolled.pop();
        self.join(Value::Never, &node.body)?;
        if self.facts.targeted.contains(&key) {
            self.variables.rejoin(&checkpoint);
        }
        Ok(Value::unit())
    }

    fn unrolled_iteration(&mut self, node: &ExprForLoop, items: &super::iterate::Items, k: usize) -> Result<()> {
        let (position, names) = (self.p.integer(k as i128, Ty::USIZE), self.names.len());
        let item = self.item(items, position, &node.expr)?;
        self.bind(&node.pat, item)?;
        self.iteration(&node.body)?;
        self.names.truncate(names);
        Ok(())
    }

    /// The macro cannot see the constant's value, so each copy of the body is under a test that LLVM folds.
    fn unroll_named(&mut self, node: &ExprForLoop, items: &super::iterate::Items, count: Id) -> Result<Value> {
        let bound = items.named_bound().cloned().unwrap_or_default();
        let message = format!("an inner loop that stores is unrolled, which it can be at most {MAX_NAMED} times");
        // As the macro's own code, the cast is not linted.
        let span = proc_macro2::Span::mixed_site().located_at(syn::spanned::Spanned::span(&node.expr));
        self.p
            .assertions
            .push(quote::quote_spanned!(span=> const { ::core::assert!(#bound as usize <= #MAX_NAMED, #message) };));
        self.unroll(node, MAX_NAMED, &mut |l, k| {
            let position = l.p.integer(k as i128, Ty::USIZE);
            let exists = l.p.compare(Compare::Lt, position, count);
            l.memory.absent_if.push(quote::quote!(#bound as usize <= #k));
            let then = &mut |l: &mut Self| l.unrolled_iteration(node, items, k).map(|()| Value::unit());
            l.branch(exists, then, &mut |_| Ok(Value::unit()), &node.for_token, site(&node.body) + 6)?;
            l.memory.absent_if.pop();
            Ok(())
        })
    }

    /// Asks for the inner loops around this point to be unrolled in the next lowering, if they all can be.
    pub(super) fn request_unrolling(&mut self) {
        if self.frames.iter().all(|frame| !frame.is_loop() || frame.unrollable) {
            self.facts.unrolled.extend(self.frames.iter().filter(|frame| frame.is_loop()).map(|frame| frame.site));
        }
    }
}
