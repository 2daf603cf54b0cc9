//! What lanes do ahead of the plain loop never shows.

use crate::support::{data, filled, lengths, on_each_target, outcome};
use std::sync::LazyLock;
use vdsl::lanes;

pub struct Settings {
    bias: u32,
}

static TABLE: LazyLock<Vec<u32>> = LazyLock::new(|| panic!("the plain loop never reads the table"));
static SETTINGS: LazyLock<Settings> = LazyLock::new(|| panic!("the plain loop never reads the settings"));

#[derive(Debug, Default)]
pub struct Summary {
    count: u32,
    sum: f32,
    highest: f32,
    at: usize,
    kept: Vec<f32>,
}

twins! {
    @elemental fn factors_of_two(mut x: u32) -> usize {
        let mut twos = 0;
        while x % 2 == 0 {
            x /= 2;
            twos += 1;
        }
        twos
    }

    fn first_multiple_of_eight(xs: &[u32]) -> Option<usize> {
        for i in lanes(0..xs.len()) {
            let (mut x, mut twos) = (xs[i], 0);
            while x % 2 == 0 {
                x /= 2;
                twos += 1;
            }
            if twos >= 3 {
                return Some(i);
            }
        }
        None
    }

    fn count_by_twos(xs: &[u32], counts: &mut [u32]) {
        for &x in lanes(xs) {
            counts[factors_of_two(x)] += 1;
        }
    }

    fn summarise(xs: &[f32], n: usize, summary: &mut Summary) {
        for i in lanes(0..n) {
            let x = xs[i];
            summary.count += 1;
            summary.sum += x;
            if x > summary.highest {
                summary.highest = x;
                summary.at = i;
            }
            summary.kept.push(x);
        }
    }

    fn look_up_large(xs: &[u8], out: &mut [u32]) {
        for i in lanes(0..xs.len()) {
            out[i] = if xs[i] > 100 { TABLE[xs[i] as usize] } else { 1 };
        }
    }

    fn bias_large(xs: &mut [u32]) {
        for x in lanes(xs) {
            if *x > 100 {
                *x += SETTINGS.bias;
            }
        }
    }
}

#[test]
fn an_inner_loop_need_not_end_after_the_iteration_that_leaves() {
    for last in [0, 5, 31, 32, 130] {
        let xs = [vec![6; last], vec![40], vec![0; 200]].concat();
        same!(k => k::first_multiple_of_eight(&xs));
        same!(k => filled(3, |counts| k::count_by_twos(&xs, counts)));
    }
}

#[test]
fn a_panic_leaves_what_the_earlier_iterations_did() {
    for n in lengths() {
        // Quarters, whose sum is exact in any order.
        let xs = data(n, 1, |bits| (bits % 99) as f32 / 4.0);
        same!(k => {
            let mut summary = Summary::default();
            (outcome(|| k::summarise(&xs, n + 1, &mut summary)), summary)
        });
    }
}

#[test]
fn a_lazy_value_that_no_iteration_reads_is_not_forced() {
    on_each_target(|_| {
        assert_eq!(filled(100, |out| fast::look_up_large(&[1; 100], out)), [1; 100]);
        // Few elements, because this build fails a loop that leaves more to its scalar form.
        assert_eq!(filled(16, fast::bias_large), [0; 16]);
    });
}
