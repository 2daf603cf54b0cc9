//! Removes spaces and control characters, a sixth of the text. The length is a multiple of 64.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(text: &[u8], out: &mut [u8]) -> Filled {
        let mut n = 0;
        for &byte in lanes(text) {
            if byte > b' ' {
                out[n] = byte;
                n += 1;
            }
        }
        Filled(n)
    }
}

#[vkernel]
fn tuned(text: &[u8], out: &mut [u8]) -> Filled {
    let mut n = 0;
    for chunk in text.chunks_exact(64) {
        let bytes = u8x64::from_slice(chunk);
        n += bytes.compress_overwrite(bytes > b' ', &mut out[n..]);
    }
    Filled(n)
}

#[target_feature(enable = "avx512bw,avx512vbmi2,popcnt")]
unsafe fn with_vbmi2(text: &[u8], out: *mut u8) -> usize {
    let mut n = 0;
    for chunk in text.chunks_exact(64) {
        unsafe {
            let bytes = _mm512_loadu_si512(chunk.as_ptr().cast());
            let keep = _mm512_cmpgt_epu8_mask(bytes, _mm512_set1_epi8(32));
            _mm512_storeu_si512(out.add(n).cast(), _mm512_maskz_compress_epi8(keep, bytes));
            n += keep.count_ones() as usize;
        }
    }
    n
}

/// The places of each byte's set bits.
static PLACES: [[u8; 8]; 256] = {
    let (mut places, mut k) = ([[0; 8]; 256], 0usize);
    while k < 2048 {
        let (bits, place) = (k / 8, k % 8);
        places[bits][(bits & ((1 << place) - 1)).count_ones() as usize] = place as u8;
        k += 1;
    }
    places
};

#[target_feature(enable = "avx2,popcnt")]
unsafe fn with_avx2(text: &[u8], out: *mut u8) -> usize {
    let mut n = 0;
    for chunk in text.chunks_exact(32) {
        unsafe {
            let bytes = _mm256_loadu_si256(chunk.as_ptr().cast());
            let keep = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_max_epu8(bytes, _mm256_set1_epi8(33)), bytes));
            for (k, bits) in keep.to_le_bytes().into_iter().enumerate() {
                let order = _mm_loadl_epi64(PLACES[bits as usize].as_ptr().cast());
                let eight = _mm_loadl_epi64(chunk.as_ptr().add(8 * k).cast());
                _mm_storel_epi64(out.add(n).cast(), _mm_shuffle_epi8(eight, order));
                n += bits.count_ones() as usize;
            }
        }
    }
    n
}

fn rival(text: &[u8], out: &mut [u8]) -> Filled {
    assert!(out.len() >= text.len());
    let vbmi2 = avx512() && is_x86_feature_detected!("avx512vbmi2");
    Filled(unsafe { if vbmi2 { with_vbmi2(text, out.as_mut_ptr()) } else { with_avx2(text, out.as_mut_ptr()) } })
}

pub fn main() {
    let mut random = Random::default();
    let text = &*aligned(128 << 10, |_| if random.below(6) == 0 { b' ' } else { 33 + random.below(200) as u8 });
    let job = Job::<fn(&[u8], &mut [u8]) -> Filled>::new("remove_bytes", plain).looped(looped).tuned(tuned);
    job.rival("hand, VBMI2", rival).race(aligned(text.len(), |_| 0), |f, out| f(text, out));
}
