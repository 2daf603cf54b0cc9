//! The one list of the primitives' regular methods. The `Int` and `Float` bounds and the methods of `Simd` are made from
//! it. Those whose signatures do not follow from the primitive's are in `number` and `simd::numeric`.

/// Calls a macro with some tokens of the caller's, and then a row for each method of a bound:
///
/// - its documentation on `Simd`, and its signature, in the names of `number::scalar_type!`;
/// - after `=>`, its result from `Vector`s. That of a `Checked` method is the value and the lanes that have none;
/// - after `unless`, the lanes for which it panics;
/// - after `else`, what the bound does for it, where some primitives lack it.
macro_rules! with_methods {
    (Int, $then:ident!($($first:tt)*)) => {
        $then! {
            $($first)*

            /// The same as `+`.
            wrapping_add(v, other: Self) -> Self => v + other;
            /// The same as `-`.
            wrapping_sub(v, other: Self) -> Self => v - other;
            /// The same as `*`.
            wrapping_mul(v, other: Self) -> Self => v * other;
            /// The same as unary `-`.
            wrapping_neg(v) -> Self => -v;
            /// The same as `abs`.
            wrapping_abs(v) -> Self => v.abs(), else v.abs();
            /// `+` with signed lanes of the same width.
            wrapping_add_signed(v, other: Signed) -> Self => v + other.retype(), else v.wrapping_add(other.lane_cast());
            /// `+` with unsigned lanes of the same width.
            wrapping_add_unsigned(v, other: Unsigned) -> Self => v + other.retype(), else v.wrapping_add(other.lane_cast());
            /// `-` with signed lanes of the same width.
            wrapping_sub_signed(v, other: Signed) -> Self => v - other.retype(), else v.wrapping_sub(other.lane_cast());
            /// `-` with unsigned lanes of the same width.
            wrapping_sub_unsigned(v, other: Unsigned) -> Self => v - other.retype(), else v.wrapping_sub(other.lane_cast());

            /// The sums, stopping at the type's bounds, as the other `saturating_` methods do.
            ///
            /// ```
            /// # use vdsl::prelude::*;
            /// let v = u8x3::from_array([1, 128, 250]);
            /// assert_eq!(v.saturating_add(10).to_array(), [11, 138, 255]);
            /// assert_eq!(v.abs_diff(100).to_array(), [99, 28, 150]);
            /// assert_eq!(v.rotate_left(1).count_ones().to_array(), [1, 1, 6]);
            /// ```
            saturating_add(v, other: Self) -> Self => v.saturating_add(other);
            saturating_sub(v, other: Self) -> Self => v.saturating_sub(other);
            saturating_mul(v, other: Self) -> Self => v.saturating_mul(other);
            saturating_div(v, other: Self) -> Self
                => (v / other).saturated_quotients(v, other), unless other.is_zero();
            saturating_pow(v, exponent: u32) -> Self => v.saturating_pow(exponent);
            saturating_neg(v) -> Self => v.saturating_neg(), else Self::ZERO.saturating_sub(v);
            saturating_abs(v) -> Self => v.saturating_abs(), else v.max(v.saturating_neg());
            saturating_add_signed(v, other: Signed) -> Self
                => v.saturating_add_mixed(other), else rebased(rebased::<_, Self::Signed>(v).saturating_add(other));
            saturating_add_unsigned(v, other: Unsigned) -> Self
                => v.saturating_add_mixed(other), else rebased(rebased::<_, Self::Unsigned>(v).saturating_add(other));
            saturating_sub_signed(v, other: Signed) -> Self
                => v.saturating_sub_mixed(other), else rebased(rebased::<_, Self::Signed>(v).saturating_sub(other));
            saturating_sub_unsigned(v, other: Unsigned) -> Self
                => v.saturating_sub_mixed(other), else rebased(rebased::<_, Self::Unsigned>(v).saturating_sub(other));

            /// The wrapped sums and the lanes that overflowed, as the other `overflowing_` methods give.
            ///
            /// ```
            /// # use vdsl::prelude::*;
            /// let v = u8x2::from_array([1, 250]);
            /// let (sums, carries) = v.overflowing_add(10);
            /// assert_eq!((sums.to_array(), carries.to_array()), ([11, 4], [false, true]));
            /// assert_eq!((v.checked_add(10), v.checked_add(1)), (None, Some(v + 1)));
            /// ```
            overflowing_add(v, other: Self) -> Flagged => (v + other, v.add_overflows(other));
            overflowing_sub(v, other: Self) -> Flagged => (v - other, v.sub_overflows(other));
            overflowing_mul(v, other: Self) -> Flagged => (v * other, v.mul_overflows(other));
            overflowing_div(v, other: Self) -> Flagged => (v / other, v.division_panics(other)), unless other.is_zero();
            overflowing_rem(v, other: Self) -> Flagged => (v % other, v.division_panics(other)), unless other.is_zero();
            overflowing_div_euclid(v, other: Self) -> Flagged
                => (v.div_euclid(other), v.division_panics(other)), unless other.is_zero();
            overflowing_rem_euclid(v, other: Self) -> Flagged
                => ((v % other).euclid_remainders(other), v.division_panics(other)), unless other.is_zero();
            overflowing_neg(v) -> Flagged => (-v, v.neg_overflows());
            overflowing_shl(v, count: u32) -> Flagged => (v.shl_each(count), v.shift_overflows(count));
            overflowing_shr(v, count: u32) -> Flagged => (v.shr_each(count), v.shift_overflows(count));
            overflowing_pow(v, exponent: u32) -> Flagged => (v.pow(exponent), v.pow_overflows(exponent));
            overflowing_abs(v) -> Flagged => (v.abs(), v.abs_overflows()), else (v.abs(), v.abs().is_negative());
            overflowing_add_signed(v, other: Signed) -> Flagged => (v + other.retype(), v.add_overflows(other)),
                else (v.wrapping_add_signed(other), rebased::<_, Self::Signed>(v).overflowing_add(other).1);
            overflowing_add_unsigned(v, other: Unsigned) -> Flagged => (v + other.retype(), v.add_overflows(other)),
                else (v.wrapping_add_unsigned(other), rebased::<_, Self::Unsigned>(v).overflowing_add(other).1);
            overflowing_sub_signed(v, other: Signed) -> Flagged => (v - other.retype(), v.sub_overflows(other)),
                else (v.wrapping_sub_signed(other), rebased::<_, Self::Signed>(v).overflowing_sub(other).1);
            overflowing_sub_unsigned(v, other: Unsigned) -> Flagged => (v - other.retype(), v.sub_overflows(other)),
                else (v.wrapping_sub_unsigned(other), rebased::<_, Self::Unsigned>(v).overflowing_sub(other).1);

            /// The sums, or `None` if any lane has none, as for the other `checked_` methods.
            checked_add(v, other: Self) -> Checked => (v + other, v.add_overflows(other));
            checked_sub(v, other: Self) -> Checked => (v - other, v.sub_overflows(other));
            checked_mul(v, other: Self) -> Checked => (v * other, v.mul_overflows(other));
            checked_div(v, other: Self) -> Checked => (v / other, v.division_panics(other));
            checked_rem(v, other: Self) -> Checked => (v % other, v.division_panics(other));
            checked_div_euclid(v, other: Self) -> Checked => (v.div_euclid(other), v.division_panics(other));
            checked_rem_euclid(v, other: Self) -> Checked => ((v % other).euclid_remainders(other), v.division_panics(other));
            checked_neg(v) -> Checked => (-v, v.neg_overflows());
            checked_shl(v, count: u32) -> Checked => (v.shl_each(count), v.shift_overflows(count));
            checked_shr(v, count: u32) -> Checked => (v.shr_each(count), v.shift_overflows(count));
            checked_pow(v, exponent: u32) -> Checked => (v.pow(exponent), v.pow_overflows(exponent));
            checked_abs(v) -> Checked => (v.abs(), v.abs_overflows()), else checked(v.overflowing_abs());
            checked_add_signed(v, other: Signed) -> Checked
                => (v + other.retype(), v.add_overflows(other)), else checked(v.overflowing_add_signed(other));
            checked_add_unsigned(v, other: Unsigned) -> Checked
                => (v + other.retype(), v.add_overflows(other)), else checked(v.overflowing_add_unsigned(other));
            checked_sub_signed(v, other: Signed) -> Checked
                => (v - other.retype(), v.sub_overflows(other)), else checked(v.overflowing_sub_signed(other));
            checked_sub_unsigned(v, other: Unsigned) -> Checked
                => (v - other.retype(), v.sub_overflows(other)), else checked(v.overflowing_sub_unsigned(other));
            checked_ilog(v, base: Self) -> CheckedCount => (v.ilog(base), v.has_no_log_to(base));
            checked_ilog2(v) -> CheckedCount => (v.ilog2(), v.has_no_log());
            checked_ilog10(v) -> CheckedCount => (v.ilog10(), v.has_no_log());
            checked_isqrt(v) -> Checked => (v.isqrt(), v.is_negative()), else (!v.is_negative()).then(|| v.isqrt());
            checked_next_power_of_two(v) -> Checked => (v.next_power_of_two(), v.next_power_of_two().has_no_log()),
                else Some(v.next_power_of_two()).filter(|power| power.is_positive());
            checked_next_multiple_of(v, other: Self) -> Checked
                => (v.div_ceil(other) * other, v.division_panics(other) | v.div_ceil(other).mul_overflows(other)),
                else v.checked_div(other).and_then(|_| v.div_ceil(other).checked_mul(other));

            /// The quotients, rounded up. It panics where `/` does.
            div_ceil(v, other: Self) -> Self => v.div_ceil(other), unless v.division_panics(other),
                else v / other + Self::from(v % other != Self::ZERO && !(v ^ other).is_negative());
            /// `div_ceil` times `other`, which wraps.
            next_multiple_of(v, other: Self) -> Self
                => v.div_ceil(other) * other, unless v.division_panics(other),
                else if v % other == Self::ZERO { v } else { v.div_ceil(other).wrapping_mul(other) };
            /// The least powers of two that are not below the lanes. They wrap.
            next_power_of_two(v) -> Self => v.next_power_of_two(),
                else Self::ONE.unbounded_shl(Self::BITS - (v.max(Self::ONE) - Self::ONE).leading_zeros());
            is_power_of_two(v) -> bool => v.is_power_of_two(), else v.is_positive() && v.count_ones() == 1;
            ilog(v, base: Self) -> u32 => v.ilog(base), unless v.has_no_log_to(base);
            ilog2(v) -> u32 => v.ilog2(), unless v.has_no_log();
            ilog10(v) -> u32 => v.ilog10(), unless v.has_no_log();
            isqrt(v) -> Self => v.isqrt(), unless v.is_negative();

            /// The distances between the lanes, which the unsigned type always holds.
            abs_diff(v, other: Self) -> Unsigned => v.abs_diff(other);
            /// The magnitudes, which the unsigned type always holds.
            unsigned_abs(v) -> Unsigned => v.abs(), else v.abs().cast_unsigned();
            cast_signed(v) -> Signed => v, else v.lane_cast();
            cast_unsigned(v) -> Unsigned => v, else v.lane_cast();
            is_negative(v) -> bool => v.is_negative(), else v < Self::ZERO;
            is_positive(v) -> bool => v.is_positive(), else v > Self::ZERO;

            /// The number of ones in each lane, in lanes of the same width, as for the other counts.
            count_ones(v) -> u32 => v.count_ones();
            count_zeros(v) -> u32 => v.count_zeros();
            leading_zeros(v) -> u32 => v.leading_zeros();
            trailing_zeros(v) -> u32 => v.trailing_zeros();
            leading_ones(v) -> u32 => v.leading_ones();
            trailing_ones(v) -> u32 => v.trailing_ones();
            swap_bytes(v) -> Self => v.swap_bytes();
            reverse_bits(v) -> Self => v.reverse_bits();
            to_be(v) -> Self => v.to_be();
            to_le(v) -> Self => v.to_le();
            unbounded_shl(v, count: u32) -> Self => v.unbounded_shl_each(count);
            unbounded_shr(v, count: u32) -> Self => v.unbounded_shr_each(count);
        }
    };
    (Float, $then:ident!($($first:tt)*)) => {
        $then! {
            $($first)*

            /// `self * factor + addend`, rounded once on every target.
            ///
            /// ```
            /// # use vdsl::prelude::*;
            /// let v = f64x2::from_array([1.25, -0.75]).mul_add(2.0, 1.0);
            /// assert_eq!(v.round().to_array(), [4.0, -1.0]);
            /// assert_eq!(v.round_ties_even().to_array(), [4.0, -0.0]);
            /// ```
            mul_add(v, factor: Self, addend: Self) -> Self => v.mul_add(factor, addend);
            sqrt(v) -> Self => v.sqrt();
            /// `1.0 / self`, correctly rounded.
            recip(v) -> Self => v.recip();
            copysign(v, sign: Self) -> Self => v.copysign(sign);
            floor(v) -> Self => v.floor();
            ceil(v) -> Self => v.ceil();
            trunc(v) -> Self => v.trunc();
            /// Each lane rounded to the nearest whole number, halves away from zero.
            round(v) -> Self => v.round();
            round_ties_even(v) -> Self => v.round_ties_even();
            fract(v) -> Self => v.fract();
            abs_sub(v, other: Self) -> Self => v.abs_sub(other), else if v <= other { Self::ZERO } else { v - other };
            to_degrees(v) -> Self => v.to_degrees();
            to_radians(v) -> Self => v.to_radians();
            next_up(v) -> Self => v.next_up();
            next_down(v) -> Self => v.next_down();
            to_bits(v) -> Unsigned => v;
            is_nan(v) -> bool => v.is_nan();
            is_finite(v) -> bool => v.is_finite();
            is_infinite(v) -> bool => v.is_infinite();
            is_normal(v) -> bool => v.is_normal();
            is_subnormal(v) -> bool => v.is_subnormal();
            is_sign_negative(v) -> bool => v.is_sign_negative();
            is_sign_positive(v) -> bool => v.is_sign_positive();
        }
    };
}
