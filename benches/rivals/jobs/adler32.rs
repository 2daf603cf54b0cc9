//! The Adler-32 checksum.
use rivals::*;
use vdsl::prelude::*;

const MODULUS: u32 = 65521;

plain_and_looped! {
    fn(data: &[u8]) -> u32 {
        let (mut a, mut b) = (1u32, 0u32);
        for block in data.chunks(5552) {
            for &byte in lanes(block) {
                a += byte as u32;
                b += a;
            }
            a %= MODULUS;
            b %= MODULUS;
        }
        b << 16 | a
    }
}

/// A byte counts towards `b` once for each place from it to the end of its 64, and 64 times for each later 64.
#[vkernel]
fn tuned(data: &[u8]) -> u32 {
    let (mut a, mut b) = (1u64, 0u64);
    let (rows, rest) = data.as_chunks::<128>();
    let weights: i8x64 = i8x64::splat(64) - i8x64::iota();
    for block in rows.chunks(4096) {
        let (mut sums, mut earlier) = (u64x8::splat(0), u64x8::splat(0));
        let (mut first, mut second) = (i32x16::splat(0), i32x16::splat(0));
        for row in block {
            let (low, high) = (u8x64::from_slice(row), u8x64::from_slice(&row[64..]));
            earlier += sums;
            sums += low.sum_eights::<8>();
            earlier += sums;
            sums += high.sum_eights::<8>();
            first = first.add_products(low, weights);
            second = second.add_products(high, weights);
        }
        let within = (first + second).reduce_sum_wide() as u64;
        b = (b + a * 128 * block.len() as u64 + 64 * earlier.reduce_sum() + within) % MODULUS as u64;
        a = (a + sums.reduce_sum()) % MODULUS as u64;
    }
    for &byte in rest {
        a += byte as u64;
        b += a;
    }
    ((b % MODULUS as u64) << 16 | a % MODULUS as u64) as u32
}

fn rival(data: &[u8]) -> u32 {
    simd_adler32::adler32(&data)
}

pub fn main() {
    let data = &*Random::default().bytes(32 << 10);
    let job = Job::<fn(&[u8]) -> u32>::new("adler32", plain).looped(looped).tuned(tuned).rival("simd-adler32", rival);
    job.check(nothing(), |f, _| f(&vec![255; 200_001]));
    job.race(nothing(), |f, _| f(data));
}
