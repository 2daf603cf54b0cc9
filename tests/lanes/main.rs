//! Lane loops as people write them, each against the same source as plain Rust.

#![deny(warnings, unsafe_code)]

#[macro_use]
#[allow(unsafe_code, reason = "it maps guard pages")]
#[path = "../support/mod.rs"]
mod support;

mod calls;
mod channels;
mod everyday;
mod exits;
mod memory;
mod narrowing;
mod nearby;
mod outer;
mod runs;
mod short;
mod structs;
mod tiles;
mod wholes;

use support::data;

fn bytes(n: usize, seed: u64) -> Vec<u8> {
    data(n, seed, |bits| bits as u8)
}

/// From -100 to 100, so that ties and zeros are common.
fn ints(n: usize, seed: u64) -> Vec<i32> {
    data(n, seed, |bits| (bits % 201) as i32 - 100)
}

/// Small multiples of a quarter, whose sums are exact in any order.
fn floats(n: usize, seed: u64) -> Vec<f32> {
    ints(n, seed).into_iter().map(|x| x as f32 / 4.0).collect()
}
