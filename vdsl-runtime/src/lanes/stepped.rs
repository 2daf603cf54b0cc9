//! Accesses whose indices lie evenly apart, though only run time can tell how far. Lane `k` has the index
//! `first + k * stride`, in arithmetic that wraps.

use super::active::Active;
use super::sequence::{element, element_mut};
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::{Vector, chosen_lanes};

/// Whether the first and the last of `N` indices are below `len`, with the rest between them.
#[inline(always)]
pub(super) fn are_inside<const N: usize>(len: usize, first: usize, stride: usize) -> bool {
    // All but the last comparison is the same in every step.
    let span = (stride as isize).unsigned_abs().saturating_mul(N - 1);
    first.wrapping_sub(if (stride as isize) < 0 { span } else { 0 }) < len.saturating_sub(span)
}

#[inline(always)]
pub(super) fn index(first: usize, stride: usize, lane: usize) -> usize {
    first.wrapping_add(lane.wrapping_mul(stride))
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        pub fn load_stepped<E: Lane, T: Lane>(&mut self, source: &[E], first: usize, stride: usize, active: impl Active<B, N>) -> Option<Vector<B, T, N>> {
            let mut lanes = [E::default(); N];
            if are_inside::<N>(source.len(), first, stride) {
                // SAFETY: all the indices are in bounds.
                each_lane!(k => lanes[k] = unsafe { *source.as_ptr().add(first).offset(k as isize * stride as isize) });
                return Some(Vector::load(self.backend, &lanes).retype());
            }
            let Some(()) = self.check_stepped(source, first, stride, active) else { return None };
            Some(Vector::load(self.backend, &load_each::<E, N>(source, first, stride)).retype())
        }

        /// Gives up the step if an active lane is out of bounds.
        pub fn check_stepped<E>(&mut self, slice: &[E], first: usize, stride: usize, active: impl Active<B, N>) -> Option<()> {
            if are_inside::<N>(slice.len(), first, stride) {
                return Some(());
            }
            cold();
            self.stop_in(lanes_outside(N, slice.len(), first, stride), active)
        }

        /// Stores in lane order, after `check_stepped`.
        pub fn store_stepped<E: Lane, T: Lane, A: Active<B, N>>(&self, target: &mut [E], first: usize, stride: usize, lanes: Vector<B, T, N>, active: A) {
            // LLVM would keep a pointer for each lane, in memory, and move them all in every step.
            let (lanes, first) = (lanes.retype::<E>(), crate::hidden(first as u64) as usize);
            if const { !Kind::CAREFUL } && active.is_all() && are_inside::<N>(target.len(), first, stride) {
                let (lanes, mut place) = (lanes.to_array(), target.as_mut_ptr().wrapping_add(first));
                return each_lane!(k => {
                    // SAFETY: all the indices are in bounds.
                    unsafe { place.write(lanes[k]) };
                    place = place.wrapping_add(stride);
                });
            }
            let mut copy = [E::default(); N];
            lanes.store(&mut copy);
            for k in chosen_lanes::<N>(active.bits()) {
                if let Some(element) = element_mut(target, index(first, stride, k)) {
                    *element = copy[k];
                }
            }
        }
    }
}

#[inline(never)]
fn lanes_outside(lanes: usize, len: usize, first: usize, stride: usize) -> u64 {
    (0..lanes).fold(0, |bits, k| bits | u64::from(index(first, stride, k) >= len) << (k % 64))
}

/// For the edges of the slice.
#[inline(never)]
fn load_each<E: Lane, const N: usize>(source: &[E], first: usize, stride: usize) -> [E; N] {
    core::array::from_fn(|k| element(source, index(first, stride, k)).copied().unwrap_or_default())
}
