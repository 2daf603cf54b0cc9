//! Integer sums whose terms are much narrower than the total, kept narrow for as long as they can be.
//!
//! The macro knows no types, so it picks these by the form of the term. Where the types do not suit, the term goes
//! to the reduction's ordinary accumulator.

use super::active::Active;
use super::reduce::{Accumulator, Terms, Total};
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::lane::{Lane, kind};
use crate::vector::Vector;
use crate::vector::fold::{Fold, Sum};
use core::marker::PhantomData;

#[inline(always)]
fn add_raw<S: Lane>(total: &mut Total<impl Fold, S>, raw: u64) {
    total.whole = total.whole.lane_add(S::from_raw(raw));
}

/// `total += 1` under a mask, in lanes as wide as the mask's. At most once in a step.
#[derive(Clone, Copy)]
pub struct Count<B, M: Lane, const N: usize>(Vector<B, M::Unsigned, N>);

impl<B: Backend, M: Lane, const N: usize> Count<B, M, N> {
    inlined! {
        /// Ends the run before a lane, or a sum in `finish`, can overflow.
        pub fn new<Kind: RunKind>(step: &mut Step<B, N, Kind>) -> Self {
            if const { M::BYTES < 8 } && step.unrolled().is_none() {
                step.limit(match M::BYTES {
                    1 => u8::MAX as usize,
                    2 => i16::MAX as usize,
                    _ => u32::MAX as usize / N,
                });
            }
            Self(Vector::zero(step.backend))
        }

        pub fn count(self, lanes: impl Active<B, N>) -> Self {
            Self(lanes.increment(self.0))
        }

        /// It reads registers whole. Were they widened by halves, LLVM would carry the halves round the loop.
        pub fn finish<S: Lane>(self, total: &mut Total<impl Fold, S>) {
            let count = if const { M::BYTES == 1 && N >= 8 } {
                self.0.sad_lanes(Vector::zero(self.0.backend())).sum_as::<u64>()
            } else if const { M::BYTES == 1 } {
                self.0.cast::<u32>().fold::<Sum>() as u64
            } else if const { M::BYTES == 2 } {
                self.0.product_pairs(self.0.like_raw(1)).sum_as::<u32>() as u64
            } else {
                self.0.fold::<Sum>().to_raw()
            };
            add_raw(total, count);
        }
    }
}

impl<B, M: Lane, U, const N: usize> Terms<U> for Count<B, M, N> {
    const ACCUMULATE: bool = false;
}

/// `total += x as U` or `total += a.abs_diff(b) as U`, by the SAD instruction when `T` is a byte.
#[derive(Clone, Copy)]
pub struct ByteSum<B, T: Lane, const N: usize>(Vector<B, T, N>);

impl<B: Backend, T: Lane, const N: usize> ByteSum<B, T, N> {
    const SUITS: bool = T::BYTES == 1 && N >= 8;

    inlined! {
        pub fn new<Kind: RunKind>(step: &mut Step<B, N, Kind>) -> Self {
            Self(Vector::zero(step.backend))
        }

        pub fn add<U: Lane>(
            self,
            wide: &mut Accumulator<B, impl Fold, U, impl Terms<U>, N>,
            x: Vector<B, T, N>,
            active: impl Active<B, N>,
        ) -> Self {
            if const { !Self::SUITS || U::FLOAT } {
                wide.add(x.cast(), active);
                return self;
            }
            let (x, zero) = (active.keep(x), Vector::zero(x.backend()));
            if T::SIGNED {
                // Biased by 128 to be unsigned, which eight lanes make 1024 too much.
                let biased = (x ^ x.like_raw(0x80)).sad_lanes(zero);
                Self(self.0.add_as::<u64>(biased).add_raw_as_u64(1024u64.wrapping_neg()))
            } else {
                Self(self.0.add_as::<u64>(x.sad_lanes(zero)))
            }
        }

        pub fn add_abs_diff<U: Lane, A: Active<B, N>>(
            self,
            wide: &mut Accumulator<B, impl Fold, U, impl Terms<U>, N>,
            a: Vector<B, T, N>,
            b: Vector<B, T, N>,
            active: A,
        ) -> Self {
            if const { !Self::SUITS || U::FLOAT } {
                wide.add(a.abs_diff(b).retype::<T::Unsigned>().cast(), active);
                return self;
            }
            let (a, b) = (active.keep(a), active.keep(b));
            let (a, b) = if T::SIGNED { (a ^ a.like_raw(0x80), b ^ b.like_raw(0x80)) } else { (a, b) };
            Self(self.0.add_as::<u64>(a.sad_lanes(b)))
        }

        pub fn finish<S: Lane>(self, total: &mut Total<impl Fold, S>) {
            if const { Self::SUITS && !S::FLOAT } {
                add_raw(total, self.0.sum_as::<u64>());
            }
        }
    }
}

impl<B: Backend, T: Lane, U: Lane, const N: usize> Terms<U> for ByteSum<B, T, N> {
    const ACCUMULATE: bool = !Self::SUITS || U::FLOAT;
}

/// The size of the lanes that a sum of `T` into `U` works on.
pub const fn byte_sum_size<T: Lane, U: Lane>() -> usize {
    if T::BYTES == 1 && !U::FLOAT { 1 } else { U::BYTES }
}

/// `total += (x as U) * (y as U)`, by the multiply-add of pairs when `U` has 32 bits and `i16` holds the factors.
#[derive(Clone, Copy)]
pub struct PairSum<B, X, Y, const N: usize>(Vector<B, i16, N>, PhantomData<(X, Y)>);

const fn pairs_suit<X: Lane, Y: Lane, U: Lane>() -> bool {
    (X::BYTES == 1 || X::KIND == kind::I16) && (Y::BYTES == 1 || Y::KIND == kind::I16) && U::BYTES == 4 && !U::FLOAT
}

impl<B: Backend, X: Lane, Y: Lane, const N: usize> PairSum<B, X, Y, N> {
    inlined! {
        pub fn new<Kind: RunKind>(step: &mut Step<B, N, Kind>) -> Self {
            Self(Vector::zero(step.backend), PhantomData)
        }

        pub fn add<U: Lane>(
            self,
            wide: &mut Accumulator<B, impl Fold, U, impl Terms<U>, N>,
            x: Vector<B, X, N>,
            y: Vector<B, Y, N>,
            active: impl Active<B, N>,
        ) -> Self {
            if const { pairs_suit::<X, Y, U>() && X::BYTES == 1 && Y::BYTES == 1 && B::MAY_DOT_BYTES }
                && x.backend().has_byte_dots()
            {
                Self(self.0.add_products(active.keep(x), y), PhantomData)
            } else if const { pairs_suit::<X, Y, U>() } {
                Self(self.0.add_as::<u32>(active.keep(x).cast::<i16>().product_pairs(y.cast())), PhantomData)
            } else {
                wide.add(x.cast::<U>().mul_widened::<X, Y>(y.cast()), active);
                self
            }
        }

        pub fn finish<S: Lane>(self, total: &mut Total<impl Fold, S>) {
            if const { pairs_suit::<X, Y, S>() } {
                add_raw(total, self.0.sum_as::<u32>() as u64);
            }
        }
    }
}

impl<B, X: Lane, Y: Lane, U: Lane, const N: usize> Terms<U> for PairSum<B, X, Y, N> {
    const ACCUMULATE: bool = !pairs_suit::<X, Y, U>();
}

/// The size of the lanes that a sum of products into `U` works on.
pub const fn pair_sum_size<X: Lane, Y: Lane, U: Lane>() -> usize {
    if pairs_suit::<X, Y, U>() { 2 } else { U::BYTES }
}
