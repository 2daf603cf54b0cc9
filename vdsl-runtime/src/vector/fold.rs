//! Horizontal operations: reductions of a vector to one lane, and prefix scans.

use super::{Vector, assemble};
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;

/// An operator that lanes can be folded with.
pub trait Fold: Copy + Default {
    /// The value that leaves the other operand as it is.
    fn identity<T: Lane>() -> T;
    fn scalars<T: Lane>(a: T, b: T) -> T;
    fn registers<C: Backend, T: Lane>(backend: C, a: C::Reg, b: C::Reg) -> C::Reg;
    fn vectors<B: Backend, T: Lane, const N: usize>(a: Vector<B, T, N>, b: Vector<B, T, N>) -> Vector<B, T, N>;
}

macro_rules! folds {
    ($(
        $Name:ident: $identity:expr,
        |$a:ident, $b:ident| $scalars:expr, $vectors:expr, $primitive:ident$(::<$T:ident>)?;
    )*) => {$(
        #[derive(Clone, Copy, Default)]
        pub struct $Name;

        impl Fold for $Name {
            inlined! {
                fn identity<T: Lane>() -> T {
                    $identity
                }

                fn scalars<T: Lane>($a: T, $b: T) -> T {
                    $scalars
                }

                fn registers<C: Backend, T: Lane>(backend: C, a: C::Reg, b: C::Reg) -> C::Reg {
                    backend.$primitive$(::<$T>)?(a, b)
                }

                fn vectors<B: Backend, T: Lane, const N: usize>(
                    $a: Vector<B, T, N>,
                    $b: Vector<B, T, N>,
                ) -> Vector<B, T, N> {
                    $vectors
                }
            }
        }
    )*};
}

folds! {
    Sum: T::lane_from_f32(-0.0), |a, b| a.lane_add(b), a + b, add::<T>;
    Product: T::lane_from_u64(1), |a, b| a.lane_mul(b), a * b, mul::<T>;
    Min: if T::FLOAT { T::lane_from_f32(f32::NAN) } else { T::from_raw(T::RAW_MAX) },
        |a, b| a.lane_min(b), a.min(b), min::<T>;
    Max: if T::FLOAT { T::lane_from_f32(f32::NAN) } else { T::from_raw(T::RAW_MIN) },
        |a, b| a.lane_max(b), a.max(b), max::<T>;
    And: T::from_raw(u64::MAX), |a, b| T::from_raw(a.to_raw() & b.to_raw()), a & b, and;
    Or: T::from_raw(0), |a, b| T::from_raw(a.to_raw() | b.to_raw()), a | b, or;
    Xor: T::from_raw(0), |a, b| T::from_raw(a.to_raw() ^ b.to_raw()), a ^ b, xor;
}

inlined! {
    /// Folds the first `used` bytes of a register, a power of two, low half with high half.
    pub(crate) fn fold_register<F: Fold, C: Backend, T: Lane>(b: C, mut register: C::Reg, used: usize) -> T {
        if const { C::BYTES > 16 } {
            let [low, high] = b.split(register);
            let half = if used == C::BYTES { F::registers::<_, T>(b.half(), low, high) } else { low };
            return fold_register::<F, C::Half, T>(b.half(), half, used.min(C::BYTES / 2));
        }
        macro_rules! fold_at {
            ($($distance:literal)*) => {$(
                if const { T::BYTES <= $distance } && used > $distance {
                    let high = b.shuffle_blocks(register, b.constant(bytes!(|k| (k % 16) | $distance)));
                    register = F::registers::<C, T>(b, register, high);
                }
            )*};
        }
        fold_at!(8 4 2 1);
        crate::backend::portable::lane(&register, 0)
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// Folds the low half of the lanes with the high half until one is left. `N` is a power of two.
        pub fn fold<F: Fold>(self) -> T {
            assert!(const { N.is_power_of_two() });
            fitted!(self.backend, N * T::BYTES, |b| self.fold_on::<F, _>(b))
        }

        fn fold_on<F: Fold, C: Backend>(mut self, b: C) -> T {
            macro_rules! fold_at {
                ($($distance:literal)*) => {$(
                    if const { N * T::BYTES > $distance * C::BYTES } {
                        // SAFETY: a draft has the vector's layout, and only registers are written to it.
                        looped!(r < $distance => unsafe {
                            let (low, high) = (self.register::<C>(r), self.register::<C>(r + $distance));
                            let folded = F::registers::<C, T>(b, low, high);
                            (*(&raw mut self as *mut super::Draft<B, T, N>)).set::<C>(r, folded)
                        });
                    }
                )*};
            }
            assert!(const { N * T::BYTES <= 32 * C::BYTES });
            fold_at!(16 8 4 2 1);
            fold_register::<F, C, T>(b, self.register::<C>(0), (N * T::BYTES).min(C::BYTES))
        }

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

        /// Lanes of bytes whose sum, read as `u64`s, is that of the absolute differences of `self` and `other`.
        /// They fill at least one `u64`.
        pub(crate) fn sad_lanes(self, other: Self) -> Self {
            registerwise!(T, (b, x = self, y = other) => b.sad(x, y))
        }

        /// Lanes of `i16` whose sum, read as `i32`s, is that of the products of `self` and `other`.
        pub(crate) fn product_pairs(self, other: Self) -> Self {
            registerwise!(T, (b, x = self, y = other) => b.mul_add_pairs(x, y))
        }

        /// Adds the bytes of two vectors as lanes of the wider type `W`.
        pub(crate) fn add_as<W: Lane>(self, other: Self) -> Self {
            match W::BYTES {
                4 => registerwise!(T, (b, x = self, y = other) => b.add::<u32>(x, y)),
                _ => registerwise!(T, (b, x = self, y = other) => b.add::<u64>(x, y)),
            }
        }

        /// Adds `raw` to the bytes read as lanes of `u64`.
        pub(crate) fn add_raw_as_u64(self, raw: u64) -> Self {
            registerwise!(T, (b, x = self; raw: u64) => b.add::<u64>(x, b.splat(raw)))
        }

        /// The wrapping sum of the bytes read as lanes of the integer `W`, to which the padding adds nothing.
        pub(crate) fn sum_as<W: Lane>(self) -> W {
            fitted!(self.backend, N * T::BYTES, |b| self.sum_as_on::<_, W>(b))
        }

        fn sum_as_on<C: Backend, W: Lane>(self, b: C) -> W {
            let mut sum = self.register::<C>(0);
            unrolled!(r < (N * T::BYTES).div_ceil(C::BYTES) - 1 => sum = b.add::<W>(sum, self.register::<C>(r + 1)));
            fold_register::<Sum, C, W>(b, sum, (N * T::BYTES).next_power_of_two().min(C::BYTES))
        }
    }
}
