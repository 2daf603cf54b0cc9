//! The operators that lanes can be folded with, and folds of a power of two of lanes to one.

use super::Vector;
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;

/// An operator that lanes can be folded with.
pub trait Fold: Copy + Default {
    /// Whether it works bit by bit, and zeros change nothing.
    const TAKES_BITS: bool = false;
    /// Whether a lane loop may take floats in any order.
    const IS_RELAXED: bool = false;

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
            const TAKES_BITS: bool = matches!(stringify!($primitive).as_bytes(), b"or" | b"xor");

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
    }
}
