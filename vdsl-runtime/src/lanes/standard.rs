//! The types of the standard library that are lane values with no mark.

use super::active::Active;
use super::arguments::{Argument, Arguments, Each};
use super::call::{Builtin, Elemental};
use super::compare::{Compares, Order};
use super::marked::Converted;
use super::numbers::Numbers;
use super::operators::{Derived, Operator, standard};
use super::shape::Shape;
use super::step::{Called, RunKind, Step};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::AnyLane;
use crate::number::Int;
use crate::vector::Vector;
use core::cmp::Ordering;
use core::marker::PhantomData;
use core::num::{Saturating, Wrapping};

/// `Option` and `Result`, which are held alike: whether there is a value, the value, and the error.
#[diagnostic::on_unimplemented(
    message = "expected an `Option` or a `Result`, found `{Self}`",
    note = "before an array's `map`, write its type, as in `let rgb: [u8; 3] = ..;`"
)]
pub trait Optional: Sized {
    type Value;
    type Error;

    fn of(present: bool, value: impl FnOnce() -> Self::Value, error: impl FnOnce() -> Self::Error) -> Self;
}

impl<T> Optional for Option<T> {
    type Value = T;
    type Error = ();

    #[inline(always)]
    fn of(present: bool, value: impl FnOnce() -> T, _: impl FnOnce()) -> Self {
        if present { Some(value()) } else { None }
    }
}

impl<T, E> Optional for Result<T, E> {
    type Value = T;
    type Error = E;

    #[inline(always)]
    fn of(present: bool, value: impl FnOnce() -> T, error: impl FnOnce() -> E) -> Self {
        if present { Ok(value()) } else { Err(error()) }
    }
}

/// The types of what it is held as.
pub fn optional_parts<T: Optional>(_: Type<T>) -> (Type<bool>, Type<T::Value>, Type<T::Error>) {
    (Type::NEW, Type::NEW, Type::NEW)
}

macro_rules! conversions {
    ($([$($T:ident)*] $Self:ty => $Flat:ty, $variants:literal, $sample:expr, |$this:ident| $flat:expr, |$parts:pat_param| $value:expr;)*) => {$(
        impl<$($T: Numbers),*> Converted for $Self {
            type Flat = $Flat;
            const VARIANTS: usize = $variants;

            #[inline(always)]
            fn flat(self) -> $Flat {
                let $this = self;
                $flat
            }

            #[inline(always)]
            fn of_flat($parts: $Flat) -> Self {
                $value
            }
        }

        crate::__converted!([$($T: Numbers,)*] $Self where []; $sample);

        #[diagnostic::do_not_recommend]
        impl<const TRAIT: u8, $($T: Derived<TRAIT>),*> Derived<TRAIT> for $Self {}
    )*};
}

conversions! {
    [T] Option<T> => (bool, T, ()), 2, |k| (k == 1, T::sample(0), ()),
        |this| match this {
            Some(value) => (true, value, ()),
            None => (false, T::sample(0), ()),
        },
        |(present, value, ())| if present { Some(value) } else { None };
    [T E] Result<T, E> => (bool, T, E), 2, |k| (k == 1, T::sample(0), E::sample(0)),
        |this| match this {
            Ok(value) => (true, value, E::sample(0)),
            Err(error) => (false, T::sample(0), error),
        },
        |(present, value, error)| if present { Ok(value) } else { Err(error) };
    [] Ordering => i8, 3, |k| k as i8 - 1, |this| this as i8, |sign| sign.cmp(&0);
    [] char => u32, 0, |_| 0, |this| this as u32, |code| char::from_u32(code).unwrap_or('\0');
}

/// Implements `Compares`.
macro_rules! comparisons {
    ($([$($generics:tt)*] $Self:ty, $is_builtin:literal, |$step:ident, $a:pat_param, $b:pat_param, $order:ident| $compare:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const ORDERS: bool, $($generics)*> Compares<ORDERS> for $Self {
            const IS_BUILTIN: bool = $is_builtin;

            inlined! {
                fn compare<B: Backend, M: AnyLane, const N: usize, Kind: RunKind>($step: &mut Step<B, N, Kind>, $a: Self::Vectors<B, N>, $b: Self::Vectors<B, N>, $order: &mut Order<B, M, N>) -> Option<()> {
                    $compare
                }
            }
        }
    )*};
}

comparisons! {
    [T: Compares<ORDERS>] Option<T>, false, |step, a, b, order| {
        <bool as Compares<ORDERS>>::compare(step, a.0, b.0, order)?;
        order.within::<ORDERS, T, _>(step, a.0.to_mask(), a.1, b.1)
    };
    [T: Compares<ORDERS>, E: Compares<ORDERS>] Result<T, E>, false, |step, a, b, order| {
        <bool as Compares<ORDERS>>::compare(step, b.0, a.0, order)?;
        order.within::<ORDERS, T, _>(step, a.0.to_mask(), a.1, b.1)?;
        order.within::<ORDERS, E, _>(step, !a.0.to_mask(), a.2, b.2)
    };
    [] Ordering, true, |step, a, b, order| <i8 as Compares<ORDERS>>::compare(step, a, b, order);
    [] char, true, |step, a, b, order| <u32 as Compares<ORDERS>>::compare(step, a, b, order);
    [T: Int] Wrapping<T>, true, |step, a, b, order| <T as Compares<ORDERS>>::compare(step, a.0, b.0, order);
    [T: Int] Saturating<T>, true, |step, a, b, order| <T as Compares<ORDERS>>::compare(step, a.0, b.0, order);
    [T: 'static] PhantomData<T>, false, |_step, _, _, _order| Some(());
}

crate::__record!(WrappingVectors [T: Int,] [T,] Wrapping<T> where []; 0 0 0 0 T;);
crate::__record!(SaturatingVectors [T: Int,] [T,] Saturating<T> where []; 0 0 0 0 T;);
crate::__record!(PhantomVectors [T: 'static,] [T,] PhantomData<T> where [];);

#[diagnostic::do_not_recommend]
impl<const TRAIT: u8, T: Int> Derived<TRAIT> for Wrapping<T> {}
#[diagnostic::do_not_recommend]
impl<const TRAIT: u8, T: Int> Derived<TRAIT> for Saturating<T> {}
#[diagnostic::do_not_recommend]
impl<const TRAIT: u8, T> Derived<TRAIT> for PhantomData<T> {}

/// An operator on `Saturating` numbers, whose right operand is an `R`.
struct Saturates<T, R, const TRAIT: u8>(PhantomData<(T, R)>);

impl<T: Int, R: Numbers, const TRAIT: u8> Elemental for Saturates<T, R, TRAIT> {
    const SHAPE: Shape = Shape::EMPTY.with(1, size_of::<T>());

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        Step { backend, .. }: Step<B, N, Kind>,
        _: On,
        arguments: List,
    ) -> Called<impl Arguments + use<T, R, TRAIT, B, N, Kind, On, List>> {
        let mut result = arguments.item().get_or(Saturating::<T>::zeros::<B, N>(backend));
        let right = arguments.rest().item().get_or(R::zeros::<B, N>(backend));
        let (a, b) = (result.0, Type::<R>::NEW.as_lanes::<T, B, N>(backend, right));
        result.0 = match TRAIT {
            standard::Add | standard::AddAssign => a.saturating_add(b),
            standard::Sub | standard::SubAssign => a.saturating_sub(b),
            standard::Neg => Vector::zero(backend).saturating_sub(a),
            _ => a.saturating_mul(b),
        };
        (Some((Each(result), (Each(result), ()))), 0)
    }
}

macro_rules! operators {
    ($([$($T:ident)?] $Left:ty, $Right:ty, $($Trait:ident)* => $form:expr;)*) => {
        $(operators!(@each [$($T)?] $Left, $Right, $form; $($Trait)*);)*
    };
    (@each $generics:tt $Left:ty, $Right:ty, $form:expr; $($Trait:ident)*) => {
        $(operators!(@one $generics $Left, $Right, $form; $Trait);)*
    };
    (@one [$($T:ident)?] $Left:ty, $Right:ty, $form:expr; $Trait:ident) => {
        #[diagnostic::do_not_recommend]
        impl<$($T: Int)?> Operator<{ standard::$Trait }, $Right> for $Left {
            #[inline(always)]
            fn form() -> impl Elemental {
                #[allow(dead_code, reason = "only some forms depend on it")]
                const TRAIT: u8 = standard::$Trait;
                $form
            }
        }
    };
}

/// For each way to write the two operands.
macro_rules! wrappers {
    ($(($($left:tt)*) ($($right:tt)*))*) => {$(
        operators! {
            [T] $($left)* Wrapping<T>, $($right)* Wrapping<T>, Add Sub Mul Div Rem BitAnd BitOr BitXor Neg Not => Builtin;
            [T] $($left)* Wrapping<T>, $($right)* usize, Shl Shr => Builtin;
            [T] $($left)* Saturating<T>, $($right)* Saturating<T>, Div Rem BitAnd BitOr BitXor Not => Builtin;
            [T] $($left)* Saturating<T>, $($right)* Saturating<T>, Add Sub Mul Neg => Saturates::<T, Saturating<T>, TRAIT>(PhantomData);
        }
    )*};
}
wrappers!(()() ()(&) (&)() (&)(&));

macro_rules! assigning {
    ($($Wrapped:ty, $Saturated:ty, $Held:ty;)*) => {$(
        operators! {
            [T] Wrapping<T>, $Wrapped, AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign => Builtin;
            [T] Saturating<T>, $Saturated, DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign => Builtin;
            [T] Saturating<T>, $Saturated, AddAssign SubAssign MulAssign => Saturates::<T, $Held, TRAIT>(PhantomData);
        }
    )*};
}

assigning! {
    Wrapping<T>, Saturating<T>, Saturating<T>;
    &Wrapping<T>, &Saturating<T>, Saturating<T>;
    T, T, T;
}

operators! {
    [T] Wrapping<T>, usize, ShlAssign ShrAssign => Builtin;
    [] char, u8, From => Builtin;
    [] u32, char, From => Builtin;
    [] u64, char, From => Builtin;
}
