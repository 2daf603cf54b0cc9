//! The usual access: every iteration takes the next lane of a slice. A run ends where the slice does, so that its steps
//! have no bounds to check.

use super::active::Active;
use super::indexed::Indices;
use super::step::{MAX_UNROLLED_STEPS, RunKind, Step};
use super::witness::Type;
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::indexed::{Spare, Stored};
use crate::vector::{Extent, Vector};

mod sealed {
    /// A shared or exclusive slice, whose length stays what it was.
    pub trait Slice: core::ops::Deref<Target = [Self::Item]> + Sized {
        type Item;
        /// At least the `len` elements from `start` on.
        fn part(self, start: usize, len: usize) -> Option<Self>;
    }
}
pub(super) use sealed::Slice;

#[inline(always)]
fn has_part<E>(slice: &[E], start: usize, len: usize) -> bool {
    start.checked_add(len).is_some_and(|end| end <= slice.len())
}

impl<E> Slice for &[E] {
    type Item = E;

    /// It keeps the elements after them, so that a step with few lanes can mostly load all.
    #[inline(always)]
    fn part(self, start: usize, len: usize) -> Option<Self> {
        if !has_part(self, start, len) {
            return None;
        }
        // SAFETY: `start + len` is at most the length.
        unsafe {
            core::hint::assert_unchecked(len <= self.len() - start);
            Some(self.get_unchecked(start..))
        }
    }
}

impl<E> Slice for &mut [E] {
    type Item = E;

    #[inline(always)]
    fn part(self, start: usize, len: usize) -> Option<Self> {
        // SAFETY: `start + len` is at most the length.
        if has_part(self, start, len) { Some(unsafe { self.get_unchecked_mut(start..start + len) }) } else { None }
    }
}

/// `count`, or the number of elements from `start` on if that is less.
#[inline(always)]
pub fn reach<E>(slice: &[E], start: usize, count: usize) -> usize {
    // A branch, so that a run's exit, which is often mispredicted, need not wait for the slices' lengths.
    if !has_part(slice, start, count) {
        cold();
        return slice.len().saturating_sub(start);
    }
    count
}

/// Where a contiguous slice has its element for iteration 0.
#[derive(Clone, Copy)]
pub struct Anchor {
    address: usize,
    lane_bytes: usize,
}

impl Anchor {
    /// `None` unless the elements are as large as some lane.
    #[inline(always)]
    pub fn new<E>(slice: &[E], start: usize) -> Option<Self> {
        let anchor = Self { address: slice.as_ptr().wrapping_add(start).addr(), lane_bytes: size_of::<E>() };
        if const { matches!(size_of::<E>(), 1 | 2 | 4 | 8) } { Some(anchor) } else { None }
    }

    #[inline(always)]
    pub(super) fn lane_bytes(self) -> usize {
        self.lane_bytes
    }

    /// The iterations from this one to the next whose element is aligned to `period` lanes, a power of two.
    #[inline(always)]
    pub(super) fn lanes_to_boundary(self, iteration: usize, period: usize) -> usize {
        (self.address / self.lane_bytes).wrapping_add(iteration).wrapping_neg() & period.wrapping_sub(1)
    }
}

/// An element for each iteration up to the end of a run.
pub struct Contiguous<R>(pub(super) R);

impl<R: Slice<Item = E>, E> Contiguous<R> {
    inlined! {
        /// `start` is the index in iteration 0.
        pub fn new<B: Backend, const N: usize, Kind: RunKind>(
            step: &Step<B, N, Kind>,
            slice: R,
            start: usize,
        ) -> Option<Self> {
            slice.part(start, step.end()).map(Self)
        }

        /// Where the `N` elements of a step that is not careful start. LLVM sees the loop's condition in the test.
        fn checked_start<B: Backend, const N: usize, Kind: RunKind>(&self, step: &Step<B, N, Kind>) -> usize {
            assert!(step.is_inside() && step.end() <= self.0.len());
            step.iteration()
        }

        pub(super) fn whole<B: Backend, const N: usize, Kind: RunKind>(&self, step: &Step<B, N, Kind>) -> &[E; N] {
            // SAFETY: the step lies within the run, and the run within the slice.
            unsafe { &*self.0.as_ptr().add(self.checked_start(step)).cast() }
        }
    }
}

impl<R: Slice<Item = E>, E: Lane> Contiguous<R> {
    inlined! {
        /// Lanes that are not active hold anything.
        pub fn load<B: Backend, T: Lane, const N: usize, Kind: RunKind>(
            &self,
            step: &Step<B, N, Kind>,
        ) -> Vector<B, T, N> {
            if const { Kind::CAREFUL && E::BYTES >= B::MASKED_LOADS_FROM } {
                // This shares the step's own mask.
                let end = step.end().min(self.0.len());
                Vector::load_masked(step.backend, &self.0[step.iteration().min(end)..end]).retype()
            } else if Kind::CAREFUL {
                Vector::load_first(step.backend, &self.0[step.iteration().min(self.0.len())..]).retype()
            } else {
                Vector::load(step.backend, self.whole(step)).retype()
            }
        }

        /// For a slice that the body also stores to: what each step of a repeating run loads, unless the run starts
        /// among iterations that are done.
        pub fn preload<B: Backend, const N: usize, Kind: RunKind>(
            &self,
            step: &Step<B, N, Kind>,
        ) -> Option<Preloaded<B, E, N>> {
            let mut loaded = Preloaded(None);
            if Kind::REPEATS {
                if step.iteration() < step.reached() || step.unrolled().is_none() {
                    return None;
                }
                let (mut step, steps) = (*step, loaded.0.insert([Vector::zero(step.backend); MAX_UNROLLED_STEPS]));
                while step.is_due() {
                    steps[step.unrolled().unwrap_or(0) % MAX_UNROLLED_STEPS] = self.load(&step);
                    step.advance();
                }
            }
            Some(loaded)
        }

        /// As `load`, for a slice that the body also stores to.
        pub fn load_in_place<B: Backend, T: Lane, const N: usize, Kind: RunKind>(
            &self,
            step: &Step<B, N, Kind>,
            preloaded: &Preloaded<B, E, N>,
        ) -> Vector<B, T, N> {
            if Kind::REPEATS
                && let Some(steps) = &preloaded.0
            {
                return steps[step.unrolled().unwrap_or(0) % MAX_UNROLLED_STEPS].retype();
            }
            self.load(step)
        }

        /// Gathers by the indices that `load` gave as `loaded`, which are quicker to read again from where they are.
        pub fn gather_by<B: Backend, I: Lane, V: Lane, T: Lane, X: Extent, const N: usize, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            loaded: Vector<B, I, N>,
            table: &[V],
            extent: Type<X>,
        ) -> Option<Vector<B, T, N>> {
            let (b, mut spare) = (step.backend, Spare::new());
            if const { E::FLOAT || E::BOOL || E::BYTES == 1 || matches!(X::LEN, Some(..=256)) || !Kind::ALL_LANES && !Kind::CAREFUL } {
                return Indices::new(loaded, step.lanes()).gather(step, table, extent, step.lanes());
            }
            let whole = if Kind::CAREFUL { self.0[step.iteration().min(self.0.len())..].first_chunk() } else { Some(self.whole(step)) };
            let in_place = if let Some(whole) = whole { Stored::new(b, whole, table.len()) } else { None };
            let indices = match in_place {
                Some(indices) => indices,
                None if Kind::CAREFUL => {
                    let active = step.lanes().keep(self.load::<B, E, N, Kind>(step));
                    let Some(active) = active.within(table.len()) else { return step.stop(step.lanes().and(active.out_of_bounds(table.len()))) };
                    active.stored(&mut spare)
                }
                None => return step.stop_at(0),
            };
            Some(indices.gather(b, table).retype())
        }
    }
}

/// The lanes for each step of an unrolled run.
pub struct Preloaded<B, E: Lane, const N: usize>(Option<[Vector<B, E, N>; MAX_UNROLLED_STEPS]>);

impl<E> Contiguous<&mut [E]> {
    inlined! {
        pub(super) fn whole_mut<B: Backend, const N: usize, Kind: RunKind>(&mut self, step: &Step<B, N, Kind>) -> &mut [E; N] {
            let start = self.checked_start(step);
            // SAFETY: the step lies within the run, and the run within the slice.
            unsafe { &mut *self.0.as_mut_ptr().add(start).cast() }
        }

        pub fn store<B: Backend, T: Lane, A: Active<B, N>, const N: usize, Kind: RunKind>(
            &mut self,
            step: &Step<B, N, Kind>,
            lanes: Vector<B, T, N>,
            active: A,
        ) where
            E: Lane,
        {
            let lanes = lanes.retype::<E>();
            if Kind::CAREFUL {
                let start = step.iteration().min(self.0.len());
                return store_first(&mut self.0[start..], lanes, active);
            }
            let target = self.whole_mut(step);
            if A::ALL { lanes.store(target) } else { lanes.store_where(target, active.mask::<E>()) }
        }
    }
}

inlined! {
    /// Stores the active lanes that `target` has room for.
    pub(super) fn store_first<B: Backend, E: Lane, A: Active<B, N>, const N: usize>(
        target: &mut [E],
        lanes: Vector<B, E, N>,
        active: A,
    ) {
        if A::LEADING {
            let count = active.bound().min(target.len());
            lanes.store_first(&mut target[..count]);
        } else {
            lanes.store_first_where(target, active.mask::<E>());
        }
    }
}
