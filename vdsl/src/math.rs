//! The math of lane loops and vectors, for scalar code.
//!
//! In a lane loop or on a vector, `x.exp()` and its kin are vdsl's own. These functions give the same bits for
//! one `f32` or `f64`, on every CPU and in every build profile, which the standard library's do not promise.
//!
//! Each takes any argument, and treats infinities, NaN and signed zeros as IEEE 754 does. Error bounds are in
//! ULP: the distance between two neighbouring floats at the exact result.

/// Returns *e* to the power `x`, within 1 ULP.
///
/// ```
/// # use vdsl::math::exp;
/// assert_eq!(exp(0.0), 1.0);
/// assert!(exp(-88.5f32).is_subnormal());
/// assert_eq!(exp(1000.0), f64::INFINITY);
/// ```
pub use vdsl_runtime::math::exp;

/// Returns 2 to the power `x`, within 2 ULP, and exactly for an integer `x`.
///
/// ```
/// # use vdsl::math::exp2;
/// assert_eq!(exp2(-3.0f32), 0.125);
/// ```
pub use vdsl_runtime::math::exp2;

/// Returns the natural logarithm of `x`, within 1 ULP. It is NaN for a negative `x`.
///
/// ```
/// # use vdsl::math::ln;
/// assert!((ln(1e-100f64) + 230.2585).abs() < 1e-4);
/// assert_eq!(ln(0.0), f32::NEG_INFINITY);
/// ```
pub use vdsl_runtime::math::ln;

/// Returns the base-2 logarithm of `x`, within 2 ULP, and exactly for a power of two.
///
/// ```
/// # use vdsl::math::log2;
/// assert_eq!(log2(1024.0f32), 10.0);
/// ```
pub use vdsl_runtime::math::log2;

/// Returns the base-10 logarithm of `x`, within 2 ULP, and exactly for a power of ten.
///
/// ```
/// # use vdsl::math::log10;
/// assert_eq!(log10(1000.0f64), 3.0);
/// ```
pub use vdsl_runtime::math::log10;

/// Returns `x` to the power `y`, within 2 ULP. Zeros, infinities, NaN and a negative `x` are as in [`f64::powf`].
///
/// ```
/// # use vdsl::math::powf;
/// assert_eq!(powf(-2.0f32, 3.0), -8.0);
/// assert!(powf(-2.0f32, 0.5).is_nan());
/// ```
pub use vdsl_runtime::math::powf;

/// Returns the sine of `x` radians, within 2 ULP however large `x` is.
///
/// ```
/// # use vdsl::math::sin;
/// assert_eq!(sin(std::f32::consts::FRAC_PI_2), 1.0);
/// assert!((sin(1e22f64) + 0.8522008497671888).abs() < 1e-15);
/// ```
pub use vdsl_runtime::math::sin;

/// Returns the cosine of `x` radians, within 2 ULP however large `x` is.
///
/// ```
/// # use vdsl::math::cos;
/// assert_eq!(cos(std::f64::consts::PI), -1.0);
/// ```
pub use vdsl_runtime::math::cos;

/// Returns the results of [`sin`] and [`cos`], bit for bit.
///
/// ```
/// # use vdsl::math::sin_cos;
/// assert_eq!(sin_cos(0.0f64), (0.0, 1.0));
/// ```
pub use vdsl_runtime::math::sin_cos;

/// Returns the tangent of `x` radians, within 2 ULP however large `x` is.
///
/// ```
/// # use vdsl::math::tan;
/// assert!((tan(std::f64::consts::FRAC_PI_4) - 1.0).abs() < 1e-15);
/// ```
pub use vdsl_runtime::math::tan;

/// Returns the arctangent of `x`, from -π/2 to π/2, within 2 ULP.
///
/// ```
/// # use vdsl::math::atan;
/// assert_eq!(atan(1.0), std::f32::consts::FRAC_PI_4);
/// ```
pub use vdsl_runtime::math::atan;

/// Returns the angle of the point `(x, y)`, from -π to π, within 2 ULP. `y` comes first, as in [`f64::atan2`].
///
/// ```
/// # use vdsl::math::atan2;
/// assert_eq!(atan2(0.0, -1.0), std::f64::consts::PI);
/// ```
pub use vdsl_runtime::math::atan2;

/// Returns the hyperbolic tangent of `x`, within 2 ULP.
///
/// ```
/// # use vdsl::math::tanh;
/// assert_eq!(tanh(-50.0f32), -1.0);
/// ```
pub use vdsl_runtime::math::tanh;
