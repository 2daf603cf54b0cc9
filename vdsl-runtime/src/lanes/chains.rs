//! What iterator chains expand to, beside their loops.

use super::plain::Operand;
use super::witness::Type;
use crate::lane::Lane;
use crate::vector::fold::Fold;
use core::iter::{Copied, Repeat};
use core::ops::{ControlFlow, Index};
use core::slice::Iter;

#[cfg(feature = "alloc")]
mod collect;
pub(super) mod diverge;
mod library;
mod uninit;

#[cfg(feature = "alloc")]
pub use collect::*;
pub use library::*;
pub use uninit::slot;

/// As the first statement of a conditional block in a lane loop, lets the block hold any Rust.
///
/// Each iteration that enters the block runs as scalar code, and then the lanes go on. The block may call anything, and
/// read and assign any variable. Anywhere else this does nothing.
#[inline(always)]
pub fn serial() {}

/// Has no values, so only a call that never returns can stand for one.
pub enum CallThatNeverReturns {}

/// Calls a closure, which takes its parameter's type from the argument.
#[inline(always)]
pub fn apply1<A, R>(a: A, function: impl FnOnce(A) -> R) -> R {
    function(a)
}

#[inline(always)]
pub fn apply2<A, B, R>(a: A, b: B, function: impl FnOnce(A, B) -> R) -> R {
    function(a, b)
}

#[inline(always)]
pub fn identity<F: Fold, T: Lane>() -> T {
    F::identity()
}

#[inline(always)]
pub fn number<T: Copy>(operand: impl Operand<T>) -> T {
    *operand.get()
}

#[inline(always)]
pub fn repeat<T: Copy>(item: T) -> Repeat<T> {
    core::iter::repeat(item)
}

/// The item at a position, which is `usize::MAX` for none.
#[inline(always)]
pub fn picked<I: Iterator>(items: &mut I, position: usize) -> Option<I::Item> {
    if position == usize::MAX { None } else { items.nth(position) }
}

/// What `reduce` holds until its first item.
#[inline(always)]
pub fn placeholder<T: Default>(_: Type<Option<T>>) -> T {
    T::default()
}

/// For code that never runs.
pub fn inside<T>(_: Type<Option<T>>) -> T {
    unreachable!()
}

/// The best item so far, which a lane loop reads as element 0.
pub struct Best<T>(pub Option<T>);

impl<T> Index<usize> for Best<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.0.as_slice()[index]
    }
}

/// What the closure of `try_for_each` gives.
pub trait Outcome {
    const SUCCESS: Self;
    fn is_success(&self) -> bool;
}

macro_rules! outcomes {
    ($([$($E:ident)?] $Type:ty = $success:path;)*) => {$(
        impl<$($E)?> Outcome for $Type {
            const SUCCESS: Self = $success(());

            #[inline(always)]
            fn is_success(&self) -> bool {
                matches!(self, $success(()))
            }
        }
    )*};
}

outcomes! {
    [] Option<()> = Some;
    [E] Result<(), E> = Ok;
    [B] ControlFlow<B> = ControlFlow::Continue;
}

#[inline(always)]
pub fn success<R: Outcome>() -> R {
    R::SUCCESS
}

/// Marks a result of that closure.
#[inline(always)]
pub fn outcome<R>(result: R) -> R {
    result
}

/// Whether the closure fails. If so, `failure` takes its result.
#[inline(always)]
pub fn attempt<A, R: Outcome>(item: A, function: impl FnOnce(A) -> R, failure: &mut R) -> bool {
    let result = function(item);
    let failed = !result.is_success();
    if failed {
        *failure = result;
    }
    failed
}

pub use attempt as attempt_in_body;

/// What a loop goes over, for one that may have to start several times.
#[diagnostic::on_unimplemented(
    message = "this lane loop cannot take its items out of `{Self}`",
    label = "it may have to go over them again, so they must be `Copy`",
    note = "go over references, with `iter()`"
)]
pub trait Again<'b> {
    type Items: IntoIterator;
    fn again(&'b mut self) -> Self::Items;
}

macro_rules! again {
    ($([$($generics:tt)*] $Whole:ty => $Items:ty, |$this:ident| $items:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'b, $($generics)*> Again<'b> for $Whole where $Items: IntoIterator {
            type Items = $Items;

            #[inline(always)]
            fn again(&'b mut self) -> $Items {
                let $this = self;
                $items
            }
        }
    )*};
}

again! {
    ['a, S: ?Sized] &'a S => &'a S, |this| this;
    [S: ?Sized + 'b] &mut S => &'b mut S, |this| this;
    [T: Copy + 'b, const N: usize] [T; N] => Copied<Iter<'b, T>>, |this| this.iter().copied();
}

#[cfg(feature = "alloc")]
again! {
    [T: Copy + 'b] alloc::vec::Vec<T> => Copied<Iter<'b, T>>, |this| this.iter().copied();
    [T: Copy + 'b] alloc::boxed::Box<[T]> => Copied<Iter<'b, T>>, |this| this.iter().copied();
}

#[inline(always)]
pub fn again<'b, W: Again<'b>>(whole: &'b mut W) -> W::Items {
    whole.again()
}

/// An element of a shared or an exclusive slice, as its iterator would give it.
#[inline(always)]
pub fn item_at<'b, W: Again<'b>>(slice: &'b mut W, position: usize) -> <W::Items as IntoIterator>::Item {
    slice.again().into_iter().nth(position).expect("the loop has ended before the slice does")
}
