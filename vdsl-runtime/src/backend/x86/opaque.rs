//! Moves that LLVM cannot see into.

use core::arch::asm;
use core::arch::x86_64::{__m128i, __m256i, __m512i};
use core::mem::MaybeUninit;

macro_rules! loads {
    ($($name:ident: $R:ident $class:ident, $feature:literal $instruction:literal;)*) => {$(
        /// # Safety
        /// A register must be readable at `source`.
        #[inline]
        #[target_feature(enable = $feature)]
        pub unsafe fn $name(source: *const u8) -> $R {
            let bytes;
            // SAFETY: the caller's promise.
            unsafe {
                asm!(
                    concat!($instruction, " {}, [{}]"), out($class) bytes, in(reg) source,
                    options(pure, readonly, nostack, preserves_flags),
                );
            }
            bytes
        }
    )*};
}

loads! {
    load_sse: __m128i xmm_reg, "sse2" "movups";
    load_xmm: __m128i xmm_reg, "avx" "vmovups";
    load_ymm: __m256i ymm_reg, "avx" "vmovups";
    load_zmm: __m512i zmm_reg, "avx512f" "vmovups";
}

macro_rules! identities {
    ($($name:ident: $R:ident $class:ident, $feature:literal;)*) => {$(
        /// The same bytes, all initialised.
        #[inline]
        #[target_feature(enable = $feature)]
        pub fn $name(mut bytes: MaybeUninit<$R>) -> MaybeUninit<$R> {
            // SAFETY: there is no instruction.
            unsafe { asm!("/* {0} */", inout($class) bytes, options(pure, nomem, nostack, preserves_flags)) };
            bytes
        }
    )*};
}

identities! {
    hide_xmm: __m128i xmm_reg, "sse2";
    hide_ymm: __m256i ymm_reg, "avx";
    hide_zmm: __m512i zmm_reg, "avx512f";
}
