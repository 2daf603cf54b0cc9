//! Kernels just inside the limits on nesting compile. They are generic and never called, so rustc only checks them.

#![allow(dead_code, clippy::all, reason = "only their size matters")]

use vdsl::prelude::*;

/// Defines a kernel whose body is `$before`, 496 copies of `$link`, and `$after`.
macro_rules! chained {
    ($name:ident $parameters:tt: [$($before:tt)*] $link:tt $after:tt) => {
        chained!(@double [+ + + +] $name $parameters [$($before)*] $link $after);
    };
    (@double [+ $($rounds:tt)*] $name:ident $parameters:tt $before:tt [$($link:tt)*] $after:tt) => {
        chained!(@double [$($rounds)*] $name $parameters $before [$($link)* $($link)*] $after);
    };
    (@double [] $name:ident $parameters:tt $before:tt $link:tt $after:tt) => {
        chained!(@add [+ + + + +] $name $parameters $before $link $after);
    };
    (@add [+ $($rounds:tt)*] $name:ident $parameters:tt [$($before:tt)*] [$($link:tt)*] $after:tt) => {
        chained!(@add [$($rounds)*] $name $parameters [$($before)* $($link)*] [$($link)* $($link)*] $after);
    };
    (@add [] $name:ident $parameters:tt [$($before:tt)*] $link:tt [$($after:tt)*]) => {
        #[vkernel]
        fn $name<T: vdsl::Int> $parameters -> Simd<T, 4> {
            $($before)* $($after)*
        }
    };
}

chained!(calls(v: Simd<T, 4>): [v] [.min(v)] []);
chained!(operators(v: Simd<T, 4>): [v] [+ v] []);
chained!(swizzles(v: Simd<T, 4>): [v] [.wzyx] []);
chained!(unseen_operands(v: Simd<T, 4>, pair: &Box<(Simd<T, 4>,)>): [v] [+ pair.0] []);
