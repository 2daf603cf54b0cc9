//! Sources and adaptors, in headers, after them and in inner loops.

use crate::support::{filled, lengths};
use crate::{bytes, floats, ints};
use std::iter;
use vdsl::lanes;

twins! {
    fn moved_through(xs: &[i32], k: usize) -> Vec<i32> {
        lanes(xs.iter().skip(k).enumerate().rev().step_by(2)).take(50).map(|(i, x)| x * i as i32).collect()
    }

    fn mirrored(xs: &[i32], out: &mut [i32], k: usize) {
        for ((o, x), j) in lanes(out.iter_mut().rev()).zip(xs.iter().step_by(k)).zip((3..=250u8).rev().skip(2)) {
            *o = x + j as i32;
        }
    }

    fn other_sources(text: &str, scale: u32) -> u32 {
        let pairs = lanes(text.as_bytes().windows(2)).filter(|w| w[0] < w[1]).count() as u32;
        pairs + lanes(iter::zip(text.bytes(), iter::repeat(scale))).map(|(b, k)| b as u32 * k).sum::<u32>()
    }

    fn by_value(xs: Vec<i32>, kept: &mut Vec<i32>) -> i32 {
        let (unseen, mut last) = (xs.repeat(2), 0);
        for (mut x, y) in lanes(xs.into_iter().zip(unseen)) {
            x += 1;
            kept.push(x);
            last = y;
        }
        last
    }

    fn after_maps(xs: &[i32], ys: &[i32]) -> i32 {
        lanes(xs).map(|x| x * 3).zip(ys.iter().map(|y| y - 1)).enumerate().rev().map(|(i, (x, y))| (x ^ y) * i as i32).sum()
    }

    fn backwards_after_skipping(xs: &[i32]) -> (Vec<usize>, Option<usize>) {
        let kept = lanes(xs).map(|x| x + 1).skip(3).step_by(2).enumerate().rev().map(|(k, x)| k ^ x as usize).collect();
        (kept, lanes(xs).map(|x| x * 2).skip(1).rposition(|x| x > 150))
    }

    fn after_a_filter(xs: &[i32], skipped: usize, most: usize) -> Vec<i32> {
        lanes(xs).filter(|&&x| x > 0).skip(skipped).step_by(2).take(most).enumerate().map(|(k, x)| x + k as i32).collect()
    }

    fn skipped_items_panic(xs: &[i32]) -> i32 {
        lanes(xs).map(|x| 1000 / x).skip(20).sum()
    }

    fn unread_after_take(xs: &[i32], most: usize) -> i32 {
        lanes(xs).filter(|&x| 1000 / x > 0).take(most).sum()
    }

    fn between(xs: Vec<i32>) -> Vec<i32> {
        lanes(xs).skip_while(|x| 1000 / x < 12).take_while(|&x| x != 100).collect()
    }

    fn packed(xs: &[i32], out: &mut [i32], weights: &[i32]) -> i32 {
        for (o, x) in lanes(out.iter_mut().zip(xs.iter().filter(|&x| x % 3 == 0))) {
            *o = *x;
        }
        lanes(xs).filter(|&&x| x < 0).zip(weights).map(|(x, w)| x * w).sum()
    }

    fn unpacked(xs: &[u8], out: &mut [u8]) -> Option<usize> {
        for (o, half) in lanes(out).zip(xs.iter().flat_map(|x| [x >> 4, x & 15])) {
            *o = half;
        }
        lanes(xs).flat_map(|x| [x >> 4, x & 15]).rev().find(|&half| half < 2).map(usize::from)
    }

    fn jumps(xs: &[i32], most: usize) -> (i32, i32) {
        let (mut sum, mut halves) = (0, 0);
        for &x in lanes(xs).filter(|&&x| x != 0).take(most) {
            if x < 0 {
                continue;
            }
            sum += x;
        }
        for half in lanes(xs).flat_map(|x| [x >> 4, x & 15]) {
            if half == -7 {
                break;
            }
            halves += half;
        }
        (sum, halves)
    }

    fn filtered_windows(xs: &[f32], taps: &[f32], out: &mut [f32]) {
        for (i, o) in lanes(out).enumerate().take(xs.len().saturating_sub(taps.len())) {
            *o = taps.iter().rev().zip(&xs[i..]).map(|(t, x)| t * x).sum::<f32>();
            for d in taps.windows(2).skip(1).map(|w| w[1] - w[0]).filter(|d| d > o) {
                if d > 20.0 {
                    break;
                }
            }
            *o += [xs[i], 2.0].into_iter().filter(|&x| x > 0.0).zip([3.0, 4.0]).map(|(x, k)| x * k).sum::<f32>();
            *o += (1..=3).filter(|&k| xs[i] > k as f32).count() as f32;
        }
    }

    @elemental fn has_divisor(x: u8) -> bool {
        (2..x).take_while(|&d| d < 16).any(|d| x % d == 0)
    }

    fn composites(xs: &[u8]) -> usize {
        lanes(xs).copied().map(has_divisor).filter(|&is| is).count()
    }
}

#[test]
fn adaptors_that_move_through_a_source() {
    for n in lengths() {
        let (xs, text) = (ints(n, 1), String::from_utf8_lossy(&bytes(n)).into_owned());
        same!(k => k::moved_through(&xs, n % 5));
        same!(k => filled(n, |out| k::mirrored(&xs, out, n % 4)));
        same!(k => k::other_sources(&text, 7));
        same!(k => {
            let mut kept = Vec::new();
            (k::by_value(xs.clone(), &mut kept), kept)
        });
        same!(k => k::after_maps(&xs, &ints(n + n % 3, 2)));
    }
}

#[test]
fn adaptors_that_drop_items() {
    for n in lengths() {
        let xs = ints(n, 3);
        same!(k => k::after_a_filter(&xs, n % 4, n / 5));
        same!(k => k::backwards_after_skipping(&xs));
        same!(k => k::skipped_items_panic(&xs));
        same!(k => k::unread_after_take(&xs, n / 8));
        same!(k => k::between(xs.clone()));
        same!(k => k::packed(&xs, &mut [], &ints(n / 3, 4)));
        same!(k => filled(n / 4, |out| _ = k::packed(&xs, out, &[])));
        same!(k => filled(n + n % 7 * n / 3, |out| _ = k::unpacked(&bytes(n), out)));
        same!(k => k::unpacked(&bytes(n), &mut []));
        same!(k => k::jumps(&xs, n / 2));
    }
}

#[test]
fn chains_as_inner_loops() {
    for n in lengths() {
        same!(k => filled(n, |out| k::filtered_windows(&floats(n, 5), &floats(n % 7, 6), out)));
        same!(k => k::composites(&bytes(n)));
    }
}
