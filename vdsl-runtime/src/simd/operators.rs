//! Operators: the standard traits, and the forms that the `vkernel` macro writes in their place.
//!
//! The macro's forms are method calls, because a panic reports the position of a method's name.

use super::operand::{Counts, Operand, Product, counted};
use super::scope::{AllLanes, Apart, Covers, Finish, On, Scope, With, portable};
use super::unseen::Builtin;
use super::{Mask, Simd};
use crate::backend::Backend;
use crate::number::{Element, Int};
use crate::target::{Token, targets::LEAST};
use crate::vector::{Divisor, Vector};
use core::ops;

/// Two operands, of which at least one is a vector and the other a vector or scalar.
pub struct Lanewise<C, A, B>(pub C, pub A, pub B);

/// A vector and another operand, which may be of a type with operators of its own. `__vdsl_route` makes this a [`Lanewise`]
/// if it is not. Otherwise rustc finds the method of `Fallback`, and the operators here are the standard ones.
pub struct Operands<A, B>(pub A, pub B);

/// The place and the operand of a compound assignment, routed as [`Operands`] are.
pub struct Update<'a, A, B>(pub &'a mut A, pub B);

/// A compound assignment to the active lanes of a vector.
pub struct LanewiseUpdate<'a, C, T, const N: usize, B>(pub(super) C, pub(super) &'a mut Simd<T, N>, pub(super) B);

/// The pairs of operands that vdsl's own operators take.
pub trait OwnPair {}
impl<T, const N: usize, B: Builtin> OwnPair for (Simd<T, N>, B) {}
impl<T, const N: usize, B: Builtin> OwnPair for (&Simd<T, N>, B) {}
impl<A: Element, T, const N: usize> OwnPair for (A, Simd<T, N>) {}
impl<A: Element, T, const N: usize> OwnPair for (A, &Simd<T, N>) {}

impl<A, B> Operands<A, B>
where
    (A, B): OwnPair,
{
    #[inline(always)]
    pub fn __vdsl_route<C>(self, scope: C) -> Lanewise<C, A, B> {
        Lanewise(scope, self.0, self.1)
    }
}

impl<'a, T, const N: usize, B: Builtin> Update<'a, Simd<T, N>, B> {
    #[inline(always)]
    pub fn __vdsl_route<C>(self, scope: C) -> LanewiseUpdate<'a, C, T, N, B> {
        LanewiseUpdate(scope, self.0, self.1)
    }
}

impl<A, B> Operands<A, B> {
    /// The user's own product is not fused.
    #[inline(always)]
    #[track_caller]
    pub fn product(self, token: impl Copy) -> A::Output
    where
        A: ops::Mul<B>,
    {
        self.mul(token)
    }

    /// Whether the operator is the user's own.
    #[inline(always)]
    pub fn __vdsl_is_foreign(&self) -> bool {
        true
    }
}

impl<X, Y> Builtin for Product<X, Y> {}
impl<X, Y, B: Builtin> OwnPair for (Product<X, Y>, B) {}
impl<A: Element, X, Y> OwnPair for (A, Product<X, Y>) {}

impl<C, A, B> Lanewise<C, A, B> {
    /// In place of `mul`, for the sum that follows to fuse.
    #[inline(always)]
    pub fn product(self, _token: impl Copy) -> Product<A, B> {
        Product(self.1, self.2)
    }

    #[inline(always)]
    pub fn __vdsl_is_foreign(&self) -> bool {
        false
    }
}

#[cold]
#[track_caller]
fn division_failed(by_zero: bool, remainder: bool) -> ! {
    match (by_zero, remainder) {
        (true, false) => panic!("attempt to divide by zero"),
        (false, false) => panic!("attempt to divide with overflow"),
        (true, true) => panic!("attempt to calculate the remainder with a divisor of zero"),
        (false, true) => panic!("attempt to calculate the remainder with overflow"),
    }
}

inlined! {
    /// The quotients or remainders. It panics where Rust would for an active lane; with `WRAP`, only for a zero.
    #[track_caller]
    pub(super) fn divide<const REMAINDER: bool, const WRAP: bool, B: Backend, T: Element, const N: usize, D>(
        scope: impl Covers<N>,
        dividends: Vector<B, T, N>,
        divisor: D,
    ) -> Vector<B, T, N>
    where
        D: Operand<T, N>,
    {
        let b = dividends.backend();
        let divisors = divisor.spread(b);
        if const { !T::FLOAT } {
            let by_zero = divisors.simd_eq(Vector::zero(b));
            let failing = scope.active::<B, T>(b) & if WRAP { by_zero } else { dividends.division_panics(divisors) };
            if failing.any() {
                division_failed(by_zero.to_bits() >> failing.to_bits().trailing_zeros() & 1 == 1, REMAINDER);
            }
        }
        if const { D::UNIFORM && !T::FLOAT } {
            let divisor = Divisor::new(divisors.lane(0));
            if REMAINDER { dividends.rem_by(divisor) } else { dividends.div_by(divisor) }
        } else if REMAINDER {
            dividends % divisors
        } else {
            dividends / divisors
        }
    }

    #[track_caller]
    pub(super) fn divide_euclid<const WRAP: bool, B: Backend, T: Element, const N: usize, D: Operand<T, N>>(
        scope: impl Covers<N>,
        dividends: Vector<B, T, N>,
        divisor: D,
    ) -> Vector<B, T, N> {
        let quotients = divide::<false, WRAP, B, T, N, D>(scope, dividends, divisor);
        let divisors = divisor.spread(dividends.backend());
        let remainders = if const { T::FLOAT } { dividends % divisors } else { dividends - quotients * divisors };
        quotients.euclid_quotients(remainders, divisors)
    }
}

/// Each row is an operator, what its lanes, scope and right operand must be, and its result.
macro_rules! binary {
    (|$scope:ident, $b:ident, $left:ident, $x:ident, $y:ident: $R:ident| $(
        $Op:ident::$name:ident, $Assign:ident::$assign:ident, $Lane:ident, $Scope:path, $Right:path => $result:expr;
    )*) => {
        impl<C: Scope, A, $R> Lanewise<C, A, $R> {
            inlined! {$(
                #[track_caller]
                pub fn $name<T: $Lane, const N: usize, const TARGETS: u8>(self, token: Token<TARGETS>) -> Simd<T, N>
                where
                    A: Operand<T, N>, $R: $Right, C: $Scope
                {
                    if const { Token::<TARGETS>::UNOPTIMIZED } {
                        Apart(self).$name::<T, N>(token.for_inlining())
                    } else {
                        let operands = (self.0, (self.1, self.2));
                        each_backend!(token, |b| With(b, &operands).$name::<T, N>())
                    }
                }
            )*}
        }

        impl<C: Scope, A, $R> Apart<Lanewise<C, A, $R>> {$(
            #[track_caller]
            fn $name<T: $Lane, const N: usize>(self, token: Token<LEAST>) -> Simd<T, N>
            where
                A: Operand<T, N>, $R: $Right, C: $Scope
            {
                self.0.$name::<T, N, LEAST>(token)
            }
        )*}

        impl<B: Backend, C: Scope, A, $R> With<'_, B, C, (A, $R)> {
            inlined! {$(
                #[track_caller]
                fn $name<T: $Lane, const N: usize>(self) -> Simd<T, N> where A: Operand<T, N>, $R: $Right, C: $Scope {
                    #[allow(unused_variables, reason = "only division heeds the mask")]
                    let With($b, &($scope, ($left, $y))) = self;
                    let $x = $left.spread($b);
                    Finish::finish($result)
                }
            )*}
        }

        impl<C: Covers<N>, T: Element, const N: usize, R> LanewiseUpdate<'_, C, T, N, R> {
            inlined! {$(
                #[track_caller]
                pub fn $assign<const TARGETS: u8>(self, token: Token<TARGETS>) where T: $Lane, R: $Right {
                    let Self(scope, place, operand) = self;
                    let result = Lanewise(scope, *place, operand).$name::<T, N, TARGETS>(token);
                    *place = if const { C::MASKED } {
                        on_backend!(token, |b| scope.active::<_, T>(b).select(result.on(b), place.on(b)))
                    } else {
                        result
                    };
                }
            )*}
        }

        impl<A, B> Operands<A, B> {$(
            #[inline(always)]
            #[track_caller]
            pub fn $name(self, _token: impl Copy) -> A::Output where A: ops::$Op<B> {
                ops::$Op::$name(self.0, self.1)
            }
        )*}

        impl<A, B> Update<'_, A, B> {$(
            #[inline(always)]
            #[track_caller]
            pub fn $assign(self, _token: impl Copy) where A: ops::$Assign<B> {
                ops::$Assign::$assign(self.0, self.1)
            }
        )*}

        $(
            binary!(@standard [T: $Lane, R: $Right] $Op::$name, Simd<T, N>, R => T);
            binary!(@standard [T: $Lane, R: $Right] $Op::$name, &Simd<T, N>, R => T);
            binary!(@scalars $Lane $Op::$name);

            impl<T: $Lane, R: $Right, const N: usize> ops::$Assign<R> for Simd<T, N> {
                #[inline]
                #[track_caller]
                fn $assign(&mut self, other: R) {
                    *self = ops::$Op::$name(*self, other);
                }
            }
        )*
    };
    (@scalars Element $($op:tt)*) => {
        binary!(@scalars Int $($op)*);
        binary!(@each [f32 f64] $($op)*);
    };
    (@scalars Int $($op:tt)*) => { binary!(@each [u8 u16 u32 u64 usize i8 i16 i32 i64 isize] $($op)*); };
    (@each [$($T:ty)*] $Op:ident::$name:ident) => { $(binary!(@standard [] $Op::$name, $T, Simd<$T, N> => $T);)* };
    (@standard [$($generics:tt)*] $Op:ident::$name:ident, $Left:ty, $Right:ty => $T:ty) => {
        impl<const N: usize, $($generics)*> ops::$Op<$Right> for $Left {
            type Output = Simd<$T, N>;

            #[inline]
            #[track_caller]
            fn $name(self, other: $Right) -> Simd<$T, N> {
                With(portable(), &(AllLanes, (self, other))).$name::<$T, N>()
            }
        }
    };
}

binary! {
    |scope, b, left, x, y: R|
    Add::add, AddAssign::add_assign, Element, Scope, Operand<T, N> => match () {
        () if const { R::IS_PRODUCT } => y.add_to(x, false),
        () if const { A::IS_PRODUCT } => left.add_to(y.spread(b), false),
        () => x + y.spread(b),
    };
    Sub::sub, SubAssign::sub_assign, Element, Scope, Operand<T, N> => match () {
        () if const { R::IS_PRODUCT } => y.add_to(x, true),
        () if const { A::IS_PRODUCT } => left.add_to(-y.spread(b), false),
        () => x - y.spread(b),
    };
    Mul::mul, MulAssign::mul_assign, Element, Scope, Operand<T, N> => x * y.spread(b);
    Div::div, DivAssign::div_assign, Element, Covers<N>, Operand<T, N>
        => divide::<false, false, _, T, N, R>(scope, x, y);
    Rem::rem, RemAssign::rem_assign, Element, Covers<N>, Operand<T, N>
        => divide::<true, false, _, T, N, R>(scope, x, y);
    BitAnd::bitand, BitAndAssign::bitand_assign, Int, Scope, Operand<T, N> => x & y.spread(b);
    BitOr::bitor, BitOrAssign::bitor_assign, Int, Scope, Operand<T, N> => x | y.spread(b);
    BitXor::bitxor, BitXorAssign::bitxor_assign, Int, Scope, Operand<T, N> => x ^ y.spread(b);
    Shl::shl, ShlAssign::shl_assign, Int, Scope, Counts<N> => counted!(x.shl_by or shl_each(y, R));
    Shr::shr, ShrAssign::shr_assign, Int, Scope, Counts<N> => counted!(x.shr_by or shr_each(y, R));
}

/// The other side of `==` or `!=` from a vector.
#[diagnostic::on_unimplemented(
    message = "`==` and `!=` between two vectors could mean each lane or all of them",
    label = "this must be a scalar of the lanes' type",
    note = "write `a.simd_eq(b)` for a mask, or `a.simd_eq(b).all()` for a `bool`"
)]
pub trait Scalar {}
#[diagnostic::do_not_recommend]
impl<T: Element> Scalar for T {}
macro_rules! borrowed_scalars {
    ($($T:ty)*) => { $(#[diagnostic::do_not_recommend] impl Scalar for &$T {} impl Builtin for &$T {})* };
}
borrowed_scalars!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

macro_rules! comparisons {
    ($($name:ident => $method:ident $(where $Right:ident)?;)*) => {
        impl<C: Scope, A, R> Lanewise<C, A, R> {
            inlined! {$(
                pub fn $name<T: Element, const N: usize, const TARGETS: u8>(self, token: Token<TARGETS>)
                    -> Mask<T::Signed, N>
                where
                    A: Operand<T, N>,
                    R: Operand<T, N> $(+ $Right)?,
                {
                    on_backend!(token, |b| self.1.spread(b).$method(self.2.spread(b)).resize::<T::Signed>())
                }
            )*}
        }
    };
}

comparisons! {
    lt => simd_lt;
    le => simd_le;
    gt => simd_gt;
    ge => simd_ge;
    eq => simd_eq where Scalar;
    ne => simd_ne where Scalar;
}

impl<C: Scope, A, R> Lanewise<C, A, R> {
    /// Puts the vector of `scalar == vector` first.
    #[inline(always)]
    pub fn swapped(self) -> Lanewise<C, R, A> {
        Lanewise(self.0, self.2, self.1)
    }
}

macro_rules! unary {
    ($($Op:ident::$name:ident for $Lane:ident),*) => {$(
        impl<const TARGETS: u8, C, T: $Lane, const N: usize> On<'_, TARGETS, C, Simd<T, N>> {
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            pub fn $name(self) -> Simd<T, N> {
                on_backend!(self.0, |b| ops::$Op::$name(self.1.1.on(b)))
            }
        }
        impl<const TARGETS: u8, C, T: $Lane, const N: usize> ops::$Op for On<'_, TARGETS, C, Simd<T, N>> {
            type Output = Simd<T, N>;

            inlined! {
                fn $name(self) -> Simd<T, N> {
                    self.$name()
                }
            }
        }
        unary!(@standard $Op::$name for $Lane: Simd<T, N>, &Simd<T, N>);
    )*};
    (@standard $Op:ident::$name:ident for $Lane:ident: $($Type:ty),*) => {$(
        impl<T: $Lane, const N: usize> ops::$Op for $Type {
            type Output = Simd<T, N>;

            #[inline]
            fn $name(self) -> Simd<T, N> {
                On(Token::PORTABLE, &(AllLanes, self.__get())).$name()
            }
        }
    )*};
}
unary!(Neg::neg for Element, Not::not for Int);
