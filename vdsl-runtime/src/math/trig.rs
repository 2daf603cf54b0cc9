//! Sine, cosine and tangent: take out a multiple of `pi / 2`, then a polynomial.
//!
//! `f32` is computed in `f64`, which is about as cheap as carrying rounding errors along without a fused multiply-add.

use core::f64::consts::FRAC_2_PI;

use super::coefficients::{COS_DOUBLE, COT, HALF_PI_DOUBLE, HALF_PI_SINGLE, RECIPROCAL_PI, SIN_DOUBLE, SIN_SINGLE};
use super::huge_angle;
use super::real::{Bits, Lanes, Real};

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn sin<L: Lanes>(x: Real<L>) -> Real<L> {
    let sin = if const { L::IS_SINGLE } { Real::narrow(sin_single(x.widen())) } else { Angle::of(x).sin_cos().0 };
    patch_huge(sin, x, huge_angle::sin)
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn cos<L: Lanes>(x: Real<L>) -> Real<L> {
    let cos = if const { L::IS_SINGLE } { Real::narrow(cos_single(x.widen())) } else { Angle::of(x).sin_cos().1 };
    patch_huge(cos, x, huge_angle::cos)
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn sin_cos<L: Lanes>(x: Real<L>) -> (Real<L>, Real<L>) {
    if const { L::IS_SINGLE } {
        (sin(x), cos(x))
    } else {
        let (sin, cos) = Angle::of(x).sin_cos();
        (patch_huge(sin, x, huge_angle::sin), patch_huge(cos, x, huge_angle::cos))
    }
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn tan<L: Lanes>(x: Real<L>) -> Real<L> {
    let tan = if const { L::IS_SINGLE } { Real::narrow(tan_single(x.widen())) } else { Angle::of(x).tan() };
    patch_huge(tan, x, huge_angle::tan)
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
fn patch_huge<L: Lanes>(result: Real<L>, x: Real<L>, fix: fn(f64) -> Option<f64>) -> Real<L> {
    if !x.abs().greater(huge_angle::THRESHOLD).any() {
        return result;
    }
    crate::cold();
    Real(result.0.patch(x.0, fix))
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
fn sin_single<L: Lanes>(x: Real<L>) -> Real<L> {
    sin_pi(x * RECIPROCAL_PI[0], x * RECIPROCAL_PI[1])
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
fn cos_single<L: Lanes>(x: Real<L>) -> Real<L> {
    sin_pi(x * RECIPROCAL_PI[0] + 0.5, x * RECIPROCAL_PI[1])
}

/// The sine of `high + low` half turns, to single precision.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn sin_pi<L: Lanes>(high: Real<L>, low: Real<L>) -> Real<L> {
    let rounded = high + Real::<L>::ROUNDER;
    let r = high - (rounded - Real::<L>::ROUNDER) + low;
    (r * r).scaled_polynomial(r.flip(rounded.bits() << 63), SIN_SINGLE)
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
fn tan_single<L: Lanes>(x: Real<L>) -> Real<L> {
    let [high, low] = HALF_PI_SINGLE;
    let rounded = x * FRAC_2_PI + Real::<L>::ROUNDER;
    let k = rounded - Real::<L>::ROUNDER;
    let r = x - k * high - k * low;
    let square = r * r;
    let r_cot_r = square * square.polynomial(COT.single) + 1.0;
    let (numerator, denominator) = swap(r, r_cot_r, odd_mask(rounded.bits()));
    numerator.flip(rounded.bits() << 63) / denominator
}

/// An `f64` angle whose magnitude is `quadrant pi / 2 + high + low`, with `|high|` at most `pi / 4`.
#[derive(Clone, Copy)]
pub struct Angle<L: Lanes> {
    pub sign: Bits<L>,
    /// Only the two lowest bits count.
    pub quadrant: Bits<L>,
    pub high: Real<L>,
    pub low: Real<L>,
}

impl<L: Lanes> Angle<L> {
    /// Cody and Waite's reduction, which holds up to [`huge_angle::THRESHOLD`].
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn of(x: Real<L>) -> Self {
        let [first, second, third, fourth] = HALF_PI_DOUBLE;
        let magnitude = x.abs();
        let rounded = magnitude * FRAC_2_PI + Real::<L>::ROUNDER;
        let k = rounded - Real::<L>::ROUNDER;
        let (rough, rough_error) = difference(magnitude - k * first, k * second);
        let (high, error) = difference(rough, k * third);
        Angle { sign: x.sign(), quadrant: rounded.bits(), high, low: error + (rough_error - k * fourth) }
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn sin_cos(self) -> (Real<L>, Real<L>) {
        let Angle { sign, quadrant, high, low } = self;
        let square = high * high;
        let sin = high + (high * square * square.polynomial(SIN_DOUBLE) + low);
        let cos = (square * square * square.polynomial(COS_DOUBLE) - high * low - square * 0.5) + 1.0;
        let (sin, cos) = swap(sin, cos, odd_mask(quadrant));
        let lower_half = (quadrant << 62).real().sign();
        (sin.flip(lower_half ^ sign), cos.flip(lower_half ^ (quadrant << 63)))
    }

    /// Divides `r` by `r cot(r)`, or the reverse in odd quadrants, each held as a sum of two terms.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn tan(self) -> Real<L> {
        let Angle { sign, quadrant, high, low } = self;
        let square = high * high;
        let dip = square * square.polynomial(COT.double) - high * low * (2.0 / 3.0);
        let odd = odd_mask(quadrant);
        let (numerator, denominator) = swap(high, high.splat(1.0), odd);
        let (numerator_low, denominator_low) = swap(low, dip, odd);

        // A short quotient and divisor have an exact product, so the remainder corrects the division's error.
        let divisor = denominator + denominator_low;
        let reciprocal = high.splat(1.0) / divisor;
        let quotient = ((numerator + numerator_low) * reciprocal).leading(26);
        let divisor = divisor.leading(26);
        let divisor_low = denominator - divisor + denominator_low;
        let remainder = numerator - quotient * divisor + numerator_low - quotient * divisor_low;
        (quotient + remainder * reciprocal).flip(sign ^ (quadrant << 63))
    }
}

/// `a - b` and its rounding error, where `|a| >= |b|` or the difference is exact.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn difference<L: Lanes>(a: Real<L>, b: Real<L>) -> (Real<L>, Real<L>) {
    let rounded = a - b;
    (rounded, a - rounded - b)
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
fn odd_mask<L: Lanes>(integer: Bits<L>) -> Bits<L> {
    integer.splat(0) - (integer & integer.splat(1))
}

/// Exchanges `a` and `b` where `mask` is set. Two selects would be unpredictable branches in scalar code.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn swap<L: Lanes>(a: Real<L>, b: Real<L>, mask: Bits<L>) -> (Real<L>, Real<L>) {
    let change = (a.bits() ^ b.bits()) & mask;
    ((a.bits() ^ change).real(), (b.bits() ^ change).real())
}
