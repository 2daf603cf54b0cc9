//! The NEON back end.

use super::carryless::{self, way};
use super::derived::{self, bytes};
use super::{Backend, reinterpret, rounding, sealed};
use crate::lane::{Lane, kind::*};
use crate::target::extension::{CARRYLESS, DOT, is_enabled};
use core::arch::aarch64::*;
use core::arch::asm;
use core::mem::MaybeUninit;

/// The token of NEON.
#[derive(Clone, Copy)]
pub struct Neon(());

type Reg = uint8x16_t;

/// Calls an intrinsic. Operands and the result are reinterpreted to fit.
macro_rules! call {
    ($intrinsic:path, $($arg:expr),*) => {
        // SAFETY: the token proves NEON, and operands and results are plain bytes. Pointers come from `unsafe fn`s,
        // whose callers vouch for them.
        unsafe { reinterpret($intrinsic($(reinterpret($arg)),*)) }
    };
}

/// Runs an instruction of an extension, which the caller has tested for. See `target::extension`.
macro_rules! extended {
    ($extension:literal, $instruction:literal, $($operands:tt)*) => {
        // SAFETY: the CPU has the instruction, which touches only its registers.
        unsafe {
            asm!(concat!(".arch_extension ", $extension), $instruction, $($operands)*, options(nomem, nostack, preserves_flags))
        }
    };
}

impl Neon {
    /// # Safety
    /// The CPU must have NEON.
    #[inline(always)]
    pub(crate) const unsafe fn assume() -> Self {
        Self(())
    }

    inlined! {
        /// Widens the first half of the lanes, which are `bytes` wide, to twice that.
        fn double<T: Lane>(self, a: Reg, bytes: usize) -> Reg {
            match bytes {
                1 if T::SIGNED => call!(vmovl_s8, a),
                1 => call!(vmovl_u8, a),
                2 if T::SIGNED => call!(vmovl_s16, a),
                2 => call!(vmovl_u16, a),
                _ if T::SIGNED => call!(vmovl_s32, a),
                _ => call!(vmovl_u32, a),
            }
        }

        /// Sums neighbouring bytes into lanes of `T`'s size.
        fn sum_bytes<T: Lane>(self, mut a: Reg) -> Reg {
            if T::BYTES >= 2 {
                a = call!(vpaddlq_u8, a);
            }
            if T::BYTES >= 4 {
                a = call!(vpaddlq_u16, a);
            }
            if T::BYTES == 8 { call!(vpaddlq_u32, a) } else { a }
        }
    }
}

impl sealed::Sealed for Neon {}

impl Backend for Neon {
    type Reg = Reg;
    type Half = Self;
    type Block = Self;

    const REGISTERS: usize = 32;
    const FUSES: bool = true;
    const CONVERTS_F16: bool = true;
    const INTERLEAVES: bool = true;
    const SHUFFLES_INTO: bool = true;
    const MAY_DOT_BYTES: bool = true;

    inlined! {
        fn half(self) -> Self {
            self
        }

        fn block(self) -> Self {
            self
        }

        fn splat<T: Lane>(self, value: T) -> Reg {
            match T::KIND {
                F32 => call!(vdupq_n_f32, value),
                F64 => call!(vdupq_n_f64, value),
                U8 | I8 => call!(vdupq_n_u8, value),
                U16 | I16 => call!(vdupq_n_u16, value),
                U32 | I32 => call!(vdupq_n_u32, value),
                _ => call!(vdupq_n_u64, value),
            }
        }

        fn and(self, a: Reg, b: Reg) -> Reg {
            call!(vandq_u8, a, b)
        }

        fn or(self, a: Reg, b: Reg) -> Reg {
            call!(vorrq_u8, a, b)
        }

        fn xor(self, a: Reg, b: Reg) -> Reg {
            call!(veorq_u8, a, b)
        }

        fn add<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                F32 => call!(vaddq_f32, a, b),
                F64 => call!(vaddq_f64, a, b),
                U8 | I8 => call!(vaddq_u8, a, b),
                U16 | I16 => call!(vaddq_u16, a, b),
                U32 | I32 => call!(vaddq_u32, a, b),
                _ => call!(vaddq_u64, a, b),
            }
        }

        fn sub<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                F32 => call!(vsubq_f32, a, b),
                F64 => call!(vsubq_f64, a, b),
                U8 | I8 => call!(vsubq_u8, a, b),
                U16 | I16 => call!(vsubq_u16, a, b),
                U32 | I32 => call!(vsubq_u32, a, b),
                _ => call!(vsubq_u64, a, b),
            }
        }

        fn mul<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                F32 => call!(vmulq_f32, a, b),
                F64 => call!(vmulq_f64, a, b),
                U8 | I8 => call!(vmulq_u8, a, b),
                U16 | I16 => call!(vmulq_u16, a, b),
                U32 | I32 => call!(vmulq_u32, a, b),
                _ => derived::mul_64(self, a, b),
            }
        }

        // `fminnm` orders the zeros and lets a signalling NaN through, so floats are compared and selected.
        fn min<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vminq_u8, a, b),
                I8 => call!(vminq_s8, a, b),
                U16 => call!(vminq_u16, a, b),
                I16 => call!(vminq_s16, a, b),
                U32 => call!(vminq_u32, a, b),
                I32 => call!(vminq_s32, a, b),
                _ => derived::min::<Self, T>(self, a, b),
            }
        }

        fn max<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vmaxq_u8, a, b),
                I8 => call!(vmaxq_s8, a, b),
                U16 => call!(vmaxq_u16, a, b),
                I16 => call!(vmaxq_s16, a, b),
                U32 => call!(vmaxq_u32, a, b),
                I32 => call!(vmaxq_s32, a, b),
                _ => derived::max::<Self, T>(self, a, b),
            }
        }

        fn abs<T: Lane>(self, a: Reg) -> Reg {
            match T::KIND {
                I8 => call!(vabsq_s8, a),
                I16 => call!(vabsq_s16, a),
                I32 => call!(vabsq_s32, a),
                I64 => call!(vabsq_s64, a),
                F32 => call!(vabsq_f32, a),
                F64 => call!(vabsq_f64, a),
                _ => a,
            }
        }

        fn saturating_add<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vqaddq_u8, a, b),
                I8 => call!(vqaddq_s8, a, b),
                U16 => call!(vqaddq_u16, a, b),
                I16 => call!(vqaddq_s16, a, b),
                U32 => call!(vqaddq_u32, a, b),
                I32 => call!(vqaddq_s32, a, b),
                U64 => call!(vqaddq_u64, a, b),
                _ => call!(vqaddq_s64, a, b),
            }
        }

        fn saturating_sub<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vqsubq_u8, a, b),
                I8 => call!(vqsubq_s8, a, b),
                U16 => call!(vqsubq_u16, a, b),
                I16 => call!(vqsubq_s16, a, b),
                U32 => call!(vqsubq_u32, a, b),
                I32 => call!(vqsubq_s32, a, b),
                U64 => call!(vqsubq_u64, a, b),
                _ => call!(vqsubq_s64, a, b),
            }
        }

        fn abs_diff<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vabdq_u8, a, b),
                I8 => call!(vabdq_s8, a, b),
                U16 => call!(vabdq_u16, a, b),
                I16 => call!(vabdq_s16, a, b),
                U32 => call!(vabdq_u32, a, b),
                I32 => call!(vabdq_s32, a, b),
                _ => derived::abs_diff::<Self, T>(self, a, b),
            }
        }

        fn negate<T: Lane>(self, a: Reg) -> Reg {
            if T::BYTES == 4 { call!(vnegq_f32, a) } else { call!(vnegq_f64, a) }
        }

        fn div<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                F32 => call!(vdivq_f32, a, b),
                _ => call!(vdivq_f64, a, b),
            }
        }

        fn sqrt<T: Lane>(self, a: Reg) -> Reg {
            match T::KIND {
                F32 => call!(vsqrtq_f32, a),
                _ => call!(vsqrtq_f64, a),
            }
        }

        fn mul_add<T: Lane>(self, a: Reg, b: Reg, c: Reg) -> Reg {
            match T::KIND {
                F32 => call!(vfmaq_f32, c, a, b),
                _ => call!(vfmaq_f64, c, a, b),
            }
        }

        fn eq<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                F32 => call!(vceqq_f32, a, b),
                F64 => call!(vceqq_f64, a, b),
                U8 | I8 => call!(vceqq_u8, a, b),
                U16 | I16 => call!(vceqq_u16, a, b),
                U32 | I32 => call!(vceqq_u32, a, b),
                _ => call!(vceqq_u64, a, b),
            }
        }

        fn lt<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vcltq_u8, a, b),
                I8 => call!(vcltq_s8, a, b),
                U16 => call!(vcltq_u16, a, b),
                I16 => call!(vcltq_s16, a, b),
                U32 => call!(vcltq_u32, a, b),
                I32 => call!(vcltq_s32, a, b),
                U64 => call!(vcltq_u64, a, b),
                I64 => call!(vcltq_s64, a, b),
                F32 => call!(vcltq_f32, a, b),
                _ => call!(vcltq_f64, a, b),
            }
        }

        fn le<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vcleq_u8, a, b),
                I8 => call!(vcleq_s8, a, b),
                U16 => call!(vcleq_u16, a, b),
                I16 => call!(vcleq_s16, a, b),
                U32 => call!(vcleq_u32, a, b),
                I32 => call!(vcleq_s32, a, b),
                U64 => call!(vcleq_u64, a, b),
                I64 => call!(vcleq_s64, a, b),
                F32 => call!(vcleq_f32, a, b),
                _ => call!(vcleq_f64, a, b),
            }
        }

        fn shl_each<T: Lane>(self, a: Reg, counts: Reg) -> Reg {
            match T::KIND {
                U8 => call!(vshlq_u8, a, counts),
                I8 => call!(vshlq_s8, a, counts),
                U16 => call!(vshlq_u16, a, counts),
                I16 => call!(vshlq_s16, a, counts),
                U32 => call!(vshlq_u32, a, counts),
                I32 => call!(vshlq_s32, a, counts),
                U64 => call!(vshlq_u64, a, counts),
                _ => call!(vshlq_s64, a, counts),
            }
        }

        fn shr_each<T: Lane>(self, a: Reg, counts: Reg) -> Reg {
            self.shl_each::<T>(a, self.sub::<T::Signed>(self.zero(), counts))
        }

        fn shl<T: Lane>(self, a: Reg, count: u32) -> Reg {
            self.shl_each::<T::Unsigned>(a, self.splat_raw::<T>(count as u64))
        }

        fn shr<T: Lane>(self, a: Reg, count: u32) -> Reg {
            let counts = self.splat_raw::<T>((count as u64).wrapping_neg());
            if T::SIGNED { self.shl_each::<T>(a, counts) } else { self.shl_each::<T::Unsigned>(a, counts) }
        }

        fn mul_high<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            let (low, high): (Reg, Reg) = match T::KIND {
                U8 => (call!(vmull_u8, a, b), call!(vmull_high_u8, a, b)),
                I8 => (call!(vmull_s8, a, b), call!(vmull_high_s8, a, b)),
                U16 => (call!(vmull_u16, a, b), call!(vmull_high_u16, a, b)),
                I16 => (call!(vmull_s16, a, b), call!(vmull_high_s16, a, b)),
                U32 => (call!(vmull_u32, a, b), call!(vmull_high_u32, a, b)),
                I32 => (call!(vmull_s32, a, b), call!(vmull_high_s32, a, b)),
                _ => return derived::mul_high::<Self, T>(self, a, b),
            };
            match T::BYTES {
                1 => call!(vuzp2q_u8, low, high),
                2 => call!(vuzp2q_u16, low, high),
                _ => call!(vuzp2q_u32, low, high),
            }
        }

        fn mul_low_words(self, a: Reg, b: Reg) -> Reg {
            let (a, b): (uint32x2_t, uint32x2_t) = (call!(vmovn_u64, a), call!(vmovn_u64, b));
            call!(vmull_u32, a, b)
        }

        fn mul_signed_low_words(self, a: Reg, b: Reg) -> Reg {
            let (a, b): (int32x2_t, int32x2_t) = (call!(vmovn_s64, a), call!(vmovn_s64, b));
            call!(vmull_s32, a, b)
        }

        fn mul_add_pairs(self, a: Reg, b: Reg) -> Reg {
            let (low, high): (Reg, Reg) = (call!(vmull_s16, a, b), call!(vmull_high_s16, a, b));
            call!(vpaddq_s32, low, high)
        }

        fn has_byte_dots(self) -> bool {
            // SAFETY: `self` is a token.
            unsafe { is_enabled(DOT) }
        }

        fn add_byte_dots<X: Lane, Y: Lane>(self, mut sums: Reg, a: Reg, b: Reg) -> Reg {
            if !self.has_byte_dots() {
                return derived::add_byte_dots::<Self, X, Y>(self, sums, a, b);
            }
            let (mut a, b) = if X::SIGNED && !Y::SIGNED { (b, a) } else { (a, b) };
            if X::SIGNED != Y::SIGNED {
                // Flipping the top bit makes `a` signed, and adds what a byte of that bit alone would.
                let (mut excess, top) = (self.zero(), self.splat(0x80u8));
                extended!("dotprod", "sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) excess, in(vreg) top, in(vreg) b);
                (sums, a) = (self.sub::<i32>(sums, excess), self.xor(a, top));
            }
            if X::SIGNED || Y::SIGNED {
                extended!("dotprod", "sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums, in(vreg) a, in(vreg) b);
            } else {
                extended!("dotprod", "udot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums, in(vreg) a, in(vreg) b);
            }
            sums
        }

        fn carryless_way(self) -> u8 {
            // SAFETY: `self` is a token.
            if unsafe { is_enabled(CARRYLESS) } { way::BY_BLOCKS } else { way::BY_LANES }
        }

        unsafe fn carryless_mul<const WAY: u8, const SECOND: bool>(self, a: Reg, b: Reg) -> Reg {
            let product;
            if WAY == way::BY_LANES {
                product = carryless::by_lanes::<Self, SECOND>(self, a, b);
            } else if SECOND {
                extended!("aes", "pmull2 {:v}.1q, {:v}.2d, {:v}.2d", lateout(vreg) product, in(vreg) a, in(vreg) b);
            } else {
                extended!("aes", "pmull {:v}.1q, {:v}.1d, {:v}.1d", lateout(vreg) product, in(vreg) a, in(vreg) b);
            }
            product
        }

        fn sad(self, a: Reg, b: Reg) -> Reg {
            self.sum_bytes::<u64>(self.abs_diff::<u8>(a, b))
        }

        fn count_ones<T: Lane>(self, a: Reg) -> Reg {
            self.sum_bytes::<T>(call!(vcntq_u8, a))
        }

        fn leading_zeros<T: Lane>(self, a: Reg) -> Reg {
            match T::BYTES {
                1 => call!(vclzq_u8, a),
                2 => call!(vclzq_u16, a),
                4 => call!(vclzq_u32, a),
                _ => derived::leading_zeros::<Self, T>(self, a),
            }
        }

        fn round<T: Lane, const MODE: u8>(self, a: Reg) -> Reg {
            macro_rules! round {
                ($f32:ident, $f64:ident) => {
                    if T::BYTES == 4 { call!($f32, a) } else { call!($f64, a) }
                };
            }
            match MODE {
                rounding::TIES_EVEN => round!(vrndnq_f32, vrndnq_f64),
                rounding::FLOOR => round!(vrndmq_f32, vrndmq_f64),
                rounding::CEIL => round!(vrndpq_f32, vrndpq_f64),
                rounding::TRUNC => round!(vrndq_f32, vrndq_f64),
                _ => round!(vrndaq_f32, vrndaq_f64),
            }
        }

        fn select<T: Lane>(self, mask: Reg, then: Reg, otherwise: Reg) -> Reg {
            call!(vbslq_u8, mask, then, otherwise)
        }

        fn to_bits<T: Lane>(self, mask: Reg) -> u64 {
            let own_bits = self.and(mask, self.constant(bytes!(<T> |k| ((k % T::BYTES == 0) as u8) << (k / T::BYTES % 8))));
            match T::BYTES {
                // Interleaving the halves makes each pair of bytes one 16-bit weight.
                1 => {
                    let interleaved = self.constant(bytes!(|k| k % 16 / 2 + k % 2 * 8));
                    call!(vaddvq_u16, self.shuffle_blocks(own_bits, interleaved))
                }
                2 => call!(vaddvq_u16, own_bits),
                4 => call!(vaddvq_u32, own_bits),
                _ => call!(vaddvq_u64, own_bits),
            }
        }

        fn from_bits<T: Lane>(self, bits: u64) -> Reg {
            derived::from_bits::<Self, T>(self, bits)
        }

        fn any<T: Lane>(self, mask: Reg) -> bool {
            let folded: u64 = call!(vpmaxq_u32, mask, mask);
            folded != 0
        }

        fn hide(self, mut a: Reg) -> Reg {
            // SAFETY: there is no instruction.
            unsafe { asm!("/* {0:v} */", inout(vreg) a, options(pure, nomem, nostack, preserves_flags)) };
            a
        }

        fn widen<T: Lane, U: Lane>(self, mut a: Reg) -> Reg {
            if T::FLOAT {
                return call!(vcvt_f64_f32, a);
            }
            let mut bytes = T::BYTES;
            while bytes < U::BYTES {
                a = self.double::<T>(a, bytes);
                bytes *= 2;
            }
            if U::FLOAT { self.to_float::<i64>(a) } else { a }
        }

        fn narrow<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                F64 => {
                    let low: float32x2_t = call!(vcvt_f32_f64, a);
                    call!(vcvt_high_f32_f64, low, b)
                }
                U64 | I64 => call!(vuzp1q_u32, a, b),
                U32 | I32 => call!(vuzp1q_u16, a, b),
                _ => call!(vuzp1q_u8, a, b),
            }
        }

        // The intrinsics for `f16` are not stable in Rust 1.89.
        fn widen_f16(self, mut a: Reg) -> Reg {
            // SAFETY: NEON has the instruction, which touches only its register.
            unsafe { asm!("fcvtl {0:v}.4s, {0:v}.4h", inout(vreg) a, options(pure, nomem, nostack)) };
            a
        }

        fn narrow_to_f16(self, mut a: Reg, b: Reg) -> Reg {
            // SAFETY: as above.
            unsafe {
                asm!("fcvtn {0:v}.4h, {0:v}.4s", "fcvtn2 {0:v}.8h, {1:v}.4s", inout(vreg) a, in(vreg) b, options(pure, nomem, nostack))
            };
            a
        }

        fn narrow_saturating<T: Lane, const SIGNED: bool>(self, a: Reg, b: Reg) -> Reg {
            macro_rules! both {
                ($low:ident, $high:ident) => {{
                    let low: uint8x8_t = call!($low, a);
                    call!($high, low, b)
                }};
            }
            match T::BYTES {
                2 if SIGNED => both!(vqmovn_s16, vqmovn_high_s16),
                2 => both!(vqmovun_s16, vqmovun_high_s16),
                4 if SIGNED => both!(vqmovn_s32, vqmovn_high_s32),
                4 => both!(vqmovun_s32, vqmovun_high_s32),
                _ if SIGNED => both!(vqmovn_s64, vqmovn_high_s64),
                _ => both!(vqmovun_s64, vqmovun_high_s64),
            }
        }

        fn to_float<T: Lane>(self, a: Reg) -> Reg {
            match T::KIND {
                U32 => call!(vcvtq_f32_u32, a),
                I32 => call!(vcvtq_f32_s32, a),
                U64 => call!(vcvtq_f64_u64, a),
                _ => call!(vcvtq_f64_s64, a),
            }
        }

        fn to_int<T: Lane>(self, a: Reg) -> Reg {
            match T::KIND {
                U32 => call!(vcvtq_u32_f32, a),
                I32 => call!(vcvtq_s32_f32, a),
                U64 => call!(vcvtq_u64_f64, a),
                _ => call!(vcvtq_s64_f64, a),
            }
        }

        fn shuffle_blocks(self, a: Reg, indices: Reg) -> Reg {
            call!(vqtbl1q_u8, a, indices)
        }

        fn shuffle_into(self, rest: Reg, a: Reg, indices: &[u8; 64]) -> Reg {
            call!(vqtbx1q_u8, rest, a, self.constant(indices))
        }

        // LLVM does not look into `tbl`, but finds `zip`, `ext` and their kin in moves of single lanes.
        fn shuffle_fixed<T: Lane>(self, a: Reg, indices: &[u8; 64]) -> Reg {
            derived::move_lanes::<Self, T>(a, indices)
        }

        fn permute_words(self, a: Reg, indices: Reg) -> Reg {
            derived::permute_block_words(self, a, indices)
        }

        unsafe fn load_field<T: Lane>(self, records: *const u8, stride: usize, field: usize) -> Reg {
            let fields: [Reg; 4] = match (T::BYTES, stride) {
                (1, 2) => call!(vld2q_u8, records),
                (1, 3) => call!(vld3q_u8, records),
                (1, _) => call!(vld4q_u8, records),
                (2, 2) => call!(vld2q_u16, records),
                (2, 3) => call!(vld3q_u16, records),
                (2, _) => call!(vld4q_u16, records),
                (4, 2) => call!(vld2q_u32, records),
                (4, 3) => call!(vld3q_u32, records),
                (4, _) => call!(vld4q_u32, records),
                (_, 2) => call!(vld2q_u64, records),
                (_, 3) => call!(vld3q_u64, records),
                _ => call!(vld4q_u64, records),
            };
            fields[field]
        }

        unsafe fn store_fields<T: Lane>(self, records: *mut u8, stride: usize, fields: [Reg; 4]) {
            match (T::BYTES, stride) {
                (1, 2) => call!(vst2q_u8, records, fields),
                (1, 3) => call!(vst3q_u8, records, fields),
                (1, _) => call!(vst4q_u8, records, fields),
                (2, 2) => call!(vst2q_u16, records, fields),
                (2, 3) => call!(vst3q_u16, records, fields),
                (2, _) => call!(vst4q_u16, records, fields),
                (4, 2) => call!(vst2q_u32, records, fields),
                (4, 3) => call!(vst3q_u32, records, fields),
                (4, _) => call!(vst4q_u32, records, fields),
                (_, 2) => call!(vst2q_u64, records, fields),
                (_, 3) => call!(vst3q_u64, records, fields),
                _ => call!(vst4q_u64, records, fields),
            }
        }

        unsafe fn load_opaque(self, source: *const u8) -> Reg {
            let block;
            // SAFETY: the caller vouches for the 16 bytes.
            unsafe {
                asm!(
                    "ldr {:q}, [{}]", out(vreg) block, in(reg) source,
                    options(pure, readonly, nostack, preserves_flags),
                );
            }
            block
        }

        unsafe fn load_opaque_word<W: Lane>(self, source: *const u8) -> W {
            let word: u64;
            // SAFETY: the caller vouches for the word.
            unsafe {
                match W::BYTES {
                    4 => asm!("ldr {:w}, [{}]", lateout(reg) word, in(reg) source, options(pure, readonly, nostack, preserves_flags)),
                    _ => asm!("ldr {}, [{}]", lateout(reg) word, in(reg) source, options(pure, readonly, nostack, preserves_flags)),
                }
            }
            W::from_raw(word)
        }

        fn freeze(self, bytes: MaybeUninit<Reg>) -> Reg {
            let frozen;
            // SAFETY: there is no instruction.
            unsafe { asm!("/* {0:v} */", inout(vreg) bytes => frozen, options(pure, nomem, nostack, preserves_flags)) };
            frozen
        }

        fn thaw(self, bytes: Reg) -> MaybeUninit<Reg> {
            let thawed;
            // SAFETY: there is no instruction.
            unsafe { asm!("/* {0:v} */", inout(vreg) bytes => thawed, options(pure, nomem, nostack, preserves_flags)) };
            thawed
        }
    }
}
