//! Scalar operations on any lane type, where Rust's own could panic or leave a choice open.

use crate::lane::Lane;

/// Wraps for the least signed integer.
#[inline(always)]
pub fn abs<T: Lane>(a: T) -> T {
    if T::FLOAT {
        T::from_raw(a.to_raw() & !T::SIGN_BIT)
    } else if a < T::default() {
        a.lane_neg()
    } else {
        a
    }
}

/// Takes the count modulo the width.
#[inline(always)]
pub fn shl<T: Lane, C: Lane>(a: T, count: C) -> T {
    T::from_raw(a.to_raw() << (count.to_raw() & (T::WIDTH as u64 - 1)))
}

/// Takes the count modulo the width.
#[inline(always)]
pub fn shr<T: Lane, C: Lane>(a: T, count: C) -> T {
    let count = count.to_raw() & (T::WIDTH as u64 - 1);
    T::from_raw(if T::SIGNED { (a.to_raw() as i64 >> count) as u64 } else { a.to_raw() >> count })
}

/// Whether Rust's `a / b` and `a % b` panic.
#[inline(always)]
pub fn division_panics<T: Lane>(a: T, b: T) -> bool {
    !T::FLOAT && (b.to_raw() == 0 || T::SIGNED && a.to_raw() == T::RAW_MIN && b.to_raw() == u64::MAX)
}

/// Squares and multiplies from the exponent's lowest bit up, and takes the reciprocal last if it is negative.
#[inline(always)]
pub fn powi<T: Lane>(base: T, exponent: i32) -> T {
    let power = pow(base, exponent.unsigned_abs());
    if exponent < 0 { T::lane_from_u64(1).lane_div(power) } else { power }
}

/// Wraps for integers.
#[inline(always)]
pub fn pow<T: Lane>(mut base: T, mut exponent: u32) -> T {
    let mut power = T::lane_from_u64(1);
    while exponent != 0 {
        if exponent & 1 == 1 {
            power = power.lane_mul(base);
        }
        base = base.lane_mul(base);
        exponent >>= 1;
    }
    power
}
