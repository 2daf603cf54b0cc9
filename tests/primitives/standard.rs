//! In lane loops, the primitives' functions that give or take something other than their own numbers.

use crate::inputs::batches;
use crate::support::{data, filled};
use std::cmp::{self, Ordering};
use vdsl::prelude::*;

/// Two operands that take every edge value against many others.
fn pairs<T: vdsl::Element>() -> (Vec<T>, Vec<T>) {
    let batches = batches::<T>();
    let some = batches.iter().step_by(batches.len().div_ceil(8));
    some.flat_map(|batch| batch.lanes[0].iter().copied().zip(batch.lanes[1].iter().copied())).unzip()
}

twins! {
    fn integer_orders(a: &[i16], b: &[i16], out: &mut [(Ordering, Option<Ordering>, i8, u8)]) {
        for ((x, &y), out) in lanes(a.iter().zip(b).zip(out)) {
            let order = (*x as u64).cmp(&(y as u64));
            let tests = order.is_eq() as u8 | (order.is_ne() as u8) << 1 | (order.is_lt() as u8) << 2
                | (order.is_le() as u8) << 3 | (order.is_gt() as u8) << 4 | (order.is_ge() as u8) << 5;
            let sign = match i16::cmp(&y, x) {
                Ordering::Less => -5,
                Ordering::Equal => 0,
                Ordering::Greater => order as i8,
            };
            *out = (x.cmp(&y), y.partial_cmp(x), sign, tests);
        }
    }

    fn float_orders(a: &[f32], b: &Vec<Box<[f32]>>, out: &mut [(Ordering, Option<Ordering>, bool)]) {
        let b = (&b[0][..], 1.5);
        for i in lanes(0..out.len()) {
            let is_less = (a[i] as f64).partial_cmp(&b.1) == Some(Ordering::Less);
            out[i] = (b.0[i].total_cmp(&a[i]), b.0[i].partial_cmp(&a[i]), is_less);
        }
    }

    fn conversions(a: &[i64], b: &[u16], out: &mut [[Option<i64>; 6]]) {
        for i in lanes(0..out.len()) {
            let byte: Result<i8, _> = b[i].try_into();
            out[i] = [
                match i32::try_from(a[i]) { Ok(x) => Some(x as i64), Err(_) => None },
                match u64::try_from(a[i]) { Ok(x) => Some(x as i64), Err(_) => None },
                match u8::try_from(a[i] as i8) { Ok(x) => Some(x as i64), Err(_) => None },
                match u32::try_from(b[i] as i16) { Ok(x) => Some(x as i64), Err(_) => None },
                match i64::try_from(b[i]) { Ok(x) => Some(x), Err(_) => None },
                if let Ok(x) = byte { Some(x as i64) } else { None },
            ];
        }
    }

    fn extremes(a: &[u16], out: &mut [usize]) -> (u16, i32) {
        let (mut most, mut least) = (0, i32::max_value());
        for i in lanes(0..a.len()) {
            most = cmp::max(most, a[i] >> 1);
            least = std::cmp::min(a[i] as i32 - 7, least);
            out[i] = cmp::min(a[i] as usize * size_of::<u64>(), 999) + std::mem::align_of::<u16>() + u8::max_value() as usize;
        }
        (most, least)
    }

    fn chained_orders(a: &[i16], b: &[i16], out: &mut [[Ordering; 3]]) {
        for i in lanes(0..out.len()) {
            let (x, y) = (a[i], b[i]);
            out[i] = [
                x.cmp(&y).reverse(),
                (x >> 8).cmp(&(y >> 8)).then(y.cmp(&x)),
                (x & 1).partial_cmp(&(y & 1)).unwrap().then_with(|| x.cmp(&7)).reverse(),
            ];
        }
    }

    fn wide_products(a: &[u64], b: &[u64], shift: u32, out: &mut [[u64; 7]]) {
        for (i, (&x, &y)) in lanes(a.iter().zip(b).enumerate()) {
            let full = u128::from(x).wrapping_mul(u128::from(y));
            let signed: i128 = x as i64 as i128 * (y as i32 as i128);
            out[i] = [
                ((x as u128 * y as u128) >> 64) as u64,
                full as u64 ^ (full >> 64) as u32 as u64,
                (signed >> 64) as u64,
                (signed >> shift) as i64 as u64,
                ((0x9E37_79B9_7F4A_7C15 * x as u128 + y as u128) >> (y & 127)) as u64,
                ((signed as u128 ^ full) >> 100) as usize as u64,
                ((x as i64 as i128 * 1000 as i128) >> 32) as u64,
            ];
        }
    }

    fn characters(text: &[char], radix: u32, out: &mut [(char, char, Option<u32>, u16)]) {
        for (&c, out) in lanes(text.iter().zip(out)) {
            let classes = [
                c.is_ascii(), c.is_ascii_alphabetic(), c.is_ascii_alphanumeric(), c.is_ascii_control(), c.is_ascii_digit(),
                c.is_ascii_graphic(), c.is_ascii_hexdigit(), c.is_ascii_lowercase(), c.is_ascii_punctuation(),
                c.is_ascii_uppercase(), char::is_ascii_whitespace(&c), c.eq_ignore_ascii_case(&'Q'), c.is_digit(16),
                (c as u8 as char).is_ascii_digit(), c.cmp(&'m').is_lt(),
            ];
            let mut bits = 0;
            for class in classes {
                bits = bits << 1 | class as u16;
            }
            *out = (c.to_ascii_lowercase(), cmp::min(c.to_ascii_uppercase(), 'x'), c.to_digit(radix), bits);
        }
    }
}

#[test]
fn orders() {
    let (a, b) = pairs();
    same!(k => { let mut out = vec![(Ordering::Equal, None, 0, 0); a.len()]; k::integer_orders(&a, &b, &mut out); out });
    same!(k => { let mut out = vec![[Ordering::Equal; 3]; a.len()]; k::chained_orders(&a, &b, &mut out); out });
    let (a, b) = pairs();
    let b = vec![b.into_boxed_slice()];
    same!(k => { let mut out = vec![(Ordering::Equal, None, false); a.len()]; k::float_orders(&a, &b, &mut out); out });
}

#[test]
fn conversions_that_may_fail() {
    let (a, b) = (pairs().0, pairs().1);
    same!(k => filled(a.len().min(b.len()), |out| k::conversions(&a, &b, out)));
}

#[test]
fn functions_of_cmp_and_mem() {
    let a = data(333, 1, |bits| bits as u16 >> (bits >> 60));
    same!(k => { let mut out = vec![0; a.len()]; (k::extremes(&a, &mut out), out) });
}

#[test]
fn halves_of_wide_products() {
    let (a, b) = pairs();
    for shift in [0, 1, 63, 64, 65, 127] {
        same!(k => filled(a.len(), |out| k::wide_products(&a, &b, shift, out)));
    }
}

#[test]
fn characters() {
    let text: Vec<char> = (0..0x180).chain([0x1_0041, 0x10_FFFF]).filter_map(char::from_u32).collect();
    for radix in [1, 2, 10, 16, 36, 37, 266] {
        same!(k => filled(text.len(), |out| k::characters(&text, radix, out)));
    }
}
