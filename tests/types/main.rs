//! The user's own types in lane loops, each loop against the same source as plain Rust.

#![deny(warnings, unsafe_code)]

#[macro_use]
#[allow(unsafe_code, reason = "it maps guard pages")]
#[path = "../support/mod.rs"]
mod support;

mod bases;
mod dates;
mod distances;
mod duals;
mod entities;
mod filters;
mod foreign;
mod layouts;
mod modular;
mod orders;
mod routing;
mod skinning;
mod spans;
mod units;

/// From 0 to 1.
fn unit(bits: u64) -> f32 {
    (bits % 1021) as f32 / 1021.0
}
