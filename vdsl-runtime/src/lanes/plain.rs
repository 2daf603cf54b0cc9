//! What the scalar form of a lane loop calls in place of the operations that could overflow, or whose result Rust
//! leaves open. The bounds here are the loop's type check.

use crate::lane::Lane;
use crate::number::{Element, Float, Int};
use crate::scalar;
use std::ops::Neg;

/// A lane type or a reference to one, as Rust's operators take either.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot compute with `{Self}`",
    label = "expected a primitive integer, `f32`, `f64` or `bool`",
    note = "operators on other types could have side effects; use the fields or elements one by one, \
            or compute the value before the loop"
)]
pub trait Operand<T> {
    fn get(&self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Lane> Operand<T> for T {
    #[inline(always)]
    fn get(&self) -> T {
        *self
    }
}

macro_rules! references {
    ($($Reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Lane> Operand<T> for $Reference {
            #[inline(always)]
            fn get(&self) -> T {
                let value: &T = self;
                *value
            }
        }
    )*};
}
references!(&T, &mut T, &&T);

/// Taking the field keeps the expected type from reaching the operand, so that a mismatch reads as in plain Rust.
pub struct Value<T>(pub T);

#[inline(always)]
pub fn value<T>(operand: &impl Operand<T>) -> Value<T> {
    Value(operand.get())
}

/// Stands around a struct or a variant that the loop makes and does not push. The vector form never drops one.
#[inline(always)]
pub fn built<T>(value: T) -> T {
    const {
        assert!(
            !std::mem::needs_drop::<T>(),
            "a lane loop cannot make a value with a destructor, except inside `push(..)`; use a tuple of its fields"
        );
    }
    value
}

macro_rules! functions {
    ($(fn $name:ident<$($T:ident: [$($bound:tt)*]),*>($($arg:ident: $A:ty),*) $(-> $R:ty)? $body:block)*) => {
        $(#[inline(always)] pub fn $name<$($T: $($bound)*),*>($($arg: $A),*) $(-> $R)? $body)*
    };
}

functions! {
    // These stand before a method call, so that it cannot be a user's trait method of the same name.
    fn number<T: [Element]>(a: T) -> T { a }
    fn int<T: [Int]>(a: T) -> T { a }
    fn float<T: [Float]>(a: T) -> T { a }
    fn signed<T: [Element + Neg]>(a: T) -> T { a }
    fn signed_int<T: [Int + Neg]>(a: T) -> T { a }
    fn byte<>(a: u8) -> u8 { a }
    fn typed<T: [Sized]>(a: T) -> T { a }

    fn add<T: [Element]>(a: T, b: T) -> T { a.lane_add(b) }
    fn sub<T: [Element]>(a: T, b: T) -> T { a.lane_sub(b) }
    fn mul<T: [Element]>(a: T, b: T) -> T { a.lane_mul(b) }
    fn neg<T: [Element + Neg]>(a: T) -> T { a.lane_neg() }
    fn shl<T: [Int], C: [Int]>(a: T, count: C) -> T { scalar::shl(a, count) }
    fn shr<T: [Int], C: [Int]>(a: T, count: C) -> T { scalar::shr(a, count) }

    fn add_assign<T: [Element]>(a: &mut T, b: T) { *a = a.lane_add(b) }
    fn sub_assign<T: [Element]>(a: &mut T, b: T) { *a = a.lane_sub(b) }
    fn mul_assign<T: [Element]>(a: &mut T, b: T) { *a = a.lane_mul(b) }
    fn shl_assign<T: [Int], C: [Int]>(a: &mut T, count: C) { *a = scalar::shl(*a, count) }
    fn shr_assign<T: [Int], C: [Int]>(a: &mut T, count: C) { *a = scalar::shr(*a, count) }

    fn abs<T: [Element + Neg]>(a: T) -> T { scalar::abs(a) }
    fn min<T: [Lane]>(a: T, b: T) -> T { a.lane_min(b) }
    fn max<T: [Lane]>(a: T, b: T) -> T { a.lane_max(b) }
    fn pow<T: [Int]>(a: T, exponent: u32) -> T { scalar::pow(a, exponent) }
    fn powi<T: [Float]>(a: T, exponent: i32) -> T { scalar::powi(a, exponent) }

    fn scanned<T: [Scannable]>(_variable: T) {}
    fn reordered<T: [Reorderable]>(_element: T) {}
}

#[diagnostic::on_unimplemented(
    message = "a running total that the loop reads must be an integer, not `{Self}`",
    label = "read here in the same loop that adds to it",
    note = "adding floats many at a time would round differently; compute the running total in an ordinary loop"
)]
pub trait Scannable {}

#[diagnostic::do_not_recommend]
impl<T: Int> Scannable for T {}

#[diagnostic::on_unimplemented(
    message = "an update inside an inner loop must be of integers, not `{Self}`",
    label = "lanes go through an inner loop together, which reorders these updates",
    note = "add into a variable in the inner loop, and update the slice once after it"
)]
pub trait Reorderable {}

#[diagnostic::do_not_recommend]
impl<T: Int> Reorderable for T {}
