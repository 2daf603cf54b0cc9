//! Loads whose indices grow slowly, with steps on both sides of what a window holds.

use crate::support::guarded::{Edge, Guarded};
use crate::support::{filled, lengths};
use crate::{bytes, floats};
use vdsl::lanes;

twins! {
    fn interpolated(x: &[f32], start: f32, ratio: f32, out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            let at = start + i as f32 * ratio;
            let j = at as usize;
            out[i] = x[j] + (x[j + 1] - x[j]) * (at - j as f32);
        }
    }

    fn nearest(row: &[u8], start: i32, step: i32, out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            out[i] = row[((start + i as i32 * step) >> 8) as usize];
        }
    }

    fn stretched(samples: &[i16], start: usize, step: usize, out: &mut [i16]) {
        for i in lanes(0..out.len()) {
            if i % 5 != 0 {
                out[i] = samples[(start + i * step) / 100];
            }
        }
    }
}

#[test]
fn a_window_holds_what_a_gather_would_load() {
    let mut memory = Guarded::new(10_000);
    for n in lengths() {
        for step in [0, 37, 100, 199, 215, 430, 900] {
            let len = n * step / 100;
            for start in [0.0, -2.5, f32::NAN, 5e9] {
                same!(k => filled(n, |out| k::interpolated(&floats(len + 2, 1), start, step as f32 / 100.0, out)));
            }
            let row = memory.place(&bytes(len, 2), Edge::End);
            for (start, step) in [(0, step as i32 * 2), (-300, step as i32), (len as i32 * 255, -(step as i32))] {
                same!(k => filled(n, |out| k::nearest(row, start, step, out)));
            }
            let samples: Vec<i16> = (0..len as i16).map(|k| k.wrapping_mul(-771)).collect();
            for start in [0, 100 << (usize::BITS / 2)] {
                same!(k => filled(n, |out| k::stretched(&samples, start, step, out)));
            }
        }
    }
}
