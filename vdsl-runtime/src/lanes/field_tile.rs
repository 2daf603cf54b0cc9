//! Loads of several fields of one element in each lane, as from the nodes of a tree. See `tile.rs`, and `parts.rs` for why
//! the bytes are read opaquely.

use super::columns::{Columns, MAX_SPAN, Opaque, bytes_read, fills_registers};
use super::indexed::Indices;
use super::parts::common_field;
use super::varying::Lanes;
use super::way::{AsLeaf, Way};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::indexed::Spare;
use crate::vector::{InBounds, Vector};

/// Whether a tile may serve the fields of `E`s that are `T`s.
pub const fn may_tile_fields<E, T: Lanes>() -> bool {
    T::IS_LANE && fits::<E>()
}

const fn fits<E>() -> bool {
    size_of::<E>() > 2 && size_of::<E>() <= 4 * MAX_SPAN
}

/// A column for each word of the elements. LLVM drops the loads of the blocks that no field is taken from.
pub struct FieldTile<'a, B, E, I: Lane, const N: usize> {
    /// Initialised, as far as an `E` goes, if there are `indices`.
    columns: Columns<u32, N>,
    table: &'a [E],
    indices: Option<InBounds<B, I::LaneAsIndex, N>>,
}

impl<'a, B: Backend, E, I: Lane, const N: usize> FieldTile<'a, B, E, I, N> {
    pub const NEW: Self = Self { columns: Columns::NEW, table: &[], indices: None };
    const SUITS: bool = fits::<E>() && B::OPAQUE_MOVES && fills_registers::<u32>(N);

    inlined! {
        /// It stays empty if a lane is out of bounds, or its words reach beyond the table.
        pub fn fill(&mut self, table: &'a [E], indices: Indices<B, I, N>) {
            first_that_suits!((self, table, indices), if Self::SUITS => Self::read, else |_, _, _| ())
        }

        fn read(&mut self, table: &'a [E], Indices(indices): Indices<B, I, N>) {
            let beyond = const { if Self::SUITS { (bytes_read::<E>() - size_of::<E>()).div_ceil(size_of::<E>()) } else { 0 } };
            let Some(inside) = indices.within(table.len().saturating_sub(beyond)) else { return };
            // SAFETY: all that is read lies in the table, and this is only called where the tile suits.
            unsafe { self.columns.read::<B, E, E>(indices.backend(), table.as_ptr(), Opaque(inside.stored(&mut Spare::new()).indices())) };
            (self.table, self.indices) = (table, Some(inside));
        }

        /// A part of each element, if the tile is filled and that part is in the same place inside each.
        pub fn get<P: Lane, T: Lane>(&self, b: B, part: &impl Way<E, Target = P>, inner: &[usize]) -> Option<Vector<B, T, N>> {
            let Some(indices) = self.indices else { return None };
            let field = common_field::<E, P, N>(#[inline(always)] |k| {
                let element = indices.element(self.table, k);
                (element, part.get(element, inner).map(|at| at.0))
            });
            let Some(field) = field else { return None };
            let byte = field * P::BYTES;
            assert!(Self::SUITS && byte + P::BYTES <= size_of::<E>());
            // SAFETY: the part's words are the element's.
            let [low, high] = unsafe { [self.columns.get::<B, u32>(b, byte / 4), self.columns.get(b, (byte + P::BYTES - 1) / 4)] };
            let lanes = match const { P::BYTES } {
                8 => (low.cast::<u64>() | high.cast::<u64>().shl_by(32)).cast::<P::Unsigned>(),
                _ => low.shr_by((byte % 4 * 8) as u32).cast(),
            };
            Some(lanes.retype())
        }

        /// As `get`, for a part that may turn out not to be a number.
        pub fn get_whole<T: Lanes>(&self, b: B, ty: Type<T>, part: &impl Way<E, Target = T::Scalar>, inner: &[usize]) -> Option<T::Varying<B, N>> {
            if const { T::IS_LANE } { ty.of_leaf(self.get(b, &AsLeaf(ty, part), inner)) } else { None }
        }
    }
}
