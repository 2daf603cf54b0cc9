//! Errors in units in the last place of the exact result. A wrong sign, or NaN on one side only, is infinite.

/// The error of `got`, given the result in `f64`.
pub fn single(got: f32, exact: f64) -> f64 {
    let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()).max(f32::MIN_POSITIVE.into());
    exceptional(got.into(), (exact as f32).into())
        .unwrap_or_else(|| (f64::from(got) - exact).abs() / (binade * f64::from(f32::EPSILON)))
}

/// The error of `got`, given the correctly rounded result and how many ULP the exact one lies above that.
pub fn double(got: f64, nearest: f64, offset: f64) -> f64 {
    let rounded_outwards = nearest != 0.0 && offset.is_sign_negative() != nearest.is_sign_negative();
    let below = if rounded_outwards { nearest.abs().next_down() } else { nearest.abs() };
    let ulp = if below == f64::MAX { below - below.next_down() } else { below.next_up() - below };
    exceptional(got, nearest).unwrap_or(((got - nearest) / ulp - offset).abs())
}

fn exceptional(got: f64, nearest: f64) -> Option<f64> {
    let comparable = got.is_finite() && nearest.is_finite() && got.is_sign_negative() == nearest.is_sign_negative();
    (!comparable).then_some(if got == nearest && got != 0.0 || got.is_nan() && nearest.is_nan() {
        0.0
    } else {
        f64::INFINITY
    })
}

/// A line of the output of `scripts/math_reference.py`.
pub struct Reference {
    pub x: f64,
    pub y: f64,
    pub nearest: f64,
    pub offset: f64,
}

/// The lines of `text` that are about `function`.
pub fn references(text: &str, function: &str) -> Vec<Reference> {
    let float = |bits| f64::from_bits(u64::from_str_radix(bits, 16).unwrap());
    let lines = text.lines().filter_map(|line| line.strip_prefix(function)?.strip_prefix(' '));
    lines
        .map(|line| {
            let [x, y, nearest, offset] = line.split(' ').collect::<Vec<_>>().try_into().unwrap();
            Reference { x: float(x), y: float(y), nearest: float(nearest), offset: offset.parse().unwrap() }
        })
        .collect()
}
