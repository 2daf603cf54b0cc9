//! Sums into lanes that are wider than their terms.

use super::Vector;
use super::fold::{Sum, fold_register};
use crate::backend::Backend;
use crate::lane::Lane;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// The sum of integer lanes, as the bits of a 64-bit integer with their signedness.
        pub(crate) fn sum_wide(self) -> u64 {
            match T::BYTES {
                1 => self.sad(self.like_raw(T::RAW_MIN)).wrapping_add(T::RAW_MIN.wrapping_mul(N as u64)),
                2 => self.cast::<i32>().sum_as::<i32>() as u64,
                _ => self.cast::<u64>().sum_as::<u64>(),
            }
        }

        /// The sum of the distances between integer lanes.
        pub(crate) fn sad(self, other: Self) -> u64 {
            if const { T::BYTES == 1 } {
                // The instruction reads bytes as unsigned, and flipping the sign bit keeps their distances.
                let sign = self.like_raw(T::RAW_MIN);
                fitted!(self.backend, N, |b| (self ^ sign).sad_on(b, other ^ sign))
            } else {
                self.abs_diff(other).retype::<T::Unsigned>().sum_wide()
            }
        }

        fn sad_on<C: Backend>(self, b: C, other: Self) -> u64 {
            let mut sums = b.zero();
            unrolled!(r < N.div_ceil(C::BYTES) => {
                sums = b.add::<u64>(sums, b.sad(self.register::<C>(r), other.register::<C>(r)))
            });
            fold_register::<Sum, C, u64>(b, sums, N.next_power_of_two().clamp(8, C::BYTES))
        }

        /// Lanes of bytes whose sum, read as `u64`s, is that of the absolute differences of `self` and `other`.
        /// They fill at least one `u64`.
        pub(crate) fn sad_lanes(self, other: Self) -> Self {
            registerwise!(T, (b, x = self, y = other) => b.sad(x, y))
        }

        /// Lanes of `i16` whose sum, read as `i32`s, is that of the products of `self` and `other`.
        pub(crate) fn product_pairs(self, other: Self) -> Self {
            registerwise!(T, (b, x = self, y = other) => b.mul_add_pairs(x, y))
        }

        /// Lanes of bytes whose sum, read as `u32`s, is that of the products of `self` and `weights`, which are below 64.
        pub(crate) fn small_dots(self, weights: Self) -> Self {
            registerwise!(T, (b, x = self, y = weights) => b.mul_add_pairs(b.mul_add_byte_pairs(x, y), b.splat(1i16)))
        }

        /// Adds the bytes of two vectors as lanes of the wider type `W`.
        pub(crate) fn add_as<W: Lane>(self, other: Self) -> Self {
            match W::BYTES {
                4 => registerwise!(T, (b, x = self, y = other) => b.add::<u32>(x, y)),
                _ => registerwise!(T, (b, x = self, y = other) => b.add::<u64>(x, y)),
            }
        }

        /// Adds `raw` to the bytes read as lanes of `u64`.
        pub(crate) fn add_raw_as_u64(self, raw: u64) -> Self {
            registerwise!(T, (b, x = self; raw: u64) => b.add::<u64>(x, b.splat(raw)))
        }

        /// The wrapping sum of the bytes read as lanes of the integer `W`, to which the padding adds nothing.
        pub(crate) fn sum_as<W: Lane>(self) -> W {
            fitted!(self.backend, N * T::BYTES, |b| self.sum_as_on::<_, W>(b))
        }

        fn sum_as_on<C: Backend, W: Lane>(self, b: C) -> W {
            let mut sum = self.register::<C>(0);
            unrolled!(r < (N * T::BYTES).div_ceil(C::BYTES) - 1 => sum = b.add::<W>(sum, self.register::<C>(r + 1)));
            fold_register::<Sum, C, W>(b, sum, (N * T::BYTES).next_power_of_two().min(C::BYTES))
        }
    }
}
