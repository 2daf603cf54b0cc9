//! Records of each layout that loads and stores tell apart, moved whole.

use crate::support::{data, lengths};
use vdsl::prelude::*;

#[vkernel(elemental)]
pub trait Changes: Copy {
    fn changed(self, other: Self) -> Self;
}

#[vkernel]
fn change<T: Changes>(records: &mut [T], others: &[T], chosen: &[bool]) {
    for i in lanes(0..records.len()) {
        if chosen[i] {
            records[i] = records[i].changed(others[i]);
        }
    }
}

/// The `new` fields come from the other record.
macro_rules! layouts {
    ($($test:ident: $(#[$repr:meta])? $Name:ident { $($kept:ident: $K:ty = $keep:expr),* } { $($new:ident: $N:ty = $make:expr),* })*) => {$(
        #[vkernel(elemental)]
        #[derive(Clone, Copy, Debug, PartialEq)]
        $(#[$repr])?
        struct $Name { $($kept: $K,)* $($new: $N,)* }

        #[vkernel(elemental)]
        impl Changes for $Name {
            fn changed(self, other: Self) -> Self {
                Self { $($new: other.$new,)* ..self }
            }
        }

        #[test]
        fn $test() {
            let record = |bits: u64| $Name { $($kept: ($keep)(bits),)* $($new: ($make)(bits.rotate_left(23)),)* };
            for n in lengths() {
                let (records, others) = (data(n, 1, record), data(n, 2, record));
                let chosen = data(n, 3, |bits| n % 2 == 0 || bits % 3 != 0);
                let want: Vec<_> = (0..n).map(|i| if chosen[i] { records[i].changed(others[i]) } else { records[i] }).collect();
                crate::support::on_each_target(|target| {
                    let mut got = records.clone();
                    change(&mut got, &others, &chosen);
                    assert_eq!(got, want, "on {target}");
                });
            }
        }
    )*};
}

fn byte(bits: u64) -> u8 {
    bits as u8
}

fn short(bits: u64) -> i16 {
    (bits >> 7) as i16
}

fn float(bits: u64) -> f32 {
    (bits >> 40) as f32 - 8e6
}

fn long(bits: u64) -> i64 {
    bits as i64
}

fn truth(bits: u64) -> bool {
    bits & 32 != 0
}

fn several<T, const N: usize>(make: fn(u64) -> T) -> impl Fn(u64) -> [T; N] {
    move |bits| std::array::from_fn(|k| make(bits.rotate_left(5 * k as u32)))
}

/// Its variants lie over each other, and its tag may be in a field.
#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    End,
    Flag(bool),
    Number { value: f32, unit: Option<char> },
    Span(i64, Only),
}

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Only {
    Pair(u8, i16),
}

fn token(bits: u64) -> Token {
    match bits >> 62 {
        0 => Token::End,
        1 => Token::Flag(truth(bits)),
        2 => Token::Number { value: float(bits), unit: truth(bits).then_some(byte(bits) as char) },
        _ => Token::Span(long(bits), Only::Pair(byte(bits), short(bits))),
    }
}

layouts! {
    two_shorts: Stereo { a: i16 = short } { b: i16 = short }
    two_floats: Point { a: f32 = float } { b: f32 = float }
    four_bytes: Pixel { a: [u8; 2] = several(byte) } { b: bool = truth, c: u8 = byte }
    four_longs: Limbs { a: i64 = long } { b: [i64; 3] = several(long) }
    enums: Tokens { a: Token = token } { b: Token = token }
    padded_in_one_word: Tiny { a: u8 = byte } { b: i16 = short }
    padded_in_short_words: #[repr(C)] Shorts { a: u8 = byte, b: i16 = short } { c: bool = truth }
    padded_in_long_words: #[repr(C)] Longs { a: bool = truth, b: i64 = long } { c: f32 = float, d: i16 = short }
    padded_and_wide: #[repr(align(32))] Aligned { a: [f32; 3] = several(float) } { b: u8 = byte, c: f32 = float }
    mixed: Mixed { a: f32 = float, b: u8 = byte } { c: i16 = short, d: bool = truth }
    chunks_that_share_three_words: Five { a: [f32; 3] = several(float) } { b: [f32; 2] = several(float) }
    overlapping_chunks: Seven { a: [f32; 4] = several(float) } { b: [f32; 3] = several(float) }
    wide_in_long_words: Nine { a: [i64; 6] = several(long) } { b: [i64; 3] = several(long) }
    odd_bytes: Bytes { a: [u8; 4] = several(byte) } { b: [u8; 3] = several(byte) }
    packed: #[repr(C, packed)] Packed { a: u8 = byte } { b: f32 = float }
}
