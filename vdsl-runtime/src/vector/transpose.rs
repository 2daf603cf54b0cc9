//! Transposes of square matrices, in a round of shuffles for each bit of a lane's number.

use super::Vector;
use super::shuffle::{Pattern, pattern};
use crate::backend::Backend;
use crate::lane::Lane;
use core::marker::PhantomData;

/// The first `N` lanes, and then any.
struct First<const N: usize>;

impl<const N: usize> Pattern for First<N> {
    const LANES: [u8; 64] = pattern!(|k| k % N);
}

/// The lanes of `T` in a block, or in a row of `N` if those are fewer.
const fn group<T: Lane>(lanes: usize) -> usize {
    if lanes * T::BYTES < 16 { lanes } else { 16 / T::BYTES }
}

/// The first or the second of two rows that are `APART` apart, after their round. Within blocks it zips them, which
/// every target has an instruction for. Across blocks it exchanges the runs of `APART` lanes that are off the diagonal.
struct Round<T, const N: usize, const APART: usize, const SECOND: usize>(PhantomData<T>);

impl<T: Lane, const N: usize, const APART: usize, const SECOND: usize> Pattern for Round<T, N, APART, SECOND> {
    const LANES: [u8; 64] = {
        let group = group::<T>(N);
        let mut lanes = [0; 64];
        looped!(k < N => lanes[k] = if APART < group {
            k / group * group + (SECOND * group + k % group) / 2 + k % 2 * N
        } else {
            (k & !APART) + SECOND * APART + k / APART % 2 * N
        } as u8);
        lanes
    };
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// `N` is at most 64.
        pub(crate) fn transpose(rows: [Self; N]) -> [Self; N] {
            // Lane by lane, each round of shuffles would be as much work as this.
            if const { B::PORTABLE } {
                let mut columns = rows;
                looped!(row < N => looped!(column < N => columns[column].lanes[row] = rows[row].lanes[column]));
                return columns;
            }
            match const { N.next_power_of_two() } {
                1 | 2 => Self::transpose_padded::<2>(rows),
                4 => Self::transpose_padded::<4>(rows),
                8 => Self::transpose_padded::<8>(rows),
                16 => Self::transpose_padded::<16>(rows),
                32 => Self::transpose_padded::<32>(rows),
                _ => Self::transpose_padded::<64>(rows),
            }
        }

        fn transpose_padded<const SIDE: usize>(mut rows: [Self; N]) -> [Self; N] {
            // A larger square does not fit in registers, and unrolling it would take minutes to build.
            macro_rules! each_row {
                ($Whole:ty, $Part:ty, |$k:ident| $body:expr) => {
                    if const { SIDE <= 16 } {
                        each_lane_of!($Whole, $Part, |$k| $body)
                    } else {
                        looped!($k < size_of::<$Whole>() / size_of::<$Part>() => $body)
                    }
                };
            }
            let mut square = [Vector::<B, T, SIDE>::zero(rows[0].backend); SIDE];
            each_row!([T; N], T, |k| square[k] = rows[k].swizzle::<First<N>, SIDE>());
            macro_rules! rounds {
                ($($apart:literal)*) => {$(
                    if const { $apart < SIDE } {
                        each_row!([u8; SIDE], [u8; 2], |pair| {
                            let k = pair + pair / $apart * $apart;
                            let (first, second) = (square[k], square[k + $apart]);
                            square[k] = first.shuffle::<Round<T, SIDE, $apart, 0>, SIDE, SIDE>(second);
                            square[k + $apart] = first.shuffle::<Round<T, SIDE, $apart, 1>, SIDE, SIDE>(second);
                        });
                    }
                )*};
            }
            rounds!(32 16 8 4 2 1);
            each_row!([T; N], T, |k| rows[k] = square[k].swizzle::<First<N>, N>());
            rows
        }
    }
}
