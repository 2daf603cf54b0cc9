//! The arithmetic and shift rows of the x86 table.

macro_rules! primitives {
    () => {
        inlined! {
            fn add<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_add_ps, _mm256_add_ps, _mm512_add_ps](a, b)),
                    F64 => sized!([_mm_add_pd, _mm256_add_pd, _mm512_add_pd](a, b)),
                    U8 | I8 => sized!([_mm_add_epi8, _mm256_add_epi8, _mm512_add_epi8](a, b)),
                    U16 | I16 => sized!([_mm_add_epi16, _mm256_add_epi16, _mm512_add_epi16](a, b)),
                    U32 | I32 => sized!([_mm_add_epi32, _mm256_add_epi32, _mm512_add_epi32](a, b)),
                    _ => sized!([_mm_add_epi64, _mm256_add_epi64, _mm512_add_epi64](a, b)),
                }
            }

            fn saturating_add<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    U8 => sized!([_mm_adds_epu8, _mm256_adds_epu8, _mm512_adds_epu8](a, b)),
                    I8 => sized!([_mm_adds_epi8, _mm256_adds_epi8, _mm512_adds_epi8](a, b)),
                    U16 => sized!([_mm_adds_epu16, _mm256_adds_epu16, _mm512_adds_epu16](a, b)),
                    I16 => sized!([_mm_adds_epi16, _mm256_adds_epi16, _mm512_adds_epi16](a, b)),
                    _ => derived::saturating_add::<Self, T>(self, a, b),
                }
            }

            fn sub<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_sub_ps, _mm256_sub_ps, _mm512_sub_ps](a, b)),
                    F64 => sized!([_mm_sub_pd, _mm256_sub_pd, _mm512_sub_pd](a, b)),
                    U8 | I8 => sized!([_mm_sub_epi8, _mm256_sub_epi8, _mm512_sub_epi8](a, b)),
                    U16 | I16 => sized!([_mm_sub_epi16, _mm256_sub_epi16, _mm512_sub_epi16](a, b)),
                    U32 | I32 => sized!([_mm_sub_epi32, _mm256_sub_epi32, _mm512_sub_epi32](a, b)),
                    _ => sized!([_mm_sub_epi64, _mm256_sub_epi64, _mm512_sub_epi64](a, b)),
                }
            }

            fn saturating_sub<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    U8 => sized!([_mm_subs_epu8, _mm256_subs_epu8, _mm512_subs_epu8](a, b)),
                    I8 => sized!([_mm_subs_epi8, _mm256_subs_epi8, _mm512_subs_epi8](a, b)),
                    U16 => sized!([_mm_subs_epu16, _mm256_subs_epu16, _mm512_subs_epu16](a, b)),
                    I16 => sized!([_mm_subs_epi16, _mm256_subs_epi16, _mm512_subs_epi16](a, b)),
                    _ => derived::saturating_sub::<Self, T>(self, a, b),
                }
            }

            fn min<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    U8 => sized!([_mm_min_epu8, _mm256_min_epu8, _mm512_min_epu8](a, b)),
                    I8 => sized!([_mm_min_epi8, _mm256_min_epi8, _mm512_min_epi8](a, b)),
                    U16 => sized!([_mm_min_epu16, _mm256_min_epu16, _mm512_min_epu16](a, b)),
                    I16 => sized!([_mm_min_epi16, _mm256_min_epi16, _mm512_min_epi16](a, b)),
                    U32 => sized!([_mm_min_epu32, _mm256_min_epu32, _mm512_min_epu32](a, b)),
                    I32 => sized!([_mm_min_epi32, _mm256_min_epi32, _mm512_min_epi32](a, b)),
                    U64 if Self::V4 => sized!([_mm_min_epu64, _mm256_min_epu64, _mm512_min_epu64](a, b)),
                    I64 if Self::V4 => sized!([_mm_min_epi64, _mm256_min_epi64, _mm512_min_epi64](a, b)),
                    _ => derived::min::<Self, T>(self, a, b),
                }
            }

            fn max<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    U8 => sized!([_mm_max_epu8, _mm256_max_epu8, _mm512_max_epu8](a, b)),
                    I8 => sized!([_mm_max_epi8, _mm256_max_epi8, _mm512_max_epi8](a, b)),
                    U16 => sized!([_mm_max_epu16, _mm256_max_epu16, _mm512_max_epu16](a, b)),
                    I16 => sized!([_mm_max_epi16, _mm256_max_epi16, _mm512_max_epi16](a, b)),
                    U32 => sized!([_mm_max_epu32, _mm256_max_epu32, _mm512_max_epu32](a, b)),
                    I32 => sized!([_mm_max_epi32, _mm256_max_epi32, _mm512_max_epi32](a, b)),
                    U64 if Self::V4 => sized!([_mm_max_epu64, _mm256_max_epu64, _mm512_max_epu64](a, b)),
                    I64 if Self::V4 => sized!([_mm_max_epi64, _mm256_max_epi64, _mm512_max_epi64](a, b)),
                    _ => derived::max::<Self, T>(self, a, b),
                }
            }

            fn lesser<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_min_ps, _mm256_min_ps, _mm512_min_ps](a, b)),
                    _ => sized!([_mm_min_pd, _mm256_min_pd, _mm512_min_pd](a, b)),
                }
            }

            fn greater<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_max_ps, _mm256_max_ps, _mm512_max_ps](a, b)),
                    _ => sized!([_mm_max_pd, _mm256_max_pd, _mm512_max_pd](a, b)),
                }
            }

            fn abs<T: Lane>(self, a: R) -> R {
                match T::KIND {
                    I8 => sized!([_mm_abs_epi8, _mm256_abs_epi8, _mm512_abs_epi8](a)),
                    I16 => sized!([_mm_abs_epi16, _mm256_abs_epi16, _mm512_abs_epi16](a)),
                    I32 => sized!([_mm_abs_epi32, _mm256_abs_epi32, _mm512_abs_epi32](a)),
                    I64 if Self::V4 => sized!([_mm_abs_epi64, _mm256_abs_epi64, _mm512_abs_epi64](a)),
                    _ => derived::abs::<Self, T>(self, a),
                }
            }

            fn abs_diff<T: Lane>(self, a: R, b: R) -> R {
                derived::abs_diff::<Self, T>(self, a, b)
            }

            fn sad(self, a: R, b: R) -> R {
                sized!([_mm_sad_epu8, _mm256_sad_epu8, _mm512_sad_epu8](a, b))
            }

            fn mul<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_mul_ps, _mm256_mul_ps, _mm512_mul_ps](a, b)),
                    F64 => sized!([_mm_mul_pd, _mm256_mul_pd, _mm512_mul_pd](a, b)),
                    U8 | I8 => derived::mul_bytes(self, a, b),
                    U16 | I16 => sized!([_mm_mullo_epi16, _mm256_mullo_epi16, _mm512_mullo_epi16](a, b)),
                    U32 | I32 => sized!([_mm_mullo_epi32, _mm256_mullo_epi32, _mm512_mullo_epi32](a, b)),
                    _ if Self::V4 => sized!([_mm_mullo_epi64, _mm256_mullo_epi64, _mm512_mullo_epi64](a, b)),
                    _ => derived::mul_64(self, a, b),
                }
            }

            fn mul_high<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    U16 => sized!([_mm_mulhi_epu16, _mm256_mulhi_epu16, _mm512_mulhi_epu16](a, b)),
                    I16 => sized!([_mm_mulhi_epi16, _mm256_mulhi_epi16, _mm512_mulhi_epi16](a, b)),
                    _ => derived::mul_high::<Self, T>(self, a, b),
                }
            }

            fn mul_low_words(self, a: R, b: R) -> R {
                sized!([_mm_mul_epu32, _mm256_mul_epu32, _mm512_mul_epu32](a, b))
            }

            fn mul_signed_low_words(self, a: R, b: R) -> R {
                sized!([_mm_mul_epi32, _mm256_mul_epi32, _mm512_mul_epi32](a, b))
            }

            fn mul_add_pairs(self, a: R, b: R) -> R {
                sized!([_mm_madd_epi16, _mm256_madd_epi16, _mm512_madd_epi16](a, b))
            }

            fn mul_add_byte_pairs(self, a: R, weights: R) -> R {
                sized!([_mm_maddubs_epi16, _mm256_maddubs_epi16, _mm512_maddubs_epi16](a, weights))
            }

            // LLVM sees a negation, which it can fold into a multiply-add, only in a `xor` of the float's own width.
            fn negate<T: Lane>(self, a: R) -> R {
                let sign = self.splat_raw::<T>(T::SIGN_BIT);
                match T::KIND {
                    F32 => sized!([_mm_xor_ps, _mm256_xor_ps, _mm512_xor_ps](a, sign)),
                    _ => sized!([_mm_xor_pd, _mm256_xor_pd, _mm512_xor_pd](a, sign)),
                }
            }

            fn div<T: Lane>(self, a: R, b: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_div_ps, _mm256_div_ps, _mm512_div_ps](a, b)),
                    _ => sized!([_mm_div_pd, _mm256_div_pd, _mm512_div_pd](a, b)),
                }
            }

            fn sqrt<T: Lane>(self, a: R) -> R {
                match T::KIND {
                    F32 => sized!([_mm_sqrt_ps, _mm256_sqrt_ps, _mm512_sqrt_ps](a)),
                    _ => sized!([_mm_sqrt_pd, _mm256_sqrt_pd, _mm512_sqrt_pd](a)),
                }
            }

            fn mul_add<T: Lane>(self, a: R, b: R, c: R) -> R {
                match T::KIND {
                    F32 if Self::V3 => sized!([_mm_fmadd_ps, _mm256_fmadd_ps, _mm512_fmadd_ps](a, b, c)),
                    _ if Self::V3 => sized!([_mm_fmadd_pd, _mm256_fmadd_pd, _mm512_fmadd_pd](a, b, c)),
                    _ => derived::mul_add::<Self, T>(self, a, b, c),
                }
            }

            fn round<T: Lane, const MODE: u8>(self, a: R) -> R {
                // The immediate is the mode, with 8 added to keep the inexact flag quiet.
                macro_rules! round {
                    ($imm:literal) => {
                        match T::KIND {
                            F32 => sized!([_mm_round_ps<$imm>, _mm256_round_ps<$imm>, _mm512_roundscale_ps<$imm>](a)),
                            _ => sized!([_mm_round_pd<$imm>, _mm256_round_pd<$imm>, _mm512_roundscale_pd<$imm>](a)),
                        }
                    };
                }
                match MODE {
                    rounding::TIES_EVEN => round!(8),
                    rounding::FLOOR => round!(9),
                    rounding::CEIL => round!(10),
                    rounding::TRUNC => round!(11),
                    _ => derived::round_ties_away::<Self, T>(self, a),
                }
            }

            fn shl<T: Lane>(self, a: R, count: u32) -> R {
                let by: __m128i = call!(_mm_cvtsi32_si128, count);
                match T::BYTES {
                    1 => self.and(self.shl::<u16>(a, count), self.splat(0xFFu8.wrapping_shl(count))),
                    2 => sized!([_mm_sll_epi16, _mm256_sll_epi16, _mm512_sll_epi16](a, by)),
                    4 => sized!([_mm_sll_epi32, _mm256_sll_epi32, _mm512_sll_epi32](a, by)),
                    _ => sized!([_mm_sll_epi64, _mm256_sll_epi64, _mm512_sll_epi64](a, by)),
                }
            }

            fn shr<T: Lane>(self, a: R, count: u32) -> R {
                let by: __m128i = call!(_mm_cvtsi32_si128, count);
                match T::KIND {
                    U8 => self.and(self.shr::<u16>(a, count), self.splat(0xFFu8.wrapping_shr(count))),
                    U16 => sized!([_mm_srl_epi16, _mm256_srl_epi16, _mm512_srl_epi16](a, by)),
                    U32 | F32 => sized!([_mm_srl_epi32, _mm256_srl_epi32, _mm512_srl_epi32](a, by)),
                    U64 | F64 => sized!([_mm_srl_epi64, _mm256_srl_epi64, _mm512_srl_epi64](a, by)),
                    I16 => sized!([_mm_sra_epi16, _mm256_sra_epi16, _mm512_sra_epi16](a, by)),
                    I32 => sized!([_mm_sra_epi32, _mm256_sra_epi32, _mm512_sra_epi32](a, by)),
                    I64 if Self::V4 => sized!([_mm_sra_epi64, _mm256_sra_epi64, _mm512_sra_epi64](a, by)),
                    _ => {
                        let sign = self.splat_raw::<T>(T::SIGN_BIT.wrapping_shr(count));
                        derived::extend_sign::<Self, T>(self, self.shr::<T::Unsigned>(a, count), sign)
                    }
                }
            }

            fn shl_each<T: Lane>(self, a: R, counts: R) -> R {
                match T::BYTES {
                    2 if Self::V4 => sized!([_mm_sllv_epi16, _mm256_sllv_epi16, _mm512_sllv_epi16](a, counts)),
                    4 if Self::V3 => sized!([_mm_sllv_epi32, _mm256_sllv_epi32, _mm512_sllv_epi32](a, counts)),
                    8 if Self::V3 => sized!([_mm_sllv_epi64, _mm256_sllv_epi64, _mm512_sllv_epi64](a, counts)),
                    _ => derived::shift_each::<Self, T, true>(self, a, counts),
                }
            }

            fn shr_each<T: Lane>(self, a: R, counts: R) -> R {
                match T::KIND {
                    U16 if Self::V4 => sized!([_mm_srlv_epi16, _mm256_srlv_epi16, _mm512_srlv_epi16](a, counts)),
                    I16 if Self::V4 => sized!([_mm_srav_epi16, _mm256_srav_epi16, _mm512_srav_epi16](a, counts)),
                    U32 if Self::V3 => sized!([_mm_srlv_epi32, _mm256_srlv_epi32, _mm512_srlv_epi32](a, counts)),
                    I32 if Self::V3 => sized!([_mm_srav_epi32, _mm256_srav_epi32, _mm512_srav_epi32](a, counts)),
                    U64 if Self::V3 => sized!([_mm_srlv_epi64, _mm256_srlv_epi64, _mm512_srlv_epi64](a, counts)),
                    I64 if Self::V4 => sized!([_mm_srav_epi64, _mm256_srav_epi64, _mm512_srav_epi64](a, counts)),
                    I64 => {
                        let sign = self.shr_each::<u64>(self.splat(i64::MIN), counts);
                        derived::extend_sign::<Self, T>(self, self.shr_each::<u64>(a, counts), sign)
                    }
                    _ => derived::shift_each::<Self, T, false>(self, a, counts),
                }
            }

            fn leading_zeros<T: Lane>(self, a: R) -> R {
                match T::BYTES {
                    4 if Self::V4 => sized!([_mm_lzcnt_epi32, _mm256_lzcnt_epi32, _mm512_lzcnt_epi32](a)),
                    8 if Self::V4 => sized!([_mm_lzcnt_epi64, _mm256_lzcnt_epi64, _mm512_lzcnt_epi64](a)),
                    _ => derived::leading_zeros::<Self, T>(self, a),
                }
            }
        }
    };
}
pub(super) use primitives;
