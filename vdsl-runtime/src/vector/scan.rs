//! Prefix folds.

use super::fold::Fold;
use super::{Vector, assemble};
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// The inclusive prefix fold of integer lanes, for an `F` whose identity is zero.
        pub fn scan<F: Fold>(self) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| self.scan_on::<F, _>(b))
        }

        /// The total of a scan. Unless it is hidden, LLVM may put it in a vector with the loop's counter, and keep the
        /// two there in the scalar form.
        pub fn last_lane(self) -> T {
            T::from_raw(crate::hidden(self.lane(N - 1).to_raw()))
        }

        fn scan_on<F: Fold, C: Backend>(self, b: C) -> Self {
            let last_lane = b.constant(bytes!(|k| 16 - T::BYTES + k % T::BYTES));
            let words = b.word_numbers();
            let mut carry = b.zero();
            assemble!(self.backend, C, T, long |r| {
                let mut sums = self.register::<C>(r);
                macro_rules! within_blocks {
                    ($($distance:literal)*) => {$(
                        if const { T::BYTES <= $distance } {
                            let earlier =
                                b.constant(bytes!(|k| if k % 16 >= $distance { k % 16 - $distance } else { 128 }));
                            sums = F::registers::<C, T>(b, sums, b.shuffle_blocks(sums, earlier));
                        }
                    )*};
                }
                within_blocks!(1 2 4 8);
                macro_rules! across_blocks {
                    ($($distance:literal)*) => {$(
                        if const { C::BYTES > $distance } {
                            let source = b.sub::<u32>(words, b.splat($distance / 4u32));
                            let source = b.and(source, b.splat(C::BYTES as u32 / 4 - 1));
                            let earlier = b.permute_words(b.shuffle_blocks(sums, last_lane), source);
                            let exists = b.constant(bytes!(|k| if k >= $distance { 0xFF } else { 0 }));
                            sums = F::registers::<C, T>(b, sums, b.and(earlier, exists));
                        }
                    )*};
                }
                across_blocks!(16 32);
                let mut total = b.shuffle_blocks(sums, last_lane);
                if const { C::BYTES > 16 } {
                    total = b.permute_words(total, b.or(words, b.splat(C::BYTES as u32 / 4 - 4)));
                }
                sums = F::registers::<C, T>(b, sums, carry);
                carry = F::registers::<C, T>(b, carry, total);
                sums
            })
        }

        /// Each lane plus all those before it, added from left to right.
        pub(crate) fn running_sums(self) -> [T; N] {
            let mut sums = self.to_array();
            looped!(k < N - 1 => sums[k + 1] = sums[k].lane_add(sums[k + 1]));
            sums
        }
    }
}
