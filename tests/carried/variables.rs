//! Values from earlier iterations, induction variables, scans and fills.

use crate::support::{data, lengths};
use crate::{after, ints};
use vdsl::prelude::*;

twins! {
    fn history(xs: &mut [i32], state: &mut (i32, i32), last: &mut Option<i32>) {
        for x in lanes(xs) {
            let new = *x;
            *x = 100 / (state.0 + 2 * state.1 + 25) + last.unwrap_or(-1);
            *state = (new, state.0);
            if new > 5 {
                *last = Some(new);
            }
        }
    }

    @elemental fn doubled(x: i32) -> i32 {
        2 * x
    }

    fn passes_on_what_it_set(last: &mut i32, level: i32, out: &mut [i32]) {
        for i in lanes(0..out.len()) {
            *last = level;
            out[i] = doubled(*last);
        }
    }

    fn inductions(out: &mut [u32], phase: &mut u32, step: u32, n: usize) -> usize {
        let mut j = out.len();
        for _ in lanes(0..n) {
            j -= 2;
            out[j] = *phase;
            *phase = phase.wrapping_add(step);
            if *phase % 64 == 0 {
                vdsl::serial();
                *phase += 1;
            }
        }
        j
    }

    fn scans(xs: &[i32], out: &mut [[i32; 4]]) -> (i32, i32, bool, i32, bool) {
        let (mut sum, mut low, mut on, mut run, mut seen) = (0, 3, false, 0, false);
        for (&x, out) in lanes(xs.iter().zip(out)) {
            let before = sum;
            sum += x;
            low = low.min(sum);
            if x == 0 {
                on = !on;
            }
            seen = seen || x == 9;
            run = if x > -5 { run + 1 } else { 0 };
            *out = [before, low, on as i32 + 2 * seen as i32, run];
        }
        (sum, low, on, run, seen)
    }

    fn record_highs(xs: &[f32], mut peak: f32, at: &mut Vec<usize>, below: &mut [f32]) -> f32 {
        for (i, &x) in lanes(xs.iter().enumerate()) {
            if x > peak {
                peak = x;
                at.push(i);
            }
            below[i] = peak;
        }
        peak
    }

    fn stops_before_an_endless_loop(xs: &[u32]) -> Option<usize> {
        let mut previous = 0;
        for (i, &x) in lanes(xs.iter().enumerate()) {
            if previous == 3 {
                return Some(i);
            }
            let (mut rest, mut twos) = (x, 0);
            while rest % 2 == 0 {
                (rest, twos) = (rest / 2, twos + 1);
            }
            previous = twos;
        }
        None
    }
}

#[test]
fn earlier_values_reach_later_lanes() {
    for n in lengths() {
        same!(k => after((ints(n, 1), (1, 2), None), |(xs, state, last)| k::history(xs, state, last)));
        same!(k => after((vec![0; 2 * n], 5), |(out, phase)| k::inductions(out, phase, 0x9E37_79B9, n)));
        same!(k => after((1, vec![0; n]), |(last, out)| k::passes_on_what_it_set(last, 4, out)));
        same!(k => after(vec![[0; 4]; n], |out| k::scans(&ints(n, 2), out)));
    }
}

#[test]
fn a_running_maximum_keeps_ties_and_nans_as_written() {
    for n in lengths() {
        let xs = data(n, 1, |bits| [0.0, -0.0, f32::NAN, -1.0, (bits >> 8) as u8 as f32 - 250.0][bits as usize % 5]);
        for start in [-2.0, f32::NAN] {
            same!(k => after((Vec::new(), vec![0.0; n]), |(at, below)| k::record_highs(&xs, start, at, below)));
        }
    }
}

#[test]
fn a_loop_that_moves_ahead_of_an_exit_does_not_hang() {
    for first in [0, 1, 15, 16, 31, 63, 127] {
        let xs = [vec![1; first], vec![8], vec![0; 200]].concat();
        same!(k => k::stops_before_an_endless_loop(&xs));
    }
}
