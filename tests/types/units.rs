//! Phantom types, and a type argument that follows from the result.

use crate::support::{data, filled, lengths};
use crate::unit;
use std::ops::{Div, Sub};
use vdsl::prelude::*;

use std::marker::PhantomData;

#[vkernel(elemental)]
#[derive(Debug, Clone, Copy)]
pub struct M;

#[vkernel(elemental)]
#[derive(Debug, Clone, Copy)]
pub struct S;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug)]
pub struct Q<U> {
    v: f64,
    u: PhantomData<U>,
}

#[vkernel(elemental)]
impl<U> Q<U> {
    fn new(v: f64) -> Self {
        Q { v, u: PhantomData }
    }
}

#[vkernel(elemental)]
impl<U> Sub for Q<U> {
    type Output = Q<U>;
    fn sub(self, o: Self) -> Self::Output {
        Q::new(self.v - o.v)
    }
}

#[vkernel(elemental)]
impl Div<Q<S>> for Q<M> {
    type Output = f64;
    fn div(self, t: Q<S>) -> f64 {
        self.v / t.v
    }
}

twins! {
    fn speeds(x: &[Q<M>], t: &[Q<S>], out: &mut [f64]) {
        for i in lanes(1..x.len()) {
            out[i] = (x[i] - x[i - 1]) / (t[i] - t[i - 1]);
        }
    }
}

#[test]
fn quantities_divide() {
    for n in lengths() {
        let (places, times) =
            (data(n, 1, |bits| Q::new(unit(bits) as f64)), data(n, 2, |bits| Q::new(unit(bits) as f64)));
        same!(k => filled(n, |out| k::speeds(&places, &times, out)));
    }
}
