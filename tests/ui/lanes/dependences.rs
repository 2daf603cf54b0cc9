#![allow(unused)]

use vdsl::prelude::*;

struct P {
    x: i32,
}

#[vkernel]
fn earlier_element(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        a[i] = a[i - 1] + 1;
    }
}

#[vkernel]
fn later_element(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        a[i] = a[i + 1];
    }
}

#[vkernel]
fn fixed_element(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        a[i] -= a[0];
    }
}

#[vkernel]
fn mirrored(a: &mut [i32], mut n: usize) {
    for i in lanes(0..a.len()) {
        a[i] = a[n - i];
    }
}

#[vkernel]
fn offset_past_the_stride(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        a[2 * i] = a[2 * i + 2];
    }
}

#[vkernel]
fn through_a_reference(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        let b = &mut *a;
        b[i] = b[i + 1];
    }
}

#[vkernel]
fn through_a_subslice(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        let next = a[i + 1..][0];
        a[i] = next;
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
fn two_rows(a: &mut [Vec<i32>], y: usize, z: usize) {
    for i in lanes(0..a.len()) {
        a[y][i] = a[z][i];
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

macro_rules! repeated_scatter { ($($d:literal)*) => {
        #[vkernel]
        fn repeated_scatter(k: &[usize], out: &mut [i32]) {
            for i in lanes(0..k.len()) {
                $(out[k[i]] = $d;)*
            }
        }
    };
}
repeated_scatter!(1 2);

fn main() {}
