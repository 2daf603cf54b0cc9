//! A run of steps over consecutive iterations, and how a step is given up.

use super::active::{Active, Leading};
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::Vector;
use std::marker::PhantomData;

mod sealed {
    pub trait Sealed {}
}

/// How a run covers its iterations. All but a careful one check the bounds of strided accesses once, and end at the
/// first step that needs care.
pub trait RunKind: sealed::Sealed + Copy {
    const WHOLE: bool = false;
    const REPEATS: bool = false;
    const CAREFUL: bool = false;
    const ALL_LANES: bool = Self::WHOLE || Self::REPEATS;
}

macro_rules! run_kinds {
    ($($(#[$doc:meta])* $Kind:ident $($flag:ident)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $Kind;

        impl sealed::Sealed for $Kind {}
        impl RunKind for $Kind {
            $(const $flag: bool = true;)?
        }
    )*};
}

run_kinds! {
    /// Every step has all its lanes, and starts where the one before it ended.
    Whole WHOLE;
    /// The last step reaches back over finished iterations, whose lanes are inactive. Without mask registers, that
    /// beats a partial load or store, whose length is a mispredicted branch.
    Overlapping;
    /// As `Overlapping`, but the finished iterations run again, for a body in which that changes nothing.
    Repeating REPEATS;
    /// Steps have an explicit length, and check bounds lane by lane. One that would leave the loop or panic is retried
    /// with only the lanes before that one.
    Careful CAREFUL;
}

/// The progress of a run, `N` iterations at a time. In a run that is not careful, a step that is due lies within `end`.
#[derive(Clone, Copy)]
pub struct Step<B, const N: usize, Kind> {
    pub backend: B,
    /// The iteration number of the run's first lane.
    first: usize,
    /// Iterations from `first` on that are done; a multiple of `N` in a whole run.
    done: usize,
    /// Where `done` ends: a multiple of `N` in a whole run, and 0 or at least `N` in one that reaches back.
    end: usize,
    /// For a run that takes a constant number of steps however few it needs, how many are left.
    steps_left: Option<usize>,
    /// The first lane that cannot go on.
    stopped_lane: usize,
    undoing: bool,
    kind: PhantomData<Kind>,
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    const REACHES_BACK: bool = !Kind::WHOLE && !Kind::CAREFUL;

    inlined! {
        /// A run over iterations `from..to`, or over as many of them as it can take in `steps`.
        pub(super) fn new(backend: B, from: usize, to: usize, steps: Option<usize>) -> Self {
            let first = if Self::REACHES_BACK { from.min(to.saturating_sub(N)) } else { from };
            let (done, end, steps_left) = (from - first, Self::fitted(to - first), steps);
            Self { backend, first, done, end, steps_left, stopped_lane: 0, undoing: false, kind: PhantomData }
        }

        /// How many of these iterations the run can take.
        pub(super) fn fitted(iterations: usize) -> usize {
            if Kind::WHOLE {
                iterations / N * N
            } else if Self::REACHES_BACK && iterations < N {
                0
            } else {
                iterations
            }
        }

        /// Keeps the run within this many iterations of its first.
        pub(super) fn limit(&mut self, iterations: usize) {
            // A branch, so that the run's exit, which is often mispredicted, need not wait for the slices' lengths.
            if iterations < self.end {
                cold();
                self.end = Self::fitted(iterations);
            }
        }

        pub(super) fn end(&self) -> usize {
            self.end
        }

        pub(super) fn first(&self) -> usize {
            self.first
        }

        /// The number of the first iteration that is not done.
        pub(super) fn reached(&self) -> usize {
            self.first + self.done
        }

        /// The first lane's iteration, counted from `first`.
        pub(super) fn position(&self) -> usize {
            if Self::REACHES_BACK && self.end.wrapping_sub(N) < self.done { self.end - N } else { self.done }
        }

        /// The iteration number of the first lane.
        pub fn iteration(&self) -> usize {
            self.first.wrapping_add(self.position())
        }

        /// Whether the step has iterations within the run.
        pub(super) fn is_inside(&self) -> bool {
            if Self::REACHES_BACK { self.end != 0 } else { self.done < self.end }
        }

        pub fn is_due(&self) -> bool {
            match self.steps_left {
                Some(steps) if Self::REACHES_BACK => steps != 0 && self.end != 0,
                _ => self.done < self.end,
            }
        }

        pub fn lanes(&self) -> Leading<B, N, Kind> {
            let len = if Kind::CAREFUL { N.min(self.end.wrapping_sub(self.done)) } else { N };
            let skipped = if Kind::ALL_LANES { 0 } else { self.done.wrapping_sub(self.position()) };
            Leading { backend: self.backend, skipped, len, kind: PhantomData }
        }

        pub fn advance(&mut self) {
            self.done = self.position().wrapping_add(self.lanes().len);
            if Self::REACHES_BACK && let Some(steps) = &mut self.steps_left {
                *steps = steps.wrapping_sub(1);
            }
        }

        /// Gives up the step. The `None` is for the caller to pass on.
        pub fn stop_at<R>(&mut self, lane: usize) -> Option<R> {
            cold();
            self.stopped_lane = lane;
            None
        }

        pub fn stopped_lane(&self) -> usize {
            self.stopped_lane
        }

        /// Gives up the step at the first of these lanes.
        pub fn stop<R>(&mut self, lanes: impl Active<B, N>) -> Option<R> {
            self.stop_at(if Kind::CAREFUL { lanes.bits().trailing_zeros() as usize } else { 0 })
        }

        /// Gives up the step if there are any such lanes.
        pub fn leave(&mut self, lanes: impl Active<B, N>) -> Option<()> {
            if lanes.any() { self.stop(lanes) } else { Some(()) }
        }

        /// As `leave`, for a body that does nothing else, so that the iterations before those lanes are done.
        pub fn end_search(&mut self, lanes: impl Active<B, N>) -> Option<()> {
            if Self::REACHES_BACK && lanes.any() {
                self.done = self.position().wrapping_add(lanes.bits().trailing_zeros() as usize);
                return None;
            }
            self.leave(lanes)
        }

        /// Gives up the step if an active lane has its bit set.
        pub(super) fn stop_in(&mut self, bits: u64, active: impl Active<B, N>) -> Option<()> {
            match if bits == 0 { 0 } else { bits & active.bits() } {
                0 => Some(()),
                bits => self.stop_at(bits.trailing_zeros() as usize),
            }
        }

        /// After a step was given up: whether the run goes on.
        pub fn retry(&mut self) -> bool {
            if Kind::CAREFUL {
                self.end = self.done + self.stopped_lane.min(self.lanes().len.saturating_sub(1));
            }
            Kind::CAREFUL
        }

        /// As `retry`, for a step that has already made updates. It is first run again, to the same point, with
        /// those updates negated.
        pub fn undo_and_retry(&mut self) -> bool {
            self.undoing = !self.undoing;
            self.undoing || self.retry()
        }

        pub fn undoable<T: Lane>(&self, addend: Vector<B, T, N>) -> Vector<B, T, N> {
            if self.undoing { -addend } else { addend }
        }

        /// Passes on the outcome of an elemental call, which had a copy of this step.
        pub fn called<R>(&mut self, outcome: Result<R, usize>) -> Option<R> {
            match outcome {
                Ok(result) => Some(result),
                Err(lane) => self.stop_at(lane),
            }
        }

        /// What all lanes refer to, or `unused` if it is missing and no lane is active.
        pub fn found<'a, T: ?Sized>(
            &mut self,
            found: Option<&'a T>,
            active: impl Active<B, N>,
            unused: &'a T,
        ) -> Option<&'a T> {
            match found {
                Some(_) => found,
                None if active.any() => self.stop(active),
                None => Some(unused),
            }
        }

        pub fn load_one<E: Lane, T: Lane>(&mut self, element: Option<&E>, active: impl Active<B, N>) -> Option<T> {
            let unused = E::default();
            let Some(element) = self.found(element, active, &unused) else { return None };
            Some(T::from_raw(element.to_raw()))
        }

        /// Calls `visit` with the number of each lane, in order.
        pub fn for_each(&self, lanes: impl Active<B, N>, mut visit: impl FnMut(usize)) {
            let mut bits = lanes.bits();
            while bits != 0 {
                visit(bits.trailing_zeros() as usize % N);
                bits &= bits - 1;
            }
        }
    }
}

/// Tells LLVM that the calling path is rare.
#[cold]
#[inline]
pub(super) fn cold() {}
