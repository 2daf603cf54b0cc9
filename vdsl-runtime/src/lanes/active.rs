//! The lanes that an operation applies to: those of the step, or a mask of them.

use super::step::RunKind;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};
use core::marker::PhantomData;

/// A set of lanes. When it is statically all of them, masking costs nothing.
pub trait Active<B: Backend, const N: usize>: Copy {
    const ALL: bool = false;
    /// Whether they are known to be the first `count`.
    const LEADING: bool = false;

    fn mask<T: Lane>(self) -> Mask<B, T, N>;
    /// Only for `N` up to 64.
    fn bits(self) -> u64;
    fn any(self) -> bool;
    fn count(self) -> usize;

    /// As `count`, for a rare path, with which the usual one should share no work.
    #[inline(always)]
    fn count_apart(self) -> usize {
        self.count()
    }

    inlined! {
        /// For leading lanes: their `count`, or any greater number if they are all.
        fn bound(self) -> usize {
            self.count()
        }

        /// The number of the first of them, of which there must be one.
        fn first(self) -> usize {
            self.bits().trailing_zeros() as usize
        }

        fn is_all(self) -> bool {
            Self::ALL
        }

        fn and<T: Lane>(self, mask: Mask<B, T, N>) -> Mask<B, T, N> {
            if Self::ALL { mask } else { self.mask::<T>() & mask }
        }

        fn select<T: Lane>(self, then: Vector<B, T, N>, otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
            if Self::ALL { then } else { self.mask::<T>().select(then, otherwise) }
        }

        /// Adds one to these lanes of integers.
        fn increment<T: Lane>(self, value: Vector<B, T, N>) -> Vector<B, T, N> {
            self.mask::<T>().increment(value)
        }

        /// Zeroes the other lanes.
        fn keep<T: Lane>(self, value: Vector<B, T, N>) -> Vector<B, T, N> {
            if Self::ALL { value } else { self.mask::<T>().keep(value) }
        }
    }
}

/// The lanes of a step.
#[derive(Clone, Copy)]
pub struct Leading<B, const N: usize, Kind> {
    pub(super) backend: B,
    /// The first lanes are inactive in an overlapping run.
    pub(super) skipped: usize,
    /// Two terms whose sum is `skipped`, or is negative if that is 0.
    pub(super) edge: [usize; 2],
    /// The lanes from this one on are inactive in a careful run. It may be beyond the last.
    pub(super) len: usize,
    pub(super) kind: PhantomData<Kind>,
}

impl<B: Backend, const N: usize, Kind: RunKind> Active<B, N> for Leading<B, N, Kind> {
    const ALL: bool = Kind::ALL_LANES;
    const LEADING: bool = Kind::ALL_LANES || Kind::CAREFUL;

    inlined! {
        fn mask<T: Lane>(self) -> Mask<B, T, N> {
            if Self::ALL {
                Mask::splat(self.backend, true)
            } else if Kind::CAREFUL {
                Mask::first(self.backend, self.len)
            } else {
                let lanes = Vector::<B, T::Signed, N>::iota(self.backend);
                let (first, second) = (lanes.like_raw(self.edge[0] as isize as u64), lanes.like_raw((self.edge[1] as u64).wrapping_sub(1)));
                second.simd_lt(lanes - first).resize()
            }
        }

        fn bits(self) -> u64 {
            if Kind::CAREFUL {
                crate::backend::first_bits(self.len) & Mask::<B, u8, N>::ALL_BITS
            } else {
                Mask::<B, u8, N>::ALL_BITS & u64::MAX << (self.skipped % 64)
            }
        }

        fn any(self) -> bool {
            true
        }

        fn count(self) -> usize {
            self.len.min(N).saturating_sub(self.skipped)
        }

        fn bound(self) -> usize {
            self.len
        }
    }
}

impl<B: Backend, M: Lane, const N: usize> Active<B, N> for Mask<B, M, N> {
    inlined! {
        fn mask<T: Lane>(self) -> Mask<B, T, N> {
            self.resize()
        }

        fn bits(self) -> u64 {
            self.to_bits()
        }

        fn first(self) -> usize {
            self.first_lane()
        }

        fn any(self) -> bool {
            Mask::any(self)
        }

        fn count(self) -> usize {
            Mask::count(self)
        }

        fn count_apart(self) -> usize {
            self.pinned().count()
        }
    }
}
