//! Operations across lanes: masks as a whole, folds, scans and reversal.

use crate::table::*;
use vdsl::__private::fold::{And, Max, Min, Or, Product, Sum, Xor};

#[inline(always)]
pub fn mask<B: Backend, T: Lane, const N: usize>(like: Vector<B, T, N>, case: &Case<T>) -> Mask<B, T, N> {
    Mask::from_bits(like.backend(), case.bits)
}

pub fn each<T, U>(lanes: &[T], make: impl Fn(usize) -> U) -> Vec<U> {
    (0..lanes.len()).map(make).collect()
}

fn used_bits<T>(case: &Case<T>) -> u64 {
    case.bits & u64::MAX >> (64 - case.lanes[0].len())
}

table! {
    whole masks for [u8(3 32 35 64), i16(3 16 35 64), f32(3 8 35), u64(1 4 19)] |a, b, c, case, memory| {
        mask(a, case) => each(a, |k| ones(case.chosen(k)));
        [mask(a, case).to_bits()] => [used_bits(case)];
        [mask(a, case).any()] => [used_bits(case) != 0];
        [mask(a, case).all()] => [used_bits(case).count_ones() as usize == a.len()];
        [mask(a, case).count()] => [used_bits(case).count_ones()];
        mask(a, case).pinned() => each(a, |k| ones(case.chosen(k)));
        mask(a, case).resize::<u8>() => each(a, |k| ones(case.chosen(k)));
        mask(a, case).resize::<u16>() => each(a, |k| ones(case.chosen(k)));
        mask(a, case).resize::<f32>() => each(a, |k| ones(case.chosen(k)));
        mask(a, case).resize::<i64>() => each(a, |k| ones(case.chosen(k)));
        mask(a, case) & a.simd_lt(b) => each(a, |k| ones(case.chosen(k) & (a[k] < b[k])));
        mask(a, case) | a.simd_lt(b) => each(a, |k| ones(case.chosen(k) | (a[k] < b[k])));
        mask(a, case) ^ a.simd_lt(b) => each(a, |k| ones(case.chosen(k) ^ (a[k] < b[k])));
        mask(a, case).to_ones::<T>() => each(a, |k| case.chosen(k) as u8 as T);
        // Padding lanes compare equal, and must not count.
        [a.simd_eq(b).any()] => [(0..a.len()).any(|k| a[k] == b[k])];
        Mask::<B, T, N>::first(a.backend(), case.slice.len()) => each(a, |k| ones(k < case.slice.len()));
        Mask::<B, T, N>::splat(a.backend(), case.chosen(0)) => each(a, |k| ones(case.chosen(0)));
        Vector::<B, T, N>::splat(a.backend(), case.shared) => each(a, |k| case.shared);
        Vector::<B, T::Unsigned, N>::iota(a.backend()) => each(a, |k| k);
        [a.lane(case.slice.len() % N)] => [a[case.slice.len() % a.len()]];
    }
}

/// Folds the low half with the high half until one lane is left.
fn by_halves<T: Copy>(lanes: &[T], fold: fn(T, T) -> T) -> [T; 1] {
    let (low, high) = lanes.split_at(lanes.len() / 2);
    if low.is_empty() { [high[0]] } else { by_halves(&each(low, |k| fold(low[k], high[k])), fold) }
}

fn prefixes<T: Copy>(lanes: &[T], fold: fn(T, T) -> T) -> Vec<T> {
    let mut sums = lanes.to_vec();
    (1..sums.len()).for_each(|k| sums[k] = fold(sums[k - 1], sums[k]));
    sums
}

table! {
    whole integer_folds for [u8(4 32 64), i8(16), i16(2 16 64), u16(8), u32(2 8 32), i32(16), i64(1 4 16), u64(2)]
    |a, b, c, case, memory| {
        [a.fold::<Sum>()] => by_halves(a, T::wrapping_add);
        [(a | a.like_raw(1)).fold::<Product>()] => by_halves(&each(a, |k| a[k] | 1), T::wrapping_mul);
        [a.fold::<Min>()] => by_halves(a, T::min);
        [a.fold::<Max>()] => by_halves(a, T::max);
        [(a | b | c).fold::<And>()] => by_halves(&each(a, |k| a[k] | b[k] | c[k]), |x, y| x & y);
        [(a & b & c).fold::<Or>()] => by_halves(&each(a, |k| a[k] & b[k] & c[k]), |x, y| x | y);
        [a.fold::<Xor>()] => by_halves(a, |x, y| x ^ y);
        a.scan::<Sum>() => prefixes(a, T::wrapping_add);
        a.scan::<Xor>() => prefixes(a, |x, y| x ^ y);
        (a | a.like_raw(1)).scan::<Product>() => prefixes(&each(a, |k| a[k] | 1), T::wrapping_mul);
        a.scan::<Min>() => prefixes(a, T::min);
        (a | b | c).scan::<And>() => prefixes(&each(a, |k| a[k] | b[k] | c[k]), |x, y| x & y);
        a.filled_forward(b.simd_lt(c), a.like_raw(7)) => each(a, |k| (0..=k).rfind(|&j| b[j] < c[j]).map_or(7, |j| a[j]));
        a.delayed::<1>(b) => each(a, |k| if k < 1 { b[k] } else { a[k - 1] });
        a.delayed::<11>(b) => each(a, |k| if k < 11 { b[k] } else { a[k - 11] });
        a.reversed() => each(a, |k| a[a.len() - 1 - k]);
    }
}

table! {
    whole ragged_scans for [u8(3 35), i16(35), u32(35), i64(19)] |a, b, c, case, memory| {
        a.scan::<Sum>() => prefixes(a, T::wrapping_add);
    }
}

table! {
    whole float_folds for [f32(2 8 64), f64(1 4 32)] |a, b, c, case, memory| {
        [a.fold::<Sum>()] => by_halves(a, |x, y| x + y);
        [a.fold::<Product>()] => by_halves(a, |x, y| x * y);
        [a.fold::<Min>()] => by_halves(a, |x, y| if x < y || y.is_nan() { x } else { y });
        [a.fold::<Max>()] => by_halves(a, |x, y| if x > y || y.is_nan() { x } else { y });
    }
}
