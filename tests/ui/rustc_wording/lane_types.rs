#![allow(unused)]

use vdsl::prelude::*;

use std::collections::VecDeque;
use std::num::Wrapping;

fn plain(x: i32) -> i32 {
    x
}

#[allow(non_snake_case)]
fn Capitalised(x: i32) -> i32 {
    x
}

#[allow(non_upper_case_globals)]
const zero: i32 = 0;

struct Noisy<T>(T);

impl<T> std::ops::Deref for Noisy<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

#[vkernel]
fn not_elemental(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += plain(a[i]);
    }
}

#[vkernel]
fn not_a_constructor(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let x = Capitalised(a[i]);
    }
}

#[vkernel]
fn constant_in_lower_case(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += match a[i] {
            zero => 1,
            _ => 2,
        };
    }
}

#[vkernel]
fn operator_of_another_type(a: &[i32], w: Wrapping<i32>) {
    for i in lanes(0..a.len()) {
        let negative = -w;
    }
}

#[vkernel]
fn elements_of_another_type(a: &[u128], mut n: usize) {
    for i in lanes(0..a.len()) {
        n += (a[i] > 1) as usize;
    }
}

#[vkernel]
fn rows_of_different_lengths(a: &[Vec<i32>], mut n: usize) {
    for i in lanes(0..a.len()) {
        n += a[i].len();
    }
}

#[vkernel]
fn field_through_deref(a: &[i32], noisy: &Noisy<(i32, i32)>, mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i] * noisy.0.0 * noisy.1;
    }
}

#[vkernel]
fn index_of_another_type(a: &[i32], queue: &VecDeque<i32>, mut s: i32) {
    for i in lanes(0..a.len()) {
        s += queue[i];
    }
}

#[vkernel]
fn length_of_another_type(a: &[i32], text: &str, mut n: usize) {
    for i in lanes(0..a.len()) {
        n += text.len();
    }
}

#[vkernel]
fn deref_of_another_type(a: &[i32], noisy: Noisy<i32>, mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i] * *noisy;
    }
}

#[vkernel]
fn push_to_another_type(a: &[i32], heap: &mut std::collections::BinaryHeap<i32>) {
    for i in lanes(0..a.len()) {
        heap.push(a[i]);
    }
}

#[vkernel]
fn iterator_of_another_type(queue: &VecDeque<i32>, mut s: i32) {
    for x in lanes(queue.iter()) {
        s += x;
    }
}

#[vkernel]
fn float_scan(a: &[f32], out: &mut [f32], mut s: f32) {
    for i in lanes(0..a.len()) {
        s += a[i];
        out[i] = s;
    }
}

#[vkernel]
fn float_update_in_an_inner_loop(a: &[f32], out: &mut [f32], mut n: usize) {
    for i in lanes(0..a.len()) {
        for j in 0..n {
            out[i + j] += a[i];
        }
    }
}

fn main() {}
