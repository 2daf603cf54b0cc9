//! The thresholds and weights by which the macro chooses between ways to run a loop. Those that need types are in the
//! runtime's `plan`.

/// From this many operations on, testing whether any lane needs an arm costs less than the arm.
pub const WORTH_SKIPPING: usize = 24;
/// What a division or a square root counts for in that.
pub const SLOW_OPERATION: usize = WORTH_SKIPPING / 3;
/// Around a skipped arm of this many operations, another is skipped only if it has twice as many.
pub const NESTED_SKIPS: usize = 2 * WORTH_SKIPPING;

/// A loop with literal bounds is unrolled up to this many trips, and further only if a store needs it.
pub const ALWAYS_UNROLLED: usize = 16;
/// The most copies that a nest of unrolled loops makes.
pub const MAX_UNROLLED: usize = 64;
/// The most statements that a loop is unrolled to because a store needs it.
pub const MAX_UNROLLED_STATEMENTS: usize = 1 << 15;
/// The copies of a loop whose count is a constant that the macro cannot see.
pub const UNSEEN_UNROLLED: usize = 8;
/// The most elements of an array that is held as a value for each. Longer ones are held as one value.
pub const MAX_APART: usize = 32;

/// The most statements in a row that become one basic block, in whose length LLVM takes quadratic time.
pub const LONGEST_BLOCK: usize = 32;

/// The largest `K` for which `x[i / K]` is loaded and repeated, and `i % K` comes from a table.
pub const MAX_PERIOD: i128 = 64;
/// The largest stride that has a window of records.
pub const MAX_WINDOW_STRIDE: i64 = 65536;

/// The most bits of fraction in an index that is a line in the counter, for its lanes to be worked out in 32 bits.
pub const MAX_SCALE: i128 = 24;
/// The most elements in a tile of adjacent loads, the widest gap between those, and the most tiles in an inner loop.
pub const MAX_TILE_SPAN: i64 = 16;
pub const MAX_TILE_GAP: i64 = 4;
pub const MAX_ROW_TILES: usize = 8;

/// Up to this many iterations on, a load takes what a store left from its lanes. Further on, the distance limits the lanes.
pub const MAX_FORWARDED: i64 = 16;
/// The most stores at a cursor that one iteration makes, and that its text has, for them to be a compress.
pub const MAX_AT_CURSOR: usize = 4;
pub const MAX_SPELLINGS_AT_CURSOR: usize = 32;

/// How many operations each of these counts for in a body's size.
pub mod weight {
    pub const MATH: usize = 4;
    pub const GATHER: usize = 12;
    pub const SHUFFLED: usize = 2;
    pub const BIT_COUNT: usize = 8;
    pub const SCAN: usize = 4;
}

/// What it takes to make up for an access that goes one lane at a time, in halves of an operation.
pub mod lanewise {
    pub const OPERATION: usize = 2;
    pub const LOAD: usize = 1;
    pub const STORE: usize = 4;
    /// Added where the scalar form steps a pointer, and vectors multiply 64-bit lanes.
    pub const MULTIPLIED_INDEX: usize = 6;
    pub const STEPPED_INDEX: usize = 2;
    /// Added where indices are worked out and checked in 64-bit lanes, and where a scatter is rehearsed too.
    pub const LONG_INDEX: usize = 14;
    /// Added for a tile in a loop that may well end at once.
    pub const SEARCHED_ROW: usize = 14;
    /// Added for an inner loop that the scalar form runs in vectors, along each row.
    pub const MAPPED_ROW: usize = 24;
    /// What the scalar form loses where it walks from node to node: it waits for each, and mispredicts the end.
    pub const CHASING: usize = 64;
    pub const REHEARSED: usize = 8;
    pub const LONG_SCAN: usize = 4;
}
