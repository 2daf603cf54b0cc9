//! The public bounds for code that is generic over lane types.

use crate::lane::{AnyLane, Lane, Primitive};
use core::cmp::Ordering;
use core::fmt::{Debug, Display};
use core::iter::{Product, Sum};
use core::num::FpCategory;
use core::ops::*;

/// Declares items of a trait that the primitives have too. A method has `self` in its square brackets.
macro_rules! declare {
    ($(const $constant:ident: $C:ty;)* $(fn $name:ident[$($this:tt)?]($($arg:ident: $A:ty),*) -> $R:ty;)*) => {
        $(#[doc = concat!("The primitive's `", stringify!($constant), "`.")] const $constant: $C;)*
        $(#[doc = concat!("The primitive's `", stringify!($name), "`.")] fn $name($($this,)? $($arg: $A),*) -> $R;)*
    };
}

/// Implements what `declare!` declares.
macro_rules! forward {
    ($T:ident $(const $constant:ident: $C:ty;)* $(fn $name:ident[$($this:tt)?]($($arg:ident: $A:ty),*) -> $R:ty;)*) => {
        $(const $constant: $C = $T::$constant;)*
        $(#[inline(always)] fn $name($($this,)? $($arg: $A),*) -> $R { inherent!($T::$name)($($this,)? $($arg),*) })*
    };
}

macro_rules! with_bytes {
    ($then:ident!($($first:tt)*)) => {
        $then! {
            $($first)*
            fn to_le_bytes[self]() -> Self::ByteArray;
            fn to_be_bytes[self]() -> Self::ByteArray;
            fn to_ne_bytes[self]() -> Self::ByteArray;
            fn from_le_bytes[](bytes: Self::ByteArray) -> Self;
            fn from_be_bytes[](bytes: Self::ByteArray) -> Self;
            fn from_ne_bytes[](bytes: Self::ByteArray) -> Self;
        }
    };
}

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

    /// The array of as many bytes as the type has.
    type ByteArray: Copy
        + Default
        + Debug
        + Eq
        + AsRef<[u8]>
        + AsMut<[u8]>
        + IndexMut<usize, Output = u8>
        + IntoIterator<Item = u8>;

    with_bytes!(declare!());
}

macro_rules! elements {
    ($($T:ident)*) => {$(
        impl Element for $T {
            const ZERO: Self = 0 as $T;
            const ONE: Self = 1 as $T;
            const MIN: Self = $T::MIN;
            const MAX: Self = $T::MAX;
            type ByteArray = [u8; size_of::<$T>()];
            with_bytes!(forward!($T));
        }
    )*};
}
elements!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

/// The types that the rows of `with_methods!` name.
macro_rules! scalar_type {
    (Signed) => { Self::Signed };
    (Unsigned) => { Self::Unsigned };
    (Flagged) => { (Self, bool) };
    (Checked) => { Option<Self> };
    (CheckedCount) => { Option<u32> };
    ($T:ty) => { $T };
}

/// Passes the rows of `with_methods!` on as signatures. One that has a body of its own is only declared.
macro_rules! signatures {
    ($then:ident $first:tt $(
        $(#[$doc:meta])* $name:ident($v:ident $(, $arg:ident: $Arg:tt)*) -> $Output:tt => $result:expr
        $(, unless $panics:expr)? $(, else $scalar:expr)?;
    )*) => {
        $(signatures!(@row $then $first $name($v $(, $arg: scalar_type!($Arg))*) -> scalar_type!($Output) $(, $scalar)?);)*
    };
    (@row $then:ident ($($first:tt)*) $name:ident($v:ident $(, $arg:ident: $Arg:ty)*) -> $Output:ty) => {
        $then!($($first)* fn $name[self]($($arg: $Arg),*) -> $Output;);
    };
    (@row declare () $name:ident($v:ident $(, $arg:ident: $Arg:ty)*) -> $Output:ty, $scalar:expr) => {
        #[doc = concat!("`", stringify!($name), "`, as the primitives that have it define it.")]
        #[inline(always)]
        #[track_caller]
        fn $name(self $(, $arg: $Arg)*) -> $Output {
            let $v = self;
            $scalar
        }
    };
    (@row forward $($row:tt)*) => {};
}

/// The same place in the range of `U`, which has the size of `T`.
#[inline(always)]
fn rebased<T: Lane, U: Lane>(value: T) -> U {
    U::from_raw(value.to_raw() ^ if T::SIGNED == U::SIGNED { 0 } else { T::SIGN_BIT })
}

#[inline(always)]
fn checked<T>((value, overflowed): (T, bool)) -> Option<T> {
    if overflowed { None } else { Some(value) }
}

/// Declares a bound with these items and those of `with_methods!`, and implements it. `$more` adds others.
macro_rules! bound {
    ($(#[$attr:meta])* $Bound:ident: [$($bounds:tt)*] for $($T:ident)*; $items:tt $more:ident $($provided:item)*) => {
        $(#[$attr])*
        pub trait $Bound: $($bounds)* {
            declare! $items
            with_methods!($Bound, signatures!(declare ()));
            $more!(declare);
            $(#[inline(always)] $provided)*
        }
        $(impl $Bound for $T {
            bound!(@forward $T $items);
            with_methods!($Bound, signatures!(forward ($T)));
            $more!(forward $T);
        })*
    };
    (@forward $T:ident { $($items:tt)* }) => { forward!($T $($items)*); };
}

/// The math functions, which without `std` are vdsl's own.
macro_rules! math {
    (declare) => { with_std_math!(math!(@declare)); };
    (forward $T:ident) => { with_std_math!(math!(@forward $T)); };
    (@declare $($(#[$doc:meta])* $module:ident::$name:ident($x:ident $(, $y:ident)?);)*) => {
        declare!($(fn $name[self]($($y: Self)?) -> Self;)*);
    };
    (@forward $T:ident $($(#[$doc:meta])* $module:ident::$name:ident($x:ident $(, $y:ident)?);)*) => {$(
        #[inline(always)]
        fn $name(self $(, $y: Self)?) -> Self {
            #[cfg(feature = "std")]
            return $T::$name(self $(, $y)?);
            #[cfg(not(feature = "std"))]
            return crate::math::$name(self $(, $y)?);
        }
    )*};
}

macro_rules! nothing {
    ($($unused:tt)*) => {};
}

bound! {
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
        fn abs[self]() -> Self;
        fn signum[self]() -> Self;
        fn min[self](other: Self) -> Self;
        fn max[self](other: Self) -> Self;
        fn clamp[self](min: Self, max: Self) -> Self;
        fn midpoint[self](other: Self) -> Self;
        fn div_euclid[self](other: Self) -> Self;
        fn rem_euclid[self](other: Self) -> Self;
        fn powi[self](n: i32) -> Self;
        fn sin_cos[self]() -> (Self, Self);
        fn classify[self]() -> FpCategory;
        fn from_bits[](bits: Self::Unsigned) -> Self;
    }
    math

    /// The primitive's `total_cmp`.
    fn total_cmp(&self, other: &Self) -> Ordering {
        let rank = |x: &Self| x.to_bits().cast_signed();
        if self.is_sign_negative() && other.is_sign_negative() { rank(other).cmp(&rank(self)) } else { rank(self).cmp(&rank(other)) }
    }
}

bound! {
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
        fn wrapping_div[self](other: Self) -> Self;
        fn wrapping_rem[self](other: Self) -> Self;
        fn wrapping_shl[self](n: u32) -> Self;
        fn wrapping_shr[self](n: u32) -> Self;
        fn midpoint[self](other: Self) -> Self;
        fn rotate_left[self](n: u32) -> Self;
        fn rotate_right[self](n: u32) -> Self;
        fn pow[self](exponent: u32) -> Self;
        fn wrapping_pow[self](exponent: u32) -> Self;
        fn div_euclid[self](other: Self) -> Self;
        fn rem_euclid[self](other: Self) -> Self;
        fn wrapping_div_euclid[self](other: Self) -> Self;
        fn wrapping_rem_euclid[self](other: Self) -> Self;
        fn from_be[](value: Self) -> Self;
        fn from_le[](value: Self) -> Self;
    }
    nothing

    /// The magnitude. The least signed integer stays as it is.
    fn abs(self) -> Self {
        crate::scalar::abs(self)
    }

    /// -1, 0 or 1.
    fn signum(self) -> Self {
        Self::from(self.is_positive()).wrapping_sub(self.is_negative().into())
    }

    /// Whether it is a whole multiple of `other`. Only zero is one of zero.
    fn is_multiple_of(self, other: Self) -> bool {
        Self::ZERO == if other == Self::ZERO { self } else { self.wrapping_rem(other) }
    }
}
