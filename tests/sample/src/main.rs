//! Checks every case on every target, on a small stack. With `time`, prints each target's speed as a ratio to plain Rust.

mod host;

use sample::{Case, Data, Work, cases};
use std::hint::black_box;
use vdsl::Target;

fn check(case: &Case) {
    let results: Vec<_> = Target::supported().map(|target| (target, target.run(|| case.checked()))).collect();
    for (target, result) in &results {
        assert!(result.is_some(), "{} on {target} differs from plain Rust", case.name);
        assert!(*result == results[0].1, "{} on {target} differs from {}", case.name, results[0].0);
    }
}

fn seconds(work: Work) -> f64 {
    let (input, mut out) = (Data::random(1), Data::random(1 << 32));
    let once = |_| {
        let start = host::seconds();
        black_box(work)(&input, &mut out);
        host::seconds() - start
    };
    (0..if cfg!(debug_assertions) { 5 } else { 200 }).map(once).fold(f64::MAX, f64::min)
}

fn main() {
    for case in cases() {
        host::on_small_stack(case.name, || check(case));
        if host::has_argument("time") {
            let cell = |target: Target| {
                format!("{target:>10} {:5.2}", seconds(case.plain) / target.run(|| seconds(case.kernel)))
            };
            host::print(&format!("{:20}{}\n", case.name, Target::supported().map(cell).collect::<String>()));
        }
    }
}
