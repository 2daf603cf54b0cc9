//! The scalar functions, which `vdsl::math` exports.

use super::real::Real;
use crate::Float;

/// Defines the generic functions over plain ones, which a debug build compiles here once and not in every user's crate.
macro_rules! functions {
    ($($(#[$doc:meta])* $module:ident::$name:ident($($arg:ident),*);)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<T: Float>($($arg: T),*) -> T {
            #[cfg_attr(not(unoptimized_tests), inline)]
            fn single($($arg: f32),*) -> f32 {
                super::$module::$name($(Real($arg)),*).0
            }
            #[cfg_attr(not(unoptimized_tests), inline)]
            fn double($($arg: f64),*) -> f64 {
                super::$module::$name($(Real($arg)),*).0
            }
            if const { T::BYTES == 4 } {
                T::lane_from_f32(single($($arg.lane_cast()),*))
            } else {
                T::lane_from_f64(double($($arg.lane_cast()),*))
            }
        }
    )*};
}

with_math!(functions);

/// Returns the results of [`sin`] and [`cos`], bit for bit.
///
/// ```
/// # use vdsl::math::sin_cos;
/// assert_eq!(sin_cos(0.0f64), (0.0, 1.0));
/// ```
#[inline(always)]
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    #[cfg_attr(not(unoptimized_tests), inline)]
    fn double(x: f64) -> (Real<f64>, Real<f64>) {
        super::trig::sin_cos(Real(x))
    }
    if const { T::BYTES == 4 } {
        (sin(x), cos(x))
    } else {
        let (sin, cos) = double(x.lane_cast());
        (T::lane_from_f64(sin.0), T::lane_from_f64(cos.0))
    }
}
