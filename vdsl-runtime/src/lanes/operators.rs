//! Operators and methods on values whose type the macro cannot see, which are a primitive's own or else the user's.
//!
//! Where a trait's method takes `self`, it wins over one that borrows it, if its bounds hold. The first is for primitives.

use super::call::{Builtin, Elemental};
use super::compare::{Compares, Comparison};
use super::copied::Unheld;
use super::numbers::Numbers;
use super::plain::{self, Operand};
use super::witness::Type;
use crate::lane::AnyLane;
use crate::number::{Element, Int};
use core::marker::PhantomData;
use core::ops;

/// The traits that [`Operator`] and [`Derived`] stand for.
#[allow(non_upper_case_globals, reason = "the macro names each as its trait is named")]
pub mod standard {
    macro_rules! numbered {
        ($number:expr; $($Trait:ident $($Later:ident)*)?) => {$(
            pub const $Trait: u8 = $number;
            numbered!($number + 1; $($Later)*);
        )?};
    }
    numbered!(0; Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not From Into Clone Default);
    numbered!(32; PartialEq PartialOrd);
    numbered!(16; AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign);
}

/// A marked impl of one of the [`standard`] traits. For one that takes no operand, `Rhs` is `Self`.
#[diagnostic::on_unimplemented(
    message = "this operation on `{Self}` is not elemental",
    label = "with `{Rhs}`, it might have side effects",
    note = "mark the impl of its trait `#[vkernel(elemental)]`; for a derived one, put that above the type's `#[derive(..)]`"
)]
pub trait Operator<const TRAIT: u8, Rhs = Self> {
    fn form() -> impl Elemental;
}

#[diagnostic::do_not_recommend]
impl<const TRAIT: u8, T: AnyLane> Operator<TRAIT> for T {
    #[inline(always)]
    fn form() -> impl Elemental {
        Builtin
    }
}

/// A lane value whose `Clone` only copies it, or whose `Default` has no side effects.
#[diagnostic::on_unimplemented(
    message = "this operation on `{Self}` is not elemental",
    label = "it might have side effects",
    note = "mark the impl of its trait `#[vkernel(elemental)]`; for a derived one, put that above the type's `#[derive(..)]`"
)]
pub trait Derived<const TRAIT: u8> {
    /// A place for what rustc is to prove of the type.
    fn __vdsl_prove() {}
}

#[diagnostic::do_not_recommend]
impl<const TRAIT: u8, T: AnyLane> Derived<TRAIT> for T {}

#[inline(always)]
pub fn default<T: Derived<{ standard::Default }>>(value: T) -> T {
    value
}

/// The types of an operator's operands.
pub struct Pair<A: ?Sized, R: ?Sized>(PhantomData<(Type<A>, Type<R>)>);

#[inline(always)]
pub fn pair<A: ?Sized, R: ?Sized>(_: Type<A>, _: Type<R>) -> Pair<A, R> {
    Pair(PhantomData)
}

/// An operator with its operands' types. Its method is found for primitives, then for a marked impl, then as an error.
pub struct Applying<A, R, const TRAIT: u8>(PhantomData<Pair<A, R>>);

impl<A, R> Pair<A, R> {
    #[inline(always)]
    pub fn applying<const TRAIT: u8>(self) -> Applying<A, R, TRAIT> {
        Applying(PhantomData)
    }
}

pub trait OfPrimitives<Lanes>: Sized {
    #[inline(always)]
    fn __vdsl_operator(self) -> Builtin {
        Builtin
    }
}

impl<A: Operand<T>, R: Operand<U>, T, U, const TRAIT: u8> OfPrimitives<(T, U)> for Applying<A, R, TRAIT> {}

pub trait OfMarked<A: Operator<TRAIT, R>, R, const TRAIT: u8> {
    #[inline(always)]
    fn __vdsl_operator(&self) -> impl Elemental + use<Self, A, R, TRAIT> {
        A::form()
    }
}

impl<A: Operator<TRAIT, R>, R, const TRAIT: u8> OfMarked<A, R, TRAIT> for Applying<A, R, TRAIT> {}

pub trait OfUnmarked<A, R, const TRAIT: u8> {
    fn __vdsl_operator(&mut self) -> Builtin
    where
        A: Operator<TRAIT, R>,
    {
        // Reached only if rustc chose this before it knew the types. Computing on the first leaves would be wrong.
        const { assert!(size_of::<Type<A>>() != 0, "write the types of this operator's operands") };
        Builtin
    }
}

impl<A, R, const TRAIT: u8> OfUnmarked<A, R, TRAIT> for Applying<A, R, TRAIT> {}

impl<T: Derived<{ standard::Clone }>> Pair<T, T> {
    #[inline(always)]
    pub fn __vdsl_clone(self) -> Builtin {
        Builtin
    }
}

pub trait OfAny<A, R> {
    #[inline(always)]
    fn __vdsl_clone(&self) -> impl Elemental + use<Self, A, R>
    where
        A: Operator<{ standard::Clone }, R>,
    {
        A::form()
    }

    #[inline(always)]
    fn __vdsl_compare<const ORDERS: bool, const HOLDS: u8>(&self) -> Comparison<A, R, ORDERS, HOLDS>
    where
        A: Compares<ORDERS, R>,
        R: Numbers,
    {
        Comparison(PhantomData)
    }
}

impl<A, R> OfAny<A, R> for Pair<A, R> {}

/// Where an operand cannot be held, which is an error of its own, these replace the pair with one that draws no more.
impl<T> Type<Unheld<T>> {
    pub fn __vdsl_if_held<P>(self, _pair: P) -> Pair<u8, u8> {
        Pair(PhantomData)
    }
}

pub trait AnyHeld: Sized {
    #[inline(always)]
    fn __vdsl_if_held<P>(self, pair: P) -> P {
        pair
    }
}

impl<T> AnyHeld for Type<T> {}

/// The operands of an operator in the scalar form, which wraps if they are numbers.
pub struct Operands<A, R>(Option<(A, R)>);

#[inline(always)]
pub fn operands<A, R>(a: A, b: R) -> Operands<A, R> {
    Operands(Some((a, b)))
}

macro_rules! wrapping {
    ($($Trait:ident $name:ident $plain:ident, $Assign:ident $assign:ident $assigned:ident, $Bound:ident $Right:ident;)*) => {
        pub trait Wraps<T, U>: Sized {
            fn __vdsl_values(self) -> (T, U);

            $(
                #[inline(always)]
                fn $name(self) -> T where T: $Bound, U: $Right<T> {
                    let (a, b) = self.__vdsl_values();
                    plain::$plain(a, b.operand())
                }

                #[inline(always)]
                fn $assigned(self) -> T where T: $Bound, U: $Right<T> {
                    self.$name()
                }
            )*

            #[inline(always)]
            fn __vdsl_neg(self) -> T where T: Element + ops::Neg {
                plain::neg(self.__vdsl_values().0)
            }
        }

        pub trait Overloads<A, R> {
            fn __vdsl_values(&mut self) -> (A, R);

            $(
                #[inline(always)]
                fn $name(&mut self) -> A::Output where A: ops::$Trait<R> {
                    let (a, b) = self.__vdsl_values();
                    ops::$Trait::$plain(a, b)
                }

                #[inline(always)]
                fn $assigned(&mut self) -> A where A: ops::$Assign<R> {
                    let (mut a, b) = self.__vdsl_values();
                    a.$assign(b);
                    a
                }
            )*

            #[inline(always)]
            fn __vdsl_neg(&mut self) -> A::Output where A: ops::Neg {
                -self.__vdsl_values().0
            }
        }
    };
}

wrapping! {
    Add __vdsl_add add, AddAssign add_assign __vdsl_add_assign, Element Same;
    Sub __vdsl_sub sub, SubAssign sub_assign __vdsl_sub_assign, Element Same;
    Mul __vdsl_mul mul, MulAssign mul_assign __vdsl_mul_assign, Element Same;
    Shl __vdsl_shl shl, ShlAssign shl_assign __vdsl_shl_assign, Int Count;
    Shr __vdsl_shr shr, ShrAssign shr_assign __vdsl_shr_assign, Int Count;
}

#[diagnostic::on_unimplemented(message = "mismatched types", label = "expected `{T}`, found `{Self}`")]
pub trait Same<T> {
    fn operand(self) -> T;
}

impl<T> Same<T> for T {
    #[inline(always)]
    fn operand(self) -> T {
        self
    }
}

#[diagnostic::on_unimplemented(message = "cannot shift by `{Self}`", label = "expected an integer")]
pub trait Count<T> {
    fn operand(self) -> u32;
}

#[diagnostic::do_not_recommend]
impl<T, C: Int> Count<T> for C {
    #[inline(always)]
    fn operand(self) -> u32 {
        self.to_raw() as u32
    }
}

impl<A: Operand<T>, R: Operand<U>, T: Copy, U: Copy> Wraps<T, U> for Operands<A, R> {
    #[inline(always)]
    fn __vdsl_values(self) -> (T, U) {
        let (a, b) = super::present(self.0);
        (*a.get(), *b.get())
    }
}

impl<A, R> Overloads<A, R> for Operands<A, R> {
    #[inline(always)]
    fn __vdsl_values(&mut self) -> (A, R) {
        super::present(self.0.take())
    }
}

/// The receiver of a method that the scalar form replaces if it is a primitive's: `(*receiver(&x).__vdsl_view()).max(y)`.
pub struct Receiver<'a, A: ?Sized>(&'a A);

#[inline(always)]
pub fn receiver<A: ?Sized>(value: &A) -> Receiver<'_, A> {
    Receiver(value)
}

/// A number, with the replacements as its methods.
#[derive(Clone, Copy)]
pub struct Plain<T>(pub(crate) T);

pub struct View<T>(Plain<T>);

impl<T> ops::Deref for View<T> {
    type Target = Plain<T>;

    #[inline(always)]
    fn deref(&self) -> &Plain<T> {
        &self.0
    }
}

pub trait ViewsPrimitive<T> {
    fn __vdsl_view(self) -> View<T>;
}

impl<A: Operand<T>, T: Copy> ViewsPrimitive<T> for Receiver<'_, A> {
    #[inline(always)]
    fn __vdsl_view(self) -> View<T> {
        View(Plain(*self.0.get()))
    }
}

pub trait ViewsAny<'a, A: ?Sized> {
    fn __vdsl_view(&self) -> &'a A;
}

impl<'a, A: ?Sized> ViewsAny<'a, A> for Receiver<'a, A> {
    #[inline(always)]
    fn __vdsl_view(&self) -> &'a A {
        self.0
    }
}
