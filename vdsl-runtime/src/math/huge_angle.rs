//! The trigonometric functions of huge arguments, one lane at a time, by Payne and Hanek's reduction.
//! Each gives `None` for an argument that the vector code handles. They are `#[inline]` so that only a crate that
//! calls them compiles them.

use super::coefficients::{HALF_PI_FIXED, TWO_OVER_PI_WORDS};
use super::real::{Real, two_to};
use super::trig::Angle;

/// Above this magnitude, a multiple of a piece of `pi / 2` is no longer exact.
pub const THRESHOLD: f64 = two_to(23);

#[inline]
pub fn sin(x: f64) -> Option<f64> {
    Some(reduce(x)?.sin_cos().0.0)
}

#[inline]
pub fn cos(x: f64) -> Option<f64> {
    Some(reduce(x)?.sin_cos().1.0)
}

#[inline]
pub fn tan(x: f64) -> Option<f64> {
    Some(reduce(x)?.tan().0)
}

#[inline]
fn reduce(x: f64) -> Option<Angle<f64>> {
    if !x.is_finite() || x.abs() <= THRESHOLD {
        return None;
    }
    let bits = x.abs().to_bits();
    let significand = u128::from(bits & ((1 << 52) - 1) | (1 << 52));

    // Earlier bits of 2 / pi only add whole turns. |x| = significand 2^e, and the bit worth 2^(1 - e) is number 62 + e.
    let first_bit = (bits >> 52) as usize + 62 - 1075;
    let product = |word: usize| {
        let words = &TWO_OVER_PI_WORDS[first_bit / 64 + word..];
        let pair = (u128::from(words[0]) << 64) | u128::from(words[1]);
        significand * ((pair << (first_bit % 64)) >> 64)
    };
    // The angle in units of 2^-128 turns. No `f64` is within 2^-64 turns of a right angle, so 64 good bits remain.
    let turns = (product(0) << 64).wrapping_add(product(1)).wrapping_add(product(2) >> 64);
    let quadrant = turns.wrapping_add(1 << 125) >> 126;
    let offset = (turns << 2) as i128;

    let zeros = offset.unsigned_abs().leading_zeros();
    let radians = (((offset.unsigned_abs() << zeros) >> 64) * u128::from(HALF_PI_FIXED)) >> 65;
    let unit = two_to(-62 - zeros as i32) * offset.signum() as f64;
    let high = radians as i64 as f64;
    let low = (radians as i64 - high as i64) as f64;
    let sign = Real(x).sign();
    Some(Angle { sign, quadrant: sign.splat(quadrant as u64), high: Real(high * unit), low: Real(low * unit) })
}
