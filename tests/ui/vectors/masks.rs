use vdsl::prelude::*;

#[vkernel]
fn equal_vectors(a: i32x4, b: i32x4) -> bool {
    a == b
}

#[vkernel]
fn mask_for_bool(v: f32x4) -> bool {
    assert!(v > 0.0);
    let positive: bool = v > 0.0;
    match 1 {
        _ if v > 1.0 => {}
        _ => {}
    }
    v > 2.0
}

#[vkernel]
fn casts(v: f32x4) {
    let _ = v as i32;
    let _ = (v > 0.0) as i32;
}

#[vkernel]
fn chained_let(v: f32x4, limit: Option<f32>) {
    if let Some(limit) = limit && v > 0.0 {}
}

fn main() {}
