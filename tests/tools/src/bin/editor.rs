//! Each `// type CODE => NAMES` is replaced by that code in turn. The editor must then offer those names.

use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy)]
struct Point {
    east: f32,
}

#[vkernel(elemental)]
impl Point {
    fn doubled(self) -> f32 {
        // type let e = self. => east doubled
        self.east * 2.0
    }
}

#[vkernel]
fn distance(xs: &[f32], points: &[Point]) -> f32 {
    let mut sum = 0.0;
    // type let e = xs. => len iter
    for (x, point) in lanes(xs.iter().zip(points)) {
        let d = x - point.doubled();
        // type let e = d. => sqrt mul_add
        // type let e = point. => east doubled
        // type let e = s => sum xs d
        // type println!("{d}"); let e = d. => sqrt
        sum += d * d;
    }
    // type lanes(xs).map(|x| x. => sqrt
    sum
}

#[vkernel]
fn reversed(v: f32x4) -> f32x4 {
    let w = v.wzyx;
    // type let e = v. => reduce_sum sqrt
    // type let e = w => w v
    w
}

fn main() {
    println!("{} {:?}", distance(&[1.0], &[Point { east: 0.0 }]), reversed(f32x4::splat(1.0)));
}
