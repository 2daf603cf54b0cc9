//! Records whose channels are computed alike, and so stay interleaved, beside some that only seem to be.

use crate::support::{data, filled, lengths};
use crate::{bytes, floats};
use vdsl::lanes;

#[derive(Clone, Copy, Debug)]
pub struct Rgba {
    r: u8,
    g: u8,
    b: u8,
    a: u8,
}

/// It has a field that is no channel, and a byte of padding.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    left: i16,
    right: i16,
    muted: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Mixed {
    signed: i8,
    unsigned: u8,
}

twins! {
    fn blend(top: &[[u8; 4]], canvas: &mut [[u8; 4]]) {
        for (top, under) in lanes(top.iter().zip(canvas)) {
            let through = 255 - top[3] as u16;
            for c in 0..4 {
                under[c] = top[c] + ((under[c] as u16 * through + 127) / 255) as u8;
            }
        }
    }
    fn invert(pixels: &mut [Rgba]) {
        for pixel in lanes(pixels) {
            pixel.r = 255 - pixel.r;
            pixel.g = 255 - pixel.g;
            pixel.b = 255 - pixel.b;
        }
    }
    fn swap_in_fours(pixels: &mut [Rgba]) {
        for pixel in lanes(pixels) {
            (pixel.r, pixel.b) = (pixel.b / 2, pixel.r / 2);
        }
    }
    fn swap_in_threes(rgb: &[u8], bgr: &mut [u8]) {
        for i in lanes(0..rgb.len() / 3) {
            for c in 0..3 {
                bgr[3 * i + c] = rgb[3 * i + 2 - c] ^ 1;
            }
        }
    }
    fn balance(pixels: &mut [[f32; 3]], gains: [f32; 3]) {
        for pixel in lanes(pixels) {
            for c in 0..3 {
                pixel[c] = if pixel[c] > 0.0 { pixel[c] * gains[c] } else { 0.0 };
            }
        }
    }
    fn attenuate(frames: &mut [Frame]) {
        for frame in lanes(frames) {
            frame.left >>= 1;
            frame.right >>= 1;
        }
    }
    fn halve(records: &mut [Mixed]) {
        for record in lanes(records) {
            record.signed >>= 1;
            record.unsigned >>= 1;
        }
    }
    fn divide_until(pairs: &mut [[i32; 2]], by: &[[i32; 2]]) {
        for i in lanes(0..pairs.len()) {
            pairs[i][0] /= by[i][0];
            pairs[i][1] /= by[i][1];
        }
    }
}

fn rgba(n: usize) -> Vec<Rgba> {
    data(n, 1, |bits| Rgba { r: bits as u8, g: (bits >> 8) as u8, b: (bits >> 16) as u8, a: (bits >> 24) as u8 })
}

fn changed<T: Clone>(values: &[T], change: impl FnOnce(&mut [T])) -> Vec<T> {
    let mut values = values.to_vec();
    change(&mut values);
    values
}

#[test]
fn channels_that_are_alike() {
    for n in lengths() {
        let [top, canvas] = [1, 2].map(|seed| data(n, seed, |bits| (bits as u32).to_le_bytes()));
        same!(k => changed(&canvas, |canvas| k::blend(&top, canvas)));
        same!(k => changed(&rgba(n), k::invert).iter().map(|p| [p.r, p.g, p.b, p.a]).collect::<Vec<_>>());
        same!(k => changed(floats(3 * n, 3).as_chunks().0, |pixels| k::balance(pixels, [0.5, 2.0, -3.0])));
    }
}

#[test]
fn channels_that_change_places() {
    for n in lengths() {
        same!(k => changed(&rgba(n), k::swap_in_fours));
        same!(k => filled(n, |bgr| k::swap_in_threes(&bytes(n, 2), bgr)));
    }
}

#[test]
fn other_fields_and_other_types_keep_their_meaning() {
    for n in lengths() {
        let frames = data(n, 1, |bits| Frame { left: bits as i16, right: (bits >> 16) as i16, muted: bits >> 63 == 1 });
        same!(k => changed(&frames, k::attenuate).iter().map(|f| (f.left, f.right, f.muted)).collect::<Vec<_>>());
        same!(k => changed(&data(n, 2, |bits| Mixed { signed: bits as i8, unsigned: bits as u8 }), k::halve));
    }
}

#[test]
fn a_panic_in_one_channel_leaves_the_earlier_ones() {
    for n in lengths() {
        let by = data(n, 1, |bits| [1 + bits as i32 % 2 * 4, (bits >> 32) as i32 % 40]);
        same!(k => {
            let mut pairs = data(n, 2, |bits| [bits as i32, (bits >> 32) as i32]);
            (crate::support::outcome(|| k::divide_until(&mut pairs, &by)), pairs)
        });
    }
}
