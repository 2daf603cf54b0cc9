//! The one list of the SIMD targets. `Target`, detection, dispatch and the choice of a back end are all made from it.

/// Calls a macro with some tokens of the caller's, and then a row for each target, best first:
///
/// - its variant of `Target`, which is also the name of its `Backend`, its name, and its constant in `targets`;
/// - its rank among the targets of its architecture, each of which has all that those below it have;
/// - where it is compiled, its module of `backend`, and the CPU features that it needs.
macro_rules! with_targets {
    ($then:ident!($($first:tt)*)) => {
        $then! {
            $($first)*

            /// Ice Lake, Zen 4 and later: x86-64-v4 with VBMI, VBMI2, VNNI, VPOPCNTDQ, BITALG, IFMA, GFNI and VPCLMULQDQ.
            Avx512Icl avx512icl AVX512ICL, 3, (all(target_arch = "x86_64", target_feature = "sse2")) x86 [
                "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b"
                "avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave"
                "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"
                "avx512vbmi" "avx512vbmi2" "avx512vnni" "avx512vpopcntdq" "avx512bitalg" "avx512ifma"
                "gfni" "pclmulqdq" "vpclmulqdq"
            ];
            /// x86-64-v4: AVX-512 F, BW, CD, DQ and VL.
            Avx512 avx512 AVX512, 2, (all(target_arch = "x86_64", target_feature = "sse2")) x86 [
                "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b"
                "avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave"
                "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"
            ];
            /// x86-64-v3: AVX2, FMA and BMI2.
            Avx2 avx2 AVX2, 1, (all(target_arch = "x86_64", target_feature = "sse2")) x86 [
                "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b"
                "avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave"
            ];
            /// x86-64-v2: SSE4.2 and POPCNT.
            Sse42 sse42 SSE42, 0, (all(target_arch = "x86_64", target_feature = "sse2")) x86 [
                "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b"
            ];
            /// AArch64.
            Neon neon NEON, 0, (all(target_arch = "aarch64", target_endian = "little", target_feature = "neon")) neon [
                "neon"
            ];
            /// WebAssembly, when it is built with the `simd128` target feature.
            Simd128 simd128 SIMD128, 0, (all(target_arch = "wasm32", target_feature = "simd128")) wasm [
                "simd128"
            ];
        }
    };
}
