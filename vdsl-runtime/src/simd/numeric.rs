//! Comparisons, and the numeric methods that `with_methods!` does not list, lane by lane.

use super::operand::{Counts, Operand, counted};
use super::operators::{divide, divide_euclid};
use super::scope::{Covers, On, Scope};
use super::{Mask, Simd};
use crate::number::{Element, Float, Int};

#[cold]
#[track_caller]
fn bounds_disordered() -> ! {
    panic!("min > max, or either was NaN")
}

operations! {
    methods of Simd[Element], |b, scope: Scope| {
        /// The lesser of each pair of lanes. A NaN is ignored, and of two zeros the result is `other`'s.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = f32x4::from_array([-4.0, 0.25, f32::NAN, 9.0]);
        /// assert_eq!(v.min(4.0).abs().sqrt().to_array(), [2.0, 0.5, 2.0, 2.0]);
        /// ```
        fn min[O: Operand<T, N>](v, other: O) -> Simd<T, N>
            => if const { O::UNIFORM } { v.min_with_splat(other.spread(b)) } else { v.min(other.spread(b)) };
        /// The greater of each pair of lanes. A NaN is ignored, and of two zeros the result is `other`'s.
        fn max[O: Operand<T, N>](v, other: O) -> Simd<T, N>
            => if const { O::UNIFORM } { v.max_with_splat(other.spread(b)) } else { v.max(other.spread(b)) };
        /// The magnitudes. The least signed integer stays as it is.
        fn abs(v) -> Simd<T, N> => v.abs();
        /// The signs, as the primitive's `signum` gives them.
        fn signum(v) -> Simd<T, N> => if const { T::FLOAT || T::SIGNED } { v.signum() } else { v.min(v.like_raw(1)) };
        /// The values halfway between the lanes, without overflow. Integers round towards zero.
        fn midpoint(v, other: impl Operand<T, N>) -> Simd<T, N> => v.midpoint(other.spread(b));

        /// The lanes that equal `other`'s.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = i32x4::iota();
        /// assert_eq!(v.simd_eq(v * v).to_array(), [true, true, false, false]);
        /// assert_eq!(v.simd_gt(1).to_bitmask(), 0b1100);
        /// ```
        fn simd_eq(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_eq(other.spread(b)).resize();
        /// The lanes that differ from `other`'s, NaNs included.
        fn simd_ne(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_ne(other.spread(b)).resize();
        /// The lanes that are less than `other`'s.
        fn simd_lt(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_lt(other.spread(b)).resize();
        /// The lanes that are at most `other`'s.
        fn simd_le(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_le(other.spread(b)).resize();
        /// The lanes that are greater than `other`'s.
        fn simd_gt(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_gt(other.spread(b)).resize();
        /// The lanes that are at least `other`'s.
        fn simd_ge(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_ge(other.spread(b)).resize();
    }
}

operations! {
    methods of Simd[Element], |b, scope: Covers<N>| {
        /// Each lane moved into the range from `min` to `max`. A NaN stays NaN.
        ///
        /// # Panics
        /// If a lane of `min` is greater than that of `max`, or either is NaN.
        #[track_caller]
        fn clamp(v, min: impl Operand<T, N>, max: impl Operand<T, N>) -> Simd<T, N> => {
            let (min, max) = (min.spread(b), max.spread(b));
            if (scope.active::<_, T>(b) & !min.simd_le(max)).any() {
                bounds_disordered();
            }
            v.clamp(min, max)
        };
        /// The quotients that leave remainders that are not negative. It panics where `/` does.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = i32x2::from_array([7, -7]);
        /// assert_eq!((v.div_euclid(4).to_array(), v.rem_euclid(4).to_array()), ([1, -2], [3, 1]));
        /// ```
        #[track_caller]
        fn div_euclid(v, other: impl Operand<T, N>) -> Simd<T, N> => divide_euclid::<false, _, T, N, _>(scope, v, other);
        /// The remainders of [`div_euclid`](Self::div_euclid). It panics where `%` does.
        #[track_caller]
        fn rem_euclid(v, other: impl Operand<T, N>) -> Simd<T, N>
            => divide::<true, false, _, T, N, _>(scope, v, other).euclid_remainders(other.spread(b));
    }
}

operations! {
    methods of Simd[Int], |b, scope: Covers<N>| {
        /// As `/`, but `MIN / -1` is `MIN`.
        #[track_caller]
        fn wrapping_div(v, other: impl Operand<T, N>) -> Simd<T, N>
            => divide::<false, true, _, T, N, _>(scope, v, other);
        /// As `%`, but `MIN % -1` is 0.
        #[track_caller]
        fn wrapping_rem(v, other: impl Operand<T, N>) -> Simd<T, N>
            => divide::<true, true, _, T, N, _>(scope, v, other);
        /// As [`div_euclid`](Self::div_euclid), but `MIN` by -1 gives `MIN`.
        #[track_caller]
        fn wrapping_div_euclid(v, other: impl Operand<T, N>) -> Simd<T, N>
            => divide_euclid::<true, _, T, N, _>(scope, v, other);
        /// As [`rem_euclid`](Self::rem_euclid), but `MIN` by -1 gives 0.
        #[track_caller]
        fn wrapping_rem_euclid(v, other: impl Operand<T, N>) -> Simd<T, N>
            => divide::<true, true, _, T, N, _>(scope, v, other).euclid_remainders(other.spread(b));
    }
}

operations! {
    methods of Simd[Int], |b, scope: Scope| {
        /// The lanes that are whole multiples of `other`'s. Only zero is one of zero.
        fn is_multiple_of[O: Operand<T, N>](v, other: O) -> Mask<T::Signed, N> => {
            let other = other.spread(b);
            if const { O::UNIFORM } { v.is_multiple_by(other.lane(0)) } else { (v % other).shows_multiple(v, other) }.resize()
        };
        /// The same as `<<`.
        fn wrapping_shl[K: Counts<N>](v, counts: K) -> Simd<T, N> => counted!(v.shl_by or shl_each(counts, K));
        /// The same as `>>`.
        fn wrapping_shr[K: Counts<N>](v, counts: K) -> Simd<T, N> => counted!(v.shr_by or shr_each(counts, K));
        /// The powers, which wrap.
        fn pow(v, exponent: u32) -> Simd<T, N> => v.pow_by(exponent);
        /// The same as [`pow`](Self::pow).
        fn wrapping_pow(v, exponent: u32) -> Simd<T, N> => v.pow_by(exponent);
        /// The upper half of each double-width product.
        fn mul_high(v, other: impl Operand<T, N>) -> Simd<T, N> => v.mul_high(other.spread(b));
        /// Each lane's bits rotated left, by one count or by a vector of them.
        fn rotate_left[K: Counts<N>](v, counts: K) -> Simd<T, N>
            => counted!(v.rotate_left_by or rotate_left_each(counts, K));
        /// Each lane's bits rotated right, by one count or by a vector of them.
        fn rotate_right[K: Counts<N>](v, counts: K) -> Simd<T, N>
            => counted!(v.rotate_right_by or rotate_right_each(counts, K));
    }
}

operations! {
    functions of Simd[Int], |b, scope: Scope| {
        /// The inverse of [`to_be`](Self::to_be).
        fn from_be(lanes: Simd<T, N>) => lanes.on(b).to_be();
        /// The inverse of [`to_le`](Self::to_le).
        fn from_le(lanes: Simd<T, N>) => lanes.on(b).to_le();
    }
}

operations! {
    functions of Simd[Float], |b, scope: Scope| {
        /// The floats with these bits.
        fn from_bits(bits: Simd<T::Unsigned, N>) => bits.on(b).retype::<T>();
    }
}

operations! {
    methods of Simd[Float], |b, scope: Scope| {
        /// -1, 0 or 1 in each lane: the primitive's `total_cmp`, as an integer.
        fn total_cmp(v, other: impl Operand<T, N>) -> Simd<T::Signed, N> => {
            let other = other.spread(b);
            v.total_lt(other).to_vector().retype::<T::Signed>() - other.total_lt(v).to_vector().retype()
        };
        /// The whole powers, by squaring from the exponent's lowest bit up, with the reciprocal of a negative one last.
        fn powi[E: Operand<i32, N>](v, exponent: E) -> Simd<T, N>
            => if const { E::UNIFORM } { v.powi_by(exponent.spread(b).lane(0)) } else { v.pow(exponent.spread(b)) };
    }
}
