//! A sum of constant multiples of the bytes of each record, as in a colour conversion, without separating the fields.
//!
//! Each record is shuffled to two pairs of bytes, and one instruction multiplies and adds each pair.

use super::icl::pick_bytes;
use super::{Unaligned, Vector, assemble};
use crate::backend::{Backend, derived::bytes, reinterpret};
use crate::lane::{Lane, kind};
use crate::target::extension::Icl;

/// The weight of each field, up to four.
#[derive(Clone, Copy)]
pub struct Weights<const W0: i32, const W1: i32, const W2: i32, const W3: i32>;

/// For each byte of the two pairs, its field and its weight.
type Pairs = [(usize, i32); 4];

pub(crate) trait Paired {
    const PAIRS: Option<Pairs>;
    const TERMS: Pairs = match Self::PAIRS {
        Some(pairs) => pairs,
        None => [(0, 0); 4],
    };
}

impl<const W0: i32, const W1: i32, const W2: i32, const W3: i32> Paired for Weights<W0, W1, W2, W3> {
    const PAIRS: Option<Pairs> = paired([W0, W1, W2, W3]);
}

/// Whether the weights are `i8`s whose sum over any two bytes is an `i16`.
const fn fits(a: i32, b: i32) -> bool {
    a as i8 as i32 == a && b as i8 as i32 == b && (a + b).abs() <= 128
}

/// With three fields, one can be in both pairs, and have up to twice the weight.
const fn paired(weights: [i32; 4]) -> Option<Pairs> {
    if fits(weights[0], weights[1]) && fits(weights[2], weights[3]) {
        return Some([(0, weights[0]), (1, weights[1]), (2, weights[2]), (3, weights[3])]);
    }
    let first = if weights[3] == 0 { 0 } else { 1 };
    let mut turn = 0;
    while turn < 3 && weights[(first + 3) % 4] == 0 {
        let (a, shared, c) = (first + turn, first + (turn + 1) % 3, first + (turn + 2) % 3);
        let mut share = -128;
        while share < 128 {
            let rest = weights[shared].saturating_sub(share);
            if fits(weights[a], share) && fits(rest, weights[c]) {
                return Some([(a, weights[a]), (shared, share), (shared, rest), (c, weights[c])]);
            }
            share += 1;
        }
        turn += 1;
    }
    None
}

/// A block holds four records in one of these orders.
mod order {
    /// Each record's two pairs side by side.
    pub const RECORDS: u8 = 0;
    /// The first pairs of all four, and then their second pairs.
    pub const FIRST_PAIRS: u8 = 1;
    pub const SECOND_PAIRS: u8 = 2;

    /// The record and the term that byte `k` belongs to.
    pub const fn locate(order: u8, k: usize) -> (usize, usize) {
        match order {
            RECORDS => (k % 16 / 4, k % 4),
            _ => (k % 8 / 2, ((k % 16 / 8) ^ (order == SECOND_PAIRS) as usize) * 2 + k % 2),
        }
    }
}

inlined! {
    /// For each block, 16 bytes that hold the four records from `first`, `first + apart` and so on, and how far into
    /// those bytes they start.
    fn blocks<C: Backend, E: Lane, const S: usize, const N: usize>(
        b: C,
        records: &[[E; S]; N],
        first: usize,
        apart: usize,
    ) -> (C::Reg, C::Reg) {
        if const { C::BYTES > 16 } {
            let low = blocks(b.half(), records, first, apart);
            let high = blocks(b.half(), records, first + C::BYTES / 32 * apart, apart);
            // SAFETY: registers are plain bytes.
            return unsafe { (reinterpret([low.0, high.0]), reinterpret([low.1, high.1])) };
        }
        let start = (first * S).min(size_of_val(records).checked_sub(16).expect("the records fill a block"));
        // SAFETY: the 16 bytes are inside the records, which are lanes throughout.
        let bytes = unsafe { (*(records.as_ptr().cast::<u8>().add(start) as *const Unaligned<C::Reg>)).0 };
        (bytes, b.splat((first * S - start) as u8))
    }

    /// The sums of the pairs of those records, as `i16`s.
    fn pair_sums<C: Backend, W: Paired, const ORDER: u8, E: Lane, const S: usize, const N: usize>(
        b: C,
        records: &[[E; S]; N],
        first: usize,
        apart: usize,
    ) -> C::Reg {
        let places = b.constant(bytes!(<_> |k| order::locate(ORDER, k).0 * S + W::TERMS[order::locate(ORDER, k).1].0 % S));
        let weights = b.constant(bytes!(<_> |k| W::TERMS[order::locate(ORDER, k).1].1));
        let (mixed, offsets) = blocks(b, records, first, apart);
        b.mul_add_byte_pairs(b.shuffle_blocks(mixed, b.add::<u8>(places, offsets)), weights)
    }

    /// The sums of `PAIRS` pairs, from pair `FIRST` on, of each record from `first` on, as `i16`s.
    ///
    /// # Safety
    /// The records must fill a register.
    unsafe fn picked_pair_sums<C: Backend, W: Paired, const FIRST: usize, const PAIRS: usize, E: Lane, const S: usize, const N: usize>(
        b: C,
        icl: Icl,
        records: &[[E; S]; N],
        first: usize,
    ) -> C::Reg {
        let places = b.constant(bytes!(<_> |k| k / (2 * PAIRS) * S + W::TERMS[2 * FIRST + k % (2 * PAIRS)].0 % S));
        let weights = b.constant(bytes!(<_> |k| W::TERMS[2 * FIRST + k % (2 * PAIRS)].1));
        // SAFETY: the caller's promise, and the records are lanes throughout.
        b.mul_add_byte_pairs(unsafe { pick_bytes(b, icl, records, (first * S, C::BYTES / (2 * PAIRS) * S), places) }, weights)
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    /// Whether `weighted_sums` works for these records, and is the quicker way.
    pub(crate) const fn weighs<W: Paired, E: Lane, const S: usize>() -> bool {
        let types = E::KIND == kind::U8 && !T::FLOAT && matches!(T::BYTES, 2 | 4);
        B::BYTE_PAIRS && types && W::PAIRS.is_some() && matches!(S, 3 | 4) && N * S >= 16 && N.is_power_of_two()
    }

    inlined! {
        pub(crate) fn weighted_sums<W: Paired, E: Lane, const S: usize>(backend: B, records: &[[E; S]; N]) -> Self {
            fitted!(backend, N * T::BYTES, |b| Self::weighted_sums_on::<_, W, E, S>(backend, b, records))
        }

        fn weighted_sums_on<C: Backend, W: Paired, E: Lane, const S: usize>(
            backend: B,
            b: C,
            records: &[[E; S]; N],
        ) -> Self {
            if const { C::MAY_BE_ICL && C::BYTES == 64 && size_of::<[[E; S]; N]>() >= 64 }
                && let Some(icl) = b.icl()
            {
                // SAFETY: the records fill a register.
                return assemble!(backend, C, T, long |r| unsafe {
                    let first = r * C::BYTES / T::BYTES;
                    if const { T::BYTES == 4 } {
                        b.mul_add_pairs(picked_pair_sums::<C, W, 0, 2, E, S, N>(b, icl, records, first), b.splat(1i16))
                    } else {
                        let low = picked_pair_sums::<C, W, 0, 1, E, S, N>(b, icl, records, first);
                        b.add::<u16>(low, picked_pair_sums::<C, W, 1, 1, E, S, N>(b, icl, records, first))
                    }
                });
            }
            assemble!(backend, C, T, long |r| {
                let first = r * C::BYTES / T::BYTES;
                if const { T::BYTES == 4 } {
                    b.mul_add_pairs(pair_sums::<C, W, { order::RECORDS }, E, S, N>(b, records, first, 4), b.splat(1i16))
                } else {
                    let low = pair_sums::<C, W, { order::FIRST_PAIRS }, E, S, N>(b, records, first, 8);
                    let high = pair_sums::<C, W, { order::SECOND_PAIRS }, E, S, N>(b, records, first + 4, 8);
                    let low_halves = b.constant(bytes!(|k| if k % 16 < 8 { 0xFF } else { 0 }));
                    let swapped = b.select::<u32>(low_halves, high, low);
                    let second_pairs = b.shuffle_blocks(swapped, b.constant(bytes!(|k| (k % 16) ^ 8)));
                    b.add::<u16>(b.select::<u32>(low_halves, low, high), second_pairs)
                }
            })
        }
    }
}
