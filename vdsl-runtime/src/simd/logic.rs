//! Combining masks: the standard operators, and the forms that the `vkernel` macro writes for them and for conditions.

use super::Mask;
use super::scope::{AllLanes, On};
use crate::number::Int;
use crate::target::Token;
use core::ops;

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
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            pub fn $name<T: Int, const N: usize, const TARGETS: u8>(self, token: Token<TARGETS>) -> Mask<T, N>
            where
                A: MaskOperand<T, N>, R: MaskOperand<T, N>
            {
                on_backend!(token, |b| ops::$Op::$name(self.0.same_mask().on(b), self.1.same_mask().on(b)))
            }
        }

        impl<T: Int, const N: usize, R: MaskOperand<T, N>> ops::$Op<R> for Mask<T, N> {
            type Output = Self;

            #[inline]
            fn $name(self, other: R) -> Self {
                Logic(self, other).$name(Token::PORTABLE)
            }
        }

        impl<T: Int, const N: usize> ops::$Op<Mask<T, N>> for bool {
            type Output = Mask<T, N>;

            #[inline]
            fn $name(self, other: Mask<T, N>) -> Mask<T, N> {
                ops::$Op::$name(other, self)
            }
        }

        impl<T: Int, const N: usize, R: MaskOperand<T, N>> ops::$Assign<R> for Mask<T, N> {
            #[inline]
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

    #[inline]
    fn not(self) -> Self {
        On(Token::PORTABLE, &(AllLanes, self)).not()
    }
}
