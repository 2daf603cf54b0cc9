//! The nest of branches, loops and labelled blocks around the code being lowered, and jumps between them.

use super::Lowering;
use super::value::Value;
use crate::collections::Collect;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Id, Op, Slot};
use quote::ToTokens;
use syn::{Lifetime, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum FrameKind {
    /// The body of the lane loop, or the signature of an elemental function.
    Body,
    Arm,
    /// A labelled block, or the body of an elemental function.
    Block,
    /// What `break` ends. An unrolled loop is straight-line code.
    Loop {
        unrolled: bool,
    },
    /// What `continue` ends.
    Iteration,
}

pub struct Frame {
    pub kind: FrameKind,
    pub site: usize,
    pub label: Option<Lifetime>,
    /// Whether lanes that meet again at the frame's end can be inactive inside it.
    pub splits_lanes: bool,
    /// Whether lanes have jumped out of it, or to its end, in this lowering.
    pub jumped: bool,
    /// The lanes that have jumped out of it.
    escaped: Option<Slot>,
    /// Where `break` and `return` leave their value.
    result: Option<Value>,
    /// For a loop with constant bounds, which could be unrolled.
    pub unrollable: bool,
    entry: Id,
    names: usize,
}

impl Frame {
    pub fn is_loop(&self) -> bool {
        self.kind == FrameKind::Loop { unrolled: false }
    }
}

impl Lowering<'_> {
    pub(super) fn enter(&mut self, kind: FrameKind, site: usize, label: Option<&Lifetime>) {
        let escaped = self.facts.escaped.contains(&site).then(|| self.cleared_mask());
        let splits_lanes = self.facts.targeted.contains(&site);
        let (label, entry, names) = (label.cloned(), self.lanes, self.names.len());
        self.frames.push(Frame {
            kind,
            site,
            label,
            splits_lanes,
            jumped: false,
            escaped,
            result: None,
            unrollable: false,
            entry,
            names,
        });
    }

    pub(super) fn cleared_mask(&mut self) -> Slot {
        let (slot, none) = (self.p.slot(Ty::BOOL, true), self.p.boolean(false));
        self.p.set(slot, none);
        slot
    }

    pub(super) fn pop_frame(&mut self) -> Frame {
        let frame = self.frames.remove(self.frames.len() - 1);
        self.names.truncate(frame.names);
        self.variables.leave_frame(self.frames.len());
        frame
    }

    /// Ends a frame that lanes can jump to the end of. `value` is that of the lanes that got there without jumping.
    pub(super) fn join(&mut self, value: Value, at: &dyn ToTokens) -> Result<Value> {
        let top = self.frames.len() - 1;
        let (splits_lanes, is_loop) =
            (self.facts.targeted.contains(&self.frames[top].site), self.frames[top].is_loop());
        if self.frames[top].result.is_some() {
            self.leave_result(top, value.clone(), at)?;
        }
        let frame = self.pop_frame();
        if splits_lanes || is_loop {
            self.lanes = frame.entry;
            self.dead = false;
            if let Some(escaped) = frame.escaped {
                let escaped = self.p.get(escaped);
                let stayed = self.p.not(escaped);
                self.lanes = self.p.and(frame.entry, stayed);
            }
        }
        Ok(frame.result.map_or(value, |result| self.result_value(result)))
    }

    fn result_value(&mut self, result: Value) -> Value {
        match result {
            Value::Leaf(marker) => match self.p[marker].op {
                Op::Get(slot) => Value::Leaf(self.p.get(slot)),
                _ => Value::Leaf(marker),
            },
            Value::Group(constructor, fields) => Value::Group(
                constructor,
                fields.into_iter().map(|(member, field)| (member, self.result_value(field))).collect_vec(),
            ),
            other => other,
        }
    }

    /// Blends a value into a frame's result, whose leaves are reads of its slots.
    fn leave_result(&mut self, frame: usize, value: Value, at: &dyn ToTokens) -> Result<()> {
        let result = self.frames[frame].result.take().unwrap_or(Value::Never);
        let result = self.zip(value, result, at, &mut |l, new, marker| {
            let Some(new) = new else { return marker };
            let slot = match marker.map(|marker| &l.p[marker].op) {
                Some(Op::Get(slot)) => *slot,
                _ => l.p.slot(l.p.ty(new), true),
            };
            let old = l.p.get(slot);
            let blended = l.p.select(l.lanes, new, old);
            l.p.set(slot, blended);
            Some(old)
        })?;
        self.frames[frame].result = Some(result);
        Ok(())
    }

    /// Sends the active lanes to the end of a frame.
    pub(super) fn jump(&mut self, target: usize, value: Value, at: &dyn ToTokens) -> Result<Value> {
        self.leave_result(target, value, at)?;
        self.facts.targeted.insert(self.frames[target].site);
        self.frames[target].jumped = true;
        for crossed in target + 1..self.frames.len() {
            self.frames[crossed].jumped = true;
            if self.frames[crossed].kind != FrameKind::Arm {
                self.facts.escaped.insert(self.frames[crossed].site);
            }
            if let Some(escaped) = self.frames[crossed].escaped {
                let before = self.p.get(escaped);
                let after = self.p.or(before, self.lanes);
                self.p.set(escaped, after);
            }
        }
        Ok(self.kill())
    }

    /// No lane goes on from here.
    pub(super) fn kill(&mut self) -> Value {
        let none = self.p.boolean(false);
        (self.lanes, self.dead) = (self.p.mask(none), true);
        Value::Never
    }

    /// The frame that a `break` or `continue` ends, unless it leaves the lane loop.
    pub(super) fn jump_target(&self, label: Option<&Lifetime>, is_break: bool) -> Option<usize> {
        let same = |a: &Lifetime, b: &Lifetime| {
            crate::syntax::hygienic_name(&a.ident) == crate::syntax::hygienic_name(&b.ident)
        };
        let found = self.frames.iter().rposition(|frame| match label {
            Some(label) => frame.label.as_ref().is_some_and(|own| same(own, label)),
            None => matches!(frame.kind, FrameKind::Loop { .. } | FrameKind::Body),
        })?;
        match self.frames[found].kind {
            FrameKind::Body if is_break => None,
            FrameKind::Loop { .. } if !is_break => {
                // An unrolled copy may lie in an arm, and a `while` condition is in no iteration yet.
                let iteration = self.frames[found..].iter().position(|frame| frame.kind == FrameKind::Iteration);
                Some(iteration.map_or((found + 1).min(self.frames.len() - 1), |depth| found + depth))
            }
            _ => Some(found),
        }
    }

    /// Whether the code being lowered might be skipped or repeated within a step.
    pub(super) fn is_conditional(&self) -> bool {
        self.frames.iter().any(|frame| frame.kind == FrameKind::Arm || frame.is_loop())
    }

    pub(super) fn in_inner_loop(&self) -> bool {
        self.frames.iter().any(|frame| matches!(frame.kind, FrameKind::Loop { .. }))
    }

    /// Whether every lane of every step gets here.
    pub(super) fn is_unconditional(&self) -> bool {
        !self.is_conditional() && matches!(self.p[self.lanes].op, Op::Lanes) && self.function.is_none()
    }
}
