//! Variables from outside the loop: reductions, arg-min, last values, cursors and scans.

use crate::support::{data, lengths, on_each_target};
use crate::{bytes, floats, ints};
use vdsl::{lanes, vkernel};

#[derive(Debug, Default)]
pub struct Summary {
    sum: i32,
    bounds: [i32; 2],
    last_negative: Option<usize>,
}

twins! {
    fn summarise(xs: &[i32], summary: &mut Summary) -> (i32, i32, i32, i32, bool, i32) {
        let (mut product, mut and, mut or, mut xor, mut all_small, mut debt) = (1, -1, 0, 0, true, 0i32);
        for (i, &x) in lanes(xs.iter().enumerate()) {
            summary.sum = summary.sum + x;
            summary.bounds[0] = summary.bounds[0].min(x);
            summary.bounds[1] = x.max(summary.bounds[1]);
            if x < 0 {
                summary.last_negative = Some(i);
                debt -= x;
            } else {
                debt = debt.wrapping_add(1);
            }
            product *= x | 1;
            and &= x | 0x55;
            or |= x & 0x124;
            xor ^= x;
            all_small &= x < 99;
        }
        (product, and, or, xor, all_small, debt)
    }

    fn extremes(xs: &[f32], start: i16, tag: u8) -> (f32, f32, i16, i16, u8) {
        let (mut least, mut greatest, mut first, mut last, mut seen) = (f32::INFINITY, -1.0, 0, 0, 0);
        for i in lanes(start..start + xs.len() as i16) {
            let x = xs[(i - start) as usize];
            if x < least {
                least = x;
                first = i;
                seen = tag;
            }
            if -x >= greatest {
                greatest = -x;
                last = i;
            }
        }
        (least, greatest, first, last, seen)
    }

    fn adler32(data: &[u8]) -> u32 {
        let (mut a, mut b) = (1u32, 0u32);
        for block in data.chunks(500) {
            for &byte in lanes(block) {
                a += byte as u32;
                b += a;
            }
            a %= 65521;
            b %= 65521;
        }
        b << 16 | a
    }

    fn nearest(points: &[[f32; 2]], to: [f32; 2]) -> (f32, Option<usize>, [f32; 2], u32) {
        let (mut best, mut index, mut point) = (f32::INFINITY, None, [0.0; 2]);
        let (mut highest, mut last_highest) = (f32::MIN, 0);
        for i in lanes(0..points.len()) {
            let [x, y] = points[i];
            let distance = (x - to[0]).abs() + (y - to[1]).abs();
            if x != 0.0 && distance < best {
                best = distance;
                index = Some(i);
                point = points[i];
            }
            if y >= highest {
                highest = y;
                last_highest = i as u32;
            }
        }
        (best, index, point, last_highest)
    }

    fn to_sparse(dense: &[i32], values: &mut [i32], positions: &mut [u16]) -> usize {
        let mut n = 0;
        for i in lanes(0..dense.len()) {
            if dense[i] > 20 {
                values[n] = dense[i];
                positions[n] = i as u16;
                n += 1;
            }
        }
        n
    }

    fn from_sparse(present: &[bool], values: &[i32], dense: &mut [i32]) -> usize {
        let (mut next, mut parity) = (0, 0);
        for i in lanes(0..present.len()) {
            let mut value = 0;
            if present[i] {
                value = values[next];
                next += 1;
            }
            parity ^= value;
            dense[i] = parity;
        }
        next
    }

    fn block_distance(a: &[u8], b: &[u8]) -> u32 {
        let mut sum = 0;
        for i in lanes(0..a.len()) {
            sum += a[i].abs_diff(b[i]) as u32;
        }
        sum
    }
}

#[test]
fn reductions_and_last_values() {
    for n in lengths() {
        same!(k => { let mut summary = Summary::default(); (k::summarise(&ints(n, 1), &mut summary), summary) });
        same!(k => k::block_distance(&bytes(n, 1), &bytes(n, 2)));
    }
}

#[test]
fn a_scan_feeds_a_reduction() {
    assert_eq!(fast::adler32(b"Wikipedia"), 0x11E6_0398);
    for n in lengths() {
        same!(k => k::adler32(&bytes(n, 1)));
    }
}

#[test]
fn arg_min_and_arg_max_keep_the_plain_ties() {
    for n in lengths() {
        let points = data(n, 1, |bits| [(bits % 7) as f32, if bits % 11 == 0 { f32::NAN } else { (bits % 5) as f32 }]);
        same!(k => k::nearest(&points, [0.5, 2.5]));
    }
}

#[test]
fn cursors_compress_and_expand() {
    for n in lengths() {
        same!(k => {
            let (mut values, mut positions) = (vec![-1; n], vec![9; n]);
            (k::to_sparse(&ints(n, 1), &mut values, &mut positions), values, positions)
        });
        same!(k => k::to_sparse(&ints(n, 1), &mut vec![0; n / 3], &mut vec![0; n]));
        let present = data(n, 2, |bits| bits % 3 == 0);
        same!(k => { let mut dense = vec![0; n]; (k::from_sparse(&present, &ints(n / 3, 3), &mut dense), dense) });
    }
}

/// The documented order: iteration `k` goes to partial `k % P`, and the partials are folded in halves.
fn model<T: Copy + std::ops::Add<Output = T>, const P: usize>(start: T, zero: T, terms: &[T], add: fn(T, T) -> T) -> T {
    let mut partials = [zero; P];
    for (k, &term) in terms.iter().enumerate() {
        partials[k % P] = add(partials[k % P], term);
    }
    let mut half = P / 2;
    while half > 0 {
        (0..half).for_each(|k| partials[k] = partials[k] + partials[k + half]);
        half /= 2;
    }
    start + partials[0]
}

#[vkernel]
fn sums(xs: &[f32], from: usize) -> (f32, f64) {
    let (mut squares, mut positive) = (0.1, 0.1);
    for i in lanes(from..xs.len()) {
        squares = xs[i].mul_add(xs[i], squares);
        if xs[i] > 0.0 {
            positive += f64::from(xs[i]) / 3.0;
        }
    }
    (squares, positive)
}

#[vkernel(lanes = 4)]
fn sum_in_fours(xs: &[f32]) -> f32 {
    let mut sum = 0.1;
    for x in lanes(xs) {
        sum += x;
    }
    sum
}

#[test]
fn float_sums_have_the_documented_order() {
    for n in lengths() {
        let xs: Vec<f32> = floats(n + 3, 1).iter().map(|x| x * 1.234_567).collect();
        let thirds: Vec<f64> = xs[3..].iter().map(|&x| f64::from(x.max(0.0)) / 3.0).collect();
        let squares = model::<f32, 32>(0.1, -0.0, &xs[3..], |sum, x| x.mul_add(x, sum));
        let positive = model::<f64, 16>(0.1, -0.0, &thirds, |sum, x| sum + x);
        on_each_target(|target| {
            assert_eq!(sums(&xs, 3), (squares, positive), "{n} on {target}");
            assert_eq!(sum_in_fours(&xs), model::<f32, 32>(0.1, -0.0, &xs, |sum, x| sum + x), "{n} on {target}");
        });
    }
}

#[test]
fn an_extreme_of_zero_keeps_its_sign() {
    for n in lengths() {
        let zeros = data(n, 1, |bits| [0.0, -0.0, 1.0, f32::NAN][bits as usize % 4]);
        let falling: Vec<f32> = (0..n).map(|k| 40.0 - k as f32).collect();
        same!(k => (k::extremes(&zeros, -9, 7), k::extremes(&falling, 300, 7)));
    }
}
