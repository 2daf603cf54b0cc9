//! Calls to plain functions, which a lane loop may make only if they never return.

use crate::backend::Backend;
use crate::lanes::active::Active;
use crate::lanes::arguments::Arguments;
use crate::lanes::call::{Builtin, Elemental};
use crate::lanes::proofs::Returns;
use crate::lanes::shape::Shape;
use crate::lanes::step::{Called, RunKind, Step};
use crate::lanes::witness::Type;

pub trait IsNever {}

impl IsNever for <fn() -> ! as Returns>::Output {}

/// `List` has an entry for each argument.
#[diagnostic::on_unimplemented(
    message = "a lane loop can call only elemental functions",
    label = "this call might have side effects",
    note = "mark the function `#[vkernel(elemental)]`, move the call out of the loop, or start a rare block with \
            `vdsl::serial();`"
)]
pub trait NeverReturns<List, Signature> {}

macro_rules! arities {
    ($($($L:ident $A:ident)*;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F: FnOnce($($A),*) -> R, R: IsNever, $($L, $A),*> NeverReturns<($($L,)*), (R, $($A,)*)> for F {}
    )*};
}

arities!(; K A; K A L B; K A L B M C; K A L B M C N D; K A L B M C N D O E;);

/// A function that is not elemental.
pub struct Plain<F>(Type<F>);

impl Builtin {
    pub fn __vdsl_of<F>(self, function: Type<F>) -> Plain<F> {
        Plain(function)
    }
}

/// What `__vdsl_of` does to the type of an elemental function.
pub trait OfFunction: Sized {
    #[inline(always)]
    fn __vdsl_of<F>(self, _: Type<F>) -> Self {
        self
    }
}

impl<T> OfFunction for T {}

impl<F> Plain<F> {
    pub fn prepare<List, Signature, Output>(self, _: List, _: Output) -> Leaves
    where
        F: NeverReturns<List, Signature>,
    {
        Leaves
    }
}

/// Leaves each lane that calls it to the scalar form.
pub struct Leaves;

impl Elemental for Leaves {
    const SHAPE: Shape = Shape::EMPTY;

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn call<B: Backend, const N: usize, Kind: RunKind, On: Active<B, N>, List: Arguments>(
        &self,
        _: Step<B, N, Kind>,
        active: On,
        _: List,
    ) -> Called<impl Arguments + use<B, N, Kind, On, List>> {
        (if active.any() { None } else { Some(()) }, active.bits().trailing_zeros() as usize)
    }
}
