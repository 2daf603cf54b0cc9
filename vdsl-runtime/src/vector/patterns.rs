//! How a register of lanes is spread over the registers of their records, and the shuffles between the two.

use super::Unaligned;
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// The shuffles between a block of lanes and the `stride` blocks of records that they are spread over.
pub(super) struct Patterns<C, T, Record>(PhantomData<(C, T, Record)>);

/// The greatest number of lanes in a record for which shuffles beat moving each lane.
pub(crate) const MAX_STRIDE: usize = 4;

/// By field, then by block of the records.
type Table = [[[u8; 64]; MAX_STRIDE + 1]; MAX_STRIDE];

/// Where a table has the patterns of all blocks laid over each other.
pub(super) const ALL_BLOCKS: usize = MAX_STRIDE;

struct Tables {
    extract: Table,
    insert: Table,
}

impl Tables {
    /// Goes through constant generics, so that rustc works out the tables once for all the types that share them.
    const fn of(block: usize, size: usize, stride: usize) -> &'static Self {
        const fn by_size<const BLOCK: usize>(size: usize, stride: usize) -> &'static Tables {
            match size {
                1 => by_stride::<BLOCK, 1>(stride),
                2 => by_stride::<BLOCK, 2>(stride),
                4 => by_stride::<BLOCK, 4>(stride),
                _ => by_stride::<BLOCK, 8>(stride),
            }
        }
        const fn by_stride<const BLOCK: usize, const SIZE: usize>(stride: usize) -> &'static Tables {
            match stride {
                1 => once::<BLOCK, SIZE, 1>(),
                2 => once::<BLOCK, SIZE, 2>(),
                3 => once::<BLOCK, SIZE, 3>(),
                4 => once::<BLOCK, SIZE, 4>(),
                _ => once::<16, 1, 0>(),
            }
        }
        const fn once<const BLOCK: usize, const SIZE: usize, const STRIDE: usize>() -> &'static Tables {
            &const { Tables::new(BLOCK, SIZE, STRIDE) }
        }
        match block {
            16 => by_size::<16>(size, stride),
            32 => by_size::<32>(size, stride),
            _ => by_size::<64>(size, stride),
        }
    }

    const fn new(block_bytes: usize, size: usize, stride: usize) -> Self {
        let (mut extract, mut field) = ([[[0xFF; 64]; MAX_STRIDE + 1]; MAX_STRIDE], 0);
        let mut insert = extract;
        while field < stride {
            let mut k = 0;
            while k < 64 {
                let in_lanes = k % block_bytes;
                let in_records = (in_lanes / size * stride + field) * size + k % size;
                let (block, in_block) = (in_records / block_bytes, in_records % block_bytes);
                extract[field][block][k] = in_block as u8;
                extract[field][ALL_BLOCKS][k] = in_block as u8;
                insert[field][block][k - in_lanes + in_block] = in_lanes as u8;
                insert[field][ALL_BLOCKS][k - in_lanes + in_block] = in_lanes as u8;
                k += 1;
            }
            field += 1;
        }
        Self { extract, insert }
    }
}

impl<C: Backend, T: Lane, Record> Patterns<C, T, Record> {
    pub const STRIDE: usize = size_of::<Record>() / T::BYTES;
    /// The bytes of a block. AVX-512 moves wide lanes across a whole register as cheaply as within 16 bytes. On AVX2,
    /// that is still cheaper than moving halves if two or three registers hold the records.
    const BLOCK: usize = if T::BYTES >= 4 && (C::BYTES == 64 || Self::STRIDE <= 3) { C::BYTES } else { 16 };
    /// Whether the records are loaded a register at a time, though that has several blocks. The lanes then come out
    /// in another order, and one permutation for each field costs less than moving four blocks one by one.
    const REORDERS: bool = C::BYTES == 64 && T::BYTES < 4 && !Self::MERGES;
    const TABLES: &Tables = Tables::of(Self::BLOCK, T::BYTES, Self::STRIDE);
    pub const EXTRACT: &Table = &Self::TABLES.extract;
    pub const INSERT: &Table = &Self::TABLES.insert;
    /// With an odd stride, no two lanes of a field have the same place in their blocks. One shuffle then does for all
    /// blocks, beside a blend for each.
    pub const MERGES: bool = Self::STRIDE == 3;

    /// Whether four blocks are transposed as words, which lets the fields share most of their shuffles.
    pub const TRANSPOSES: bool = Self::STRIDE == 4 && T::BYTES < 4 && !C::SHUFFLES_INTO && !C::PORTABLE;

    /// Whether zips make the records in fewer shuffles than a store of each field takes.
    pub const ZIPS: bool = matches!(Self::STRIDE, 2 | 4) && !C::PORTABLE && (C::BYTES < 64 || T::BYTES < 4);
    /// Whether to use `store_zipped`. LLVM would join the pieces of wider blocks into stores that lie across cache lines.
    pub const STORES_ZIPPED: bool = Self::ZIPS && Self::BLOCK == 16;

    inlined! {
        /// The `block`th block of the records of each block of lanes in register `r`.
        ///
        /// # Safety
        /// That register's records, which are `STRIDE` registers long, must be readable.
        pub unsafe fn load(records: *const u8, r: usize, block: usize) -> MaybeUninit<C::Reg> {
            // SAFETY: the caller's promise, and any bytes will do.
            unsafe {
                if const { Self::BLOCK > 16 || Self::REORDERS } {
                    (*(records as *const Unaligned<MaybeUninit<C::Reg>>).add(r * Self::STRIDE + block)).0
                } else {
                    load_blocks::<C>(records.add(r * Self::STRIDE * C::BYTES + 16 * block), Self::STRIDE)
                }
            }
        }

        /// # Safety
        /// As for `load`, but the records must be writable.
        pub unsafe fn store(mixed: MaybeUninit<C::Reg>, records: *mut u8, r: usize, block: usize) {
            // SAFETY: the caller's promise, and any bytes will do.
            unsafe {
                if const { Self::BLOCK > 16 || Self::REORDERS } {
                    (*(records as *mut Unaligned<MaybeUninit<C::Reg>>).add(r * Self::STRIDE + block)).0 = mixed
                } else {
                    store_blocks::<C>(mixed, records.add(r * Self::STRIDE * C::BYTES + 16 * block), Self::STRIDE)
                }
            }
        }

        /// A field of the records of register `r`, if `TRANSPOSES` holds.
        ///
        /// # Safety
        /// As for `load`, and the records must be initialised.
        pub unsafe fn load_transposed(b: C, records: *const u8, r: usize, field: usize) -> C::Reg {
            let by_field = b.constant(bytes!(<T> |k| (k % 4 / T::BYTES * 4 + k % 16 / 4) * T::BYTES + k % T::BYTES));
            let mut words = [b.zero(); 4];
            // SAFETY: the caller's promise.
            looped!(block < 4 => words[block] = b.shuffle_blocks(unsafe { Self::load(records, r, block).assume_init() }, by_field));
            let (first, second) = match field < 2 {
                true => (b.zip_blocks::<u32, false>(words[0], words[1]), b.zip_blocks::<u32, false>(words[2], words[3])),
                false => (b.zip_blocks::<u32, true>(words[0], words[1]), b.zip_blocks::<u32, true>(words[2], words[3])),
            };
            let lanes = if field.is_multiple_of(2) { b.zip_blocks::<u64, false>(first, second) } else { b.zip_blocks::<u64, true>(first, second) };
            Self::reorder::<false>(b, lanes)
        }

        /// Stores all two or four fields of the records of register `r`.
        ///
        /// # Safety
        /// As for `store`.
        pub unsafe fn store_zipped(b: C, fields: [C::Reg; 4], records: *mut u8, r: usize) {
            let mut blocks = fields;
            looped!(k < 4 => blocks[k] = Self::reorder::<true>(b, fields[k]));
            let blocks = zipped::<C, T>(b, blocks, Self::STRIDE);
            // SAFETY: the caller's promise.
            unrolled!(block < Self::STRIDE => unsafe {
                let zipped = MaybeUninit::new(blocks[block % 4]);
                match Self::REORDERS {
                    true => Self::store(zipped, records, r, block),
                    false => store_blocks::<C>(zipped, records.add(r * Self::STRIDE * C::BYTES + 16 * block), Self::STRIDE),
                }
            });
        }

        /// As `store_zipped`, for any number of fields.
        ///
        /// # Safety
        /// As for `store`.
        pub unsafe fn store_blended(b: C, fields: [C::Reg; 4], records: *mut u8, r: usize) {
            looped!(block < Self::STRIDE => {
                let mut mixed = b.zero();
                looped!(field < Self::STRIDE => {
                    let (patterns, lanes) = (&Self::INSERT[field], Self::reorder::<true>(b, fields[field]));
                    let moved = Self::shuffle(b, lanes, &patterns[if Self::MERGES { ALL_BLOCKS } else { block }]);
                    mixed = b.select::<T>(filled(b, &patterns[block]), moved, mixed)
                });
                // SAFETY: the caller's promise.
                unsafe { Self::store(MaybeUninit::new(mixed), records, r, block) }
            });
        }

        /// Moves the bytes that a pattern fills, and leaves anything in the rest.
        pub fn shuffle(b: C, register: C::Reg, pattern: &[u8; 64]) -> C::Reg {
            if const { Self::BLOCK > 16 } {
                b.permute_words(register, b.and(b.shr::<u32>(b.constant(pattern), 2), b.splat(Self::BLOCK as u32 / 4 - 1)))
            } else {
                b.shuffle_blocks(register, b.constant(pattern))
            }
        }

        /// As `shuffle`, by the patterns of all blocks, which fill every lane.
        pub fn shuffle_all(b: C, register: C::Reg, patterns: &[[u8; 64]; MAX_STRIDE + 1]) -> C::Reg {
            if const { Self::BLOCK > 16 } {
                Self::shuffle(b, register, &patterns[ALL_BLOCKS])
            } else {
                b.shuffle_fixed::<T>(register, &patterns[ALL_BLOCKS])
            }
        }

        /// Puts lanes in the order of their records, or with `BACK`, in the order that the patterns have them in.
        pub fn reorder<const BACK: bool>(b: C, lanes: C::Reg) -> C::Reg {
            // Each block of records gives a piece of the lanes, and the pieces are transposed.
            const fn order(k: usize, stride: usize, rows: usize) -> usize {
                let (piece, word) = (k / (16 / stride), k / 4 % (4 / stride));
                if k.is_multiple_of(4) { (piece % rows * (4 * stride / rows) + piece / rows) * (4 / stride) + word } else { 0 }
            }
            match Self::STRIDE {
                2 if Self::REORDERS && BACK => b.permute_words(lanes, b.constant(bytes!(|k| order(k, 2, 2)))),
                2 if Self::REORDERS => b.permute_words(lanes, b.constant(bytes!(|k| order(k, 2, 4)))),
                4 if Self::REORDERS => b.permute_words(lanes, b.constant(bytes!(|k| order(k, 4, 4)))),
                _ => lanes,
            }
        }
    }
}

inlined! {
    /// In each block, the lanes of the first two registers by turns, or of all four. That transposes a square.
    pub(crate) fn zipped<C: Backend, T: Lane>(b: C, [w, x, y, z]: [C::Reg; 4], count: usize) -> [C::Reg; 4] {
        if count == 2 {
            return [b.zip_blocks::<T, false>(w, x), b.zip_blocks::<T, true>(w, x), y, z];
        }
        let (low, high) = ([b.zip_blocks::<T, false>(w, y), b.zip_blocks::<T, false>(x, z)], [b.zip_blocks::<T, true>(w, y), b.zip_blocks::<T, true>(x, z)]);
        [b.zip_blocks::<T, false>(low[0], low[1]), b.zip_blocks::<T, true>(low[0], low[1]), b.zip_blocks::<T, false>(high[0], high[1]), b.zip_blocks::<T, true>(high[0], high[1])]
    }

    /// The mask of the bytes that a pattern fills.
    pub(super) fn filled<C: Backend>(b: C, pattern: &[u8; 64]) -> C::Reg {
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
