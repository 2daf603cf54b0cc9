//! The standard traits of [`Simd`], operators aside.

use super::Simd;
use crate::number::Element;
use core::iter::{Product, Sum};
use core::ops::{Index, IndexMut};
use core::slice::SliceIndex;
use core::{array, fmt};

/// All lanes zero.
impl<T: Element, const N: usize> Default for Simd<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::splat(T::ZERO)
    }
}

/// Prints the lanes as an array.
impl<T: fmt::Debug, const N: usize> fmt::Debug for Simd<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Element, const N: usize> From<[T; N]> for Simd<T, N> {
    #[inline(always)]
    fn from(lanes: [T; N]) -> Self {
        Self::from_array(lanes)
    }
}

impl<T: Element, const N: usize> From<Simd<T, N>> for [T; N] {
    #[inline(always)]
    fn from(vector: Simd<T, N>) -> Self {
        vector.0
    }
}

/// Fails unless the slice has exactly `N` elements.
impl<T: Element, const N: usize> TryFrom<&[T]> for Simd<T, N> {
    type Error = array::TryFromSliceError;

    #[inline]
    fn try_from(lanes: &[T]) -> Result<Self, Self::Error> {
        lanes.try_into().map(Self::from_array)
    }
}

impl<T, const N: usize> AsRef<[T]> for Simd<T, N> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> AsMut<[T]> for Simd<T, N> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> Index<I> for Simd<T, N> {
    type Output = I::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &I::Output {
        &self.0[index]
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> IndexMut<I> for Simd<T, N> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        &mut self.0[index]
    }
}

macro_rules! folds {
    ($($Fold:ident::$name:ident, $identity:expr, $operator:tt: $($Item:ty),*;)*) => {$($(
        /// Lane by lane, in the iterator's order.
        impl<'a, T: Element, const N: usize> $Fold<$Item> for Simd<T, N> {
            #[inline]
            fn $name<I: Iterator<Item = $Item>>(vectors: I) -> Self {
                vectors.fold(Self::splat($identity), |total, vector| total $operator vector)
            }
        }
    )*)*};
}

folds! {
    Sum::sum, T::lane_from_f32(-0.0), +: Self, &'a Self;
    Product::product, T::ONE, *: Self, &'a Self;
}

#[cfg(feature = "bytemuck")]
// SAFETY: a vector is laid out as an array of numbers.
unsafe impl<T: Element, const N: usize> bytemuck::Zeroable for Simd<T, N> {}

#[cfg(feature = "bytemuck")]
// SAFETY: as above, and numbers have no padding and no invalid bits.
unsafe impl<T: Element, const N: usize> bytemuck::Pod for Simd<T, N> {}
