//! AVX-512's scatters. They are assembly so that the indices stay in a low register: with one from 16 up,
//! Bochs takes the instruction for an illegal one, and a test there would depend on the register allocator.

use core::arch::asm;
use core::arch::x86_64::{__m128i, __m256i, __m512i};

macro_rules! scatters {
    ($($scatter:ident: $R:ident $class:ident $index:tt, $lanes:literal $scale:literal;)*) => {$(
        /// # Safety
        /// Every index that `bits` chooses must name a writable element.
        #[inline]
        #[target_feature(enable = "avx512f,avx512vl")]
        pub unsafe fn $scatter(base: *mut u8, bits: u16, indices: $R, lanes: $R) {
            // SAFETY: the caller's promise.
            unsafe {
                asm!(
                    concat!("vpscatter", $lanes, " [{base} + ", $index, " * ", $scale, "] {{{bits}}}, {lanes}"),
                    lanes = in($class) lanes, bits = inout(kreg) bits => _, base = in(reg) base, in($index) indices,
                    options(nostack, preserves_flags),
                );
            }
        }
    )*};
}

scatters! {
    scatter_32x4: __m128i xmm_reg "xmm15", "dd" 4;
    scatter_32x8: __m256i ymm_reg "ymm15", "dd" 4;
    scatter_32x16: __m512i zmm_reg "zmm15", "dd" 4;
    scatter_64x2: __m128i xmm_reg "xmm15", "qq" 8;
    scatter_64x4: __m256i ymm_reg "ymm15", "qq" 8;
    scatter_64x8: __m512i zmm_reg "zmm15", "qq" 8;
}
