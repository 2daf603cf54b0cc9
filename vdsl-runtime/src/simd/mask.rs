//! The public mask type.

use super::Simd;
use super::operand::Operand;
use super::scope::{Done, On, Scope};
use crate::backend::Backend;
use crate::number::{Element, Int};
use crate::vector;
use core::fmt;
use core::marker::PhantomData;

/// A truth value for each of `N` lanes. `T` is the signed integer as wide as the lanes that it came from.
///
/// `&`, `|`, `^` and `!` work on masks of one type, and on a mask and a `bool`. In a kernel, `&&` and `||` combine
/// masks of any widths, and a mask can be the condition of `if` and `while`.
///
/// ```
/// # use vdsl::prelude::*;
/// let v = f32x4::from_array([1.0, -2.0, 3.0, -4.0]);
/// let negative: mask32x4 = v.simd_lt(0.0);
/// assert_eq!((negative.count(), negative.first_set()), (2, Some(1)));
/// assert_eq!((negative & Mask::first(3)).select(-v, v).to_array(), [1.0, 2.0, 3.0, -4.0]);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct Mask<T, const N: usize>(pub(super) Simd<T, N>);

impl<T: Int, const N: usize> Mask<T, N> {
    /// The number of lanes.
    pub const LEN: usize = N;

    /// As `Simd::__TYPE`.
    #[doc(hidden)]
    pub const __TYPE: PhantomData<Self> = PhantomData;

    /// What a true lane holds.
    // SAFETY: any bits are a valid integer.
    const TRUE: T = unsafe { *[u64::MAX].as_ptr().cast() };

    /// The mask with `value` in every lane.
    #[inline(always)]
    pub const fn splat(value: bool) -> Self {
        Self(Simd::splat(if value { Self::TRUE } else { T::ZERO }))
    }

    /// The mask with these lanes.
    #[inline(always)]
    pub const fn from_array(lanes: [bool; N]) -> Self {
        let mut mask = Self::splat(false);
        looped!(k < N => mask.0.0[k] = if lanes[k] { Self::TRUE } else { T::ZERO });
        mask
    }

    /// Whether lane `lane` is true.
    ///
    /// # Panics
    /// If there is no such lane.
    #[inline(always)]
    #[track_caller]
    pub fn test(&self, lane: usize) -> bool {
        self.0.0[lane] != T::ZERO
    }

    /// Sets lane `lane`.
    ///
    /// # Panics
    /// If there is no such lane.
    #[inline(always)]
    #[track_caller]
    pub fn set(&mut self, lane: usize, value: bool) {
        self.0.0[lane] = if value { Self::TRUE } else { T::ZERO };
    }

    /// As `Simd::__get`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __get(&self) -> Self {
        *self
    }

    inlined! {
        pub(super) fn on<B: Backend>(self, backend: B) -> vector::Mask<B, T, N> {
            vector::Mask(self.0.on(backend))
        }
    }
}

operations! {
    functions of Mask[Int], |b, scope: Scope| {
        /// The first `count` lanes, or all if there are fewer.
        fn first(count: usize) => vector::Mask::<_, T, N>::first(b, count);
        /// The mask whose lane `k` is bit `k`. Higher bits are ignored.
        fn from_bitmask(bits: u64) => vector::Mask::<_, T, N>::from_bits(b, bits);
    }
}

operations! {
    methods of Mask[Int], |b, scope: Scope| {
        /// Whether any lane is true.
        fn any(m) -> bool => Done(m.any());
        /// Whether every lane is true.
        fn all(m) -> bool => Done(m.all());
        /// The number of true lanes.
        fn count(m) -> usize => Done(m.count());
        /// The number of the first true lane.
        fn first_set(m) -> Option<usize>
            => Done(core::num::NonZero::new(m.to_bits()).map(|bits| bits.trailing_zeros() as usize));
        /// The lanes as bits, the first lowest.
        fn to_bitmask(m) -> u64 => Done(m.to_bits());
        /// The lanes.
        fn to_array(m) -> [bool; N] => Done(m.to_ones::<bool>().to_array());
        /// The same truth values for lanes of another width.
        fn cast[U: Int](m) -> Mask<U, N> => m.resize::<U>();
        /// The lanes of `then` where the mask is true, and those of `otherwise` elsewhere. They may have any width.
        fn select[U: Element](m, then: impl Operand<U, N>, otherwise: impl Operand<U, N>) -> Simd<U, N>
            => m.select(then.spread(b), otherwise.spread(b));
    }
}

/// All lanes false.
impl<T: Int, const N: usize> Default for Mask<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::splat(false)
    }
}

impl<T: Int, const N: usize> From<[bool; N]> for Mask<T, N> {
    #[inline(always)]
    fn from(lanes: [bool; N]) -> Self {
        Self::from_array(lanes)
    }
}

impl<T: Int, const N: usize> From<Mask<T, N>> for [bool; N] {
    #[inline(always)]
    fn from(mask: Mask<T, N>) -> Self {
        mask.to_array()
    }
}

/// Prints the lanes as an array of `bool`s.
impl<T: Int, const N: usize> fmt::Debug for Mask<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..N).map(|lane| self.test(lane))).finish()
    }
}
