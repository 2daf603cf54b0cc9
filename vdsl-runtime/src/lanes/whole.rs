//! Values that a lane loop only moves, and whose type the macro cannot see. Each may be a lane, a small array or a
//! tuple, so the vector form handles a fixed number of *leaves*, of which the last ones may be absent.

use super::plain::{Never, Nothing};
use super::witness::Type;
use crate::lane::AnyLane;

mod sealed {
    pub trait Sealed {}
}

type Leaves<'a, W> = (
    Option<&'a <W as Whole>::A>,
    Option<&'a <W as Whole>::B>,
    Option<&'a <W as Whole>::C>,
    Option<&'a <W as Whole>::D>,
);

type LeavesMut<'a, W> = (
    Option<&'a mut <W as Whole>::A>,
    Option<&'a mut <W as Whole>::B>,
    Option<&'a mut <W as Whole>::C>,
    Option<&'a mut <W as Whole>::D>,
);

pub trait Whole: sealed::Sealed + Copy + 'static {
    type A: AnyLane;
    type B: AnyLane;
    type C: AnyLane;
    type D: AnyLane;
    const LEN: usize;
    const IS_LANE: bool = false;

    fn zero() -> Self;

    /// Four leaves, from number `first` on. An earlier one stands in for each that is absent.
    fn leaves(&self, first: usize) -> Leaves<'_, Self>;

    fn leaves_mut(&mut self, first: usize) -> LeavesMut<'_, Self>;

    /// The slice if it is of lanes, and else an empty one.
    #[inline(always)]
    fn lanes(_slice: &[Self]) -> &[Self::A] {
        &[]
    }

    #[inline(always)]
    fn lanes_mut(_slice: &mut [Self]) -> &mut [Self::A] {
        &mut []
    }
}

/// Each impl gives its leaf types, its length and its methods.
macro_rules! whole {
    ([$($generics:tt)*] $W:ty, [$A:ty, $B:ty, $C:ty, $D:ty; $len:expr] $($method:item)*) => {
        impl<$($generics)*> sealed::Sealed for $W {}
        impl<$($generics)*> Whole for $W {
            type A = $A;
            type B = $B;
            type C = $C;
            type D = $D;
            const LEN: usize = $len;
            $($method)*
        }
    };
}

whole! {
    [T: AnyLane] T, [T, T, T, T; 1]
    const IS_LANE: bool = true;

    #[inline(always)]
    fn zero() -> T {
        T::default()
    }

    #[inline(always)]
    fn leaves(&self, _: usize) -> Leaves<'_, Self> {
        (Some(self), Some(self), Some(self), Some(self))
    }

    #[inline(always)]
    fn leaves_mut(&mut self, first: usize) -> LeavesMut<'_, Self> {
        (if first == 0 { Some(self) } else { None }, None, None, None)
    }

    #[inline(always)]
    fn lanes(slice: &[T]) -> &[T] {
        slice
    }

    #[inline(always)]
    fn lanes_mut(slice: &mut [T]) -> &mut [T] {
        slice
    }
}

whole! {
    [T: AnyLane, const N: usize] [T; N], [T, T, T, T; N]

    #[inline(always)]
    fn zero() -> Self {
        [T::default(); N]
    }

    #[inline(always)]
    fn leaves(&self, first: usize) -> Leaves<'_, Self> {
        let last = N.wrapping_sub(1);
        let (a, b, c, d) = (first.min(last), (first + 1).min(last), (first + 2).min(last), (first + 3).min(last));
        (self.get(a), self.get(b), self.get(c), self.get(d))
    }

    #[inline(always)]
    fn leaves_mut(&mut self, first: usize) -> LeavesMut<'_, Self> {
        match &mut self[first.min(N)..] {
            [] => (None, None, None, None),
            [a] => (Some(a), None, None, None),
            [a, b] => (Some(a), Some(b), None, None),
            [a, b, c] => (Some(a), Some(b), Some(c), None),
            [a, b, c, d, ..] => (Some(a), Some(b), Some(c), Some(d)),
        }
    }
}

macro_rules! tuples {
    ($(($($T:ident $k:tt),*), $types:tt, [$($shared:tt)*], [$($absent:ident)*];)*) => {$(
        whole! {
            [$($T: AnyLane),*] ($($T,)*), $types

            #[inline(always)]
            fn zero() -> Self {
                Self::default()
            }

            #[inline(always)]
            fn leaves(&self, _: usize) -> Leaves<'_, Self> {
                ($(Some(&self.$shared),)*)
            }

            #[inline(always)]
            fn leaves_mut(&mut self, first: usize) -> LeavesMut<'_, Self> {
                if first == 0 { ($(Some(&mut self.$k),)* $($absent,)*) } else { (None, None, None, None) }
            }
        }
    )*};
}

tuples! {
    (A 0, B 1), [A, B, B, B; 2], [0 1 1 1], [None None];
    (A 0, B 1, C 2), [A, B, C, C; 3], [0 1 2 2], [None];
    (A 0, B 1, C 2, D 3), [A, B, C, D; 4], [0 1 2 3], [];
}

/// The check that a type is [`Whole`], after whose failure `W` is unknown and draws no more errors.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot hold `{Self}` as one value here",
    label = "expected a primitive number, a `bool`, or a short array or tuple of them",
    note = "use the fields one by one; to copy a struct, or for nested arrays, write the type, as in \
            `let p: Point = self.points[i]`"
)]
pub trait IsWhole<W>: Sized {
    fn slice(slice: &[Self]) -> &[W];
    fn slice_mut(slice: &mut [Self]) -> &mut [W];
}

#[diagnostic::do_not_recommend]
impl<W: Whole> IsWhole<W> for W {
    #[inline(always)]
    fn slice(slice: &[W]) -> &[W] {
        slice
    }

    #[inline(always)]
    fn slice_mut(slice: &mut [W]) -> &mut [W] {
        slice
    }
}

#[diagnostic::do_not_recommend]
impl<A: Nothing> IsWhole<Never> for A {
    fn slice(_: &[A]) -> &[Never] {
        &[]
    }

    fn slice_mut(_: &mut [A]) -> &mut [Never] {
        &mut []
    }
}

#[inline(always)]
pub fn whole_type<A: IsWhole<W>, W>(_: Type<A>) -> Type<W> {
    Type::NEW
}

#[inline(always)]
pub fn whole_slice<A: IsWhole<W>, W>(slice: &[A]) -> &[W] {
    A::slice(slice)
}

#[inline(always)]
pub fn whole_slice_mut<A: IsWhole<W>, W>(slice: &mut [A]) -> &mut [W] {
    A::slice_mut(slice)
}

#[inline(always)]
pub fn leaves<A: IsWhole<W>, W: Whole>(whole: &A, first: usize) -> Leaves<'_, W> {
    A::slice(core::slice::from_ref(whole))[0].leaves(first)
}

#[inline(always)]
pub fn leaves_mut<A: IsWhole<W>, W: Whole>(whole: &mut A, first: usize) -> LeavesMut<'_, W> {
    A::slice_mut(core::slice::from_mut(whole))[0].leaves_mut(first)
}

/// Sets a leaf, unless it is absent. The types differ only where the scalar form has an error.
#[inline(always)]
pub fn set_leaf<T: AnyLane, S: AnyLane>(leaf: Option<&mut T>, value: S) {
    if let Some(leaf) = leaf {
        *leaf = Type::NEW.adopt(value);
    }
}

#[inline(always)]
pub fn zero_like<A: IsWhole<W>, W: Whole>(_: Type<A>) -> W {
    W::zero()
}

/// The number of leaves, of which the vector form has `ROOM`.
#[inline(always)]
pub fn leaf_count<const ROOM: usize, W: Whole>(_: Type<W>) -> usize {
    const { expect_room(W::LEN, ROOM) };
    W::LEN
}

#[diagnostic::on_unimplemented(
    message = "the length of `{Self}` could differ from lane to lane",
    label = "a slice whose length is used, or that is looped over, must be the same in all lanes, or an array",
    note = "keep the lengths in a slice of their own, and index this one with a range"
)]
pub trait Array {
    const LEN: usize;
}

impl<T, const N: usize> Array for [T; N] {
    const LEN: usize = N;
}

#[inline(always)]
pub fn array_length<A: Array + ?Sized>(_: Type<A>) -> usize {
    A::LEN
}

#[inline(always)]
pub fn at_most<const ROOM: usize, A: Array + ?Sized>(_: Type<A>) {
    const { expect_room(A::LEN, ROOM) };
}

const fn expect_room(len: usize, room: usize) {
    assert!(
        len <= room,
        "this array is too long for a lane loop that cannot see its length; write its type with a literal length"
    );
}
