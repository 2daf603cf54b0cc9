//! Elemental functions, generics, closures, and kernels that come out of macros.

use crate::support::{data, filled, lengths, on_each_target};
use crate::{bytes, floats, ints};
use vdsl::math::{self, sin_cos};
use vdsl::{Float, Int, lanes, vkernel};

const TERMS: usize = 3;

pub struct Levels {
    black: u8,
    curve: Vec<u8>,
}

mod colour {
    #[vdsl::vkernel(elemental)]
    pub fn range([r, g, b]: [u8; 3]) -> (u8, u8) {
        (r.min(g).min(b), r.max(g).max(b))
    }

    #[vdsl::vkernel(elemental)]
    pub fn lerp<T: vdsl::Float>(a: T, b: T, t: T) -> T {
        a + (b - a) * t
    }
}

use colour::lerp as mix;

twins! {
    fn wave(xs: &[f32], power: f32, out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            let (sin, cos) = sin_cos(xs[i]);
            out[i] = math::powf(sin.abs(), power) + vdsl::math::exp(cos);
        }
    }
    @elemental fn adjust(levels: &Levels, value: u8) -> u8 {
        if value <= levels.black {
            return 0;
        }
        levels.curve[(value - levels.black) as usize]
    }

    @elemental fn gcd(mut a: i32, mut b: i32) -> i32 {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a.abs()
    }

    @elemental fn reduced(fraction: (i32, i32)) -> [i32; 2] {
        let divisor = gcd(fraction.0, fraction.1);
        [fraction.0 / divisor, fraction.1 / divisor]
    }

    fn saturation(pixels: &[[u8; 3]], levels: &Levels, out: &mut [f32]) {
        for i in lanes(0..pixels.len()) {
            let (low, high) = colour::range(pixels[i]);
            if high > low {
                out[i] = mix(out[i], adjust(levels, high - low) as f32, 0.25);
            }
        }
    }

    fn simplify(fractions: &mut [(i32, i32)]) -> u32 {
        let mut brightness = 0;
        for fraction in lanes(fractions) {
            if fraction.1 != 0 {
                let [top, bottom] = reduced(*fraction);
                *fraction = (top, bottom);
                brightness += u32::from(vdsl_edition_2021::lane_loops::luma([top as u8, bottom as u8, 7]));
            }
        }
        brightness
    }

    @elemental fn polynomial(coefficients: &[f32], x: f32) -> f32 {
        let mut y = 0.0;
        for &c in coefficients.iter().rev() {
            y = y * x + c;
        }
        y
    }

    @elemental fn powers(x: f32) -> [f32; TERMS] {
        [1.0, x, x * x]
    }

    @elemental fn dot(a: [f32; TERMS], b: [f32; TERMS]) -> f32 {
        let mut sum = 0.0;
        for k in 0..TERMS {
            sum += a[k] * b[k];
        }
        sum
    }

    fn evaluate(xs: &mut [f32], c: [f32; TERMS], limit: f32) {
        for x in lanes(xs.iter_mut()) {
            let terms = powers(*x);
            *x = polynomial(&[1.0, -2.0], *x) + polynomial(&c[..], *x) + dot([terms[0], terms[1], terms[2]], c);
            if *x > limit {
                for k in 0..4 {
                    *x += terms[k];
                }
            }
        }
    }

    fn row_sums(image: &[u8], width: usize) -> Vec<u32> {
        let sum = |row: &[u8]| {
            let mut sum = 0;
            for &pixel in lanes(row) {
                sum += pixel as u32;
            }
            sum
        };
        image.chunks(width).map(sum).collect()
    }
}

#[test]
fn elemental_functions_run_under_the_callers_mask() {
    for n in lengths() {
        let pixels = data(n, 1, |bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]);
        for curve_length in [256, 220] {
            let levels = Levels { black: 20, curve: bytes(curve_length, 2) };
            same!(k => filled(n, |out| k::saturation(&pixels, &levels, out)));
        }
        let fractions = data(n, 3, |bits| ((bits % 13) as i32 - 6, (bits >> 60) as i32 - 6));
        same!(k => { let mut fractions = fractions.clone(); (k::simplify(&mut fractions), fractions) });
    }
    same!(k => k::reduced((12, -18)));
}

#[test]
fn arguments_may_be_literal_tables_and_arrays_of_a_named_length() {
    for n in lengths() {
        // Above the limit, an index is past the end of the result.
        for limit in [f32::MAX, 3000.0] {
            same!(k => { let mut xs = floats(n, 1); k::evaluate(&mut xs, [0.5, 2.0, 3.0], limit); xs });
        }
    }
}

#[test]
fn a_closure_may_hold_a_lane_loop() {
    for n in lengths() {
        same!(k => k::row_sums(&bytes(3 * n, 1), n + 1));
    }
}

#[vkernel]
fn rectify<T: Float>(gain: T, xs: &mut [T]) {
    for x in lanes(xs.iter_mut()) {
        *x = if *x > T::ZERO { (*x * gain).sqrt() } else { -*x };
    }
}

#[vkernel]
fn sum_above<T: Int>(xs: &[T], floor: T) -> T {
    let mut sum = T::default();
    for &x in lanes(xs) {
        if x > floor {
            sum = sum.wrapping_add(x);
        }
    }
    sum
}

#[test]
fn kernels_are_generic_over_floats_and_integers() {
    for n in lengths() {
        let (xs, small) = (floats(n, 1), bytes(n, 2));
        let rectified: Vec<f32> = xs.iter().map(|&x| if x > 0.0 { (x * 3.0).sqrt() } else { -x }).collect();
        let sum = small.iter().filter(|&&x| x > 99).fold(0u8, |sum, &x| sum.wrapping_add(x));
        on_each_target(|target| {
            let mut xs = xs.clone();
            rectify(3.0, &mut xs);
            assert_eq!((&xs, sum_above(&small, 99)), (&rectified, sum), "on {target}");
        });
    }
}

/// The caller's `x`, `i` and `total` are other variables than the macro's own.
macro_rules! map_and_sum {
    ($name:ident, $ty:ty, |$x:ident, $parameter:ident| $value:expr) => {
        #[vkernel]
        fn $name(xs: &[$ty], $parameter: $ty) -> $ty {
            let mut total = 0;
            for i in lanes(0..xs.len()) {
                let $x = xs[i];
                let x = i as $ty;
                total += $value / 2 + x;
            }
            total
        }
    };
}
map_and_sum!(shifted, i32, |x, total| x + total);
map_and_sum!(scaled, i32, |i, x| i * x - 1);

#[test]
fn macros_keep_their_hygiene_and_precedence() {
    for n in lengths() {
        let xs = ints(n, 1);
        let plain = |value: fn(i32) -> i32| xs.iter().zip(0..).map(|(&x, i)| value(x) / 2 + i).sum::<i32>();
        on_each_target(|target| {
            assert_eq!((shifted(&xs, 5), scaled(&xs, 5)), (plain(|x| x + 5), plain(|x| x * 5 - 1)), "on {target}");
        });
    }
}

macro_rules! fragments {
    ($sum:expr, $negative:literal, $block:block, $ty:ty) => {
        #[vkernel]
        fn fragments() -> (i32, i32, i32, bool, String) {
            let block = $block;
            ($sum * 2, $negative.abs(), block, $sum as $ty < 5, format!("{} {}", 10 - $sum, stringify!($sum)))
        }
    };
}
fragments!(255 + 2, -3i32, { 7 }, u8);

#[test]
fn fragments_keep_their_grouping_outside_lane_loops_too() {
    assert_eq!(fragments(), (514, 3, 7, true, "-247 255 + 2".to_string()));
}

#[test]
fn the_scalar_math_functions_are_elemental() {
    for n in lengths() {
        same!(k => filled(n, |out| k::wave(&floats(n, 1), 1.5, out)));
    }
}
