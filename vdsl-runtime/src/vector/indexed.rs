//! Gathers, scatters and table lookups. An index is any integer, and means `index as usize`.

use super::{Mask, Room, Vector, assemble, chosen_lanes};
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;
use core::mem::MaybeUninit;

/// The length of a table, where its type has one.
pub trait Extent {
    const LEN: Option<usize>;
}

impl<const N: usize> Extent for [(); N] {
    const LEN: Option<usize> = Some(N);
}

impl Extent for () {
    const LEN: Option<usize> = None;
}

/// Whether a table of `E`s is known to fit in the registers of one shuffle.
pub const fn is_small_table<E, X: Extent>() -> bool {
    matches!(X::LEN, Some(len) if len.saturating_mul(size_of::<E>()) <= 64)
}

/// The ways to load from a table at any indices.
pub(crate) enum Fetch {
    Lookup,
    LargeLookup,
    OneByOne,
}

impl Fetch {
    /// The quickest for so many indices into `X` elements of type `T`.
    pub(crate) const fn of<B: Backend, T: Lane, X: Extent>(lanes: usize) -> Self {
        match X::LEN {
            _ if is_small_table::<T, X>() => Self::Lookup,
            Some(128 | 192 | 256) if T::BYTES == 1 && lanes >= 32 && B::BYTES >= 32 => Self::LargeLookup,
            // AVX-512's gather instruction is no faster than this on Ice Lake.
            _ => Self::OneByOne,
        }
    }
}

/// Whether an instruction scatters `T`s.
pub(crate) const fn scatters<B: Backend, T: Lane>() -> bool {
    B::MASK_REGISTERS && T::BYTES >= 4
}

/// Indices that are known to lie below a length. Lanes that were not chosen hold 0.
#[derive(Clone, Copy)]
pub struct InBounds<B, I: Lane, const N: usize> {
    indices: Vector<B, I, N>,
    len: usize,
}

impl<B: Backend, I: Lane, const N: usize> Vector<B, I, N> {
    inlined! {
        /// The lanes that are no index into `len` elements.
        pub fn out_of_bounds(self, len: usize) -> Mask<B, I, N> {
            let indices = self.retype::<I::Unsigned>();
            let last = (len as u64).wrapping_sub(1).min(I::RAW_MAX);
            if len == 0 { Mask::splat(self.backend, true) } else { !indices.simd_le(indices.like_raw(last)).resize() }
        }

        /// The lanes for which `lane as usize < bound`, without widening them if they are integers.
        pub fn cast_below(self, bound: usize) -> Mask<B, I, N> {
            if const { !I::FLOAT && size_of::<usize>() == 8 } && (!I::SIGNED || bound <= isize::MAX as usize) {
                return !self.out_of_bounds(bound);
            }
            self.cast::<usize>().simd_lt(Vector::splat(self.backend, bound)).resize()
        }

        /// Checks all lanes against `len`. Not a `Result` with the failing lanes: LLVM would cut both into pieces.
        pub fn within(self, len: usize) -> Option<InBounds<B, I, N>> {
            assert!(const { !I::FLOAT && !I::BOOL });
            if self.out_of_bounds(len).any() { None } else { Some(InBounds { indices: self, len }) }
        }
    }
}

impl<B: Backend, I: Lane, const N: usize> InBounds<B, I, N> {
    inlined! {
        /// The elements of a table of length `X`, in the quickest way for that length.
        pub fn fetch<T: Lane, X: Extent>(self, table: &[T]) -> Vector<B, T, N> {
            if const { matches!(Fetch::of::<B, T, X>(N), Fetch::Lookup) } {
                self.look_up(table)
            } else if const { matches!(Fetch::of::<B, T, X>(N), Fetch::LargeLookup) } {
                self.look_up_large(table)
            } else {
                self.gather(table)
            }
        }

        pub fn gather<T: Lane>(self, table: &[T]) -> Vector<B, T, N> {
            let (table, backend) = (&table[..self.len], self.indices.backend);
            if const { B::PORTABLE } {
                let mut lanes = [T::default(); N];
                // SAFETY: each index is below the length.
                each_lane_of!(if B::PORTABLE; [T; N], T, |k| unsafe {
                    lanes[k] = *table.get_unchecked(self.indices.lanes[k].to_raw() as usize)
                });
                return Vector::from_array(backend, lanes);
            }
            self.stored(&mut Spare::new()).gather(backend, table)
        }

        pub(crate) fn are_below(self, len: usize) -> bool {
            self.len <= len || self.indices.within(len).is_some()
        }

        pub(crate) fn element<E>(self, table: &[E], lane: usize) -> &E {
            // SAFETY: each index is below the length.
            unsafe { table[..self.len].get_unchecked(self.indices.lanes[lane].to_raw() as usize) }
        }

        /// Hides the lanes from LLVM, which would take them out of their registers one by one. Loads are cheaper.
        pub(crate) fn stored(self, spare: &mut Spare<I, N>) -> Stored<'_, I, N> {
            let place = spare.0.as_mut_ptr();
            // SAFETY: the stores fill the spare room with valid lanes.
            unsafe {
                if const { B::BYTES == 64 && (N * I::BYTES).is_multiple_of(64) } {
                    // A narrow load waits for a 64-byte store to reach the cache. Being volatile, halves are not joined again.
                    let halves = place.cast::<<B::Half as Backend>::Reg>();
                    looped!(r < N * I::BYTES / 32 => halves.add(r).write_volatile(self.indices.register::<B::Half>(r)));
                } else {
                    self.indices.store(spare.0.write([I::default(); N]));
                }
                core::hint::black_box(&mut spare.0);
                Stored { indices: spare.0.assume_init_ref(), len: self.len }
            }
        }

        /// As `gather`, by shuffles from a table of at most 64 bytes.
        pub fn look_up<T: Lane>(self, table: &[T]) -> Vector<B, T, N> {
            assert!(size_of_val(table) <= 64);
            let mut padded = [0u8; 64];
            // SAFETY: lanes are plain bytes, and the table fits.
            unsafe { core::ptr::copy_nonoverlapping(table.as_ptr().cast(), padded.as_mut_ptr(), size_of_val(table)) };
            let indices = self.indices.retype::<I::Unsigned>().cast_in_range::<T::Unsigned>();
            fitted!(indices.backend, N * T::BYTES, |b| look_up_on(b, &padded, size_of_val(table), indices))
        }

        /// As `look_up`, from a table of bytes whose length is 128, 192 or 256.
        pub fn look_up_large<T: Lane>(self, table: &[T]) -> Vector<B, T, N> {
            assert!(T::BYTES == 1);
            // SAFETY: lanes are plain bytes.
            let (quarters, _) =
                unsafe { core::slice::from_raw_parts(table.as_ptr().cast::<u8>(), table.len()) }.as_chunks();
            let indices = self.indices.retype::<I::Unsigned>().cast_in_range::<T::Unsigned>();
            let mut found = Vector::zero(indices.backend);
            looped!(k < 4 => if let Some(quarter) = quarters.get(k) {
                let indices = indices - indices.like_raw(64 * k as u64);
                found = found | fitted!(indices.backend, N * T::BYTES, |b| look_up_on(b, quarter, 64, indices))
            });
            found
        }

        /// Stores the lanes that `bits` chooses, lowest first. `N` is at most 64.
        pub fn scatter<T: Lane>(self, values: Vector<B, T, N>, target: &mut [impl Room<T>], bits: u64) {
            let (target, bits) = (&mut target[..self.len], bits & Mask::<B, I, N>::ALL_BITS);
            if const { scatters::<B, T>() } && self.len as u64 <= T::Signed::RAW_MAX {
                let indices = self.indices.retype::<I::Unsigned>().cast::<T::Unsigned>();
                // SAFETY: each index is below the length, which the signed type holds.
                return unsafe {
                    fitted!(values.backend, N * T::BYTES, |b| scatter_on(b, values, target, indices, bits))
                };
            }
            let values = values.to_array();
            self.for_each(target, bits, |element, k| *element = Room::holding(values[k]));
        }

        /// Calls `visit` with the element and the number of each lane that `bits` chooses, lowest first.
        pub fn for_each<E>(self, target: &mut [E], bits: u64, mut visit: impl FnMut(&mut E, usize)) {
            let (target, mut spare) = (&mut target[..self.len], Spare::new());
            let indices = self.stored(&mut spare).indices();
            // SAFETY: each index is below the length.
            let mut visit_lane = |k: usize| unsafe { visit(target.get_unchecked_mut(indices[k].to_raw() as usize), k) };
            if bits == Mask::<B, I, N>::ALL_BITS {
                looped!(k < N => visit_lane(k));
            } else {
                for k in chosen_lanes::<N>(bits) {
                    visit_lane(k);
                }
            }
        }
    }
}

/// Room for indices in memory.
#[repr(C, align(32))]
pub(crate) struct Spare<I, const N: usize>(MaybeUninit<[I; N]>);

impl<I, const N: usize> Spare<I, N> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self(MaybeUninit::uninit())
    }
}

/// As `InBounds`, for indices that are in memory.
pub(crate) struct Stored<'a, I, const N: usize> {
    indices: &'a [I; N],
    len: usize,
}

impl<'a, I: Lane, const N: usize> Stored<'a, I, N> {
    inlined! {
        pub(crate) fn new<B: Backend>(backend: B, indices: &'a [I; N], len: usize) -> Option<Self> {
            if Vector::load(backend, indices).within(len).is_some() { Some(Self { indices, len }) } else { None }
        }

        pub(crate) fn indices(self) -> &'a [I; N] {
            self.indices
        }

        pub(crate) fn element<'t, E>(&self, table: &'t [E], lane: usize) -> &'t E {
            // SAFETY: as in `gather`.
            unsafe { table[..self.len].get_unchecked((&raw const self.indices[lane]).read_volatile().to_raw() as usize) }
        }

        pub(crate) fn gather<B: Backend, T: Lane>(self, backend: B, table: &[T]) -> Vector<B, T, N> {
            let (indices, table, mut lanes) = (self.indices, &table[..self.len], [T::default(); N]);
            // SAFETY: each index is below the length. The volatile reads are of the array, and keep LLVM from using its registers.
            unsafe {
                if const { I::BYTES <= 4 && N.is_multiple_of(2) && cfg!(target_endian = "little") } {
                    // A gather is bound by its loads, so these indices are read two at a time.
                    looped!(k < N / 2 => {
                        let pair = match I::BYTES {
                            1 => indices.as_ptr().cast::<super::Unaligned<u16>>().add(k).read_volatile().0 as u64,
                            2 => indices.as_ptr().cast::<super::Unaligned<u32>>().add(k).read_volatile().0 as u64,
                            _ => indices.as_ptr().cast::<super::Unaligned<u64>>().add(k).read_volatile().0,
                        };
                        lanes[2 * k] = *table.get_unchecked((pair & I::Unsigned::RAW_MAX) as usize);
                        lanes[2 * k + 1] = *table.get_unchecked(pair.wrapping_shr(8 * I::BYTES as u32) as usize)
                    });
                } else {
                    looped!(k < N => {
                        lanes[k] = *table.get_unchecked((&raw const indices[k]).read_volatile().to_raw() as usize)
                    });
                }
            }
            Vector::load(backend, &lanes)
        }
    }
}

inlined! {
    unsafe fn scatter_on<C: Backend, B: Backend, T: Lane, const N: usize>(
        b: C,
        values: Vector<B, T, N>,
        target: &mut [impl Room<T>],
        indices: Vector<B, T::Unsigned, N>,
        bits: u64,
    ) {
        unrolled!(r < (N * T::BYTES).div_ceil(C::BYTES) => {
            let bits = bits.wrapping_shr((r * C::BYTES / T::BYTES) as u32);
            // SAFETY: the caller checked the indices.
            unsafe { b.scatter(values.register::<C>(r), target.as_mut_ptr().cast::<T>(), indices.register::<C>(r), bits) }
        });
    }

    fn look_up_on<C: Backend, B: Backend, T: Lane, const N: usize>(
        b: C,
        table: &[u8; 64],
        table_bytes: usize,
        indices: Vector<B, T::Unsigned, N>,
    ) -> Vector<B, T, N> {
        assemble!(indices.backend, C, T, long |r| {
            let indices = indices.register::<C>(r);
            if const { T::BYTES == 4 && C::BYTES > 16 } && table_bytes <= C::BYTES {
                b.permute_words(b.constant(table), indices)
            } else if const { T::BYTES == 1 } {
                look_up_bytes(b, table, table_bytes, indices)
            } else {
                let lowest = b.constant(bytes!(
                    <T> |k| k % 16 / T::BYTES * T::BYTES + if cfg!(target_endian = "big") { T::BYTES - 1 } else { 0 }
                ));
                let first_bytes = b.shuffle_blocks(b.shl::<T>(indices, T::BYTES.ilog2()), lowest);
                look_up_bytes(b, table, table_bytes, b.or(first_bytes, b.constant(bytes!(<T> |k| k % T::BYTES))))
            }
        })
    }

    /// Byte `k` is `table[indices[k]]`, or zero beyond the block that holds the last of the table's `used` bytes.
    pub(crate) fn look_up_bytes<C: Backend>(b: C, table: &[u8; 64], used: usize, indices: C::Reg) -> C::Reg {
        if const { C::MAY_BE_ICL }
            && (17..=C::BYTES).contains(&used)
            && let Some(icl) = b.icl()
        {
            let inside = b.to_mask_register::<u8>(b.lt::<u8>(indices, b.splat(used.next_multiple_of(16) as u8)));
            return b.permute_bytes(icl, b.zero(), inside, b.constant(table), indices);
        }
        let (blocks, _) = table.as_chunks::<16>();
        let mut found = b.zero();
        looped!(k < 4 => if 16 * k < used {
            // SAFETY: registers are plain bytes.
            let block: C::Reg = unsafe { crate::backend::reinterpret([blocks[k]; 4]) };
            found = b.or(found, b.lookup_blocks(block, b.sub::<u8>(indices, b.splat(16 * k as u8))))
        });
        found
    }
}
