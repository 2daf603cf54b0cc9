//! The methods of `Simd` that `with_methods!` lists.

use super::operand::Operand;
use super::scope::{Covers, Done, Finish, On, Scope};
use super::{Mask, Simd};
use crate::number::{Float, Int};

macro_rules! operand {
    (Self) => { impl Operand<T, N> };
    (u32) => { impl Operand<u32, N> };
    ($Twin:ident) => { impl Operand<T::$Twin, N> };
}

macro_rules! output {
    (Self) => { Simd<T, N> };
    (bool) => { Mask<T::Signed, N> };
    (u32) => { output!(Unsigned) };
    (Flagged) => { (output!(Self), output!(bool)) };
    (Checked) => { Option<output!(Self)> };
    (CheckedCount) => { Option<output!(u32)> };
    ($Twin:ident) => { Simd<T::$Twin, N> };
}

/// A row's result, as what finishes to its `output!`.
macro_rules! finished {
    (bool, $mask:expr) => {
        $mask.resize::<T::Signed>()
    };
    (Signed, $lanes:expr) => {
        $lanes.retype::<T::Signed>()
    };
    (Self, $lanes:expr) => {
        $lanes
    };
    (Flagged, $pair:expr) => {{
        let (lanes, flags) = $pair;
        (lanes, finished!(bool, flags))
    }};
    (Checked $(as $Some:tt)?, $pair:expr) => {{
        let (lanes, failing) = $pair;
        Done(if failing.any() { None } else { Some(lanes $(.retype::<T::$Some>())?.finish()) })
    }};
    (CheckedCount, $pair:expr) => {
        finished!(Checked as Unsigned, $pair)
    };
    ($Unsigned:tt, $lanes:expr) => {
        $lanes.retype::<T::Unsigned>()
    };
}

macro_rules! methods {
    ($Bound:ident $(
        $(#[$doc:meta])* $name:ident($v:ident $(, $arg:ident: $Arg:tt)*) -> $Output:tt => $result:expr
        $(, unless $panics:expr)? $(, else $scalar:expr)?;
    )*) => {$(
        methods!(@row [$(Covers<N>, $panics)?] $Bound [$(#[$doc])*] $name($v $(, $arg: $Arg)*) -> $Output => $result);
    )*};
    (@row [] $($row:tt)*) => { methods!(@row [Scope] $($row)*); };
    (@row [$Scope:path $(, $panics:expr)?] $Bound:ident [$($doc:tt)*]
        $name:ident($v:ident $(, $arg:ident: $Arg:tt)*) -> $Output:tt => $result:expr) => {
        operations! {
            methods of Simd[$Bound], |b, scope: $Scope| {
                #[doc = concat!("The primitive's `", stringify!($name), "`, lane by lane.\n")]
                $($doc)*
                #[track_caller]
                fn $name($v $(, $arg: operand!($Arg))*) -> output!($Output) => {
                    $(let $arg = $arg.spread(b);)*
                    methods!(@check [$($panics)?] scope b |k| T::$name($v.pick(k) $(, $arg.pick(k))*));
                    finished!($Output, $result)
                };
            }
        }
    };
    (@check [] $($unused:tt)*) => {};
    (@check [$panics:expr] $scope:ident $b:ident |$k:ident| $scalar:expr) => {
        let failing = $scope.active::<_, T>($b) & $panics;
        if failing.any() {
            crate::cold();
            // The primitive's own method has the message.
            let $k = failing.to_bits().trailing_zeros() as usize;
            $scalar;
            unreachable!()
        }
    };
}

with_methods!(Int, methods!(Int));
with_methods!(Float, methods!(Float));
