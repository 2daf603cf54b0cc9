//! Closures from before a loop and inside it.

use crate::support::{filled, lengths};
use crate::{floats, ints};
use vdsl::lanes;

twins! {
    fn shadowed(xs: &[i32], k: i32) -> i32 {
        let scale = |x| x * k;
        let mut bias = 3;
        let shift = move |x: i32| scale(x) + bias;
        bias += 1;
        let k = 1000;
        let mut sum = 0;
        for &scale in lanes(xs) {
            let near = |(a, b): (i32, i32)| {
                if a > b {
                    return a - scale;
                }
                b + k
            };
            let k = scale & 7;
            sum += shift(near((near((scale, k)), bias)));
        }
        sum
    }

    fn owning(xs: &[i32], table: Vec<i32>) -> i64 {
        let look_up = move |x: i32| -> i64 { table[(x & 1) as usize].into() };
        lanes(&xs[..lanes(xs).position(|&x| x == 0).unwrap_or(xs.len())]).map(move |&x| look_up(x)).sum()
    }

    fn inferred_together(xs: &[f32]) -> (f32, usize) {
        let tenth = |x| x * 0.1;
        let size = size_of_val(&tenth(1.0));
        (lanes(xs).copied().map(tenth).fold(0.0, f32::max), size)
    }

    fn with_effects(xs: &[i32], out: &mut [i32]) -> (i32, Vec<i32>) {
        let (mut sum, mut kept) = (0, Vec::new());
        let mut add = |x: i32| sum += x;
        let check = |x: i32| {
            assert!(x != 100, "too large");
            x
        };
        for (i, &x) in lanes(xs).enumerate() {
            let mut keep = |x| kept.push(x);
            add(check(x));
            if x > 0 {
                add(1);
                keep(x);
            }
            out[i] = check(x - 1);
        }
        (sum, kept)
    }

    fn only_on_the_way_out(xs: &[i32]) -> Result<(), String> {
        let report = |x: i32| format!("found {x}");
        for &x in lanes(xs) {
            let twice = || report(x).repeat(2);
            if x == 99 {
                return Err(twice());
            }
        }
        Ok(())
    }
}

#[test]
fn closures_see_the_variables_of_where_they_are_written() {
    for n in lengths() {
        same!(k => k::shadowed(&ints(n, 1), 5));
        same!(k => k::owning(&ints(n, 4), vec![3, 4]));
        same!(k => k::inferred_together(&floats(n, 2)));
    }
}

#[test]
fn closures_may_assign_panic_and_stay_scalar() {
    for n in lengths() {
        let xs = ints(n, 3);
        same!(k => k::with_effects(&xs, &mut vec![0; n]));
        same!(k => filled(n, |out| _ = k::with_effects(&xs, out)));
        same!(k => k::only_on_the_way_out(&xs));
    }
}
