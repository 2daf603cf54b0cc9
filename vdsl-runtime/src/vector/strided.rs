//! One field of each of `N` interleaved records, moved by whole loads and stores with shuffles.

use super::icl::pick_bytes;
use super::patterns::{ALL_BLOCKS, MAX_STRIDE, Patterns, filled};
use super::{Mask, Unaligned, Vector, assemble};
use crate::backend::{Backend, derived::bytes, reinterpret};
use crate::lane::Lane;
use core::mem::MaybeUninit;

inlined! {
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
        let wanted = b.constant(bytes!(<_> |k| {
            if k % T::BYTES < E::BYTES { k % 16 / T::BYTES * S * E::BYTES + k % T::BYTES } else { 128 }
        }));
        let pattern = b.add::<u8>(wanted, b.splat((first + field * E::BYTES).wrapping_sub(start) as u8));
        // SAFETY: the 16 bytes are inside the records, which are lanes throughout.
        (unsafe { (*(records.as_ptr().cast::<u8>().add(start) as *const Unaligned<C::Reg>)).0 }, pattern)
    }
}

/// Whether shuffles move so many `lanes` of `size` bytes to and from records of `record` bytes.
pub(crate) const fn is_shuffled(record: usize, size: usize, lanes: usize) -> bool {
    record.is_multiple_of(size)
        && matches!(record / size, 1..=MAX_STRIDE)
        && lanes * size >= 16
        && lanes.is_power_of_two()
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    /// Whether `load_field` and `store_field` work for these records.
    pub(crate) const fn shuffles<Record>() -> bool {
        is_shuffled(size_of::<Record>(), T::BYTES, N)
    }

    inlined! {
        /// As `load_field`, for records that LLVM cannot keep in registers.
        ///
        /// # Safety
        /// As for `load_field`.
        pub(crate) unsafe fn load_field_in_memory<Record>(backend: B, records: &[Record; N], field: usize) -> Self {
            let (stride, first) = (Patterns::<B, T, Record>::STRIDE, records.as_ptr().cast::<u8>());
            if const { B::INTERLEAVES && Patterns::<B, T, Record>::STRIDE > 1 }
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
            if const { C::MAY_BE_ICL && C::BYTES > 16 && T::BYTES == 1 && matches!(size_of::<Record>(), 2 | 3) }
                && let Some(icl) = b.icl()
            {
                let span = C::BYTES * size_of::<Record>();
                let offsets = b.add::<u8>(b.constant(bytes!(<_> |k| k * size_of::<Record>())), b.splat(field as u8));
                // SAFETY: the caller's promise; the lanes alone fill a register.
                return assemble!(backend, C, T, long |r| unsafe {
                    pick_bytes(b, icl, records, (r * span, span), offsets)
                });
            }
            let patterns = &Patterns::<C, T, Record>::EXTRACT[field];
            if const { Patterns::<C, T, Record>::TRANSPOSES } {
                // SAFETY: register `r`'s records are four registers long, and inside the array.
                return assemble!(backend, C, T, long |r| unsafe { Patterns::<C, T, Record>::load_transposed(b, records.cast(), r, field) });
            }
            assemble!(backend, C, T, long |r| {
                let mut lanes = b.zero();
                looped!(block < Patterns::<C, T, Record>::STRIDE => {
                    // SAFETY: register `r`'s records are `stride` registers long, and inside the array.
                    let mixed = unsafe { Patterns::<C, T, Record>::load(records.cast(), r, block).assume_init() };
                    lanes = if const { C::SHUFFLES_INTO } {
                        b.shuffle_into(lanes, mixed, &patterns[block])
                    } else if Patterns::<C, T, Record>::MERGES {
                        b.select::<T>(filled(b, &Patterns::<C, T, Record>::INSERT[field][block]), mixed, lanes)
                    } else if const { T::BYTES >= 4 } {
                        // LLVM makes these into shuffles with two sources.
                        let moved = Patterns::<C, T, Record>::shuffle_all(b, mixed, patterns);
                        b.select::<T>(filled(b, &patterns[block]), moved, lanes)
                    } else {
                        b.or(lanes, b.shuffle_blocks(mixed, b.constant(&patterns[block])))
                    }
                });
                if const { Patterns::<C, T, Record>::MERGES && !C::SHUFFLES_INTO } {
                    Patterns::<C, T, Record>::shuffle_all(b, lanes, patterns)
                } else {
                    Patterns::<C, T, Record>::reorder::<false>(b, lanes)
                }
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
            if const { C::MAY_BE_ICL && C::BYTES > 16 && S <= MAX_STRIDE && size_of::<[[E; S]; N]>() >= C::BYTES }
                && let Some(icl) = b.icl()
            {
                let span = C::BYTES / T::BYTES * S * E::BYTES;
                let offsets = b.constant(bytes!(<_> |k| k / T::BYTES * S * E::BYTES + k % T::BYTES));
                let offsets = b.add::<u8>(offsets, b.splat((field * E::BYTES) as u8));
                let low = b.constant(bytes!(<_> |k| if k % T::BYTES < E::BYTES { 0xFF } else { 0 }));
                // SAFETY: the records are lanes throughout, and fill a register.
                return assemble!(backend, C, T, long |r| unsafe {
                    b.and(pick_bytes(b, icl, records, (r * span, span), offsets), low)
                });
            }
            assemble!(backend, C, T, long |r| {
                let mut lanes = b.zero();
                looped!(piece < (16 / T::BYTES * S * E::BYTES).div_ceil(16) => {
                    let (bytes, pattern) = widening_piece::<C, T, E, S, N>(b, records, field, r * C::BYTES / 16, piece);
                    lanes = b.or(lanes, b.lookup_blocks(bytes, pattern))
                });
                lanes
            })
        }

        /// Adds to each byte's place in its block that byte of `moves`, and gives it the byte from there.
        pub(crate) fn moved_in_blocks(self, moves: Self) -> Self {
            registerwise!(T, (b, lanes = self, moves = moves) => {
                b.shuffle_blocks(lanes, b.and(b.add::<u8>(moves, b.constant(bytes!(|k| k))), b.splat(15u8)))
            })
        }

        /// Whether `store_fields` has quicker shuffles for these records than `store_field` has.
        pub(crate) const fn zips<Record>() -> bool {
            B::INTERLEAVES || Patterns::<B, T, Record>::ZIPS
        }

        /// Makes whole records of their fields.
        ///
        /// # Safety
        /// `shuffles` must hold, and the records be writable.
        pub(crate) unsafe fn store_fields<Record>(fields: &[Self; MAX_STRIDE], records: *mut [Record; N]) {
            // SAFETY: the caller's promise.
            unsafe { fitted!(fields[0].backend, N * T::BYTES, |b| Self::store_fields_on(b, fields, records)) }
        }

        unsafe fn store_fields_on<C: Backend, Record>(b: C, [w, x, y, z]: &[Self; MAX_STRIDE], records: *mut [Record; N]) {
            let (stride, first) = (Patterns::<C, T, Record>::STRIDE, records.cast::<u8>());
            unrolled_long!(r < N * T::BYTES / C::BYTES => {
                let fields = [w.register::<C>(r), x.register::<C>(r), y.register::<C>(r), z.register::<C>(r)];
                // SAFETY: register `r`'s records are `stride` registers long, and inside the array.
                unsafe {
                    if const { C::INTERLEAVES } {
                        b.store_fields::<T>(first.add(r * stride * C::BYTES), stride, fields)
                    } else if const { Patterns::<C, T, Record>::STORES_ZIPPED } {
                        Patterns::<C, T, Record>::store_zipped(b, fields, first, r)
                    } else {
                        Patterns::<C, T, Record>::store_blended(b, fields, first, r)
                    }
                }
            });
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
            let patterns = &Patterns::<C, T, Record>::INSERT[field];
            let records = records as *mut [Record; N] as *mut u8;
            if const { C::MAY_BE_ICL && C::BYTES > 16 && T::BYTES == 1 && size_of::<Record>() == 3 }
                && let Some(icl) = b.icl()
            {
                // SAFETY: the caller's promise.
                return unsafe { self.store_thirds_on(b, icl, records, field, mask, opaque) };
            }
            unrolled_long!(r < N * T::BYTES / C::BYTES => looped!(block < Patterns::<C, T, Record>::STRIDE => {
                let pattern = &patterns[if Patterns::<C, T, Record>::MERGES { ALL_BLOCKS } else { block }];
                let lanes = Patterns::<C, T, Record>::reorder::<true>(b, self.register::<C>(r));
                let mut chosen = filled(b, &patterns[block]);
                if let Some(mask) = mask {
                    let mask = Patterns::<C, T, Record>::reorder::<true>(b, mask.0.register::<C>(r));
                    chosen = b.and(chosen, Patterns::<C, T, Record>::shuffle(b, mask, pattern));
                }
                // SAFETY: as in `load_field_on`; only the field's bytes change, to valid lanes.
                unsafe {
                    let old = Patterns::<C, T, Record>::load(records, r, block);
                    let old = if opaque { b.freeze(old) } else { old.assume_init() };
                    let new = match mask {
                        None if C::SHUFFLES_INTO => b.shuffle_into(old, lanes, &patterns[block]),
                        _ => b.select::<T>(chosen, Patterns::<C, T, Record>::shuffle(b, lanes, pattern), old),
                    };
                    let new = if opaque { b.thaw(new) } else { MaybeUninit::new(new) };
                    Patterns::<C, T, Record>::store(new, records, r, block)
                }
            }));
        }
    }
}
