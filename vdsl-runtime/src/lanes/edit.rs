//! A step's stores to one window of records, which are made together.

use super::active::Active;
use super::records::Records;
use super::step::{RunKind, Step};
use super::way::Way;
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{MAX_STRIDE, Unaligned, Vector};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// What a store did.
pub(super) enum Stored {
    /// It replaced this lane of every record.
    Field(usize),
    Otherwise,
}

type Fields<V> = [Option<V>; MAX_STRIDE];

/// Records that are being stored to, in lanes like `T`.
pub struct Edit<'a, B, T: Lane, E, const N: usize, const S: usize, const BACK: bool> {
    pub(super) records: Records<&'a mut [E], N, S, BACK>,
    /// Where whole records can be made of their fields: each field, while every store has replaced one.
    pub(super) fields: Option<Fields<Vector<B, T::Unsigned, N>>>,
}

/// Whether to make whole records of their fields. Otherwise LLVM merges the stores, but it cannot see through the opaque
/// moves of a struct.
const fn keeps_fields<B: Backend, T: Lane, E, const N: usize, const S: usize>() -> bool {
    Vector::<B, T, N>::zips::<[E; S]>() || B::OPAQUE_MOVES && size_of::<E>() > T::BYTES && T::BYTES >= 4
}

impl<E, const N: usize, const S: usize, const BACK: bool> Records<&mut [E], N, S, BACK> {
    inlined! {
        /// Makes several stores. Where each would rewrite the records, they go to a copy that LLVM keeps in registers,
        /// which is then stored once.
        pub fn edit<B: Backend, T: Lane, Kind: RunKind>(
            mut self,
            _: &Step<B, N, Kind>,
            _: Type<T>,
            stores: impl FnOnce(&mut Edit<B, T, E, N, S, BACK>),
        ) {
            if const { Kind::CAREFUL || BACK || size_of::<[E; S]>() == T::BYTES }
                || const { !Vector::<B, T, N>::shuffles::<[E; S]>() }
            {
                stores(&mut Edit { records: self, fields: None });
            } else if let Ok(records) = self.all() {
                let mut copy = MaybeUninit::<[[E; S]; N]>::uninit();
                // SAFETY: the records are moved to the copy, and back at the end or when a panic drops `moved`.
                // Nothing can reach the originals in between. Whole fields are the same bytes as the copy.
                unsafe {
                    copy_by_registers::<B, _>(records, copy.as_mut_ptr());
                    let moved = MovedOut::<B, _> { home: records, copy: copy.as_mut_ptr(), backend: PhantomData };
                    let slice = core::slice::from_raw_parts_mut(moved.copy as *mut E, N * S);
                    let records = Records { slice, start: 0, whole: true };
                    let mut edit = Edit { records, fields: keeps_fields::<B, T, E, N, S>().then_some([None; MAX_STRIDE]) };
                    stores(&mut edit);
                    if const { !keeps_fields::<B, T, E, N, S>() } || !edit.store_fields(moved.home) {
                        // Drop glue might not be inlined.
                        copy_by_registers::<B, _>(moved.copy, moved.home);
                    }
                    core::mem::forget(moved);
                }
            }
        }
    }
}

impl<B: Backend, T: Lane, E, const N: usize, const S: usize, const BACK: bool> Edit<'_, B, T, E, N, S, BACK> {
    inlined! {
        /// See [`Records::store`].
        pub fn store<U: Lane, Kind: RunKind>(
            &mut self,
            step: &Step<B, N, Kind>,
            offset: usize,
            lanes: Vector<B, U, N>,
            active: impl Active<B, N>,
        ) where
            E: Lane,
        {
            let stored = self.records.store(step, offset, lanes, active);
            self.note::<E, U>(stored, lanes);
        }

        /// See [`Records::store_part`].
        pub fn store_part<P: Lane, U: Lane, Kind: RunKind>(
            &mut self,
            step: &Step<B, N, Kind>,
            offset: usize,
            part: &impl Way<E, Target = P>,
            inner: &[usize],
            lanes: Vector<B, U, N>,
            active: impl Active<B, N>,
        ) {
            let stored = self.records.store_part(step, offset, part, inner, lanes, active);
            self.note::<P, U>(stored, lanes);
        }

        /// Keeps lanes that were stored as `P`s.
        pub(super) fn note<P: Lane, U: Lane>(&mut self, stored: Stored, lanes: Vector<B, U, N>) {
            if const { keeps_fields::<B, T, E, N, S>() && P::BYTES == T::BYTES }
                && let (Some(fields), Stored::Field(field)) = (&mut self.fields, stored)
            {
                fields[field] = Some(lanes.retype::<P>().valid().retype());
            } else {
                self.fields = None;
            }
        }

        /// Stores the records from their fields, if all were replaced. LLVM then drops the work on the copy.
        ///
        /// # Safety
        /// `home` must be writable, and `shuffles` must hold for the records.
        unsafe fn store_fields(&self, home: *mut [[E; S]; N]) -> bool {
            let Some(given @ [Some(first), ..]) = self.fields else { return false };
            let mut fields = [first; MAX_STRIDE];
            looped!(k < size_of::<[E; S]>() / T::BYTES => match given[k] {
                Some(field) => fields[k] = field,
                None => return false,
            });
            // SAFETY: the caller's promise. Every byte of the records is of a field.
            unsafe { Vector::store_fields(&fields, home) };
            true
        }
    }
}

struct MovedOut<B: Backend, T> {
    home: *mut T,
    copy: *mut T,
    backend: PhantomData<B>,
}

impl<B: Backend, T> Drop for MovedOut<B, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `edit` made this of two live places that nothing else uses.
        unsafe { copy_by_registers::<B, T>(self.copy, self.home) }
    }
}

/// LLVM cuts a plain copy wherever its source was written, which would halve the width of the stores.
///
/// # Safety
/// As for `std::ptr::copy_nonoverlapping` of one value.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub(super) unsafe fn copy_by_registers<B: Backend, T>(source: *const T, target: *mut T) {
    // SAFETY: the caller's promise. The registers are inside the value, and hold any bytes.
    unsafe {
        if const { size_of::<T>().is_multiple_of(B::BYTES) } {
            let (source, target) = (source as *const Unaligned<MaybeUninit<B::Reg>>, target as *mut Unaligned<_>);
            unrolled!(r < size_of::<T>() / B::BYTES => (*target.add(r)).0 = (*source.add(r)).0);
        } else {
            core::ptr::copy_nonoverlapping(source, target, 1);
        }
    }
}
