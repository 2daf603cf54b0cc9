//! The methods of the primitives, as the table of operations says.

use super::Flattener;
use super::value::Value;
use crate::lanes::ir::tree::{Constructor, Method};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Op, Site, Values};
use crate::lanes::operations::{Receiver, Vector};
use crate::syntax::refuse;
use syn::Result;

impl Flattener<'_> {
    pub(super) fn method(&mut self, method: &Method, site: Site) -> Result<Value> {
        let (name, owner) = (method.operation.name, method.owner.as_ref().and_then(|(_, primitive)| *primitive));
        if let Some(ty) = owner.filter(|_| method.operation.constructs()) {
            let bits =
                if name == "from_bits" { self.scalar(method.operands[0])? } else { self.join_bytes(method, ty)? };
            return Ok(Value::Leaf(self.add(Op::Retype, &[bits], ty)));
        }
        // A long chain of calls has no stack to spare for `collect`.
        let mut operands = Vec::new();
        for &operand in &method.operands {
            operands.push(self.scalar(operand)?);
        }
        if method.operation.receiver == Receiver::Byte {
            operands.iter().for_each(|&byte| self.expect(byte, Ty::U8));
        }
        let or_own = |other: &'static str| if other.is_empty() { name } else { other };
        Ok(Value::Leaf(match (method.operation.vector, Binary::named(name)) {
            (Vector::Operator, Some(op)) => self.apply(Op::Binary(op), &operands),
            (Vector::Method(other), _) => self.apply(Op::Method(or_own(other)), &operands),
            (Vector::Math, _) => self.apply(Op::Method(name), &operands),
            (Vector::Counted(other), _) => self.apply(Op::Counted(or_own(other)), &operands),
            (Vector::Test(other), _) => self.add(Op::Test(or_own(other)), &operands, Ty::BOOL),
            _ => return self.composed(name, &operands, site),
        }))
    }

    fn composed(&mut self, name: &'static str, operands: &[Id], site: Site) -> Result<Value> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        Ok(Value::Leaf(match name {
            "sin_cos" => {
                return Ok(Value::list(
                    Constructor::Tuple,
                    ["sin", "cos"].map(|name| Value::Leaf(self.apply(Op::Method(name), &[a]))),
                ));
            }
            "to_le_bytes" | "to_ne_bytes" => return Ok(self.bytes(a, site)),
            "to_be_bytes" => {
                let swapped = self.apply(Op::Method("swap_bytes"), &[a]);
                return Ok(self.bytes(swapped, site));
            }
            "wrapping_neg" => self.apply(Op::Neg, &[a]),
            "is_sign_positive" => {
                let negative = self.add(Op::Test("is_sign_negative"), &[a], Ty::BOOL);
                self.apply(Op::Not, &[negative])
            }
            "is_positive" => {
                let zero = self.like(0, a);
                self.compare(Compare::Lt, zero, a)
            }
            "to_bits" | "cast_signed" | "cast_unsigned" | "unsigned_abs" | "abs_diff" => {
                let bits = match name {
                    "unsigned_abs" => self.apply(Op::Method("abs"), operands),
                    "abs_diff" => self.apply(Op::Method(name), operands),
                    _ => a,
                };
                let ty = self.type_at(site);
                self.add(Op::Retype, &[bits], ty)
            }
            "wrapping_add_signed" | "wrapping_add_unsigned" | "wrapping_sub_signed" | "wrapping_sub_unsigned" => {
                let b = self.add(Op::Retype, &[b], self.flow.ty(a));
                self.binary(if name.contains("add") { Binary::Add } else { Binary::Sub }, a, b)
            }
            "count_ones" | "leading_zeros" | "trailing_zeros" => self.count_bits(name, a),
            "count_zeros" | "leading_ones" | "trailing_ones" => {
                let (opposites, bits) = (["count_ones", "leading_zeros", "trailing_zeros"], self.apply(Op::Not, &[a]));
                self.count_bits(opposites.into_iter().find(|opposite| opposite[..5] == name[..5]).unwrap_or(name), bits)
            }
            // It panics unless its bounds are in order.
            "clamp" => {
                if self.flow.as_integer(operands[1]).zip(self.flow.as_integer(b)).is_none_or(|(low, high)| low > high) {
                    let ordered = self.compare(Compare::Le, operands[1], b);
                    let disordered = self.apply(Op::Not, &[ordered]);
                    self.leave_if(disordered);
                }
                self.apply(Op::Method(name), operands)
            }
            _ if name.contains("div") || name.contains("rem") || name == "is_multiple_of" => self.divide(name, a, b),
            _ => return refuse(self.at(site), format!("bug in vdsl: `{name}` has no vector form")),
        }))
    }

    fn count_bits(&mut self, name: &'static str, bits: Id) -> Id {
        let count = self.apply(Op::Method(name), &[bits]);
        self.add(Op::Cast, &[count], Ty::U32)
    }

    fn bytes(&mut self, number: Id, site: Site) -> Value {
        let Some(len) = self.flow.types.bytes(self.flow.ty(number)) else {
            let ty = self.type_at(site);
            let byte = self.flow.types.part(ty, None, self.tree.start(site));
            self.flow.types.unify(byte, Ty::U8);
            return Value::Leaf(self.add(Op::Bytes, &[number], ty));
        };
        Value::list(Constructor::Array, (0..len as u32).map(|k| Value::Leaf(self.add(Op::Byte(k), &[number], Ty::U8))))
    }

    fn divide(&mut self, name: &str, a: Id, b: Id) -> Id {
        let (zero, op) = (self.like(0, a), if name.contains("div") { Binary::Div } else { Binary::Rem });
        let by_zero = self.compare(Compare::Eq, b, zero);
        let result = match name {
            "div_euclid" | "rem_euclid" => self.checked(op, a, b),
            "is_multiple_of" => {
                let remainder = self.binary(op, a, b);
                let remainder = self.select(by_zero, a, remainder);
                return self.compare(Compare::Eq, remainder, zero);
            }
            _ => {
                self.leave_if(by_zero);
                self.binary(op, a, b)
            }
        };
        if !name.ends_with("euclid") {
            return result;
        }
        let remainder = if op == Binary::Rem { result } else { self.binary(Binary::Rem, a, b) };
        let negative = self.compare(Compare::Lt, remainder, zero);
        let correction = self.apply(Op::Method(if op == Binary::Rem { "abs" } else { "signum" }), &[b]);
        let corrected = self.binary(if op == Binary::Rem { Binary::Add } else { Binary::Sub }, result, correction);
        self.select(negative, corrected, result)
    }

    /// The bits of `T::from_le_bytes` and its kin.
    fn join_bytes(&mut self, method: &Method, ty: Ty) -> Result<Id> {
        let (array, at) = (self.eval(method.operands[0])?, &self.at(method.operands[0]));
        let len = self.flow.types.bytes(ty);
        let unsigned = len.and_then(|len| Ty::named(&format!("u{}", 8 * len))).unwrap_or(Ty::USIZE);
        let mut bits = self.flow.integer(0, unsigned);
        for k in 0..len.unwrap_or(size_of::<u64>()) {
            let (index, shift) = (self.size(k as u64), self.flow.integer(8 * k as i128, Ty::U32));
            let placed = &mut |f: &mut Self| {
                let byte = if len.is_some() {
                    f.member(array.clone(), &Constructor::Array, &k.into(), at)
                } else {
                    f.index(array.clone(), index, at)
                };
                let byte = byte.and_then(|byte| f.leaf(byte, at))?;
                f.expect(byte, Ty::U8);
                let byte = f.add(Op::Cast, &[byte], unsigned);
                Ok(Value::Leaf(f.binary(Binary::Shl, byte, shift)))
            };
            // A `usize` may have fewer bytes.
            let placed = if len.is_some() || k < size_of::<u32>() {
                placed(self)?
            } else {
                let (wide, zero) = (
                    self.input(
                        crate::lanes::ir::Input::Code(quote::quote!(::core::primitive::usize::BITS > 32)),
                        Ty::BOOL,
                    ),
                    self.size(0),
                );
                self.branch(wide, placed, &mut |_| Ok(Value::Leaf(zero)), at)?
            };
            let placed = self.leaf(placed, at)?;
            bits = if k == 0 { placed } else { self.binary(Binary::Or, bits, placed) };
        }
        Ok(if method.operation.name == "from_be_bytes" { self.apply(Op::Method("swap_bytes"), &[bits]) } else { bits })
    }
}
