#![allow(unused)]

use vdsl::prelude::*;

#[vkernel]
fn recurrence(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s = s * 31 + a[i];
    }
}

#[vkernel]
fn division(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s /= a[i];
    }
}

#[vkernel]
fn two_operators(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += a[i];
        s *= 2;
    }
}

#[vkernel]
fn may_overlap(a: &[i32], out: &mut [i32], mut n: usize) {
    for i in lanes(0..a.len()) {
        out[0] += a[i];
        out[n] += a[i];
    }
}

#[vkernel]
fn total_inside_a_written_slice(a: &[i32], out: &mut [i32]) {
    for i in lanes(0..a.len()) {
        out[0] += a[i];
        out[i] = 1;
    }
}

#[vkernel]
fn two_pushes(a: &[(i32, i32)], v: &mut Vec<(i32, i32)>) {
    for i in lanes(0..a.len()) {
        v.push(a[i]);
        v.push((0, 0));
    }
}

#[vkernel]
fn length_of_a_pushed_vec(a: &[i32], v: &mut Vec<i32>, out: &mut [i32]) {
    for i in lanes(0..a.len()) {
        v.push(a[i]);
        out[i] = v.len() as i32;
    }
}

#[vkernel]
fn push_to_an_element(a: &[i32], rows: &mut [Vec<i32>]) {
    for i in lanes(0..a.len()) {
        rows[i % 2].push(a[i]);
    }
}

#[vkernel]
fn push_in_an_inner_loop(a: &[i32], v: &mut Vec<i32>, mut n: usize) {
    for i in lanes(0..a.len()) {
        for _ in 0..n {
            v.push(a[i]);
        }
    }
}

#[vkernel]
fn arg_min_in_an_inner_loop(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        for j in 0..a[i] {
            if j < s {
                s = j;
            }
        }
    }
}

#[vkernel]
fn arg_min_with_else(a: &[i32], mut s: i32, mut n: usize) {
    for i in lanes(0..a.len()) {
        if a[i] < s {
            s = a[i];
        } else {
            n += 1;
        }
    }
}

#[vkernel]
fn arg_min_that_shadows(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        let x = a[i];
        if x < s {
            let x = x + 1;
            s = x;
        }
    }
}

#[vkernel]
fn kept_reference(a: &[i32]) {
    let mut last = &0;
    for i in lanes(0..a.len()) {
        last = &a[i];
    }
}

fn main() {}
