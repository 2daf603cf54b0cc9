//! Loads and stores touch their own elements and no others.

use crate::support::guarded::{Edge, Guarded};
use crate::support::raw::Raw;
use crate::support::{Random, emulated, on_each_target};
use std::mem::MaybeUninit;
use vdsl::prelude::*;
use vdsl::{Element, Int};

#[derive(Clone, Copy, Debug)]
enum Access {
    Partial,
    Selected,
    /// `from_slice` and `copy_to_slice`, under the mask and the slice's length.
    Masked,
    Compressed,
}

/// Loads `data` with `MAX` for what is left out, and stores 0, 1, 2 and so on over it.
#[vkernel]
fn exchange<T: Element, const N: usize>(access: Access, data: &mut [T], bits: u64) -> Vec<T> {
    let (mask, iota) = (Mask::<T::Signed, N>::from_bitmask(bits), Simd::<T, N>::iota());
    let mut loaded = Simd::<T, N>::splat(T::MAX);
    match access {
        Access::Partial => {
            loaded = Simd::load_or(data, loaded);
            iota.store_partial(data);
        }
        Access::Selected => {
            loaded = Simd::load_select(data, mask, loaded);
            iota.store_select(data, mask);
        }
        Access::Masked => {
            if Mask::first(data.len()) && mask {
                loaded = Simd::from_slice(data);
                iota.copy_to_slice(data);
            }
        }
        Access::Compressed => _ = iota.compress_store(Mask::first(data.len()), data),
    }
    loaded.to_array().to_vec()
}

/// As `exchange`, with the stores that take uninitialised elements.
#[vkernel]
fn written<T: Element, const N: usize>(access: Access, data: &mut [T], bits: u64) -> Vec<T> {
    let (mask, iota) = (Mask::<T::Signed, N>::from_bitmask(bits), Simd::<T, N>::iota());
    let loaded = exchange::<T, N>(access, &mut data.to_vec(), bits);
    // SAFETY: the stores leave every element initialised.
    let room = unsafe { &mut *(data as *mut [T] as *mut [MaybeUninit<T>]) };
    match access {
        Access::Partial => iota.write_partial(room),
        Access::Selected => iota.write_select(room, mask),
        Access::Masked => {
            if Mask::first(room.len()) && mask {
                iota.write_to_slice(room);
            }
        }
        Access::Compressed => {
            let len = room.len().min(N);
            assert_eq!(iota.write_compressed(Mask::first(len), &mut room[..len]), len);
        }
    }
    loaded
}

#[test]
fn uninitialised_elements_are_written() {
    check::<u8>(64, written::<u8, 64>);
    check::<f32>(5, written::<f32, 5>);
    check::<f64>(16, written::<f64, 16>);

    #[vkernel]
    fn odd_then_reversed(v: i32x16) -> Vec<i32> {
        let mut out = Vec::with_capacity(64);
        let count = v.write_compressed(v & 1 == 1, out.spare_capacity_mut());
        v.write_scattered(&mut out.spare_capacity_mut()[count..], v.reverse());
        // SAFETY: the two stores wrote that many.
        unsafe { out.set_len(count + 16) };
        out
    }
    let want: Vec<i32> = (1..16).step_by(2).chain((0..16).rev()).collect();
    on_each_target(|target| assert_eq!(odd_then_reversed(i32x16::iota()), want, "on {target}"));
}

fn check<T: Element>(lanes: usize, kernel: fn(Access, &mut [T], u64) -> Vec<T>) {
    let (mut memory, mut random) = (Guarded::new(4096), Random(1));
    for len in (0..lanes + 2).step_by(if emulated() { 3 } else { 1 }).chain([lanes + 64]) {
        let old: Vec<T> = (0..len).map(|k| T::of(k as u64 % 50 + 70)).collect();
        for access in [Access::Partial, Access::Selected, Access::Masked, Access::Compressed] {
            let bits = if matches!(access, Access::Selected | Access::Masked) { random.bits() } else { u64::MAX };
            let moves = |k: usize| k < lanes.min(len) && bits >> k & 1 == 1;
            let loads = |k| moves(k) && !matches!(access, Access::Compressed);
            let loaded: Vec<T> = (0..lanes).map(|k| if loads(k) { old[k] } else { T::MAX }).collect();
            let stored: Vec<T> = (0..len).map(|k| if moves(k) { T::of(k as u64) } else { old[k] }).collect();
            on_each_target(|target| {
                for edge in [Edge::Start, Edge::End] {
                    let data = memory.place(&old, edge);
                    let got = kernel(access, data, bits);
                    assert_eq!(
                        (&got, &*data),
                        (&loaded, &*stored),
                        "{access:?}, {len} of {lanes}, {bits:#x} on {target}"
                    );
                }
            });
        }
    }
}

#[vkernel]
fn substituted(table: &[u8; 256], half: &[u8; 128], bytes: u8x32) -> [u8x32; 2] {
    [table[bytes], if bytes < 128 { half[bytes] } else { 0 }]
}

#[test]
fn large_tables_of_bytes() {
    let table = std::array::from_fn(|k| (k * 7 + 1) as u8);
    for bytes in (0..8).map(|first| u8x32::iota() * 8 + first) {
        let want = [bytes * 7 + 1, bytes.simd_lt(128).select(bytes * 7 + 1, 0)];
        on_each_target(|_| assert_eq!(substituted(&table, table.first_chunk().unwrap(), bytes), want));
    }
}

#[test]
fn explicit_lengths_stay_inside_the_slice() {
    macro_rules! each {
        ($($T:ty: $($N:literal)*),*) => { $($(check::<$T>($N, exchange::<$T, $N>);)*)* };
    }
    each!(u8: 3 31 64, i16: 1 32, f32: 4 5, f64: 2);
}

#[vkernel]
fn indexed<T: Element, I: Int, const N: usize>(table: &mut [T], indices: &[I]) -> Vec<T> {
    let indices = Simd::<I, N>::from_slice(indices);
    let found = Simd::gather(table, indices);
    Simd::<T, N>::iota().scatter(table, indices);
    found.to_array().to_vec()
}

fn check_indexed<T: Element, I: Int>(lanes: usize, kernel: fn(&mut [T], &[I]) -> Vec<T>) {
    let (mut memory, mut random) = (Guarded::new(4096), Random(2));
    for len in [1, 7, 100] {
        let old: Vec<T> = (0..len).map(|k| T::of(127 - k)).collect();
        let places: Vec<usize> = (0..lanes).map(|_| (random.bits() % len) as usize).collect();
        let indices: Vec<I> = places.iter().map(|&place| I::from_raw(place as u64)).collect();
        let mut stored = old.clone();
        places.iter().enumerate().for_each(|(k, &place)| stored[place] = T::of(k as u64));
        on_each_target(|target| {
            let table = memory.place(&old, Edge::End);
            assert_eq!(
                kernel(table, &indices),
                places.iter().map(|&place| old[place]).collect::<Vec<_>>(),
                "on {target}"
            );
            assert_eq!(table, stored, "on {target}");
        });
    }
}

#[test]
fn gathers_and_scatters_take_any_index_type() {
    macro_rules! each {
        ($(($T:ty, $I:ty, $N:literal))*) => { $(check_indexed::<$T, $I>($N, indexed::<$T, $I, $N>);)* };
    }
    each!((u8, usize, 5)(i16, i8, 31)(f32, i32, 16)(f32, u64, 3)(f64, u16, 8)(i64, i64, 1));
}

struct Tables {
    small: [u16; 5],
    counts: Vec<u32>,
}

#[vkernel]
fn index_syntax(tables: &mut Tables, indices: &u8x4) {
    assert_eq!(tables.small[indices].to_array(), [40, 10, 40, 40]);
    assert_eq!(f32x8::iota()[indices + 1].to_array(), [5.0, 2.0, 5.0, 5.0]);
    tables.counts[indices] += 2;
    tables.counts[indices] *= u32x4::iota() + 1;
    if *indices > 1 {
        tables.small[indices] = u16x4::iota();
        tables.counts[indices - 2] += 1;
    }
}

#[test]
fn a_vector_indexes_arrays_and_repeated_updates_all_count() {
    on_each_target(|_| {
        let mut tables = Tables { small: [0, 10, 20, 30, 40], counts: vec![0; 5] };
        index_syntax(&mut tables, &u8x4::from_array([4, 1, 4, 4]));
        assert_eq!((tables.small, tables.counts), ([0, 10, 20, 30, 3], vec![0, 4, 3, 0, 72]));
    });
}
