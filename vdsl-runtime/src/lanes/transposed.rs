//! Moves whole records that are wide, padded or of mixed lanes, or whose fields are stored together.
//!
//! A record is read as *words*, which shuffles turn into *columns*: one vector for each word of the record. A leaf is
//! then a part of one column. Padding passes through the back end's opaque moves, and is written as zeros.

use super::numbers::Numbers;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{MAX_STRIDE, Unaligned, Vector, zipped};
use core::mem::MaybeUninit;

/// Room for the columns of `N` records. It is never moved, which could lose the bytes where a record has padding.
#[repr(C, align(64))]
struct Columns<R, const N: usize>(MaybeUninit<[R; N]>);

impl<R: Numbers, const N: usize> Columns<R, N> {
    /// Gives the values' columns if `is_transposed` holds, and else their records. LLVM keeps them in registers.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn fill<B: Backend>(&mut self, b: B, values: R::Vectors<B, N>) -> *const [R; N] {
        const { assert!(!core::mem::needs_drop::<R>(), "a lane value cannot implement `Drop`") };
        let room = self.0.as_mut_ptr();
        // SAFETY: `store_to` gets zeros.
        unsafe {
            room.write_bytes(0, 1);
            R::store_to::<B, R, N>(b, values, room, 0);
        }
        room
    }
}

const fn is_padded<R: Numbers>() -> bool {
    R::LEAF_BYTES != size_of::<R>()
}

/// Whether it is a few lanes of one size, which are shuffled as they are.
const fn is_even<R: Numbers>() -> bool {
    !is_padded::<R>() && R::COUNT <= MAX_STRIDE && R::COUNT.saturating_mul(R::WORD) == size_of::<R>()
}

const fn word_bytes<R: Numbers>() -> usize {
    if R::WORD > 4 || is_even::<R>() { R::WORD } else { 1 << (size_of::<R>() | 4).trailing_zeros() }
}

/// Whether these records go through columns.
pub(super) const fn is_transposed<B: Backend, R: Numbers, const N: usize>() -> bool {
    let (size, word) = (size_of::<R>(), word_bytes::<R>());
    if B::PORTABLE || word > 8 || R::COUNT == 0 || N * word < 16 || !N.is_power_of_two() {
        return false;
    }
    match is_padded::<R>() {
        true => B::OPAQUE_MOVES && (word >= 4 || size <= MAX_STRIDE * word),
        false => !is_even::<R>() || R::COUNT > 1 && Vector::<B, R::First, N>::zips::<R>(),
    }
}

/// Calls a function with the type of a word, and that of the *chunk* of a wide record that is shuffled at once.
macro_rules! by_word {
    ($function:ident::<$($generic:ty),*>$arguments:tt) => {
        first_that_suits!(
            unsafe $arguments,
            if word_bytes::<R>() == 8 => $function::<u64, [u64; 2], $($generic,)* N>,
            if word_bytes::<R>() == 4 => $function::<u32, [u32; 4], $($generic,)* N>,
            if word_bytes::<R>() == 2 => $function::<u16, [u16; 4], $($generic,)* N>,
            else $function::<u8, [u8; 4], $($generic,)* N>
        )
    };
}

inlined! {
    pub(super) fn load<B: Backend, R: Numbers, const N: usize>(b: B, records: &[R; N]) -> R::Vectors<B, N> {
        let mut columns = Columns::<R, N>(MaybeUninit::uninit());
        // SAFETY: `load_from` gets the columns exactly if it expects them.
        unsafe {
            if const { !is_transposed::<B, R, N>() } {
                return R::load_from::<B, R, N>(b, records, 0);
            }
            // Zeros make the columns valid to borrow, and LLVM drops them.
            columns.0.as_mut_ptr().write_bytes(0, 1);
            by_word!(to_columns::<B, R>(b, records, columns.0.as_mut_ptr().cast()));
            R::load_from::<B, R, N>(b, columns.0.as_ptr(), 0)
        }
    }

    /// # Safety
    /// The records must be valid for writes.
    pub(super) unsafe fn store<B: Backend, R: Numbers, const N: usize>(b: B, values: R::Vectors<B, N>, records: *mut [R; N]) {
        let mut copy = Columns::<R, N>(MaybeUninit::uninit());
        let copy = copy.fill(b, values);
        // SAFETY: the copy has columns exactly if this expects them.
        unsafe {
            if const { is_transposed::<B, R, N>() } {
                by_word!(from_columns::<B, R>(b, copy.cast(), None, records))
            } else {
                super::edit::copy_by_registers::<B, _>(copy, records)
            }
        }
    }

    /// As `store`, for records that the step has loaded as `old`. A chunk that has not changed is not stored. For the fields
    /// that the body leaves alone, LLVM sees that, and then drops their loads too.
    pub(super) fn update<B: Backend, R: Numbers, const N: usize>(b: B, values: R::Vectors<B, N>, old: R::Vectors<B, N>, records: &mut [R; N]) {
        // SAFETY: the records are borrowed, and both copies have columns.
        unsafe {
            if const { !is_transposed::<B, R, N>() || is_padded::<R>() || is_even::<R>() } {
                return store::<B, R, N>(b, values, records);
            }
            let (mut after, mut before) = (Columns::<R, N>(MaybeUninit::uninit()), Columns::<R, N>(MaybeUninit::uninit()));
            by_word!(from_columns::<B, R>(b, after.fill(b, values).cast(), Some(before.fill(b, old).cast()), &raw mut *records))
        }
    }

    /// # Safety
    /// `is_transposed` holds, and the columns are those of records with a `T` at `offset`.
    pub(super) unsafe fn leaf<B: Backend, T: Lane, R: Numbers, const N: usize>(b: B, columns: *const [R; N], offset: usize) -> Vector<B, T, N> {
        // SAFETY: the caller's promise.
        unsafe { by_word!(from_word::<B, T>(b, columns.cast(), offset)) }
    }

    /// # Safety
    /// As for `leaf`, and that `T` is zero.
    pub(super) unsafe fn set_leaf<B: Backend, T: Lane, R: Numbers, const N: usize>(lanes: Vector<B, T, N>, columns: *mut [R; N], offset: usize) {
        // SAFETY: the caller's promise.
        unsafe { by_word!(into_word::<B, T>(lanes, columns.cast(), offset)) }
    }

    #[allow(clippy::extra_unused_type_parameters, reason = "`by_word!` names the chunk")]
    unsafe fn from_word<W: Lane, Chunk, B: Backend, T: Lane, const N: usize>(b: B, columns: *const u8, offset: usize) -> Vector<B, T, N> {
        // SAFETY: the leaf lies inside this column.
        let words = Vector::load(b, unsafe { &*columns.cast::<[W; N]>().add(offset / W::BYTES) });
        words.shr_by((offset % W::BYTES * 8) as u32).cast::<T::Unsigned>().retype()
    }

    #[allow(clippy::extra_unused_type_parameters, reason = "as above")]
    unsafe fn into_word<W: Lane, Chunk, B: Backend, T: Lane, const N: usize>(lanes: Vector<B, T, N>, columns: *mut u8, offset: usize) {
        // SAFETY: as above.
        let column = unsafe { &mut *columns.cast::<[W; N]>().add(offset / W::BYTES) };
        let words = lanes.valid().retype::<T::Unsigned>().cast::<W>().shl_by((offset % W::BYTES * 8) as u32);
        (Vector::load(lanes.backend(), column) | words).store(column);
    }

    /// The last chunk moves back to stay inside the record.
    fn first_word<W, Chunk, R>(chunk: usize) -> usize {
        let (start, last) = (chunk * size_of::<Chunk>(), size_of::<R>() - size_of::<Chunk>());
        (if start < last { start } else { last }) / size_of::<W>()
    }

    /// Copies a `T` such that all its bytes are initialised. If it comes from padded records, it is whole blocks.
    unsafe fn copy_frozen<B: Backend, R: Numbers, T>(b: B, source: *const T, target: *mut T) {
        // SAFETY: the caller has room for a `T` at both.
        unsafe {
            if const { !is_padded::<R>() } {
                target.cast::<MaybeUninit<T>>().write(source.cast::<MaybeUninit<T>>().read_unaligned())
            } else {
                copy_opaquely(b, source, target)
            }
        }
    }

    /// # Safety
    /// Both must have room for a `T`, which is whole blocks.
    pub(super) unsafe fn copy_opaquely<C: Backend, T>(b: C, source: *const T, target: *mut T) {
        if const { !size_of::<T>().is_multiple_of(C::BYTES) && C::BYTES > 16 } {
            // SAFETY: the caller's promise.
            return unsafe { copy_opaquely(b.block(), source, target) };
        }
        let (source, target) = (source.cast::<u8>(), target.cast::<Unaligned<C::Reg>>());
        // SAFETY: each register lies inside both values.
        unrolled!(r < size_of::<T>() / C::BYTES => unsafe { (*target.add(r)).0 = b.load_opaque(source.add(r * C::BYTES)) });
    }

    /// `is_transposed` must hold, and the columns be aligned and as large as the records.
    unsafe fn to_columns<W: Lane, Chunk, B: Backend, R: Numbers, const N: usize>(b: B, records: &[R; N], columns: *mut u8) {
        let columns = columns.cast::<[W; N]>();
        // SAFETY: each chunk lies inside its record, and is initialised once it is copied.
        unsafe {
            if const { size_of::<R>() <= MAX_STRIDE * W::BYTES } {
                let mut frozen = Columns::<R, N>(MaybeUninit::uninit());
                if const { is_padded::<R>() } {
                    copy_frozen::<B, R, _>(b, records, frozen.0.as_mut_ptr());
                }
                return unrolled_long!(word < size_of::<R>() / W::BYTES => match () {
                    () if const { is_padded::<R>() } => Vector::<B, W, N>::load_field(b, frozen.0.as_ptr(), word),
                    () => Vector::load_field_in_memory(b, records, word),
                }.store(&mut *columns.add(word)));
            }
            each_lane_of!(R, Chunk, |chunk| {
                let (first, mut chunks) = (first_word::<W, Chunk, R>(chunk), MaybeUninit::<[Chunk; N]>::uninit());
                let chunks = chunks.as_mut_ptr();
                each_lane_of!([W; N], W, |k| copy_frozen::<B, R, Chunk>(b, (&raw const records[k]).cast::<W>().add(first).cast(), chunks.cast::<Chunk>().add(place::<B, W, N>(k))));
                if const { W::BYTES >= 4 } {
                    fitted!(b, N * W::BYTES, |fit| transpose_blocks::<_, W, N, true>(fit, chunks.cast(), columns.add(first)));
                } else {
                    unrolled_long!(word < size_of::<Chunk>() / W::BYTES => Vector::<B, W, N>::load_field(b, chunks, word).store(&mut *columns.add(first + word)));
                }
            });
        }
    }

    /// As for `to_columns`, and for any columns that the records have `now`.
    unsafe fn from_columns<W: Lane, Chunk, B: Backend, R: Numbers, const N: usize>(b: B, columns: *const u8, now: Option<*const u8>, records: *mut [R; N]) {
        let columns = columns.cast::<[W; N]>();
        // SAFETY: each chunk lies inside its record.
        unsafe {
            if const { is_even::<R>() } {
                let mut fields = [Vector::<B, W, N>::zero(b); MAX_STRIDE];
                unrolled!(word < size_of::<R>() / W::BYTES => fields[word % MAX_STRIDE] = Vector::load(b, &*columns.add(word)));
                return Vector::store_fields(&fields, records);
            }
            if const { size_of::<R>() <= MAX_STRIDE * W::BYTES } {
                let mut copy = Columns::<R, N>(MaybeUninit::uninit());
                interleave(b, columns, copy.0.as_mut_ptr());
                return super::edit::copy_by_registers::<B, _>(copy.0.as_ptr(), records);
            }
            each_lane_of!(R, Chunk, |chunk| {
                let (first, mut chunks) = (first_word::<W, Chunk, R>(chunk), MaybeUninit::<[Chunk; N]>::uninit());
                if let Some(now) = now {
                    let mut changes = Vector::zero(b);
                    unrolled_long!(word < size_of::<Chunk>() / W::BYTES => {
                        let (new, old) = (columns.add(first + word), now.cast::<[W; N]>().add(first + word));
                        changes = changes | Vector::load(b, &*new) ^ Vector::load(b, &*old)
                    });
                    if !changes.simd_ne(Vector::zero(b)).any() {
                        return;
                    }
                }
                if const { W::BYTES >= 4 } {
                    fitted!(b, N * W::BYTES, |fit| transpose_blocks::<_, W, N, false>(fit, columns.add(first), chunks.as_mut_ptr().cast()));
                } else {
                    interleave(b, columns.add(first), chunks.as_mut_ptr());
                }
                each_lane_of!([W; N], W, |k| {
                    let target = records.cast::<R>().add(k).cast::<W>().add(first);
                    target.cast::<Chunk>().write_unaligned(chunks.as_ptr().cast::<Chunk>().add(place::<B, W, N>(k)).read())
                });
            });
        }
    }

    /// Where record `k` has its chunk. Those that are blocks lie so that no shuffle has to cross a block.
    pub(super) fn place<B: Backend, W: Lane, const N: usize>(k: usize) -> usize {
        if const { W::BYTES < 4 } {
            return k;
        }
        let (lanes, words) = const { (super::plan::min(N, B::BYTES / W::BYTES), 16 / W::BYTES) };
        k / lanes * lanes + k % words * (lanes / words) + k % lanes / words
    }

    /// From chunks that are blocks to their columns, or back.
    ///
    /// # Safety
    /// Both must have room for `N` blocks, and the source be initialised. `N` words must fill registers of `C`.
    pub(super) unsafe fn transpose_blocks<C: Backend, W: Lane, const N: usize, const TO_COLUMNS: bool>(b: C, source: *const [W; N], target: *mut [W; N]) {
        let (source, target) = (source.cast::<Unaligned<C::Reg>>(), target.cast::<Unaligned<C::Reg>>());
        let (registers, words) = const { (N * W::BYTES / C::BYTES, 16 / W::BYTES) };
        unrolled_long!(r < N * W::BYTES / C::BYTES => {
            let (mut rows, at) = ([b.zero(); 4], [(r * words, 1), (r, registers)]);
            let ((from, from_step), (to, to_step)) = (at[!TO_COLUMNS as usize], at[TO_COLUMNS as usize]);
            // SAFETY: the caller's promise.
            unsafe {
                looped!(word < 16 / W::BYTES => rows[word % 4] = (*source.add(from + word * from_step)).0);
                rows = zipped::<C, W>(b, rows, words);
                looped!(word < 16 / W::BYTES => (*target.add(to + word * to_step)).0 = rows[word % 4]);
            }
        });
    }

    /// Fills records of a few words from as many columns.
    unsafe fn interleave<B: Backend, W: Lane, Record, const N: usize>(b: B, columns: *const [W; N], records: *mut [Record; N]) {
        // SAFETY: the caller's promise, and zeros are lanes.
        unsafe {
            records.write_bytes(0, 1);
            let records = &mut *records.cast::<[MaybeUninit<Record>; N]>();
            unrolled_long!(word < size_of::<Record>() / W::BYTES => Vector::load(b, &*columns.add(word)).store_field(records, word, None, false));
        }
    }
}

/// The `Numbers::WORD` of a type with this alignment whose fields have these.
pub const fn word_of(fields: &[usize], alignment: usize) -> usize {
    let (mut word, mut k) = (1, 0);
    while k < fields.len() {
        word = super::plan::max(word, fields[k]);
        k += 1;
    }
    if word > alignment { usize::MAX } else { word }
}
