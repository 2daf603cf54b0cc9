//! The methods of floats that `std` has and `core` lacks.

/// A primitive's own method, or without `std` what stands in for it.
#[cfg(feature = "std")]
macro_rules! inherent {
    ($T:ident::$name:ident) => {
        $T::$name
    };
}

#[cfg(not(feature = "std"))]
macro_rules! inherent {
    ($T:ident::$name:ident) => {
        inherent!(@of $T $name)
    };
    (@of f32 $name:ident) => { inherent!(@float f32 $name) };
    (@of f64 $name:ident) => { inherent!(@float f64 $name) };
    (@of $T:ident $name:ident) => { $T::$name };
    (@float $T:ident sqrt) => { $crate::math::inherent::$T::sqrt };
    (@float $T:ident mul_add) => { $crate::math::inherent::$T::mul_add };
    (@float $T:ident floor) => { $crate::math::inherent::$T::floor };
    (@float $T:ident ceil) => { $crate::math::inherent::$T::ceil };
    (@float $T:ident trunc) => { $crate::math::inherent::$T::trunc };
    (@float $T:ident round) => { $crate::math::inherent::$T::round };
    (@float $T:ident round_ties_even) => { $crate::math::inherent::$T::round_ties_even };
    (@float $T:ident fract) => { |x: $T| x - $crate::math::inherent::$T::trunc(x) };
    (@float $T:ident div_euclid) => {
        |x: $T, y: $T| $crate::math::inherent::$T::trunc(x / y) - if x % y < 0.0 { y.signum() } else { 0.0 }
    };
    (@float $T:ident rem_euclid) => { |x: $T, y: $T| if x % y < 0.0 { x % y + y.abs() } else { x % y } };
    (@float $T:ident powi) => { $crate::scalar::powi };
    (@float $T:ident sin_cos) => { $crate::math::sin_cos };
    (@float $T:ident $name:ident) => { $T::$name };
}

/// The operations that IEEE 754 defines exactly. The compiler's own runtime has them on every platform, for LLVM to
/// call where the CPU has no instruction.
#[cfg(not(feature = "std"))]
macro_rules! exact {
    ($T:ident, $suffix:literal) => {
        exact!(@each $T, $suffix: sqrt(x) "sqrt", mul_add(x, a, b) "fma", floor(x) "floor", ceil(x) "ceil",
            trunc(x) "trunc", round(x) "round", round_ties_even(x) "rint");
    };
    (@each $T:ident, $suffix:literal: $($name:ident($($argument:ident),*) $symbol:literal),*) => {
        pub mod $T {
            // SAFETY: these are C's signatures, and the functions take any argument.
            unsafe extern "C" {$(
                #[link_name = concat!($symbol, $suffix)]
                pub safe fn $name($($argument: $T),*) -> $T;
            )*}
        }
    };
}
#[cfg(not(feature = "std"))]
exact!(f32, "f");
#[cfg(not(feature = "std"))]
exact!(f64, "");
