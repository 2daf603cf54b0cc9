//! How the vector form of a loop learns the types that rustc inferred for the scalar form.

use super::plain::Operand;
use crate::lane::Lane;
use core::marker::PhantomData;

/// Stands for the type of a set of values that the loop's operators force to be the same.
///
/// Exactly one expression is tied to it, by `is`, `sees` or `is_like`. The others are reinterpreted by `adopt`,
/// so that a type error in the user's loop is reported once, by the scalar form.
pub struct Type<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Clone for Type<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Type<T> {}

impl<T: ?Sized> Default for Type<T> {
    #[inline(always)]
    fn default() -> Self {
        Self::NEW
    }
}

impl<T: ?Sized> Type<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub fn of(_place: *const T) -> Self {
        Self::NEW
    }

    #[inline(always)]
    pub fn is_like(self, _other: Self) {}

    #[inline(always)]
    pub fn borrowed<'a>(self) -> Type<&'a T> {
        Type::NEW
    }

    /// For code that never runs.
    pub fn any_reference<'a>(self) -> &'a T {
        unreachable!()
    }
}

impl<T> Type<T> {
    #[inline(always)]
    pub fn is(self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub fn is_some(self, value: Option<T>) -> Option<T> {
        value
    }

    #[inline(always)]
    pub fn sees<A: Operand<T>>(self, operand: A) -> A {
        operand
    }

    #[inline(always)]
    pub fn of_value(_value: T) -> Self {
        Self::NEW
    }

    /// For code that never runs.
    pub fn any(self) -> T {
        unreachable!()
    }

    /// The type of a slice's elements.
    #[inline(always)]
    pub fn of_elements(_slice: &[T]) -> Self {
        Self::NEW
    }
}

impl<T: Lane> Type<T> {
    #[inline(always)]
    pub fn adopt<S: Lane>(self, value: S) -> T {
        T::from_raw(value.to_raw())
    }

    #[inline(always)]
    pub fn cast<S: Lane>(self, value: S) -> T {
        value.lane_cast()
    }

    #[inline(always)]
    pub fn integer(self, value: u64) -> T {
        T::lane_from_u64(value)
    }

    /// A literal, parsed at both precisions because rounding it twice could differ.
    #[inline(always)]
    pub fn float(self, f32_bits: u32, f64_bits: u64) -> T {
        T::from_raw(if T::BYTES == 4 { f32_bits as u64 } else { f64_bits })
    }

    #[inline(always)]
    pub fn zero(self) -> T {
        T::default()
    }

    #[inline(always)]
    pub fn identity<F: crate::vector::fold::Fold>(self) -> T {
        F::identity()
    }

    /// The least value of an integer type.
    #[inline(always)]
    pub fn least(self) -> T {
        T::from_raw(T::RAW_MIN)
    }
}
