//! A run of steps over consecutive iterations, and the lanes that are active in one.

use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};

/// The progress of a run, `N` iterations at a time. There are three kinds of run:
///
/// - In a `WHOLE` run, every step has all its lanes.
/// - In an *overlapping* run, the last step reaches back over finished iterations, whose lanes are inactive. Without
///   mask registers, that beats a partial load or store, whose length is a mispredicted branch.
/// - A *careful* run has an explicit length, and checks bounds lane by lane. It retries a step that would leave the
///   loop or panic with only the lanes before that one.
///
/// The first two check the bounds of contiguous accesses once, and end at any step that needs care.
#[derive(Clone, Copy)]
pub struct Step<B, const N: usize, const WHOLE: bool> {
    pub backend: B,
    /// The iteration number of the run's first lane.
    first: usize,
    /// Iterations from `first` on that are done; a multiple of `N` in a whole run.
    done: usize,
    /// Where `done` ends: a multiple of `N` in a whole run, and 0 or at least `N` in an overlapping one.
    end: usize,
    /// The first lane that cannot go on.
    stopped_lane: usize,
    undoing: bool,
    /// A constant once the run is inlined.
    overlaps: bool,
}

impl<B: Backend, const N: usize, const WHOLE: bool> Step<B, N, WHOLE> {
    inlined! {
        /// A run over iterations `from..to`. It overlaps only if asked to, and `to` is at least `N`.
        pub(super) fn new(backend: B, from: usize, to: usize, overlaps: bool) -> Self {
            let overlaps = overlaps && !WHOLE && to >= N;
            let first = if overlaps { from.min(to - N) } else { from };
            let end = if WHOLE { (to - first) / N * N } else { to - first };
            Self { backend, first, done: from - first, end, stopped_lane: 0, undoing: false, overlaps }
        }

        pub(super) fn is_careful(&self) -> bool {
            !WHOLE && !self.overlaps
        }

        /// Keeps a run that is not careful within this many iterations of its first.
        pub(super) fn limit(&mut self, iterations: usize) {
            // A branch, so that the run's exit, which is often mispredicted, need not wait for the slices' lengths.
            if !self.is_careful() && iterations < self.end {
                cold();
                self.end = if WHOLE { iterations / N * N } else { 0 };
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
            if !WHOLE && self.overlaps { self.done.min(self.end.wrapping_sub(N)) } else { self.done }
        }

        /// The iteration number of the first lane.
        pub fn iteration(&self) -> usize {
            self.first.wrapping_add(self.position())
        }

        pub fn is_due(&self) -> bool {
            self.done < self.end
        }

        pub fn lanes(&self) -> Leading<B, N, WHOLE> {
            let len = if self.is_careful() { N.min(self.end.wrapping_sub(self.done)) } else { N };
            Leading { backend: self.backend, skipped: self.done.wrapping_sub(self.position()), len }
        }

        pub fn advance(&mut self) {
            self.done = self.position().wrapping_add(self.lanes().len);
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
            self.stop_at(if !WHOLE && self.is_careful() { lanes.bits().trailing_zeros() as usize } else { 0 })
        }

        /// Gives up the step if there are any such lanes.
        pub fn leave(&mut self, lanes: impl Active<B, N>) -> Option<()> {
            if lanes.any() { self.stop(lanes) } else { Some(()) }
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
            if self.is_careful() {
                self.end = self.done + self.stopped_lane.min(self.lanes().len.saturating_sub(1));
            }
            self.is_careful()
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

        /// `start` plus each lane's iteration number.
        pub fn counter<T: Lane>(&self, start: T) -> Vector<B, T, N> {
            Vector::splat(self.backend, start.lane_add(self.iteration().lane_cast())) + Vector::iota(self.backend)
        }

        /// `first`, `first + stride` and so on.
        fn ramp<T: Lane>(&self, first: T, stride: T) -> Vector<B, T, N> {
            Vector::splat(self.backend, first) + Vector::iota(self.backend) * Vector::splat(self.backend, stride)
        }

        /// `ramp(first, stride) as U`, for an integer `T`, without going through lanes of `T` where that is exact.
        pub fn ramp_as<T: Lane, U: Lane>(&self, first: T, stride: i32) -> Vector<B, U, N> {
            if const { !U::FLOAT && U::BYTES <= T::BYTES } {
                return self.ramp(first.lane_cast(), stride.lane_cast());
            }
            if const { U::FLOAT && T::BYTES == 8 } {
                // Lane numbers and strides are small, so from here every lane fits in `i32`.
                let small = (1 << 30) - (stride.unsigned_abs() as u64 * N as u64).min(1 << 30);
                let start = if stride < 0 && !T::SIGNED { (1 << 30) - small } else { 0 };
                if first.to_raw().wrapping_sub(start) < small {
                    return self.ramp(first.lane_cast::<i32>(), stride).cast();
                }
                cold();
            }
            self.ramp(first, stride.lane_cast()).cast()
        }

        /// The lanes in which the integer `first + lane`, which wraps, is below `bound`, or with `OR_EQUAL` at most
        /// that. It takes one comparison of narrow lanes, however wide `T` is. `N` is at most 64.
        pub fn ramp_below<T: Lane, M: Lane, const OR_EQUAL: bool>(&self, first: T, bound: T) -> Mask<B, M, N> {
            if T::RAW_MAX.wrapping_sub(first.to_raw()) < N as u64 {
                cold();
                return Mask::from_bits(self.backend, wrapping_ramp_below(first, bound, OR_EQUAL));
            }
            let distance = bound.to_raw().wrapping_sub(first.to_raw()).min(N as u64) as usize;
            Mask::first(self.backend, if first <= bound { distance + OR_EQUAL as usize } else { 0 })
        }

        /// Gives up the step unless each active lane of `ramp(first, stride)` survives a trip through `T`: then an
        /// index that was computed in `T` is that ramp.
        pub fn expect_exact<T: Lane>(&mut self, first: usize, stride: usize, active: impl Active<B, N>) -> Option<()> {
            let exact = |index: usize| index.lane_cast::<T>().lane_cast::<usize>() == index;
            if exact(first) & exact(first.wrapping_add(stride.wrapping_mul(N - 1))) {
                return Some(());
            }
            let mut bits = if WHOLE || !self.is_careful() { return self.stop_at(0) } else { active.bits() };
            while bits != 0 {
                let lane = bits.trailing_zeros() as usize;
                if !exact(first.wrapping_add(stride.wrapping_mul(lane))) {
                    return self.stop_at(lane);
                }
                bits &= bits - 1;
            }
            Some(())
        }
    }
}

#[inline(never)]
fn wrapping_ramp_below<T: Lane>(first: T, bound: T, or_equal: bool) -> u64 {
    (0..64).fold(0, |bits, lane| {
        let value = first.lane_add(T::from_raw(lane));
        bits | ((value < bound || or_equal && value == bound) as u64) << lane
    })
}

/// Tells LLVM that the calling path is rare.
#[cold]
#[inline]
pub(super) fn cold() {}

/// The lanes that an operation applies to. When they are statically all of them, masking costs nothing.
pub trait Active<B: Backend, const N: usize>: Copy {
    const ALL: bool = false;

    fn mask<T: Lane>(self) -> Mask<B, T, N>;
    /// Only for `N` up to 64.
    fn bits(self) -> u64;
    fn any(self) -> bool;

    #[inline(always)]
    fn count(self) -> usize {
        self.bits().count_ones() as usize
    }

    /// How many, if they are known to be the first ones.
    #[inline(always)]
    fn leading(self) -> Option<usize> {
        None
    }

    inlined! {
        fn and<T: Lane>(self, mask: Mask<B, T, N>) -> Mask<B, T, N> {
            if Self::ALL { mask } else { self.mask::<T>() & mask }
        }

        fn select<T: Lane>(self, then: Vector<B, T, N>, otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
            if Self::ALL { then } else { self.mask::<T>().select(then, otherwise) }
        }

        /// Zeroes the other lanes.
        fn keep<T: Lane>(self, value: Vector<B, T, N>) -> Vector<B, T, N> {
            if Self::ALL { value } else { self.mask::<T>().keep(value) }
        }
    }
}

/// The lanes of a step.
#[derive(Clone, Copy)]
pub struct Leading<B, const N: usize, const WHOLE: bool> {
    backend: B,
    /// Lanes `skipped..len` are active.
    skipped: usize,
    len: usize,
}

impl<B: Backend, const N: usize, const WHOLE: bool> Active<B, N> for Leading<B, N, WHOLE> {
    const ALL: bool = WHOLE;

    inlined! {
        fn mask<T: Lane>(self) -> Mask<B, T, N> {
            if WHOLE {
                Mask::splat(self.backend, true)
            } else if B::MASK_REGISTERS {
                Mask::first(self.backend, self.len)
            } else {
                let lanes = Vector::<B, T::Signed, N>::iota(self.backend);
                let after_skipped = lanes.like_raw((self.skipped as u64).wrapping_sub(1)).simd_lt(lanes);
                (after_skipped & lanes.simd_lt(lanes.like_raw(self.len as u64))).resize()
            }
        }

        fn bits(self) -> u64 {
            let leading = u64::MAX >> (64usize.wrapping_sub(self.len) % 64);
            if WHOLE { Mask::<B, u8, N>::ALL_BITS } else { leading & u64::MAX << (self.skipped % 64) }
        }

        fn any(self) -> bool {
            true
        }

        fn leading(self) -> Option<usize> {
            if self.skipped == 0 { Some(self.len) } else { None }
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

        fn any(self) -> bool {
            Mask::any(self)
        }

        fn count(self) -> usize {
            Mask::count(self)
        }
    }
}
