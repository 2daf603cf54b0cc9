//! Comparisons, and the masks that they give.

use super::{Vector, assemble};
use crate::backend::Backend;
use crate::lane::Lane;
use core::ops;

/// A truth value for each of `N` lanes, held as all ones or all zeros in lanes as wide as `T`.
#[derive(Clone, Copy)]
pub struct Mask<B, T: Lane, const N: usize>(pub(crate) Vector<B, T, N>);

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        pub fn simd_eq(self, other: Self) -> Mask<B, T, N> {
            Mask(registerwise!(T, (b, x = self, y = other) => b.eq::<T>(x, y)))
        }

        pub fn simd_ne(self, other: Self) -> Mask<B, T, N> {
            !self.simd_eq(other)
        }

        pub fn simd_lt(self, other: Self) -> Mask<B, T, N> {
            Mask(registerwise!(T, (b, x = self, y = other) => b.lt::<T>(x, y)))
        }

        pub fn simd_le(self, other: Self) -> Mask<B, T, N> {
            Mask(registerwise!(T, (b, x = self, y = other) => b.le::<T>(x, y)))
        }

        pub fn simd_gt(self, other: Self) -> Mask<B, T, N> {
            other.simd_lt(self)
        }

        pub fn simd_ge(self, other: Self) -> Mask<B, T, N> {
            other.simd_le(self)
        }

        /// The lanes of a vector of `bool`s that are true.
        pub fn to_mask(self) -> Mask<B, T, N> {
            self.simd_eq(self.like_raw(1))
        }
    }
}

macro_rules! operators {
    ($($Trait:ident::$name:ident),*) => {$(
        /// The result has the lane width of the right operand.
        impl<B: Backend, T: Lane, U: Lane, const N: usize> ops::$Trait<Mask<B, U, N>> for Mask<B, T, N> {
            type Output = Mask<B, U, N>;
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn $name(self, other: Mask<B, U, N>) -> Mask<B, U, N> {
                Mask(ops::$Trait::$name(self.resize::<U>().0, other.0))
            }
        }
    )*};
}
operators!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl<B: Backend, T: Lane, const N: usize> ops::Not for Mask<B, T, N> {
    type Output = Self;
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn not(self) -> Self {
        Mask(self.0 ^ self.0.like_raw(u64::MAX))
    }
}

impl<B: Backend, T: Lane, const N: usize> Mask<B, T, N> {
    /// The bits of all lanes, as far as 64 go.
    pub const ALL_BITS: u64 = if N >= 64 { u64::MAX } else { (1 << N) - 1 };

    inlined! {
        pub fn splat(backend: B, value: bool) -> Self {
            Mask(Vector::splat_raw(backend, (value as u64).wrapping_neg()))
        }

        /// The first `count` lanes, or all if there are fewer. `N` is at most 127.
        pub fn first(backend: B, count: usize) -> Self {
            if const { B::MASK_REGISTERS && N <= 64 } {
                Self::from_bits(backend, crate::backend::first_bits(count))
            } else if const { N * T::BYTES == B::BYTES && !B::PORTABLE } {
                Mask(assemble!(backend, B, T, |_r| backend.first_bytes(count.min(128 / T::BYTES) * T::BYTES)))
            } else {
                let lanes = Vector::<B, T::Signed, N>::iota(backend);
                lanes.simd_lt(lanes.like_raw(count.min(N) as u64)).resize()
            }
        }

        /// Lane `k` is bit `k`. `N` is at most 64.
        pub fn from_bits(backend: B, bits: u64) -> Self {
            fitted!(backend, N * T::BYTES, |b| Self::from_bits_on(backend, b, bits))
        }

        fn from_bits_on<C: Backend>(backend: B, b: C, bits: u64) -> Self {
            Mask(assemble!(backend, C, T, |r| b.from_bits::<T>(bits.wrapping_shr((r * C::BYTES / T::BYTES) as u32))))
        }

        /// Bit `k` is lane `k`. `N` is at most 64.
        pub fn to_bits(self) -> u64 {
            if const { T::BYTES == 2 && N * 2 > B::BYTES && !B::MASK_REGISTERS } {
                // Packing two registers is cheaper than packing each with zeros.
                let bytes = self.resize::<i8>();
                fitted!(self.0.backend, N, |b| bytes.to_bits_on::<_, false>(b))
            } else {
                fitted!(self.0.backend, N * T::BYTES, |b| self.to_bits_on::<_, false>(b))
            }
        }

        /// The number of the first lane that is set, of which there must be one. `N` is at most 128.
        pub fn first_lane(self) -> usize {
            if const { N <= 64 } {
                return self.to_bits().trailing_zeros() as usize;
            }
            let (bytes, b, mut bits) = (self.resize::<i8>().0, self.0.backend, 0u128);
            unrolled!(r < N.div_ceil(B::BYTES) => bits |= u128::from(b.to_bits::<i8>(bytes.register::<B>(r))).wrapping_shl((r * B::BYTES) as u32));
            bits.trailing_zeros() as usize
        }

        fn to_bits_on<C: Backend, const FOR_MASK: bool>(self, b: C) -> u64 {
            let mut bits = 0;
            each_register!(C, T, |r| {
                let mask = self.0.register::<C>(r);
                let part = if const { FOR_MASK } { b.to_mask_register::<T>(mask) } else { b.to_bits::<T>(mask) };
                bits |= part.wrapping_shl((r * C::BYTES / T::BYTES) as u32)
            });
            bits & Self::ALL_BITS
        }

        pub fn any(self) -> bool {
            fitted!(self.0.backend, N * T::BYTES, |b| self.any_on(b))
        }

        fn any_on<C: Backend>(self, b: C) -> bool {
            if const { C::MASK_REGISTERS } {
                let mut bits = 0;
                unrolled!(r < (N * T::BYTES).div_ceil(C::BYTES) => {
                    bits |= b.to_mask_register::<T>(self.0.register::<C>(r))
                });
                return bits != 0;
            }
            let mut merged = self.0.register::<C>(0);
            unrolled!(r < (N * T::BYTES).div_ceil(C::BYTES) - 1 => merged = b.or(merged, self.0.register::<C>(r + 1)));
            b.any::<T>(merged)
        }

        pub fn all(self) -> bool {
            !(!self).any()
        }

        /// `N` is at most 64.
        pub fn count(self) -> usize {
            if const { T::BYTES < 4 || N * T::BYTES <= B::BYTES } {
                return self.to_bits().count_ones() as usize;
            }
            // Register by register, as compress counts, so that the two share the work.
            let mut count = 0;
            each_register!(B, T, |r| {
                count += self.0.backend.to_bits::<T>(self.0.register::<B>(r)).count_ones() as usize
            });
            count
        }

        /// The same truth values for lanes of another type.
        pub fn resize<U: Lane>(self) -> Mask<B, U, N> {
            Mask(first_that_suits!(
                (self.0),
                if T::BYTES == U::BYTES => Vector::retype,
                if B::MASK_REGISTERS && N <= 64 => Self::resized_as_bits,
                else Self::resized_as_lanes
            ))
        }

        fn resized_as_bits<U: Lane>(lanes: Vector<B, T, N>) -> Vector<B, U, N> {
            let bits = fitted!(lanes.backend, N * T::BYTES, |b| Mask(lanes).to_bits_on::<_, true>(b));
            Mask::from_bits(lanes.backend, bits).0
        }

        fn resized_as_lanes<U: Lane>(lanes: Vector<B, T, N>) -> Vector<B, U, N> {
            lanes.retype::<T::Signed>().cast_in_range::<U::Signed>().retype()
        }

        pub fn select<U: Lane>(self, then: Vector<B, U, N>, otherwise: Vector<B, U, N>) -> Vector<B, U, N> {
            self.resize::<U>().blend(then, otherwise)
        }

        fn blend(self, then: Vector<B, T, N>, otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
            registerwise!(T, (b, mask = self.0, x = then, y = otherwise) => b.select::<T>(mask, x, y))
        }

        /// The chosen lanes of `value`, and zero bits in the rest.
        pub fn keep<U: Lane>(self, value: Vector<B, U, N>) -> Vector<B, U, N> {
            self.resize::<U>().0 & value
        }

        /// Adds one to the chosen lanes of integers.
        pub(crate) fn increment(self, value: Vector<B, T, N>) -> Vector<B, T, N> {
            if const { B::BYTES < 64 || !(N * T::BYTES).is_multiple_of(B::BYTES) } {
                return value - self.0;
            }
            // One masked addition. If LLVM saw the ones, it would subtract the mask, which has to be made a vector.
            let b = self.0.backend;
            let ones = b.freeze(core::mem::MaybeUninit::new(b.splat_raw::<T>(1)));
            self.blend(value + Vector::repeated(b, b, ones), value)
        }

        /// All ones in the chosen lanes, and zeros in the rest.
        pub fn to_vector(self) -> Vector<B, T, N> {
            self.0
        }

        /// `self as U`: 1 in the chosen lanes, and 0 in the rest.
        pub fn to_ones<U: Lane>(self) -> Vector<B, U, N> {
            self.keep(Vector::splat(self.0.backend, U::lane_from_u64(1)))
        }

        /// See [`Backend::pin_mask`].
        pub fn pinned(self) -> Self {
            Mask(registerwise!(T, (b, mask = self.0) => b.pin_mask(mask)))
        }
    }
}

/// A mask on its way round a loop. LLVM keeps it in mask registers only if it goes as each register's bits.
#[derive(Clone, Copy)]
pub struct Carried<B, T: Lane, const N: usize> {
    mask: Mask<B, T, N>,
    bits: [u64; 8],
}

impl<B: Backend, T: Lane, const N: usize> Carried<B, T, N> {
    const AS_BITS: bool = B::MASK_REGISTERS && (N * T::BYTES).is_multiple_of(B::BYTES) && N * T::BYTES <= 8 * B::BYTES;

    inlined! {
        pub fn new(mask: Mask<B, T, N>) -> Self {
            let mut bits = [0; 8];
            if const { Self::AS_BITS } {
                unrolled!(r < N * T::BYTES / B::BYTES => bits[r] = mask.0.backend.to_bits::<T>(mask.0.register::<B>(r)));
            }
            Self { mask, bits }
        }

        pub fn get(self) -> Mask<B, T, N> {
            if const { !Self::AS_BITS } {
                return self.mask;
            }
            let b = self.mask.0.backend;
            Mask(assemble!(b, B, T, |r| b.from_bits::<T>(self.bits[r])))
        }
    }
}

/// The numbers of the lanes that `bits` chooses, in order. The length is exact, so a `Vec` tests its capacity once.
#[inline(always)]
pub(crate) fn chosen_lanes<const N: usize>(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let lane = bits.trailing_zeros() as usize % N;
        bits &= bits - 1;
        lane
    })
}
