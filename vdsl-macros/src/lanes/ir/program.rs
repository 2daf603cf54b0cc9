//! The vector form of a lane loop: one step, as straight-line code under masks, with its effects kept for the end.

use super::flow::{Given, Induction, Proof, Target};
use super::place::{Place, Projection};
use super::types::{Ty, Types};
use super::{Binary, Id, Nest, Op, Rate, Site, Slot, Values, Visit};
use proc_macro2::{Span, TokenStream};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How a value is held.
#[derive(Clone, Copy)]
pub struct Repr {
    pub ty: Ty,
    pub rate: Rate,
    /// For a varying `bool` that is held as a mask, a type as wide as its lanes.
    pub mask: Option<Ty>,
}

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub args: Vec<Id>,
    pub repr: Repr,
}

#[derive(Clone)]
pub struct Address {
    pub source: Source,
    pub index: Index,
    /// A part of the element, and the indices on the way to it.
    pub part: Option<(usize, Vec<Id>)>,
    /// Each lane's index, if `index` has a form that only serves elements which turn out to be lanes.
    pub each: Option<Id>,
    /// The access as it is written.
    pub code: TokenStream,
    pub route: Route,
}

/// A quicker way to the elements of a load than its index alone shows.
#[derive(Clone, Copy)]
pub enum Route {
    Own,
    Scaled(Scaled),
    /// They have this key in a tile.
    Tile {
        tile: Id,
        key: Id,
    },
    /// They are parts of the elements in this tile, unless that turns out not to have them.
    Fields(Id),
}

/// The indices `((first + k * stride) >> shift) + plus`.
#[derive(Clone, Copy)]
pub struct Scaled {
    pub first: Id,
    pub stride: Id,
    pub shift: u32,
    pub plus: Id,
}

/// How the indices of a gather mostly lie.
#[derive(Clone, Copy)]
pub enum Spread {
    Consecutive,
    Scaled(Scaled),
    /// Close together, though they are no line.
    Gradual,
    Anywhere,
}

/// Fills a tile from an address on, in these lanes, unless it holds the key already.
#[derive(Clone)]
pub struct Fill {
    pub tile: Id,
    pub key: Id,
    pub address: Address,
    /// Whether the later indices are worked out in the first's type, and not as `usize`s.
    pub wraps: bool,
    pub lanes: Id,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Slice(usize),
    Row(Id),
}

#[derive(Clone)]
pub enum Index {
    Uniform(Id),
    /// An element of each record in a window.
    Window(usize, usize),
    /// As `Window`, but from a start that changes within the step.
    Strided(Id, Stride, usize),
    /// Any index in each lane, before its cast to `usize`.
    Each(Id),
    /// A uniform position, and the lanes that each take the next element from there.
    Packed(Id, Id),
    /// Lane `k` has element `(first + k) / divisor`.
    Repeated(Id, usize),
    /// The first lane's index, and a stride that is known only at run time.
    Stepped(Id, Id),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Stride {
    Literal(usize),
    Backwards,
    /// A named constant, by number.
    Named(usize),
}

#[derive(Clone)]
pub enum Stmt {
    Let(Id),
    Set(Slot, Id),
    /// Gives up the step if there are any such lanes, and the uniform condition holds.
    Leave {
        lanes: Id,
        when: Option<Id>,
    },
    /// Gives up the step if one of the lanes is out of bounds.
    Check(Address, Id),
    Fill(Fill),
    /// Gives up the step unless a slice has an element from `first` on for each lane of each mask.
    Room {
        slice: usize,
        first: Id,
        masks: Vec<Id>,
    },
    /// In a rehearsal, notes an access to a slice that inner loops store to. See the runtime's `Area`.
    Touch {
        slice: usize,
        first: Id,
        offset: Option<usize>,
        /// With whether the access is a store.
        key: Option<(Id, bool)>,
    },
    /// See the runtime's `expect_exact`.
    Exact {
        ty: Ty,
        first: Id,
        stride: i64,
        lanes: Id,
    },
    /// Gives up the step if these lanes, which the plain loop might not reach, stay in an inner loop for too long.
    Wait(Id),
    If(Id, Vec<Stmt>, Vec<Stmt>),
    Loop(Vec<Stmt>),
    BreakUnless(Id),
    Reduce {
        reduction: usize,
        term: Term,
        lanes: Id,
        span: Span,
    },
    /// Happens at once. Before the step's end, only an update that can be undone does, or a store that has been rehearsed.
    Effect(Effect, Id),
}

/// What a reduction takes in. The numbers name the narrow sums.
#[derive(Clone)]
pub enum Term {
    Lanes(Id),
    /// With whether the target may choose not to fuse.
    Fused(Id, Id, bool),
    /// In each lane, the bit whose number is this plus the iteration's.
    Bits(Id),
    Count(usize),
    Widened(usize, Id),
    AbsDiff(usize, Id, Id),
    Product(usize, Id, Id),
    /// The running values of a variable that each iteration adds this to.
    Running(usize, Id),
}

#[derive(Clone)]
pub enum Effect {
    Store(Address, Id),
    /// Applies an operator to elements in lane order. With `undoable`, it is an addition.
    Update {
        address: Address,
        op: Binary,
        swapped: bool,
        ty: Ty,
        operand: Id,
        undoable: bool,
    },
    /// Several stores at a cursor in each iteration, each with its value and its lanes.
    Compress {
        slice: usize,
        first: Id,
        turns: Vec<(Id, Id)>,
    },
    Push(usize, Vec<Id>),
    /// Assigns a record. A counter among its values needs no vector, only its start.
    Latest(usize, Vec<Id>),
    /// Keeps a value for the next step's `Recent`.
    Remember(usize, Id),
    /// Of a vector, it takes the last of the lanes.
    SetState(usize, Id),
}

pub struct Slice {
    pub place: Place,
    pub written: bool,
    /// The type of the elements, if they are loaded or stored as they are.
    pub lanes: Option<Ty>,
    /// Whether it is gathered from, so that a small constant length matters.
    pub table: bool,
}

/// Slices that lie in elements of one other, and of which the loop writes some.
pub struct RowGroup {
    pub owner: Place,
    /// The slices in each of its elements.
    pub rows: Vec<Vec<usize>>,
}

/// The way from an element of a source to a part of it.
pub struct Part {
    pub owner: Owner,
    pub path: Vec<Projection>,
    pub span: Span,
    pub written: bool,
    pub holds: Holds,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Slice(usize),
    /// The rows that another part holds.
    Part(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Value(Ty),
    /// A slice, and the type of its elements if they are loaded as they are.
    Row(Option<Ty>),
    /// Anything: it is only checked to exist.
    Other,
}

pub struct Window {
    pub slice: usize,
    pub stride: Stride,
    pub start: Id,
    /// Whether every iteration uses it.
    pub always: bool,
}

pub struct Reduction {
    pub place: Place,
    pub fold: Binary,
    /// Whether the variable is the fold's right operand.
    pub swapped: bool,
    /// Whether floats may be taken in any order.
    pub is_relaxed: bool,
    pub ty: Ty,
}

pub enum NarrowSum {
    /// With the mask that it counts.
    Count(Ty),
    Bytes(Ty),
    Pairs(Ty, Ty),
    /// It also keeps a carried variable, whose values it takes after their terms or else before.
    Running {
        term: Ty,
        state: usize,
        is_after: bool,
    },
}

/// A value that constructors make of lanes: `tokens` name lane `k` as [`super::leaf_name`]`(k)`.
pub struct Built {
    pub tokens: TokenStream,
    pub leaves: Vec<Ty>,
}

impl Built {
    /// Whether it is its one lane as that is.
    pub fn is_leaf(&self) -> bool {
        super::leaf_name(0) == self.tokens.to_string()
    }
}

/// One assignment to a variable that keeps its latest value.
pub struct Record {
    pub place: Place,
    /// The first record of the same variable.
    pub first: usize,
    pub value: Built,
    /// The variable's value before the loop, for an arg-min or arg-max.
    pub initial: Option<Id>,
}

/// A value that one lane hands to a later one, with the two ends.
#[derive(Clone)]
pub struct Handed {
    pub read: TokenStream,
    pub written: TokenStream,
    /// For an element: how many lanes on it goes, and the `Mix` that puts it among those that are loaded.
    pub element: Option<(usize, Id)>,
}

/// How far a load is behind a store: a constant, plus multiples of named ones, in elements.
pub struct Distance {
    pub gap: i64,
    pub named: Vec<(usize, i64)>,
    pub stride: i64,
}

impl Distance {
    pub fn literal(iterations: usize) -> Self {
        Self { gap: iterations as i64, named: Vec::new(), stride: 1 }
    }
}

pub struct Callee {
    pub target: Target,
    pub site: Site,
    pub arguments: Vec<Prepared>,
    /// The indices and lengths in the arguments that are given.
    pub indices: Vec<Id>,
}

/// What a vector form is made with: an argument if all lanes share it, and else only its type.
pub struct Prepared {
    pub ty: Ty,
    pub tokens: TokenStream,
    pub given: Option<Given>,
    /// The type of what is in lanes, if that is one value.
    pub held: Option<Ty>,
    pub is_lent: bool,
}

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub nodes: Vec<Node>,
    pub slots: Vec<Repr>,
    /// The slots that hold the lanes which are still in an inner loop.
    pub loop_masks: Vec<Slot>,
    /// Invariant values, in order.
    pub prelude: Vec<Id>,
    /// Those of them that the steps use, and the slots that they do.
    pub captured: Vec<Id>,
    pub live_slots: Vec<Slot>,
    /// Vectors that every step of a run shares.
    pub hoisted: Vec<Id>,
    /// The statements being built, and in the end the whole step.
    pub block: Vec<Stmt>,
    /// Whether the steps may give up on an iteration that does not leave the loop, and take over again after it.
    pub speculates: bool,
    /// A lane loop's number of iterations.
    pub count: Option<Id>,
    /// An elemental function's result, and each argument as it leaves it.
    pub result: Option<(Vec<Nest>, Vec<Id>)>,
    /// The operators and methods that may be the user's.
    pub overloaded: BTreeSet<Site>,
    /// Where each site starts.
    pub spans: Vec<Span>,
    /// Vectors that a step needs only if an argument turns out not to follow the counter.
    pub followed: BTreeSet<Id>,
    /// The values that are used before they are defined, until *schedule* has run.
    pub handed: BTreeMap<Id, Handed>,
    /// The conditions of the arms that could as well run with no lanes.
    pub skips: BTreeSet<Id>,
    /// Whether an inner loop may come before a test that the text has first.
    pub runs_ahead: bool,
    /// The slices whose scatters are made together, one iteration after another.
    pub scattered: BTreeSet<usize>,
    /// Each limits the lanes.
    pub distances: Vec<Distance>,
    pub recents: Vec<Distance>,
    /// The slices that inner loops store to, with the stride from lane to lane.
    pub areas: BTreeMap<usize, Id>,

    pub slices: Vec<Slice>,
    pub row_groups: Vec<RowGroup>,
    pub parts: Vec<Part>,
    pub windows: Vec<Window>,
    pub named_strides: Vec<TokenStream>,
    pub reductions: Vec<Reduction>,
    /// The reductions that each statement adds to. In an unrolled loop, `sums[c] += e` has several.
    pub reduced_at: BTreeMap<Site, Vec<usize>>,
    /// Each with the number of its reduction.
    pub narrow_sums: Vec<(usize, NarrowSum)>,
    pub inductions: Vec<Induction>,
    /// The carried variables, with their values before the loop.
    pub states: Vec<(Place, Id)>,
    pub records: Vec<Record>,
    pub vecs: Vec<(Place, Built)>,
    pub callees: Vec<Callee>,
    /// Places of which only the type is needed.
    pub measured: Vec<(Ty, Place)>,
    pub proofs: Vec<Proof>,
    /// For `explain`: code of the user's that is no plain load or store, and how it runs.
    pub notes: Vec<(TokenStream, &'static str)>,

    /// The invariant and hoisted values, by operation, type and arguments.
    pub shared: HashMap<(String, Ty, Vec<Id>), Id>,
}

impl Program {
    /// The first value of every program, which is [`Op::Lanes`].
    pub const LANES: Id = Id(0);

    /// The variables and the slices that the loop changes.
    pub fn written(&self) -> impl Iterator<Item = &Place> {
        let slices = self.slices.iter().filter(|slice| slice.written).map(|slice| &slice.place);
        let (reductions, records) =
            (self.reductions.iter().map(|own| &own.place), self.records.iter().map(|own| &own.place));
        slices
            .chain(reductions)
            .chain(records)
            .chain(self.states.iter().map(|own| &own.0))
            .chain(self.inductions.iter().map(|own| &own.place))
            .chain(self.vecs.iter().map(|own| &own.0))
    }

    pub fn slice_of(&self, address: &Address) -> usize {
        match address.source {
            Source::Slice(slice) => slice,
            Source::Row(row) => {
                if let Op::Row(outer) = &self[row].op {
                    self.slice_of(outer)
                } else {
                    0
                }
            }
        }
    }

    /// Whether a callee is prepared at each call, because what it is given changes within a step.
    pub fn prepares_late(&self, callee: &Callee) -> bool {
        callee.indices.iter().any(|&index| self.rate(index) != Rate::Invariant)
    }
}

impl Values for Program {
    fn op(&self, id: Id) -> &Op {
        &self[id].op
    }

    fn args(&self, id: Id) -> &[Id] {
        &self[id].args
    }

    fn ty(&self, id: Id) -> Ty {
        self[id].repr.ty
    }

    fn types(&self) -> &Types {
        &self.types
    }
}

impl std::ops::Index<Id> for Program {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl Node {
    pub fn visit(&mut self, visit: Visit) {
        self.op.visit(visit);
        self.args.iter_mut().for_each(visit);
    }
}

impl Address {
    pub fn visit(&mut self, visit: Visit) {
        if let Source::Row(row) = &mut self.source {
            visit(row);
        }
        match &mut self.index {
            Index::Window(..) => {}
            Index::Uniform(id) | Index::Strided(id, ..) | Index::Each(id) | Index::Repeated(id, _) => visit(id),
            Index::Packed(a, b) | Index::Stepped(a, b) => [a, b].into_iter().for_each(&mut *visit),
        }
        match &mut self.route {
            Route::Own => {}
            Route::Fields(tile) => visit(tile),
            Route::Scaled(Scaled { first, stride, plus, .. }) => {
                [first, stride, plus].into_iter().for_each(&mut *visit)
            }
            Route::Tile { tile, key } => [tile, key].into_iter().for_each(&mut *visit),
        }
        self.part.iter_mut().flat_map(|(_, inner)| inner).chain(&mut self.each).for_each(visit);
    }
}

impl Stmt {
    /// Shows the values that the statement itself names, the one that a `Let` defines aside.
    pub fn visit(&mut self, visit: Visit) {
        let named: Vec<&mut Id> = match self {
            Stmt::Let(_) | Stmt::Loop(_) => Vec::new(),
            Stmt::Set(_, id) | Stmt::If(id, ..) | Stmt::BreakUnless(id) | Stmt::Wait(id) => vec![id],
            Stmt::Leave { lanes, when } => [lanes].into_iter().chain(when).collect(),
            Stmt::Exact { first, lanes, .. } => vec![first, lanes],
            Stmt::Room { first, masks, .. } => masks.iter_mut().chain([first]).collect(),
            Stmt::Touch { first, key, .. } => key.iter_mut().map(|(key, _)| key).chain([first]).collect(),
            Stmt::Effect(Effect::Compress { first, turns, .. }, lanes) => {
                turns.iter_mut().flat_map(|(value, lanes)| [value, lanes]).chain([first, lanes]).collect()
            }
            Stmt::Check(address, lanes) => {
                address.visit(visit);
                vec![lanes]
            }
            Stmt::Fill(Fill { tile, key, address, lanes, .. }) => {
                address.visit(visit);
                vec![tile, key, lanes]
            }
            Stmt::Reduce { term, lanes, .. } => match term {
                Term::Count(_) => vec![lanes],
                Term::Lanes(a) | Term::Bits(a) | Term::Widened(_, a) | Term::Running(_, a) => vec![a, lanes],
                Term::Fused(a, b, _) | Term::AbsDiff(_, a, b) | Term::Product(_, a, b) => vec![a, b, lanes],
            },
            Stmt::Effect(Effect::Store(address, value) | Effect::Update { address, operand: value, .. }, lanes) => {
                address.visit(visit);
                vec![value, lanes]
            }
            Stmt::Effect(Effect::Push(_, leaves) | Effect::Latest(_, leaves), lanes) => {
                leaves.iter_mut().chain([lanes]).collect()
            }
            Stmt::Effect(Effect::SetState(_, value) | Effect::Remember(_, value), lanes) => vec![value, lanes],
        };
        named.into_iter().for_each(visit);
    }

    /// The lists of statements inside it.
    pub fn bodies(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Loop(body) => vec![body],
            _ => Vec::new(),
        }
    }
}

/// Calls `visit` for each statement, nested ones too.
pub fn walk<'a>(statements: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for statement in statements {
        visit(statement);
        match statement {
            Stmt::If(_, then, otherwise) => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Stmt::Loop(body) => walk(body, visit),
            _ => {}
        }
    }
}
