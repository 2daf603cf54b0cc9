//! The ends of chains: ties, empty inputs, and what an early exit leaves alone.

use crate::support::lengths;
use crate::{bytes, floats, ints};
use std::collections::BTreeSet;
use vdsl::lanes;

/// Tells equal elements apart.
fn offset<T>(xs: &[T], found: Option<&T>) -> Option<usize> {
    found.map(|x| (std::ptr::from_ref(x).addr() - xs.as_ptr().addr()) / size_of::<T>())
}

twins! {
    fn totals(xs: &[f32], ys: &[i32]) -> (f32, i32, f32) {
        let sum: f32 = lanes(xs).sum();
        (sum, lanes(ys).map(|y| y | 1).product(), lanes(xs).map(|x| x * x).sum::<f32>().sqrt())
    }

    fn searches(xs: &[i32], x: i32) -> (bool, bool, Option<usize>, Option<usize>, Option<&i32>) {
        let (any, all) = (lanes(xs).any(|&y| y == x), lanes(xs).all(|&y| 100 / y != x));
        let position = lanes(xs).filter(|&&y| y > 0).position(|&y| y == x);
        (any, all, position, lanes(xs).rposition(|&y| y == x), lanes(xs).find(|&&y| y > x))
    }

    fn extremes(xs: &[u8]) -> [Option<&u8>; 4] {
        let least = lanes(xs).filter(|&&x| x > 250).min_by_key(|&&x| x | 3);
        [lanes(xs).min(), lanes(xs).max(), least, lanes(xs).filter(|&&x| x < 9).last()]
    }

    fn computed_extremes(xs: &[i32]) -> (Option<i32>, Option<(usize, i32)>, Option<i32>) {
        let peak = lanes(xs).map(|x| x.abs()).enumerate().max_by_key(|&(_, x)| x);
        (lanes(xs).map(|x| x * x - 3 * x).min(), peak, lanes(xs).map(|x| x + 1).filter(|&x| x > 90).last())
    }

    fn least_kept(xs: &[i32]) -> Option<(usize, &i32)> {
        lanes(xs).filter(|&&x| x > 0).enumerate().min_by_key(|(_, x)| **x)
    }

    fn nearest_label(xs: &[i32], labels: &[u8]) -> Option<(i32, u8)> {
        let (distance, label) = lanes(xs).map(|x| (x - 7).abs()).zip(labels).min_by_key(|&(distance, _)| distance)?;
        Some((distance, *label))
    }

    fn clear_first(xs: &mut [i32]) {
        if let Some(x) = lanes(xs.iter_mut().rev()).skip_while(|x| **x < 90).find(|x| **x < -90) {
            *x = 0;
        }
    }

    fn folds(xs: &[f32], s: f32) -> ((f32, f32), (f32, usize), f32, Option<f32>) {
        let range = lanes(xs).fold((f32::MAX, f32::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        let best = lanes(xs).enumerate().fold((0.0, 0), |best, (i, &x)| if x > best.0 { (x, i) } else { best });
        let sum = lanes(xs).map(|x| x * s).fold(1.0, |s, x| {
            if x < 0.0 {
                return s;
            }
            s + x
        });
        (range, best, sum, lanes(xs).copied().filter(|&x| x < 0.0).reduce(f32::max))
    }

    fn debit(xs: &mut [i32]) -> Result<(), String> {
        lanes(xs.iter_mut()).for_each(|x| *x *= 2);
        lanes(xs).enumerate().try_for_each(|(i, x)| {
            if *x == 200 {
                return Err(format!("{x} at {i}"));
            }
            *x -= 1;
            Ok(())
        })
    }

    fn flattened(xs: &[u8], out: &mut Vec<u8>) -> Vec<u16> {
        out.extend(lanes(xs).rev().flat_map(|&x| [x, x, !x, 255]));
        lanes(xs).filter(|&&x| x > 50).flat_map(|&x| [x >> 4, x & 15, x]).filter(|&x| x != 3).map(u16::from).collect()
    }

    fn references(xs: &[i32]) -> (Vec<&i32>, Vec<(usize, &[i32])>) {
        (lanes(xs).filter(|&&x| x > 0).collect(), lanes(xs.windows(2)).enumerate().filter(|(_, w)| w[0] < w[1]).collect())
    }

    fn collections(xs: &[i32], out: &mut Vec<i32>) -> impl std::fmt::Debug + use<> {
        out.extend(lanes(xs).rev());
        let signs: (Vec<i32>, Vec<i32>) = lanes(xs).partition(|&&x| x < 0);
        let parts: (Vec<u8>, Vec<f32>) = lanes(xs).map(|&x| (x as u8, x as f32)).unzip();
        (signs, parts, lanes(xs).map(|x| 100 / x).collect::<BTreeSet<_>>())
    }
}

#[test]
fn sums_and_searches() {
    for n in lengths() {
        let xs = ints(n, 1);
        same!(k => k::totals(&floats(n, 2), &xs));
        same!(k => k::searches(&xs, 50));
        same!(k => crate::support::filled(n, |out| (out.copy_from_slice(&xs), k::clear_first(out)).1));
        same!(k => k::least_kept(&xs));
        same!(k => k::nearest_label(&ints(n, 1), &bytes(n)));
        same!(k => k::references(&xs));
        same!(k => k::folds(&floats(n, 3), 2.0));
    }
}

#[test]
fn ties_go_to_the_first_minimum_and_the_last_maximum() {
    for n in lengths() {
        for xs in [bytes(n), vec![255; n], vec![0; n]] {
            same!(k => k::extremes(&xs).map(|found| offset(&xs, found)));
        }
        same!(k => k::computed_extremes(&ints(n, 4)));
    }
}

#[test]
fn effects_stop_where_the_plain_chain_does() {
    for n in lengths() {
        same!(k => {
            let (mut xs, mut out) = (ints(n, 5), vec![7]);
            (k::collections(&xs, &mut out), k::debit(&mut xs), xs, out)
        });
        same!(k => {
            let mut out = vec![7];
            (k::flattened(&bytes(n), &mut out), out)
        });
    }
}

#[test]
fn collect_reserves_once() {
    #[vdsl::vkernel]
    fn doubled(xs: &[i32]) -> Vec<i32> {
        lanes(xs).map(|x| 2 * x).collect()
    }
    crate::support::on_each_target(|_| assert_eq!(doubled(&ints(1031, 6)).capacity(), 1031));
}

#[test]
fn a_fold_tells_variables_of_one_name_apart() {
    macro_rules! total {
        ($sum:ident) => {
            #[vdsl::vkernel]
            fn total(xs: &[i32]) -> i32 {
                lanes(xs).fold(1, |$sum, x| $sum + 2 * x)
            }
        };
    }
    total!(x);
    crate::support::on_each_target(|_| assert_eq!(total(&[3; 100]), 601));
}
