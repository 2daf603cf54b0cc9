//! Arctangents: a multiple of `pi / 4`, and a polynomial in the tangent of what is left.

use super::coefficients::{ATAN, QUARTER_PI};
use super::real::{ByFormat, Lanes, Real, two_to};

/// Two numbers below this have a finite sum.
const HALF_OF_OVERFLOW: ByFormat<f64> = ByFormat { single: two_to(127), double: two_to(1023) };

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn atan<L: Lanes>(x: Real<L>) -> Real<L> {
    let (eighths, tangent) = reduce(x.abs(), x.splat(1.0));
    angle(eighths, tangent).flip(x.sign())
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn atan2<L: Lanes>(y: Real<L>, x: Real<L>) -> Real<L> {
    let (mut rise, mut run) = (y.abs(), x.abs());
    let sum = rise + run;
    let moderate = sum.less(HALF_OF_OVERFLOW.of::<L>());
    if !(moderate & sum.greater(0.0)).all() {
        crate::cold();
        // Move to a point in the same direction whose coordinates can be added and divided.
        let (endless_rise, endless_run) = (rise.equal(f64::INFINITY), run.equal(f64::INFINITY));
        let factor = x.splat(0.25).unless(moderate, 1.0).only(!(endless_rise | endless_run));
        rise = (rise * factor).unless(endless_rise, 1.0);
        run = (run * factor).unless(endless_run | sum.equal(0.0), 1.0);
    }
    let (eighths, tangent) = reduce(rise, run);
    // Left of the axis, where -0 is too, the angle is pi less that of the mirror image.
    let half_turn = x.splat(2.0) - x.splat(2.0).flip(x.sign());
    angle(half_turn + eighths.flip(x.sign()), tangent.flip(x.sign())).flip(y.sign())
}

/// Turns the point `(run, rise)` of the first quadrant back by 0, 1 or 2 eighths of a turn.
/// Returns their number and the tangent that remains, which is at most 1/2 in magnitude.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn reduce<L: Lanes>(rise: Real<L>, run: Real<L>) -> (Real<L>, Real<L>) {
    // Where both hold the coordinates are within a factor of two, so their difference is exact. NaN gives 0 / 0.
    let (not_flat, not_steep) = (run.less(rise + rise), rise.less(run + run));
    let tangent = (rise.only(not_steep) - run.only(not_flat)) / (run.only(not_steep) + rise.only(not_flat));
    let one = run.splat(1.0);
    (one.only(not_flat) + one.only(!not_steep), tangent)
}

/// `eighths pi / 4 + atan(tangent)`.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn angle<L: Lanes>(eighths: Real<L>, tangent: Real<L>) -> Real<L> {
    let [high, low] = QUARTER_PI.of::<L>();
    let square = tangent * tangent;
    eighths * high + (tangent + (tangent * square * square.polynomial(ATAN.of::<L>()) + eighths * low))
}
