//! One slice at several places.

use crate::support::lengths;
use crate::{after, ints};
use vdsl::prelude::*;

const PIXEL: usize = 8;

twins! {
    fn reordered(a: &mut [i32], b: &mut [i32], n: usize) {
        for i in lanes(2..n) {
            a[i] = b[i - 1] + b[i - 2] + a[i + 1];
            if b[i] > 0 {
                b[i] = a[i + 2] * 3;
            }
            a[i - 1] = 7;
        }
    }

    fn either_arm(a: &mut [i32], b: &mut [i32], n: usize) {
        for i in lanes(0..n) {
            if i % 3 == 0 { b[i + 1] = a[i] + 1 } else { a[i] = b[i] * 2 }
        }
    }

    fn echo(x: &mut [i32], delay: usize, n: usize) {
        for i in lanes(delay..n) {
            x[i] += x[i - delay] / 2;
        }
    }

    fn constant_echoes(x: &mut [i32]) {
        for i in lanes(PIXEL..x.len()) {
            x[i] += x[i - PIXEL] >> 1;
        }
        for i in lanes((0..x.len().saturating_sub(4)).rev()) {
            x[i] = x[i + 4] * 3 - x[i];
        }
    }

    fn cumulative(x: &mut [i32]) {
        for i in lanes(1..x.len()) {
            x[i] += x[i - 1];
        }
    }

    fn mirrored_and_rebased(x: &mut [i32], pivot: usize) {
        let n = x.len();
        for i in lanes(0..n) {
            x.swap(i, n - 1 - i);
        }
        for i in lanes(0..n) {
            x[i] -= x[pivot];
        }
    }

    fn substituted(x: &mut [i32], row: usize, n: usize) {
        for j in lanes(0..n) {
            x[row] -= x[j] * 3;
        }
    }

    fn eliminated(rows: &mut [Vec<i32>], pivot: usize, n: usize) {
        for row in 0..rows.len() {
            for j in lanes(0..n) {
                rows[row][j] -= rows[row][pivot] * rows[pivot][j];
            }
        }
    }

    @elemental fn at(y: usize, x: usize, width: usize) -> usize {
        y * width + x
    }

    fn through_a_call(cells: &mut [i32], width: usize, n: usize) {
        for x in lanes(0..n) {
            cells[at(1, x, width)] += cells[at(0, x, width)];
        }
    }
}

#[test]
fn statements_are_reordered_around_constant_distances() {
    for n in lengths() {
        // The last iteration is beyond the shorter slices.
        for len in [n + 2, n + 1] {
            same!(k => after((ints(len, 1), ints(len, 2)), |(a, b)| k::reordered(a, b, n)));
        }
        same!(k => after((ints(n, 1), ints(n + 1, 2)), |(a, b)| k::either_arm(a, b, n)));
        same!(k => after(ints(n, 3), |x| k::constant_echoes(x)));
        same!(k => after(ints(n, 4), |x| k::cumulative(x)));
    }
}

#[test]
fn distances_at_run_time_are_tested() {
    for distance in 0..=70 {
        same!(k => after(ints(300, 1), |x| k::echo(x, distance, 301)));
        same!(k => after(ints(200 + distance, 2), |x| k::through_a_call(x, distance, 200)));
        same!(k => after(ints(100, 3), |x| k::substituted(x, distance, 50)));
    }
    for n in lengths() {
        same!(k => after(ints(n, 4), |x| k::mirrored_and_rebased(x, n / 3)));
        same!(k => after([1, 2, 3].map(|seed| ints(n + 2, seed)), |rows| k::eliminated(rows, 1, n)));
    }
}
