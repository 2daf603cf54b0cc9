//! Shifts, rotations and bit counts. Counts are taken modulo the lane's width.

use super::Vector;
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// `((self as W | (high as W) << 32) >> counts) as u32`, for a 64-bit integer `W` and counts below 32.
        pub fn funnel_as<W: Lane, H: Lane>(self, high: Vector<B, H, N>, counts: Vector<B, u32, N>) -> Vector<B, u32, N> {
            let mut high = high.cast_through::<W, u32>();
            if const { T::SIGNED || T::FLOAT || T::BYTES > 4 } {
                high = high | self.cast::<W>().shr_by(32).cast();
            }
            self.cast_through::<W, u32>().funnel(high, counts)
        }

        /// The low half of `high` and `self` side by side, shifted right by each lane's count, which is below their width.
        pub(crate) fn funnel(self, high: Self, counts: Self) -> Self {
            self.shr_each(counts) | high.shl_by(1).shl_each(counts ^ counts.like_raw(T::WIDTH as u64 - 1))
        }

        pub fn shl_by(self, count: u32) -> Self {
            let count = count & (T::WIDTH - 1);
            registerwise!(T, (b, x = self; count: u32) => b.shl::<T>(x, count))
        }

        /// Arithmetic for a signed integer, logical otherwise.
        pub fn shr_by(self, count: u32) -> Self {
            let count = count & (T::WIDTH - 1);
            registerwise!(T, (b, x = self; count: u32) => b.shr::<T>(x, count))
        }

        pub fn logical_shr_by(self, count: u32) -> Self {
            self.retype::<T::Unsigned>().shr_by(count).retype()
        }

        pub fn shl_each<C: Lane>(self, counts: Vector<B, C, N>) -> Self {
            let counts = counts.cast::<T>() & self.like_raw(T::WIDTH as u64 - 1);
            registerwise!(T, (b, x = self, counts = counts) => b.shl_each::<T>(x, counts))
        }

        pub fn shr_each<C: Lane>(self, counts: Vector<B, C, N>) -> Self {
            let counts = counts.cast::<T>() & self.like_raw(T::WIDTH as u64 - 1);
            registerwise!(T, (b, x = self, counts = counts) => b.shr_each::<T>(x, counts))
        }

        pub fn rotate_left_by(self, count: u32) -> Self {
            self.shl_by(count) | self.logical_shr_by(count.wrapping_neg())
        }

        pub fn rotate_right_by(self, count: u32) -> Self {
            self.rotate_left_by(count.wrapping_neg())
        }

        pub fn rotate_left_each<C: Lane>(self, counts: Vector<B, C, N>) -> Self {
            self.shl_each(counts) | self.retype::<T::Unsigned>().shr_each(-counts).retype()
        }

        pub fn rotate_right_each<C: Lane>(self, counts: Vector<B, C, N>) -> Self {
            self.rotate_left_each(-counts)
        }

        /// The count, in lanes of this type, as for the counts below.
        pub fn count_ones(self) -> Self {
            registerwise!(T, (b, x = self) => b.count_ones::<T>(x))
        }

        pub fn count_zeros(self) -> Self {
            (!self).count_ones()
        }

        pub fn leading_zeros(self) -> Self {
            registerwise!(T, (b, x = self) => b.leading_zeros::<T>(x))
        }

        pub fn trailing_zeros(self) -> Self {
            (!self & (self - self.like_raw(1))).count_ones()
        }

        pub fn leading_ones(self) -> Self {
            (!self).leading_zeros()
        }

        pub fn trailing_ones(self) -> Self {
            (!self).trailing_zeros()
        }

        pub fn swap_bytes(self) -> Self {
            if const { B::PORTABLE } {
                return lane_by_lane!(T, |x = self| T::from_raw(x.to_raw().swap_bytes() >> (64 - T::WIDTH)));
            }
            registerwise!(T, (b, x = self) => b.shuffle_blocks(x, b.constant(bytes!(<T> |k| (k % 16) ^ (T::BYTES - 1)))))
        }

        pub fn to_be(self) -> Self {
            if cfg!(target_endian = "big") { self } else { self.swap_bytes() }
        }

        pub fn to_le(self) -> Self {
            if cfg!(target_endian = "little") { self } else { self.swap_bytes() }
        }

        /// Byte `k` of each lane, counting from the least significant.
        pub fn byte(self, k: u32) -> Vector<B, u8, N> {
            self.retype::<T::Unsigned>().shr_by(8 * k).cast()
        }

        pub fn reverse_bits(self) -> Self {
            if const { B::PORTABLE } {
                return lane_by_lane!(T, |x = self| T::from_raw(x.to_raw().reverse_bits() >> (64 - T::WIDTH)));
            }
            registerwise!(T, (b, x = self.swap_bytes()) => {
                let low =
                    b.shuffle_blocks(b.constant(bytes!(|k| (k as u8 % 16).reverse_bits())), b.and(x, b.splat(15u8)));
                b.or(
                    low,
                    b.shuffle_blocks(b.constant(bytes!(|k| (k as u8 % 16).reverse_bits() >> 4)), b.shr::<u8>(x, 4)),
                )
            })
        }
    }
}
