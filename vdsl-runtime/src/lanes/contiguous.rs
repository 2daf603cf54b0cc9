//! The usual access: every iteration takes the next lane of a slice. A run ends where the slice does, so that its steps
//! have no bounds to check.

use super::active::Active;
use super::indexed::Indices;
use super::sequence::Extent;
use super::step::{RunKind, Step};
use super::window::Slice;
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::Vector;

/// The elements that a run goes through.
pub struct Contiguous<R: Slice, const N: usize> {
    /// From the run's first iteration on.
    slice: R,
    /// The lanes of a repeating run's last step, as they were before the steps that overlap it stored to them.
    last: Option<[R::Item; N]>,
}

impl<R: Slice<Item = E>, E: Lane, const N: usize> Contiguous<R, N> {
    inlined! {
        /// `start` is the index in iteration 0.
        pub fn new<B: Backend, Kind: RunKind>(step: &mut Step<B, N, Kind>, slice: R, start: usize) -> Self {
            let slice = slice.skip(start.wrapping_add(step.first()));
            step.limit(slice.get().len());
            Self { slice, last: None }
        }

        /// Is true once every window has limited the run. Testing it before the steps lets LLVM drop it from them.
        pub fn covers<B: Backend, Kind: RunKind>(&self, step: &Step<B, N, Kind>) -> bool {
            step.end() <= self.slice.get().len()
        }

        /// As `covers`, for a slice that the body both loads and stores.
        pub fn covers_in_place<B: Backend, Kind: RunKind>(&mut self, step: &Step<B, N, Kind>) -> bool {
            if Kind::REPEATS {
                if step.reached() != step.first() || !self.covers(step) {
                    return false;
                }
                let Some(last) = self.slice.get()[..step.end()].last_chunk() else { return false };
                self.last = Some(*last);
            }
            self.covers(step)
        }

        /// Where the `N` elements of a step that is not careful start.
        fn whole_step<B: Backend, Kind: RunKind>(&self, step: &Step<B, N, Kind>) -> usize {
            assert!(!Kind::CAREFUL && step.is_inside() && self.covers(step));
            step.position()
        }

        fn whole<B: Backend, Kind: RunKind>(&self, step: &Step<B, N, Kind>) -> &[E; N] {
            // SAFETY: the step lies within the run, and the run within the slice.
            let lanes = unsafe { &*self.slice.get().as_ptr().add(self.whole_step(step)).cast() };
            match &self.last {
                Some(last) if Kind::REPEATS => {
                    std::hint::select_unpredictable(step.position() + N == step.end(), last, lanes)
                }
                _ => lanes,
            }
        }

        /// Lanes that are not active hold anything.
        pub fn load<B: Backend, T: Lane, Kind: RunKind>(&self, step: &Step<B, N, Kind>) -> Vector<B, T, N> {
            if Kind::CAREFUL {
                Vector::load_first(step.backend, self.slice.get().skip(step.position())).retype()
            } else {
                Vector::load(step.backend, self.whole(step)).retype()
            }
        }

        /// Gathers by the indices that `load` gave as `loaded`, which are quicker to read again from where they are.
        pub fn gather_by<B: Backend, I: Lane, V: Lane, T: Lane, X: Extent, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            loaded: Vector<B, I, N>,
            table: &[V],
            extent: Type<X>,
        ) -> Option<Vector<B, T, N>> {
            if const { Kind::ALL_LANES && !B::MASK_REGISTERS && !E::FLOAT && !E::BOOL && E::BYTES > 1 }
                && const { !matches!(X::LEN, Some(..=256)) }
            {
                return match Vector::gather_by(step.backend, self.whole(step), table) {
                    Some(lanes) => Some(lanes.retype()),
                    None => step.stop_at(0),
                };
            }
            Indices::new(loaded, step.lanes()).gather(step, table, extent, step.lanes())
        }
    }
}

impl<E: Lane, const N: usize> Contiguous<&mut [E], N> {
    inlined! {
        pub fn store<B: Backend, T: Lane, A: Active<B, N>, Kind: RunKind>(
            &mut self,
            step: &Step<B, N, Kind>,
            lanes: Vector<B, T, N>,
            active: A,
        ) {
            let lanes = lanes.retype::<E>();
            if Kind::CAREFUL {
                return store_first((&mut *self.slice).skip(step.position()), lanes, active);
            }
            let start = self.whole_step(step);
            // SAFETY: the step lies within the run, and the run within the slice.
            let target = unsafe { &mut *self.slice.as_mut_ptr().add(start).cast() };
            if A::ALL { lanes.store(target) } else { lanes.store_where(target, active.mask::<E>()) }
        }
    }
}

inlined! {
    /// Stores the active lanes that `target` has room for.
    pub(super) fn store_first<B: Backend, E: Lane, A: Active<B, N>, const N: usize>(
        target: &mut [E],
        lanes: Vector<B, E, N>,
        active: A,
    ) {
        if A::LEADING {
            let count = active.count().min(target.len());
            lanes.store_first(&mut target[..count]);
        } else {
            lanes.store_first_where(target, active.mask::<E>());
        }
    }
}
