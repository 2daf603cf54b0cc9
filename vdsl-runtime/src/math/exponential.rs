//! Exponentials: `2^k` times a polynomial in what is left of the argument.

use core::f64::consts::LOG2_E;

use super::coefficients::{EXP_DOUBLE, EXP_SINGLE, EXP2, LN_2};
use super::real::{ByFormat, Lanes, Real, two_to};

/// Up to this magnitude of `x`, `e^x` is a normal number.
pub const EXP_NORMAL_RANGE: ByFormat<f64> = ByFormat { single: 87.0, double: 708.0 };
pub const EXP2_NORMAL_RANGE: ByFormat<f64> = ByFormat { single: 125.0, double: 1021.0 };

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn exp<L: Lanes>(x: Real<L>) -> Real<L> {
    extend_range(exp_if_normal(x), x, EXP_NORMAL_RANGE.of::<L>())
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn exp2<L: Lanes>(x: Real<L>) -> Real<L> {
    extend_range(exp2_if_normal(x, EXP2.of::<L>()), x, EXP2_NORMAL_RANGE.of::<L>())
}

/// `e^x`, with an exponent field that wraps when the result is not a normal number.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn exp_if_normal<L: Lanes>(x: Real<L>) -> Real<L> {
    let (rounded, head, excess) = reduce(x);
    if const { L::IS_SINGLE } {
        // The margin to 1 ULP is thin: run the exhaustive check after any change.
        let r = head - excess;
        scale(r + r.scaled_polynomial(r * r, EXP_SINGLE) + 1.0, rounded)
    } else {
        scale(exp_reduced_double(head, excess), rounded)
    }
}

/// `e^(head - excess)` in `f64`. Keeping the rounding error of `1 + head` leaves well under half an ULP before the
/// last addition, so a power that fits the format, such as 10^15, comes out exact.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn exp_reduced_double<L: Lanes>(head: Real<L>, excess: Real<L>) -> Real<L> {
    let (r, sum) = (head - excess, head + 1.0);
    sum + (head - (sum - 1.0) - excess + r.scaled_polynomial(r * r, EXP_DOUBLE))
}

/// `2^x`, with an exponent field that wraps when the result is not a normal number.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn exp2_if_normal<L: Lanes>(x: Real<L>, coefficients: &[f64]) -> Real<L> {
    let (k, rounded) = x.nearest();
    let r = x - k;
    scale(r * r.polynomial(coefficients) + 1.0, rounded)
}

/// Writes `x` as `k ln(2) + head - excess`, and returns `k + ROUNDER`, the exact `head` and the tiny `excess`.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn reduce<L: Lanes>(x: Real<L>) -> (Real<L>, Real<L>, Real<L>) {
    let [ln_2_high, ln_2_low] = LN_2.of::<L>();
    let (k, rounded) = (x * LOG2_E).nearest();
    (rounded, x - k * ln_2_high, k * ln_2_low)
}

/// Adds `k` to the exponent field of `value`, given `k + ROUNDER`.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn scale<L: Lanes>(value: Real<L>, rounded: Real<L>) -> Real<L> {
    (value.bits() + (rounded.bits() << Real::<L>::FRACTION_BITS)).real()
}

/// Mends an exponential of `x` whose exponent field may have wrapped because `|x|` is above `normal_range`.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn extend_range<L: Lanes>(wrapped: Real<L>, x: Real<L>, normal_range: f64) -> Real<L> {
    let magnitude = x.abs();
    let is_normal = magnitude.at_most(normal_range);
    if is_normal.all() {
        return wrapped;
    }
    // Softmax and Gaussians often have results of zero.
    if (is_normal | x.less(-1.25 * normal_range)).all() {
        return wrapped.only(is_normal);
    }
    crate::cold();
    // Take a factor out of the exponent field and multiply it back in, which rounds to a subnormal or overflows
    // as it should, and leaves a normal result as it was.
    let step = const { two_to(if L::IS_SINGLE { 64 } else { 512 }) };
    let negative = x.less(0.0);
    let factor = x.splat(step).unless(negative, 1.0 / step);
    // Beyond this the product is not used, and might be subnormal, which takes Intel's CPUs a hundred cycles.
    let is_near = magnitude.at_most(1.25 * normal_range);
    let result = (wrapped.bits() - factor.bits() + x.splat(1.0).bits()).real().only(is_near) * factor;
    let limit = (magnitude + f64::INFINITY).only(!negative); // Zero, infinity or NaN.
    limit.unless(is_near, result)
}
