//! Sums over groups of narrow lanes, carry-less multiplication, and the lane loops that reach the same instructions.

use crate::support::raw::Raw;
use crate::support::{data, lengths, on_each_target};
use vdsl::prelude::*;

/// Lanes of which many are at a bound.
fn extreme<T: Raw>(n: usize, seed: u64) -> Vec<T> {
    let top = 1 << (8 * size_of::<T>() - 1);
    data(n, seed, |bits| T::from_raw([bits, bits, top, top - 1, u64::MAX][(seed + bits % 61 / 50) as usize % 5]))
}

#[test]
fn sums_of_products() {
    macro_rules! check {
        ($($T:ident x $N:literal, $X:ident $Y:ident x $M:literal;)*) => {$({
            #[vkernel]
            fn kernel(sums: &[$T], x: &[$X], y: &[$Y]) -> [$T; $N] {
                let (x, y) = (Simd::<$X, $M>::from_slice(x), Simd::<$Y, $M>::from_slice(y));
                Simd::<$T, $N>::from_slice(sums).add_products(x, y).to_array()
            }
            for seed in 0..25 {
                let (sums, x, y) = (extreme::<$T>($N, seed), extreme::<$X>($M, seed), extreme::<$Y>($M, seed / 5));
                let mut want = sums.clone();
                (0..$M).for_each(|k| want[k * $N / $M] = want[k * $N / $M].wrapping_add((x[k] as i32 * y[k] as i32) as $T));
                on_each_target(|target| assert_eq!(kernel(&sums, &x, &y)[..], want, "on {target}: {x:?} {y:?}"));
            }
        })*};
    }
    check! {
        i32 x 16, i8 i8 x 64; i32 x 8, u8 i8 x 32; i32 x 3, i8 u8 x 12; u32 x 9, u8 u8 x 36; i32 x 32, i16 i16 x 64;
        u32 x 3, i16 i16 x 6;
    }
}

#[test]
fn carryless_products() {
    #[vkernel]
    fn kernel<const N: usize>(x: &[u64], y: &[u64]) -> [Vec<u64>; 2] {
        let (x, y) = (Simd::<u64, N>::from_slice(x), Simd::<u64, N>::from_slice(y));
        [x.clmul_even(y).to_array().to_vec(), x.clmul_odd(y).to_array().to_vec()]
    }
    let product = |x: u64, y: u64| (0..64).filter(|k| y >> k & 1 == 1).fold(0, |sum, k| sum ^ (x as u128) << k);
    for (n, kernel) in
        [(2, kernel::<2> as fn(&[u64], &[u64]) -> _), (3, kernel::<3>), (4, kernel::<4>), (16, kernel::<16>)]
    {
        for seed in 0..25 {
            let (x, y) = (extreme::<u64>(n, seed), extreme::<u64>(n, seed / 5 + 100));
            let want = [0, 1].map(|odd| {
                let of_pair = |k: usize| x.get(k / 2 * 2 + odd).map_or(0, |&x| product(x, y[k / 2 * 2 + odd]));
                (0..n).map(|k| (of_pair(k) >> (k % 2 * 64)) as u64).collect::<Vec<_>>()
            });
            on_each_target(|target| assert_eq!(kernel(&x, &y), want, "on {target}: {x:x?} {y:x?}"));
        }
    }
}

modelled! {
    prefix_xor<T: Int, N> for u8: 3 64, i16: 32, u64: 2;
    |a, b, m| { m.prefix_xor().to_array() => (1..=m.len()).map(|k| m[..k].iter().fold(false, |x, y| x ^ y)).collect::<Vec<_>>(); }
}

twins! {
    fn byte_dots(a: &[u8], b: &[u8]) -> [i32; 4] {
        let (mut uu, mut us, mut su, mut ss) = (0, 0, 0, 0);
        for (&a, &b) in lanes(a.iter().zip(b)) {
            let (signed_a, signed_b) = (a as i8, b as i8);
            uu += a as i32 * b as i32;
            us += a as i32 * signed_b as i32;
            ss += signed_a as i32 * signed_b as i32;
            if a != 7 && b > 40 {
                su += signed_a as i32 * b as i32;
            }
        }
        [uu, us, su, ss]
    }
}

#[test]
fn lane_loops_sum_products_of_bytes() {
    for n in lengths() {
        let (a, b) = (extreme::<u8>(n, n as u64), extreme::<u8>(n, n as u64 / 5));
        same!(k => k::byte_dots(&a, &b));
    }
}
