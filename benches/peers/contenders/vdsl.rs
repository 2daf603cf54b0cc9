//! vdsl, written as a user would: the scalar loop, with no tuning in the source.

use super::{Contender, STEP, WIDTH, X0, Y0};
use vdsl::prelude::*;

pub const CONTENDER: Contender = Contender {
    peer: false,
    dot: Some(dot),
    saxpy: Some(saxpy),
    sad: Some(sad),
    filter: Some(filter),
    mandelbrot: Some(mandelbrot),
    gather: Some(gather),
    rgb_to_gray: Some(rgb_to_gray),
    exp: Some(exp),
    find_byte: Some(find_byte),
    ..Contender::named("vdsl")
};

#[vkernel]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in lanes(0..a.len()) {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}

#[vkernel]
fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    for i in lanes(0..y.len()) {
        y[i] += a * x[i];
    }
}

#[vkernel]
fn sad(a: &[u8], b: &[u8]) -> u64 {
    let mut sum = 0;
    for i in lanes(0..a.len()) {
        sum += a[i].abs_diff(b[i]) as u64;
    }
    sum
}

#[vkernel]
fn filter(x: &[i32], out: &mut [i32]) -> usize {
    let mut count = 0;
    for i in lanes(0..x.len()) {
        if x[i] > 0 {
            out[count] = x[i];
            count += 1;
        }
    }
    count
}

/// Fused, as the peers' versions are.
#[vkernel]
fn mandelbrot(limit: u32, out: &mut [u32]) {
    for (y, row) in out.chunks_exact_mut(WIDTH).enumerate() {
        let ci = Y0 + y as f32 * STEP;
        for x in lanes(0..WIDTH) {
            let cr = X0 + x as f32 * STEP;
            let (mut re, mut im, mut count) = (cr, ci, 0);
            while count < limit && re.mul_add(re, im * im) <= 4.0 {
                (re, im) = (re.mul_add(re, -im.mul_add(im, -cr)), (re + re).mul_add(im, ci));
                count += 1;
            }
            row[x] = count;
        }
    }
}

#[vkernel]
fn gather(table: &[f32], idx: &[u32], x: &[f32], out: &mut [f32]) {
    for i in lanes(0..out.len()) {
        out[i] = table[idx[i] as usize] * x[i];
    }
}

#[vkernel]
fn rgb_to_gray(rgb: &[u8], out: &mut [u8]) {
    for i in lanes(0..out.len()) {
        let (r, g, b) = (rgb[3 * i] as u16, rgb[3 * i + 1] as u16, rgb[3 * i + 2] as u16);
        out[i] = ((77 * r + 150 * g + 29 * b) >> 8) as u8;
    }
}

#[vkernel]
fn exp(x: &[f32], out: &mut [f32]) {
    for i in lanes(0..out.len()) {
        out[i] = x[i].exp();
    }
}

#[vkernel]
fn find_byte(haystack: &[u8], needle: u8) -> Option<usize> {
    lanes(haystack).position(|&byte| byte == needle)
}
