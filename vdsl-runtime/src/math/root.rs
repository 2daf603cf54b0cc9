//! The cube root and the hypotenuse.

use super::coefficients::{CBRT, CBRT_OF_POWER};
use super::real::{ByFormat, Lanes, Real, two_to};
use super::{exponential, logarithm};

/// Between these, a sum of squares neither overflows nor loses bits.
const MODERATE: ByFormat<[f64; 2]> =
    ByFormat { single: [two_to(-40), two_to(60)], double: [two_to(-400), two_to(500)] };
/// The factor that takes any other size to a safe one.
const STEP: ByFormat<f64> = ByFormat { single: two_to(100), double: two_to(600) };

inlined! {
    pub fn cbrt<L: Lanes>(x: Real<L>) -> Real<L> {
        let (k, f) = logarithm::decompose(x.abs());
        let (third, rounded) = (k * (1.0 / 3.0)).nearest();
        let rest = k - third * 3.0;
        let reduced = exponential::scale(f + 1.0, rest + Real::<L>::ROUNDER);
        // It is short enough for its cube to be exact.
        let guess = (f.polynomial(CBRT) * rest.polynomial(CBRT_OF_POWER)).leading((Real::<L>::FRACTION_BITS + 1) / 3);
        let miss = (reduced - guess * guess * guess) / reduced;
        // The series of `(1 - miss)^(-1/3)`.
        let root = guess + guess * miss * miss.polynomial(&[1.0 / 3.0, 2.0 / 9.0, 14.0 / 81.0, 35.0 / 243.0]);
        x.unless(k.abs().less(f64::INFINITY), exponential::scale(root, rounded).flip(x.sign()))
    }

    pub fn hypot<L: Lanes>(x: Real<L>, y: Real<L>) -> Real<L> {
        let (size, [least, greatest], step) = (x.abs() + y.abs(), MODERATE.of::<L>(), STEP.of::<L>());
        let (small, not_large) = (size.less(least) & size.greater(0.0), size.at_most(greatest));
        if (not_large & !small).all() {
            return (x * x + y * y).sqrt();
        }
        crate::cold();
        let factor = x.splat(1.0 / step).unless(not_large, 1.0).unless(small, step);
        let (scaled_x, scaled_y) = (x * factor, y * factor);
        let length = (scaled_x * scaled_x + scaled_y * scaled_y).sqrt() / factor;
        length.unless(x.abs().equal(f64::INFINITY) | y.abs().equal(f64::INFINITY), f64::INFINITY)
    }
}
