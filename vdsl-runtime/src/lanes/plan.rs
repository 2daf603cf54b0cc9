//! The cost model: the lanes and runs that suit a body on each target, and the thresholds that decide them.

use super::shape::{Shape, traits::*};
use super::step::{MAX_UNROLLED_STEPS, Unrolled};
use crate::backend::Backend;

/// A body of at most this many operations is *light*: loads and stores bound it. With those that 64-bit integers take
/// where the target has no instruction, it may have a few more.
const LIGHT: usize = 12;
const LIGHT_EMULATED: usize = 14;
/// For a *cheap* body, partial loads and stores of less than a register cost more than they save.
const CHEAP: usize = 24;
/// Beyond this, a body hides its own latency, and is not worth a third copy.
const LARGE: usize = 32;
/// Beyond this, a body with branches has more values than registers, and is not worth a second copy.
const HUGE: usize = 256;
/// A loop whose steps gain little takes none below this many iterations.
const SHORTEST_MARGINAL: usize = 72;
/// The arithmetic, in halves of an operation, that it takes for a gather to be ahead of the scalar form.
const WORK_PER_GATHER: usize = 4;
/// What the scalar form loses in a trip of an inner loop, in those halves.
const WAITING: usize = 6;
/// The most operations of an elemental function that are copied into its caller, if that calls it at one place or at several.
pub(super) const INLINED_ONCE: usize = 400;
pub(super) const INLINED_REPEATEDLY: usize = 40;
/// The further operations for each number in its largest value.
pub(super) const PASSING: usize = 8;
/// The most registers that one value takes.
const MAX_REGISTERS: usize = 8;
/// The iterations that a light body's tail takes at once.
const LIGHT_TAIL: usize = 64;
/// The further instructions for a product of 64-bit integers, and for their casts to `f64` and to or from any float.
pub(super) const LONG_PRODUCT: usize = 6;
pub(super) const LONG_TO_DOUBLE: usize = 4;
pub(super) const LONG_AND_FLOAT: usize = 12;
/// What it takes to make up for copying a struct in each lane, and the size from which nothing does.
pub(super) const COPY: usize = 4;
pub(super) const MAX_COPIED_BYTES: usize = 256;
/// From so many numbers on, a record fills the registers, and LLVM vectorises the scalar form along it. To make up for
/// storing one takes this much arithmetic on each number.
pub(super) const LONG_RECORD: usize = 32;
pub(super) const LONG_RECORD_LEAF: usize = 20;
/// The most numbers that a tuple or an array in lanes has.
pub(super) const MAX_LEAVES: usize = 256;
/// From this many iterations on, a load's distance from a store limits no step.
pub(super) const FAR_GAP: usize = 256;
/// The steps after which a load does not wait for a store that has only part of its lanes.
pub(super) const STEPS_TO_SETTLE: usize = 2;
/// The scalar form is faster than steps that wait for each other and have fewer lanes.
pub(super) const FEWEST_LANES: usize = 4;
/// Steps that give up have come at least this close to the iteration at fault.
pub(super) const NEAR: usize = 16;
/// More than any run that aligns a slice takes, together with the least tail.
pub(super) const LONGEST_HEAD: usize = 128;
/// The bytes of a slice from which aligning it pays. Tests align whatever they can.
pub(super) const ALIGNED_FROM: usize = if ALWAYS_STEPS { 0 } else { 2048 };
/// The trips of inner loops after which a step doubts that the plain loop gets to the lanes which are still in them.
pub(super) const PATIENCE: u32 = if ALWAYS_STEPS { 1 << 13 } else { 1 << 18 };

/// Unoptimised tests take steps even where the scalar form is faster, and check that they do not give up early.
pub(super) const ALWAYS_STEPS: bool = cfg!(all(debug_assertions, feature = "test-steps"));

/// The runs that a loop has on one target. Each is a copy of the body.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Whether the scalar form is faster at any length.
    pub is_serial: bool,
    /// A loop with fewer iterations takes no steps.
    pub shortest: usize,
    /// Without whole steps, a careful run takes the whole loop.
    pub has_whole_steps: bool,
    pub whole_lanes: usize,
    /// The lanes of the other runs.
    pub partial_lanes: usize,
    /// Up to this many iterations take no whole steps.
    pub longest_tail: usize,
    /// Whether the tail reaches back, and then whether it repeats iterations.
    pub reaches_back: bool,
    pub repeats: bool,
    /// The steps of such a tail, if it is unrolled.
    pub tail_steps: Option<Unrolled>,
    /// Whether a long loop starts with a short run, after which a slice is aligned for the whole steps.
    pub aligns: bool,
    /// The runs that take all of a very short loop, and of a short one. They reach back if the tail does.
    pub short_runs: [Option<ShortRun>; 2],
    /// The fewest iterations that get a careful run. The scalar form takes the rest.
    pub careful_from: Option<usize>,
}

/// An unrolled run from the first iteration, which has none of the other runs' set-up.
#[derive(Clone, Copy)]
pub(super) struct ShortRun {
    pub lanes: usize,
    pub steps: Unrolled,
}

impl ShortRun {
    const fn up_to(iterations: usize, lanes: usize) -> Option<Self> {
        Some(Self { lanes, steps: Unrolled { most: min(iterations / lanes, MAX_UNROLLED_STEPS), exits: u8::MAX } })
    }

    /// Whole steps are quicker for a loop that would fill several.
    pub(super) const fn longest(self) -> usize {
        if self.steps.most == 1 { self.lanes } else { self.lanes * self.steps.most - 1 }
    }
}

impl Plan {
    /// The length of the shortest loop that takes a step.
    #[cfg(feature = "std")]
    pub(super) fn fewest_iterations(self) -> usize {
        let lanes = self.short_runs[0].map_or(self.partial_lanes, |run| run.lanes);
        self.shortest.max(self.careful_from.unwrap_or(lanes))
    }
}

impl Shape {
    /// Whether so much of the body goes one lane at a time that the scalar form is faster.
    pub(super) const fn is_serial(self) -> bool {
        let loses = match (self.has(LOOPS), self.carried) {
            (false, _) => self.arithmetic <= self.lanewise && (!self.has(DIVERGES) || self.leaves >= LONG_RECORD),
            // The scalar form waits for each trip's result.
            (true, 0) => self.arithmetic + WAITING < self.lanewise + (WAITING + WORK_PER_GATHER) * self.gathers,
            // Every lane takes as many trips as the slowest.
            (true, _) => self.arithmetic <= 2 * self.lanewise + 2 * WORK_PER_GATHER * self.gathers,
        };
        self.has(UNWIELDY) || self.lanewise != 0 && loses && !self.has(HEAVY)
    }

    /// The registers for each value in a whole step: enough to hide latency, and too few to spill.
    const fn registers<B: Backend>(self) -> usize {
        // A short inner loop waits for its own results, so it gets as many as fit.
        let carried = if self.operations <= LARGE { self.carried } else { 0 };
        match carried {
            _ if self.is_huge() || self.has(WIDE_RECORDS) => 1,
            // LLVM does not unroll an access that takes 64 lanes one by one.
            _ if self.is_light() && (B::BYTES < 64 || self.lanewise == 0) => 4,
            _ if B::BYTES < 64 && B::REGISTERS >= 32 => 4,
            // More than 32 lanes would wait too long for their slowest.
            1..=3 if B::BYTES < 64 => 4,
            // Folds and packed bits need a power of two.
            4 if 3 * self.live <= B::REGISTERS
                && self.widest >= 4
                && self.hint == 0
                && self.most_lanes == 128
                && !self.has(ACCUMULATES) =>
            {
                3
            }
            _ => 2,
        }
    }

    const fn whole_lanes<B: Backend>(self) -> usize {
        let light = self.is_light();
        let registers = self.registers::<B>();
        if registers == 3 {
            return 3 * B::BYTES / self.widest;
        }
        let mut lanes = registers * B::BYTES * max(self.operations, 1) / max(self.bytes, 1);
        // Narrow values should fill a block, or shuffles and packs waste their work.
        if self.carried == 0 && !self.is_huge() {
            lanes = max(lanes, 16 / self.narrowest);
        }
        lanes = min(lanes, max(MAX_REGISTERS * B::BYTES / self.widest_record, 16 / self.narrowest));
        if light {
            lanes = max(lanes, self.partials);
        }
        if self.operations <= LARGE && B::BYTES > 16 {
            lanes = max(lanes, self.period);
        }
        // Wide records move one by one, so more of them gain nothing on a little arithmetic.
        if self.has(WIDE_RECORDS) && self.operations <= 2 * LARGE {
            lanes = min(lanes, max(8, 16 / self.narrowest));
        }
        if self.hint != 0 {
            lanes = self.hint;
        }
        1 << max(min(min(lanes, self.most_lanes), MAX_REGISTERS * B::BYTES / self.widest), 2).ilog2()
    }

    /// The lanes of the other steps: about one register for each value. Without mask registers, fewer lanes let a
    /// shorter loop overlap.
    const fn partial_lanes<B: Backend>(self) -> usize {
        let (whole, most) = (self.whole_lanes::<B>(), if self.masks_tail::<B>() { 64 } else { 16 });
        if self.is_huge() {
            return min(whole, 64);
        }
        // In an inner loop that waits for its own results, a second register is free.
        let registers = if self.carried != 0 { 2 } else { 1 };
        let bytes = if self.masks_tail::<B>() { B::BYTES } else { registers * min(B::BYTES, 32) };
        let least = if B::BYTES == 64 && self.is_light() { whole / 8 } else { whole / 4 };
        min(min(max(bytes / self.widest, least), whole), most)
    }

    pub(super) const fn plan<B: Backend>(self) -> Plan {
        let (whole_lanes, partial_lanes) = (self.whole_lanes::<B>(), self.partial_lanes::<B>());
        let cheap = self.is_cheap();
        let needs_care = !cheap || self.has(EDGES);
        // The lanes of a float reduction have their own partial results, and cannot move. A third copy of the body is
        // not worth building for a large one.
        let worth_a_copy = !needs_care || self.operations <= LARGE && is_often_best::<B>();
        let reaches_back = !self.masks_tail::<B>() && self.partials == 0 && !self.has(POSITIONAL) && worth_a_copy;
        let brief = cheap && self.is_light();
        let repeats = reaches_back && !self.has(ACCUMULATES) && (brief || !self.has(IN_PLACE));
        let is_unrolled = brief && (repeats || reaches_back && !self.has(EFFECTS));
        // A loop that is started from another mostly has the same length each time, and so can afford one more exit.
        let exits = if self.has(NESTED) { 0b1_0111 } else { 0b111 };
        let steps = Unrolled { most: min(LIGHT_TAIL / partial_lanes, MAX_UNROLLED_STEPS), exits };
        Plan {
            is_serial: self.with_work(0, if B::BYTES == 16 { self.without_windows } else { 0 }).is_serial(),
            shortest: if self.earns_back_a_tail() { 0 } else { SHORTEST_MARGINAL },
            has_whole_steps: !self.is_huge(),
            whole_lanes,
            partial_lanes,
            // In a short loop, one mispredicted exit instead of two is worth more than wide steps.
            longest_tail: match reaches_back && self.is_light() {
                true if is_unrolled => steps.most * partial_lanes - 1,
                true => max(whole_lanes, LIGHT_TAIL) - 1,
                false => whole_lanes - 1,
            },
            reaches_back,
            repeats,
            tail_steps: if is_unrolled { Some(steps) } else { None },
            // Every unaligned access of 64 bytes lies across two cache lines, which a light body has to wait for.
            aligns: brief && B::BYTES == 64 && self.partials == 0 && !self.has(PICKS | REORDERS),
            short_runs: match reaches_back && !is_unrolled {
                true => [None; 2],
                false => self.short_runs::<B>(if is_unrolled { Some(steps) } else { None }),
            },
            careful_from: match (reaches_back && cheap, needs_care) {
                (true, false) => None,
                (true, true) => Some(partial_lanes),
                (false, _) => Some(1),
            },
        }
    }

    /// The short runs of a loop whose tail has this many unrolled steps, or is careful.
    const fn short_runs<B: Backend>(self, tail_steps: Option<Unrolled>) -> [Option<ShortRun>; 2] {
        let lanes = self.partial_lanes::<B>();
        if !(self.has(NESTED) && self.is_cheap() && self.earns_back_a_tail() && is_often_best::<B>()) {
            return [None; 2];
        }
        if let Some(steps) = tail_steps {
            // LLVM's own vectors start at eight narrow lanes.
            return [if lanes > 8 { ShortRun::up_to(16, 8) } else { None }, Some(ShortRun { lanes, steps })];
        }
        let lanes = min(max(32 / self.widest, 8), lanes);
        match self.partials {
            0 => [None, ShortRun::up_to(max(self.whole_lanes::<B>(), 32), lanes)],
            // One step has few partial results to fold.
            partials => [ShortRun::up_to(lanes, lanes), ShortRun::up_to(partials, lanes)],
        }
    }

    /// Whether steps gain enough to pay off in a short loop.
    pub(super) const fn earns_back_a_tail(self) -> bool {
        let small = self.operations <= CHEAP;
        match self.has(COSTLY) {
            _ if small && self.has(MARGINAL) && self.carried == 0 => false,
            true => true,
            // The scalar form would have to keep the partial results in memory.
            false if self.partials != 0 => true,
            false if self.lanewise != 0 || small && self.has(PICKS) => false,
            // A gather only keeps up with the scalar form, unless that mispredicts.
            false => {
                self.gathers == 0
                    || self.arithmetic > WORK_PER_GATHER * self.gathers
                    || self.has(DIVERGES) && self.has(EFFECTS)
            }
        }
    }

    /// Whether steps with an explicit length make the best tail. A load waits for a masked store to its
    /// cache line, so a cheap body that works in place does better to reach back, unless one step takes 64 iterations.
    const fn masks_tail<B: Backend>(self) -> bool {
        B::MASK_REGISTERS
            && !self.has(FULL_TAIL)
            && (!self.is_cheap() || self.partials != 0 || !self.has(EDGES) && (self.widest == 1 || !self.has(IN_PLACE)))
    }

    const fn is_huge(self) -> bool {
        // A careful step moves structs one lane at a time.
        self.operations > HUGE && self.has(DIVERGES) && self.leaves == 1
    }

    const fn is_cheap(self) -> bool {
        self.operations <= CHEAP && !self.has(COSTLY)
    }

    const fn is_light(self) -> bool {
        self.operations <= LIGHT && self.operations + self.emulated <= LIGHT_EMULATED && self.carried == 0
    }
}

/// SSE4.2 is rarely the best target that a CPU has, and so gets fewer copies of a body.
const fn is_often_best<B: Backend>() -> bool {
    B::BYTES > 16 || B::REGISTERS >= 32
}

pub(super) const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

pub(super) const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

#[cfg(all(test, feature = "std", target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::backend::x86::{Avx2, Avx512, Sse42};
    use std::{format, string::String, vec::Vec};

    const PLANS: &str = "
saxpy: 16, repeating 8x4 | 32, repeating 8x8 | 64, aligned, repeating 8x8
bytes: 64, repeating 4x16 | 128, repeating 4x16 | 128, aligned, careful 64
dot: 32, careful 8 | 32, careful 8 | 32, careful 16
sine: 8, careful 4 | 16, careful 8 | 32, careful 16
mandelbrot: 12, careful 8 | 24, repeating 16, careful 16 | 48, careful 16
arg-min: 16, overlapping 8x4, from 72 | 32, overlapping 8x8, from 72 | 64, careful 16, from 72
histogram: scalar | scalar | scalar
huge: careful 4 | careful 8 | careful 16";

    /// The lanes of the whole steps, and then of each other run.
    fn shown<B: Backend>(shape: Shape) -> String {
        let plan = shape.plan::<B>();
        if plan.is_serial {
            return "scalar".into();
        }
        let steps = plan.tail_steps.map_or(String::new(), |steps| format!("{}x", steps.most));
        let (lanes, kind) = (plan.partial_lanes, if plan.repeats { "repeating" } else { "overlapping" });
        let parts = [
            plan.has_whole_steps.then(|| format!("{}", plan.whole_lanes)),
            plan.aligns.then(|| "aligned".into()),
            plan.reaches_back.then(|| format!("{kind} {steps}{lanes}")),
            plan.careful_from.map(|_| format!("careful {lanes}")),
            (plan.shortest != 0).then(|| format!("from {}", plan.shortest)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn plans_of_sample_bodies() {
        let body = |operations, bytes, traits| Shape::EMPTY.with(operations, bytes).with_traits(traits);
        let bodies = [
            ("saxpy", body(5, 4, EFFECTS | IN_PLACE)),
            ("bytes", body(3, 1, EFFECTS)),
            ("dot", body(4, 4, ACCUMULATES).with_reduction::<f32>()),
            ("sine", body(40, 4, EFFECTS | COSTLY)),
            ("mandelbrot", body(16, 4, EFFECTS | COSTLY | DIVERGES).with_divergent_loop(4, 5)),
            ("arg-min", body(6, 4, PICKS | DIVERGES | ACCUMULATES).with_bitmasks()),
            ("histogram", body(2, 4, EFFECTS | ACCUMULATES).with_work(0, 4)),
            ("huge", body(300, 4, EFFECTS | DIVERGES)),
        ];
        let plans = bodies.map(|(name, shape)| {
            format!("\n{name}: {} | {} | {}", shown::<Sse42>(shape), shown::<Avx2>(shape), shown::<Avx512>(shape))
        });
        let plans = plans.concat();
        assert!(plans == PLANS, "the plans for sse42, avx2 and avx512 are now:{plans}");
    }
}
