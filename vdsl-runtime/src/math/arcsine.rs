//! Arcsine and arccosine. Above 1/2 they come from the sine of half the angle's complement.

use super::coefficients::{ASIN, QUARTER_PI};
use super::real::{Bits, Lanes, Real};

inlined! {
    pub fn asin<L: Lanes>(x: Real<L>) -> Real<L> {
        let steep = x.abs().greater(0.5);
        angle(x, steep, x.splat(2.0).only(steep), x.splat(1.0).unless(steep, -2.0)).flip(x.sign())
    }

    pub fn acos<L: Lanes>(x: Real<L>) -> Real<L> {
        let (steep, two) = (x.abs().greater(0.5), x.splat(2.0));
        angle(x, steep, two - two.flip(x.sign()).only(steep), x.splat(-1.0).unless(steep, two).flip(x.sign()))
    }

    /// `eighths pi / 4 + factor asin(sine)`, where `sine` is `|x|`, or if that is `steep`, `sqrt((1 - |x|) / 2)`.
    fn angle<L: Lanes>(x: Real<L>, steep: Bits<L>, eighths: Real<L>, factor: Real<L>) -> Real<L> {
        let [high, low] = QUARTER_PI.of::<L>();
        let square = (x * x).unless(steep, x.splat(0.5) - x.abs() * 0.5);
        let head = x.abs().unless(steep, square.sqrt()) * factor;
        // Where the head is large, adding half of the multiple last keeps the first sums small, and so their errors.
        let last = (eighths * (0.5 * high)).only(square.greater(1.0 / 16.0));
        eighths * high - last + head + (head * square * square.polynomial(ASIN.of::<L>()) + eighths * low) + last
    }
}
