//! Times everyday kernels against the same source as plain Rust, after checking that the two agree.
//! Arguments, if any, name the kernels to run.

#[macro_use]
#[path = "../../tests/support/mod.rs"]
mod support;
mod kernels;

use kernels::{Call, ROWS, Setup};
use rivals::timing::{self, is_wanted};
use std::time::Duration;
use vdsl::Target;

const IN_CACHE: usize = 4096;
/// 64 MB of `f32`s.
const IN_MEMORY: usize = 16 << 20;

/// Seconds for a call of each case, on its target.
fn fastest(cases: &mut [(Target, &mut dyn FnMut())], milliseconds: u64) -> Vec<f64> {
    timing::fastest(cases.len(), Duration::from_millis(milliseconds), |case, calls| {
        let (target, call) = &mut cases[case];
        target.run(|| timing::timed(calls, call).0)
    })
}

/// Every length from 1 to 64, in an order too long for the branch predictor to learn.
fn short_calls(setup: Setup, kernel: bool) -> impl FnMut() {
    let (mut calls, order): (Vec<Call>, _) =
        ((1..=64).map(|n| setup(n, kernel)).collect(), support::data(16384, 1, |r| r as u8 % 64));
    move || order.iter().for_each(|&k| drop(calls[k as usize](false)))
}

fn main() {
    let (best, targets): (_, Vec<_>) = (Target::current(), Target::supported().collect());
    let names: Vec<String> = targets.iter().map(Target::to_string).collect();
    println!("Speed-up over plain Rust at {IN_CACHE} elements. The last two columns are on {best}.\n");
    println!(
        "| kernel | plain (ns each) | {} | lengths 1 to 64 | time each at 10 times the length |",
        names.join(" | ")
    );
    println!("|---|{}", "--:|".repeat(targets.len() + 3));
    for &(name, setup) in ROWS.iter().filter(|(name, _)| is_wanted(name)) {
        let want = setup(IN_CACHE, false)(true);
        targets
            .iter()
            .for_each(|target| assert_eq!(target.run(|| setup(IN_CACHE, true)(true)), want, "{name} on {target}"));

        let timed = |n, kernel| {
            let mut call = setup(n, kernel);
            move || drop(call(false))
        };
        let (mut plain, mut long, mut kernels) = (
            timed(IN_CACHE, false),
            timed(10 * IN_CACHE, true),
            Vec::from_iter(targets.iter().map(|_| timed(IN_CACHE, true))),
        );
        let mut cases: Vec<(Target, &mut dyn FnMut())> = vec![(best, &mut plain), (best, &mut long)];
        cases.extend(targets.iter().zip(&mut kernels).map(|(&target, kernel)| (target, kernel as _)));
        let times = fastest(&mut cases, 200);
        let short = fastest(&mut [(best, &mut short_calls(setup, false)), (best, &mut short_calls(setup, true))], 100);

        let speed_ups: Vec<String> = times[2..].iter().map(|time| format!("{:.2}", times[0] / time)).collect();
        let on_best = times[2 + targets.iter().position(|&target| target == best).unwrap_or(0)];
        let (each, growth) = (times[0] * 1e9 / IN_CACHE as f64, times[1] / 10.0 / on_best);
        println!("| {name} | {each:.2} | {} | {:.2} | {growth:.2} |", speed_ups.join(" | "), short[0] / short[1]);
    }
    if is_wanted("bandwidth") {
        let (source, mut copy, mut scaled) = (vec![1f32; IN_MEMORY], vec![2f32; IN_MEMORY], vec![2f32; IN_MEMORY]);
        let copy: &mut dyn FnMut() = &mut || std::hint::black_box(&mut copy).copy_from_slice(&source);
        let times = fastest(&mut [(best, copy), (best, &mut || kernels::scale(&source, 0.5, &mut scaled))], 1000);
        println!(
            "\nAt 64 MB, `out[i] = x[i] * k` has {:.2} times the bandwidth of `copy_from_slice`.",
            times[0] / times[1]
        );
    }
}
