//! Every math function in each of its forms, for the tests and for `examples/math_report.rs`.

use crate::support::raw::Raw;
use std::f64::consts::LN_2;
use vdsl::{Float, lanes, vkernel};

/// Writes the function of each `x` and `y` to the third slice.
pub type Loop<T> = fn(&[T], &[T], &mut [T]);

/// A function of `x` and `y`. Most ignore `y`.
pub struct Function<T> {
    pub name: &'static str,
    /// The documented error bound in ULP.
    pub bound: f64,
    pub has_two_arguments: bool,
    pub std: fn(f64, f64) -> f64,
    pub scalar: fn(T, T) -> T,
    /// Runs on the current target.
    pub kernel: Loop<T>,
    pub std_loop: Loop<T>,
}

macro_rules! function {
    ($name:ident, $bound:literal, $arguments:literal, |$x:ident, $y:ident| $method:expr, $scalar:expr, $std:expr) => {
        Function {
            name: stringify!($name),
            bound: $bound,
            has_two_arguments: $arguments == 2,
            std: |$x, $y| $std,
            scalar: |$x, $y| $scalar,
            kernel: {
                #[vkernel]
                fn kernel<T: Float>(x: &[T], y: &[T], out: &mut [T]) {
                    for (out, (&$x, &$y)) in lanes(out.iter_mut().zip(x.iter().zip(y))) {
                        *out = $method;
                    }
                }
                kernel
            },
            std_loop: |x, y, out| {
                for (out, (&$x, &$y)) in out.iter_mut().zip(x.iter().zip(y)) {
                    *out = $std;
                }
            },
        }
    };
    ($name:ident(x), $bound:literal) => {
        function!($name, $bound, 1, |x, _y| x.$name(), vdsl::math::$name(x), x.$name())
    };
    ($name:ident(x, y), $bound:literal) => {
        function!($name, $bound, 2, |x, y| x.$name(y), vdsl::math::$name(x, y), x.$name(y))
    };
}

// SAFETY: these are C's signatures, and the functions take any argument.
unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erff(x: f32) -> f32;
}

fn c_erf<T: Float>(x: T) -> T {
    if T::BYTES == 4 { T::of(erff(x.lane_cast())) } else { T::of(erf(x.into())) }
}

// std's own inverse hyperbolic functions lose many bits near 1 or overflow.
fn asinh(x: f64, _: f64) -> f64 {
    if x.abs() > 1e9 { (x.abs().ln() + LN_2).copysign(x) } else { x.asinh() }
}

fn acosh(x: f64, _: f64) -> f64 {
    let t = if x < 1.0 { f64::NAN } else { x - 1.0 };
    if x > 1e9 { x.ln() + LN_2 } else { (t + t.mul_add(t, t + t).sqrt()).ln_1p() }
}

fn atanh(x: f64, _: f64) -> f64 {
    (0.5 * (x.abs().ln_1p() - (-x.abs()).ln_1p())).copysign(x)
}

/// All but `sin_cos`.
pub fn functions<T: Float>() -> [Function<T>; 25] {
    [
        function!(exp(x), 1.0),
        function!(exp2(x), 2.0),
        function!(ln(x), 1.0),
        function!(log2(x), 2.0),
        function!(log10(x), 2.0),
        function!(powf(x, y), 2.0),
        function!(sin(x), 2.0),
        function!(cos(x), 2.0),
        function!(tan(x), 2.0),
        function!(atan(x), 2.0),
        function!(atan2(x, y), 2.0),
        function!(tanh(x), 2.0),
        function!(exp_m1(x), 2.0),
        function!(ln_1p(x), 2.0),
        function!(log(x, y), 3.0),
        function!(cbrt(x), 1.0),
        function!(hypot(x, y), 2.0),
        function!(asin(x), 2.0),
        function!(acos(x), 2.0),
        function!(sinh(x), 2.0),
        function!(cosh(x), 2.0),
        Function { std: asinh, ..function!(asinh(x), 2.0) },
        Function { std: acosh, ..function!(acosh(x), 2.0) },
        Function { std: atanh, ..function!(atanh(x), 2.0) },
        function!(erf, 2.0, 1, |x, _y| vdsl::math::erf(x), vdsl::math::erf(x), c_erf(x)),
    ]
}

/// `sin(x) + y cos(x)` from one call of `sin_cos`, and in `scalar` from separate calls.
pub fn sin_cos<T: Float>() -> Function<T> {
    function!(
        sin_cos,
        2.0,
        1,
        |x, y| {
            let (sin, cos) = x.sin_cos();
            sin + y * cos
        },
        vdsl::math::sin(x) + y * vdsl::math::cos(x),
        x.sin_cos().0 + y * x.sin_cos().1
    )
}
