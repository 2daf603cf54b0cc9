//! Float operations that LLVM's own vector code for AArch64 would get wrong.

use crate::support::{filled, on_each_target};
use std::hint::black_box;
use vdsl::prelude::*;

/// A 64-bit integer rounds to `f32` once.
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

#[vdsl::vkernel]
fn limited(v: vdsl::f32x4) -> [vdsl::f32x4; 2] {
    [v.min(1.0), v.max(2.0)]
}

/// With optimisation, AArch64's own instructions for this would give NaN.
#[test]
fn min_and_max_with_a_constant_ignore_a_signalling_nan() {
    let signalling = std::hint::black_box(vdsl::f32x4::splat(f32::from_bits(0x7F80_0001)));
    on_each_target(|_| assert_eq!(limited(signalling), [1.0, 2.0].map(vdsl::f32x4::splat)));
}
