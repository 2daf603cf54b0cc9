//! Each kind of run and each idiom that the driver or the macro picks for speed alone.

use crate::support::guarded::{Edge, Guarded};
use crate::support::{data, emulated, filled, lengths, not_run};
use crate::{bytes, floats, ints};
use vdsl::lanes;

twins! {
    fn double_until_zero(xs: &mut [i32], ys: &mut [i32]) {
        for i in lanes(0..xs.len()) {
            if xs[i] == 0 {
                break;
            }
            xs[i] *= 2;
            ys[i] += 1;
        }
    }

    fn shift_letters(text: &mut [u8]) {
        for c in lanes(text.iter_mut()) {
            if *c < 200 {
                *c += 3;
            }
        }
    }

    fn find_from(text: &[u8], start: usize, byte: u8) -> usize {
        for i in lanes(start..) {
            if text[i] == byte {
                return i;
            }
        }
        0
    }

    fn differences(xs: &[i32], out: &mut [i32]) {
        for i in lanes(1..xs.len()) {
            out[i] = xs[i] - xs[i - 1];
        }
    }

    fn total(xs: &[i32]) -> i32 {
        let mut total = 0;
        for &x in lanes(xs) {
            total += x;
        }
        total
    }

    fn keep_positive(xs: &[i32], out: &mut [i32]) -> usize {
        let mut count = 0;
        for &x in lanes(xs) {
            if x > 0 {
                out[count] = x;
                count += 1;
            }
        }
        count
    }

    fn count_positive(xs: &[i16]) -> usize {
        let mut count = 0;
        for &x in lanes(xs) {
            if x > 0 {
                count += 1;
            }
        }
        count
    }

    fn convert_colours(rgb: &[u8], gray: &mut [u8], chroma: &mut [i32], unpaired: &mut [u16]) {
        for i in lanes(0..gray.len()) {
            let (r, g, b) = (rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
            gray[i] = ((77 * r as u16 + 150 * g as u16 + b as u16 * 29 + 128) >> 8) as u8;
            chroma[i] = -38 * r as i32 - 74 * g as i32 + 112 * b as i32;
            unpaired[i] = 200 * r as u16 + 201 * g as u16 + 202 * b as u16;
        }
    }

    fn weigh_quads(pixels: &[u8], all: &mut [i16], last_three: &mut [u32]) {
        for (i, p) in lanes(pixels.chunks_exact(4).enumerate()) {
            all[i] = 127 * p[0] as i16 + p[1] as i16 - 128 * p[2] as i16 + 127 * p[3] as i16;
            last_three[i] = 200 * p[1] as u32 + 2 * (p[2] as u32 + 27 * p[3] as u32);
        }
    }

    fn escape_times(starts: &[f32], limit: u32, out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            let (mut re, mut im, mut count) = (starts[i] / 16.0, 0.25f32, 0);
            while count < limit && re.mul_add(re, im * im) <= 4.0 {
                (re, im) = (re.mul_add(re, -im.mul_add(im, 0.5)), (re + re).mul_add(im, 0.25));
                count += 1;
            }
            out[i] = count as u8;
        }
    }
}

#[test]
fn a_tail_updates_each_element_once() {
    for n in lengths().chain(120..=146) {
        same!(k => { let mut text = bytes(n, 1); k::shift_letters(&mut text); text });
        for zero in [n, n.saturating_sub(1), n.saturating_sub(9), n / 2] {
            let xs: Vec<i32> = (0..n).map(|i| if i == zero { 0 } else { i as i32 + 1 }).collect();
            same!(k => {
                let (mut xs, mut ys) = (xs.clone(), ints(n.min(zero + 1), 2));
                k::double_until_zero(&mut xs, &mut ys);
                (xs, ys)
            });
        }
    }
}

#[test]
fn a_long_loop_starts_at_any_place_in_a_cache_line() {
    for skip in (0..64).step_by(if emulated() { 9 } else { 1 }) {
        same!(k => { let mut text = bytes(2200, 1); k::shift_letters(&mut text[skip..]); text });
        let xs = ints(600, 1);
        same!(k => filled(600, |out| k::differences(&xs[skip..], &mut out[skip..])));
        same!(k => k::total(&xs[skip..]));
        same!(k => { let mut out = vec![7; 600]; (k::keep_positive(&xs[skip..], &mut out), out) });
        // These end within the run that aligns, or just after it.
        for end in [0, 1, 7, 8, 9, 17, 24, 63, 64, 500] {
            let text = Vec::from_iter((0..2200).map(|i| (i >= skip + end) as u8));
            same!(k => k::find_from(&text, skip, 1));
            same!(k => {
                let (mut xs, mut ys) = (Vec::from_iter((0..600).map(|i| i - (skip + end) as i32)), ints(600, 2));
                k::double_until_zero(&mut xs[skip..], &mut ys);
                (xs, ys)
            });
        }
    }
}

#[test]
fn a_narrow_count_is_emptied_before_it_overflows() {
    if emulated() {
        return not_run("a count of five million elements", "the emulator is too slow");
    }
    let xs = vec![1; 5_000_000];
    same!(k => k::count_positive(&xs));
}

#[test]
fn a_search_ends_at_its_first_hit_or_with_its_slice() {
    let mut pages = Guarded::new(1031);
    for n in lengths() {
        for (hit, start) in [(0, 0), (n / 2, 1), (n.saturating_sub(1), 3), (n, 0), (0, n + 1)] {
            let text = pages.place(&Vec::from_iter((0..n).map(|i| (i >= hit) as u8)), Edge::End);
            same!(k => k::find_from(text, start, 1));
        }
    }
}

#[test]
fn weighted_sums_neither_saturate_nor_read_beyond_their_records() {
    let mut pages = Guarded::new(4 * 1031);
    for n in lengths() {
        let extremes = data(4 * n, 1, |bits| [0, 255, 255, bits as u8][(bits >> 8) as usize % 4]);
        let rgb = pages.place(&extremes[n..], Edge::End);
        same!(k => {
            let (mut chroma, mut unpaired) = (vec![0; n], vec![0; n]);
            (filled(n, |gray| k::convert_colours(rgb, gray, &mut chroma, &mut unpaired)), chroma, unpaired)
        });
        let pixels = pages.place(&extremes, Edge::End);
        same!(k => { let mut all = vec![0; n]; (filled(n, |out| k::weigh_quads(pixels, &mut all, out)), all) });
    }
}

#[test]
fn an_inner_loop_in_three_registers() {
    for n in lengths() {
        same!(k => filled(n, |out| k::escape_times(&floats(n, 1), 20, out)));
    }
}
