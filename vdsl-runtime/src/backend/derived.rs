//! Primitives built from other primitives, for the lane types that an instruction set leaves out.
//! They assume little-endian lanes, as every SIMD back end has.

#![allow(dead_code, reason = "each instruction set has other gaps")]

use super::{Backend, portable, reinterpret, rounding};
use crate::lane::{Lane, kind::*};

/// For each set of eight lanes, a byte for each lane of the result: the lane that it comes from.
/// They are constants so that a kernel reaches them directly, and not through its crate's table of imports.
pub const COMPRESS: &[u64; 256] = &permutations(true);
const EXPAND: &[u64; 256] = &permutations(false);

const fn permutations(compress: bool) -> [u64; 256] {
    let mut table = [0; 256];
    let mut bits = 0;
    while bits < 256 {
        let (mut lane, mut rank) = (0, 0);
        while lane < 8 {
            if bits >> lane & 1 == 1 {
                table[bits] |= if compress { lane << (8 * rank) } else { rank << (8 * lane) };
                rank += 1;
            }
            lane += 1;
        }
        bits += 1;
    }
    table
}

/// For each set of the lanes in one block, which are at most four, the whole shuffle.
const fn block_shuffles(lane_bytes: usize, permutations: &[u64; 256]) -> [[u8; 16]; 16] {
    let mut table = [[0; 16]; 16];
    let mut k = 0;
    while k < 16 * 16 {
        let (bits, byte) = (k / 16, k % 16);
        let lane = (permutations[bits] >> (8 * (byte / lane_bytes))) as u8 as usize;
        table[bits][byte] = (lane * lane_bytes + byte % lane_bytes) as u8 % 16;
        k += 1;
    }
    table
}

/// A register's bytes, from an expression in the byte's number. rustc works them out again for each set of generic arguments
/// that they may depend on: none, with `<T>` the size of that lane, or with `<_>` all.
macro_rules! bytes {
    (|$k:ident| $byte:expr) => {{
    const BYTES: &[u8; 64] = $crate::backend::derived::bytes!(<_> |$k| $byte);
        BYTES
    }};
    (<$T:ident> |$k:ident| $byte:expr) => {{
        struct Of<$T>($T);
        impl<$T: $crate::lane::Lane> Of<$T> {
            const BYTES: &[u8; 64] = $crate::backend::derived::bytes!(<_> |$k| $byte);
        }
        Of::<$T::Unsigned>::BYTES
    }};
    (<_> |$k:ident| $byte:expr) => {
        &const {
            let (mut bytes, mut $k) = ([0u8; 64], 0usize);
            while $k < 64 {
                bytes[$k] = $byte as u8;
                $k += 1;
            }
            bytes
        }
    };
}
pub(crate) use bytes;

inlined! {
    /// Compresses, or else expands.
    pub fn permute_by_table<B: Backend, T: Lane, const COMPRESSES: bool>(b: B, a: B::Reg, bits: u64) -> B::Reg {
        if const { B::BYTES == 16 && T::BYTES >= 4 } {
            let table = const { &block_shuffles(T::BYTES.next_multiple_of(4), if COMPRESSES { COMPRESS } else { EXPAND }) };
            // SAFETY: registers are plain bytes.
            return b.shuffle_blocks(a, unsafe { reinterpret(table[bits as usize % 16]) });
        }
        let table = if COMPRESSES { COMPRESS } else { EXPAND };
        // SAFETY: registers are plain bytes.
        let lanes: B::Reg = unsafe { reinterpret(table[bits as u8 as usize]) };
        if const { B::BYTES > 16 && T::BYTES == 4 } {
            b.permute_words(a, b.widen::<u8, u32>(lanes))
        } else if const { B::BYTES > 16 } {
            let words = b.widen::<u8, u32>(b.shuffle_blocks(lanes, b.constant(bytes!(|k| k % 16 / 2))));
            b.permute_words(a, b.add::<u32>(b.add::<u32>(words, words), b.splat(1u64 << 32)))
        } else if const { T::BYTES == 1 } {
            b.shuffle_blocks(a, lanes)
        } else {
            let first_bytes = b.shl::<u16>(lanes, T::BYTES.ilog2());
            let spread = b.shuffle_blocks(first_bytes, b.constant(bytes!(<T> |k| k % 16 / T::BYTES)));
            b.shuffle_blocks(a, b.or(spread, b.constant(bytes!(<T> |k| k % T::BYTES))))
        }
    }

    /// See [`Backend::shuffle_fixed`]. For registers of one block.
    pub fn move_lanes<B: Backend, T: Lane>(a: B::Reg, indices: &[u8; 64]) -> B::Reg {
        macro_rules! moved {
            ($Lane:ty: $($k:literal)*) => {{
                // SAFETY: registers are plain bytes.
                unsafe {
                    let lanes: [$Lane; 16 / size_of::<$Lane>()] = reinterpret(a);
                    reinterpret([$(lanes[indices[$k * size_of::<$Lane>()] as usize % 16 / size_of::<$Lane>()]),*])
                }
            }};
        }
        match T::BYTES {
            1 => moved!(u8: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
            2 => moved!(u16: 0 1 2 3 4 5 6 7),
            4 => moved!(u32: 0 1 2 3),
            _ => moved!(u64: 0 1),
        }
    }

    /// See [`Backend::permute_words`]. For registers of one block.
    pub fn permute_block_words<B: Backend>(b: B, a: B::Reg, indices: B::Reg) -> B::Reg {
        let first_bytes = b.mul::<u32>(indices, b.splat(0x0404_0404u32));
        b.shuffle_blocks(a, b.add::<u32>(first_bytes, b.splat(0x0302_0100u32)))
    }

    pub fn from_bits<B: Backend, T: Lane>(b: B, bits: u64) -> B::Reg {
        let own_bit = b.constant(bytes!(<T> |k| (1u64 << (k / T::BYTES % T::WIDTH as usize)) >> (8 * (k % T::BYTES))));
        let spread = if const { T::BYTES == 1 } {
            b.shuffle_blocks(b.splat(bits), b.constant(bytes!(|k| k / 8)))
        } else {
            b.splat_raw::<T>(bits)
        };
        b.eq::<T::Unsigned>(b.and(spread, own_bit), own_bit)
    }

    /// The mask of the lanes whose top bit is set.
    fn negative<B: Backend, T: Lane>(b: B, a: B::Reg) -> B::Reg {
        b.lt::<T::Signed>(a, b.zero())
    }

    pub fn min<B: Backend, T: Lane>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        if T::FLOAT { unless_nan::<B, T>(b, b.lesser::<T>(x, y), x, y) } else { b.select::<T>(b.lt::<T>(x, y), x, y) }
    }

    pub fn max<B: Backend, T: Lane>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        if T::FLOAT { unless_nan::<B, T>(b, b.greater::<T>(x, y), x, y) } else { b.select::<T>(b.lt::<T>(y, x), x, y) }
    }

    /// `result`, or `x` where `y` is NaN.
    fn unless_nan<B: Backend, T: Lane>(b: B, result: B::Reg, x: B::Reg, y: B::Reg) -> B::Reg {
        b.select::<T>(b.eq::<T>(y, y), result, x)
    }

    pub fn abs<B: Backend, T: Lane>(b: B, a: B::Reg) -> B::Reg {
        if T::FLOAT {
            b.and(a, b.splat_raw::<T>(!T::SIGN_BIT))
        } else if T::SIGNED {
            b.select::<T>(negative::<B, T>(b, a), b.sub::<T>(b.zero(), a), a)
        } else {
            a
        }
    }

    pub fn abs_diff<B: Backend, T: Lane>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        b.sub::<T>(b.max::<T>(x, y), b.min::<T>(x, y))
    }

    pub fn saturating_add<B: Backend, T: Lane>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        if T::SIGNED {
            let sum = b.add::<T>(x, y);
            saturate::<B, T>(b, sum, b.and(b.xor(sum, x), b.xor(sum, y)), x)
        } else {
            b.add::<T>(b.min::<T>(x, b.not(y)), y)
        }
    }

    pub fn saturating_sub<B: Backend, T: Lane>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        if T::SIGNED {
            let difference = b.sub::<T>(x, y);
            saturate::<B, T>(b, difference, b.and(b.xor(difference, x), b.xor(x, y)), x)
        } else {
            b.sub::<T>(b.max::<T>(x, y), y)
        }
    }

    /// `wrapped`, or the bound with the sign of `x` where the top bit of `overflowed` is set.
    fn saturate<B: Backend, T: Lane>(b: B, wrapped: B::Reg, overflowed: B::Reg, x: B::Reg) -> B::Reg {
        let bound = b.xor(negative::<B, T>(b, x), b.splat_raw::<T>(T::RAW_MAX));
        b.select::<T>(negative::<B, T>(b, overflowed), bound, wrapped)
    }

    pub fn mul_bytes<B: Backend>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        let even = b.and(b.mul::<u16>(x, y), b.splat(0x00FFu16));
        b.or(even, b.mul::<u16>(b.shr::<u16>(x, 8), b.and(y, b.splat(0xFF00u16))))
    }

    /// See [`Backend::add_byte_dots`]. The even bytes and the odd ones are each extended where they are.
    pub fn add_byte_dots<B: Backend, X: Lane, Y: Lane>(b: B, sums: B::Reg, x: B::Reg, y: B::Reg) -> B::Reg {
        let even = b.mul_add_pairs(byte_of_pairs::<B, X>(b, x, false), byte_of_pairs::<B, Y>(b, y, false));
        let odd = b.mul_add_pairs(byte_of_pairs::<B, X>(b, x, true), byte_of_pairs::<B, Y>(b, y, true));
        b.add::<i32>(sums, b.add::<i32>(even, odd))
    }

    /// The low or the high byte of each 16-bit lane, extended as a `T`.
    fn byte_of_pairs<B: Backend, T: Lane>(b: B, a: B::Reg, high: bool) -> B::Reg {
        match (T::SIGNED, high) {
            (true, true) => b.shr::<i16>(a, 8),
            (true, false) => b.shr::<i16>(b.shl::<i16>(a, 8), 8),
            (false, true) => b.shr::<u16>(a, 8),
            (false, false) => b.and(a, b.splat(0xFFu16)),
        }
    }

    pub fn mul_64<B: Backend>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        let cross = b.add::<u64>(b.mul_low_words(b.shr::<u64>(x, 32), y), b.mul_low_words(x, b.shr::<u64>(y, 32)));
        b.add::<u64>(b.mul_low_words(x, y), b.shl::<u64>(cross, 32))
    }

    pub fn mul_high<B: Backend, T: Lane>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        let unsigned = match T::BYTES {
            1 => {
                let low = b.splat(0x00FFu16);
                let even = b.mul::<u16>(b.and(x, low), b.and(y, low));
                let odd = b.mul::<u16>(b.shr::<u16>(x, 8), b.shr::<u16>(y, 8));
                b.or(b.shr::<u16>(even, 8), b.and(odd, b.not(low)))
            }
            4 => {
                let odd = b.mul_low_words(b.shr::<u64>(x, 32), b.shr::<u64>(y, 32));
                b.select::<u32>(b.splat(u32::MAX as u64), b.shr::<u64>(b.mul_low_words(x, y), 32), odd)
            }
            _ => {
                let (x_high, y_high) = (b.shr::<u64>(x, 32), b.shr::<u64>(y, 32));
                let first = b.add::<u64>(b.mul_low_words(x_high, y), b.shr::<u64>(b.mul_low_words(x, y), 32));
                // LLVM would recognise the whole, and make it a scalar product for each lane.
                let first = if B::BYTES > 16 { b.hide(first) } else { first };
                let second = b.add::<u64>(b.mul_low_words(x, y_high), b.and(first, b.splat(u32::MAX as u64)));
                let carries = b.add::<u64>(b.shr::<u64>(first, 32), b.shr::<u64>(second, 32));
                b.add::<u64>(b.mul_low_words(x_high, y_high), carries)
            }
        };
        if T::SIGNED {
            let excess = b.add::<T>(b.and(negative::<B, T>(b, x), y), b.and(negative::<B, T>(b, y), x));
            b.sub::<T>(unsigned, excess)
        } else {
            unsigned
        }
    }

    /// An arithmetic shift, from the logical shifts of the value and of the sign bit.
    pub fn extend_sign<B: Backend, T: Lane>(b: B, shifted: B::Reg, shifted_sign: B::Reg) -> B::Reg {
        b.sub::<T>(b.xor(shifted, shifted_sign), shifted_sign)
    }

    /// A shift by each lane's own count, as one fixed shift for each bit of the count.
    pub fn shift_each<B: Backend, T: Lane, const LEFT: bool>(b: B, mut a: B::Reg, counts: B::Reg) -> B::Reg {
        let mut bit = 0;
        while bit < T::WIDTH.ilog2() {
            let chosen = negative::<B, T>(b, b.shl::<T>(counts, T::WIDTH - 1 - bit));
            let shifted = if LEFT { b.shl::<T>(a, 1 << bit) } else { b.shr::<T>(a, 1 << bit) };
            a = b.select::<T>(chosen, shifted, a);
            bit += 1;
        }
        a
    }

    pub fn count_ones<B: Backend, T: Lane>(b: B, a: B::Reg) -> B::Reg {
        let table = b.constant(bytes!(|k| (k % 16).count_ones()));
        let low = b.shuffle_blocks(table, b.and(a, b.splat(15u8)));
        let in_bytes = b.add::<u8>(low, b.shuffle_blocks(table, b.shr::<u8>(a, 4)));
        match T::BYTES {
            1 => in_bytes,
            8 => b.sad(in_bytes, b.zero()),
            _ => {
                let in_pairs = b.shr::<u16>(b.add::<u16>(in_bytes, b.shl::<u16>(in_bytes, 8)), 8);
                if T::BYTES == 2 { in_pairs } else { b.mul_add_pairs(in_pairs, b.splat(1i16)) }
            }
        }
    }

    pub fn leading_zeros<B: Backend, T: Lane>(b: B, mut a: B::Reg) -> B::Reg {
        let mut count = 1;
        while count < T::WIDTH {
            a = b.or(a, b.shr::<T::Unsigned>(a, count));
            count *= 2;
        }
        b.count_ones::<T>(b.not(a))
    }

    pub fn round_ties_away<B: Backend, T: Lane>(b: B, a: B::Reg) -> B::Reg {
        // Adding exactly a half would carry the float just below a half up to one.
        let almost_half = b.splat_raw::<T>(T::lane_from_f32(0.5).to_raw() - 1);
        let toward_sign = b.or(b.and(a, b.splat_raw::<T>(T::SIGN_BIT)), almost_half);
        b.round::<T, { rounding::TRUNC }>(b.add::<T>(a, toward_sign))
    }

    /// For registers of one block, with no fused instruction. No wider float can stand in for one on `f64`.
    pub fn mul_add<B: Backend, T: Lane>(b: B, x: B::Reg, y: B::Reg, z: B::Reg) -> B::Reg {
        if T::KIND == F32 {
            let high = b.constant(bytes!(|k| k % 8 + 8));
            let (x_high, y_high) = (b.shuffle_blocks(x, high), b.shuffle_blocks(y, high));
            b.narrow::<f64>(mul_add_widened(b, x, y, z), mul_add_widened(b, x_high, y_high, b.shuffle_blocks(z, high)))
        } else {
            portable::build(b, |k| {
                portable::fused::<T>(portable::lane(&x, k), portable::lane(&y, k), portable::lane(&z, k))
            })
        }
    }

    /// A fused `f32` multiply-add on the first half of the lanes, as `f64`s that round to the right `f32`s. The
    /// product is exact in `f64`, and rounding the sum to odd keeps the second rounding from being wrong.
    fn mul_add_widened<B: Backend>(b: B, x: B::Reg, y: B::Reg, z: B::Reg) -> B::Reg {
        let product = b.mul::<f64>(b.widen::<f32, f64>(x), b.widen::<f32, f64>(y));
        let addend = b.widen::<f32, f64>(z);
        let sum = b.add::<f64>(product, addend);
        let from_addend = b.sub::<f64>(sum, product);
        let product_error = b.sub::<f64>(product, b.sub::<f64>(sum, from_addend));
        let error = b.add::<f64>(product_error, b.sub::<f64>(addend, from_addend));
        let inexact = b.and(b.lt::<f64>(b.zero(), b.abs::<f64>(error)), b.splat(1u64));
        let overshot = b.and(b.shr::<u64>(b.xor(sum, error), 63), inexact);
        b.or(b.sub::<u64>(sum, overshot), inexact)
    }

    pub fn narrow_saturating<B: Backend, T: Lane, const SIGNED: bool>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
        let greatest = (1 << (T::WIDTH / 2 - SIGNED as u32)) - 1;
        let (low, high) = (b.splat_raw::<T>(if SIGNED { !greatest } else { 0 }), b.splat_raw::<T>(greatest));
        b.narrow::<T>(b.min::<T>(b.max::<T>(x, low), high), b.min::<T>(b.max::<T>(y, low), high))
    }

    /// Converts the two halves of each lane exactly, so that their sum is the only rounding.
    pub fn to_float<B: Backend, T: Lane>(b: B, a: B::Reg) -> B::Reg {
        if T::KIND == U32 {
            let high = b.mul::<f32>(b.to_float::<i32>(b.shr::<u32>(a, 16)), b.splat(65536f32));
            b.add::<f32>(high, b.to_float::<i32>(b.and(a, b.splat(0xFFFFu32))))
        } else {
            // In these floats the low bits of the significand count in ones, and in units of 2^32.
            let (ones, units) = ((1u128 << 52) as f64, (1u128 << 84) as f64);
            let bias = if T::SIGNED { T::SIGN_BIT } else { 0 };
            let low = b.select::<u32>(b.splat(u32::MAX as u64), a, b.splat(ones));
            let high = b.xor(b.shr::<u64>(a, 32), b.splat(units.to_bits() | bias >> 32));
            b.add::<f64>(b.sub::<f64>(high, b.splat(units + bias as f64 + ones)), low)
        }
    }

    /// Truncates floats from -2^63 to 2^64 to integers, which wrap. The reverse of `to_float`: two sums hold the two
    /// halves in their low bits.
    pub fn f64_to_long<B: Backend>(b: B, a: B::Reg) -> B::Reg {
        let ones = (3u64 << 51) as f64;
        // The high half starts at what cancels the exponent of the low half's sum.
        let cancel = ((ones.to_bits() >> 32) as u32).wrapping_neg();
        let units = f64::from_bits(((3u128 << 83) as f64).to_bits() + cancel as u64);
        let whole = b.round::<f64, { rounding::TRUNC }>(a);
        let high = b.add::<f64>(whole, b.splat(units));
        let low = b.sub::<f64>(whole, b.sub::<f64>(high, b.splat(units + ones)));
        b.add::<u64>(b.shl::<u64>(high, 32), low)
    }

    /// See [`Backend::to_int_in_range`]. In the sum, the low bits of the significand count in ones.
    pub fn f64_to_int_in_range<B: Backend>(b: B, a: B::Reg) -> B::Reg {
        let offset = b.splat((3u64 << 51) as f64);
        b.sub::<u64>(b.add::<f64>(b.round::<f64, { rounding::TRUNC }>(a), offset), offset)
    }
}
