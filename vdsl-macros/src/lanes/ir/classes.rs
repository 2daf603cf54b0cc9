//! What *classify* finds out about a flow.

use super::flow::Flow;
use super::linear::Polynomial;
use super::place::{Place, Projection, indices, member_name};
use super::{Binary, Fold, Id, Label, Rate, Site, Slot, Stride};
use proc_macro2::TokenStream;
use std::collections::{BTreeMap, HashSet};

#[derive(Default)]
pub struct Classes {
    /// These three are by value.
    pub rates: Vec<Rate>,
    pub polynomials: Vec<Polynomial>,
    pub needed: Vec<bool>,
    pub written: Vec<PlaceKey>,
    /// The variables that differ between lanes: where they are declared, or inside the loop with this label.
    pub varying: HashSet<(Slot, Option<Label>)>,
    /// The loops that lanes can end at different times.
    pub divergent: HashSet<Label>,
    /// By value, and for a call by argument.
    pub accesses: BTreeMap<(Id, usize), Access>,
    pub roles: BTreeMap<Id, Role>,
    pub carried: BTreeMap<PlaceKey, Carried>,
    pub named_strides: Vec<TokenStream>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Role {
    /// A store to an element that any iteration might have, of its old value with one operator applied.
    Update,
    Reduction(Binary),
    /// A carried variable's update by its fold, any other assignment to it, and a read of it.
    Folded,
    Kept,
    Carried,
    Latest,
    /// An assignment that goes with the `Best` of an arg-min or arg-max.
    Payload,
    Best,
    Push,
    /// An assignment by an operator whose order matters.
    Recurrence,
    /// The read of the old value in an update or a reduction, which needs none.
    Absorbed,
}

/// The accesses to a variable from outside, in order.
#[derive(Default)]
pub struct Variable {
    /// Those of its updates among them.
    pub reads: Vec<Id>,
    pub stores: Vec<Id>,
}

/// A variable from outside that has a value in each lane.
pub struct Carried {
    /// The operator of its updates.
    pub fold: Option<Fold>,
    /// Whether it is also assigned in another way.
    pub resets: bool,
    /// Whether an inner loop assigns it.
    pub repeats: bool,
    pub stores: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Use {
    Load,
    /// With its site.
    Store(Site),
    /// Only to see that it is in bounds.
    Check,
    Length,
    /// Anything inside it may be read.
    Whole,
}

pub struct Access {
    pub place: Place,
    pub purpose: Use,
    /// The position in the path of the first index that is not invariant. Without one, the place is a variable.
    pub moving: Option<usize>,
    /// Of the path before that.
    pub key: PlaceKey,
    /// Of the path after that, if it is invariant.
    pub part: Option<PlaceKey>,
    /// The moving index, if that is a line in the iteration number with invariant factors and `part` exists.
    pub line: Option<Polynomial>,
    pub own: Option<Own>,
    /// In a slice that inner loops store to: the line of the index that picks the lane's own row or column.
    pub in_place: Option<Polynomial>,
    /// The positions of the indices that pick a row, and of the one that picks an element of the last.
    pub rows: Vec<usize>,
    pub last: usize,
    pub form: Form,
    /// Whether it is in an inner loop that is not unrolled.
    pub repeats: bool,
    /// Constant conditions under which this copy of an unrolled body does not exist.
    pub absent_if: Vec<TokenStream>,
}

/// An element that belongs to one iteration: no other has it under the same index expression.
#[derive(Clone)]
pub struct Own {
    /// The index less its `offset`.
    pub line: Polynomial,
    pub offset: i64,
    pub stride: OwnStride,
}

#[derive(Clone)]
pub enum OwnStride {
    Literal(u64),
    /// Made of named constants, as an `i128`.
    Named(TokenStream),
    /// It is in the iteration's own chunk, whatever its stride and offset.
    Chunk,
    /// Known only at run time.
    Column,
}

/// How the lanes reach their elements.
#[derive(Clone)]
pub enum Form {
    Uniform,
    Each,
    Cursor(Cursor),
    /// An update of bit `line % divisor` of `x[line / divisor]`, in the lanes in which this value is 1.
    Bit(Polynomial, usize, Id),
    /// `x[line / divisor]`.
    Repeated(Polynomial, usize),
    /// Element `offset` of records that start at the line.
    Strided {
        line: Polynomial,
        stride: Stride,
        offset: usize,
    },
    Stepped(Polynomial),
}

/// An access at a carried variable that moves on by one element for each access of its `group`.
#[derive(Clone)]
pub struct Cursor {
    pub variable: PlaceKey,
    /// What the first index in an iteration is more than the variable at its start.
    pub start: Polynomial,
    /// 1 or -1.
    pub direction: i64,
    pub group: Vec<Id>,
    /// The most accesses that an iteration makes before this one, and in all.
    pub turn: usize,
    pub turns: usize,
    /// Whether a store may go without its move, for the next to overwrite.
    pub spills: bool,
}

impl Access {
    pub fn is_store(&self) -> bool {
        matches!(self.purpose, Use::Store(_))
    }

    /// The first index that is not invariant.
    pub fn index(&self) -> Option<Id> {
        Some(indices(&self.place.path[self.moving?..])[0])
    }

    /// Its index into the slice that another access moves along.
    pub fn index_along(&self, other: &Access) -> Option<Id> {
        let is_step = |step: &&Projection| **step != Projection::Deref;
        let depth = other.place.path[..other.moving?].iter().filter(is_step).count();
        if let Projection::Index(index) = self.place.path.iter().filter(is_step).nth(depth)? {
            Some(*index)
        } else {
            None
        }
    }

    /// How many iterations after a store this has the same element, if that is a constant.
    pub fn iterations_after(&self, store: &Access) -> Option<i64> {
        let (own, theirs) = self.line.as_ref().zip(store.line.as_ref()).filter(|_| self.key == store.key)?;
        let (gap, stride) = (theirs.less(own).as_constant()?, own.stride().as_constant()?);
        (gap.checked_rem(stride)? == 0).then(|| gap / stride)
    }
}

impl Classes {
    /// The places with invariant indices that the loop assigns.
    pub fn variables(&self, flow: &Flow) -> BTreeMap<PlaceKey, Variable> {
        let mut variables: BTreeMap<PlaceKey, Variable> = BTreeMap::new();
        for (&(id, _), access) in self.accesses.iter().filter(|(_, access)| access.moving.is_none()) {
            let variable = variables.entry(access.key.clone()).or_default();
            match access.purpose {
                Use::Load => variable.reads.push(id),
                Use::Store(_) => variable.stores.push(id),
                _ => {}
            }
            variable.reads.extend(flow.as_store(id).and_then(|store| Some(store.update.as_ref()?.0)));
        }
        variables.retain(|_, variable| {
            variable.reads.sort();
            variable.reads.dedup();
            !variable.stores.is_empty()
        });
        variables
    }

    /// Whether the loop may change anything in a place.
    pub fn is_written(&self, place: &Place) -> bool {
        let key = self.key(place, place.path.len());
        self.written.iter().any(|written| written.may_overlap(&key))
    }

    pub fn is_cursor(&self, variable: &PlaceKey) -> bool {
        self.accesses
            .values()
            .any(|access| matches!(&access.form, Form::Cursor(cursor) if cursor.variable == *variable))
    }

    /// Whether this is a plain store to an element that any iteration might have.
    pub fn is_scatter(&self, id: Id) -> bool {
        let is_anywhere =
            |access: &Access| access.own.is_none() && access.in_place.is_none() && matches!(access.form, Form::Each);
        self.role(id).is_none() && self.access(id).is_some_and(|access| access.is_store() && is_anywhere(access))
    }

    pub fn varies(&self, id: Id) -> bool {
        self.rates[id.0] == Rate::Varying
    }

    pub fn is_invariant(&self, id: Id) -> bool {
        self.rates[id.0] == Rate::Invariant
    }

    pub fn access(&self, id: Id) -> Option<&Access> {
        self.accesses.get(&(id, 0))
    }

    pub fn role(&self, id: Id) -> Option<Role> {
        self.roles.get(&id).copied()
    }

    /// A value as a line in the iteration number, whose factors are the same in all lanes.
    pub fn line(&self, id: Id) -> Option<&Polynomial> {
        Some(&self.polynomials[id.0]).filter(|line| line.is_made_of(&|factor| !self.varies(factor)))
    }

    pub fn key(&self, place: &Place, len: usize) -> PlaceKey {
        let mut key = self.path_key(&place.path[..len]);
        key.0.insert(0, Segment::Name(place.root.name.clone()));
        key
    }

    pub fn path_key(&self, path: &[Projection]) -> PlaceKey {
        let segments = path.iter().filter_map(|step| match step {
            Projection::Field(member) => Some(Segment::Name(member_name(member))),
            Projection::Deref => None,
            Projection::Index(index) => {
                Some(Segment::Index(self.polynomials[index.0].with_offset(0), self.polynomials[index.0].offset()))
            }
        });
        PlaceKey(segments.collect())
    }
}

/// What identifies a place whose indices are invariant.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlaceKey(Vec<Segment>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Name(String),
    /// An index less its constant, and that constant.
    Index(Polynomial, i64),
}

impl PlaceKey {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        !self.0.iter().zip(&other.0).any(|pair| match pair {
            (Segment::Index(a, x), Segment::Index(b, y)) => a == b && x != y,
            (Segment::Name(a), Segment::Name(b)) => a != b,
            _ => false,
        })
    }

    /// Whether the other place could be this one, or lie inside it.
    pub fn contains(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len() && self.may_overlap(other)
    }

    /// Whether the two can be borrowed at once: they part at a field, or at their first index.
    pub fn borrows_apart(&self, other: &Self) -> bool {
        let mut indices = 0;
        for pair in self.0.iter().zip(&other.0) {
            match pair {
                (Segment::Name(a), Segment::Name(b)) if a != b => return indices <= 1,
                (Segment::Name(_), Segment::Name(_)) => {}
                (a @ Segment::Index(..), b @ Segment::Index(..)) if a != b => return indices == 0,
                (a, b) if a == b => indices += 1,
                _ => break,
            }
        }
        false
    }
}
