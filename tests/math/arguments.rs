//! Seeded arguments for the math functions.

use crate::support::Random;
use vdsl::Float;

/// What the tests need from `f32` and `f64` beyond [`Float`].
pub trait Format: Float {
    fn rounded(value: f64) -> Self;
    fn with_low_bits(bits: u64) -> Self;
}

impl Format for f32 {
    fn rounded(value: f64) -> f32 {
        value as f32
    }

    fn with_low_bits(bits: u64) -> f32 {
        f32::from_bits(bits as u32)
    }
}

impl Format for f64 {
    fn rounded(value: f64) -> f64 {
        value
    }

    fn with_low_bits(bits: u64) -> f64 {
        f64::from_bits(bits)
    }
}

pub fn uniform(random: &mut Random, start: f64, end: f64) -> f64 {
    start + (end - start) * (random.bits() as f64 / u64::MAX as f64)
}

/// Pairs from the whole domain of the function `name`. Runs of one kind alternate with mixed runs, so that vectors
/// take the short paths as well as the long ones.
pub fn sample<T: Format>(random: &mut Random, name: &str, count: usize) -> (Vec<T>, Vec<T>) {
    let largest_log = T::MAX.into().ln();
    let pair = |i: usize| {
        let kind = if (i / 64).is_multiple_of(2) { i as u64 / 128 } else { random.bits() };
        let x = match kind % 7 {
            0 => T::rounded(uniform(random, 0.4, 2.5)),
            1 => T::rounded(uniform(random, -25.0, 25.0)),
            2 => T::with_low_bits(random.bits()),
            3 => T::rounded(uniform(random, -1.7, 1.7) * largest_log),
            4 => T::rounded(1.0 + uniform(random, -1.0, 1.0).powi(7)),
            5 => T::rounded(uniform(random, 0.0, 18.0).exp().round() * std::f64::consts::FRAC_PI_2),
            _ => T::rounded(uniform(random, -2.0, 2.0)) * T::MIN_POSITIVE,
        };
        let y = match (name, random.bits() % 4) {
            (_, 0) => T::with_low_bits(random.bits()),
            ("powf", 1) => T::rounded(uniform(random, -30.0, 30.0).round()),
            ("powf", _) => T::rounded(uniform(random, -1.2, 1.05) * largest_log) / x.abs().ln(),
            ("log", 1) => T::rounded(uniform(random, 0.4, 2.5)),
            _ => x * T::rounded(uniform(random, -4.0, 4.0)),
        };
        (x, y)
    };
    (0..count).map(pair).unzip()
}
