//! The public mask type, and how kernels combine masks.

use super::Simd;
use super::operand::Operand;
use super::scope::{AllLanes, Done, On, Scope};
use crate::backend::Backend;
use crate::number::{Element, Int};
use crate::target::dispatch::Token;
use crate::vector;
use std::marker::PhantomData;
use std::{fmt, ops};

/// A truth value for each of `N` lanes. `T` is the signed integer as wide as the lanes that it came from.
///
/// `&`, `|`, `^` and `!` work on masks of one type, and on a mask and a `bool`. In a kernel, `&&` and `||` combine
/// masks of any widths, and a mask can be the condition of `if` and `while`.
///
/// ```
/// # use vdsl::prelude::*;
/// let v = f32x4::from_array([1.0, -2.0, 3.0, -4.0]);
/// let negative: mask32x4 = v.simd_lt(0.0);
/// assert_eq!((negative.count(), negative.first_set()), (2, Some(1)));
/// assert_eq!((negative & Mask::first(3)).select(-v, v).to_array(), [1.0, 2.0, 3.0, -4.0]);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct Mask<T, const N: usize>(pub(super) Simd<T, N>);

impl<T: Int, const N: usize> Mask<T, N> {
    /// The number of lanes.
    pub const LEN: usize = N;

    /// As `Simd::__TYPE`.
    #[doc(hidden)]
    pub const __TYPE: PhantomData<Self> = PhantomData;

    /// What a true lane holds.
    // SAFETY: any bits are a valid integer.
    const TRUE: T = unsafe { *[u64::MAX].as_ptr().cast() };

    /// The mask with `value` in every lane.
    #[inline(always)]
    pub const fn splat(value: bool) -> Self {
        Self(Simd::splat(if value { Self::TRUE } else { T::ZERO }))
    }

    /// The mask with these lanes.
    #[inline(always)]
    pub const fn from_array(lanes: [bool; N]) -> Self {
        let mut mask = Self::splat(false);
        looped!(k < N => mask.0.0[k] = if lanes[k] { Self::TRUE } else { T::ZERO });
        mask
    }

    /// Whether lane `lane` is true.
    ///
    /// # Panics
    /// If there is no such lane.
    #[inline(always)]
    #[track_caller]
    pub fn test(&self, lane: usize) -> bool {
        self.0.0[lane] != T::ZERO
    }

    /// Sets lane `lane`.
    ///
    /// # Panics
    /// If there is no such lane.
    #[inline(always)]
    #[track_caller]
    pub fn set(&mut self, lane: usize, value: bool) {
        self.0.0[lane] = if value { Self::TRUE } else { T::ZERO };
    }

    /// As `Simd::__get`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __get(&self) -> Self {
        *self
    }

    inlined! {
        pub(super) fn on<B: Backend>(self, backend: B) -> vector::Mask<B, T, N> {
            vector::Mask(self.0.on(backend))
        }
    }
}

operations! {
    functions of Mask[Int], |b, scope: Scope| {
        /// The first `count` lanes, or all if there are fewer.
        fn first(count: usize) => vector::Mask::<_, T, N>::first(b, count);
        /// The mask whose lane `k` is bit `k`. Higher bits are ignored.
        fn from_bitmask(bits: u64) => vector::Mask::<_, T, N>::from_bits(b, bits);
    }
}

operations! {
    methods of Mask[Int], |b, scope: Scope| {
        /// Whether any lane is true.
        fn any(m) -> bool => Done(m.any());
        /// Whether every lane is true.
        fn all(m) -> bool => Done(m.all());
        /// The number of true lanes.
        fn count(m) -> usize => Done(m.count());
        /// The number of the first true lane.
        fn first_set(m) -> Option<usize>
            => Done(std::num::NonZero::new(m.to_bits()).map(|bits| bits.trailing_zeros() as usize));
        /// The lanes as bits, the first lowest.
        fn to_bitmask(m) -> u64 => Done(m.to_bits());
        /// The lanes.
        fn to_array(m) -> [bool; N] => Done(m.to_ones::<bool>().to_array());
        /// The same truth values for lanes of another width.
        fn cast[U: Int](m) -> Mask<U, N> => m.resize::<U>();
        /// The lanes of `then` where the mask is true, and those of `otherwise` elsewhere. They may have any width.
        fn select[U: Element](m, then: impl Operand<U, N>, otherwise: impl Operand<U, N>) -> Simd<U, N>
            => m.select(then.spread(b), otherwise.spread(b));
    }
}

/// A mask, or a `bool` for all its lanes. A `bool` takes the width `W`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition for {N} lanes",
    label = "expected a mask of {N} lanes, or a `bool`",
    note = "masks that are combined must have the same number of lanes"
)]
pub trait Truth<W, const N: usize>: Copy {
    type Width: Int;
    fn mask(self) -> Mask<Self::Width, N>;
}

/// The other operand of `&`, `|` or `^` on a `Mask<T, N>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with a `Mask<{T}, {N}>`",
    label = "expected a mask of the same type, or a `bool`",
    note = "convert a mask of another width with `.cast()`, or in a kernel combine them with `&&` or `||`"
)]
pub trait MaskOperand<T, const N: usize>: Copy {
    fn same_mask(self) -> Mask<T, N>;
}

macro_rules! truths {
    ($([$($generics:tt)*] $Type:ty, $Width:ty: |$this:ident| $mask:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<W: Int, const N: usize, $($generics)*> Truth<W, N> for $Type {
            type Width = $Width;

            #[inline(always)]
            fn mask(self) -> Mask<$Width, N> {
                let $this = self;
                $mask
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Int, const N: usize> MaskOperand<T, N> for $Type {
            #[inline(always)]
            fn same_mask(self) -> Mask<T, N> {
                Truth::<T, N>::mask(self)
            }
        }
    )*};
}

truths! {
    [T: Int] Mask<T, N>, T: |mask| mask;
    [T: Int] &Mask<T, N>, T: |mask| *mask;
    [] bool, W: |value| Mask::splat(value);
}

/// An operand of `&&` or `||`, or the condition of an `if` or `while`, where the macro sees a mask.
pub struct Condition<V>(pub V);

impl<V> Condition<V> {
    /// The condition as a mask.
    #[inline(always)]
    pub fn mask<const N: usize>(self) -> Mask<V::Width, N>
    where
        V: Truth<i8, N>,
    {
        self.0.mask()
    }
}

impl<const N: usize> Condition<Mask<i8, N>> {
    /// Picks a width for `Mask::first(n)` and its kin, which nothing else in a condition would.
    #[inline(always)]
    pub fn any_width(self) -> Mask<i8, N> {
        self.0
    }
}

/// The operands of a binary operator on masks.
pub struct Logic<A, B>(pub A, pub B);

impl<T: Int, const N: usize, R> Logic<Mask<T, N>, R> {
    inlined! {
        /// `&&`, once both sides are evaluated.
        pub fn and<const TARGETS: u8>(self, token: Token<TARGETS>) -> Mask<T, N> where R: Truth<T, N> {
            on_backend!(token, |b| self.1.mask().on(b) & self.0.on(b))
        }

        /// `||`, once both sides are evaluated.
        pub fn or<const TARGETS: u8>(self, token: Token<TARGETS>) -> Mask<T, N> where R: Truth<T, N> {
            on_backend!(token, |b| self.1.mask().on(b) | self.0.on(b))
        }
    }
}

macro_rules! operators {
    ($($Op:ident::$name:ident, $Assign:ident::$assign:ident;)*) => {$(
        impl<A, R> Logic<A, R> {
            /// The operator, on the token's back end.
            #[cfg_attr(optimized, inline(always))]
            pub fn $name<T: Int, const N: usize, const TARGETS: u8>(self, token: Token<TARGETS>) -> Mask<T, N>
            where
                A: MaskOperand<T, N>, R: MaskOperand<T, N>
            {
                on_backend!(token, |b| ops::$Op::$name(self.0.same_mask().on(b), self.1.same_mask().on(b)))
            }
        }

        impl<T: Int, const N: usize, R: MaskOperand<T, N>> ops::$Op<R> for Mask<T, N> {
            type Output = Self;

            #[cfg_attr(optimized, inline(always))]
            fn $name(self, other: R) -> Self {
                Logic(self, other).$name(Token::PORTABLE)
            }
        }

        impl<T: Int, const N: usize> ops::$Op<Mask<T, N>> for bool {
            type Output = Mask<T, N>;

            #[cfg_attr(optimized, inline(always))]
            fn $name(self, other: Mask<T, N>) -> Mask<T, N> {
                ops::$Op::$name(other, self)
            }
        }

        impl<T: Int, const N: usize, R: MaskOperand<T, N>> ops::$Assign<R> for Mask<T, N> {
            #[cfg_attr(optimized, inline(always))]
            fn $assign(&mut self, other: R) {
                *self = ops::$Op::$name(*self, other);
            }
        }
    )*};
}

operators! {
    BitAnd::bitand, BitAndAssign::bitand_assign;
    BitOr::bitor, BitOrAssign::bitor_assign;
    BitXor::bitxor, BitXorAssign::bitxor_assign;
}

impl<const TARGETS: u8, C, T: Int, const N: usize> On<'_, TARGETS, C, Mask<T, N>> {
    inlined! {
        /// The twin of `!`.
        pub fn not(self) -> Mask<T, N> {
            on_backend!(self.0, |b| !self.1.1.on(b))
        }
    }
}

impl<T: Int, const N: usize> ops::Not for Mask<T, N> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn not(self) -> Self {
        On(Token::PORTABLE, &(AllLanes, self)).not()
    }
}

/// All lanes false.
impl<T: Int, const N: usize> Default for Mask<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::splat(false)
    }
}

impl<T: Int, const N: usize> From<[bool; N]> for Mask<T, N> {
    #[inline(always)]
    fn from(lanes: [bool; N]) -> Self {
        Self::from_array(lanes)
    }
}

impl<T: Int, const N: usize> From<Mask<T, N>> for [bool; N] {
    #[inline(always)]
    fn from(mask: Mask<T, N>) -> Self {
        mask.to_array()
    }
}

/// Prints the lanes as an array of `bool`s.
impl<T: Int, const N: usize> fmt::Debug for Mask<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..N).map(|lane| self.test(lane))).finish()
    }
}
