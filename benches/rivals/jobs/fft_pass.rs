//! One radix-2 pass of an FFT, in place on structs: blocks of 512 points in 2,048.
use rivals::*;
use std::arch::x86_64::*;
use std::array::from_fn;
use vdsl::prelude::*;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Complex {
    re: f32,
    im: f32,
}

impl Same for Complex {
    fn same(&self, expected: &Self, tolerance: Tolerance) -> bool {
        [self.re, self.im].same(&[expected.re, expected.im], tolerance)
    }
}

plain_and_looped! {
    fn(twiddles: &[Complex], data: &mut [Complex]) {
        for block in data.chunks_exact_mut(2 * twiddles.len()) {
            let (low, high) = block.split_at_mut(twiddles.len());
            for k in lanes(0..twiddles.len()) {
                let re = high[k].re * twiddles[k].re - high[k].im * twiddles[k].im;
                let im = high[k].re * twiddles[k].im + high[k].im * twiddles[k].re;
                high[k].re = low[k].re - re;
                high[k].im = low[k].im - im;
                low[k].re += re;
                low[k].im += im;
            }
        }
    }
}

// Safe code cannot view structs as floats, so these two copy the fields and count on LLVM to merge the copies.
#[inline(always)]
fn load(points: &[Complex; 8]) -> f32x16 {
    f32x16::from_slice(points.map(|point| [point.re, point.im]).as_flattened())
}

#[inline(always)]
fn store(parts: f32x16, points: &mut [Complex; 8]) {
    for (point, &[re, im]) in points.iter_mut().zip(parts.as_array().as_chunks().0) {
        *point = Complex { re, im };
    }
}

#[vkernel]
fn tuned(twiddles: &[Complex], data: &mut [Complex]) {
    let signs = f32x16::from_array(from_fn(|k| if k % 2 == 0 { -1.0 } else { 1.0 }));
    for block in data.chunks_exact_mut(2 * twiddles.len()) {
        let (low, high) = block.split_at_mut(twiddles.len());
        for ((low, high), w) in low.as_chunks_mut().0.iter_mut().zip(high.as_chunks_mut().0).zip(twiddles.as_chunks().0)
        {
            let (a, b, w): (f32x16, f32x16, f32x16) = (load(low), load(high), load(w));
            let turned = (b.s1032547698badcfe * w.s1133557799bbddff).mul_add(signs, b * w.s0022446688aaccee);
            store(a + turned, low);
            store(a - turned, high);
        }
    }
}

#[target_feature(enable = "avx512f")]
fn turn_16(b: __m512, w: __m512) -> __m512 {
    _mm512_fmaddsub_ps(b, _mm512_moveldup_ps(w), _mm512_mul_ps(_mm512_permute_ps::<0xb1>(b), _mm512_movehdup_ps(w)))
}

#[target_feature(enable = "avx2,fma")]
fn turn_8(b: __m256, w: __m256) -> __m256 {
    _mm256_fmaddsub_ps(b, _mm256_moveldup_ps(w), _mm256_mul_ps(_mm256_permute_ps::<0xb1>(b), _mm256_movehdup_ps(w)))
}

macro_rules! pass {
    ($set:ident, $features:literal, $turn:ident) => {
        #[target_feature(enable = $features)]
        fn $set(twiddles: &[Complex], data: &mut [Complex]) {
            use wide::$set::{F, W};
            for block in data.chunks_exact_mut(2 * twiddles.len()) {
                for (k, w) in twiddles.chunks_exact(W / 2).enumerate() {
                    unsafe {
                        let low = block.as_mut_ptr().cast::<f32>().add(k * W);
                        let high = low.add(2 * twiddles.len());
                        let (a, turned) = (F::load(low), F($turn(F::load(high).0, F::load(w.as_ptr().cast()).0)));
                        (a + turned).store(low);
                        (a - turned).store(high);
                    }
                }
            }
        }
    };
}
pass!(avx512, "avx512f", turn_16);
pass!(avx2, "avx2,fma", turn_8);

fn rival(twiddles: &[Complex], data: &mut [Complex]) {
    unsafe { if rivals::avx512() { avx512(twiddles, data) } else { avx2(twiddles, data) } }
}

pub fn main() {
    let mut random = Random::default();
    let angle = |k| -std::f32::consts::PI * k as f32 / 256.0;
    let twiddles = &*aligned(256, |k| Complex { re: angle(k).cos(), im: angle(k).sin() });
    let data = aligned(2048, |_| Complex { re: random.between(-1.0, 1.0), im: random.between(-1.0, 1.0) });
    let job = Job::<fn(&[Complex], &mut [Complex])>::new("fft_pass", plain).looped(looped).tuned(tuned);
    job.rival("hand", rival).tolerance(0.0, 1e-6).race(data, |f, data| f(twiddles, data));
}
