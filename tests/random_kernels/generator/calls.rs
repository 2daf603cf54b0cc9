//! Calls to the primitives' methods, from the macro's own table of them.

use crate::expressions::convert;
use crate::operations::{Form, OPERATIONS, Operation, Receiver, Scalar};
use crate::types::*;
use crate::{Generator, choose};

fn has(ty: Type, operation: &Operation) -> bool {
    let in_bound = |form: &Form| matches!(form, Form::Own | Form::Bool | Form::Count | Form::Exponent | Form::Pair);
    let is_in_bound = !operation.constructs() && operation.arguments.iter().chain([&operation.result]).all(in_bound);
    (is_in_bound || !ty.is_generic())
        && match operation.receiver {
            Receiver::Lane | Receiver::Number => true,
            Receiver::Signed => ty.is_float() || ty.is_signed(),
            Receiver::Float => ty.is_float(),
            Receiver::Int => ty.is_integer(),
            Receiver::SignedInt => ty.is_signed(),
            Receiver::UnsignedInt => ty.0.starts_with('u'),
            Receiver::Byte => ty == U8,
            Receiver::Char | Receiver::Ordering | Receiver::Model => false,
        }
}

/// The type of a lane of this form, beside a receiver of type `ty`.
fn lane_of(form: Form, ty: Type) -> Type {
    match form {
        Form::Own | Form::Borrowed | Form::Pair | Form::Flagged | Form::Checked => ty,
        Form::Bool => BOOL,
        Form::Count | Form::CheckedCount => U32,
        Form::Exponent => I32,
        Form::Signed => ty.with_sign('i'),
        Form::Unsigned => ty.with_sign('u'),
        Form::Bytes => U8,
        Form::Order | Form::PartialOrder => U8.with_sign('i'),
    }
}

impl Generator {
    /// A call that gives a `ty`, or something that is converted to one.
    pub fn method_call(&mut self, ty: Type, depth: u32) -> String {
        let receiver = if ty == BOOL { self.number_or_generic_type() } else { ty };
        let operations = stable().filter(|operation| {
            let is_plain_rust = operation.scalar != Scalar::Math && operation.name != "powi";
            let gives_bool = matches!(operation.result, Form::Bool | Form::Flagged);
            has(receiver, operation)
                && (is_plain_rust || self.beyond_plain_rust)
                && (ty != BOOL || gives_bool)
                && !operation.is_checked()
        });
        let mut operations: Vec<&Operation> = operations.collect();
        if ty != BOOL && self.chance(15) {
            operations.retain(|operation| operation.receiver == Receiver::Lane);
        }
        if operations.is_empty() {
            return self.expr(ty, depth);
        }
        let operation = self.pick(&operations);
        if operation.constructs() {
            return self.construction(operation, ty, depth);
        }
        let (call, lane) = (self.call(operation, receiver, depth), lane_of(operation.result, receiver));
        let (value, lane) = match operation.result {
            Form::Flagged if ty == BOOL || self.chance(40) => (call + ".1", BOOL),
            Form::Pair if self.chance(50) => (call + ".1", lane),
            Form::Flagged | Form::Pair => (call + ".0", lane),
            Form::Order => (format!("({call} as i8)"), lane),
            Form::PartialOrder => (call + ".map_or(2, |order| order as i8)", lane),
            Form::Bytes => (format!("{call}[{}]", self.random.u32(0..receiver.bits().min(32) / 8)), lane),
            _ if operation.receiver == Receiver::Lane => (self.either_zero(call, lane), lane),
            _ => (call, lane),
        };
        convert(&value, lane, ty)
    }

    /// A call that gives an `Option<{ty}>`.
    pub fn checked_call(&mut self, ty: Type, depth: u32) -> String {
        let gives = |operation: &&Operation| operation.is_checked() && lane_of(operation.result, ty) == ty;
        let operations: Vec<&Operation> = stable().filter(gives).filter(|operation| has(ty, operation)).collect();
        let operation = self.pick(&operations);
        self.call(operation, ty, depth)
    }

    fn call(&mut self, operation: &Operation, ty: Type, depth: u32) -> String {
        let (name, mut receiver) = (operation.name, self.expr(ty, depth));
        let mut arguments: Vec<String> =
            operation.arguments.iter().map(|&form| self.argument(operation, form, ty, depth)).collect();
        match (operation.fails, ty.is_generic()) {
            (Some("disordered"), _) => arguments = vec![self.bounds(ty, depth)],
            (Some("is_negative" | "has_no_log" | "has_no_log_to"), false) if self.chance(80) => {
                receiver = format!("({receiver} & {ty}::MAX | 1)");
            }
            _ => {}
        }
        if ty.is_float()
            && (name.contains("sign_") || name == "total_cmp" || name.ends_with("_bits") || name.ends_with("_bytes"))
        {
            receiver = self.without_nan(receiver, ty);
        }
        let arguments = arguments.join(", ");
        if operation.is_numeric() && operation.receiver != Receiver::Byte && self.chance(10) {
            format!("{ty}::{name}({receiver}, {arguments})")
        } else {
            format!("{receiver}.{name}({arguments})")
        }
    }

    /// Mostly one for which the call does not panic.
    fn argument(&mut self, operation: &Operation, form: Form, ty: Type, depth: u32) -> String {
        let panics = matches!(operation.result, Form::Own | Form::Count | Form::Flagged) && ty.is_integer();
        match (form, operation.fails.filter(|_| panics)) {
            (_, Some("disordered")) => String::new(),
            (Form::Own, Some("by_zero" | "division_panics")) => self.divisor(ty, depth),
            (Form::Own, Some("has_no_log_to")) if !ty.is_generic() && self.chance(80) => {
                format!("({} & 15 | 2)", self.expr(ty, depth))
            }
            (Form::Borrowed, _) => {
                let value = self.expr(ty, depth);
                format!("&{{ {} }}", if operation.name == "total_cmp" { self.without_nan(value, ty) } else { value })
            }
            _ if operation.name == "copysign" => {
                let sign = self.expr(ty, depth);
                self.without_nan(sign, ty)
            }
            _ => self.operand(lane_of(form, ty), depth),
        }
    }

    fn construction(&mut self, operation: &Operation, ty: Type, depth: u32) -> String {
        let operand = match operation.result {
            Form::Bytes => choose! { self;
                1 => format!("{}.to_{}_bytes()", self.expr(ty.with_sign('u'), depth), self.pick(&["le", "be"])),
                1 if ty.bits() <= 32 => format!("[{}]", (0..ty.bits() / 8).map(|_| self.operand(U8, 0) + ", ").collect::<String>()),
            },
            form => self.expr(lane_of(form, ty), depth),
        };
        let value = format!("{ty}::{}({operand})", operation.name);
        if ty.is_float() { self.without_nan(value, ty) } else { value }
    }

    /// The arguments of `clamp`, which are now and then in the wrong order.
    fn bounds(&mut self, ty: Type, depth: u32) -> String {
        let point = if ty.is_float() { ".0" } else { "" };
        choose! { self;
            6 if !ty.is_generic() => format!("{}{point}, {}{point}", self.random.u8(0..5), self.random.u8(5..127)),
            2 => format!("{ty}::MIN, {}", self.expr(ty, depth)),
            1 => format!("{}, {}", self.operand(ty, 0), self.operand(ty, 0)),
        }
    }

    /// Hides which zero `min` or `max` gave, which Rust leaves open.
    pub fn either_zero(&self, value: String, ty: Type) -> String {
        if ty.is_float() && !self.beyond_plain_rust { format!("({value} + {ty}::default())") } else { value }
    }

    /// Hides a NaN's sign and payload, which nobody defines.
    fn without_nan(&mut self, value: String, ty: Type) -> String {
        let name = self.name("f");
        format!("({{ let {name} = {value}; if !{name}.is_nan() {{ {name} }} else {{ {ty}::MIN }} }})")
    }
}

/// The operations that the oldest supported Rust has.
fn stable() -> impl Iterator<Item = &'static Operation> {
    OPERATIONS.iter().filter(|operation| !operation.name.ends_with("_sub_signed"))
}
