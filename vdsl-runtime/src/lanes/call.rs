//! Calls from lane loops to elemental functions.
//!
//! An elemental function `f` also defines a type `f`. Before the loop, `f::prepare` takes the arguments that come
//! from outside it, and returns the function's vector form. Where those differ from call to call, so does `prepare`.

use super::active::Active;
use super::shape::Shape;
use super::step::{Called, RunKind, Step};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::Vector;
use core::any::type_name;

/// The vector form of an elemental function.
pub trait Elemental {
    const SHAPE: Shape;

    fn call<B: Backend, const N: usize, Kind: RunKind>(
        &self,
        step: Step<B, N, Kind>,
        active: impl Active<B, N>,
        arguments: impl Bundle<B, N>,
    ) -> Called<impl Bundle<B, N>>;
}

/// The form, if `Function` is the function that it was made from. A plain function can hide an elemental one
/// that a glob import brought in, but not its type. Stable Rust can tell the two apart only by name, which LLVM folds.
#[inline(always)]
pub fn if_named<Function, E>(name: &str, _: Type<Function>, form: E) -> Option<E> {
    match type_name::<Function>().as_bytes().split_at_checked(name.len()) {
        Some((path, [] | [b'<', ..])) if path == name.as_bytes() => Some(form),
        _ => None,
    }
}

/// How an element of a slice becomes an argument: an item of a `for` is a reference or a copy, by what it goes over.
pub trait Pass<Argument> {
    fn pass(self) -> Argument;
}

macro_rules! passes {
    ($([$($generics:tt)*] $Element:ty => $Argument:ty, |$this:ident| $argument:expr;)*) => {$(
        impl<'a, $($generics)*> Pass<$Argument> for &'a $Element {
            #[inline(always)]
            fn pass(self) -> $Argument {
                let $this = self;
                $argument
            }
        }
    )*};
}

passes! {
    [T] T => &'a T, |this| this;
    [T: Copy] T => T, |this| *this;
    [T, const N: usize] [T; N] => &'a [T], |this| this;
}

#[cfg(feature = "alloc")]
passes! {
    [T] alloc::vec::Vec<T> => &'a [T], |this| this;
    [T: ?Sized] alloc::boxed::Box<T> => &'a T, |this| this;
}

#[inline(always)]
pub fn pass<Argument>(_: Type<Argument>, element: impl Pass<Argument>) -> Argument {
    element.pass()
}

/// Calls a vector form, or gives up the step if there is none and a lane needs it.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn call<'a, B: Backend, E: Elemental, A: Active<B, N>, Arguments: Bundle<B, N>, const N: usize, Kind: RunKind>(
    form: &'a Option<E>,
    step: &mut Step<B, N, Kind>,
    active: A,
    arguments: Arguments,
) -> Option<impl Bundle<B, N> + use<'a, B, E, A, Arguments, N, Kind>> {
    match form {
        Some(form) => match form.call(*step, active, arguments) {
            (Some(result), _) => Some(Some(result)),
            (None, lane) => step.stop_at(lane),
        },
        None if active.any() => step.stop(active),
        None => Some(None),
    }
}

/// Vectors in nested lists `(first, (second, ()))`, which stand for tuples and arrays of lanes.
pub trait Bundle<B: Backend, const N: usize>: Copy {
    /// The vector at a path, whose lowest six bits are the position in the outermost list.
    fn get<T: Lane>(self, path: u64) -> Option<Vector<B, T, N>>;

    /// Whether there is a vector or a list at a path of `depth` positions.
    fn has(self, path: u64, depth: usize) -> bool;

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn get_or<T: Lane>(self, path: u64, otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
        match self.get(path) {
            Some(lanes) => lanes,
            None => otherwise,
        }
    }
}

/// In place of an argument that `prepare` was given.
#[derive(Clone, Copy)]
pub struct Given;

macro_rules! bundles {
    ($(
        [$($generics:tt)*] $Bundle:ty, |$this:pat_param, $path:pat_param, $depth:pat_param| $get:expr, $has:expr;
    )*) => {$(
        impl<B: Backend, $($generics)* const N: usize> Bundle<B, N> for $Bundle {
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn get<T: Lane>(self, path: u64) -> Option<Vector<B, T, N>> {
                let ($this, $path) = (self, path);
                $get
            }

            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn has(self, path: u64, depth: usize) -> bool {
                let ($this, $path, $depth) = (self, path, depth);
                depth == 0 || $has
            }
        }
    )*};
}

bundles! {
    [] Given, |_, _, _| None, false;
    [] (), |_, _, _| None, false;
    [Inner: Bundle<B, N>,] Option<Inner>, |this, path, depth| match this {
        Some(inner) => inner.get(path),
        None => None,
    }, matches!(this, Some(inner) if inner.has(path, depth));
    [S: Lane,] Vector<B, S, N>, |_lanes, _, _| {
        if const { S::BYTES == T::BYTES } { Some(_lanes.retype()) } else { None }
    }, false;
    [First: Bundle<B, N>, Rest: Bundle<B, N>,] (First, Rest), |(first, rest), path, depth| {
        if path.is_multiple_of(64) { first.get(path / 64) } else { rest.get(path - 1) }
    }, if path.is_multiple_of(64) { first.has(path / 64, depth - 1) } else { rest.has(path - 1, depth) };
}

#[diagnostic::on_unimplemented(
    message = "a lane loop can call only elemental functions",
    label = "this call might have side effects",
    note = "mark the function `#[vkernel(elemental)]`, or move the call out of the loop"
)]
pub trait IsElemental {}

/// What a function's name means as a type when it is not elemental.
pub struct NotElemental;

impl NotElemental {
    pub fn name() -> &'static str {
        ""
    }

    pub fn prepare<Arguments: IsElemental>(_: Arguments) -> NotElemental {
        NotElemental
    }
}

impl Elemental for NotElemental {
    const SHAPE: Shape = Shape::EMPTY;

    fn call<B: Backend, const N: usize, Kind: RunKind>(
        &self,
        _: Step<B, N, Kind>,
        _: impl Active<B, N>,
        _: impl Bundle<B, N>,
    ) -> Called<impl Bundle<B, N>> {
        (None::<()>, 0)
    }
}
