//! Types of other crates, which cannot be marked. Their vector forms are written out, as *formulas*.

use super::active::Active;
use super::arguments::{Argument, Arguments, Each};
use super::call::Elemental;
use super::numbers::Numbers;
use super::shape::Shape;
use super::step::{Called, RunKind, Step};
use super::varying::Vectors;
use super::witness::Type;
use crate::backend::Backend;

/// A function of two lane values. For one of fewer, the others are `()`.
trait Formula<A: Numbers, R: Numbers> {
    type Output: Numbers;
    const OPERATIONS: usize;

    fn apply<B: Backend, const N: usize>(a: Vectors<A, B, N>, r: Vectors<R, B, N>) -> Vectors<Self::Output, B, N>;
}

/// A formula, with each argument that all lanes share. If it `ASSIGNS`, the result replaces the first.
struct Applied<F, A, R, const ASSIGNS: bool>(F, Option<A>, Option<R>);

impl<F: Formula<A, R>, A: Numbers, R: Numbers, const ASSIGNS: bool> Elemental for Applied<F, A, R, ASSIGNS> {
    const SHAPE: Shape = {
        let bytes = super::plan::max(size_of::<A::First>(), size_of::<<F::Output as Numbers>::First>());
        Shape::EMPTY.with(F::OPERATIONS, bytes).with_work(2 * F::OPERATIONS, 0)
    };

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        Step { backend, .. }: Step<B, N, Kind>,
        _: On,
        arguments: List,
    ) -> Called<impl Arguments + use<F, A, R, ASSIGNS, B, N, Kind, On, List>> {
        let a = arguments.item().get_or(Type::<A>::NEW.spread::<B, N>(backend, &self.1));
        let r = arguments.rest().item().get_or(Type::<R>::NEW.spread::<B, N>(backend, &self.2));
        let result = Each(F::apply::<B, N>(a, r));
        (Some((result, (if ASSIGNS { Some(result) } else { None }, ()))), 0)
    }
}

/// Each row implements a formula for some operands, and says how many operations it takes.
macro_rules! formulas {
    ($([$($generics:tt)*] $F:ty, $count:literal, |$a:tt: $A:ty, $r:tt: $R:ty| -> $Output:ty $body:block)*) => {$(
        impl<$($generics)*> super::Formula<$A, $R> for $F {
            type Output = $Output;
            const OPERATIONS: usize = $count;

            inlined! {
                fn apply<B: Backend, const N: usize>($a: Vectors<$A, B, N>, $r: Vectors<$R, B, N>) -> Vectors<$Output, B, N> $body
            }
        }
    )*};
}

/// Gives each of std's operators a formula, however the operands are borrowed.
macro_rules! formula_operators {
    ($generics:tt $A:ty, $R:ty: $($Trait:ident $F:expr),*) => {$(
        formula_operators!(@one $generics $A, $R, $A, $R, $Trait $F);
        formula_operators!(@one $generics $A, &$R, $A, $R, $Trait $F);
        formula_operators!(@one $generics &$A, $R, $A, $R, $Trait $F);
        formula_operators!(@one $generics &$A, &$R, $A, $R, $Trait $F);
    )*};
    (@one [$($generics:tt)*] $Left:ty, $Right:ty, $A:ty, $R:ty, $Trait:ident $F:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operator<{ standard::$Trait }, $Right> for $Left {
            #[inline(always)]
            fn form() -> impl Elemental {
                super::Applied::<_, $A, $R, { standard::$Trait >= standard::AddAssign }>($F, None, None)
            }
        }
    };
}

/// A trait with the twins that the macro would give these functions and methods, whose names cannot be made here.
macro_rules! twins {
    (
        $Twins:ident$(<$T:ident: $Bound:ident>)? for $Self:ty;
        $(fn $function:ident($($a:ident: $A:ty),*) = $G:expr;)*
        $(impl $twin:ident $in_lanes:ident $shared:ident($Takes:ty $(, $r:ident: $R:ty)?) = $F:expr;)*
    ) => {
        pub trait $Twins$(<$T>)?: Sized {
            $(fn $function(_: ($(Passed<$A, impl Kind>,)*), _: impl Sized) -> impl Elemental;)*
            $(
                fn $twin(_: (Passed<$Takes, impl Kind>, $(Passed<$R, impl Kind>,)?), _: impl Sized) -> impl Elemental;
                fn $in_lanes(self, _: Route<impl ?Sized, $Takes>, _: impl Kind, _: ($(Passed<$R, impl Kind>,)?)) -> impl Elemental;
                fn $shared(&self, _: Route<impl ?Sized, $Takes>, _: impl Kind, _: ($(Passed<$R, impl Kind>,)?)) -> impl Elemental;
            )*
        }

        impl$(<$T: $Bound>)? $Twins$(<$T>)? for $Self {
            $(
                #[inline(always)]
                fn $function(($($a,)*): ($(Passed<$A, impl Kind>,)*), _: impl Sized) -> impl Elemental {
                    twins!(@applied $G $(, given::<_, $A>(&$a))*)
                }
            )*
            $(
                #[inline(always)]
                fn $twin((this, $($r,)?): (Passed<$Takes, impl Kind>, $(Passed<$R, impl Kind>,)?), _: impl Sized) -> impl Elemental {
                    twins!(@applied $F, given::<_, Self>(&this) $(, given::<_, $R>(&$r))?)
                }

                #[inline(always)]
                fn $in_lanes(self, _: Route<impl ?Sized, $Takes>, _: impl Kind, ($($r,)?): ($(Passed<$R, impl Kind>,)?)) -> impl Elemental {
                    twins!(@applied $F, None::<Self> $(, given::<_, $R>(&$r))?)
                }

                #[inline(always)]
                fn $shared(&self, _: Route<impl ?Sized, $Takes>, _: impl Kind, ($($r,)?): ($(Passed<$R, impl Kind>,)?)) -> impl Elemental {
                    twins!(@applied $F, Some(*self) $(, given::<_, $R>(&$r))?)
                }
            )*
        }
    };
    (@applied $F:expr, $a:expr) => { super::Applied::<_, _, _, false>($F, $a, None::<()>) };
    (@applied $F:expr, $a:expr, $r:expr) => { super::Applied::<_, _, _, false>($F, $a, $r) };
}

/// What the macros above name.
mod names {
    pub use crate::backend::Backend;
    pub use crate::lanes::call::Elemental;
    pub use crate::lanes::compare::{Compares, Order};
    pub use crate::lanes::operators::{Derived, Operator, standard};
    pub use crate::lanes::passed::{Kind, Passed, given};
    pub use crate::lanes::step::{RunKind, Step};
    pub use crate::lanes::twins::Route;
    pub use crate::lanes::varying::Vectors;
}

struct Sum;
struct Difference;
struct Product;
struct Quotient;
struct Negated;
struct Converted<To>(core::marker::PhantomData<To>);

const fn converted<To>() -> Converted<To> {
    Converted(core::marker::PhantomData)
}

#[cfg(feature = "num-complex")]
pub mod complex;
#[cfg(feature = "half")]
pub mod half;
