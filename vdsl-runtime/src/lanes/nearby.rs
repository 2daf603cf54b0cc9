//! Loads whose indices mostly lie close together, as in a stencil with clamped edges, a resampler or a stream of bits. Each
//! gives `None` for a step whose indices do not, which then takes a gather.

use super::sequence::view;
use super::step::{RunKind, Step};
use super::witness::Type;
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::indexed::Fetch;
use crate::vector::{Extent, Unaligned, Vector};

/// Whether there can be `Windows`. In a register of one block, their shuffles cost as much as the loads that they save.
pub(super) const fn has_windows<B: Backend, E: Lane, X: Extent>(lanes: usize) -> bool {
    B::BYTES > 16 && lanes.is_multiple_of(8) && lanes <= 64 && matches!(Fetch::of::<B, E, X>(lanes), Fetch::OneByOne)
}

/// The indices `((first + k * stride) >> shift) + plus`, of which the first two terms are in the type `T`.
#[derive(Clone, Copy)]
pub struct Scaled<T> {
    pub first: T,
    pub stride: T,
    pub shift: u32,
    pub plus: usize,
}

/// For each register of 32-bit lanes, a *window* of the slice in which all their elements start.
pub struct Windows<'a, B, E, const N: usize> {
    source: &'a [E],
    /// From each, `Self::reach` elements are inside the slice.
    starts: [usize; 8],
    /// Each lane's distance from its window's start, which is below `Self::LEN`.
    offsets: Vector<B, u32, N>,
    /// Whether the elements all start in a window's first register.
    is_narrow: bool,
    /// How much can be read from each lane's element on.
    bytes: usize,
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

        /// Whether one of the `Scaled` indices may be `bound` or more.
        pub fn may_reach<T: Lane>(&self, first: T, stride: T, shift: u32, plus: usize, bound: usize) -> bool {
            let growth = stride.to_raw().saturating_mul(N as u64);
            let end = (bound as u64).min(T::RAW_MAX).saturating_sub(plus as u64).saturating_mul(1 << (shift % 64)).min(T::RAW_MAX);
            T::FLOAT || first.to_raw() >= end.saturating_sub(growth)
        }

        /// The elements at these indices, if they lie in windows.
        pub fn load_nearby<E: Lane, T: Lane, X: Extent>(&self, source: &[E], indices: impl Nearby<B, N>, _: Type<X>) -> Option<Vector<B, T, N>> {
            first_that_suits!((self.backend, source, indices), if has_windows::<B, E, X>(N) => from_windows, else no_windows)
        }
    }
}

inlined! {
    fn no_windows<B, S, V, R>(_: B, _: S, _: V) -> Option<R> {
        None
    }

    fn from_windows<B: Backend, E: Lane, T: Lane, const N: usize>(b: B, source: &[E], indices: impl Nearby<B, N>) -> Option<Vector<B, T, N>> {
        let Some(windows) = indices.windows(b, source, E::BYTES) else { return None };
        let lanes = if const { E::BYTES == 8 } { windows.longs(0).cast::<E::Unsigned>() } else { windows.words::<false>(0).cast() };
        Some(lanes.retype())
    }

    /// The indices as words. One that does not fit in 31 bits becomes another such, or makes this `None`.
    fn as_words<B: Backend, I: Lane, const N: usize>(indices: Vector<B, I, N>) -> Option<Vector<B, u32, N>> {
        if const { I::FLOAT } {
            let fits = indices.like(-1.0).simd_lt(indices) & indices.simd_lt(indices.like((1u32 << 31) as f64));
            return if fits.all() { Some(indices.to_int_in_range::<i32>().retype()) } else { None };
        }
        if const { I::BYTES == 8 } && indices.out_of_bounds(1 << 31).any() { None } else { Some(indices.cast()) }
    }
}

/// Calls a method with the back end whose registers `N` words fill: `B` or its half.
macro_rules! on_words {
    ($Self:ty, $method:ident($backend:expr, $($argument:expr),*)) => {
        if const { (4 * N).is_multiple_of(B::BYTES) } {
            <$Self>::$method($backend, $($argument),*)
        } else {
            <$Self>::$method($backend.half(), $($argument),*)
        }
    };
}

/// Indices that may lie in windows.
pub trait Nearby<B: Backend, const N: usize>: Copy {
    /// The windows from which so many `bytes` of each lane's elements can be read, without an index that wraps.
    fn windows<E: Lane>(self, b: B, source: &[E], bytes: usize) -> Option<Windows<'_, B, E, N>>;
}

impl<B: Backend, I: Lane, const N: usize> Nearby<B, N> for Vector<B, I, N> {
    inlined! {
        fn windows<E: Lane>(self, b: B, source: &[E], bytes: usize) -> Option<Windows<'_, B, E, N>> {
            let Some(indices) = as_words(self) else { return None };
            let source = &source[..source.len().min(const { if I::FLOAT || I::BYTES > 2 { 1 << 31 } else { I::RAW_MAX as usize } })];
            on_words!(Windows<B, E, N>, around(b, source, indices, bytes))
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> Nearby<B, N> for Scaled<T> {
    inlined! {
        fn windows<E: Lane>(self, b: B, source: &[E], bytes: usize) -> Option<Windows<'_, B, E, N>> {
            let (first, stride, lanes) = (self.first.to_raw(), self.stride.to_raw(), Windows::<B, E, N>::LANES);
            if const { T::FLOAT } || self.shift > 24 || stride >= 64 << self.shift {
                cold();
                return None;
            }
            // All but the last test is the same in every step. A negative lane is too large.
            let mask = (1 << self.shift) - 1;
            let growth = |phase: u64, lanes: usize| ((phase + lanes as u64 * stride) >> self.shift) as usize;
            let len = source.len().min(usize::try_from(T::RAW_MAX).unwrap_or(usize::MAX));
            let is_narrow = growth(mask, lanes - 1) * E::BYTES < 4 * lanes;
            let firsts = len.saturating_sub(Windows::<B, E, N>::reach(bytes, is_narrow) + growth(mask, N - lanes));
            let start = ((first >> self.shift) as usize).wrapping_add(self.plus);
            if growth(mask, lanes - 1) >= Windows::<B, E, N>::LEN || first >= T::RAW_MAX.saturating_sub(N as u64 * stride) || start >= firsts {
                cold();
                return None;
            }
            // LLVM moves the offsets out of the loop if whole steps all start with the same phase.
            let (mut starts, mut phases) = ([0; 8], [0; 8]);
            looped!(r < N / Windows::<B, E, N>::LANES => {
                starts[r % 8] = start + growth(first & mask, r * lanes);
                phases[r % 8] = (((first & mask) + (r * lanes) as u64 * stride) & mask) as u32
            });
            let offsets = on_words!(Windows<B, E, N>, ramps(b, b, phases, stride as u32)).shr_by(self.shift);
            Some(Windows { source, starts, offsets, is_narrow, bytes })
        }
    }
}

impl<'a, B: Backend, E: Lane, const N: usize> Windows<'a, B, E, N> {
    /// The lanes that share a window.
    const LANES: usize = if (4 * N).is_multiple_of(B::BYTES) { B::BYTES / 4 } else { B::BYTES / 8 };
    /// The elements in one: two registers, or one of elements that are narrower than a word.
    const LEN: usize = if E::BYTES >= 4 { 8 * Self::LANES / E::BYTES } else { 4 * Self::LANES / E::BYTES };

    inlined! {
        /// How many elements are read from a window's start on.
        fn reach(bytes: usize, is_narrow: bool) -> usize {
            assert!(const { N.is_multiple_of(Self::LANES) && N <= 8 * Self::LANES } && bytes <= 128);
            (if is_narrow { 4 * Self::LANES / E::BYTES } else { Self::LEN }) + if bytes > E::BYTES { bytes.next_multiple_of(4) / E::BYTES } else { 0 }
        }

        /// Each window starts at the index of its first lane.
        fn around<C: Backend>(c: C, source: &'a [E], indices: Vector<B, u32, N>, bytes: usize) -> Option<Self> {
            let offsets: Vector<B, u32, N> = crate::vector::assemble!(indices.backend(), C, u32, |r| {
                c.sub::<u32>(indices.register::<C>(r), c.permute_words(indices.register::<C>(r), c.zero()))
            });
            let (firsts, mut starts) = (source.len().saturating_sub(Self::reach(bytes, false) - 1), [0; 8]);
            let (mut all_offsets, mut is_inside) = (c.zero(), true);
            unrolled_long!(r < N / Self::LANES => {
                starts[r % 8] = indices.lane(r * Self::LANES) as usize;
                is_inside &= starts[r % 8] < firsts;
                all_offsets = c.or(all_offsets, offsets.register::<C>(r))
            });
            if !is_inside || c.any::<u32>(c.lt::<u32>(c.splat(Self::LEN as u32 - 1), all_offsets)) {
                return None;
            }
            Some(Self { source, starts, offsets, is_narrow: false, bytes })
        }

        /// In each register, a ramp from its own start.
        fn ramps<C: Backend>(c: C, b: B, firsts: [u32; 8], stride: u32) -> Vector<B, u32, N> {
            let ramp = c.mul::<u32>(Vector::<B, u32, N>::iota(b).register::<C>(0), c.splat(stride));
            crate::vector::assemble!(b, C, u32, |r| c.add::<u32>(ramp, c.splat(firsts[r % 8])))
        }

        /// The word that is `at` bytes after the start of each lane's element. Unless it is `WHOLE`, only that element's bits are.
        pub(super) fn words<const WHOLE: bool>(&self, at: usize) -> Vector<B, u32, N> {
            assert!(at.is_multiple_of(4) && at < self.bytes && (self.bytes > E::BYTES || at == 0 && (!WHOLE || E::BYTES >= 4)));
            let (b, bits) = (self.offsets.backend(), self.offsets.shl_by(E::WIDTH.ilog2()));
            let (words, shifts) = (bits.shr_by(5), bits & bits.like_raw(31));
            // SAFETY: by the assertion and `reach`, the windows are inside the slice when they are moved on that far.
            unsafe {
                let low = on_words!(Self, picked(b, self, at, words));
                if const { E::BYTES >= 4 } {
                    low
                } else if WHOLE {
                    low.funnel(on_words!(Self, picked(b, self, at + 4, words)), shifts)
                } else {
                    low.shr_each(shifts)
                }
            }
        }

        /// As `words`, for elements of eight bytes.
        pub(super) fn longs(&self, at: usize) -> Vector<B, u64, N> {
            assert!(E::BYTES == 8 && at.is_multiple_of(8) && at < self.bytes);
            let first = self.offsets.cast::<u64>().shl_by(1);
            // SAFETY: as above.
            unsafe { on_words!(Self, picked(first.backend(), self, at, first | first.shl_by(32) | first.like_raw(1 << 32))) }
        }

        /// The words of each lane's window that its `words` number.
        ///
        /// # Safety
        /// Each window must be readable when it is moved on by `at` bytes.
        unsafe fn picked<C: Backend, W: Lane>(c: C, windows: &Self, at: usize, words: Vector<B, W, N>) -> Vector<B, W, N> {
            crate::vector::assemble!(words.backend(), C, W, long |r| {
                let window = windows.source.as_ptr().wrapping_add(windows.starts[r / (W::BYTES / 4) % 8]).wrapping_byte_add(at).cast::<Unaligned<C::Reg>>();
                // SAFETY: the caller's promise, and lanes are plain bytes.
                let (low, words) = (unsafe { (*window).0 }, words.register::<C>(r));
                if const { E::BYTES < 4 } || windows.is_narrow {
                    c.permute_words(low, words)
                } else {
                    let last = c.splat(Self::LANES as u32 - 1);
                    // SAFETY: as above.
                    let (high, within) = (unsafe { (*window.add(1)).0 }, c.and(words, last));
                    c.select::<u32>(c.lt::<i32>(last, words), c.permute_words(high, within), c.permute_words(low, within))
                }
            })
        }
    }
}
