//! Shrinks grey rows from 900 pixels to 512. Each pixel has its own first source pixel, and 7 or 8 fixed-point taps.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

/// Each pixel has room for 8 weights. The unused ones are 0, and 8 source pixels always exist.
struct Filter {
    starts: &'static [u32],
    counts: &'static [u32],
    weights: &'static [i16],
}

plain_and_looped! {
    fn(filter: &Filter, row: &[u8], out: &mut [u8]) {
        for x in lanes(0..out.len()) {
            let start = filter.starts[x] as usize;
            let mut sum = 1 << 13;
            for tap in 0..filter.counts[x] as usize {
                sum += row[start + tap] as i32 * filter.weights[8 * x + tap] as i32;
            }
            out[x] = (sum >> 14).clamp(0, 255) as u8;
        }
    }
}

#[vkernel]
fn tuned(filter: &Filter, row: &[u8], out: &mut [u8]) {
    let groups = filter.starts.chunks_exact(8).zip(filter.weights.chunks_exact(64));
    for ((starts, weights), out) in groups.zip(out.chunks_exact_mut(8)) {
        let mut windows = [0; 8];
        for k in 0..8 {
            windows[k] = u64::from_le_bytes(row[starts[k] as usize..][..8].try_into().unwrap());
        }
        let pixels: u8x64 = u64x8::from_array(windows).to_le_bytes();
        let pairs = i32x32::splat(0).add_products(pixels.cast::<i16>(), i16x64::from_slice(weights));
        let fours = pairs.even + pairs.odd;
        ((fours.even + fours.odd + (1 << 13)) >> 14).saturating_cast::<u8>().copy_to_slice(out);
    }
}

#[target_feature(enable = "avx512bw,avx512vl")]
unsafe fn with_avx512(filter: &Filter, row: *const u8, out: &mut [u8]) {
    let evens = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    let odds = _mm512_add_epi32(evens, _mm512_set1_epi32(1));
    let fold = |a, b| _mm512_add_epi32(_mm512_permutex2var_epi32(a, evens, b), _mm512_permutex2var_epi32(a, odds, b));
    for (k, out) in out.chunks_exact_mut(16).enumerate() {
        let four = |x: usize| unsafe {
            let starts = _mm_loadu_si128(filter.starts.as_ptr().add(16 * k + x).cast());
            let pixels = _mm512_cvtepu8_epi16(_mm256_i32gather_epi64::<1>(row.cast(), starts));
            _mm512_madd_epi16(pixels, _mm512_loadu_si512(filter.weights.as_ptr().add(128 * k + 8 * x).cast()))
        };
        let sums = fold(fold(four(0), four(4)), fold(four(8), four(12)));
        let pixels = _mm512_srai_epi32::<14>(_mm512_add_epi32(sums, _mm512_set1_epi32(1 << 13)));
        let pixels = _mm512_cvtusepi32_epi8(_mm512_max_epi32(pixels, _mm512_setzero_si512()));
        unsafe { _mm_storeu_si128(out.as_mut_ptr().cast(), pixels) }
    }
}

#[target_feature(enable = "avx2")]
unsafe fn with_avx2(filter: &Filter, row: *const u8, out: &mut [u8]) {
    for (k, out) in out.chunks_exact_mut(8).enumerate() {
        let window =
            |x: usize| unsafe { _mm_loadl_epi64(row.add(*filter.starts.as_ptr().add(8 * k + x) as usize).cast()) };
        let two = |x: usize| unsafe {
            let pixels = _mm256_cvtepu8_epi16(_mm_unpacklo_epi64(window(x), window(x + 1)));
            _mm256_madd_epi16(pixels, _mm256_loadu_si256(filter.weights.as_ptr().add(64 * k + 8 * x).cast()))
        };
        let sums = _mm256_hadd_epi32(_mm256_hadd_epi32(two(0), two(2)), _mm256_hadd_epi32(two(4), two(6)));
        let pixels = _mm256_srai_epi32::<14>(_mm256_add_epi32(sums, _mm256_set1_epi32(1 << 13)));
        let (even, odd) = (_mm256_castsi256_si128(pixels), _mm256_extracti128_si256::<1>(pixels));
        let words = _mm_packs_epi32(_mm_unpacklo_epi32(even, odd), _mm_unpackhi_epi32(even, odd));
        unsafe { _mm_storel_epi64(out.as_mut_ptr().cast(), _mm_packus_epi16(words, words)) }
    }
}

// Trusts the filter's indices.
fn rival(filter: &Filter, row: &[u8], out: &mut [u8]) {
    unsafe { if avx512() { with_avx512(filter, row.as_ptr(), out) } else { with_avx2(filter, row.as_ptr(), out) } }
}

pub fn main() {
    let mut random = Random::default();
    let starts = &*aligned(512, |x| (x * 892 / 511) as u32);
    let counts = &*aligned(512, |x| 7 + (x * 892 % 511 > 400) as u32);
    let shape = [-700, -300, 3000, 6200, 6200, 3000, -300, -700];
    let weights =
        aligned(8 * 512, |k| if k % 8 < counts[k / 8] as usize { shape[k % 8] + random.below(99) as i16 } else { 0 });
    let (filter, image) = (Filter { starts, counts, weights }, random.bytes(16 * 900));
    let job =
        Job::<fn(&Filter, &[u8], &mut [u8])>::new("resize", plain).looped(looped).tuned(tuned).rival("hand", rival);
    job.race(aligned(16 * 512, |_| 0), |f, out| {
        image.chunks(900).zip(out.chunks_mut(512)).for_each(|(row, out)| f(&filter, row, out))
    });
}
