//! A [`Vector`] as [`Lanes`], and its math methods.

use super::real::{Lanes, Real};
use super::trig;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};

/// Lane loops are lowered without knowing their types, so the methods exist for every `T`. Only floats reach them.
macro_rules! methods {
    ($($(#[$doc:meta])* $module:ident::$name:ident($x:ident $(, $other:ident)?);)*) => {
        inlined! {$(
            pub fn $name(self $(, $other: Self)?) -> Self {
                if const { T::FLOAT } {
                    inlined_if_optimized!(super::$module::$name::<Self>, Real(self) $(, Real($other))?).0
                } else {
                    unreachable!()
                }
            }
        )*}
    };
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    with_math!(methods);

    inlined! {
        pub fn sin_cos(self) -> (Self, Self) {
            let (sin, cos) = if const { T::FLOAT } {
                inlined_if_optimized!(trig::sin_cos::<Self>, Real(self))
            } else {
                unreachable!()
            };
            (sin.0, cos.0)
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> Lanes for Vector<B, T, N> {
    const IS_SINGLE: bool = T::BYTES == 4;
    type Int = Self;
    type Wide = Vector<B, f64, N>;

    inlined! {
        fn constant(self, value: f64) -> Self {
            inlined_if_optimized!(Self::like, self, value)
        }

        fn to_bits(self) -> Self {
            self
        }

        fn from_bits(bits: Self) -> Self {
            bits
        }

        fn to_wide(self) -> Self::Wide {
            self.cast()
        }

        fn from_wide(wide: Self::Wide) -> Self {
            wide.cast()
        }

        fn round_by_instruction(self) -> Option<Self> {
            if const { B::BYTES > 16 } { Some(self.round_ties_even()) } else { None }
        }

        fn sqrt(self) -> Self {
            Vector::sqrt(self)
        }

        fn less(self, other: Self) -> Self {
            inlined_if_optimized!(Self::simd_lt, self, other).0
        }

        fn at_most(self, other: Self) -> Self {
            self.simd_le(other).0
        }

        fn equal(self, other: Self) -> Self {
            inlined_if_optimized!(Self::simd_eq, self, other).0
        }

        fn select(mask: Self, chosen: Self, otherwise: Self) -> Self {
            inlined_if_optimized!(Mask::select, Mask(mask), chosen, otherwise)
        }

        fn any(mask: Self) -> bool {
            inlined_if_optimized!(Mask::any, Mask(mask))
        }

        fn all(mask: Self) -> bool {
            inlined_if_optimized!(Mask::all, Mask(mask))
        }

        fn int_constant(like: Self, value: u64) -> Self {
            inlined_if_optimized!(Self::like_raw, like, value)
        }

        fn int_add(a: Self, b: Self) -> Self {
            (a.retype::<T::Unsigned>() + b.retype()).retype()
        }

        fn int_sub(a: Self, b: Self) -> Self {
            (a.retype::<T::Unsigned>() - b.retype()).retype()
        }

        fn shift_left(bits: Self, count: u32) -> Self {
            bits.retype::<T::Unsigned>().shl_by(count).retype()
        }

        fn shift_right(bits: Self, count: u32) -> Self {
            bits.logical_shr_by(count)
        }

        fn patch(self, argument: Self, fix: fn(f64) -> Option<f64>) -> Self {
            let mut results = self.to_array();
            patch_lanes(&mut results, &argument.to_array(), fix);
            Self::from_array(self.backend(), results)
        }
    }
}

#[cold]
#[inline(never)]
fn patch_lanes<T: Lane>(results: &mut [T], arguments: &[T], fix: fn(f64) -> Option<f64>) {
    for (result, argument) in results.iter_mut().zip(arguments) {
        *result = fix(argument.lane_cast()).map_or(*result, T::lane_from_f64);
    }
}
