//! Iterator chains, closures and the standard library in lane loops, each against the same source as plain Rust.

#![deny(warnings, unsafe_code)]

#[macro_use]
#[allow(unsafe_code, reason = "it maps guard pages")]
#[path = "../support/mod.rs"]
mod support;

mod adaptors;
mod closures;
mod ends;
mod options;
mod serial;
mod slices;

use support::data;

fn bytes(n: usize) -> Vec<u8> {
    data(n, 1, |bits| bits as u8)
}

/// From -100 to 100, so that ties and zeros are common.
fn ints(n: usize, seed: u64) -> Vec<i32> {
    data(n, seed, |bits| (bits % 201) as i32 - 100)
}

/// Small multiples of a quarter, whose sums are exact in any order.
fn floats(n: usize, seed: u64) -> Vec<f32> {
    ints(n, seed).into_iter().map(|x| x as f32 / 4.0).collect()
}
