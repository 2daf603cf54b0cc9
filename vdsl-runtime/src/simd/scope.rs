//! Where an operation runs: on the back end of a token, for the lanes of a scope.
//!
//! A token always travels as an argument of its own, or beside a single pointer, so that it stays a constant in LLVM's
//! registers. Inlining then drops the other back ends' code at once. If it were stored in memory or read by a call,
//! that code would live long enough to get vectors split to fit its narrower registers.

use super::{Mask, Simd};
use crate::backend::Backend;
use crate::backend::portable::Portable;
use crate::lane::Lane;
use crate::number::{Element, Int};
use crate::target::Token;
use crate::vector::{self, Vector};

/// The lanes that are active: [`AllLanes`], or those of a mask.
pub trait Scope: Copy {
    const MASKED: bool;
}

/// A scope that says which of `N` lanes are active.
#[diagnostic::on_unimplemented(
    message = "this has {N} lanes, but the mask that it is under has another number",
    label = "a mask applies lane by lane, so the lengths must agree",
    note = "use a vector as long as the mask, or move this out of the `if` or loop"
)]
pub trait Covers<const N: usize>: Scope {
    fn active<B: Backend, T: Lane>(self, backend: B) -> vector::Mask<B, T, N>;
}

#[derive(Clone, Copy)]
pub struct AllLanes;

impl Scope for AllLanes {
    const MASKED: bool = false;
}

impl<const N: usize> Covers<N> for AllLanes {
    inlined! {
        fn active<B: Backend, T: Lane>(self, backend: B) -> vector::Mask<B, T, N> {
            vector::Mask::splat(backend, true)
        }
    }
}

/// A vector or mask, or the `PhantomData` of its type, with the same operations as it has, but run on a token's back
/// end and in scope `C`.
#[derive(Clone, Copy)]
pub struct On<'a, const TARGETS: u8, C, V>(pub Token<TARGETS>, pub &'a (C, V));

/// As [`On`], once the back end is known. An operation's body is here, so that rustc checks it only once.
pub(super) struct With<'a, B, C, V>(pub B, pub &'a (C, V));

/// Turns what an operation computed on a back end into what users hold.
pub trait Finish {
    type Plain;
    fn finish(self) -> Self::Plain;
}

impl<B: Backend, T: Element, const N: usize> Finish for Vector<B, T, N> {
    type Plain = Simd<T, N>;

    inlined! {
        fn finish(self) -> Simd<T, N> {
            let mut lanes = Simd::splat(T::ZERO);
            self.store(&mut lanes.0);
            lanes
        }
    }
}

impl<B: Backend, T: Int, const N: usize> Finish for vector::Mask<B, T, N> {
    type Plain = Mask<T, N>;

    inlined! {
        fn finish(self) -> Mask<T, N> {
            Mask(self.to_vector().finish())
        }
    }
}

impl<V: Finish, W: Finish> Finish for (V, W) {
    type Plain = (V::Plain, W::Plain);

    inlined! {
        fn finish(self) -> Self::Plain {
            (self.0.finish(), self.1.finish())
        }
    }
}

/// A result that needs no finishing.
pub struct Done<R>(pub R);

impl<R> Finish for Done<R> {
    type Plain = R;

    #[inline(always)]
    fn finish(self) -> R {
        self.0
    }
}

/// The back end for one operation. This keeps LLVM from vectorising a loop of such operations across its iterations,
/// which transposes every vector on the way in and out. It then makes vectors of each operation's own lanes.
#[inline(always)]
pub fn portable() -> Portable {
    crate::keep_loop_as_written();
    Portable
}

/// Evaluates `$body` with `$b` as the back end of `$token`, a `Token<TARGETS>`. This is `Token::on_backend` without a
/// struct for each operation's arguments.
macro_rules! each_backend {
    ($token:expr, |$b:ident| $body:expr) => {
        match_backend!($token, |$b| $body, {
            let $b = $crate::simd::scope::portable();
            $body
        })
    };
}

/// As `each_backend!`, and finishes the result. An unoptimised kernel runs it in a call, where a panic would lose the
/// caller's location. `tracked` is for a body that can panic.
macro_rules! on_backend {
    (tracked $token:expr, |$b:ident| $body:expr) => {
        each_backend!($token, |$b| $crate::simd::scope::Finish::finish($body))
    };
    ($token:expr, |$b:ident| $body:expr) => {
        if const { $crate::target::Token::<TARGETS>::UNOPTIMIZED } {
            $crate::simd::scope::apart(|| on_backend!(tracked $token, |$b| $body))
        } else {
            inlined_if_optimized!($crate::end_block, &mut false);
            on_backend!(tracked $token, |$b| $body)
        }
    };
}

#[inline(always)]
pub(super) fn apart<R>(operation: impl FnOnce() -> R) -> R {
    operation()
}

/// The operands of an operation in an unoptimised kernel. Its methods are not forced inline.
pub(super) struct Apart<V>(pub V);

/// Defines public functions of `$Type<T, N>` and their twins on [`On`].
///
/// A body sees the back end and the scope under the names in the header. In a table of `methods`, the first parameter
/// names `self` as a `Vector` or `vector::Mask`. Generic parameters and `where` clauses go in square brackets,
/// and `as [K]` passes on a parameter that cannot be inferred.
///
/// A public function runs on the portable back end, and is not forced inline, since its caller may be unoptimised. Those
/// of `costly methods` are worth a dispatch of their own.
macro_rules! operations {
    (methods of $($table:tt)*) => { operations!(@portable $($table)*); };
    (costly methods of $($table:tt)*) => { operations!(@dispatched $($table)*); };
    (@run portable $operand:expr, $($call:tt)*) => {
        $crate::simd::scope::With($crate::simd::scope::portable(), &($crate::simd::scope::AllLanes, $operand)).$($call)*
    };
    (@run dispatched $operand:expr, $($call:tt)*) => {
        $crate::target::dispatch::dispatch::<{ $crate::target::targets::ALL }, _>(
            #[inline(always)]
            move |token| On(token, &($crate::simd::scope::AllLanes, $operand)).$($call)*,
        )
    };
    (@$how:ident $Type:ident[$($bounds:tt)*], |$b:ident, $scope:ident: $Scope:path| {$(
        $(#[$attribute:meta])*
        fn $name:ident $([$($generics:tt)*])? $(as [$passed:ident])?
        ($this:ident $(, $arg:ident: $Arg:ty)*) $(-> $Output:ty)?
        $(where [$($clauses:tt)*])? => $body:expr;
    )*}) => {
        impl<T: $($bounds)*, const N: usize> $Type<T, N> {$(
            $(#[$attribute])*
            #[inline]
            pub fn $name<$($($generics)*)?>(self, $($arg: $Arg),*) $(-> $Output)? where $($($clauses)*)? {
                operations!(@run $how self, $name$(::<$passed>)?($($arg),*))
            }
        )*}

        operations!(twins of $Type<T, N>[$($bounds)*], |$b, $scope: $Scope, operand| {$(
            $name[$($($generics)*)?][$($passed)?]($($arg: $Arg),*) $(-> $Output)?, [$($($clauses)*)?] => {
                let $this = operand.on($b);
                $body
            }
        )*});
    };
    (functions of $Type:ident[$($bounds:tt)*], |$b:ident, $scope:ident: $Scope:path| {$(
        $(#[$attribute:meta])*
        fn $name:ident $([$($generics:tt)*])? ($($arg:ident: $Arg:ty),*) $(where [$($clauses:tt)*])? => $body:expr;
    )*}) => {
        impl<T: $($bounds)*, const N: usize> $Type<T, N> {$(
            $(#[$attribute])*
            #[inline]
            pub fn $name<$($($generics)*)?>($($arg: $Arg),*) -> Self where $($($clauses)*)? {
                operations!(@run portable Self::__TYPE, $name($($arg),*))
            }
        )*}

        operations!(twins of core::marker::PhantomData<$Type<T, N>>[$($bounds)*], |$b, $scope: $Scope, _operand| {$(
            $name[$($($generics)*)?][]($($arg: $Arg),*) -> $Type<T, N>, [$($($clauses)*)?] => { $body }
        )*});
    };
    (twins of $Operand:ty[$($bounds:tt)*], |$b:ident, $scope:ident: $Scope:path, $operand:ident| {$(
        $name:ident[$($generics:tt)*][$($passed:ident)?]($($arg:ident: $Arg:ty),*) $(-> $Output:ty)?,
        [$($clauses:tt)*] => $body:block
    )*}) => {
        #[allow(missing_docs, reason = "the public twins have them")]
        impl<const TARGETS: u8, C: Scope, T: $($bounds)*, const N: usize> On<'_, TARGETS, C, $Operand> {$(
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            #[track_caller]
            pub fn $name<$($generics)*>(self, $($arg: $Arg),*) $(-> $Output)? where C: $Scope, $($clauses)* {
                if const { $crate::target::Token::<TARGETS>::UNOPTIMIZED } {
                    $crate::simd::scope::Apart(On(self.0.for_inlining(), self.1)).$name$(::<$passed>)?($($arg),*)
                } else {
                    each_backend!(self.0, |b| $crate::simd::scope::With(b, self.1).$name$(::<$passed>)?($($arg),*))
                }
            }
        )*}

        impl<C: Scope, T: $($bounds)*, const N: usize>
            $crate::simd::scope::Apart<On<'_, { $crate::target::targets::LEAST }, C, $Operand>>
        {$(
            #[track_caller]
            fn $name<$($generics)*>(self, $($arg: $Arg),*) $(-> $Output)? where C: $Scope, $($clauses)* {
                self.0.$name$(::<$passed>)?($($arg),*)
            }
        )*}

        impl<B: $crate::backend::Backend, C: Scope, T: $($bounds)*, const N: usize>
            $crate::simd::scope::With<'_, B, C, $Operand>
        {$(
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            #[track_caller]
            fn $name<$($generics)*>(self, $($arg: $Arg),*) $(-> $Output)? where C: $Scope, $($clauses)* {
                #[allow(unused_variables, reason = "most operations ignore the mask")]
                let ($b, $scope, $operand) = (self.0, self.1.0, &self.1.1);
                $crate::simd::scope::Finish::finish($body)
            }
        )*}
    };
}
