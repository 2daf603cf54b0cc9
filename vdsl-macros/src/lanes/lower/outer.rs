//! Variables from outside the loop that it assigns: latest values, pushes, cursors and running totals.

use super::dependence::Kind as AccessKind;
use super::value::Value;
use super::{Lowering, STEP_START, refuse, site};
use crate::collections::{Collect, Map};
use crate::lanes::ir::place::{Place, PlaceKey};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use crate::syntax::quoted;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Block, Expr, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// With the block of a `+= 1`, which may be advancing a cursor.
    Fold {
        op: Binary,
        increment: Option<usize>,
    },
    Latest,
    /// The compared variable of an arg-min or arg-max.
    Best,
    Push,
}

#[derive(Clone, PartialEq)]
pub struct Assignment {
    key: PlaceKey,
    kind: Kind,
}

/// A cursor or a running total.
struct Running {
    key: PlaceKey,
    /// Its value before the step.
    before: Id,
    /// Its value in each lane after the addition.
    after: Slot,
    /// The lanes in which it was used as a cursor.
    cursor_lanes: Option<Id>,
    added: Option<Added>,
}

/// What a step adds to a cursor or a running total, as it can be named at the end of the step.
enum Added {
    OneIn { lanes: Id },
    Total(Binary, Id),
}

#[derive(Default)]
pub struct Outer {
    /// Where each of `found.assignments` is.
    tokens: Vec<TokenStream>,
    running: Vec<Running>,
    pub reductions: Map<PlaceKey, usize>,
    /// The active lanes at the latest statement of each block, and the block of the latest statement of all.
    block_lanes: Map<usize, Id>,
    pub block: usize,
}

impl Lowering<'_> {
    pub(super) fn note_statement(&mut self, block: &Block) {
        self.outer.block = site(block);
        self.outer.block_lanes.insert(site(block), self.lanes);
    }

    pub(super) fn note_assignment(&mut self, place: &Place, kind: Kind) {
        self.check_invariant(place);
        self.found.assignments.push(Assignment { key: self.p.key(place), kind });
        self.outer.tokens.push(place.tokens.clone());
    }

    pub(super) fn refuse_in_inner_loop(&self, what: &str, at: &dyn ToTokens) -> Result<()> {
        if !self.in_inner_loop() {
            return Ok(());
        }
        refuse(
            at,
            format!(
                "lanes go through an inner loop together, which would reorder {what}; keep the value in a variable, \
                 and do this after the inner loop"
            ),
        )
    }

    /// `lanes` are those whose value counts, or an arg-min's winner.
    pub(super) fn assign_latest(&mut self, place: Place, value: Value, lanes: Id, at: &dyn ToTokens) -> Result<()> {
        self.refuse_in_inner_loop("these assignments", at)?;
        self.note_assignment(&place, Kind::Latest);
        self.note(at, "takes the latest iteration's value");
        let (built, leaves) = self.take_apart(value, at)?;
        if leaf_name(0) == built.tokens.to_string() {
            self.note_type(built.leaves[0], super::value::written_type(&place));
        }
        self.p.records.push(Record { place, value: built, initial: None });
        self.defer_record(self.p.records.len() - 1, &leaves, lanes);
        Ok(())
    }

    pub(super) fn defer_record(&mut self, record: usize, leaves: &[Id], lanes: Id) {
        let leaves = leaves.iter().map(|&leaf| match self.p[leaf].op {
            Op::Counter => leaf,
            _ if self.p.varies(leaf) => self.stash_vector(leaf),
            _ => self.stash(leaf),
        });
        let (leaves, lanes) = (leaves.collect_vec(), self.stash(lanes));
        self.effects.push((Effect::Latest(record, leaves), lanes));
    }

    pub(super) fn push(&mut self, vec: &Expr, element: &Expr, at: &Expr) -> Result<()> {
        let place = match self.place(vec)?.referent() {
            Value::Place(place) if place.indices().is_empty() => place,
            _ => {
                return refuse(
                    vec,
                    "a lane loop can push only to a `Vec` that is named without an index; borrow it before the loop",
                );
            }
        };
        self.refuse_in_inner_loop("these pushes", at)?;
        self.note_assignment(&place, Kind::Push);
        let value = self.eval(element)?;
        let (built, leaves) = self.take_apart(value, element)?;
        let single = leaf_name(0) == built.tokens.to_string();
        if single {
            let element = super::value::written_type(&place).and_then(crate::lanes::declared::element_type);
            self.note_type(built.leaves[0], element);
            self.note_clue(built.leaves[0], super::unseen::Clue::Rearranged);
        }
        self.note(at, if single { "compress" } else { "serial push, one lane at a time" });
        self.p.vecs.push((place, (!single).then_some(built)));
        let leaves = leaves.into_iter().map(|leaf| self.stash_vector(leaf)).collect_vec();
        self.defer(Effect::Push(self.p.vecs.len() - 1, leaves));
        Ok(())
    }

    fn running(&mut self, place: &Place) -> usize {
        let key = self.p.key(place);
        self.outer.running.iter().position(|running| running.key == key).unwrap_or_else(|| {
            let initial = self.p.input(Input::Value(place.clone()), &key, None);
            let (ty, state) = (self.p.ty(initial), self.p.states.len());
            self.p.states.push((place.clone(), initial));
            let after = self.p.slot(ty, true);
            let before = self.in_hole(STEP_START, |l| {
                let before = l.p.place(Op::State(state), Vec::new(), ty, Rate::Uniform);
                l.p.set(after, before);
                before
            });
            self.outer.running.push(Running { key, before, after, cursor_lanes: None, added: None });
            state
        })
    }

    /// The value of an outer variable that the loop adds to at one place.
    pub(super) fn read_running(&mut self, place: &Place) -> Option<Value> {
        let key = self.p.key(place);
        let mut assignments = self.facts.outer.assignments.iter().filter(|assignment| assignment.key == key);
        let (Kind::Fold { op: Binary::Add | Binary::Xor, increment }, None) =
            (assignments.next()?.kind, assignments.next())
        else {
            return None;
        };
        let added = self.found.assignments.iter().any(|assignment| assignment.key == key);
        let cursor_lanes = increment.and_then(|block| self.outer.block_lanes.get(&block).copied());
        if !added && cursor_lanes.is_none() {
            return None;
        }
        self.found.stateful.insert(key);
        let state = self.running(place);
        self.check_invariant(place);
        if added {
            let value = self.p.get(self.outer.running[state].after);
            self.p.integers.push((self.p.ty(value), "scanned", place.span()));
            return Some(Value::Leaf(value));
        }
        self.outer.running[state].cursor_lanes = self.outer.running[state].cursor_lanes.or(cursor_lanes);
        Some(Value::Cursor(state, false, place.tokens.clone()))
    }

    /// `cast` says whether the index is `n as usize`, where `n` could wrap.
    pub(super) fn cursor_index(&mut self, state: usize, cast: bool) -> Id {
        let Running { before, cursor_lanes, .. } = self.outer.running[state];
        let (position, lanes) = (self.p.cast(before, Ty::USIZE), cursor_lanes.unwrap_or(self.lanes));
        if cast {
            self.p.block.push(Stmt::Exact { ty: self.p.ty(before), first: position, stride: 1, lanes });
            self.p.speculates = true;
        }
        self.p.place(Op::Cursor, vec![position, lanes], Ty::USIZE, Rate::Varying)
    }

    /// Lowers the addition to a variable that the loop also reads.
    pub(super) fn add_to_running(
        &mut self,
        place: &Place,
        op: Binary,
        operand: Id,
        increment: bool,
        at: &Expr,
    ) -> Result<()> {
        self.refuse_in_inner_loop("the additions to a variable that the loop also reads", at)?;
        let state = self.running(place);
        let Running { before, after, cursor_lanes, .. } = self.outer.running[state];
        if cursor_lanes.is_some_and(|lanes| lanes != self.lanes) {
            return refuse(
                at,
                "a cursor must advance in exactly the iterations that use it; put `out[n] = ..` and `n += 1` in one \
                 block, with no `continue` between them",
            );
        }
        self.note(&place.tokens, if cursor_lanes.is_some() { "cursor" } else { "prefix scan" });
        self.p.unify(before, operand);
        let zero = self.p.integer(0, self.p.ty(before));
        let terms = self.p.select(self.lanes, operand, zero);
        let terms = self.p.vector(terms);
        let sums = self.p.place(Op::Scan(op), vec![terms], self.p.ty(before), Rate::Varying);
        let totals = self.p.binary(op, before, sums);
        self.p.set(after, totals);
        self.outer.running[state].added = Some(if increment {
            Added::OneIn { lanes: self.stash(self.lanes) }
        } else {
            // Not the last of the totals, or each step would wait for a trip through a vector and back.
            let total = self.p.place(Op::LastLane, vec![sums], self.p.ty(before), Rate::Uniform);
            Added::Total(op, self.stash(total))
        });
        Ok(())
    }

    pub(super) fn commit_states(&mut self) {
        for (state, running) in std::mem::take(&mut self.outer.running).into_iter().enumerate() {
            let ty = self.p.ty(running.before);
            let next = match running.added {
                Some(Added::OneIn { lanes }) => {
                    let count = self.p.place(Op::CountLanes, vec![lanes], Ty::USIZE, Rate::Uniform);
                    let count = self.p.cast(count, ty);
                    self.p.binary(Binary::Add, running.before, count)
                }
                Some(Added::Total(op, total)) => self.p.binary(op, running.before, total),
                None => running.before,
            };
            self.effects.push((Effect::SetState(state, next), Program::LANES));
        }
    }

    /// Each assigned variable has one role, and is read only as that role allows.
    pub(super) fn check_assignments(&mut self) -> Result<()> {
        let assignments = || self.found.assignments.iter().zip(&self.outer.tokens);
        for (k, (assignment, tokens)) in assignments().enumerate() {
            let name = quoted(tokens);
            for (earlier, earlier_name) in
                assignments().take(k).filter(|(earlier, _)| earlier.key.may_overlap(&assignment.key))
            {
                let reduction = |key| self.outer.reductions.get(key).map(|&number| &self.p.reductions[number]);
                // The unrolled copies of `sums[f(k)] += e` may meet in one element, which integers do not mind.
                if let (Some(first), Some(second)) = (reduction(&earlier.key), reduction(&assignment.key))
                    && earlier.key != assignment.key
                    && first.fold == second.fold
                    && earlier_name.to_string() == tokens.to_string()
                {
                    self.p.integers.push((second.ty, "reordered", second.place.span()));
                    continue;
                }
                let message = match (earlier.kind, assignment.kind) {
                    _ if earlier.key != assignment.key => format!(
                        "this may overlap `{}`, which the loop also \
                        assigns; use a local variable for each, and store them after the loop",
                        quoted(earlier_name)
                    ),
                    (Kind::Latest, Kind::Latest) => continue,
                    (Kind::Fold { op: a, .. }, Kind::Fold { op: b, .. }) if a == b => continue,
                    (Kind::Push, Kind::Push) => "a lane loop pushes to each `Vec` at one place, or the order would \
                        change; choose the value with `if`, and push it once"
                        .into(),
                    _ => format!(
                        "`{name}` is already assigned in another way in this loop, so the result would \
                        depend on the order; use one kind of operator for each variable"
                    ),
                };
                return refuse(tokens, message);
            }
            for access in self.memory.accesses.iter().filter(|access| access.key.may_overlap(&assignment.key)) {
                let advice = match assignment.kind {
                    _ if access.kind == AccessKind::Length && !assignment.key.contains(&access.key) => continue,
                    _ if matches!(access.kind, AccessKind::Write { .. }) => {
                        "use a local variable, and store it after the loop"
                    }
                    Kind::Push => "count the pushes in an integer, and read that instead",
                    Kind::Fold { op: Binary::Add | Binary::Xor, .. } => {
                        "a running integer total can be read only after the one place that adds to it"
                    }
                    Kind::Fold { .. } => "read a reduction after the loop, or in a block that leaves it",
                    Kind::Latest | Kind::Best => {
                        "a lane loop carries only reductions such as `s += e`, `if e < best { best = e; }`, cursors \
                         and running integer totals; use an ordinary loop for a recurrence"
                    }
                };
                return refuse(
                    &access.tokens,
                    format!("earlier iterations change `{name}`, and iterations run at once; {advice}"),
                );
            }
        }
        Ok(())
    }
}
