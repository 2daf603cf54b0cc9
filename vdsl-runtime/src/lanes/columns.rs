//! Reads a few adjacent elements for each lane with one wide load, and shuffles them into *columns*. A column has a word
//! of each lane, or its element if that is longer.

use super::transposed::{place, transpose_blocks};
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Unaligned, Vector};
use core::mem::MaybeUninit;

/// The most elements that there is room for in each lane.
pub(super) const MAX_SPAN: usize = 16;

#[repr(C, align(64))]
pub struct Columns<E, const N: usize>(MaybeUninit<[[E; N]; MAX_SPAN]>);

impl<E, const N: usize> Columns<E, N> {
    pub const NEW: Self = Self(MaybeUninit::uninit());
}

/// Whether so many lanes of a column of `E`s are whole registers.
pub(super) const fn fills_registers<E>(lanes: usize) -> bool {
    lanes.is_power_of_two() && (lanes >= 4 || lanes == 2 && size_of::<E>() == 8)
}

/// The words of a `Run`. One of no size stands for a block.
const fn words<Run>() -> usize {
    if size_of::<Run>() == 0 { 4 } else { size_of::<Run>().div_ceil(4) }
}

/// What is read for a `Run`: whole blocks, and then a word, two words or one more block.
pub(super) const fn bytes_read<Run>() -> usize {
    4 * (words::<Run>() + (words::<Run>() % 4 == 3) as usize)
}

/// The index of each lane's first element.
pub(super) trait Starts: Copy {
    /// `lane` is below the number of lanes.
    fn of(self, lane: usize) -> usize;

    /// Whether the bytes there are read opaquely.
    const IS_OPAQUE: bool = false;
}

impl<I: Lane, const N: usize> Starts for &[I; N] {
    #[inline(always)]
    fn of(self, lane: usize) -> usize {
        // SAFETY: it is a reference. Being volatile, the read keeps LLVM from taking the lanes out of their registers.
        unsafe { (&raw const self[lane]).read_volatile() }.lane_cast()
    }
}

/// The starts of elements that may hold anything. See `parts.rs`.
#[derive(Clone, Copy)]
pub(super) struct Opaque<'a, I, const N: usize>(pub &'a [I; N]);

impl<I: Lane, const N: usize> Starts for Opaque<'_, I, N> {
    const IS_OPAQUE: bool = true;

    #[inline(always)]
    fn of(self, lane: usize) -> usize {
        self.0[lane].lane_cast()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub first: usize,
    pub stride: usize,
}

impl Starts for Line {
    #[inline(always)]
    fn of(self, lane: usize) -> usize {
        super::stepped::index(self.first, self.stride, lane)
    }
}

impl<E: Lane, const N: usize> Columns<E, N> {
    inlined! {
        pub(super) fn as_mut_ptr(&mut self) -> *mut [E; N] {
            self.0.as_mut_ptr().cast()
        }

        /// # Safety
        /// The column must be initialised.
        pub(super) unsafe fn get<B: Backend, W: Lane>(&self, b: B, column: usize) -> Vector<B, W, N> {
            // SAFETY: the caller's promise, and the room is aligned.
            Vector::load(b, unsafe { &*self.0.as_ptr().cast::<[W; N]>().add(column) })
        }

        pub(super) fn set<B: Backend, W: Lane>(&mut self, column: usize, lanes: Vector<B, W, N>) {
            assert!(column < MAX_SPAN * E::BYTES / W::BYTES);
            // SAFETY: the column lies inside the room, and is laid out as the vector is.
            unsafe { self.0.as_mut_ptr().cast::<Vector<B, W, N>>().add(column).write(lanes) }
        }

        /// Initialises the columns of a `Run` from each start.
        ///
        /// # Safety
        /// There, `bytes_read` must be readable, and initialised unless they are opaque. `fills_registers` must hold, and the room take a `Run`.
        pub(super) unsafe fn read<B: Backend, Run, S>(&mut self, b: B, source: *const S, starts: impl Starts) {
            // SAFETY: the caller's promise.
            unsafe {
                unrolled_long!(block < (words::<Run>() + 1) / 4 => match const { E::BYTES } {
                    8 => self.read_blocks::<B, u64, S, _>(b, 2 * block, source.wrapping_byte_add(16 * block), starts),
                    _ => self.read_blocks::<B, u32, S, _>(b, 4 * block, source.wrapping_byte_add(16 * block), starts),
                });
                let column = const { words::<Run>() / 4 * 4 };
                let rest = source.wrapping_byte_add(4 * column);
                if const { words::<Run>() % 4 == 1 } {
                    self.set(column, gather::<B, u32, S, _, N>(b, rest, starts));
                } else if const { words::<Run>() % 4 == 2 && E::BYTES == 8 } {
                    self.set(column / 2, gather::<B, u64, S, _, N>(b, rest, starts));
                } else if const { words::<Run>() % 4 == 2 } {
                    let pairs = gather::<B, u64, S, _, N>(b, rest, starts);
                    self.set(column, pairs.cast::<u32>());
                    self.set(column + 1, pairs.shr_by(32).cast::<u32>());
                }
            }
        }

        /// # Safety
        /// As for `read`, of one block, whose first column of `W`s is this one.
        unsafe fn read_blocks<B: Backend, W: Lane, S, A: Starts>(&mut self, b: B, column: usize, source: *const S, starts: A) {
            let mut blocks = MaybeUninit::<[[u32; 4]; N]>::uninit();
            let blocks = blocks.as_mut_ptr().cast::<[u32; 4]>();
            // SAFETY: the caller's promise. Every block is written, and the room is a whole number of blocks.
            unsafe {
                each_lane_of!([W; N], W, |k| {
                    let (block, target) = (source.add(starts.of(k)), blocks.add(place::<B, W, N>(k)));
                    if A::IS_OPAQUE {
                        (*target.cast::<Unaligned<<B::Block as Backend>::Reg>>()).0 = b.block().load_opaque(block.cast());
                    } else {
                        *target = block.cast::<[u32; 4]>().read_unaligned();
                    }
                });
                let columns = self.0.as_mut_ptr().cast::<[W; N]>().add(column);
                fitted!(b, N * W::BYTES, |fit| transpose_blocks::<_, W, N, true>(fit, blocks.cast(), columns));
            }
        }
    }
}

inlined! {
    /// # Safety
    /// As for `Columns::read`, of one `W`.
    unsafe fn gather<B: Backend, W: Lane, S, A: Starts, const N: usize>(b: B, source: *const S, starts: A) -> Vector<B, W, N> {
        let mut words = [W::default(); N];
        // SAFETY: the caller's promise, and any bytes are an integer.
        each_lane!(k => words[k] = unsafe {
            let word = source.add(starts.of(k));
            if A::IS_OPAQUE { b.load_opaque_word(word.cast()) } else { (*word.cast::<Unaligned<W>>()).0 }
        });
        Vector::load(b, &words)
    }
}
