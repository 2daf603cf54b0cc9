//! Loads of several adjacent elements in each lane: `t[k]` beside `t[k + 1]`, or a lane's own row in an inner loop.
//!
//! One wide load for each lane fills a *tile*, and shuffles turn it into columns of words, from which each load takes its
//! element. Filling never gives up a step. At the edge of the slice it notes the missing elements, for the loads.

use super::active::Active;
use super::columns::{Columns, Line, MAX_SPAN, Starts, bytes_read, fills_registers};
use super::indexed::Indices;
use super::nearby::{Nearby, has_windows};
use super::step::{RunKind, Step};
use super::varying::Lanes;
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::indexed::{Fetch, Spare, is_small_table};
use crate::vector::{Extent, MAX_STRIDE, Vector};
use core::mem::MaybeUninit;

/// Whether a tile may serve loads of `T`s from a table of length `X`, at a constant `stride` if there is one. Narrow strides
/// and small tables have shuffles of their own.
pub const fn may_tile<T: Lanes, X: Extent>(stride: Option<usize>) -> bool {
    let is_shuffled =
        matches!(stride, Some(stride) if stride <= MAX_STRIDE || stride == 8 && size_of::<T::Leaf>() == 1);
    T::IS_LANE && !is_shuffled && !is_small_table::<T::Leaf, X>()
}

/// Whether one does, in steps of so many lanes.
pub const fn is_tiled<B: Backend, T: Lanes, X: Extent>(stride: Option<usize>, lanes: usize) -> bool {
    may_tile::<T, X>(stride)
        && fills_registers::<T::Leaf>(lanes)
        && matches!(Fetch::of::<B, T::Leaf, X>(lanes), Fetch::OneByOne)
}

/// What is read at the edge of a slice, by a call.
pub struct Edge<E, const N: usize> {
    columns: Columns<E, N>,
    /// For each element, the lanes in which it is out of bounds.
    missing: MaybeUninit<[u64; MAX_SPAN]>,
}

impl<E, const N: usize> Edge<E, N> {
    pub const NEW: Self = Self { columns: Columns::NEW, missing: MaybeUninit::uninit() };
}

/// `SPAN` elements for each lane, or with 0, as many as fill a block. Each has a *key*, which counts up from the first's.
/// Its parts are apart so that LLVM keeps in registers all that it can.
pub struct Tile<'a, B, E, const N: usize, const SPAN: usize> {
    backend: B,
    /// Initialised as far as `WORDS` goes.
    columns: &'a mut Columns<E, N>,
    /// Its `missing` is initialised if `is_at_edge`.
    edge: &'a mut Edge<E, N>,
    is_at_edge: bool,
    first_key: usize,
    held: usize,
}

impl<'a, B: Backend, E: Lane, const N: usize, const SPAN: usize> Tile<'a, B, E, N, SPAN> {
    const LEN: usize = if SPAN == 0 { 16 / E::BYTES } else { SPAN };
    const WORDS: usize = (Self::LEN * E::BYTES).div_ceil(4);
    const COLUMNS: usize = if E::BYTES == 8 { Self::LEN } else { Self::WORDS };
    const READ: usize = bytes_read::<[E; SPAN]>() / E::BYTES;

    inlined! {
        pub fn new(backend: B, columns: &'a mut Columns<E, N>, edge: &'a mut Edge<E, N>) -> Self {
            const { assert!(SPAN <= MAX_SPAN) };
            let mut tile = Self { backend, columns, edge, is_at_edge: false, first_key: 0, held: 0 };
            unrolled_long!(column < Self::COLUMNS => match const { E::BYTES } {
                8 => tile.set(column, Vector::<B, u64, N>::zero(backend)),
                _ => tile.set(column, Vector::<B, u32, N>::zero(backend)),
            });
            tile
        }

        pub fn holds(&self, key: usize) -> bool {
            key.wrapping_sub(self.first_key) < self.held
        }

        /// Fills it by shuffles, if the indices are close enough together.
        pub fn fill_nearby(&mut self, key: usize, source: &[E], indices: impl Nearby<B, N>) -> bool {
            first_that_suits!((self, key, source, indices), if has_windows::<B, E, ()>(N) => Self::fill_from_windows, else |_, _, _, _| false)
        }

        fn fill_from_windows(&mut self, key: usize, source: &[E], indices: impl Nearby<B, N>) -> bool {
            let Some(windows) = indices.windows(self.backend, source, 4 * Self::WORDS) else { return false };
            unrolled_long!(column < Self::COLUMNS => match const { E::BYTES } {
                8 => self.set(column, windows.longs(8 * column)),
                _ => self.set(column, windows.words::<true>(4 * column)),
            });
            (self.first_key, self.held, self.is_at_edge) = (key, Self::LEN, false);
            true
        }

        /// Fills it from these indices on. With `WRAPS`, the later ones are worked out in their type, and not as `usize`s.
        pub fn fill<I: Lane, const WRAPS: bool>(&mut self, key: usize, source: &[E], Indices(indices): Indices<B, I, N>) {
            let len = if WRAPS { source.len().min(usize::try_from(I::RAW_MAX).unwrap_or(usize::MAX)) } else { source.len() };
            (self.first_key, self.held, self.is_at_edge) = (key, Self::LEN, false);
            if const { fills_registers::<E>(N) } && let Some(starts) = indices.within(len.saturating_sub(Self::READ - 1)) {
                // SAFETY: each start is that far from the slice's end.
                return unsafe { self.columns.read::<B, [E; SPAN], E>(self.backend, source.as_ptr(), starts.stored(&mut Spare::new()).indices()) };
            }
            cold();
            let wrap = |index: usize| if WRAPS { index.lane_cast::<I>().lane_cast() } else { index };
            self.read_each(source, &indices.cast::<usize>().to_array(), wrap);
        }

        /// Fills it from the indices `first + k * stride` on.
        pub fn fill_stepped(&mut self, key: usize, source: &[E], first: usize, stride: usize) {
            (self.first_key, self.held, self.is_at_edge) = (key, Self::LEN, false);
            if const { fills_registers::<E>(N) } && super::stepped::are_inside::<N>(source.len().saturating_sub(Self::READ - 1), first, stride) {
                // SAFETY: each start is that far from the slice's end. Hiding the first keeps LLVM from holding a pointer for each lane.
                return unsafe { self.columns.read::<B, [E; SPAN], E>(self.backend, source.as_ptr(), Line { first: crate::hidden(first as u64) as usize, stride }) };
            }
            cold();
            self.read_each(source, &starts_on(Line { first, stride }), |index| index);
        }

        fn read_each(&mut self, source: &[E], starts: &[usize; N], wrap: fn(usize) -> usize) {
            fill_edge(self.edge, Self::LEN, source, starts, wrap);
            self.is_at_edge = true;
            // SAFETY: that has initialised the edge's columns.
            unsafe {
                unrolled_long!(column < Self::COLUMNS => match const { E::BYTES } {
                    8 => self.set(column, self.edge.columns.get::<B, u64>(self.backend, column)),
                    _ => self.set(column, self.edge.columns.get::<B, u32>(self.backend, column)),
                });
            }
        }

        fn set<W: Lane>(&mut self, column: usize, lanes: Vector<B, W, N>) {
            self.columns.set(column, lanes)
        }

        /// An element's place among each lane's.
        fn position(&self, key: usize) -> usize {
            key.wrapping_sub(self.first_key) % Self::LEN
        }

        /// The column that has an element, and how many bits into it that starts.
        fn column<W: Lane>(&self, key: usize) -> (Vector<B, W, N>, u32) {
            assert!(W::BYTES == E::BYTES.max(4));
            let byte = self.position(key) * E::BYTES;
            // SAFETY: the columns are initialised as far as that.
            (unsafe { self.columns.get(self.backend, byte / W::BYTES) }, (byte % W::BYTES * 8) as u32)
        }

        /// Each lane's element that has this key, which it `holds`. The lanes must be among those that it was filled for.
        pub fn load<T: Lane, Kind: RunKind>(&self, step: &mut Step<B, N, Kind>, key: usize, active: impl Active<B, N>) -> Option<Vector<B, T, N>> {
            if self.is_at_edge {
                cold();
                // SAFETY: it is initialised at an edge.
                let Some(()) = step.stop_in(unsafe { self.edge.missing.assume_init_ref() }[self.position(key)], active) else { return None };
            }
            Some(self.get(key))
        }

        fn get<T: Lane>(&self, key: usize) -> Vector<B, T, N> {
            if const { E::BYTES >= 4 } {
                return self.column::<E::Unsigned>(key).0.retype();
            }
            let (words, bits) = self.column::<u32>(key);
            Self::shifted::<false>(words, bits).cast::<E::Unsigned>().retype()
        }

        /// A count that is no constant is cheaper in each lane, on the targets that can have it there.
        fn shifted<const LEFT: bool>(words: Vector<B, u32, N>, bits: u32) -> Vector<B, u32, N> {
            match (const { SPAN == 0 && B::BYTES > 16 }, LEFT) {
                (true, true) => words.shl_each(words.like_raw(bits as u64)),
                (true, false) => words.shr_each(words.like_raw(bits as u64)),
                (false, true) => words.shl_by(bits),
                (false, false) => words.shr_by(bits),
            }
        }

        /// The cast of what `load` gives. A narrow element is already in a word.
        pub fn widened<U: Lane>(&self, key: usize) -> Vector<B, U, N> {
            if const { E::BYTES >= 4 || U::BYTES <= E::BYTES } {
                return self.get::<E>(key).cast();
            }
            let (words, bits) = self.column::<u32>(key);
            if const { E::SIGNED } {
                Self::shifted::<true>(words, 32 - E::WIDTH - bits).retype::<i32>().shr_by(32 - E::WIDTH).cast()
            } else {
                (Self::shifted::<false>(words, bits) & words.like_raw(E::RAW_MAX)).retype::<i32>().cast()
            }
        }

        /// The little-endian integer, of up to four bytes, whose first byte has this key.
        pub fn joined<U: Lane>(&self, key: usize) -> Vector<B, U, N> {
            let ((low, bits), (high, _)) = (self.column::<u32>(key), self.column::<u32>(key.wrapping_add(U::BYTES - 1)));
            if bits == 0 { low } else { low.shr_by(bits) | high.shl_by(32 - bits) }.cast()
        }
    }
}

#[inline(never)]
fn starts_on<const N: usize>(line: Line) -> [usize; N] {
    core::array::from_fn(|lane| line.of(lane))
}

/// Initialises the edge for `len` elements in each lane, with zeros for those that are out of bounds.
#[inline(never)]
fn fill_edge<E: Lane, const N: usize>(
    edge: &mut Edge<E, N>,
    len: usize,
    source: &[E],
    starts: &[usize; N],
    wrap: fn(usize) -> usize,
) {
    let (len, per_word) = (len.min(MAX_SPAN), 4usize.div_ceil(E::BYTES));
    let (first, missing) = (edge.columns.as_mut_ptr().cast::<E>(), edge.missing.write([0; MAX_SPAN]));
    // SAFETY: the room has `MAX_SPAN` elements for each lane, a multiple of those in a word, and zeros are lanes.
    let columns = unsafe {
        first.write_bytes(0, len.next_multiple_of(per_word) * N);
        core::slice::from_raw_parts_mut(first, len.next_multiple_of(per_word) * N)
    };
    for (lane, &start) in starts.iter().enumerate() {
        let last = start.wrapping_add(len - 1);
        let wraps = wrap(last) != last;
        for (k, missing) in missing.iter_mut().enumerate().take(len) {
            match source.get(if wraps { wrap(start.wrapping_add(k)) } else { start.wrapping_add(k) }) {
                Some(&element) => columns[(k / per_word * N + lane) * per_word + k % per_word] = element,
                None => *missing |= 1 << (lane % 64),
            }
        }
    }
}
