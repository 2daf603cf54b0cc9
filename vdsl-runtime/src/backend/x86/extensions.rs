//! The rows of the x86 table that only some CPUs of a level have. See `target::extension`.

use crate::target::extension::Icl;
use core::arch::asm;
use core::arch::x86_64::{__m128i, __m256i, __m512i};

/// Defines a module of AVX-512 instructions for each register width.
macro_rules! icl {
    ($($module:ident: $R:ident $class:ident;)*) => {$(
        /// # Safety
        /// For every function, the CPU must run `avx512icl`.
        pub mod $module {
            use super::*;
            icl!(@rows $R $class:
                count_ones_8() "vpopcntb {0}, {0}";
                count_ones_16() "vpopcntw {0}, {0}";
                count_ones_32() "vpopcntd {0}, {0}";
                count_ones_64() "vpopcntq {0}, {0}";
                add_dots(a, b) "vpdpbusd {0}, {1}, {2}";
                // The merging forms, as for wider lanes.
                compress_8(; bits) "vpcompressb {0} {{{1}}}, {0}";
                compress_16(; bits) "vpcompressw {0} {{{1}}}, {0}";
                expand_8(; bits) "vpexpandb {0} {{{1}}}, {0}";
                expand_16(; bits) "vpexpandw {0} {{{1}}}, {0}";
                permute_bytes(a, indices; bits) "vpermb {0} {{{3}}}, {2}, {1}";
                permute_bytes_of_two(b, indices) "vpermt2b {0}, {2}, {1}";
            );
        }
    )*};
    (@rows $R:ident $class:ident: $($name:ident($($operand:ident),* $(; $bits:ident)?) $instruction:literal;)*) => {$(
        #[inline]
        #[target_feature(enable = "avx512bw,avx512vl")]
        pub unsafe fn $name(icl: Icl, mut first: $R, $($operand: $R,)* $($bits: u64)?) -> $R {
            // SAFETY: the caller's promise.
            unsafe {
                asm!(
                    $instruction, "/* {icl} */", inout($class) first, $(in($class) $operand,)* $(in(kreg) $bits,)?
                    icl = in(reg) icl.0, options(pure, nomem, nostack, preserves_flags),
                );
            }
            first
        }
    )*};
}

icl! {
    xmm: __m128i xmm_reg;
    ymm: __m256i ymm_reg;
    zmm: __m512i zmm_reg;
}

/// Calls a function of the module for the register width at hand.
macro_rules! on_icl {
    ($name:ident($($arg:expr),*)) => {
        sized!([extensions::xmm::$name, extensions::ymm::$name, extensions::zmm::$name]($($arg),*))
    };
}

macro_rules! carryless {
    ($($name:ident: $R:ident, $feature:literal, $instruction:literal, $a:ident $b:ident $product:ident [$($operands:tt)*];)*) => {$(
        /// # Safety
        /// The CPU must have the instruction at this width.
        #[inline]
        #[target_feature(enable = $feature)]
        pub unsafe fn $name<const SECOND: bool>($a: $R, $b: $R) -> $R {
            let $product;
            // SAFETY: the caller's promise.
            unsafe { asm!($instruction, const SECOND as u8 * 0x11, $($operands)*, options(nomem, nostack, preserves_flags)) };
            $product
        }
    )*};
}

// Under AVX-512 a register from 16 up can be picked, and then even the 16-byte instruction needs VPCLMULQDQ. So the
// form for CPUs that may lack that names its registers.
carryless! {
    carryless_sse: __m128i, "sse2", "pclmulqdq {1}, {2}, {0}", a b c [inout(xmm_reg) a => c, in(xmm_reg) b];
    carryless_xmm: __m128i, "avx", "vpclmulqdq {1}, {2}, {3}, {0}", a b c [lateout(xmm_reg) c, in(xmm_reg) a, in(xmm_reg) b];
    carryless_low_xmm: __m128i, "avx", "vpclmulqdq xmm14, xmm14, xmm15, {}", a b c [inout("xmm14") a => c, in("xmm15") b];
    carryless_ymm: __m256i, "avx", "vpclmulqdq {1}, {2}, {3}, {0}", a b c [lateout(ymm_reg) c, in(ymm_reg) a, in(ymm_reg) b];
    carryless_zmm: __m512i, "avx512f", "vpclmulqdq {1}, {2}, {3}, {0}", a b c [lateout(zmm_reg) c, in(zmm_reg) a, in(zmm_reg) b];
}

macro_rules! primitives {
    () => {
        inlined! {
            fn icl(self) -> Option<Icl> {
                // SAFETY: `self` is a token.
                if Self::V4 { unsafe { Icl::get() } } else { None }
            }

            fn count_ones<T: Lane>(self, a: R) -> R {
                if Self::V4 && let Some(icl) = self.icl() {
                    return match T::BYTES {
                        1 => on_icl!(count_ones_8(icl, a)),
                        2 => on_icl!(count_ones_16(icl, a)),
                        4 => on_icl!(count_ones_32(icl, a)),
                        _ => on_icl!(count_ones_64(icl, a)),
                    };
                }
                derived::count_ones::<Self, T>(self, a)
            }

            fn has_byte_dots(self) -> bool {
                self.icl().is_some()
            }

            // The instruction takes unsigned bytes and signed ones. Flipping a top bit changes the one to the other, and
            // adds what a byte of that bit alone would. It starts from zero, which keeps its latency out of the sum's.
            fn add_byte_dots<X: Lane, Y: Lane>(self, sums: R, a: R, b: R) -> R {
                if Self::V4 && let Some(icl) = self.icl() {
                    let (zero, top) = (self.zero(), self.splat(0x80u8));
                    let (a, b) = if X::SIGNED && !Y::SIGNED { (b, a) } else { (a, b) };
                    let (dots, excess): (R, R) = match (X::SIGNED, Y::SIGNED) {
                        (true, true) => (on_icl!(add_dots(icl, zero, self.xor(a, top), b)), on_icl!(add_dots(icl, zero, top, b))),
                        (false, false) => (on_icl!(add_dots(icl, zero, a, self.xor(b, top))), on_icl!(add_dots(icl, zero, a, top))),
                        _ => (on_icl!(add_dots(icl, zero, a, b)), zero),
                    };
                    return self.add::<i32>(sums, self.sub::<i32>(dots, excess));
                }
                derived::add_byte_dots::<Self, X, Y>(self, sums, a, b)
            }

            fn permute_bytes(self, icl: Icl, rest: R, bits: u64, a: R, indices: R) -> R {
                if Self::V4 { on_icl!(permute_bytes(icl, rest, a, indices, bits)) } else { unreachable!() }
            }

            fn permute_bytes_of_two(self, icl: Icl, a: R, b: R, indices: R) -> R {
                if Self::V4 { on_icl!(permute_bytes_of_two(icl, a, b, indices)) } else { unreachable!() }
            }

            fn move_narrow<T: Lane, const COMPRESSES: bool>(self, icl: Icl, a: R, bits: u64) -> R {
                match T::BYTES {
                    1 if Self::V4 && COMPRESSES => on_icl!(compress_8(icl, a, bits)),
                    2 if Self::V4 && COMPRESSES => on_icl!(compress_16(icl, a, bits)),
                    1 if Self::V4 => on_icl!(expand_8(icl, a, bits)),
                    2 if Self::V4 => on_icl!(expand_16(icl, a, bits)),
                    _ => unreachable!(),
                }
            }

            fn carryless_way(self) -> u8 {
                // SAFETY: `self` is a token.
                unsafe {
                    if Self::V3 && is_enabled(WIDE_CARRYLESS) {
                        way::BY_REGISTERS
                    } else if is_enabled(CARRYLESS) {
                        way::BY_BLOCKS
                    } else {
                        way::BY_LANES
                    }
                }
            }

            unsafe fn carryless_mul<const WAY: u8, const SECOND: bool>(self, a: R, b: R) -> R {
                use extensions::*;
                match WAY {
                    way::BY_LANES => carryless::by_lanes::<Self, SECOND>(self, a, b),
                    way::BY_REGISTERS if Self::V3 => {
                        sized!([carryless_xmm<SECOND>, carryless_ymm<SECOND>, carryless_zmm<SECOND>](a, b))
                    }
                    _ if const { R::BYTES > 16 } => {
                        let ([a_low, a_high], [b_low, b_high], half) = (self.split(a), self.split(b), self.half());
                        // SAFETY: the caller's promise.
                        unsafe {
                            let low = half.carryless_mul::<WAY, SECOND>(a_low, b_low);
                            self.join(low, half.carryless_mul::<WAY, SECOND>(a_high, b_high))
                        }
                    }
                    _ if Self::V4 => call!(carryless_low_xmm<SECOND>, a, b),
                    _ if Self::V3 => call!(carryless_xmm<SECOND>, a, b),
                    _ => call!(carryless_sse<SECOND>, a, b),
                }
            }
        }
    };
}
pub(super) use primitives;
