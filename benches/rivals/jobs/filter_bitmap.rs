//! Keeps the rows of a column whose bits are set: a random half. The length is a multiple of 64.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(column: &[u32], bitmap: &[u64], out: &mut [u32]) -> Filled {
        let mut n = 0;
        for i in lanes(0..column.len()) {
            if bitmap[i / 64] >> (i % 64) & 1 != 0 {
                out[n] = column[i];
                n += 1;
            }
        }
        Filled(n)
    }
}

#[vkernel]
fn tuned(column: &[u32], bitmap: &[u64], out: &mut [u32]) -> Filled {
    let mut n = 0;
    for (rows, &word) in column.chunks_exact(64).zip(bitmap) {
        for k in 0..4 {
            let kept = mask32x16::from_bitmask(word >> (16 * k) & 0xffff);
            n += u32x16::from_slice(&rows[16 * k..]).compress_overwrite(kept, &mut out[n..]);
        }
    }
    Filled(n)
}

#[target_feature(enable = "avx512f,popcnt")]
unsafe fn with_avx512(column: &[u32], bitmap: *const u16, out: *mut u32) -> usize {
    let mut n = 0;
    for (k, rows) in column.chunks_exact(16).enumerate() {
        unsafe {
            let bits = *bitmap.add(k);
            let kept = _mm512_maskz_compress_epi32(bits, _mm512_loadu_si512(rows.as_ptr().cast()));
            _mm512_storeu_si512(out.add(n).cast(), kept);
            n += bits.count_ones() as usize;
        }
    }
    n
}

/// The places of each byte's set bits.
static PLACES: [[u32; 8]; 256] = {
    let (mut places, mut k) = ([[0; 8]; 256], 0usize);
    while k < 2048 {
        let (bits, place) = (k / 8, k % 8);
        places[bits][(bits & ((1 << place) - 1)).count_ones() as usize] = place as u32;
        k += 1;
    }
    places
};

#[target_feature(enable = "avx2,popcnt")]
unsafe fn with_avx2(column: &[u32], bitmap: *const u8, out: *mut u32) -> usize {
    let mut n = 0;
    for (k, rows) in column.chunks_exact(8).enumerate() {
        unsafe {
            let bits = *bitmap.add(k) as usize;
            let order = _mm256_loadu_si256(PLACES[bits].as_ptr().cast());
            let kept = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(rows.as_ptr().cast()), order);
            _mm256_storeu_si256(out.add(n).cast(), kept);
            n += bits.count_ones() as usize;
        }
    }
    n
}

fn rival(column: &[u32], bitmap: &[u64], out: &mut [u32]) -> Filled {
    assert!(out.len() >= column.len() && 64 * bitmap.len() == column.len());
    let (bitmap, out) = (bitmap.as_ptr(), out.as_mut_ptr());
    Filled(unsafe {
        if avx512() { with_avx512(column, bitmap.cast(), out) } else { with_avx2(column, bitmap.cast(), out) }
    })
}

pub fn main() {
    let mut random = Random::default();
    let (column, bitmap) = (&*aligned(65_536, |_| random.bits() as u32), &*aligned(1024, |_| random.bits()));
    let job = Job::<fn(&[u32], &[u64], &mut [u32]) -> Filled>::new("filter_bitmap", plain).looped(looped).tuned(tuned);
    job.rival("hand", rival).race(aligned(65_536, |_| 0), |f, out| f(column, bitmap, out));
}
