//! What a loop's body is like, and the lanes and runs that suit it on each target.

use super::reduce::partials;
use super::sequence::Extent;
use super::step::MAX_FIXED_STEPS;
use crate::backend::Backend;
use crate::lane::{Lane, kind::*};
use crate::vector::MAX_STRIDE;
use traits::*;

/// What a loop's body asks of the registers.
#[derive(Clone, Copy)]
pub struct Shape {
    operations: usize,
    /// The lane sizes of all operations, added up.
    bytes: usize,
    widest: usize,
    narrowest: usize,
    /// The size of the largest record that is loaded or stored whole.
    widest_record: usize,
    most_lanes: usize,
    /// The number of partial results of a float reduction, which stay in registers if a step has as many lanes.
    partials: usize,
    /// The most vectors that are carried round an inner loop which lanes leave at different times, or 0 without one.
    carried: usize,
    /// The most that are live at once in such a loop.
    live: usize,
    /// The operations that are no load or store, in halves.
    arithmetic: usize,
    /// The cost of the accesses that go one lane at a time, in the operations that it takes to make up for them.
    lanewise: usize,
    /// The further instructions that operations on 64-bit integers take, where the target has none of its own for them.
    emulated: usize,
    gathers: usize,
    hint: usize,
    traits: u16,
}

/// What a body does, as far as that limits the kinds of run that suit it.
pub mod traits {
    /// It has an operation that takes many instructions, or an inner loop.
    pub const COSTLY: u16 = 1;
    /// A step that is not careful may stop at the edge of a slice, though no lane leaves the loop.
    pub const EDGES: u16 = 2;
    /// A whole run may end early, to empty a narrow counter.
    pub const PAUSES: u16 = 4;
    /// It has an effect other than a reduction.
    pub const EFFECTS: u16 = 8;
    /// Running an iteration twice would change a result.
    pub const ACCUMULATES: u16 = 16;
    /// It loads what it stores, so a repeating run has to load first, and start at an iteration that is not done.
    pub const IN_PLACE: u16 = 32;
    /// It has a condition that differs between lanes, which the scalar form may mispredict.
    pub const DIVERGES: u16 = 64;
    /// It keeps the latest or the best value, which takes a step many instructions to find.
    pub const PICKS: u16 = 128;
    /// It has an access that a load or store with an explicit length cannot do, as to a part of each record.
    pub const SHUFFLED: u16 = 256;
    /// It has an operation that gains little in vectors.
    pub const MARGINAL: u16 = 512;
}

/// The runs that a loop has on one target. Each is a copy of the body.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// A loop with fewer iterations takes no steps.
    pub shortest: usize,
    pub whole_lanes: usize,
    /// The lanes of the other runs.
    pub partial_lanes: usize,
    /// Up to this many iterations take no whole steps.
    pub longest_tail: usize,
    /// Whether the tail reaches back, and then whether it repeats iterations.
    pub reaches_back: bool,
    pub repeats: bool,
    /// The steps of such a tail, if taking too many costs less than mispredicting their end.
    pub tail_steps: Option<usize>,
    /// Whether a long loop starts with a short run, after which a slice is aligned for the whole steps.
    pub aligns: bool,
    /// The fewest iterations that get a careful run. The scalar form takes the rest.
    pub careful_from: Option<usize>,
}

impl Shape {
    pub const EMPTY: Shape = Shape {
        operations: 0,
        bytes: 0,
        widest: 1,
        narrowest: 8,
        widest_record: 1,
        most_lanes: 128,
        partials: 0,
        carried: 0,
        live: 0,
        arithmetic: 0,
        lanewise: 0,
        emulated: 0,
        gathers: 0,
        hint: 0,
        traits: 0,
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
            widest_record: max(self.widest_record, other.widest_record),
            most_lanes: min(self.most_lanes, other.most_lanes),
            partials: max(self.partials, other.partials),
            carried: max(self.carried, other.carried),
            live: max(self.live, other.live),
            arithmetic: self.arithmetic + other.arithmetic,
            lanewise: self.lanewise + other.lanewise,
            emulated: self.emulated + other.emulated,
            gathers: self.gathers + other.gathers,
            hint: self.hint,
            traits: self.traits | other.traits,
        }
    }

    pub const fn with_work(self, arithmetic: usize, lanewise: usize) -> Shape {
        self.and(Shape { arithmetic, lanewise, ..Shape::EMPTY })
    }

    /// Adds what `count` multiplications of `T` cost beyond one instruction each.
    pub const fn with_products<T: Lane>(self, count: usize) -> Shape {
        self.and(Shape { emulated: if T::BYTES == 8 && !T::FLOAT { 6 * count } else { 0 }, ..Shape::EMPTY })
    }

    /// Adds a scan, a running product, or a division by a variable.
    pub const fn with_slow_longs<T: Lane>(self) -> Shape {
        self.with_traits(if T::BYTES == 8 && !T::FLOAT { MARGINAL } else { 0 })
    }

    /// As `with_products`, for one cast.
    pub const fn with_cast<T: Lane, U: Lane>(self) -> Shape {
        let emulated = match (T::KIND, U::KIND) {
            (U64 | I64, F64) => 4,
            (U64 | I64, F32) | (F32 | F64, U64 | I64) => 12,
            _ => 0,
        };
        self.and(Shape { emulated, ..Shape::EMPTY })
    }

    /// Adds a load at any index from a table of `E`s. A small one is in registers.
    pub const fn with_gather<E, X: Extent>(self) -> Shape {
        let is_small = matches!(X::LEN, Some(len) if len.saturating_mul(size_of::<E>()) <= 64);
        self.and(Shape { gathers: !is_small as usize, ..Shape::EMPTY })
    }

    /// Adds an access to one `T` in each `stride` of `E`s, which costs `lanewise` if they are too far apart to shuffle.
    pub const fn with_stride<E, T>(self, stride: usize, lanewise: usize) -> Shape {
        match size_of::<E>().saturating_mul(stride) {
            bytes if bytes == size_of::<T>() => self,
            bytes if bytes <= MAX_STRIDE * size_of::<T>() => {
                self.and(Shape { widest_record: bytes, traits: SHUFFLED, ..Shape::EMPTY })
            }
            // Narrow lanes are slower to insert, and LLVM finds better ways to read them in the scalar form.
            _ if size_of::<T>() < 4 => self.with_work(0, max(lanewise, 2)).with_traits(SHUFFLED),
            _ => self.with_work(0, lanewise).with_traits(SHUFFLED),
        }
    }

    /// Whether so much of the body goes one lane at a time that the scalar form is faster.
    pub(super) const fn is_serial(self) -> bool {
        self.lanewise != 0 && self.arithmetic <= self.lanewise && !self.has(COSTLY | DIVERGES)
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

    pub const fn with_divergent_loop(self, carried: usize, live: usize) -> Shape {
        self.and(Shape { carried, live, ..Shape::EMPTY })
    }

    pub const fn with_hint(self, hint: usize) -> Shape {
        Shape { hint, ..self }
    }

    pub const fn with_traits(self, traits: u16) -> Shape {
        Shape { traits: self.traits | traits, ..self }
    }

    /// Whether it has any of these traits.
    pub(super) const fn has(self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    /// The registers for each value in a whole step: enough to hide latency, and too few to spill.
    const fn registers<B: Backend>(self) -> usize {
        // A short inner loop waits for its own results, so it gets as many as fit.
        let carried = if self.operations <= 32 { self.carried } else { 0 };
        match carried {
            // LLVM does not unroll an access that takes 64 lanes one by one.
            _ if self.is_light() && (B::BYTES < 64 || self.lanewise == 0) => 4,
            _ if B::BYTES < 64 && B::REGISTERS >= 32 => 4,
            // More than 32 lanes would wait too long for their slowest.
            1..=3 if B::BYTES < 64 => 4,
            // Folds and packed bits need a power of two.
            4 if self.live <= 5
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
        if self.carried == 0 {
            lanes = max(lanes, 16 / self.narrowest);
        }
        lanes = min(lanes, max(8 * B::BYTES / self.widest_record, 16 / self.narrowest));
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
        let (whole, most) = (self.whole_lanes::<B>(), if self.masks_tail::<B>() { 64 } else { 16 });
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
        // not worth building for a large one, or for SSE4.2, which is rarely the best target.
        let worth_a_copy = !needs_care || self.operations <= 32 && (B::BYTES > 16 || B::REGISTERS >= 32);
        let reaches_back = !self.masks_tail::<B>() && self.partials == 0 && worth_a_copy;
        let brief = cheap && self.is_light();
        let repeats = reaches_back && !self.has(ACCUMULATES) && (brief || !self.has(IN_PLACE));
        let fixed = brief && (repeats || reaches_back && !self.has(EFFECTS));
        let steps = min(64 / partial_lanes, MAX_FIXED_STEPS);
        Plan {
            shortest: if self.earns_back_a_tail() { 0 } else { 72 },
            whole_lanes,
            partial_lanes,
            // In a short loop, one mispredicted exit instead of two is worth more than wide steps.
            longest_tail: match reaches_back && self.is_light() {
                true => max(whole_lanes - 1, if fixed { steps * partial_lanes } else { 64 }),
                false => whole_lanes - 1,
            },
            reaches_back,
            repeats,
            tail_steps: if fixed { Some(steps) } else { None },
            // Every unaligned access of 64 bytes lies across two cache lines, which a light body has to wait for.
            aligns: brief && B::BYTES == 64 && self.partials == 0 && !self.has(PICKS),
            careful_from: match (reaches_back && cheap, needs_care) {
                (true, false) => None,
                (true, true) => Some(partial_lanes),
                (false, _) => Some(1),
            },
        }
    }

    /// Whether steps gain enough to pay off in a short loop.
    pub(super) const fn earns_back_a_tail(self) -> bool {
        let small = self.operations <= 24;
        match self.has(COSTLY) {
            _ if small && self.has(MARGINAL) && self.carried == 0 => false,
            true => true,
            false if self.lanewise != 0 || small && self.has(PICKS) => false,
            // A gather only keeps up with the scalar form, unless that mispredicts.
            false => self.gathers == 0 || self.arithmetic > 4 * self.gathers || self.has(DIVERGES) && self.has(EFFECTS),
        }
    }

    /// Whether steps with an explicit length make the best tail. A cheap body does better to reach back, with no exit
    /// to mispredict, unless one such step takes 64 iterations.
    const fn masks_tail<B: Backend>(self) -> bool {
        B::MASK_REGISTERS
            && !self.has(SHUFFLED)
            && (!self.is_cheap() || self.partials != 0 || self.widest == 1 && !self.has(EDGES))
    }

    /// For such a body, partial loads and stores of less than a register cost more than they save.
    const fn is_cheap(self) -> bool {
        self.operations <= 24 && !self.has(COSTLY)
    }

    const fn is_light(self) -> bool {
        self.operations <= 12 && self.operations + self.emulated <= 14 && self.carried == 0
    }
}

const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}
