//! Each of these looks like a reduction, an update or an arg-min, and an assignment inside it changes the meaning.

use vdsl::prelude::*;

#[vkernel]
fn reduction(xs: &[i32], mut sum: i32) -> i32 {
    for &x in lanes(xs) {
        sum = sum + { sum += 1; x };
    }
    sum
}

#[vkernel]
fn update(keys: &[usize], counts: &mut [u32]) {
    for mut key in lanes(keys.iter().copied()) {
        counts[key] = counts[key] + { key += 1; 1 };
    }
}

#[vkernel]
fn arg_min(xs: &[i32], mut best: i32, mut improvements: u32) -> (i32, u32) {
    for &x in lanes(xs) {
        if x < best && { improvements += 1; true } {
            best = x;
        }
    }
    (best, improvements)
}

fn main() {}
