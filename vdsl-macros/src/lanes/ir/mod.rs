//! The vector form of a lane loop: one step, as straight-line code under masks, with its effects kept for the end.

mod build;
mod counter;
mod idioms;
pub mod linear;
pub mod liveness;
pub mod place;
pub mod types;
pub mod usage;

use crate::collections::Map;
use place::Place;
use proc_macro2::{Span, TokenStream};
use types::{Ty, Types};

/// A value, which is assigned once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Id(pub usize);

/// A mutable variable of the step, which starts as zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rate {
    /// The same in every iteration, so computed before the loop.
    Invariant,
    /// The same in all lanes.
    Uniform,
    Varying,
}

/// How a value is held.
#[derive(Clone, Copy)]
pub struct Repr {
    pub ty: Ty,
    pub rate: Rate,
    /// For a varying `bool` that is held as a mask, a type as wide as its lanes.
    pub mask: Option<Ty>,
}

pub struct Node {
    pub op: Op,
    pub args: Vec<Id>,
    pub repr: Repr,
    /// Equal for invariant values that are certainly equal, in this lowering of the loop and in the next.
    pub hash: u64,
    /// Made of literals alone, so that only its context tells its type.
    pub literal: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Min,
    Max,
    Shl,
    Shr,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
}

#[derive(Clone)]
pub enum Op {
    /// An integer literal, or 0 or 1 for a `bool`.
    Integer(i128),
    /// A float literal's bits as `f32` and as `f64`.
    Float(u32, u64),
    /// A value from outside the loop.
    Input(Input),
    /// The lanes of the step, or of an elemental function's caller.
    Lanes,
    /// The first lane's iteration number.
    Iteration,
    /// Its argument plus each lane's iteration number.
    Counter,
    /// The cast of a value that starts at its argument and grows by a constant from lane to lane.
    Ramp(i32),
    /// The remainder of its argument plus each lane's number, or with `masks` the low bits, in signed bytes.
    Phase {
        period: usize,
        masks: bool,
    },
    /// The lanes in which the first argument plus the lane's number is below the second, or perhaps equal to it.
    RampBelow {
        or_equal: bool,
    },
    /// The lanes in which the first argument, as a `usize`, is below the second, which is uniform.
    CastBelow,
    Get(Slot),

    Neg,
    Not,
    Binary(Binary),
    Compare(Compare),
    /// A condition, and the values for true and for false.
    Select,
    /// Adds one to the second argument in the lanes that are the first.
    Increment,
    Cast,
    /// A cast between integers that clamps to the new type.
    SaturatingCast,
    Retype,
    /// A method of the runtime's `Vector`, whose arguments are vectors.
    Method(&'static str),
    /// A method with a count: `name_by` takes a uniform one, and `name_each` a vector.
    Counted(&'static str),
    /// A method that gives a mask.
    Test(&'static str),
    /// One of the runtime's `uniform` functions.
    Scalar(&'static str),
    Byte(u32),
    /// The reciprocal of a uniform divisor.
    Divisor,

    Splat,
    /// A mask from `bool` lanes, a uniform `bool`, or `Lanes`.
    ToMask,
    /// 1 and 0 from a mask.
    FromMask,
    Any,
    /// See the runtime's `pin_mask`.
    Pin,

    /// The argument is the active lanes. A load gives up the step if one of them is out of bounds.
    Load(Address),
    /// For a repeated address, bit `(first + k) % divisor` of lane `k`'s element.
    Bits(Address),
    /// As `Load`, for a slice inside a slice.
    Row(Address),
    RowLength,
    /// The current value of a cursor or a running total, by number.
    State(usize),
    /// A cursor's value in each lane, given its position and the lanes that advance it.
    Cursor,
    /// The inclusive prefix fold of its argument.
    Scan(Binary),
    LastLane,
    /// How many lanes a mask has.
    CountLanes,
    /// The best value so far of an arg-min or arg-max, which its record holds.
    Best(usize),
    /// The least or greatest of a value in the lanes that are candidates.
    Extreme(Binary),
    /// Of a value, its extreme and the candidates, the one lane that an arg-min or arg-max ends with, counting from 1.
    Winner {
        last: bool,
    },
    /// Of a value, its extreme and the winner, that lane's value.
    WinningValue,
    /// Calls an elemental function under the lanes that are its first argument. Any others are its callee's indices.
    Call(usize, Tree),
    /// One lane value of a call's result, by its path.
    Returned(u64),
    /// Whether a call's result has nothing at a path, because an index is past the end of an array.
    Lacks {
        path: u64,
        depth: usize,
    },
    /// One lane value of this elemental function's arguments, or else its argument.
    Argument(u64),
}

/// Values in tuples and arrays.
#[derive(Clone)]
pub enum Tree {
    Leaf(Id),
    List(Vec<Tree>),
    /// An argument that is handed over before the loop.
    Given,
}

#[derive(Clone)]
pub enum Input {
    /// The lane at a place, or zero if an index on the way is out of bounds.
    Value(Place),
    /// Whether an index on the way to a place is out of bounds.
    Missing(Place),
    Length(Place),
    /// The tokens before and after a place, which together are an expression of a lane type.
    Around(TokenStream, Place, TokenStream),
    /// A constant expression.
    Code(TokenStream),
}

#[derive(Clone)]
pub struct Address {
    pub source: Source,
    pub index: Index,
    /// A part of the element, and the indices on the way to it.
    pub part: Option<(usize, Vec<Id>)>,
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

#[derive(Clone)]
pub enum Stride {
    Literal(usize),
    Backwards,
    /// A named constant, by number.
    Named(usize),
}

pub enum Stmt {
    Let(Id),
    /// Statements that are filled in later, by number.
    Hole(usize),
    Set(Slot, Id),
    /// Gives up the step if there are any such lanes, and the uniform condition holds.
    Leave {
        lanes: Id,
        when: Option<Id>,
    },
    /// Gives up the step if one of the lanes is out of bounds.
    Check(Address, Id),
    /// See the runtime's `expect_exact`.
    Exact {
        ty: Ty,
        first: Id,
        stride: i64,
        lanes: Id,
    },
    If(Id, Vec<Stmt>, Vec<Stmt>),
    Loop(Vec<Stmt>),
    BreakUnless(Id),
    Reduce {
        reduction: usize,
        term: Term,
        lanes: Id,
    },
    /// Happens at once. Only an update in an inner loop does so before the step is sure to finish.
    Effect(Effect, Id),
}

/// What a reduction takes in. The numbers name the narrow sums.
pub enum Term {
    Lanes(Id),
    Fused(Id, Id),
    Count(usize),
    Widened(usize, Id),
    AbsDiff(usize, Id, Id),
    Product(usize, Id, Id),
}

pub enum Effect {
    Store(Address, Id),
    /// Applies an operator to elements in lane order. With `undoable`, it is an addition.
    Update {
        address: Address,
        op: Binary,
        ty: Ty,
        operand: Id,
        undoable: bool,
    },
    Push(usize, Vec<Id>),
    /// Assigns a record. A counter among its values needs no vector, only its start.
    Latest(usize, Vec<Id>),
    SetState(usize, Id),
    /// Stores a built value, by number. The first value is the index, and the rest are its leaves.
    Copy(usize, Vec<Id>),
}

pub struct Slice {
    pub place: Place,
    pub written: bool,
    /// The type of the elements, if they are used as lanes.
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
    pub path: Vec<place::Projection>,
    pub span: Span,
    pub written: bool,
    pub holds: Holds,
}

impl Part {
    /// The slice and the number of the leaf, if this is a leaf of a slice's whole element.
    pub fn as_leaf(&self) -> Option<(usize, usize)> {
        match (self.owner, &self.path[..]) {
            (Owner::Slice(slice), &[place::Projection::Leaf(k)]) => Some((slice, k)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Slice(usize),
    /// The rows that another part holds.
    Part(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Lane(Ty),
    /// A slice, and the type of its elements if they are used as lanes.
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
    pub ty: Ty,
}

pub enum NarrowSum {
    /// With the width of the mask.
    Count(Ty),
    Bytes(Ty),
    Pairs(Ty, Ty),
}

/// A value that is built from lanes by constructors: `tokens` name lane `k` as [`leaf_name`]`(k)`.
pub struct Built {
    pub tokens: TokenStream,
    pub leaves: Vec<Ty>,
}

pub fn leaf_name(k: usize) -> proc_macro2::Ident {
    quote::format_ident!("__lane{k}", span = Span::mixed_site())
}

/// One assignment to a variable that keeps its latest value.
pub struct Record {
    pub place: Place,
    pub value: Built,
    /// The variable's value before the loop, for an arg-min or arg-max.
    pub initial: Option<Id>,
}

pub struct Callee {
    pub path: syn::Path,
    /// What `prepare` gets for each argument.
    pub arguments: Vec<Prepared>,
    /// The number of the witness for the function that the scalar form calls.
    pub function: usize,
    /// The indices and lengths in the arguments that are given.
    pub indices: Vec<Id>,
}

/// Where rustc can be asked for a type that need not be a lane's.
pub enum Like {
    Place(Place),
    /// An expression of the scalar form, by address.
    Expr(usize),
    /// The same as the witness of this number, once it is checked to be the runtime's `Whole`.
    Whole(usize, Span),
}

pub enum Prepared {
    Constant(TokenStream),
    /// An argument from outside the loop, with the number of the witness for its type.
    Given(Place, Given, usize),
    /// Zeros of the type that the witness of this number has.
    Zeros(usize),
    /// Zeros of the argument's types.
    Sample(Built),
}

pub enum Given {
    Moved,
    /// With the `&`.
    Borrowed(Span),
    /// An element, or a reference to it, whichever the type is.
    Item,
    /// Part of a slice, by its start and length.
    View(Id, Id),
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
    /// Vectors that every step of a run shares.
    pub hoisted: Vec<Id>,
    /// The statements being built, and in the end the whole step.
    pub block: Vec<Stmt>,
    pub holes: Vec<Vec<Stmt>>,
    /// Whether the steps may give up on an iteration that does not leave the loop, and take over again after it.
    pub speculates: bool,
    /// The result of an elemental function.
    pub result: Option<Tree>,

    pub slices: Vec<Slice>,
    pub row_groups: Vec<RowGroup>,
    pub parts: Vec<Part>,
    pub windows: Vec<Window>,
    pub named_strides: Vec<TokenStream>,
    pub reductions: Vec<Reduction>,
    /// Each with the number of its reduction.
    pub narrow_sums: Vec<(usize, NarrowSum)>,
    /// Cursors and running totals, with their values before the loop.
    pub states: Vec<(Place, Id)>,
    pub records: Vec<Record>,
    /// With `None` where single lanes are pushed.
    pub vecs: Vec<(Place, Option<Built>)>,
    /// Values that are stored whole, each with its slice.
    pub copies: Vec<(usize, Built)>,
    pub callees: Vec<Callee>,
    pub likes: Vec<Like>,
    /// Places that end in a field, which no user's `Deref` may lead to.
    pub fields: Vec<Place>,
    /// Values that must be integers, with the runtime's function that says why, and where.
    pub integers: Vec<(Ty, &'static str, Span)>,
    /// Statements that check at compile time what the macro cannot.
    pub assertions: Vec<TokenStream>,

    /// The `i` of each `x[i / K]`, by its value in the first lane.
    pub dividends: Map<Id, linear::Polynomial>,

    shared: Map<u64, Id>,
    /// By value, as far as they have been asked for.
    polynomials: Vec<Option<linear::Polynomial>>,
}

impl Program {
    /// The first value of every program, which is [`Op::Lanes`].
    pub const LANES: Id = Id(0);

    /// Whether a callee is prepared at each call, because what it is given changes within a step.
    pub fn prepares_late(&self, callee: &Callee) -> bool {
        callee.indices.iter().any(|&index| self.rate(index) != Rate::Invariant)
    }
}

impl std::ops::Index<Id> for Program {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}
