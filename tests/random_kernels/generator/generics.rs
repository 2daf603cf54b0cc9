//! Values of the kernel's type parameter, which has no literals, no `as`, and only its trait's methods.

use crate::types::*;
use crate::{Generator, choose};

impl Generator {
    /// The type parameter as a function declares it, and as a call names it.
    pub fn generics(&self) -> (String, String) {
        let Some(ty) = self.generic else { return Default::default() };
        (format!("<{ty}: vdsl::{}>", if ty.is_float() { "Float" } else { "Int" }), format!("::<{ty}>"))
    }

    pub fn generic_constant(&mut self, ty: Type) -> String {
        choose! { self;
            4 => format!("{ty}::{}", self.pick(&["ZERO", "ONE", "ONE", "MIN", "MAX"])),
            1 => format!("{ty}::default()"),
            1 => format!("({ty}::ONE + {ty}::ONE)"),
            3 if ty.is_float() => format!("{ty}::from({})", self.literal(F32)),
        }
    }

    /// An operator and its right operand.
    pub fn generic_operation(&mut self, ty: Type, depth: u32) -> (&'static str, String) {
        choose! { self;
            8 => (self.pick(&["+", "-", "*"]), self.operand(ty, depth)),
            2 if ty.is_float() => (self.pick(&["/", "%"]), self.operand(ty, depth)),
            4 if ty.is_integer() => (self.pick(&["&", "|", "^"]), self.operand(ty, depth)),
            2 if ty.is_integer() => (self.pick(&["/", "%"]), format!("({} | {ty}::ONE)", self.expr(ty, depth))),
            2 if ty.is_integer() => (self.pick(&["<<", ">>"]), self.operand(U32, depth)),
        }
    }

    pub fn generic_method(&mut self, ty: Type, depth: u32) -> String {
        const FLOAT: [&str; 8] = ["abs", "signum", "sqrt", "recip", "floor", "trunc", "round", "fract"];
        const INTEGER: [&str; 6] = ["min", "max", "midpoint", "wrapping_mul", "saturating_add", "saturating_sub"];
        let (value, other) = (self.expr(ty, depth), self.operand(ty, depth));
        choose! { self;
            4 if ty.is_float() => format!("{value}.{}()", self.pick(&FLOAT)),
            2 if ty.is_float() => {
                let extreme = format!("{value}.{}({other})", self.pick(&["min", "max"]));
                self.either_zero(extreme, ty)
            },
            2 if ty.is_float() => format!("{value}.mul_add({other}, {})", self.operand(ty, depth)),
            4 if ty.is_integer() => format!("{value}.{}({other})", self.pick(&INTEGER)),
            1 if ty.is_integer() => format!("{value}.{}()", self.pick(&["swap_bytes", "wrapping_neg"])),
            1 if ty.is_integer() => format!("{value}.rotate_left({other}.count_ones())"),
            1 => format!("{value}.clamp({ty}::MIN, {other})"),
        }
    }
}
