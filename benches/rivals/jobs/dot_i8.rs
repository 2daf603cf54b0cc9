//! The dot product of two quantised vectors, whose length is a multiple of 256.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(a: &[i8], b: &[i8]) -> i32 {
        let mut sum = 0;
        for (&a, &b) in lanes(a.iter().zip(b)) {
            sum += a as i32 * b as i32;
        }
        sum
    }
}

#[vkernel]
fn tuned(a: &[i8], b: &[i8]) -> i32 {
    const N: usize = native_lanes!(i32);
    let mut sums: [Simd<i32, N>; 4] = [Simd::splat(0); 4];
    for (a, b) in a.chunks_exact(16 * N).zip(b.chunks_exact(16 * N)) {
        for k in 0..4 {
            let (a, b) = (&a[4 * N * k..], &b[4 * N * k..]);
            sums[k] = sums[k].add_products(Simd::<i8, { 4 * N }>::from_slice(a), Simd::<i8, { 4 * N }>::from_slice(b));
        }
    }
    (sums[0] + sums[1] + sums[2] + sums[3]).reduce_sum()
}

/// VNNI wants one side unsigned, so this adds 128 to `a` and takes 128 times the sum of `b` away again.
#[target_feature(enable = "avx512bw,avx512vnni")]
fn with_vnni(a: &[i8], b: &[i8]) -> i32 {
    let (bias, mut sums, mut excess) =
        (_mm512_set1_epi8(-128), [_mm512_setzero_si512(); 4], [_mm512_setzero_si512(); 4]);
    for (a, b) in a.chunks_exact(256).zip(b.chunks_exact(256)) {
        for k in 0..4 {
            let [a, b] = [a, b].map(|x| unsafe { x[64 * k..].as_ptr().cast::<__m512i>().read_unaligned() });
            sums[k] = _mm512_dpbusd_epi32(sums[k], _mm512_xor_si512(a, bias), b);
            excess[k] = _mm512_dpbusd_epi32(excess[k], bias, b);
        }
    }
    let mut total = _mm512_setzero_si512();
    for k in 0..4 {
        total = _mm512_add_epi32(total, _mm512_sub_epi32(sums[k], excess[k]));
    }
    _mm512_reduce_add_epi32(total)
}

#[target_feature(enable = "avx2")]
unsafe fn with_avx2(a: &[i8], b: &[i8]) -> i32 {
    let mut sum = _mm256_setzero_si256();
    for (a, b) in a.chunks_exact(16).zip(b.chunks_exact(16)) {
        let (a, b) = unsafe { (_mm_loadu_si128(a.as_ptr().cast()), _mm_loadu_si128(b.as_ptr().cast())) };
        sum = _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_cvtepi8_epi16(a), _mm256_cvtepi8_epi16(b)));
    }
    unsafe { wide::avx2::I(sum).sum() as i32 }
}

fn rival(a: &[i8], b: &[i8]) -> i32 {
    unsafe { if avx512() && is_x86_feature_detected!("avx512vnni") { with_vnni(a, b) } else { with_avx2(a, b) } }
}

pub fn main() {
    let mut random = Random::default();
    let [a, b] = [(); 2].map(|_| &*aligned(8192, |_| random.bits() as i8));
    let job = Job::<fn(&[i8], &[i8]) -> i32>::new("dot_i8", plain).looped(looped).tuned(tuned);
    job.rival("hand, VNNI", rival).race(nothing(), |f, _| f(a, b));
}
