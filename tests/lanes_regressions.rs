//! One test for each kind of fault that the random kernels have found.

#[macro_use]
mod support;

use support::{data, filled, lengths};
use vdsl::lanes;

twins! {
    fn over_a_reference(xs: &[i32], taps: &[i32], fixed: &[i32; 2], out: &mut [i32]) {
        for i in lanes(0..xs.len()) {
            for &tap in taps {
                out[i] += xs[i] * tap;
            }
            for tap in fixed {
                out[i] ^= *tap;
            }
        }
    }

    fn guarded_minimum(xs: &[u8], out: &mut [u8]) {
        for i in lanes(0..xs.len()) {
            let (mut least, k) = ([9, 99, 199], xs[i] as usize % 4);
            if k < 3 && xs[i] < least[k] {
                least[k] = xs[i];
            }
            out[i] = least[0] ^ least[1] ^ least[2];
        }
    }
}

#[test]
fn the_item_of_an_inner_loop_over_a_reference_can_be_dereferenced() {
    for n in lengths() {
        let xs = data(n, 1, |bits| bits as i32);
        same!(k => filled(n, |out| k::over_a_reference(&xs, &[3, -5, 7], &[9, 1], out)));
    }
}

#[test]
fn what_looks_like_an_arg_min_checks_its_index_under_its_guard() {
    for n in lengths() {
        let xs = data(n, 2, |bits| bits as u8);
        same!(k => filled(n, |out| k::guarded_minimum(&xs, out)));
    }
}
