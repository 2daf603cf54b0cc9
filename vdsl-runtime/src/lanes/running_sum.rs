//! `a += x; b += a`, as in a Fletcher or Adler checksum, without the running values of `a`.
//!
//! Over `n` iterations `b` gains `n * a - J`, where `a` is the final value and `J` the sum of each `x` times its iteration's
//! number. That number is `N` times the step's plus the lane's, so the steps only add vectors.

use super::active::Active;
use super::reduce::{Terms, Total};
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::lane::{Lane, kind};
use crate::vector::Vector;
use crate::vector::fold::{Fold, Sum};

/// The terms `x` are `T`s that are cast to `U`s.
#[derive(Clone, Copy)]
pub struct RunningSum<B, T: Lane, U: Lane, const N: usize> {
    /// The sum of the terms so far, and of what that was before each step.
    wide: [Vector<B, U, N>; 2],
    /// The same for bytes, in lanes of `u64`, and then in lanes of `u32` the sum of each byte times its lane's number.
    bytes: [Vector<B, T, N>; 3],
    steps: usize,
    iterations: usize,
}

/// The size of the lanes that it works on.
pub const fn running_sum_size<T: Lane, U: Lane>() -> usize {
    if T::KIND == kind::U8 && U::BYTES <= 4 { 1 } else { U::BYTES }
}

impl<B: Backend, T: Lane, U: Lane, const N: usize> RunningSum<B, T, U, N> {
    /// Two products of a byte and a lane's number must fit in an `i16`.
    const IS_NARROW: bool = running_sum_size::<T, U>() == 1 && T::KIND == kind::U8 && N >= 8 && N <= 64;

    inlined! {
        pub fn new<Kind: RunKind>(step: &mut Step<B, N, Kind>) -> Self {
            assert!(!Kind::REACHES_BACK && !U::FLOAT);
            Self { wide: [Vector::zero(step.backend); 2], bytes: [Vector::zero(step.backend); 3], steps: 0, iterations: 0 }
        }

        /// Once in each step, with all its lanes.
        pub fn add(mut self, x: Vector<B, T, N>, lanes: impl Active<B, N>) -> Self {
            if const { Self::IS_NARROW } {
                let (x, [sums, earlier, weighted]) = (lanes.keep(x), self.bytes);
                let sum = x.sad_lanes(Vector::zero(x.backend()));
                self.bytes = [sums.add_as::<u64>(sum), earlier.add_as::<u64>(sums), weighted.add_as::<u32>(x.small_dots(Vector::iota(x.backend())))];
            } else {
                self.wide = [self.wide[0] + lanes.keep(x.cast()), self.wide[1] + self.wide[0]];
            }
            Self { steps: self.steps.wrapping_add(1), iterations: self.iterations.wrapping_add(lanes.count()), ..self }
        }

        /// `b` takes each value of `a` after its term, or else before it.
        pub fn finish<S: Lane>(self, a: &mut U, b: &mut Total<impl Fold, S>, is_after: bool) {
            let [sum, earlier, weighted] = if const { Self::IS_NARROW } {
                [self.bytes[0].sum_as::<u64>(), self.bytes[1].sum_as::<u64>(), self.bytes[2].sum_as::<u32>() as u64]
            } else {
                let [sums, earlier] = self.wide;
                [sums.fold::<Sum>().to_raw(), earlier.fold::<Sum>().to_raw(), (sums * Vector::iota(sums.backend())).fold::<Sum>().to_raw()]
            };
            let by_step = (self.steps as u64).wrapping_sub(1).wrapping_mul(sum).wrapping_sub(earlier);
            let numbered = by_step.wrapping_mul(N as u64).wrapping_add(weighted).wrapping_add(if is_after { 0 } else { sum });
            *a = a.lane_add(U::from_raw(sum));
            b.whole = b.whole.lane_add(S::from_raw((self.iterations as u64).wrapping_mul(a.to_raw()).wrapping_sub(numbered)));
        }
    }
}

impl<B, T: Lane, U: Lane, S, const N: usize> Terms<S> for RunningSum<B, T, U, N> {
    const ACCUMULATE: bool = false;
}
