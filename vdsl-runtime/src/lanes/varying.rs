//! The ways to hold one value in each lane, and how a loop's types choose among them.

use super::active::Active;
use super::mix::Chosen;
use super::numbers::{Numbers, cast};
use super::way::At;
use super::whole_gather::{self, is_gathered_wide};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::{AnyLane, Lane};
use crate::vector::{InBounds, Vector, chosen_lanes};
use core::mem::MaybeUninit;

pub(super) mod sealed {
    pub trait Sealed {}
}

/// A way to hold one value in each lane: as vectors, for [`Numbers`], or else as `Copied`.
pub trait Lanes: sealed::Sealed + Sized {
    /// One lane's value.
    type Scalar;
    type Varying<B: Backend, const N: usize>: Copy;
    /// The same type if it is held as vectors, and else `()`.
    type Numbers: Numbers;
    /// The first number in it, which stands for them all in the cost model.
    type Leaf: AnyLane;
    const LEAVES: usize = 1;
    /// Whether `Scalar` is `Leaf`, and `Varying` a `Vector` of it.
    const IS_LANE: bool = false;
    /// Whether its values move one lane at a time.
    const IS_SERIAL: bool = true;
    const IS_HELD: bool = true;

    fn read(at: At<Self::Scalar>) -> Option<Self::Scalar>;

    fn zero<B: Backend, const N: usize>(b: B) -> Self::Varying<B, N>;

    fn splat<B: Backend, const N: usize>(b: B, value: &Self::Scalar) -> Self::Varying<B, N>;

    fn select<B: Backend, const N: usize>(
        lanes: impl Active<B, N>,
        then: Self::Varying<B, N>,
        otherwise: Self::Varying<B, N>,
    ) -> Self::Varying<B, N>;

    /// `None` if the lane has never been given a value.
    fn pick<B: Backend, const N: usize>(values: &Self::Varying<B, N>, lane: usize) -> Option<Self::Scalar>;

    /// Gives each of the lanes the value that `get` has for it. `N` is at most 64.
    fn gather<B: Backend, const N: usize>(
        b: B,
        lanes: impl Active<B, N>,
        get: impl FnMut(usize) -> Option<Self::Scalar>,
    ) -> Self::Varying<B, N>;

    inlined! {
        /// Any value, if it is held as vectors.
        fn example() -> Self::Scalar {
            missing()
        }

        /// Shows the value of each of the lanes, in order. `N` is at most 64.
        fn for_each<B: Backend, const N: usize>(_: B, values: Self::Varying<B, N>, lanes: impl Active<B, N>, mut visit: impl FnMut(usize, Self::Scalar)) {
            for k in chosen_lanes::<N>(lanes.bits()) {
                if let Some(value) = Self::pick(&values, k) {
                    visit(k, value);
                }
            }
        }

        /// The elements at these indices, in the active lanes. `N` is at most 64.
        fn gather_from<B: Backend, I: Lane, const N: usize>(b: B, table: &[Self::Scalar], indices: InBounds<B, I, N>, lanes: impl Active<B, N>) -> Self::Varying<B, N> {
            gather_each::<Self, B, I, N>(b, table, indices, lanes)
        }

        fn load<B: Backend, const N: usize>(b: B, _source: &[Self::Scalar; N]) -> Self::Varying<B, N> {
            Self::zero(b)
        }

        fn store<B: Backend, const N: usize>(b: B, values: Self::Varying<B, N>, target: &mut [Self::Scalar; N], lanes: impl Active<B, N>) {
            Self::for_each(b, values, lanes, |k, value| target[k] = value);
        }

        /// As `store`, to elements that the step has loaded as `old`.
        fn update<B: Backend, const N: usize>(b: B, values: Self::Varying<B, N>, _old: Self::Varying<B, N>, target: &mut [Self::Scalar; N], lanes: impl Active<B, N>) {
            Self::store(b, values, target, lanes);
        }

        /// The vectors, to take apart or to pass on.
        fn open<B: Backend, const N: usize>(b: B, _values: Self::Varying<B, N>) -> Vectors<Self::Numbers, B, N> {
            <Self::Numbers as Numbers>::zeros(b)
        }

        fn close<B: Backend, const N: usize>(b: B, _vectors: Vectors<Self::Numbers, B, N>) -> Self::Varying<B, N> {
            Self::zero(b)
        }

        fn as_numbers(_value: &Self::Scalar) -> Option<&Self::Numbers> {
            None
        }
    }
}

inlined! {
    fn gather_each<T: Lanes, B: Backend, I: Lane, const N: usize>(b: B, table: &[T::Scalar], indices: InBounds<B, I, N>, lanes: impl Active<B, N>) -> T::Varying<B, N> {
        T::gather(b, lanes, #[inline(always)] |k| T::read(At::of(indices.element(table, k))))
    }
}

pub type Vectors<T, B, const N: usize> = <T as Numbers>::Vectors<B, N>;

impl<T: Numbers> sealed::Sealed for T {}

#[diagnostic::do_not_recommend]
impl<T: Numbers> Lanes for T {
    type Scalar = T;
    type Varying<B: Backend, const N: usize> = T::Vectors<B, N>;
    type Numbers = T;
    type Leaf = T::First;
    const LEAVES: usize = T::COUNT;
    const IS_LANE: bool = T::IS_PRIMITIVE;
    const IS_SERIAL: bool = false;

    inlined! {
        fn example() -> T {
            T::sample(0)
        }

        fn read(at: At<T>) -> Option<T> {
            Some(super::numbers::read(at))
        }

        fn zero<B: Backend, const N: usize>(b: B) -> T::Vectors<B, N> {
            T::zeros(b)
        }

        fn splat<B: Backend, const N: usize>(b: B, value: &T) -> T::Vectors<B, N> {
            T::repeated(b, value)
        }

        fn select<B: Backend, const N: usize>(lanes: impl Active<B, N>, then: T::Vectors<B, N>, otherwise: T::Vectors<B, N>) -> T::Vectors<B, N> {
            T::blend(Chosen(lanes), then, otherwise)
        }

        fn pick<B: Backend, const N: usize>(values: &T::Vectors<B, N>, lane: usize) -> Option<T> {
            Some(T::in_lane(values, lane))
        }

        fn gather<B: Backend, const N: usize>(b: B, _: impl Active<B, N>, mut get: impl FnMut(usize) -> Option<T>) -> T::Vectors<B, N> {
            let mut values = MaybeUninit::<[T; N]>::uninit();
            // SAFETY: every element is written, in bounds.
            unsafe {
                each_lane!(k => values.as_mut_ptr().cast::<T>().add(k).write(match get(k) {
                    Some(value) => value,
                    None => T::sample(0),
                }));
                Self::load(b, values.assume_init_ref())
            }
        }

        fn for_each<B: Backend, const N: usize>(b: B, values: T::Vectors<B, N>, lanes: impl Active<B, N>, mut visit: impl FnMut(usize, T)) {
            let all = super::numbers::to_array::<B, T, N>(b, values);
            for k in chosen_lanes::<N>(lanes.bits()) {
                visit(k, super::numbers::read(At::of(&all[k])));
            }
        }

        fn gather_from<B: Backend, I: Lane, const N: usize>(b: B, table: &[T], indices: InBounds<B, I, N>, lanes: impl Active<B, N>) -> T::Vectors<B, N> {
            first_that_suits!(
                (b, table, indices, lanes),
                if is_gathered_wide::<B, T>(N) => whole_gather::gather,
                else gather_each::<T, B, I, N>
            )
        }

        fn load<B: Backend, const N: usize>(b: B, source: &[T; N]) -> T::Vectors<B, N> {
            super::transposed::load(b, source)
        }

        fn store<B: Backend, const N: usize>(b: B, values: T::Vectors<B, N>, target: &mut [T; N], lanes: impl Active<B, N>) {
            // SAFETY: the target is borrowed.
            if lanes.is_all() { unsafe { super::transposed::store::<B, T, N>(b, values, target) } } else { Self::update(b, values, Self::load(b, target), target, lanes) }
        }

        fn update<B: Backend, const N: usize>(b: B, values: T::Vectors<B, N>, old: T::Vectors<B, N>, target: &mut [T; N], lanes: impl Active<B, N>) {
            super::transposed::update(b, if lanes.is_all() { values } else { T::blend(Chosen(lanes), values, old) }, old, target)
        }

        fn open<B: Backend, const N: usize>(_: B, values: T::Vectors<B, N>) -> T::Vectors<B, N> {
            values
        }

        fn close<B: Backend, const N: usize>(_: B, vectors: T::Vectors<B, N>) -> T::Vectors<B, N> {
            vectors
        }

        fn as_numbers(value: &T) -> Option<&T> {
            Some(value)
        }
    }
}

/// The casts with which a way that turns out to hold one number takes the paths for numbers. Any other panics.
impl<T: Lanes> Type<T> {
    inlined! {
        pub fn leaves(self, slice: &[T::Scalar]) -> &[T::Leaf] {
            assert!(T::IS_LANE);
            // SAFETY: the two types are one.
            unsafe { core::slice::from_raw_parts(slice.as_ptr().cast(), slice.len()) }
        }

        pub fn leaves_mut(self, slice: &mut [T::Scalar]) -> &mut [T::Leaf] {
            assert!(T::IS_LANE);
            // SAFETY: the two types are one.
            unsafe { core::slice::from_raw_parts_mut(slice.as_mut_ptr().cast(), slice.len()) }
        }

        pub fn of_leaf<B: Backend, const N: usize>(self, leaf: Option<Vector<B, T::Leaf, N>>) -> Option<T::Varying<B, N>> {
            let Some(leaf) = leaf else { return None };
            Some(T::close(leaf.backend(), present(cast(leaf))))
        }

        pub fn leaf<B: Backend, const N: usize>(self, values: T::Varying<B, N>) -> Vector<B, T::Leaf, N> {
            assert!(T::IS_LANE);
            // SAFETY: the two types are one.
            unsafe { *(&raw const values).cast() }
        }

        /// A value from before the loop, which is `None` if an index on the way to it is out of bounds.
        pub fn spread<B: Backend, const N: usize>(self, b: B, value: &Option<T::Scalar>) -> T::Varying<B, N> {
            match value {
                Some(value) => T::splat(b, value),
                None => T::zero(b),
            }
        }

        pub fn copy(self, value: &T::Scalar) -> Option<T::Scalar> {
            T::read(At::of(value))
        }
    }
}

/// What the macro knows to be there, such as the value of a lane that was active.
#[inline(always)]
pub fn present<T>(value: Option<T>) -> T {
    match value {
        Some(value) => value,
        None => missing(),
    }
}

#[cold]
#[inline(never)]
fn missing() -> ! {
    panic!("bug in vdsl: a lane has no value")
}
