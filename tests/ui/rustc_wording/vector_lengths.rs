use vdsl::prelude::*;

#[vkernel]
fn missing_lanes(v: f32x2) -> (f32x2, f32) {
    (v.xz, v.w)
}

#[vkernel]
fn odd_half(v: f32x3) {
    let _ = v.hi;
}

#[vkernel]
fn assigned_length(mut v: f32x4, w: f32x4) -> f32x4 {
    v.xy = w.xyz;
    v
}

#[vkernel]
fn operand_length(v: f32x4) -> f32x4 {
    v + v.xy
}

#[vkernel]
fn operand_type(v: f32x4) -> f32x4 {
    v * 2
}

#[vkernel]
fn mask_length(v: f32x4, mut w: f32x8) -> f32x8 {
    if v > 0.0 {
        w = -w;
        let _ = w / w;
    }
    if v > 0.0 && w > 0.0 {}
    w
}

fn main() {}

#[vkernel]
fn in_methods_and_updates(v: f32x4, mut w: f32x8, table: &mut [f32], indices: u8x8) {
    let _ = v.min(v.xy);
    w += v.xy;
    table[indices] = v;
    if v > 0.0 {
        w.copy_to_slice(table);
        let _ = table[indices];
        w.xyz = w.zyx;
    }
    let _ = if v > 0.0 { w } else { w };
}
