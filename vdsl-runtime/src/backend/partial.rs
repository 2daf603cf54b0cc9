//! Loads and stores of part of a register, for CPUs without masked ones. They touch no byte beyond the part.

use super::{Backend, reinterpret};
use crate::lane::Lane;

inlined! {
    /// See [`Backend::load_first`].
    pub unsafe fn load_first<B: Backend, T: Lane>(b: B, source: *const T, count: usize) -> B::Reg {
        let count = count.min(B::BYTES / T::BYTES);
        // SAFETY: every read ends at or before lane `count`, and registers are plain bytes.
        unsafe {
            if const { B::BYTES > 16 } {
                let half = B::BYTES / 2 / T::BYTES;
                let skipped = if count >= half { half } else { 0 };
                let part = b.half().load_first(source.add(skipped), count - skipped);
                reinterpret(if count >= half {
                    [source.cast::<<B::Half as Backend>::Reg>().read_unaligned(), part]
                } else {
                    [part, b.half().zero()]
                })
            } else {
                reinterpret(load_block::<T>(source.cast(), count * T::BYTES))
            }
        }
    }

    /// Up to 16 bytes as two overlapping little-endian reads.
    unsafe fn load_block<T: Lane>(source: *const u8, bytes: usize) -> [u64; 2] {
        // SAFETY: each read lies within the `bytes` bytes that the caller vouches for.
        unsafe {
            if bytes >= 8 {
                let last = source.add(bytes - 8).cast::<u64>().read_unaligned();
                let high = if bytes == 8 { 0 } else { last >> (8 * (16 - bytes)) };
                [source.cast::<u64>().read_unaligned(), high]
            } else if bytes == 0 {
                [0, 0]
            } else if bytes >= 4 {
                let last = source.add(bytes - 4).cast::<u32>().read_unaligned() as u64;
                [source.cast::<u32>().read_unaligned() as u64 | last << (8 * (bytes - 4)), 0]
            } else if T::BYTES == 2 {
                [source.cast::<u16>().read_unaligned() as u64, 0]
            } else {
                let (middle, last) = (bytes / 2, bytes - 1);
                [
                    *source as u64
                        | (*source.add(middle) as u64) << (8 * middle)
                        | (*source.add(last) as u64) << (8 * last),
                    0,
                ]
            }
        }
    }

    /// See [`Backend::store_first`].
    pub unsafe fn store_first<B: Backend, T: Lane>(b: B, a: B::Reg, target: *mut T, count: usize) {
        let count = count.min(B::BYTES / T::BYTES);
        // SAFETY: every write ends at or before lane `count`, and registers are plain bytes.
        unsafe {
            if const { B::BYTES > 16 } {
                let half = B::BYTES / 2 / T::BYTES;
                let [low, high] = b.split(a);
                let (part, skipped) = if count >= half {
                    target.cast::<<B::Half as Backend>::Reg>().write_unaligned(low);
                    (high, half)
                } else {
                    (low, 0)
                };
                b.half().store_first(part, target.add(skipped), count - skipped);
            } else {
                store_block::<T>(reinterpret(a), target.cast(), count * T::BYTES);
            }
        }
    }

    /// Up to 16 bytes as two overlapping little-endian writes.
    unsafe fn store_block<T: Lane>([low, high]: [u64; 2], target: *mut u8, bytes: usize) {
        // SAFETY: each write lies within the `bytes` bytes that the caller vouches for.
        unsafe {
            if bytes >= 8 {
                let last = (((high as u128) << 64 | low as u128) >> (8 * (bytes - 8))) as u64;
                target.cast::<u64>().write_unaligned(low);
                target.add(bytes - 8).cast::<u64>().write_unaligned(last);
            } else if bytes >= 4 {
                target.cast::<u32>().write_unaligned(low as u32);
                target.add(bytes - 4).cast::<u32>().write_unaligned((low >> (8 * (bytes - 4))) as u32);
            } else if bytes > 0 && T::BYTES <= 2 {
                *target = low as u8;
                *target.add(bytes / 2) = (low >> (8 * (bytes / 2))) as u8;
                *target.add(bytes - 1) = (low >> (8 * (bytes - 1))) as u8;
            }
        }
    }

    /// See [`Backend::store_where`].
    pub unsafe fn store_blended<B: Backend, T: Lane>(b: B, a: B::Reg, target: *mut T, mask: B::Reg) {
        let target = target.cast::<B::Reg>();
        // SAFETY: the caller has exclusive access to the whole register, so nobody sees the old lanes rewritten.
        // Pinning them keeps LLVM from making this a `vmaskmov` store, which is microcoded on Zen 1 to 3.
        unsafe { target.write_unaligned(b.select::<T>(mask, a, b.pin_mask(target.read_unaligned()))) }
    }
}
