//! Accesses whose index is any value: gathers, scatters and updates.

use super::active::Active;
use super::sequence::element_mut;
use super::step::{RunKind, Step};
use super::way::Way;
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::indexed::Spare;
use crate::vector::{Extent, Mask, Vector, chosen_lanes};

/// An index for each lane, in the narrow type that it had before `as usize`.
#[derive(Clone, Copy)]
pub struct Indices<B, I: Lane, const N: usize>(pub(super) Vector<B, I::LaneAsIndex, N>);

impl<B: Backend, I: Lane, const N: usize> Indices<B, I, N> {
    inlined! {
        /// Lanes that are not active get index 0.
        pub fn new(indices: Vector<B, I, N>, active: impl Active<B, N>) -> Self {
            Self(active.keep(indices.cast()))
        }

        pub fn to_usizes(self) -> [usize; N] {
            self.0.cast::<usize>().to_array()
        }

        /// Gives up the step if an active lane is out of bounds.
        pub fn check<Kind: RunKind>(
            self,
            step: &mut Step<B, N, Kind>,
            len: usize,
            active: impl Active<B, N>,
        ) -> Option<()> {
            step.leave(active.and(self.0.out_of_bounds(len)))
        }

        pub fn gather<E: Lane, T: Lane, X: Extent, Kind: RunKind>(
            self,
            step: &mut Step<B, N, Kind>,
            table: &[E],
            _: Type<X>,
            active: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>> {
            let Some(indices) = self.0.within(table.len()) else {
                // Only an empty table fails in lanes that are not active.
                let Some(()) = self.check(step, table.len(), active) else { return None };
                return Some(Vector::zero(step.backend));
            };
            Some(indices.fetch::<E, X>(table).retype())
        }

        /// Gathers a part of each element. `inner` has the part's own indices, for each lane.
        pub fn gather_part<E, P: Lane, T: Lane, const K: usize, Kind: RunKind>(
            self,
            step: &mut Step<B, N, Kind>,
            table: &[E],
            part: &impl Way<E, Target = P>,
            inner: [[usize; N]; K],
            active: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>> {
            let Some(indices) = self.0.within(table.len()) else {
                let Some(()) = self.check(step, table.len(), active) else { return None };
                return Some(Vector::zero(step.backend));
            };
            let (mut spare, mut lanes, mut missing) = (Spare::new(), [P::default(); N], 0u64);
            let indices = indices.stored(&mut spare);
            each_lane!(k => match part.get(indices.element(table, k), &of_lane(&inner, k)) {
                Some(lane) => lanes[k] = lane.read(),
                None => missing |= 1 << (k % 64),
            });
            let Some(()) = step.stop_in(missing, active) else { return None };
            Some(Vector::load(step.backend, &lanes).retype())
        }

        /// As `check`, for a part of each element.
        pub fn check_part<E, P: ?Sized, const K: usize, Kind: RunKind>(
            self,
            step: &mut Step<B, N, Kind>,
            table: &[E],
            part: &impl Way<E, Target = P>,
            inner: [[usize; N]; K],
            active: impl Active<B, N>,
        ) -> Option<()> {
            let (indices, bits) = (self.0.to_array(), active.bits());
            looped!(k < N => if bits >> (k % 64) & 1 == 1
                && part.of(table, indices[k].lane_cast(), &of_lane(&inner, k)).is_none()
            {
                return step.stop_at(k);
            });
            Some(())
        }

        /// Stores in lane order, after `check`.
        pub fn scatter<E: Lane, T: Lane>(self, target: &mut [E], lanes: Vector<B, T, N>, active: impl Active<B, N>) {
            if let Some(indices) = self.0.within(target.len()) {
                indices.scatter(lanes.retype(), target, active.bits());
            }
        }

        /// Replaces elements with `combine(element, lane)` in lane order, after `check`.
        pub fn update<E: Lane, T: Lane, V: Lane>(
            self,
            target: &mut [E],
            lanes: Vector<B, V, N>,
            active: impl Active<B, N>,
            combine: impl Fn(T, V) -> T,
        ) {
            if let Some(indices) = self.0.within(target.len()) {
                let lanes = lanes.to_array();
                indices.for_each(target, active.bits(), |element, k| *element = combined(*element, lanes[k], &combine));
            }
        }

        /// As `update`, for a part of each element, after `check_part`.
        pub fn update_part<E, P: Lane, T: Lane, V: Lane, const K: usize>(
            self,
            target: &mut [E],
            part: &impl Way<E, Target = P>,
            inner: [[usize; N]; K],
            lanes: Vector<B, V, N>,
            active: impl Active<B, N>,
            combine: impl Fn(T, V) -> T,
        ) {
            let (indices, lanes, bits) =
                (self.0.to_array(), lanes.to_array(), active.bits() & Mask::<B, I, N>::ALL_BITS);
            for k in chosen_lanes::<N>(bits) {
                if let Some(element) = element_mut(target, indices[k].lane_cast())
                    && let Some(lane) = part.get_mut(element, &of_lane(&inner, k))
                {
                    let combined = combined(lane.read(), lanes[k], &combine);
                    lane.write(combined);
                }
            }
        }
    }
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// Makes `K` scatters to one slice in the order in which the iterations would, after their checks.
        pub fn scatter_several<E: Lane, T: Lane, const K: usize>(&self, target: &mut [E], indices: [[usize; N]; K], values: [Vector<B, T, N>; K], active: [u64; K]) {
            let mut lanes = [[E::default(); N]; K];
            unrolled!(k < K => lanes[k] = values[k].retype::<E>().to_array());
            for lane in chosen_lanes::<N>(active.iter().fold(0, |all, bits| all | bits)) {
                unrolled!(k < K => if active[k] >> (lane % 64) & 1 == 1 && let Some(element) = element_mut(target, indices[k][lane]) {
                    *element = lanes[k][lane];
                });
            }
        }
    }
}

#[inline(always)]
pub(super) fn of_lane<const N: usize, const K: usize>(inner: &[[usize; N]; K], lane: usize) -> [usize; K] {
    let mut indices = [0; K];
    looped!(k < K => indices[k] = inner[k][lane]);
    indices
}

#[inline(always)]
fn combined<E: Lane, T: Lane, V>(element: E, operand: V, combine: &impl Fn(T, V) -> T) -> E {
    E::from_raw(combine(T::from_raw(element.to_raw()), operand).to_raw())
}
