//! What lane loops expand to.
//!
//! A lane loop is emitted twice. Its *scalar form* is the user's loop with wrapping arithmetic: rustc checks the
//! types there, and it is what the scalar target runs. Its *vector form* is generic over those types, and takes many
//! iterations in each step. A step changes nothing until it is known that no lane leaves the loop or panics. When
//! one would, the steps end just before that iteration, and the scalar form runs it.

#![allow(clippy::question_mark, reason = "`?` on a vector is two calls and two copies for LLVM to undo")]

/// A loop over the `N` lanes that accesses memory. The fence, which is no instruction, keeps LLVM from making it
/// AVX-512 gathers and scatters of its own: Bochs, which tests that target, rejects them with an index above zmm15.
macro_rules! each_lane {
    ($k:ident => $body:expr) => {
        looped!($k < N => {
            $body;
            if B::MASK_REGISTERS {
                core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
            }
        })
    };
}

/// As `each_lane!`, for the active lanes. Going through their bits takes no branch for each lane.
macro_rules! each_active_lane {
    ($k:ident in $active:ident: $A:ty => $body:expr) => {
        if const { <$A>::ALL } {
            each_lane!($k => $body)
        } else {
            for $k in $crate::vector::chosen_lanes::<N>($active.bits()) {
                $body;
            }
        }
    };
}

mod active;
mod apart;
mod arguments;
mod call;
pub mod chains;
pub mod channels;
mod columns;
mod compare;
mod composite;
mod compress;
mod contiguous;
mod copied;
mod counter;
mod driver;
mod edit;
mod explain;
mod field_tile;
mod fields;
#[cfg(any(feature = "num-complex", feature = "half"))]
mod foreign;
mod indexed;
mod latest;
mod marked;
mod mix;
mod moves;
mod narrow_sums;
mod nearby;
mod numbers;
mod operators;
mod outline;
mod pace;
mod parts;
mod passed;
pub mod plain;
mod plan;
pub mod pointers;
pub mod proofs;
mod records;
mod reduce;
mod repeated;
#[cfg(feature = "std")]
mod report;
mod running_sum;
mod runs;
mod sequence;
mod shape;
mod standard;
mod step;
mod stepped;
mod tile;
mod transposed;
mod twins;
pub mod uniform;
mod varying;
mod way;
mod whole_gather;
mod witness;

pub use crate::__vdsl_report as report;
pub use crate::vector::Extent;
pub use crate::vector::weighted::Weights;
pub use crate::{__at as at, __vector_form as vector_form, __verbatim as verbatim, math};
pub use crate::{
    __compares as compares, __converted as converted, __record as record, __unmarked_trait as unmarked_trait,
    __way_of_impl as way_of_impl,
};
pub use active::Active;
#[cfg(feature = "alloc")]
pub use alloc::vec::Vec;
pub use apart::Area;
pub use arguments::*;
pub use call::{Builtin, Elemental, Lazy, Pass, Unavailable, call, if_named, pass};
pub use columns::Columns;
pub use compare::{Compares, Order, has_tag};
pub use contiguous::{Anchor, Contiguous, reach};
pub use copied::{Small, Unheld};
pub use driver::{Body, run, run_unless};
pub use explain::Explainer;
pub use field_tile::{FieldTile, may_tile_fields};
pub use fields::{array_length, at_most, is_operand, is_ordinal, is_repeatable};
pub use indexed::Indices;
pub use latest::Latest;
pub use marked::{Converted, Flat, applied, field_or_sample, load_converted, store_converted};
pub use mix::{Delayed, Filled, Mix, Packed};
pub use narrow_sums::{ByteSum, Count, PairSum, byte_sum_size, pair_sum_size};
pub use nearby::Scaled;
pub use numbers::{Holds, Numbers, cast_mut, is_numbers, numbers, numbers_at, read};
pub use operators::{Derived, Operator, Plain, default, operands, pair, receiver, standard as traits_of_std};
pub use pace::{Pace, ScalarShare};
pub use passed::*;
pub use records::{Records, Stride};
pub use reduce::{Accumulator, Partials, Relaxed, Swapped, Total, Unused};
#[cfg(feature = "std")]
pub use report::Report;
pub use running_sum::{RunningSum, running_sum_size};
pub use sequence::*;
pub use shape::{Shape, traits};
pub use standard::{Optional, optional_parts};
pub use step::{Called, RunKind, Step};
pub use tile::{Edge, Tile, is_tiled, may_tile};
pub use transposed::word_of;
pub use twins::{Hider, IsMarked, Route, is_probed, route, unmarked};
pub use varying::{Lanes, Vectors, present};
pub use way::{
    At, AtMut, Borrow, Itself, Part, Way, borrowed, borrowed_mut, lane, lane_mut, row, row_mut, rows, rows_mut,
    target_of,
};
pub use witness::Type;

#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __vdsl_report {
    ($file:expr, $line:expr, $speculates:expr, $token:expr, $form:expr) => {{
        static REPORT: $crate::__private::Report = $crate::__private::Report::new($file, $line, $speculates);
        REPORT.print_once($token, $form)
    }};
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __vdsl_report {
    ($($arguments:tt)*) => {
        ::core::compile_error!("`explain` prints its report, and so needs the `std` feature of vdsl")
    };
}

/// Lets the macro put tokens in a syntax tree without parsing them.
#[doc(hidden)]
#[macro_export]
macro_rules! __verbatim {
    ($($tokens:tt)*) => { $($tokens)* };
}

/// Puts a vector form in a module of its own, where none of the user's traits and types are in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! __vector_form {
    ($module:ident $($items:tt)*) => {
        mod $module {
            use $crate::__private as __vdsl;
            $($items)*
        }
    };
}

/// What the probes of a marked impl need of `methods`, which also has the prelude's traits.
pub mod probing {
    pub use super::twins::{AnyPair as _, AnyReceiver as _};
}

/// The traits whose methods the code around a vector form calls. No user would give a method such a name.
pub mod methods {
    pub use super::chains::diverge::OfFunction as _;
    pub use super::copied::{AnySized as _, AnyUnsized as _};
    pub use super::fields::AnyParts as _;
    #[cfg(feature = "num-complex")]
    pub use super::foreign::complex::Twins as _;
    #[cfg(feature = "half")]
    pub use super::foreign::half::{Bf16Twins as _, F16Twins as _};
    pub use super::marked::MayDrop as _;
    pub use super::operators::{
        AnyHeld as _, OfAny as _, OfMarked as _, OfPrimitives as _, OfUnmarked as _, Overloads as _, ViewsAny as _,
        ViewsPrimitive as _, Wraps as _,
    };
    pub use super::plain::Take as _;
    pub use super::pointers::AnyOwner as _;
    pub use super::sequence::Reborrow as _;
    pub use super::twins::{AnyPair as _, AnyReceiver as _, AnyWay as _};
    // Without the prelude, a user's method by one of their names would not be ambiguous.
    /// It stands in for the methods of floats that `core` lacks. A trait of the user's with one is then ambiguous.
    #[cfg(not(feature = "std"))]
    pub use crate::Float as _;
    pub use core::prelude::v1::{Default as _, From as _, Into as _, IntoIterator as _, Iterator as _, Ord as _};
}
