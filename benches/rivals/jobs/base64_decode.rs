//! Decodes and validates base64 that needs no padding. Bad text fills nothing.
use rivals::*;
use vdsl::prelude::*;

const ALPHABET: [u8; 64] = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Each character's value, and for each low nibble the high nibbles that make a character with it.
const TABLES: ([u8; 256], [u8; 16]) = {
    let (mut values, mut allowed, mut k) = ([255; 256], [0; 16], 0);
    while k < 64 {
        values[ALPHABET[k] as usize] = k as u8;
        allowed[ALPHABET[k] as usize % 16] |= 1 << (ALPHABET[k] / 16);
        k += 1;
    }
    (values, allowed)
};
static VALUES: [u8; 256] = TABLES.0;

plain_and_looped! {
    fn(text: &[u8], bytes: &mut [u8]) -> Filled {
        for (four, three) in lanes(text.chunks_exact(4).zip(bytes.chunks_exact_mut(3))) {
            let (a, b) = (VALUES[four[0] as usize], VALUES[four[1] as usize]);
            let (c, d) = (VALUES[four[2] as usize], VALUES[four[3] as usize]);
            if a | b | c | d > 63 {
                return Filled(0);
            }
            three[0] = a << 2 | b >> 4;
            three[1] = b << 4 | c >> 2;
            three[2] = c << 6 | d;
        }
        Filled(text.len() / 4 * 3)
    }
}

const PACK: [usize; 64] = {
    let (mut from, mut k) = ([0; 64], 0);
    while k < 48 {
        from[k] = k / 3 * 4 + 2 - k % 3;
        k += 1;
    }
    from
};

/// Gives 48 bytes, and a vector that is 0 at each bad character.
#[vkernel]
#[inline]
fn decode(text: u8x64) -> (u8x64, u8x64) {
    let rows = u8x16::from_array([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]);
    let offsets = u8x16::from_array([0, 0, 19, 4, 191, 191, 185, 185, 0, 0, 0, 0, 0, 0, 0, 0]);
    let good = u8x16::from_array(TABLES.1).swizzle_dyn(text & 15) & rows.swizzle_dyn(text >> 4);
    let pairs = u16x32::from_le_bytes((text + offsets.swizzle_dyn(text >> 4)).min(63));
    let twelves: u32x16 = ((pairs & 63) << 6 | pairs >> 8).bitcast();
    let groups: u8x64 = (twelves << 12 | twelves >> 16).to_le_bytes();
    (shuffle!(groups, PACK), good)
}

#[vkernel]
fn tuned(text: &[u8], bytes: &mut [u8]) -> Filled {
    let (mut rest, mut at, mut least) = (text, 0, u8x64::splat(1));
    while rest.len() >= 88 {
        let (decoded, good): (u8x64, u8x64) = decode(u8x64::from_slice(rest));
        decoded.copy_to_slice(&mut bytes[at..]);
        (rest, at, least) = (&rest[64..], at + 48, least.min(good));
    }
    for (rest, bytes) in rest.chunks(64).zip(bytes[at..].chunks_mut(48)) {
        let (decoded, good): (u8x64, u8x64) = decode(u8x64::load_or(rest, b'A'));
        decoded.store_partial(bytes);
        least = least.min(good);
    }
    Filled(if (least == 0).any() { 0 } else { text.len() / 4 * 3 })
}

fn rival(text: &[u8], bytes: &mut [u8]) -> Filled {
    Filled(
        base64_simd::STANDARD_NO_PAD.decode(text, base64_simd::Out::from_slice(bytes)).map_or(0, |bytes| bytes.len()),
    )
}

pub fn main() {
    let mut random = Random::default();
    let text = &*aligned(4 * 4096, |_| ALPHABET[random.below(64)]);
    let bytes = aligned(3 * 4096, |_| 0);
    let job = Job::<fn(&[u8], &mut [u8]) -> Filled>::new("base64_decode", plain).looped(looped).tuned(tuned);
    let job = job.rival("base64-simd", rival);
    for byte in 0..=255 {
        let n = 1 + random.below(100);
        let mut changed = text[..4 * n].to_vec();
        changed[random.below(4 * n)] = byte;
        job.check(&mut bytes[..3 * n], |f, bytes| f(&changed, bytes));
    }
    job.race(bytes, |f, bytes| f(text, bytes));
}
