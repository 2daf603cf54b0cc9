//! Arithmetic on the loop's counter, and products and sums that run in narrower lanes than their types have.

use crate::support::{data, filled, lengths};
use crate::{bytes, ints};
use vdsl::lanes;

macro_rules! periodic {
    ($($name:ident: $T:ty;)*) => {
        twins! {
            $(fn $name(start: $T, end: $T, shift: $T, divisor: $T, out: &mut Vec<(f32, i64, u8, $T, $T)>) {
                for i in lanes(start..end) {
                    let tests = (i % 3 == 0) as u8 + 2 * ((i + shift) % 4 != 1) as u8 + 4 * (2 < i & 7) as u8;
                    out.push((((i - shift) % 7) as f32, (i & 31) as i64, tests, i / divisor, (i + shift) % divisor));
                }
            })*

            fn products(a: &[i32], b: &[u8], k: i16, out: &mut [u64]) -> i64 {
                let mut sum = 0;
                for i in lanes(0..a.len()) {
                    sum += a[i] as i64 * (a[i] as i16) as i64;
                    out[i] = (a[i] as u64 * b[i] as u64) ^ (a[i] as u32 as u64 * k as u64) ^ (a[i] as u64 * 2147483647);
                }
                sum
            }

            fn scores(text: &[u8], strict: bool) -> (usize, i8, i32) {
                let (mut units, mut small, mut large) = (0, 0, 0);
                for &c in lanes(text) {
                    units += if c >= 240 { 2 } else if c & 0xC0 == 0x80 { 0 } else { 255 };
                    if c % 3 != 0 {
                        small += match c { 0..=99 => 127, _ if strict => 3, _ => 1 };
                    }
                    large += if c > 7 { 256 } else { 1 };
                }
                (units, small, large)
            }

            fn positions(xs: &[u64], out: &mut [f32]) {
                for i in lanes(0..xs.len()) {
                    out[i] = xs[i] as f32;
                }
            }
        }

        #[test]
        fn remainders_of_counters_near_zero_and_the_types_ends() {
            $(for start in [0, 1, <$T>::MIN, <$T>::MAX - 90, (0 as $T).saturating_sub(40), <$T>::MAX / 4 - 20] {
                for (shift, divisor) in [(0, 50), (5, 3), (70, 64), (33, 17), (1, <$T>::MAX), (9, !2), (2, 0)] {
                    same!(k => { let mut out = Vec::new(); k::$name(start, start + 90, shift, divisor, &mut out); out });
                }
            })*
        }
    };
}

periodic! {
    of_usize: usize;
    of_i64: i64;
    of_i32: i32;
    of_u8: u8;
}

#[test]
fn widened_products_and_chosen_terms() {
    for n in lengths() {
        same!(k => { let mut out = vec![0; n]; (k::products(&ints(n, 1), &bytes(n, 2), -300, &mut out), out) });
        same!(k => k::scores(&bytes(n, 3), n % 2 == 0));
        for bits in [31, 32] {
            same!(k => filled(n, |out| k::positions(&data(n, 4, |random| random >> (64 - bits)), out)));
        }
    }
}
