//! The containers that a lane loop may index, iterate over and push to. Their operations have no side effects.

use super::plain::Operand;
use super::way::At;
use super::witness::Type;
use crate::number::Int;
use crate::vector::Extent;
#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, boxed::Box, rc::Rc, vec::Vec};
use core::ops::{RangeFull, RangeInclusive};

mod sealed {
    pub trait Sealed {}
}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot index, measure or iterate over `{Self}`",
    label = "expected a slice, an array or a `Vec`",
    note = "borrow its slice before the loop, as in `let xs = &xs[..];`",
    note = "an `ndarray` array has `as_slice()`, an `image` buffer `chunks_exact(channels)`, and an Arrow array `&values()[..]`"
)]
pub trait Sequence: sealed::Sealed {
    type Item;
    type Extent: Extent + Gate;
    const IS_ARRAY: bool;
    /// `None` if it is lazy and has not been forced.
    fn items(&self) -> Option<&[Self::Item]>;
}

macro_rules! sequences {
    ($([$($generics:tt)*] $S:ty: $Item:ty, $Extent:ty, |$this:ident| $items:expr $(, $array:ident)?;)*) => {$(
        impl<$($generics)*> sealed::Sealed for $S {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Sequence for $S {
            type Item = $Item;
            type Extent = $Extent;
            const IS_ARRAY: bool = !stringify!($($array)?).is_empty();
            #[inline(always)]
            fn items(&self) -> Option<&[$Item]> {
                let $this = self;
                $items
            }
        }
    )*};
}

sequences! {
    [T] [T]: T, (), |this| Some(this);
    [T, const N: usize] [T; N]: T, [(); N], |this| Some(this), array;
    [T] super::chains::Best<T>: T, (), |this| Some(this.0.as_slice());
    [S: Sequence + ?Sized] &S: S::Item, S::Extent, |this| S::items(this);
    [S: Sequence + ?Sized] &mut S: S::Item, S::Extent, |this| S::items(this);
}

#[cfg(feature = "alloc")]
sequences! {
    [T] Vec<T>: T, (), |this| Some(this);
    [T: Clone] Cow<'_, [T]>: T, (), |this| Some(this);
    [S: Sequence + ?Sized] Box<S>: S::Item, S::Extent, |this| S::items(this);
    [S: Sequence + ?Sized] Rc<S>: S::Item, S::Extent, |this| S::items(this);
}

#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
sequences! {
    [S: Sequence + ?Sized] alloc::sync::Arc<S>: S::Item, S::Extent, |this| S::items(this);
}

#[cfg(feature = "std")]
sequences! {
    [S: Sequence] std::sync::LazyLock<S>: S::Item, S::Extent, |this| S::items(super::pointers::peek(this)?);
}

/// Hands on a value, whose type rustc knows only if it knows `Self`. So where the user gives something that is no
/// sequence, a method of the result is the last that it looks at, and the mistake draws one error.
pub trait Gate {
    type Passed<T>;
    fn pass<T>(value: T) -> Self::Passed<T>;
}

impl<X: Extent> Gate for X {
    type Passed<T> = T;

    #[inline(always)]
    fn pass<T>(value: T) -> T {
        value
    }
}

#[inline(always)]
pub fn sequence<S: Sequence + ?Sized>(sequence: &S) -> <S::Extent as Gate>::Passed<Borrowed<'_, S>> {
    S::Extent::pass(Borrowed(sequence))
}

#[inline(always)]
pub fn owned_sequence<S: Sequence>(sequence: S) -> <S::Extent as Gate>::Passed<S> {
    S::Extent::pass(sequence)
}

/// A slice in code that never runs. If its type is in error, so are those of its item and its parts.
pub struct Items<S>(pub S);

impl<T> Items<&[T]> {
    pub fn __vdsl_any(self) -> T {
        unreachable!()
    }

    pub fn __vdsl_part<P>(self) -> P {
        unreachable!()
    }
}

/// Indexes all of a sequence. Where that is none, rustc knows the type of neither the index nor the result.
#[derive(Clone, Copy)]
pub struct All;

impl All {
    inlined! {
        pub fn range(self) -> RangeFull {
            ..
        }

        pub fn of<T>(self, items: &mut [T]) -> &mut [T] {
            items
        }
    }
}

pub struct Borrowed<'a, S: ?Sized>(&'a S);

impl<'a, S: Sequence + ?Sized> Borrowed<'a, S> {
    inlined! {
        /// Empty if the sequence is lazy, and has not been forced.
        pub fn items(self) -> &'a [S::Item] {
            match self.0.items() {
                Some(items) => items,
                None => &[],
            }
        }

        pub fn is_forced(self) -> bool {
            self.0.items().is_some()
        }

        /// `None` if it has not been forced.
        pub fn all(self) -> Option<All> {
            if self.is_forced() { Some(All) } else { None }
        }

        pub fn extent(self) -> Type<S::Extent> {
            Type::NEW
        }
    }
}

#[inline(always)]
pub fn length<T>(slice: &[T]) -> usize {
    slice.len()
}

#[inline(always)]
pub fn element<T>(slice: &[T], index: usize) -> Option<&T> {
    if index < slice.len() { Some(&slice[index]) } else { None }
}

#[inline(always)]
pub fn element_mut<T>(slice: &mut [T], index: usize) -> Option<&mut T> {
    if index < slice.len() { Some(&mut slice[index]) } else { None }
}

#[inline(always)]
pub fn element_at<T>(slice: &[T], index: usize) -> Option<At<'_, T>> {
    if index < slice.len() { Some(At::of(&slice[index])) } else { None }
}

/// `len` elements from `start` on.
#[inline(always)]
pub fn view<T>(slice: &[T], start: usize, len: usize) -> Option<&[T]> {
    slice.get(start..)?.get(..len)
}

/// Elements at different indices, each if it exists.
#[inline(always)]
pub fn apart<T, const N: usize>(slice: &mut [T], indices: [usize; N]) -> [Option<&mut T>; N] {
    let (first, len) = (slice.as_mut_ptr(), slice.len());
    core::array::from_fn(|k| {
        let own = indices[k] < len && !indices[..k].contains(&indices[k]);
        // SAFETY: the index is in bounds, and no earlier reference has it.
        own.then(|| unsafe { &mut *first.add(indices[k]) })
    })
}

/// Identity functions that compile only for lanes, so that the error is on the access that needs them.
macro_rules! lane_checks {
    ($($name:ident($From:ty) -> $To:ty = $method:ident;)*) => {$(
        #[inline(always)]
        pub fn $name<A: Operand<T>, T>(reference: $From) -> $To {
            A::$method(reference)
        }
    )*};
}

lane_checks! {
    lane_slice(&[A]) -> &[T] = slice;
    lane_slice_mut(&mut [A]) -> &mut [T] = slice_mut;
}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot push to `{Self}`",
    label = "expected a `Vec`",
    note = "another type's `push` could have side effects; push to a `Vec` and convert it after the loop, or start a \
            rare block with `vdsl::serial();`"
)]
#[cfg(feature = "alloc")]
pub trait Pushable<T> {
    fn vec(&mut self) -> &mut Vec<T>;
}

#[cfg(feature = "alloc")]
macro_rules! pushables {
    ($([$($generics:tt)*] $V:ty, |$this:ident| $vec:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> Pushable<T> for $V {
            #[inline(always)]
            fn vec(&mut self) -> &mut Vec<T> {
                let $this = self;
                $vec
            }
        }
    )*};
}

#[cfg(feature = "alloc")]
pushables! {
    [] Vec<T>, |this| this;
    [V: Pushable<T>] &mut V, |this| V::vec(this);
    [V: Pushable<T>] Box<V>, |this| V::vec(this);
}

#[cfg(feature = "alloc")]
#[inline(always)]
pub fn pushable<T>(vec: &mut impl Pushable<T>) -> &mut Vec<T> {
    vec.vec()
}

/// Borrows a receiver as a method would, however it is held.
pub trait Reborrow {
    #[inline(always)]
    fn __vdsl_borrow(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn __vdsl_reborrow(&mut self) -> &mut Self {
        self
    }

    /// See [`Gate`].
    #[inline(always)]
    fn __vdsl_known(self) -> Self
    where
        Self: Sized,
    {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot iterate with `{Self}`",
    label = "expected the iterator of a slice, an array or a `Vec`",
    note = "borrow its slice before the loop, as in `let xs = &xs[..];`",
    note = "an `ndarray` array has `as_slice()`, an `image` buffer `chunks_exact(channels)`, and an Arrow array `&values()[..]`"
)]
pub trait SliceIterator {
    type Slice;
    fn into_slice(self) -> Self::Slice;
}

impl<'a, T> SliceIterator for core::slice::Iter<'a, T> {
    type Slice = &'a [T];
    #[inline(always)]
    fn into_slice(self) -> &'a [T] {
        self.as_slice()
    }
}

impl<'a, T> SliceIterator for core::slice::IterMut<'a, T> {
    type Slice = &'a mut [T];
    #[inline(always)]
    fn into_slice(self) -> &'a mut [T] {
        // std's method is not `#[inline]`, and LLVM would learn the length too late to unroll a loop over it.
        let len = self.len();
        &mut self.into_slice()[..len]
    }
}

#[inline(always)]
pub fn slice_of<I: SliceIterator>(iterator: I) -> I::Slice {
    iterator.into_slice()
}

/// The iterator of the scalar form, which starts at iteration `done`.
#[inline(always)]
pub fn advanced<I: IntoIterator>(items: I, done: usize) -> I::IntoIter {
    let mut iterator = items.into_iter();
    if done != 0 {
        // This keeps it a branch, which a loop that is too short for any step jumps past.
        crate::cold();
        iterator.nth(done - 1);
    }
    iterator
}

/// The first and last value of a range that may have been iterated to its end.
#[inline(always)]
pub fn bounds<T: Int>(range: &RangeInclusive<T>) -> (T, T) {
    if range.is_empty() { (T::ONE, T::ZERO) } else { (*range.start(), *range.end()) }
}

#[inline(always)]
pub fn enumerate_from<I: Iterator>(items: I, done: usize) -> impl Iterator<Item = (usize, I::Item)> {
    items.enumerate().map(
        #[inline(always)]
        move |(k, item)| (done.wrapping_add(k), item),
    )
}
