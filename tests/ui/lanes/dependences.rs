#![allow(unused)]

use vdsl::prelude::*;

struct P {
    x: i32,
}

#[vkernel]
fn earlier_element(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        a[i] = a[i - 1] * 3 + 1;
    }
}

#[vkernel]
fn shadowed_index(a: &mut [i32], k: &[usize]) {
    for i in lanes(0..a.len()) {
        let old = a[i];
        let i = k[i];
        a[i] = old;
    }
}

#[vkernel]
fn read_and_updated(a: &mut [i32], k: &[usize], out: &mut [i32]) {
    for i in lanes(0..a.len()) {
        a[k[i]] += 1;
        out[i] = a[k[i]];
    }
}

#[vkernel]
fn index_inside_an_element(a: &mut [[(i32, P); 4]], c: usize) {
    for i in lanes(0..a.len()) {
        a[i][c].1.x = 1;
        a[i][0].1.x = a[i][1].1.x;
    }
}

#[vkernel]
fn scatter_in_an_inner_loop(a: &[i32], out: &mut [i32], mut n: usize) {
    for i in lanes(0..a.len()) {
        for j in 0..n {
            out[i + j] = a[i];
        }
    }
}

#[vkernel]
fn update_in_an_inner_loop(a: &[i32], out: &mut [i32], mut n: usize) {
    for i in lanes(0..a.len()) {
        for j in 0..n {
            out[i + j] *= a[i];
        }
    }
}

#[vkernel]
fn a_row_and_its_owner(a: &mut [[i32; 64]], y: usize) {
    for i in lanes(0..64) {
        a[y][i] = a[i][0];
    }
}

#[vkernel]
fn through_two_slices(a: &mut [i32], b: &mut [i32]) {
    for i in lanes(1..a.len()) {
        a[i] = b[i - 1] * 3;
        b[i] = a[i] / 2;
    }
}

#[vkernel]
fn behind_a_cursor(a: &mut [i32], mut n: usize) {
    for i in lanes(1..a.len()) {
        if a[i] != a[n - 2] {
            a[n] = a[i];
            n += 1;
        }
    }
}

#[vkernel]
fn steered_by_an_earlier_trip(rows: &mut [Vec<usize>], table: &[usize], n: usize) {
    for x in lanes(0..n) {
        for y in 1..rows.len() {
            rows[y][x] = table[rows[y - 1][x]];
        }
    }
}

#[vkernel(elemental)]
fn next(a: &[i32], i: usize) -> i32 {
    a[i + 1]
}

#[vkernel]
fn passed_whole(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        a[i] = next(a, i);
    }
}

fn main() {}
