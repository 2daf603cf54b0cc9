//! What codecs and quantised inference need: sums over groups of narrow lanes, and carry-less multiplication.

use super::count::Fills;
use super::operand::Operand;
use super::scope::{On, Scope};
use super::{Mask, Simd};
use crate::number::Int;

/// Holds for a 32-bit integer of which `N` lanes have the place of `M` lanes of `X` and of `Y`.
#[diagnostic::on_unimplemented(
    message = "{N} lanes of `{Self}` cannot sum the products of {M} lanes of `{X}` and `{Y}`",
    note = "the sums are `i32` or `u32`, and each takes four products of `u8` or `i8`, or two of `i16`"
)]
pub trait SumsProducts<X, Y, const N: usize, const M: usize> {}

macro_rules! products {
    ($($X:ty, $Y:ty: $Group:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const N: usize, const M: usize> SumsProducts<$X, $Y, N, M> for u32 where $Group: Fills<N, M> {}
    )*};
}
// A group has as many lanes as that type has bytes.
products!(u8, u8: u32; u8, i8: u32; i8, u8: u32; i8, i8: u32; i16, i16: u16;);

/// Holds for `u64`.
#[diagnostic::on_unimplemented(message = "carry-less multiplication takes lanes of `u64`, not `{Self}`")]
pub trait Polynomial {}

#[diagnostic::do_not_recommend]
impl Polynomial for u64 {}

operations! {
    methods of Simd[Int], |b, scope: Scope| {
        /// Adds to each 32-bit lane the products of a group of neighbouring lanes of `x` and `y`: four of `u8` or `i8`,
        /// in any mix, or two of `i16`. The products are exact, and the sums wrap.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(i32x2::splat(1).add_products(u8x8::iota(), i8x8::splat(-100)).to_array(), [-599, -2199]);
        /// assert_eq!(i32x2::splat(0).add_products(i16x4::iota(), i16x4::iota()).to_array(), [1, 13]);
        /// ```
        fn add_products[X: Int, Y: Int, const M: usize](v, x: Simd<X, M>, y: Simd<Y, M>) -> Simd<T, N>
            where [T::Unsigned: SumsProducts<X, Y, N, M>] => v.add_products(x.on(b), y.on(b));
        /// In each pair of `u64` lanes, the 128-bit carry-less product of the even lanes, with its low half first.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = u64x2::from_array([0b11, 1 << 63]);
        /// assert_eq!(v.clmul_even(0b11).to_array(), [0b101, 0]);
        /// assert_eq!(v.clmul_odd(0b11).to_array(), [1 << 63, 1]);
        /// ```
        fn clmul_even(v, other: impl Operand<T, N>) -> Simd<T, N> where [T: Polynomial] => v.clmul::<false>(other.spread(b));
        /// As [`clmul_even`](Self::clmul_even), of the odd lanes. A last lane with no partner gives zero.
        fn clmul_odd(v, other: impl Operand<T, N>) -> Simd<T, N> where [T: Polynomial] => v.clmul::<true>(other.spread(b));
    }
}

operations! {
    methods of Mask[Int], |b, scope: Scope| {
        /// Each lane is set if an odd number are, up to and with it. Of the quotes in a text, this gives the strings.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(mask8x8::from_bitmask(0b0100_1001).prefix_xor().to_bitmask(), 0b1100_0111);
        /// ```
        fn prefix_xor(mask) -> Mask<T, N> => mask.prefix_xor();
    }
}
