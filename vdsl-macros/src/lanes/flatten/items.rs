//! The items of a `for`, as a function of the position. The lane loop's position is the iteration number.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::chains::type_name;
use crate::lanes::ir::place::referent;
use crate::lanes::ir::tree::{Constructor, Iteration};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Op, Site, Values};
use syn::Result;

/// An [`Iteration`] with its operands evaluated.
pub enum Items {
    Range {
        start: Id,
        end: Option<Id>,
        inclusive: bool,
    },
    /// With whether the items are surely references.
    Elements(Value, bool, Site),
    Chunks(Value, Id, Site),
    Windows(Value, Id, Site),
    Repeat(Value),
    /// The item of an `Option` or a `Result`, and whether it has one.
    Optional(Value, Id),
    Skip(Box<Self>, Id),
    Take(Box<Self>, Id),
    Copied(Box<Self>),
    Enumerate(Box<Self>),
    Zip(Box<Self>, Box<Self>),
    Rev(Box<Self>),
    StepBy(Box<Self>, Id),
}

impl Items {
    /// Whether there is an item, if they are those of an `Option`.
    pub fn presence(&self) -> Option<Id> {
        match self {
            Items::Optional(_, present) => Some(*present),
            Items::Copied(source) | Items::Enumerate(source) | Items::Rev(source) => source.presence(),
            _ => None,
        }
    }
}

impl Flattener<'_> {
    pub(super) fn items(&mut self, iteration: &Iteration) -> Result<Items> {
        let mut inner = |iteration| self.items(iteration).map(Box::new);
        Ok(match iteration {
            Iteration::Copied(source) => Items::Copied(inner(source)?),
            Iteration::Enumerate(source) => Items::Enumerate(inner(source)?),
            Iteration::Zip(first, second) => Items::Zip(inner(first)?, inner(second)?),
            Iteration::Rev(source) => Items::Rev(inner(source)?),
            Iteration::StepBy(source, step) => Items::StepBy(inner(source)?, self.positive(*step)?),
            Iteration::Chunks(slice, size) => {
                Items::Chunks(self.place(*slice)?.referent(), self.positive(*size)?, *slice)
            }
            Iteration::Windows(slice, size) => {
                Items::Windows(self.place(*slice)?.referent(), self.positive(*size)?, *slice)
            }
            Iteration::Repeat(item) => Items::Repeat(self.eval(*item)?),
            Iteration::Skip(source, count) => Items::Skip(inner(source)?, self.amount(*count)?),
            Iteration::Take(source, count) => Items::Take(inner(source)?, self.amount(*count)?),
            Iteration::Elements(slice) => Items::Elements(self.place(*slice)?, true, *slice),
            Iteration::Whole(slice) => {
                let whole = self.eval(*slice)?;
                let written = self.spot(&whole).and_then(|spot| type_name(referent(spot.place.written_type()?)));
                if matches!(whole.clone().referent(), Value::Group(Constructor::Optional(_), _))
                    || matches!(written.as_deref(), Some("Option" | "Result"))
                {
                    let at = &self.at(*slice);
                    let present = self
                        .optional_part(whole.clone().referent(), 0, at)
                        .and_then(|present| self.leaf(present, at))?;
                    self.expect(present, Ty::BOOL);
                    let item =
                        self.optional_part(whole.clone().referent(), 1, at).and_then(|item| self.read(item, at))?;
                    return Ok(Items::Optional(
                        if matches!(whole, Value::Ref(_)) { item.reference() } else { item },
                        present,
                    ));
                }
                Items::Elements(whole.clone(), matches!(whole, Value::Ref(_)), *slice)
            }
            Iteration::Range(bounds) => {
                let bounds = self.bounds(bounds, &mut Self::integer)?;
                let start = bounds.start.unwrap_or_else(|| self.size(0));
                bounds.end.inspect(|&end| self.expect(end, self.flow.ty(start)));
                self.flow.types.expect_lane(self.flow.ty(start));
                Items::Range { start, end: bounds.end, inclusive: bounds.inclusive }
            }
        })
    }

    fn amount(&mut self, site: Site) -> Result<Id> {
        self.scalar(site).inspect(|&value| self.expect(value, Ty::USIZE))
    }

    /// A size or step, for which zero panics.
    fn positive(&mut self, site: Site) -> Result<Id> {
        let (value, zero) = (self.amount(site)?, self.size(0));
        // The lane loop's own header has been checked before the loop.
        if !self.frames.is_empty() && self.constant(value).is_none_or(|value| value == 0) {
            let is_zero = self.compare(Compare::Eq, value, zero);
            self.leave_if(is_zero);
        }
        Ok(value)
    }

    /// A function of the runtime's that takes no vectors.
    fn shared(&mut self, function: &'static str, args: [Id; 2], at: At) -> Id {
        let count = self.add(Op::Scalar(function), &args, Ty::USIZE);
        self.add(Op::Shared(at.to_token_stream()), &[count], Ty::BOOL);
        count
    }

    /// The number of items, or `usize::MAX` if there are more.
    pub(super) fn count(&mut self, items: &Items, at: At) -> Result<Id> {
        Ok(match items {
            Items::Range { end: None, .. } | Items::Repeat(_) => self.size(u64::MAX),
            &Items::Range { start, end: Some(end), inclusive } => match self
                .literal_value(start)
                .zip(self.literal_value(end))
            {
                Some((start, end)) => self.size((end - start + inclusive as i128).clamp(0, u64::MAX as i128) as u64),
                None => self.shared(if inclusive { "inclusive_len" } else { "range_len" }, [start, end], at),
            },
            Items::Elements(slice, _, site) => self.length(slice.clone(), &self.at(*site))?,
            Items::Chunks(slice, size, site) => {
                let len = self.length(slice.clone(), &self.at(*site))?;
                self.folded(Binary::Div, len, *size)
            }
            &Items::Optional(_, present) => self.add(Op::Cast, &[present], Ty::USIZE),
            Items::Windows(slice, size, site) => {
                let (len, one) = (self.length(slice.clone(), &self.at(*site))?, self.size(1));
                let overlap = self.binary(Binary::Sub, *size, one);
                self.fewer(len, overlap)
            }
            Items::Skip(source, skipped) => self.exact_count(source, at).map(|count| self.fewer(count, *skipped))?,
            Items::Take(source, most) => self.count(source, at).map(|count| self.folded(Binary::Min, count, *most))?,
            Items::Copied(source) | Items::Enumerate(source) => self.count(source, at)?,
            Items::Rev(source) => self.exact_count(source, at)?,
            Items::Zip(first, second) => {
                let (first, second) = (self.count(first, at)?, self.count(second, at)?);
                self.folded(Binary::Min, first, second)
            }
            Items::StepBy(source, step) => {
                let count = self.exact_count(source, at)?;
                match (self.constant(count), self.constant(*step)) {
                    (Some(count), Some(step @ 1..)) if count < u64::MAX => self.size(count.div_ceil(step)),
                    _ => self.shared("div_ceil", [count, *step], at),
                }
            }
        })
    }

    /// The count, for an adaptor whose items depend on it. The scalar form takes a range that has too many.
    fn exact_count(&mut self, items: &Items, at: At) -> Result<Id> {
        let (count, most) = (self.count(items, at)?, self.size(u64::MAX));
        if has_bounded_range(items) && self.constant(count).is_none_or(|count| count >= u32::MAX as u64) {
            let overflows = self.compare(Compare::Eq, count, most);
            self.leave_if(overflows);
        }
        Ok(count)
    }

    fn literal_value(&mut self, id: Id) -> Option<i128> {
        let is_size = self.flow.types.same(self.flow.ty(id), Ty::USIZE);
        self.flow
            .as_integer(id)
            .or_else(|| self.constant(id).filter(|&size| is_size && size <= u32::MAX as u64).map(i128::from))
    }

    /// `count - less`, or zero.
    fn fewer(&mut self, count: Id, less: Id) -> Id {
        let less = self.folded(Binary::Min, count, less);
        self.binary(Binary::Sub, count, less)
    }

    fn folded(&mut self, op: Binary, a: Id, b: Id) -> Id {
        match (op, self.constant(a), self.constant(b)) {
            (Binary::Min, Some(a), Some(b)) => self.size(a.min(b)),
            (Binary::Div, Some(a), Some(b @ 1..)) => self.size(a / b),
            _ => self.binary(op, a, b),
        }
    }

    pub(super) fn item(&mut self, items: &Items, position: Id, at: At) -> Result<Value> {
        let is_own = matches!(self.flow.op(position), Op::Counter { .. });
        Ok(match items {
            &Items::Range { start, end, .. } => {
                Value::Leaf(match (self.constant(position), self.flow.as_integer(start)) {
                    _ if is_own => self.apply(Op::Counter { wraps: end.is_none() }, &[start]),
                    (Some(offset), Some(first)) if end.is_some() => self.like(first + offset as i128, start),
                    _ => {
                        let offset = self.add(Op::Cast, &[position], self.flow.ty(start));
                        self.binary(Binary::Add, start, offset)
                    }
                })
            }
            Items::Elements(slice, by_reference, site) => match self.index(slice.clone(), position, &self.at(*site))? {
                element if *by_reference => element.reference(),
                element => {
                    let mut item = self.read(element, at)?;
                    if let Value::Held(held) = &mut item {
                        held.is_item = true;
                    }
                    item
                }
            },
            Items::Chunks(slice, size, site) => {
                let start = self.binary(Binary::Mul, *size, position);
                self.view(slice.clone(), start, *size, is_own, &self.at(*site))?.reference()
            }
            Items::Windows(slice, size, site) => {
                self.view(slice.clone(), position, *size, false, &self.at(*site))?.reference()
            }
            Items::Repeat(item) | Items::Optional(item, _) => item.clone(),
            Items::Skip(source, skipped) => {
                let position = self.binary(Binary::Add, position, *skipped);
                self.item(source, position, at)?
            }
            Items::Take(source, _) => self.item(source, position, at)?,
            Items::Copied(source) => self.item(source, position, at).and_then(|item| self.read(item.referent(), at))?,
            Items::Enumerate(source) => {
                Value::list(Constructor::Tuple, [Value::Leaf(position), self.item(source, position, at)?])
            }
            Items::Zip(first, second) => {
                Value::list(Constructor::Tuple, [self.item(first, position, at)?, self.item(second, position, at)?])
            }
            Items::Rev(source) => {
                let (count, one) = (self.count(source, at)?, self.size(1));
                let last = self.binary(Binary::Sub, count, one);
                let position = self.binary(Binary::Sub, last, position);
                self.item(source, position, at)?
            }
            Items::StepBy(source, step) => {
                let position = self.binary(Binary::Mul, position, *step);
                self.item(source, position, at)?
            }
        })
    }
}

fn has_bounded_range(items: &Items) -> bool {
    match items {
        Items::Range { inclusive, .. } => *inclusive,
        Items::Elements(..) | Items::Chunks(..) | Items::Windows(..) | Items::Repeat(_) | Items::Optional(..) => false,
        Items::Skip(source, _) | Items::Take(source, _) => has_bounded_range(source),
        Items::Copied(source) | Items::Enumerate(source) | Items::Rev(source) | Items::StepBy(source, _) => {
            has_bounded_range(source)
        }
        Items::Zip(first, second) => has_bounded_range(first) || has_bounded_range(second),
    }
}
