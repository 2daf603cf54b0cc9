//! Panics in a kernel, for its backtrace.

use std::hint::black_box;
use vdsl::prelude::*;

struct Filter(f32);

impl Filter {
    #[vkernel]
    fn apply(&self, xs: &mut [f32]) {
        for x in lanes(xs) {
            *x *= self.0;
        }
    }
}

#[vkernel]
fn add_to(xs: &[f32], ys: &mut [f32]) {
    for i in lanes(0..xs.len()) {
        ys[i] += xs[i];
    }
}

fn main() {
    Filter(2.0).apply(black_box(&mut [1.0; 99]));
    add_to(black_box(&[1.0; 99]), black_box(&mut [0.0; 98]));
}
