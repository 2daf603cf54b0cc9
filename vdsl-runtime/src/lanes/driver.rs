//! Chooses the lanes per step for a loop on each target, and runs its steps.

use super::reduce::partials;
use super::step::Step;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::target::dispatch::{OnBackend, Token};

/// The vector form of a lane loop.
pub trait Body {
    const SHAPE: Shape;

    /// Takes steps until the run is done or gives up.
    fn run<B: Backend, const N: usize, const WHOLE: bool>(&mut self, step: &mut Step<B, N, WHOLE>);
}

/// What a loop's body asks of the registers.
#[derive(Clone, Copy)]
pub struct Shape {
    operations: usize,
    /// The lane sizes of all operations, added up.
    bytes: usize,
    widest: usize,
    narrowest: usize,
    most_lanes: usize,
    /// The number of partial results of a float reduction, which stay in registers if a step has as many lanes.
    partials: usize,
    /// Lanes leave an inner loop at different times, so more of them waste more work, and carry more values.
    divergent_loop: bool,
    hint: usize,
}

impl Shape {
    pub const EMPTY: Shape = Shape {
        operations: 0,
        bytes: 0,
        widest: 1,
        narrowest: 8,
        most_lanes: 128,
        partials: 0,
        divergent_loop: false,
        hint: 0,
    };

    /// Adds `count` operations on lanes of `bytes` bytes.
    pub const fn with(self, count: usize, bytes: usize) -> Shape {
        self.and(Shape { operations: count, bytes: count * bytes, widest: bytes, narrowest: bytes, ..Shape::EMPTY })
    }

    pub const fn and(self, other: Shape) -> Shape {
        Shape {
            operations: self.operations + other.operations,
            bytes: self.bytes + other.bytes,
            widest: max(self.widest, other.widest),
            narrowest: min(self.narrowest, other.narrowest),
            most_lanes: min(self.most_lanes, other.most_lanes),
            partials: max(self.partials, other.partials),
            divergent_loop: self.divergent_loop || other.divergent_loop,
            hint: self.hint,
        }
    }

    /// The body turns masks into 64 bits.
    pub const fn with_bitmasks(self) -> Shape {
        self.and(Shape { most_lanes: 64, ..Shape::EMPTY })
    }

    pub const fn with_reduction<T: Lane>(self) -> Shape {
        // Two lanes of a step must not share a partial result.
        if T::FLOAT {
            self.and(Shape { most_lanes: partials::<T>(), partials: partials::<T>(), ..Shape::EMPTY })
        } else {
            self
        }
    }

    pub const fn with_divergent_loop(self) -> Shape {
        Shape { divergent_loop: true, ..self }
    }

    pub const fn with_hint(self, hint: usize) -> Shape {
        Shape { hint, ..self }
    }

    /// The lanes of a whole step: enough registers for each value to hide latency, and too few to spill.
    const fn whole_lanes<B: Backend>(self) -> usize {
        let light = self.is_light();
        let registers = if B::BYTES < 64 && (light || B::REGISTERS >= 32) { 4 } else { 2 };
        let mut lanes = registers * B::BYTES * max(self.operations, 1) / max(self.bytes, 1);
        // Narrow values should fill a block, or shuffles and packs waste their work.
        if !self.divergent_loop {
            lanes = max(lanes, 16 / self.narrowest);
        }
        if light {
            lanes = max(lanes, self.partials);
        }
        if self.hint != 0 {
            lanes = self.hint;
        }
        1 << max(min(min(lanes, self.most_lanes), 8 * B::BYTES / self.widest), 2).ilog2()
    }

    /// The lanes of the other steps: about one register for each value. Without mask registers, fewer lanes let a
    /// shorter loop overlap.
    const fn partial_lanes<B: Backend>(self) -> usize {
        let (whole, most) = (self.whole_lanes::<B>(), if B::MASK_REGISTERS { 64 } else { 16 });
        min(min(max(B::BYTES / self.widest, whole / 4), whole), most)
    }

    /// Whether the tail is an overlapping run. The lanes of a float reduction have their own partial results, and
    /// cannot move. It is a third copy of the body, which is not worth building for a large one, or for
    /// SSE4.2, which is rarely the best target.
    const fn overlaps<B: Backend>(self) -> bool {
        !B::MASK_REGISTERS && self.partials == 0 && self.operations <= 32 && (B::BYTES > 16 || B::REGISTERS >= 32)
    }

    /// Below the first count, iterations go to the scalar form. Up to the second, they take no whole steps.
    ///
    /// For light work, partial loads and stores of less than a register cost more than they save, and in a short loop
    /// one mispredicted exit instead of two is worth more than wide steps.
    const fn tail_limits<B: Backend>(self) -> (usize, usize) {
        let whole = self.whole_lanes::<B>();
        if self.overlaps::<B>() && self.is_light() {
            (self.partial_lanes::<B>(), max(whole, 64))
        } else {
            (1, whole - 1)
        }
    }

    const fn is_light(self) -> bool {
        self.operations <= 12 && !self.divergent_loop
    }
}

const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

/// Runs iterations `from..to`, overlapping or not, as far as it can. Returns how far that is.
type Run<B, L> = fn(B, &mut L, usize, usize, bool) -> usize;

/// Turns a computed lane count into a const generic. Only the function that the constant ends up with is compiled.
const fn with_lanes<B: Backend, L: Body, const WHOLE: bool>(lanes: usize) -> Run<B, L> {
    match lanes {
        2 => run_steps::<B, L, 2, WHOLE>,
        4 => run_steps::<B, L, 4, WHOLE>,
        8 => run_steps::<B, L, 8, WHOLE>,
        16 => run_steps::<B, L, 16, WHOLE>,
        32 => run_steps::<B, L, 32, WHOLE>,
        64 => run_steps::<B, L, 64, WHOLE>,
        _ => run_steps::<B, L, 128, WHOLE>,
    }
}

#[cfg_attr(optimized, inline(always))]
fn run_steps<B: Backend, L: Body, const N: usize, const WHOLE: bool>(
    b: B,
    body: &mut L,
    from: usize,
    to: usize,
    overlaps: bool,
) -> usize {
    let mut step = Step::<B, N, WHOLE>::new(b, from, to, overlaps);
    body.run(&mut step);
    step.reached()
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
            let whole = const { with_lanes::<B, L, true>(L::SHAPE.whole_lanes::<B>()) };
            let partial = const { with_lanes::<B, L, false>(L::SHAPE.partial_lanes::<B>()) };
            let (lanes, overlaps) = const { (L::SHAPE.whole_lanes::<B>(), L::SHAPE.overlaps::<B>()) };
            let (too_few, longest_tail) = const { L::SHAPE.tail_limits::<B>() };
            if count < too_few {
                return done;
            }
            loop {
                while count - done > longest_tail {
                    let reached = whole(b, &mut body, done, count, false);
                    if std::mem::replace(&mut done, reached) == reached {
                        break;
                    }
                }
                let mut end = done + lanes.min(count - done);
                if const { L::SHAPE.overlaps::<B>() }
                    && count - done <= longest_tail
                    && count >= const { L::SHAPE.partial_lanes::<B>() }
                {
                    (done, end) = (partial(b, &mut body, done, count, true), count);
                }
                if count - done < too_few {
                    return done;
                }
                // The tail, or a step that needs care: at the edge of a slice, or with a lane that leaves.
                if overlaps {
                    super::step::cold();
                }
                done = partial(b, &mut body, done, end, false);
                if done < end || done == count {
                    return done;
                }
            }
        }

        fn run_scalar(self) -> usize {
            self.done
        }
    }
}

/// Without optimisation every intrinsic is a call, and steps are up to a hundred times slower than the scalar form,
/// which gives the same bits.
const TAKES_STEPS: bool = cfg!(any(optimized, feature = "test-steps"));

/// Runs iterations `done..count` in vectors, up to the first that leaves the loop or panics. Returns the number of
/// the iteration with which the scalar form goes on. `done` is a multiple of 32.
#[cfg_attr(optimized, inline(always))]
pub fn run<const TARGETS: u8, L: Body>(token: Token<TARGETS>, body: L, done: usize, count: usize) -> usize {
    if TAKES_STEPS { token.on_backend(Loop { body, done, count }) } else { done }
}

impl<const TARGETS: u8> Token<TARGETS> {
    /// Starts an iteration of the scalar form. On a SIMD target only the one that leaves runs, or the last few if
    /// less than a register is `left`, so this keeps LLVM from spending time and space on vectorising it.
    #[inline(always)]
    pub fn scalar_iteration(self, started: &mut usize, left: usize) {
        if !self.is_scalar() {
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            if cfg!(all(debug_assertions, feature = "test-steps")) {
                *started += 1;
                assert!(
                    *started == 1 || left < 16 && !matches!(self.0, crate::Target::Sse42),
                    "bug in vdsl: the vector steps gave up on an iteration that does not leave the loop"
                );
            }
        }
    }

    /// For a loop whose steps may give up on an iteration that does not leave it: whether they take over again at
    /// `iteration`, having given up at `done`.
    #[inline(always)]
    pub fn resumes(self, done: usize, iteration: usize) -> bool {
        TAKES_STEPS && !self.is_scalar() && iteration > done && iteration.is_multiple_of(32)
    }
}
