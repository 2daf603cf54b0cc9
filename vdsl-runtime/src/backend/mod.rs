//! Back ends: a zero-sized token for each instruction set, with primitives on one register.
//!
//! A token proves that the CPU has its features, so the primitives are safe. Registers are untyped, and `T` says how
//! to read them. A *mask* is a register whose lanes are all ones or all zeros, and a *block* is 16 aligned bytes of
//! a register.

/// Adds forced inlining to functions that stand between a kernel and its intrinsics. One that stayed a call would
/// be compiled without the target's features.
#[cfg(not(unoptimized_tests))]
macro_rules! inlined {
    ($($item:item)*) => { $(#[inline(always)] $item)* };
}

#[cfg(unoptimized_tests)]
macro_rules! inlined {
    ($($item:item)*) => { $($item)* };
}

/// `$function`, a constant function pointer, in a form that only an optimiser sees through.
///
/// Generic code is compiled with the optimisation of the user's crate, which this crate cannot know. Without
/// optimisation LLVM still obeys `#[inline(always)]`, but shares no stack slots and drops no dead code. A call through
/// this stays a call there. An optimiser removes the stack slot before it inlines, and so makes the same code as without it.
#[cfg(not(unoptimized_tests))]
macro_rules! veiled {
    // The cast keeps rustc from seeing that the load follows the store.
    ($function:expr) => {{
        let slot = $crate::vector::Unaligned(const { $function });
        let mut place = &raw const slot;
        place = place as *const u8 as *const _;
        // SAFETY: the pointer is that of `slot`.
        #[allow(unused_unsafe, reason = "some callers are in an unsafe block")]
        (unsafe { (*place).0 })
    }};
}

#[cfg(unoptimized_tests)]
macro_rules! veiled {
    ($function:expr) => {
        (const { $function })
    };
}

/// A `veiled!` call to a function that is forced inline. It is for those that many others use, and for large ones.
macro_rules! inlined_if_optimized {
    (@any $arg:expr) => { _ };
    ($function:expr, $($arg:expr),*) => {
        veiled!({
            let function: fn($(inlined_if_optimized!(@any $arg)),*) -> _ = $function;
            function
        })($($arg),*)
    };
}

/// Calls the function of the first constant condition that holds. rustc looks into all that a dead arm of an `if const`
/// mentions, and into none of the other functions here.
macro_rules! first_that_suits {
    ($($unsafe:ident)? ($($arg:expr),*), $(if $condition:expr => $function:expr,)+ else $otherwise:expr) => {
        (const {
            let function: $($unsafe)? fn($(inlined_if_optimized!(@any $arg)),*) -> _ =
                $(if $condition { $function } else)+ { $otherwise };
            function
        })($($arg),*)
    };
}

/// Runs `$body` for each lane `$k` of type `$T` in `$Whole`, with no loop up to 64 of them. LLVM unrolls none when
/// it optimises for size, and the lanes would then stay in memory. A `$condition` says that the call is reached.
macro_rules! each_lane_of {
    ($Whole:ty, $T:ty, |$k:ident| $body:expr) => {
        $crate::backend::repeat::<$Whole, $T, _>(
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            |$k| $body,
        )
    };
    (if $condition:expr; $Whole:ty, $T:ty, |$k:ident| $body:expr) => {
        first_that_suits!(
            (#[cfg_attr(not(unoptimized_tests), inline(always))] |$k: usize| $body),
            if $condition => $crate::backend::repeat::<$Whole, $T, _>, else $crate::backend::unreached
        )
    };
}

/// As `reinterpret`, to a type that is no larger. Except in tests it is no call, because each call that passes
/// a register costs LLVM more than the instruction that it leads to.
#[cfg(not(unoptimized_tests))]
macro_rules! cut {
    ($value:expr) => {
        $crate::backend::Either { from: $value }.to
    };
}

#[cfg(unoptimized_tests)]
macro_rules! cut {
    ($value:expr) => {
        $crate::backend::checked_cut($value)
    };
}

pub(crate) mod carryless;
pub(crate) mod derived;
#[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
pub mod neon;
mod partial;
pub mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub mod wasm;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub mod x86;

use crate::lane::Lane;
use crate::target::extension::Icl;
use crate::vector::Unaligned;
use core::mem::MaybeUninit;

mod sealed {
    pub trait Sealed {}
}

/// The modes of [`Backend::round`].
pub mod rounding {
    pub const TIES_EVEN: u8 = 0;
    pub const FLOOR: u8 = 1;
    pub const CEIL: u8 = 2;
    pub const TRUNC: u8 = 3;
    pub const TIES_AWAY: u8 = 4;
}

#[repr(C)]
pub(crate) union Either<A: Copy, B: Copy> {
    pub from: A,
    pub to: B,
}

/// The bytes of `value` as a `To`, cut short or padded with zeros.
///
/// # Safety
/// Those bytes must be a valid `To`.
#[inline(always)]
pub(crate) unsafe fn reinterpret<From: Copy, To: Copy>(value: From) -> To {
    // SAFETY: every byte of `to` is initialised, and the caller vouches for their value.
    unsafe {
        if const { size_of::<To>() <= size_of::<From>() } {
            Either { from: value }.to
        } else {
            let mut either: Either<From, To> = core::mem::zeroed();
            either.from = value;
            either.to
        }
    }
}

/// # Safety
/// As for `reinterpret`.
#[cfg(unoptimized_tests)]
#[inline(always)]
pub(crate) unsafe fn checked_cut<From: Copy, To: Copy>(value: From) -> To {
    assert!(const { size_of::<To>() <= size_of::<From>() });
    // SAFETY: the caller's promise.
    unsafe { Either { from: value }.to }
}

/// The lowest `count` bits, or all.
#[inline(always)]
pub(crate) fn first_bits(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

pub(crate) fn unreached<F>(_: F) {
    unreachable!()
}

inlined! {
    /// See `each_lane_of!`.
    pub(crate) fn repeat<Whole, T, F: FnMut(usize)>(mut body: F) {
        #[inline(always)]
        fn call(body: &mut impl FnMut(usize), k: usize) {
            body(k)
        }
        let call = veiled!(call as fn(&mut F, usize));
        // A group of calls for each bit of the count.
        macro_rules! groups {
            ($($size:literal: [$($k:literal)*])*) => {$(
                if Count::<Whole, T, $size>::HAS_BIT {
                    $(call(&mut body, Count::<Whole, T, $size>::HIGHER_BITS | $k);)*
                }
            )*};
        }
        // Unlike `const` blocks, these are evaluated once for all closures.
        struct Count<Whole, T, const BIT: usize = 1>(core::marker::PhantomData<(Whole, T)>);
        impl<Whole, T, const BIT: usize> Count<Whole, T, BIT> {
            const ALL: usize = size_of::<Whole>().div_ceil(size_of::<T>());
            const IS_LARGE: bool = Self::ALL > 64;
            const HAS_BIT: bool = Self::ALL & BIT != 0;
            const HIGHER_BITS: usize = Self::ALL / (2 * BIT) * (2 * BIT);
        }
        if Count::<Whole, T>::IS_LARGE {
            for k in 0..Count::<Whole, T>::ALL {
                call(&mut body, k);
            }
            return;
        }
        groups! {
            64: [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
                40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63]
            32: [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31]
            16: [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] 8: [0 1 2 3 4 5 6 7] 4: [0 1 2 3] 2: [0 1] 1: [0]
        }
    }
}

/// The primitives of one instruction set at one register width. [`portable::Portable`] defines their results.
pub trait Backend: sealed::Sealed + Copy + 'static {
    /// Plain bytes: every bit pattern is valid.
    type Reg: Copy;
    /// The same CPU with registers of half the size, or of the same size at 16 bytes.
    type Half: Backend;
    /// The same CPU with 16-byte registers.
    type Block: Backend;

    const BYTES: usize = size_of::<Self::Reg>();
    /// How many vector registers the CPU has.
    const REGISTERS: usize = 16;
    /// Whether the CPU has mask registers, which make `to_bits`, `from_bits` and masked memory access cheap.
    const MASK_REGISTERS: bool = false;
    /// The size of the smallest lanes for which `load_first` is one instruction.
    const MASKED_LOADS_FROM: usize = usize::MAX;
    /// Whether `mul_add` is one instruction.
    const FUSES: bool = false;
    /// Whether `mul_add_byte_pairs` is one instruction.
    const BYTE_PAIRS: bool = false;
    /// Whether it has `widen_f16` and `narrow_to_f16`.
    const CONVERTS_F16: bool = false;
    /// Whether it has `load_field` and `store_fields`. Its registers are then one block.
    const INTERLEAVES: bool = false;
    /// Whether it has `shuffle_into`.
    const SHUFFLES_INTO: bool = false;
    /// Whether it has `load_opaque`, `freeze` and `thaw`, which take assembly.
    const OPAQUE_MOVES: bool = true;
    /// Whether `icl` can give a proof.
    const MAY_BE_ICL: bool = false;
    /// Whether `has_byte_dots` can hold.
    const MAY_DOT_BYTES: bool = false;
    /// Whether registers are only arrays, so that moving lanes one by one is as good as any shuffle.
    const PORTABLE: bool = false;

    fn half(self) -> Self::Half;
    fn block(self) -> Self::Block;

    fn splat<T: Lane>(self, value: T) -> Self::Reg;

    fn and(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn or(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn xor(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;

    fn add<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn sub<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn mul<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn min<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn max<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// Wraps for the least signed integer.
    fn abs<T: Lane>(self, a: Self::Reg) -> Self::Reg;

    // Integers only.
    fn saturating_add<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn saturating_sub<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn abs_diff<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// The upper half of the double-width product.
    fn mul_high<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// In each `u64` lane, the product of the operands' low 32 bits.
    fn mul_low_words(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// As `mul_low_words`, with those bits signed.
    fn mul_signed_low_words(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// In each `i32` lane, the wrapping sum of the products of its two `i16` lanes.
    fn mul_add_pairs(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// In each `u64` lane, the sum of the absolute differences of its eight `u8` lanes.
    fn sad(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// Shifts every lane by `count`, which is below the lane's width.
    fn shl<T: Lane>(self, a: Self::Reg, count: u32) -> Self::Reg;
    /// As `shl`; arithmetic for a signed `T`.
    fn shr<T: Lane>(self, a: Self::Reg, count: u32) -> Self::Reg;
    /// Shifts each lane by its own count, which is below the lane's width.
    fn shl_each<T: Lane>(self, a: Self::Reg, counts: Self::Reg) -> Self::Reg;
    fn shr_each<T: Lane>(self, a: Self::Reg, counts: Self::Reg) -> Self::Reg;
    fn count_ones<T: Lane>(self, a: Self::Reg) -> Self::Reg;
    fn leading_zeros<T: Lane>(self, a: Self::Reg) -> Self::Reg;

    // Floats only.
    fn div<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn sqrt<T: Lane>(self, a: Self::Reg) -> Self::Reg;
    /// `a * b + c` with one rounding.
    fn mul_add<T: Lane>(self, a: Self::Reg, b: Self::Reg, c: Self::Reg) -> Self::Reg;
    fn round<T: Lane, const MODE: u8>(self, a: Self::Reg) -> Self::Reg;

    fn eq<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn lt<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn le<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn select<T: Lane>(self, mask: Self::Reg, then: Self::Reg, otherwise: Self::Reg) -> Self::Reg;
    /// One bit for each lane of the mask, the first lane lowest.
    fn to_bits<T: Lane>(self, mask: Self::Reg) -> u64;
    /// The inverse of `to_bits`. Bits beyond the register's lanes are ignored.
    #[expect(clippy::wrong_self_convention, reason = "`self` is the token")]
    fn from_bits<T: Lane>(self, bits: u64) -> Self::Reg;

    /// Converts as many of the first lanes as fit to a wider type: integer to integer, or `f32` or `i32` to `f64`.
    fn widen<T: Lane, U: Lane>(self, a: Self::Reg) -> Self::Reg;
    /// The lanes of `a` and then `b` at half the width: truncated integers, or `f64` rounded to `f32`.
    fn narrow<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// As `narrow`, for signed `T`, but saturating to the signed or the unsigned type.
    fn narrow_saturating<T: Lane, const SIGNED: bool>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// `as` from a 32- or 64-bit integer `T` to the float of its size.
    fn to_float<T: Lane>(self, a: Self::Reg) -> Self::Reg;
    /// `as` to a 32- or 64-bit integer `T` from the float of its size.
    fn to_int<T: Lane>(self, a: Self::Reg) -> Self::Reg;

    /// Byte `k` of the result is byte `indices[k]` of the block of `a` that holds byte `k`. An index is below 16,
    /// or from 128 up for zero.
    fn shuffle_blocks(self, a: Self::Reg, indices: Self::Reg) -> Self::Reg;
    /// 32-bit lane `k` of the result is lane `indices[k]` of `a`. Indices are in range.
    fn permute_words(self, a: Self::Reg, indices: Self::Reg) -> Self::Reg;

    inlined! {
        /// In each `i16` lane, the sum of the products of the two `u8` lanes of `a` and the two `i8` lanes of
        /// `weights`. The sum must fit.
        fn mul_add_byte_pairs(self, a: Self::Reg, weights: Self::Reg) -> Self::Reg {
            let even =
                self.mul::<i16>(self.and(a, self.splat(0xFFu16)), self.shr::<i16>(self.shl::<i16>(weights, 8), 8));
            self.add::<i16>(even, self.mul::<i16>(self.shr::<u16>(a, 8), self.shr::<i16>(weights, 8)))
        }

        /// Whether `add_byte_dots` is an instruction or two on this CPU.
        fn has_byte_dots(self) -> bool {
            false
        }

        /// Each 32-bit lane of `sums` plus the products of its four bytes in `a` and `b`, which are `X`s and `Y`s.
        fn add_byte_dots<X: Lane, Y: Lane>(self, sums: Self::Reg, a: Self::Reg, b: Self::Reg) -> Self::Reg {
            derived::add_byte_dots::<Self, X, Y>(self, sums, a, b)
        }

        /// The best `carryless::way` that this CPU has.
        fn carryless_way(self) -> u8 {
            carryless::way::BY_LANES
        }

        /// In each block, the carry-less product of the operands' first `u64` lanes, or their second, low half first.
        ///
        /// # Safety
        /// `WAY` must be at most `carryless_way`.
        unsafe fn carryless_mul<const WAY: u8, const SECOND: bool>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg {
            carryless::by_lanes::<Self, SECOND>(self, a, b)
        }

        /// The proof that the next two functions take, if this thread has it.
        fn icl(self) -> Option<Icl> {
            None
        }

        /// Byte `k` is byte `indices[k]` of `a`, modulo its bytes, where `bits` chooses it, and else that of `rest`.
        fn permute_bytes(self, _: Icl, _rest: Self::Reg, _bits: u64, _a: Self::Reg, _indices: Self::Reg) -> Self::Reg {
            unreachable!("only AVX-512 permutes bytes")
        }

        /// Byte `k` is byte `indices[k]` of `a` and then `b`, modulo their bytes.
        fn permute_bytes_of_two(self, _: Icl, _a: Self::Reg, _b: Self::Reg, _indices: Self::Reg) -> Self::Reg {
            unreachable!("only AVX-512 permutes bytes")
        }

        /// `compress`, or else `expand`, for a whole register of 1- or 2-byte lanes.
        fn move_narrow<T: Lane, const COMPRESSES: bool>(self, _: Icl, _a: Self::Reg, _bits: u64) -> Self::Reg {
            unreachable!("only AVX-512 compresses narrow lanes")
        }

        /// `a` where it is less than `b`, and else `b`. Floats only.
        fn lesser<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg {
            self.select::<T>(self.lt::<T>(a, b), a, b)
        }

        /// `a` where it is greater than `b`, and else `b`. Floats only.
        fn greater<T: Lane>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg {
            self.select::<T>(self.lt::<T>(b, a), a, b)
        }

        /// As `shuffle_blocks`, with zero for every index from 16 up.
        fn lookup_blocks(self, a: Self::Reg, indices: Self::Reg) -> Self::Reg {
            self.shuffle_blocks(a, indices)
        }

        /// As `shuffle_blocks`, with the bytes of `rest` in place of the zeros.
        fn shuffle_into(self, _rest: Self::Reg, _a: Self::Reg, _indices: &[u8; 64]) -> Self::Reg {
            unreachable!("only a back end with an instruction for it shuffles into a register")
        }

        /// As `shuffle_blocks`, for constant indices below 16 that move whole lanes of `T`.
        fn shuffle_fixed<T: Lane>(self, a: Self::Reg, indices: &[u8; 64]) -> Self::Reg {
            self.shuffle_blocks(a, self.constant(indices))
        }

        /// In each block, alternates the lanes of the low or the `HIGH` halves of `a` and `b`.
        fn zip_blocks<T: Lane, const HIGH: bool>(self, a: Self::Reg, b: Self::Reg) -> Self::Reg {
            let spread = derived::bytes!(<_> |k| k % 16 / (2 * T::BYTES) * T::BYTES + k % T::BYTES + 8 * HIGH as usize);
            let is_second = self.constant(derived::bytes!(<T> |k| k / T::BYTES % 2 * 0xFF));
            self.select::<T>(is_second, self.shuffle_fixed::<T>(b, spread), self.shuffle_fixed::<T>(a, spread))
        }

        /// The register whose lanes of type `T` all have these low bits.
        fn splat_raw<T: Lane>(self, raw: u64) -> Self::Reg {
            self.splat(T::Unsigned::from_raw(raw))
        }

        /// The register that holds the first bytes of `bytes`.
        fn constant(self, bytes: &[u8; 64]) -> Self::Reg {
            // SAFETY: no register is larger than 64 bytes, and any bytes are valid.
            unsafe {
                if const { Self::BYTES > 32 } {
                    // LLVM folds no load of more than 32 bytes from a constant.
                    let halves = bytes.as_ptr().cast::<Unaligned<<Self::Half as Backend>::Reg>>();
                    reinterpret([(*halves).0, (*halves.add(1)).0])
                } else {
                    bytes.as_ptr().cast::<Self::Reg>().read_unaligned()
                }
            }
        }

        /// The number of each 32-bit lane, for `permute_words` across blocks. No big-endian back end has several.
        fn word_numbers(self) -> Self::Reg {
            self.constant(derived::bytes!(|k| if k % 4 == 0 { k / 4 } else { 0 }))
        }

        fn zero(self) -> Self::Reg {
            // SAFETY: any bytes are a valid register.
            unsafe { core::mem::zeroed() }
        }

        fn not(self, a: Self::Reg) -> Self::Reg {
            self.xor(a, self.constant(&[0xFF; 64]))
        }

        /// Flips the sign of floats.
        fn negate<T: Lane>(self, a: Self::Reg) -> Self::Reg {
            self.xor(a, self.splat_raw::<T>(T::SIGN_BIT))
        }

        /// The mask of the first `count` bytes, or of all when there are fewer.
        fn first_bytes(self, count: usize) -> Self::Reg {
            // It is long enough that a short loop's count needs no clamping.
            const RAMP: &[[u8; 64]; 3] = &[[0xFF; 64], [0xFF; 64], [0; 64]];
            // SAFETY: the read starts in the first 129 of 192 bytes, and no register is larger than 64.
            unsafe { RAMP.as_ptr().cast::<u8>().add(128 - count.min(128)).cast::<Self::Reg>().read_unaligned() }
        }

        /// The low and the high half of a register that is larger than a block.
        fn split(self, a: Self::Reg) -> [<Self::Half as Backend>::Reg; 2] {
            // SAFETY: registers are plain bytes.
            unsafe { reinterpret(a) }
        }

        /// As `to_bits`, for bits that only go back into a mask or are tested for zero, and so stay in a mask register.
        fn to_mask_register<T: Lane>(self, mask: Self::Reg) -> u64 {
            self.to_bits::<T>(mask)
        }

        /// Whether any lane of the mask is set.
        fn any<T: Lane>(self, mask: Self::Reg) -> bool {
            self.to_bits::<T>(mask) != 0
        }

        /// The register unchanged, but hidden from LLVM, where that would make worse code of what it sees.
        fn hide(self, a: Self::Reg) -> Self::Reg {
            a
        }

        /// LLVM would pack a mask that is carried round a loop into narrower lanes, and unpack it in every iteration.
        fn pin_mask(self, mask: Self::Reg) -> Self::Reg {
            if Self::MASK_REGISTERS { mask } else { self.hide(mask) }
        }

        /// `as` from float `T` to the signed integer of its size, for values that `i32` or, from `f64`, `u32` holds.
        fn to_int_in_range<T: Lane>(self, a: Self::Reg) -> Self::Reg {
            self.to_int::<T::Signed>(a)
        }

        /// The `f64` lanes of `a` and then `b` as `i32`s, which hold them, or 2^31, which wraps.
        fn narrow_to_i32(self, a: Self::Reg, b: Self::Reg) -> Self::Reg {
            self.narrow::<i64>(self.to_int_in_range::<f64>(a), self.to_int_in_range::<f64>(b))
        }

        /// As `widen`, from `f16` to `f32`.
        fn widen_f16(self, _a: Self::Reg) -> Self::Reg {
            unreachable!("only a back end with an instruction for it converts `f16`")
        }

        /// As `narrow`, from `f32` to `f16`.
        fn narrow_to_f16(self, _a: Self::Reg, _b: Self::Reg) -> Self::Reg {
            unreachable!("as for `widen_f16`")
        }

        /// Moves the lanes that `bits` chooses to the front, and leaves anything in the rest. Lanes of 1 or 2 bytes
        /// go at most eight at a time, in a register of one block.
        fn compress<T: Lane>(self, a: Self::Reg, bits: u64) -> Self::Reg {
            derived::permute_by_table::<Self, T, true>(self, a, bits)
        }

        /// The inverse of `compress`, with the same limits. It leaves anything in the lanes that are not chosen.
        fn expand<T: Lane>(self, a: Self::Reg, bits: u64) -> Self::Reg {
            derived::permute_by_table::<Self, T, false>(self, a, bits)
        }

        /// Loads `count` lanes, or a register's if that is fewer, and zeroes the rest.
        ///
        /// # Safety
        /// `count` lanes must be readable at `source`.
        unsafe fn load_first<T: Lane>(self, source: *const T, count: usize) -> Self::Reg {
            // SAFETY: the caller's promise.
            unsafe { partial::load_first(self, source, count) }
        }

        /// Stores the first `count` lanes, or all.
        ///
        /// # Safety
        /// `count` lanes must be writable at `target`, and those of `a` must be valid values of `T`.
        unsafe fn store_first<T: Lane>(self, a: Self::Reg, target: *mut T, count: usize) {
            // SAFETY: the caller's promise.
            unsafe { partial::store_first(self, a, target, count) }
        }

        /// Stores the lanes of `a` that the mask chooses. It may write the others' old values back.
        ///
        /// # Safety
        /// The caller must have exclusive access to a whole register at `target`. The chosen lanes must be valid.
        unsafe fn store_where<T: Lane>(self, a: Self::Reg, target: *mut T, mask: Self::Reg) {
            // SAFETY: the caller's promise.
            unsafe { partial::store_blended(self, a, target, mask) }
        }

        /// Loads lane `field` of each of a register's worth of records, which have `stride` lanes: 2, 3 or 4.
        ///
        /// # Safety
        /// `stride` registers of initialised lanes must be readable at `records`.
        unsafe fn load_field<T: Lane>(self, _records: *const u8, _stride: usize, _field: usize) -> Self::Reg {
            unreachable!("only a back end that interleaves loads fields")
        }

        /// The inverse of `load_field`, for the first `stride` fields at once.
        ///
        /// # Safety
        /// `stride` registers must be writable at `records`, and the lanes must be valid there.
        unsafe fn store_fields<T: Lane>(self, _records: *mut u8, _stride: usize, _fields: [Self::Reg; 4]) {
            unreachable!("only a back end that interleaves stores fields")
        }

        /// Stores the 4- or 8-byte lanes that `bits` chooses to `base[indices[k]]`, lowest first. Only a back end
        /// with mask registers has it.
        ///
        /// # Safety
        /// Every chosen index, a signed integer of `T`'s size, must name a writable element.
        unsafe fn scatter<T: Lane>(self, _a: Self::Reg, _base: *mut T, _indices: Self::Reg, _bits: u64) {
            unreachable!("only a back end with mask registers scatters")
        }
    }

    /// Copies a register of arbitrary memory as the machine sees it: padding reads as some value, and another thread
    /// may be writing an atomic there. A Rust copy allows neither.
    ///
    /// # Safety
    /// A register must be readable at `source`.
    unsafe fn load_opaque(self, _source: *const u8) -> Self::Reg {
        unreachable!("plain Rust cannot read padding, so a back end without opaque moves goes field by field")
    }

    /// As `load_opaque`, for an integer of four or eight bytes.
    ///
    /// # Safety
    /// It must be readable at `source`.
    unsafe fn load_opaque_word<W: Lane>(self, _source: *const u8) -> W {
        unreachable!("as for `load_opaque`")
    }

    /// The bytes as the machine sees them, with no instruction. Padding gets some value, and pointers are exposed.
    fn freeze(self, _bytes: MaybeUninit<Self::Reg>) -> Self::Reg {
        unreachable!("as for `load_opaque`")
    }

    /// The counterpart of `freeze`: bytes that were a pointer there are that pointer again.
    fn thaw(self, _bytes: Self::Reg) -> MaybeUninit<Self::Reg> {
        unreachable!("as for `load_opaque`")
    }
}
