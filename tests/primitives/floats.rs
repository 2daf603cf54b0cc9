//! Float arithmetic.

use crate::table::*;

table! {
    lanewise arithmetic for [f32(3 8 32), f64(1 4 16)] |a, b, c, case, memory| {
        a + b => a + b;
        a - b => a - b;
        a * b => a * b;
        a / b => a / b;
        a % b => a % b;
        -a => -a;
        a.abs() => a.abs();
        a.sqrt() => a.sqrt();
        a.recip() => a.recip();
        a.mul_add(b, c) => a.mul_add(b, c);
        a.signum() => a.signum();
        a.copysign(b) => a.copysign(b);
        a.midpoint(b) => a.midpoint(b);
        // Rust leaves open which zero wins, and some platforms let a signalling NaN through.
        a.min(b) => if a < b || b.is_nan() { a } else { b };
        a.max(b) => if a > b || b.is_nan() { a } else { b };
        a.min_with_splat(Vector::splat(a.backend(), case.shared)) => a.lane_min(case.shared);
        a.max_with_splat(Vector::splat(a.backend(), case.shared)) => a.lane_max(case.shared);
        a.clamp(a.like(-0.0), a.like(255.0)) => a.clamp(-0.0, 255.0);

        a.floor() => a.floor();
        a.ceil() => a.ceil();
        a.trunc() => a.trunc();
        a.round() => a.round();
        a.round_ties_even() => a.round_ties_even();
        a.fract() => a.fract();
        a.powi_by(5) => a * ((a * a) * (a * a));
        a.powi_by(-3) => 1.0 / (a * (a * a));
        a.pow(Vector::<B, i32, N>::splat(a.backend(), -3)) => 1.0 / (a * (a * a));

        a.simd_eq(b) => ones(a == b);
        a.simd_ne(b) => ones(a != b);
        a.simd_lt(b) => ones(a < b);
        a.simd_le(b) => ones(a <= b);
        a.simd_gt(b) => ones(a > b);
        a.simd_ge(b) => ones(a >= b);
        a.simd_lt(b).select(c, a) => if a < b { c } else { a };
        a.is_nan() => ones(a.is_nan());
        a.is_finite() => ones(a.is_finite());
        a.is_infinite() => ones(a.is_infinite());
        a.is_sign_negative() => ones(a.is_sign_negative());
    }
}

// Only registers with no huge quotient take remainders in vectors. These are on and beside whole multiples.
table! {
    lanewise remainders for [f32(8 19), f64(4 7)] |a, b, c, case, memory| {
        (b * a.cast::<i16>().cast()) % b => (b * (a as i16) as T) % b;
        (b * a.fract() * a.like(1e7)) % b => (b * a.fract() * 1e7) % b;
        a.fract() % a.like(0.1) => a.fract() % 0.1;
    }
}

// A product that lies on a tie between two `f32`s, and an addend too small for `f64` to keep beside it.
table! {
    lanewise double_rounding for [f32(8)] |a, b, c, case, memory| {
        a.like(4097.0).mul_add(a.like(4097.0), a) => 4097f32.mul_add(4097.0, a);
        a.like(-4099.0).mul_add(a.like(4097.0), a) => (-4099f32).mul_add(4097.0, a);
    }
}
