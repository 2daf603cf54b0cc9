//! Conversions between lane types, with the meaning of `as`.

use super::{Vector, assemble};
use crate::backend::Backend;
use crate::lane::{Lane, kind::*};

inlined! {
    fn narrowed<C: Backend, T: Lane, U: Lane, const PACK: bool>(b: C, [low, high]: [C::Reg; 2]) -> C::Reg {
        if const { T::FLOAT && !U::FLOAT } {
            b.narrow_to_i32(low, high)
        } else if const { !PACK || T::BYTES == 8 } {
            b.narrow::<T>(low, high)
        } else if U::SIGNED {
            b.narrow_saturating::<T::Signed, true>(low, high)
        } else {
            b.narrow_saturating::<T::Signed, false>(low, high)
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        pub fn cast<U: Lane>(self) -> Vector<B, U, N> {
            first_that_suits!(
                (self),
                if T::FLOAT == U::FLOAT && T::BYTES == U::BYTES => Self::retype,
                if T::FLOAT == U::FLOAT => Self::resize::<U, false>,
                if B::PORTABLE => Self::cast_each,
                if T::FLOAT => Self::to_int,
                else Self::to_float
            )
        }

        fn cast_each<U: Lane>(self) -> Vector<B, U, N> {
            lane_by_lane!(U, |x = self| crate::lane::exactly(x.lane_cast::<U>()))
        }

        /// `self as W as U`, between integers of which `U` is the narrower.
        pub fn cast_through<W: Lane, U: Lane>(self) -> Vector<B, U, N> {
            if const { T::FLOAT } { self.cast::<W>().cast() } else { self.cast() }
        }

        /// Between integers, for lanes that `U` can hold. x86 packs those without masking them first.
        pub fn cast_in_range<U: Lane>(self) -> Vector<B, U, N> {
            self.resize::<U, true>()
        }

        /// Between integers, with lanes that `U` cannot hold going to its nearest bound. Otherwise as `cast`.
        pub fn saturating_cast<U: Lane>(self) -> Vector<B, U, N> {
            if const { T::FLOAT || U::FLOAT } {
                return self.cast();
            }
            if const { T::SIGNED && U::BYTES < T::BYTES && T::BYTES <= 4 && !B::PORTABLE } {
                return self.cast_in_range();
            }
            let mut clamped = self;
            if const { T::SIGNED && (U::RAW_MIN as i64) > T::RAW_MIN as i64 } {
                clamped = clamped.max(self.like_raw(U::RAW_MIN));
            }
            if const { U::RAW_MAX < T::RAW_MAX } {
                clamped = clamped.min(self.like_raw(U::RAW_MAX));
            }
            if const { B::PORTABLE } { clamped.cast() } else { clamped.cast_in_range() }
        }

        /// Integer to integer, or float to float. With `PACK`, lanes of up to 32 bits saturate as if signed.
        fn resize<U: Lane, const PACK: bool>(self) -> Vector<B, U, N> {
            first_that_suits!(
                (self),
                if U::BYTES == T::BYTES => Self::retype,
                if U::BYTES > T::BYTES => Self::widen,
                if U::BYTES * 2 == T::BYTES => Self::halve::<U, PACK>,
                if T::BYTES == 4 => Self::halve_through::<i16, U, PACK>,
                else Self::halve_through::<i32, U, PACK>
            )
        }

        fn halve_through<H: Lane, U: Lane, const PACK: bool>(self) -> Vector<B, U, N> {
            self.halve::<H, PACK>().resize::<U, PACK>()
        }

        fn widen<U: Lane>(self) -> Vector<B, U, N> {
            fitted!(self.backend, N * U::BYTES, |b| self.widen_on(b))
        }

        fn widen_on<C: Backend, U: Lane>(self, b: C) -> Vector<B, U, N> {
            let part = const { C::BYTES * T::BYTES / U::BYTES };
            assemble!(self.backend, C, U, each |r| b.widen::<T, U>(self.bytes_at::<C>(r * part, part)))
        }

        fn halve<U: Lane, const PACK: bool>(self) -> Vector<B, U, N> {
            fitted!(self.backend, N * U::BYTES, |b| self.halve_on::<_, U, PACK>(b))
        }

        /// The two registers that narrow to register `r`.
        pub(super) fn pair<C: Backend>(&self, r: usize) -> [C::Reg; 2] {
            let low = self.register::<C>(2 * r);
            [low, if (2 * r + 1) * C::BYTES < N * T::BYTES { self.register::<C>(2 * r + 1) } else { low }]
        }

        fn halve_on<C: Backend, U: Lane, const PACK: bool>(self, b: C) -> Vector<B, U, N> {
            assemble!(self.backend, C, U, each |r| narrowed::<C, T, U, PACK>(b, self.pair::<C>(r)))
        }

        fn to_float<U: Lane>(self) -> Vector<B, U, N> {
            first_that_suits!(
                (self),
                if T::BYTES < 4 => Self::to_float_through::<i32, U>,
                if T::BYTES == 8 && U::BYTES == 4 => Self::long_to_f32,
                if T::KIND == U32 && U::BYTES == 8 => Self::to_float_through::<u64, U>,
                else Self::word_to_float
            )
        }

        fn to_float_through<W: Lane, U: Lane>(self) -> Vector<B, U, N> {
            self.resize::<W, false>().word_to_float()
        }

        /// To the float of the same size, or from `i32` to `f64`.
        fn word_to_float<U: Lane>(self) -> Vector<B, U, N> {
            if const { T::BYTES == U::BYTES } {
                registerwise!(U, (b, x = self) => b.to_float::<T>(x))
            } else {
                self.widen()
            }
        }

        /// Through `f64`. Where that would round too, the bits that it drops are first gathered into one sticky bit.
        fn long_to_f32<U: Lane>(self) -> Vector<B, U, N> {
            // They are mostly counts and positions.
            if const { cfg!(target_arch = "x86_64") && !T::SIGNED && !B::MASK_REGISTERS }
                && self.shr_by(31).simd_eq(Self::zero(self.backend)).all()
            {
                return self.resize::<i32, false>().word_to_float();
            }
            // Before AVX-512, that takes x86 longer than its scalar instruction for signed lanes.
            if const { cfg!(target_arch = "x86_64") && T::SIGNED && !B::MASK_REGISTERS } {
                let mut floats = [U::default(); N];
                looped!(k < N => floats[k] = self.lane(k).lane_cast());
                return Vector::load(self.backend, &floats);
            }
            let biased = if T::SIGNED { self + self.like_raw(1 << 52) } else { self };
            let exact = biased.logical_shr_by(53).simd_eq(Self::zero(self.backend));
            let low = (!exact).keep(self.like_raw(0x7FF));
            ((self | ((self & low) + low)) & !low).word_to_float::<f64>().resize::<U, false>()
        }

        fn to_int<U: Lane>(self) -> Vector<B, U, N> {
            if const { U::BYTES < T::BYTES } {
                let (low, high) = (self.like(U::RAW_MIN as i64 as f64), self.like(U::RAW_MAX as f64));
                // `greater` takes NaN to the lower bound, which is right when that is zero. Elsewhere than on x86, LLVM may
                // turn it into an instruction that lets a signalling NaN through.
                let zero_nan = U::SIGNED || !cfg!(target_arch = "x86_64");
                let ordered = if zero_nan { self.simd_eq(self).keep(self) } else { self };
                ordered.greater(low).lesser(high).truncated_to::<U, true>()
            } else if const { U::BYTES == T::BYTES } {
                self.retype::<U>().saturated()
            } else {
                self.resize::<f64, false>().retype::<U>().saturated()
            }
        }

        /// From floats that `U` and a 32-bit integer can hold, or that are one more than the greatest and wrap.
        pub(crate) fn to_int_in_range<U: Lane>(self) -> Vector<B, U, N> {
            self.truncated_to::<U, false>()
        }

        fn truncated_to<U: Lane, const PACK: bool>(self) -> Vector<B, U, N> {
            if const { T::BYTES == 8 && U::RAW_MAX <= i32::RAW_MAX } {
                return self.halve::<i32, false>().resize::<U, PACK>();
            }
            registerwise!(T::Signed, (b, x = self) => b.to_int_in_range::<T>(x)).resize::<U, PACK>()
        }

        /// Converts lanes that hold the bits of floats.
        fn saturated(self) -> Self {
            registerwise!(T, (b, x = self) => b.to_int::<T>(x))
        }
    }
}
