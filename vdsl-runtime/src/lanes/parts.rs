//! Strided accesses to a part of each element: a field of a struct or a tuple, or a lane of an array.
//!
//! The rest of an element may be padding, pointers or atomics, so its bytes reach a register only through the back
//! end's opaque moves.

use super::active::Active;
use super::edit::Stored;
use super::records::{Records, index};
use super::sequence::{element, element_mut};
use super::step::{RunKind, Step};
use super::transposed::copy_opaquely;
use super::way::Way;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::Vector;
use core::mem::MaybeUninit;

/// The bytes of a step's elements, which all loads of their parts share. They are initialised if `taken`.
pub struct Snapshot<E, const N: usize> {
    bytes: MaybeUninit<[E; N]>,
    taken: bool,
}

impl<'a, E, const N: usize, const S: usize, const BACK: bool> Records<&'a [E], N, S, BACK> {
    /// Whether the elements could be few enough lanes to shuffle, and fill whole blocks.
    const SMALL: bool = S == 1 && !BACK && size_of::<E>() <= 32 && (N * size_of::<E>()).is_multiple_of(16);

    inlined! {
        pub fn snapshot<B: Backend, Kind: RunKind>(&self, step: &Step<B, N, Kind>) -> Snapshot<E, N> {
            let mut snapshot = Snapshot { bytes: MaybeUninit::uninit(), taken: false };
            if const { Self::SMALL && B::OPAQUE_MOVES }
                && let Ok(records) = self.all()
            {
                // SAFETY: each record is one element, and together they fill whole blocks.
                unsafe { copy_opaquely(step.backend, records.as_ptr().cast(), snapshot.bytes.as_mut_ptr()) };
                snapshot.taken = true;
            }
            snapshot
        }

        /// As `check`, for a part of the element.
        pub fn check_part<B: Backend, P: ?Sized, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            offset: usize,
            part: &impl Way<E, Target = P>,
            inner: &[usize],
            active: impl Active<B, N>,
        ) -> Option<()> {
            let Some(()) = self.check(step, offset, active) else { return None };
            if const { !Kind::CAREFUL } && self.all().is_err() {
                return Some(());
            }
            // Only an index inside the element can fail, and for an array LLVM sees that it fails in all or none.
            let mut missing = 0u64;
            looped!(k < N => if !inner.is_empty() && let Some(element) = self.element(k, offset) {
                missing |= (part.get(element, inner).is_none() as u64) << (k % 64)
            });
            step.stop_in(missing, active)
        }

        pub(super) fn element(&self, lane: usize, offset: usize) -> Option<&'a E> {
            match self.all() {
                Ok(records) if !BACK => element(&records[lane], offset),
                _ => element(self.slice, index::<S, BACK>(self.start, lane).wrapping_add(offset)),
            }
        }

        /// As `load`, for a part of the element.
        pub fn load_part<B: Backend, P: Lane, T: Lane, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            offset: usize,
            part: &impl Way<E, Target = P>,
            inner: &[usize],
            snapshot: &Snapshot<E, N>,
            active: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>> {
            let b = step.backend;
            if const { !Kind::CAREFUL } && self.all().is_err() {
                let Some(()) = step.leave(active) else { return None };
                return Some(Vector::zero(b));
            }
            if const { Self::SMALL && Vector::<B, P, N>::shuffles::<E>() }
                && offset == 0
                && let (Ok(records), Snapshot { bytes, taken: true }) = (self.all(), snapshot)
            {
                let field = common_field::<E, P, N>(
                    #[inline(always)]
                    |k| (&raw const records[k][0], part.get(&records[k][0], inner).map(|at| at.0)),
                );
                if let Some(field) = field {
                    // SAFETY: the records are lanes throughout, or else the snapshot is taken. `field` is inside one.
                    let lanes = unsafe {
                        if const { B::INTERLEAVES } && part.is_into_lanes() {
                            Vector::<B, P, N>::load_field_in_memory(b, records, field)
                        } else {
                            Vector::load_field(b, if part.is_into_lanes() { core::ptr::from_ref(records).cast() } else { bytes.as_ptr() }, field)
                        }
                    };
                    return Some(lanes.retype());
                }
            }
            let (mut lanes, mut missing) = ([P::default(); N], 0u64);
            each_lane!(k => match self.element(k, offset).and_then(#[inline(always)] |element| part.get(element, inner)) {
                Some(lane) => lanes[k] = lane.read(),
                None => missing |= 1 << (k % 64),
            });
            let Some(()) = step.stop_in(missing, active) else { return None };
            Some(Vector::load(b, &lanes).retype())
        }
    }
}

impl<E, const N: usize, const S: usize, const BACK: bool> Records<&mut [E], N, S, BACK> {
    inlined! {
        pub(super) fn element_mut(&mut self, lane: usize, offset: usize) -> Option<&mut E> {
            element_mut(self.slice, index::<S, BACK>(self.start, lane).wrapping_add(offset))
        }

        /// As `store`, for a part of the element.
        pub(super) fn store_part<B: Backend, P: Lane, T: Lane, A: Active<B, N>, Kind: RunKind>(
            &mut self,
            _: &Step<B, N, Kind>,
            offset: usize,
            part: &impl Way<E, Target = P>,
            inner: &[usize],
            lanes: Vector<B, T, N>,
            active: A,
        ) -> Stored {
            let lanes = lanes.retype::<P>();
            if const { S == 1 && !BACK && Vector::<B, P, N>::shuffles::<[E; S]>() }
                && (B::OPAQUE_MOVES || part.is_into_lanes())
                && offset == 0
                && let Ok(records) = self.all()
            {
                let field = common_field::<E, P, N>(
                    #[inline(always)]
                    |k| {
                        (
                            &raw const records[k][0],
                            part.get_mut(&mut records[k][0], inner).map(|at| at.0.cast_const()),
                        )
                    },
                );
                if let Some(field) = field {
                    let mask = if A::ALL { None } else { Some(active.mask()) };
                    let opaque = const { B::OPAQUE_MOVES } && !part.is_into_lanes();
                    // SAFETY: an exclusive `P` was just seen at that place in every record.
                    unsafe { lanes.store_field(records, field, mask, opaque) };
                    return if A::ALL { Stored::Field(field) } else { Stored::Otherwise };
                }
            }
            let lanes = lanes.to_array();
            each_active_lane!(k in active: A => {
                let element = match self.all() {
                    Ok(records) if !BACK => element_mut(&mut records[k], offset),
                    _ if const { Kind::CAREFUL || BACK } => self.element_mut(k, offset),
                    // `check_part` let the step go on, so no lane is active.
                    _ => return Stored::Otherwise,
                };
                if let Some(element) = element && let Some(lane) = part.get_mut(element, inner) {
                    lane.write(lanes[k]);
                }
            });
            Stored::Otherwise
        }
    }
}

/// Which `P` of an `E` the part is, if it is the same one in all `N` records. For a field, this folds to a constant.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub(super) fn common_field<E, P, const N: usize>(
    mut locate: impl FnMut(usize) -> (*const E, Option<*const P>),
) -> Option<usize> {
    let (record, part) = locate(0);
    let offset = part?.addr().wrapping_sub(record.addr());
    let mut same = offset < size_of::<E>() && offset.is_multiple_of(size_of::<P>());
    looped!(k < N => {
        let (record, part) = locate(k);
        same &= part.is_some_and(|part| part.addr().wrapping_sub(record.addr()) == offset)
    });
    same.then_some(offset / size_of::<P>())
}
