//! The methods of the primitives, as the table of operations says.

use super::Flattener;
use super::value::Value;
use crate::lanes::ir::flow::Proof;
use crate::lanes::ir::tree::{Constructor, Method};
use crate::lanes::ir::types::{Anchor, Key, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Nest, Op, Site, Values};
use crate::lanes::operations::{Form, Operation, Vector};
use proc_macro2::Span;
use syn::Result;

impl Flattener<'_> {
    pub(super) fn method(&mut self, method: &Method, site: Site) -> Result<Value> {
        let (operation, owner) = (method.operation, method.owner.as_ref().and_then(|(_, primitive)| *primitive));
        if let Some(ty) = owner.filter(|_| operation.constructs() && operation.result != Form::Own) {
            let is_joined = operation.result == Form::Bytes;
            let bits = if is_joined { self.join_bytes(method, ty)? } else { self.scalar(method.operands[0])? };
            return Ok(Value::Leaf(self.add(Op::Retype, &[bits], ty)));
        }
        // A long chain of calls has no stack to spare for `collect`.
        let mut operands = Vec::new();
        for &operand in &method.operands {
            operands.push(self.operand(operand)?);
        }
        if operation.result == Form::Bytes {
            let is_swapped = operation.name == "to_be_bytes";
            let number = if is_swapped { self.apply(Op::Method("swap_bytes"), &operands) } else { operands[0] };
            return Ok(self.bytes(number, site));
        }
        // `cmp::min` is not the method of that name that a type may have.
        if let Some((syn::Type::Infer(_), _)) = method.owner {
            self.flow.proofs.push(Proof::Ordinal(self.flow.ty(operands[0]), "is_ordinal", method.name.span()));
        }
        self.method_on(method, &operands, site)
    }

    /// `result` gives the type of the result, for one that is the receiver's twin of the other sign.
    pub(super) fn builtin(
        &mut self,
        operation: &'static Operation,
        operands: &[Id],
        result: &mut dyn FnMut(&mut Self) -> Ty,
    ) -> Result<Value> {
        match (operation.name, operands) {
            ("sin_cos", _) => {
                let pair = ["sin", "cos"].map(|name| Value::Leaf(self.apply(Op::Method(name), operands)));
                return Ok(Value::list(Constructor::Tuple, pair));
            }
            ("cmp" | "total_cmp" | "partial_cmp", &[a, b]) => {
                let ty = result(self);
                return Ok(self.order(operation, a, b, ty));
            }
            ("__try_like", &[source, like]) => return Ok(self.try_like(source, like)),
            ("to_digit", _) => {
                let is_digit = self.builtin(Operation::named("is_digit").unwrap_or(operation), operands, result)?;
                let (is_digit, digit) = (self.leaf(is_digit, &"")?, self.unchecked(operation, operands));
                let digit = self.add(Op::Cast, &[digit], Ty::U32);
                return Ok(self.optional(is_digit, Value::Leaf(digit)));
            }
            _ => {}
        }
        let value = self.unchecked(operation.unchecked(), operands);
        if let Some(panics) = self.failing(operation.unchecked(), operands, value).filter(|_| !operation.is_checked()) {
            self.leave_if(panics);
        }
        Ok(Value::Leaf(match operation.result {
            Form::Count => self.add(Op::Cast, &[value], Ty::U32),
            Form::Signed | Form::Unsigned => {
                let ty = result(self);
                self.add(Op::Retype, &[value], ty)
            }
            Form::Checked | Form::CheckedCount => {
                let fails = self.failing(operation, operands, value).unwrap_or_else(|| self.boolean(false));
                let value =
                    if operation.result == Form::Checked { value } else { self.add(Op::Cast, &[value], Ty::U32) };
                let fits = self.apply(Op::Not, &[fails]);
                return Ok(self.optional(fits, Value::Leaf(value)));
            }
            Form::Flagged => {
                let flag = self.failing(operation, operands, value).unwrap_or_else(|| self.boolean(false));
                return Ok(Value::list(Constructor::Tuple, [value, flag].map(Value::Leaf)));
            }
            _ => value,
        }))
    }

    /// `ty` is the type of the result, or of its first leaf.
    fn order(&mut self, operation: &Operation, a: Id, b: Id, ty: Ty) -> Value {
        let test = if operation.name == "total_cmp" { Op::Test("total_lt") } else { Op::Compare(Compare::Lt) };
        let [less, greater] = [[a, b], [b, a]].map(|sides| self.add(test.clone(), &sides, Ty::BOOL));
        let [minus, plus] = [less, greater].map(|holds| self.add(Op::Cast, &[holds], Ty::named("i8").unwrap_or(ty)));
        let whole = if let Anchor::LeafOf(whole) = self.flow.types.anchor(ty) { whole } else { ty };
        let ty = match operation.result {
            Form::Order => whole,
            _ => self.flow.types.part(whole, Key::Optional(1), Span::call_site()),
        };
        let sign = self.binary(Binary::Sub, plus, minus);
        let order = self.add(Op::OfLanes(Nest::Leaf.into()), &[sign], ty);
        // An overload would take a bare `OfLanes` for a number in the end.
        let order = Value::Leaf(self.apply(Op::Same, &[order]));
        if operation.result == Form::Order {
            return order;
        }
        let at_most = self.compare(Compare::Le, a, b);
        let is_ordered = self.binary(Binary::Or, at_most, greater);
        self.optional(is_ordered, order)
    }

    /// An integer as the type of another, if it keeps its value there.
    fn try_like(&mut self, source: Id, like: Id) -> Value {
        let converted = self.add(Op::Cast, &[source], self.flow.ty(like));
        let back = self.add(Op::Cast, &[converted], self.flow.ty(source));
        let [was_negative, is_negative] =
            [source, converted].map(|id| self.add(Op::Test("is_negative"), &[id], Ty::BOOL));
        let (same_bits, same_sign) =
            (self.compare(Compare::Eq, back, source), self.compare(Compare::Eq, was_negative, is_negative));
        let fits = self.binary(Binary::And, same_bits, same_sign);
        self.optional(fits, Value::Leaf(converted))
    }

    /// Whether the operation `fails`, given its unchecked value. `None` if it never does.
    fn failing(&mut self, operation: &Operation, operands: &[Id], value: Id) -> Option<Id> {
        let (test, a, b) = (operation.fails?, operands[0], operands[operands.len() - 1]);
        let (zero, last) = (self.like(0, b), self.flow.as_integer(b));
        let is_float = |id: Id| matches!(self.flow.op(id), Op::Float(..)) || self.flow.types.is_float(self.flow.ty(id));
        Some(match test {
            "by_zero" | "division_panics" if is_float(a) || is_float(b) || last.is_some_and(|b| b != 0 && b != -1) => {
                return None;
            }
            "by_zero" => self.compare(Compare::Eq, b, zero),
            "disordered" if self.flow.as_integer(operands[1]).zip(last).is_some_and(|(low, high)| low <= high) => {
                return None;
            }
            "disordered" => {
                let ordered = self.compare(Compare::Le, operands[1], b);
                self.apply(Op::Not, &[ordered])
            }
            // What is rounded up comes out lower only if it has wrapped.
            "wraps" if operands.len() == 1 => self.compare(Compare::Lt, value, a),
            "wraps" => {
                let (lower, by_zero) = (self.compare(Compare::Lt, value, a), self.compare(Compare::Eq, b, zero));
                self.binary(Binary::Or, lower, by_zero)
            }
            _ => {
                let operands = self.in_own_type(operation, operands);
                self.add(Op::Test(test), &operands, Ty::BOOL)
            }
        })
    }

    /// The operands as the receiver's type, which those of a `Method` or a `Test` must have.
    fn in_own_type(&mut self, operation: &Operation, operands: &[Id]) -> Vec<Id> {
        let (a, ty) = (operands[0], self.flow.ty(operands[0]));
        match (operation.arguments, operands) {
            ([Form::Signed | Form::Unsigned], &[_, other]) => vec![a, self.add(Op::Retype, &[other], ty)],
            // From 64 up, all that matters of a count is whether it is odd.
            ([Form::Count], &[_, count]) => {
                let [one, limit] = [1, 64].map(|value| self.flow.integer(value, Ty::U32));
                let odd = self.binary(Binary::And, count, one);
                let limit = self.binary(Binary::Or, limit, odd);
                let count = self.binary(Binary::Min, count, limit);
                vec![a, self.add(Op::Cast, &[count], ty)]
            }
            _ => operands.to_vec(),
        }
    }

    /// The result as a `bool` or in the receiver's type. It is some value where the operation fails.
    fn unchecked(&mut self, operation: &Operation, operands: &[Id]) -> Id {
        let is_counted = matches!(operation.vector, Vector::Operator | Vector::Counted(_));
        let operands = &if is_counted { operands.to_vec() } else { self.in_own_type(operation, operands) };
        let (name, a, b) = (operation.name, operands[0], operands[operands.len() - 1]);
        let or_own = |other: &'static str| if other.is_empty() { name } else { other };
        match (operation.vector, Binary::named(name)) {
            (Vector::Operator, Some(op)) => self.apply(Op::Binary(op), operands),
            (Vector::Method(other), _) => self.apply(Op::Method(or_own(other)), operands),
            (Vector::Math, _) => self.apply(Op::Method(name), operands),
            (Vector::Counted(other), _) => self.apply(Op::Counted(or_own(other)), operands),
            (Vector::Test(other), _) => self.add(Op::Test(or_own(other)), operands, Ty::BOOL),
            _ if name == "wrapping_neg" => self.apply(Op::Neg, &[a]),
            // Only the type changes.
            _ if operands.len() == 1 => a,
            _ if name.ends_with("signed") => {
                self.binary(if name.contains("add") { Binary::Add } else { Binary::Sub }, a, b)
            }
            _ => self.divide(name, a, b),
        }
    }

    /// These are made of `/` and `%`, which are quicker by a divisor that all lanes share.
    fn divide(&mut self, name: &str, a: Id, b: Id) -> Id {
        let is_remainder = name.contains("rem") || name == "is_multiple_of";
        let first = self.binary(if is_remainder { Binary::Rem } else { Binary::Div }, a, b);
        match name.trim_start_matches("wrapping_") {
            "rem_euclid" => self.apply(Op::Method("euclid_remainders"), &[first, b]),
            "div_euclid" => {
                let remainder = self.binary(Binary::Rem, a, b);
                self.apply(Op::Method("euclid_quotients"), &[first, remainder, b])
            }
            "div_ceil" => self.apply(Op::Method("ceiling_quotients"), &[first, a, b]),
            "next_multiple_of" => self.apply(Op::Method("ceiling_multiples"), &[first, a, b]),
            "saturating_div" => self.apply(Op::Method("saturated_quotients"), &[first, a, b]),
            "is_multiple_of" => self.add(Op::Test("shows_multiple"), &[first, a, b], Ty::BOOL),
            _ => first,
        }
    }

    fn bytes(&mut self, number: Id, site: Site) -> Value {
        let Some(len) = self.flow.types.bytes(self.flow.ty(number)) else {
            let ty = self.type_at(site);
            let byte = self.flow.types.part(ty, Key::Element, self.tree.start(site));
            self.flow.types.unify(byte, Ty::U8);
            return Value::Leaf(self.add(Op::Bytes, &[number], ty));
        };
        Value::list(Constructor::Array, (0..len as u32).map(|k| Value::Leaf(self.add(Op::Byte(k), &[number], Ty::U8))))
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
