//! What the scalar form has rustc prove about the names in a lane loop. None of it does anything when it runs.

use super::sequence::Sequence;
use crate::lane::AnyLane;
use core::ops::{Deref, Range, RangeInclusive};
use core::slice::{ChunksExact, ChunksExactMut, Iter, IterMut, Windows};

/// A macro of the user's by one of these names is ambiguous beside a glob import of them.
pub mod std_macros {
    pub use core::{assert, assert_eq, assert_ne, cfg, debug_assert, debug_assert_eq, debug_assert_ne, matches};
}

/// Each function has a type of its own.
#[inline(always)]
pub fn same_item<F>(standard: F, _named: F) -> F {
    standard
}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot call a function of `{Self}`, which might have side effects",
    label = "expected a primitive number or `bool`",
    note = "call a free function marked `#[vkernel(elemental)]`, or move the call out of the loop"
)]
pub trait LaneOwner {}

#[diagnostic::do_not_recommend]
impl<T: AnyLane> LaneOwner for T {}

#[inline(always)]
pub fn is_lane<T: LaneOwner + ?Sized>() {}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot iterate over `{Self}`",
    label = "its type is named like a range, and is not this one of std's",
    note = "write the range out, as in `lanes(range.start..range.end)`"
)]
pub trait StdRange<const INCLUSIVE: bool, R> {
    fn range(self) -> R;
}

impl<T> StdRange<false, Range<T>> for Range<T> {
    #[inline(always)]
    fn range(self) -> Self {
        self
    }
}

impl<T> StdRange<true, RangeInclusive<T>> for RangeInclusive<T> {
    #[inline(always)]
    fn range(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn std_range<const INCLUSIVE: bool, R>(range: impl StdRange<INCLUSIVE, R>) -> R {
    range.range()
}

#[diagnostic::on_unimplemented(
    message = "this lane loop cannot use the items of `{Self}` as it does, because they are references",
    label = "expected an array or a `Vec` by value",
    note = "go over `iter().copied()`, or keep each item's index"
)]
pub trait OwnsItems {}

impl<T, const N: usize> OwnsItems for [T; N] {}
#[cfg(feature = "alloc")]
impl<T> OwnsItems for alloc::vec::Vec<T> {}
#[cfg(feature = "alloc")]
impl<T> OwnsItems for alloc::boxed::Box<[T]> {}

#[inline(always)]
pub fn owns_items<S: OwnsItems>(_: &S) {}

#[diagnostic::on_unimplemented(message = "this method is for `u8`, and not for `{Self}`")]
pub trait ByteOwner {}

#[diagnostic::do_not_recommend]
impl ByteOwner for u8 {}

#[inline(always)]
pub fn is_byte<T: ByteOwner + ?Sized>() {}

/// What a probe's method gives. A *probe* is a local trait with a method of the name in question, which makes a trait
/// method of the user's ambiguous, and loses to an inherent one.
pub struct Probed;

/// The receivers that a probe for a number's method is implemented for. An integer's `min`, `max` and `clamp` are
/// `Ord`'s, beside which the probe would be ambiguous, as any method of the user's is.
pub trait Receiver<const IS_OF_ORD: bool> {}

#[cfg(feature = "std")]
impl<T: ?Sized> Receiver<false> for T {}
// Without `std`, some methods of floats are `Float`'s, which is as `Ord` is.
#[cfg(not(feature = "std"))]
const _: () = {
    macro_rules! by_value {
        ($($T:ty)*) => { $(impl Receiver<false> for $T {})* };
    }
    by_value!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
    impl<T: ?Sized> Receiver<false> for &T {}
    impl<T: ?Sized> Receiver<false> for &mut T {}
};
impl Receiver<true> for &f32 {}
impl Receiver<true> for &f64 {}
impl Receiver<true> for &mut f32 {}
impl Receiver<true> for &mut f64 {}

/// A trait's method that takes such an array by value wins over the slice's own.
pub trait CopiedArray {}

impl<T: Copy, const N: usize> CopiedArray for [T; N] {}

#[inline(always)]
pub fn probed<R, Output>(receiver: R, _probe: impl FnOnce(R) -> Output) -> R {
    receiver
}

/// Std's `into` makes a `Cell` of anything, which a type's own method of that name does not. In a tuple, the
/// receiver keeps its parentheses without a warning.
#[inline(always)]
pub fn std_into<R>((receiver,): (R,), _probe: impl FnOnce(R) -> core::cell::Cell<R>) -> R {
    receiver
}

/// Gives a value of any type, to a probe that never runs.
pub fn any<T>() -> T {
    unreachable!()
}

pub trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

/// After `witness.any();`, makes that end the control flow. rustc learns that the type is `!` too late to warn of what follows.
pub fn is_never(_: super::Type<<fn() -> ! as Returns>::Output>) {}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot call this method of `{S}`",
    label = "expected the method of a slice, an array or a `Vec`",
    note = "borrow a slice before the loop, as in `let xs = &xs[..];`; for a marked method with a slice's name, write `Type::name(..)`"
)]
pub trait OutputOf<S: ?Sized> {}

macro_rules! outputs {
    ($([$($generics:tt)*] $Output:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> OutputOf<S> for $Output {}
    )*};
}

// The vector form insists on a `Sequence` for all but the chunks of a loop's header.
outputs! {
    [S: ?Sized] Probed, [S: ?Sized] usize, [S: ?Sized] bool, [S: ?Sized, T] Iter<'_, T>, [S: ?Sized, T] IterMut<'_, T>,
    [S: Sequence + ?Sized, T] ChunksExact<'_, T>, [S: Sequence + ?Sized, T] ChunksExactMut<'_, T>,
    [S: Sequence + ?Sized, T] Windows<'_, T>, [S: ?Sized, T] Option<&T>, [S: ?Sized] ()
}

// Any other type's own `bytes` might give other bytes than those of its text.
#[diagnostic::do_not_recommend]
impl OutputOf<str> for core::str::Bytes<'_> {}

/// Checks that a method is a slice's own: no trait's, and not inherent to a type that only dereferences to a slice.
#[inline(always)]
pub fn slice_method<R: Deref, Output: OutputOf<R::Target>>(receiver: R, _probe: impl FnOnce(R) -> Output) -> R {
    receiver
}
