//! Every math function in each of its forms, for the tests and for `examples/math_report.rs`.

use vdsl::{Float, lanes, vkernel};

/// Writes the function of each `x` and `y` to the third slice.
pub type Loop<T> = fn(&[T], &[T], &mut [T]);

/// A function of `x` and `y`. Most ignore `y`.
pub struct Function<T> {
    pub name: &'static str,
    /// The documented error bound in ULP.
    pub bound: f64,
    pub std: fn(f64, f64) -> f64,
    pub scalar: fn(T, T) -> T,
    /// Runs on the current target.
    pub kernel: Loop<T>,
    pub std_loop: Loop<T>,
}

macro_rules! function {
    ($name:ident, $bound:literal, |$x:ident, $y:ident| $method:expr, $scalar:expr) => {
        Function {
            name: stringify!($name),
            bound: $bound,
            std: |$x, $y| $method,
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
                    *out = $method;
                }
            },
        }
    };
    ($name:ident(x), $bound:literal) => {
        function!($name, $bound, |x, _y| x.$name(), vdsl::math::$name(x))
    };
    ($name:ident(x, y), $bound:literal) => {
        function!($name, $bound, |x, y| x.$name(y), vdsl::math::$name(x, y))
    };
}

/// All but `sin_cos`.
pub fn functions<T: Float>() -> [Function<T>; 12] {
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
    ]
}

/// `sin(x) + y cos(x)` from one call of `sin_cos`, and in `scalar` from separate calls.
pub fn sin_cos<T: Float>() -> Function<T> {
    function!(
        sin_cos,
        2.0,
        |x, y| {
            let (sin, cos) = x.sin_cos();
            sin + y * cos
        },
        vdsl::math::sin(x) + y * vdsl::math::cos(x)
    )
}
