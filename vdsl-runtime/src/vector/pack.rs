//! Compress and expand from a vector to a vector, with no branch for each lane. `N` is at most 64.
//!
//! The back end packs one *group* of lanes at a time. Each group is then rotated to where the one before it ended
//! and blended in. That costs the square of the registers, so long vectors go through memory instead.

use super::compress::{Padded, group, group_bytes};
use super::{Draft, Mask, Room, Vector, assemble};
use crate::backend::{Backend, derived::bytes, reinterpret};
use crate::lane::Lane;
use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

const MAX_REGISTERS: usize = 4;

/// Whether `lanes` lanes are packed without a trip through memory.
const fn in_registers<B: Backend, T: Lane>(lanes: usize) -> bool {
    !B::PORTABLE && lanes * T::BYTES <= MAX_REGISTERS * if T::BYTES <= 2 { 16 } else { B::BYTES }
}

inlined! {
    /// Lane `k` is lane `k + by` of the register, modulo its lanes.
    fn rotate<C: Backend, T: Lane>(b: C, register: C::Reg, by: usize) -> C::Reg {
        let by = by.wrapping_mul(T::BYTES);
        if const { C::BYTES == 16 } {
            b.shuffle_blocks(register, b.and(b.add::<u8>(b.constant(bytes!(|k| k)), b.splat(by as u8)), b.splat(15u8)))
        } else {
            let words = b.add::<u32>(b.word_numbers(), b.splat(by as u32 / 4));
            b.permute_words(register, b.and(words, b.splat(C::BYTES as u32 / 4 - 1)))
        }
    }

    /// The mask of the lanes of a vector's register `r` whose numbers are below `count`.
    fn below<C: Backend, T: Lane>(b: C, r: usize, count: usize) -> C::Reg {
        let numbers = Vector::<C, T::Signed, 64>::iota(b).register::<C>(r);
        b.lt::<T::Signed>(numbers, b.splat_raw::<T>(count as u64))
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// The chosen lanes first, and anything after them.
        pub(crate) fn compress(self, mask: Mask<B, T, N>) -> Self {
            if const { Self::GAINS_FROM_ICL && N * T::BYTES <= B::BYTES }
                && let Some(icl) = self.backend.icl()
            {
                self.move_narrow::<true>(icl, mask.to_bits())
            } else if const { in_registers::<B, T>(N) } {
                fitted!(self.backend, group_bytes::<T>(N), |b| self.pack_on(b, mask.to_bits()))
            } else {
                let mut packed = MaybeUninit::<Padded<T::Unsigned, N>>::zeroed();
                // SAFETY: the buffer has the room, and takes any bits.
                unsafe {
                    self.compress_to(mask, packed.as_mut_ptr().cast());
                    Vector::load(self.backend, &packed.assume_init_ref().0).retype()
                }
            }
        }

        fn pack_on<C: Backend>(self, b: C, all_bits: u64) -> Self {
            let (lanes, mut count) = (const { group::<C, T>() }, 0usize);
            let mut packed = [b.zero(); MAX_REGISTERS];
            unrolled_long!(g < N.div_ceil(group::<C, T>()) => {
                let bits = all_bits >> (g * lanes) & ((1 << lanes) - 1);
                let part = b.compress::<T>(self.bytes_at::<C>(g * lanes * T::BYTES, lanes * T::BYTES), bits);
                let part = if g == 0 { part } else { rotate::<C, T>(b, part, count.wrapping_neg()) };
                looped!(r < MAX_REGISTERS => if r * C::BYTES <= g * lanes * T::BYTES {
                    packed[r] = if g == 0 { part } else { b.select::<T>(below::<C, T>(b, r, count), packed[r], part) };
                });
                count += bits.count_ones() as usize;
                let _ = count;
            });
            assemble!(self.backend, C, T, |r| packed[r % MAX_REGISTERS])
        }

        /// The first lanes in the chosen places, and anything in the rest.
        pub(crate) fn expand(self, mask: Mask<B, T, N>) -> Self {
            if const { Self::GAINS_FROM_ICL && N * T::BYTES <= B::BYTES }
                && let Some(icl) = self.backend.icl()
            {
                self.move_narrow::<false>(icl, mask.to_bits())
            } else if const { in_registers::<B, T>(N) } {
                fitted!(self.backend, group_bytes::<T>(N), |b| self.spread_on(b, mask.to_bits()))
            } else {
                Self::expand_load(self.backend, &self.to_array(), mask.to_bits())
            }
        }

        fn spread_on<C: Backend>(self, b: C, all_bits: u64) -> Self {
            let (lanes, mut count) = (const { group::<C, T>() }, 0usize);
            let (mut draft, mut previous) = (Draft::<B, T, N>::new(self.backend), b.zero());
            unrolled_long!(g < N.div_ceil(group::<C, T>()) => {
                let (bits, home) = (all_bits >> (g * lanes) & ((1 << lanes) - 1), g * lanes * T::BYTES / C::BYTES);
                // Each place in the window takes the first lane from `count` on that has that place in its register.
                let mut window = self.register::<C>(home);
                looped!(back < MAX_REGISTERS - 1 => if back < home {
                    let r = home - 1 - back;
                    window = b.select::<T>(below::<C, T>(b, r, count), window, self.register::<C>(r));
                });
                let mut part = b.expand::<T>(if g == 0 { window } else { rotate::<C, T>(b, window, count) }, bits);
                if const { T::BYTES == 1 } && g % 2 == 1 {
                    // SAFETY: registers are plain bytes.
                    part = unsafe { reinterpret([reinterpret::<_, u64>(previous), reinterpret::<_, u64>(part)]) };
                }
                draft.set::<C>(home, part);
                (previous, count) = (part, count + bits.count_ones() as usize);
                let _ = (previous, count);
            });
            // SAFETY: every register is home to a group.
            unsafe { draft.finish() }
        }

        /// Stores the chosen lanes over the whole of `target[..count]`, where `count` is their number. The rest of
        /// `target` ends up as it was.
        pub(crate) fn store_chosen(self, mask: Mask<B, T, N>, target: &mut [T], count: usize) {
            if const { B::MASK_REGISTERS && N * T::BYTES <= if T::BYTES <= 2 { 16 } else { B::BYTES } } {
                self.compress(mask).store_first(&mut target[..count]);
            } else if const { Self::GAINS_FROM_ICL && N * T::BYTES <= B::BYTES }
                && let Some(icl) = self.backend.icl()
            {
                self.move_narrow::<true>(icl, mask.to_bits()).store_first(&mut target[..count]);
            } else if const { !B::PORTABLE && N * T::BYTES <= if T::BYTES <= 2 { 16 } else { B::BYTES } } {
                self.compress(mask).store_pieces(&mut target[..count]);
            } else if size_of_val(target) >= size_of::<Padded<T, N>>() && count <= N {
                // SAFETY: the exclusive slice has room for all lanes, and a register after them.
                unsafe { self.compress_exactly_to(mask, target.as_mut_ptr(), count) }
            } else {
                self.compress_store(mask, target);
            }
        }

        /// As `compress_store`, and may write rubbish over the rest of `target`. `N` is at most 64.
        pub(crate) fn compress_overwrite(self, mask: Mask<B, T, N>, target: &mut [impl Room<T>]) -> Option<usize> {
            if size_of_val(target) >= mask.count() * T::BYTES + B::BYTES {
                // SAFETY: there is room for the chosen lanes, and for a register after them.
                return Some(unsafe { self.compress_to(mask, target.as_mut_ptr().cast()) });
            }
            crate::cold();
            self.compress_store(mask, target)
        }

        /// As `store_first`, for a length that a branch could not predict. There is one store for each bit of the
        /// length, and those of the bits that are clear go to a scratch buffer.
        fn store_pieces(self, target: &mut [T]) {
            let (bytes, target) = (target.len().min(N) * T::BYTES, target.as_mut_ptr().cast::<u8>());
            let (mut lanes, mut scratch) = (MaybeUninit::<Padded<T, N>>::uninit(), MaybeUninit::<[u8; 64]>::uninit());
            let scratch = scratch.as_mut_ptr().cast::<u8>();
            // SAFETY: a draft has the array's layout, and may be uninitialised.
            let draft = unsafe { &mut *lanes.as_mut_ptr().cast::<Draft<B, T, N>>() };
            fitted!(self.backend, N * T::BYTES, |b| self.valid().store_on(b, draft));
            macro_rules! pieces {
                ($($size:literal)*) => {$(
                    if const { T::BYTES <= $size && $size <= N * T::BYTES } {
                        let offset = bytes & !(2 * $size - 1);
                        // SAFETY: the offset is at most the length, and the piece ends within it if its bit is set.
                        // The padding keeps the read inside the buffer either way.
                        unsafe {
                            let place = select_unpredictable(bytes & $size != 0, target.add(offset), scratch);
                            core::ptr::copy_nonoverlapping((&raw const lanes).cast::<u8>().add(offset), place, $size);
                        }
                    }
                )*};
            }
            assert!(const { N * T::BYTES < 128 });
            pieces!(64 32 16 8 4 2 1);
        }
    }
}
