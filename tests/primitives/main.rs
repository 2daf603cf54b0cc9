//! Every vector primitive, on every lane type and target, bit for bit against scalar Rust.
//!
//! Each file is a table with the vector expression on the left and its meaning in scalar Rust on the right.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

#[macro_use]
mod table;

mod casts;
mod floats;
mod halves;
mod horizontal;
mod inputs;
mod integers;
mod memory;
mod methods;
mod standard;
