//! A step of diffusion along a line, with the stencil in a function that takes a slice and an index.
//! `field` has two more elements than `out`, whose length is a multiple of 16.
use rivals::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(field: &[f32], rate: f32, out: &mut [f32]) {
        let field = &field[..out.len() + 2];
        for i in lanes(0..out.len()) {
            out[i] = field[i + 1] + rate * curvature(field, i + 1);
        }
    }

    fn curvature(field: &[f32], i: usize) -> f32 {
        field[i - 1] + field[i + 1] - 2.0 * field[i]
    }
}

#[vkernel]
fn tuned(field: &[f32], rate: f32, out: &mut [f32]) {
    for i in lanes(0..out.len()) {
        out[i] = field[i + 1] + rate * (field[i] + field[i + 2] - 2.0 * field[i + 1]);
    }
}

by_hand! {
    fn(field: &[f32], rate: f32, out: &mut [f32]) {
        assert!(field.len() >= out.len() + 2);
        for (k, out) in out.chunks_exact_mut(W).enumerate() {
            let at = field.as_ptr().add(k * W);
            let (left, middle, right) = (F::load(at), F::load(at.add(1)), F::load(at.add(2)));
            (middle + F::splat(rate) * (left + right - (middle + middle))).store(out.as_mut_ptr());
        }
    }
}

pub fn main() {
    let field = &*Random::default().floats(4098, 0.0, 1.0);
    let job = Job::<fn(&[f32], f32, &mut [f32])>::new("stencil_call", plain).looped(looped).tuned(tuned);
    job.rival("hand", rival).race(aligned(4096, |_| 0.0), |f, out| f(field, 0.2, out));
}
