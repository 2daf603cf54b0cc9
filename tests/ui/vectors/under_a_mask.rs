use vdsl::prelude::*;

#[vkernel]
fn scalars(mut v: f32x4) {
    let mut n = 0;
    if v > 0.0 {
        n += 1;
        v.x = 0.0;
    }
}

#[vkernel]
fn scalar_after_lanes_left(v: f32x4) {
    let mut turns = 0;
    loop {
        turns += 1;
        if v > 0.0 {
            break;
        }
    }
}

#[vkernel]
fn leaving(v: f32x4, limit: Option<f32>) -> Option<f32x4> {
    if v > 0.0 {
        let _ = limit?;
        return Some(v);
    }
    Some(loop {
        if v > 0.0 {
            break v;
        }
    })
}

#[vkernel]
fn calls(v: f32x4, out: &mut Vec<f32x4>, xs: &mut [f32]) {
    while v > 0.0 {
        let _ = v.reduce_sum();
        out.push(v);
        println!("{v:?}");
        for i in lanes(0..xs.len()) {}
    }
}

fn main() {}
