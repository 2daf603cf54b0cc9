//! The methods of floats that look at their representation, and their simple constants.

use super::{Mask, Vector};
use crate::backend::Backend;
use crate::lane::Lane;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    const LEAST_NORMAL: f64 = if T::BYTES == 4 { f32::MIN_POSITIVE as f64 } else { f64::MIN_POSITIVE };

    inlined! {
        pub fn is_nan(self) -> Mask<B, T, N> {
            self.simd_ne(self)
        }

        pub fn is_finite(self) -> Mask<B, T, N> {
            self.abs().simd_lt(self.like(f64::INFINITY))
        }

        pub fn is_infinite(self) -> Mask<B, T, N> {
            self.abs().simd_eq(self.like(f64::INFINITY))
        }

        pub fn is_normal(self) -> Mask<B, T, N> {
            self.is_finite() & self.abs().simd_ge(self.like(Self::LEAST_NORMAL))
        }

        pub fn is_subnormal(self) -> Mask<B, T, N> {
            self.simd_ne(self.like(0.0)) & self.abs().simd_lt(self.like(Self::LEAST_NORMAL))
        }

        /// Whether the top bit is set.
        pub fn is_sign_negative(self) -> Mask<B, T, N> {
            self.retype::<T::Signed>().simd_lt(Vector::zero(self.backend)).resize()
        }

        pub fn is_sign_positive(self) -> Mask<B, T, N> {
            !self.is_sign_negative()
        }

        /// Whether `total_cmp` gives `Less`.
        pub fn total_lt(self, other: Self) -> Mask<B, T, N> {
            self.rank().simd_lt(other.rank()).resize()
        }

        fn rank(self) -> Vector<B, T::Signed, N> {
            let bits = self.retype::<T::Signed>();
            bits ^ bits.sign_fill().logical_shr_by(1)
        }

        pub fn next_up(self) -> Self {
            // Both zeros step up from +0.
            let bits = self.simd_ne(self.like(0.0)).keep(self).retype::<T::Signed>();
            self.simd_lt(self.like(f64::INFINITY)).select((bits + (bits.sign_fill() | bits.like_raw(1))).retype(), self)
        }

        pub fn next_down(self) -> Self {
            -(-self).next_up()
        }

        pub fn abs_sub(self, other: Self) -> Self {
            (!self.simd_le(other)).keep(self - other)
        }

        pub fn to_degrees(self) -> Self {
            self * self.like(if T::BYTES == 4 { 1f32.to_degrees() as f64 } else { 1f64.to_degrees() })
        }

        pub fn to_radians(self) -> Self {
            self * self.like(if T::BYTES == 4 { 1f32.to_radians() as f64 } else { 1f64.to_radians() })
        }
    }
}
