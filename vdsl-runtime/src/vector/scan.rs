//! Operations that take values from earlier lanes: prefix folds, fills and delays.

use super::fold::Fold;
use super::{Mask, Vector, assemble};
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;

/// Runs `$body` with `$D` as each of 1, 2, 4 and so on bytes, from one lane of `$T` to half a register of `$C`.
macro_rules! each_doubling {
    ($C:ty, $T:ty, |$D:ident| $body:expr) => {
        each_doubling!($C, $T, $D, $body, 1 2 4 8 16 32)
    };
    ($C:ty, $T:ty, $D:ident, $body:expr, $($distance:literal)*) => {$(
        if const { <$T>::BYTES <= $distance && $distance < <$C>::BYTES } {
            const $D: usize = $distance;
            $body;
        }
    )*};
}

inlined! {
    /// One round of a scan. Within a block, each lane gets the one `D` bytes before it. From 16 bytes on, each block gets
    /// the last lane of the one that far before it. The other lanes are zero.
    fn earlier<C: Backend, T: Lane, const D: usize>(b: C, register: C::Reg) -> C::Reg {
        if const { D < 16 } {
            return b.shuffle_blocks(register, b.constant(bytes!(<_> |k| if k % 16 >= D { k % 16 - D } else { 128 })));
        }
        let source = b.and(b.sub::<u32>(b.word_numbers(), b.splat(D as u32 / 4)), b.splat(C::BYTES as u32 / 4 - 1));
        b.and(b.permute_words(last_of_blocks::<C, T>(b, register), source), b.not(has_no_earlier::<C, D>(b)))
    }

    fn has_no_earlier<C: Backend, const D: usize>(b: C) -> C::Reg {
        b.constant(bytes!(<_> |k| if (if D < 16 { k % 16 } else { k }) < D { 0xFF } else { 0 }))
    }

    fn last_of_blocks<C: Backend, T: Lane>(b: C, register: C::Reg) -> C::Reg {
        b.shuffle_blocks(register, b.constant(bytes!(<T> |k| 16 - T::BYTES + k % T::BYTES)))
    }

    /// The last lane, in every lane.
    fn last<C: Backend, T: Lane>(b: C, register: C::Reg) -> C::Reg {
        let lasts = last_of_blocks::<C, T>(b, register);
        if const { C::BYTES > 16 } { b.permute_words(lasts, b.or(b.word_numbers(), b.splat(C::BYTES as u32 / 4 - 4))) } else { lasts }
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// The inclusive prefix fold, for an `F` that is associative on `T`.
        pub fn scan<F: Fold>(self) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| self.scan_on::<F, _>(b))
        }

        /// The total of a scan. Unless it is hidden, LLVM may put it in a vector with the loop's counter, and keep the
        /// two there in the scalar form.
        pub fn last_lane(self) -> T {
            T::from_raw(crate::hidden(self.lane(N - 1).to_raw()))
        }

        fn scan_on<F: Fold, C: Backend>(self, b: C) -> Self {
            let identity = b.splat_raw::<T>(F::identity::<T>().to_raw());
            let mut carry = identity;
            assemble!(self.backend, C, T, long |r| {
                let mut sums = self.register::<C>(r);
                each_doubling!(C, T, |D| {
                    let before = b.or(earlier::<C, T, D>(b, sums), b.and(has_no_earlier::<C, D>(b), identity));
                    sums = F::registers::<C, T>(b, before, sums);
                });
                let total = last::<C, T>(b, sums);
                if r == 0 {
                    carry = total;
                } else {
                    (sums, carry) = (F::registers::<C, T>(b, carry, sums), F::registers::<C, T>(b, carry, total));
                }
                sums
            })
        }

        /// Each lane plus all those before it, added from left to right.
        pub(crate) fn running_sums(self) -> [T; N] {
            let mut sums = self.to_array();
            looped!(k < N - 1 => sums[k + 1] = sums[k].lane_add(sums[k + 1]));
            sums
        }

        /// In each lane, the value of the last chosen lane up to it. Before the first it is `start`, whose lanes are equal.
        pub fn filled_forward(self, chosen: Mask<B, T, N>, start: Self) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| self.filled_on(b, chosen.to_vector(), start))
        }

        fn filled_on<C: Backend>(self, b: C, chosen: Self, start: Self) -> Self {
            let mut carry = start.register::<C>(0);
            assemble!(self.backend, C, T, long |r| {
                let (mut values, mut known) = (self.register::<C>(r), chosen.register::<C>(r));
                each_doubling!(C, T, |D| {
                    values = b.select::<T>(known, values, earlier::<C, T, D>(b, values));
                    known = b.or(known, earlier::<C, T, D>(b, known));
                });
                values = b.select::<T>(known, values, carry);
                carry = last::<C, T>(b, values);
                values
            })
        }

        /// Lane `k` is lane `k - D` of this vector, or lane `k` of `first` if there is none.
        pub fn delayed<const D: usize>(self, first: Self) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| self.delayed_on::<_, D>(b, first))
        }

        fn delayed_on<C: Backend, const D: usize>(self, b: C, first: Self) -> Self {
            let (blocks, moved) = const { (D * T::BYTES / 16, D * T::BYTES) };
            let own = b.constant(bytes!(<_> |k| if k % 16 >= D * T::BYTES % 16 { k % 16 - D * T::BYTES % 16 } else { 128 }));
            let rest = b.constant(bytes!(<_> |k| if k % 16 < D * T::BYTES % 16 { k % 16 + 16 - D * T::BYTES % 16 } else { 128 }));
            assemble!(self.backend, C, T, long |r| {
                let (high, low) = (self.blocks_before::<C>(b, r, blocks), self.blocks_before::<C>(b, r, blocks + 1));
                let delayed = b.or(b.shuffle_blocks(high, own), b.shuffle_blocks(low, rest));
                match moved.saturating_sub(r * C::BYTES) {
                    0 => delayed,
                    missing => b.select::<T>(b.first_bytes(missing.min(C::BYTES)), first.register::<C>(r), delayed),
                }
            })
        }

        /// The register that starts this many blocks before register `r`. Those before the vector hold anything.
        fn blocks_before<C: Backend>(&self, b: C, r: usize, blocks: usize) -> C::Reg {
            let (registers, bytes) = (16 * blocks / C::BYTES, 16 * blocks % C::BYTES);
            let high = self.register::<C>(r.saturating_sub(registers));
            if const { C::BYTES == 16 } || bytes == 0 {
                return high;
            }
            let both = b.select::<u32>(b.first_bytes(C::BYTES - bytes), high, self.register::<C>(r.saturating_sub(registers + 1)));
            b.permute_words(both, b.and(b.sub::<u32>(b.word_numbers(), b.splat(bytes as u32 / 4)), b.splat(C::BYTES as u32 / 4 - 1)))
        }
    }
}
