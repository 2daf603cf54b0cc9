//! The numbers that the algorithms are written over: [`Real`] and its [`Bits`], one lane or many.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Shl, Shr, Sub};

/// What the algorithms need from a float or a vector of floats.
///
/// Constructors take `self` because a vector carries its target's token. Comparisons give all ones or all zeros.
pub trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    /// Whether a lane is an `f32`, and not an `f64`.
    const IS_SINGLE: bool;
    /// Integers of the same width.
    type Int: Copy + BitAnd<Output = Self::Int> + BitOr<Output = Self::Int> + BitXor<Output = Self::Int>;
    /// As many lanes of `f64`.
    type Wide: Lanes;

    fn constant(self, value: f64) -> Self;
    fn to_bits(self) -> Self::Int;
    fn from_bits(bits: Self::Int) -> Self;
    fn to_wide(self) -> Self::Wide;
    fn from_wide(wide: Self::Wide) -> Self;

    /// Rounds to the nearest integer, ties to even, where one instruction is known to be the quicker way.
    fn round_by_instruction(self) -> Option<Self>;

    fn sqrt(self) -> Self;

    fn less(self, other: Self) -> Self::Int;
    fn at_most(self, other: Self) -> Self::Int;
    fn equal(self, other: Self) -> Self::Int;
    fn select(mask: Self::Int, chosen: Self, otherwise: Self) -> Self;
    fn any(mask: Self::Int) -> bool;
    fn all(mask: Self::Int) -> bool;

    /// Keeps as many low bits of `value` as a lane holds.
    fn int_constant(like: Self::Int, value: u64) -> Self::Int;
    fn int_add(a: Self::Int, b: Self::Int) -> Self::Int;
    fn int_sub(a: Self::Int, b: Self::Int) -> Self::Int;
    fn shift_left(bits: Self::Int, count: u32) -> Self::Int;
    /// Shifts in zeros.
    fn shift_right(bits: Self::Int, count: u32) -> Self::Int;

    /// Replaces each lane for which `fix` of that lane of `argument` has a value.
    fn patch(self, argument: Self, fix: fn(f64) -> Option<f64>) -> Self;
}

/// A constant that differs between `f32` and `f64`.
#[derive(Clone, Copy)]
pub struct ByFormat<T> {
    pub single: T,
    pub double: T,
}

impl<T: Copy> ByFormat<T> {
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub const fn of<L: Lanes>(self) -> T {
        if L::IS_SINGLE { self.single } else { self.double }
    }
}

/// 2 to the power `exponent`.
pub const fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Floats, with operators that also take an `f64` constant on the right. Nothing is ever fused.
#[derive(Clone, Copy)]
pub struct Real<L>(pub L);

/// The representation of a [`Real`], or a mask. Arithmetic wraps.
#[derive(Clone, Copy)]
pub struct Bits<L: Lanes>(L::Int);

/// A [`Real`], or a constant for all its lanes.
pub trait Operand<L>: Copy {
    fn beside(self, other: L) -> L;
}

impl<L: Lanes> Operand<L> for Real<L> {
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn beside(self, _: L) -> L {
        self.0
    }
}

impl<L: Lanes> Operand<L> for f64 {
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn beside(self, other: L) -> L {
        other.constant(self)
    }
}

impl<L: Lanes> Real<L> {
    pub const FRACTION_BITS: u32 = if L::IS_SINGLE { 23 } else { 52 };
    pub const SIGN_POSITION: u32 = if L::IS_SINGLE { 31 } else { 63 };
    /// The product of two numbers with this many significant bits is exact.
    pub const HALF_BITS: u32 = if L::IS_SINGLE { 12 } else { 26 };
    /// The binade that starts here holds the integers and nothing between them.
    pub const INTEGERS: f64 = two_to(Self::FRACTION_BITS as i32);
    /// Adding this rounds to an integer, and leaves that integer in the sum's low bits.
    pub const ROUNDER: f64 = 1.5 * Self::INTEGERS;

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn splat(self, value: f64) -> Self {
        Real(self.0.constant(value))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn bits(self) -> Bits<L> {
        Bits(self.0.to_bits())
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn widen(self) -> Real<L::Wide> {
        Real(self.0.to_wide())
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn narrow(wide: Real<L::Wide>) -> Self {
        Real(L::from_wide(wide.0))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn less(self, other: impl Operand<L>) -> Bits<L> {
        Bits(self.0.less(other.beside(self.0)))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn greater(self, other: impl Operand<L>) -> Bits<L> {
        Bits(other.beside(self.0).less(self.0))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn at_most(self, other: impl Operand<L>) -> Bits<L> {
        Bits(self.0.at_most(other.beside(self.0)))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn at_least(self, other: impl Operand<L>) -> Bits<L> {
        Bits(other.beside(self.0).at_most(self.0))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn equal(self, other: impl Operand<L>) -> Bits<L> {
        Bits(self.0.equal(other.beside(self.0)))
    }

    /// `replacement` where `mask` is set, and `self` elsewhere.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn unless(self, mask: Bits<L>, replacement: impl Operand<L>) -> Self {
        Real(L::select(mask.0, replacement.beside(self.0), self.0))
    }

    /// `self` where `mask` is set, and zero elsewhere.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn only(self, mask: Bits<L>) -> Self {
        (self.bits() & mask).real()
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn abs(self) -> Self {
        self.only(self.bits().splat((1 << Self::SIGN_POSITION) - 1))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn sqrt(self) -> Self {
        Real(self.0.sqrt())
    }

    /// At most `limit`. NaN stays NaN.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn capped(self, limit: f64) -> Self {
        self.unless(self.greater(limit), limit)
    }

    /// The sign bit alone.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn sign(self) -> Bits<L> {
        self.bits() & self.splat(-0.0).bits()
    }

    /// Negates the lanes in which `sign`, which holds nothing but sign bits, is set.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn flip(self, sign: Bits<L>) -> Self {
        (self.bits() ^ sign).real()
    }

    /// The nearest integer `k`, as `k` and as `k + ROUNDER`, for magnitudes below `INTEGERS / 2`.
    /// The sign of a zero `k` depends on the target, so it must not reach a result.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn nearest(self) -> (Self, Self) {
        match self.0.round_by_instruction() {
            Some(k) => (Real(k), Real(k) + Self::ROUNDER),
            None => (self + Self::ROUNDER - Self::ROUNDER, self + Self::ROUNDER),
        }
    }

    /// Keeps the leading `count` significant bits, so that products are exact without a fused multiply-add.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn leading(self, count: u32) -> Self {
        self.only(self.bits().splat(u64::MAX << (Self::FRACTION_BITS + 1 - count)))
    }

    /// Evaluates a polynomial, given lowest power first. Terms go in pairs, which halves the latency of Horner's rule.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let square = self * self;
        let mut index = (coefficients.len() - 1) & !1;
        let mut sum = match coefficients.len() % 2 {
            0 => self * coefficients[index + 1] + coefficients[index],
            _ => self.splat(coefficients[index]),
        };
        while index > 0 {
            index -= 2;
            sum = sum * square + (self * coefficients[index + 1] + coefficients[index]);
        }
        sum
    }

    /// `factor` times a polynomial. Multiplying it out takes one more operation, and one less of latency.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn scaled_polynomial(self, factor: Self, coefficients: &[f64]) -> Self {
        factor * (self * coefficients[1] + coefficients[0])
            + factor * (self * self) * self.polynomial(&coefficients[2..])
    }
}

impl<L: Lanes> Bits<L> {
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn splat(self, value: u64) -> Self {
        Bits(L::int_constant(self.0, value))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn real(self) -> Real<L> {
        Real(L::from_bits(self.0))
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn any(self) -> bool {
        L::any(self.0)
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn all(self) -> bool {
        L::all(self.0)
    }
}

macro_rules! real_operators {
    ($($Trait:ident $method:ident),*) => {$(
        impl<L: Lanes, Rhs: Operand<L>> $Trait<Rhs> for Real<L> {
            type Output = Self;

            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn $method(self, other: Rhs) -> Self {
                #[cfg_attr(not(unoptimized_tests), inline(always))]
                fn apply<L: Lanes>(a: &Real<L>, b: impl Operand<L>) -> Real<L> {
                    Real(a.0.$method(b.beside(a.0)))
                }
                inlined_if_optimized!(apply, &self, other)
            }
        }
    )*};
}
real_operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! bits_operators {
    ($($Trait:ident $method:ident($a:ident, $b:ident: $Rhs:ty) => $result:expr;)*) => {$(
        impl<L: Lanes> $Trait<$Rhs> for Bits<L> {
            type Output = Self;

            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn $method(self, $b: $Rhs) -> Self {
                #[cfg_attr(not(unoptimized_tests), inline(always))]
                fn apply<L: Lanes>($a: &Bits<L>, $b: $Rhs) -> Bits<L> {
                    Bits($result)
                }
                inlined_if_optimized!(apply, &self, $b)
            }
        }
    )*};
}
bits_operators! {
    Add add(a, b: Bits<L>) => L::int_add(a.0, b.0);
    Sub sub(a, b: Bits<L>) => L::int_sub(a.0, b.0);
    BitAnd bitand(a, b: Bits<L>) => a.0 & b.0;
    BitOr bitor(a, b: Bits<L>) => a.0 | b.0;
    BitXor bitxor(a, b: Bits<L>) => a.0 ^ b.0;
    Shl shl(a, count: u32) => L::shift_left(a.0, count);
    Shr shr(a, count: u32) => L::shift_right(a.0, count);
}

impl<L: Lanes> Not for Bits<L> {
    type Output = Self;

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn not(self) -> Self {
        self ^ self.splat(u64::MAX)
    }
}
