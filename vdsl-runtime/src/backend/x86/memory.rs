//! The masked and indexed memory rows of the x86 table.

use super::*;

impl<R: Register, const LEVEL: u8> X86<R, LEVEL> {
    inlined! {
        /// Stores the lanes that `bits` chooses, on AVX-512.
        ///
        /// # Safety
        /// Those lanes must be writable.
        pub(super) unsafe fn store_bits<T: Lane>(self, a: R, target: *mut T, bits: u64) {
            match T::BYTES {
                1 => sized!([_mm_mask_storeu_epi8, _mm256_mask_storeu_epi8, _mm512_mask_storeu_epi8](target, bits, a)),
                2 => {
                    sized!([_mm_mask_storeu_epi16, _mm256_mask_storeu_epi16, _mm512_mask_storeu_epi16](target, bits, a))
                }
                4 => {
                    sized!([_mm_mask_storeu_epi32, _mm256_mask_storeu_epi32, _mm512_mask_storeu_epi32](target, bits, a))
                }
                _ => {
                    sized!([_mm_mask_storeu_epi64, _mm256_mask_storeu_epi64, _mm512_mask_storeu_epi64](target, bits, a))
                }
            }
        }
    }
}

macro_rules! primitives {
    () => {
        inlined! {
            unsafe fn load_first<T: Lane>(self, source: *const T, count: usize) -> R {
                let bits = crate::backend::first_bits(count);
                match T::BYTES {
                    1 if Self::V4 => {
                        sized!([_mm_maskz_loadu_epi8, _mm256_maskz_loadu_epi8, _mm512_maskz_loadu_epi8](bits, source))
                    }
                    2 if Self::V4 => sized!([
                        _mm_maskz_loadu_epi16, _mm256_maskz_loadu_epi16, _mm512_maskz_loadu_epi16
                    ](bits, source)),
                    4 if Self::V4 => sized!([
                        _mm_maskz_loadu_epi32, _mm256_maskz_loadu_epi32, _mm512_maskz_loadu_epi32
                    ](bits, source)),
                    8 if Self::V4 => sized!([
                        _mm_maskz_loadu_epi64, _mm256_maskz_loadu_epi64, _mm512_maskz_loadu_epi64
                    ](bits, source)),
                    4 | 8 if Self::V3 => {
                        let mask = self.first_bytes(count * T::BYTES);
                        narrow!([_mm_maskload_epi32, _mm256_maskload_epi32](source, mask))
                    }
                    // SAFETY: the caller's promise.
                    _ => unsafe { partial::load_first(self, source, count) },
                }
            }

            unsafe fn store_first<T: Lane>(self, a: R, target: *mut T, count: usize) {
                // SAFETY: the caller's promise.
                unsafe {
                    if Self::V4 {
                        self.store_bits(a, target, crate::backend::first_bits(count));
                    } else {
                        // `vpmaskmov` stores are microcoded on Zen 1 to 3, and lose to a few plain ones.
                        partial::store_first(self, a, target, count);
                    }
                }
            }

            unsafe fn store_where<T: Lane>(self, a: R, target: *mut T, mask: R) {
                // SAFETY: the caller's promise.
                unsafe {
                    if Self::V4 {
                        self.store_bits(a, target, self.to_mask_register::<T>(mask));
                    } else {
                        partial::store_blended(self, a, target, mask);
                    }
                }
            }

            unsafe fn scatter<T: Lane>(self, a: R, base: *mut T, indices: R, bits: u64) {
                assert!(Self::V4);
                match T::BYTES {
                    4 => sized!([scatter_32x4, scatter_32x8, scatter_32x16](base, bits, indices, a)),
                    _ => sized!([scatter_64x2, scatter_64x4, scatter_64x8](base, bits, indices, a)),
                }
            }

            unsafe fn load_opaque(self, source: *const u8) -> R {
                // Mixing the SSE and the AVX encoding is slow, so each level has its own.
                if Self::V3 {
                    sized!([opaque::load_xmm, opaque::load_ymm, opaque::load_zmm](source))
                } else {
                    call!(opaque::load_sse, source)
                }
            }

            unsafe fn load_opaque_word<W: Lane>(self, source: *const u8) -> W {
                let word: u64;
                // SAFETY: the caller vouches for the word.
                unsafe {
                    match W::BYTES {
                        4 => core::arch::asm!("mov {:e}, [{}]", lateout(reg) word, in(reg) source, options(pure, readonly, nostack, preserves_flags)),
                        _ => core::arch::asm!("mov {}, [{}]", lateout(reg) word, in(reg) source, options(pure, readonly, nostack, preserves_flags)),
                    }
                }
                W::from_raw(word)
            }

            fn freeze(self, bytes: MaybeUninit<R>) -> R {
                sized!([opaque::hide_xmm, opaque::hide_ymm, opaque::hide_zmm](bytes))
            }

            fn thaw(self, bytes: R) -> MaybeUninit<R> {
                sized!([opaque::hide_xmm, opaque::hide_ymm, opaque::hide_zmm](bytes))
            }
        }
    };
}
pub(super) use primitives;
