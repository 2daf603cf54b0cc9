//! The lanes in which integer arithmetic overflows, and the saturating methods that no target has an instruction for.

use super::{Mask, Vector};
use crate::backend::Backend;
use crate::lane::Lane;

/// The forms of methods for lane loops, in which `other` holds the bits of `T`'s twin of the other sign.
macro_rules! with_twin {
    ($($name:ident = $mixed:ident -> $Output:ty;)*) => {
        inlined! {$(
            pub fn $name(self, other: Self) -> $Output {
                if const { T::SIGNED } { self.$mixed(other.retype::<T::Unsigned>()) } else { self.$mixed(other.retype::<T::Signed>()) }
            }
        )*}
    };
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    with_twin! {
        add_twin_overflows = add_overflows -> Mask<B, T, N>;
        sub_twin_overflows = sub_overflows -> Mask<B, T, N>;
        saturating_add_twin = saturating_add_mixed -> Self;
        saturating_sub_twin = saturating_sub_mixed -> Self;
    }

    inlined! {
        /// The lanes at the same places in the range of `U`, which has their size and perhaps another sign.
        fn rebased<U: Lane>(self) -> Vector<B, U, N> {
            if const { T::SIGNED == U::SIGNED } { self } else { self ^ self.like_raw(T::SIGN_BIT) }.retype()
        }

        /// `U` is `T`, or its twin of the other sign, here and in the next three.
        pub fn add_overflows<U: Lane>(self, other: Vector<B, U, N>) -> Mask<B, T, N> {
            let (a, sum) = (self.rebased::<U>(), self.rebased() + other);
            if const { U::SIGNED } { sum.simd_lt(a) ^ other.is_sign_negative() } else { sum.simd_lt(a) }.resize()
        }

        pub fn sub_overflows<U: Lane>(self, other: Vector<B, U, N>) -> Mask<B, T, N> {
            let a = self.rebased::<U>();
            if const { U::SIGNED } { a.simd_lt(a - other) ^ other.is_sign_negative() } else { a.simd_lt(other) }.resize()
        }

        pub fn saturating_add_mixed<U: Lane>(self, other: Vector<B, U, N>) -> Self {
            self.rebased::<U>().saturating_add(other).rebased()
        }

        pub fn saturating_sub_mixed<U: Lane>(self, other: Vector<B, U, N>) -> Self {
            self.rebased::<U>().saturating_sub(other).rebased()
        }

        pub fn mul_overflows(self, other: Self) -> Mask<B, T, N> {
            // No target has the high half of 64-bit products, and factors that are checked mostly fit in half the bits.
            let bias = self.like_raw((T::SIGNED as u64) << 31);
            if const { T::BYTES == 8 && !B::PORTABLE } && ((self + bias) | (other + bias)).logical_shr_by(32).is_zero().all() {
                return Mask::splat(self.backend, false);
            }
            self.mul_high(other).simd_ne((self * other).sign_fill())
        }

        pub fn saturating_mul(self, other: Self) -> Self {
            self.mul_overflows(other).select((self ^ other).bound_by_sign(), self * other)
        }

        pub fn neg_overflows(self) -> Mask<B, T, N> {
            if const { T::SIGNED } { self.abs_overflows() } else { self.simd_ne(self.like_raw(0)) }
        }

        pub fn saturating_neg(self) -> Self {
            self.like_raw(0).saturating_sub(self)
        }

        pub fn abs_overflows(self) -> Mask<B, T, N> {
            if const { T::SIGNED } { self.simd_eq(self.like_raw(T::RAW_MIN)) } else { Mask::splat(self.backend, false) }
        }

        pub fn saturating_abs(self) -> Self {
            self.max(self.saturating_neg())
        }

        pub fn pow_overflows<E: Lane>(self, exponents: Vector<B, E, N>) -> Mask<B, T, N> {
            // Only 0, 1 and -1 have higher powers that fit.
            let (mut rest, one) = (exponents.min(exponents.like_raw(T::WIDTH as u64)).cast::<T>(), self.like_raw(1));
            let (mut base, mut power) = (self, one);
            let (mut base_overflows, mut overflows) = (Mask::splat(self.backend, false), Mask::splat(self.backend, false));
            while rest.simd_ne(self.like_raw(0)).any() {
                let odd = (rest & one).simd_eq(one);
                overflows = overflows | odd & (base_overflows | power.mul_overflows(base));
                power = odd.select(power * base, power);
                base_overflows = base_overflows | base.mul_overflows(base);
                (base, rest) = (base * base, rest.shr_by(1));
            }
            overflows
        }

        pub fn saturating_pow<E: Lane>(self, exponents: Vector<B, E, N>) -> Self {
            let sign = self & exponents.cast::<T>().shl_by(T::WIDTH - 1);
            self.pow_overflows(exponents).select(sign.bound_by_sign(), self.pow(exponents))
        }

        pub fn shift_overflows<C: Lane>(self, counts: Vector<B, C, N>) -> Mask<B, T, N> {
            counts.like_raw(T::WIDTH as u64).simd_le(counts).resize()
        }

        pub fn unbounded_shl_by(self, count: u32) -> Self {
            self.shl_by(count) & self.like_raw(if count < T::WIDTH { u64::MAX } else { 0 })
        }

        pub fn unbounded_shr_by(self, count: u32) -> Self {
            if count < T::WIDTH { self.shr_by(count) } else { self.sign_fill() }
        }

        pub fn unbounded_shl_each<C: Lane>(self, counts: Vector<B, C, N>) -> Self {
            (!self.shift_overflows(counts)).keep(self.shl_each(counts))
        }

        pub fn unbounded_shr_each<C: Lane>(self, counts: Vector<B, C, N>) -> Self {
            self.shift_overflows(counts).select(self.sign_fill(), self.shr_each(counts))
        }

        /// All ones in the negative lanes: the upper half of each lane at twice the width.
        pub fn sign_fill(self) -> Self {
            if const { T::SIGNED } { self.shr_by(T::WIDTH - 1) } else { self.like_raw(0) }
        }

        /// The least value in the negative lanes, and the greatest elsewhere.
        fn bound_by_sign(self) -> Self {
            self.sign_fill() ^ self.like_raw(T::RAW_MAX)
        }
    }
}
