//! A [`Vector`] as [`Lanes`], and its math methods.

use super::real::{Lanes, Real};
use super::{arctangent, exponential, log, pow, trig};
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};

/// Lane loops are lowered without knowing their types, so the methods exist for every `T`. Only floats reach them.
macro_rules! methods {
    ($($module:ident::$name:ident($($other:ident)?)),*) => {
        inlined! {$(
            pub fn $name(self $(, $other: Self)?) -> Self {
                if const { T::FLOAT } { $module::$name(Real(self) $(, Real($other))?).0 } else { unreachable!() }
            }
        )*}
    };
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    methods! {
        exponential::exp(), exponential::exp2(), exponential::tanh(), log::ln(), log::log2(), log::log10(),
        pow::powf(exponent), trig::sin(), trig::cos(), trig::tan(), arctangent::atan(), arctangent::atan2(x)
    }

    inlined! {
        pub fn sin_cos(self) -> (Self, Self) {
            let (sin, cos) = if const { T::FLOAT } { trig::sin_cos(Real(self)) } else { unreachable!() };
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
            self.like(value)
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

        fn less(self, other: Self) -> Self {
            self.simd_lt(other).0
        }

        fn at_most(self, other: Self) -> Self {
            self.simd_le(other).0
        }

        fn equal(self, other: Self) -> Self {
            self.simd_eq(other).0
        }

        fn select(mask: Self, chosen: Self, otherwise: Self) -> Self {
            Mask(mask).select(chosen, otherwise)
        }

        fn any(mask: Self) -> bool {
            Mask(mask).any()
        }

        fn all(mask: Self) -> bool {
            Mask(mask).all()
        }

        fn int_constant(like: Self, value: u64) -> Self {
            like.like_raw(value)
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
