//! A line that ends in `// runs N` must have that count, and no other line may have a count of zero.

use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy)]
struct Point {
    x: f32,
    y: f32,
}

#[vkernel(elemental)]
impl Point {
    fn folded(self) -> f32 {
        if self.y < 0.0 {
            return self.x; // runs 0
        }
        (self.x * self.y).sqrt() // runs 1000
    }
}

#[vkernel(elemental)]
impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y.max(other.y) } // runs 1000
    }
}

#[vkernel(elemental)]
fn halved(x: f32) -> f32 {
    x * 0.5 // runs 900
}

#[vkernel]
fn total(points: &[Point], out: &mut [f32]) -> f32 {
    let mut sum = 0.0; // runs 1
    for (point, o) in lanes(points.iter().zip(out)) {
        let value = (*point + *point).folded().abs(); // runs 1000
        if point.x < 0.0 {
            *o = -1.0; // runs 0
        } else if point.x < 100.0 {
            sum += value; // runs 100
        } else {
            *o = halved(value); // runs 900
        }
    }
    sum // runs 1
}

#[vkernel]
fn odd_squares(xs: &[u32]) -> u32 {
    lanes(xs.iter())
        .filter(|x| {
            **x % 2 == 1 // runs 10
        })
        .map(|x| {
            if *x > 99 {
                0 // runs 0
            } else {
                x * x // runs 5
            }
        })
        .sum()
}

#[vkernel]
fn clamped(mut v: f32x4, limit: f32) -> f32x4 {
    if v > limit {
        v = f32x4::splat(limit); // runs 1
    } else {
        v += 1.0; // runs 0
    }
    if limit < 0.0 {
        v.xy = v.zw; // runs 0
    }
    v // runs 1
}

#[rustfmt::skip]
#[vkernel]
fn untested(xs: &mut [u8]) { // runs 0
    for x in lanes(xs) { // runs 0
        *x += 1; // runs 0
    } // runs 0
} // runs 0

fn main() {
    let points: Vec<Point> = (0..1000).map(|k| Point { x: k as f32, y: 1.0 }).collect();
    let sum = total(&points, &mut [0.0; 1000]);
    let squares = odd_squares(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    println!("{sum} {squares} {:?}", clamped(f32x4::splat(2.0), 1.0));
    std::hint::black_box(untested as fn(&mut [u8]));
}
