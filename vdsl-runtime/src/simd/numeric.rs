//! Lane-by-lane methods: those of the primitives, comparisons and conversions.

use super::count::Fills;
use super::operand::{Counts, Operand, counted};
use super::operators::divide;
use super::scope::{Covers, Done, On, Scope};
use super::{Mask, Simd};
use crate::backend::{Backend, reinterpret};
use crate::lane::Lane;
use crate::number::{Element, Float, Int};
use crate::vector::{self, Vector};

/// A [`Simd`] of any lane type and length, for which any bits are valid.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a vector", label = "expected a `Simd` type, such as `u8x16`")]
pub trait AnyVector: Copy {
    fn from_bytes_of<T: Element, const N: usize>(vector: Simd<T, N>) -> Self;
}

impl<U: Element, const M: usize> AnyVector for Simd<U, M> {
    #[inline(always)]
    fn from_bytes_of<T: Element, const N: usize>(vector: Simd<T, N>) -> Self {
        const { assert!(N * T::BYTES == M * U::BYTES, "`bitcast` needs two vectors of the same size in bytes") };
        // SAFETY: both are numbers throughout.
        Self::from_array(unsafe { reinterpret(vector) })
    }
}

inlined! {
    /// Swaps each lane's bytes unless the machine has the order that `LITTLE` names.
    fn ordered<const LITTLE: bool, B: Backend, T: Lane, const N: usize>(v: Vector<B, T, N>) -> Vector<B, T, N> {
        if const { LITTLE == cfg!(target_endian = "little") } { v } else { v.swap_bytes() }
    }

    fn bytes_of<B: Backend, T: Element, const N: usize, const M: usize>(v: Vector<B, T, N>) -> Done<Simd<u8, M>> {
        Done(super::scope::Finish::finish(v).bitcast())
    }

    /// The bytes from `low` to `high`.
    fn between<B: Backend, const N: usize>(v: Vector<B, u8, N>, low: u8, high: u8) -> vector::Mask<B, i8, N> {
        (v - v.like_raw(low as u64)).simd_le(v.like_raw((high - low) as u64)).resize()
    }

    /// The bytes that are, in either case, letters from `a` to `last`.
    fn letters<B: Backend, const N: usize>(v: Vector<B, u8, N>, last: u8) -> vector::Mask<B, i8, N> {
        between(v | v.like_raw(0x20), b'a', last)
    }
}

#[cold]
#[track_caller]
fn bounds_disordered() -> ! {
    panic!("min > max, or either was NaN")
}

operations! {
    methods of Simd[Element], |b, scope: Scope| {
        /// The lesser of each pair of lanes. A NaN is ignored, and of two zeros the result is `other`'s.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = f32x4::from_array([-4.0, 0.25, f32::NAN, 9.0]);
        /// assert_eq!(v.min(4.0).abs().sqrt().to_array(), [2.0, 0.5, 2.0, 2.0]);
        /// ```
        fn min(v, other: impl Operand<T, N>) -> Simd<T, N> => v.min(other.spread(b));
        /// The greater of each pair of lanes. A NaN is ignored, and of two zeros the result is `other`'s.
        fn max(v, other: impl Operand<T, N>) -> Simd<T, N> => v.max(other.spread(b));
        /// The magnitudes. The least signed integer stays as it is.
        fn abs(v) -> Simd<T, N> => v.abs();
        /// The signs, as the primitive's `signum` gives them.
        fn signum(v) -> Simd<T, N> => if const { T::FLOAT || T::SIGNED } { v.signum() } else { v.min(v.like_raw(1)) };
        /// The values halfway between the lanes, without overflow. Integers round towards zero.
        fn midpoint(v, other: impl Operand<T, N>) -> Simd<T, N> => v.midpoint(other.spread(b));

        /// The lanes that equal `other`'s.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = i32x4::iota();
        /// assert_eq!(v.simd_eq(v * v).to_array(), [true, true, false, false]);
        /// assert_eq!(v.simd_gt(1).to_bitmask(), 0b1100);
        /// ```
        fn simd_eq(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_eq(other.spread(b)).resize();
        /// The lanes that differ from `other`'s, NaNs included.
        fn simd_ne(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_ne(other.spread(b)).resize();
        /// The lanes that are less than `other`'s.
        fn simd_lt(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_lt(other.spread(b)).resize();
        /// The lanes that are at most `other`'s.
        fn simd_le(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_le(other.spread(b)).resize();
        /// The lanes that are greater than `other`'s.
        fn simd_gt(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_gt(other.spread(b)).resize();
        /// The lanes that are at least `other`'s.
        fn simd_ge(v, other: impl Operand<T, N>) -> Mask<T::Signed, N> => v.simd_ge(other.spread(b)).resize();

        /// Each lane `as U`.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = i16x3::from_array([-1, 7, 300]);
        /// assert_eq!(v.cast::<u8>().to_array(), [255, 7, 44]);
        /// assert_eq!(v.saturating_cast::<u8>().to_array(), [0, 7, 255]);
        /// assert_eq!(f32x2::splat(1.0).bitcast::<u32x2>(), u32x2::splat(0x3F80_0000));
        /// ```
        fn cast[U: Element](v) -> Simd<U, N> => v.cast::<U>();
        /// As [`cast`](Self::cast), but an integer that `U` cannot hold becomes its nearest bound.
        fn saturating_cast[U: Element](v) -> Simd<U, N> => v.saturating_cast::<U>();
        /// The bytes of each lane in turn, least significant first.
        fn to_le_bytes[const M: usize](v) -> Simd<u8, M> where [T::Unsigned: Fills<N, M>]
            => bytes_of(ordered::<true, _, T, N>(v));
        /// The bytes of each lane in turn, most significant first.
        fn to_be_bytes[const M: usize](v) -> Simd<u8, M> where [T::Unsigned: Fills<N, M>]
            => bytes_of(ordered::<false, _, T, N>(v));
        /// The bytes of each lane in turn, in the machine's order.
        fn to_ne_bytes[const M: usize](v) -> Simd<u8, M> where [T::Unsigned: Fills<N, M>] => bytes_of(v);
    }
}

impl<T: Element, const N: usize> Simd<T, N> {
    /// The same bytes as another vector type. `cargo build` refuses one of another size.
    #[inline(always)]
    pub fn bitcast<V: AnyVector>(self) -> V {
        V::from_bytes_of(self)
    }
}

operations! {
    functions of Simd[Element], |b, scope: Scope| {
        /// The inverse of [`to_le_bytes`](Self::to_le_bytes).
        fn from_le_bytes[const M: usize](bytes: Simd<u8, M>) where [T::Unsigned: Fills<N, M>]
            => ordered::<true, _, T, N>(bytes.bitcast::<Simd<T, N>>().on(b));
        /// The inverse of [`to_be_bytes`](Self::to_be_bytes).
        fn from_be_bytes[const M: usize](bytes: Simd<u8, M>) where [T::Unsigned: Fills<N, M>]
            => ordered::<false, _, T, N>(bytes.bitcast::<Simd<T, N>>().on(b));
        /// The inverse of [`to_ne_bytes`](Self::to_ne_bytes).
        fn from_ne_bytes[const M: usize](bytes: Simd<u8, M>) where [T::Unsigned: Fills<N, M>]
            => bytes.bitcast::<Simd<T, N>>().on(b);
    }
}

operations! {
    methods of Simd[Element], |b, scope: Covers<N>| {
        /// Each lane moved into the range from `min` to `max`. A NaN stays NaN.
        ///
        /// # Panics
        /// If a lane of `min` is greater than that of `max`, or either is NaN.
        #[track_caller]
        fn clamp(v, min: impl Operand<T, N>, max: impl Operand<T, N>) -> Simd<T, N> => {
            let (min, max) = (min.spread(b), max.spread(b));
            if (scope.active::<_, T>(b) & !min.simd_le(max)).any() {
                bounds_disordered();
            }
            v.clamp(min, max)
        };
    }
}

operations! {
    methods of Simd[Int], |b, scope: Covers<N>| {
        /// As `/`, but `MIN / -1` is `MIN`.
        #[track_caller]
        fn wrapping_div(v, other: impl Operand<T, N>) -> Simd<T, N>
            => divide::<false, true, _, T, N, _>(scope, v, other);
        /// As `%`, but `MIN % -1` is 0.
        #[track_caller]
        fn wrapping_rem(v, other: impl Operand<T, N>) -> Simd<T, N>
            => divide::<true, true, _, T, N, _>(scope, v, other);
    }
}

operations! {
    methods of Simd[Int], |b, scope: Scope| {
        /// The sums, stopping at the type's bounds.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = u8x3::from_array([1, 128, 250]);
        /// assert_eq!(v.saturating_add(10).to_array(), [11, 138, 255]);
        /// assert_eq!(v.abs_diff(100).to_array(), [99, 28, 150]);
        /// assert_eq!(v.rotate_left(1).count_ones().to_array(), [1, 1, 6]);
        /// ```
        fn saturating_add(v, other: impl Operand<T, N>) -> Simd<T, N> => v.saturating_add(other.spread(b));
        /// The differences, stopping at the type's bounds.
        fn saturating_sub(v, other: impl Operand<T, N>) -> Simd<T, N> => v.saturating_sub(other.spread(b));
        /// The same as `+`.
        fn wrapping_add(v, other: impl Operand<T, N>) -> Simd<T, N> => v + other.spread(b);
        /// The same as `-`.
        fn wrapping_sub(v, other: impl Operand<T, N>) -> Simd<T, N> => v - other.spread(b);
        /// The same as `*`.
        fn wrapping_mul(v, other: impl Operand<T, N>) -> Simd<T, N> => v * other.spread(b);
        /// The same as unary `-`.
        fn wrapping_neg(v) -> Simd<T, N> => -v;
        /// The same as [`abs`](Self::abs).
        fn wrapping_abs(v) -> Simd<T, N> => v.abs();
        /// The same as `<<`.
        fn wrapping_shl[K: Counts<N>](v, counts: K) -> Simd<T, N> => counted!(v.shl_by or shl_each(counts, K));
        /// The same as `>>`.
        fn wrapping_shr[K: Counts<N>](v, counts: K) -> Simd<T, N> => counted!(v.shr_by or shr_each(counts, K));
        /// The wrapping powers.
        fn wrapping_pow(v, exponent: u32) -> Simd<T, N> => v.pow_by(exponent);
        /// The upper half of each double-width product.
        fn mul_high(v, other: impl Operand<T, N>) -> Simd<T, N> => v.mul_high(other.spread(b));
        /// The distances between the lanes, which the unsigned type always holds.
        fn abs_diff(v, other: impl Operand<T, N>) -> Simd<T::Unsigned, N> => v.abs_diff(other.spread(b)).retype();
        /// The magnitudes, which the unsigned type always holds.
        fn unsigned_abs(v) -> Simd<T::Unsigned, N> => v.abs().retype();
        /// Each lane's bits rotated left, by one count or by a vector of them.
        fn rotate_left[K: Counts<N>](v, counts: K) -> Simd<T, N>
            => counted!(v.rotate_left_by or rotate_left_each(counts, K));
        /// Each lane's bits rotated right, by one count or by a vector of them.
        fn rotate_right[K: Counts<N>](v, counts: K) -> Simd<T, N>
            => counted!(v.rotate_right_by or rotate_right_each(counts, K));
        /// The number of ones in each lane, in lanes of the same width.
        fn count_ones(v) -> Simd<T::Unsigned, N> => v.count_ones().retype();
        /// The number of zeros in each lane.
        fn count_zeros(v) -> Simd<T::Unsigned, N> => (!v).count_ones().retype();
        /// The number of zeros above each lane's highest one.
        fn leading_zeros(v) -> Simd<T::Unsigned, N> => v.leading_zeros().retype();
        /// The number of zeros below each lane's lowest one.
        fn trailing_zeros(v) -> Simd<T::Unsigned, N> => v.trailing_zeros().retype();
        /// Each lane with its bytes in the opposite order.
        fn swap_bytes(v) -> Simd<T, N> => v.swap_bytes();
        /// Each lane with its bits in the opposite order.
        fn reverse_bits(v) -> Simd<T, N> => v.reverse_bits();
    }
}

operations! {
    functions of Simd[Float], |b, scope: Scope| {
        /// The floats with these bits.
        fn from_bits(bits: Simd<T::Unsigned, N>) => bits.on(b).retype::<T>();
    }
}

operations! {
    methods of Simd[Float], |b, scope: Scope| {
        /// `self * factor + addend`, rounded once on every target.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = f64x2::from_array([1.25, -0.75]).mul_add(2.0, 1.0);
        /// assert_eq!(v.round().to_array(), [4.0, -1.0]);
        /// assert_eq!(v.round_ties_even().to_array(), [4.0, -0.0]);
        /// ```
        fn mul_add(v, factor: impl Operand<T, N>, addend: impl Operand<T, N>) -> Simd<T, N>
            => v.mul_add(factor.spread(b), addend.spread(b));
        /// The square roots.
        fn sqrt(v) -> Simd<T, N> => v.sqrt();
        /// `1.0 / self`, correctly rounded.
        fn recip(v) -> Simd<T, N> => v.recip();
        /// The magnitudes of `self` with the signs of `sign`.
        fn copysign(v, sign: impl Operand<T, N>) -> Simd<T, N> => v.copysign(sign.spread(b));
        /// Each lane rounded down.
        fn floor(v) -> Simd<T, N> => v.floor();
        /// Each lane rounded up.
        fn ceil(v) -> Simd<T, N> => v.ceil();
        /// Each lane rounded towards zero.
        fn trunc(v) -> Simd<T, N> => v.trunc();
        /// Each lane rounded to the nearest whole number, halves away from zero.
        fn round(v) -> Simd<T, N> => v.round();
        /// Each lane rounded to the nearest whole number, halves to the even one.
        fn round_ties_even(v) -> Simd<T, N> => v.round_ties_even();
        /// `self - self.trunc()`.
        fn fract(v) -> Simd<T, N> => v.fract();
        /// The whole powers, by squaring from the exponent's lowest bit up, with the reciprocal of a negative one last.
        fn powi[E: Operand<i32, N>](v, exponent: E) -> Simd<T, N>
            => if const { E::UNIFORM } { v.powi_by(exponent.spread(b).lane(0)) } else { v.pow(exponent.spread(b)) };
        /// The bits of each lane.
        fn to_bits(v) -> Simd<T::Unsigned, N> => v.retype();
        /// The lanes that are NaN.
        fn is_nan(v) -> Mask<T::Signed, N> => v.is_nan().resize();
        /// The lanes that are neither infinite nor NaN.
        fn is_finite(v) -> Mask<T::Signed, N> => v.is_finite().resize();
        /// The lanes that are infinite.
        fn is_infinite(v) -> Mask<T::Signed, N> => v.is_infinite().resize();
        /// The lanes whose sign bit is set.
        fn is_sign_negative(v) -> Mask<T::Signed, N> => v.is_sign_negative().resize();
        /// The lanes whose sign bit is clear.
        fn is_sign_positive(v) -> Mask<T::Signed, N> => !v.is_sign_negative().resize();

        /// *e* to the power of each lane. This and the methods after it give the bits of the functions in `vdsl::math`.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(f32x4::iota().exp()[3], vdsl::math::exp(3.0f32));
        /// ```
        fn exp(v) -> Simd<T, N> => v.exp();
        /// 2 to the power of each lane.
        fn exp2(v) -> Simd<T, N> => v.exp2();
        /// The natural logarithms.
        fn ln(v) -> Simd<T, N> => v.ln();
        /// The base-2 logarithms.
        fn log2(v) -> Simd<T, N> => v.log2();
        /// The base-10 logarithms.
        fn log10(v) -> Simd<T, N> => v.log10();
        /// The powers.
        fn powf(v, exponent: impl Operand<T, N>) -> Simd<T, N> => v.powf(exponent.spread(b));
        /// The sines.
        fn sin(v) -> Simd<T, N> => v.sin();
        /// The cosines.
        fn cos(v) -> Simd<T, N> => v.cos();
        /// The sines and the cosines.
        fn sin_cos(v) -> (Simd<T, N>, Simd<T, N>) => v.sin_cos();
        /// The tangents.
        fn tan(v) -> Simd<T, N> => v.tan();
        /// The arctangents.
        fn atan(v) -> Simd<T, N> => v.atan();
        /// The angles of the points whose `y` is `self`.
        fn atan2(v, x: impl Operand<T, N>) -> Simd<T, N> => v.atan2(x.spread(b));
        /// The hyperbolic tangents.
        fn tanh(v) -> Simd<T, N> => v.tanh();
    }
}

operations! {
    methods of Simd[Int<Unsigned = u8, Widest = u64>], |b, scope: Scope| {
        /// The bytes below 128. This and the methods after it mean what `u8`'s do.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let text = u8x4::from_array(*b"a1 Z");
        /// assert_eq!(text.is_ascii_alphabetic().to_bitmask(), 0b1001);
        /// assert_eq!(text.to_ascii_uppercase().to_array(), *b"A1 Z");
        /// ```
        fn is_ascii(v) -> Mask<i8, N> => between(v.retype(), 0, 127);
        /// The letters.
        fn is_ascii_alphabetic(v) -> Mask<i8, N> => letters(v.retype(), b'z');
        /// The letters and digits.
        fn is_ascii_alphanumeric(v) -> Mask<i8, N> => letters(v.retype(), b'z') | between(v.retype(), b'0', b'9');
        /// The control characters.
        fn is_ascii_control(v) -> Mask<i8, N> => between(v.retype(), 0, 31) | between(v.retype(), 127, 127);
        /// The decimal digits.
        fn is_ascii_digit(v) -> Mask<i8, N> => between(v.retype(), b'0', b'9');
        /// The characters from `!` to `~`.
        fn is_ascii_graphic(v) -> Mask<i8, N> => between(v.retype(), b'!', b'~');
        /// The hexadecimal digits.
        fn is_ascii_hexdigit(v) -> Mask<i8, N> => letters(v.retype(), b'f') | between(v.retype(), b'0', b'9');
        /// The small letters.
        fn is_ascii_lowercase(v) -> Mask<i8, N> => between(v.retype(), b'a', b'z');
        /// The capital letters.
        fn is_ascii_uppercase(v) -> Mask<i8, N> => between(v.retype(), b'A', b'Z');
        /// The graphic characters that are neither letters nor digits.
        fn is_ascii_punctuation(v) -> Mask<i8, N>
            => between(v.retype(), b'!', b'~') & !(letters(v.retype(), b'z') | between(v.retype(), b'0', b'9'));
        /// Space, tab, line feed, form feed and carriage return.
        fn is_ascii_whitespace(v) -> Mask<i8, N>
            => between(v.retype(), b' ', b' ') | between(v.retype(), b'\t', b'\n')
                | between(v.retype(), b'\x0C', b'\r');
        /// The bytes with capital letters made small.
        fn to_ascii_lowercase(v) -> Simd<T, N> => v ^ between(v.retype(), b'A', b'Z').keep(v.like_raw(0x20));
        /// The bytes with small letters made capital.
        fn to_ascii_uppercase(v) -> Simd<T, N> => v ^ between(v.retype(), b'a', b'z').keep(v.like_raw(0x20));
    }
}
