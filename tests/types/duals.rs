//! Dual numbers in a marked module, generic over std's operators.

use crate::support::{data, lengths};
use crate::unit;
use vdsl::prelude::*;

#[vkernel(elemental)]
mod ad {
    use std::ops::{Add, Mul, Sub};
    #[derive(Clone, Copy, Debug)]
    pub struct Dual<T> {
        pub v: T,
        pub d: T,
    }
    impl<T: Add<Output = T>> Add for Dual<T> {
        type Output = Self;
        fn add(self, o: Self) -> Self {
            Dual { v: self.v + o.v, d: self.d + o.d }
        }
    }
    impl<T: Sub<Output = T>> Sub<T> for Dual<T> {
        type Output = Self;
        fn sub(self, o: T) -> Self {
            Dual { v: self.v - o, ..self }
        }
    }
    impl<T: Copy + Add<Output = T> + Mul<Output = T>> Mul for Dual<T> {
        type Output = Self;
        fn mul(self, o: Self) -> Self {
            Dual { v: self.v * o.v, d: self.v * o.d + self.d * o.v }
        }
    }
    impl Dual<f64> {
        pub fn var(v: f64) -> Self {
            Self { v, d: 1.0 }
        }
    }
}
use ad::Dual;

twins! {
    fn roots(cs: &[f64]) -> Vec<f64> {
        lanes(cs)
            .map(|&c| {
                let mut x = c;
                for _ in 0..20 {
                    let t = Dual::var(x);
                    let f = t * t * t + t - c;
                    x -= f.v / f.d;
                }
                x
            })
            .collect()
    }
}

#[test]
fn newtons_method_converges_alike() {
    for n in lengths() {
        let constants = data(n, 1, |bits| 1.0 + unit(bits) as f64);
        same!(k => k::roots(&constants));
    }
}
