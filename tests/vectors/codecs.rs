//! Transposes, sums of groups, the compress that may overwrite, generic shuffles, prefetches and `std::arch` types.

use crate::support::guarded::{Edge, Guarded};
use crate::support::{data, on_each_target, outcome};
use std::array::from_fn;
use vdsl::Element;
use vdsl::prelude::*;

#[vkernel]
fn transposed<T: Element, const N: usize>(rows: [Simd<T, N>; N]) -> [Simd<T, N>; N] {
    Simd::transpose(rows)
}

fn transposes<T: Element, const N: usize>(make: fn(u64) -> T) {
    let elements = data(N * N, 1, make);
    let rows: [Simd<T, N>; N] = from_fn(|row| Simd::from_slice(&elements[row * N..]));
    let want = from_fn(|column| rows.map(|row| row[column]).into());
    assert_eq!(Simd::transpose(rows), want);
    on_each_target(|target| assert_eq!(transposed(rows), want, "on {target}"));
}

#[test]
fn square_transposes() {
    transposes::<u8, 1>(|bits| bits as u8);
    transposes::<u8, 16>(|bits| bits as u8);
    transposes::<i8, 33>(|bits| bits as i8);
    transposes::<i16, 8>(|bits| bits as i16);
    transposes::<u16, 5>(|bits| bits as u16);
    transposes::<f32, 3>(|bits| bits as f32);
    transposes::<f32, 8>(|bits| bits as f32);
    transposes::<u32, 16>(|bits| bits as u32);
    transposes::<f64, 4>(|bits| bits as f64);
    transposes::<u64, 2>(|bits| bits);
}

#[vkernel]
fn group_sums(a: &[u8], b: &[u8]) -> ([u64; 1], [u64; 3], [u64; 8]) {
    let (short, odd) = (u8x8::from_slice(a), Simd::<u8, 24>::from_slice(a));
    let distances = u8x64::from_slice(a).sad_eights(u8x64::from_slice(b));
    (short.sum_eights().to_array(), odd.sum_eights().to_array(), distances.to_array())
}

#[test]
fn sums_of_eights() {
    let (a, b) = (data(64, 1, |bits| bits as u8), data(64, 2, |bits| bits as u8));
    let sum = |group: usize, term: &dyn Fn(usize) -> u8| (8 * group..8 * group + 8).map(|k| term(k) as u64).sum();
    let plain = |group| sum(group, &|k| a[k]);
    let want = (from_fn(plain), from_fn(plain), from_fn(|group| sum(group, &|k| a[k].abs_diff(b[k]))));
    on_each_target(|target| assert_eq!(group_sums(&a, &b), want, "on {target}"));
}

#[vkernel]
fn packed<T: Element, const N: usize>(bits: u64, target: &mut [T]) -> usize {
    Simd::<T, N>::iota().compress_overwrite(Mask::from_bitmask(bits), target)
}

fn overwrites<T: Element, const N: usize>() {
    let mut memory = Guarded::new(1 << 12);
    for (room, bits) in data(150, 3, |bits| bits).into_iter().enumerate() {
        let want: Vec<T> = (0..N).filter(|k| bits >> k & 1 == 1).map(|k| Simd::<T, N>::iota()[k]).collect();
        on_each_target(|target| {
            let out = memory.place(&vec![T::MAX; room], Edge::End);
            if room < want.len() {
                return assert!(outcome(|| packed::<T, N>(bits, out)).contains("out of range"), "on {target}");
            }
            let count = packed::<T, N>(bits, out);
            assert_eq!(out[..count], want, "on {target}");
        });
    }
}

#[test]
fn a_compress_that_overwrites_stays_inside_its_slice() {
    overwrites::<u8, 64>();
    overwrites::<i16, 11>();
    overwrites::<f32, 16>();
    overwrites::<u64, 3>();
}

const fn backwards<const N: usize>(first: usize) -> [usize; N] {
    let (mut indices, mut k) = ([0; N], 0);
    while k < N {
        (indices[k], k) = (first - k, k + 1);
    }
    indices
}

struct Window<const START: usize>;

impl<const START: usize> Window<START> {
    const INDICES: [usize; 2] = [START, 0];

    #[vkernel]
    fn picks<const LANES: usize>(a: Simd<u16, LANES>, b: u16x2) -> (Simd<u16, LANES>, u16x2, u16x3) {
        (shuffle!(a, b, backwards::<LANES>(LANES)), shuffle!(a, Self::INDICES), shuffle!(b, a, const { [START, 0, 1] }))
    }
}

#[test]
fn shuffles_by_generic_indices() {
    on_each_target(|_| {
        let (reversed, pair, triple) = Window::<3>::picks::<5>(Simd::iota(), [10, 11].into());
        assert_eq!((reversed.to_array(), pair.to_array(), triple.to_array()), ([10, 4, 3, 2, 1], [3, 0], [1, 10, 11]));
    });
}

#[test]
fn a_prefetch_takes_any_index() {
    let mut memory = Guarded::new(1 << 12);
    let elements = memory.place(&[7u64; 4], Edge::End);
    [0, 4, 1 << 20, usize::MAX].into_iter().for_each(|index| vdsl::prefetch(elements, index));
    assert_eq!(elements, [7; 4]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn std_arch_types_keep_the_order_of_lanes() {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 has SSE2.
    let (zipped, first) = unsafe {
        (_mm_unpacklo_epi32(i32x4::iota().into(), _mm_set1_epi32(9)), _mm_cvtsd_f64(f64x2::from([1.5, 2.5]).into()))
    };
    assert_eq!((i32x4::from(zipped).to_array(), first), ([0, 9, 1, 9], 1.5));
    assert_eq!(u8x64::from(__m512i::from(u8x64::iota())), u8x64::iota());
}

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
#[test]
fn std_arch_types_keep_the_order_of_lanes() {
    use std::arch::aarch64::*;
    // SAFETY: the tests are built with NEON.
    let zipped = unsafe { vzip1q_s32(i32x4::iota().into(), vdupq_n_s32(9)) };
    assert_eq!(i32x4::from(zipped).to_array(), [0, 9, 1, 9]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_kernel_keeps_its_own_target_feature() {
    #[forbid(unsafe_code, unused)]
    #[vkernel]
    #[target_feature(enable = "sse4.2")]
    fn checksum(words: &[u32], (scale, _): (u32x4, u8)) -> (u32, Target) {
        let mut sum = 0;
        for chunk in words.chunks(4) {
            sum = std::arch::x86_64::_mm_crc32_u32(sum, (u32x4::load_or_default(chunk) * scale).reduce_sum());
        }
        (sum, Target::current())
    }

    if !is_x86_feature_detected!("sse4.2") {
        return crate::support::not_run("a kernel's own target feature", "this CPU lacks SSE4.2");
    }
    // SAFETY: the CPU has SSE4.2.
    on_each_target(|target| unsafe {
        let want = [12, 2].into_iter().fold(0, |sum, word| std::arch::x86_64::_mm_crc32_u32(sum, word));
        assert_eq!(checksum(&[0, 1, 2, 3, 1], (Simd::splat(2), 0)), (want, target));
    });
}
