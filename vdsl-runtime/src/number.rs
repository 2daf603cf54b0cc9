//! The public bounds for code that is generic over lane types.

use crate::lane::{AnyLane, Lane, Primitive};
use core::fmt::Display;
use core::iter::{Product, Sum};
use core::ops::*;

/// A numeric lane type: a primitive integer of up to 64 bits, `f32` or `f64`. It cannot be implemented elsewhere.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a numeric lane type",
    label = "expected a primitive integer of up to 64 bits, `f32` or `f64`"
)]
pub trait Element:
    Primitive
    + AnyLane
    + Display
    + Sum
    + Product
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;
}

/// Declares a trait whose items forward to the primitives' inherent ones, and implements it.
macro_rules! forwarding_trait {
    ($(#[$attr:meta])* $Trait:ident: [$($bounds:tt)*] for $($T:ident)*; $items:tt $($provided:item)*) => {
        $(#[$attr])*
        pub trait $Trait: $($bounds)* {
            forwarding_trait!(@declare $items);
            $(#[inline(always)] $provided)*
        }
        $(
            impl Element for $T {
                const ZERO: Self = 0 as $T;
                const ONE: Self = 1 as $T;
                const MIN: Self = $T::MIN;
                const MAX: Self = $T::MAX;
            }
            impl $Trait for $T {
                forwarding_trait!(@define $T $items);
            }
        )*
    };
    (@declare { $(const $constant:ident: $C:ty;)* $(fn $name:ident($($arg:ident: $A:ty),*) -> $R:ty;)* }) => {
        $(#[doc = concat!("The primitive's `", stringify!($constant), "`.")] const $constant: $C;)*
        $(#[doc = concat!("The primitive's `", stringify!($name), "`.")] fn $name(self, $($arg: $A),*) -> $R;)*
    };
    (@define $T:ident { $(const $constant:ident: $C:ty;)* $(fn $name:ident($($arg:ident: $A:ty),*) -> $R:ty;)* }) => {
        $(const $constant: $C = $T::$constant;)*
        $(#[inline(always)] fn $name(self, $($arg: $A),*) -> $R { inherent!($T::$name)(self, $($arg),*) })*
    };
}

forwarding_trait! {
    /// `f32` or `f64`. A kernel that is generic over `T: Float` may loop over `&[T]`.
    ///
    /// Write constants as `T::ZERO`, `T::ONE` or `T::from(0.5)`.
    #[diagnostic::on_unimplemented(message = "`{Self}` is not a float", label = "expected `f32` or `f64`")]
    Float: [Element + Neg<Output = Self> + From<f32> + Into<f64>] for f32 f64;
    {
        const INFINITY: Self;
        const NEG_INFINITY: Self;
        const NAN: Self;
        const EPSILON: Self;
        const MIN_POSITIVE: Self;
        fn abs() -> Self;
        fn signum() -> Self;
        fn copysign(sign: Self) -> Self;
        fn min(other: Self) -> Self;
        fn max(other: Self) -> Self;
        fn clamp(min: Self, max: Self) -> Self;
        fn midpoint(other: Self) -> Self;
        fn sqrt() -> Self;
        fn recip() -> Self;
        fn mul_add(a: Self, b: Self) -> Self;
        fn floor() -> Self;
        fn ceil() -> Self;
        fn trunc() -> Self;
        fn round() -> Self;
        fn round_ties_even() -> Self;
        fn fract() -> Self;
        fn div_euclid(other: Self) -> Self;
        fn rem_euclid(other: Self) -> Self;
        fn to_bits() -> Self::Unsigned;
        fn powi(n: i32) -> Self;
        fn is_nan() -> bool;
        fn is_finite() -> bool;
        fn is_infinite() -> bool;
        fn is_sign_negative() -> bool;
        fn is_sign_positive() -> bool;
        fn exp() -> Self;
        fn exp2() -> Self;
        fn ln() -> Self;
        fn log2() -> Self;
        fn log10() -> Self;
        fn powf(n: Self) -> Self;
        fn sin() -> Self;
        fn cos() -> Self;
        fn sin_cos() -> (Self, Self);
        fn tan() -> Self;
        fn atan() -> Self;
        fn atan2(other: Self) -> Self;
        fn tanh() -> Self;
    }
}

forwarding_trait! {
    /// A primitive integer of up to 64 bits. A kernel that is generic over `T: Int` may loop over `&[T]`.
    ///
    /// Write constants as `T::ZERO`, `T::ONE`, `T::MIN` and `T::MAX`. The methods that only signed or only unsigned
    /// primitives have are here for all.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not an integer",
        label = "expected a primitive integer of up to 64 bits"
    )]
    Int: [
        Element + Ord + core::hash::Hash + From<bool> + Not<Output = Self>
            + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
            + Shl<u32, Output = Self> + Shr<u32, Output = Self>
            + BitAndAssign + BitOrAssign + BitXorAssign + ShlAssign<u32> + ShrAssign<u32>
    ] for u8 u16 u32 u64 usize i8 i16 i32 i64 isize;
    {
        const BITS: u32;
        fn wrapping_add(other: Self) -> Self;
        fn wrapping_sub(other: Self) -> Self;
        fn wrapping_mul(other: Self) -> Self;
        fn wrapping_div(other: Self) -> Self;
        fn wrapping_rem(other: Self) -> Self;
        fn wrapping_neg() -> Self;
        fn wrapping_shl(n: u32) -> Self;
        fn wrapping_shr(n: u32) -> Self;
        fn saturating_add(other: Self) -> Self;
        fn saturating_sub(other: Self) -> Self;
        fn midpoint(other: Self) -> Self;
        fn rotate_left(n: u32) -> Self;
        fn rotate_right(n: u32) -> Self;
        fn count_ones() -> u32;
        fn count_zeros() -> u32;
        fn leading_zeros() -> u32;
        fn trailing_zeros() -> u32;
        fn swap_bytes() -> Self;
        fn reverse_bits() -> Self;
        fn leading_ones() -> u32;
        fn trailing_ones() -> u32;
        fn abs_diff(other: Self) -> Self::Unsigned;
        fn pow(exponent: u32) -> Self;
        fn wrapping_pow(exponent: u32) -> Self;
        fn div_euclid(other: Self) -> Self;
        fn rem_euclid(other: Self) -> Self;
        fn wrapping_div_euclid(other: Self) -> Self;
        fn wrapping_rem_euclid(other: Self) -> Self;
    }

    /// The magnitude. The least signed integer stays as it is.
    fn abs(self) -> Self {
        crate::scalar::abs(self)
    }

    /// The same as [`abs`](Self::abs).
    fn wrapping_abs(self) -> Self {
        self.abs()
    }

    /// The magnitude, which the unsigned type always holds.
    fn unsigned_abs(self) -> Self::Unsigned {
        self.abs().cast_unsigned()
    }

    /// -1, 0 or 1.
    fn signum(self) -> Self {
        Self::from(self.is_positive()).wrapping_sub(self.is_negative().into())
    }

    /// Whether it is below zero.
    fn is_negative(self) -> bool {
        self < Self::ZERO
    }

    /// Whether it is above zero.
    fn is_positive(self) -> bool {
        self > Self::ZERO
    }

    /// Whether it is a whole multiple of `other`. Only zero is one of zero.
    fn is_multiple_of(self, other: Self) -> bool {
        Self::ZERO == if other == Self::ZERO { self } else { self.wrapping_rem(other) }
    }

    /// The same bits as the signed type.
    fn cast_signed(self) -> Self::Signed {
        self.lane_cast()
    }

    /// The same bits as the unsigned type.
    fn cast_unsigned(self) -> Self::Unsigned {
        self.lane_cast()
    }

    /// [`wrapping_add`](Self::wrapping_add) with the signed type.
    fn wrapping_add_signed(self, other: Self::Signed) -> Self {
        self.wrapping_add(other.lane_cast())
    }

    /// [`wrapping_add`](Self::wrapping_add) with the unsigned type.
    fn wrapping_add_unsigned(self, other: Self::Unsigned) -> Self {
        self.wrapping_add(other.lane_cast())
    }

    /// [`wrapping_sub`](Self::wrapping_sub) with the signed type.
    fn wrapping_sub_signed(self, other: Self::Signed) -> Self {
        self.wrapping_sub(other.lane_cast())
    }

    /// [`wrapping_sub`](Self::wrapping_sub) with the unsigned type.
    fn wrapping_sub_unsigned(self, other: Self::Unsigned) -> Self {
        self.wrapping_sub(other.lane_cast())
    }
}
