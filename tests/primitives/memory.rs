//! Loads, stores, compress, expand, gathers and scatters, on slices that start or end at an unmapped page.

use crate::horizontal::{each, mask};
use crate::table::*;

/// Gives the slice as `$store` leaves it.
macro_rules! after {
    ($slice:ident = $place:expr, $store:expr) => {{
        let $slice = $place;
        $store;
        &*$slice
    }};
}

fn compressed<T: Lane>(case: &Case<T>) -> Vec<T> {
    case.lanes[0].iter().enumerate().filter(|&(k, _)| case.chosen(k)).map(|(_, &lane)| lane).collect()
}

/// The slice after `compress_store`, which leaves it alone if the lanes do not fit.
fn after_compress<T: Lane>(case: &Case<T>) -> Vec<T> {
    let packed = compressed(case);
    case.slice.get(packed.len()..).map_or(case.slice.to_vec(), |rest| [&packed, rest].concat())
}

/// The chosen lanes that the slice is long enough to fill.
fn expanded_bits<T: Lane>(case: &Case<T>) -> u64 {
    (0..case.lanes[0].len()).filter(|&k| case.chosen(k)).take(case.slice.len()).map(|k| 1 << k).sum()
}

fn expanded<T: Lane>(case: &Case<T>) -> Vec<T> {
    let bits = expanded_bits(case);
    let rank = |k: usize| (bits & ((1 << k) - 1)).count_ones() as usize;
    each(case.lanes[0], |k| if bits >> k & 1 == 1 { case.slice[rank(k)] } else { T::default() })
}

table! {
    whole contiguous for [u8(3 32 35 64), bool(19), i16(3 16 35 64), f32(3 8 19 32), u64(1 4 11 16)]
    |a, b, c, case, memory| {
        Vector::<B, T, N>::load(a.backend(), memory.place(case.lanes[1], case.edge).first_chunk().unwrap()) => b;
        after!(out = memory.place(case.lanes[1], case.edge), a.store(out.first_chunk_mut().unwrap())) => a;
        after!(
            out = memory.place(case.lanes[1], case.edge),
            a.store_where(out.first_chunk_mut().unwrap(), mask(a, case))
        ) => each(a, |k| if case.chosen(k) { a[k] } else { b[k] });

        Vector::<B, T, N>::load_first(a.backend(), memory.place(case.slice, case.edge))
            => each(a, |k| case.slice.get(k).copied().unwrap_or_default());
        after!(out = memory.place(case.slice, case.edge), a.store_first(out))
            => each(case.slice, |k| if k < a.len() { a[k] } else { case.slice[k] });
        after!(out = memory.place(case.slice, case.edge), a.store_first_where(out, mask(a, case)))
            => each(case.slice, |k| if k < a.len() && case.chosen(k) { a[k] } else { case.slice[k] });

        after!(out = memory.place(case.slice, case.edge), a.compress_store(mask(a, case), out)) => after_compress(case);
        [a.compress_store(mask(a, case).resize::<u16>(), memory.place(case.slice, case.edge)).unwrap_or(99)]
            => [Some(compressed(case).len()).filter(|&count| count <= case.slice.len()).unwrap_or(99)];
        Mask::<B, T, N>::from_bits(a.backend(), expanded_bits(case))
            .keep(Vector::expand_load(a.backend(), memory.place(case.slice, case.edge), case.bits)) => expanded(case);
    }
}

/// A table that is never empty, and has at most `bytes`.
fn table<'a, T: Lane>(case: &Case<'a, T>, bytes: usize) -> &'a [T] {
    let table = if case.slice.is_empty() { case.lanes[2] } else { case.slice };
    &table[..table.len().min(bytes / T::BYTES)]
}

fn indices<T: Lane>(case: &Case<T>, bytes: usize) -> Vec<usize> {
    let mut random = crate::support::Random(case.bits ^ case.shared.to_raw());
    case.lanes[0].iter().map(|_| random.bits() as usize % table(case, bytes).len()).collect()
}

fn gathered<T: Lane>(case: &Case<T>, bytes: usize) -> Vec<T> {
    indices(case, bytes).into_iter().map(|index| table(case, bytes)[index]).collect()
}

fn scattered<T: Lane>(case: &Case<T>) -> Vec<T> {
    let mut out = table(case, 999).to_vec();
    for (k, index) in indices(case, 999).into_iter().enumerate().filter(|&(k, _)| case.chosen(k)) {
        out[index] = case.lanes[0][k];
    }
    out
}

fn index_lanes<T: Lane, I: Lane>(case: &Case<T>, bytes: usize) -> Vec<I> {
    indices(case, bytes).into_iter().map(|index| I::from_raw(index as u64)).collect()
}

/// The case's indices as lanes of `$I`, checked against its table of at most `$bytes`.
macro_rules! checked {
    ($a:ident, $case:ident, $I:ty, $bytes:literal) => {
        Vector::<B, $I, N>::load_first($a.backend(), &index_lanes($case, $bytes))
            .within(table($case, $bytes).len())
            .unwrap()
    };
}

table! {
    whole indexed for [u8(3 32 64), i16(3 32), f32(3 8 19), u64(1 4 11)] |a, b, c, case, memory| {
        checked!(a, case, u8, 999).gather(memory.place(table(case, 999), case.edge)) => gathered(case, 999);
        checked!(a, case, i64, 999).gather(memory.place(table(case, 999), case.edge)) => gathered(case, 999);
        checked!(a, case, u8, 64).look_up(memory.place(table(case, 64), case.edge)) => gathered(case, 64);
        checked!(a, case, i64, 64).look_up(memory.place(table(case, 64), case.edge)) => gathered(case, 64);
        after!(out = memory.place(table(case, 999), case.edge), checked!(a, case, u8, 999).scatter(a, out, case.bits))
            => scattered(case);
    }
}

table! {
    lanewise bounds for [u8(32), i8(32), u16(16), i16(16), u32(16), i32(16), u64(8), i64(8)] |a, b, c, case, memory| {
        a.out_of_bounds(case.slice.len()) => ones(a as u64 >= case.slice.len() as u64);
        a.out_of_bounds(case.shared.to_raw() as usize >> 1) => ones(a as u64 >= (case.shared as usize >> 1) as u64);
        a.out_of_bounds(isize::MAX as usize) => ones(a as u64 >= isize::MAX as u64);
    }
}
