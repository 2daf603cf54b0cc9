//! Accesses whose index moves by a constant stride from lane to lane.

use super::active::Active;
use super::contiguous::{Slice, store_first};
use super::edit::Stored;
use super::sequence::{element, element_mut};
use super::step::{RunKind, Step};
use super::way::Way;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::number::Int;
use crate::vector::Vector;
use crate::vector::weighted::Paired;

/// A stride of `S` elements, or with `BACK`, of minus one.
#[derive(Clone, Copy)]
pub struct Stride<const S: usize, const BACK: bool = false>;

/// The `N` records of `S` elements that one step goes through.
pub struct Records<R, const N: usize, const S: usize, const BACK: bool> {
    pub(super) slice: R,
    pub(super) start: usize,
    /// Whether all of them are in bounds.
    pub(super) whole: bool,
}

/// Stands for `None` beside a reference. LLVM forgets that the reference is not null, and would test that in every
/// step.
pub(super) type Partial = u8;

#[inline(always)]
pub(super) fn index<const S: usize, const BACK: bool>(start: usize, iterations: usize) -> usize {
    if BACK { start.wrapping_sub(iterations) } else { start.wrapping_add(iterations.wrapping_mul(S)) }
}

/// Whether a record is too many bytes to shuffle, and yet fits in one lane, where shifts reach them.
const fn is_one_word<E: Lane, const S: usize>() -> bool {
    S == 8 && E::BYTES == 1 && !E::BOOL && cfg!(target_endian = "little")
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

        /// For records that every iteration uses, gives up a step that is not careful unless all are in bounds. After
        /// that, LLVM drops the tests of each access.
        pub fn expect_whole<B: Backend, Kind: RunKind>(&self, step: &mut Step<B, N, Kind>) -> Option<()> {
            if Kind::CAREFUL || self.whole { Some(()) } else { step.stop_at(0) }
        }

        /// The index of an element of the first lane's record.
        pub fn index_of(&self, offset: usize) -> usize {
            self.start.wrapping_add(offset)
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
        pub(super) fn all(&self) -> Result<&'a [[E; S]; N], Partial> {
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
                    Vector::load_field_in_memory(b, records, offset.min(S.saturating_sub(1)))
                },
                Ok(records) if const { is_one_word::<E, S>() && !Kind::CAREFUL } => {
                    // SAFETY: each record is eight initialised bytes.
                    let words = unsafe { core::ptr::from_ref(records).cast::<[u64; N]>().read_unaligned() };
                    Vector::load(b, &words).shr_by(8 * offset as u32).cast::<u8>().retype()
                }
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
            if const { !Kind::CAREFUL && !BACK && S <= 4 }
                && const { !(B::INTERLEAVES && Vector::<B, E, N>::shuffles::<[E; S]>()) }
                && const { N * E::BYTES * S >= 16 && N * U::BYTES >= 16 }
                && const { !E::FLOAT && U::BYTES > E::BYTES && U::KIND != crate::lane::kind::F64 }
                && let Ok(records) = self.all()
            {
                return Vector::<B, U::Signed, N>::load_widened(loaded.backend(), records, offset).cast();
            }
            loaded.cast()
        }

        /// `value`, which is made of each record's bytes from `offset` on, the lowest first unless it `is_swapped`.
        pub fn joined<B: Backend, T: Int, Kind: RunKind>(&self, _: &Step<B, N, Kind>, offset: usize, is_swapped: bool, value: Vector<B, T, N>) -> Vector<B, T, N>
        where
            E: Lane,
        {
            // SAFETY: the records are lanes throughout.
            if Kind::CAREFUL { value } else { unsafe { self.wider_field(offset, is_swapped, value) } }
        }

        /// As `joined`, for elements that are arrays of bytes.
        pub fn joined_parts<B: Backend, T: Int, Kind: RunKind>(&self, _: &Step<B, N, Kind>, part: &impl Way<E>, inner: &[usize; 1], is_swapped: bool, value: Vector<B, T, N>) -> Vector<B, T, N> {
            // SAFETY: as above, by `is_into_lanes`.
            if Kind::CAREFUL || !part.is_into_lanes() { value } else { unsafe { self.wider_field(inner[0], is_swapped, value) } }
        }

        /// The `T` at a byte of each record, if shuffles can load it.
        ///
        /// # Safety
        /// The records must be lanes throughout.
        unsafe fn wider_field<B: Backend, T: Int>(&self, byte: usize, is_swapped: bool, otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
            if const { !BACK && cfg!(target_endian = "little") && Vector::<B, T, N>::shuffles::<[E; S]>() }
                && byte.is_multiple_of(T::BYTES)
                && byte < size_of::<[E; S]>()
                && let Ok(records) = self.all()
            {
                // SAFETY: the caller's promise, and any bytes are an integer.
                let lanes = unsafe { Vector::load_field_in_memory(otherwise.backend(), records, byte / T::BYTES) };
                return if is_swapped { lanes.swap_bytes() } else { lanes };
            }
            otherwise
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
    }
}

impl<E, const N: usize, const S: usize, const BACK: bool> Records<&mut [E], N, S, BACK> {
    inlined! {
        pub(super) fn all(&mut self) -> Result<&mut [[E; S]; N], Partial> {
            let lowest = if BACK { self.start.wrapping_sub(N - 1) } else { self.start };
            // SAFETY: `whole` says that `N` records from the lowest on are inside the slice.
            if self.whole { Ok(unsafe { &mut *self.slice.as_mut_ptr().add(lowest).cast() }) } else { Err(0) }
        }

        /// Stores to element `offset` of each active lane's record, which `check` found to be in bounds.
        pub(super) fn store<B: Backend, T: Lane, A: Active<B, N>, Kind: RunKind>(
            &mut self,
            step: &Step<B, N, Kind>,
            offset: usize,
            lanes: Vector<B, T, N>,
            active: A,
        ) -> Stored
        where
            E: Lane,
        {
            let lanes = lanes.retype::<E>();
            if offset >= S {
                return Stored::Otherwise;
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
                        lanes.store_field(records, offset, if A::ALL { None } else { Some(active.mask()) }, false)
                    }
                    return if A::ALL { Stored::Field(offset) } else { Stored::Otherwise };
                } else if const { is_one_word::<E, S>() && !Kind::CAREFUL } {
                    let (b, words, shift) = (step.backend, core::ptr::from_mut(records).cast::<[u64; N]>(), 8 * offset as u32);
                    // SAFETY: each record is eight initialised bytes, and any byte is an `E`.
                    unsafe {
                        let old = Vector::load(b, &words.read_unaligned());
                        let new = old & Vector::splat(b, !(0xFF << shift)) | lanes.retype::<u8>().cast::<u64>().shl_by(shift);
                        words.write_unaligned(active.select(new, old).to_array());
                    }
                } else {
                    let lanes = lanes.to_array();
                    each_active_lane!(k in active: A => records[k][offset] = lanes[k]);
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
            Stored::Otherwise
        }
    }
}

/// A bit for each of 64 lanes whose index, from `first` on, is below `len`.
#[inline]
pub(super) fn lanes_in_bounds<const S: usize, const BACK: bool>(len: usize, first: usize) -> u64 {
    if first < len && !BACK && S != 0 {
        return u64::MAX >> 64usize.saturating_sub((len - first).div_ceil(S));
    }
    lanes_in_bounds_at_an_edge::<S, BACK>(len, first)
}

#[inline(never)]
fn lanes_in_bounds_at_an_edge<const S: usize, const BACK: bool>(len: usize, first: usize) -> u64 {
    if S == 1 && !BACK && first >= len && len <= isize::MAX as usize {
        // The usual case: the first lanes are before the start.
        let below = |count: usize| if count < 64 { (1 << count) - 1 } else { u64::MAX };
        return below(first.wrapping_neg().saturating_add(len)) & !below(first.wrapping_neg());
    }
    (0..64).fold(0, |bits, k| bits | ((index::<S, BACK>(first, k) < len) as u64) << k)
}

/// For records that hang over the edge of the slice.
#[inline(never)]
fn load_each<T: Lane, const N: usize, const S: usize, const BACK: bool>(slice: &[T], first: usize) -> [T; N] {
    let mut lanes = [T::default(); N];
    if const { S == 1 && !BACK }
        && first == usize::MAX
        && let Some(inside) = slice.get(..N - 1)
    {
        // `x[i - 1]`, in the first step.
        lanes[1..].copy_from_slice(inside);
        return lanes;
    }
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
