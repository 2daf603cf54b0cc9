//! Variables that take the value of the latest iteration to assign them, and the arg-min and arg-max built on that.

use super::active::Active;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::Vector;
use crate::vector::fold::Fold;

/// The last assignment that the steps made at one place in the loop.
pub struct Latest<V> {
    /// The number of that iteration plus one, or zero if there was none.
    pub stamp: usize,
    pub value: V,
}

impl<V> Latest<V> {
    #[inline(always)]
    pub fn new(value: V) -> Self {
        Self { stamp: 0, value }
    }

    /// Whether this assignment came after those already applied to the variable, which are in program order.
    #[inline(always)]
    pub fn supersedes(&self, applied: &mut usize) -> bool {
        let later = self.stamp != 0 && self.stamp >= *applied;
        *applied = self.stamp.max(*applied);
        later
    }
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// The last of these lanes.
        pub fn last(&self, lanes: impl Active<B, N>) -> Option<usize> {
            if lanes.any() { Some(lanes.bits().checked_ilog2().unwrap_or(0) as usize % N) } else { None }
        }

        /// The `F`-most value of `candidates`, which hold no NaN. If it is a float zero, it may have either sign.
        pub fn extreme<F: Fold, T: Lane>(&self, values: Vector<B, T, N>, candidates: impl Active<B, N>) -> T {
            candidates.select(values, Vector::splat(self.backend, F::identity())).fold::<F>()
        }

        /// The first of the `candidates` with that value, or the `LAST`. It counts from 1, and is 0 if there is none.
        pub fn winner<T: Lane, const LAST: bool>(
            &self,
            values: Vector<B, T, N>,
            extreme: T,
            candidates: impl Active<B, N>,
        ) -> usize {
            let ties = candidates.and(values.simd_eq(Vector::splat(self.backend, extreme))).to_bits();
            (if LAST { u64::BITS - ties.leading_zeros() } else { (ties.trailing_zeros() + 1) % 65 }) as usize
        }

        /// The winner's value. The next step needs it, and should not have to wait until the lane is found.
        pub fn winning_value<T: Lane>(&self, values: Vector<B, T, N>, extreme: T, winner: usize) -> T {
            if T::FLOAT && extreme == T::default() {
                cold();
                return values.pick(winner.saturating_sub(1));
            }
            extreme
        }
    }
}
