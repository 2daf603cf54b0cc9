//! The kernels whose machine code the assembly test reads. Each has a row in its table, under the same name.

pub mod extensions;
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

#[vkernel]
#[unsafe(no_mangle)]
pub fn gray(rgb: &[u8], out: &mut [u8]) {
    for (p, gray) in lanes(rgb.chunks_exact(3).zip(out.iter_mut())) {
        *gray = ((77 * p[0] as u16 + 150 * p[1] as u16 + 29 * p[2] as u16) >> 8) as u8;
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn find(text: &[u8], byte: u8) -> usize {
    for i in lanes(0..text.len()) {
        if text[i] == byte {
            return i;
        }
    }
    text.len()
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn halvings(xs: &[f32; 256], out: &mut [u32; 256]) {
    for i in lanes(0..256) {
        let (mut x, mut count) = (xs[i], 0);
        while x > 1.0 {
            x *= 0.5;
            count += 1;
        }
        out[i] = count;
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn remainder(xs: &mut [i32], divisors: &[i32]) {
    for i in lanes(0..xs.len()) {
        xs[i] %= divisors[i];
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn histogram(keys: &[u8], counts: &mut [u32; 256]) {
    for &key in lanes(keys) {
        counts[key as usize] += 1;
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn add_alpha(rgb: &[[u8; 3]], rgba: &mut [[u8; 4]]) {
    for i in lanes(0..rgb.len()) {
        let [r, g, b] = rgb[i];
        rgba[i] = [r, g, b, 255];
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn interleave(left: &[f32], right: &[f32], out: &mut [f32]) {
    for i in lanes(0..left.len()) {
        out[2 * i] = left[i];
        out[2 * i + 1] = right[i];
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn relu(xs: &mut [f32; 256]) {
    for i in lanes(0..256) {
        xs[i] = xs[i].max(0.0);
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn to_long(xs: &[f64; 256], out: &mut [i64; 256]) {
    for i in lanes(0..256) {
        out[i] = xs[i] as i64;
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn filter(xs: &[i32], out: &mut [i32]) -> usize {
    let mut count = 0;
    for &x in lanes(xs) {
        if x > 0 {
            out[count] = x;
            count += 1;
        }
    }
    count
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn take(rows: &[u32], column: &[u64], out: &mut [u64]) {
    for i in lanes(0..out.len()) {
        out[i] = column[rows[i] as usize];
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn offsets(lengths: &[u64], out: &mut [u64]) {
    let mut end = 0;
    for i in lanes(0..out.len()) {
        end += lengths[i];
        out[i] = end;
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn adler(bytes: &[u8]) -> (u32, u32) {
    let (mut a, mut b) = (1, 0);
    for &x in lanes(bytes) {
        a += x as u32;
        b += a;
    }
    (a, b)
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn row_products(matrix: &[f32], x: &[f32], out: &mut [f32]) {
    for i in lanes(0..out.len()) {
        let mut sum = 0.0;
        for j in 0..x.len() {
            sum += matrix[i * x.len() + j] * x[j];
        }
        out[i] = sum;
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn unpack(words: &[u32], width: usize, out: &mut [u32]) {
    for i in lanes(0..out.len()) {
        let bit = i * width;
        let pair = words[bit / 32] as u64 | (words[bit / 32 + 1] as u64) << 32;
        out[i] = (pair >> (bit % 32)) as u32;
    }
}
