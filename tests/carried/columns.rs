//! Inner loops with run-time bounds that store.

use crate::support::lengths;
use crate::{after, ints};
use vdsl::prelude::*;

const FRAMES: usize = 12;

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
