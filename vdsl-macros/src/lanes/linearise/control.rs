//! Control flow and variables. A uniform condition branches, and a varying one runs both arms, each under its mask.
//! All lanes go round an inner loop together, until none is left in it.

use super::Lineariser;
use crate::lanes::costs::{NESTED_SKIPS, SLOW_OPERATION, WORTH_SKIPPING};
use crate::lanes::ir::flow::Stmt as Flow;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Address, Effect, Id, Index, Label, Op, Program, Slot, Stmt, Values, walk};
use crate::lanes::operations::is_math;

#[derive(Clone, Copy, PartialEq)]
enum FrameKind {
    Arm,
    Block(Label),
    Loop(Label),
}

pub struct Frame {
    kind: FrameKind,
    /// Whether lanes that meet again at the frame's end can be inactive inside it.
    splits: bool,
    /// The lanes that have jumped out of a block or a loop.
    escaped: Option<Slot>,
}

impl Lineariser<'_> {
    /// Whether this point might be skipped or repeated within a step.
    pub(super) fn is_conditional(&self) -> bool {
        self.frames.iter().any(|frame| !matches!(frame.kind, FrameKind::Block(_)))
    }

    /// Whether every lane of every step gets here.
    pub(super) fn is_unconditional(&self) -> bool {
        !self.is_conditional() && self.lanes == Program::LANES && self.flow.result.is_none()
    }

    pub(super) fn block(&mut self, statements: &[Flow]) {
        let mut carried = Vec::new();
        for statement in statements {
            self.list_lanes.push(self.lanes);
            match *statement {
                Flow::Let(id) => self.define(id),
                Flow::Declare(variable) => {
                    self.homes[variable.0] = vec![(self.home(variable, None), self.frames.len())]
                }
                Flow::Assign(variable, value, increments) => self.assign(variable, value, increments),
                Flow::Carry(variable, value) => carried.push((variable, value)),
                Flow::Leave(condition) => {
                    let condition = self.value(condition);
                    self.leave_if(condition);
                }
                Flow::Exit { resumes } => {
                    self.p.speculates |= resumes;
                    self.hazard(Stmt::Leave { lanes: self.lanes, when: None });
                    self.kill();
                }
                Flow::If(condition, ref then, ref otherwise) => self.branch(condition, then, otherwise),
                Flow::Block(label, ref body) => {
                    self.joined(FrameKind::Block(label), true, body, &mut |l| l.block(body))
                }
                Flow::Loop(label, ref body, is_for) => self.repeat(label, body, is_for, &std::mem::take(&mut carried)),
                Flow::While(condition) if self.classes.varies(condition) => {
                    let condition = self.value(condition);
                    self.lanes = self.p.and(self.lanes, condition);
                }
                Flow::While(condition) => {
                    let condition = self.value(condition);
                    self.p.block.push(Stmt::BreakUnless(condition));
                }
                Flow::Jump(label) => self.jump(label),
                Flow::Hole(_) | Flow::Counted(_) => {}
            }
            self.list_lanes.pop();
        }
    }

    fn home(&mut self, variable: Slot, label: Option<Label>) -> Slot {
        self.p.slot(self.flow.variables[variable.0], self.classes.varying.contains(&(variable, label)))
    }

    pub(super) fn read_variable(&mut self, variable: Slot) -> Id {
        let home = self.homes[variable.0].last().map(|&(slot, _)| slot);
        let home = home.unwrap_or_else(|| self.p.slot(self.flow.variables[variable.0], true));
        self.p.get(home)
    }

    fn assign(&mut self, variable: Slot, value: Id, increments: bool) {
        let value = self.value(value);
        for (slot, depth) in self.homes[variable.0].clone() {
            let mut new = value;
            if self.frames.iter().skip(depth).any(|frame| frame.splits) {
                let old = self.p.get(slot);
                // Counting takes no blend.
                new = match increments && self.lanes != Program::LANES {
                    true => self.p.place_as(Op::Increment, vec![self.lanes, old], self.p[old].repr),
                    false => self.p.select(self.lanes, value, old),
                };
            }
            self.p.set(slot, new);
        }
    }

    /// No lane goes on from here.
    fn kill(&mut self) {
        let none = self.p.boolean(false);
        (self.lanes, self.dead) = (self.p.mask(none), true);
    }

    fn jump(&mut self, label: Label) {
        let is_crossed = |frame: &&Frame| ![FrameKind::Block(label), FrameKind::Loop(label)].contains(&frame.kind);
        let crossed: Vec<Slot> =
            self.frames.iter().rev().take_while(is_crossed).filter_map(|frame| frame.escaped).collect();
        for escaped in crossed {
            let before = self.p.get(escaped);
            let after = self.p.or(before, self.lanes);
            self.p.set(escaped, after);
        }
        self.kill();
    }

    /// Adds a block or a loop, after which the lanes that have not jumped past its end go on.
    fn joined(&mut self, kind: FrameKind, splits: bool, body: &[Flow], add: &mut dyn FnMut(&mut Self)) {
        let (FrameKind::Block(own) | FrameKind::Loop(own)) = kind else { return };
        let (entry, was_dead) = (self.lanes, self.dead);
        let escaped = self.flow.jumps_past(body, own).then(|| {
            let (slot, none) = (self.p.slot(Ty::BOOL, true), self.p.boolean(false));
            self.p.set(slot, none);
            slot
        });
        self.frames.push(Frame { kind, splits, escaped });
        add(self);
        self.frames.pop();
        (self.lanes, self.dead) = (entry, was_dead);
        if let Some(escaped) = escaped {
            let escaped = self.p.get(escaped);
            let stayed = self.p.not(escaped);
            self.lanes = self.p.and(entry, stayed);
        }
    }

    fn repeat(&mut self, label: Label, body: &[Flow], is_for: bool, carried: &[(Slot, Id)]) {
        let (diverges, entry, mut own_homes) = (self.classes.divergent.contains(&label), self.lanes, Vec::new());
        let lanes_leave = diverges || self.flow.jumps_past(body, label);
        for &(variable, value) in carried {
            let (home, value) = (self.home(variable, Some(label)), self.value(value));
            let rate = |slot: Slot| self.p.slots[slot.0].rate;
            if lanes_leave || self.homes[variable.0].last().is_none_or(|&(outer, _)| rate(outer) != rate(home)) {
                self.p.set(home, value);
                self.homes[variable.0].push((home, self.frames.len() + 1));
                own_homes.push(variable);
            }
        }
        let has_every_lane = !lanes_leave && entry == Program::LANES && self.flow.result.is_none();
        self.joined(FrameKind::Loop(label), diverges, body, &mut |l| {
            let staying = lanes_leave.then(|| l.p.slot(Ty::BOOL, true));
            l.p.loop_masks.extend(staying);
            staying.inspect(|&staying| l.p.set(staying, entry));
            let outer = std::mem::take(&mut l.p.block);
            l.lanes = staying.map_or(entry, |staying| l.p.get(staying));
            let conditions = l.flow.loop_head(body);
            l.block(&body[..conditions]);
            if lanes_leave {
                let any = l.p.any(l.lanes);
                l.p.block.push(Stmt::BreakUnless(any));
            }
            if lanes_leave || !(is_for || has_every_lane) {
                l.p.block.push(Stmt::Wait(l.lanes));
            }
            l.block(&body[conditions..]);
            if let Some(staying) = staying {
                let next = l.p.mask(l.lanes);
                let pinned = l.p.place_mask(Op::Pin, vec![next]);
                l.p.set(staying, pinned);
            }
            let mut statement = Stmt::Loop(std::mem::replace(&mut l.p.block, outer));
            // With no lane in it, a uniform loop might never end.
            if !(lanes_leave || has_every_lane) {
                statement = Stmt::If(l.p.any(entry), vec![statement], Vec::new());
            }
            l.p.block.push(statement);
        });
        own_homes.iter().for_each(|variable| _ = self.homes[variable.0].pop());
    }

    fn branch(&mut self, id: Id, then: &[Flow], otherwise: &[Flow]) {
        let (condition, varying, entry, was_dead) = (self.value(id), self.classes.varies(id), self.lanes, self.dead);
        let (jumps, hazards) = (self.flow.jumps_out(then) || self.flow.jumps_out(otherwise), self.hazards);
        let (mut arms, mut exits) = (Vec::new(), Vec::new());
        // No lane of one arm has been through the other.
        let (stored, mut joined) = (self.stored.clone(), Vec::new());
        for (statements, is_then) in [(then, true), (otherwise, false)] {
            let splits = varying && (is_then || !self.flow.only_exits(then));
            self.lanes = entry;
            if splits {
                let holds = if is_then { condition } else { self.p.not(condition) };
                self.lanes = self.p.and(entry, holds);
            }
            let (lanes, outer) = (self.lanes, std::mem::take(&mut self.p.block));
            self.dead = false;
            let outside = std::mem::replace(&mut self.stored, stored.clone());
            joined.extend(outside);
            self.frames.push(Frame { kind: FrameKind::Arm, splits, escaped: None });
            self.block(statements);
            if !self.dead {
                exits.push(if jumps && !(varying && self.lanes == lanes) { self.lanes_here() } else { self.lanes });
            }
            self.frames.pop();
            let mut arm = std::mem::replace(&mut self.p.block, outer);
            if !varying {
                arms.push(arm);
            } else if splits && self.is_worth_skipping(&arm) {
                let needed = self.p.any(lanes);
                self.p.skips.insert(needed);
                self.p.block.push(Stmt::If(needed, arm, Vec::new()));
            } else {
                self.p.block.append(&mut arm);
            }
        }
        self.stored.extend(joined);
        if let Ok([then, otherwise]) = <[_; 2]>::try_from(arms)
            && !(then.is_empty() && otherwise.is_empty())
        {
            self.p.block.push(Stmt::If(condition, then, otherwise));
        }
        // An arg-min's block runs for lanes that an earlier lane of the same step beats, where the plain loop's does not.
        let is_extremum = self.flow.args(id).iter().any(|&arg| matches!(self.flow.op(arg), Op::Best(_)));
        self.p.speculates |= is_extremum && self.hazards > hazards;
        (self.lanes, self.dead) = (entry, was_dead);
        match exits[..] {
            [] => self.kill(),
            [a, b] if jumps => self.lanes = self.p.or(a, b),
            [only] if jumps => self.lanes = only,
            _ => {}
        }
    }

    /// An arm that is mostly another skipped one, as in a long `match`, saves little by a test of its own. LLVM would
    /// also take cubic time over a deep nest of them.
    fn is_worth_skipping(&self, arm: &[Stmt]) -> bool {
        let skipped = arm.iter().map(|statement| match statement {
            Stmt::If(needed, inner, _) if self.p.skips.contains(needed) => self.cost(inner),
            _ => 0,
        });
        let (all, inner) = (self.cost(arm), skipped.max().unwrap_or(0));
        all >= WORTH_SKIPPING && (inner < NESTED_SKIPS || all >= 2 * inner)
    }

    /// Roughly how many instructions the statements take for each register.
    fn cost(&self, statements: &[Stmt]) -> usize {
        let mut cost = 0;
        walk(statements, &mut |statement| {
            cost += match statement {
                Stmt::Let(id) => match &self.p[*id].op {
                    Op::Get(_) | Op::Splat | Op::ToMask => 0,
                    op if op.only_regroups() => 0,
                    Op::Call(callee, _) if self.p.callees[*callee].target.may_be_builtin() => 1,
                    Op::Call(..) | Op::Winner { .. } => WORTH_SKIPPING,
                    Op::Load(Address { index: Index::Each(_) | Index::Stepped(..), .. }) => WORTH_SKIPPING,
                    // A field of a wide element is loaded one lane at a time.
                    Op::Load(Address { part: Some(_), .. }) if self.p.varies(*id) => WORTH_SKIPPING,
                    Op::Method(name) if is_math(name) => WORTH_SKIPPING,
                    Op::Binary(op) if op.divides() => SLOW_OPERATION,
                    Op::Method("sqrt") => SLOW_OPERATION,
                    _ => 1,
                },
                Stmt::Effect(Effect::Update { .. }, _) => WORTH_SKIPPING,
                _ => 1,
            }
        });
        cost
    }
}
