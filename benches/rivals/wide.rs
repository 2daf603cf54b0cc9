//! Thin names for 32-bit AVX2 and AVX-512 intrinsics, so that a hand-written rival is written once for both.
//! They may be used only inside `by_hand!`, which makes sure of the CPU.
#![allow(clippy::missing_safety_doc, clippy::missing_transmute_annotations, reason = "each is its intrinsic")]

/// Defines `rival` from one text, compiled for AVX2 and for AVX-512 and picked at run time. The bodies are `unsafe`
/// blocks, and see `W` (the lanes), `F` (floats), `I` (integers) and `M` (masks).
#[macro_export]
macro_rules! by_hand {
    (fn($($arg:ident: $Arg:ty),*) $(-> $Out:ty)? { $($body:tt)* } $($inner:item)*) => {
        $crate::by_hand!(@avx2, "avx2,fma,bmi2", ($($arg: $Arg),*) [$($Out)?] { $($body)* } $($inner)*);
        $crate::by_hand!(@avx512, "avx512f,avx512bw,avx512dq,avx512vl", ($($arg: $Arg),*) [$($Out)?] { $($body)* } $($inner)*);
        fn rival($($arg: $Arg),*) $(-> $Out)? {
            unsafe { if $crate::avx512() { avx512::rival($($arg),*) } else { avx2::rival($($arg),*) } }
        }
    };
    (@$set:ident, $features:literal, $args:tt [$($Out:ty)?] $body:tt $($inner:item)*) => {
        #[allow(unused_imports, unused_unsafe, unsafe_op_in_unsafe_fn)]
        mod $set {
            use super::*;
            use $crate::wide::$set::*;
            #[target_feature(enable = $features)]
            pub unsafe fn rival $args $(-> $Out)? { unsafe $body }
            $(#[inline] #[target_feature(enable = $features)] $inner)*
        }
    };
}

macro_rules! operators {
    ($($T:ident: $Op:ident $op:ident $intrinsic:expr;)*) => {$(
        impl std::ops::$Op for $T {
            type Output = $T;
            #[inline(always)]
            fn $op(self, other: $T) -> $T {
                #[allow(unused_unsafe)]
                unsafe { $T($intrinsic(self.0, other.0)) }
            }
        }
    )*};
}

macro_rules! methods {
    ($T:ident: $($name:ident $args:tt -> $Out:ty = $value:expr;)*) => {
        #[allow(unsafe_op_in_unsafe_fn)]
        impl $T {
            $(#[inline(always)] pub unsafe fn $name $args -> $Out { $value })*
        }
    };
}

macro_rules! types {
    ($lanes:literal, $F:ty, $I:ty, $M:ty) => {
        pub const W: usize = $lanes;
        #[derive(Clone, Copy)]
        pub struct F(pub $F);
        #[derive(Clone, Copy)]
        pub struct I(pub $I);
        #[derive(Clone, Copy)]
        pub struct M(pub $M);

        methods! { I:
            iota() -> I = I::load([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].as_ptr());
            load(at: *const u32) -> I = at.cast::<I>().read_unaligned();
            store(self, at: *mut u32) -> () = at.cast::<I>().write_unaligned(self);
            as_float(self) -> F = std::mem::transmute(self);
            gather(table: *const u32, at: I) -> I = F::gather(table.cast(), at).bits();
        }
        methods! { F:
            load(at: *const f32) -> F = at.cast::<F>().read_unaligned();
            store(self, at: *mut f32) -> () = at.cast::<F>().write_unaligned(self);
            bits(self) -> I = std::mem::transmute(self);
            exp(self) -> F = {
                // Good to about 2 ULP for results in the normal range, and 0 below it.
                let x = self.max(F::splat(-87.0));
                let shifted = x.mul_add(F::splat(std::f32::consts::LOG2_E), F::splat(12_582_912.0));
                let n = shifted - F::splat(12_582_912.0);
                let r = n.mul_add(F::splat(2.121_944_4e-4), n.mul_add(F::splat(-0.693_359_4), x));
                let mut sum = F::splat(1.0 / 720.0);
                for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
                    sum = sum.mul_add(r, F::splat(term));
                }
                self.lt(F::splat(-87.0)).select(F::splat(0.0), (sum.bits() + shifted.bits().shl(23)).as_float())
            };
        }
        methods! { M:
            select_int(self, a: I, b: I) -> I = self.select(a.as_float(), b.as_float()).bits();
            any(self) -> bool = self.bits() != 0;
        }
    };
}

pub mod avx2 {
    use std::arch::x86_64::*;
    types!(8, __m256, __m256i, __m256);
    operators! {
        F: Add add _mm256_add_ps; F: Sub sub _mm256_sub_ps; F: Mul mul _mm256_mul_ps; F: Div div _mm256_div_ps;
        I: Add add _mm256_add_epi32; I: Sub sub _mm256_sub_epi32; I: Mul mul _mm256_mullo_epi32;
        I: BitAnd bitand _mm256_and_si256; I: BitOr bitor _mm256_or_si256; I: BitXor bitxor _mm256_xor_si256;
        M: BitAnd bitand _mm256_and_ps;
    }
    methods! { F:
        splat(x: f32) -> F = F(_mm256_set1_ps(x));
        gather(table: *const f32, at: I) -> F = F(_mm256_i32gather_ps::<4>(table, at.0));
        mul_add(self, b: F, c: F) -> F = F(_mm256_fmadd_ps(self.0, b.0, c.0));
        sqrt(self) -> F = F(_mm256_sqrt_ps(self.0));
        rough_recip_sqrt(self) -> F = F(_mm256_rsqrt_ps(self.0));
        floor(self) -> F = F(_mm256_floor_ps(self.0));
        max(self, b: F) -> F = F(_mm256_max_ps(self.0, b.0));
        lt(self, b: F) -> M = M(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, b.0));
        eq(self, b: F) -> M = M(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, b.0));
        to_int(self) -> I = I(_mm256_cvttps_epi32(self.0));
        sum(self) -> f32 = {
            let four = _mm_add_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        };
        largest(self) -> f32 = {
            let four = _mm_max_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
        };
    }
    methods! { I:
        splat(x: u32) -> I = I(_mm256_set1_epi32(x as i32));
        shl(self, by: u32) -> I = I(_mm256_sllv_epi32(self.0, I::splat(by).0));
        shr(self, by: u32) -> I = I(_mm256_srlv_epi32(self.0, I::splat(by).0));
        lt(self, b: I) -> M = M(_mm256_castsi256_ps(_mm256_cmpgt_epi32(b.0, self.0)));
        to_float(self) -> F = F(_mm256_cvtepi32_ps(self.0));
        sum(self) -> u32 = std::mem::transmute::<I, [u32; 8]>(self).into_iter().fold(0, u32::wrapping_add);
    }
    methods! { M:
        select(self, a: F, b: F) -> F = F(_mm256_blendv_ps(b.0, a.0, self.0));
        bits(self) -> u64 = _mm256_movemask_ps(self.0) as u64;
    }
}

pub mod avx512 {
    use std::arch::x86_64::*;
    types!(16, __m512, __m512i, __mmask16);
    operators! {
        F: Add add _mm512_add_ps; F: Sub sub _mm512_sub_ps; F: Mul mul _mm512_mul_ps; F: Div div _mm512_div_ps;
        I: Add add _mm512_add_epi32; I: Sub sub _mm512_sub_epi32; I: Mul mul _mm512_mullo_epi32;
        I: BitAnd bitand _mm512_and_si512; I: BitOr bitor _mm512_or_si512; I: BitXor bitxor _mm512_xor_si512;
        M: BitAnd bitand _kand_mask16;
    }
    methods! { F:
        splat(x: f32) -> F = F(_mm512_set1_ps(x));
        gather(table: *const f32, at: I) -> F = F(_mm512_i32gather_ps::<4>(at.0, table));
        mul_add(self, b: F, c: F) -> F = F(_mm512_fmadd_ps(self.0, b.0, c.0));
        sqrt(self) -> F = F(_mm512_sqrt_ps(self.0));
        rough_recip_sqrt(self) -> F = F(_mm512_rsqrt14_ps(self.0));
        floor(self) -> F = F(_mm512_roundscale_ps::<9>(self.0));
        max(self, b: F) -> F = F(_mm512_max_ps(self.0, b.0));
        lt(self, b: F) -> M = M(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, b.0));
        eq(self, b: F) -> M = M(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>(self.0, b.0));
        to_int(self) -> I = I(_mm512_cvttps_epi32(self.0));
        sum(self) -> f32 = _mm512_reduce_add_ps(self.0);
        largest(self) -> f32 = {
            let eight = _mm256_max_ps(_mm512_castps512_ps256(self.0), _mm512_extractf32x8_ps::<1>(self.0));
            super::avx2::F(eight).largest()
        };
    }
    methods! { I:
        splat(x: u32) -> I = I(_mm512_set1_epi32(x as i32));
        shl(self, by: u32) -> I = I(_mm512_sllv_epi32(self.0, I::splat(by).0));
        shr(self, by: u32) -> I = I(_mm512_srlv_epi32(self.0, I::splat(by).0));
        lt(self, b: I) -> M = M(_mm512_cmplt_epi32_mask(self.0, b.0));
        to_float(self) -> F = F(_mm512_cvtepi32_ps(self.0));
        sum(self) -> u32 = _mm512_reduce_add_epi32(self.0) as u32;
    }
    methods! { M:
        select(self, a: F, b: F) -> F = F(_mm512_mask_blend_ps(self.0, b.0, a.0));
        bits(self) -> u64 = self.0.into();
    }
}
