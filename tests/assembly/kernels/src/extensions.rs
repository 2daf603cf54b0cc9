//! Kernels that reach instructions which only some CPUs of a target have.

use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn remove_spaces(text: &[u8], out: &mut Vec<u8>) {
    for &byte in lanes(text) {
        if byte != b' ' {
            out.push(byte);
        }
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn base64_digits(table: &[u8; 64], bytes: &mut [u8]) {
    for byte in lanes(bytes.iter_mut()) {
        *byte = table[(*byte & 63) as usize];
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn dot_i8(a: &[i8], b: &[i8]) -> i32 {
    let mut sum = 0;
    for (&a, &b) in lanes(a.iter().zip(b)) {
        sum += a as i32 * b as i32;
    }
    sum
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn population(words: &[u64]) -> u64 {
    let mut sum = 0;
    for &word in lanes(words) {
        sum += word.count_ones() as u64;
    }
    sum
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn fold_crc(state: &mut u64x8, keys: &u64x8) {
    *state = state.clmul_even(keys) ^ state.clmul_odd(keys);
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn join_planes(red: &[u8], green: &[u8], blue: &[u8], out: &mut [[u8; 3]]) {
    for i in lanes(0..out.len()) {
        out[i] = [red[i], green[i], blue[i]];
    }
}
