//! Accesses whose index moves by a constant stride from lane to lane.

use super::active::Active;
use super::contiguous::{Slice, store_first};
use super::sequence::{Part, element, element_mut};
use super::step::{RunKind, Step};
use super::whole::Whole;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::Vector;
use crate::vector::weighted::Paired;

/// A stride of `S` elements, or with `BACK`, of minus one.
#[derive(Clone, Copy)]
pub struct Stride<const S: usize, const BACK: bool = false>;

/// The `N` records of `S` elements that one step goes through.
pub struct Records<R, const N: usize, const S: usize, const BACK: bool> {
    slice: R,
    start: usize,
    /// Whether all of them are in bounds.
    whole: bool,
}

/// Stands for `None` beside a reference. LLVM forgets that the reference is not null, and would test that in every
/// step.
type Partial = u8;

#[inline(always)]
fn index<const S: usize, const BACK: bool>(start: usize, iterations: usize) -> usize {
    if BACK { start.wrapping_sub(iterations) } else { start.wrapping_add(iterations.wrapping_mul(S)) }
}

impl<R: Slice, const N: usize, const S: usize, const BACK: bool> Records<R, N, S, BACK> {
    inlined! {
        /// `start` is the first lane's index. It may be out of bounds, or have wrapped.
        pub fn new(slice: R, _: Stride<S, BACK>, start: usize) -> Self {
            let lowest = if BACK { start.wrapping_sub(N - 1) } else { start };
            let regular = const { N != 0 && S != 0 && (S == 1 || !BACK) };
            let whole = regular && lowest < slice.len().saturating_sub(const { N.saturating_mul(S).wrapping_sub(1) });
            Self { slice, start, whole }
        }

        /// As `new`, given the index in iteration 0.
        pub fn at<B: Backend, Kind: RunKind>(
            step: &Step<B, N, Kind>,
            slice: R,
            stride: Stride<S, BACK>,
            start: usize,
        ) -> Self {
            Self::new(slice, stride, index::<S, BACK>(start, step.iteration()))
        }
    }
}

impl<'a, E, const N: usize, const S: usize, const BACK: bool> Records<&'a [E], N, S, BACK> {
    inlined! {
        fn all(&self) -> Result<&'a [[E; S]; N], Partial> {
            let lowest = if BACK { self.start.wrapping_sub(N - 1) } else { self.start };
            // SAFETY: `whole` says that `N` records from the lowest on are inside the slice.
            if self.whole { Ok(unsafe { &*self.slice.as_ptr().add(lowest).cast() }) } else { Err(0) }
        }

        /// Gives up the step if element `offset` of an active lane's record is out of bounds.
        pub fn check<B: Backend, A: Active<B, N>, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            offset: usize,
            active: A,
        ) -> Option<()> {
            if self.whole && offset < S {
                return Some(());
            }
            if !Kind::CAREFUL || offset >= S {
                return step.leave(active);
            }
            let (len, first) = (self.slice.len(), self.start.wrapping_add(offset));
            if const { S == 1 && !BACK && A::LEADING } && active.count() <= len.saturating_sub(first) {
                return Some(());
            }
            step.stop_in(!lanes_in_bounds::<S, BACK>(len, first), active)
        }

        /// As `check`, for a part of the element.
        pub fn check_part<B: Backend, P: ?Sized, Get, GetMut, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            offset: usize,
            part: &Part<E, P, Get, GetMut>,
            inner: &[usize],
            active: impl Active<B, N>,
        ) -> Option<()>
        where
            Get: for<'e> Fn(&'e E, &[usize]) -> Option<&'e P>,
        {
            let Some(()) = self.check(step, offset, active) else { return None };
            // Only an index inside the element can fail, and for an array LLVM sees that it fails in all or none.
            let mut missing = 0u64;
            looped!(k < N => if !inner.is_empty() && let Some(element) = self.element(k, offset) {
                missing |= ((part.get)(element, inner).is_none() as u64) << (k % 64)
            });
            step.stop_in(missing, active)
        }

        fn element(&self, lane: usize, offset: usize) -> Option<&'a E> {
            match self.all() {
                Ok(records) if !BACK => element(&records[lane], offset),
                _ => element(self.slice, index::<S, BACK>(self.start, lane).wrapping_add(offset)),
            }
        }

        /// Loads element `offset` of each record. Lanes that are not active hold anything.
        pub fn load<B: Backend, T: Lane, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            offset: usize,
            active: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>>
        where
            E: Lane,
        {
            let Some(()) = self.check(step, offset, active) else { return None };
            let b = step.backend;
            let lanes: Vector<B, E, N> = match self.all() {
                Ok(records) if const { S == 1 } => {
                    // SAFETY: records of one element are that element.
                    let lanes = Vector::load(b, unsafe { &*(records as *const [[E; S]; N] as *const [E; N]) });
                    if BACK { lanes.reversed() } else { lanes }
                }
                // SAFETY: the records are lanes throughout, and `load_field` checks the offset against its table.
                Ok(records) if const { Vector::<B, E, N>::shuffles::<[E; S]>() } => unsafe {
                    Vector::load_field::<_, false>(b, records, offset.min(S.saturating_sub(1)))
                },
                Ok(records) if !Kind::CAREFUL => {
                    let mut lanes = [E::default(); N];
                    each_lane!(k => if let Some(lane) = element(&records[k], offset) { lanes[k] = *lane });
                    Vector::load(b, &lanes)
                }
                _ if !Kind::CAREFUL => Vector::zero(b),
                _ if const { S == 1 && !BACK } && self.start <= self.slice.len() => {
                    Vector::load_first(b, &self.slice[self.start..])
                }
                _ => Vector::load(b, &load_each::<E, N, S, BACK>(self.slice, self.start.wrapping_add(offset))),
            };
            Some(lanes.retype())
        }

        /// `loaded.cast()`, where `loaded` came from `load`. One shuffle can pick a field and widen it.
        pub fn widened<B: Backend, T: Lane, U: Lane, Kind: RunKind>(
            &self,
            _: &Step<B, N, Kind>,
            offset: usize,
            loaded: Vector<B, T, N>,
        ) -> Vector<B, U, N>
        where
            E: Lane,
        {
            if const { !Kind::CAREFUL && !BACK && S <= 4 && N * E::BYTES * S >= 16 && N * U::BYTES >= 16 }
                && const { !E::FLOAT && U::BYTES > E::BYTES && U::KIND != crate::lane::kind::F64 }
                && let Ok(records) = self.all()
            {
                return Vector::<B, U::Signed, N>::load_widened(loaded.backend(), records, offset).cast();
            }
            loaded.cast()
        }

        /// `sum`, which is that of each record's elements, cast and multiplied by their weights.
        pub fn weighted<B: Backend, T: Lane, W: Paired, Kind: RunKind>(
            &self,
            _: &Step<B, N, Kind>,
            _weights: W,
            sum: Vector<B, T, N>,
        ) -> Vector<B, T, N>
        where
            E: Lane,
        {
            if const { !Kind::CAREFUL && !BACK && Vector::<B, T, N>::weighs::<W, E, S>() }
                && let Ok(records) = self.all()
            {
                return Vector::weighted_sums::<W, E, S>(sum.backend(), records);
            }
            sum
        }

        /// As `load`, for a part of the element.
        pub fn load_part<B: Backend, P: Lane, T: Lane, Get, GetMut, Kind: RunKind>(
            &self,
            step: &mut Step<B, N, Kind>,
            offset: usize,
            part: &Part<E, P, Get, GetMut>,
            inner: &[usize],
            active: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>>
        where
            Get: for<'e> Fn(&'e E, &[usize]) -> Option<&'e P>,
        {
            let b = step.backend;
            if const { S == 1 && !BACK && Vector::<B, P, N>::shuffles::<[E; S]>() }
                && offset == 0
                && let Ok(records) = self.all()
            {
                let field = common_field::<E, P, N>(
                    #[inline(always)]
                    |k| (&raw const records[k][0], (part.get)(&records[k][0], inner).map(std::ptr::from_ref)),
                );
                if let Some(field) = field {
                    // SAFETY: a shared `P` was just seen at that place in every record.
                    return Some(unsafe { Vector::<B, P, N>::load_field::<_, true>(b, records, field) }.retype());
                }
            }
            let (mut lanes, mut missing) = ([P::default(); N], 0u64);
            each_lane!(k => match self.element(k, offset).and_then(|element| (part.get)(element, inner)) {
                Some(lane) => lanes[k] = *lane,
                None => missing |= 1 << (k % 64),
            });
            let Some(()) = step.stop_in(missing, active) else { return None };
            Some(Vector::load(b, &lanes).retype())
        }
    }
}

impl<E, const N: usize, const S: usize, const BACK: bool> Records<&mut [E], N, S, BACK> {
    inlined! {
        fn all(&mut self) -> Result<&mut [[E; S]; N], Partial> {
            let lowest = if BACK { self.start.wrapping_sub(N - 1) } else { self.start };
            // SAFETY: `whole` says that `N` records from the lowest on are inside the slice.
            if self.whole { Ok(unsafe { &mut *self.slice.as_mut_ptr().add(lowest).cast() }) } else { Err(0) }
        }

        /// Stores to element `offset` of each active lane's record, which `check` found to be in bounds.
        pub fn store<B: Backend, T: Lane, A: Active<B, N>, Kind: RunKind>(
            mut self,
            step: &Step<B, N, Kind>,
            offset: usize,
            lanes: Vector<B, T, N>,
            active: A,
        ) where
            E: Lane,
        {
            let lanes = lanes.retype::<E>();
            if offset >= S {
                return;
            }
            if let Ok(records) = self.all() {
                if const { S == 1 } {
                    // SAFETY: records of one element are that element.
                    let target = unsafe { &mut *(records as *mut [[E; S]; N] as *mut [E; N]) };
                    if BACK {
                        active.select(lanes, Vector::load(step.backend, target).reversed()).reversed().store(target);
                    } else if A::ALL || A::LEADING && active.count() == N {
                        lanes.store(target);
                    } else {
                        lanes.store_where(target, active.mask::<E>());
                    }
                } else if const { Vector::<B, E, N>::shuffles::<[E; S]>() } {
                    // SAFETY: the records are lanes throughout, and the offset is inside one.
                    unsafe {
                        lanes.store_field::<_, false>(records, offset, if A::ALL { None } else { Some(active.mask()) })
                    }
                } else {
                    let (lanes, bits) = (lanes.to_array(), active.bits());
                    each_lane!(k => if A::ALL || bits >> (k % 64) & 1 == 1 { records[k][offset] = lanes[k] });
                }
            } else if !Kind::CAREFUL {
                // `check` let the step go on, so no lane is active.
            } else if const { S == 1 && !BACK }
                && let Some(rest) = self.slice.get_mut(self.start..)
            {
                store_first(rest, lanes, active);
            } else {
                store_each::<E, N, S, BACK>(
                    self.slice,
                    self.start.wrapping_add(offset),
                    &lanes.to_array(),
                    active.bits(),
                );
            }
        }

        /// As `store`, for a part of the element.
        pub fn store_part<B: Backend, P: Lane, T: Lane, Get, GetMut, A: Active<B, N>>(
            mut self,
            offset: usize,
            part: &Part<E, P, Get, GetMut>,
            inner: &[usize],
            lanes: Vector<B, T, N>,
            active: A,
        ) where
            GetMut: for<'e> Fn(&'e mut E, &[usize]) -> Option<&'e mut P>,
        {
            let lanes = lanes.retype::<P>();
            if const { S == 1 && !BACK && Vector::<B, P, N>::shuffles::<[E; S]>() }
                && offset == 0
                && let Ok(records) = self.all()
            {
                let field = common_field::<E, P, N>(
                    #[inline(always)]
                    |k| {
                        (
                            &raw const records[k][0],
                            (part.get_mut)(&mut records[k][0], inner).map(|lane| &raw const *lane),
                        )
                    },
                );
                if let Some(field) = field {
                    // SAFETY: an exclusive `P` was just seen at that place in every record.
                    return unsafe {
                        lanes.store_field::<_, true>(records, field, if A::ALL { None } else { Some(active.mask()) })
                    };
                }
            }
            let (lanes, bits) = (lanes.to_array(), active.bits());
            each_lane!(k => {
                if (A::ALL || bits >> (k % 64) & 1 == 1)
                    && let Some(element) = element_mut(self.slice, index::<S, BACK>(self.start, k).wrapping_add(offset))
                    && let Some(lane) = (part.get_mut)(element, inner)
                {
                    *lane = lanes[k];
                }
            });
        }
    }
}

impl<'a, E: Whole, const N: usize, const S: usize, const BACK: bool> Records<&'a [E], N, S, BACK> {
    /// The same records, if the elements turn out to be lanes.
    #[inline(always)]
    pub fn lanes(self) -> Records<&'a [E::A], N, S, BACK> {
        Records { slice: E::lanes(self.slice), start: self.start, whole: self.whole && E::IS_LANE }
    }
}

impl<'a, E: Whole, const N: usize, const S: usize, const BACK: bool> Records<&'a mut [E], N, S, BACK> {
    #[inline(always)]
    pub fn lanes_mut(self) -> Records<&'a mut [E::A], N, S, BACK> {
        Records { slice: E::lanes_mut(self.slice), start: self.start, whole: self.whole && E::IS_LANE }
    }
}

/// Which `P` of an `E` the part is, if it is the same one in all `N` records. For a field, this folds to a constant.
#[cfg_attr(optimized, inline(always))]
fn common_field<E, P, const N: usize>(mut locate: impl FnMut(usize) -> (*const E, Option<*const P>)) -> Option<usize> {
    let (record, part) = locate(0);
    let offset = part?.addr().wrapping_sub(record.addr());
    let mut same = offset < size_of::<E>() && offset.is_multiple_of(size_of::<P>());
    looped!(k < N => {
        let (record, part) = locate(k);
        same &= part.is_some_and(|part| part.addr().wrapping_sub(record.addr()) == offset)
    });
    same.then_some(offset / size_of::<P>())
}

/// A bit for each of 64 lanes whose index, from `first` on, is below `len`.
#[inline]
fn lanes_in_bounds<const S: usize, const BACK: bool>(len: usize, first: usize) -> u64 {
    if first < len && !BACK && S != 0 {
        return u64::MAX >> 64usize.saturating_sub((len - first).div_ceil(S));
    }
    lanes_in_bounds_at_an_edge::<S, BACK>(len, first)
}

#[inline(never)]
fn lanes_in_bounds_at_an_edge<const S: usize, const BACK: bool>(len: usize, first: usize) -> u64 {
    (0..64).fold(0, |bits, k| bits | ((index::<S, BACK>(first, k) < len) as u64) << k)
}

/// For records that hang over the edge of the slice.
#[inline(never)]
fn load_each<T: Lane, const N: usize, const S: usize, const BACK: bool>(slice: &[T], first: usize) -> [T; N] {
    let mut lanes = [T::default(); N];
    looped!(k < N => if let Some(lane) = element(slice, index::<S, BACK>(first, k)) { lanes[k] = *lane });
    lanes
}

#[inline(never)]
fn store_each<T: Lane, const N: usize, const S: usize, const BACK: bool>(
    slice: &mut [T],
    first: usize,
    lanes: &[T; N],
    bits: u64,
) {
    looped!(k < N => if bits >> (k % 64) & 1 == 1 && let Some(lane) = element_mut(slice, index::<S, BACK>(first, k)) {
        *lane = lanes[k]
    });
}
