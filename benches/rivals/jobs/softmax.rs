//! Softmax over rows of 512 attention scores, of which an eighth are masked out as minus infinity.
use rivals::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(scores: &[f32], out: &mut [f32]) {
        let mut top = f32::NEG_INFINITY;
        for &x in lanes(scores) {
            top = top.max(x);
        }
        let mut sum = 0.0;
        for (&x, y) in lanes(scores.iter().zip(out.iter_mut())) {
            *y = (x - top).exp();
            sum += *y;
        }
        let scale = 1.0 / sum;
        for y in lanes(out.iter_mut()) {
            *y *= scale;
        }
    }
}

/// `e^x` for `x` up to 0, to six digits, with fused operations.
#[vkernel]
#[inline]
fn quick_exp(x: f32x16) -> f32x16 {
    const ROUNDER: f32 = (3 << 22) as f32;
    let rounded = x.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let r = (rounded - ROUNDER).mul_add(-std::f32::consts::LN_2, x);
    let mut series = f32x16::splat(1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(r, coefficient);
    }
    (x > -87.0).select(f32x16::from_bits(series.to_bits() + (rounded.to_bits() << 23)), 0.0)
}

/// The length is a multiple of 64.
#[vkernel]
fn tuned(scores: &[f32], out: &mut [f32]) {
    let mut tops = f32x64::splat(f32::NEG_INFINITY);
    for x in scores.chunks_exact(64) {
        let x = f32x64::from_slice(x);
        tops = (x > tops).select(x, tops);
    }
    let (top, mut sums) = (tops.reduce_max(), f32x16::splat(0.0));
    for (x, y) in scores.chunks_exact(16).zip(out.chunks_exact_mut(16)) {
        let e: f32x16 = quick_exp(f32x16::from_slice(x) - top);
        e.copy_to_slice(y);
        sums += e;
    }
    let scale = 1.0 / sums.reduce_sum();
    for y in out.chunks_exact_mut(64) {
        (f32x64::from_slice(y) * scale).copy_to_slice(y);
    }
}

by_hand! {
    fn(scores: &[f32], out: &mut [f32]) {
        let mut tops = [F::splat(f32::NEG_INFINITY); 4];
        for x in scores.chunks_exact(4 * W) {
            for k in 0..4 {
                tops[k] = tops[k].max(F::load(x.as_ptr().add(k * W)));
            }
        }
        let (top, mut sums) = (F::splat(tops[0].max(tops[1]).max(tops[2].max(tops[3])).largest()), F::splat(0.0));
        for (x, y) in scores.chunks_exact(W).zip(out.chunks_exact_mut(W)) {
            let e = (F::load(x.as_ptr()) - top).exp();
            e.store(y.as_mut_ptr());
            sums = sums + e;
        }
        let scale = F::splat(1.0 / sums.sum());
        for y in out.chunks_exact_mut(W) {
            (F::load(y.as_ptr()) * scale).store(y.as_mut_ptr());
        }
    }
}

pub fn main() {
    let mut random = Random::default();
    let scores = &*aligned(4096, |_| if random.below(8) == 0 { f32::NEG_INFINITY } else { random.between(-8.0, 8.0) });
    let job = Job::<fn(&[f32], &mut [f32])>::new("softmax", plain).looped(looped).tuned(tuned).rival("hand", rival);
    job.tolerance(1e-5, 0.0).race(aligned(4096, |_| 0.0), |f, out| {
        scores.chunks(512).zip(out.chunks_mut(512)).for_each(|(scores, out)| f(scores, out))
    });
}
