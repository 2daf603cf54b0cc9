//! The timing loop of every benchmark.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// A sample repeats its case for about this long, and at least once.
const SAMPLE: Duration = Duration::from_micros(100);

/// The seconds that one call of each case takes in its fastest sample. `sample(case, calls)` times that many calls.
/// The samples are interleaved, so noise falls on all cases alike.
pub fn fastest(cases: usize, budget: Duration, mut sample: impl FnMut(usize, u32) -> Duration) -> Vec<f64> {
    let (mut least, start) = (vec![f64::INFINITY; cases], Instant::now());
    while cases > 0 && start.elapsed() < budget {
        for (case, least) in least.iter_mut().enumerate() {
            let calls = (SAMPLE.as_secs_f64() / *least).clamp(1.0, 1e5) as u32;
            *least = least.min(sample(case, calls).as_secs_f64() / f64::from(calls));
        }
    }
    least
}

/// Times `calls` calls, after one that warms the caches and whose result it returns.
pub fn timed<T>(calls: u32, mut call: impl FnMut() -> T) -> (Duration, T) {
    let (result, start) = (call(), Instant::now());
    (0..calls).for_each(|_| drop(black_box(call())));
    (start.elapsed(), result)
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Whether the command line names this row, or none.
pub fn is_wanted(name: &str) -> bool {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    names.is_empty() || names.iter().any(|wanted| wanted == name)
}
