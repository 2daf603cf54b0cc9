//! Carry-less multiplication where the CPU may have no instruction for it.

use super::{Backend, portable};

/// The ways of `Backend::carryless_mul`. One is chosen for a whole vector, since a test for each register costs as much
/// as its instruction.
pub mod way {
    pub const BY_LANES: u8 = 0;
    pub const BY_BLOCKS: u8 = 1;
    pub const BY_REGISTERS: u8 = 2;
}

/// See [`Backend::carryless_mul`].
#[inline(never)]
pub fn by_lanes<B: Backend, const SECOND: bool>(b: B, x: B::Reg, y: B::Reg) -> B::Reg {
    let mut products = [0; 4];
    for (block, product) in products.iter_mut().enumerate().take(B::BYTES / 16) {
        let k = 2 * block + SECOND as usize;
        *product = multiply(portable::lane(&x, k), portable::lane(&y, k));
    }
    portable::build(b, |k| (products[k / 2] >> (k % 2 * 64)) as u64)
}

/// Ordinary products of every fifth bit. No more than 13 ones meet in a place, so their carries stay in the gaps.
#[inline]
fn multiply(x: u64, y: u64) -> u128 {
    const FIFTHS: u128 = 0x2108_4210_8421_0842_1084_2108_4210_8421;
    let fifths = |value: u64| [0, 1, 2, 3, 4].map(|k| (value & (FIFTHS << k) as u64) as u128);
    let (xs, ys) = (fifths(x), fifths(y));
    let place = |k: usize| (0..5).fold(0, |sum, i| sum ^ (xs[i] * ys[(5 + k - i) % 5])) & (FIFTHS << k);
    place(0) | place(1) | place(2) | place(3) | place(4)
}
