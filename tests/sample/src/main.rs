//! Checks every case on every target, on a small stack. With `time`, prints each target's speed as a ratio to plain Rust.

use sample::{Case, Data, Work, cases};
use std::hint::black_box;
use std::time::Instant;
use vdsl::Target;

/// A quarter of what a new thread has.
const STACK_BYTES: usize = 512 << 10;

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
        let start = Instant::now();
        black_box(work)(&input, &mut out);
        start.elapsed().as_secs_f64()
    };
    (0..if cfg!(debug_assertions) { 5 } else { 200 }).map(once).fold(f64::MAX, f64::min)
}

fn main() {
    for case in cases() {
        let thread = std::thread::Builder::new().name(case.name.into()).stack_size(STACK_BYTES);
        thread.spawn(|| check(case)).unwrap().join().unwrap();
        if std::env::args().any(|argument| argument == "time") {
            print!("{:20}", case.name);
            for target in Target::supported() {
                print!("{target:>10} {:5.2}", seconds(case.plain) / target.run(|| seconds(case.kernel)));
            }
            println!();
        }
    }
}
