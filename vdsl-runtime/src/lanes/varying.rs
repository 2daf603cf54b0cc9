//! The one trait that gives a type its varying form, for the values that a loop moves without computing with them.

use super::active::Active;
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::{AnyLane, Lane};
use crate::vector::{Mask, Vector};

pub(super) mod sealed {
    pub trait Sealed {}
}

/// A way to hold one value in each lane.
pub trait Lanes: sealed::Sealed + Sized {
    /// One lane's value.
    type Scalar: Copy;
    type Varying<B: Backend, const N: usize>: Copy;
    /// The first number in it, which stands for them all in the cost model.
    type Leaf: AnyLane;
    const LEAVES: usize;
    /// Whether `Scalar` is `Leaf`, and `Varying` a `Vector` of it.
    const IS_LANE: bool = false;
    /// Whether its values move one lane at a time.
    const IS_SERIAL: bool = false;

    fn zero<B: Backend, const N: usize>(b: B) -> Self::Varying<B, N>;

    fn splat<B: Backend, const N: usize>(b: B, value: Self::Scalar) -> Self::Varying<B, N>;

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

    /// Shows the value of each of the lanes, in order. `N` is at most 64.
    fn for_each<B: Backend, const N: usize>(
        b: B,
        values: Self::Varying<B, N>,
        lanes: impl Active<B, N>,
        visit: impl FnMut(usize, Self::Scalar),
    );

    fn load<B: Backend, const N: usize>(b: B, source: &[Self::Scalar; N]) -> Self::Varying<B, N>;

    fn store<B: Backend, const N: usize>(
        b: B,
        values: Self::Varying<B, N>,
        target: &mut [Self::Scalar; N],
        lanes: impl Active<B, N>,
    );
}

/// A number or a `bool`, or tuples and arrays of them: a vector for each leaf. Zero bytes are a value of it.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot hold `{Self}` in lanes",
    label = "expected a primitive number, a `bool`, or tuples and arrays of them",
    note = "choose a slice before the loop, and use a struct's fields one by one"
)]
pub trait Numbers: Lanes<Scalar = Self> + Copy + 'static {
    /// The bytes of its leaves, which are all its bytes unless it has padding.
    const LEAF_BYTES: usize;

    /// Those of `lanes` in which the two are equal.
    fn equal<B: Backend, M: AnyLane, const N: usize>(
        a: Self::Varying<B, N>,
        b: Self::Varying<B, N>,
        lanes: Mask<B, M, N>,
    ) -> Mask<B, M, N>;

    /// # Safety
    /// Each record must have a `Self` at `offset`.
    unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(
        b: B,
        records: &[R; N],
        offset: usize,
    ) -> Self::Varying<B, N>;

    /// # Safety
    /// As for `load_from`.
    unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(
        values: Self::Varying<B, N>,
        records: &mut [R; N],
        offset: usize,
    );
}

/// The methods of `Lanes` that go by way of an array in memory.
macro_rules! through_memory {
    () => {
        inlined! {
            fn gather<B: Backend, const N: usize>(
                b: B,
                _: impl Active<B, N>,
                mut get: impl FnMut(usize) -> Option<Self>,
            ) -> Self::Varying<B, N> {
                let mut values = $crate::lanes::varying::zeros::<Self, N>();
                each_lane!(k => if let Some(value) = get(k) { values[k] = value });
                <Self as Lanes>::load(b, &values)
            }

            fn for_each<B: Backend, const N: usize>(
                _: B,
                values: Self::Varying<B, N>,
                lanes: impl Active<B, N>,
                mut visit: impl FnMut(usize, Self),
            ) {
                let mut all = $crate::lanes::varying::zeros::<Self, N>();
                // SAFETY: each record is a `Self`.
                unsafe { <Self as Numbers>::store_to::<B, Self, N>(values, &mut all, 0) };
                $crate::vector::chosen_lanes::<N>(lanes.bits()).for_each(|k| visit(k, all[k]));
            }
        }
    };
}

#[inline(always)]
pub(super) fn zeros<T: Numbers, const N: usize>() -> [T; N] {
    // SAFETY: zero bytes are a value of every `Numbers`.
    unsafe { core::mem::zeroed() }
}

impl<T: AnyLane> sealed::Sealed for T {}

#[diagnostic::do_not_recommend]
impl<T: AnyLane> Lanes for T {
    type Scalar = T;
    type Varying<B: Backend, const N: usize> = Vector<B, T, N>;
    type Leaf = T;
    const LEAVES: usize = 1;
    const IS_LANE: bool = true;

    through_memory!();

    inlined! {
        fn zero<B: Backend, const N: usize>(b: B) -> Vector<B, T, N> {
            Vector::zero(b)
        }

        fn splat<B: Backend, const N: usize>(b: B, value: T) -> Vector<B, T, N> {
            Vector::splat(b, value)
        }

        fn select<B: Backend, const N: usize>(lanes: impl Active<B, N>, then: Vector<B, T, N>, otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
            lanes.select(then, otherwise)
        }

        fn pick<B: Backend, const N: usize>(values: &Vector<B, T, N>, lane: usize) -> Option<T> {
            Some(values.pick(lane))
        }

        fn load<B: Backend, const N: usize>(b: B, source: &[T; N]) -> Vector<B, T, N> {
            Vector::load(b, source)
        }

        fn store<B: Backend, const N: usize>(b: B, values: Vector<B, T, N>, target: &mut [T; N], lanes: impl Active<B, N>) {
            lanes.select(values, Vector::load(b, target)).store(target);
        }
    }
}

/// Whether a leaf of each record is moved by shuffles.
const fn shuffles<B: Backend, T: Lane, R: Numbers, const N: usize>() -> bool {
    R::LEAF_BYTES == size_of::<R>() && Vector::<B, T, N>::shuffles::<R>()
}

#[diagnostic::do_not_recommend]
impl<T: AnyLane> Numbers for T {
    const LEAF_BYTES: usize = T::BYTES;

    inlined! {
        fn equal<B: Backend, M: AnyLane, const N: usize>(a: Vector<B, T, N>, b: Vector<B, T, N>, lanes: Mask<B, M, N>) -> Mask<B, M, N> {
            a.simd_eq(b) & lanes
        }

        unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(b: B, records: &[R; N], offset: usize) -> Vector<B, T, N> {
            // SAFETY: the caller's promise. Records without padding are lanes throughout.
            unsafe {
                if const { shuffles::<B, T, R, N>() } && offset.is_multiple_of(T::BYTES) {
                    return Vector::load_field_in_memory(b, records, offset / T::BYTES);
                }
                let mut lanes = [T::default(); N];
                each_lane!(k => lanes[k] = (&raw const records[k]).byte_add(offset).cast::<T>().read());
                Vector::load(b, &lanes)
            }
        }

        unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(values: Vector<B, T, N>, records: &mut [R; N], offset: usize) {
            // SAFETY: as above.
            unsafe {
                if const { shuffles::<B, T, R, N>() } && offset.is_multiple_of(T::BYTES) {
                    return values.store_field(records, offset / T::BYTES, None, false);
                }
                let lanes = values.to_array();
                each_lane!(k => (&raw mut records[k]).byte_add(offset).cast::<T>().write(lanes[k]));
            }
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

        pub(super) fn leaves_mut(self, slice: &mut [T::Scalar]) -> &mut [T::Leaf] {
            assert!(T::IS_LANE);
            // SAFETY: the two types are one.
            unsafe { core::slice::from_raw_parts_mut(slice.as_mut_ptr().cast(), slice.len()) }
        }

        pub fn of_leaf<B: Backend, const N: usize>(self, leaf: Option<Vector<B, T::Leaf, N>>) -> Option<T::Varying<B, N>> {
            assert!(T::IS_LANE);
            let Some(leaf) = leaf else { return None };
            // SAFETY: the two types are one.
            Some(unsafe { *(&raw const leaf).cast() })
        }

        pub(super) fn leaf<B: Backend, const N: usize>(self, values: T::Varying<B, N>) -> Vector<B, T::Leaf, N> {
            assert!(T::IS_LANE);
            // SAFETY: the two types are one.
            unsafe { *(&raw const values).cast() }
        }

        /// A value from before the loop, which is `None` if an index on the way to it is out of bounds.
        pub fn spread<B: Backend, const N: usize>(self, b: B, value: Option<T::Scalar>) -> T::Varying<B, N> {
            match value {
                Some(value) => T::splat(b, value),
                None => T::zero(b),
            }
        }
    }
}

/// The value of a lane that was active.
#[inline(always)]
pub fn present<T>(value: Option<T>) -> T {
    value.expect("bug in vdsl: an active lane has no value")
}
