//! The rows of the x86 table that change the lane type.

use super::*;

impl<R: Register, const LEVEL: u8> X86<R, LEVEL> {
    inlined! {
        /// Packs work block by block, and leave 8 bytes from each operand in turn. This puts the first operand's first.
        pub(super) fn unzip(self, packed: R) -> R {
            match R::BYTES {
                16 => packed,
                32 => call!(_mm256_permute4x64_epi64<0b11_01_10_00>, packed),
                _ => call!(_mm512_permutexvar_epi64, [0u64, 2, 4, 6, 1, 3, 5, 7], packed),
            }
        }

        /// The register made of two results that each fill half of one.
        pub(super) fn join(self, low: R::Half, high: R::Half) -> R {
            match R::BYTES {
                16 => call!(_mm_movelh_ps, low, high),
                // SAFETY: registers are plain bytes.
                _ => unsafe { reinterpret([low, high]) },
            }
        }

        /// Mends the lanes of `converted` whose float was too large, or NaN.
        pub(super) fn saturate_converted<F: Lane>(self, floats: R, converted: R) -> R {
            let too_large = self.le::<F>(self.splat(F::lane_from_u64(F::SIGN_BIT)), floats);
            self.and(self.xor(converted, too_large), self.eq::<F>(floats, floats))
        }
    }
}

macro_rules! primitives {
    () => {
        inlined! {
            fn widen<T: Lane, U: Lane>(self, a: R) -> R {
                match T::KIND {
                    I32 if U::FLOAT => sized!([_mm_cvtepi32_pd, _mm256_cvtepi32_pd, _mm512_cvtepi32_pd](a)),
                    U8 => match U::BYTES {
                        2 => sized!([_mm_cvtepu8_epi16, _mm256_cvtepu8_epi16, _mm512_cvtepu8_epi16](a)),
                        4 => sized!([_mm_cvtepu8_epi32, _mm256_cvtepu8_epi32, _mm512_cvtepu8_epi32](a)),
                        _ => sized!([_mm_cvtepu8_epi64, _mm256_cvtepu8_epi64, _mm512_cvtepu8_epi64](a)),
                    },
                    U16 => match U::BYTES {
                        4 => sized!([_mm_cvtepu16_epi32, _mm256_cvtepu16_epi32, _mm512_cvtepu16_epi32](a)),
                        _ => sized!([_mm_cvtepu16_epi64, _mm256_cvtepu16_epi64, _mm512_cvtepu16_epi64](a)),
                    },
                    U32 => sized!([_mm_cvtepu32_epi64, _mm256_cvtepu32_epi64, _mm512_cvtepu32_epi64](a)),
                    I8 => match U::BYTES {
                        2 => sized!([_mm_cvtepi8_epi16, _mm256_cvtepi8_epi16, _mm512_cvtepi8_epi16](a)),
                        4 => sized!([_mm_cvtepi8_epi32, _mm256_cvtepi8_epi32, _mm512_cvtepi8_epi32](a)),
                        _ => sized!([_mm_cvtepi8_epi64, _mm256_cvtepi8_epi64, _mm512_cvtepi8_epi64](a)),
                    },
                    I16 => match U::BYTES {
                        4 => sized!([_mm_cvtepi16_epi32, _mm256_cvtepi16_epi32, _mm512_cvtepi16_epi32](a)),
                        _ => sized!([_mm_cvtepi16_epi64, _mm256_cvtepi16_epi64, _mm512_cvtepi16_epi64](a)),
                    },
                    I32 => sized!([_mm_cvtepi32_epi64, _mm256_cvtepi32_epi64, _mm512_cvtepi32_epi64](a)),
                    _ => sized!([_mm_cvtps_pd, _mm256_cvtps_pd, _mm512_cvtps_pd](a)),
                }
            }

            fn narrow<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    F64 => self.join(
                        sized!([_mm_cvtpd_ps, _mm256_cvtpd_ps, _mm512_cvtpd_ps](a)),
                        sized!([_mm_cvtpd_ps, _mm256_cvtpd_ps, _mm512_cvtpd_ps](b)),
                    ),
                    U64 | I64 => {
                        self.unzip(
                            sized!([_mm_shuffle_ps<0x88>, _mm256_shuffle_ps<0x88>, _mm512_shuffle_ps<0x88>](a, b)),
                        )
                    }
                    _ => {
                        let low_half = self.splat_raw::<T>((1 << (T::WIDTH / 2)) - 1);
                        self.narrow_saturating::<T::Signed, false>(self.and(a, low_half), self.and(b, low_half))
                    }
                }
            }

            fn widen_f16(self, a: R) -> R {
                if Self::V3 { sized!([_mm_cvtph_ps, _mm256_cvtph_ps, _mm512_cvtph_ps](a)) } else { unreachable!() }
            }

            fn narrow_to_f16(self, a: R, b: R) -> R {
                const EVEN: i32 = _MM_FROUND_TO_NEAREST_INT;
                assert!(Self::V3);
                self.join(
                    sized!([_mm_cvtps_ph<EVEN>, _mm256_cvtps_ph<EVEN>, _mm512_cvtps_ph<EVEN>](a)),
                    sized!([_mm_cvtps_ph<EVEN>, _mm256_cvtps_ph<EVEN>, _mm512_cvtps_ph<EVEN>](b)),
                )
            }

            fn narrow_to_i32(self, a: R, b: R) -> R {
                self.join(
                    sized!([_mm_cvttpd_epi32, _mm256_cvttpd_epi32, _mm512_cvttpd_epi32](a)),
                    sized!([_mm_cvttpd_epi32, _mm256_cvttpd_epi32, _mm512_cvttpd_epi32](b)),
                )
            }

            fn narrow_saturating<T: Lane, const SIGNED: bool>(self, a: R, b: R) -> R {
                self.unzip(match T::BYTES {
                    2 if SIGNED => sized!([_mm_packs_epi16, _mm256_packs_epi16, _mm512_packs_epi16](a, b)),
                    2 => sized!([_mm_packus_epi16, _mm256_packus_epi16, _mm512_packus_epi16](a, b)),
                    4 if SIGNED => sized!([_mm_packs_epi32, _mm256_packs_epi32, _mm512_packs_epi32](a, b)),
                    4 => sized!([_mm_packus_epi32, _mm256_packus_epi32, _mm512_packus_epi32](a, b)),
                    _ => return derived::narrow_saturating::<Self, T, SIGNED>(self, a, b),
                })
            }

            fn to_float<T: Lane>(self, a: R) -> R {
                match T::KIND {
                    I32 => sized!([_mm_cvtepi32_ps, _mm256_cvtepi32_ps, _mm512_cvtepi32_ps](a)),
                    U32 if Self::ZMM => call!(_mm512_cvtepu32_ps, a),
                    I64 if Self::V4 => sized!([_mm_cvtepi64_pd, _mm256_cvtepi64_pd, _mm512_cvtepi64_pd](a)),
                    U64 if Self::V4 => sized!([_mm_cvtepu64_pd, _mm256_cvtepu64_pd, _mm512_cvtepu64_pd](a)),
                    _ => derived::to_float::<Self, T>(self, a),
                }
            }

            // Out of range, x86 gives the least signed or the greatest unsigned integer; Rust saturates and takes NaN
            // to 0.
            fn to_int<T: Lane>(self, a: R) -> R {
                match T::KIND {
                    I32 => self.saturate_converted::<f32>(a, self.to_int_in_range::<f32>(a)),
                    I64 if Self::V4 => self.saturate_converted::<f64>(a, self.to_int_in_range::<f64>(a)),
                    U32 => {
                        let a = self.greater::<f32>(a, self.zero());
                        if Self::V4 {
                            return sized!([_mm_cvttps_epu32, _mm256_cvttps_epu32, _mm512_cvttps_epu32](a));
                        }
                        let small = self.to_int_in_range::<f32>(a);
                        let large = self.to_int_in_range::<f32>(self.sub::<f32>(a, self.splat((1u64 << 31) as f32)));
                        let too_large = self.le::<f32>(self.splat((1u64 << 32) as f32), a);
                        self.or(self.or(small, self.and(large, self.shr::<i32>(small, 31))), too_large)
                    }
                    U64 if Self::V4 => {
                        let a = self.greater::<f64>(a, self.zero());
                        // Not `vcvttpd2uqq`: Bochs gets it wrong from 2^63 up, so it could not be tested there.
                        if Self::ZMM {
                            return call!(_mm512_cvt_roundpd_epu64<{ _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC }>, a);
                        }
                        narrow!([_mm_cvtpd_epu64, _mm256_cvtpd_epu64](self.round::<f64, { rounding::TRUNC }>(a)))
                    }
                    // Only AVX-512 converts to 64-bit integers.
                    I64 => {
                        let limit = (1u64 << 63) as f64;
                        let clamped = self.lesser::<f64>(self.greater::<f64>(a, self.splat(-limit)), self.splat(limit));
                        self.saturate_converted::<f64>(a, derived::f64_to_long(self, clamped))
                    }
                    _ => {
                        let a = self.greater::<f64>(a, self.zero());
                        self.or(derived::f64_to_long(self, a), self.le::<f64>(self.splat((1u128 << 64) as f64), a))
                    }
                }
            }

            fn to_int_in_range<T: Lane>(self, a: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_cvttps_epi32, _mm256_cvttps_epi32, _mm512_cvttps_epi32](a)),
                    _ if Self::V4 => sized!([_mm_cvttpd_epi64, _mm256_cvttpd_epi64, _mm512_cvttpd_epi64](a)),
                    _ => derived::f64_to_int_in_range(self, a),
                }
            }
        }
    };
}
pub(super) use primitives;
