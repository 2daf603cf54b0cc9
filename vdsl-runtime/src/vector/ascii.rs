//! The ASCII methods of `u8` and `char`, on integer lanes of any width.

use super::{Mask, Vector};
use crate::backend::Backend;
use crate::lane::Lane;

/// The bit in which a small letter differs from its capital.
const CASE: u64 = 0x20;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        pub fn is_ascii(self) -> Mask<B, T, N> {
            self.between(0, 127)
        }

        pub fn is_ascii_alphabetic(self) -> Mask<B, T, N> {
            self.letters(b'z')
        }

        pub fn is_ascii_alphanumeric(self) -> Mask<B, T, N> {
            self.is_ascii_alphabetic() | self.is_ascii_digit()
        }

        pub fn is_ascii_control(self) -> Mask<B, T, N> {
            self.between(0, 31) | self.between(127, 127)
        }

        pub fn is_ascii_digit(self) -> Mask<B, T, N> {
            self.between(b'0', b'9')
        }

        pub fn is_ascii_graphic(self) -> Mask<B, T, N> {
            self.between(b'!', b'~')
        }

        pub fn is_ascii_hexdigit(self) -> Mask<B, T, N> {
            self.letters(b'f') | self.is_ascii_digit()
        }

        pub fn is_ascii_lowercase(self) -> Mask<B, T, N> {
            self.between(b'a', b'z')
        }

        pub fn is_ascii_uppercase(self) -> Mask<B, T, N> {
            self.between(b'A', b'Z')
        }

        pub fn is_ascii_punctuation(self) -> Mask<B, T, N> {
            self.is_ascii_graphic() & !self.is_ascii_alphanumeric()
        }

        pub fn is_ascii_whitespace(self) -> Mask<B, T, N> {
            self.between(b' ', b' ') | self.between(b'\t', b'\n') | self.between(b'\x0C', b'\r')
        }

        pub fn to_ascii_lowercase(self) -> Self {
            self ^ self.is_ascii_uppercase().keep(self.like_raw(CASE))
        }

        pub fn to_ascii_uppercase(self) -> Self {
            self ^ self.is_ascii_lowercase().keep(self.like_raw(CASE))
        }

        pub fn eq_ignore_ascii_case(self, other: Self) -> Mask<B, T, N> {
            self.to_ascii_lowercase().simd_eq(other.to_ascii_lowercase())
        }

        /// The value of each digit, and at least 36 for any other character.
        pub fn to_digit(self, _radix: Self) -> Self {
            let letter = (self | self.like_raw(CASE)) - self.like_raw(b'a' as u64 - 10);
            let other = self.is_ascii_alphabetic().select(letter, self.like_raw(36));
            self.is_ascii_digit().select(self - self.like_raw(b'0' as u64), other)
        }

        pub fn is_digit(self, radix: Self) -> Mask<B, T, N> {
            self.to_digit(radix).simd_lt(radix)
        }

        pub fn is_no_radix(self, radix: Self) -> Mask<B, T, N> {
            !radix.between(2, 36)
        }

        /// The lanes from `low` to `high`.
        fn between(self, low: u8, high: u8) -> Mask<B, T, N> {
            let above = (self - self.like_raw(low as u64)).retype::<T::Unsigned>();
            above.simd_le(above.like_raw((high - low) as u64)).resize()
        }

        /// The lanes that are, in either case, letters from `a` to `last`.
        fn letters(self, last: u8) -> Mask<B, T, N> {
            (self | self.like_raw(CASE)).between(b'a', last)
        }
    }
}
