use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn saxpy(a: f32, xs: &[f32], ys: &mut [f32]) {
    for i in lanes(0..xs.len()) {
        ys[i] += a * xs[i];
    }
}
