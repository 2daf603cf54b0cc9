//! Moves of narrow lanes across whole registers, which `avx512icl` has.

use super::{Mask, Unaligned, Vector, assemble};
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;
use crate::target::extension::Icl;
use core::mem::MaybeUninit;

inlined! {
    /// Byte `k` is the byte `offsets[k]` after `start` in `records`. The offsets are below `span`, which is at most 256.
    /// With constant arguments, all masks and indices fold to constants.
    ///
    /// # Safety
    /// The records must be initialised throughout and fill a register.
    pub(super) unsafe fn pick_bytes<C: Backend, Records>(
        b: C,
        icl: Icl,
        records: *const Records,
        (start, span): (usize, usize),
        offsets: C::Reg,
    ) -> C::Reg {
        let (mut picked, mut places, register) = (b.zero(), b.zero(), b.splat(C::BYTES as u8));
        looped!(piece < 256 / C::BYTES => if piece * C::BYTES < span {
            // The last piece moves back to stay inside the records.
            let first = (start + piece * C::BYTES).min(size_of::<Records>().saturating_sub(C::BYTES));
            let indices = b.add::<u8>(offsets, b.splat(start.wrapping_sub(first) as u8));
            let inside = b.lt::<u8>(indices, register);
            // SAFETY: the register is inside the records.
            let bytes = unsafe { (*(records.cast::<u8>().add(first) as *const Unaligned<C::Reg>)).0 };
            match piece {
                0 if span > C::BYTES => (picked, places) = (bytes, indices),
                1 => picked = b.permute_bytes_of_two(icl, picked, bytes, b.select::<u8>(inside, b.or(indices, register), places)),
                _ => picked = b.permute_bytes(icl, picked, b.to_mask_register::<u8>(inside), bytes, indices),
            }
        });
        picked
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    /// Whether the functions here may beat compressing eight lanes at a time.
    pub(super) const GAINS_FROM_ICL: bool = B::MAY_BE_ICL && T::BYTES <= 2 && N > 8;

    inlined! {
        /// `store_field` for records of three bytes. Each lane's place in its register of records differs from every
        /// other's, so one permutation serves all three registers.
        ///
        /// # Safety
        /// As for `store_field`.
        pub(super) unsafe fn store_thirds_on<C: Backend>(
            self,
            b: C,
            icl: Icl,
            records: *mut u8,
            field: usize,
            mask: Option<Mask<B, T, N>>,
            opaque: bool,
        ) {
            const INVERSE_OF_3: usize = 43;
            let indices = b.sub::<u8>(b.constant(bytes!(|k| k * INVERSE_OF_3 % 64)), b.splat((field * INVERSE_OF_3) as u8));
            unrolled_long!(r < N / C::BYTES => {
                let lanes = b.permute_bytes(icl, b.zero(), u64::MAX, self.register::<C>(r), indices);
                let active = match mask {
                    Some(mask) => b.permute_bytes(icl, b.zero(), u64::MAX, mask.0.register::<C>(r), indices),
                    None => b.not(b.zero()),
                };
                looped!(third < 3 => {
                    let phase = (field + 2 * third * C::BYTES) % 3;
                    let chosen = b.and(active, b.eq::<u8>(b.constant(bytes!(|k| k % 3)), b.splat(phase as u8)));
                    // SAFETY: the register is inside the records, and only the field's bytes change, to valid lanes.
                    unsafe {
                        let place = records.cast::<Unaligned<MaybeUninit<C::Reg>>>().add(3 * r + third);
                        let old = if opaque { b.freeze((*place).0) } else { (*place).0.assume_init() };
                        let new = b.select::<u8>(chosen, lanes, old);
                        (*place).0 = if opaque { b.thaw(new) } else { MaybeUninit::new(new) };
                    }
                })
            });
        }

        /// Compresses or expands a vector of one register.
        pub(super) fn move_narrow<const COMPRESSES: bool>(self, icl: Icl, bits: u64) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| self.move_narrow_on::<_, COMPRESSES>(b, icl, bits))
        }

        fn move_narrow_on<C: Backend, const COMPRESSES: bool>(self, b: C, icl: Icl, bits: u64) -> Self {
            assemble!(self.backend, C, T, |r| b.move_narrow::<T, COMPRESSES>(icl, self.register::<C>(r), bits))
        }

        /// As `compress_to`, or with `EXACTLY`, storing the chosen lanes alone.
        ///
        /// # Safety
        /// What is stored must be writable.
        pub(super) unsafe fn compress_narrow_on<C: Backend, M: Lane, const EXACTLY: bool>(
            self,
            b: C,
            icl: Icl,
            mask: Mask<B, M, N>,
            target: *mut T,
        ) -> usize {
            let (lanes, all_bits, mut count) = (const { C::BYTES / T::BYTES }, mask.to_bits(), 0);
            unrolled_long!(r < (N * T::BYTES).div_ceil(C::BYTES) => {
                let bits = all_bits.wrapping_shr((r * lanes) as u32) & (u64::MAX >> (64 - lanes));
                let packed = b.move_narrow::<T, true>(icl, self.register::<C>(r), bits);
                // SAFETY: `count` is at most the number of chosen lanes.
                unsafe {
                    if EXACTLY {
                        b.store_first(packed, target.add(count), bits.count_ones() as usize)
                    } else {
                        (*(target.add(count) as *mut Unaligned<C::Reg>)).0 = packed
                    }
                };
                count += bits.count_ones() as usize
            });
            count
        }

        /// # Safety
        /// `N` lanes and a register after them must be readable at `source`.
        pub(super) unsafe fn expand_narrow_on<C: Backend>(backend: B, b: C, icl: Icl, source: *const T, bits: u64) -> Self {
            assemble!(backend, C, T, long |r| {
                let before = (r * C::BYTES / T::BYTES) as u32;
                let count = (bits & !u64::MAX.wrapping_shl(before)).count_ones() as usize;
                // SAFETY: `count` is less than `N`.
                let next = unsafe { (*(source.add(count) as *const Unaligned<C::Reg>)).0 };
                b.move_narrow::<T, false>(icl, next, bits.wrapping_shr(before))
            })
        }
    }
}
