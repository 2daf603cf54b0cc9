//! Gathers whole tuples, arrays and structs by wide loads. See `columns.rs`.

use super::active::Active;
use super::columns::{Columns, MAX_SPAN, bytes_read, fills_registers};
use super::numbers::Numbers;
use super::transposed::is_transposed;
use crate::backend::Backend;
use crate::cold;
use crate::lane::{AnyLane, Lane};
use crate::vector::indexed::Spare;
use crate::vector::{InBounds, Vector};
use core::mem::MaybeUninit;

/// Whether `gather` takes these values: they are numbers throughout, each of which lies within a word.
pub(super) const fn is_gathered_wide<B: Backend, T: Numbers>(lanes: usize) -> bool {
    let (size, is_long) = (size_of::<T>(), T::WORD == 8);
    let fits = size > 2 && size <= MAX_SPAN * if is_long { 8 } else { 4 };
    T::LEAF_BYTES == size
        && T::WORD <= 8
        && fits
        && !B::PORTABLE
        && if is_long { fills_registers::<u64>(lanes) } else { fills_registers::<u32>(lanes) }
}

/// Room for a copy of each lane's value, and for what is read beyond the last.
#[repr(C)]
struct Copies<T, const N: usize>([T; N], [u8; 8]);

inlined! {
    /// Panics unless `is_gathered_wide` holds.
    pub(super) fn gather<B: Backend, T: Numbers, I: Lane, const N: usize>(b: B, table: &[T], indices: InBounds<B, I, N>, _: impl Active<B, N>) -> T::Vectors<B, N> {
        first_that_suits!((b, table, indices), if T::WORD == 8 => by_words::<B, T, I, u64, N>, else by_words::<B, T, I, u32, N>)
    }

    fn by_words<B: Backend, T: Numbers, I: Lane, W: AnyLane, const N: usize>(b: B, table: &[T], indices: InBounds<B, I, N>) -> T::Vectors<B, N> {
        assert!(const { is_gathered_wide::<B, T>(N) && is_transposed::<B, [W; MAX_SPAN], N>() && N <= 64 });
        let (mut source, mut copies) = (table.as_ptr(), MaybeUninit::<Copies<T, N>>::uninit());
        let beyond = const { (bytes_read::<T>() - size_of::<T>()).div_ceil(if size_of::<T>() == 0 { 1 } else { size_of::<T>() }) };
        let (mut columns, mut spare, mut numbers) = (Columns::<W, N>::NEW, Spare::new(), None);
        // SAFETY: the values have no padding. What is read beyond each lane's is that of the next, or else zeros in the copies.
        // The columns are then those of records that start with a `T`.
        unsafe {
            let mut starts = indices.stored(&mut spare).indices();
            if !indices.are_below(table.len().saturating_sub(beyond)) {
                cold();
                copy_each(table, starts, copies.as_mut_ptr());
                (source, starts) = (copies.as_ptr().cast(), &*numbers.insert(Vector::<B, I, N>::iota(b).to_array()));
            }
            columns.read::<B, T, T>(b, source, starts);
            T::load_from::<B, [W; MAX_SPAN], N>(b, columns.as_mut_ptr().cast(), 0)
        }
    }
}

/// # Safety
/// The copies must be writable.
#[inline(never)]
unsafe fn copy_each<T, I: Lane, const N: usize>(table: &[T], indices: &[I; N], copies: *mut Copies<T, N>) {
    // SAFETY: the caller's promise.
    unsafe {
        (&raw mut (*copies).1).write([0; 8]);
        for (k, index) in indices.iter().enumerate() {
            copies.cast::<T>().add(k).copy_from_nonoverlapping(&table[index.lane_cast::<usize>()], 1);
        }
    }
}
