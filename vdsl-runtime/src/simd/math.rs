//! The elementary functions, as methods of vectors.

use super::Simd;
use super::operand::Operand;
use super::scope::{On, Scope};
use crate::number::Float;

operations! {
    costly methods of Simd[Float], |b, scope: Scope| {
        /// *e* to the power of each lane. This and the methods after it give the bits of the functions in `vdsl::math`.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(f32x4::iota().exp()[3], vdsl::math::exp(3.0f32));
        /// ```
        fn exp(v) -> Simd<T, N> => v.exp();
        /// 2 to the power of each lane.
        fn exp2(v) -> Simd<T, N> => v.exp2();
        /// The natural logarithms.
        fn ln(v) -> Simd<T, N> => v.ln();
        /// The base-2 logarithms.
        fn log2(v) -> Simd<T, N> => v.log2();
        /// The base-10 logarithms.
        fn log10(v) -> Simd<T, N> => v.log10();
        /// The powers.
        fn powf(v, exponent: impl Operand<T, N>) -> Simd<T, N> => v.powf(exponent.spread(b));
        /// The sines.
        fn sin(v) -> Simd<T, N> => v.sin();
        /// The cosines.
        fn cos(v) -> Simd<T, N> => v.cos();
        /// The sines and the cosines.
        fn sin_cos(v) -> (Simd<T, N>, Simd<T, N>) => v.sin_cos();
        /// The tangents.
        fn tan(v) -> Simd<T, N> => v.tan();
        /// The arctangents.
        fn atan(v) -> Simd<T, N> => v.atan();
        /// The angles of the points whose `y` is `self`.
        fn atan2(v, x: impl Operand<T, N>) -> Simd<T, N> => v.atan2(x.spread(b));
        /// The hyperbolic tangents.
        fn tanh(v) -> Simd<T, N> => v.tanh();
    }
}
