//! The mutable variables that are declared inside the loop.
//!
//! One whose first value has visible parts is a variable for each part. Any other gets a variable of the flow for each
//! path that something forces, and all its assignments are replayed into that.

use super::held::Origin;
use super::store::is_variant;
use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::flow::{Step, Stmt};
use crate::lanes::ir::place::Projection;
use crate::lanes::ir::tree::Constructor;
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::{Id, Op, Slot, Values};
use crate::syntax::refuse;
use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Member, Result};

pub struct Variable {
    /// Where it is declared.
    hole: usize,
    /// A group of other variables.
    parts: Option<Value>,
    slots: Vec<(Vec<Projection>, Slot)>,
    pub assignments: Vec<Assignment>,
    /// Whether a loop has read it before its first assignment in the text, which then cannot split it into parts.
    is_read: bool,
    /// Where a call may change it.
    pub lent: Option<TokenStream>,
}

#[derive(Clone)]
pub struct Assignment {
    hole: usize,
    pub path: Vec<Projection>,
    pub value: Value,
    tokens: TokenStream,
}

pub const UNASSIGNABLE: &str = "a lane loop cannot assign to this; it assigns to `mut` variables, and to elements and \
                                fields named directly or through one `&mut`";

/// The part of a path before its first index.
pub fn fields_of(path: &[Projection]) -> &[Projection] {
    &path[..path.iter().take_while(|step| !matches!(step, Projection::Index(_))).count()]
}

/// A variant that is imported looks like a tuple struct.
fn may_be_variant(constructor: &Constructor, fields: &[(Member, Value)]) -> bool {
    matches!(constructor, Constructor::Named(..))
        && (is_variant(constructor) || !matches!(fields.first(), Some((Member::Named(_), _))))
}

impl Flattener<'_> {
    /// Declares a variable here, with no value yet.
    pub(super) fn variable(&mut self) -> Value {
        let hole = self.hole();
        self.variable_at(hole)
    }

    fn variable_at(&mut self, hole: usize) -> Value {
        self.variables.push(Variable {
            hole,
            parts: None,
            slots: Vec::new(),
            assignments: Vec::new(),
            is_read: false,
            lent: None,
        });
        Value::Variable(self.variables.len() - 1, Vec::new())
    }

    pub(super) fn parts_of(&self, variable: usize) -> Option<Value> {
        self.variables[variable].parts.clone()
    }

    pub(super) fn part_of_variable(
        &mut self,
        variable: usize,
        mut path: Vec<Projection>,
        step: Projection,
        at: At,
    ) -> Result<Value> {
        if let Some(parts) = self.parts_of(variable) {
            return self.project(parts, &[step], at);
        }
        if let Projection::Index(index) = step {
            let len = self.length(Value::Variable(variable, path.clone()), at)?;
            self.check_below(index, len);
        }
        path.push(step);
        Ok(Value::Variable(variable, path))
    }

    pub(super) fn read_variable(&mut self, variable: usize, path: &[Projection], at: At) -> Result<Value> {
        self.variables[variable].is_read |= !self.rolled.is_empty();
        let Variable { parts, slots, assignments, .. } = &self.variables[variable];
        let value = match (parts, slots.first()) {
            (Some(parts), _) => self.read(parts.clone(), at)?,
            _ if assignments.is_empty() && self.rolled.is_empty() => Value::Never,
            (_, Some((own, slot))) if own.is_empty() && self.flow.types.is_lane(self.flow.variables[slot.0]) => {
                Value::Leaf(self.get(variable, &[])?)
            }
            _ => self.point(Origin::Variable(variable), at),
        };
        self.project(value, path, at)
    }

    /// Reads the part of a variable that a path of fields leads to.
    pub(super) fn get(&mut self, variable: usize, path: &[Projection]) -> Result<Id> {
        let known = self.variables[variable].slots.iter().find(|(own, _)| own == path).map(|&(_, slot)| slot);
        let slot = known.map_or_else(|| self.new_slot(variable, path), Ok)?;
        Ok(self.add(Op::Get(slot), &[], self.flow.variables[slot.0]))
    }

    fn new_slot(&mut self, variable: usize, path: &[Projection]) -> Result<Slot> {
        let ty = self.flow.types.fresh(Anchor::Pending);
        let slot = self.flow.variable(ty);
        self.flow.holes[self.variables[variable].hole].push(Stmt::Declare(slot));
        self.variables[variable].slots.push((path.to_vec(), slot));
        for assignment in self.variables[variable].assignments.clone() {
            self.replay(variable, &assignment, path, slot)?;
        }
        Ok(slot)
    }

    /// Adds what an assignment does to the slot for a path.
    fn replay(&mut self, variable: usize, assignment: &Assignment, path: &[Projection], slot: Slot) -> Result<()> {
        let (Assignment { value, tokens: at, .. }, ty) = (assignment, self.flow.variables[slot.0]);
        self.in_hole(assignment.hole, &mut |f| {
            let new = if let Some(rest) = path.strip_prefix(&assignment.path[..]) {
                let part = f.project(value.clone(), rest, at)?;
                f.whole(part, ty, at)?
            } else if let Some(steps) = assignment.path.strip_prefix(path).and_then(Step::all) {
                let (old, part) = (f.add(Op::Get(slot), &[], ty), f.flow.types.fresh(Anchor::Pending));
                // Lanes cannot take an unmarked struct apart, so its field's own slot gives the field's new value.
                let (steps, value) = match &assignment.path[path.len()..] {
                    [Projection::Field(Member::Named(_)), _, ..] => {
                        (&steps[..1], f.get(variable, &assignment.path[..=path.len()])?)
                    }
                    _ => (&steps[..], f.whole(value.clone(), part, at)?),
                };
                f.flow.with_part(&mut f.block, old, steps, value, at.span())
            } else {
                return Ok(());
            };
            f.block.push(Stmt::Assign(slot, new, false));
            Ok(())
        })
    }

    pub(super) fn assign(&mut self, variable: usize, path: Vec<Projection>, value: Value, at: At) -> Result<()> {
        let mut value = self.settled(value, at)?;
        let Variable { hole, ref parts, ref assignments, is_read, .. } = self.variables[variable];
        if parts.is_none() && assignments.is_empty() && !is_read && path.is_empty() && !matches!(value, Value::Ref(_)) {
            value = self.expand(value, at)?;
            if let Value::Group(constructor, fields) = &value
                && !may_be_variant(constructor, fields)
            {
                let parts = fields.iter().map(|(member, _)| (member.clone(), self.variable_at(hole))).collect();
                self.variables[variable].parts = Some(Value::Group(constructor.clone(), parts));
            }
        }
        if let Some(parts) = self.parts_of(variable) {
            return self.write(parts, value, at);
        }
        let is_lane = matches!(value, Value::Leaf(id) if self.flow.types.is_lane(self.flow.ty(id)));
        let assignment = Assignment { hole: self.hole(), path, value, tokens: at.to_token_stream() };
        let mut slots = self.variables[variable].slots.clone();
        slots.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        self.variables[variable].assignments.push(assignment.clone());
        for (path, slot) in &slots {
            self.replay(variable, &assignment, path, *slot)?;
        }
        // A number has no parts to wait for.
        if is_lane && assignment.path.is_empty() && self.variables[variable].slots.is_empty() {
            self.new_slot(variable, &[])?;
        }
        Ok(())
    }

    /// Whether a value, or one that it may have come from, passes the test.
    fn has_source(&self, value: &Value, seen: &mut Vec<usize>, test: &dyn Fn(&Value) -> bool) -> bool {
        test(value)
            || match value {
                Value::Group(_, fields) => fields.iter().any(|(_, field)| self.has_source(field, seen, test)),
                Value::Held(held) if !seen.contains(&held.point) => {
                    seen.push(held.point);
                    match &self.points[held.point].origin {
                        Origin::Read(_) => false,
                        Origin::Choice(_, values) => values.iter().any(|value| self.has_source(value, seen, test)),
                        Origin::Variable(variable) => self.variables[*variable]
                            .assignments
                            .iter()
                            .any(|own| self.has_source(&own.value, seen, test)),
                    }
                }
                _ => false,
            }
    }

    /// A reference in a variable is held as the value behind it, so an assignment through it would be lost.
    pub(super) fn check_held_references(&self) -> Result<()> {
        for Variable { assignments, lent, .. } in &self.variables {
            let is_reference = |value: &Value| matches!(value, Value::Ref(_));
            let partial = assignments.iter().find(|assignment| !assignment.path.is_empty());
            if let Some(at) = partial.map(|partial| &partial.tokens).or(lent.as_ref())
                && assignments
                    .iter()
                    .any(|own| own.path.is_empty() && self.has_source(&own.value, &mut Vec::new(), &is_reference))
            {
                return refuse(at, UNASSIGNABLE);
            }
        }
        Ok(())
    }
}
