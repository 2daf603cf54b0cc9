use vdsl::prelude::*;

struct Pair {
    a: f32x4,
    b: f32x4,
    count: u32,
}

#[vkernel]
fn ordered(pair: &Pair) {
    if pair.a < pair.b {}
}

#[vkernel]
fn ordered_with_scalar(pair: &Pair) {
    if pair.a > 0.0 {}
}

#[vkernel]
fn equal(pair: &Pair) {
    if pair.a == pair.b {}
}

#[vkernel]
fn equal_to_seen(pair: &Pair, v: f32x4) {
    if pair.a == v {}
}

#[vkernel]
fn swizzled(pair: &mut Pair) {
    pair.a.xx = pair.b.zw;
    let _ = pair.a.s04;
}

#[vkernel]
fn scalar_field(pair: &mut Pair, v: f32x4) {
    if v > 0.0 {
        pair.count += 1;
        pair.count = 0;
        let _ = pair.count.max(1);
    }
}

fn main() {}
