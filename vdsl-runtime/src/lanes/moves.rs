//! The loads and stores of values that may be tuples, arrays or structs. One that turns out to be a number takes the
//! same path as if the macro had known.

use super::active::Active;
use super::contiguous::{Contiguous, Slice};
use super::edit::Edit;
use super::indexed::{Indices, of_lane};
use super::parts::Snapshot;
use super::records::Records;
use super::sequence::{element_at, element_mut};
use super::step::{RunKind, Step};
use super::varying::Lanes;
use super::way::{AsLeaf, At, Itself, Way};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Extent, Mask};

impl<E, R: Slice<Item = E>> Contiguous<R> {
    inlined! {
        /// See [`Type::leaves`].
        pub fn leaves<'a, T: Lanes<Scalar = E>>(&'a self, ty: Type<T>) -> Contiguous<&'a [T::Leaf]> where E: 'a {
            Contiguous(ty.leaves(&self.0))
        }

        pub fn load_whole<B: Backend, T: Lanes<Scalar = E>, const N: usize, Kind: RunKind>(&self, step: &Step<B, N, Kind>, ty: Type<T>) -> T::Varying<B, N> {
            if const { !Kind::CAREFUL } {
                T::load(step.backend, self.whole(step))
            } else if const { T::IS_LANE } {
                super::present(ty.of_leaf(Some(self.leaves(ty).load(step))))
            } else {
                T::gather(step.backend, step.lanes(), |k| T::read(element_at(&self.0, step.iteration().wrapping_add(k))?))
            }
        }
    }
}

impl<E> Contiguous<&mut [E]> {
    inlined! {
        pub fn store_whole<B: Backend, T: Lanes<Scalar = E>, const N: usize, Kind: RunKind>(&mut self, step: &Step<B, N, Kind>, ty: Type<T>, values: T::Varying<B, N>, active: impl Active<B, N>) {
            if const { T::IS_LANE } {
                Contiguous(ty.leaves_mut(self.0)).store(step, ty.leaf(values), active);
            } else if const { !Kind::CAREFUL } {
                T::store(step.backend, values, self.whole_mut(step), active);
            } else {
                T::for_each(step.backend, values, active, |k, value| self.0[step.iteration() + k] = value);
            }
        }

        /// As `store_whole`, to elements that the step has loaded as `old`.
        pub fn update_whole<B: Backend, T: Lanes<Scalar = E>, const N: usize, Kind: RunKind>(&mut self, step: &Step<B, N, Kind>, ty: Type<T>, values: T::Varying<B, N>, old: T::Varying<B, N>, active: impl Active<B, N>) {
            if const { T::IS_LANE || Kind::CAREFUL } { self.store_whole(step, ty, values, active) } else { T::update(step.backend, values, old, self.whole_mut(step), active) }
        }
    }
}

impl<E, const N: usize, const S: usize, const BACK: bool> Records<&[E], N, S, BACK> {
    inlined! {
        pub fn load_whole<B: Backend, T: Lanes<Scalar = E>, Kind: RunKind>(&self, step: &mut Step<B, N, Kind>, ty: Type<T>, offset: usize, active: impl Active<B, N>) -> Option<T::Varying<B, N>> {
            if const { T::IS_LANE } {
                let leaves = Records::<_, N, S, BACK> { slice: ty.leaves(self.slice), start: self.start, whole: self.whole };
                return ty.of_leaf(leaves.load(step, offset, active));
            }
            if const { S == 1 && !BACK && !T::IS_SERIAL } && let (Ok(records), 0) = (self.all(), offset) {
                return Some(T::load(step.backend, records.as_flattened().first_chunk()?));
            }
            self.gather_whole(step, ty, offset, &Itself, &[], active)
        }

        #[allow(clippy::too_many_arguments, reason = "it is `load_part` with a witness")]
        pub fn load_whole_part<B: Backend, T: Lanes, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            ty: Type<T>,
            offset: usize,
            part: &impl Way<E, Target = T::Scalar>,
            inner: &[usize],
            snapshot: &Snapshot<E, N>,
            active: impl Active<B, N>,
        ) -> Option<T::Varying<B, N>> {
            if const { T::IS_LANE } {
                return ty.of_leaf(self.load_part(step, offset, &AsLeaf(ty, part), inner, snapshot, active));
            }
            self.gather_whole(step, ty, offset, part, inner, active)
        }

        fn gather_whole<B: Backend, T: Lanes, Kind: RunKind>(&self, step: &mut Step<B, N, Kind>, _: Type<T>, offset: usize, part: &impl Way<E, Target = T::Scalar>, inner: &[usize], active: impl Active<B, N>) -> Option<T::Varying<B, N>> {
            let Some(()) = self.check_part(step, offset, part, inner, active) else { return None };
            Some(T::gather(step.backend, active, #[inline(always)] |k| part.get(self.element(k, offset)?, inner).and_then(T::read)))
        }
    }
}

impl<B: Backend, U: Lane, E, const N: usize, const S: usize, const BACK: bool> Edit<'_, B, U, E, N, S, BACK> {
    inlined! {
        pub fn store_whole<T: Lanes<Scalar = E>, Kind: RunKind>(&mut self, step: &Step<B, N, Kind>, ty: Type<T>, offset: usize, values: T::Varying<B, N>, active: impl Active<B, N>) {
            if const { T::IS_LANE } {
                let Records { ref mut slice, start, whole } = self.records;
                let stored = Records::<_, N, S, BACK> { slice: ty.leaves_mut(slice), start, whole }.store(step, offset, ty.leaf(values), active);
                return self.note::<T::Leaf, _>(stored, ty.leaf(values));
            }
            self.fields = None;
            if const { S == 1 && !BACK } && offset == 0 && let Ok(records) = self.records.all() && let Some(target) = records.as_flattened_mut().first_chunk_mut() {
                return T::store(step.backend, values, target, active);
            }
            self.store_whole_part(step, ty, offset, &Itself, &[], values, active);
        }

        #[allow(clippy::too_many_arguments, reason = "it is `store_part` with a witness")]
        pub fn store_whole_part<T: Lanes, Kind: RunKind>(
            &mut self,
            step: &Step<B, N, Kind>,
            ty: Type<T>,
            offset: usize,
            part: &impl Way<E, Target = T::Scalar>,
            inner: &[usize],
            values: T::Varying<B, N>,
            active: impl Active<B, N>,
        ) {
            if const { T::IS_LANE } {
                return self.store_part(step, offset, &AsLeaf(ty, part), inner, ty.leaf(values), active);
            }
            self.fields = None;
            T::for_each(step.backend, values, active, #[inline(always)] |k, value| {
                if let Some(element) = self.records.element_mut(k, offset) && let Some(target) = part.get_mut(element, inner) {
                    target.write(value);
                }
            });
        }
    }
}

impl<B: Backend, I: Lane, const N: usize> Indices<B, I, N> {
    inlined! {
        pub fn gather_whole<T: Lanes, X: Extent, Kind: RunKind>(self, step: &mut Step<B, N, Kind>, ty: Type<T>, table: &[T::Scalar], extent: Type<X>, active: impl Active<B, N>) -> Option<T::Varying<B, N>> {
            if const { T::IS_LANE } {
                return ty.of_leaf(self.gather(step, ty.leaves(table), extent, active));
            }
            let Some(indices) = self.0.within(table.len()) else {
                // Only an empty table fails in lanes that are not active.
                let Some(()) = self.check(step, table.len(), active) else { return None };
                return Some(T::zero(step.backend));
            };
            Some(T::gather_from(step.backend, table, indices, active))
        }

        pub fn gather_whole_part<T: Lanes, E, const K: usize, Kind: RunKind>(self, step: &mut Step<B, N, Kind>, ty: Type<T>, table: &[E], part: &impl Way<E, Target = T::Scalar>, inner: [[usize; N]; K], active: impl Active<B, N>) -> Option<T::Varying<B, N>> {
            if const { T::IS_LANE } {
                return ty.of_leaf(self.gather_part(step, table, &AsLeaf(ty, part), inner, active));
            }
            let Some(()) = self.check_part(step, table, part, inner, active) else { return None };
            let indices = self.to_usizes();
            Some(T::gather(step.backend, active, #[inline(always)] |k| part.of(table, indices[k], &of_lane(&inner, k)).and_then(T::read)))
        }

        pub fn scatter_whole<T: Lanes>(self, ty: Type<T>, target: &mut [T::Scalar], values: T::Varying<B, N>, active: impl Active<B, N>) {
            if const { T::IS_LANE } {
                return self.scatter(ty.leaves_mut(target), ty.leaf(values), active);
            }
            self.scatter_whole_part(ty, target, &Itself, [], values, active);
        }

        pub fn scatter_whole_part<T: Lanes, E, const K: usize>(self, _: Type<T>, target: &mut [E], part: &impl Way<E, Target = T::Scalar>, inner: [[usize; N]; K], values: T::Varying<B, N>, active: impl Active<B, N>) {
            let indices = self.to_usizes();
            T::for_each(self.0.backend(), values, active, #[inline(always)] |k, value| {
                if let Some(element) = element_mut(target, indices[k]) && let Some(target) = part.get_mut(element, &of_lane(&inner, k)) {
                    target.write(value);
                }
            });
        }
    }
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        pub fn load_one_whole<T: Lanes>(&mut self, ty: Type<T>, element: Option<At<T::Scalar>>, active: impl Active<B, N>) -> Option<T::Varying<B, N>> {
            if element.is_none() && active.any() {
                return self.stop(active);
            }
            Some(ty.spread(self.backend, &element.and_then(T::read)))
        }

        /// As `Vector::compress_at`.
        pub fn compress_whole<T: Lanes, M: Lane>(&self, ty: Type<T>, values: T::Varying<B, N>, target: &mut [T::Scalar], mut cursor: usize, mask: Mask<B, M, N>) {
            if const { T::IS_LANE } {
                return ty.leaf(values).compress_at(ty.leaves_mut(target), cursor, mask);
            }
            T::for_each(self.backend, values, mask, #[inline(always)] |_, value| {
                target[cursor] = value;
                cursor += 1;
            });
        }

        /// As `Vector::push_to`.
        #[cfg(feature = "alloc")]
        pub fn push_whole<T: Lanes, M: Lane>(&self, ty: Type<T>, values: T::Varying<B, N>, vec: &mut alloc::vec::Vec<T::Scalar>, mask: Mask<B, M, N>) {
            if const { T::IS_LANE } {
                // SAFETY: the two element types are one.
                return ty.leaf(values).push_to::<T::Leaf, M>(unsafe { &mut *core::ptr::from_mut(vec).cast() }, mask);
            }
            if const { !T::IS_SERIAL } && mask.all() {
                let all = super::numbers::to_array::<B, T::Numbers, N>(self.backend, T::open(self.backend, values));
                // SAFETY: what is held as vectors is its `Numbers`, or a `MaybeUninit` of them, and has no destructor.
                if super::compress::push_within_capacity::<T::Scalar, N>(vec, unsafe { core::mem::transmute_copy(&all) }) {
                    return;
                }
            }
            T::for_each(self.backend, values, mask, #[inline(always)] |_, value| vec.push(value));
        }
    }
}
