//! The lane loop's own header, and inner loops.

use super::control::Add;
use super::items::Items;
use super::value::Value;
use super::{At, Flattener};
use crate::lanes::costs::{ALWAYS_UNROLLED, MAX_UNROLLED};
use crate::lanes::ir::flow::{Counted, Stmt};
use crate::lanes::ir::tree::{self, Iteration, Kind, Loop, LoopKind, Pattern, PatternKind};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Label, Op, Site, Values};
use syn::Result;

impl<'a> Flattener<'a> {
    pub(super) fn lane_loop(&mut self, pattern: &Pattern, iteration: &Iteration) -> Result<()> {
        let (tree, at) = (self.tree, &pattern.tokens);
        let (items, zero) = (self.items(iteration)?, self.size(0));
        self.flow.count = Some(self.count(&items, at)?);
        let position = self.apply(Op::Counter { wraps: false }, &[zero]);
        self.item(&items, position, at).and_then(|item| self.bind(pattern, item))?;
        self.labelled(tree.end, &mut |f| f.eval(tree.body), at).map(drop)
    }

    pub(super) fn inner_loop(&mut self, inner: &Loop, at: At) -> Result<Value> {
        let outer = self.in_loop;
        let value = match &inner.kind {
            LoopKind::Forever => self.repeat(inner, &mut |f| f.trip(inner), at).and_then(|(label, body, result)| {
                self.block.push(Stmt::Loop(label, body, false));
                self.read(result, at)
            }),
            LoopKind::While(condition) => {
                let body = &mut |f: &mut Self| {
                    for conjunct in tree::conjuncts(&f.tree.nodes, *condition) {
                        let holds = f.conjunct(conjunct)?;
                        f.block.push(Stmt::While(holds));
                    }
                    f.trip(inner)
                };
                self.finite(inner, body, at)
                    .map(|(label, body)| self.block.push(Stmt::Loop(label, body, false)))
                    .map(|()| Value::unit())
            }
            LoopKind::For(pattern, iteration, iterator) => {
                self.for_loop(inner, pattern, iteration, *iterator).map(|()| Value::unit())
            }
        };
        self.in_loop = outer;
        value
    }

    /// One trip through the loop's block.
    fn trip(&mut self, inner: &Loop) -> Result<()> {
        self.in_loop = true;
        self.labelled(inner.next, &mut |f| f.eval(inner.body), &self.at(inner.body)).map(drop)
    }

    /// The label and the body of a loop that is not unrolled, and where `break` leaves its value.
    fn repeat(&mut self, inner: &Loop, body: Add<'_, 'a, ()>, at: At) -> Result<(Label, Vec<Stmt>, Value)> {
        let (statements, frame, result) = self.framed(
            inner.end,
            &mut |f| {
                f.rolled.extend(f.frames.last().map(|frame| frame.label));
                f.in_loop = true;
                body(f)?;
                f.rolled.pop();
                f.dead = true;
                Ok(Value::Never)
            },
            at,
        )?;
        Ok((frame.label, statements, result))
    }

    /// As `repeat`, for a loop that can end without a `break`.
    fn finite(&mut self, inner: &Loop, body: Add<'_, 'a, ()>, at: At) -> Result<(Label, Vec<Stmt>)> {
        let was_dead = self.dead;
        let (label, statements, _) = self.repeat(inner, body, at)?;
        self.dead = was_dead;
        Ok((label, statements))
    }

    fn has_call(&self, site: Site) -> bool {
        let mut pending = vec![site];
        while let Some(site) = pending.pop() {
            if matches!(self.tree[site].kind, Kind::Call(..) | Kind::Associated(..) | Kind::Marked(..)) {
                return true;
            }
            pending.extend(&self.tree[site].children);
        }
        false
    }

    fn for_loop(&mut self, inner: &Loop, pattern: &Pattern, iteration: &Iteration, iterator: Site) -> Result<()> {
        let (items, at) = (self.items(iteration)?, &self.at(iterator));
        if let Some(present) = items.presence() {
            let once = &mut |f: &mut Self| {
                let first = f.size(0);
                f.item(&items, first, at).and_then(|item| f.bind(pattern, item))?;
                f.labelled(inner.next, &mut |f| f.eval(inner.body), at)
            };
            return self
                .branch(present, &mut |f| f.labelled(inner.end, once, at), &mut |_| Ok(Value::unit()), at)
                .map(drop);
        }
        let (statements, count) = self.apart(&mut |f| f.count(&items, at))?;
        let is_constant = self.constant(count).is_some() || self.flow.as_constant_code(count, 4).is_some();
        if let Some(range) = self.stepped_range(&items).filter(|_| !is_constant) {
            return self.range_loop(inner, pattern, range, at);
        }
        self.block.extend(statements);
        // Copies of a body that does not use the item fold nothing, and a call may hide much code.
        let only_repeats = matches!(pattern.kind, PatternKind::Any) && self.has_call(inner.body);
        let most = if only_repeats { 1 } else { ALWAYS_UNROLLED.min(MAX_UNROLLED / self.copies) as u64 };
        let trip = |f: &mut Self, position: Id| {
            f.item(&items, position, at).and_then(|item| f.bind(pattern, item))?;
            f.trip(inner)
        };
        if let Some(count) = self.constant(count).filter(|count| (1..=most).contains(count)) {
            self.copies *= count as usize;
            let copies = &mut |f: &mut Self| {
                for k in 0..count {
                    let position = f.size(k);
                    if !f.dead {
                        trip(f, position)?;
                    }
                }
                Ok(Value::unit())
            };
            self.labelled(inner.end, copies, at)?;
            self.copies /= count as usize;
            return Ok(());
        }
        let position = self.flow.create(Op::Position, &[], Ty::USIZE);
        let (end, body) = self.finite(inner, &mut |f| trip(f, position), at)?;
        let counted = Counted { end, position, count, body, copies: self.copies, iterator: self.tree.source(iterator) };
        self.block.push(Stmt::Counted(Box::new(counted)));
        Ok(())
    }

    /// The bounds and the step, which is -1 for `rev`, of a range that can be followed in its own type.
    fn stepped_range(&mut self, items: &Items) -> Option<(Id, Id, bool, i128)> {
        let (source, step) = match items {
            Items::Rev(source) => (&**source, -1),
            Items::StepBy(source, step) => {
                (&**source, self.constant(*step).filter(|step| (1..128).contains(step))? as i128)
            }
            other => (other, 1),
        };
        let &Items::Range { start, end: Some(end), inclusive } = source else { return None };
        Some((start, end, inclusive, step))
    }

    /// Such a range may differ from lane to lane, and may have more items than a `usize` counts.
    fn range_loop(&mut self, inner: &Loop, pattern: &Pattern, range: (Id, Id, bool, i128), at: At) -> Result<()> {
        let ((start, end, inclusive, step), ty) = (range, self.flow.ty(range.0));
        let (position, stride) = (self.flow.variable(ty), self.flow.integer(step, ty));
        self.block.extend([Stmt::Declare(position), Stmt::Assign(position, if step < 0 { end } else { start }, false)]);
        let below = if inclusive { Compare::Le } else { Compare::Lt };
        let body = &mut |f: &mut Self| {
            let current = f.add(Op::Get(position), &[], ty);
            let more = if step < 0 { f.compare(below, start, current) } else { f.compare(below, current, end) };
            f.block.push(Stmt::While(more));
            let next = f.binary(Binary::Add, current, stride);
            f.bind(pattern, Value::Leaf(if step < 0 && !inclusive { next } else { current }))?;
            f.trip(inner)?;
            // The range may reach the end of its type, after which the position wraps.
            if inclusive || step > 1 {
                let more = if step < 0 {
                    f.compare(Compare::Lt, next, current)
                } else {
                    f.compare(Compare::Lt, current, next)
                };
                f.block.push(Stmt::While(more));
            }
            f.block.push(Stmt::Assign(position, next, false));
            Ok(())
        };
        let (label, body) = self.finite(inner, body, at)?;
        self.block.push(Stmt::Loop(label, body, true));
        Ok(())
    }
}
