//! Loads whose indices mostly lie close together, as in a stencil with clamped edges or in a resampler. Each gives `None`
//! for a step whose indices do not, which then takes a gather.

use super::sequence::view;
use super::step::{RunKind, Step};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::indexed::Fetch;
use crate::vector::{Extent, Unaligned, Vector};

/// Whether `load_nearby` can succeed. In a register of one block, its shuffles cost as much as the loads that they save.
pub(super) const fn has_windows<B: Backend, E: Lane, X: Extent>(lanes: usize) -> bool {
    B::BYTES > 16 && E::BYTES <= 4 && lanes.is_multiple_of(8) && matches!(Fetch::of::<B, E, X>(lanes), Fetch::OneByOne)
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// The elements at these indices, if they follow each other inside the slice.
        pub fn load_consecutive<E: Lane, I: Lane, T: Lane>(
            &self,
            source: &[E],
            indices: Vector<B, I, N>,
        ) -> Option<Vector<B, T, N>> {
            // A lane that is negative, or that the next would wrap from, is too large.
            let first = indices.lane(0).to_raw();
            if const { I::FLOAT || I::BOOL } || first > I::RAW_MAX.saturating_sub(N as u64) {
                return None;
            }
            let expected = indices.like_raw(first) + Vector::iota(self.backend);
            match view(source, usize::try_from(first).unwrap_or(usize::MAX), N).and_then(<[E]>::first_chunk) {
                Some(elements) if indices.simd_eq(expected).all() => Some(Vector::load(self.backend, elements).retype()),
                _ => None,
            }
        }

        /// The elements at these indices, if each register's lie in a *window* of the slice that starts at its first.
        pub fn load_nearby<E: Lane, I: Lane, T: Lane, X: Extent>(
            &self,
            source: &[E],
            indices: Vector<B, I, N>,
            _: Type<X>,
        ) -> Option<Vector<B, T, N>> {
            first_that_suits!(
                (source, indices),
                if !has_windows::<B, E, X>(N) => no_windows,
                if (4 * N).is_multiple_of(B::BYTES) => from_windows::<B, B, E, I, T, N>,
                else from_windows::<B, B::Half, E, I, T, N>
            )
        }
    }
}

inlined! {
    fn no_windows<S, V, R>(_: S, _: V) -> Option<R> {
        None
    }

    /// The indices as words. One that does not fit in 31 bits becomes another such, or makes this `None`.
    fn as_words<B: Backend, I: Lane, const N: usize>(indices: Vector<B, I, N>) -> Option<Vector<B, u32, N>> {
        if const { I::FLOAT } {
            let fits = indices.like(-1.0).simd_lt(indices) & indices.simd_lt(indices.like((1u32 << 31) as f64));
            return if fits.all() { Some(indices.to_int_in_range::<i32>().retype()) } else { None };
        }
        if const { I::BYTES == 8 } && indices.out_of_bounds(1 << 31).any() { None } else { Some(indices.cast()) }
    }

    /// `C` is `B` or its half, whose registers `N` words fill.
    fn from_windows<B: Backend, C: Backend, E: Lane, I: Lane, T: Lane, const N: usize>(source: &[E], indices: Vector<B, I, N>) -> Option<Vector<B, T, N>> {
        let Some(indices) = as_words(indices) else { return None };
        // SAFETY: the vector's token proves `C`.
        let (backend, b): (B, C) = (indices.backend(), unsafe { cut!(indices.backend()) });
        // Two registers of words, or one of narrower elements.
        let window = const { if E::BYTES == 4 { C::BYTES / 2 } else { C::BYTES / E::BYTES } };
        let (starts, mut all_offsets, mut is_inside) = (source.len().min(1 << 31).saturating_sub(window - 1), b.zero(), true);
        unrolled_long!(r < 4 * N / C::BYTES => {
            is_inside &= (indices.lane(r * C::BYTES / 4) as usize) < starts;
            all_offsets = b.or(all_offsets, offsets(b, indices.register::<C>(r)))
        });
        if !is_inside || b.any::<u32>(b.lt::<u32>(b.splat(window as u32 - 1), all_offsets)) {
            return None;
        }
        let words: Vector<B, u32, N> = crate::vector::assemble!(backend, C, u32, long |r| {
            // SAFETY: the window from this register's first index on is inside the slice.
            unsafe { pick(b, source.as_ptr().add(indices.lane(r * C::BYTES / 4) as usize), offsets(b, indices.register::<C>(r))) }
        });
        Some(words.cast::<E::Unsigned>().retype())
    }

    fn offsets<C: Backend>(b: C, indices: C::Reg) -> C::Reg {
        b.sub::<u32>(indices, b.permute_words(indices, b.zero()))
    }

    /// In the low bits of each word, the element at that offset.
    ///
    /// # Safety
    /// The window must be readable.
    unsafe fn pick<C: Backend, E: Lane>(b: C, window: *const E, offsets: C::Reg) -> C::Reg {
        let (window, last_word) = (window.cast::<Unaligned<C::Reg>>(), b.splat(C::BYTES as u32 / 4 - 1));
        // SAFETY: the caller's promise, and lanes are plain bytes.
        let low = unsafe { (*window).0 };
        if const { E::BYTES == 4 } {
            // SAFETY: as above.
            let (high, words) = (unsafe { (*window.add(1)).0 }, b.and(offsets, last_word));
            return b.select::<u32>(b.lt::<i32>(last_word, offsets), b.permute_words(high, words), b.permute_words(low, words));
        }
        let bits = b.shl::<u32>(offsets, E::WIDTH.ilog2());
        b.shr_each::<u32>(b.permute_words(low, b.shr::<u32>(bits, 5)), b.and(bits, b.splat(31u32)))
    }
}
