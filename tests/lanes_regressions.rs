//! One test for each kind of fault that the random kernels have found.

#[macro_use]
mod support;

use support::{data, filled, lengths};
use vdsl::lanes;

const CHANNELS: usize = 3;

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

    fn unrolled_sums(xs: &[u8], base: usize, bins: &mut [u32], moments: &mut [f32]) {
        for &x in lanes(xs) {
            for k in 0..4 {
                bins[(base + k) % 3] += x as u32 >> k;
                moments[base + k] += (x >> k) as f32;
            }
        }
    }

    fn odd_channels(xs: &[u8], out: &mut [u8]) -> usize {
        let mut finished = 0;
        for i in lanes(0..xs.len() / CHANNELS) {
            for c in 0..CHANNELS {
                if xs[CHANNELS * i + c] % 2 == 0 {
                    continue;
                }
                out[CHANNELS * i + c] = 1;
            }
            finished += 1;
        }
        finished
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

#[test]
fn an_unrolled_loop_adds_to_elements_at_computed_indices() {
    for n in lengths() {
        let xs = data(n, 3, |bits| bits as u8);
        same!(k => {
            let (mut bins, mut moments) = ([0; 3], [0.0; 6]);
            k::unrolled_sums(&xs, n % 4, &mut bins, &mut moments);
            (bins, moments)
        });
    }
}

#[test]
fn continue_in_a_loop_up_to_a_named_constant_goes_on_with_its_next_trip() {
    for n in lengths() {
        let xs = data(n, 4, |bits| bits as u8);
        same!(k => filled(n, |out| assert_eq!(k::odd_channels(&xs, out), n / CHANNELS)));
    }
}
