//! Integer arithmetic. The lane counts reach 16-, 32- and 64-byte registers: part of one, a whole one, and several.

use crate::table::*;
use vdsl::__private::Divisor;

table! {
    lanewise arithmetic for [
        u8(3 32 64), u16(3 16 64), u32(3 8 32), u64(1 4 16), usize(3),
        i8(3 32 64), i16(3 16 64), i32(3 8 32), i64(1 4 16), isize(3)
    ] |a, b, c, case, memory| {
        a + b => a.wrapping_add(b);
        a - b => a.wrapping_sub(b);
        a * b => a.wrapping_mul(b);
        -a => a.wrapping_neg();
        !a => !a;
        a & b => a & b;
        a | b => a | b;
        a ^ b => a ^ b;
        a.min(b) => a.min(b);
        a.max(b) => a.max(b);
        a.clamp(b.min(c), b.max(c)) => a.clamp(b.min(c), b.max(c));
        a.abs() => (a as i128).abs() as T;
        a.abs_diff(b) => a.abs_diff(b) as T;
        a.signum() => (a as i128).signum() as T;
        a.saturating_add(b) => a.saturating_add(b);
        a.saturating_sub(b) => a.saturating_sub(b);
        a.mul_high(b) => ((a as i128).wrapping_mul(b as i128) >> T::BITS) as T;
        a.midpoint(b) => a.midpoint(b);

        a.simd_eq(b) => ones(a == b);
        a.simd_ne(b) => ones(a != b);
        a.simd_lt(b) => ones(a < b);
        a.simd_le(b) => ones(a <= b);
        a.simd_gt(b) => ones(a > b);
        a.simd_ge(b) => ones(a >= b);
        a.simd_lt(b).select(c, a) => if a < b { c } else { a };
        a.is_sign_negative() => ones(a.leading_zeros() == 0);

        a.division_panics(b) => ones(a.checked_div(b).is_none());
        (!a.division_panics(b)).keep(a / b) => a.checked_div(b).unwrap_or(0);
        (!a.division_panics(b)).keep(a % b) => a.checked_rem(b).unwrap_or(0);
        a.div_by(Divisor::new(nonzero(case.shared))) => a.wrapping_div(nonzero(case.shared));
        a.rem_by(Divisor::new(nonzero(case.shared))) => a.wrapping_rem(nonzero(case.shared));

        a.shl_by(case.count()) => a.wrapping_shl(case.count());
        a.shr_by(case.count()) => a.wrapping_shr(case.count());
        a.shl_each(b) => a.wrapping_shl(b as u32);
        a.shr_each(b) => a.wrapping_shr(b as u32);
        a.rotate_right_by(case.count()) => a.rotate_right(case.count());
        a.rotate_left_each(b) => a.rotate_left(b as u32);
        a.count_ones() => a.count_ones();
        a.leading_zeros() => a.leading_zeros();
        a.trailing_zeros() => a.trailing_zeros();
        a.swap_bytes() => a.swap_bytes();
        a.reverse_bits() => a.reverse_bits();
    }
}

// Only registers with no larger operand divide through floats.
table! {
    lanewise small_longs for [u64(1 4 16), i64(3 8)] |a, b, c, case, memory| {
        a.shr_by(12) / (b.shr_by(12) | b.like_raw(1)) => (a >> 12) / (b >> 12 | 1);
        a.shr_by(12) % (b.shr_by(40) | b.like_raw(1)) => (a >> 12) % (b >> 40 | 1);
        (a.shr_by(40) * b.shr_by(40) - a.like_raw(1)) / b.shr_by(40).max(b.like_raw(1))
            => ((a >> 40) * (b >> 40) - 1) / (b >> 40).max(1);
    }
}

fn nonzero<T: Lane>(value: T) -> T {
    if value == T::default() { T::from_raw(1) } else { value }
}

// These only combine the operations above, so one lane count will do.
table! {
    lanewise combined for [u8(16), i16(16), u32(16), i64(5)] |a, b, c, case, memory| {
        a.rotate_left_by(case.count()) => a.rotate_left(case.count());
        a.rotate_right_each(b.cast::<u32>()) => a.rotate_right(b as u32);
        a.shl_each(b.cast::<i8>()) => a.wrapping_shl(b as u32);
        a.shr_each(b.cast::<u64>()) => a.wrapping_shr(b as u32);
        a.pow_by(case.count() % 70) => a.wrapping_pow(case.count() % 70);
        a.pow(b.cast::<u8>().cast::<u32>()) => a.wrapping_pow(b as u8 as u32);
    }
}

table! {
    lanewise truth for [bool(3 32 64)] |a, b, c, case, memory| {
        !a => !a;
        a & b => a & b;
        a | b => a | b;
        a ^ b => a ^ b;
        a.simd_eq(b) => ones(a == b);
        a.simd_lt(b) => ones(a < b);
        a.to_mask().select(b, c) => if a { b } else { c };
        a.to_mask().to_ones::<bool>() => a;
        a.cast::<i8>() => a as i8;
        a.cast::<u32>() => a as u32;
        a.cast::<i64>() => a as i64;
    }
}
