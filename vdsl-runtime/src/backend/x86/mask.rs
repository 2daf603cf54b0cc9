//! The comparison and mask rows of the x86 table.

use super::*;

impl<R: Register, const LEVEL: u8> X86<R, LEVEL> {
    inlined! {
        /// LLVM cancels the trip through a full-width mask wherever the next instruction takes a `k` register.
        pub(super) fn compare_zmm<T: Lane, const INT: i32, const FLOAT: i32>(self, a: R, b: R) -> R {
            self.from_bits::<T>(match T::KIND {
                U8 => call!(_mm512_cmp_epu8_mask<INT>, a, b => u64),
                I8 => call!(_mm512_cmp_epi8_mask<INT>, a, b => u64),
                U16 => call!(_mm512_cmp_epu16_mask<INT>, a, b => u64),
                I16 => call!(_mm512_cmp_epi16_mask<INT>, a, b => u64),
                U32 => call!(_mm512_cmp_epu32_mask<INT>, a, b => u64),
                I32 => call!(_mm512_cmp_epi32_mask<INT>, a, b => u64),
                U64 => call!(_mm512_cmp_epu64_mask<INT>, a, b => u64),
                I64 => call!(_mm512_cmp_epi64_mask<INT>, a, b => u64),
                F32 => call!(_mm512_cmp_ps_mask<FLOAT>, a, b => u64),
                _ => call!(_mm512_cmp_pd_mask<FLOAT>, a, b => u64),
            })
        }
    }
}

/// Sign bits, by an instruction that LLVM cannot change.
///
/// With AVX-512 it would take them through a mask register, as `vpmovd2m` and `kmov`. LLVM 22 (Rust 1.95 and 1.96) then
/// fuses the two, at 16 and 32 bytes, even if a later instruction both reads and writes that register, which is left
/// unset. See llvm-project pull request 198220. Its `X86CompressEVEX` pass spares 16-bit lanes.
pub(super) mod movemask {
    use core::arch::x86_64::{__m128i, __m256i};

    macro_rules! movemasks {
        ($($name:ident: $R:ident $class:ident $instruction:literal;)*) => {$(
            #[inline]
            #[target_feature(enable = "avx2")]
            pub fn $name(mask: $R) -> u64 {
                let bits: u64;
                // SAFETY: AVX2 has the instruction, which only sets its destination, and a register has at most 32 lanes.
                unsafe {
                    core::arch::asm!(
                        concat!($instruction, " {:e}, {}"), lateout(reg) bits, in($class) mask,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                    core::hint::assert_unchecked(bits <= u32::MAX as u64);
                }
                bits
            }
        )*};
    }

    movemasks! {
        bytes_xmm: __m128i xmm_reg "vpmovmskb";
        bytes_ymm: __m256i ymm_reg "vpmovmskb";
        singles_xmm: __m128i xmm_reg "vmovmskps";
        singles_ymm: __m256i ymm_reg "vmovmskps";
        doubles_xmm: __m128i xmm_reg "vmovmskpd";
        doubles_ymm: __m256i ymm_reg "vmovmskpd";
    }
}

macro_rules! primitives {
    () => {
        inlined! {
            fn eq<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    _ if Self::ZMM => self.compare_zmm::<T, _MM_CMPINT_EQ, _CMP_EQ_OQ>(a, b),
                    F32 => narrow!([_mm_cmpeq_ps, _mm256_cmp_ps<_CMP_EQ_OQ>](a, b)),
                    F64 => narrow!([_mm_cmpeq_pd, _mm256_cmp_pd<_CMP_EQ_OQ>](a, b)),
                    U8 | I8 => narrow!([_mm_cmpeq_epi8, _mm256_cmpeq_epi8](a, b)),
                    U16 | I16 => narrow!([_mm_cmpeq_epi16, _mm256_cmpeq_epi16](a, b)),
                    U32 | I32 => narrow!([_mm_cmpeq_epi32, _mm256_cmpeq_epi32](a, b)),
                    _ => narrow!([_mm_cmpeq_epi64, _mm256_cmpeq_epi64](a, b)),
                }
            }

            fn lt<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    _ if Self::ZMM => self.compare_zmm::<T, _MM_CMPINT_LT, _CMP_LT_OQ>(a, b),
                    F32 => narrow!([_mm_cmplt_ps, _mm256_cmp_ps<_CMP_LT_OQ>](a, b)),
                    F64 => narrow!([_mm_cmplt_pd, _mm256_cmp_pd<_CMP_LT_OQ>](a, b)),
                    I8 => narrow!([_mm_cmpgt_epi8, _mm256_cmpgt_epi8](b, a)),
                    I16 => narrow!([_mm_cmpgt_epi16, _mm256_cmpgt_epi16](b, a)),
                    I32 => narrow!([_mm_cmpgt_epi32, _mm256_cmpgt_epi32](b, a)),
                    I64 => narrow!([_mm_cmpgt_epi64, _mm256_cmpgt_epi64](b, a)),
                    _ => {
                        let sign = self.splat_raw::<T>(T::SIGN_BIT);
                        self.lt::<T::Signed>(self.xor(a, sign), self.xor(b, sign))
                    }
                }
            }

            fn le<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    _ if Self::ZMM => self.compare_zmm::<T, _MM_CMPINT_LE, _CMP_LE_OQ>(a, b),
                    F32 => narrow!([_mm_cmple_ps, _mm256_cmp_ps<_CMP_LE_OQ>](a, b)),
                    F64 => narrow!([_mm_cmple_pd, _mm256_cmp_pd<_CMP_LE_OQ>](a, b)),
                    U8 | U16 | U32 => self.eq::<T>(self.min::<T>(a, b), a),
                    _ => self.not(self.lt::<T>(b, a)),
                }
            }

            fn select<T: Lane>(self, mask: R, then: R, otherwise: R) -> R {
                if Self::ZMM {
                    let bits = self.to_bits::<T>(mask);
                    return match T::BYTES {
                        1 => call!(_mm512_mask_blend_epi8, bits, otherwise, then),
                        2 => call!(_mm512_mask_blend_epi16, bits, otherwise, then),
                        4 => call!(_mm512_mask_blend_epi32, bits, otherwise, then),
                        _ => call!(_mm512_mask_blend_epi64, bits, otherwise, then),
                    };
                }
                match T::BYTES {
                    4 => narrow!([_mm_blendv_ps, _mm256_blendv_ps](otherwise, then, mask)),
                    8 => narrow!([_mm_blendv_pd, _mm256_blendv_pd](otherwise, then, mask)),
                    _ => narrow!([_mm_blendv_epi8, _mm256_blendv_epi8](otherwise, then, mask)),
                }
            }

            fn to_bits<T: Lane>(self, mask: R) -> u64 {
                match T::BYTES {
                    _ if const { !Self::V4 || Self::ZMM || T::BYTES == 2 } => self.to_mask_register::<T>(mask),
                    1 => narrow!([mask::movemask::bytes_xmm, mask::movemask::bytes_ymm](mask)),
                    4 => narrow!([mask::movemask::singles_xmm, mask::movemask::singles_ymm](mask)),
                    _ => narrow!([mask::movemask::doubles_xmm, mask::movemask::doubles_ymm](mask)),
                }
            }

            fn to_mask_register<T: Lane>(self, mask: R) -> u64 {
                match T::BYTES {
                    1 => sized!([_mm_movemask_epi8, _mm256_movemask_epi8, _mm512_movepi8_mask](mask) as u64),
                    2 if Self::V4 => {
                        sized!([_mm_movepi16_mask, _mm256_movepi16_mask, _mm512_movepi16_mask](mask) as u64)
                    }
                    2 => self.to_bits::<u8>(self.narrow_saturating::<i16, true>(mask, self.zero())),
                    4 => sized!([_mm_movemask_ps, _mm256_movemask_ps, _mm512_movepi32_mask](mask) as u64),
                    _ => sized!([_mm_movemask_pd, _mm256_movemask_pd, _mm512_movepi64_mask](mask) as u64),
                }
            }

            fn any<T: Lane>(self, mask: R) -> bool {
                if const { T::BYTES == 2 && !Self::V4 } {
                    self.to_bits::<u8>(mask) != 0
                } else {
                    self.to_mask_register::<T>(mask) != 0
                }
            }

            fn from_bits<T: Lane>(self, bits: u64) -> R {
                match T::BYTES {
                    1 if Self::V4 => sized!([_mm_movm_epi8, _mm256_movm_epi8, _mm512_movm_epi8](bits)),
                    2 if Self::V4 => sized!([_mm_movm_epi16, _mm256_movm_epi16, _mm512_movm_epi16](bits)),
                    4 if Self::V4 => sized!([_mm_movm_epi32, _mm256_movm_epi32, _mm512_movm_epi32](bits)),
                    8 if Self::V4 => sized!([_mm_movm_epi64, _mm256_movm_epi64, _mm512_movm_epi64](bits)),
                    _ => derived::from_bits::<Self, T>(self, bits),
                }
            }

            fn hide(self, a: R) -> R {
                sized!([opaque::hide_xmm, opaque::hide_ymm, opaque::hide_zmm](a))
            }
        }
    };
}
pub(super) use primitives;
