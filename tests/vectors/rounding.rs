//! A 64-bit integer rounds to `f32` once. For AArch64, LLVM's own vector code would round it twice.

use crate::support::{filled, on_each_target};
use std::hint::black_box;
use vdsl::prelude::*;

#[test]
fn just_above_a_tie_rounds_up() {
    type Single = f32;
    #[vkernel]
    fn convert(xs: &[i64], out: &mut [[f32; 2]]) -> f32x4 {
        for i in lanes(0..xs.len()) {
            out[i] = [xs[i] as f32, xs[i] as u64 as Single];
        }
        i64x4::from_slice(xs).cast()
    }
    let (xs, want) = (black_box(vec![(1 << 60) + (1 << 36) + 1; 101]), f32::from_bits(0x5D80_0001));
    on_each_target(|target| {
        let out = filled(xs.len(), |out| assert_eq!(convert(&xs, out).to_array(), [want; 4], "on {target}"));
        assert_eq!(out, [[want; 2]; 101], "on {target}");
    });
}
