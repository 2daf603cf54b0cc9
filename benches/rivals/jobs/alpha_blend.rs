//! Draws premultiplied RGBA over RGBA, with exact rounding. The length is a multiple of 16.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(top: &[[u8; 4]], canvas: &mut [[u8; 4]]) {
        for (top, under) in lanes(top.iter().zip(canvas)) {
            let through = 255 - top[3] as u16;
            for c in 0..4 {
                under[c] = top[c] + ((under[c] as u16 * through + 127) / 255) as u8;
            }
        }
    }
}

const ALPHAS: [usize; 32] = {
    let (mut from, mut k) = ([0; 32], 0);
    while k < 32 {
        from[k] = k | 1;
        k += 1;
    }
    from
};

/// Works on the even and odd bytes of 16-bit lanes, so that nothing has to be widened or packed.
#[vkernel]
fn tuned(top: &[[u8; 4]], canvas: &mut [[u8; 4]]) {
    for (top, bytes) in top.as_flattened().chunks_exact(64).zip(canvas.as_flattened_mut().chunks_exact_mut(64)) {
        let (top, under) =
            (u16x32::from_le_bytes(u8x64::from_slice(top)), u16x32::from_le_bytes(u8x64::from_slice(bytes)));
        let through = shuffle!(!top >> 8, ALPHAS);
        let even = ((under & 255) * through + 128).mul_high(257);
        let odd = ((under >> 8) * through + 128).mul_high(257);
        let blended: u8x64 = (top + (even | odd << 8)).to_le_bytes();
        blended.copy_to_slice(bytes);
    }
}

macro_rules! blend {
    ($name:ident, $features:literal, $set:ident, $shuffle:ident, $mul:ident, $high:ident, $add:ident, $right:ident, $left:ident) => {
        #[target_feature(enable = $features)]
        fn $name(top: &[[u8; 4]], canvas: &mut [[u8; 4]]) {
            use wide::$set::{I, W};
            for (top, pixels) in top.chunks_exact(W).zip(canvas.chunks_exact_mut(W)) {
                unsafe {
                    let alphas = (I::iota() & I::splat(3)) * I::splat(0x0004_0004) + I::splat(0x8003_8003);
                    let (top, under) = (I::load(top.as_ptr().cast()), I::load(pixels.as_ptr().cast()));
                    let through = $shuffle((top ^ I::splat(!0)).0, alphas.0);
                    let scale = |x| $high($add($mul(x, through), I::splat(0x0080_0080).0), I::splat(0x0101_0101).0);
                    let (even, odd) = (scale((under & I::splat(0x00ff_00ff)).0), scale($right::<8>(under.0)));
                    (top + (I(even) | I($left::<8>(odd)))).store(pixels.as_mut_ptr().cast());
                }
            }
        }
    };
}
#[rustfmt::skip]
blend!(with_avx512, "avx512bw", avx512, _mm512_shuffle_epi8, _mm512_mullo_epi16, _mm512_mulhi_epu16, _mm512_add_epi16,
    _mm512_srli_epi16, _mm512_slli_epi16);
#[rustfmt::skip]
blend!(with_avx2, "avx2", avx2, _mm256_shuffle_epi8, _mm256_mullo_epi16, _mm256_mulhi_epu16, _mm256_add_epi16,
    _mm256_srli_epi16, _mm256_slli_epi16);

fn rival(top: &[[u8; 4]], canvas: &mut [[u8; 4]]) {
    unsafe { if avx512() { with_avx512(top, canvas) } else { with_avx2(top, canvas) } }
}

pub fn main() {
    let mut random = Random::default();
    let [top, canvas] = [(); 2].map(|_| {
        aligned(4096, |_| {
            let alpha = random.below(256);
            [random.below(alpha + 1), random.below(alpha + 1), random.below(alpha + 1), alpha].map(|c| c as u8)
        })
    });
    let job = Job::<fn(&[[u8; 4]], &mut [[u8; 4]])>::new("alpha_blend", plain).looped(looped).tuned(tuned);
    job.rival("hand", rival).race(canvas, |f, canvas| f(top, canvas));
}
