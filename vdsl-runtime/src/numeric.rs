//! What the scalar form of a lane loop needs for the numeric functions that are not methods of one lane type.

use crate::lanes::proofs::ByteOwner;
use crate::lanes::{Type, Unheld};
use crate::number::Int;

/// The result of `try_from`.
pub struct Converted<U, E>(pub Result<U, E>);

impl<U, E> Converted<U, E> {
    /// The argument shows the macro the type.
    #[inline(always)]
    pub fn like(self, _sample: U) -> Result<U, E> {
        self.0
    }
}

#[inline(always)]
pub fn sample<U: Converts>() -> U {
    U::default()
}

#[diagnostic::on_unimplemented(
    message = "a lane loop can convert only integers in this way, and not `{Self}`",
    label = "expected a primitive integer of up to 64 bits"
)]
pub trait Converts: Default {}

#[diagnostic::do_not_recommend]
impl<T: Int> Converts for T {}

#[inline(always)]
pub fn integer<T: Converts>(value: T) -> T {
    value
}

#[diagnostic::do_not_recommend]
impl ByteOwner for char {}

/// Their methods are those of the table of operations, on the number that each is held as.
macro_rules! held_as_numbers {
    ($($T:ty)*) => {$(
        impl Type<$T> {
            #[inline(always)]
            pub fn __vdsl_unless_primitive<A: ?Sized>(self, _: Type<A>) -> Type<Unheld<()>> {
                Type::NEW
            }

            pub fn __vdsl_if_primitive<A: ?Sized>(self, written: Type<A>) -> Type<A> {
                written
            }
        }
    )*};
}
held_as_numbers!(char core::cmp::Ordering);
