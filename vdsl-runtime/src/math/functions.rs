//! The scalar functions, which `vdsl::math` exports and documents.

#![allow(missing_docs)]

use super::real::Real;
use crate::Float;

/// Defines the generic functions over plain ones, which a debug build compiles here once and not in every user's crate.
macro_rules! functions {
    ($($module:ident::$name:ident($($arg:ident),*)),*) => {$(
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

functions! {
    exponential::exp(x), exponential::exp2(x), exponential::tanh(x), log::ln(x), log::log2(x), log::log10(x),
    pow::powf(x, y), trig::sin(x), trig::cos(x), trig::tan(x), arctangent::atan(x), arctangent::atan2(y, x)
}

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
