//! The operands: every pair of 8-bit values, and for wider types every pair of edge values and seeded random ones.

use crate::support::raw::Raw;
use crate::support::{Random, emulated};
use vdsl::__private::Lane;

/// Three operands for each lane, and one that all lanes share.
pub struct Batch<T> {
    pub lanes: [Vec<T>; 3],
    pub shared: T,
}

pub fn batches<T: Lane>() -> Vec<Batch<T>> {
    let mut random = Random(T::of(-1).to_raw());
    let edges = edges::<T>();
    // Lengths are multiples of 64, so that every edge reaches the widest vectors.
    let edge = |k: usize| edges[k % edges.len()];
    let len = edges.len().next_multiple_of(64);
    let mut batches: Vec<Batch<T>> = (0..edges.len())
        .map(|shift| Batch {
            lanes: [
                (0..len).map(edge).collect(),
                (0..len).map(|k| edge(k + shift)).collect(),
                (0..len).map(|_| edge(random.bits() as usize)).collect(),
            ],
            shared: edge(shift),
        })
        .collect();
    for round in 0..if T::BYTES == 1 { 32 } else { 96 } {
        let mut lanes = [(); 3].map(|()| (0..64).map(|_| any(&mut random, round)).collect::<Vec<T>>());
        if T::is_float() && round % 2 == 1 {
            // An addend that cancels the rounded product leaves only what a fused multiply-add keeps.
            lanes[2] = (0..64).map(|k| lanes[0][k].lane_mul(lanes[1][k]).lane_neg()).collect();
        }
        batches.push(Batch { lanes, shared: any(&mut random, round) });
    }
    batches.into_iter().step_by(if emulated() { 7 } else { 1 }).collect()
}

fn any<T: Lane>(random: &mut Random, round: usize) -> T {
    let (bits, shift) = (random.bits(), random.bits() % T::WIDTH as u64);
    match round % 3 {
        0 => T::from_raw(bits),
        _ if !T::is_float() => T::from_raw((bits as i64 >> (64 - T::WIDTH as u64 + shift)) as u64),
        1 => T::of((bits as i64 >> (random.bits() % 64)) as f64 / 4.0),
        _ => T::of(bits as i64 as f64 / 2f64.powi(61)),
    }
}

fn edges<T: Lane>() -> Vec<T> {
    if std::any::type_name::<T>() == "bool" {
        return vec![T::from_raw(0), T::from_raw(1)];
    }
    if T::BYTES == 1 {
        return (0..256).map(T::from_raw).collect();
    }
    let mut positive: Vec<T> = Vec::new();
    if T::is_float() {
        let whole = [7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64].map(|power| 2f64.powi(power));
        let limits = [f32::MIN_POSITIVE as f64, f32::MAX as f64, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY];
        for value in [0.5, 1.0].into_iter().chain(whole).chain(limits).map(T::of) {
            positive.extend([value, T::from_raw(value.to_raw().saturating_sub(1))]);
        }
        positive.extend([0.0, 1.5, 2.5, 3.0, 127.5, 255.5, 8388607.5, f64::NAN].map(T::of));
        // The least subnormal, and a signalling NaN.
        positive.extend([1, T::of(f64::INFINITY).to_raw() + 1].map(T::from_raw));
    } else {
        positive.extend([0, 1, 2, 3, 7, 10, 641].map(T::from_raw));
        for power in [4, 7, 8, 15, 16, 24, 31, 32, 53, 63].into_iter().filter(|&power| power < T::WIDTH) {
            positive.extend([(1 << power) - 1, 1 << power, (1 << power) + 1].map(T::from_raw));
        }
        // Just above a tie between two `f32`s, by a bit that `f64` drops.
        positive.extend([1 << 60 | 1 << 36 | 1, 1 << 63 | 1 << 39 | 1].map(T::from_raw));
    }
    positive.into_iter().flat_map(|value| [value, value.lane_neg()]).collect()
}
