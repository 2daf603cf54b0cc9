//! Accesses whose index is the iteration divided by a constant: `x[i / K]`, and one bit of `bits[i / 8]`, which may be stored to.

use super::active::Active;
use super::step::{RunKind, Step};
use crate::backend::{Backend, reinterpret};
use crate::cold;
use crate::lane::Lane;
use crate::vector::{Mask, Unaligned, Vector};

/// For each value of `i % K` in a block's first lane, the shuffle that repeats elements over the block.
const fn patterns<const K: usize>(lane_bytes: usize) -> [[u8; 16]; K] {
    let mut patterns = [[0; 16]; K];
    let mut k = 0;
    while k < 16 * K {
        let (phase, byte) = (k / 16, k % 16);
        patterns[phase][byte] = ((phase + byte / lane_bytes) / K * lane_bytes + byte % lane_bytes) as u8;
        k += 1;
    }
    patterns
}

inlined! {
    /// The elements from `first / K` on, and their shuffle, for each block of a register.
    ///
    /// # Safety
    /// 16 bytes must be readable from the element of each block's first lane.
    unsafe fn blocks<C: Backend, E: Lane, const K: usize>(b: C, source: *const E, first: usize) -> (C::Reg, C::Reg) {
        // SAFETY: the caller's promise, and registers are plain bytes.
        unsafe {
            if const { C::BYTES > 16 } {
                let low = blocks::<_, E, K>(b.half(), source, first);
                let high = blocks::<_, E, K>(b.half(), source, first + C::BYTES / 2 / E::BYTES);
                (reinterpret([low.0, high.0]), reinterpret([low.1, high.1]))
            } else {
                let pattern = &(const { &patterns::<K>(E::BYTES) })[first % K];
                let read = |block: *const Unaligned<C::Reg>| (*block).0;
                (read(source.add(first / K).cast()), read(pattern.as_ptr().cast()))
            }
        }
    }

    /// # Safety
    /// 16 bytes must be readable from the element of every lane up to a whole number of registers.
    unsafe fn load_on<B: Backend, C: Backend, E: Lane, const N: usize, const K: usize>(
        backend: B,
        b: C,
        source: &[E],
        first: usize,
    ) -> Vector<B, E, N> {
        assemble!(backend, C, E, long |r| {
            // SAFETY: the caller's promise.
            let (elements, pattern) = unsafe { blocks::<C, E, K>(b, source.as_ptr(), first + r * C::BYTES / E::BYTES) };
            b.shuffle_blocks(elements, pattern)
        })
    }
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// Lane `k` is `source[(first + k) / K]`.
        pub fn load_repeated<E: Lane, T: Lane, const K: usize>(
            &mut self,
            source: &[E],
            first: usize,
            active: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>> {
            // The last register is loaded whole, and ends by the next power of two.
            let end = first.checked_add(const { N.next_power_of_two() });
            if end.is_some_and(|end| (end / K).saturating_add(16 / E::BYTES) <= source.len()) {
                let backend = self.backend;
                // SAFETY: 16 bytes are readable from the element of every lane up to `end`.
                let lanes =
                    unsafe { fitted!(backend, N * E::BYTES, |b| load_on::<B, _, E, N, K>(backend, b, source, first)) };
                return Some(lanes.retype());
            }
            cold();
            let (lanes, missing) = load_each::<E, N, K>(source, first);
            let Some(()) = self.stop_in(missing, active) else { return None };
            Some(Vector::load(self.backend, &lanes).retype())
        }

        /// Lane `k` is bit `(first + k) % K` of `source[(first + k) / K]`, where that exists. `N` is at most 64.
        pub fn load_bits<E: Lane, M: Lane, const K: usize>(&self, source: &[E], first: usize) -> Mask<B, M, N> {
            let bits = if const { K == E::WIDTH as usize && cfg!(target_endian = "little") }
                && first / 8 + 16 <= size_of_val(source)
            {
                // SAFETY: the 16 bytes are inside the slice, and lanes are plain bytes.
                let bytes = unsafe { source.as_ptr().cast::<u8>().add(first / 8).cast::<u128>().read_unaligned() };
                (if N <= 32 { (bytes as u64 >> (first % 8)) as u128 } else { bytes >> (first % 8) }) as u64
            } else {
                bits_of_each::<E, N, K>(source, first)
            };
            Mask::from_bits(self.backend, bits)
        }

        /// Gives up the step unless each active lane has a bit of its own in `words[(first + k) / K]`.
        pub fn check_bits<E, const K: usize>(&mut self, words: &[E], first: usize, active: impl Active<B, N>) -> Option<()> {
            let len = if const { K <= 8 * size_of::<E>() } { words.len().saturating_mul(K) } else { 0 };
            if first < len.saturating_sub(N - 1) {
                return Some(());
            }
            cold();
            self.stop_in(!super::records::lanes_in_bounds::<1, false>(len, first), active)
        }

        /// Applies `combine` to those words and the bits of these lanes, after `check_bits`. It works bit by bit, and a zero
        /// changes nothing.
        pub fn update_bits<E: Lane, const K: usize>(&self, words: &mut [E], first: usize, lanes: impl Active<B, N>, combine: impl Fn(u64, u64) -> u64) {
            let bits = lanes.bits();
            if const { K == E::WIDTH as usize && !E::BOOL && matches!(N, 8 | 16 | 32 | 64) && cfg!(target_endian = "little") }
                && first.is_multiple_of(8)
                && first / 8 + N / 8 <= size_of_val(words)
            {
                let (mut old, bytes) = (0u64, words.as_mut_ptr().cast::<u8>().wrapping_add(first / 8));
                // SAFETY: the bytes are inside the slice, and any bytes make its numbers.
                return unsafe {
                    core::ptr::copy_nonoverlapping(bytes, (&raw mut old).cast(), N / 8);
                    core::ptr::copy_nonoverlapping(combine(old, bits).to_le_bytes().as_ptr(), bytes, N / 8);
                };
            }
            // Lanes before index 0 are not active.
            let skipped = if first > usize::MAX - N { first.wrapping_neg() } else { 0 };
            let (first, bits) = (first.wrapping_add(skipped), bits.unbounded_shr(skipped as u32));
            let bits = u128::from(bits) << (first % K);
            looped!(k < N.div_ceil(K) + 1 => if let Some(word) = words.get_mut((first / K).saturating_add(k)) {
                let own = bits.unbounded_shr((k * K) as u32) as u64 & u64::MAX >> (64 - K);
                *word = E::from_raw(combine(word.to_raw(), own));
            });
        }
    }
}

/// For the end of the slice. Gives a bit for each lane that is out of bounds too.
#[inline(never)]
fn load_each<E: Lane, const N: usize, const K: usize>(source: &[E], first: usize) -> ([E; N], u64) {
    let (mut lanes, mut missing) = ([E::default(); N], 0);
    looped!(k < N => match source.get(first.wrapping_add(k) / K) {
        Some(element) => lanes[k] = *element,
        None => missing |= 1 << (k % 64),
    });
    (lanes, missing)
}

#[inline(never)]
fn bits_of_each<E: Lane, const N: usize, const K: usize>(source: &[E], first: usize) -> u64 {
    (0..N.min(64)).fold(0, |bits, k| {
        let (element, bit) = (source.get(first.wrapping_add(k) / K), first.wrapping_add(k) % K);
        bits | element.map_or(0, |&element| crate::scalar::shr(element, bit).to_raw() & 1) << k
    })
}
