//! Compress and expand through memory, a register at a time, with no branch for each lane. `N` is at most 64.

use super::{Mask, Room, Unaligned, Vector};
use crate::backend::Backend;
use crate::lane::Lane;
use core::mem::MaybeUninit;

/// Room for `N` lanes, and for the register's worth that a store or load at the last of them spills over.
#[repr(C)]
pub(crate) struct Padded<T, const N: usize>(pub [T; N], [u8; 64]);

impl<T: Lane, const N: usize> Padded<T, N> {
    #[inline(always)]
    pub(crate) fn new(lanes: [T; N]) -> Self {
        Self(lanes, [0; 64])
    }
}

/// The lanes that one `compress` primitive takes.
pub(super) const fn group<C: Backend, T: Lane>() -> usize {
    if T::BYTES <= 2 { 8 } else { C::BYTES / T::BYTES }
}

/// The bytes for which to pick the registers that compress `lanes` lanes.
pub(super) const fn group_bytes<T: Lane>(lanes: usize) -> usize {
    if T::BYTES <= 2 { 16 } else { lanes * T::BYTES }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    /// The most lanes that `compress_exactly_to` spills rubbish over, and puts back. A masked store needs none, but
    /// costs too much for a group of eight narrow lanes.
    pub(crate) const SPARED: usize = if B::MASK_REGISTERS && T::BYTES >= 4 { 0 } else { B::BYTES / T::BYTES };

    inlined! {
        /// Writes the chosen lanes to `target`, then rubbish, and returns how many were chosen.
        ///
        /// # Safety
        /// The chosen lanes, and one register of `B` after them, must be writable at `target`.
        pub(crate) unsafe fn compress_to<M: Lane>(self, mask: Mask<B, M, N>, target: *mut T) -> usize {
            let mask = mask.0;
            // SAFETY: the caller's promise.
            unsafe {
                if const { Self::GAINS_FROM_ICL }
                    && let Some(icl) = self.backend.icl()
                {
                    return fitted!(self.backend, N * T::BYTES, |b| {
                        self.valid().compress_narrow_on::<_, M, false>(b, icl, Mask(mask), target)
                    });
                }
                fitted!(self.backend, group_bytes::<T>(N), |b| {
                    self.valid().compress_on::<_, M, false>(b, Mask(mask), target)
                })
            }
        }

        /// The chosen lanes, and then anything. `N` is at most 64.
        pub(crate) fn packed(self, mask: Mask<B, T, N>) -> Self {
            let mut room = Padded::new([T::default(); N]);
            // SAFETY: it has room for all the lanes and one register.
            unsafe { self.compress_to(mask, (&raw mut room).cast()) };
            Self::load(self.backend, &room.0)
        }

        /// As `compress_to`, but whatever follows the `count` chosen lanes ends up as it was.
        ///
        /// # Safety
        /// The caller must have exclusive access to those lanes and `SPARED` more at `target`. `N` is at most 64.
        pub(crate) unsafe fn compress_exactly_to<M: Lane>(self, mask: Mask<B, M, N>, target: *mut T, count: usize) {
            // SAFETY: the caller's promise.
            unsafe {
                if const { Self::GAINS_FROM_ICL }
                    && let Some(icl) = self.backend.icl()
                {
                    return fitted!(self.backend, N * T::BYTES, |b| {
                        self.valid().compress_narrow_on::<_, M, true>(b, icl, mask, target);
                    });
                }
                fitted!(self.backend, group_bytes::<T>(N), |b| self.valid().compress_exactly_on(b, mask, target, count))
            }
        }

        unsafe fn compress_exactly_on<C: Backend, M: Lane>(
            self,
            b: C,
            mask: Mask<B, M, N>,
            target: *mut T,
            count: usize,
        ) {
            // SAFETY: the caller's promise. The spared register holds its own lanes again at the end.
            unsafe {
                if const { Self::SPARED == 0 } {
                    self.compress_on::<C, M, true>(b, mask, target);
                } else {
                    let after = target.add(count) as *mut Unaligned<C::Reg>;
                    let spared = (*after).0;
                    self.compress_on::<C, M, false>(b, mask, target);
                    (*after).0 = spared;
                }
            }
        }

        unsafe fn compress_on<C: Backend, M: Lane, const MASKED: bool>(
            self,
            b: C,
            mask: Mask<B, M, N>,
            target: *mut T,
        ) -> usize {
            let (lanes, mut count) = (const { group::<C, T>() }, 0);
            // A mask of the lanes' own width gives each register's bits without shifting them out of the whole.
            let all_bits = if const { M::BYTES == T::BYTES && T::BYTES >= 4 } { 0 } else { mask.to_bits() };
            unrolled!(g < N.div_ceil(group::<C, T>()) => {
                let bits = if const { M::BYTES == T::BYTES && T::BYTES >= 4 } {
                    b.to_bits::<T>(mask.0.register::<C>(g))
                } else {
                    all_bits.wrapping_shr((g * lanes) as u32) & ((1 << lanes) - 1)
                };
                let packed = b.compress::<T>(self.bytes_at::<C>(g * lanes * T::BYTES, lanes * T::BYTES), bits);
                // SAFETY: `count` is at most the number of chosen lanes.
                unsafe {
                    if MASKED {
                        b.store_first(packed, target.add(count), bits.count_ones() as usize)
                    } else {
                        (*(target.add(count) as *mut Unaligned<C::Reg>)).0 = packed
                    }
                };
                count += bits.count_ones() as usize
            });
            count
        }

        /// Stores the chosen lanes to the start of `target`, and nothing else. Returns their count, or `None` if
        /// they do not fit.
        pub fn compress_store<M: Lane>(self, mask: Mask<B, M, N>, target: &mut [impl Room<T>]) -> Option<usize> {
            let mut packed = Padded::new([T::Unsigned::default(); N]);
            // SAFETY: the buffer has the room, and takes any bits.
            let count = unsafe { self.compress_to(mask, &raw mut packed as *mut T) };
            Vector::load(self.backend, &packed.0).retype::<T>().write_first(target.get_mut(..count)?);
            Some(count)
        }

        /// Puts the first elements of `source` in the lanes that `bits` chooses, and anything in the rest, as in
        /// those for which `source` is too short.
        pub fn expand_load(backend: B, source: &[T], bits: u64) -> Self {
            let short;
            let source = if size_of_val(source) >= size_of::<Padded<T, N>>() {
                source.as_ptr()
            } else {
                short = Padded::new(Self::load_first(backend, source).lanes);
                &raw const short as *const T
            };
            let bits = bits & Mask::<B, T, N>::ALL_BITS;
            // SAFETY: either way, `N` lanes and 64 more bytes are readable.
            unsafe {
                if const { Self::GAINS_FROM_ICL }
                    && let Some(icl) = backend.icl()
                {
                    return fitted!(backend, N * T::BYTES, |b| Self::expand_narrow_on(backend, b, icl, source, bits));
                }
                fitted!(backend, group_bytes::<T>(N), |b| {
                    Self::expand_on(backend, b, source, bits)
                })
            }
        }

        unsafe fn expand_on<C: Backend>(backend: B, b: C, source: *const T, all_bits: u64) -> Self {
            let (lanes, mut count) = (const { group::<C, T>() }, 0);
            let mut spread = MaybeUninit::<Padded<T::Unsigned, N>>::uninit();
            // SAFETY: reads start within `N` lanes of `source`. The writes cover the lanes, and end in the padding.
            unsafe {
                unrolled_long!(g < N.div_ceil(group::<C, T>()) => {
                    let bits = all_bits.wrapping_shr((g * lanes) as u32) & ((1 << lanes) - 1);
                    let register = b.expand::<T>((*(source.add(count) as *const Unaligned<C::Reg>)).0, bits);
                    let place = (&raw mut spread as *mut u8).add(g * lanes * T::BYTES);
                    core::ptr::copy_nonoverlapping(&raw const register as *const u8, place, lanes * T::BYTES);
                    count += bits.count_ones() as usize
                });
                Self { lanes: (*spread.as_ptr()).0, backend }
            }
        }
    }
}
