//! Conversions between vectors and the `std::arch` types of the same size, for mixing in an intrinsic.

#[allow(unused_macros, reason = "some architectures have no vector types")]
macro_rules! conversions {
    ($($Register:ident: $($T:ident)*;)*) => {$($(
        conversions!(@both arch::$Register, super::Simd<$T, { size_of::<arch::$Register>() / size_of::<$T>() }>);
    )*)*};
    (@both $Register:ty, $Vector:ty) => {
        conversions!(@one $Register, $Vector);
        conversions!(@one $Vector, $Register);
    };
    (@one $From:ty, $To:ty) => {
        impl From<$From> for $To {
            #[inline(always)]
            fn from(lanes: $From) -> Self {
                // SAFETY: both are these numbers in order, and any bits are valid for them.
                unsafe { core::mem::transmute::<$From, $To>(lanes) }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
const _: () = {
    use core::arch::x86_64 as arch;
    conversions! {
        __m128: f32; __m128d: f64; __m128i: u8 u16 u32 u64 usize i8 i16 i32 i64 isize;
        __m256: f32; __m256d: f64; __m256i: u8 u16 u32 u64 usize i8 i16 i32 i64 isize;
        __m512: f32; __m512d: f64; __m512i: u8 u16 u32 u64 usize i8 i16 i32 i64 isize;
    }
};

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
const _: () = {
    use core::arch::aarch64 as arch;
    conversions! {
        uint8x8_t: u8; uint16x4_t: u16; uint32x2_t: u32; uint64x1_t: u64; float32x2_t: f32;
        int8x8_t: i8; int16x4_t: i16; int32x2_t: i32; int64x1_t: i64; float64x1_t: f64;
        uint8x16_t: u8; uint16x8_t: u16; uint32x4_t: u32; uint64x2_t: u64; float32x4_t: f32;
        int8x16_t: i8; int16x8_t: i16; int32x4_t: i32; int64x2_t: i64; float64x2_t: f64;
    }
};

#[cfg(target_arch = "wasm32")]
const _: () = {
    use core::arch::wasm32 as arch;
    conversions! { v128: u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64; }
};
