//! The SSE4.2, AVX2 and AVX-512 back ends. They are one table, because most instructions differ only in width.

/// Calls the intrinsic for the register width at hand, as `call!` does.
macro_rules! sized {
    ([$xmm:path, $ymm:path, $zmm:path]($($arg:expr),*) $(as $padded:ty)?) => {
        match R::BYTES {
            16 => call!($xmm, $($arg),* $(=> $padded)?),
            32 => call!($ymm, $($arg),* $(=> $padded)?),
            _ => call!($zmm, $($arg),* $(=> $padded)?),
        }
    };
}

/// As `sized`, for rows that 64-byte registers do not reach.
macro_rules! narrow {
    ([$xmm:path, $ymm:path]($($arg:expr),*)) => {
        match R::BYTES {
            16 => call!($xmm, $($arg),*),
            _ => call!($ymm, $($arg),*),
        }
    };
}

/// Calls an intrinsic. Operands and the result are cut to fit, or the result is padded to a type that is given.
macro_rules! call {
    ($intrinsic:path, $($arg:expr),* => $padded:ty) => {
        // SAFETY: as below.
        unsafe { reinterpret::<_, $padded>($intrinsic($(cut!($arg)),*)) }
    };
    ($intrinsic:path, $($arg:expr),*) => {
        // SAFETY: the token proves its level's features, and each row calls only intrinsics of the levels that reach
        // it, or of an extension that it has tested for. Operands and results are plain bytes.
        // Pointers come from `unsafe fn`s, whose callers vouch for them.
        unsafe { cut!($intrinsic($(cut!($arg)),*)) }
    };
}

mod arithmetic;
mod convert;
#[macro_use]
mod extensions;
mod indexed;
mod mask;
mod memory;
mod opaque;

use super::carryless::{self, way};
use super::derived::{self, bytes};
use super::{Backend, partial, reinterpret, rounding, sealed};
use crate::lane::{Lane, kind::*};
use crate::target::extension::{CARRYLESS, Icl, WIDE_CARRYLESS, is_enabled};
use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use indexed::*;

/// The token of an x86-64 microarchitecture level, working on registers of type `R`.
#[derive(Clone, Copy)]
pub struct X86<R, const LEVEL: u8>(PhantomData<R>);

pub type Sse42 = X86<__m128i, 2>;
pub type Avx2 = X86<__m256i, 3>;
pub type Avx512 = X86<__m512i, 4>;
/// The rows of `extensions` test for what this target adds.
pub type Avx512Icl = Avx512;

pub trait Register: sealed::Sealed + Copy + 'static {
    type Half: Register;
    const BYTES: usize = size_of::<Self>();
}

macro_rules! registers {
    ($($R:ty => $Half:ty),*) => {$(
        impl sealed::Sealed for $R {}
        impl Register for $R {
            type Half = $Half;
        }
    )*};
}
registers!(__m128i => __m128i, __m256i => __m128i, __m512i => __m256i);

impl<R: Register, const LEVEL: u8> X86<R, LEVEL> {
    const V3: bool = LEVEL >= 3;
    const V4: bool = LEVEL >= 4;
    const ZMM: bool = R::BYTES == 64;

    /// # Safety
    /// The CPU must have every feature of x86-64-v`LEVEL`, and that level must have registers of type `R`.
    #[inline(always)]
    pub(crate) const unsafe fn assume() -> Self {
        Self(PhantomData)
    }
}

impl<R, const LEVEL: u8> sealed::Sealed for X86<R, LEVEL> {}

impl<R: Register, const LEVEL: u8> Backend for X86<R, LEVEL> {
    type Reg = R;
    type Half = X86<R::Half, LEVEL>;
    type Block = X86<__m128i, LEVEL>;

    const REGISTERS: usize = if Self::V4 { 32 } else { 16 };
    const MASK_REGISTERS: bool = Self::V4;
    const MASKED_LOADS_FROM: usize = if Self::V4 {
        1
    } else if Self::V3 {
        4
    } else {
        usize::MAX
    };
    const FUSES: bool = Self::V3;
    const CONVERTS_F16: bool = Self::V3;
    const BYTE_PAIRS: bool = true;
    const MAY_BE_ICL: bool = Self::V4;
    const MAY_DOT_BYTES: bool = Self::V4;

    arithmetic::primitives!();
    convert::primitives!();
    extensions::primitives!();
    mask::primitives!();
    memory::primitives!();

    inlined! {
        fn half(self) -> Self::Half {
            X86(PhantomData)
        }

        fn block(self) -> Self::Block {
            X86(PhantomData)
        }

        fn splat<T: Lane>(self, value: T) -> R {
            match T::KIND {
                F32 => sized!([_mm_set1_ps, _mm256_set1_ps, _mm512_set1_ps](value)),
                F64 => sized!([_mm_set1_pd, _mm256_set1_pd, _mm512_set1_pd](value)),
                U8 | I8 => sized!([_mm_set1_epi8, _mm256_set1_epi8, _mm512_set1_epi8](value)),
                U16 | I16 => sized!([_mm_set1_epi16, _mm256_set1_epi16, _mm512_set1_epi16](value)),
                U32 | I32 => sized!([_mm_set1_epi32, _mm256_set1_epi32, _mm512_set1_epi32](value)),
                _ => sized!([_mm_set1_epi64x, _mm256_set1_epi64x, _mm512_set1_epi64](value)),
            }
        }

        fn and(self, a: R, b: R) -> R {
            sized!([_mm_and_si128, _mm256_and_si256, _mm512_and_si512](a, b))
        }

        fn or(self, a: R, b: R) -> R {
            sized!([_mm_or_si128, _mm256_or_si256, _mm512_or_si512](a, b))
        }

        fn xor(self, a: R, b: R) -> R {
            sized!([_mm_xor_si128, _mm256_xor_si256, _mm512_xor_si512](a, b))
        }

        fn shuffle_blocks(self, a: R, indices: R) -> R {
            sized!([_mm_shuffle_epi8, _mm256_shuffle_epi8, _mm512_shuffle_epi8](a, indices))
        }

        fn zip_blocks<T: Lane, const HIGH: bool>(self, a: R, b: R) -> R {
            match (T::BYTES, HIGH) {
                (1, false) => sized!([_mm_unpacklo_epi8, _mm256_unpacklo_epi8, _mm512_unpacklo_epi8](a, b)),
                (1, true) => sized!([_mm_unpackhi_epi8, _mm256_unpackhi_epi8, _mm512_unpackhi_epi8](a, b)),
                (2, false) => sized!([_mm_unpacklo_epi16, _mm256_unpacklo_epi16, _mm512_unpacklo_epi16](a, b)),
                (2, true) => sized!([_mm_unpackhi_epi16, _mm256_unpackhi_epi16, _mm512_unpackhi_epi16](a, b)),
                (4, false) => sized!([_mm_unpacklo_epi32, _mm256_unpacklo_epi32, _mm512_unpacklo_epi32](a, b)),
                (4, true) => sized!([_mm_unpackhi_epi32, _mm256_unpackhi_epi32, _mm512_unpackhi_epi32](a, b)),
                (_, false) => sized!([_mm_unpacklo_epi64, _mm256_unpacklo_epi64, _mm512_unpacklo_epi64](a, b)),
                (_, true) => sized!([_mm_unpackhi_epi64, _mm256_unpackhi_epi64, _mm512_unpackhi_epi64](a, b)),
            }
        }

        fn lookup_blocks(self, a: R, indices: R) -> R {
            // `pshufb` zeroes by the top bit alone, and reads the low four.
            self.shuffle_blocks(a, self.saturating_add::<u8>(indices, self.splat(0x70u8)))
        }

        fn permute_words(self, a: R, indices: R) -> R {
            match R::BYTES {
                16 if Self::V3 => call!(_mm_permutevar_ps, a, indices),
                16 => {
                    let first_bytes =
                        self.shuffle_blocks(self.shl::<u32>(indices, 2), self.constant(bytes!(|k| k & 12)));
                    self.shuffle_blocks(a, self.or(first_bytes, self.splat(0x0302_0100u32)))
                }
                32 => call!(_mm256_permutevar8x32_epi32, a, indices),
                _ => call!(_mm512_permutexvar_epi32, indices, a),
            }
        }

        fn compress<T: Lane>(self, a: R, bits: u64) -> R {
            // The merging forms: Zen 4 and 5 make the zeroing ones wait for their destination.
            match T::BYTES {
                4 if Self::V4 => {
                    sized!([_mm_mask_compress_epi32, _mm256_mask_compress_epi32, _mm512_mask_compress_epi32](
                        a, bits, a
                    ))
                }
                8 if Self::V4 => {
                    sized!([_mm_mask_compress_epi64, _mm256_mask_compress_epi64, _mm512_mask_compress_epi64](
                        a, bits, a
                    ))
                }
                _ => derived::permute_by_table::<Self, T, true>(self, a, bits),
            }
        }

        fn expand<T: Lane>(self, a: R, bits: u64) -> R {
            match T::BYTES {
                4 if Self::V4 => {
                    sized!([_mm_mask_expand_epi32, _mm256_mask_expand_epi32, _mm512_mask_expand_epi32](a, bits, a))
                }
                8 if Self::V4 => {
                    sized!([_mm_mask_expand_epi64, _mm256_mask_expand_epi64, _mm512_mask_expand_epi64](a, bits, a))
                }
                _ => derived::permute_by_table::<Self, T, false>(self, a, bits),
            }
        }
    }
}
