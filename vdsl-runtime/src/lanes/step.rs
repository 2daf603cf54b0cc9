//! A run of steps over consecutive iterations, and how a step is given up.

use super::active::{Active, Leading};
use super::plan::PATIENCE;
use super::way::At;
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};
use core::marker::PhantomData;

mod sealed {
    pub trait Sealed {}
}

/// How a run covers its iterations. All but a careful one end at the first step that needs care.
pub trait RunKind: sealed::Sealed + Copy {
    const WHOLE: bool = false;
    const REPEATS: bool = false;
    const CAREFUL: bool = false;
    const SHORT: bool = false;
    const ALL_LANES: bool = Self::WHOLE || Self::REPEATS;
    const REACHES_BACK: bool = !Self::WHOLE && !Self::CAREFUL;
}

macro_rules! run_kinds {
    ($($(#[$doc:meta])* $Kind:ident $($flag:ident)*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $Kind;

        impl sealed::Sealed for $Kind {}
        impl RunKind for $Kind {
            $(const $flag: bool = true;)*
        }
    )*};
}

run_kinds! {
    /// Every step has all its lanes, and starts where the one before it ended.
    Whole WHOLE;
    /// The last step reaches back over finished iterations, whose lanes are inactive. That beats a partial load or
    /// store with no mask register, whose length is a mispredicted branch.
    Overlapping;
    /// As `Overlapping`, but the finished iterations run again, for a body in which that changes nothing.
    Repeating REPEATS;
    /// Steps have an explicit length, and check bounds lane by lane. One that would leave the loop or panic is retried
    /// with only the lanes before that one.
    Careful CAREFUL;
    /// As `Careful`, for all of a loop that takes only a few steps. It is unrolled, and retries no step.
    Short CAREFUL SHORT;
}

/// The result of an elemental call, or else the lane at which it gave up the step. In a `Result` the two would share
/// their bytes, and LLVM would keep the vector in pieces.
pub type Called<R> = (Option<R>, usize);

/// The most steps that an unrolled run takes.
pub(super) const MAX_UNROLLED_STEPS: usize = 8;

/// The steps of a run that LLVM is meant to unroll.
#[derive(Clone, Copy)]
pub(super) struct Unrolled {
    pub most: usize,
    /// Bit `k` says that the run tests for its end after `k` steps. One that reaches back may take spare steps, which cost
    /// less than an exit that is mispredicted.
    pub exits: u8,
}

/// The progress of a run, `N` iterations at a time.
#[derive(Clone, Copy)]
pub struct Step<B, const N: usize, Kind> {
    pub backend: B,
    /// The first iteration that is not done, or beyond `end` if all are.
    next: usize,
    /// A multiple of `N` from `next` in a whole run, and at least `N` in one that reaches back.
    end: usize,
    unrolled: Option<Unrolled>,
    taken: usize,
    /// The first lane that cannot go on.
    stopped_lane: usize,
    undoing: bool,
    /// Whether even the first lane may be in an inner loop that the plain loop does not reach.
    runs_ahead: bool,
    kind: PhantomData<Kind>,
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// A run over iterations `from..to`, or over those of them that fill whole steps.
        pub(super) fn new(backend: B, from: usize, to: usize, unrolled: Option<Unrolled>) -> Option<Self> {
            if Kind::REACHES_BACK && to < N {
                return None;
            }
            let end = if Kind::WHOLE { from + to.saturating_sub(from) / N * N } else { to };
            Some(Self { backend, next: from, end, unrolled, taken: 0, stopped_lane: 0, undoing: false, runs_ahead: false, kind: PhantomData })
        }

        /// Ends the run after at most this many more steps, and at least one.
        pub(super) fn limit(&mut self, steps: usize) {
            self.end = self.end.min(self.next.saturating_add(steps.max(1).saturating_mul(N)));
        }

        pub(super) fn end(&self) -> usize {
            self.end
        }

        /// The number of the first iteration that is not done. That of an unrolled run may be beyond its end.
        pub(super) fn reached(&self) -> usize {
            if Kind::WHOLE || self.unrolled.is_some() { self.next } else { self.next.min(self.end) }
        }

        /// For an unrolled run, how many steps it has taken.
        pub(super) fn unrolled(&self) -> Option<usize> {
            if self.unrolled.is_some() { Some(self.taken) } else { None }
        }

        /// The iteration number of the first lane.
        pub fn iteration(&self) -> usize {
            if Kind::REACHES_BACK { self.next.min(self.end - N) } else { self.next }
        }

        /// Whether all `N` lanes are iterations below `end`, in a run that is not careful.
        pub(super) fn is_inside(&self) -> bool {
            Kind::REACHES_BACK || Kind::WHOLE && self.next < self.end
        }

        pub fn is_due(&self) -> bool {
            match self.unrolled {
                Some(Unrolled { most, exits }) => self.taken < most && (self.next < self.end || !Kind::CAREFUL && exits >> (self.taken % 8) & 1 == 0),
                None => self.next < self.end,
            }
        }

        pub fn lanes(&self) -> Leading<B, N, Kind> {
            let len = if Kind::CAREFUL { self.end.wrapping_sub(self.next) } else { N };
            let skipped = if const { Kind::REACHES_BACK && !Kind::REPEATS } { self.next - self.iteration() } else { 0 };
            // The first term is the same in all steps of an unrolled run, and the second is a constant in each.
            let passed = self.unrolled().map(|taken| taken.wrapping_mul(N));
            let edge = passed.map_or([skipped, 0], |passed| [self.next.wrapping_sub(passed).wrapping_sub(self.end - N), passed]);
            Leading { backend: self.backend, skipped, edge, len, kind: PhantomData }
        }

        pub fn advance(&mut self) {
            // A whole run's position must not wrap round to before its end.
            if Kind::WHOLE && self.next >= self.end {
                return;
            }
            (self.next, self.taken) = (self.next.wrapping_add(N), self.taken.wrapping_add(1));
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
            if lanes.any() {
                (self.next, self.stopped_lane) = (self.iteration().wrapping_add(lanes.first()), 0);
                return None;
            }
            Some(())
        }

        /// For a body that runs an inner loop before a test that comes first in the text.
        pub fn run_ahead(&mut self) {
            self.runs_ahead = true;
        }

        /// Counts a trip of an inner loop. The plain loop may leave before it gets to these lanes, in which the inner
        /// loop might never end. So every so often, this gives up the step unless its first lane is among them.
        pub fn wait(&mut self, trips: &mut u32, lanes: impl Active<B, N>) -> Option<()> {
            *trips = trips.wrapping_add(1);
            if !trips.is_multiple_of(PATIENCE) {
                return Some(());
            }
            cold();
            let first = Mask::<B, u8, N>::first(self.backend, self.lanes().skipped + 1);
            if lanes.and(first).any() && !self.runs_ahead { Some(()) } else { self.leave(lanes) }
        }

        /// Gives up the step if an active lane has its bit set.
        pub(super) fn stop_in(&mut self, bits: u64, active: impl Active<B, N>) -> Option<()> {
            match if bits == 0 { 0 } else { bits & active.bits() } {
                0 => Some(()),
                bits => self.stop_at(bits.trailing_zeros() as usize),
            }
        }

        /// See [`crate::end_block`].
        pub fn end_block(&self) {
            inlined_if_optimized!(crate::end_block, &mut false)
        }

        /// After a step was given up: whether the run goes on.
        pub fn retry(&mut self) -> bool {
            let retries = Kind::CAREFUL && !Kind::SHORT;
            if retries {
                self.end = self.next + self.stopped_lane.min(self.lanes().count().saturating_sub(1));
            }
            retries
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

        pub fn load_one<E: Lane, T: Lane>(&mut self, element: Option<At<E>>, active: impl Active<B, N>) -> Option<T> {
            match element {
                Some(element) => Some(T::from_raw(element.read().to_raw())),
                None if active.any() => self.stop(active),
                None => Some(T::default()),
            }
        }
    }
}
