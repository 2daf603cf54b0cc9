//! What a loop's body is like, once its types are known.

use super::plan::*;
use super::reduce::partials;
use super::varying::Lanes;
use crate::lane::{Lane, kind::*};
use crate::vector::indexed::is_small_table;
use crate::vector::{Extent, MAX_STRIDE};
use traits::*;

/// What a loop's body asks of the registers.
#[derive(Clone, Copy)]
pub struct Shape {
    pub(super) operations: usize,
    /// Those of them that are in functions of their own, less what it takes to call those.
    outlined: usize,
    /// The most numbers in one value, which a call that is not inlined has to copy.
    pub(super) leaves: usize,
    /// The lane sizes of all operations, added up.
    pub(super) bytes: usize,
    pub(super) widest: usize,
    pub(super) narrowest: usize,
    /// The size of the largest record that is loaded or stored whole.
    pub(super) widest_record: usize,
    pub(super) most_lanes: usize,
    /// The number of partial results of a float reduction, which stay in registers if a step has as many lanes.
    pub(super) partials: usize,
    /// The most vectors that are carried round an inner loop which lanes leave at different times, or 0 without one.
    pub(super) carried: usize,
    /// The most that are live at once in such a loop.
    pub(super) live: usize,
    /// The operations that are no load or store, in halves.
    pub(super) arithmetic: usize,
    /// The cost of the accesses that go one lane at a time, in the operations that it takes to make up for them.
    pub(super) lanewise: usize,
    /// What is added to that on a target that has no windows for nearby indices.
    pub(super) without_windows: usize,
    /// The further instructions that operations on 64-bit integers take, where the target has none of its own for them.
    pub(super) emulated: usize,
    pub(super) gathers: usize,
    /// With a multiple of so many lanes, every whole step has the same shuffles.
    pub(super) period: usize,
    pub(super) hint: usize,
    pub(super) traits: u32,
}

/// What a body does, as far as that limits the kinds of run that suit it.
pub mod traits {
    /// It has an operation that takes many instructions.
    pub const HEAVY: u32 = 1;
    /// It has an inner loop.
    pub const LOOPS: u32 = 2048;
    pub const COSTLY: u32 = HEAVY | LOOPS;
    /// A step that is not careful may stop at the edge of a slice, though no lane leaves the loop.
    pub const EDGES: u32 = 2;
    /// A whole run may end early, to empty a narrow counter.
    pub const PAUSES: u32 = 4;
    /// It has an effect other than a reduction.
    pub const EFFECTS: u32 = 8;
    /// Running an iteration twice would change a result.
    pub const ACCUMULATES: u32 = 16;
    /// It loads what it stores, so a repeating run has to load first, and start at an iteration that is not done.
    pub const IN_PLACE: u32 = 32;
    /// It has a condition that differs between lanes, which the scalar form may mispredict.
    pub const DIVERGES: u32 = 64;
    /// It keeps the latest or the best value, which takes a step many instructions to find.
    pub const PICKS: u32 = 128;
    /// Its tail gains nothing from an explicit length, as with an access to a part of each record.
    pub const FULL_TAIL: u32 = 256;
    /// It has an operation that gains little in vectors.
    pub const MARGINAL: u32 = 512;
    /// It is one test that leaves the loop, and nothing else.
    pub const SEARCHES: u32 = 4096;
    /// It stores whole records of more numbers than a stride that is shuffled.
    pub const WIDE_RECORDS: u32 = 8192;
    /// Its result depends on the lanes that iterations fall in, which a slice's address must not decide.
    pub const REORDERS: u32 = 16384;
    /// It copies values that are too large to hold one of for each lane, or may have too few lanes to gain.
    pub const UNWIELDY: u32 = 1024;
    /// It stands in another loop, or may be inlined into one, so it may well be short and often started.
    pub const NESTED: u32 = 1 << 15;
    /// It weighs each lane by its place in the run, so no step may reach back.
    pub const POSITIONAL: u32 = 1 << 16;
}

impl Shape {
    pub const EMPTY: Shape = Shape {
        operations: 0,
        outlined: 0,
        leaves: 1,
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
        without_windows: 0,
        emulated: 0,
        gathers: 0,
        period: 1,
        hint: 0,
        traits: 0,
    };

    /// Adds `count` operations on lanes of `bytes` bytes.
    pub const fn with(self, count: usize, bytes: usize) -> Shape {
        self.and(Shape { operations: count, bytes: count * bytes, widest: bytes, narrowest: bytes, ..Shape::EMPTY })
    }

    /// Adds `count` operations on each leaf of a value that may be a tuple, an array or a struct.
    pub const fn with_each<T: Lanes>(self, count: usize) -> Shape {
        assert!(
            T::LEAVES <= MAX_LEAVES,
            "a lane loop holds at most 256 numbers as one value; index the array where it is"
        );
        assert!(
            T::IS_HELD,
            "a lane loop cannot hold this type in lanes; mark a struct or an enum `#[vkernel(elemental)]`"
        );
        let shape = Shape { leaves: max(self.leaves, T::LEAVES), ..self }.with(count * T::LEAVES, size_of::<T::Leaf>());
        match () {
            () if T::IS_LANE => shape,
            () if !T::IS_SERIAL => shape.with_bitmasks(),
            () => shape.with_bitmasks().with_work(0, COPY).with_traits(if size_of::<T::Scalar>() > MAX_COPIED_BYTES {
                UNWIELDY
            } else {
                0
            }),
        }
    }

    pub const fn and(self, other: Shape) -> Shape {
        Shape {
            operations: self.operations + other.operations,
            outlined: self.outlined + other.outlined,
            leaves: max(self.leaves, other.leaves),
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
            without_windows: self.without_windows + other.without_windows,
            emulated: self.emulated + other.emulated,
            gathers: self.gathers + other.gathers,
            period: max(self.period, other.period),
            hint: self.hint,
            traits: self.traits | other.traits,
        }
    }

    /// Whether an elemental function is compiled once, and not at each call.
    pub(super) const fn is_outlined(self, repeated: bool) -> bool {
        self.operations - self.outlined
            > PASSING * self.leaves + if repeated { INLINED_REPEATEDLY } else { INLINED_ONCE }
    }

    pub const fn with_call(self, callee: Shape, repeated: bool) -> Shape {
        self.and(if callee.is_outlined(repeated) {
            Shape { outlined: callee.operations - PASSING, ..callee }
        } else {
            callee
        })
    }

    pub const fn with_work(self, arithmetic: usize, lanewise: usize) -> Shape {
        self.and(Shape { arithmetic, lanewise, ..Shape::EMPTY })
    }

    /// Adds what `count` multiplications of `T` cost beyond one instruction each.
    pub const fn with_products<T: Lane>(self, count: usize) -> Shape {
        self.and(Shape { emulated: if T::BYTES == 8 && !T::FLOAT { LONG_PRODUCT * count } else { 0 }, ..Shape::EMPTY })
    }

    /// Adds a scan, a running product, or a division by a variable.
    pub const fn with_slow_longs<T: Lane>(self) -> Shape {
        self.with_traits(if T::BYTES == 8 && !T::FLOAT { MARGINAL } else { 0 })
    }

    /// As `with_products`, for one cast.
    pub const fn with_cast<T: Lane, U: Lane>(self) -> Shape {
        let emulated = match (T::KIND, U::KIND) {
            (U64 | I64, F64) => LONG_TO_DOUBLE,
            (U64 | I64, F32) | (F32 | F64, U64 | I64) => LONG_AND_FLOAT,
            _ => 0,
        };
        self.and(Shape { emulated, ..Shape::EMPTY })
    }

    /// Adds a load at any index from a table of `E`s. A small one is in registers.
    pub const fn with_gather<E, X: Extent>(self) -> Shape {
        if is_small_table::<E, X>() { self } else { self.and(Shape { gathers: 1, traits: FULL_TAIL, ..Shape::EMPTY }) }
    }

    /// As `with_gather`, for indices that are mostly close together. They cost `lanewise` unless a window holds them.
    pub const fn with_nearby<E, X: Extent>(self, lanewise: usize) -> Shape {
        match size_of::<E>() {
            ..=4 => self.and(Shape { without_windows: lanewise, ..Shape::EMPTY }),
            _ => self.with_gather::<E, X>().with_work(0, lanewise),
        }
    }

    /// As `with_nearby`, for a line with so many bits of fraction.
    pub const fn with_scaled(self, shift: u32, lanewise: usize) -> Shape {
        self.and(Shape { without_windows: lanewise, period: if shift <= 5 { 1 << shift } else { 1 }, ..Shape::EMPTY })
    }

    /// Adds one of two shapes.
    pub const fn with_either(self, condition: bool, then: Shape, otherwise: Shape) -> Shape {
        self.and(if condition { then } else { otherwise })
    }

    /// Adds an access to one `T` in each `stride` of `E`s, which costs `lanewise` if they are too far apart to shuffle.
    pub const fn with_stride<E, T>(self, stride: usize, lanewise: usize) -> Shape {
        match size_of::<E>().saturating_mul(stride) {
            bytes if bytes == size_of::<T>() => self,
            bytes if bytes <= MAX_STRIDE * size_of::<T>() => {
                self.and(Shape { widest_record: bytes, traits: FULL_TAIL, ..Shape::EMPTY })
            }
            // Narrow lanes are slower to insert, and LLVM finds better ways to read them in the scalar form.
            _ if size_of::<T>() < 4 => self.with_work(0, max(lanewise, 2)).with_traits(FULL_TAIL),
            _ => self.with_work(0, lanewise).with_traits(FULL_TAIL),
        }
    }

    /// Adds an access to a whole value, which may turn out to be a lane.
    pub const fn with_whole<T: Lanes>(self, is_store: bool) -> Shape {
        let stored = if is_store { T::LEAVES } else { 0 };
        self.with_traits(if T::IS_LANE { 0 } else { FULL_TAIL } | if stored > MAX_STRIDE { WIDE_RECORDS } else { 0 })
            .with_work(0, if stored >= LONG_RECORD { LONG_RECORD_LEAF * stored } else { 0 })
    }

    /// Adds a load of a whole value at any index. LLVM keeps more than 32 of them in memory.
    pub const fn with_whole_gather<T: Lanes>(self) -> Shape {
        if T::IS_LANE { self } else { self.and(Shape { most_lanes: 32, ..Shape::EMPTY }) }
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

    pub const fn with_relaxed_reduction<T: Lane>(self) -> Shape {
        self.with_traits(if T::FLOAT { REORDERS } else { 0 })
    }

    pub const fn with_divergent_loop(self, carried: usize, live: usize) -> Shape {
        self.and(Shape { carried, live, ..Shape::EMPTY })
    }

    /// Adds a load of what was stored `gap` elements before, which a step cannot have among its own lanes.
    pub const fn with_gap(self, gap: i128, stride: i128) -> Shape {
        if stride == 0 || gap % stride != 0 || gap / stride <= 0 || gap / stride >= FAR_GAP as i128 {
            return self;
        }
        // A load that lies across two recent stores waits until they are in the cache.
        let distance = (gap / stride) as usize;
        let lanes = max(1 << distance.trailing_zeros(), 1 << max(distance / STEPS_TO_SETTLE, 1).ilog2());
        self.and(Shape { most_lanes: lanes, traits: if lanes < FEWEST_LANES { UNWIELDY } else { 0 }, ..Shape::EMPTY })
    }

    pub const fn with_hint(self, hint: usize) -> Shape {
        Shape { hint, ..self }
    }

    pub const fn with_traits(self, traits: u32) -> Shape {
        Shape { traits: self.traits | traits, ..self }
    }

    /// Whether it has any of these traits.
    pub(super) const fn has(self, traits: u32) -> bool {
        self.traits & traits != 0
    }
}
