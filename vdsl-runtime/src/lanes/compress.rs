//! Compress to a `Vec` or at a cursor, and expand from a cursor.

use super::active::Active;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::{Mask, Vector, chosen_lanes};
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
            } else if Kind::WHOLE {
                // The tail takes the rest, which leaves whole steps with one path and few values.
                return self.stop_at(0);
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

        /// As `check_room`, for up to `K` elements in each lane.
        pub fn check_room_for<E, M: Lane, const K: usize>(&mut self, slice: &[E], cursor: usize, masks: [Mask<B, M, N>; K]) -> Option<()> {
            let room = slice.len().saturating_sub(cursor);
            if room >= K * N {
                return Some(());
            }
            cold();
            let mut bits = [0; K];
            unrolled!(k < K => bits[k] = masks[k].to_bits());
            first_without_room(&bits, room).map_or(Some(()), |lane| self.stop_at(lane))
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
            let mut is_full = true;
            unrolled!(k < K => is_full &= masks[k].all());
            if is_full {
                return vec.extend_from_slice(self.interleaved::<E, T, K>(values).as_flattened());
            }
            self.in_order::<E, T, K>(values, masks, #[inline(always)] |items, mask| items.push_to(vec, mask));
        }

        /// As `push_several`, for stores at a cursor that have room.
        pub fn compress_several<E: Lane, T: Lane, const K: usize>(
            &self,
            target: &mut [E],
            mut cursor: usize,
            values: [Vector<B, T, N>; K],
            masks: [Mask<B, T, N>; K],
        ) {
            self.in_order::<E, T, K>(values, masks, #[inline(always)] |items, mask| {
                items.compress_at(target, cursor, mask);
                cursor = cursor.wrapping_add(mask.count());
            });
        }

        /// Shows all lanes of all the values, `N` at a time, in the order of their iterations.
        fn in_order<E: Lane, T: Lane, const K: usize>(
            &self,
            values: [Vector<B, T, N>; K],
            masks: [Mask<B, T, N>; K],
            mut visit: impl FnMut(Vector<B, E, N>, Mask<B, T::Unsigned, N>),
        ) {
            let mut chosen = [Vector::<B, T::Unsigned, N>::zero(self.backend); K];
            unrolled!(k < K => chosen[k] = masks[k].resize::<T::Unsigned>().to_ones());
            let (items, chosen) = (self.interleaved::<E, T, K>(values), self.interleaved::<T::Unsigned, _, K>(chosen));
            looped!(k < K => {
                let mask = Vector::load(self.backend, &chosen.as_flattened().as_chunks::<N>().0[k]).simd_ne(Vector::zero(self.backend));
                visit(Vector::load(self.backend, &items.as_flattened().as_chunks::<N>().0[k]), mask);
            });
        }

        /// The records that have these fields.
        fn interleaved<E: Lane, T: Lane, const K: usize>(&self, fields: [Vector<B, T, N>; K]) -> [[E; K]; N] {
            let mut records = [[E::default(); K]; N];
            let Some(step) = Step::<B, N, super::step::Whole>::new(self.backend, 0, N, None) else { return records };
            let window = super::Records::<_, N, K, false>::new(records.as_flattened_mut(), super::Stride, 0);
            window.edit(&step, super::Type::<T>::NEW, #[inline(always)] |edit| {
                unrolled!(k < K => edit.store(&step, k, fields[k], step.lanes()));
            });
            records
        }

        /// The lanes of `stored` whose stores at a cursor last, if it moves on after those of `kept`, which are among them.
        /// The next store overwrites any other.
        pub fn lasting<M: Lane>(&self, stored: impl Active<B, N>, kept: impl Active<B, N>) -> Mask<B, M, N> {
            let last = (1u64 << 63).unbounded_shr(stored.bits().leading_zeros());
            Mask::from_bits(self.backend, kept.bits() | last)
        }

        /// As many lanes as these, from the first on.
        pub fn as_many<M: Lane>(&self, lanes: impl Active<B, N>) -> Mask<B, M, N> {
            Mask::first(self.backend, lanes.count())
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
            } else if const { Vector::<B, E, N>::SPARED != 0 } {
                // The last few elements before the slice's end. Around a call, LLVM would keep the loop's values in memory.
                let (lanes, mut bits, mut cursor) = (lanes.to_array(), mask.pinned().to_bits(), cursor);
                while bits != 0 && cursor < target.len() {
                    crate::keep_loop_as_written();
                    target[cursor] = lanes[bits.trailing_zeros() as usize % N];
                    (bits, cursor) = (bits & (bits - 1), cursor + 1);
                }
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

/// Each lane takes an element for each of its bits.
#[inline(never)]
fn first_without_room(bits: &[u64], room: usize) -> Option<usize> {
    (0..64).find(|lane| bits.iter().map(|bits| (bits << (63 - lane)).count_ones() as usize).sum::<usize>() > room)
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
