//! The WebAssembly back end. It uses no relaxed instruction, so every engine gives the same bits.

use super::derived;
use super::{Backend, portable, rounding, sealed};
use crate::lane::{Lane, kind::*};
use core::arch::wasm32::*;

/// The token of `simd128`.
#[derive(Clone, Copy)]
pub struct Simd128(());

impl Simd128 {
    /// # Safety
    /// None: a module with these instructions does not load in an engine that lacks them.
    #[inline(always)]
    pub(crate) const unsafe fn assume() -> Self {
        Self(())
    }

    inlined! {
        /// Widens the first half of the lanes, which are `bytes` wide, to twice that.
        fn double<T: Lane>(self, a: v128, bytes: usize) -> v128 {
            match bytes {
                1 if T::SIGNED => i16x8_extend_low_i8x16(a),
                1 => u16x8_extend_low_u8x16(a),
                2 if T::SIGNED => i32x4_extend_low_i16x8(a),
                2 => u32x4_extend_low_u16x8(a),
                _ if T::SIGNED => i64x2_extend_low_i32x4(a),
                _ => u64x2_extend_low_u32x4(a),
            }
        }

        /// Sums neighbouring bytes into lanes of `T`'s size.
        fn sum_bytes<T: Lane>(self, mut a: v128) -> v128 {
            if T::BYTES >= 2 {
                a = u16x8_extadd_pairwise_u8x16(a);
            }
            if T::BYTES >= 4 {
                a = u32x4_extadd_pairwise_u16x8(a);
            }
            if T::BYTES == 8 { u64x2_shr(u64x2_add(a, u64x2_shl(a, 32)), 32) } else { a }
        }

        /// The low half of each 64-bit lane, in the first two 32-bit lanes.
        fn low_words(self, a: v128) -> v128 {
            u32x4_shuffle::<0, 2, 0, 2>(a, a)
        }
    }
}

/// Defines primitives by the instruction for each lane type, and what stands in for the others.
macro_rules! by_kind {
    ($($name:ident $arguments:tt: $($($kind:ident)|+ => $instruction:ident,)* _ => $other:expr;)*) => {$(
        by_kind!(@one $name $arguments $arguments: $($($kind)|+ => $instruction,)* _ => $other);
    )*};
    (@one $name:ident ($b:ident, $($argument:ident),*) $all:tt: $($($kind:ident)|+ => $instruction:ident,)* _ => $other:expr) => {
        inlined! {
            #[allow(unused_variables, reason = "only some fall back on other primitives")]
            fn $name<T: Lane>(self, $($argument: v128),*) -> v128 {
                let $b = self;
                match T::KIND {
                    $($($kind)|+ => by_kind!(@call $instruction $all),)*
                    _ => $other,
                }
            }
        }
    };
    (@call $instruction:ident ($b:ident, $($argument:ident),*)) => { $instruction($($argument),*) };
}

impl sealed::Sealed for Simd128 {}

impl Backend for Simd128 {
    type Reg = v128;
    type Half = Self;
    type Block = Self;

    const OPAQUE_MOVES: bool = false;

    by_kind! {
        add(b, x, y): F32 => f32x4_add, F64 => f64x2_add, U8 | I8 => u8x16_add, U16 | I16 => u16x8_add,
            U32 | I32 => u32x4_add, _ => u64x2_add(x, y);
        sub(b, x, y): F32 => f32x4_sub, F64 => f64x2_sub, U8 | I8 => u8x16_sub, U16 | I16 => u16x8_sub,
            U32 | I32 => u32x4_sub, _ => u64x2_sub(x, y);
        mul(b, x, y): F32 => f32x4_mul, F64 => f64x2_mul, U16 | I16 => u16x8_mul, U32 | I32 => u32x4_mul,
            U64 | I64 => u64x2_mul, _ => derived::mul_bytes(b, x, y);
        div(b, x, y): F32 => f32x4_div, _ => f64x2_div(x, y);
        sqrt(b, x): F32 => f32x4_sqrt, _ => f64x2_sqrt(x);
        negate(b, x): F32 => f32x4_neg, _ => f64x2_neg(x);
        min(b, x, y): U8 => u8x16_min, I8 => i8x16_min, U16 => u16x8_min, I16 => i16x8_min, U32 => u32x4_min,
            I32 => i32x4_min, _ => derived::min::<Self, T>(b, x, y);
        max(b, x, y): U8 => u8x16_max, I8 => i8x16_max, U16 => u16x8_max, I16 => i16x8_max, U32 => u32x4_max,
            I32 => i32x4_max, _ => derived::max::<Self, T>(b, x, y);
        // These give their first operand unless the second beats it.
        lesser(b, x, y): _ => if T::KIND == F32 { f32x4_pmin(y, x) } else { f64x2_pmin(y, x) };
        greater(b, x, y): _ => if T::KIND == F32 { f32x4_pmax(y, x) } else { f64x2_pmax(y, x) };
        abs(b, x): I8 => i8x16_abs, I16 => i16x8_abs, I32 => i32x4_abs, I64 => i64x2_abs, F32 => f32x4_abs,
            F64 => f64x2_abs, _ => x;
        saturating_add(b, x, y): U8 => u8x16_add_sat, I8 => i8x16_add_sat, U16 => u16x8_add_sat, I16 => i16x8_add_sat,
            _ => derived::saturating_add::<Self, T>(b, x, y);
        saturating_sub(b, x, y): U8 => u8x16_sub_sat, I8 => i8x16_sub_sat, U16 => u16x8_sub_sat, I16 => i16x8_sub_sat,
            _ => derived::saturating_sub::<Self, T>(b, x, y);
        abs_diff(b, x, y): _ => derived::abs_diff::<Self, T>(b, x, y);
        mul_add(b, x, y, z): _ => derived::mul_add::<Self, T>(b, x, y, z);
        eq(b, x, y): F32 => f32x4_eq, F64 => f64x2_eq, U8 | I8 => u8x16_eq, U16 | I16 => u16x8_eq,
            U32 | I32 => u32x4_eq, _ => u64x2_eq(x, y);
        lt(b, x, y): F32 => f32x4_lt, F64 => f64x2_lt, U8 => u8x16_lt, I8 => i8x16_lt, U16 => u16x8_lt, I16 => i16x8_lt,
            U32 => u32x4_lt, I32 => i32x4_lt, I64 => i64x2_lt,
            _ => i64x2_lt(v128_xor(x, i64x2_splat(i64::MIN)), v128_xor(y, i64x2_splat(i64::MIN)));
        le(b, x, y): F32 => f32x4_le, F64 => f64x2_le, U8 => u8x16_le, I8 => i8x16_le, U16 => u16x8_le, I16 => i16x8_le,
            U32 => u32x4_le, I32 => i32x4_le, I64 => i64x2_le, _ => v128_not(b.lt::<T>(y, x));
        select(b, mask, then, otherwise): _ => v128_bitselect(then, otherwise, mask);
        shl_each(b, x, counts): _ => derived::shift_each::<Self, T, true>(b, x, counts);
        shr_each(b, x, counts): _ => derived::shift_each::<Self, T, false>(b, x, counts);
        count_ones(b, x): _ => b.sum_bytes::<T>(u8x16_popcnt(x));
        leading_zeros(b, x): _ => derived::leading_zeros::<Self, T>(b, x);
        to_float(b, x): U32 => f32x4_convert_u32x4, I32 => f32x4_convert_i32x4, _ => derived::to_float::<Self, T>(b, x);
        // Only scalar instructions convert to 64-bit integers.
        to_int(b, x): U32 => u32x4_trunc_sat_f32x4, I32 => i32x4_trunc_sat_f32x4,
            _ => portable::build(b, |k| portable::lane::<f64, _>(&x, k).lane_cast::<T>());
        to_int_in_range(b, x): F32 => i32x4_trunc_sat_f32x4, _ => derived::f64_to_int_in_range(b, x);
    }

    inlined! {
        fn half(self) -> Self {
            self
        }

        fn block(self) -> Self {
            self
        }

        fn splat<T: Lane>(self, value: T) -> v128 {
            match T::KIND {
                F32 => f32x4_splat(value.lane_cast()),
                F64 => f64x2_splat(value.lane_cast()),
                U8 | I8 => u8x16_splat(value.lane_cast()),
                U16 | I16 => u16x8_splat(value.lane_cast()),
                U32 | I32 => u32x4_splat(value.lane_cast()),
                _ => u64x2_splat(value.lane_cast()),
            }
        }

        fn and(self, a: v128, b: v128) -> v128 {
            v128_and(a, b)
        }

        fn or(self, a: v128, b: v128) -> v128 {
            v128_or(a, b)
        }

        fn xor(self, a: v128, b: v128) -> v128 {
            v128_xor(a, b)
        }

        fn shl<T: Lane>(self, a: v128, count: u32) -> v128 {
            match T::BYTES {
                1 => u8x16_shl(a, count),
                2 => u16x8_shl(a, count),
                4 => u32x4_shl(a, count),
                _ => u64x2_shl(a, count),
            }
        }

        fn shr<T: Lane>(self, a: v128, count: u32) -> v128 {
            match T::KIND {
                U8 => u8x16_shr(a, count),
                I8 => i8x16_shr(a, count),
                U16 => u16x8_shr(a, count),
                I16 => i16x8_shr(a, count),
                U32 | F32 => u32x4_shr(a, count),
                I32 => i32x4_shr(a, count),
                I64 => i64x2_shr(a, count),
                _ => u64x2_shr(a, count),
            }
        }

        fn mul_high<T: Lane>(self, a: v128, b: v128) -> v128 {
            let (low, high) = match T::KIND {
                U16 => (u32x4_extmul_low_u16x8(a, b), u32x4_extmul_high_u16x8(a, b)),
                I16 => (i32x4_extmul_low_i16x8(a, b), i32x4_extmul_high_i16x8(a, b)),
                U32 => (u64x2_extmul_low_u32x4(a, b), u64x2_extmul_high_u32x4(a, b)),
                I32 => (i64x2_extmul_low_i32x4(a, b), i64x2_extmul_high_i32x4(a, b)),
                _ => return derived::mul_high::<Self, T>(self, a, b),
            };
            match T::BYTES {
                2 => u16x8_shuffle::<1, 3, 5, 7, 9, 11, 13, 15>(low, high),
                _ => u32x4_shuffle::<1, 3, 5, 7>(low, high),
            }
        }

        fn mul_low_words(self, a: v128, b: v128) -> v128 {
            u64x2_extmul_low_u32x4(self.low_words(a), self.low_words(b))
        }

        fn mul_signed_low_words(self, a: v128, b: v128) -> v128 {
            i64x2_extmul_low_i32x4(self.low_words(a), self.low_words(b))
        }

        fn mul_add_pairs(self, a: v128, b: v128) -> v128 {
            i32x4_dot_i16x8(a, b)
        }

        fn sad(self, a: v128, b: v128) -> v128 {
            self.sum_bytes::<u64>(self.abs_diff::<u8>(a, b))
        }

        fn round<T: Lane, const MODE: u8>(self, a: v128) -> v128 {
            macro_rules! round {
                ($f32:ident, $f64:ident) => {
                    if T::BYTES == 4 { $f32(a) } else { $f64(a) }
                };
            }
            match MODE {
                rounding::TIES_EVEN => round!(f32x4_nearest, f64x2_nearest),
                rounding::FLOOR => round!(f32x4_floor, f64x2_floor),
                rounding::CEIL => round!(f32x4_ceil, f64x2_ceil),
                rounding::TRUNC => round!(f32x4_trunc, f64x2_trunc),
                _ => derived::round_ties_away::<Self, T>(self, a),
            }
        }

        fn to_bits<T: Lane>(self, mask: v128) -> u64 {
            match T::BYTES {
                1 => u8x16_bitmask(mask) as u64,
                2 => u16x8_bitmask(mask) as u64,
                4 => u32x4_bitmask(mask) as u64,
                _ => u64x2_bitmask(mask) as u64,
            }
        }

        fn from_bits<T: Lane>(self, bits: u64) -> v128 {
            derived::from_bits::<Self, T>(self, bits)
        }

        fn any<T: Lane>(self, mask: v128) -> bool {
            v128_any_true(mask)
        }

        fn widen<T: Lane, U: Lane>(self, mut a: v128) -> v128 {
            if U::FLOAT {
                return if T::FLOAT { f64x2_promote_low_f32x4(a) } else { f64x2_convert_low_i32x4(a) };
            }
            let mut bytes = T::BYTES;
            while bytes < U::BYTES {
                a = self.double::<T>(a, bytes);
                bytes *= 2;
            }
            a
        }

        fn narrow<T: Lane>(self, a: v128, b: v128) -> v128 {
            match T::KIND {
                F64 => u64x2_shuffle::<0, 2>(f32x4_demote_f64x2_zero(a), f32x4_demote_f64x2_zero(b)),
                U64 | I64 => u32x4_shuffle::<0, 2, 4, 6>(a, b),
                _ => {
                    let low_half = self.splat_raw::<T>((1 << (T::WIDTH / 2)) - 1);
                    self.narrow_saturating::<T::Signed, false>(v128_and(a, low_half), v128_and(b, low_half))
                }
            }
        }

        fn narrow_saturating<T: Lane, const SIGNED: bool>(self, a: v128, b: v128) -> v128 {
            match T::BYTES {
                2 if SIGNED => i8x16_narrow_i16x8(a, b),
                2 => u8x16_narrow_i16x8(a, b),
                4 if SIGNED => i16x8_narrow_i32x4(a, b),
                4 => u16x8_narrow_i32x4(a, b),
                _ => derived::narrow_saturating::<Self, T, SIGNED>(self, a, b),
            }
        }

        fn shuffle_blocks(self, a: v128, indices: v128) -> v128 {
            u8x16_swizzle(a, indices)
        }

        // LLVM does not look into `swizzle`, but makes `shuffle` of moves of single lanes.
        fn shuffle_fixed<T: Lane>(self, a: v128, indices: &[u8; 64]) -> v128 {
            derived::move_lanes::<Self, T>(a, indices)
        }

        fn permute_words(self, a: v128, indices: v128) -> v128 {
            derived::permute_block_words(self, a, indices)
        }
    }
}
