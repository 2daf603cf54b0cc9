//! The types that a lane can hold, and the scalar operations that define what vector code must compute.

use crate::number::{Element, Int};
use core::fmt::Debug;

/// What back ends match on. These are integers rather than an enum because rustc then compiles only
/// the matching arm, even without optimisation.
pub mod kind {
    pub const U8: u8 = 0;
    pub const U16: u8 = 1;
    pub const U32: u8 = 2;
    pub const U64: u8 = 3;
    pub const I8: u8 = 4;
    pub const I16: u8 = 5;
    pub const I32: u8 = 6;
    pub const I64: u8 = 7;
    pub const F32: u8 = 10;
    pub const F64: u8 = 11;
}

mod sealed {
    pub trait Sealed {}
}

/// A primitive that a lane can hold, a number or a `bool`, and the types that go with it. It cannot be implemented
/// elsewhere.
///
/// Every [`Element`] is one, which lets generic code name the results of comparisons and the like.
///
/// ```
/// # use vdsl::prelude::*;
/// fn negative<T: vdsl::Element, const N: usize>(v: Simd<T, N>) -> Mask<T::Signed, N> {
///     v.simd_lt(T::ZERO)
/// }
/// assert_eq!(negative(f32x2::from_array([1.0, -1.0])), mask32x2::from_array([false, true]));
/// ```
pub trait Primitive: sealed::Sealed + Copy + PartialOrd + Default + Debug + Send + Sync + 'static {
    /// The unsigned integer of the same size.
    type Unsigned: Int;
    /// The signed integer of the same size.
    type Signed: Int;
    /// The 64-bit type of the same kind: `u64`, `i64` or `f64`.
    type Widest: Element;
}

/// The bound that the macro writes for a lane type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a lane type",
    label = "a lane loop computes with primitive integers, `f32`, `f64` and `bool`",
    note = "to add up structs, keep one sum for each field"
)]
pub trait AnyLane: Lane {}

/// What the runtime knows of a lane type. It is private because a supertrait's items come with a bound: `T: Float`
/// would bring a `T::WIDTH` that clashes with the user's own.
///
/// Every operation exists for every lane type, so that vector code can be generic over bare `Lane`s. The scalar
/// form of the user's loop is what rejects, say, a shift of floats.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a lane type",
    label = "a lane loop computes with primitive integers, `f32`, `f64` and `bool`",
    note = "to add up structs, keep one sum for each field"
)]
pub(crate) trait Lane: Primitive {
    /// The narrowest integer from which `as usize` gives what it gives from this type. Privacy does not hide the name
    /// of a type, so it is one that nobody else would pick.
    type LaneAsIndex: Lane;

    const KIND: u8;
    const BOOL: bool = false;
    const BYTES: usize = size_of::<Self>();
    const WIDTH: u32 = 8 * Self::BYTES as u32;
    const FLOAT: bool = Self::KIND >= kind::F32;
    const SIGNED: bool = Self::KIND >= kind::I8 && !Self::FLOAT;
    /// The raw form of the top bit alone.
    const SIGN_BIT: u64 = 1 << (Self::WIDTH - 1);
    /// The raw form of an integer type's greatest value.
    const RAW_MAX: u64 = u64::MAX >> (64 - Self::WIDTH + Self::SIGNED as u32);
    /// The raw form of an integer type's least value.
    const RAW_MIN: u64 = if Self::SIGNED { !Self::RAW_MAX } else { 0 };

    /// The bits, sign-extended for a signed integer.
    fn to_raw(self) -> u64;
    /// The value with these low bits.
    fn from_raw(raw: u64) -> Self;

    /// `self as U`.
    fn lane_cast<U: Lane>(self) -> U;
    fn lane_from_i64(value: i64) -> Self;
    fn lane_from_u64(value: u64) -> Self;
    fn lane_from_f32(value: f32) -> Self;
    fn lane_from_f64(value: f64) -> Self;

    fn lane_add(self, other: Self) -> Self;
    fn lane_sub(self, other: Self) -> Self;
    fn lane_mul(self, other: Self) -> Self;
    /// Wraps on overflow, and gives 0 for an integer divisor of 0: callers check first.
    fn lane_div(self, other: Self) -> Self;
    /// Total in the same way as `lane_div`.
    fn lane_rem(self, other: Self) -> Self;
    fn lane_neg(self) -> Self;
    /// Ignores a NaN operand, and gives `other` when the two are equal.
    fn lane_min(self, other: Self) -> Self;
    /// Ignores a NaN operand, and gives `other` when the two are equal.
    fn lane_max(self, other: Self) -> Self;
}

/// The result of a cast, unchanged. On AArch64, LLVM vectorises casts from 64-bit integers to `f32` through `f64`,
/// which rounds twice. An `f32` that goes through here was not made in a vector.
#[inline(always)]
pub fn exactly<T: 'static>(#[allow(unused_mut, reason = "only AArch64 hides it")] mut cast: T) -> T {
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", not(miri)))]
    if let Some(float) = (&mut cast as &mut dyn core::any::Any).downcast_mut::<f32>() {
        // SAFETY: there is no instruction.
        unsafe { core::arch::asm!("/* {0:s} */", inout(vreg) * float, options(pure, nomem, nostack, preserves_flags)) };
    }
    cast
}

macro_rules! methods {
    ($($name:ident($($args:tt)*) -> $ret:ty $body:block)*) => {
        $(#[inline(always)] fn $name($($args)*) -> $ret $body)*
    };
}

macro_rules! primitive {
    ($T:ty, $Unsigned:ty, $Signed:ty, $Widest:ty) => {
        impl sealed::Sealed for $T {}
        impl Primitive for $T {
            type Unsigned = $Unsigned;
            type Signed = $Signed;
            type Widest = $Widest;
        }
        impl AnyLane for $T {}
    };
}

macro_rules! number {
    ($T:ty, $from:ident as $Wide:ty) => {
        methods! {
            lane_from_i64(value: i64) -> Self { value as $T }
            lane_from_u64(value: u64) -> Self { value as $T }
            lane_from_f32(value: f32) -> Self { value as $T }
            lane_from_f64(value: f64) -> Self { value as $T }
        }
        #[inline(always)]
        fn lane_cast<U: Lane>(self) -> U {
            U::$from(self as $Wide)
        }
    };
}

macro_rules! integers {
    ($first_kind:ident, $from:ident as $Wide:ty: $($T:ty, $Unsigned:ty, $Signed:ty;)*) => {$(
        primitive!($T, $Unsigned, $Signed, $Wide);
        impl Lane for $T {
            #[cfg(target_pointer_width = "64")]
            type LaneAsIndex = $T;
            #[cfg(not(target_pointer_width = "64"))]
            type LaneAsIndex = usize;
            const KIND: u8 = kind::$first_kind + size_of::<$T>().ilog2() as u8;
            number!($T, $from as $Wide);
            methods! {
                to_raw(self) -> u64 { self as u64 }
                from_raw(raw: u64) -> Self { raw as $T }
                lane_add(self, other: Self) -> Self { self.wrapping_add(other) }
                lane_sub(self, other: Self) -> Self { self.wrapping_sub(other) }
                lane_mul(self, other: Self) -> Self { self.wrapping_mul(other) }
                lane_div(self, other: Self) -> Self { if other == 0 { 0 } else { self.wrapping_div(other) } }
                lane_rem(self, other: Self) -> Self { if other == 0 { 0 } else { self.wrapping_rem(other) } }
                lane_neg(self) -> Self { self.wrapping_neg() }
                lane_min(self, other: Self) -> Self { if self < other { self } else { other } }
                lane_max(self, other: Self) -> Self { if self > other { self } else { other } }
            }
        }
    )*};
}

integers!(U8, lane_from_u64 as u64: u8, u8, i8; u16, u16, i16; u32, u32, i32; u64, u64, i64; usize, usize, isize;);
integers!(I8, lane_from_i64 as i64: i8, u8, i8; i16, u16, i16; i32, u32, i32; i64, u64, i64; isize, usize, isize;);

/// The float `$a` if it beats `$b` or that is NaN, and `$b` otherwise.
macro_rules! chosen {
    ($a:ident $beats:tt $b:ident) => {{
        // On AArch64, LLVM turns the choice against a constant into `fminnm`, which lets a signalling NaN through.
        let a = if cfg!(target_arch = "aarch64") && $a.is_nan() { $b } else { $a };
        if (a $beats $b) | $b.is_nan() { a } else { $b }
    }};
}

macro_rules! floats {
    ($($T:ty, $kind:ident, $from:ident, $Unsigned:ty, $Signed:ty;)*) => {$(
        primitive!($T, $Unsigned, $Signed, f64);
        impl Lane for $T {
            type LaneAsIndex = usize;
            const KIND: u8 = kind::$kind;
            number!($T, $from as $T);
            methods! {
                to_raw(self) -> u64 { self.to_bits() as u64 }
                from_raw(raw: u64) -> Self { <$T>::from_bits(raw as $Unsigned) }
                lane_add(self, other: Self) -> Self { self + other }
                lane_sub(self, other: Self) -> Self { self - other }
                lane_mul(self, other: Self) -> Self { self * other }
                lane_div(self, other: Self) -> Self { self / other }
                lane_rem(self, other: Self) -> Self { self % other }
                lane_neg(self) -> Self { -self }
                lane_min(self, other: Self) -> Self { chosen!(self < other) }
                lane_max(self, other: Self) -> Self { chosen!(self > other) }
            }
        }
    )*};
}

floats!(f32, F32, lane_from_f32, u32, i32; f64, F64, lane_from_f64, u64, i64;);

primitive!(bool, u8, i8, u64);

/// A byte that holds 0 or 1, with the arithmetic of a one-bit integer.
impl Lane for bool {
    type LaneAsIndex = u8;
    const KIND: u8 = kind::U8;
    const BOOL: bool = true;

    #[inline(always)]
    fn lane_cast<U: Lane>(self) -> U {
        U::lane_from_u64(self as u64)
    }

    methods! {
        to_raw(self) -> u64 { self as u64 }
        from_raw(raw: u64) -> Self { raw & 1 != 0 }
        lane_from_i64(value: i64) -> Self { value != 0 }
        lane_from_u64(value: u64) -> Self { value != 0 }
        lane_from_f32(value: f32) -> Self { value != 0.0 }
        lane_from_f64(value: f64) -> Self { value != 0.0 }
        lane_add(self, other: Self) -> Self { self ^ other }
        lane_sub(self, other: Self) -> Self { self ^ other }
        lane_mul(self, other: Self) -> Self { self & other }
        lane_div(self, other: Self) -> Self { self & other }
        lane_rem(self, _other: Self) -> Self { false }
        lane_neg(self) -> Self { self }
        lane_min(self, other: Self) -> Self { self & other }
        lane_max(self, other: Self) -> Self { self | other }
    }
}
