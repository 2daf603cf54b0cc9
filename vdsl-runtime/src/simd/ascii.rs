//! The ASCII methods of `u8`, on vectors of bytes.

use super::operand::Operand;
use super::scope::{On, Scope};
use super::{Mask, Simd};
use crate::number::Int;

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
        fn is_ascii(v) -> Mask<i8, N> => v.is_ascii().resize();
        /// The letters.
        fn is_ascii_alphabetic(v) -> Mask<i8, N> => v.is_ascii_alphabetic().resize();
        /// The letters and digits.
        fn is_ascii_alphanumeric(v) -> Mask<i8, N> => v.is_ascii_alphanumeric().resize();
        /// The control characters.
        fn is_ascii_control(v) -> Mask<i8, N> => v.is_ascii_control().resize();
        /// The decimal digits.
        fn is_ascii_digit(v) -> Mask<i8, N> => v.is_ascii_digit().resize();
        /// The characters from `!` to `~`.
        fn is_ascii_graphic(v) -> Mask<i8, N> => v.is_ascii_graphic().resize();
        /// The hexadecimal digits.
        fn is_ascii_hexdigit(v) -> Mask<i8, N> => v.is_ascii_hexdigit().resize();
        /// The small letters.
        fn is_ascii_lowercase(v) -> Mask<i8, N> => v.is_ascii_lowercase().resize();
        /// The capital letters.
        fn is_ascii_uppercase(v) -> Mask<i8, N> => v.is_ascii_uppercase().resize();
        /// The graphic characters that are neither letters nor digits.
        fn is_ascii_punctuation(v) -> Mask<i8, N> => v.is_ascii_punctuation().resize();
        /// Space, tab, line feed, form feed and carriage return.
        fn is_ascii_whitespace(v) -> Mask<i8, N> => v.is_ascii_whitespace().resize();
        /// The bytes with capital letters made small.
        fn to_ascii_lowercase(v) -> Simd<T, N> => v.to_ascii_lowercase();
        /// The bytes with small letters made capital.
        fn to_ascii_uppercase(v) -> Simd<T, N> => v.to_ascii_uppercase();
        /// The bytes that equal `other`'s, in either case.
        fn eq_ignore_ascii_case(v, other: impl Operand<T, N>) -> Mask<i8, N>
            => v.eq_ignore_ascii_case(other.spread(b)).resize();
    }
}
