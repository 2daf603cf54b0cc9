//! The one list of the math functions. `vdsl::math`, the `Float` bound and the methods of vectors are made from it.

/// Calls a macro with some tokens of the caller's, and then a row for each function that is a method in std: its
/// documentation, the module that defines it, its name and its parameters. `sin_cos`, which gives a pair, stands apart.
macro_rules! with_std_math {
    ($then:ident!($($first:tt)*)) => {
        $then! {
            $($first)*

            /// Returns *e* to the power `x`, within 1 ULP.
            ///
            /// ```
            /// # use vdsl::math::exp;
            /// assert_eq!(exp(0.0), 1.0);
            /// assert!(exp(-88.5f32).is_subnormal());
            /// assert_eq!(exp(1000.0), f64::INFINITY);
            /// ```
            exponential::exp(x);
            /// Returns 2 to the power `x`, within 2 ULP, and exactly for an integer `x`.
            ///
            /// ```
            /// # use vdsl::math::exp2;
            /// assert_eq!(exp2(-3.0f32), 0.125);
            /// ```
            exponential::exp2(x);
            /// Returns `exp(x) - 1`, within 2 ULP however small `x` is.
            ///
            /// ```
            /// # use vdsl::math::exp_m1;
            /// assert_eq!(exp_m1(1e-30f32), 1e-30);
            /// ```
            hyperbolic::exp_m1(x);
            /// Returns the natural logarithm of `x`, within 1 ULP. It is NaN for a negative `x`.
            ///
            /// ```
            /// # use vdsl::math::ln;
            /// assert!((ln(1e-100f64) + 230.2585).abs() < 1e-4);
            /// assert_eq!(ln(0.0), f32::NEG_INFINITY);
            /// ```
            logarithm::ln(x);
            /// Returns `ln(1 + x)`, within 2 ULP however small `x` is.
            ///
            /// ```
            /// # use vdsl::math::ln_1p;
            /// assert_eq!(ln_1p(1e-30f32), 1e-30);
            /// ```
            logarithm::ln_1p(x);
            /// Returns the base-2 logarithm of `x`, within 2 ULP, and exactly for a power of two.
            ///
            /// ```
            /// # use vdsl::math::log2;
            /// assert_eq!(log2(1024.0f32), 10.0);
            /// ```
            logarithm::log2(x);
            /// Returns the base-10 logarithm of `x`, within 2 ULP, and exactly for a power of ten.
            ///
            /// ```
            /// # use vdsl::math::log10;
            /// assert_eq!(log10(1000.0f64), 3.0);
            /// ```
            logarithm::log10(x);
            /// Returns the logarithm of `x` to `base`, within 3 ULP.
            ///
            /// ```
            /// # use vdsl::math::log;
            /// assert_eq!(log(1000.0f64, 10.0), 3.0);
            /// ```
            logarithm::log(x, base);
            /// Returns `x` to the power `y`, within 2 ULP. Zeros, infinities, NaN and a negative `x` are as in [`f64::powf`].
            ///
            /// ```
            /// # use vdsl::math::powf;
            /// assert_eq!(powf(-2.0f32, 3.0), -8.0);
            /// assert!(powf(-2.0f32, 0.5).is_nan());
            /// ```
            pow::powf(x, y);
            /// Returns the cube root of `x`, within 1 ULP, and exactly for a cube.
            ///
            /// ```
            /// # use vdsl::math::cbrt;
            /// assert_eq!(cbrt(-27.0f32), -3.0);
            /// ```
            root::cbrt(x);
            /// Returns `sqrt(x * x + y * y)`, within 2 ULP, even where the squares would overflow or vanish.
            ///
            /// ```
            /// # use vdsl::math::hypot;
            /// assert_eq!(hypot(3.0f32, 4.0), 5.0);
            /// assert_eq!(hypot(f64::MAX, 1.0), f64::MAX);
            /// ```
            root::hypot(x, y);
            /// Returns the sine of `x` radians, within 2 ULP however large `x` is.
            ///
            /// ```
            /// # use vdsl::math::sin;
            /// assert_eq!(sin(std::f32::consts::FRAC_PI_2), 1.0);
            /// assert!((sin(1e22f64) + 0.8522008497671888).abs() < 1e-15);
            /// ```
            trig::sin(x);
            /// Returns the cosine of `x` radians, within 2 ULP however large `x` is.
            ///
            /// ```
            /// # use vdsl::math::cos;
            /// assert_eq!(cos(std::f64::consts::PI), -1.0);
            /// ```
            trig::cos(x);
            /// Returns the tangent of `x` radians, within 2 ULP however large `x` is.
            ///
            /// ```
            /// # use vdsl::math::tan;
            /// assert!((tan(std::f64::consts::FRAC_PI_4) - 1.0).abs() < 1e-15);
            /// ```
            trig::tan(x);
            /// Returns the arcsine of `x`, from -π/2 to π/2, within 2 ULP. It is NaN outside -1 to 1.
            ///
            /// ```
            /// # use vdsl::math::asin;
            /// assert_eq!(asin(1.0), std::f32::consts::FRAC_PI_2);
            /// ```
            arcsine::asin(x);
            /// Returns the arccosine of `x`, from 0 to π, within 2 ULP. It is NaN outside -1 to 1.
            ///
            /// ```
            /// # use vdsl::math::acos;
            /// assert_eq!(acos(-1.0), std::f64::consts::PI);
            /// ```
            arcsine::acos(x);
            /// Returns the arctangent of `x`, from -π/2 to π/2, within 2 ULP.
            ///
            /// ```
            /// # use vdsl::math::atan;
            /// assert_eq!(atan(1.0), std::f32::consts::FRAC_PI_4);
            /// ```
            arctangent::atan(x);
            /// Returns the angle of the point `(x, y)`, from -π to π, within 2 ULP. `y` comes first, as in [`f64::atan2`].
            ///
            /// ```
            /// # use vdsl::math::atan2;
            /// assert_eq!(atan2(0.0, -1.0), std::f64::consts::PI);
            /// ```
            arctangent::atan2(y, x);
            /// Returns the hyperbolic sine of `x`, within 2 ULP.
            ///
            /// ```
            /// # use vdsl::math::sinh;
            /// assert!((sinh(1.0f32) - 1.1752012).abs() < 1e-6);
            /// ```
            hyperbolic::sinh(x);
            /// Returns the hyperbolic cosine of `x`, within 2 ULP.
            ///
            /// ```
            /// # use vdsl::math::cosh;
            /// assert_eq!(cosh(0.0f32), 1.0);
            /// ```
            hyperbolic::cosh(x);
            /// Returns the hyperbolic tangent of `x`, within 2 ULP.
            ///
            /// ```
            /// # use vdsl::math::tanh;
            /// assert_eq!(tanh(-50.0f32), -1.0);
            /// ```
            hyperbolic::tanh(x);
            /// Returns the inverse hyperbolic sine of `x`, within 2 ULP.
            ///
            /// ```
            /// # use vdsl::math::asinh;
            /// assert!((asinh(f64::MAX) - 710.47586).abs() < 1e-5);
            /// ```
            hyperbolic::asinh(x);
            /// Returns the inverse hyperbolic cosine of `x`, within 2 ULP. It is NaN below 1.
            ///
            /// ```
            /// # use vdsl::math::acosh;
            /// assert_eq!(acosh(1.0f32), 0.0);
            /// ```
            hyperbolic::acosh(x);
            /// Returns the inverse hyperbolic tangent of `x`, within 2 ULP. It is NaN outside -1 to 1.
            ///
            /// ```
            /// # use vdsl::math::atanh;
            /// assert_eq!(atanh(1.0), f32::INFINITY);
            /// ```
            hyperbolic::atanh(x);
        }
    };
}

/// As `with_std_math!`, with the functions that std lacks too.
macro_rules! with_math {
    ($then:ident) => {
        with_std_math! { $then!(
            /// Returns the error function of `x`, within 2 ULP.
            ///
            /// ```
            /// # use vdsl::math::erf;
            /// assert!((erf(1.0f64) - 0.8427007929497149).abs() < 1e-15);
            /// ```
            error_function::erf(x);
        ) }
    };
}
