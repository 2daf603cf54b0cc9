//! The scalar back end: every primitive lane by lane in plain Rust. It is the definition of the others, and builds
//! on any architecture.

use super::{Backend, rounding::*, sealed};
use crate::lane::{Lane, kind::*};
#[cfg(not(feature = "std"))]
use crate::number::Float;
use crate::vector::Unaligned;

/// The token of the scalar back end, which needs no proof.
#[derive(Clone, Copy)]
pub struct Portable;

type Reg = [u8; 16];

/// Lane `k` of any back end's register.
#[inline(always)]
pub(crate) fn lane<T: Lane, R: Copy>(register: &R, k: usize) -> T {
    assert!(k < size_of::<R>() / T::BYTES);
    // SAFETY: the lane is inside the register, whose bytes are initialised, and any bits are a valid integer.
    T::from_raw(unsafe { (*(register as *const R as *const Unaligned<T::Unsigned>).add(k)).0 }.to_raw())
}

/// The register of `B` whose lane `k` is `make(k)`.
#[inline(always)]
pub(super) fn build<B: Backend, T: Lane>(b: B, make: impl Fn(usize) -> T) -> B::Reg {
    let mut register = b.zero();
    let lanes = (&raw mut register).cast::<Unaligned<T>>();
    // SAFETY: the lane is inside the register, and any bytes are a valid register.
    each_lane_of!(B::Reg, T, |k| unsafe { (*lanes.add(k)).0 = make(k) });
    register
}

/// As `build`, from an expression in the lane's number.
macro_rules! build {
    ($b:expr, |$k:pat_param| $lane:expr) => {
        build(
            $b,
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            |$k| $lane,
        )
    };
}

/// Defines primitives by what they do to one lane of each operand.
macro_rules! per_lane {
    ($($name:ident$(<$T:ident>)?($($arg:ident),*): $In:ty => $result:expr;)*) => {
        inlined! {$(
            fn $name$(<$T: Lane>)?(self, $($arg: Reg),*) -> Reg {
                build!(self, |k| {
                    $(let $arg: $In = lane(&$arg, k);)*
                    $result
                })
            }
        )*}
    };
}

/// Evaluates a float expression at the precision of `T`.
macro_rules! float {
    ($T:ident, |$($x:ident),*| $result:expr) => {
        match $T::KIND {
            F32 => { $(let $x: f32 = $x.lane_cast();)* $T::lane_from_f32($result) }
            _ => { $(let $x: f64 = $x.lane_cast();)* $T::lane_from_f64($result) }
        }
    };
}

#[inline(always)]
fn exact<T: Lane>(a: T) -> i128 {
    if T::SIGNED { a.to_raw() as i64 as i128 } else { a.to_raw() as i128 }
}

#[inline(always)]
fn saturate<T: Lane>(value: i128) -> T {
    let (least, greatest) = (T::RAW_MIN as i64 as i128, T::RAW_MAX as i128);
    T::from_raw(if value < least {
        T::RAW_MIN
    } else if value > greatest {
        T::RAW_MAX
    } else {
        value as u64
    })
}

#[inline(always)]
fn unsigned_bits<T: Lane>(a: T) -> u64 {
    T::Unsigned::from_raw(a.to_raw()).to_raw()
}

#[inline(always)]
fn mask<T: Lane>(set: bool) -> T::Unsigned {
    T::Unsigned::from_raw((set as u64).wrapping_neg())
}

#[inline(always)]
pub(super) fn fused<T: Lane>(a: T, b: T, c: T) -> T {
    float!(T, |a, b, c| a.mul_add(b, c))
}

impl Portable {
    #[inline(always)]
    fn join<T: Lane, U: Lane>(self, a: Reg, b: Reg, convert: impl Fn(T) -> U) -> Reg {
        build!(self, |k| convert(lane(&[a, b], k)))
    }
}

impl sealed::Sealed for Portable {}

impl Backend for Portable {
    type Reg = Reg;
    type Half = Self;
    type Block = Self;

    const OPAQUE_MOVES: bool = false;
    const PORTABLE: bool = true;

    per_lane! {
        and(a, b): u64 => a & b;
        or(a, b): u64 => a | b;
        xor(a, b): u64 => a ^ b;
        add<T>(a, b): T => a.lane_add(b);
        sub<T>(a, b): T => a.lane_sub(b);
        mul<T>(a, b): T => a.lane_mul(b);
        div<T>(a, b): T => a.lane_div(b);
        min<T>(a, b): T => a.lane_min(b);
        max<T>(a, b): T => a.lane_max(b);
        abs<T>(a): T => crate::scalar::abs(a);
        saturating_add<T>(a, b): T => saturate::<T>(exact(a) + exact(b));
        saturating_sub<T>(a, b): T => saturate::<T>(exact(a) - exact(b));
        abs_diff<T>(a, b): T => a.lane_max(b).lane_sub(a.lane_min(b));
        mul_high<T>(a, b): T => T::from_raw((exact(a).wrapping_mul(exact(b)) >> T::WIDTH) as u64);
        mul_low_words(a, b): u64 => (a as u32 as u64) * (b as u32 as u64);
        mul_signed_low_words(a, b): i64 => (a as i32 as i64) * (b as i32 as i64);
        mul_add_pairs(a, b): i32 => ((a >> 16) * (b >> 16)).wrapping_add((a as i16 as i32) * (b as i16 as i32));
        sad(a, b): u64 => {
            let mut sum = 0;
            each_lane_of!(u64, u8, |k| sum += lane::<u8, _>(&a, k).abs_diff(lane(&b, k)) as u64);
            sum
        };
        shl_each<T>(a, counts): T => crate::scalar::shl(a, counts);
        shr_each<T>(a, counts): T => crate::scalar::shr(a, counts);
        count_ones<T>(a): T => T::from_raw(unsigned_bits(a).count_ones() as u64);
        leading_zeros<T>(a): T => T::from_raw((unsigned_bits(a).leading_zeros() - (64 - T::WIDTH)) as u64);
        sqrt<T>(a): T => float!(T, |a| a.sqrt());
        mul_add<T>(a, b, c): T => fused(a, b, c);
        eq<T>(a, b): T => mask::<T>(a == b);
        lt<T>(a, b): T => mask::<T>(a < b);
        le<T>(a, b): T => mask::<T>(a <= b);
        select<T>(mask, then, otherwise): T::Unsigned => if mask.to_raw() != 0 { then } else { otherwise };
    }

    inlined! {
        fn half(self) -> Self {
            self
        }

        fn block(self) -> Self {
            self
        }

        fn splat<T: Lane>(self, value: T) -> Reg {
            build!(self, |_| value)
        }

        fn shl<T: Lane>(self, a: Reg, count: u32) -> Reg {
            build!(self, |k| crate::scalar::shl(lane::<T, _>(&a, k), count))
        }

        fn shr<T: Lane>(self, a: Reg, count: u32) -> Reg {
            build!(self, |k| crate::scalar::shr(lane::<T, _>(&a, k), count))
        }

        fn round<T: Lane, const MODE: u8>(self, a: Reg) -> Reg {
            build!(self, |k| {
                let a: T = lane(&a, k);
                float!(T, |a| match MODE {
                    TIES_EVEN => a.round_ties_even(),
                    FLOOR => a.floor(),
                    CEIL => a.ceil(),
                    TRUNC => a.trunc(),
                    _ => a.round(),
                })
            })
        }

        fn to_bits<T: Lane>(self, mask: Reg) -> u64 {
            let mut bits = 0;
            each_lane_of!(Reg, T, |k| bits |= (lane::<T::Unsigned, _>(&mask, k).to_raw() & 1) << k);
            bits
        }

        fn from_bits<T: Lane>(self, bits: u64) -> Reg {
            build!(self, |k| mask::<T>(bits >> k & 1 == 1))
        }

        fn widen<T: Lane, U: Lane>(self, a: Reg) -> Reg {
            build!(self, |k| lane::<T, _>(&a, k).lane_cast::<U>())
        }

        fn narrow<T: Lane>(self, a: Reg, b: Reg) -> Reg {
            match T::KIND {
                F64 => self.join(a, b, T::lane_cast::<f32>),
                U64 | I64 => self.join(a, b, T::lane_cast::<u32>),
                U32 | I32 => self.join(a, b, T::lane_cast::<u16>),
                _ => self.join(a, b, T::lane_cast::<u8>),
            }
        }

        fn narrow_saturating<T: Lane, const SIGNED: bool>(self, a: Reg, b: Reg) -> Reg {
            super::derived::narrow_saturating::<Self, T, SIGNED>(self, a, b)
        }

        fn to_float<T: Lane>(self, a: Reg) -> Reg {
            if T::BYTES == 4 { self.widen::<T, f32>(a) } else { self.widen::<T, f64>(a) }
        }

        fn to_int<T: Lane>(self, a: Reg) -> Reg {
            if T::BYTES == 4 { self.widen::<f32, T>(a) } else { self.widen::<f64, T>(a) }
        }

        fn shuffle_blocks(self, a: Reg, indices: Reg) -> Reg {
            build!(self, |k| if indices[k] < 16 { a[indices[k] as usize] } else { 0 })
        }

        fn permute_words(self, a: Reg, indices: Reg) -> Reg {
            build!(self, |k| lane::<u32, _>(&a, lane::<u32, _>(&indices, k) as usize % 4))
        }

        fn compress<T: Lane>(self, a: Reg, bits: u64) -> Reg {
            let order = super::derived::COMPRESS[bits as u8 as usize].to_le_bytes();
            build!(self, |k| lane::<T::Unsigned, _>(&a, order[k % 8] as usize % (16 / T::BYTES)))
        }

        fn expand<T: Lane>(self, a: Reg, bits: u64) -> Reg {
            build!(self, |k| lane::<T::Unsigned, _>(&a, (bits & ((1 << k) - 1)).count_ones() as usize))
        }

        unsafe fn load_first<T: Lane>(self, source: *const T, count: usize) -> Reg {
            // SAFETY: the caller vouches for `count` lanes.
            build!(self, |k| if k < count { unsafe { *source.add(k) } } else { T::default() })
        }

        unsafe fn store_first<T: Lane>(self, a: Reg, target: *mut T, count: usize) {
            for k in 0..count.min(Self::BYTES / T::BYTES) {
                // SAFETY: the caller vouches for `count` lanes.
                unsafe { *target.add(k) = lane(&a, k) };
            }
        }
    }
}
