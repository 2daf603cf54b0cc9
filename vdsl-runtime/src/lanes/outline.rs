//! Compiles a piece of a step once, as a function with the features of its target.

use crate::backend::Backend;

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub(super) fn outlined<B: Backend, R>(_: B, body: impl FnOnce() -> R) -> R {
    macro_rules! on_each_target {
        ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident [$($feature:literal)*];)*) => {$(
            #[cfg$cfg]
            if const { !B::PORTABLE && B::BYTES == 16 << $rank } {
                #[inline(never)]
                $(#[target_feature(enable = $feature)])*
                unsafe fn $name<R>(body: impl FnOnce() -> R) -> R {
                    body()
                }
                // SAFETY: a back end proves the least target whose registers are as large as its own.
                return unsafe { $name(body) };
            }
        )*};
    }
    with_targets!(on_each_target!());
    body()
}
