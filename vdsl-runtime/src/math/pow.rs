//! `x^y` as the exponential of `y log(x)`. The exponential magnifies the logarithm's error by up to the
//! format's largest exponent, so the logarithm is taken with that many extra bits.

use super::coefficients::{EXP2, LN_2, POW_DOUBLE_LOG, POW_SINGLE_LOG2};
use super::real::{Lanes, Real};
use super::{exponential, logarithm};

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn powf<L: Lanes>(x: Real<L>, y: Real<L>) -> Real<L> {
    let base = x.abs();
    let power = if const { L::IS_SINGLE } {
        Real::narrow(power_single(base.widen(), y.widen()))
    } else {
        power_double(base, y)
    };
    if (x.greater(0.0) & (base + y.abs()).less(f64::INFINITY)).all() {
        return power;
    }
    crate::cold();
    inlined_if_optimized!(special_cases, x, y, power)
}

/// `x^y` to single precision, for finite `f32` values that were widened, and `x` above zero.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn power_single<L: Lanes>(x: Real<L>, y: Real<L>) -> Real<L> {
    let (k, f) = logarithm::decompose_normal(x);
    let s = f / (f + 2.0);
    let exponent = y * k + (s * s).scaled_polynomial(y * s, POW_SINGLE_LOG2);
    exponential::extend_range(
        exponential::exp2_if_normal(exponent, EXP2.single),
        exponent,
        exponential::EXP2_NORMAL_RANGE.double,
    )
}

/// `x^y` for finite `f64` values, and `x` above zero.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn power_double<L: Lanes>(x: Real<L>, y: Real<L>) -> Real<L> {
    let (ln_high, ln_low) = inlined_if_optimized!(precise_ln, x);
    let y_high = y.leading(26);
    let exponent = y_high * ln_high;
    let exponent_low = (y - y_high) * ln_high + y * ln_low;

    let (rounded, head, excess) = exponential::reduce(exponent);
    let reduced = exponential::exp_reduced_double(head, excess - exponent_low);
    exponential::extend_range(exponential::scale(reduced, rounded), exponent, exponential::EXP_NORMAL_RANGE.double)
}

/// `ln(x)` to about 63 bits, as a sum whose first term has 26.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn precise_ln<L: Lanes>(x: Real<L>) -> (Real<L>, Real<L>) {
    let [ln_2_high, ln_2_low] = LN_2.double;
    let (k, f) = logarithm::decompose(x);

    // s = f / (2 + f), in two parts. The first has 17 bits, so its cube is exact.
    let reciprocal = f.splat(1.0) / (f + 2.0);
    let s_high = (f * reciprocal).leading(17);
    let f_high = f.leading(26);
    let twice = s_high + s_high;
    let s_low = (f - twice - s_high * f_high - s_high * (f - f_high)) * reciprocal;
    let s = s_high + s_low;

    // 3 atanh(s) = 3 s_high + cube + rest
    let (square, square_high) = (s * s, s_high * s_high);
    let cube = square_high * s_high;
    let rest =
        s_low * (square + square_high + s * s_high + 3.0) + square * square * s * square.polynomial(POW_DOUBLE_LOG);

    // `taken` is what `high` holds of 2/3 (cube + rest). It is short enough to be exact, also times 1.5.
    let whole = k * ln_2_high;
    let high = (whole + twice + (cube + rest) * (2.0 / 3.0)).leading(26);
    let taken = high - whole - twice;
    (high, (cube - taken * 1.5 + rest) * (2.0 / 3.0) + k * ln_2_low)
}

/// Turns `|x|^y` into `x^y` where `x` is zero or negative or an argument is not finite, by IEEE 754's rules.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn special_cases<L: Lanes>(x: Real<L>, y: Real<L>, power: Real<L>) -> Real<L> {
    let (base, size) = (x.abs(), y.abs());
    let extreme_base = base.equal(0.0) | base.equal(f64::INFINITY);
    let limit = x.splat(f64::INFINITY).only(base.greater(1.0) ^ y.less(0.0));
    let magnitude = power.unless(extreme_base | size.equal(f64::INFINITY), limit).unless(base.equal(1.0), 1.0);

    let rounder = y.splat(Real::<L>::INTEGERS).only(size.less(Real::<L>::INTEGERS));
    let rounded = size + rounder;
    let integer = (rounded - rounder).equal(size);
    let odd = (rounded.bits() << Real::<L>::SIGN_POSITION) & integer & size.less(2.0 * Real::<L>::INTEGERS);

    let defined = (x.greater(0.0) | extreme_base | integer) & x.equal(x) & y.equal(y);
    x.splat(f64::NAN).unless(defined, magnitude.flip(odd & x.bits())).unless(x.equal(1.0) | y.equal(0.0), 1.0)
}
