//! Loops in which one iteration hands something to the next, each against the same source as plain Rust.

#![deny(warnings, unsafe_code)]

#[macro_use]
#[allow(unsafe_code, reason = "it maps guard pages")]
#[path = "../support/mod.rs"]
mod support;

mod checksums;
mod columns;
mod cursors;
mod distances;
mod variables;

use std::fmt::Debug;

/// From -9 to 9, so that ties and zeros are common.
fn ints(n: usize, seed: u64) -> Vec<i32> {
    support::data(n, seed, |bits| (bits % 19) as i32 - 9)
}

/// What `run` gives or panics with, and what it leaves of the values.
fn after<T, R: Debug>(mut values: T, run: impl FnOnce(&mut T) -> R) -> (String, T) {
    (support::outcome(|| run(&mut values)), values)
}
