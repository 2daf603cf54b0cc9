use vdsl::prelude::*;

#[vkernel]
fn assigned_twice(mut v: f32x4, w: f32x2) {
    v.xx = w;
    v.s33 += w;
}

#[vkernel]
fn mixed_letters(v: f32x4) -> f32x3 {
    v.xgz
}

#[vkernel]
fn five_letters(v: f32x4) -> Simd<f32, 5> {
    v.xyzwx
}

#[vkernel]
fn no_swizzle(v: f32x4) -> f32 {
    v.length
}

#[vkernel]
fn borrowed_gather(table: &mut [u8], indices: u8x4) {
    table[indices].x = 0;
}

fn main() {}
