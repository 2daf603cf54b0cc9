//! The kernels whose machine code the assembly test reads. Each has a row in its table, under the same name.

pub mod vectors;

use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn ordinary_rust(bits: u64, x: f32) -> f32 {
    x.mul_add(x, bits.count_ones() as f32)
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn sad(a: &[u8], b: &[u8]) -> u32 {
    let mut sum = 0;
    for i in lanes(0..a.len()) {
        sum += a[i].abs_diff(b[i]) as u32;
    }
    sum
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn keep_positive(xs: &[i32], out: &mut Vec<i32>) {
    for &x in lanes(xs) {
        if x > 0 {
            out.push(x);
        }
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn fused_dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in lanes(0..a.len()) {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn unfused(a: f32, xs: &[f32], ys: &mut [f32]) {
    for i in lanes(0..xs.len()) {
        ys[i] += a * xs[i];
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn dot_i16(a: &[i16], b: &[i16]) -> i32 {
    let mut sum = 0;
    for i in lanes(0..a.len()) {
        sum += a[i] as i32 * b[i] as i32;
    }
    sum
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn small_table(table: &[u8; 16], bytes: &mut [u8]) {
    for byte in lanes(bytes.iter_mut()) {
        *byte = table[(*byte & 15) as usize];
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn green(pixels: &[[u8; 3]], out: &mut [u8]) {
    for i in lanes(0..out.len()) {
        out[i] = pixels[i][1];
    }
}
