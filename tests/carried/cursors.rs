//! Cursors, output of varying length, and bitmaps.

use crate::support::{data, lengths};
use crate::{after, ints};
use vdsl::prelude::*;

twins! {
    fn branchless(xs: &[i32], out: &mut [i32]) -> usize {
        let mut n = 0;
        for &x in lanes(xs) {
            out[n] = x;
            n += (x > 2) as usize;
        }
        n
    }

    fn from_both_ends(xs: &[i32], out: &mut [i32]) -> usize {
        let (mut low, mut high) = (0, out.len());
        for &x in lanes(xs) {
            if x < 0 {
                out[low] = x;
                low += 1;
            } else {
                high -= 1;
                out[high] = x;
            }
        }
        low
    }

    fn deduplicated(xs: &mut [i32]) -> usize {
        let mut n = 1;
        for i in lanes(1..xs.len()) {
            if xs[i] / 4 != xs[i - 1] / 4 {
                xs[n] = xs[i];
                n += 1;
            }
        }
        n
    }

    fn unique(xs: &mut [i32], mut n: usize) -> usize {
        for i in lanes(1..xs.len()) {
            if xs[i] != xs[n - 1] {
                xs[n] = xs[i];
                n += 1;
            }
        }
        n
    }

    fn unique_from_nothing(xs: &[i32], out: &mut [i32]) -> usize {
        let mut n = 0;
        for &x in lanes(xs) {
            if x < 0 {
                continue;
            }
            if n == 0 || x != out[n - 1] {
                out[n] = x;
                n += 1;
            }
        }
        n
    }

    fn unique_and_leading(xs: &[i32], out: &mut [i32], leading: &mut [i32]) {
        let mut n = 0;
        for i in lanes(0..xs.len()) {
            let (x, is_first) = (xs[i], n == 0);
            if x >= 0 {
                if is_first || x != out[n - 1] {
                    out[n] = x;
                    n += 1;
                }
            }
            leading[i] = if is_first { 7 } else { 3 };
        }
    }

    fn unique_by_skipping(xs: &mut [i32], mut n: usize) -> usize {
        for i in lanes(0..xs.len()) {
            if n > 0 && xs[i] == xs[n - 1] {
                continue;
            }
            xs[n] = xs[i];
            n += 1;
        }
        n
    }

    fn runs(xs: &[f32], last: &mut f32, ended: &mut Vec<f32>) {
        for &x in lanes(xs) {
            if x == *last {
                continue;
            }
            ended.push(*last);
            *last = x;
        }
    }

    fn escaped(text: &[u8], out: &mut [u8]) -> usize {
        let mut n = 0;
        for &c in lanes(text) {
            if c < 64 {
                out[n] = b'\\';
                n += 1;
            }
            out[n] = c;
            n += 1;
        }
        n
    }

    fn round_trip(values: &[u32], bytes: &mut Vec<u8>, back: &mut [u32]) {
        for &value in lanes(values) {
            bytes.extend_from_slice(&value.to_le_bytes()[..1 + value as usize % 4]);
        }
        let mut at = 0;
        for (&value, back) in lanes(values.iter().zip(back)) {
            *back = u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
            at += 1 + value as usize % 4;
        }
    }

    fn marked(xs: &[i32], offset: usize, words: &mut [u64], bytes: &mut [u8]) {
        for (i, &x) in lanes(xs.iter().enumerate()) {
            words[i / 64] |= ((x > 0) as u64) << (i % 64);
            let bit = offset + i;
            if x < 3 { bytes[bit / 8] |= 1 << (bit % 8) } else { bytes[bit / 8] &= !(1 << (bit % 8)) }
        }
    }
}

#[test]
fn each_spelling_of_a_cursor_writes_what_the_plain_loop_does() {
    for n in lengths() {
        let (xs, text) = (ints(n, 1), data(n, 2, |bits| bits as u8));
        for room in [2 * n, n, n / 3] {
            same!(k => after(vec![99; room], |out| k::branchless(&xs, out)));
            same!(k => after(vec![99; room], |out| k::from_both_ends(&xs, out)));
            same!(k => after(vec![0; room], |out| k::escaped(&text, out)));
        }
        same!(k => after(xs.clone(), |xs| k::deduplicated(xs)));
        let values = data(n, 3, |bits| bits as u32);
        same!(k => after((Vec::new(), vec![0; n]), |(bytes, back)| k::round_trip(&values, bytes, back)));
    }
}

#[test]
fn a_value_that_is_kept_where_it_differs_is_no_recurrence() {
    for n in lengths() {
        for first in [0, 1, 5] {
            same!(k => after(data(n, 1, |bits| bits as i32 & 1), |xs| k::unique(xs, first)));
            same!(k => after(data(n, 1, |bits| bits as i32 & 1), |xs| k::unique_by_skipping(xs, first)));
            let xs = data(n, first as u64, |bits| (bits % 3) as i32 - first as i32 % 3);
            same!(k => after(vec![0; n / (1 + first)], |out| k::unique_from_nothing(&xs, out)));
        }
        let late: Vec<i32> = (0..n as i32).map(|k| k / 3 - n as i32 / 4).collect();
        same!(k => after((vec![0; n], vec![0; n]), |(out, leading)| k::unique_and_leading(&late, out, leading)));
        let xs = data(n, 2, |bits| [0.0, 0.0, -0.0, 1.0, 1.0, 1.0, f32::NAN][bits as usize % 7]);
        same!(k => after((1.0, Vec::new()), |(last, ended)| k::runs(&xs, last, ended)));
    }
}

#[test]
fn bitmaps_take_a_mask_at_any_offset() {
    for n in lengths() {
        for (offset, len) in [(0, n.div_ceil(8)), (n % 11, n / 8 + 3), (5, n / 9)] {
            let bitmaps = || (data(n.div_ceil(64), 1, |bits| bits & bits >> 7), data(len, 2, |bits| bits as u8));
            same!(k => after(bitmaps(), |(words, bytes)| k::marked(&ints(n, 1), offset, words, bytes)));
        }
    }
}
