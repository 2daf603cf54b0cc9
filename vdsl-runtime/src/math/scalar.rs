//! One float as [`Lanes`], and the scalar functions, which `vdsl::math` exports and documents.

#![allow(missing_docs)]

use super::real::{Lanes, Real};
use crate::Float;

/// Defines the generic functions over plain ones, which a debug build compiles here once and not in every user's crate.
macro_rules! functions {
    ($($module:ident::$name:ident($($arg:ident),*)),*) => {$(
        #[inline(always)]
        pub fn $name<T: Float>($($arg: T),*) -> T {
            #[cfg_attr(optimized, inline)]
            fn single($($arg: f32),*) -> f32 {
                super::$module::$name($(Real($arg)),*).0
            }
            #[cfg_attr(optimized, inline)]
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
    exponential::exp(x), exponential::exp2(x), exponential::tanh(x), log::ln(x), log::log2(x),
    log::log10(x), pow::powf(x, y), trig::sin(x), trig::cos(x), trig::tan(x), arctangent::atan(x), arctangent::atan2(y, x)
}

#[inline(always)]
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    #[cfg_attr(optimized, inline)]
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

macro_rules! scalar_lanes {
    ($Float:ty, $Int:ty) => {
        impl Lanes for $Float {
            const IS_SINGLE: bool = size_of::<$Float>() == 4;
            type Int = $Int;
            type Wide = f64;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn to_bits(self) -> $Int {
                <$Float>::to_bits(self)
            }

            #[inline(always)]
            fn from_bits(bits: $Int) -> Self {
                <$Float>::from_bits(bits)
            }

            #[inline(always)]
            fn to_wide(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn from_wide(wide: f64) -> Self {
                wide as Self
            }

            #[inline(always)]
            fn round_by_instruction(self) -> Option<Self> {
                None
            }

            #[inline(always)]
            fn less(self, other: Self) -> $Int {
                <$Int>::from(self < other).wrapping_neg()
            }

            #[inline(always)]
            fn at_most(self, other: Self) -> $Int {
                <$Int>::from(self <= other).wrapping_neg()
            }

            #[inline(always)]
            fn equal(self, other: Self) -> $Int {
                <$Int>::from(self == other).wrapping_neg()
            }

            #[inline(always)]
            fn select(mask: $Int, chosen: Self, otherwise: Self) -> Self {
                if mask != 0 { chosen } else { otherwise }
            }

            #[inline(always)]
            fn any(mask: $Int) -> bool {
                mask != 0
            }

            #[inline(always)]
            fn all(mask: $Int) -> bool {
                mask != 0
            }

            #[inline(always)]
            fn int_constant(_: $Int, value: u64) -> $Int {
                value as $Int
            }

            #[inline(always)]
            fn int_add(a: $Int, b: $Int) -> $Int {
                a.wrapping_add(b)
            }

            #[inline(always)]
            fn int_sub(a: $Int, b: $Int) -> $Int {
                a.wrapping_sub(b)
            }

            #[inline(always)]
            fn shift_left(bits: $Int, count: u32) -> $Int {
                bits << count
            }

            #[inline(always)]
            fn shift_right(bits: $Int, count: u32) -> $Int {
                bits >> count
            }

            #[inline(always)]
            fn patch(self, argument: Self, fix: fn(f64) -> Option<f64>) -> Self {
                fix(argument.to_wide()).map_or(self, Self::from_wide)
            }
        }
    };
}
scalar_lanes!(f32, u32);
scalar_lanes!(f64, u64);
