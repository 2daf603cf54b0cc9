//! Inner loops with run-time bounds that store.

use crate::support::lengths;
use crate::{after, ints};
use vdsl::prelude::*;

const FRAMES: usize = 12;
const PAIR: usize = 2;

twins! {
    fn smoothed(audio: &mut [i32], channels: usize, width: usize, frames: usize) {
        for channel in lanes(0..channels) {
            let mut level = 0;
            for t in 0..frames {
                level += 720 / (audio[t * width + channel] + 10) - level / 2;
                audio[t * width + channel] = level;
            }
        }
    }

    fn integrated(rows: &mut [Vec<i32>], n: usize) {
        for x in lanes(0..n) {
            if rows[0][x] != 0 {
                for y in 1..FRAMES {
                    rows[y][x] += rows[y - 1][x];
                }
            }
        }
    }

    fn overlapping_rows(xs: &[i32], width: usize, copies: bool, out: &mut [i32]) {
        for i in lanes(0..xs.len()) {
            for t in 1..PAIR + 1 {
                out[i * width + t] = if copies { out[i * width + t - 1] + 1 } else { xs[i] };
            }
        }
    }

    fn before_the_record(n: usize, xs: &mut [i32]) {
        for i in lanes(1..n) {
            xs[i * PAIR - 1] += 5;
            xs[i * PAIR + 1] *= 3;
        }
    }

    fn scaled_rows(xs: &[i32], rows: &mut [i32], columns: &mut [[i32; 300]; FRAMES]) {
        for (i, &x) in lanes(xs.iter().enumerate()) {
            for t in 0..FRAMES {
                rows[i * FRAMES + t] = x * t as i32;
                columns[t][i] += x;
            }
        }
    }

    fn repeated(xs: &[i32], width: usize, out: &mut [i32]) -> usize {
        let mut k = 0;
        for &x in lanes(xs) {
            for c in 0..width {
                out[k] = x + c as i32;
                k += 1;
            }
        }
        k
    }

    fn run_sums(counts: &[i32], xs: &[i32], sums: &mut [i32]) -> usize {
        let mut k = 0;
        for (&count, sum) in lanes(counts.iter().zip(sums)) {
            for _ in 0..count {
                k += 1;
                *sum += xs[k];
            }
        }
        k
    }

    fn spread(xs: &[i32], stride: usize, is_even: bool, out: &mut [i32]) {
        for (i, &x) in lanes(xs.iter().enumerate()) {
            if is_even {
                out[i * stride] = 100 / (x + 10);
            } else if x > 0 {
                out[i * stride] = x;
            }
        }
    }

    fn powers(xs: &[i32], width: usize, degree: usize, out: &mut [i32]) {
        for (i, &x) in lanes(xs.iter().enumerate()) {
            let mut power = 1;
            for c in 0..degree {
                out[i * width + c] = power;
                power = power * x + power / 7;
            }
        }
    }
}

#[test]
fn named_bounds_and_counters_serve_inner_loops() {
    for n in lengths() {
        let xs = ints(n, 1);
        same!(k => after((vec![0; FRAMES * n], [[1; 300]; FRAMES]), |(rows, columns)| k::scaled_rows(&xs, rows, columns)));
        for width in [0, 3, 5] {
            same!(k => after(vec![0; 4 * n], |out| k::repeated(&xs, width, out)));
            same!(k => after(vec![0; n], |sums| k::run_sums(&xs, &ints(width * n, 2), sums)));
            same!(k => after(vec![0; 4 * n], |out| k::spread(&xs, width, n % 2 == 0, out)));
        }
    }
}

#[test]
fn no_named_constant_keeps_records_of_another_stride_apart() {
    for n in lengths() {
        for (width, copies) in (0..4).flat_map(|width| [(width, false), (width, true)]) {
            same!(k => after(ints(3 * n + 3, 2), |out| k::overlapping_rows(&ints(n, 1), width, copies, out)));
        }
        same!(k => after(ints(PAIR * n, 1), |xs| k::before_the_record(n, xs)));
    }
}

#[test]
fn a_panic_in_a_late_trip_leaves_the_later_lanes_alone() {
    for n in lengths() {
        // With a narrow width, lanes meet. With a short slice, the last trip fails in the middle of a step.
        for (width, len) in [(n, 5 * n), (n / 4, 5 * n), (n, 4 * n + n / 2)] {
            same!(k => after(ints(len, 1), |audio| k::smoothed(audio, n, width, 5)));
        }
        for last in [n, n / 2] {
            let rows = || (0..FRAMES).map(|y| ints(if y == 7 { last } else { n }, y as u64)).collect::<Vec<_>>();
            same!(k => after(rows(), |rows| k::integrated(rows, n)));
        }
        for width in [5, 4, 3, 0] {
            same!(k => after(vec![0; 4 * n], |out| k::powers(&ints(n, 2), width, 4, out)));
        }
    }
}
