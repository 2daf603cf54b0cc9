//! Makes the scalar functions elemental, so that a lane loop can call them by any path. Each also names a type.

use crate::backend::Backend;
use crate::lane::Lane;
use crate::lanes::{Active, Arguments, Called, Elemental, RunKind, Shape, Step, traits};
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
                pub fn prepare<T: Float>(self, ($($argument,)*): ($(elementals!(@each $position T),)*)) -> Option<impl Elemental> {
                    Some(Prepared { $($argument),* })
                }
            }

            impl<T: Lane> Elemental for Prepared<T> {
                const SHAPE: Shape = Shape::EMPTY.with(4, T::BYTES).with_traits(traits::COSTLY);

                #[cfg_attr(not(unoptimized_tests), inline(always))]
                fn call<B: Backend, const N: usize, Kind: RunKind>(
                    &self,
                    step: Step<B, N, Kind>,
                    active: impl Active<B, N>,
                    arguments: impl Arguments,
                ) -> Called<impl Copy + 'static> {
                    $(let $argument = arguments.get_or($position, Vector::<B, T, N>::splat(step.backend, self.$argument));)*
                    // No function takes its longer path for 1.
                    $(let $argument = active.select($argument, $argument.like(1.0));)*
                    (Some($result), 0)
                }
            }
        };
    )*};
    (@each $position:tt $T:ident) => { $T };
}

macro_rules! rows {
    ($($(#[$doc:meta])* $module:ident::$name:ident($x:ident $(, $y:ident)?);)*) => {
        elementals! {
            $($name($x: 0 $(, $y: 1)?) => $x.$name($($y)?);)*
            sin_cos(x: 0) => x.sin_cos();
        }
    };
}
with_math!(rows);
