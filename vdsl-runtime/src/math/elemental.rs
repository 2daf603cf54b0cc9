//! Makes the scalar functions elemental, so that a lane loop can call them by any path. Each also names a type.

use crate::backend::Backend;
use crate::lane::Lane;
use crate::lanes::{
    Active, Argument, Arguments, Called, Each, Elemental, Kind, Passed, Plain, RunKind, Shape, Step, given, traits,
};
use crate::number::Float;
use crate::vector::Vector;

macro_rules! elementals {
    ($($name:ident($($argument:ident: $position:tt),*) => $result:expr;)*) => {$(
        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "a lane loop finds the type by the function's name")]
        pub struct $name {}

        const _: () = {
            struct Prepared<T> {
                $($argument: T),*
            }

            impl $name {
                #[inline(always)]
                pub fn name(self) -> &'static str {
                    let instance = core::any::type_name_of_val(&super::$name::<f32>);
                    instance.strip_suffix("<f32>").unwrap_or(instance)
                }

                #[inline(always)]
                pub fn prepare<T: Float>(self, ($($argument,)*): ($(Passed<elementals!(@each $position T), impl Kind>,)*), _: impl Sized) -> impl Elemental {
                    Prepared::<T> { $($argument: given(&$argument).unwrap_or_default()),* }
                }
            }

            impl<T: Lane> Elemental for Prepared<T> {
                const SHAPE: Shape = Shape::EMPTY.with(4, T::BYTES).with_traits(traits::COSTLY);

                #[cfg_attr(not(unoptimized_tests), inline(always))]
                fn call<B: Backend, const N: usize, Run: RunKind, On: Active<B, N>, List: Arguments>(
                    &self,
                    step: Step<B, N, Run>,
                    active: On,
                    arguments: List,
                ) -> Called<impl Arguments + use<T, B, N, Run, On, List>> {
                    $(let $argument = elementals!(@item $position arguments).get_or(Vector::<B, T, N>::splat(step.backend, self.$argument));)*
                    // No function takes its longer path for 1.
                    $(let $argument = active.select($argument, $argument.like(1.0));)*
                    (Some((Each($result), ())), 0)
                }
            }
        };
    )*};
    (@each $position:tt $T:ident) => { $T };
    (@item 0 $list:ident) => { $list.item() };
    (@item 1 $list:ident) => { $list.rest().item() };
}

macro_rules! rows {
    ($($(#[$doc:meta])* $module:ident::$name:ident($x:ident $(, $y:ident)?);)*) => {
        elementals! {
            $($name($x: 0 $(, $y: 1)?) => $x.$name($($y)?);)*
            sin_cos(x: 0) => x.sin_cos();
        }

        #[allow(missing_docs, reason = "only the scalar form calls these")]
        impl<T: Float> Plain<T> {
            inlined! {
                $(pub fn $name(self $(, $y: T)?) -> T { super::$name(self.0 $(, $y)?) })*
                pub fn sin_cos(self) -> (T, T) { super::sin_cos(self.0) }
            }
        }
    };
}
with_math!(rows);
