//! The mask of an assignment, on its way through a chain of swizzles, which counts as one swizzle.
//!
//! It starts to follow the lanes at the first vector of its own length, `N`. If the last swizzle has that length too,
//! the mask guards that swizzle's lanes instead.

use super::count::Count;
use super::masked::Masked;
use super::swizzle::{Borrowed, Read, Swizzle};
use super::{Mask, Simd};
use crate::number::Int;
use crate::target::Token;
use core::marker::PhantomData;

/// A mask of `N` lanes that has reached a vector of `K`. `Route` says which vectors it can go through.
pub struct Guard<M, const N: usize, const K: usize, Route> {
    written: Mask<M, N>,
    followed: Mask<M, K>,
    route: PhantomData<Route>,
}

pub trait Route<const N: usize> {
    /// Whether the mask follows the lanes by now.
    const HAS_STARTED: bool;
}

/// For an `N` that rustc knows. The guard skips vectors of other lengths, so a chain with none of `N` is a type error.
pub struct Known;

impl<const N: usize> Route<N> for Known {
    const HAS_STARTED: bool = true;
}

/// For an `N` that rustc infers from later code, and must not take from the chain: the list of the lengths so far.
impl<const N: usize> Route<N> for () {
    const HAS_STARTED: bool = false;
}

impl<const N: usize, const K: usize, Earlier: Route<N>> Route<N> for (Count<K>, Earlier) {
    const HAS_STARTED: bool = K == N || Earlier::HAS_STARTED;
}

/// Holds for a route that goes from a vector of `K` lanes through one of `L`.
pub trait Enters<const K: usize, const L: usize> {
    type Next;
}

impl<const K: usize> Enters<K, K> for Known {
    type Next = Self;
}

impl<const K: usize, const L: usize> Enters<K, L> for () {
    type Next = (Count<L>, Self);
}

impl<const K: usize, const L: usize, Last, Earlier> Enters<K, L> for (Last, Earlier) {
    type Next = (Count<L>, Self);
}

impl<M: Int, const N: usize> Masked<M, N> {
    #[inline(always)]
    pub fn guard<R>(&self, _route: R) -> Guard<M, N, N, R> {
        Guard { written: self.get(), followed: self.get(), route: PhantomData }
    }
}

/// The mask, if its length is `K`.
#[inline(always)]
fn of_length<M: Int, const N: usize, const K: usize>(mask: Mask<M, N>) -> Mask<M, K> {
    Mask(Simd(<[M; K]>::try_from(&mask.0.0[..]).unwrap_or([M::ZERO; K])))
}

impl<M: Int, const N: usize, const K: usize, R: Route<N>> Guard<M, N, K, R> {
    inlined! {
        /// The active lanes of the last swizzle.
        pub fn lanes(self) -> Masked<M, K> {
            const { assert!(K == N || R::HAS_STARTED, "neither the swizzle nor its vector is as long as the mask") };
            Masked::new(if const { K == N } { of_length(self.written) } else { self.followed })
        }

        /// The guard of a swizzle of `J` lanes from a vector of `L`.
        pub(super) fn through<S: Swizzle<L, J>, const L: usize, const J: usize, Next, const TARGETS: u8>(
            self,
            token: Token<TARGETS>,
        ) -> Guard<M, N, J, Next> {
            let lanes: Mask<M, L> = if R::HAS_STARTED { of_length(self.followed) } else { of_length(self.written) };
            let followed = Mask(on_backend!(token, |b| lanes.0.on(b).swizzle::<Read<S, L, J>, J>()));
            Guard { written: self.written, followed, route: PhantomData }
        }
    }
}

/// A `Guard` and the copy of a swizzle. If the guard does not enter that, rustc finds the method of `Fallback`, which
/// passes the guard on.
pub struct Through<'a, G, B>(pub G, pub &'a B);

impl<M: Int, R, S: Swizzle<L, J>, T, const N: usize, const K: usize, const L: usize, const J: usize>
    Through<'_, Guard<M, N, K, R>, Borrowed<'_, S, T, L, J>>
where
    R: Route<N> + Enters<K, L>,
{
    inlined! {
        pub fn __vdsl_route<const TARGETS: u8>(self, token: Token<TARGETS>) -> Guard<M, N, J, R::Next> {
            self.0.through::<S, L, J, _, TARGETS>(token)
        }
    }
}
