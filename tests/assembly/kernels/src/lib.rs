//! The kernels whose machine code the assembly test reads. Each has a row in its table, under the same name.

pub mod vectors;

use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn ordinary_rust(bits: u64, x: f32) -> f32 {
    x.mul_add(x, bits.count_ones() as f32)
}
