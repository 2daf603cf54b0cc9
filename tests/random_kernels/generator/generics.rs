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
            2 if ty.is_integer() => (self.pick(&["/", "%"]), self.divisor(ty, depth)),
            2 if ty.is_integer() => (self.pick(&["<<", ">>"]), self.operand(U32, depth)),
        }
    }
}
