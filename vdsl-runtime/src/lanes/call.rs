//! Calls from lane loops to elemental functions.
//!
//! An elemental function `f` also defines a type `f`, and a method has hidden ones beside it. These take the arguments
//! that all lanes share, and give the function's vector form. Where those arguments differ from call to call, so does
//! the form.

use super::active::Active;
use super::arguments::Arguments;
use super::explain::Explainer;
use super::outline::outlined;
use super::shape::Shape;
use super::step::{Called, RunKind, Step};
use super::witness::Type;
use crate::backend::Backend;
use core::any::type_name;

/// The vector form of an elemental function.
pub trait Elemental: Sized {
    const SHAPE: Shape;
    /// Whether the function is a primitive's own, which the caller computes itself. It is then never called.
    const IS_BUILTIN: bool = false;
    /// Whether it has accesses that `explain` was not asked for.
    const HIDES_ACCESSES: bool = false;

    /// Notes each access, given the strides of the arguments.
    fn explain<B: Backend>(_explainer: &mut Explainer<B>, _strides: [Option<i64>; 8]) {}

    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        step: Step<B, N, Kind>,
        active: On,
        arguments: List,
    ) -> Called<impl Arguments + use<Self, B, N, Kind, On, List>>;

    /// Does now what would otherwise be done at each call.
    #[inline(always)]
    fn forced(self) -> impl Elemental {
        self
    }
}

/// Without a form, the step is given up if a lane needs it. That is so if a lazy argument has not been forced.
impl<E: Elemental> Elemental for Option<E> {
    const SHAPE: Shape = E::SHAPE;
    const IS_BUILTIN: bool = E::IS_BUILTIN;
    const HIDES_ACCESSES: bool = E::HIDES_ACCESSES;

    fn explain<B: Backend>(explainer: &mut Explainer<B>, strides: [Option<i64>; 8]) {
        E::explain(explainer, strides)
    }

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        mut step: Step<B, N, Kind>,
        active: On,
        arguments: List,
    ) -> Called<impl Arguments + use<E, B, N, Kind, On, List>> {
        match self {
            Some(form) => match form.call(step, active, arguments) {
                (Some(results), _) => (Some(Some(results)), 0),
                (None, lane) => (None, lane),
            },
            None if active.any() => (step.stop(active), step.stopped_lane()),
            None => (Some(None), 0),
        }
    }
}

/// A form that is made at each call. Made at once, it would hold a copy of every form below it in the tree of calls.
pub struct Lazy<Make>(pub Make);

impl<E: Elemental, Make: Fn() -> E> Elemental for Lazy<Make> {
    const SHAPE: Shape = E::SHAPE;

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        step: Step<B, N, Kind>,
        active: On,
        arguments: List,
    ) -> Called<impl Arguments + use<E, Make, B, N, Kind, On, List>> {
        self.0().call(step, active, arguments)
    }

    #[inline(always)]
    fn forced(self) -> impl Elemental {
        self.0()
    }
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

/// Calls a vector form, or gives up the step. It is `REPEATED` if the caller has other calls that may be to the same.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn call<
    const REPEATED: bool,
    B: Backend,
    E: Elemental,
    A: Active<B, N>,
    List: Arguments,
    const N: usize,
    Kind: RunKind,
>(
    form: &E,
    step: &mut Step<B, N, Kind>,
    active: A,
    arguments: List,
) -> Option<impl Arguments + use<REPEATED, B, E, A, List, N, Kind>> {
    let called = match () {
        () if const { E::IS_BUILTIN } => return Some(None),
        () if const { E::SHAPE.is_outlined(REPEATED) } => {
            let step = *step;
            outlined(
                step.backend,
                #[inline(always)]
                move || form.call(step, active, arguments),
            )
        }
        () => form.call(*step, active, arguments),
    };
    match called {
        (Some(results), _) => Some(Some(results)),
        (None, lane) => step.stop_at(lane),
    }
}

/// Stands for a primitive's own operator or method. It is also what a function's name means as a type when it is not
/// elemental.
#[derive(Clone, Copy)]
pub struct Builtin;

impl Builtin {
    pub fn name(self) -> &'static str {
        ""
    }
}

impl Elemental for Builtin {
    const SHAPE: Shape = Shape::EMPTY;
    const IS_BUILTIN: bool = true;

    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        _: Step<B, N, Kind>,
        _: On,
        _: List,
    ) -> Called<impl Arguments + use<B, N, Kind, On, List>> {
        (None::<()>, 0)
    }
}

/// In place of a version of an elemental function that could not be made. It is an error to use it.
pub struct Unavailable<T>(pub T);

impl<T> Elemental for Unavailable<T> {
    const SHAPE: Shape = panic!(
        "this elemental function needs what it borrows to be the same in all lanes; let it take the value, or the slice \
         and an index"
    );

    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        _: Step<B, N, Kind>,
        _: On,
        _: List,
    ) -> Called<impl Arguments + use<T, B, N, Kind, On, List>> {
        (None::<()>, 0)
    }
}
