//! Reductions, rearrangements, compress and expand.

use crate::support::raw::Raw;
use crate::support::{emulated, on_each_target};
use vdsl::prelude::*;
use vdsl::{Element, Int};

/// Halves of an even length, or else the parts below and from the last power of two, folded together until one is left.
fn tree<T: Copy>(lanes: &[T], f: fn(T, T) -> T) -> T {
    let n = lanes.len();
    if n == 1 {
        return lanes[0];
    }
    let (low, high) = lanes.split_at(if n.is_multiple_of(2) { n / 2 } else { n.next_power_of_two() / 2 });
    tree(&low.iter().enumerate().map(|(k, &x)| high.get(k).map_or(x, |&y| f(x, y))).collect::<Vec<_>>(), f)
}

fn running<T: Element>(lanes: &[T]) -> Vec<T> {
    (1..=lanes.len()).flat_map(|n| lanes[..n].iter().copied().reduce(T::lane_add)).collect()
}

fn exact<T: Int>(lane: T) -> i128 {
    lane.to_string().parse().unwrap()
}

fn picked<T: Copy>(from: &[T], lanes: impl Iterator<Item = usize>) -> Vec<T> {
    lanes.map(|k| from[k % from.len()]).collect()
}

fn compressed<T: Copy>(lanes: &[T], mask: &[bool], or: &[T]) -> Vec<T> {
    let chosen: Vec<T> = lanes.iter().zip(mask).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
    [&chosen, &or[chosen.len()..]].concat()
}

fn expanded<T: Element>(lanes: &[T], mask: &[bool]) -> Vec<T> {
    let mut next = lanes.iter().copied();
    mask.iter().map(|&set| if set { next.next().unwrap() } else { T::ZERO }).collect()
}

modelled! {
    reductions<T: Element, N> for f32: 1 3 6 16, f64: 2 5, i8: 31 64, u16: 4 32, i64: 8;
    |a, b, m| {
        a.reduce_sum() => tree(a, T::lane_add);
        a.reduce_sum_ordered() => running(a)[a.len() - 1];
        a.reduce_product() => tree(a, T::lane_mul);
        (a.reduce_min(), a.reduce_max()) => (tree(a, T::lane_min), tree(a, T::lane_max));
        a.prefix_sum() => running(a);
    }
}

modelled! {
    integer_reductions<T: Int, N> for u8: 1 5 64, i8: 8 31, i16: 3 32, i32: 4, u32: 16, i64: 2;
    |a, b, m| {
        a.reduce_sum_wide() => {
            let sum: i128 = a.iter().map(|&lane| exact(lane)).sum();
            if T::MIN < T::ZERO { sum as i64 as i128 } else { sum as u64 as i128 }
        };
        a.sad(b) => a.iter().zip(b).map(|(&a, &b)| exact(a).abs_diff(exact(b))).sum::<u128>() as u64;
        (a.reduce_and(), a.reduce_or(), a.reduce_xor()) => (tree(a, T::bitand), tree(a, T::bitor), tree(a, T::bitxor));
    }
}

modelled! {
    rearrangements<T: Element, N> for u8: 1 5 31 64, i16: 8 32, f32: 2 4 16, u64: 3;
    |a, b, m| {
        a.reverse() => picked(a, (0..a.len()).rev());
        a.rotate_elements_left::<7>() => picked(a, 7..a.len() + 7);
        a.rotate_elements_right::<1>() => picked(a, a.len() - 1..2 * a.len() - 1);
        // Reversed, because Bochs skips a `vpbroadcastb` from memory whose mask has only high bits.
        a.slide::<1>(b.reverse()) => [&a[1..], &b[b.len() - 1..]].concat();
        a.slide::<N>(b) => b;
        a.interleave(b) => a.iter().zip(b).flat_map(|(&a, &b)| [a, b]).collect::<Vec<_>>().split_at(a.len());
        <[_; 2]>::from(a.deinterleave(b))
            => [0, 1].map(|first| picked(&[a, b].concat(), (first..2 * a.len()).step_by(2)));
    }
}

modelled! {
    compress_and_expand<T: Element, N> for u8: 1 31 64, i16: 3 32, f32: 2 5 32, u64: 4;
    |a, b, m| {
        a.compress_or(m, b) => compressed(a, m, b);
        a.expand(m) => expanded(a, m);
        [N, N + 70].map(|room| {
            let mut out = vec![T::MAX; room];
            (a.compress_store(m, &mut out), out)
        }) => [a.len(), a.len() + 70].map(|room| {
            (m.iter().filter(|&&set| set).count(), compressed(a, m, &vec![T::MAX; room]))
        });
    }
}

/// The lanes 1, 2, 3 and so on, compressed and expanded.
#[vkernel]
fn both_ways<T: Int, const N: usize>(bits: u64) -> [[T; N]; 2] {
    let (v, mask) = (Simd::<T, N>::iota() + T::ONE, Mask::from_bitmask(bits));
    [v.compress(mask).to_array(), v.expand(mask).to_array()]
}

fn every_mask<T: Int, const N: usize>() {
    for bits in (0..1 << N).step_by(if emulated() && N > 8 { 251 } else { 1 }) {
        let (mut want, mut count) = ([[T::ZERO; N]; 2], 0);
        for k in (0..N).filter(|k| bits >> k & 1 == 1) {
            (want[0][count], want[1][k]) = (T::from_raw(k as u64 + 1), T::from_raw(count as u64 + 1));
            count += 1;
        }
        on_each_target(|target| assert_eq!(both_ways::<T, N>(bits), want, "{bits:#x} on {target}"));
    }
}

#[test]
fn compress_and_expand_with_every_mask() {
    [every_mask::<u8, 8>, every_mask::<u16, 8>, every_mask::<u32, 4>, every_mask::<u32, 8>]
        .iter()
        .for_each(|test| test());
    [every_mask::<u64, 2>, every_mask::<u64, 4>, every_mask::<u64, 8>].iter().for_each(|test| test());
    [every_mask::<u8, 16>, every_mask::<u16, 16>, every_mask::<u32, 16>, every_mask::<u64, 16>]
        .iter()
        .for_each(|test| test());
}

#[vkernel]
fn look_up<const N: usize, const K: usize>(indices: &[u8]) -> Vec<u8> {
    (Simd::<u8, N>::iota() + 100).swizzle_dyn(Simd::<u8, K>::load_or_default(indices)).to_array().to_vec()
}

#[test]
fn swizzle_dyn_takes_every_index() {
    type LookUp = fn(&[u8]) -> Vec<u8>;
    let cases: [(LookUp, u8, usize); 5] = [
        (look_up::<1, 3>, 1, 3),
        (look_up::<5, 64>, 5, 64),
        (look_up::<16, 16>, 16, 16),
        (look_up::<31, 32>, 31, 32),
        (look_up::<64, 8>, 64, 8),
    ];
    for (kernel, table, lanes) in cases {
        for indices in (0..=255).collect::<Vec<u8>>().chunks_exact(lanes) {
            let want: Vec<u8> = indices.iter().map(|&k| if k < table { k + 100 } else { 0 }).collect();
            on_each_target(|target| assert_eq!(kernel(indices), want, "{table} bytes on {target}"));
        }
    }
}
