//! Signs, logarithms, roots and powers of two, of integers. A lane where Rust would panic gets some value.

use super::{Mask, Vector};
use crate::backend::Backend;
use crate::lane::Lane;

/// Comparisons with zero. `Ordering` is held as a sign.
macro_rules! signs {
    ($($name:ident = $comparison:ident;)*) => {
        inlined! {$(
            pub fn $name(self) -> Mask<B, T, N> {
                self.$comparison(self.like_raw(0))
            }
        )*}
    };
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    signs! {
        is_eq = simd_eq; is_ne = simd_ne; is_lt = simd_lt; is_le = simd_le; is_gt = simd_gt; is_ge = simd_ge;
        is_negative = simd_lt; is_positive = simd_gt;
    }

    inlined! {
        pub fn has_no_log(self) -> Mask<B, T, N> {
            if const { T::SIGNED } { self.simd_lt(self.like_raw(1)) } else { self.simd_eq(self.like_raw(0)) }
        }

        pub fn has_no_log_to(self, base: Self) -> Mask<B, T, N> {
            self.has_no_log() | base.simd_lt(self.like_raw(2))
        }

        /// In lanes of this type, as for the next two.
        pub fn ilog2(self) -> Self {
            self.like_raw(T::WIDTH as u64 - 1) - self.leading_zeros()
        }

        pub fn ilog10(self) -> Self {
            let mut log = self.like_raw(0);
            if const { T::BYTES < 8 } {
                looped!(k < T::RAW_MAX.ilog10() => log = self.simd_gt(self.like_raw(10u64.pow(k + 1) - 1)).increment(log));
                return log;
            }
            // Five digits at a time, and then one.
            let lanes = self.retype::<T::Unsigned>();
            let mut power = lanes.like_raw(1);
            looped!(k < 3 => {
                let next = lanes.like_raw(100_000u64.pow(k + 1));
                (power, log) = (next.simd_le(lanes).select(next, power), log + next.simd_le(lanes).keep(self.like_raw(5)));
            });
            looped!(k < 4 => {
                power = power.shl_by(3) + power.shl_by(1);
                log = power.simd_le(lanes).resize::<T>().increment(log);
            });
            log
        }

        pub fn ilog(self, base: Self) -> Self {
            let base = base.max(self.like_raw(2));
            let (limit, mut power, mut log) = (self / base, self.like_raw(1), self.like_raw(0));
            while power.simd_le(limit).any() {
                let grows = power.simd_le(limit);
                (power, log) = (grows.select(power * base, power), grows.increment(log));
            }
            log
        }

        /// A float with twice the root's bits gives it exactly. For 64 bits the root may be one too large.
        pub fn isqrt(self) -> Self {
            if const { T::BYTES <= 2 } {
                self.cast::<f32>().sqrt().to_int_in_range()
            } else if const { T::BYTES == 4 } {
                self.cast::<f64>().sqrt().to_int_in_range()
            } else {
                let root = self.cast::<f64>().sqrt();
                let root: Self = root.lesser(root.like(u32::MAX as f64)).to_int_in_range();
                root + self.simd_lt(root * root).to_vector()
            }
        }

        pub fn is_power_of_two(self) -> Mask<B, T, N> {
            (self & (self - self.like_raw(1))).simd_eq(self.like_raw(0)) & !self.has_no_log()
        }

        /// It wraps where there is none.
        pub fn next_power_of_two(self) -> Self {
            let mut ones = self.max(self.like_raw(1)) - self.like_raw(1);
            looped!(k < T::WIDTH.ilog2() => ones = ones | ones.logical_shr_by(1 << k));
            ones + self.like_raw(1)
        }
    }
}
