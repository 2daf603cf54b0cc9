//! One field of each of `N` interleaved records, moved by whole loads and stores with shuffles.

use super::{Mask, Unaligned, Vector, assemble};
use crate::backend::{Backend, derived::bytes, reinterpret};
use crate::lane::Lane;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// The shuffles between a block of lanes and the `stride` blocks of records that they are spread over.
struct Patterns<T, Record>(PhantomData<(T, Record)>);

/// The greatest number of lanes in a record for which shuffles beat moving each lane.
pub(crate) const MAX_STRIDE: usize = 4;

/// By field, then by block of the records.
type Table = [[[u8; 64]; MAX_STRIDE + 1]; MAX_STRIDE];

/// Where a table has the patterns of all blocks laid over each other.
const ALL_BLOCKS: usize = MAX_STRIDE;

impl<T: Lane, Record> Patterns<T, Record> {
    const STRIDE: usize = size_of::<Record>() / T::BYTES;
    const EXTRACT: &Table = &Self::table(true);
    const INSERT: &Table = &Self::table(false);
    /// With an odd stride, no two lanes of a field have the same place in their blocks. One shuffle then does for all
    /// blocks, beside a blend for each.
    const MERGES: bool = Self::STRIDE == 3;

    const fn table(extract: bool) -> Table {
        let mut table = [[[0xFF; 64]; MAX_STRIDE + 1]; MAX_STRIDE];
        let mut field = 0;
        while field < Self::STRIDE && Self::STRIDE <= MAX_STRIDE {
            let mut k = 0;
            while k < 64 {
                let in_lanes = k % 16;
                let in_records = (in_lanes / T::BYTES * Self::STRIDE + field) * T::BYTES + k % T::BYTES;
                let (place, source) =
                    if extract { (k, in_records % 16) } else { (k - in_lanes + in_records % 16, in_lanes) };
                table[field][in_records / 16][place] = source as u8;
                table[field][ALL_BLOCKS][place] = source as u8;
                k += 1;
            }
            field += 1;
        }
        table
    }
}

inlined! {
    /// The mask of the bytes that a pattern fills.
    fn filled<C: Backend>(b: C, pattern: &[u8; 64]) -> C::Reg {
        b.lt::<i8>(b.splat(-1i8), b.constant(pattern))
    }

    /// The register whose blocks lie `stride` blocks apart.
    unsafe fn load_blocks<C: Backend>(first: *const u8, stride: usize) -> MaybeUninit<C::Reg> {
        // SAFETY: the caller vouches for the blocks, and any bytes will do.
        unsafe {
            if const { C::BYTES > 16 } {
                let second = first.add(stride * C::BYTES / 2);
                cut!([load_blocks::<C::Half>(first, stride), load_blocks::<C::Half>(second, stride)])
            } else {
                (*(first as *const Unaligned<MaybeUninit<C::Reg>>)).0
            }
        }
    }

    /// For the blocks of widened lanes from `block` on, the `piece`th 16 bytes of each one's records, and where in them
    /// each byte of a lane is. With constant arguments, the pattern folds to a constant.
    fn widening_piece<C: Backend, T: Lane, E: Lane, const S: usize, const N: usize>(
        b: C,
        records: &[[E; S]; N],
        field: usize,
        block: usize,
        piece: usize,
    ) -> (C::Reg, C::Reg) {
        if const { C::BYTES > 16 } {
            let low = widening_piece::<_, T, E, S, N>(b.half(), records, field, block, piece);
            let high = widening_piece::<_, T, E, S, N>(b.half(), records, field, block + C::BYTES / 32, piece);
            // SAFETY: registers are plain bytes.
            return unsafe { (reinterpret([low.0, high.0]), reinterpret([low.1, high.1])) };
        }
        let last = size_of_val(records).checked_sub(16).expect("the records fill a block");
        let first = block * const { 16 / T::BYTES * S * E::BYTES };
        // The last piece moves back to stay inside the records. Bytes that two pieces share are or-ed with themselves.
        let start = (first + 16 * piece).min(last);
        let wanted = b.constant(bytes!(|k| {
            if k % T::BYTES < E::BYTES { k % 16 / T::BYTES * S * E::BYTES + k % T::BYTES } else { 128 }
        }));
        let pattern = b.add::<u8>(wanted, b.splat((first + field * E::BYTES).wrapping_sub(start) as u8));
        // SAFETY: the 16 bytes are inside the records, which are lanes throughout.
        (unsafe { (*(records.as_ptr().cast::<u8>().add(start) as *const Unaligned<C::Reg>)).0 }, pattern)
    }

    unsafe fn store_blocks<C: Backend>(register: MaybeUninit<C::Reg>, first: *mut u8, stride: usize) {
        // SAFETY: the caller vouches for the blocks, and any bytes will do.
        unsafe {
            if const { C::BYTES > 16 } {
                let [low, high]: [_; 2] = cut!(register);
                store_blocks::<C::Half>(low, first, stride);
                store_blocks::<C::Half>(high, first.add(stride * C::BYTES / 2), stride);
            } else {
                (*(first as *mut Unaligned<MaybeUninit<C::Reg>>)).0 = register;
            }
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    /// Whether `load_field` and `store_field` work for these records.
    pub(crate) const fn shuffles<Record>() -> bool {
        let bytes = N * T::BYTES;
        let stride = Patterns::<T, Record>::STRIDE;
        size_of::<Record>() == stride * T::BYTES
            && stride >= 1
            && stride <= MAX_STRIDE
            && bytes >= 16
            && bytes.is_power_of_two()
    }

    inlined! {
        /// As `load_field`, for records that LLVM cannot keep in registers.
        ///
        /// # Safety
        /// As for `load_field`.
        pub(crate) unsafe fn load_field_in_memory<Record>(backend: B, records: &[Record; N], field: usize) -> Self {
            let (stride, first) = (Patterns::<T, Record>::STRIDE, records.as_ptr().cast::<u8>());
            if const { B::INTERLEAVES && Patterns::<T, Record>::STRIDE > 1 }
                && const { (N * T::BYTES).is_multiple_of(B::BYTES) }
            {
                // SAFETY: register `r`'s records are `stride` registers long, and inside the array.
                assemble!(backend, B, T, |r| unsafe {
                    backend.load_field::<T>(first.add(r * stride * B::BYTES), stride, field)
                })
            } else {
                // SAFETY: the caller's promise.
                unsafe { Self::load_field(backend, records, field) }
            }
        }

        /// Loads the `field`th lane of each record.
        ///
        /// # Safety
        /// `shuffles` must hold, and every byte of the records must be initialised.
        pub(crate) unsafe fn load_field<Record>(backend: B, records: *const [Record; N], field: usize) -> Self {
            // SAFETY: the caller's promise.
            unsafe { fitted!(backend, N * T::BYTES, |b| Self::load_field_on(backend, b, records, field)) }
        }

        unsafe fn load_field_on<C: Backend, Record>(
            backend: B,
            b: C,
            records: *const [Record; N],
            field: usize,
        ) -> Self {
            let (stride, patterns) = (Patterns::<T, Record>::STRIDE, &Patterns::<T, Record>::EXTRACT[field]);
            assemble!(backend, C, T, long |r| {
                let mut lanes = b.zero();
                looped!(block < Patterns::<T, Record>::STRIDE => {
                    // SAFETY: register `r`'s records are `stride` registers long, and inside the array.
                    let mixed = unsafe {
                        load_blocks::<C>(records.cast::<u8>().add(r * stride * C::BYTES + 16 * block), stride)
                            .assume_init()
                    };
                    lanes = if const { C::SHUFFLES_INTO } {
                        b.shuffle_into(lanes, mixed, &patterns[block])
                    } else if Patterns::<T, Record>::MERGES {
                        b.select::<T>(filled(b, &Patterns::<T, Record>::INSERT[field][block]), mixed, lanes)
                    } else if const { T::BYTES >= 4 } {
                        // LLVM makes these into shuffles with two sources.
                        let moved = b.shuffle_fixed::<T>(mixed, &patterns[ALL_BLOCKS]);
                        b.select::<T>(filled(b, &patterns[block]), moved, lanes)
                    } else {
                        b.or(lanes, b.shuffle_blocks(mixed, b.constant(&patterns[block])))
                    }
                });
                if const { Patterns::<T, Record>::MERGES && !C::SHUFFLES_INTO } { b.shuffle_fixed::<T>(lanes, &patterns[ALL_BLOCKS]) } else { lanes }
            })
        }

        /// Loads the `field`th integer of each record, extended to `T`. Both sides fill a block, and `N` is a power
        /// of two.
        pub(crate) fn load_widened<E: Lane, const S: usize>(backend: B, records: &[[E; S]; N], field: usize) -> Self {
            let lanes = fitted!(backend, N * T::BYTES, |b| Self::load_widened_on(backend, b, records, field));
            let unused = T::WIDTH - E::WIDTH;
            if E::SIGNED { lanes.shl_by(unused).retype::<T::Signed>().shr_by(unused).retype() } else { lanes }
        }

        fn load_widened_on<C: Backend, E: Lane, const S: usize>(
            backend: B,
            b: C,
            records: &[[E; S]; N],
            field: usize,
        ) -> Self {
            assemble!(backend, C, T, long |r| {
                let mut lanes = b.zero();
                looped!(piece < (16 / T::BYTES * S * E::BYTES).div_ceil(16) => {
                    let (bytes, pattern) = widening_piece::<C, T, E, S, N>(b, records, field, r * C::BYTES / 16, piece);
                    lanes = b.or(lanes, b.lookup_blocks(bytes, pattern))
                });
                lanes
            })
        }

        /// Stores to the `field`th lane of the chosen records, and writes the rest of them back unchanged.
        ///
        /// # Safety
        /// `shuffles` must hold, and that lane of each record must be a `T`. Unless `opaque`, the records must be lanes
        /// throughout.
        pub(crate) unsafe fn store_field<Record>(
            self,
            records: &mut [Record; N],
            field: usize,
            mask: Option<Mask<B, T, N>>,
            opaque: bool,
        ) {
            // SAFETY: the caller's promise.
            unsafe {
                fitted!(self.backend, N * T::BYTES, |b| {
                    self.valid().store_field_on(b, records, field, mask, opaque)
                })
            }
        }

        unsafe fn store_field_on<C: Backend, Record>(
            self,
            b: C,
            records: &mut [Record; N],
            field: usize,
            mask: Option<Mask<B, T, N>>,
            opaque: bool,
        ) {
            let (stride, patterns) = (Patterns::<T, Record>::STRIDE, &Patterns::<T, Record>::INSERT[field]);
            let records = records as *mut [Record; N] as *mut u8;
            unrolled_long!(r < N * T::BYTES / C::BYTES => looped!(block < Patterns::<T, Record>::STRIDE => {
                let pattern = b.constant(&patterns[if Patterns::<T, Record>::MERGES { ALL_BLOCKS } else { block }]);
                let mut chosen = filled(b, &patterns[block]);
                if let Some(mask) = mask {
                    chosen = b.and(chosen, b.shuffle_blocks(mask.0.register::<C>(r), pattern));
                }
                // SAFETY: as in `load_field_on`; only the field's bytes change, to valid lanes.
                unsafe {
                    let first = records.add(r * stride * C::BYTES + 16 * block);
                    let old = load_blocks::<C>(first, stride);
                    let old = if opaque { b.freeze(old) } else { old.assume_init() };
                    let new = match mask {
                        None if C::SHUFFLES_INTO => b.shuffle_into(old, self.register::<C>(r), &patterns[block]),
                        _ => b.select::<T>(chosen, b.shuffle_blocks(self.register::<C>(r), pattern), old),
                    };
                    store_blocks::<C>(if opaque { b.thaw(new) } else { MaybeUninit::new(new) }, first, stride)
                }
            }));
        }
    }
}
