//! Operations across the lanes of one vector: reductions, prefix sums, compress and expand.

use super::count::{Count, Eights};
use super::memory::slice_too_short;
use super::operand::Operand;
use super::scope::{Done, Finish, On, Scope};
use super::{Mask, Simd};
use crate::lane::Lane;
use crate::number::{Element, Int};
use crate::vector::{self, Vector, fold};
use core::mem::MaybeUninit;

operations! {
    methods of Simd[Element], |b, scope: Scope| {
        /// The sum of the lanes. Integers wrap. Floats add in halves, as `(v.lo + v.hi).reduce_sum()`, and an odd
        /// length counts as padded to the next power of two.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = f32x4::from_array([16777216.0, 1.0, 1.0, 1.0]);
        /// assert_eq!((v.reduce_sum(), v.reduce_sum_ordered()), (16777218.0, 16777216.0));
        /// let bytes = u8x16::splat(200);
        /// assert_eq!((bytes.reduce_sum(), bytes.reduce_sum_wide()), (128, 3200));
        /// ```
        fn reduce_sum(v) -> T => Done(v.reduce::<fold::Sum>());
        /// The sum of the lanes, added from left to right.
        fn reduce_sum_ordered(v) -> T => Done(if T::FLOAT { v.running_sums()[N - 1] } else { v.reduce::<fold::Sum>() });
        /// The product of the lanes, in the order of [`reduce_sum`](Self::reduce_sum).
        fn reduce_product(v) -> T => Done(v.reduce::<fold::Product>());
        /// The least lane. It is NaN only if all are.
        fn reduce_min(v) -> T => Done(v.reduce::<fold::Min>());
        /// The greatest lane. It is NaN only if all are.
        fn reduce_max(v) -> T => Done(v.reduce::<fold::Max>());
        /// Each lane plus all those before it. Floats add from left to right.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(u32x4::iota().prefix_sum().to_array(), [0, 1, 3, 6]);
        /// ```
        fn prefix_sum(v) -> Simd<T, N>
            => if T::FLOAT { Vector::load(b, &v.running_sums()) } else { v.scan::<fold::Sum>() };

        /// The lanes that `mask` chooses, in order, and then zeros.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let (v, mask) = (i32x4::from_array([1, 2, 3, 4]), mask32x4::from_bitmask(0b1010));
        /// assert_eq!(v.compress(mask).to_array(), [2, 4, 0, 0]);
        /// assert_eq!(v.compress_or(mask, -v).to_array(), [2, 4, -3, -4]);
        /// assert_eq!(v.expand(mask).to_array(), [0, 1, 0, 2]);
        ///
        /// let mut out = [9; 3];
        /// assert_eq!(v.compress_store(mask, &mut out), 2);
        /// assert_eq!(out, [2, 4, 9]);
        /// ```
        fn compress(v, mask: Mask<T::Signed, N>) -> Simd<T, N> => {
            let mask = mask.on(b).resize::<T>();
            vector::Mask::<_, T, N>::first(b, mask.count()).keep(v.compress(mask))
        };
        /// The lanes that `mask` chooses, in order, and then the remaining lanes of `or`, each in its own place.
        fn compress_or(v, mask: Mask<T::Signed, N>, or: impl Operand<T, N>) -> Simd<T, N> => {
            let mask = mask.on(b).resize::<T>();
            vector::Mask::<_, T, N>::first(b, mask.count()).select(v.compress(mask), or.spread(b))
        };
        /// Stores the lanes that `mask` chooses to the start of `target`, changes nothing else, and returns their
        /// number.
        ///
        /// # Panics
        /// If they do not fit.
        #[track_caller]
        fn compress_store(v, mask: Mask<T::Signed, N>, target: &mut [T]) -> usize => {
            let mask = mask.on(b).resize::<T>();
            let count = mask.count();
            if count > target.len() {
                slice_too_short(count, target.len());
            }
            v.store_chosen(mask, target, count);
            Done(count)
        };
        /// As [`compress_store`](Self::compress_store), but it may leave any values in the rest of `target`, and
        /// those differ between targets. It is quicker where `target` has 64 bytes to spare.
        #[track_caller]
        fn compress_overwrite(v, mask: Mask<T::Signed, N>, target: &mut [T]) -> usize => {
            let mask = mask.on(b).resize::<T>();
            match v.compress_overwrite(mask, target) {
                Some(count) => Done(count),
                None => slice_too_short(mask.count(), target.len()),
            }
        };
        /// As [`compress_overwrite`](Self::compress_overwrite), to elements that need not be initialised.
        #[track_caller]
        fn write_compressed(v, mask: Mask<T::Signed, N>, target: &mut [MaybeUninit<T>]) -> usize => {
            let mask = mask.on(b).resize::<T>();
            match v.compress_overwrite(mask, target) {
                Some(count) => Done(count),
                None => slice_too_short(mask.count(), target.len()),
            }
        };
        /// The first lanes, in order, in the places that `mask` chooses, and zeros in the rest.
        fn expand(v, mask: Mask<T::Signed, N>) -> Simd<T, N> => mask.on(b).keep(v.expand(mask.on(b).resize()));
    }
}

operations! {
    methods of Simd[Int], |b, scope: Scope| {
        /// The sum of the lanes, as a `u64` or, if they are signed, an `i64`. Only 64-bit lanes can make it wrap.
        fn reduce_sum_wide(v) -> T::Widest => Done(T::Widest::from_raw(v.sum_wide()));
        /// The bits that every lane has.
        fn reduce_and(v) -> T => Done(v.reduce::<fold::And>());
        /// The bits that any lane has.
        fn reduce_or(v) -> T => Done(v.reduce::<fold::Or>());
        /// The bits that an odd number of lanes have.
        fn reduce_xor(v) -> T => Done(v.reduce::<fold::Xor>());
        /// The sum of the absolute differences of the lanes.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(i8x16::splat(-128).sad(i8x16::splat(127)), 16 * 255);
        /// ```
        fn sad(v, other: impl Operand<T, N>) -> u64 => Done(v.sad(other.spread(b)));
    }
}

operations! {
    methods of Simd[Int<Unsigned = u8, Widest = u64>], |b, scope: Scope| {
        /// The sum of each group of eight bytes.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(u8x16::iota().sum_eights().to_array(), [28, 92]);
        /// assert_eq!(u8x16::iota().sad_eights(8).to_array(), [36, 28]);
        /// ```
        fn sum_eights[const M: usize](v) -> Simd<u64, M> where [Count<N>: Eights<M>]
            => Done(v.sad_lanes(v.like_raw(0)).finish().bitcast());
        /// The sum of the absolute differences in each group of eight bytes.
        fn sad_eights[const M: usize](v, other: impl Operand<T, N>) -> Simd<u64, M> where [Count<N>: Eights<M>]
            => Done(v.sad_lanes(other.spread(b)).finish().bitcast());
    }
}
