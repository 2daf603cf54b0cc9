//! Reading and assigning swizzles, on vectors that the `vkernel` macro can see.

use super::Simd;
use super::count::{Count, Halves, HasLane};
use crate::number::Element;
use crate::target::Token;
use crate::vector::shuffle::{Pattern, pattern};
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

/// A swizzle that takes `K` lanes from a vector of `N`.
pub trait Swizzle<const N: usize, const K: usize> {
    const LANES: [u8; 64];
}

/// `K` lanes whose numbers are the hexadecimal digits of `DIGITS`, lowest first. `LAST` is the greatest of them.
pub struct Lanes<const DIGITS: u64, const K: usize, const LAST: usize>;

impl<const DIGITS: u64, const K: usize, const LAST: usize, const N: usize> Swizzle<N, K> for Lanes<DIGITS, K, LAST>
where
    Count<N>: HasLane<LAST>,
{
    const LANES: [u8; 64] = pattern!(|k| DIGITS >> (k % 16 * 4) & 15);
}

macro_rules! halves {
    ($($Name:ident: |$k:ident| $lane:expr;)*) => {$(
        pub struct $Name;

        impl<const N: usize, const K: usize> Swizzle<N, K> for $Name where Count<N>: Halves<K> {
            const LANES: [u8; 64] = pattern!(|$k| $lane);
        }
    )*};
}

halves! {
    Lo: |k| k;
    Hi: |k| K + k;
    Even: |k| 2 * k;
    Odd: |k| 2 * k + 1;
}

pub(super) struct Read<S, const N: usize, const K: usize>(PhantomData<S>);

impl<S: Swizzle<N, K>, const N: usize, const K: usize> Pattern for Read<S, N, K> {
    const LANES: [u8; 64] = S::LANES;
}

/// The vector's own lanes, except that the swizzle's come from a second source.
struct Written<S, const N: usize, const K: usize>(PhantomData<S>);

impl<S: Swizzle<N, K>, const N: usize, const K: usize> Pattern for Written<S, N, K> {
    const LANES: [u8; 64] = {
        let mut lanes = pattern!(|k| k);
        looped!(k < K => lanes[S::LANES[k] as usize] = (N + k) as u8);
        lanes
    };
}

/// A copy of some lanes of a vector, to be changed and written back.
pub struct Borrowed<'a, S, T, const N: usize, const K: usize> {
    whole: &'a mut Simd<T, N>,
    lanes: Simd<T, K>,
    swizzle: PhantomData<S>,
}

impl<T: Element, const N: usize> Simd<T, N> {
    inlined! {
        #[doc(hidden)]
        pub fn __swizzle<const TARGETS: u8, S: Swizzle<N, K>, const K: usize>(
            &self,
            token: Token<TARGETS>,
            _: S,
        ) -> Simd<T, K> {
            on_backend!(token, |b| self.on(b).swizzle::<Read<S, N, K>, K>())
        }

        #[doc(hidden)]
        pub fn __borrow<S: Swizzle<N, K>, const K: usize, const TARGETS: u8>(
            &mut self,
            token: Token<TARGETS>,
            swizzle: S,
        ) -> Borrowed<'_, S, T, N, K> {
            Borrowed { lanes: self.__swizzle(token, swizzle), whole: self, swizzle: PhantomData }
        }
    }

    /// An assignment to a swizzle, with its own message for a value of another length.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __assign(&mut self, value: impl Assigns<T, N>) {
        *self = value.into_lanes();
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be assigned to a swizzle of {K} `{T}` lanes",
    label = "expected `Simd<{T}, {K}>`",
    note = "name as many lanes on each side, as in `v.xy = w.xy`; `Simd::splat` repeats a scalar"
)]
pub trait Assigns<T, const K: usize> {
    fn into_lanes(self) -> Simd<T, K>;
}

#[diagnostic::do_not_recommend]
impl<T, const K: usize> Assigns<T, K> for Simd<T, K> {
    #[inline(always)]
    fn into_lanes(self) -> Self {
        self
    }
}

impl<S, T, const N: usize, const K: usize> Deref for Borrowed<'_, S, T, N, K> {
    type Target = Simd<T, K>;

    #[inline(always)]
    fn deref(&self) -> &Simd<T, K> {
        &self.lanes
    }
}

impl<S, T, const N: usize, const K: usize> DerefMut for Borrowed<'_, S, T, N, K> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Simd<T, K> {
        &mut self.lanes
    }
}

/// The last step of an assignment to a swizzle. It is not `Drop`, which cannot be forced inline.
pub trait WriteBack {
    fn write_back<const TARGETS: u8>(&mut self, token: Token<TARGETS>);
}

impl<S: Swizzle<N, K>, T: Element, const N: usize, const K: usize> WriteBack for Borrowed<'_, S, T, N, K> {
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn write_back<const TARGETS: u8>(&mut self, token: Token<TARGETS>) {
        *self.whole = on_backend!(token, |b| self.whole.on(b).shuffle::<Written<S, N, K>, K, N>(self.lanes.on(b)));
    }
}

/// Writes a swizzle back when it is dropped, for a `&mut` that the macro cannot follow.
pub struct OnDrop<W: WriteBack>(pub W);

impl<W: WriteBack> Drop for OnDrop<W> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.write_back(Token::PORTABLE);
    }
}
