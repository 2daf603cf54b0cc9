//! Conversions between `f32` and the bits of `f16` and `bf16`. They round to even, and keep what they can of a NaN's
//! payload as they make it quiet, which is what the hardware and the `half` crate do.

use super::{Vector, assemble};
use crate::backend::Backend;
use crate::lane::Lane;

const INFINITY: u64 = 0x7F80_0000;
const QUIET: u64 = 0x0040_0000;
/// The bits of the significand that `f32` has and `f16` lacks.
const DROPPED: u32 = 13;
/// The difference between the biases of their exponents, in `f32`'s field.
const BIAS: u64 = (127 - 15) << 23;
/// The least normal `f16`, as the bits of an `f32`.
const LEAST_NORMAL: u64 = BIAS + (1 << 23);

impl<B: Backend, const N: usize> Vector<B, f32, N> {
    inlined! {
        pub fn to_f16_bits(self) -> Vector<B, u16, N> {
            if const { B::CONVERTS_F16 } {
                return fitted!(self.backend, N * 2, |b| self.narrow_to_f16(b));
            }
            let (bits, half) = (self.abs().retype::<i32>(), self.like(0.5));
            let normal = (bits - bits.like_raw(BIAS)).rounded_shr(DROPPED).min(bits.like_raw(0x7C00));
            // The last place of one half is that of a subnormal.
            let subnormal = (self.abs() + half).retype() - half.retype();
            let nan = (bits.shr_by(DROPPED) & bits.like_raw(0x7FFF)) | bits.like_raw(QUIET >> DROPPED);
            let finite = bits.simd_lt(bits.like_raw(LEAST_NORMAL)).select(subnormal, normal);
            let magnitude = bits.like_raw(INFINITY).simd_lt(bits).select(nan, finite);
            (magnitude | (self.retype::<i32>() ^ bits).logical_shr_by(16)).cast_in_range()
        }

        pub fn to_bf16_bits(self) -> Vector<B, u16, N> {
            let bits = self.retype::<u32>();
            self.is_nan().select((bits | bits.like_raw(QUIET)).shr_by(16), bits.rounded_shr(16)).cast_in_range()
        }

        fn narrow_to_f16<C: Backend>(self, b: C) -> Vector<B, u16, N> {
            assemble!(self.backend, C, u16, |r| {
                let [low, high] = self.pair::<C>(r);
                b.narrow_to_f16(low, high)
            })
        }
    }
}

impl<B: Backend, const N: usize> Vector<B, u16, N> {
    inlined! {
        /// The lanes are the bits of `f16`s.
        pub fn f16_to_f32(self) -> Vector<B, f32, N> {
            if const { B::CONVERTS_F16 } {
                return fitted!(self.backend, N * 4, |b| self.widen_f16(b));
            }
            let bits = self.cast::<i32>();
            let moved = (bits & bits.like_raw(0x7FFF)).shl_by(DROPPED);
            // Taking the hidden bit away again leaves a subnormal's value, without a subnormal operand.
            let hidden = bits.like_raw(LEAST_NORMAL);
            let subnormal = (moved + hidden).retype::<f32>() - hidden.retype();
            let finite = moved.simd_lt(bits.like_raw(1 << 23)).select(subnormal.retype(), moved + bits.like_raw(BIAS));
            let endless = bits.like_raw((0x7C00 << DROPPED) - 1).simd_lt(moved).keep(bits.like_raw(INFINITY));
            let quiet = bits.like_raw(0x7C00 << DROPPED).simd_lt(moved).keep(bits.like_raw(QUIET));
            (finite | endless | quiet | (bits & bits.like_raw(0x8000)).shl_by(16)).retype()
        }

        /// The lanes are the bits of `bf16`s.
        pub fn bf16_to_f32(self) -> Vector<B, f32, N> {
            let floats = self.cast::<u32>().shl_by(16).retype::<f32>();
            floats | floats.is_nan().keep(floats.like_raw(QUIET))
        }

        fn widen_f16<C: Backend>(self, b: C) -> Vector<B, f32, N> {
            assemble!(self.backend, C, f32, |r| b.widen_f16(self.bytes_at::<C>(r * C::BYTES / 2, C::BYTES / 2)))
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// Rounds to even. The lanes must not overflow.
        fn rounded_shr(self, count: u32) -> Self {
            (self + self.like_raw((1 << (count - 1)) - 1) + (self.shr_by(count) & self.like_raw(1))).shr_by(count)
        }
    }
}
