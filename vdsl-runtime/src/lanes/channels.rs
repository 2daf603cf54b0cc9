//! Records whose *channels* are all computed alike, as those of a pixel often are. They need not be taken apart: a step
//! goes over its records a *chunk* of `N` lanes at a time, in which each lane is of whichever channel lies there.

use super::parts::common_field;
use super::records::Records;
use super::sequence::{element, element_mut};
use super::transposed::copy_opaquely;
use super::varying::Lanes;
use super::way::Way;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{MAX_STRIDE, Mask, Unaligned, Vector};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// A vector for each chunk. Those beyond the lanes of a record are not used.
pub type Chunks<B, T, const N: usize> = [Vector<B, T, N>; MAX_STRIDE];

/// How many lanes of `T` make a record, or 0 if chunks do not suit it.
pub const fn channels<Record, T: Lanes>(lanes: usize) -> usize {
    let bytes = size_of::<T::Leaf>();
    let (count, is_filled) = (size_of::<Record>() / bytes, size_of::<Record>().is_multiple_of(bytes));
    let suits = T::IS_LANE && !T::Leaf::BOOL && lanes.is_power_of_two() && lanes >= MAX_STRIDE && lanes * bytes >= 16;
    if suits && is_filled && matches!(count, 2..=MAX_STRIDE) { count } else { 0 }
}

pub const fn is_same_lane<T: Lanes, U: Lanes>() -> bool {
    T::IS_LANE && U::IS_LANE && T::Leaf::KIND == U::Leaf::KIND
}

/// Which lane of a record each of the `M` stored channels is.
#[derive(Clone, Copy)]
pub struct Layout<B, Record, T, const N: usize, const M: usize> {
    backend: B,
    positions: [usize; M],
    types: PhantomData<fn(Record, T)>,
}

impl<B: Backend, Record, T: Lane, const N: usize, const M: usize> Layout<B, Record, T, N, M> {
    inlined! {
        pub fn new(backend: B, positions: [usize; M]) -> Self {
            Self { backend, positions, types: PhantomData }
        }

        pub fn each_chunk(&self, mut make: impl FnMut(usize) -> Vector<B, T, N>) -> Chunks<B, T, N> {
            let mut chunks = [Vector::zero(self.backend); MAX_STRIDE];
            each_lane_of!(Record, T, |chunk| chunks[chunk % MAX_STRIDE] = make(chunk % MAX_STRIDE));
            chunks
        }

        /// Gives each lane the value that all lanes of its channel share, or zero if it is of none.
        pub fn periodic<U: Lane>(&self, chunk: usize, values: [Vector<B, U, N>; M]) -> Vector<B, U, N> {
            let mut lanes = Vector::zero(self.backend);
            unrolled!(k < M => lanes = lanes_at::<B, Record, T, U, N>(self.backend, chunk, self.positions[k]).select(values[k], lanes));
            lanes
        }

        /// The records from whose lanes at `positions` the channels are made. `None` if that takes moves from one block
        /// to another.
        pub fn source<'a, U: Lane, E, const S: usize>(&self, records: &Records<&'a [E], N, S, false>, positions: [usize; M]) -> Option<Source<'a, B, [E; S], U, N>> {
            let (mut moves, mut stay) = ([Vector::zero(self.backend); M], true);
            unrolled!(k < M => {
                let bytes = (positions[k].wrapping_sub(self.positions[k]) as u8).wrapping_mul(U::BYTES as u8);
                moves[k] = Vector::splat_raw(self.backend, u64::from_ne_bytes([bytes; 8]));
                stay &= bytes == 0
            });
            let can_move = const { 16usize.is_multiple_of(size_of::<[E; S]>()) };
            let moves = if stay { None } else if can_move { Some(self.periodic(0, moves)) } else { return None };
            Some(Source { records: records.all().ok()?, moves, backend: self.backend })
        }
    }
}

inlined! {
    /// The lanes of a chunk that are at this position in their records.
    fn lanes_at<B: Backend, Record, T: Lane, U: Lane, const N: usize>(b: B, chunk: usize, position: usize) -> Mask<B, U, N> {
        let positions = &const {
            let (mut positions, mut k) = ([[0u8; N]; MAX_STRIDE], 0);
            while k < MAX_STRIDE * N && size_of::<Record>() >= T::BYTES {
                positions[k / N][k % N] = (k % (size_of::<Record>() / T::BYTES)) as u8;
                k += 1;
            }
            positions
        };
        let positions = Vector::load(b, &positions[chunk]).cast::<U::Unsigned>();
        positions.simd_eq(positions.like_raw(position as u64)).resize()
    }

    /// Chunk `chunk` of the records, as the machine sees it.
    fn load_chunk<B: Backend, Record, T: Lane, const N: usize>(b: B, records: &[Record; N], chunk: usize) -> Vector<B, T, N> {
        assert!(const { B::OPAQUE_MOVES && (N * T::BYTES).is_multiple_of(16) } && chunk < size_of::<Record>() / T::BYTES);
        let mut lanes = MaybeUninit::<[T::Unsigned; N]>::uninit();
        // SAFETY: the chunk is inside the records, and is whole blocks. The copy initialises every byte.
        unsafe {
            copy_opaquely(b, records.as_ptr().cast::<[T::Unsigned; N]>().add(chunk), lanes.as_mut_ptr());
            Vector::load(b, lanes.assume_init_ref()).retype()
        }
    }
}

pub struct Source<'a, B, Record, T: Lane, const N: usize> {
    records: &'a [Record; N],
    /// For each byte, how far on the one that it takes is.
    moves: Option<Vector<B, T, N>>,
    backend: B,
}

impl<B: Backend, Record, T: Lane, const N: usize> Source<'_, B, Record, T, N> {
    inlined! {
        pub fn chunk(&self, chunk: usize) -> Vector<B, T, N> {
            let lanes = load_chunk::<B, Record, T, N>(self.backend, self.records, chunk);
            match self.moves {
                Some(moves) => lanes.moved_in_blocks(moves),
                None => lanes,
            }
        }
    }
}

impl<E, const N: usize, const S: usize> Records<&[E], N, S, false> {
    inlined! {
        /// Which lane of each record a part of its element `offset` is.
        pub fn position<P>(&self, offset: usize, part: &impl Way<E, Target = P>, inner: &[usize]) -> Option<usize> {
            let records = self.all().ok()?;
            common_field::<[E; S], P, N>(
                #[inline(always)]
                |k| (&raw const records[k], element(&records[k], offset).and_then(#[inline(always)] |element| Some(part.get(element, inner)?.0))),
            )
        }
    }
}

/// Stores chunks, in the channels that have been shown to be lanes.
pub struct Target<'a, B, E, T: Lane, const N: usize, const S: usize> {
    records: Records<&'a mut [E], N, S, false>,
    chunks: Option<Chunks<B, T, N>>,
    is_stored: [bool; MAX_STRIDE],
}

impl<'a, B: Backend, E, T: Lane, const N: usize, const S: usize> Target<'a, B, E, T, N, S> {
    inlined! {
        pub fn new(records: Records<&'a mut [E], N, S, false>, chunks: Option<Chunks<B, T, N>>) -> Self {
            Self { records, chunks, is_stored: [false; MAX_STRIDE] }
        }

        /// Adds the channel that is this part of element `offset`, and is held as `H`.
        pub fn channel<H: Lanes>(&mut self, offset: usize, part: &impl Way<E, Target = H::Scalar>, inner: &[usize]) -> &mut Self {
            let position = match self.records.all() {
                Ok(records) if const { channels::<[E; S], H>(N) != 0 && size_of::<H::Scalar>() == T::BYTES } => common_field::<[E; S], H::Scalar, N>(
                    #[inline(always)]
                    |k| (&raw const records[k], match element_mut(&mut records[k], offset) {
                        Some(element) => part.get_mut(element, inner).map(#[inline(always)] |at| at.0.cast_const()),
                        None => None,
                    }),
                ),
                _ => None,
            };
            match position {
                Some(position) => self.is_stored[position] = true,
                None => self.chunks = None,
            }
            self
        }

        /// Says whether it could.
        pub fn store(&mut self) -> bool {
            let (Some(chunks), Ok(records)) = (&self.chunks, self.records.all()) else { return false };
            each_lane_of!([E; S], T, |chunk| {
                let (new, b) = (chunks[chunk], chunks[0].backend());
                let mut lanes = new;
                looped!(position < size_of::<[E; S]>() / T::BYTES => if !self.is_stored[position] {
                    lanes = lanes_at::<B, [E; S], T, T, N>(b, chunk, position).select(load_chunk(b, records, chunk), lanes)
                });
                // SAFETY: the chunk is inside the records. Only exclusive numbers of `T`'s size change, and the other
                // bytes go back as they came.
                fitted!(b, N * T::BYTES, |c| unsafe { store_thawed(c, lanes, records.as_mut_ptr().cast::<[T; N]>().add(chunk)) })
            });
            true
        }
    }
}

inlined! {
    /// # Safety
    /// The lanes must be whole registers, and `target` writable.
    unsafe fn store_thawed<C: Backend, B: Backend, T: Lane, const N: usize>(c: C, lanes: Vector<B, T, N>, target: *mut [T; N]) {
        let target = target.cast::<Unaligned<MaybeUninit<C::Reg>>>();
        // SAFETY: the caller's promise.
        unrolled!(r < N * T::BYTES / C::BYTES => unsafe { (*target.add(r)).0 = c.thaw(lanes.register::<C>(r)) });
    }
}
