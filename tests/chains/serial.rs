//! Blocks that run as scalar code, after which the lanes go on or the program does not.

use crate::support::lengths;
use crate::{floats, ints};
use std::collections::BinaryHeap;
use vdsl::lanes;

fn fail(why: &str, at: usize) -> ! {
    panic!("{why} at {at}")
}

fn too_small(at: usize, x: i32) -> ! {
    panic!("{x} at {at}")
}

twins! {
    fn least(xs: &[i32], k: usize) -> Vec<(i32, usize)> {
        let (mut heap, mut limit) = (BinaryHeap::new(), i32::MAX);
        for (i, &x) in lanes(xs).enumerate() {
            if x < limit {
                vdsl::serial();
                heap.push((x, i));
                if heap.len() <= k {
                    continue;
                }
                heap.pop();
                limit = heap.peek().map_or(0, |top| top.0);
            }
        }
        heap.into_sorted_vec()
    }

    fn subtotals(xs: &[f32], kept: &mut Vec<f32>) -> (Vec<String>, f32) {
        let (mut log, mut sum) = (Vec::new(), 0.0);
        for &x in lanes(xs) {
            vdsl::serial();
            sum += x;
            if x > 24.0 {
                vdsl::serial();
                log.push(format!("{sum} after {}", kept.len()));
                kept.push(sum);
                sum = 0.0;
            } else if x < 0.0 {
                kept.push(x);
            }
        }
        (log, sum)
    }

    fn checked(xs: &[i32]) -> i32 {
        let mut sum = 0;
        for (i, &x) in lanes(xs).enumerate() {
            if x == 100 {
                fail("too large", i);
            }
            if x == -100 {
                too_small(i, x);
            }
            if x > 100 {
                eprintln!("impossible");
                std::process::exit(1);
            }
            sum += x;
        }
        sum
    }
}

#[test]
fn a_serial_block_may_change_what_lanes_read() {
    for n in lengths() {
        same!(k => k::least(&ints(n, 1), 3));
        same!(k => k::least(&Vec::from_iter((0..n as i32).rev()), 3));
        same!(k => {
            let mut kept = Vec::new();
            (k::subtotals(&floats(n, 2), &mut kept), kept)
        });
    }
}

#[test]
fn a_call_that_never_returns_leaves_the_loop() {
    lengths().for_each(|n| same!(k => k::checked(&ints(n, 3))));
}
