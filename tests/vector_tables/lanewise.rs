//! Operators and methods that work lane by lane. `tests/primitives` has the instructions behind them for every type.

use crate::model::zip;
use crate::support::raw::Raw;
use vdsl::{Element, math};

fn divisor<T: Element>(b: T) -> T {
    if b > T::ONE { b } else { T::ONE }
}

/// The primitive needs the reference, which clippy would take from the vector.
fn by_reference<T>(operand: &T) -> &T {
    operand
}

modelled! {
    arithmetic<T: Element, N> for u8: 31, i16: 1 5, u32: 3, f32: 2 16, i64: 4, f64: 8, usize: 2, i8: 64;
    |a, b, m| {
        a + b - T::ONE => zip(a, b, |a, b| a.lane_add(b).lane_sub(T::ONE));
        T::MAX * -a => zip(a, b, |a, _| T::MAX.lane_mul(a.lane_neg()));
        a / b.max(T::ONE) => zip(a, b, |a, b| a / divisor(b));
        a.min(b) => zip(a, b, T::lane_min);
        a < b => zip(a, b, |a, b| a < b);
        a != T::ZERO => zip(a, b, |a, _| a != T::ZERO);
        m.select(a, b) => (0..a.len()).map(|k| if m[k] { a[k] } else { b[k] }).collect::<Vec<_>>();
    }
}

modelled! {
    mask_operations<T: Element, N> for i8: 1 31 64, u16: 3 32, f32: 2 5 8, u64: 4 16;
    |a, b, m| {
        (m.any(), m.all()) => (m.contains(&true), !m.contains(&false));
        (m.count(), m.first_set()) => (m.iter().filter(|&&set| set).count(), m.iter().position(|&set| set));
        (!m).to_bitmask() => m.iter().rev().fold(0u64, |bits, &set| bits << 1 | !set as u64);
        (m ^ (a <= b)).cast::<i16>().to_array() => (0..m.len()).map(|k| m[k] ^ (a[k] <= b[k])).collect::<Vec<_>>();
        m & vdsl::Mask::first(3) | false => (0..m.len()).map(|k| m[k] && k < 3).collect::<Vec<_>>();
    }
}

like_scalars! {
    integer_methods:
    i16, 5, |a, b| [
        a.abs_diff(b), a.unsigned_abs(), a.wrapping_abs(), a.signum(), a.midpoint(b), a.clamp(-3, 100),
        a.wrapping_neg(), a.saturating_add(b), a.saturating_sub(b), a.wrapping_add(b), a.wrapping_sub(b),
        a.wrapping_mul(b), a.wrapping_div(b | 1), a.wrapping_rem(b | 1), a.wrapping_pow(5), a / 7, a % -10,
        (a & 7).pow(3), 1000 / (b | 1), a >> 3, !a & b | a ^ 5,
        a.div_euclid(b >> 8 & !2 | 1), a.rem_euclid(b >> 8 & !2 | 1), a.div_euclid(-7), a.rem_euclid(-8),
        a.wrapping_div_euclid(b | 1), a.wrapping_rem_euclid(-1), a.is_negative(), a.is_positive(), a.cast_unsigned(),
        a.wrapping_add_unsigned(b.cast_unsigned()), a.wrapping_sub_unsigned(40_000),
    ];
    u32, 8, |a, b| [
        a.rotate_left(b), a.rotate_right(7), a.wrapping_shl(b), a.wrapping_shr(35), 1 << (b & 31), a % (b | 1),
        a.count_ones(), a.count_zeros(), a.leading_zeros(), a.trailing_zeros(), a.swap_bytes(), a.reverse_bits(),
        a >= b, 2 > a, 0 == a, a.leading_ones(), a.trailing_ones(), a.cast_signed(), a.wrapping_add_signed(-3),
        a.is_multiple_of(b & 3), a.is_multiple_of(3), a.is_multiple_of(0), a.div_euclid(b | 1),
    ];
    u8, 32, |a, b| [
        a.is_ascii(), a.is_ascii_alphabetic(), a.is_ascii_alphanumeric(), a.is_ascii_control(), a.is_ascii_digit(),
        a.is_ascii_graphic(), a.is_ascii_hexdigit(), a.is_ascii_lowercase(), a.is_ascii_uppercase(),
        a.is_ascii_punctuation(), a.is_ascii_whitespace(), a.to_ascii_lowercase(), a.to_ascii_uppercase(),
        a.eq_ignore_ascii_case(by_reference(&(a ^ 32))), a.eq_ignore_ascii_case(by_reference(&b)),
    ];
}

like_scalars! {
    float_methods:
    f32, 3, |a, b| [
        a.abs(), a.signum(), a.copysign(b), a.sqrt(), a.recip(), a.mul_add(b, 0.1), a.floor(), a.ceil(), a.trunc(),
        a.round(), a.round_ties_even(), a.fract(), a.clamp(-1.0, 2.0), a % b, a.powi(2), a.to_bits() & 0x7F80_0000,
        a.is_nan(), a.is_finite(), a.is_infinite(), a.is_sign_negative(), a.is_sign_positive(),
        a.div_euclid(b), a.rem_euclid(b), a.rem_euclid(-0.75),
    ];
}

modelled! {
    methods_of_the_bound<T: Int, N> for u8: 17, i8: 16, u32: 3, i64: 4;
    |a, b, m| {
        (a.abs(), a.wrapping_abs(), a.signum())
            => (zip(a, b, |a, _| a.abs()), zip(a, b, |a, _| a.wrapping_abs()), zip(a, b, |a, _| a.signum()));
        (a.unsigned_abs(), a.abs_diff(b)) => (zip(a, b, |a, _| a.unsigned_abs()), zip(a, b, T::abs_diff));
        (a.is_negative(), a.is_positive()) => (zip(a, b, |a, _| a.is_negative()), zip(a, b, |a, _| a.is_positive()));
        (a.is_multiple_of(b), a.is_multiple_of(b[0]))
            => (zip(a, b, T::is_multiple_of), zip(a, b, |a, _| a.is_multiple_of(b[0])));
        a.wrapping_div_euclid(b | T::ONE) => zip(a, b, |a, b| a.wrapping_div_euclid(b | T::ONE));
        a.wrapping_add_signed(b.cast_signed()) => zip(a, b, |a, b| a.wrapping_add_signed(b.cast_signed()));
        a.wrapping_sub_signed(b.cast_signed()) => zip(a, b, |a, b| a.wrapping_sub_signed(b.cast_signed()));
        a.wrapping_add_unsigned(b.cast_unsigned()) => zip(a, b, |a, b| a.wrapping_add_unsigned(b.cast_unsigned()));
        a.wrapping_sub_unsigned(b.cast_unsigned()) => zip(a, b, |a, b| a.wrapping_sub_unsigned(b.cast_unsigned()));
    }
}

/// Each function has a kernel of its own, since LLVM's time grows with the square of a kernel's size.
macro_rules! math_methods {
    (|$a:ident, $b:ident| $($name:ident($($other:ident)?))*) => {$(
        modelled! {
            $name<T: Float, N> for f32: 3;
            |$a, $b, m| {
                $a.$name($($other)?) => zip($a, $b, |$a, $b| math::$name($a $(, $other)?));
            }
        }
    )*};
}

math_methods! {
    |a, b|
    exp() exp2() exp_m1() ln() ln_1p() log2() log10() log(b) powf(b) cbrt() hypot(b) sin() cos() tan() asin() acos()
    atan() atan2(b) sinh() cosh() tanh() asinh() acosh() atanh() erf()
}

modelled! {
    pairs_and_orders<T: Float, N> for f32: 3;
    |a, b, m| {
        a.sin_cos() => (zip(a, b, |a, _| math::sin(a)), zip(a, b, |a, _| math::cos(a)));
        a.total_cmp(b) => zip(a, b, |a, b| a.total_cmp(&b) as i8);
    }
}

modelled! {
    conversions<T: Element, N> for i8: 5, u16: 32, i32: 3 8, f32: 4, u64: 1 2, f64: 16;
    |a, b, m| {
        a.cast::<u8>() => zip(a, b, |a, _| a.lane_cast::<u8>());
        a.cast::<f64>() => zip(a, b, |a, _| a.lane_cast::<f64>());
        a.saturating_cast::<i16>() => zip(a, b, |a, _| a.lane_cast::<f64>() as i16);
    }
}

#[vdsl::vkernel]
fn reinterpret() {
    use vdsl::prelude::*;
    let v = u16x2::from_array([0x0102, 0x0304]);
    assert_eq!((v.to_le_bytes().to_array(), v.to_be_bytes().to_array()), ([2, 1, 4, 3], [1, 2, 3, 4]));
    assert_eq!((u16x2::from_le_bytes(v.to_le_bytes()), u16x2::from_be_bytes(v.to_le_bytes())), (v, v.swap_bytes()));
    assert_eq!(u16x2::from_ne_bytes(v.to_ne_bytes()), v);
    let words: u32x2 = f64x2::splat(1.0).lo.bitcast();
    assert_eq!(words.reduce_or(), 0x3FF0_0000);
    assert_eq!(f32x2::from_bits(words).reduce_max(), 1.875);
    assert_eq!(i16x2::splat(-0x4000).mul_high(6), i16x2::splat(-2));
    assert_eq!(f32x2::splat(2.0).powi(i32x2::from_array([3, -1])).to_array(), [8.0, 0.5]);
    assert_eq!(((v << 17).to_array(), v.signum()), ([0x0204, 0x0608], u16x2::splat(1)));
}

#[test]
fn bytes_and_bits() {
    crate::support::on_each_target(|_| reinterpret());
}

#[vdsl::vkernel]
fn on_unseen_vectors(pair: &(vdsl::f32x3, vdsl::i16x2)) {
    assert_eq!(pair.0.exp().to_array(), pair.0.to_array().map(math::exp));
    assert_eq!((pair.0 * 2.0).cast::<u8>().to_array(), [0, 3, 255]);
    assert_eq!(pair.1.saturating_cast::<u8>().to_array(), [0, 255]);
    assert_eq!(pair.1.simd_lt(0).cast::<i64>().to_array(), [true, false]);
    let mut v: vdsl::f32x3 = pair.0;
    if v < 2.0 {
        v += vdsl::math::exp(0.0f32);
    }
    assert_eq!(v.to_array(), [0.0, 2.5, 200.0]);
}

#[test]
fn math_and_casts_need_no_written_type() {
    crate::support::on_each_target(|_| on_unseen_vectors(&([-1.0, 1.5, 200.0].into(), [-5, 300].into())));
}
