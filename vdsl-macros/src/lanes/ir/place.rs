//! Places outside the loop, and when two of them can overlap.

use super::{Id, Program, Rate};
use crate::collections::Collect;
use proc_macro2::{Span, TokenStream};
use std::rc::Rc;
use syn::{Member, Type};

#[derive(Clone)]
pub struct Place {
    pub root: Rc<Root>,
    pub path: Vec<Projection>,
    /// The expression that last named it.
    pub tokens: TokenStream,
}

/// A variable, constant or static.
pub struct Root {
    pub tokens: TokenStream,
    /// Its name, with its hygiene.
    pub name: String,
    /// Whether it is named as constants are.
    pub constant: bool,
    pub written_type: Option<Type>,
}

#[derive(Clone, PartialEq)]
pub enum Projection {
    Field(Member),
    Deref,
    Index(Id),
    /// A leaf of a value whose type the macro cannot see. See the runtime's `Whole`.
    Leaf(usize),
}

impl Place {
    pub fn span(&self) -> Span {
        syn::spanned::Spanned::span(&self.tokens)
    }

    pub fn prefix(&self, len: usize) -> Place {
        Place { path: self.path[..len].to_vec(), ..self.clone() }
    }

    pub fn indices(&self) -> Vec<Id> {
        indices(&self.path)
    }
}

pub fn indices(path: &[Projection]) -> Vec<Id> {
    path.iter().filter_map(|step| if let Projection::Index(index) = step { Some(*index) } else { None }).collect_vec()
}

/// What identifies the invariant part of a place, from one lowering of the loop to the next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlaceKey(Vec<Segment>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Segment {
    Name(String),
    /// The hash of an index less its constant, and that constant.
    Index(u64, i64),
}

impl PlaceKey {
    fn first_difference<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Segment, &'a Segment)> {
        self.0.iter().zip(&other.0).filter(|(a, b)| a != b)
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        !self.first_difference(other).any(|pair| match pair {
            (Segment::Index(a, _), Segment::Index(b, _)) => a == b,
            (a, b) => matches!((a, b), (Segment::Name(_), Segment::Name(_))),
        })
    }

    /// Whether the other place could be this one, or lie inside it.
    pub fn contains(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len() && self.may_overlap(other)
    }

    /// Whether the two can be borrowed at once: they part at a field, or by a constant in their first index.
    pub fn borrows_apart(&self, other: &Self) -> bool {
        let mut indices = 0;
        for pair in self.0.iter().zip(&other.0) {
            match pair {
                (Segment::Name(a), Segment::Name(b)) if a != b => return indices <= 1,
                (Segment::Name(_), Segment::Name(_)) => {}
                (Segment::Index(a, x), Segment::Index(b, y)) if a == b && x != y => return indices == 0,
                (a, b) if a == b => indices += 1,
                _ => break,
            }
        }
        false
    }
}

impl Program {
    /// The position of the first index that is not invariant.
    pub fn first_dynamic(&self, path: &[Projection]) -> Option<usize> {
        path.iter().position(|step| matches!(step, Projection::Index(index) if self.rate(*index) != Rate::Invariant))
    }

    pub fn key(&mut self, place: &Place) -> PlaceKey {
        let invariant = &place.path[..self.first_dynamic(&place.path).unwrap_or(place.path.len())];
        let mut key = self.path_key(invariant);
        key.0.insert(0, Segment::Name(place.root.name.clone()));
        key
    }

    /// The key of a part of an element. A tuple's field is also its leaf of that number.
    pub fn part_key(&mut self, path: &[Projection]) -> PlaceKey {
        let steps = path.iter().map(|step| match step {
            Projection::Field(Member::Unnamed(position)) => Projection::Leaf(position.index as usize),
            other => other.clone(),
        });
        self.path_key(&steps.collect_vec())
    }

    fn path_key(&mut self, path: &[Projection]) -> PlaceKey {
        let segments = path.iter().filter_map(|step| match step {
            Projection::Field(Member::Named(name)) => Some(Segment::Name(syn::ext::IdentExt::unraw(name).to_string())),
            Projection::Field(Member::Unnamed(position)) => Some(Segment::Name(position.index.to_string())),
            Projection::Deref => None,
            Projection::Leaf(k) => Some(Segment::Index(0, *k as i64)),
            Projection::Index(index) => Some(match self.polynomial(*index) {
                Some(sum) => Segment::Index(sum.with_offset(0).hash(self), sum.offset()),
                None => Segment::Index(index.0 as u64, 0),
            }),
        });
        PlaceKey(segments.collect_vec())
    }
}
