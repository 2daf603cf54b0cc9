//! A marked trait with a default method, for types that are only shared.

use crate::support::{data, lengths};
use crate::unit;
use vdsl::prelude::*;

#[vkernel(elemental)]
pub trait Sdf {
    fn distance(&self, p: (f32, f32)) -> f32;
    fn inside(&self, p: (f32, f32)) -> bool {
        self.distance(p) < 0.0
    }
}

pub struct Circle {
    r: f32,
}

pub struct Union<A, B>(A, B);

pub struct Poly {
    pts: Vec<(f32, f32)>,
}

#[vkernel(elemental)]
impl Sdf for Circle {
    fn distance(&self, (x, y): (f32, f32)) -> f32 {
        (x * x + y * y).sqrt() - self.r
    }
}

#[vkernel(elemental)]
impl Sdf for Poly {
    fn distance(&self, p: (f32, f32)) -> f32 {
        let mut d = f32::MAX;
        for q in &self.pts {
            d = d.min((p.0 - q.0).abs() + (p.1 - q.1).abs() - 0.2);
        }
        d
    }
}

#[vkernel(elemental)]
impl<A: Sdf, B: Sdf> Sdf for Union<A, B> {
    fn distance(&self, p: (f32, f32)) -> f32 {
        self.0.distance(p).min(self.1.distance(p))
    }
}

twins! {
    fn cover(s: &impl Sdf, ps: &[(f32, f32)]) -> usize {
        lanes(ps).filter(|&&p| s.inside(p)).count()
    }
}

#[test]
fn a_kernel_is_generic_over_a_trait() {
    for n in lengths() {
        let point = |bits: u64| (unit(bits), unit(bits >> 20));
        let (shape, points) = (Union(Circle { r: 0.5 }, Poly { pts: data(3, 1, point) }), data(n, 2, point));
        same!(k => k::cover(&shape, &points));
    }
}
