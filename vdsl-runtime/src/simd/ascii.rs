//! The ASCII methods of `u8`, on vectors of bytes.

use super::scope::{On, Scope};
use super::{Mask, Simd};
use crate::backend::Backend;
use crate::number::Int;
use crate::vector::{self, Vector};

inlined! {
    /// The bytes from `low` to `high`.
    fn between<B: Backend, const N: usize>(v: Vector<B, u8, N>, low: u8, high: u8) -> vector::Mask<B, i8, N> {
        (v - v.like_raw(low as u64)).simd_le(v.like_raw((high - low) as u64)).resize()
    }

    /// The bytes that are, in either case, letters from `a` to `last`.
    fn letters<B: Backend, const N: usize>(v: Vector<B, u8, N>, last: u8) -> vector::Mask<B, i8, N> {
        between(v | v.like_raw(0x20), b'a', last)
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
