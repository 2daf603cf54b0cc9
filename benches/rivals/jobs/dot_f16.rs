//! The dot product of two vectors of finite half-precision floats, whose length is a multiple of 64.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(a: &[u16], b: &[u16]) -> f32 {
        let mut sum = 0.0;
        for (&a, &b) in lanes(a.iter().zip(b)) {
            sum += widen(a) * widen(b);
        }
        sum
    }

    fn widen(half: u16) -> f32 {
        let (sign, rest) = ((half as u32 & 0x8000) << 16, half as u32 & 0x7fff);
        let magnitude = if rest < 0x400 { (rest as f32 / 16_777_216.0).to_bits() } else { (rest << 13) + (112 << 23) };
        f32::from_bits(sign | magnitude)
    }
}

/// The high half of each lane, over 2^112: its fields move into place, and its exponent keeps its bias.
#[vkernel]
#[inline]
fn widen_high(pairs: i32x32) -> f32x32 {
    f32x32::from_bits((pairs >> 3).cast::<u32>() & 0x8fff_e000)
}

/// With one factor times 2^127, every product is exact.
#[vkernel]
fn tuned(a: &[u16], b: &[u16]) -> f32 {
    let power = |exponent: u32| f32::from_bits((127 + exponent) << 23);
    let (mut odd, mut even) = (f32x32::splat(0.0), f32x32::splat(0.0));
    for (a, b) in a.chunks_exact(64).zip(b.chunks_exact(64)) {
        let (a, b): (i32x32, i32x32) = (u16x64::from_slice(a).bitcast(), u16x64::from_slice(b).bitcast());
        let (a_odd, a_even): (f32x32, f32x32) = (widen_high(a), widen_high(a << 16));
        odd = (a_odd * power(127)).mul_add(widen_high(b), odd);
        even = (a_even * power(127)).mul_add(widen_high(b << 16), even);
    }
    (odd + even).reduce_sum() * power(2 * 112 - 127)
}

#[target_feature(enable = "avx512f")]
fn with_avx512(a: &[u16], b: &[u16]) -> f32 {
    let load = |x: &[u16]| _mm512_cvtph_ps(unsafe { _mm256_loadu_si256(x.as_ptr().cast()) });
    let mut sums = [_mm512_setzero_ps(); 4];
    for (a, b) in a.chunks_exact(64).zip(b.chunks_exact(64)) {
        for k in 0..4 {
            sums[k] = _mm512_fmadd_ps(load(&a[16 * k..]), load(&b[16 * k..]), sums[k]);
        }
    }
    _mm512_reduce_add_ps(_mm512_add_ps(_mm512_add_ps(sums[0], sums[1]), _mm512_add_ps(sums[2], sums[3])))
}

#[target_feature(enable = "avx2,fma,f16c")]
fn with_avx2(a: &[u16], b: &[u16]) -> f32 {
    let load = |x: &[u16]| _mm256_cvtph_ps(unsafe { _mm_loadu_si128(x.as_ptr().cast()) });
    let mut sums = [_mm256_setzero_ps(); 4];
    for (a, b) in a.chunks_exact(32).zip(b.chunks_exact(32)) {
        for k in 0..4 {
            sums[k] = _mm256_fmadd_ps(load(&a[8 * k..]), load(&b[8 * k..]), sums[k]);
        }
    }
    unsafe { wide::avx2::F(_mm256_add_ps(_mm256_add_ps(sums[0], sums[1]), _mm256_add_ps(sums[2], sums[3]))).sum() }
}

fn rival(a: &[u16], b: &[u16]) -> f32 {
    unsafe { if avx512() { with_avx512(a, b) } else { with_avx2(a, b) } }
}

pub fn main() {
    let mut random = Random::default();
    let job = Job::<fn(&[u16], &[u16]) -> f32>::new("dot_f16", plain).looped(looped).tuned(tuned);
    let job = job.rival("hand, F16C", rival);
    for half in [0, 1, 0x83ff, 0x400, 0x7bff] {
        job.check(nothing(), |f, _| f(&[half; 64], &[0x3c00; 64]));
    }
    let [a, b] = [(); 2].map(|_| &*aligned(4096, |_| (0x2800 + random.below(0x1400) | random.below(2) << 15) as u16));
    job.tolerance(1e-5, 1e-4).race(nothing(), |f, _| f(a, b));
}
