//! Lane-by-lane arithmetic. Each method means what the primitive's method of that name does, and integers wrap.

use super::Vector;
use crate::backend::{Backend, rounding};
use crate::lane::Lane;
use core::ops;

macro_rules! operators {
    ($($Trait:ident::$name:ident => |$b:ident, $x:ident, $y:ident| $result:expr;)*) => {$(
        impl<B: Backend, T: Lane, const N: usize> ops::$Trait for Vector<B, T, N> {
            type Output = Self;
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn $name(self, other: Self) -> Self {
                registerwise!(T, ($b, $x = self, $y = other) => $result)
            }
        }
    )*};
}

operators! {
    Add::add => |b, x, y| b.add::<T>(x, y);
    Sub::sub => |b, x, y| b.sub::<T>(x, y);
    Mul::mul => |b, x, y| b.mul::<T>(x, y);
    BitAnd::bitand => |b, x, y| b.and(x, y);
    BitOr::bitor => |b, x, y| b.or(x, y);
    BitXor::bitxor => |b, x, y| b.xor(x, y);
}

impl<B: Backend, T: Lane, const N: usize> ops::Neg for Vector<B, T, N> {
    type Output = Self;
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn neg(self) -> Self {
        if T::FLOAT { registerwise!(T, (b, x = self) => b.negate::<T>(x)) } else { Self::zero(self.backend) - self }
    }
}

impl<B: Backend, T: Lane, const N: usize> ops::Not for Vector<B, T, N> {
    type Output = Self;
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn not(self) -> Self {
        self ^ self.like_raw(if T::BOOL { 1 } else { u64::MAX })
    }
}

macro_rules! primitives {
    ($($name:ident($($other:ident),*) $(as $primitive:ident<$mode:ident>)?;)*) => {
        inlined! {$(
            pub fn $name(self $(, $other: Self)*) -> Self {
                registerwise!(T, (b, x = self $(, $other = $other)*) => {
                    primitives!(@call b $name (x $(, $other)*) $($primitive $mode)?)
                })
            }
        )*}
    };
    (@call $b:ident $name:ident $args:tt) => { $b.$name::<T>$args };
    (@call $b:ident $name:ident $args:tt $primitive:ident $mode:ident) => {
        $b.$primitive::<T, { rounding::$mode }>$args
    };
}

const fn fits_i32<T: Lane>() -> bool {
    !T::FLOAT && T::RAW_MAX <= i32::MAX as u64
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    primitives! {
        min(other);
        max(other);
        lesser(other);
        greater(other);
        abs();
        saturating_add(other);
        saturating_sub(other);
        mul_high(other);
        sqrt();
        mul_add(factor, addend);
        floor() as round<FLOOR>;
        ceil() as round<CEIL>;
        trunc() as round<TRUNC>;
        round() as round<TIES_AWAY>;
        round_ties_even() as round<TIES_EVEN>;
    }

    inlined! {
        /// A vector of this type with `value as T` in every lane.
        pub fn like(self, value: f64) -> Self {
            Self::splat(self.backend, T::lane_from_f64(value))
        }

        /// A vector of this type with these low bits in every lane.
        pub fn like_raw(self, raw: u64) -> Self {
            Self::splat_raw(self.backend, raw)
        }

        /// The distance between the lanes, as the bits of the unsigned type.
        pub fn abs_diff(self, other: Self) -> Self {
            registerwise!(T, (b, x = self, y = other) => b.abs_diff::<T>(x, y))
        }

        /// `self * other`, for lanes that were cast from `X` and from `Y`.
        pub fn mul_widened<X: Lane, Y: Lane>(self, other: Self) -> Self {
            if const { T::BYTES == 8 && !T::FLOAT && fits_i32::<X>() && fits_i32::<Y>() } {
                registerwise!(T, (b, x = self, y = other) => b.mul_signed_low_words(x, y))
            } else {
                self * other
            }
        }

        /// The caller rules out bounds that are NaN or in the wrong order. A NaN lane stays NaN.
        pub fn clamp(self, low: Self, high: Self) -> Self {
            if T::FLOAT { high.lesser(low.greater(self)) } else { self.max(low).min(high) }
        }

        /// `min` with a bound that is the same in all lanes. LLVM folds this test for NaN, and not one of a register.
        pub fn min_with_splat(self, bound: Self) -> Self {
            if const { !T::FLOAT } { self.min(bound) } else if bound.starts_with_nan() { self } else { self.lesser(bound) }
        }

        /// As `min_with_splat`.
        pub fn max_with_splat(self, bound: Self) -> Self {
            if const { !T::FLOAT } { self.max(bound) } else if bound.starts_with_nan() { self } else { self.greater(bound) }
        }

        fn starts_with_nan(self) -> bool {
            self.lane(0).lane_cast::<f64>().is_nan()
        }

        pub fn signum(self) -> Self {
            if T::FLOAT {
                self.is_nan().select(self, self.like(1.0).copysign(self))
            } else {
                self.clamp(self.like(-1.0), self.like(1.0))
            }
        }

        pub fn copysign(self, sign: Self) -> Self {
            self.abs() | (sign & self.like_raw(T::SIGN_BIT))
        }

        pub fn recip(self) -> Self {
            self.like(1.0) / self
        }

        pub fn fract(self) -> Self {
            self - self.trunc()
        }

        pub fn midpoint(self, other: Self) -> Self {
            if T::FLOAT {
                // Halving first is exact for an operand that is large enough for the sum to overflow.
                let (half, limit) =
                    (self.like(0.5), self.like(if T::BYTES == 4 { f32::MAX as f64 } else { f64::MAX } / 2.0));
                let small = self.abs().simd_le(limit) & other.abs().simd_le(limit);
                small.select((self + other) * half, self * half + other * half)
            } else {
                let odd = self ^ other;
                let floor = (self & other) + odd.shr_by(1);
                // Signed midpoints round towards zero.
                if T::SIGNED { floor + (odd & floor.logical_shr_by(T::WIDTH - 1)) } else { floor }
            }
        }

        /// See [`crate::scalar::pow`]. The loop folds away for a constant exponent.
        pub fn pow_by(self, mut exponent: u32) -> Self {
            let (mut base, mut power) = (self, self.like(1.0));
            while exponent != 0 {
                if exponent & 1 == 1 {
                    power = power * base;
                }
                base = base * base;
                exponent >>= 1;
            }
            power
        }

        pub fn powi_by(self, exponent: i32) -> Self {
            let power = self.pow_by(exponent.unsigned_abs());
            if exponent < 0 { power.recip() } else { power }
        }

        /// `pow` for an unsigned `E`, and `powi` for a signed one.
        pub fn pow<E: Lane>(self, exponents: Vector<B, E, N>) -> Self {
            let (zero, one) = (Vector::zero(self.backend), exponents.like_raw(1));
            let (mut base, mut power, mut rest) = (self, self.like(1.0), exponents.abs());
            while rest.simd_ne(zero).any() {
                power = (rest & one).simd_eq(one).select(power * base, power);
                base = base * base;
                rest = rest.logical_shr_by(1);
            }
            if E::SIGNED { exponents.simd_lt(zero).select(power.recip(), power) } else { power }
        }
    }
}
