//! Each operation of explicit vectors, at many lengths, against a scalar model.
#![deny(warnings)]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

#[macro_use]
#[path = "../support/model.rs"]
mod model;

mod across_lanes;
mod lanewise;
mod memory;
