//! Conversions between lane types, and to and from bytes.

use super::Simd;
use super::count::Fills;
use super::scope::{Done, On, Scope};
use crate::backend::{Backend, reinterpret};
use crate::number::Element;
use crate::vector::Vector;

/// A [`Simd`] of any lane type and length, for which any bits are valid.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a vector", label = "expected a `Simd` type, such as `u8x16`")]
pub trait AnyVector: Copy {
    fn from_bytes_of<T: Element, const N: usize>(vector: Simd<T, N>) -> Self;
}

impl<U: Element, const M: usize> AnyVector for Simd<U, M> {
    #[inline(always)]
    fn from_bytes_of<T: Element, const N: usize>(vector: Simd<T, N>) -> Self {
        const { assert!(N * T::BYTES == M * U::BYTES, "`bitcast` needs two vectors of the same size in bytes") };
        // SAFETY: both are numbers throughout.
        Self::from_array(unsafe { reinterpret(vector) })
    }
}

inlined! {
    fn bytes_of<B: Backend, T: Element, const N: usize, const M: usize>(v: Vector<B, T, N>) -> Done<Simd<u8, M>> {
        Done(super::scope::Finish::finish(v).bitcast())
    }
}

operations! {
    methods of Simd[Element], |b, scope: Scope| {
        /// Each lane `as U`.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = i16x3::from_array([-1, 7, 300]);
        /// assert_eq!(v.cast::<u8>().to_array(), [255, 7, 44]);
        /// assert_eq!(v.saturating_cast::<u8>().to_array(), [0, 7, 255]);
        /// assert_eq!(f32x2::splat(1.0).bitcast::<u32x2>(), u32x2::splat(0x3F80_0000));
        /// ```
        fn cast[U: Element](v) -> Simd<U, N> => v.cast::<U>();
        /// As [`cast`](Self::cast), but an integer that `U` cannot hold becomes its nearest bound.
        fn saturating_cast[U: Element](v) -> Simd<U, N> => v.saturating_cast::<U>();
        /// The bytes of each lane in turn, least significant first.
        fn to_le_bytes[const M: usize](v) -> Simd<u8, M> where [T::Unsigned: Fills<N, M>]
            => bytes_of(v.to_le());
        /// The bytes of each lane in turn, most significant first.
        fn to_be_bytes[const M: usize](v) -> Simd<u8, M> where [T::Unsigned: Fills<N, M>]
            => bytes_of(v.to_be());
        /// The bytes of each lane in turn, in the machine's order.
        fn to_ne_bytes[const M: usize](v) -> Simd<u8, M> where [T::Unsigned: Fills<N, M>] => bytes_of(v);
    }
}

impl<T: Element, const N: usize> Simd<T, N> {
    /// The same bytes as another vector type. `cargo build` refuses one of another size.
    ///
    /// ```
    /// # use vdsl::prelude::*;
    /// assert_eq!(u32x2::splat(0x0101_0101).bitcast::<u8x8>(), u8x8::splat(1));
    /// ```
    ///
    /// ```compile_fail,E0080
    /// # use vdsl::prelude::*;
    /// let _: u8x16 = u32x2::splat(1).bitcast();
    /// ```
    #[inline(always)]
    pub fn bitcast<V: AnyVector>(self) -> V {
        V::from_bytes_of(self)
    }
}

operations! {
    functions of Simd[Element], |b, scope: Scope| {
        /// The inverse of [`to_le_bytes`](Self::to_le_bytes).
        fn from_le_bytes[const M: usize](bytes: Simd<u8, M>) where [T::Unsigned: Fills<N, M>]
            => bytes.bitcast::<Simd<T, N>>().on(b).to_le();
        /// The inverse of [`to_be_bytes`](Self::to_be_bytes).
        fn from_be_bytes[const M: usize](bytes: Simd<u8, M>) where [T::Unsigned: Fills<N, M>]
            => bytes.bitcast::<Simd<T, N>>().on(b).to_be();
        /// The inverse of [`to_ne_bytes`](Self::to_ne_bytes).
        fn from_ne_bytes[const M: usize](bytes: Simd<u8, M>) where [T::Unsigned: Fills<N, M>]
            => bytes.bitcast::<Simd<T, N>>().on(b);
    }
}
