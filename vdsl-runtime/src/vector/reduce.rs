//! Reductions for any number of lanes, and sums that do not wrap.

use super::Vector;
use super::fold::{Fold, Sum, fold_register};
use super::shuffle::{Pattern, pattern};
use crate::backend::Backend;
use crate::lane::Lane;

/// How many lanes are left of `lanes` after `rounds` rounds of folding. A round halves an even number, and takes an
/// odd one down to a power of two.
const fn left_after(mut lanes: usize, mut rounds: usize) -> usize {
    while rounds > 0 && lanes > 1 {
        lanes = if lanes.is_multiple_of(2) { lanes / 2 } else { lanes.next_power_of_two() / 2 };
        rounds -= 1;
    }
    lanes
}

/// For each lane, the one that is folded into it in this round, or itself.
struct Partners<const N: usize, const ROUND: usize>;

impl<const N: usize, const ROUND: usize> Pattern for Partners<N, ROUND> {
    const LANES: [u8; 64] = pattern!(|k| if k + left_after(N, ROUND + 1) < left_after(N, ROUND) {
        k + left_after(N, ROUND + 1)
    } else {
        k
    });
}

/// The first source for the lanes that have a partner in this round, and the second for the rest.
struct Partnered<const N: usize, const ROUND: usize>;

impl<const N: usize, const ROUND: usize> Pattern for Partnered<N, ROUND> {
    const LANES: [u8; 64] = pattern!(|k| if k + left_after(N, ROUND + 1) < left_after(N, ROUND) { k } else { N + k });
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// As `fold`, for any `N` up to 64.
        pub(crate) fn reduce<F: Fold>(self) -> T {
            if const { N.is_power_of_two() } {
                self.fold::<F>()
            } else {
                let folded = self.fold_round::<F, 0>().fold_round::<F, 1>().fold_round::<F, 2>();
                folded.fold_round::<F, 3>().fold_round::<F, 4>().fold_round::<F, 5>().lane(0)
            }
        }

        fn fold_round<F: Fold, const ROUND: usize>(self) -> Self {
            if const { left_after(N, ROUND) == 1 } {
                return self;
            }
            let folded = F::vectors(self, self.swizzle::<Partners<N, ROUND>, N>());
            if const { left_after(N, ROUND).is_multiple_of(2) } {
                folded
            } else {
                folded.shuffle::<Partnered<N, ROUND>, N, N>(self)
            }
        }

        /// The sum of integer lanes, as the bits of a 64-bit integer with their signedness.
        pub(crate) fn sum_wide(self) -> u64 {
            match T::BYTES {
                1 => self.sad(self.like_raw(T::RAW_MIN)).wrapping_add(T::RAW_MIN.wrapping_mul(N as u64)),
                2 => self.cast::<i32>().sum_as::<i32>() as u64,
                _ => self.cast::<u64>().sum_as::<u64>(),
            }
        }

        /// The sum of the distances between integer lanes.
        pub(crate) fn sad(self, other: Self) -> u64 {
            if const { T::BYTES == 1 } {
                // The instruction reads bytes as unsigned, and flipping the sign bit keeps their distances.
                let sign = self.like_raw(T::RAW_MIN);
                fitted!(self.backend, N, |b| (self ^ sign).sad_on(b, other ^ sign))
            } else {
                self.abs_diff(other).retype::<T::Unsigned>().sum_wide()
            }
        }

        fn sad_on<C: Backend>(self, b: C, other: Self) -> u64 {
            let mut sums = b.zero();
            unrolled!(r < N.div_ceil(C::BYTES) => {
                sums = b.add::<u64>(sums, b.sad(self.register::<C>(r), other.register::<C>(r)))
            });
            fold_register::<Sum, C, u64>(b, sums, N.next_power_of_two().clamp(8, C::BYTES))
        }

        /// Each lane plus all those before it, added from left to right.
        pub(crate) fn running_sums(self) -> [T; N] {
            let mut sums = self.to_array();
            looped!(k < N - 1 => sums[k + 1] = sums[k].lane_add(sums[k + 1]));
            sums
        }
    }
}
