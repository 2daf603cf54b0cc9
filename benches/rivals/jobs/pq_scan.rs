//! Distances from 4-bit codes: each of 16 rows of codes looks up its own table of 16 bytes. `out`'s length is a multiple of 32.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(tables: &[[u8; 16]], codes: &[u8], out: &mut [u16]) {
        let n = out.len();
        for i in lanes(0..n) {
            let mut sum = 0u16;
            for (j, table) in tables.iter().enumerate() {
                sum += u16::from(table[usize::from(codes[j * n + i] & 15)]);
            }
            out[i] = sum;
        }
    }
}

#[vkernel]
fn tuned(tables: &[[u8; 16]], codes: &[u8], out: &mut [u16]) {
    let n = out.len();
    out.fill(0);
    for (j, table) in tables.iter().enumerate() {
        for i in lanes(0..n) {
            out[i] += u16::from(table[usize::from(codes[j * n + i] & 15)]);
        }
    }
}

#[target_feature(enable = "avx2")]
fn with_avx2(tables: &[[u8; 16]], codes: &[u8], out: &mut [u16]) {
    let n = out.len();
    assert!(codes.len() >= tables.len() * n);
    for (k, out) in out.chunks_exact_mut(32).enumerate() {
        let (mut low, mut high) = (_mm256_setzero_si256(), _mm256_setzero_si256());
        for (j, table) in tables.iter().enumerate() {
            let table = _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(table.as_ptr().cast()) });
            let codes = unsafe { _mm256_loadu_si256(codes.as_ptr().add(j * n + 32 * k).cast()) };
            let found = _mm256_shuffle_epi8(table, _mm256_and_si256(codes, _mm256_set1_epi8(15)));
            low = _mm256_add_epi16(low, _mm256_unpacklo_epi8(found, _mm256_setzero_si256()));
            high = _mm256_add_epi16(high, _mm256_unpackhi_epi8(found, _mm256_setzero_si256()));
        }
        unsafe {
            _mm256_storeu_si256(out.as_mut_ptr().cast(), _mm256_permute2x128_si256::<0x20>(low, high));
            _mm256_storeu_si256(out.as_mut_ptr().add(16).cast(), _mm256_permute2x128_si256::<0x31>(low, high));
        }
    }
}

fn rival(tables: &[[u8; 16]], codes: &[u8], out: &mut [u16]) {
    unsafe { with_avx2(tables, codes, out) }
}

pub fn main() {
    let mut random = Random::default();
    let tables = &*aligned(16, |_| std::array::from_fn(|_| random.bits() as u8));
    let codes = &*aligned(16 * 1088, |_| random.bits() as u8);
    let job = Job::<fn(&[[u8; 16]], &[u8], &mut [u16])>::new("pq_scan", plain).looped(looped).tuned(tuned);
    job.rival("hand, AVX2", rival).race(aligned(1088, |_| 0), |f, out| f(tables, codes, out));
}
