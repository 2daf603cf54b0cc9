use vdsl::prelude::*;

#[vkernel]
fn parameter(xs: &[f32], f: impl Fn(f32) -> f32) -> f32 {
    lanes(xs).copied().map(f).sum()
}

#[vkernel]
fn own_copy(xs: &[i32]) -> i32 {
    let mut sum = 0;
    lanes(xs).for_each(move |x| sum += x);
    sum
}

#[vkernel]
fn passed_on(xs: &[i32]) -> i32 {
    let double = |x: i32| 2 * x;
    lanes(xs).map(|&x| (double, x).1).sum()
}

#[vkernel]
fn doubling(xs: &[i32]) -> i32 {
    let a = |x: i32| x * x + x * x + x * x + x * x;
    let b = |x| a(a(a(a(a(a(a(a(x))))))));
    let c = |x| b(b(b(b(b(b(b(b(x))))))));
    let d = |x| c(c(c(c(c(c(c(c(x))))))));
    lanes(xs).map(|&x| d(d(d(d(x))))).sum()
}

fn main() {}
