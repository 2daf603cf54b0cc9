//! Generic and `#[inline]` kernels. The macro sees this crate's optimisation, and LLVM has the caller's.

use vdsl::prelude::*;

#[vkernel]
pub fn waves<T: vdsl::Float>(xs: &[T], exponent: T, out: &mut [T]) {
    for i in lanes(0..xs.len()) {
        out[i] = xs[i].sin() * xs[i].abs().powf(exponent) + xs[i].exp();
    }
}

#[vkernel]
#[inline]
pub fn spiral(v: f32x8) -> f32x8 {
    let (sin, cos) = v.sin_cos();
    (sin * v).atan2(cos.mul_add(v, 2.0)) + v.reverse().abs().sqrt()
}
