//! Explicit vectors, on every target.
#![deny(warnings)]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

#[macro_use]
#[allow(dead_code, unused_macros, reason = "`vector_tables` uses the rest")]
#[path = "../support/model.rs"]
mod model;

mod codecs;
mod hygiene;
mod limits;
mod masks;
mod native;
mod ordinary;
mod panics;
mod products;
mod rounding;
mod sign_masks;
mod swizzles;
mod traits;
