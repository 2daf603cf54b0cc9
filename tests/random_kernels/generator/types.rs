//! Lane types, and their literals and patterns.

use crate::{Generator, choose};
use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub struct Type(pub &'static str);

pub const BOOL: Type = Type("bool");
pub const U8: Type = Type("u8");
pub const U32: Type = Type("u32");
pub const I32: Type = Type("i32");
pub const F32: Type = Type("f32");
pub const GENERIC_FLOAT: Type = Type("F");
pub const GENERIC_INTEGER: Type = Type("I");
pub const USIZE: Type = Type("usize");
pub const NUMBERS: [&str; 12] = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];

impl Type {
    pub fn is_float(self) -> bool {
        self.0.starts_with(['f', 'F'])
    }

    pub fn is_signed(self) -> bool {
        self.0.starts_with('i')
    }

    pub fn is_integer(self) -> bool {
        self.0.starts_with(['i', 'u', 'I'])
    }

    pub fn is_generic(self) -> bool {
        self.0.len() == 1
    }

    pub fn bits(self) -> u32 {
        self.0[1..].parse().unwrap_or(64)
    }

    /// The integer of this size whose name starts with `sign`.
    pub fn with_sign(self, sign: char) -> Type {
        Type(NUMBERS.into_iter().find(|name| name.starts_with(sign) && name[1..] == self.0[1..]).unwrap())
    }

    /// Whether `Self::from` takes `source` on every platform.
    pub fn is_from(self, source: Type) -> bool {
        let sized = !self.0.ends_with("size") && source.bits() < self.bits();
        let holds = self.is_float() || source.is_integer() && (self.is_signed() || !source.is_signed());
        !self.is_generic() && (source == BOOL || sized && holds)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl Generator {
    pub fn number_type(&mut self) -> Type {
        if self.chance(90) { self.pick(&self.palette.clone()) } else { Type(self.pick(&NUMBERS)) }
    }

    pub fn integer_type(&mut self) -> Type {
        let ty = self.number_type();
        if ty.is_float() { ty.with_sign(self.pick(&['i', 'u'])) } else { ty }
    }

    pub fn number_or_generic_type(&mut self) -> Type {
        choose! { self;
            9 => self.number_type(),
            12 if self.generic.is_some() => self.generic.unwrap(),
        }
    }

    pub fn any_type(&mut self) -> Type {
        if self.chance(8) { BOOL } else { self.number_or_generic_type() }
    }

    /// A literal with no suffix, which takes its type from its use.
    pub fn bare_literal(&mut self, ty: Type) -> String {
        if ty.is_generic() {
            return self.generic_constant(ty);
        }
        choose! { self;
            1 if ty == BOOL => self.random.bool().to_string(),
            1 if ty.is_float() => self.pick(&["0.0", "-0.0", "0.5", "1.0", "-1.5", "3.0", "255.0", "1e9"]).into(),
            4 if ty.is_integer() => self.pick(&[0, 1, 1, 2, 3, 4, 7, 8, 10, 31, 100, 127]).to_string(),
            1 if ty.is_signed() => self.pick(&[-1, -2, -7, -128]).to_string(),
        }
    }

    pub fn literal(&mut self, ty: Type) -> String {
        if ty.is_generic() {
            return self.generic_constant(ty);
        }
        choose! { self;
            1 if ty == BOOL => self.bare_literal(ty),
            5 if ty != BOOL => format!("({}{ty})", self.bare_literal(ty)),
            1 if ty != BOOL => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            1 if ty.is_float() => format!("{ty}::{}", self.pick(&["NAN", "INFINITY", "EPSILON"])),
        }
    }

    /// A pattern that some values of an integer type miss.
    pub fn pattern(&mut self, ty: Type) -> String {
        let (low, high) = (self.random.u8(0..6), self.random.u8(6..100));
        choose! { self;
            2 => low.to_string(),
            2 => format!("{low}..={high}"),
            1 => format!("{low}..{high}"),
            1 => format!("{high}.."),
            1 => format!("{ty}::MIN..={low}"),
            2 => format!("{low} | {high} | {ty}::MAX"),
            1 if ty.is_signed() => format!("{ty}::MIN..=-1"),
            1 if ty == U8 => "b'a'..=b'z' | b'_'".into(),
        }
    }
}
