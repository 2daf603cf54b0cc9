#![allow(unused)]

use vdsl::prelude::*;

#[vkernel(elemental)]
fn twice(x: i32) -> i32 {
    2 * x
}

#[vkernel(elemental)]
fn first(xs: &[i32]) -> i32 {
    xs[0]
}

struct P {
    x: i32,
}

#[vkernel]
fn unknown_method(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i].isqrt();
    }
}

#[vkernel]
fn closure(a: &[i32], mut s: i32, f: impl Fn(i32) -> i32) {
    for i in lanes(0..a.len()) {
        s += f(a[i]);
    }
}

#[vkernel]
fn hidden_by_a_plain_function(a: &[i32], mut s: i32) {
    fn twice(x: i32) -> i32 {
        x
    }
    for i in lanes(0..a.len()) {
        s += twice(a[i]);
    }
}

#[vkernel]
fn reference_for_each_lane(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += first(&a[i..]);
    }
}

#[vkernel(elemental)]
fn recursive(n: u32) -> u32 {
    if n == 0 { 1 } else { n * recursive(n - 1) }
}

#[vkernel(elemental)]
fn exclusive(total: &mut i32, x: i32) {
    *total += x;
}

#[vkernel(elemental)]
fn takes_a_function(f: fn(i32) -> i32) -> i32 {
    0
}

#[vkernel(elemental)]
unsafe fn not_safe(x: i32) -> i32 {
    x
}

#[vkernel(elemental)]
fn returns_a_struct(x: i32) -> P {
    P { x }
}

impl P {
    #[vkernel(elemental)]
    fn method(&self, x: i32) -> i32 {
        self.x + x
    }
}

fn main() {}
