//! The methods of slices and arrays.

use crate::bytes;
use crate::support::{filled, lengths};
use std::array;
use std::mem::{self, MaybeUninit};
use vdsl::lanes;

twins! {
    fn records(records: &mut [u8], keys: &mut [u8], key_len: usize) {
        for i in lanes(0..records.len() / 4) {
            let record = &mut records[4 * i..4 * i + 4];
            if [1, 2, 3].contains(&(record[0] & 7)) {
                record[1..].fill(9);
            }
            keys[2 * i..2 * i + 2].copy_from_slice(&record[1..1 + key_len]);
        }
    }

    fn shuffled(pixels: &mut [[u8; 3]], reserved: &[u8]) {
        for px in lanes(pixels) {
            px.reverse();
            let [mut a, mut b, c] = *px;
            if reserved.contains(&c) {
                mem::swap(&mut a, &mut b);
            }
            let mut own = [a, mem::replace(&mut b, 1), b];
            own.swap(0, c as usize % 3);
            *px = own;
        }
    }

    fn headers(records: &mut [u8], frames: &[[u8; 4]]) -> Vec<[i16; 2]> {
        for record in lanes(records.chunks_exact_mut(8)) {
            if u32::from_be_bytes(record[4..].try_into().unwrap()) & 0x100_0001 == 1 {
                record[1] = record[2] ^ ((record[0] as u16) << 8 | record[1] as u16).count_ones() as u8;
            }
        }
        lanes(frames).map(|&[a, b, c, d]| [i16::from_le_bytes([c, d]), i16::from_be_bytes([a, b])]).collect()
    }

    fn initialise(xs: &[u8], halves: &mut [MaybeUninit<f32>], pairs: &mut [MaybeUninit<[u8; 2]>]) -> usize {
        let mut kept = 0;
        for (i, slot) in lanes(halves).enumerate() {
            slot.write(xs[i] as f32 / 2.0);
            if xs[i] > 99 {
                pairs[kept] = MaybeUninit::new([xs[i], 1]);
                kept += 1;
            }
        }
        kept
    }

    fn nibbles(xs: &[u16], out: &mut [[u8; 4]]) {
        for (x, digits) in lanes(xs).zip(out) {
            *digits = array::from_fn(|k| (x >> (4 * k)) as u8 & 15);
        }
    }
}

#[test]
fn parts_of_slices_are_filled_and_copied() {
    for n in lengths() {
        same!(k => {
            let mut records = bytes(4 * n);
            (filled(2 * n, |keys| k::records(&mut records, keys, 2 + n / 1000)), records)
        });
        same!(k => {
            let mut records = bytes(8 * n);
            (k::headers(&mut records, bytes(4 * n).as_chunks().0), records)
        });
    }
}

#[test]
fn arrays_are_built_and_rearranged() {
    for n in lengths() {
        same!(k => {
            let mut pixels = bytes(3 * n);
            k::shuffled(pixels.as_chunks_mut().0, &bytes(n % 40));
            pixels
        });
        let xs = Vec::from_iter(bytes(n).into_iter().map(|x| x as u16 * 251));
        same!(k => filled(n, |out| k::nibbles(&xs, out)));
    }
}

#[test]
#[allow(unsafe_code, reason = "it reads what was written")]
fn uninitialised_output() {
    for n in lengths() {
        same!(k => {
            let (mut halves, mut pairs) = (Vec::with_capacity(n), Vec::with_capacity(n));
            let kept = k::initialise(&bytes(n), &mut halves.spare_capacity_mut()[..n], pairs.spare_capacity_mut());
            // SAFETY: the kernel has written that many.
            unsafe {
                halves.set_len(n);
                pairs.set_len(kept);
            }
            (halves, pairs)
        });
    }
}
