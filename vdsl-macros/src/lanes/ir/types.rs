//! Which values must have the same type, and where rustc can be asked what it is.

use super::Id;
use crate::collections::Collect;

/// A type variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Ty(pub usize);

const PRIMITIVES: [&str; 13] =
    ["bool", "usize", "u32", "u8", "u16", "u64", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];

impl Ty {
    pub const BOOL: Ty = Ty(0);
    pub const USIZE: Ty = Ty(1);
    pub const U32: Ty = Ty(2);
    pub const U8: Ty = Ty(3);

    pub fn named(name: &str) -> Option<Ty> {
        PRIMITIVES.iter().position(|primitive| *primitive == name).map(Ty)
    }
}

/// What determines a set of types. Later variants are preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    /// The lane width of a mask, which may be anything.
    Free,
    Pending,
    /// An expression of the scalar form, by address.
    Expr(usize),
    Input(Id),
    /// The elements of a slice.
    Slice(usize),
    /// The lanes that a part of an element holds.
    Part(usize),
    Primitive(&'static str),
}

/// A union-find over type variables.
#[derive(Clone)]
pub struct Types {
    parents: Vec<Ty>,
    anchors: Vec<Anchor>,
    /// Whether two different primitives had to be the same, which rustc will report in the scalar form.
    pub conflict: bool,
}

impl Default for Types {
    fn default() -> Self {
        Self {
            parents: (0..PRIMITIVES.len()).map(Ty).collect_vec(),
            anchors: PRIMITIVES.map(Anchor::Primitive).into(),
            conflict: false,
        }
    }
}

impl Types {
    pub fn fresh(&mut self, anchor: Anchor) -> Ty {
        self.parents.push(Ty(self.parents.len()));
        self.anchors.push(anchor);
        Ty(self.parents.len() - 1)
    }

    pub fn count(&self) -> usize {
        self.parents.len()
    }

    pub fn root(&self, mut ty: Ty) -> Ty {
        while self.parents[ty.0] != ty {
            ty = self.parents[ty.0];
        }
        ty
    }

    pub fn anchor(&self, ty: Ty) -> Anchor {
        self.anchors[self.root(ty).0]
    }

    /// Gives the set this anchor if it has none.
    pub fn offer(&mut self, ty: Ty, anchor: Anchor) {
        let root = self.root(ty);
        if self.anchors[root.0] == Anchor::Pending {
            self.anchors[root.0] = anchor;
        }
    }

    pub fn unify(&mut self, a: Ty, b: Ty) {
        let (a, b) = (self.root(a), self.root(b));
        // The older root stays, which keeps the trees flat.
        let (kept, merged) = (a.min(b), a.max(b));
        self.conflict |= kept != merged && merged.0 < PRIMITIVES.len();
        self.parents[merged.0] = kept;
        self.anchors[kept.0] = self.anchors[a.0].max(self.anchors[b.0]);
    }

    pub fn same(&self, a: Ty, b: Ty) -> bool {
        self.root(a) == self.root(b)
    }

    /// The type's name, if the code spells it out somewhere.
    pub fn primitive(&self, ty: Ty) -> Option<&'static str> {
        match self.anchor(ty) {
            Anchor::Primitive(name) => Some(name),
            _ => None,
        }
    }

    /// The size of a type that the code spells out. Steps run only where `usize` has 8 bytes.
    pub fn bytes(&self, ty: Ty) -> Option<usize> {
        Some(match self.primitive(ty)? {
            "bool" => 1,
            name => name[1..].parse::<usize>().map_or(8, |bits| bits / 8),
        })
    }

    pub fn is_float(&self, ty: Ty) -> bool {
        self.primitive(ty).is_some_and(|name| name.starts_with('f'))
    }

    /// The sets that need a type parameter.
    pub fn inferred(&self) -> impl Iterator<Item = (Ty, Anchor)> {
        let roots = (0..self.parents.len()).map(Ty).filter(|&ty| self.parents[ty.0] == ty);
        let anchored = roots.map(|ty| (ty, self.anchors[ty.0]));
        anchored.filter(|(_, anchor)| !matches!(anchor, Anchor::Free | Anchor::Pending | Anchor::Primitive(_)))
    }
}
