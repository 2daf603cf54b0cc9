//! The operations. The flow and the program share most of them.

use super::flow::{Call, Store};
use super::place::Place;
use super::program::Address;
use super::types::{Key, Ty};
use super::{Id, Visit};
use proc_macro2::{Ident, Span, TokenStream};
use std::rc::Rc;

/// A mutable variable of the flow, or of the step, where it starts as zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Slot(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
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

impl Binary {
    /// The operator that a method is another name for.
    pub fn named(method: &str) -> Option<Binary> {
        Some(match method {
            "wrapping_add" => Binary::Add,
            "wrapping_sub" => Binary::Sub,
            "wrapping_mul" => Binary::Mul,
            "wrapping_shl" => Binary::Shl,
            "wrapping_shr" => Binary::Shr,
            "min" => Binary::Min,
            "max" => Binary::Max,
            _ => return None,
        })
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Binary::Shl | Binary::Shr)
    }

    pub fn divides(self) -> bool {
        matches!(self, Binary::Div | Binary::Rem)
    }

    /// The operator with which iterations that apply this one can be combined in any order.
    pub fn fold(self) -> Option<Binary> {
        match self {
            Binary::Sub => Some(Binary::Add),
            _ => (!self.is_shift() && !self.divides()).then_some(self),
        }
    }
}

/// An operator that combines iterations, with whether the earlier one is its right operand.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Fold {
    pub op: Binary,
    pub swapped: bool,
}

/// See the runtime's `Mix`.
#[derive(Clone, Copy, Debug)]
pub enum Mix {
    Delayed(usize),
    Filled,
    Packed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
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
    /// Its argument plus the iteration number. That of a range with no end `wraps`.
    Counter {
        wraps: bool,
    },
    /// The iteration at which the steps took over.
    Resumed,
    Get(Slot),
    /// Its argument.
    Same,
    Neg,
    Not,
    Binary(Binary),
    Compare(Compare),
    /// A condition, and the values for true and for false.
    Select,
    Cast,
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

    // On values whose parts the macro cannot see. See the runtime's `Numbers`.
    Field(Key),
    /// A value, and the new one of its field.
    WithField(Key),
    /// An array, and an index that is in bounds.
    Element,
    /// An array, an index that is in bounds, and the element's new value.
    WithElement,
    Repeat,
    /// The little-endian bytes of a number.
    Bytes,
    /// The length of an array type.
    ArrayLength(Ty),
    /// The array of its arguments.
    Pack,
    /// A value whose fields are zeros: a tuple, or one of the types' `variants`.
    Blank(Option<usize>),
    IsVariant(usize),
    /// Its first argument, unless that is not held as vectors. This code then makes each lane's value of the others. In
    /// the program, the active lanes come before all.
    OrCopied(TokenStream),
    /// The first leaf of its argument, which is that argument if it is a number.
    AsLane,
    /// The value whose leaves are its arguments, if they are those of its type.
    OfLanes(Rc<Nest>),
    /// Of the call that is its first argument: the result, or from 1 on, an argument as the call leaves it. If the call
    /// has none, the second argument.
    Returned(usize),
    /// Whether the call that is its argument is to a primitive's own operator or method, and so does nothing.
    IsBuiltin,
    /// An argument of this elemental function, by position. Its own argument is what the caller handed over instead.
    Argument(usize),

    // Only in the flow.
    /// A value of any type that constructors make of its arguments, to be pushed or left in a variable from outside.
    Build(TokenStream),
    Read(Place),
    Length(Place),
    /// Panics if the place is out of bounds.
    Check(Place),
    /// Stores its argument.
    Store(Box<Store>),
    /// Pushes its argument.
    Push(Place),
    Invoke(Box<Call>),
    /// What a carried variable, whose indices are all literals, holds when the step starts.
    BeforeStep(Place),
    /// Its first argument in the step's latest iteration to get here before this one, or else its second, which is uniform.
    Previous,
    /// The number of the trip of a counted loop.
    Position,
    /// The sum of its arguments: the start of the iteration's own chunk and an index into it. The third is its length.
    InChunk,
    /// Whether a copy of an unrolled body exists: its number is below the count. Where the count is made of named
    /// constants, with the code for the opposite.
    Exists(Option<TokenStream>),
    /// What the compared variable of an arg-min or arg-max holds.
    Best(Place),
    /// The first argument replaces the second, which is a `Best`. With `last`, a tie does too.
    Improve {
        fold: Binary,
        last: bool,
        in_loop: bool,
    },
    /// Its argument, the length of this iterator, must be the same in all lanes.
    Shared(TokenStream),

    // Only in the program.
    /// The lanes of the step, or of an elemental function's caller.
    Lanes,
    /// The first lane's iteration number.
    Iteration,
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
    /// Adds one to the second argument in the lanes that are the first.
    Increment,
    /// A cast to this type, and from there to its own.
    CastThrough(Ty),
    /// A cast between integers that clamps to the new type.
    SaturatingCast,
    /// The reciprocal of a uniform divisor.
    Divisor,
    Splat,
    /// A mask from `bool` lanes, a uniform `bool`, or `Lanes`. The flow has it for a condition that is to count as varying.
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
    /// A tile that is not yet filled. See the runtime's `Tile`.
    Tile(Tiling),
    /// The same for the fields of elements. See the runtime's `FieldTile`.
    FieldTile,
    /// Of a tile of bytes and a key: the little-endian integer that starts there.
    Joined,
    /// Of a low word, a high word and a count: the pair as this type, shifted right and cut to a `u32`.
    Funnel(Ty),
    /// As `Load`, for a slice inside a slice.
    Row(Address),
    RowLength,
    /// The value of a carried variable before the step, by number.
    State(usize),
    /// What leaves the other operand as it is.
    Identity(Binary),
    /// Of some lanes, their values, and the values of the rest.
    Mix(Mix),
    /// Its argument, a load. Where the distance of this number is one whole step, that is what the last step stored.
    Recent(usize),
    /// A method of the runtime's `Step`.
    OfStep(&'static str),
    /// As `OfStep`, for a test on the courses of two accesses, which have three arguments each.
    Meets(&'static str),
    /// The inclusive prefix fold of its argument.
    Scan(Fold),
    LastLane,
    /// How many lanes a mask has.
    CountLanes,
    /// The best value so far of an arg-min or arg-max, which the record of this number holds.
    BestSoFar(usize),
    /// The least or greatest of a value in the lanes that are candidates.
    Extreme(Binary),
    /// Of a value, its extreme and the candidates, the one lane that an arg-min or arg-max ends with, counting from 1.
    Winner {
        last: bool,
    },
    /// Of a value, its extreme and the winner, that lane's value.
    WinningValue,
    /// The first lane of an `Argument`, if it has a stride.
    First(usize),
    /// A vector and its first lane, as an argument or an index that says how it grows.
    Line(Affine),
    /// Whether what grows so has this stride.
    HasStride(Affine, i64),
    /// Whether no lane has wrapped, in what grows so from its argument.
    StaysExact(Affine),
    /// Calls an elemental function, by number, under the lanes that are its first argument. The leaves of its arguments
    /// follow, and then its callee's indices if it is prepared late.
    Call(usize, Vec<Option<Nest>>),
}

#[derive(Clone, Copy)]
pub struct Tiling {
    pub element: Ty,
    /// How many elements it has for each lane. For a row in an inner loop, that depends on their size.
    pub span: Option<usize>,
    /// Whether an integer is taken from its bytes, so that it has to be filled whatever the types.
    pub is_joined: bool,
}

/// What a value grows by from lane to lane: `own`, plus a multiple of what each argument of this elemental function does.
/// That holds only if the arguments in the set `shared` do not grow.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Affine {
    pub own: i64,
    pub factors: [i8; 8],
    pub shared: u8,
}

/// How a row of values stands in tuples and arrays.
#[derive(Clone, PartialEq)]
pub enum Nest {
    Leaf,
    /// In a function's results, for an argument that it cannot change.
    Unchanged,
    Tuple(Vec<Nest>),
    Array(Vec<Nest>),
}

impl Nest {
    pub fn leaves(&self) -> usize {
        match self {
            Nest::Leaf => 1,
            Nest::Unchanged => 0,
            Nest::Tuple(parts) | Nest::Array(parts) => parts.iter().map(Nest::leaves).sum(),
        }
    }
}

#[derive(Clone)]
pub enum Input {
    /// The value at a place, or zero if an index on the way is out of bounds.
    Value(Place),
    /// Whether an index on the way to a place is out of bounds.
    Missing(Place),
    Length(Place),
    /// The tokens before and after a place, which together are an expression of a lane type.
    Around(TokenStream, Place, TokenStream),
    /// What a name is bound to where the place matches a pattern.
    Bound(Place, TokenStream, Ident),
    /// An argument of this elemental function if all lanes share it, and whether it is a reference.
    Given(Place, bool),
    /// A constant expression.
    Code(TokenStream),
}

impl Input {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Input::Value(place) | Input::Missing(place) | Input::Length(place) | Input::Around(_, place, _) => {
                Some(place)
            }
            Input::Bound(place, ..) => Some(place),
            Input::Code(_) | Input::Given(..) => None,
        }
    }
}

/// What the code of a [`Op::Build`] calls its argument of this number. Unless that is all of the code, it is an `Option`.
pub fn leaf_name(k: usize) -> Ident {
    quote::format_ident!("__lane{k}", span = Span::mixed_site())
}

impl Op {
    /// Shows the values that the operation names besides its arguments.
    pub fn visit(&mut self, visit: Visit) {
        match self {
            Op::Input(
                Input::Value(place)
                | Input::Missing(place)
                | Input::Length(place)
                | Input::Around(_, place, _)
                | Input::Bound(place, ..),
            )
            | Op::Read(place)
            | Op::Length(place)
            | Op::Check(place)
            | Op::Best(place)
            | Op::BeforeStep(place)
            | Op::Push(place) => place.visit(visit),
            Op::Store(store) => store.visit(visit),
            Op::Invoke(call) => call.visit(visit),
            Op::Load(address) | Op::Bits(address) | Op::Row(address) => address.visit(visit),
            _ => {}
        }
    }

    /// Whether it takes no instruction, because it only says which registers make up a value.
    pub fn only_regroups(&self) -> bool {
        matches!(
            self,
            Op::Same
                | Op::Field(_)
                | Op::WithField(_)
                | Op::Element
                | Op::WithElement
                | Op::Repeat
                | Op::Pack
                | Op::Blank(_)
                | Op::OrCopied(_)
                | Op::AsLane
                | Op::OfLanes(_)
                | Op::Returned(_)
                | Op::Line(_)
                | Op::Argument(_)
        )
    }

    /// The values that [`Self::visit`] shows.
    pub fn named_values(&self) -> Vec<Id> {
        let mut ids = Vec::new();
        self.clone().visit(&mut |id| ids.push(*id));
        ids
    }

    /// Tells apart the operations whose result depends on their arguments and their places alone.
    pub fn pure_name(&self) -> Option<String> {
        Some(match self {
            Op::Integer(value) => value.to_string(),
            Op::Float(single, double) => format!("{:?}/{:?}", f32::from_bits(*single), f64::from_bits(*double)),
            Op::Input(Input::Value(place)) | Op::Read(place) => format!("value {}", place.origin()),
            Op::Input(Input::Length(place)) | Op::Length(place) => format!("length {}", place.origin()),
            Op::Input(Input::Missing(place)) => format!("missing {}", place.origin()),
            Op::Input(Input::Around(before, place, after)) => format!("{before} {} {after}", place.origin()),
            Op::Input(Input::Bound(place, pattern, name)) => format!("{name} in {pattern} of {}", place.origin()),
            Op::Input(Input::Given(place, _)) => format!("given {}", place.origin()),
            Op::AsLane => "lane".into(),
            Op::Input(Input::Code(code)) => code.to_string(),
            Op::Binary(op) => format!("{op:?}").to_lowercase(),
            Op::Compare(op) => format!("{op:?}").to_lowercase(),
            Op::Method(name) | Op::Counted(name) | Op::Test(name) | Op::Scalar(name) => name.to_string(),
            Op::Byte(k) => format!("byte {k}"),
            Op::ArrayLength(ty) => format!("length of t{}", ty.0),
            Op::Identity(op) => format!("identity of {op:?}"),
            Op::Resumed => "resumed".into(),
            Op::Neg => "neg".into(),
            Op::Not => "not".into(),
            Op::Select => "select".into(),
            Op::Cast => "cast".into(),
            Op::Retype => "retype".into(),
            Op::Exists(_) => "exists".into(),
            _ => return None,
        })
    }
}
