//! Nested structs of arrays, gathered and shared.

use crate::support::{data, lengths};
use std::ops::Mul;
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug)]
pub struct V([f32; 3]);

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug)]
pub struct Mat {
    rows: [V; 3],
    t: V,
}

#[vkernel(elemental)]
impl V {
    fn dot(&self, o: &V) -> f32 {
        self.0.iter().zip(&o.0).map(|(a, b)| a * b).sum()
    }
}

#[vkernel(elemental)]
impl Mul<V> for &Mat {
    type Output = V;
    #[allow(clippy::suspicious_arithmetic_impl, reason = "the matrix has a translation")]
    fn mul(self, v: V) -> V {
        let mut r = self.t;
        for k in 0..3 {
            r.0[k] += self.rows[k].dot(&v);
        }
        r
    }
}

twins! {
    fn skin(ps: &mut [V], bone: &[u8], bones: &[Mat], world: &Mat) {
        for (p, &b) in lanes(ps.iter_mut().zip(bone)) {
            *p = world * (&bones[b as usize] * *p);
        }
    }
}

#[test]
fn operators_take_references() {
    for n in lengths() {
        let vector = |bits: u64| V([bits, bits >> 8, bits >> 16].map(|bits| (bits % 9) as f32 - 4.0));
        let bones = data(8, 1, |bits| Mat { rows: [bits, bits >> 3, bits >> 7].map(vector), t: vector(bits >> 30) });
        let (points, chosen) = (data(n, 2, vector), data(n, 3, |bits| (bits % 300 / 37) as u8));
        same!(k => { let mut points = points.clone(); k::skin(&mut points, &chosen, &bones, &bones[0]); points });
    }
}
