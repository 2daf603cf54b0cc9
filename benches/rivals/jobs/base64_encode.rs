//! Encodes a multiple of three bytes as base64.
use rivals::*;
use vdsl::prelude::*;

const ALPHABET: [u8; 64] = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

plain_and_looped! {
    fn(bytes: &[u8], text: &mut [u8]) {
        for (three, four) in lanes(bytes.chunks_exact(3).zip(text.chunks_exact_mut(4))) {
            four[0] = ALPHABET[(three[0] >> 2) as usize];
            four[1] = ALPHABET[((three[0] & 3) << 4 | three[1] >> 4) as usize];
            four[2] = ALPHABET[((three[1] & 15) << 2 | three[2] >> 6) as usize];
            four[3] = ALPHABET[(three[2] & 63) as usize];
        }
    }
}

/// Gives each 32-bit lane its three bytes as two overlapping big-endian pairs.
const SPREAD: [usize; 64] = {
    let (mut from, mut k) = ([0; 64], 0);
    while k < 64 {
        from[k] = k / 4 * 3 + [1, 0, 2, 1][k % 4];
        k += 1;
    }
    from
};

#[vkernel]
#[inline]
fn encode(bytes: u8x64) -> u8x64 {
    let pairs = u16x32::from_le_bytes(shuffle!(bytes, SPREAD));
    let (high_bits, down): (u16x32, u16x32) =
        (u32x16::splat(0x0fc0_fc00).bitcast(), u32x16::splat(0x0400_0040).bitcast());
    let (low_bits, up): (u16x32, u16x32) = (u32x16::splat(0x003f_03f0).bitcast(), u32x16::splat(0x0100_0010).bitcast());
    let digits: u8x64 = ((pairs & high_bits).mul_high(down) | (pairs & low_bits) * up).to_le_bytes();
    let offsets = u8x16::from_array([71, 252, 252, 252, 252, 252, 252, 252, 252, 252, 252, 237, 240, 65, 0, 0]);
    digits + offsets.swizzle_dyn((digits < 26).select(13, digits.saturating_sub(51)) & 15)
}

#[vkernel]
fn tuned(mut bytes: &[u8], text: &mut [u8]) {
    let mut at = 0;
    while bytes.len() >= 64 {
        let digits: u8x64 = encode(u8x64::from_slice(bytes));
        digits.copy_to_slice(&mut text[at..]);
        (bytes, at) = (&bytes[48..], at + 64);
    }
    for (bytes, text) in bytes.chunks(48).zip(text[at..].chunks_mut(64)) {
        let digits: u8x64 = encode(u8x64::load_or_default(bytes));
        digits.store_partial(text);
    }
}

fn rival(bytes: &[u8], text: &mut [u8]) {
    let _ = base64_simd::STANDARD.encode(bytes, base64_simd::Out::from_slice(text));
}

pub fn main() {
    let bytes = &*Random::default().bytes(3 * 4096);
    let text = aligned(4 * 4096, |_| 0);
    let job = Job::<fn(&[u8], &mut [u8])>::new("base64_encode", plain).looped(looped).tuned(tuned);
    let job = job.rival("base64-simd", rival);
    (0..100).for_each(|n| job.check(&mut text[..4 * n], |f, text| f(&bytes[..3 * n], text)));
    job.race(text, |f, text| f(bytes, text));
}
