//! The elementary functions, as methods of vectors.

use super::Simd;
use super::operand::Operand;
use super::scope::{On, Scope};
use crate::number::Float;

macro_rules! methods {
    ($($(#[$doc:meta])* $module:ident::$name:ident($x:ident $(, $y:ident)?);)*) => {
        operations! {
            costly methods of Simd[Float], |b, scope: Scope| {
                $(
                    #[doc = concat!("`vdsl::math::", stringify!($name), "` of each lane, bit for bit.")]
                    fn $name(v $(, $y: impl Operand<T, N>)?) -> Simd<T, N> => v.$name($($y.spread(b))?);
                )*
                /// The sines and the cosines.
                ///
                /// ```
                /// # use vdsl::prelude::*;
                /// assert_eq!(f32x4::iota().sin_cos().1[3], vdsl::math::cos(3.0f32));
                /// ```
                fn sin_cos(v) -> (Simd<T, N>, Simd<T, N>) => v.sin_cos();
            }
        }
    };
}
with_math!(methods);
