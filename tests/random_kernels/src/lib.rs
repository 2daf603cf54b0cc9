//! Runs the kernels that `generator` writes, and compares each on every target with its source as plain Rust.

#![cfg(test)]

#[path = "../../support/mod.rs"]
mod support;

#[allow(dead_code, reason = "a batch may use only a part")]
mod harness;

#[allow(
    warnings,
    clippy::all,
    arithmetic_overflow,
    overflowing_literals,
    unconditional_panic,
    reason = "the code is random"
)]
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
