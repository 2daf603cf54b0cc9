//! Unpacks integers of `width` bits, up to 25 and known only at run time. The count is a multiple of 256.
//! The crate reads its own interleaved layout, and the others read one stream of bits, as in Parquet.
use bitpacking::{BitPacker, BitPacker8x};
use rivals::*;
use vdsl::prelude::*;

struct Packed {
    width: usize,
    /// The stream, and 16 spare words.
    words: &'static [u32],
    interleaved: &'static [u8],
}

plain_and_looped! {
    fn(packed: &Packed, out: &mut [u32]) {
        let (words, width) = (packed.words, packed.width);
        for i in lanes(0..out.len()) {
            let bit = i * width;
            let pair = words[bit / 32] as u64 | (words[bit / 32 + 1] as u64) << 32;
            out[i] = (pair >> (bit % 32)) as u32 & ((1 << width) - 1);
        }
    }
}

/// 32 values take `width` words. Each half of them is a byte shuffle of 16 words, and a shift. Up to 16 bits, the halves
/// share those words.
#[vkernel]
fn tuned(packed: &Packed, out: &mut [u32]) {
    let (words, width) = (packed.words, packed.width % 32);
    let skipped = if width <= 16 { 0 } else { width / 2 };
    let first = u32x16::iota() * width as u32;
    let second = first + (16 * width - 32 * skipped) as u32;
    let first_bytes: u8x64 = ((first >> 3) * 0x0101_0101 + 0x0302_0100).to_le_bytes();
    let second_bytes: u8x64 = ((second >> 3) * 0x0101_0101 + 0x0302_0100).to_le_bytes();
    let mask = (1u32 << width) - 1;
    for (out, window) in out.chunks_exact_mut(32).zip(words.windows(skipped + 16).step_by(width)) {
        let low: u8x64 = u32x16::from_slice(window).to_le_bytes();
        let high: u8x64 = if skipped == 0 { low } else { u32x16::from_slice(&window[skipped..]).to_le_bytes() };
        (u32x16::from_le_bytes(low.swizzle_dyn(first_bytes)) >> (first & 7) & mask).copy_to_slice(out);
        (u32x16::from_le_bytes(high.swizzle_dyn(second_bytes)) >> (second & 7) & mask).copy_to_slice(&mut out[16..]);
    }
}

fn rival(packed: &Packed, out: &mut [u32]) {
    let packer = BitPacker8x::new();
    for (block, out) in packed.interleaved.chunks_exact(32 * packed.width).zip(out.chunks_exact_mut(256)) {
        packer.decompress(block, out, packed.width as u8);
    }
}

fn pack(count: usize, width: usize) -> Packed {
    let mut random = Random::default();
    let values: Vec<u32> = (0..count).map(|_| random.below(1 << width) as u32).collect();
    let (words, interleaved) = (aligned(count * width / 32 + 16, |_| 0), aligned(count * width / 8, |_| 0));
    for bit in 0..count * width {
        words[bit / 32] |= (values[bit / width] >> (bit % width) & 1) << (bit % 32);
    }
    for (values, block) in values.chunks(256).zip(interleaved.chunks_mut(32 * width)) {
        BitPacker8x::new().compress(values, block, width as u8);
    }
    Packed { width, words, interleaved }
}

pub fn main() {
    let job = Job::<fn(&Packed, &mut [u32])>::new("bit_unpack", plain).looped(looped).tuned(tuned);
    let job = job.rival("bitpacking", rival);
    (1..=25).map(|width| pack(256, width)).for_each(|packed| job.check(&mut [0; 256], |f, out| f(&packed, out)));
    let packed = pack(4096, 11);
    job.race(aligned(4096, |_| 0), |f, out| f(&packed, out));
}
