//! Kernels beside their plain twins, on fixed data.

mod lane_loops;
mod vectors;

/// The length of each array, which leaves a tail for every lane count.
const LEN: usize = 2048 + 37;

#[derive(Clone, PartialEq)]
pub struct Data {
    bytes: Vec<u8>,
    ints: Vec<i32>,
    longs: Vec<i64>,
    floats: Vec<f32>,
    doubles: Vec<f64>,
}

impl Data {
    pub fn random(seed: u64) -> Self {
        let mix =
            |k: usize| (k as u64 + seed).wrapping_mul(0x9E37_79B9_7F4A_7C15).swap_bytes().wrapping_mul(0x2545_F491);
        let bits = || (0..LEN).map(mix);
        Self {
            bytes: bits().map(|bits| (bits >> 40) as u8).collect(),
            ints: bits().map(|bits| (bits >> 30) as i16 as i32).collect(),
            longs: bits().map(|bits| bits as i64).collect(),
            floats: bits().map(|bits| (bits >> 20) as i16 as f32 / 8192.0).collect(),
            doubles: bits().map(|bits| (bits >> 20) as i32 as f64 / 1e9).collect(),
        }
    }

    fn is_near(&self, other: &Self) -> bool {
        (&self.bytes, &self.ints, &self.longs) == (&other.bytes, &other.ints, &other.longs)
            && self.floats.iter().zip(&other.floats).all(|(a, b)| (a - b).abs() <= 1e-4 * a.abs().max(1.0))
            && self.doubles.iter().zip(&other.doubles).all(|(a, b)| (a - b).abs() <= 1e-12 * a.abs().max(1.0))
    }
}

/// Reads the first data, and changes the second.
pub type Work = fn(&Data, &mut Data);

pub struct Case {
    pub name: &'static str,
    pub kernel: Work,
    pub plain: Work,
    /// False where the twin has std's math or another order of sums.
    pub exact: bool,
}

impl Case {
    /// What the kernel makes on the current target, unless that is not what its twin makes.
    pub fn checked(&self) -> Option<Data> {
        let (input, mut got, mut want) = (Data::random(1), Data::random(1 << 32), Data::random(1 << 32));
        (self.kernel)(&input, &mut got);
        (self.plain)(&input, &mut want);
        (got == want || !self.exact && got.is_near(&want)).then_some(got)
    }
}

pub fn cases() -> impl Iterator<Item = &'static Case> {
    lane_loops::CASES.iter().chain(vectors::CASES)
}
