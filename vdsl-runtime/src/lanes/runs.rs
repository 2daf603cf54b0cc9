//! Takes a loop through the runs of its plan.

use super::driver::Body;
use super::plan::{ALIGNED_FROM, ALWAYS_STEPS, LONGEST_HEAD, NEAR, Plan, ShortRun};
use super::shape::traits::*;
use super::step::{Careful, Overlapping, Repeating, RunKind, Short, Step, Unrolled, Whole};
use crate::backend::Backend;
use crate::cold;
use core::marker::PhantomData;
use core::ops::ControlFlow::{self, Break, Continue};

/// Runs iterations `from..to`, in at most so many unrolled steps or in a loop, as far as it can. Returns how far that is.
type Run<B, L> = fn(B, &mut L, usize, usize, Option<Unrolled>) -> usize;

/// Turns a computed lane count into a const generic. Only the function that the constant ends up with is compiled.
const fn with_lanes<B: Backend, L: Body, Kind: RunKind, const HALVES: bool>(
    lanes: usize,
    is_planned: bool,
) -> Run<B, L> {
    match lanes {
        _ if !is_planned => |_, _, from, _, _| from,
        2 => run_steps::<B, L, 2, Kind, HALVES>,
        4 => run_steps::<B, L, 4, Kind, HALVES>,
        6 => run_steps::<B, L, 6, Kind, HALVES>,
        8 => run_steps::<B, L, 8, Kind, HALVES>,
        12 => run_steps::<B, L, 12, Kind, HALVES>,
        16 => run_steps::<B, L, 16, Kind, HALVES>,
        24 => run_steps::<B, L, 24, Kind, HALVES>,
        32 => run_steps::<B, L, 32, Kind, HALVES>,
        48 => run_steps::<B, L, 48, Kind, HALVES>,
        64 => run_steps::<B, L, 64, Kind, HALVES>,
        _ => run_steps::<B, L, 128, Kind, HALVES>,
    }
}

/// With `HALVES`, it takes half of a 64-byte register. That is enough for a few steps, and leaves the CPU a third unit.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn run_steps<B: Backend, L: Body, const N: usize, Kind: RunKind, const HALVES: bool>(
    b: B,
    body: &mut L,
    from: usize,
    to: usize,
    steps: Option<Unrolled>,
) -> usize {
    first_that_suits!(
        (b, body, from, to, steps),
        if B::BYTES == 64 && HALVES => run_on_halves::<B, L, N, Kind>,
        else run_on::<B, L, N, Kind>
    )
}

inlined! {
    fn run_on_halves<B: Backend, L: Body, const N: usize, Kind: RunKind>(b: B, body: &mut L, from: usize, to: usize, steps: Option<Unrolled>) -> usize {
        run_on::<_, L, N, Kind>(b.half(), body, from, to, steps)
    }

    fn run_on<B: Backend, L: Body, const N: usize, Kind: RunKind>(b: B, body: &mut L, from: usize, to: usize, steps: Option<Unrolled>) -> usize {
        let Some(mut step) = Step::<B, N, Kind>::new(b, from, to, steps) else { return from };
        body.run(&mut step);
        step.reached()
    }
}

/// The runs of a loop on one back end. Those that its plan does not have are never compiled.
pub(super) struct Runs<B, L>(PhantomData<(B, L)>);

impl<B: Backend, L: Body> Runs<B, L> {
    const PLAN: Plan = L::SHAPE.plan::<B>();
    const WHOLE: Run<B, L> = with_lanes::<B, L, Whole, false>(Self::PLAN.whole_lanes, Self::PLAN.has_whole_steps);
    const CAREFUL: Run<B, L> =
        with_lanes::<B, L, Careful, false>(Self::PLAN.partial_lanes, Self::PLAN.careful_from.is_some());
    const TAIL: Run<B, L> = match Self::PLAN.repeats {
        true => with_lanes::<B, L, Repeating, true>(Self::PLAN.partial_lanes, true),
        false => with_lanes::<B, L, Overlapping, true>(Self::PLAN.partial_lanes, Self::PLAN.reaches_back),
    };
    const VERY_SHORT: Run<B, L> = Self::short_run(Self::PLAN.short_runs[0]);
    const SHORT: Run<B, L> = Self::short_run(Self::PLAN.short_runs[1]);
    /// The fewest iterations that a run may leave for the tail, unless it leaves none.
    const LEAST_TAIL: usize = if Self::PLAN.repeats && L::SHAPE.has(IN_PLACE) { Self::PLAN.partial_lanes } else { 0 };

    /// The most iterations that one tail run takes.
    const ROUND: usize = match Self::PLAN.tail_steps {
        Some(steps) => steps.most * Self::PLAN.partial_lanes,
        None => usize::MAX,
    };
    const HAS_HEAD: bool = Self::PLAN.aligns && !L::SHAPE.has(SEARCHES);
    /// Whether a tail may end before the loop does, though no iteration leaves.
    const ALTERNATES: bool = L::SHAPE.has(EDGES) || Self::ROUND < Self::PLAN.whole_lanes + Self::LEAST_TAIL - 1;

    const fn short_run(run: Option<ShortRun>) -> Run<B, L> {
        match run {
            None => with_lanes::<B, L, Short, false>(0, false),
            Some(run) if Self::PLAN.repeats => with_lanes::<B, L, Repeating, true>(run.lanes, true),
            Some(run) if Self::PLAN.reaches_back => with_lanes::<B, L, Overlapping, true>(run.lanes, true),
            Some(run) if run.lanes * L::SHAPE.widest <= 32 => with_lanes::<B, L, Short, true>(run.lanes, true),
            Some(run) => with_lanes::<B, L, Short, false>(run.lanes, true),
        }
    }

    /// Runs iterations `done..count` as far as it can. Returns how far that is.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub(super) fn all(b: B, body: &mut L, mut done: usize, count: usize) -> usize {
        if const { Self::PLAN.is_serial && !ALWAYS_STEPS } {
            return done;
        }
        if const { Self::PLAN.short_runs[1].is_some() } && done == 0 {
            match Self::short_loop(b, body, count) {
                Continue(reached) => done = reached,
                Break(reached) => return reached,
            }
        }
        let count = body.reach(count);
        if count <= done || count < Self::PLAN.shortest && !ALWAYS_STEPS {
            return done;
        }
        if const { !Self::PLAN.has_whole_steps } {
            loop {
                let from = done;
                done = Self::CAREFUL(b, body, from, count, None);
                if const { !L::SHAPE.has(PAUSES) } || done == from || done == count {
                    return done;
                }
            }
        }
        // Where there is a head, it takes a short loop too, with less set-up than the tail.
        let head = match () {
            () if const { !Self::HAS_HEAD } => None,
            () if count - done <= Self::PLAN.longest_tail => Some(count),
            () => Self::head(body, done, count),
        };
        if const { Self::HAS_HEAD }
            && let Some(end) = head
        {
            done = match const { Self::PLAN.reaches_back } {
                true => Self::TAIL(b, body, done, end, Self::PLAN.tail_steps).min(end),
                false => Self::CAREFUL(b, body, done, end, None),
            };
            if done == count || done < end && const { !Self::PLAN.reaches_back || Self::PLAN.careful_from.is_none() } {
                return done;
            }
        }
        loop {
            let mut end = count;
            if count - done > Self::PLAN.longest_tail {
                (done, end) = Self::whole_steps(b, body, done, count);
                if done >= end {
                    return done;
                }
            }
            match Self::tail(b, body, done, end, count) {
                Continue(reached) if Self::ALTERNATES && reached < count => done = reached,
                Continue(reached) | Break(reached) => return reached,
            }
        }
    }

    /// Takes all of a loop that is short enough. Returns how far it got, and whether other runs may go on.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn short_loop(b: B, body: &mut L, count: usize) -> ControlFlow<usize, usize> {
        let [very_short, Some(short)] = Self::PLAN.short_runs else { return Continue(0) };
        if count > short.longest() {
            return Continue(0);
        }
        if const { Self::PLAN.careful_from.is_none() } && count < very_short.unwrap_or(short).lanes {
            return Break(0);
        }
        let done = match very_short {
            Some(run) if count.wrapping_sub(1) < run.longest() => {
                match Self::VERY_SHORT(b, body, 0, count, Some(run.steps)) {
                    done if done >= count || run.steps.most == 1 && done != 0 => return Break(count),
                    done => done,
                }
            }
            _ => match Self::SHORT(b, body, 0, count, Some(short.steps)) {
                done if done >= count => return Break(count),
                done => done,
            },
        };
        cold();
        // It may have met the end or an edge of a slice, or be far from the lane that leaves.
        let is_near = L::SHAPE.has(SEARCHES) || short.lanes <= NEAR;
        if done == 0 || !is_near || Self::PLAN.reaches_back && L::SHAPE.has(EDGES) {
            Continue(done)
        } else {
            Break(done)
        }
    }

    /// A search often ends at once, so it is aligned only after a whole step from `done`, by repeating this much of that.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn overlap(body: &L, done: usize, count: usize) -> usize {
        match body.anchor() {
            Some(anchor) if const { Self::PLAN.aligns && L::SHAPE.has(SEARCHES) } => {
                let period = (B::BYTES / anchor.lane_bytes()).min(Self::PLAN.whole_lanes);
                let is_long = count - done > LONGEST_HEAD.max(ALIGNED_FROM / anchor.lane_bytes());
                if is_long { anchor.lanes_to_boundary(done, period).wrapping_neg() % period } else { 0 }
            }
            _ => 0,
        }
    }

    /// Where the head ends that a long loop starts with at `done`, after which the anchor is aligned.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn head(body: &L, done: usize, count: usize) -> Option<usize> {
        let (anchor, lanes) = (body.anchor()?, Self::PLAN.partial_lanes);
        let period = (B::BYTES / anchor.lane_bytes()).min(4 * lanes);
        let ahead = anchor.lanes_to_boundary(done, period);
        if count - done <= LONGEST_HEAD.max(ALIGNED_FROM / anchor.lane_bytes()) || ahead == 0 {
            None
        } else if const { Self::PLAN.reaches_back } {
            // A whole number of periods more, so that there is no need to reach back before `done`.
            Some(done + (lanes + ahead.wrapping_sub(lanes) % period).min(Self::ROUND))
        } else {
            Some(done + ahead)
        }
    }

    /// Takes the whole steps from `done` on. Returns how far they got, and where the tail that follows ends.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn whole_steps(b: B, body: &mut L, mut done: usize, count: usize) -> (usize, usize) {
        let (lanes, mut back) = (Self::PLAN.whole_lanes, Self::overlap(body, done, count));
        let last = if (count - done).is_multiple_of(lanes) { count } else { count - Self::LEAST_TAIL };
        loop {
            let (from, to) = (done, if back != 0 { done + lanes } else { last });
            done = Self::WHOLE(b, body, from, to, None);
            if back != 0 && done == to {
                done -= core::mem::take(&mut back);
            } else if const { L::SHAPE.has(SEARCHES) } && to - done >= lanes - (done - from) % lanes {
                // A search that stops has found the iteration that leaves.
                return (done, done);
            } else if const { !L::SHAPE.has(PAUSES) } || done == from || last - done < lanes {
                break;
            }
        }
        // After a step that stopped, the tail gets closer to the lane that leaves, or past the edge of a slice.
        // Whole steps then go on at a multiple of their lanes, which keeps the slices' alignment.
        let most = if const { L::SHAPE.has(EDGES) } { lanes.min(Self::ROUND) } else { Self::ROUND };
        (done, if count - done > most { (done + most).min(count - Self::LEAST_TAIL) } else { count })
    }

    /// Takes a tail, from `done` towards `end`. Returns how far it got, and whether other runs may go on.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn tail(b: B, body: &mut L, mut done: usize, mut end: usize, count: usize) -> ControlFlow<usize, usize> {
        if const { Self::PLAN.reaches_back } {
            done = Self::TAIL(b, body, done, end, Self::PLAN.tail_steps).min(end);
            if done == end || const { Self::PLAN.careful_from.is_none() } {
                return if done < end { Break(done) } else { Continue(done) };
            }
            if Some(count - done) < const { Self::PLAN.careful_from } {
                return Break(done);
            }
            cold();
            if const { L::SHAPE.has(EDGES) } && end == count {
                end = end.min(done + Self::PLAN.partial_lanes);
            }
        }
        done = Self::CAREFUL(b, body, done, end, None);
        if done < end { Break(done) } else { Continue(done) }
    }
}
