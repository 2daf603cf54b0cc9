//! Which values must have the same type, and where rustc can be asked what it is.

use super::{Id, Site};
use proc_macro2::{Span, TokenStream};
use syn::Member;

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
    /// The lane width of a mask, or the type of a value that no lane has, which may be anything.
    Free,
    Pending,
    /// The first leaf of another type, which is that type if it is a number.
    LeafOf(Ty),
    /// It is the part of a [`Containment`].
    Contained,
    /// One of the program's `measured` places.
    Measured(usize),
    /// One of the `written` types.
    Written(usize),
    /// The receiver of a method in the scalar form, which must not be moved.
    Receiver(Site),
    /// Any other expression of the scalar form.
    Expr(Site),
    Input(Id),
    /// The elements of a slice.
    Slice(usize),
    /// What a part of an element holds.
    Part(usize),
    Primitive(&'static str),
}

/// Which part of a value is meant.
#[derive(Clone, PartialEq)]
pub enum Key {
    Element,
    /// Of a tuple or a struct.
    Field(Member),
    /// A field of what one of the `variants` names.
    Variant(usize, Member),
    /// Of an `Option` or a `Result`: whether it has a value, that value, or the error.
    Optional(usize),
}

/// One type is that of a part of another.
#[derive(Clone)]
pub struct Containment {
    pub whole: Ty,
    pub key: Key,
    pub part: Ty,
    pub span: Span,
}

/// A union-find over type variables.
#[derive(Clone)]
pub struct Types {
    parents: Vec<Ty>,
    anchors: Vec<Anchor>,
    /// Whether the loop computes with the type, which makes it a number or a `bool`.
    lanes: Vec<bool>,
    pub containments: Vec<Containment>,
    /// The paths in patterns and constructors, which name a struct or one variant of an enum.
    pub variants: Vec<(Ty, TokenStream)>,
    pub written: Vec<TokenStream>,
    /// Constructors. Only the scalar form can tell the type of `None`, whatever else is known of it.
    pub constructed: Vec<(Site, Ty)>,
    /// Those of the `MaybeUninit`s that the loop makes.
    pub initialised: Vec<Ty>,
    /// Whether two different primitives had to be the same, which rustc will report in the scalar form.
    pub conflict: bool,
}

impl Default for Types {
    fn default() -> Self {
        Self {
            parents: (0..PRIMITIVES.len()).map(Ty).collect(),
            anchors: PRIMITIVES.map(Anchor::Primitive).into(),
            lanes: vec![true; PRIMITIVES.len()],
            containments: Vec::new(),
            variants: Vec::new(),
            written: Vec::new(),
            constructed: Vec::new(),
            initialised: Vec::new(),
            conflict: false,
        }
    }
}

/// The number by which the runtime knows a field: its position, or a hash of its name.
pub fn name_code(name: &str) -> u64 {
    let hash =
        name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ byte as u64).wrapping_mul(0x100_0000_01b3));
    name.parse().unwrap_or(hash | 1 << 63)
}

impl Types {
    pub fn fresh(&mut self, anchor: Anchor) -> Ty {
        self.parents.push(Ty(self.parents.len()));
        self.anchors.push(anchor);
        self.lanes.push(false);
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
        match self.anchors[self.root(ty).0] {
            // Of values that nothing uses, the type may be known only as its own leaf.
            Anchor::LeafOf(whole) if self.same(whole, ty) => Anchor::Pending,
            anchor => anchor,
        }
    }

    /// Gives the set this anchor, unless it has a better one.
    pub fn offer(&mut self, ty: Ty, anchor: Anchor) {
        let root = self.root(ty);
        self.anchors[root.0] = self.anchors[root.0].max(anchor);
    }

    pub fn expect_lane(&mut self, ty: Ty) {
        let root = self.root(ty);
        self.lanes[root.0] = true;
    }

    /// Otherwise the loop only moves or compares its values, or takes them apart, and rustc knows what they are.
    pub fn is_lane(&self, ty: Ty) -> bool {
        self.lanes[self.root(ty).0] || self.anchor(ty) == Anchor::Free
    }

    pub fn unify(&mut self, a: Ty, b: Ty) {
        let (a, b) = (self.root(a), self.root(b));
        // The older root stays, which keeps the trees flat.
        let (kept, merged) = (a.min(b), a.max(b));
        self.conflict |= kept != merged && merged.0 < PRIMITIVES.len();
        self.parents[merged.0] = kept;
        self.anchors[kept.0] = self.anchors[a.0].max(self.anchors[b.0]);
        self.lanes[kept.0] |= self.lanes[merged.0];
    }

    pub fn part(&mut self, whole: Ty, key: Key, span: Span) -> Ty {
        let known = self.containments.iter().find(|known| known.key == key && self.same(known.whole, whole));
        known.map(|known| known.part).unwrap_or_else(|| {
            let part = self.fresh(Anchor::Contained);
            self.containments.push(Containment { whole, key, part, span });
            part
        })
    }

    pub fn variant(&mut self, whole: Ty, path: TokenStream) -> usize {
        let is_known = |(ty, known): &(Ty, TokenStream)| self.same(*ty, whole) && known.to_string() == path.to_string();
        self.variants.iter().position(is_known).unwrap_or_else(|| {
            self.variants.push((whole, path));
            self.variants.len() - 1
        })
    }

    /// For a type that nothing uses after all.
    pub fn forget(&mut self, ty: Ty) {
        let root = self.root(ty);
        self.anchors[root.0] = Anchor::Pending;
    }

    /// Leaves the containments in an order in which each whole's type is known before its parts', and without those
    /// whose whole's never is.
    pub fn order_containments(&mut self) {
        let (mut pending, mut tied) = (std::mem::take(&mut self.containments), vec![false; self.count()]);
        loop {
            let count = pending.len();
            for next in std::mem::take(&mut pending) {
                if self.anchor(next.whole) > Anchor::Contained || tied[self.root(next.whole).0] {
                    tied[self.root(next.part).0] = true;
                    self.containments.push(next);
                } else {
                    pending.push(next);
                }
            }
            if pending.len() == count {
                break;
            }
        }
        for Containment { part, .. } in pending {
            if self.anchor(part) == Anchor::Contained && !tied[self.root(part).0] {
                self.forget(part);
            }
        }
    }

    /// Unifies the parts of types that have become one.
    pub fn merge_containments(&mut self) {
        let mut pending = std::mem::take(&mut self.containments);
        while let Some(next) = pending.pop() {
            let twin = |known: &&Containment| known.key == next.key && self.same(known.whole, next.whole);
            match self.containments.iter().find(twin).map(|known| known.part) {
                Some(part) if self.same(part, next.part) => {}
                Some(part) => {
                    self.unify(part, next.part);
                    pending.append(&mut self.containments);
                }
                None => self.containments.push(next),
            }
        }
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

    /// The size of a type that the code spells out. That of `usize` depends on the platform.
    pub fn bytes(&self, ty: Ty) -> Option<usize> {
        match self.primitive(ty)? {
            "bool" => Some(1),
            name => name[1..].parse::<usize>().ok().map(|bits| bits / 8),
        }
    }

    pub fn is_float(&self, ty: Ty) -> bool {
        self.primitive(ty).is_some_and(|name| name.starts_with('f'))
    }

    pub fn is_integer(&self, ty: Ty) -> bool {
        self.primitive(ty).is_some_and(|name| name.starts_with(['u', 'i']))
    }

    /// The sets that rustc has to find the type of.
    pub fn inferred(&self) -> impl Iterator<Item = (Ty, Anchor)> {
        let roots = (0..self.parents.len()).map(Ty).filter(|&ty| self.parents[ty.0] == ty);
        let anchored = roots.map(|ty| (ty, self.anchor(ty)));
        anchored.filter(|(_, anchor)| !matches!(anchor, Anchor::Free | Anchor::Pending | Anchor::Primitive(_)))
    }
}
