//! The items of a `for`, as a function of the position. The lane loop's position is the lane's iteration number.

use super::value::{Constructor, Value};
use super::{Lowering, refuse};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Op, Rate};
use crate::lanes::iteration::Iteration;
use quote::ToTokens;
use syn::{Expr, RangeLimits, Result};

/// An [`Iteration`] with its operands evaluated.
pub enum Items {
    Range {
        start: Id,
        end: Option<Id>,
        inclusive: bool,
    },
    /// With whether the items are references.
    Elements(Value, bool),
    Chunks(Value, Id),
    Copied(Box<Self>),
    Enumerate(Box<Self>),
    Zip(Box<Self>, Box<Self>),
    /// With the number of items.
    Rev(Box<Self>, Id),
    StepBy(Box<Self>, Id),
}

impl Lowering<'_> {
    /// The lane loop's item, and its number of iterations.
    pub(super) fn lane_item(&mut self, iterator: &Expr) -> Result<(Value, Id)> {
        let items = self.items(&Iteration::parse(iterator, false)?, iterator)?;
        let (count, zero) = (self.count(&items, iterator)?, self.p.integer(0, Ty::USIZE));
        let position = self.p.place(Op::Counter, vec![zero], Ty::USIZE, Rate::Varying);
        Ok((self.item(&items, position, iterator)?, count))
    }

    pub(super) fn items(&mut self, iteration: &Iteration, at: &Expr) -> Result<Items> {
        let mut inner = |iteration| self.items(iteration, at).map(Box::new);
        Ok(match iteration {
            Iteration::Copied(source) => Items::Copied(inner(source)?),
            Iteration::Enumerate(source) => Items::Enumerate(inner(source)?),
            Iteration::Zip(first, second) => Items::Zip(inner(first)?, inner(second)?),
            Iteration::Rev(source) | Iteration::StepBy(source, _) => {
                let source = *inner(source)?;
                self.adapted(source, iteration, at)?
            }
            Iteration::Chunks(slice, size, _) => Items::Chunks(self.place(slice)?.referent(), self.positive(size)?),
            Iteration::Elements(slice, _) => Items::Elements(self.place(slice)?, true),
            Iteration::Whole(slice) => match self.eval(slice)? {
                // A reference from outside the loop is a `Read` too, and its elements can be dereferenced or not.
                whole @ Value::Ref(_) => Items::Elements(whole, true),
                whole => Items::Elements(whole, false),
            },
            Iteration::Range(range) => {
                let mut bound =
                    |bound: &Option<Box<Expr>>| bound.as_deref().map(|bound| self.scalar(bound)).transpose();
                let (Some(start), end) = (bound(&range.start)?, bound(&range.end)?) else {
                    return refuse(at, "this range needs a start");
                };
                end.inspect(|&end| self.p.unify(start, end));
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                Items::Range { start, end, inclusive }
            }
        })
    }

    /// Applies the iteration's last `rev` or `step_by`, if it ends in one, to the items before that.
    pub(super) fn adapted(&mut self, source: Items, iteration: &Iteration, at: &Expr) -> Result<Items> {
        Ok(match iteration {
            Iteration::Rev(_) => {
                let count = self.count(&source, at)?;
                Items::Rev(Box::new(source), count)
            }
            Iteration::StepBy(_, step) => Items::StepBy(Box::new(source), self.positive(step)?),
            _ => source,
        })
    }

    /// A size or step, for which zero panics.
    fn positive(&mut self, expr: &Expr) -> Result<Id> {
        let (value, zero) = (self.scalar(expr)?, self.p.integer(0, Ty::USIZE));
        self.p.unify(value, zero);
        // The lane loop's own header has been checked before the loop.
        if !self.frames.is_empty() && self.p.constant(value).is_none_or(|value| value == 0) {
            let is_zero = self.p.compare(Compare::Eq, value, zero);
            self.leave_if(is_zero);
        }
        Ok(value)
    }

    pub(super) fn count(&mut self, items: &Items, at: &Expr) -> Result<Id> {
        let count = match items {
            Items::Range { end: None, .. } => self.p.integer(u64::MAX as i128, Ty::USIZE),
            &Items::Range { start, end: Some(end), inclusive } => {
                match (self.p.as_integer(start), self.p.as_integer(end)) {
                    (Some(start), Some(end)) => {
                        self.p.integer((end - start + inclusive as i128).clamp(0, u64::MAX as i128), Ty::USIZE)
                    }
                    _ => self.p.scalar(if inclusive { "inclusive_len" } else { "range_len" }, &[start, end], Ty::USIZE),
                }
            }
            Items::Elements(slice, _) => self.length(slice.clone(), at)?,
            Items::Chunks(slice, size) => {
                let len = self.length(slice.clone(), at)?;
                self.folded(Binary::Div, len, *size)
            }
            Items::Copied(source) | Items::Enumerate(source) => self.count(source, at)?,
            Items::Rev(_, count) => *count,
            Items::Zip(first, second) => {
                let (first, second) = (self.count(first, at)?, self.count(second, at)?);
                self.folded(Binary::Min, first, second)
            }
            Items::StepBy(source, step) => {
                let count = self.count(source, at)?;
                match (self.p.constant(count), self.p.constant(*step)) {
                    (Some(count), Some(step @ 1..)) => {
                        self.p.integer((count as u64).div_ceil(step as u64) as i128, Ty::USIZE)
                    }
                    _ => self.p.scalar("div_ceil", &[count, *step], Ty::USIZE),
                }
            }
        };
        if self.p.varies(count) {
            return refuse(
                at,
                "only a range, by itself or with `rev()` or a literal `step_by`, may differ in length between lanes; \
                 use one, or a `while` loop",
            );
        }
        Ok(count)
    }

    fn folded(&mut self, op: Binary, a: Id, b: Id) -> Id {
        match (op, self.p.constant(a).map(|a| a as u64), self.p.constant(b).map(|b| b as u64)) {
            (Binary::Min, Some(a), Some(b)) => self.p.integer(a.min(b) as i128, Ty::USIZE),
            (Binary::Div, Some(a), Some(b @ 1..)) => self.p.integer((a / b) as i128, Ty::USIZE),
            _ => self.p.binary(op, a, b),
        }
    }

    pub(super) fn item(&mut self, items: &Items, position: Id, at: &Expr) -> Result<Value> {
        Ok(match items {
            &Items::Range { start, .. } => {
                let ty = self.p.ty(start);
                Value::Leaf(match (&self.p[position].op, self.p.as_integer(start)) {
                    (Op::Counter, _) => self.p.place(Op::Counter, vec![start], ty, Rate::Varying),
                    (Op::Integer(offset), Some(start)) => self.p.integer(start + offset, ty),
                    _ => {
                        let offset = self.p.cast(position, ty);
                        self.p.binary(Binary::Add, start, offset)
                    }
                })
            }
            Items::Elements(slice, by_reference) => {
                let element = self.index(slice.clone(), position, at)?;
                if *by_reference { element.reference() } else { self.read_item(element, at)? }
            }
            Items::Chunks(slice, size) => {
                let start = self.p.binary(Binary::Mul, *size, position);
                let chunk = matches!(self.p[position].op, Op::Counter);
                self.view(slice.clone(), start, *size, chunk, at)?.reference()
            }
            Items::Copied(source) => {
                let item = self.item(source, position, at)?;
                self.read(item.referent(), at)?
            }
            Items::Enumerate(source) => {
                Value::list(Constructor::Tuple, [Value::Leaf(position), self.item(source, position, at)?])
            }
            Items::Zip(first, second) => {
                Value::list(Constructor::Tuple, [self.item(first, position, at)?, self.item(second, position, at)?])
            }
            Items::Rev(source, count) => {
                let minus_one = self.p.not(position);
                let position = match (self.p.constant(*count), self.p.constant(position)) {
                    (Some(count), Some(position)) => self.p.integer((count - 1 - position) as i128, Ty::USIZE),
                    _ => self.p.binary(Binary::Add, *count, minus_one),
                };
                self.item(source, position, at)?
            }
            Items::StepBy(source, step) => {
                let position = self.p.binary(Binary::Mul, position, *step);
                let position =
                    self.p.constant(position).map_or(position, |position| self.p.integer(position as i128, Ty::USIZE));
                self.item(source, position, at)?
            }
        })
    }

    /// `len` elements from `start` on, which are known to exist.
    pub(super) fn view(&mut self, slice: Value, start: Id, len: Id, chunk: bool, at: &dyn ToTokens) -> Result<Value> {
        Ok(match slice.referent() {
            Value::Place(slice) => Value::View { slice, start, len, chunk },
            Value::View { slice, start: base, chunk, .. } => {
                Value::View { slice, start: self.p.binary(Binary::Add, base, start), len, chunk }
            }
            Value::Read(slice, _) => {
                self.note_whole_read(&slice);
                Value::View { slice, start, len, chunk }
            }
            Value::Group(_, items) => match (self.p.constant(start), self.p.constant(len)) {
                (Some(start), Some(len)) => Value::list(
                    Constructor::Array,
                    items.into_iter().skip(start as usize).take(len as usize).map(|(_, item)| item),
                ),
                _ => return refuse(at, "a local array can be sliced only with constant bounds; index it instead"),
            },
            _ => return refuse(at, "a lane loop cannot slice this; index it instead"),
        })
    }
}
