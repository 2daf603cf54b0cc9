//! Reductions for any number of lanes.

use super::Vector;
use super::fold::Fold;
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
    }
}
