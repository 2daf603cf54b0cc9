//! Division and remainder. No target divides integers in vectors, so they go through floats or a reciprocal.
//! Nothing here panics: a lane where Rust would gets some value, and callers test `division_panics` first.

use super::{Mask, Vector};
use crate::backend::Backend;
use crate::backend::portable::Portable;
use crate::cold;
use crate::lane::Lane;
use core::ops;

impl<B: Backend, T: Lane, const N: usize> ops::Div for Vector<B, T, N> {
    type Output = Self;
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn div(self, other: Self) -> Self {
        // A float with more significant bits than the integer rounds no quotient up to the next whole number.
        if T::FLOAT {
            self.divide_floats(other)
        } else if const { B::PORTABLE } {
            lane_by_lane!(T, |x = self, y = other| x.lane_div(y))
        } else if const { T::BYTES <= 2 } {
            self.cast::<f32>().divide_floats(other.cast()).to_int_in_range()
        } else if const { T::BYTES == 4 } {
            self.cast::<f64>().divide_floats(other.cast()).to_int_in_range()
        } else {
            self.divide_longs(other)
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> ops::Rem for Vector<B, T, N> {
    type Output = Self;
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn rem(self, other: Self) -> Self {
        if const { B::PORTABLE } {
            lane_by_lane!(T, |x = self, y = other| x.lane_rem(y))
        } else if const { T::FLOAT } {
            self.float_remainder(other)
        } else {
            self - self / other * other
        }
    }
}

/// A divisor that all lanes share, with the reciprocal that turns integer division into a multiplication.
#[derive(Clone, Copy)]
pub struct Divisor<T> {
    value: T,
    /// The low bits of ⌈2^(width + `shift`) / |value|⌉, or 0 for a power of two.
    multiplier: u64,
    shift: u32,
    /// Whether the reciprocal needs one more bit than a lane has.
    overflows: bool,
}

impl<T: Lane> Divisor<T> {
    #[inline(always)]
    pub fn new(value: T) -> Self {
        if T::FLOAT {
            return Self { value, multiplier: 0, shift: 0, overflows: false };
        }
        let magnitude = T::Unsigned::from_raw(crate::scalar::abs(value).to_raw()).to_raw().max(1);
        let shift = magnitude.ilog2();
        if magnitude.is_power_of_two() {
            return Self { value, multiplier: 0, shift, overflows: false };
        }
        let (floor, remainder) = if const { T::BYTES == 8 } {
            let scaled = 1u128 << (64 + shift);
            ((scaled / magnitude as u128) as u64, (scaled % magnitude as u128) as u64)
        } else {
            let scaled = 1u64 << (T::WIDTH + shift);
            (scaled / magnitude, scaled % magnitude)
        };
        // Rounding up errs by `magnitude - remainder`, which must stay below one unit over the largest dividend.
        let overflows = !T::SIGNED && magnitude - remainder > 1 << shift;
        let floor = if overflows { floor.wrapping_mul(2) + (remainder >= magnitude - remainder) as u64 } else { floor };
        Self { value, multiplier: floor.wrapping_add(1), shift, overflows }
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// Through `f64` if it holds the operands, as it does on most data. Estimating a larger quotient in vectors
        /// is slower than the scalar instruction.
        fn divide_longs(self, other: Self) -> Self {
            let (dividend, divisor) = (self.abs(), other.abs());
            if !(dividend | divisor).logical_shr_by(52).simd_eq(Self::zero(self.backend)).all() {
                return self.zip_lanes(other, T::lane_div);
            }
            // In this float the low bits of the significand count in ones.
            let ones = Vector::splat(self.backend, (1u64 << 52) as f64);
            let quotient = ((dividend.retype() | ones) - ones).divide_floats((divisor.retype() | ones) - ones);
            ((quotient.trunc() + ones) ^ ones).retype::<T>().with_sign_of(self ^ other)
        }

        /// Negates the lanes in which `sign` is a negative integer.
        fn with_sign_of(self, sign: Self) -> Self {
            if const { !T::SIGNED } {
                return self;
            }
            let negative = sign.is_sign_negative().to_vector();
            (self ^ negative) - negative
        }

        /// While floats hold every whole number up to the quotient, it is right or one too large, and one fused
        /// operation gives what it leaves exactly.
        fn float_remainder(self, other: Self) -> Self {
            let (dividend, divisor, zero) = (self.abs(), other.abs(), Self::zero(self.backend));
            let quotient = dividend.divide_floats(divisor).trunc();
            let limit = self.like((1u64 << if T::BYTES == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }) as f64);
            if (limit.simd_le(quotient) & divisor.simd_ne(zero)).any() {
                cold();
                return self.zip_lanes(other, T::lane_rem);
            }
            let rest = (-quotient).mul_add(divisor, dividend);
            let rest = rest + rest.simd_lt(zero).keep(divisor);
            // The divisor may be infinite.
            dividend.simd_lt(divisor).select(self, rest.copysign(self))
        }

        fn divide_floats(self, other: Self) -> Self {
            registerwise!(T, (b, x = self, y = other) => b.div::<T>(x, y))
        }

        /// The lanes where Rust's `self / other` and `self % other` panic.
        pub fn division_panics(self, other: Self) -> Mask<B, T, N> {
            if T::FLOAT {
                return Mask::splat(self.backend, false);
            }
            let by_zero = other.simd_eq(Self::zero(self.backend));
            if T::SIGNED {
                by_zero | (self.simd_eq(self.like_raw(T::RAW_MIN)) & other.simd_eq(self.like_raw(u64::MAX)))
            } else {
                by_zero
            }
        }

        pub fn div_by(self, divisor: Divisor<T>) -> Self {
            if T::FLOAT {
                return self / Self::splat(self.backend, divisor.value);
            }
            let dividend = self.abs().retype::<T::Unsigned>();
            let mut scaled = dividend;
            if divisor.multiplier != 0 {
                scaled = dividend.mul_high(dividend.like_raw(divisor.multiplier));
                if divisor.overflows {
                    scaled = (dividend - scaled).shr_by(1) + scaled;
                }
            }
            scaled.shr_by(divisor.shift).retype::<T>().with_sign_of(self ^ Self::splat(self.backend, divisor.value))
        }

        /// Quotients and remainders of lanes that each are one more than the one before. At most one multiple of a
        /// large divisor lies among them, so only the first is divided.
        pub fn divide_consecutive(self, divisor: Divisor<T>) -> (Self, Self) {
            let (first, period) = (self.lane(0), divisor.value.to_raw());
            if const { T::BYTES == 8 && !T::FLOAT }
                && divisor.multiplier != 0
                && (N as u64..1 << 62).contains(&period)
                && first.to_raw() < 1 << 62
            {
                let quotient = Vector::from_array(Portable, [first]).div_by(divisor).lane(0).to_raw();
                let rest = self.retype::<i64>() - Vector::splat_raw(self.backend, quotient * period);
                let is_past = rest.like_raw(period - 1).simd_lt(rest);
                let quotients = rest.like_raw(quotient) - is_past.to_vector();
                return (quotients.retype(), (rest - is_past.keep(rest.like_raw(period))).retype());
            }
            (self.div_by(divisor), self.rem_by(divisor))
        }

        /// `div_euclid`, from these quotients of `/` and their remainders.
        pub fn euclid_quotients(self, remainders: Self, divisors: Self) -> Self {
            let (zero, one) = (Self::zero(self.backend), self.like(1.0));
            let quotients = if const { T::FLOAT } { self.trunc() } else { self };
            remainders.simd_lt(zero).select(quotients + zero.simd_lt(divisors).select(-one, one), quotients)
        }

        /// `rem_euclid`, from these remainders of `%`.
        pub fn euclid_remainders(self, divisors: Self) -> Self {
            self.simd_lt(Self::zero(self.backend)).select(self + divisors.abs(), self)
        }

        /// For integers.
        pub fn div_euclid(self, other: Self) -> Self {
            let quotients = self / other;
            quotients.euclid_quotients(self - quotients * other, other)
        }

        /// `div_ceil`, from these quotients of `/`.
        pub fn ceiling_quotients(self, dividends: Self, divisors: Self) -> Self {
            (dividends.simd_ne(self * divisors) & !(dividends ^ divisors).is_negative()).increment(self)
        }

        /// As `ceiling_quotients`, for `next_multiple_of`.
        pub fn ceiling_multiples(self, dividends: Self, divisors: Self) -> Self {
            self.ceiling_quotients(dividends, divisors) * divisors
        }

        /// As `ceiling_quotients`, for `saturating_div`.
        pub fn saturated_quotients(self, dividends: Self, divisors: Self) -> Self {
            self ^ dividends.division_panics(divisors).to_vector()
        }

        pub fn div_ceil(self, other: Self) -> Self {
            (self / other).ceiling_quotients(self, other)
        }

        pub fn is_zero(self) -> Mask<B, T, N> {
            self.simd_eq(Self::zero(self.backend))
        }

        /// `is_multiple_of`, from these remainders of `%`. Only zero is a multiple of zero.
        pub fn shows_multiple(self, dividends: Self, divisors: Self) -> Mask<B, T, N> {
            divisors.is_zero().select(dividends, self).is_zero()
        }

        pub fn is_multiple_by(self, divisor: T) -> Mask<B, T, N> {
            if divisor == T::default() { self } else { self.rem_by(Divisor::new(divisor)) }.simd_eq(self.like_raw(0))
        }

        pub fn rem_by(self, divisor: Divisor<T>) -> Self {
            let value = Self::splat(self.backend, divisor.value);
            if T::FLOAT {
                self % value
            } else if !T::SIGNED && divisor.multiplier == 0 {
                self & (value - self.like_raw(1))
            } else {
                self - self.div_by(divisor) * value
            }
        }
    }
}
