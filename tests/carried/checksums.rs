//! Prefix sums that are only added up, which take no scan.

use crate::after;
use crate::support::{data, lengths};
use vdsl::prelude::*;

twins! {
    fn adler(bytes: &[u8], (a, b): &mut (u32, u32)) {
        for &x in lanes(bytes) {
            *a = a.wrapping_add(x as u32);
            *b = b.wrapping_add(*a);
        }
    }

    fn fletcher(words: &[i16], (a, b): &mut (i64, i64)) {
        for &x in lanes(words) {
            *b += *a;
            if x % 3 != 0 {
                *a += x as i64;
            }
        }
    }

    fn until_zero(bytes: &[u8], (a, b): &mut (u8, u8)) {
        for &x in lanes(bytes) {
            if x == 0 {
                break;
            }
            *a = a.wrapping_add(x);
            *b = b.wrapping_add(*a);
        }
    }
}

#[test]
fn each_term_counts_once_for_every_later_iteration() {
    for n in lengths().chain([20_000]) {
        for bytes in [vec![255; n], data(n, 1, |bits| bits as u8)] {
            same!(k => after((1, u32::MAX), |sums| k::adler(&bytes, sums)));
            same!(k => after((7, 9), |sums| k::until_zero(&bytes, sums)));
        }
        same!(k => after((-5, 3), |sums| k::fletcher(&data(n, 2, |bits| bits as i16), sums)));
    }
}
