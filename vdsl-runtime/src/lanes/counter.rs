//! Values that follow the iteration number, computed in lanes that are no wider than their use needs.

use super::active::Active;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::{Mask, Vector, chosen_lanes};

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// `start` plus each lane's iteration number.
        pub fn counter<T: Lane>(&self, start: T) -> Vector<B, T, N> {
            Vector::splat(self.backend, start.lane_add(self.iteration().lane_cast())) + Vector::iota(self.backend)
        }

        /// One lane of `counter(start)`.
        pub fn counter_in<T: Lane>(&self, lane: usize, start: T) -> T {
            start.lane_add(self.iteration().wrapping_add(lane).lane_cast())
        }

        /// `first`, `first + stride` and so on.
        pub fn ramp<T: Lane>(&self, first: T, stride: T) -> Vector<B, T, N> {
            Vector::splat(self.backend, first) + Vector::iota(self.backend) * Vector::splat(self.backend, stride)
        }

        /// `ramp(first, stride) as U`, for an integer `T`, without going through lanes of `T` where that is exact.
        pub fn ramp_as<T: Lane, U: Lane>(&self, first: T, stride: i32) -> Vector<B, U, N> {
            if const { !U::FLOAT && U::BYTES <= T::BYTES } {
                return self.ramp(first.lane_cast(), stride.lane_cast());
            }
            if const { U::FLOAT && T::BYTES == 8 } {
                // Lane numbers and strides are small, so from here every lane fits in `i32`.
                let small = (1 << 30) - (stride.unsigned_abs() as u64 * N as u64).min(1 << 30);
                let start = if stride < 0 && !T::SIGNED { (1 << 30) - small } else { 0 };
                if first.to_raw().wrapping_sub(start) < small {
                    return self.ramp(first.lane_cast::<i32>(), stride).cast();
                }
                cold();
            }
            self.ramp(first, stride.lane_cast()).cast()
        }

        /// `(first + lane) % K`, or with `MASKS`, `(first + lane) & (K - 1)`. The sum wraps, and `K` is at most 64.
        pub fn phase<T: Lane, const K: usize, const MASKS: bool>(&self, first: T) -> Vector<B, i8, N> {
            // A negative one is too large as well.
            if const { !MASKS && (T::SIGNED || !K.is_power_of_two()) }
                && first.to_raw().saturating_add(N as u64) > T::RAW_MAX - 1
            {
                cold();
                return Vector::load(self.backend, &wrapping_phases(first, K));
            }
            let phases = &const { &phases(K) }[(first.to_raw() % K as u64) as usize..];
            Vector::load(self.backend, phases.first_chunk().expect("a step has at most 128 lanes"))
        }

        /// The lanes in which the integer `first + lane`, which wraps, is below `bound`, or with `OR_EQUAL` at most
        /// that. It takes one comparison of narrow lanes, however wide `T` is. `N` is at most 64.
        pub fn ramp_below<T: Lane, M: Lane, const OR_EQUAL: bool>(&self, first: T, bound: T) -> Mask<B, M, N> {
            if T::RAW_MAX.wrapping_sub(first.to_raw()) < N as u64 {
                cold();
                return Mask::from_bits(self.backend, wrapping_ramp_below(first, bound, OR_EQUAL));
            }
            // LLVM 20 drops the test from `if first <= bound { (bound - first).min(N) } else { 0 }`.
            let distance = bound.lane_max(first).to_raw().wrapping_sub(first.to_raw()).min(N as u64) as usize;
            Mask::first(self.backend, distance + (OR_EQUAL && first <= bound) as usize)
        }

        /// Gives up the step unless each active lane of `ramp(first, stride)` survives a trip through `T`: then an
        /// index that was computed in `T` is that ramp.
        pub fn expect_exact<T: Lane>(&mut self, first: usize, stride: usize, active: impl Active<B, N>) -> Option<()> {
            let exact = |index: usize| index.lane_cast::<T>().lane_cast::<usize>() == index;
            if exact(first) & exact(first.wrapping_add(stride.wrapping_mul(N - 1))) {
                return Some(());
            }
            let bits = if Kind::CAREFUL { active.bits() } else { return self.stop_at(0) };
            for lane in chosen_lanes::<N>(bits) {
                if !exact(first.wrapping_add(stride.wrapping_mul(lane))) {
                    return self.stop_at(lane);
                }
            }
            Some(())
        }
    }
}

const fn phases(period: usize) -> [i8; 64 + 128] {
    let (mut phases, mut k) = ([0; 64 + 128], 0);
    while k < phases.len() {
        phases[k] = (k % period) as i8;
        k += 1;
    }
    phases
}

#[inline(never)]
fn wrapping_phases<T: Lane, const N: usize>(first: T, period: usize) -> [i8; N] {
    core::array::from_fn(|lane| first.lane_add(lane.lane_cast()).lane_rem(period.lane_cast()).lane_cast())
}

#[inline(never)]
fn wrapping_ramp_below<T: Lane>(first: T, bound: T, or_equal: bool) -> u64 {
    (0..64).fold(0, |bits, lane| {
        let value = first.lane_add(T::from_raw(lane));
        bits | ((value < bound || or_equal && value == bound) as u64) << lane
    })
}
