//! The error function: a polynomial up to 1, and beyond it one less the exponential of another.

use super::coefficients::{ERF, LN_ERFC_DOUBLE, LN_ERFC_SINGLE};
use super::exponential;
use super::real::{Lanes, Real};

inlined! {
    pub fn erf<L: Lanes>(x: Real<L>) -> Real<L> {
        // The result rounds to 1 from the limit up.
        let (limit, ln_erfc) = if L::IS_SINGLE { (4.0, LN_ERFC_SINGLE) } else { (6.0, LN_ERFC_DOUBLE) };
        let a = x.abs().capped(limit);
        let near_zero = a + a * (a * a).polynomial(ERF.of::<L>());
        let near_one = a.splat(1.0) - exponential::exp_if_normal((a - 1.0).polynomial(ln_erfc));
        near_zero.unless(a.greater(1.0), near_one).flip(x.sign())
    }
}
