//! Contiguous loads and stores: whole, with an explicit length, and masked.

use super::operand::Operand;
use super::scope::{Covers, Done, On, Scope};
use super::{Mask, Simd};
use crate::backend::Backend;
use crate::number::Element;
use crate::vector::{self, Vector};
use core::mem::MaybeUninit;

#[cold]
#[track_caller]
pub(super) fn slice_too_short(end: usize, len: usize) -> ! {
    panic!("range end index {end} out of range for slice of length {len}")
}

/// Hints that `elements[index]` will soon be read. It changes nothing but speed, and any index is allowed.
///
/// ```
/// let (data, mut sum) = ([1; 256], 0);
/// for (k, x) in data.iter().enumerate() {
///     vdsl::prefetch(&data, k + 64);
///     sum += x;
/// }
/// assert_eq!(sum, 256);
/// ```
#[inline(always)]
pub fn prefetch<T>(elements: &[T], index: usize) {
    let _address = elements.as_ptr().wrapping_add(index).cast::<i8>();
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: the whole program has SSE, and a prefetch faults on no address.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(_address)
    };
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch faults on no address, and has no effect that the program can see.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address.addr(), options(nomem, nostack, preserves_flags))
    };
}

inlined! {
    /// Panics unless a slice of `len` elements has one for every active lane. Returns `len` cut to `N`, from which LLVM
    /// sees that a store of every lane needs no mask.
    #[track_caller]
    fn require<B: Backend, T: Element, C: Covers<N>, const N: usize>(b: B, scope: C, len: usize) -> usize {
        if len < N {
            let end = if C::MASKED { 64 - scope.active::<B, T>(b).to_bits().leading_zeros() as usize } else { N };
            if end > len {
                slice_too_short(end, len);
            }
        }
        len.min(N)
    }

    /// Stores the chosen lanes that `target` has room for.
    fn store_chosen<B: Backend, T: Element, const N: usize>(
        v: Vector<B, T, N>,
        target: &mut [T],
        chosen: vector::Mask<B, T, N>,
    ) -> Done<()> {
        match target.first_chunk_mut() {
            Some(whole) => v.store_where(whole, chosen),
            None => v.store_first_where(target, chosen),
        }
        Done(())
    }

    /// Stores the active lanes that `target` has room for.
    fn store_active<B: Backend, T: Element, C: Covers<N>, const N: usize>(
        scope: C,
        v: Vector<B, T, N>,
        target: &mut [T],
    ) -> Done<()> {
        if const { C::MASKED } {
            return store_chosen(v, target, scope.active(v.backend()));
        }
        v.write_first(target);
        Done(())
    }

    /// As `store_active`, to elements that need not be initialised.
    fn write_active<B: Backend, T: Element, C: Covers<N>, const N: usize>(
        scope: C,
        v: Vector<B, T, N>,
        target: &mut [MaybeUninit<T>],
    ) -> Done<()> {
        if const { C::MASKED } { v.write_where(target, scope.active::<B, T>(v.backend())) } else { v.write_first(target) }
        Done(())
    }

    /// The lanes of `loaded` that are active, and those of `or` elsewhere.
    fn active_or<B: Backend, T: Element, C: Covers<N>, const N: usize>(
        scope: C,
        loaded: Vector<B, T, N>,
        or: Vector<B, T, N>,
    ) -> Vector<B, T, N> {
        if const { C::MASKED } { scope.active::<B, T>(or.backend()).select(loaded, or) } else { loaded }
    }

    fn load_or_zero<B: Backend, T: Element, const N: usize>(b: B, source: &[T]) -> Vector<B, T, N> {
        match source.first_chunk() {
            Some(whole) if const { N * T::BYTES > B::BYTES } => Vector::load(b, whole),
            _ => Vector::load_first(b, &source[..Vector::<B, T, N>::rarely(source.len())]),
        }
    }

    fn load_or<B: Backend, T: Element, const N: usize>(source: &[T], or: Vector<B, T, N>) -> Vector<B, T, N> {
        let b = or.backend();
        match source.first_chunk() {
            Some(whole) if const { !B::MASK_REGISTERS || N * T::BYTES > B::BYTES } => Vector::load(b, whole),
            _ => {
                let source = &source[..Vector::<B, T, N>::rarely(source.len())];
                vector::Mask::<B, T, N>::first(b, source.len()).select(Vector::load_first(b, source), or)
            }
        }
    }
}

operations! {
    functions of Simd[Element], |b, scope: Covers<N>| {
        /// The first `N` elements of `source`.
        ///
        /// # Panics
        /// If `source` is shorter. Under a mask, only the active lanes need elements.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let mut data = [1, 2, 3, 4, 5];
        /// (i32x4::from_slice(&data) * 10).copy_to_slice(&mut data[1..]);
        /// assert_eq!(data, [1, 10, 20, 30, 40]);
        /// ```
        #[track_caller]
        fn from_slice(source: &[T]) => {
            require::<_, T, C, N>(b, scope, source.len());
            active_or(scope, Vector::load_first(b, source), Vector::zero(b))
        };
        /// As many elements as `source` has, at most `N`, and then zeros.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let mut data = [1, 2, 3, 4, 5];
        /// for chunk in data.chunks_mut(4) {
        ///     (i32x4::load_or_default(chunk) * 10).store_partial(chunk);
        /// }
        /// assert_eq!(data, [10, 20, 30, 40, 50]);
        /// ```
        fn load_or_default(source: &[T]) => active_or(scope, load_or_zero(b, source), Vector::zero(b));
        /// As many elements as `source` has, at most `N`, and then the lanes of `or`.
        fn load_or(source: &[T], or: impl Operand<T, N>)
            => active_or(scope, load_or(source, or.spread(b)), or.spread(b));
        /// The elements of `source` in the lanes that `mask` chooses, and the lanes of `or` elsewhere and past its end.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let (mut data, mask) = ([1, 2, 3], mask32x4::from_bitmask(0b1101));
        /// assert_eq!(i32x4::load_select(&data, mask, -1).to_array(), [1, -1, 3, -1]);
        /// i32x4::splat(0).store_select(&mut data, mask);
        /// assert_eq!(data, [0, 2, 0]);
        /// ```
        fn load_select(source: &[T], mask: Mask<T::Signed, N>, or: impl Operand<T, N>) => {
            let or = or.spread(b);
            active_or(scope, mask.on(b).select(load_or(source, or), or), or)
        };
    }
}

operations! {
    methods of Simd[Element], |b, scope: Covers<N>| {
        /// Stores the lanes to the first `N` elements of `target`.
        ///
        /// # Panics
        /// If `target` is shorter. Under a mask, only the active lanes need elements.
        #[track_caller]
        fn copy_to_slice(v, target: &mut [T]) => {
            let len = require::<_, T, C, N>(b, scope, target.len());
            store_active(scope, v, &mut target[..len])
        };
        /// Stores as many lanes as `target` has room for.
        fn store_partial(v, target: &mut [T]) => store_active(scope, v, target);
        /// Stores the lanes that `mask` chooses and `target` has room for, each to the element of its own number.
        fn store_select(v, target: &mut [T], mask: Mask<T::Signed, N>)
            => store_chosen(v, target, mask.on(b) & scope.active(b));

        /// As [`copy_to_slice`](Self::copy_to_slice), to elements that need not be initialised.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let mut squares = Vec::with_capacity(4);
        /// (i32x4::iota() * i32x4::iota()).write_to_slice(squares.spare_capacity_mut());
        /// // SAFETY: four elements were written.
        /// unsafe { squares.set_len(4) };
        /// assert_eq!(squares, [0, 1, 4, 9]);
        /// ```
        #[track_caller]
        fn write_to_slice(v, target: &mut [MaybeUninit<T>]) => {
            let len = require::<_, T, C, N>(b, scope, target.len());
            write_active(scope, v, &mut target[..len])
        };
        /// As [`store_partial`](Self::store_partial), to elements that need not be initialised.
        fn write_partial(v, target: &mut [MaybeUninit<T>]) => write_active(scope, v, target);
        /// As [`store_select`](Self::store_select), to elements that need not be initialised.
        fn write_select(v, target: &mut [MaybeUninit<T>], mask: Mask<T::Signed, N>) => {
            v.write_where(target, mask.on(b) & scope.active::<_, T>(b));
            Done(())
        };
    }
}
