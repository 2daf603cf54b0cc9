//! Lane loops inside other loops, which have runs of their own for when they are short.

use crate::support::guarded::{Edge, Guarded};
use crate::support::{data, emulated, filled, on_each_target};
use crate::{bytes, floats, ints};
use vdsl::{lanes, vkernel};

twins! {
    fn sparse_product(ends: &[usize], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
        for row in 0..y.len() {
            let mut sum = 0.0;
            for k in lanes(ends[row]..ends[row + 1]) {
                sum += values[k] * x[columns[k] as usize];
            }
            y[row] = sum;
        }
    }

    fn sums_until_zero(xs: &[f32], n: usize, out: &mut [f32]) -> Vec<f32> {
        let mut sums = Vec::new();
        for start in [0, n] {
            let mut sum = 1.0;
            for i in lanes(start..start + n) {
                if xs[i] == 0.0 {
                    break;
                }
                out[i] = xs[i] + 1.0;
                sum += xs[i];
            }
            sums.push(sum);
        }
        sums
    }

    fn accumulate_rows(rows: &[i32], sums: &mut [i32]) -> i32 {
        let mut total = 0;
        for row in rows.chunks(sums.len().max(1)) {
            for (sum, x) in lanes(sums.iter_mut().zip(row)) {
                *sum += x;
            }
            for x in lanes(row) {
                total += x;
            }
        }
        total
    }

    fn scan_lines(text: &[u8], n: usize, out: &mut [u8]) -> Vec<(Option<usize>, u32, usize)> {
        let mut found = Vec::new();
        for line in text.chunks(n.max(1)) {
            for i in lanes(0..line.len()) {
                out[i] = out[i].wrapping_add(line[i]);
            }
            let first = lanes(line).position(|&c| c < 8);
            found.push((first, lanes(line).map(|&c| c as u32).sum(), lanes(line).filter(|&&c| c > 99).count()));
        }
        found
    }

    fn differences(xs: &[i32], n: usize, out: &mut [i32]) {
        for start in [0, n] {
            for i in lanes(start..start + n) {
                out[i] = if i > 0 { xs[i] - xs[i - 1] } else { 0 };
            }
        }
    }
}

fn counts() -> impl Iterator<Item = usize> {
    (0..=130).filter(|n| !emulated() || n % 7 < 2)
}

#[test]
fn every_short_length_gives_the_plain_result() {
    for n in counts() {
        same!(k => { let mut sums = ints(n, 1); (k::accumulate_rows(&ints(2 * n + n / 2, 2), &mut sums), sums) });
        same!(k => { let mut out = bytes(n, 1); (k::scan_lines(&bytes(2 * n + n / 2, 2), n, &mut out), out) });
        for len in [2 * n, n + n / 2, n / 2] {
            same!(k => filled(2 * n, |out| k::differences(&ints(len, 1), n, out)));
        }
    }
}

#[test]
fn a_short_float_sum_may_leave_or_panic_at_any_iteration() {
    for n in counts().take_while(|&n| n < 40) {
        for at in [0, 1, 7, 8, 9, 16, 17, 30].into_iter().filter(|&at| at < n) {
            let xs = Vec::from_iter((0..2 * n).map(|i| if i == at { 0.0 } else { i as f32 + 1.0 }));
            same!(k => { let mut out = vec![0.0; 2 * n]; (k::sums_until_zero(&xs, n, &mut out), out) });
            same!(k => { let mut out = vec![0.0; n + at]; (k::sums_until_zero(&xs, n, &mut out), out) });
        }
    }
}

#[test]
fn a_short_gather_ignores_the_indices_after_its_own() {
    let (mut for_columns, mut for_values, x) = (Guarded::new(1024), Guarded::new(1024), floats(50, 1));
    for n in counts().take_while(|&n| n < 40) {
        let values = &*for_values.place(&floats(3 * n, 2), Edge::End);
        for wrong in [n, 2 * n - n / 2, 3 * n] {
            let columns = Vec::from_iter((0..3 * n).map(|k| if k == wrong { u32::MAX } else { k as u32 * 7 % 50 }));
            let columns = &*for_columns.place(&columns, Edge::End);
            same!(k => filled(1, |y| k::sparse_product(&[0, n], columns, values, &x, y)));
            same!(k => filled(3, |y| k::sparse_product(&[0, n, 2 * n, 3 * n], columns, values, &x, y)));
            same!(k => filled(2, |y| k::sparse_product(&[2 * n, 3 * n, 3 * n + 1], columns, values, &x, y)));
        }
        same!(k => filled(1, |y| k::sparse_product(&[0, n], &vec![0; n], values, &[], y)));
    }
}

/// An `#[inline]` kernel counts as being inside a loop.
macro_rules! reductions {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        #[vkernel]
        $(#[$attribute])*
        fn $name(xs: &[f32]) -> [u64; 4] {
            let (mut sum, mut wide, mut least) = (0.5f32, 0.25f64, f32::INFINITY);
            for &x in lanes(xs) {
                sum += x;
                wide += x as f64 * 0.1;
                least = least.min(x * 0.0);
            }
            [sum.to_bits() as u64, wide.to_bits(), least.to_bits() as u64, lanes(xs).sum::<f32>().to_bits() as u64]
        }
    )*};
}

reductions! {
    #[inline] nested;
    alone;
}

#[test]
fn a_short_float_reduction_has_the_order_of_any_other() {
    for n in counts() {
        let xs = data(n, 1, |bits| (bits as i32 as f32).sqrt().max(-(bits as u8 as f32)) / 7.0);
        let wanted = vdsl::Target::Scalar.run(|| alone(&xs));
        on_each_target(|target| assert_eq!(nested(&xs), wanted, "{n} on {target}"));
    }
}
