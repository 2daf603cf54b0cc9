//! Places outside the loop, and when two of them can overlap.

use super::{Id, Program, Rate};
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
    path.iter().filter_map(|step| if let Projection::Index(index) = step { Some(*index) } else { None }).collect()
}

/// What identifies the invariant part of a place, from one lowering of the loop to the next.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PlaceKey(Vec<Segment>);

#[derive(Clone, PartialEq, Eq, Hash)]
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

    /// Whether the borrow checker sees that the two are apart, which it does not through an index.
    pub fn borrows_apart(&self, other: &Self) -> bool {
        let names = self.0.iter().zip(&other.0);
        names.take_while(|pair| matches!(pair, (Segment::Name(_), Segment::Name(_)))).any(|(a, b)| a != b)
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

    pub fn path_key(&mut self, path: &[Projection]) -> PlaceKey {
        let segments = path.iter().filter_map(|step| match step {
            Projection::Field(Member::Named(name)) => Some(Segment::Name(syn::ext::IdentExt::unraw(name).to_string())),
            Projection::Field(Member::Unnamed(position)) => Some(Segment::Name(position.index.to_string())),
            Projection::Deref => None,
            Projection::Index(index) => Some(match self.polynomial(*index) {
                Some(sum) => Segment::Index(sum.with_offset(0).hash(self), sum.offset()),
                None => Segment::Index(index.0 as u64, 0),
            }),
        });
        PlaceKey(segments.collect())
    }
}
