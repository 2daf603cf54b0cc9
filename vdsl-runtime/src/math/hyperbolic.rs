//! Hyperbolic functions and their inverses, and `exp_m1`, which shares their care for results near zero.

use super::coefficients::{COSH, SINH, TANH};
use super::real::{ByFormat, Lanes, Real, two_to};
use super::{exponential, logarithm};

/// Every function here overflows before this, and a quarter of `2^k` does not.
const OVERFLOW: ByFormat<f64> = ByFormat { single: 89.7, double: 710.7 };
/// From here up, one is nothing beside the square.
const LARGE: f64 = two_to(30);

inlined! {
    pub fn exp_m1<L: Lanes>(x: Real<L>) -> Real<L> {
        let power = Power::of(x.unless(x.less(-40.0), -40.0));
        let scaled = x.splat(1.0) - power.reciprocal() + power.head + (power.even + power.odd);
        (power.quarter_times(scaled * 4.0).bits() | x.sign()).real()
    }

    pub fn sinh<L: Lanes>(x: Real<L>) -> Real<L> {
        let power = Power::of(x.abs());
        let Power { head, even, odd, .. } = power;
        let weight = power.reciprocal() * power.reciprocal();
        let scaled = x.splat(1.0) - weight + head + (even + odd + weight * (head - (even - odd)));
        power.quarter_times(scaled + scaled).flip(x.sign())
    }

    pub fn cosh<L: Lanes>(x: Real<L>) -> Real<L> {
        let power = Power::of(x.abs());
        let Power { head, even, odd, .. } = power;
        let weight = power.reciprocal() * power.reciprocal();
        let scaled = head + 1.0 + (even + odd + weight * (even - odd - head + 1.0));
        power.quarter_times(scaled + scaled)
    }

    pub fn tanh<L: Lanes>(x: Real<L>) -> Real<L> {
        let a = x.abs();
        let square = a * a;
        let near_zero = a + a * square * square.polynomial(TANH.of::<L>());
        let near_one = a.splat(1.0) - a.splat(2.0) / (exponential::exp_if_normal(a + a) + 1.0);
        near_zero.unless(a.greater(0.625), near_one).unless(a.greater(20.0), 1.0).flip(x.sign())
    }

    pub fn asinh<L: Lanes>(x: Real<L>) -> Real<L> {
        let a = x.abs();
        let rest = a * a / ((a * a + 1.0).sqrt() + 1.0);
        let sum = a + rest + 1.0;
        ln_unless_large(sum, a - (sum - 1.0) + rest, a).flip(x.sign())
    }

    pub fn acosh<L: Lanes>(x: Real<L>) -> Real<L> {
        let t = x - 1.0;
        let root = (t + t + t * t).sqrt();
        // Near 1 the root is most of the result, so its rounding counts.
        let high = root.leading(Real::<L>::HALF_BITS);
        let low = (t + t - high * high + t * t) / (root + high);
        let sum = root + x;
        ln_unless_large(sum, high - (sum - 1.0) + t + low, x).unless(x.less(1.0), f64::NAN)
    }

    pub fn atanh<L: Lanes>(x: Real<L>) -> Real<L> {
        let a = x.abs();
        let rest = (a + a) * a / (x.splat(1.0) - a);
        let sum = a + a + rest + 1.0;
        let twice = logarithm::ln_of_sum(sum, a + a - (sum - 1.0) + rest, x.splat(0.0));
        (twice * 0.5).flip(x.sign()).unless(a.greater(1.0), f64::NAN)
    }

    /// `ln(sum + error)`, or `ln(2 x)` where `x` is so large that they are one, and the sum may have overflowed.
    fn ln_unless_large<L: Lanes>(sum: Real<L>, error: Real<L>, x: Real<L>) -> Real<L> {
        let large = x.greater(LARGE);
        logarithm::ln_of_sum(sum.unless(large, x), error.only(!large), x.splat(1.0).only(large))
    }
}

/// `e^x` as `2^k (1 + head + even + odd)`. Those of `-x` are `-k`, `-head`, `even` and `-odd`.
#[derive(Clone, Copy)]
struct Power<L> {
    /// `k + ROUNDER`.
    rounded: Real<L>,
    head: Real<L>,
    even: Real<L>,
    odd: Real<L>,
}

impl<L: Lanes> Power<L> {
    inlined! {
        fn of(x: Real<L>) -> Self {
            let (rounded, head, excess) = exponential::reduce(x.capped(OVERFLOW.of::<L>()));
            let r = head - excess;
            let square = r * r;
            let even = square * square.polynomial(COSH.of::<L>());
            Self { rounded, head, even, odd: r * square * square.polynomial(SINH.of::<L>()) - excess }
        }

        /// `2^-k`, or something else that is too small to matter and far from subnormal.
        fn reciprocal(self) -> Real<L> {
            let rounded = self.rounded.capped(Real::<L>::ROUNDER + if L::IS_SINGLE { 30.0 } else { 60.0 });
            (rounded.splat(1.0).bits() - (rounded.bits() << Real::<L>::FRACTION_BITS)).real()
        }

        /// `value 2^k / 4`.
        fn quarter_times(self, value: Real<L>) -> Real<L> {
            value * exponential::scale(value.splat(0.25), self.rounded)
        }
    }
}
