//! What the scalar form of a lane loop calls in place of the operations that could overflow, or whose result Rust
//! leaves open. The bounds here are the loop's type check.

use crate::lane::{Lane, Primitive};
use crate::number::{Element, Float, Int};
use crate::scalar;
use core::ops::Neg;

/// Has no values and no impls. A second impl that can never apply keeps rustc from inferring `T` from the first one
/// when its bound fails, so that nothing that uses `T` reports the same mistake again.
pub enum Never {}
pub trait Nothing: sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
    pub struct References(pub usize);
}
use sealed::References;

/// A lane type or a reference to one, as Rust's operators take either. Both forms of a loop check every value with
/// this trait at the same tokens, which rustc reports once.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot compute with `{Self}`",
    label = "expected a primitive integer, `f32`, `f64` or `bool`",
    note = "indices, bounds, and variables or shared elements that iterations combine into are primitives; to add up \
            structs, keep one sum for each field"
)]
pub trait Operand<T>: Sized {
    /// How many references lead to the lane. Its type seals the trait.
    const REFERENCES: References;

    fn get(&self) -> &T;

    fn slice(_: &[Self]) -> &[T] {
        const { assert!(Self::REFERENCES.0 == 0, "a lane loop cannot load from a slice of references; copy the values") };
        unreachable!()
    }

    fn slice_mut(_: &mut [Self]) -> &mut [T] {
        const { assert!(Self::REFERENCES.0 == 0, "a lane loop cannot store references; store the values") };
        unreachable!()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Lane> Operand<T> for T {
    const REFERENCES: References = References(0);

    #[inline(always)]
    fn get(&self) -> &T {
        self
    }

    #[inline(always)]
    fn slice(slice: &[T]) -> &[T] {
        slice
    }

    #[inline(always)]
    fn slice_mut(slice: &mut [T]) -> &mut [T] {
        slice
    }
}

macro_rules! references {
    ($($count:literal: $Reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Lane> Operand<T> for $Reference {
            const REFERENCES: References = References($count);

            #[inline(always)]
            fn get(&self) -> &T {
                self
            }
        }
    )*};
}
references!(1: &T, 1: &mut T, 2: &&T, 2: &&mut T);

#[diagnostic::do_not_recommend]
impl<A: Nothing> Operand<Never> for A {
    const REFERENCES: References = References(1);

    fn get(&self) -> &Never {
        unreachable!()
    }
}

/// Taking the field keeps the expected type from reaching the operand, so that a mismatch reads as in plain Rust.
pub struct Value<T>(pub T);

#[inline(always)]
pub fn value<T: Copy>(operand: &impl Operand<T>) -> Value<T> {
    Value(*operand.get())
}

/// As `value`, with a probe for the method that is called on it. See [`super::proofs::Probed`].
#[inline(always)]
pub fn receiver<A: Operand<T>, T: Copy, R>(operand: &A, _probe: impl FnOnce(A) -> R) -> Value<T> {
    Value(*operand.get())
}

/// Copies a field, which cannot be borrowed if its struct is packed. What is not `Copy` is borrowed after all.
pub trait Take: Copy {
    #[inline(always)]
    fn __vdsl_take(self) -> Self {
        self
    }
}

impl<T: Copy> Take for T {}

/// Stands around a struct or a variant that the loop makes and does not push. The vector form never drops one.
#[inline(always)]
pub fn built<T>(value: T) -> T {
    undropped(&value);
    value
}

/// For a constant that the loop names and does not use.
#[inline(always)]
pub fn undropped<T>(_: &T) {
    const {
        assert!(
            !core::mem::needs_drop::<T>(),
            "a lane loop cannot make a value with a destructor, except inside `push(..)`; use a tuple of its fields"
        );
    }
}

/// Functions that stand before a method call, so that it cannot be a user's trait method of the same name.
macro_rules! receivers {
    ($($name:ident, $Trait:ident: [$($bound:tt)*], $message:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "a lane loop runs only the primitives' own methods")]
        pub trait $Trait<T> {
            fn receiver(self) -> T;
        }

        #[diagnostic::do_not_recommend]
        impl<T: $($bound)*> $Trait<T> for T {
            #[inline(always)]
            fn receiver(self) -> T {
                self
            }
        }

        #[diagnostic::do_not_recommend]
        impl<A: Nothing> $Trait<Never> for A {
            fn receiver(self) -> Never {
                unreachable!()
            }
        }

        #[inline(always)]
        pub fn $name<T>(a: impl $Trait<T>) -> T {
            a.receiver()
        }
    )*};
}

receivers! {
    int, IsInt: [Int], "this method is for integers, and not for `{Self}`";
    float, IsFloat: [Float], "this method is for floats, and not for `{Self}`";
    signed, IsSigned: [Element + Neg], "this method is for floats and signed integers, and not for `{Self}`";
    signed_int, IsSignedInt: [Int + Neg], "this method is for signed integers, and not for `{Self}`";
    unsigned_int, IsUnsignedInt: [Int + Primitive<Unsigned = T>], "this method is for unsigned integers, and not for `{Self}`";
}

macro_rules! functions {
    ($(fn $name:ident<$($T:ident: [$($bound:tt)*]),*>($($arg:ident: $A:ty),*) $(-> $R:ty)? $body:block)*) => {
        $(#[inline(always)] pub fn $name<$($T: $($bound)*),*>($($arg: $A),*) $(-> $R)? $body)*
    };
}

functions! {
    fn number<T: [Element]>(a: T) -> T { a }
    fn byte<>(a: u8) -> u8 { a }
    fn typed<T: [Sized]>(a: T) -> T { a }

    fn add<T: [Element]>(a: T, b: T) -> T { a.lane_add(b) }
    fn sub<T: [Element]>(a: T, b: T) -> T { a.lane_sub(b) }
    fn mul<T: [Element]>(a: T, b: T) -> T { a.lane_mul(b) }
    fn neg<T: [Element + Neg]>(a: T) -> T { a.lane_neg() }
    fn shl<T: [Int], C: [Int]>(a: T, count: C) -> T { scalar::shl(a, count) }
    fn shr<T: [Int], C: [Int]>(a: T, count: C) -> T { scalar::shr(a, count) }

    fn abs<T: [Element + Neg]>(a: T) -> T { scalar::abs(a) }
    fn min<T: [Lane]>(a: T, b: T) -> T { a.lane_min(b) }
    fn max<T: [Lane]>(a: T, b: T) -> T { a.lane_max(b) }
    fn pow<T: [Int]>(a: T, exponent: u32) -> T { scalar::pow(a, exponent) }
    fn next_power_of_two<T: [Int + Primitive<Unsigned = T>]>(a: T) -> T { a.next_power_of_two() }
    fn next_multiple_of<T: [Int + Primitive<Unsigned = T>]>(a: T, b: T) -> T { a.next_multiple_of(b) }
    fn powi<T: [Float]>(a: T, exponent: i32) -> T { scalar::powi(a, exponent) }

}

impl<T: Lane> super::operators::Plain<T> {
    inlined! {
        pub fn abs(self) -> T where T: Element + Neg { abs(self.0) }
        pub fn min(self, other: T) -> T { min(self.0, other) }
        pub fn max(self, other: T) -> T { max(self.0, other) }
        pub fn next_power_of_two(self) -> T where T: Int + Primitive<Unsigned = T> { next_power_of_two(self.0) }
        pub fn next_multiple_of(self, other: T) -> T where T: Int + Primitive<Unsigned = T> { next_multiple_of(self.0, other) }
        pub fn pow(self, exponent: u32) -> T where T: Int { pow(self.0, exponent) }
        pub fn powi(self, exponent: i32) -> T where T: Float { powi(self.0, exponent) }
    }
}

functions! {
    fn scanned<T: [Scannable]>(_variable: T) {}
    fn reordered<T: [Reorderable]>(_element: T) {}
}

#[diagnostic::on_unimplemented(
    message = "a running total or product that the loop reads must be an integer, not `{Self}`",
    label = "read here in the same loop that changes it",
    note = "adding floats many at a time would round differently; compute it from the counter, as in `start + i as f32 * step`, or in an ordinary loop before this one"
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

/// Keeps LLVM from giving each part of a condition a branch of its own.
#[inline(always)]
pub fn unbranched(condition: bool) -> bool {
    crate::hidden(condition as u64) != 0
}
