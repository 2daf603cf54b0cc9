//! Modular arithmetic, generic over the modulus.

use crate::support::{data, lengths};
use std::ops::{Mul, MulAssign};
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mod<const P: u32>(u32);

#[vkernel(elemental)]
impl<const P: u32> Mul for Mod<P> {
    type Output = Self;
    fn mul(self, o: Self) -> Self {
        Self((self.0 as u64 * o.0 as u64 % P as u64) as u32)
    }
}

#[vkernel(elemental)]
impl<const P: u32> MulAssign for Mod<P> {
    fn mul_assign(&mut self, o: Self) {
        *self = *self * o;
    }
}

#[vkernel(elemental)]
impl<const P: u32> Mod<P> {
    const ONE: Self = Self(1);
    fn pow(mut self, mut e: u32) -> Self {
        let mut r = Self::ONE;
        while e > 0 {
            if e & 1 == 1 {
                r *= self;
            }
            self *= self;
            e >>= 1;
        }
        r
    }
    fn inv(self) -> Self {
        self.pow(P - 2)
    }
}

twins! {
    fn invert(xs: &mut [Mod<65537>]) {
        for x in lanes(xs) {
            *x = x.inv();
        }
    }
}

#[test]
fn operators_work_in_an_inner_loop() {
    for n in lengths() {
        let values = data(n, 1, |bits| Mod((bits % 65537) as u32));
        same!(k => { let mut values = values.clone(); k::invert(&mut values); values });
    }
}
