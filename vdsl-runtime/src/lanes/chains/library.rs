//! What the scalar form has around the methods of `Option`, `Result` and slices.

use core::array::TryFromSliceError;

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot call this method of `{Self}`",
    label = "expected an `Option`, a `Result`, a `bool` or an array",
    note = "if the method is your own, write the receiver's type, as in `let x: Type = ..;`, or call it as `Type::method(..)`"
)]
pub trait Standard {
    type Value;
}

macro_rules! standard {
    ($([$($generics:tt)*] $Type:ty => $Value:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Standard for $Type {
            type Value = $Value;
        }
    )*};
}

standard! {
    [] bool => Self;
    [T] Option<T> => Self;
    [T, E] Result<T, E> => Self;
    [T, const N: usize] [T; N] => Self;
    [S: Standard] &S => S::Value;
    [S: Standard] &mut S => S::Value;
}

/// Checks that a receiver is of one of those types. See [`crate::lanes::proofs::Probed`].
#[inline(always)]
pub fn standard<S: Standard>(receiver: S, _probe: impl FnOnce(&S::Value, S::Value)) -> S {
    receiver
}

/// An array that lanes may copy, or a shared reference to one.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot convert a slice to `{Self}`",
    label = "expected an array, or a shared reference to one",
    note = "index the slice itself"
)]
pub trait ArrayOf<T, const N: usize> {}

impl<T, const N: usize> ArrayOf<T, N> for [T; N] {}
impl<T, const N: usize> ArrayOf<T, N> for &[T; N] {}

/// `try_into`, beside an array whose witness tells lanes the length.
#[inline(always)]
pub fn to_array<'a, A, T, const N: usize>(slice: &'a [T], _: [T; N]) -> Result<A, TryFromSliceError>
where
    A: ArrayOf<T, N> + TryFrom<&'a [T], Error = TryFromSliceError>,
{
    A::try_from(slice)
}

#[inline(always)]
pub fn repeated<T: Copy, const N: usize>(element: T) -> [T; N] {
    [element; N]
}
