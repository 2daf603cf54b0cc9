//! Takes a loop through the runs of its plan, and hands what is left to its scalar form.

use super::contiguous::Anchor;
use super::explain::Explainer;
use super::plan::{ALIGNED_FROM, ALWAYS_STEPS, LONGEST_HEAD, Plan};
use super::shape::{Shape, traits::*};
use super::step::{Careful, Overlapping, Repeating, RunKind, Step, Whole};
use crate::backend::Backend;
use crate::cold;
use crate::target::{OnBackend, Token};
use core::marker::PhantomData;

/// The vector form of a lane loop.
pub trait Body {
    const SHAPE: Shape;

    /// `count`, or less if a later iteration would be beyond the end of a contiguous slice.
    fn reach(&self, count: usize) -> usize;

    /// The contiguous slice that gains most from being aligned: one that is stored to, if there is any.
    #[inline(always)]
    fn anchor(&self) -> Option<Anchor> {
        None
    }

    /// With `explain`, notes each access. A loop has no arguments, and so no strides.
    fn explain<B: Backend>(_explainer: &mut Explainer<B>, _strides: [Option<i64>; 8]) {}

    /// Takes steps until the run is done or gives up.
    fn run<B: Backend, const N: usize, Kind: RunKind>(&mut self, step: &mut Step<B, N, Kind>);
}

/// Runs iterations `from..to`, in a constant number of steps or not, as far as it can. Returns how far that is.
type Run<B, L> = fn(B, &mut L, usize, usize, Option<usize>) -> usize;

/// Turns a computed lane count into a const generic. Only the function that the constant ends up with is compiled.
const fn with_lanes<B: Backend, L: Body, Kind: RunKind>(lanes: usize, is_planned: bool) -> Run<B, L> {
    match lanes {
        _ if !is_planned => |_, _, from, _, _| from,
        2 => run_steps::<B, L, 2, Kind>,
        4 => run_steps::<B, L, 4, Kind>,
        6 => run_steps::<B, L, 6, Kind>,
        8 => run_steps::<B, L, 8, Kind>,
        12 => run_steps::<B, L, 12, Kind>,
        16 => run_steps::<B, L, 16, Kind>,
        24 => run_steps::<B, L, 24, Kind>,
        32 => run_steps::<B, L, 32, Kind>,
        48 => run_steps::<B, L, 48, Kind>,
        64 => run_steps::<B, L, 64, Kind>,
        _ => run_steps::<B, L, 128, Kind>,
    }
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
fn run_steps<B: Backend, L: Body, const N: usize, Kind: RunKind>(
    b: B,
    body: &mut L,
    from: usize,
    to: usize,
    steps: Option<usize>,
) -> usize {
    // Half of a 64-byte register is enough to reach back, and makes shorter code.
    first_that_suits!(
        (b, body, from, to, steps),
        if B::BYTES == 64 && Kind::REACHES_BACK => run_on_halves::<B, L, N, Kind>,
        else run_on::<B, L, N, Kind>
    )
}

inlined! {
    fn run_on_halves<B: Backend, L: Body, const N: usize, Kind: RunKind>(b: B, body: &mut L, from: usize, to: usize, steps: Option<usize>) -> usize {
        run_on::<_, L, N, Kind>(b.half(), body, from, to, steps)
    }

    fn run_on<B: Backend, L: Body, const N: usize, Kind: RunKind>(b: B, body: &mut L, from: usize, to: usize, steps: Option<usize>) -> usize {
        let Some(mut step) = Step::<B, N, Kind>::new(b, from, to, steps) else { return from };
        body.run(&mut step);
        step.reached()
    }
}

/// The runs of a loop on one back end. Those that its plan does not have are never compiled.
struct Runs<B, L>(PhantomData<(B, L)>);

impl<B: Backend, L: Body> Runs<B, L> {
    const PLAN: Plan = L::SHAPE.plan::<B>();
    const WHOLE: Run<B, L> = with_lanes::<B, L, Whole>(Self::PLAN.whole_lanes, Self::PLAN.has_whole_steps);
    const CAREFUL: Run<B, L> = with_lanes::<B, L, Careful>(Self::PLAN.partial_lanes, Self::PLAN.careful_from.is_some());
    const TAIL: Run<B, L> = match Self::PLAN.repeats {
        true => with_lanes::<B, L, Repeating>(Self::PLAN.partial_lanes, true),
        false => with_lanes::<B, L, Overlapping>(Self::PLAN.partial_lanes, Self::PLAN.reaches_back),
    };
    /// The fewest iterations that a run may leave for the tail, unless it leaves none.
    const LEAST_TAIL: usize = if Self::PLAN.repeats && L::SHAPE.has(IN_PLACE) { Self::PLAN.partial_lanes } else { 0 };

    /// The most iterations that one tail run takes.
    const ROUND: usize = match Self::PLAN.tail_steps {
        Some(steps) => steps * Self::PLAN.partial_lanes,
        None => usize::MAX,
    };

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

    /// Runs iterations from `done` on, until the anchor is aligned. Returns how far it got.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn align(b: B, body: &mut L, done: usize, count: usize) -> usize {
        let (Some(anchor), lanes) = (body.anchor(), Self::PLAN.partial_lanes) else { return done };
        let period = (B::BYTES / anchor.lane_bytes()).min(4 * lanes);
        let ahead = anchor.lanes_to_boundary(done, period);
        if count - done < ALIGNED_FROM / anchor.lane_bytes() || ahead == 0 {
            done
        } else if const { Self::PLAN.reaches_back } {
            // A whole number of periods more, so that there is no need to reach back before `done`.
            let end = done + lanes + ahead.wrapping_sub(lanes) % period;
            Self::TAIL(b, body, done, end, (Self::LEAST_TAIL != 0).then_some(1 + period.div_ceil(lanes)))
        } else {
            Self::CAREFUL(b, body, done, done + ahead, None)
        }
    }
}

struct Loop<L> {
    body: L,
    done: usize,
    count: usize,
}

impl<L: Body> OnBackend for Loop<L> {
    type Output = usize;

    inlined! {
        fn run<B: Backend>(self, b: B) -> usize {
            let Loop { mut body, mut done, count } = self;
            let Plan { whole_lanes, longest_tail, tail_steps, .. } = Runs::<B, L>::PLAN;
            let (has_edges, least_tail) = (const { L::SHAPE.has(EDGES) }, Runs::<B, L>::LEAST_TAIL);
            if const { Runs::<B, L>::PLAN.is_serial && !ALWAYS_STEPS } {
                return done;
            }
            let count = body.reach(count);
            if count <= done || count < Runs::<B, L>::PLAN.shortest && !ALWAYS_STEPS {
                return done;
            }
            if const { !Runs::<B, L>::PLAN.has_whole_steps } {
                loop {
                    let from = done;
                    done = Runs::<B, L>::CAREFUL(b, &mut body, from, count, None);
                    if const { !L::SHAPE.has(PAUSES) } || done == from || done == count {
                        return done;
                    }
                }
            }
            let first = done;
            loop {
                if const { Runs::<B, L>::PLAN.aligns && !L::SHAPE.has(SEARCHES) } && count - done > LONGEST_HEAD {
                    done = Runs::<B, L>::align(b, &mut body, done, count);
                }
                while count - done > longest_tail || (count - done).is_multiple_of(whole_lanes) && done < count {
                    let (from, exact) = (done, (count - done).is_multiple_of(whole_lanes));
                    let back = if from == first { Runs::<B, L>::overlap(&body, from, count) } else { 0 };
                    let to = if back != 0 { from + whole_lanes } else if exact { count } else { count - least_tail };
                    done = Runs::<B, L>::WHOLE(b, &mut body, from, to, None);
                    if back != 0 && done == to {
                        done -= back;
                        continue;
                    }
                    // A search that stops has found the iteration that leaves.
                    if done == count || const { L::SHAPE.has(SEARCHES) } && count - done >= whole_lanes - (done - from) % whole_lanes {
                        return done;
                    } else if const { !L::SHAPE.has(EDGES | PAUSES) } || done == from {
                        break;
                    }
                }
                // After a whole step that stopped, this also gets closer to the lane that leaves.
                if const { Runs::<B, L>::PLAN.reaches_back } && !(has_edges && count - done > longest_tail + least_tail)
                {
                    loop {
                        let mut end = count;
                        if count - done > Runs::<B, L>::ROUND {
                            end = (done + Runs::<B, L>::ROUND).min(count - least_tail);
                        }
                        done = Runs::<B, L>::TAIL(b, &mut body, done, end, tail_steps);
                        if whole_lanes + least_tail <= Runs::<B, L>::ROUND || done < end || done == count {
                            break;
                        }
                    }
                }
                if const { Runs::<B, L>::PLAN.careful_from.is_none() }
                    || Some(count - done) < const { Runs::<B, L>::PLAN.careful_from }
                {
                    return done;
                }
                if const { Runs::<B, L>::PLAN.reaches_back } {
                    cold();
                }
                // Whole steps go on at a multiple of their lanes, which keeps the slices' alignment.
                let past_edge = if Runs::<B, L>::PLAN.reaches_back && count - done <= longest_tail {
                    Runs::<B, L>::PLAN.partial_lanes
                } else {
                    whole_lanes
                };
                let end = if has_edges { done + past_edge.min(count - done) } else { count };
                done = Runs::<B, L>::CAREFUL(b, &mut body, done, end, None);
                if !has_edges || done < end || done == count {
                    return done;
                }
            }
        }

        fn run_scalar(self) -> usize {
            self.done
        }
    }
}

/// Runs iterations `done..count` in vectors, up to the first that leaves the loop or panics. Returns the number of
/// the iteration with which the scalar form goes on. With a float reduction, `done` is a multiple of 32.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn run<const TARGETS: u8, L: Body>(token: Token<TARGETS>, body: L, done: usize, count: usize) -> usize {
    first_that_suits!(
        (token, Loop { body, done, count }),
        if Token::<TARGETS>::TAKES_STEPS && (ALWAYS_STEPS || !L::SHAPE.is_serial()) => Token::on_backend,
        else no_steps
    )
}

/// `run`, or for a form that is never reached, a function that costs nothing to build.
pub const fn run_unless<const TARGETS: u8, L: Body>(is_unused: bool) -> fn(Token<TARGETS>, L, usize, usize) -> usize {
    if is_unused { |_, _, done, _| done } else { run }
}

#[inline(always)]
fn no_steps<const TARGETS: u8, L>(_: Token<TARGETS>, unrun: Loop<L>) -> usize {
    unrun.done
}

/// How much of a loop its scalar form runs.
#[derive(Clone, Copy)]
pub enum ScalarShare {
    /// Less than a register, or the iteration that leaves.
    Remnant,
    /// Also the whole of a short loop.
    ShortLoops,
    All,
    /// All of a loop that has inner loops.
    Nest,
}

impl ScalarShare {
    /// The share on a SIMD target.
    #[inline(always)]
    pub fn of<L: Body>(_: &L) -> Self {
        const {
            match () {
                () if L::SHAPE.is_serial() && L::SHAPE.has(LOOPS) => Self::Nest,
                () if L::SHAPE.is_serial() => Self::All,
                () if L::SHAPE.earns_back_a_tail() => Self::Remnant,
                () => Self::ShortLoops,
            }
        }
    }

    /// Starts a cache line, so that a small hot loop which follows lies in one. Across two, it takes up to twice as long.
    #[inline(always)]
    pub fn align_next_loop(self) {
        if matches!(self, Self::ShortLoops | Self::All) {
            #[cfg(all(not(miri), target_arch = "x86_64"))]
            // SAFETY: the padding is no-ops.
            unsafe {
                core::arch::asm!(".p2align 6", options(nomem, nostack, preserves_flags))
            };
        }
    }
}

impl<const TARGETS: u8> Token<TARGETS> {
    /// Without optimisation every intrinsic is a call, and steps are up to a hundred times slower than the scalar form,
    /// which gives the same bits.
    const TAKES_STEPS: bool = !Self::UNOPTIMIZED || cfg!(feature = "test-steps");

    /// Starts an iteration of the scalar form. On a SIMD target it runs a few of them, or a loop that vectors make
    /// slower, so this keeps LLVM from vectorising it. Unrolling a few would add a second exit to mispredict.
    #[inline(always)]
    pub fn scalar_iteration(self, share: ScalarShare, started: &mut usize) {
        if Self::TAKES_STEPS && !self.is_scalar() {
            core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
            if matches!(share, ScalarShare::Remnant | ScalarShare::ShortLoops) {
                crate::keep_loop_as_written();
            }
            if ALWAYS_STEPS {
                *started += 1;
                assert!(
                    *started <= 16,
                    "bug in vdsl: the vector steps gave up far from any iteration that leaves the loop"
                );
            }
        }
    }

    /// Whether the steps take over again at `iteration`.
    #[inline(always)]
    pub fn resumes(self, pace: &Pace, iteration: usize) -> bool {
        Self::TAKES_STEPS && !self.is_scalar() && pace.may_resume && iteration == pace.resume_at
    }
}

struct FewestLanes<L>(PhantomData<L>);

impl<L: Body> OnBackend for FewestLanes<L> {
    type Output = usize;

    #[inline(always)]
    fn run<B: Backend>(self, _: B) -> usize {
        Runs::<B, L>::PLAN.partial_lanes
    }
}

/// For a loop whose steps may give up on an iteration that does not leave it: when they take over again. Where they
/// keep giving up at once, the scalar form runs for longer and longer.
pub struct Pace {
    /// The partial results of a float reduction have their own lanes, so steps start at a multiple of this.
    alignment: usize,
    stretch: usize,
    resume_at: usize,
    /// Apart from `resume_at`, so that LLVM makes a copy of the scalar loop without the test.
    may_resume: bool,
}

impl Pace {
    /// Steps that give up have come at least this close to the iteration at fault.
    const NEAR: usize = 16;
    const LONGEST_STRETCH: usize = if ALWAYS_STEPS { 32 } else { 2048 };

    #[allow(clippy::new_without_default, reason = "only the macro makes one")]
    #[inline(always)]
    pub fn new() -> Self {
        Self { alignment: 32, stretch: 0, resume_at: usize::MAX, may_resume: false }
    }

    /// The loop's distances leave `room` for so many lanes in a step.
    #[inline(always)]
    pub fn suit<const TARGETS: u8, L: Body>(&mut self, token: Token<TARGETS>, _: &L, room: usize) {
        self.alignment = const { if L::SHAPE.partials == 0 { 1 } else { 32 } };
        self.may_resume =
            const { ALWAYS_STEPS || !L::SHAPE.is_serial() } && room >= token.on_backend(FewestLanes::<L>(PhantomData));
    }

    /// The steps ran iterations `from..done`, of `count`.
    #[inline(always)]
    pub fn gave_up(&mut self, from: usize, done: usize, count: usize) {
        self.stretch = match self.stretch {
            // Often only the first iteration is special.
            0 if done == 0 => 1,
            _ if done - from >= 2 * Self::NEAR => Self::NEAR,
            stretch => (2 * stretch).clamp(Self::NEAR, Self::LONGEST_STRETCH),
        };
        let next = done.saturating_add(self.stretch + self.alignment - 1) & !(self.alignment - 1);
        self.resume_at = if count.saturating_sub(next) >= Self::NEAR { next } else { usize::MAX };
    }
}
