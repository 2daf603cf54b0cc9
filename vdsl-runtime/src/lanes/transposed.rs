//! Moves whole records that are wide, padded, or of mixed lanes.
//!
//! A record is read as *words*, which shuffles turn into *columns*: one vector for each word of the record. A leaf is
//! then a part of one column. Padding passes through the back end's opaque moves, and is written as zeros.

use super::numbers::Numbers;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{MAX_STRIDE, Unaligned, Vector};
use core::mem::MaybeUninit;

/// Room for the columns of `N` records. It is never moved, which could lose the bytes where a record has padding.
#[repr(C, align(64))]
struct Columns<R, const N: usize>(MaybeUninit<[R; N]>);

const fn is_padded<R: Numbers>() -> bool {
    R::LEAF_BYTES != size_of::<R>()
}

const fn word_bytes<R: Numbers>() -> usize {
    if R::WORD > 4 { R::WORD } else { 1 << (size_of::<R>() | 4).trailing_zeros() }
}

/// Whether these records go through columns.
pub(super) const fn is_transposed<B: Backend, R: Numbers, const N: usize>() -> bool {
    let (size, word) = (size_of::<R>(), word_bytes::<R>());
    if B::PORTABLE || word > 8 || R::COUNT == 0 || N * word < 16 || !N.is_power_of_two() {
        return false;
    }
    match is_padded::<R>() {
        true => B::OPAQUE_MOVES && (word >= 4 || size <= MAX_STRIDE * word),
        // A few lanes of one size are shuffled as they are.
        false => R::COUNT > MAX_STRIDE || R::COUNT * R::WORD != size,
    }
}

/// One word after the last whole chunk moves by itself. Without an overlap, LLVM drops the stores that change nothing.
const fn has_odd_word<W, Chunk, R: Numbers>() -> bool {
    size_of::<R>() % size_of::<Chunk>() == size_of::<W>() && !is_padded::<R>()
}

const fn chunks<W, Chunk, R: Numbers>() -> usize {
    size_of::<R>().div_ceil(size_of::<Chunk>()) - has_odd_word::<W, Chunk, R>() as usize
}

/// Calls a function with the type of a word, and that of the *chunk* of a wide record that is shuffled at once.
macro_rules! by_word {
    ($function:ident::<$($generic:ty),*>$arguments:tt) => {
        match () {
            () if const { word_bytes::<R>() == 8 } => $function::<u64, [u64; 2], $($generic,)* N>$arguments,
            () if const { word_bytes::<R>() == 4 } => $function::<u32, [u32; 4], $($generic,)* N>$arguments,
            () if const { word_bytes::<R>() == 2 } => $function::<u16, [u16; 4], $($generic,)* N>$arguments,
            () => $function::<u8, [u8; 4], $($generic,)* N>$arguments,
        }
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
        const { assert!(!core::mem::needs_drop::<R>(), "a lane value cannot implement `Drop`") };
        // The leaves go to a copy that LLVM keeps in registers, which is then stored once.
        let mut copy = Columns::<R, N>(MaybeUninit::uninit());
        let copy = copy.0.as_mut_ptr();
        // SAFETY: `store_to` gets zeros, and makes columns exactly if this expects them.
        unsafe {
            copy.write_bytes(0, 1);
            R::store_to::<B, R, N>(b, values, copy, 0);
            if const { is_transposed::<B, R, N>() } {
                by_word!(from_columns::<B, R>(b, copy.cast(), records))
            } else {
                super::edit::copy_by_registers::<B, _>(copy, records)
            }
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
    unsafe fn from_word<W: Lane, Chunk, B: Backend, T: Lane, const N: usize>(b: B, columns: *const [W; N], offset: usize) -> Vector<B, T, N> {
        // SAFETY: the leaf lies inside this column.
        let words = Vector::load(b, unsafe { &*columns.add(offset / W::BYTES) });
        words.shr_by((offset % W::BYTES * 8) as u32).cast::<T::Unsigned>().retype()
    }

    #[allow(clippy::extra_unused_type_parameters, reason = "as above")]
    unsafe fn into_word<W: Lane, Chunk, B: Backend, T: Lane, const N: usize>(lanes: Vector<B, T, N>, columns: *mut [W; N], offset: usize) {
        // SAFETY: as above.
        let column = unsafe { &mut *columns.add(offset / W::BYTES) };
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
    unsafe fn to_columns<W: Lane, Chunk, B: Backend, R: Numbers, const N: usize>(b: B, records: &[R; N], columns: *mut [W; N]) {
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
            unrolled_long!(chunk < chunks::<W, Chunk, R>() => {
                let (first, mut chunks) = (first_word::<W, Chunk, R>(chunk), MaybeUninit::<[Chunk; N]>::uninit());
                let chunks = chunks.as_mut_ptr();
                looped!(k < N => copy_frozen::<B, R, Chunk>(b, (&raw const records[k]).cast::<W>().add(first).cast(), chunks.cast::<Chunk>().add(k)));
                unrolled_long!(word < size_of::<Chunk>() / W::BYTES => Vector::<B, W, N>::load_field(b, chunks, word).store(&mut *columns.add(first + word)));
            });
            if const { has_odd_word::<W, Chunk, R>() } {
                let last = size_of::<R>() / W::BYTES - 1;
                each_lane!(k => (*columns.add(last))[k] = (&raw const records[k]).cast::<W>().add(last).read_unaligned());
            }
        }
    }

    /// As for `to_columns`.
    unsafe fn from_columns<W: Lane, Chunk, B: Backend, R: Numbers, const N: usize>(b: B, columns: *const [W; N], records: *mut [R; N]) {
        // SAFETY: each chunk lies inside its record.
        unsafe {
            if const { size_of::<R>() <= MAX_STRIDE * W::BYTES } {
                let mut copy = Columns::<R, N>(MaybeUninit::uninit());
                interleave(b, columns, copy.0.as_mut_ptr());
                return super::edit::copy_by_registers::<B, _>(copy.0.as_ptr(), records);
            }
            unrolled_long!(chunk < chunks::<W, Chunk, R>() => {
                let (first, mut chunks) = (first_word::<W, Chunk, R>(chunk), MaybeUninit::<[Chunk; N]>::uninit());
                interleave(b, columns.add(first), chunks.as_mut_ptr());
                looped!(k < N => {
                    let target = records.cast::<R>().add(k).cast::<W>().add(first);
                    target.cast::<Chunk>().write_unaligned(chunks.as_ptr().cast::<Chunk>().add(k).read())
                });
            });
            if const { has_odd_word::<W, Chunk, R>() } {
                let last = size_of::<R>() / W::BYTES - 1;
                each_lane!(k => records.cast::<R>().add(k).cast::<W>().add(last).write_unaligned((*columns.add(last))[k]));
            }
        }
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
