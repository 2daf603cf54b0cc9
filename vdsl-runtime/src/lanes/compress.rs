//! Compress to a `Vec` or at a cursor, and expand from a cursor.

use super::active::Active;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::{Mask, Vector, chosen_lanes, fold};
#[cfg(feature = "alloc")]
use alloc::vec::Vec;

/// Whether `N` elements and a register after them fit from `cursor` on. LLVM merges the tests of one step.
#[inline(always)]
fn is_far_from_end<B: Backend, E, const N: usize>(slice: &[E], cursor: usize) -> bool {
    cursor < slice.len().saturating_sub(N + B::BYTES / size_of::<E>().max(1))
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// Gives up the step unless there is an element from `cursor` on for each of the lanes.
        pub fn check_room<E>(&mut self, slice: &[E], cursor: usize, lanes: impl Active<B, N>) -> Option<()> {
            if is_far_from_end::<B, E, N>(slice, cursor) {
                return Some(());
            }
            cold();
            let room = slice.len().saturating_sub(cursor);
            if lanes.count_apart() <= room {
                return Some(());
            }
            let mut bits = lanes.bits();
            for _ in 0..if Kind::CAREFUL { room } else { 0 } {
                bits &= bits - 1;
            }
            self.stop_at(bits.trailing_zeros() as usize)
        }

        pub fn expand<E: Lane, T: Lane>(
            &mut self,
            source: &[E],
            cursor: usize,
            lanes: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>> {
            let Some(()) = self.check_room(source, cursor, lanes) else { return None };
            Some(Vector::expand_load(self.backend, &source[cursor.min(source.len())..], lanes.bits()).retype())
        }

        /// Pushes what `build` makes of the number of each of these lanes.
        #[cfg(feature = "alloc")]
        pub fn push_each<E>(&self, vec: &mut Vec<E>, lanes: impl Active<B, N>, build: impl Fn(usize) -> E) {
            if lanes.is_all() { vec.extend((0..N).map(build)) } else { vec.extend(chosen_lanes::<N>(lanes.bits()).map(build)) }
        }

        /// A push that every iteration makes.
        #[cfg(feature = "alloc")]
        pub fn push_always<E: Lane, T: Lane>(&self, values: Vector<B, T, N>, vec: &mut Vec<E>) {
            let (lanes, values) = (self.lanes(), values.retype::<E>().to_array());
            if !(lanes.is_all() && push_within_capacity(vec, values)) {
                if Kind::ALL_LANES {
                    cold();
                }
                push_run(vec, &{ values }[lanes.skipped.min(N)..lanes.len.min(N)]);
            }
        }

        /// Makes `K` pushes to one `Vec`, each for its own lanes, in the order in which the iterations would.
        #[cfg(feature = "alloc")]
        pub fn push_several<E: Lane, T: Lane, const K: usize>(
            &self,
            vec: &mut Vec<E>,
            values: [Vector<B, T, N>; K],
            masks: [Mask<B, T, N>; K],
        ) {
            let (items, mut is_full) = (self.interleaved::<E, T, K>(values), true);
            unrolled!(k < K => is_full &= masks[k].all());
            if is_full {
                return vec.extend_from_slice(items.as_flattened());
            }
            let mut chosen = [Vector::<B, T::Unsigned, N>::zero(self.backend); K];
            unrolled!(k < K => chosen[k] = masks[k].resize::<T::Unsigned>().to_ones());
            let chosen = self.interleaved::<T::Unsigned, _, K>(chosen);
            looped!(k < K => {
                let mask = Vector::load(self.backend, &chosen.as_flattened().as_chunks::<N>().0[k]).simd_ne(Vector::zero(self.backend));
                Vector::load(self.backend, &items.as_flattened().as_chunks::<N>().0[k]).push_to(vec, mask);
            });
        }

        /// The records that have these fields.
        #[cfg(feature = "alloc")]
        fn interleaved<E: Lane, T: Lane, const K: usize>(&self, fields: [Vector<B, T, N>; K]) -> [[E; K]; N] {
            let mut records = [[E::default(); K]; N];
            let Some(step) = Step::<B, N, super::step::Whole>::new(self.backend, 0, N, None) else { return records };
            let window = super::Records::<_, N, K, false>::new(records.as_flattened_mut(), super::Stride, 0);
            window.edit(&step, super::Type::<T>::NEW, #[inline(always)] |edit| {
                unrolled!(k < K => edit.store(&step, k, fields[k], step.lanes()));
            });
            records
        }

        /// The value of a cursor in each lane, before that lane advances it.
        pub fn ranks<T: Lane>(&self, cursor: T, lanes: impl Active<B, N>) -> Vector<B, T, N> {
            let ones = lanes.mask::<T>().to_ones::<T>();
            ones.scan::<fold::Sum>() - ones + Vector::splat(self.backend, cursor)
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// Stores the chosen lanes from `cursor` on, where `check_room` found room. Nothing after them changes.
        pub fn compress_at<E: Lane, M: Lane>(self, target: &mut [E], cursor: usize, mask: Mask<B, M, N>) {
            // Beyond 64 lanes, `count` would be less than what `compress_to` writes.
            assert!(const { N <= 64 });
            let (lanes, count) = (self.retype::<E>(), mask.count());
            if is_far_from_end::<B, E, N>(target, cursor) || {
                cold();
                cursor <= target.len() && count + Vector::<B, E, N>::SPARED <= target.len() - cursor
            } {
                // SAFETY: the exclusive slice has that room from the cursor on.
                unsafe { lanes.compress_exactly_to(mask, target.as_mut_ptr().add(cursor), count) }
            } else if let Some(target) = target.get_mut(cursor..) {
                cold();
                store_each(target, &lanes.to_array(), mask.to_bits());
            }
        }

        /// Pushes the chosen lanes. The `Vec` grows only when they do not fit.
        #[cfg(feature = "alloc")]
        pub fn push_to<E: Lane, M: Lane>(self, vec: &mut Vec<E>, mask: Mask<B, M, N>) {
            let (lanes, len) = (self.retype::<E>(), vec.len());
            if vec.capacity() - len >= N + B::BYTES / E::BYTES {
                // SAFETY: the spare capacity has the room, and `count` valid lanes are written to it.
                unsafe {
                    let count = lanes.compress_to(mask, vec.as_mut_ptr().add(len));
                    vec.set_len(len + count);
                }
            } else {
                cold();
                push_chosen(vec, &lanes.to_array(), mask.to_bits());
            }
        }
    }
}

/// For the last few elements before the end of a slice.
#[inline(never)]
fn store_each<T: Lane, const N: usize>(target: &mut [T], lanes: &[T; N], bits: u64) {
    target.iter_mut().zip(chosen_lanes::<N>(bits)).for_each(|(element, k)| *element = lanes[k]);
}

/// For the last few elements before the end of a `Vec`'s capacity.
#[cfg(feature = "alloc")]
#[inline(never)]
fn push_chosen<T: Lane, const N: usize>(vec: &mut Vec<T>, lanes: &[T; N], bits: u64) {
    vec.extend(chosen_lanes::<N>(bits).map(|k| lanes[k]));
}

#[cfg(feature = "alloc")]
#[inline(never)]
fn push_run<T: Lane>(vec: &mut Vec<T>, lanes: &[T]) {
    vec.extend_from_slice(lanes);
}

/// Whether there was room. The values need no dropping.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(super) fn push_within_capacity<T, const N: usize>(vec: &mut Vec<T>, values: [T; N]) -> bool {
    let len = vec.len();
    let fits = vec.capacity() - len >= N;
    if fits {
        // SAFETY: the spare capacity has the room, and is initialised before the length covers it.
        unsafe {
            vec.as_mut_ptr().add(len).cast::<[T; N]>().write(values);
            vec.set_len(len + N);
        }
    }
    fits
}
