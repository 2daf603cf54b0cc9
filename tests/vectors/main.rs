//! Explicit vectors, on every target.
#![deny(warnings)]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

#[macro_use]
mod model;

mod across_lanes;
mod codecs;
mod hygiene;
mod lanewise;
mod limits;
mod masks;
mod memory;
mod native;
mod ordinary;
mod panics;
mod products;
mod rounding;
mod sign_masks;
mod swizzles;
mod traits;
