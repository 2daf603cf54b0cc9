//! Calls from lane loops to elemental functions.
//!
//! An elemental function `f` also defines a type `f`. Before the loop, `f::prepare` takes the arguments that come
//! from outside it, and returns the function's vector form unless one is lazy and not yet forced. Where those differ from call to call, so does `prepare`.

use super::active::Active;
use super::shape::Shape;
use super::step::{Called, RunKind, Step};
use super::witness::Type;
use crate::backend::Backend;
use core::any::{TypeId, type_name};

/// The vector form of an elemental function.
pub trait Elemental {
    const SHAPE: Shape;

    fn call<B: Backend, const N: usize, Kind: RunKind>(
        &self,
        step: Step<B, N, Kind>,
        active: impl Active<B, N>,
        arguments: impl Arguments,
    ) -> Called<impl Copy + 'static>;
}

/// The form, if `Function` is the function that it was made from. A plain function can hide an elemental one
/// that a glob import brought in, but not its type. Stable Rust can tell the two apart only by name, which LLVM folds.
#[inline(always)]
pub fn if_named<Function, E>(name: &str, _: Type<Function>, form: Option<E>) -> Option<E> {
    match type_name::<Function>().as_bytes().split_at_checked(name.len()) {
        Some((path, [] | [b'<', ..])) if path == name.as_bytes() => form,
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
pub fn call<'a, B: Backend, E: Elemental, A: Active<B, N>, List: Arguments, const N: usize, Kind: RunKind>(
    form: &'a Option<E>,
    step: &mut Step<B, N, Kind>,
    active: A,
    arguments: List,
) -> Option<Option<impl Copy + 'static + use<'a, B, E, A, List, N, Kind>>> {
    match form {
        Some(form) => match form.call(*step, active, arguments) {
            (Some(result), _) => Some(Some(result)),
            (None, lane) => step.stop_at(lane),
        },
        None if active.any() => step.stop(active),
        None => Some(None),
    }
}

/// The value if it is a `V`, which LLVM sees. Neither side of a call can name the other's types.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn or_else<Found: Copy + 'static, V: Copy + 'static>(value: Option<Found>, otherwise: V) -> V {
    match value {
        // SAFETY: the two types are one.
        Some(value) if TypeId::of::<Found>() == TypeId::of::<V>() => unsafe { *(&raw const value).cast() },
        _ => otherwise,
    }
}

/// The varying forms of a call's arguments, as a list `(first, (second, ()))`.
pub trait Arguments: Copy {
    fn get_or<V: Copy + 'static>(self, position: usize, given: V) -> V;
}

/// In place of an argument that `prepare` was given.
#[derive(Clone, Copy)]
pub struct Given;

impl Arguments for () {
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn get_or<V: Copy + 'static>(self, _: usize, given: V) -> V {
        given
    }
}

impl<First: Copy + 'static, Rest: Arguments> Arguments for (First, Rest) {
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn get_or<V: Copy + 'static>(self, position: usize, given: V) -> V {
        if position == 0 { or_else(Some(self.0), given) } else { self.1.get_or(position - 1, given) }
    }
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
    pub fn name(self) -> &'static str {
        ""
    }

    pub fn prepare<List: IsElemental>(self, _: List) -> Option<NotElemental> {
        None
    }
}

impl Elemental for NotElemental {
    const SHAPE: Shape = Shape::EMPTY;

    fn call<B: Backend, const N: usize, Kind: RunKind>(
        &self,
        _: Step<B, N, Kind>,
        _: impl Active<B, N>,
        _: impl Arguments,
    ) -> Called<impl Copy + 'static> {
        (None::<()>, 0)
    }
}
