//! `==` and `<` on lane values: field by field where they are derived, and by the user's function where that is marked.

use super::active::Active;
use super::arguments::{Argument, Arguments, Each, Truth};
use super::call::{Elemental, call};
use super::numbers::Numbers;
use super::shape::Shape;
use super::step::{Called, RunKind, Step};
use crate::backend::Backend;
use crate::lane::AnyLane;
use crate::vector::{Mask, Vector};
use core::cmp::Ordering;
use core::marker::PhantomData;

/// How two values compare, as far as their fields have been gone through. A lane in none of these is unordered.
#[derive(Clone, Copy)]
pub struct Order<B, M: AnyLane, const N: usize> {
    pub(super) equal: Mask<B, M, N>,
    less: Mask<B, M, N>,
    greater: Mask<B, M, N>,
}

impl<B: Backend, M: AnyLane, const N: usize> Order<B, M, N> {
    inlined! {
        /// Compares a field that only some lanes have.
        pub fn within<const ORDERS: bool, T: Compares<ORDERS>, Kind: RunKind>(&mut self, step: &mut Step<B, N, Kind>, lanes: impl Active<B, N>, a: T::Vectors<B, N>, b: T::Vectors<B, N>) -> Option<()> {
            let others = self.equal & !lanes.mask::<M>();
            self.equal = lanes.and(self.equal);
            T::compare(step, a, b, self)?;
            self.equal = self.equal | others;
            Some(())
        }

        /// Compares by a marked `eq` or `partial_cmp`.
        pub fn by<const ORDERS: bool, Kind: RunKind>(&mut self, step: &mut Step<B, N, Kind>, form: impl Elemental, a: impl Copy + 'static, b: impl Copy + 'static) -> Option<()> {
            let (backend, undecided) = (step.backend, self.equal);
            let Some(results) = call::<true, _, _, _, _, N, _>(&form, step, undecided, (Each(a), (Each(b), ()))) else { return None };
            if !ORDERS {
                self.equal = undecided & results.item().mask_or(undecided);
                return Some(());
            }
            let (is_ordered, sign, ()) = results.item().get_or(<Option<Ordering>>::zeros::<B, N>(backend));
            self.equal = undecided & is_ordered.to_mask().resize();
            <i8 as Compares<true>>::compare(step, sign, Vector::zero(backend), self)
        }
    }
}

/// `PartialEq`, or with `ORDERS`, `PartialOrd`.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot compare `{Self}` with `{Rhs}`",
    label = "this comparison might have side effects",
    note = "put `#[vkernel(elemental)]` above the type's `#[derive(..)]`, or on its impl of `PartialEq` or `PartialOrd`"
)]
pub trait Compares<const ORDERS: bool, Rhs: Numbers = Self>: Numbers {
    /// Whether it compares as its one leaf does.
    const IS_BUILTIN: bool = false;

    /// Decides lanes that are equal so far. Gives `None` if it gave up the step.
    fn compare<B: Backend, M: AnyLane, const N: usize, Kind: RunKind>(
        step: &mut Step<B, N, Kind>,
        a: Self::Vectors<B, N>,
        b: Rhs::Vectors<B, N>,
        order: &mut Order<B, M, N>,
    ) -> Option<()>;
}

#[diagnostic::do_not_recommend]
impl<const ORDERS: bool, T: AnyLane> Compares<ORDERS> for T {
    const IS_BUILTIN: bool = true;

    inlined! {
        fn compare<B: Backend, M: AnyLane, const N: usize, Kind: RunKind>(_: &mut Step<B, N, Kind>, a: Vector<B, T, N>, b: Vector<B, T, N>, order: &mut Order<B, M, N>) -> Option<()> {
            if ORDERS {
                order.less = order.less | order.equal & a.simd_lt(b).resize();
                order.greater = order.greater | order.equal & b.simd_lt(a).resize();
            }
            order.equal = order.equal & a.simd_eq(b).resize();
            Some(())
        }
    }
}

/// Implements the comparisons of a struct as they are derived. In an enum's flat form, a field is there for one tag.
#[doc(hidden)]
#[macro_export]
macro_rules! __compares {
    ($orders:tt [$($generics:tt)*] $Self:ty as $Number:ty where [$($bounds:tt)*]) => {
        impl<$($generics)*> $crate::__private::Compares<$orders> for $Self where $($bounds)* {
            const IS_BUILTIN: ::core::primitive::bool = true;

            #[inline(always)]
            fn compare<__B: $crate::__private::Backend, __M: $crate::__private::Lane, const __N: ::core::primitive::usize, __Kind: $crate::__private::RunKind>(
                step: &mut $crate::__private::Step<__B, __N, __Kind>,
                a: Self::Vectors<__B, __N>,
                b: Self::Vectors<__B, __N>,
                order: &mut $crate::__private::Order<__B, __M, __N>,
            ) -> ::core::option::Option<()> {
                <$Number as $crate::__private::Compares<$orders>>::compare(step, a, b, order)
            }
        }
    };
    ($orders:tt [$($generics:tt)*] $Self:ty where [$($bounds:tt)*]; $($k:tt $T:ty $(, $tag:literal)?;)*) => {
        impl<$($generics)*> $crate::__private::Compares<$orders> for $Self where $($bounds)* {
            $crate::__inlined! {
                fn compare<__B: $crate::__private::Backend, __M: $crate::__private::Lane, const __N: ::core::primitive::usize, __Kind: $crate::__private::RunKind>(
                    _step: &mut $crate::__private::Step<__B, __N, __Kind>,
                    _a: Self::Vectors<__B, __N>,
                    _b: Self::Vectors<__B, __N>,
                    _order: &mut $crate::__private::Order<__B, __M, __N>,
                ) -> ::core::option::Option<()> {
                    $($crate::__compares!(@field $orders _step _a _b _order $k $T $(, $tag)?)?;)*
                    ::core::option::Option::Some(())
                }
            }
        }
    };
    (@field $orders:tt $step:ident $a:ident $b:ident $order:ident $k:tt $T:ty) => {
        <$T as $crate::__private::Compares<$orders>>::compare($step, $a.$k, $b.$k, $order)
    };
    (@field $orders:tt $step:ident $a:ident $b:ident $order:ident $k:tt $T:ty, $tag:literal) => {{
        let lanes = $crate::__private::has_tag($a.0, $tag);
        $crate::__private::Order::within::<$orders, $T, _>($order, $step, lanes, $a.$k, $b.$k)
    }};
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn has_tag<B: Backend, T: AnyLane, const N: usize>(tags: Vector<B, T, N>, tag: u64) -> Mask<B, T, N> {
    tags.simd_eq(tags.like_raw(tag))
}

/// The orders in which a comparison holds.
pub mod holds {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
}

pub struct Comparison<A, R, const ORDERS: bool, const HOLDS: u8>(pub(super) PhantomData<(A, R)>);

impl<A: Compares<ORDERS, R>, R: Numbers, const ORDERS: bool, const HOLDS: u8> Elemental
    for Comparison<A, R, ORDERS, HOLDS>
{
    const SHAPE: Shape = if A::IS_BUILTIN { Shape::EMPTY } else { Shape::EMPTY.with_each::<A>(1) };
    const IS_BUILTIN: bool = A::IS_BUILTIN;

    inlined! {
        fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(&self, mut step: Step<B, N, Kind>, active: On, arguments: List) -> Called<impl Arguments + use<A, R, ORDERS, HOLDS, B, N, Kind, On, List>> {
            let none = Mask::<B, A::First, N>::splat(step.backend, false);
            let (a, b) = (arguments.item().get_or(A::zeros(step.backend)), arguments.rest().item().get_or(R::zeros(step.backend)));
            let mut order = Order { equal: active.mask(), less: none, greater: none };
            if A::compare(&mut step, a, b, &mut order).is_none() {
                return (None, step.stopped_lane());
            }
            let [less, equal, greater] = [holds::LESS, holds::EQUAL, holds::GREATER];
            let less = if HOLDS & less != 0 { order.less } else { none };
            let greater = if HOLDS & greater != 0 { order.greater } else { none };
            (Some((Truth(less | greater | if HOLDS & equal != 0 { order.equal } else { none }), ())), 0)
        }
    }
}
