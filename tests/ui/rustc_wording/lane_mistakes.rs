#![allow(unused)]

use vdsl::prelude::*;

#[vkernel(elemental)]
fn twice(x: i32) -> i32 {
    2 * x
}

struct P {
    x: i32,
}

#[vkernel]
fn mixed_operands(a: &[i32], b: &[u8], out: &mut [i32]) {
    for i in lanes(0..a.len()) {
        out[i] = a[i] + b[i];
    }
}

#[vkernel]
fn wrong_store(a: &[f32], out: &mut [i32]) {
    for i in lanes(0..a.len()) {
        out[i] = a[i];
    }
}

#[vkernel]
fn wrong_sum(a: &[i32], mut s: i64) {
    for i in lanes(0..a.len()) {
        s += a[i];
    }
}

#[vkernel]
fn wrong_push(a: &[f32], v: &mut Vec<i32>) {
    for i in lanes(0..a.len()) {
        v.push(a[i]);
    }
}

#[vkernel]
fn wrong_argument(a: &[f32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += twice(a[i]);
    }
}

#[vkernel(elemental)]
fn weigh(weights: &[i32], pair: [i32; 2]) -> i32 {
    weights[0] * pair[0]
}

#[vkernel]
fn wrong_reference(a: &[i32], weights: &[u8], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += weigh(weights, [a[i], 0]);
    }
}

#[vkernel]
fn wrong_array(a: &[[u8; 2]], weights: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += weigh(weights, a[i]);
    }
}

#[vkernel]
fn wrong_index(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[a[i]];
    }
}

#[vkernel]
fn wrong_condition(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        if a[i] {
            s += 1;
        }
    }
}

#[vkernel]
fn wrong_method(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i].sqrt();
    }
}

#[vkernel]
fn unknown_name(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i] * gain;
    }
}

#[vkernel]
fn unknown_field(a: &[P], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i].y;
    }
}

#[vkernel]
fn immutable_total(a: &[i32], s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i];
    }
}

#[vkernel]
fn immutable_slice(a: &[i32]) {
    for i in lanes(0..a.len()) {
        a[i] = 0;
    }
}

fn main() {}
