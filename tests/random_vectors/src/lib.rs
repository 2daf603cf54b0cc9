//! Runs the kernels that `generator` writes, and compares each on every target with the generator's scalar model.

#![cfg(test)]

#[allow(dead_code, reason = "only the build script needs the text")]
#[path = "../generator/mod.rs"]
mod generator;
mod harness;
#[path = "../../support/mod.rs"]
mod support;

#[allow(warnings, clippy::all, reason = "the code is random")]
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
