//! The scope inside an `if` or loop whose condition is a mask.

use super::operand::Operand;
use super::operators::LanewiseUpdate;
use super::scope::{Covers, Done, Finish, Scope};
use super::{Mask, Simd};
use crate::backend::Backend;
use crate::lane::Lane;
use crate::number::{Element, Int};
use crate::target::Token;
use crate::vector;
use core::cell::Cell;

/// The lanes that are active. A scope is a reference to this, so an operation does not see lanes that left while its
/// operands were evaluated.
pub struct Masked<M, const N: usize>(Cell<Mask<M, N>>);

impl<M: Int, const N: usize> Scope for &Masked<M, N> {
    const MASKED: bool = true;
}

#[diagnostic::do_not_recommend]
impl<M: Int, const N: usize> Covers<N> for &Masked<M, N> {
    inlined! {
        fn active<B: Backend, T: Lane>(self, backend: B) -> vector::Mask<B, T, N> {
            self.get().on(backend).resize()
        }
    }
}

impl<M: Int, const N: usize> Masked<M, N> {
    inlined! {
        pub(super) fn new(lanes: Mask<M, N>) -> Self {
            Self(Cell::new(lanes))
        }

        pub(super) fn get(&self) -> Mask<M, N> {
            self.0.get()
        }

        /// The lanes of `outer` for which `condition` holds.
        pub fn when<const TARGETS: u8, C: Covers<N>>(token: Token<TARGETS>, outer: C, condition: Mask<M, N>) -> Self {
            if const { !C::MASKED } {
                return Self::new(condition);
            }
            Self::new(on_backend!(token, |b| outer.active::<_, M>(b) & condition.on(b)))
        }

        /// The lanes of `outer` for which `condition` does not hold.
        pub fn unless<const TARGETS: u8>(token: Token<TARGETS>, outer: impl Covers<N>, condition: Mask<M, N>) -> Self {
            Self::new(on_backend!(token, |b| outer.active::<_, M>(b) & !condition.on(b)))
        }

        /// The lanes of `outer`, at the start of a loop. The first `keep` or `leave_first` settles the type.
        pub fn entering<const TARGETS: u8>(token: Token<TARGETS>, outer: impl Covers<N>) -> Self {
            Self::new(on_backend!(token, |b| outer.active::<_, M>(b)))
        }

        /// The lanes that are active now, for one turn of a loop.
        pub fn snapshot(&self) -> Self {
            Self::new(self.get())
        }

        pub fn any<const TARGETS: u8>(&self, token: Token<TARGETS>) -> bool {
            on_backend!(token, |b| Done(self.get().on(b).any()))
        }

        /// Drops the lanes for which a loop's condition does not hold.
        pub fn keep<const TARGETS: u8>(&self, token: Token<TARGETS>, condition: Mask<M, N>) {
            self.0.set(on_backend!(token, |b| self.get().on(b) & condition.on(b)));
        }

        /// Drops the lanes of `inner`, which jump out of this scope.
        pub fn leave<const TARGETS: u8>(&self, token: Token<TARGETS>, inner: impl Covers<N>) {
            self.0.set(on_backend!(token, |b| self.get().on(b) & !inner.active::<_, M>(b)));
        }

        /// As `leave`, for the first jump out of a loop that has no mask of its own to take a width from.
        pub fn leave_first<const TARGETS: u8>(&self, token: Token<TARGETS>, inner: &Self) {
            self.leave(token, inner);
        }

        /// Hides the mask that a loop carries from LLVM. See [`Backend::pin_mask`].
        pub fn pin<const TARGETS: u8>(&self, token: Token<TARGETS>) {
            self.0.set(on_backend!(token, |b| self.get().on(b).pinned()));
        }

        /// `then` in the active lanes, and `otherwise` in the rest.
        pub fn merge<const TARGETS: u8, V: PerLane<N>>(&self, token: Token<TARGETS>, then: V, otherwise: V) -> V {
            on_backend!(token, |b| Done(V::blend(self.get().on(b), then, otherwise)))
        }

        pub fn assign<V: Assignable<N>, const TARGETS: u8>(&self, token: Token<TARGETS>, place: &mut V, value: V) {
            *place = self.merge(token, value, *place);
        }

        /// The start of a compound assignment.
        pub fn update<'a, T: Element, R>(
            &'a self,
            place: &'a mut impl VectorPlace<T, N>,
            operand: R,
        ) -> LanewiseUpdate<'a, &'a Self, T, N, R> {
            LanewiseUpdate(self, place.vector(), operand)
        }

        /// The value of a branch that no lane takes or finishes.
        pub fn blank<V: PerLane<N>>(&self) -> V {
            V::BLANK
        }

        /// A branch's scalar value, for all lanes.
        pub fn splat<const TARGETS: u8, T: Element>(&self, token: Token<TARGETS>, value: impl Operand<T, N>) -> Simd<T, N> {
            on_backend!(token, |b| value.spread(b))
        }
    }
}

/// A value that has a part for each of `N` lanes: a vector, a mask, or a tuple or array of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot differ between the {N} lanes of a mask",
    label = "expected a vector or mask of {N} lanes, or a tuple or array of them",
    note = "make a scalar a vector with `Simd::splat`, or branch on `mask.any()` or `mask.all()`"
)]
pub trait PerLane<const N: usize>: Copy {
    const BLANK: Self;
    fn blend<B: Backend, M: Lane>(mask: vector::Mask<B, M, N>, then: Self, otherwise: Self) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "only vectors of {N} lanes can be assigned under this mask, and this is `{Self}`",
    label = "the mask chooses lane by lane",
    note = "keep the value in a vector as long as the mask, or assign it outside, as in `n += mask.count()`"
)]
pub trait Assignable<const N: usize>: PerLane<N> {}

#[diagnostic::do_not_recommend]
impl<V: PerLane<N>, const N: usize> Assignable<N> for V {}

#[diagnostic::on_unimplemented(
    message = "only vectors of {N} lanes can be assigned under this mask, and this is `{Self}`",
    label = "the mask chooses lane by lane",
    note = "keep the value in a vector as long as the mask, or assign it outside, as in `n += mask.count()`"
)]
pub trait VectorPlace<T, const N: usize> {
    fn vector(&mut self) -> &mut Simd<T, N>;
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> VectorPlace<T, N> for Simd<T, N> {
    #[inline(always)]
    fn vector(&mut self) -> &mut Self {
        self
    }
}

macro_rules! per_lane {
    ($([$($generics:tt)*] $Type:ty = $blank:expr,
        |$mask:tt, $then:pat_param, $otherwise:pat_param| $blend:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const N: usize, $($generics)*> PerLane<N> for $Type {
            const BLANK: Self = $blank;

            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn blend<B: Backend, M: Lane>($mask: vector::Mask<B, M, N>, $then: Self, $otherwise: Self) -> Self {
                $blend
            }
        }
    )*};
}

per_lane! {
    [] () = (), |_, _, _| {};
    [T: Element] Simd<T, N> = Simd::splat(T::ZERO), |mask, then, otherwise| {
        let b = mask.0.backend();
        mask.select(then.on(b), otherwise.on(b)).finish()
    };
    [T: Int] Mask<T, N> = Mask::splat(false), |mask, then, otherwise| Mask(PerLane::blend(mask, then.0, otherwise.0));
    [V: PerLane<N>, const K: usize] [V; K] = [V::BLANK; K], |mask, mut then, otherwise| {
        looped!(k < K => then[k] = V::blend(mask, then[k], otherwise[k]));
        then
    };
}

macro_rules! tuples {
    ($(($($V:ident $k:tt)*))*) => {$(
        per_lane! {
            [$($V: PerLane<N>),*] ($($V,)*) = ($($V::BLANK,)*),
                |mask, then, otherwise| ($($V::blend(mask, then.$k, otherwise.$k),)*);
        }
    )*};
}

tuples! {
    (V0 0) (V0 0 V1 1) (V0 0 V1 1 V2 2) (V0 0 V1 1 V2 2 V3 3) (V0 0 V1 1 V2 2 V3 3 V4 4) (V0 0 V1 1 V2 2 V3 3 V4 4 V5 5)
    (V0 0 V1 1 V2 2 V3 3 V4 4 V5 5 V6 6) (V0 0 V1 1 V2 2 V3 3 V4 4 V5 5 V6 6 V7 7)
}
