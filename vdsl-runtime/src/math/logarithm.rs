//! Logarithms: with `x = 2^k (1 + f)` and `s = f / (2 + f)`, `ln(x) = k ln(2) + 2 atanh(s)`.

use core::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_E};

use super::coefficients::{LN_2, LOG, LOG2_E_MINUS_ONE, LOG10_2, LOG10_E_MINUS_HALF};
use super::real::{ByFormat, Lanes, Real};

const MIN_NORMAL: ByFormat<f64> = ByFormat { single: f32::MIN_POSITIVE as f64, double: f64::MIN_POSITIVE };
const EXPONENT_BIAS: ByFormat<f64> = ByFormat { single: 127.0, double: 1023.0 };

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn ln<L: Lanes>(x: Real<L>) -> Real<L> {
    ln_and_error(x).0
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn log2<L: Lanes>(x: Real<L>) -> Real<L> {
    let (k, f) = decompose(x);
    let (half_square, rest) = corrections(f);
    k + (f + (f * LOG2_E_MINUS_ONE - (half_square - rest) * LOG2_E))
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn log10<L: Lanes>(x: Real<L>) -> Real<L> {
    let [high, low] = LOG10_2.of::<L>();
    let (k, f) = decompose(x);
    let (half_square, rest) = corrections(f);
    k * high + (f * 0.5 + (f * LOG10_E_MINUS_HALF + k * low - (half_square - rest) * LOG10_E))
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn ln_1p<L: Lanes>(x: Real<L>) -> Real<L> {
    let sum = x + 1.0;
    (ln_of_sum(sum, x - (sum - 1.0), x.splat(0.0)).bits() | x.sign()).real()
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn log<L: Lanes>(x: Real<L>, base: Real<L>) -> Real<L> {
    let ((above, above_error), (below, below_error)) = (ln_and_error(x), ln_and_error(base));
    let quotient = above / below;
    // The product of the leading halves is exact, and so is what it leaves.
    let (high, below_high) = (quotient.leading(Real::<L>::HALF_BITS), below.leading(Real::<L>::HALF_BITS));
    let remainder = above - high * below_high + (above_error - high * (below - below_high + below_error));
    let refined = high + remainder / below;
    quotient.unless(refined.abs().greater(0.0), refined)
}

/// `ln(sum + error) + doublings ln(2)`, where `error` is what rounding took from `sum`. It is ignored if it is NaN.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn ln_of_sum<L: Lanes>(sum: Real<L>, error: Real<L>, doublings: Real<L>) -> Real<L> {
    let [high, low] = LN_2.of::<L>();
    let (k, f) = decompose(sum);
    let (k, ratio) = (k + doublings, error / sum);
    let (half_square, rest) = corrections(f);
    k * high + (f - (half_square - (rest + (k * low + ratio.only(ratio.equal(ratio))))))
}

/// `ln(x)`, and most of what rounding took from it.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn ln_and_error<L: Lanes>(x: Real<L>) -> (Real<L>, Real<L>) {
    let [high, low] = LN_2.of::<L>();
    let (k, f) = decompose(x);
    let (half_square, rest) = corrections(f);
    let excess = half_square - (rest + k * low);
    let ln = k * high + (f - excess);
    (ln, k * high - ln + f - excess)
}

/// The two terms of `ln(1 + f) = f - half_square + rest`. They are small beside the exact `f`, and so are their errors.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn corrections<L: Lanes>(f: Real<L>) -> (Real<L>, Real<L>) {
    let s = f / (f + 2.0);
    let square = s * s;
    let half_square = f * f * 0.5;
    (half_square, s * half_square + s * square * square.polynomial(LOG.of::<L>()))
}

/// As [`decompose_normal`] for any `x`. Where the logarithm is not finite, `k` is that logarithm.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn decompose<L: Lanes>(x: Real<L>) -> (Real<L>, Real<L>) {
    let not_tiny = x.at_least(MIN_NORMAL.of::<L>());
    let below_infinity = x.less(f64::INFINITY);
    if (not_tiny & below_infinity).all() {
        return decompose_normal(x);
    }
    crate::cold();
    let (k, f) = decompose_normal(x * x.splat(Real::<L>::INTEGERS).unless(not_tiny, 1.0));
    let k = k - x.splat(Real::<L>::FRACTION_BITS as f64).only(!not_tiny);
    (x.unless(below_infinity, k).unless(x.less(0.0), f64::NAN).unless(x.equal(0.0), f64::NEG_INFINITY), f)
}

/// Returns `k` and `f` such that `x = 2^k (1 + f)`, with `1 + f` between `1 / sqrt(2)` and `sqrt(2)`.
/// Both are finite whatever `x` is, and right when it is positive and normal.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn decompose_normal<L: Lanes>(x: Real<L>) -> (Real<L>, Real<L>) {
    let start = x.splat(FRAC_1_SQRT_2).bits();
    // The offset carries into the exponent field exactly when the significand is sqrt(2) or more.
    let shifted = x.bits() + (x.splat(1.0).bits() - start);
    let exponent = (shifted >> Real::<L>::FRACTION_BITS) | x.splat(Real::<L>::INTEGERS).bits();
    let fraction = shifted & start.splat((1 << Real::<L>::FRACTION_BITS) - 1);
    (exponent.real() - (Real::<L>::INTEGERS + EXPONENT_BIAS.of::<L>()), (fraction + start).real() - 1.0)
}
