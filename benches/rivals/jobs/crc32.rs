//! The CRC-32 of zlib. Each byte depends on the last, so there is no lane loop.
use rivals::*;
use vdsl::prelude::*;

/// A remainder times `x^power`. Its bits are reflected: the lowest is that of `x^31`.
const fn advanced(mut remainder: u32, mut power: usize) -> u32 {
    while power > 0 {
        remainder = (remainder >> 1) ^ ((remainder & 1) * 0xedb8_8320);
        power -= 1;
    }
    remainder
}

static TABLE: [u32; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = advanced(byte as u32, 8);
        byte += 1;
    }
    table
};

fn bytewise(crc: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(crc, |crc, &byte| (crc >> 8) ^ TABLE[(crc as u8 ^ byte) as usize])
}

/// For each pair of lanes, the factors that move it `N` lanes on in the message.
const fn keys<const N: usize>() -> Simd<u64, N> {
    let (mut keys, mut k) = ([0; N], 0);
    while k < N {
        keys[k] = (advanced(1 << 31, 64 * N + 32 - k % 2 * 64) as u64) << 1;
        k += 1;
    }
    Simd::from_array(keys)
}

#[vkernel]
fn tuned(bytes: &[u8]) -> u32 {
    let ([first, rows @ ..], rest) = bytes.as_chunks::<256>() else { return !bytewise(!0, bytes) };
    let words = |row: &[u8; 256]| std::array::from_fn(|k| u64::from_le_bytes(row.as_chunks().0[k]));
    let mut v = u64x32::from_array(words(first)) ^ u64x32::load_or_default(&[u32::MAX as u64]);
    for row in rows {
        v = v.clmul_even(const { keys() }) ^ v.clmul_odd(const { keys() }) ^ u64x32::from_array(words(row));
    }
    let v: u64x16 = v.lo.clmul_even(const { keys() }) ^ v.lo.clmul_odd(const { keys() }) ^ v.hi;
    let v: u64x8 = v.lo.clmul_even(const { keys() }) ^ v.lo.clmul_odd(const { keys() }) ^ v.hi;
    let v: u64x4 = v.lo.clmul_even(const { keys() }) ^ v.lo.clmul_odd(const { keys() }) ^ v.hi;
    let v: u64x2 = v.lo.clmul_even(const { keys() }) ^ v.lo.clmul_odd(const { keys() }) ^ v.hi;
    let last: u8x16 = v.to_le_bytes();
    !bytewise(bytewise(0, last.as_array()), rest)
}

fn plain(data: &[u8]) -> u32 {
    !bytewise(!0, data)
}

pub fn main() {
    let data = &*Random::default().bytes(32 << 10);
    let job = Job::<fn(&[u8]) -> u32>::new("crc32", plain).tuned(tuned).rival("crc32fast", crc32fast::hash);
    (0..9000).step_by(91).for_each(|n| job.check(nothing(), |f, _| f(&data[..n])));
    job.race(nothing(), |f, _| f(data));
}
