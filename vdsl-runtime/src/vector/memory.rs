//! Contiguous loads and stores, whole or with an explicit length. None touches a byte outside its slice.

use super::{Draft, Mask, Vector, assemble, chosen_lanes};
use crate::backend::Backend;
use crate::lane::Lane;
use core::mem::MaybeUninit;

/// What a lane of type `T` can be stored to: a `T`, or room for one.
///
/// # Safety
/// It must have the layout of `T`, and every `T` must be valid for it.
pub unsafe trait Room<T>: Copy {
    #[inline(always)]
    fn holding(lane: T) -> Self {
        // SAFETY: the trait's promise.
        unsafe { core::mem::transmute_copy(&lane) }
    }
}

// SAFETY: it is the type itself.
unsafe impl<T: Lane> Room<T> for T {}
// SAFETY: it has the layout of `T`, and takes any bytes.
unsafe impl<T: Lane> Room<T> for MaybeUninit<T> {}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        pub fn load(backend: B, source: &[T; N]) -> Self {
            fitted!(backend, N * T::BYTES, |b| inlined_if_optimized!(Self::copied, Self::view(backend, source), b))
        }

        pub fn store(self, target: &mut [T; N]) {
            // SAFETY: a draft has the array's layout, and the lanes are made valid for `T`.
            let draft = unsafe { &mut *(target as *mut [T; N] as *mut Draft<B, T, N>) };
            fitted!(self.backend, N * T::BYTES, |b| inlined_if_optimized!(Self::store_on, self.valid(), b, draft));
        }

        /// As `store_first`, to elements that may not be initialised.
        pub fn write_first<S: Room<T>>(self, target: &mut [S]) {
            if const { !B::MASK_REGISTERS || N * T::BYTES > B::BYTES } && target.len() >= N {
                // SAFETY: as in `store`; the slice has `N` elements.
                let draft = unsafe { &mut *target.as_mut_ptr().cast::<Draft<B, T, N>>() };
                fitted!(self.backend, N * T::BYTES, |b| inlined_if_optimized!(Self::store_on, self.valid(), b, draft));
            } else {
                let len = Self::rarely(target.len());
                fitted!(self.backend, N * T::BYTES, |b| {
                    inlined_if_optimized!(Self::store_first_on::<_, S>, self.valid(), b, &mut target[..len])
                })
            }
        }

        /// Writes the chosen lanes that `target` has room for. What the others held, they still hold.
        pub fn write_where<M: Lane>(self, target: &mut [MaybeUninit<T>], mask: Mask<B, M, N>) {
            if const { B::OPAQUE_MOVES && (N * T::BYTES).is_multiple_of(B::BYTES) } && target.len() >= N {
                let (valid, mask, b) = (self.valid(), mask.resize::<T>().0, self.backend);
                unrolled!(r < N * T::BYTES / B::BYTES => {
                    let (lanes, mask) = (valid.register::<B>(r), mask.register::<B>(r));
                    // SAFETY: the register lies inside the exclusively borrowed slice. A masked store reads nothing, and
                    // an opaque load may read what is not initialised.
                    unsafe {
                        let place = target.as_mut_ptr().add(r * B::BYTES / T::BYTES);
                        if const { B::MASK_REGISTERS } {
                            b.store_where(lanes, place.cast::<T>(), mask)
                        } else {
                            place.cast::<B::Reg>().write_unaligned(b.select::<T>(mask, lanes, b.load_opaque(place.cast())))
                        }
                    }
                });
            } else {
                let lanes = self.to_array();
                for k in chosen_lanes::<N>((mask & Mask::<B, M, N>::first(self.backend, target.len())).to_bits()) {
                    target[k].write(lanes[k]);
                }
            }
        }

        /// The length of a slice that is too short for the vector. If LLVM saw where it came from, it would work out each
        /// register's share in every iteration of a loop, before it knows that the slice is short.
        pub(crate) fn rarely(len: usize) -> usize {
            if const { N * T::BYTES > B::BYTES } { len.min(crate::hidden(len as u64) as usize) } else { len }
        }

        fn view(_proof: B, source: &[T; N]) -> &Self {
            // SAFETY: a vector is `N` integers with `T`'s size and alignment, and a zero-sized token.
            unsafe { &*(source as *const [T; N] as *const Self) }
        }

        /// A copy by registers, which LLVM optimises better than a copy of the array.
        fn copied<C: Backend>(&self, _: C) -> Self {
            assemble!(self.backend, C, T, each |r| self.register::<C>(r))
        }

        pub(super) fn store_on<C: Backend>(self, _: C, draft: &mut Draft<B, T, N>) {
            each_register!(C, T, |r| draft.set::<C>(r, self.register::<C>(r)));
        }

        /// Loads as many lanes as `source` has, and zeroes the rest.
        pub fn load_first(backend: B, source: &[T]) -> Self {
            match source.first_chunk() {
                Some(whole) if const { !B::MASK_REGISTERS } => Self::load(backend, whole),
                _ => Self::load_masked(backend, source),
            }
        }

        /// As `load_first`, with no test for a slice that is long enough.
        pub(crate) fn load_masked(backend: B, source: &[T]) -> Self {
            fitted!(backend, N * T::BYTES, |b| inlined_if_optimized!(Self::load_first_on, backend, b, source))
        }

        fn load_first_on<C: Backend>(backend: B, b: C, source: &[T]) -> Self {
            assemble!(backend, C, T, |r| inlined_if_optimized!(load_register, b, source, r))
        }

        /// Stores as many lanes as `target` has room for.
        pub fn store_first(self, target: &mut [T]) {
            match target.first_chunk_mut() {
                Some(whole) if const { !B::MASK_REGISTERS } => self.store(whole),
                _ => fitted!(self.backend, N * T::BYTES, |b| {
                    inlined_if_optimized!(Self::store_first_on::<_, T>, self.valid(), b, target)
                }),
            }
        }

        fn store_first_on<C: Backend, S: Room<T>>(self, b: C, target: &mut [S]) {
            let lanes = const { C::BYTES / T::BYTES };
            let count = if N.is_multiple_of(lanes) { target.len() } else { target.len().min(N) };
            unrolled!(r < (N * T::BYTES).div_ceil(C::BYTES) => {
                let rest = &mut target[count.min(r * lanes)..count];
                // SAFETY: the count is the slice's length, and the caller made the lanes valid.
                unsafe { b.store_first(self.register::<C>(r), rest.as_mut_ptr().cast::<T>(), rest.len()) }
            });
        }

        /// Stores the chosen lanes. The others may be written back unchanged.
        pub fn store_where<M: Lane>(self, target: &mut [T; N], mask: Mask<B, M, N>) {
            if const { (N * T::BYTES).is_multiple_of(B::BYTES) } {
                let (valid, mask, b) = (self.valid(), mask.resize::<T>().0, self.backend);
                unrolled!(r < N * T::BYTES / B::BYTES => {
                    // SAFETY: the register lies inside the exclusively borrowed array, and the lanes are valid.
                    unsafe {
                        let place = target.as_mut_ptr().add(r * B::BYTES / T::BYTES);
                        b.store_where(valid.register::<B>(r), place, mask.register::<B>(r))
                    }
                });
            } else {
                mask.select(self, Mask(Self::load(self.backend, target)).pinned().0).store(target);
            }
        }

        /// Stores the chosen lanes that `target` has room for.
        pub fn store_first_where<M: Lane>(self, target: &mut [T], mask: Mask<B, M, N>) {
            mask.select(self, Self::load_first(self.backend, target)).store_first(target);
        }
    }
}

inlined! {
    /// Register `r` of a slice that is padded with zeros.
    fn load_register<C: Backend, T: Lane>(b: C, source: &[T], r: usize) -> C::Reg {
        let lanes = const { C::BYTES / T::BYTES };
        let rest = &source[source.len().min(r * lanes)..];
        // SAFETY: the count is the slice's length.
        unsafe { b.load_first(rest.as_ptr(), rest.len()) }
    }
}
