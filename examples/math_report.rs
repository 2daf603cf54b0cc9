//! Measures the math functions. `docs/math.md` has the results and the method.
//!
//! ```text
//! cargo run --release --example math_report -- speed [NAME...]
//! cargo run --release --example math_report -- f32 [NAME...]
//! cargo run --release --example math_report -- f64 [NAME...] < references
//! ```

#[path = "../tests/math/arguments.rs"]
mod arguments;
#[expect(dead_code, reason = "only the tests call `scalar`")]
#[path = "../tests/math/functions.rs"]
mod functions;
#[path = "../tests/support/mod.rs"]
mod support;
#[path = "../tests/math/ulp.rs"]
mod ulp;

use arguments::{Format, sample, uniform};
use functions::{Function, Loop, functions};
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;
use support::{Random, filled};
use vdsl::prelude::*;

/// Small enough for arguments and results to stay in the first-level cache.
const BATCH: usize = 1024;

/// The largest error so far, and its arguments.
#[derive(Default)]
struct Worst<T> {
    error: f64,
    at: (T, T),
    count: u64,
}

impl<T: Format> Worst<T> {
    fn measure(&mut self, function: &Function<T>, x: &[T], y: &[T], error_of: impl Fn(usize, T) -> f64) {
        for (i, got) in filled(x.len(), |out| (function.kernel)(x, y, out)).into_iter().enumerate() {
            let error = error_of(i, got);
            if error > self.error {
                (self.error, self.at) = (error, (x[i], y[i]));
            }
        }
        self.count += x.len() as u64;
    }

    /// Prints a line, and returns whether the function keeps its bound.
    fn report(self, function: &Function<T>) -> bool {
        println!("{:7} {:.3} ULP at {:?}, in {} cases", function.name, self.error, self.at, self.count);
        self.count > 0 && self.error <= function.bound
    }
}

/// Whether any result may be more than `error` off. It only picks the batches to look at, and is quick.
#[vkernel]
fn may_be_worse(got: &[f32], precise: &[f64], error: f64) -> bool {
    let mut worse = false;
    for (&got, &precise) in lanes(got.iter().zip(precise)) {
        let ulp = f64::from_bits(precise.to_bits() & 0x7FF << 52).max(f32::MIN_POSITIVE as f64) * f32::EPSILON as f64;
        let same = got.to_bits() == (precise as f32).to_bits() || got.is_nan() && precise.is_nan();
        let is_near =
            (got as f64 - precise).abs() <= error * ulp && got.is_sign_negative() == precise.is_sign_negative();
        worse |= !(same || is_near);
    }
    worse
}

/// Checks all 2^32 arguments, or 2^28 pairs, against std's `f64` function. vdsl's own picks the batches that need it.
fn check_f32(function: &Function<f32>, double: &Function<f64>) -> bool {
    let (mut worst, mut random, mut got, mut precise) = (Worst::default(), Random(1), [0.0; BATCH], [0.0; BATCH]);
    let mut measure = |x: &[f32; BATCH], y: &[f32; BATCH]| {
        (function.kernel)(x, y, &mut got);
        (double.kernel)(&x.map(f64::from), &y.map(f64::from), &mut precise);
        if may_be_worse(&got, &precise, worst.error) {
            worst.measure(function, x, y, |i, got| ulp::single(got, (function.std)(x[i].into(), y[i].into())));
        } else {
            worst.count += BATCH as u64;
        }
    };
    if function.has_two_arguments {
        for _ in 0..(1 << 28) / BATCH {
            let (x, y) = sample(&mut random, function.name, BATCH);
            measure(&x.try_into().unwrap(), &y.try_into().unwrap());
        }
    } else {
        for start in (0..=u32::MAX).step_by(BATCH) {
            measure(&std::array::from_fn(|i| f32::from_bits(start + i as u32)), &[0.0; BATCH]);
        }
    }
    worst.report(function)
}

/// Checks against the output of `scripts/math_reference.py`.
fn check_f64(function: &Function<f64>, text: &str) -> bool {
    let references = ulp::references(text, function.name);
    let (x, y): (Vec<f64>, Vec<f64>) = references.iter().map(|line| (line.x, line.y)).unzip();
    let mut worst = Worst::default();
    worst.measure(function, &x, &y, |i, got| ulp::double(got, references[i].nearest, references[i].offset));
    worst.report(function)
}

/// Prints the speed-up over std on each target, from the best of interleaved samples.
fn time<T: Format>(function: &Function<T>) {
    let (start, end) = match function.name {
        "exp" | "exp2" => (-80.0, 80.0),
        "ln" | "ln_1p" | "log2" | "log10" | "log" | "powf" => (0.0, 100.0),
        "acosh" => (1.0, 100.0),
        "asin" | "acos" | "atanh" => (-1.0, 1.0),
        _ => (-5.0, 5.0),
    };
    let mut random = Random(1);
    let mut draw = |start, end| (0..BATCH).map(|_| T::rounded(uniform(&mut random, start, end))).collect::<Vec<_>>();
    let (x, y, mut out) =
        (draw(start, end), draw(if function.name == "log" { 0.0 } else { -5.0 }, 5.0), vec![T::ZERO; BATCH]);
    let mut seconds = |run: Loop<T>| {
        let start = Instant::now();
        (0..8).for_each(|_| run(&x, &y, black_box(&mut out)));
        start.elapsed().as_secs_f64() / (8 * BATCH) as f64
    };

    let mut std_best = f64::INFINITY;
    let mut bests: Vec<_> = Target::supported().map(|target| (target, f64::INFINITY)).collect();
    for _ in 0..500 {
        std_best = std_best.min(seconds(function.std_loop));
        for (target, best) in &mut bests {
            *best = best.min(target.run(|| seconds(function.kernel)));
        }
    }
    let ratios: Vec<_> = bests.iter().map(|(target, best)| format!("{target} {:5.2}", std_best / best)).collect();
    println!(
        "{:7} {}  std {:4.1} ns  {}",
        function.name,
        std::any::type_name::<T>(),
        std_best * 1e9,
        ratios.join("  ")
    );
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let wanted = |name: &str| arguments.len() < 2 || arguments.iter().any(|argument| argument == name);
    let singles = functions::<f32>().into_iter().filter(|function| wanted(function.name));
    let doubles = functions::<f64>().into_iter().filter(|function| wanted(function.name));
    let failures = match arguments.first().map(String::as_str) {
        Some("f32") => singles.zip(doubles).filter(|(single, double)| !check_f32(single, double)).count(),
        Some("f64") => {
            let text = std::io::read_to_string(std::io::stdin()).expect("references on standard input");
            doubles.filter(|function| !check_f64(function, &text)).count()
        }
        Some("speed") => {
            singles.chain(wanted("sin_cos").then(functions::sin_cos)).for_each(|function| time(&function));
            doubles.chain(wanted("sin_cos").then(functions::sin_cos)).for_each(|function| time(&function));
            0
        }
        _ => {
            eprintln!("usage: math_report speed|f32|f64 [NAME...]");
            return ExitCode::FAILURE;
        }
    };
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
