//! The methods of the primitives.

use super::value::{Constructor, Value};
use super::{Lowering, refuse, site};
use crate::collections::Collect;
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Op};
use crate::syntax::unwrapped;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall, Ident, RangeLimits, Result};

pub const MATH: [&str; 13] =
    ["exp", "exp2", "ln", "log2", "log10", "powf", "sin", "cos", "sin_cos", "tan", "atan", "atan2", "tanh"];

/// How the scalar form makes a call.
#[derive(Clone, Copy)]
pub enum Scalar {
    /// As written, once the runtime's function of this name has checked the receiver's type.
    Checked(&'static str),
    /// By the runtime's function of the method's name.
    Replaced,
    Math,
}

/// Every method: how the scalar form calls it, how many operands it has with its receiver, and their names.
const METHODS: &[(Scalar, usize, &str)] = &[
    (Scalar::Replaced, 1, "abs"),
    (Scalar::Replaced, 2, "min max pow powi"),
    (Scalar::Math, 1, "exp exp2 ln log2 log10 sin cos sin_cos tan atan tanh"),
    (Scalar::Math, 2, "powf atan2"),
    (Scalar::Checked("number"), 1, "to_le_bytes to_be_bytes to_ne_bytes"),
    (Scalar::Checked("number"), 2, "midpoint rem_euclid"),
    (Scalar::Checked("number"), 3, "clamp"),
    (Scalar::Checked("signed"), 1, "signum"),
    (Scalar::Checked("signed_int"), 1, "unsigned_abs wrapping_abs is_negative is_positive"),
    (Scalar::Checked("float"), 1, "sqrt recip floor ceil trunc round round_ties_even fract to_bits"),
    (Scalar::Checked("float"), 1, "is_nan is_finite is_infinite is_sign_negative is_sign_positive"),
    (Scalar::Checked("float"), 2, "copysign"),
    (Scalar::Checked("float"), 3, "mul_add"),
    (
        Scalar::Checked("int"),
        1,
        "wrapping_neg count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones",
    ),
    (Scalar::Checked("int"), 1, "swap_bytes reverse_bits cast_signed cast_unsigned"),
    (
        Scalar::Checked("int"),
        2,
        "wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem wrapping_shl wrapping_shr",
    ),
    (
        Scalar::Checked("int"),
        2,
        "wrapping_add_signed wrapping_add_unsigned wrapping_sub_signed wrapping_sub_unsigned wrapping_pow",
    ),
    (Scalar::Checked("int"), 2, "wrapping_div_euclid wrapping_rem_euclid div_euclid"),
    (Scalar::Checked("int"), 2, "saturating_add saturating_sub abs_diff rotate_left rotate_right is_multiple_of"),
    (Scalar::Checked("byte"), 1, "is_ascii is_ascii_alphabetic is_ascii_alphanumeric is_ascii_control is_ascii_digit"),
    (Scalar::Checked("byte"), 1, "is_ascii_graphic is_ascii_hexdigit is_ascii_lowercase is_ascii_punctuation"),
    (Scalar::Checked("byte"), 1, "is_ascii_uppercase is_ascii_whitespace to_ascii_lowercase to_ascii_uppercase"),
    (Scalar::Checked("byte"), 2, "eq_ignore_ascii_case"),
];

fn look_up(call: &MethodCall) -> Option<(Scalar, &'static str)> {
    let mut fitting = METHODS.iter().filter(|(_, operands, _)| *operands == call.operands.len());
    fitting.find_map(|(scalar, _, names)| Some((*scalar, names.split(' ').find(|name| call.name == name)?)))
}

/// The operator that a method is another name for.
pub fn as_operator(name: &str) -> Option<Binary> {
    Some(match name {
        "wrapping_add" => Binary::Add,
        "wrapping_sub" => Binary::Sub,
        "wrapping_mul" => Binary::Mul,
        "wrapping_shl" => Binary::Shl,
        "wrapping_shr" => Binary::Shr,
        "min" => Binary::Min,
        "max" => Binary::Max,
        _ => return None,
    })
}

/// `a.name(b)`, or `Type::name(a, b)`.
pub struct MethodCall<'e> {
    pub name: &'e Ident,
    pub operands: Vec<&'e Expr>,
    pub owner: Option<TokenStream>,
}

impl<'e> MethodCall<'e> {
    pub fn of(expr: &'e Expr) -> Option<Self> {
        let call = match expr {
            Expr::MethodCall(call) => {
                return Some(Self {
                    name: &call.method,
                    operands: [&*call.receiver].into_iter().chain(&call.args).collect_vec(),
                    owner: None,
                });
            }
            Expr::Call(call) => call,
            _ => return None,
        };
        let Expr::Path(function) = unwrapped(&call.func) else { return None };
        let segments = function.path.segments.iter().collect_vec();
        let owner = match (&function.qself, &segments[..]) {
            (Some(qself), [_]) => qself.ty.to_token_stream(),
            (None, [ty, _])
                if Ty::named(&ty.ident.to_string()).is_some()
                    || ty.ident.to_string().starts_with(char::is_uppercase) =>
            {
                quote!(#ty)
            }
            _ => return None,
        };
        Some(Self { name: &segments.last()?.ident, operands: call.args.iter().collect_vec(), owner: Some(owner) })
    }
}

impl Lowering<'_> {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall, at: &Expr) -> Result<Value> {
        let leaf = match (call.method.to_string().as_str(), call.args.first(), unwrapped(&call.receiver)) {
            ("push", Some(element), _) => return self.push(&call.receiver, element, at).map(|()| Value::unit()),
            (name @ ("len" | "is_empty"), None, _) => {
                let slice = self.place(&call.receiver)?;
                let (len, zero) = (self.length(slice, &call.receiver)?, self.p.integer(0, Ty::USIZE));
                if name == "len" { len } else { self.p.compare(Compare::Eq, len, zero) }
            }
            ("contains", Some(item), Expr::Range(range)) => {
                let start = range.start.as_deref().map(|start| self.scalar(start)).transpose()?;
                let end = range.end.as_deref().map(|end| self.scalar(end)).transpose()?;
                let (item, yes) = (self.scalar(item)?, self.p.boolean(true));
                let below = if matches!(range.limits, RangeLimits::Closed(_)) { Compare::Le } else { Compare::Lt };
                let from = start.map_or(yes, |start| self.p.compare(Compare::Le, start, item));
                let to = end.map_or(yes, |end| self.p.compare(below, item, end));
                self.p.and(from, to)
            }
            ("into", None, _) => self.convert(&call.receiver, None, at)?,
            _ => return self.primitive_method(&MethodCall::of(at).ok_or_else(|| unknown(&call.method))?, at),
        };
        Ok(Value::Leaf(leaf))
    }

    /// `From` between lane types is lossless, so it is `as`.
    pub(super) fn convert(&mut self, operand: &Expr, ty: Option<Ty>, at: &Expr) -> Result<Id> {
        let (operand, ty) = (self.scalar(operand)?, ty.unwrap_or_else(|| self.p.types.fresh(Anchor::Expr(site(at)))));
        Ok(self.p.cast(operand, ty))
    }

    pub(super) fn mark_method(&mut self, call: &MethodCall, at: &Expr) {
        if let Some((scalar, _)) = look_up(call) {
            self.marks.methods.insert(site(at), scalar);
        }
    }

    pub(super) fn primitive_method(&mut self, call: &MethodCall, at: &Expr) -> Result<Value> {
        let (_, name) = look_up(call).ok_or_else(|| unknown(call.name))?;
        self.mark_method(call, at);
        let operands = call.operands.iter().map(|operand| self.scalar(operand)).try_collect_vec()?;
        self.apply(name, &operands, at)
    }

    pub(super) fn apply(&mut self, name: &'static str, operands: &[Id], at: &Expr) -> Result<Value> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        if let Some(op) = as_operator(name) {
            return Ok(Value::Leaf(self.p.binary(op, a, b)));
        }
        let p = &mut self.p;
        Ok(Value::Leaf(match name {
            "sin_cos" => {
                return Ok(Value::list(
                    Constructor::Tuple,
                    ["sin", "cos"].map(|name| Value::Leaf(p.method(name, &[a]))),
                ));
            }
            "to_le_bytes" | "to_ne_bytes" => return Ok(Value::Bytes(a, site(at))),
            "to_be_bytes" => return Ok(Value::Bytes(p.method("swap_bytes", &[a]), site(at))),
            "wrapping_neg" => p.neg(a),
            "abs" | "wrapping_abs" => p.method("abs", &[a]),
            "pow" | "wrapping_pow" => p.counted("pow", a, b),
            "powi" | "rotate_left" | "rotate_right" => p.counted(name, a, b),
            "is_nan" | "is_finite" | "is_infinite" | "is_sign_negative" => p.test(name, &[a]),
            "is_negative" => p.test("is_sign_negative", &[a]),
            "is_sign_positive" => {
                let negative = p.test("is_sign_negative", &[a]);
                p.not(negative)
            }
            "is_positive" => {
                let zero = p.integer(0, p.ty(a));
                p.compare(Compare::Lt, zero, a)
            }
            "to_bits" | "cast_signed" | "cast_unsigned" | "unsigned_abs" | "abs_diff" => {
                let bits = match name {
                    "unsigned_abs" => p.method("abs", operands),
                    "abs_diff" => p.method(name, operands),
                    _ => a,
                };
                let ty = p.types.fresh(Anchor::Expr(site(at)));
                p.retype(bits, ty)
            }
            "wrapping_add_signed" | "wrapping_add_unsigned" | "wrapping_sub_signed" | "wrapping_sub_unsigned" => {
                let b = p.retype(b, p.ty(a));
                p.binary(if name.contains("add") { Binary::Add } else { Binary::Sub }, a, b)
            }
            "count_ones" | "leading_zeros" | "trailing_zeros" | "count_zeros" | "leading_ones" | "trailing_ones" => {
                let counted = ["count_ones", "leading_zeros", "trailing_zeros"]
                    .into_iter()
                    .find(|counted| counted[..5] == name[..5])
                    .unwrap_or(name);
                let bits = if counted == name { a } else { p.not(a) };
                let count = p.method(counted, &[bits]);
                p.cast(count, Ty::U32)
            }
            "clamp" => {
                self.check_bounds(operands[1], b);
                self.p.method(name, operands)
            }
            _ if name.contains("div") || name.contains("rem") || name == "is_multiple_of" => self.divide(name, a, b),
            _ if name.contains("ascii") => self.ascii(name, a, b),
            _ => p.method(name, operands),
        }))
    }

    /// `clamp` panics unless its bounds are in order.
    fn check_bounds(&mut self, low: Id, high: Id) {
        if self.p.as_integer(low).zip(self.p.as_integer(high)).is_none_or(|(low, high)| low > high) {
            let ordered = self.p.compare(Compare::Le, low, high);
            let disordered = self.p.not(ordered);
            self.leave_if(disordered);
        }
    }

    fn divide(&mut self, name: &str, a: Id, b: Id) -> Id {
        self.p.unify(a, b);
        let zero = self.p.integer(0, self.p.ty(a));
        let op = if name.contains("div") { Binary::Div } else { Binary::Rem };
        let by_zero = self.p.compare(Compare::Eq, b, zero);
        let result = match name {
            "div_euclid" | "rem_euclid" => self.checked(op, a, b),
            "is_multiple_of" => {
                let remainder = self.p.binary(op, a, b);
                let remainder = self.p.select(by_zero, a, remainder);
                return self.p.compare(Compare::Eq, remainder, zero);
            }
            _ => {
                self.leave_if(by_zero);
                self.p.binary(op, a, b)
            }
        };
        if !name.ends_with("euclid") {
            return result;
        }
        let remainder = if op == Binary::Rem { result } else { self.p.binary(Binary::Rem, a, b) };
        let negative = self.p.compare(Compare::Lt, remainder, zero);
        let correction = self.p.method(if op == Binary::Rem { "abs" } else { "signum" }, &[b]);
        let corrected = self.p.binary(if op == Binary::Rem { Binary::Add } else { Binary::Sub }, result, correction);
        self.p.select(negative, corrected, result)
    }

    fn ascii(&mut self, name: &str, byte: Id, other: Id) -> Id {
        let ranges: &[u8] = match name.trim_start_matches("is_ascii") {
            "" => b"\0\x7F",
            "_alphabetic" => b"azAZ",
            "_alphanumeric" => b"azAZ09",
            "_control" => b"\0\x1F\x7F\x7F",
            "_digit" => b"09",
            "_graphic" => b"!~",
            "_hexdigit" => b"afAF09",
            "_lowercase" | "to_ascii_uppercase" => b"az",
            "_punctuation" => b"!/:@[`{~",
            "_uppercase" | "to_ascii_lowercase" => b"AZ",
            "_whitespace" => b"\t\n\x0C\r  ",
            _ => {
                let (a, b) =
                    (self.ascii("to_ascii_lowercase", byte, byte), self.ascii("to_ascii_lowercase", other, other));
                return self.p.compare(Compare::Eq, a, b);
            }
        };
        let p = &mut self.p;
        let mut any = None;
        for range in ranges.chunks(2) {
            let (first, span) = (p.integer(range[0] as i128, Ty::U8), p.integer((range[1] - range[0]) as i128, Ty::U8));
            let distance = p.binary(Binary::Sub, byte, first);
            let inside = p.compare(Compare::Le, distance, span);
            any = Some(any.map_or(inside, |any| p.or(any, inside)));
        }
        let inside = any.unwrap_or(byte);
        if name.starts_with("is") {
            return inside;
        }
        let (case, zero) = (p.integer(32, Ty::U8), p.integer(0, Ty::U8));
        let flip = p.select(inside, case, zero);
        p.binary(Binary::Xor, byte, flip)
    }

    /// `T::from_le_bytes` and its kin, for a `T` of known size.
    pub(super) fn join_bytes(&mut self, ty: Ty, bytes: &Expr, big_endian: bool) -> Result<Id> {
        let len = self.p.types.bytes(ty).unwrap_or(1);
        let (array, unsigned) = (self.eval(bytes)?, Ty::named(&format!("u{}", 8 * len)).unwrap_or(ty));
        let mut bits = None;
        for k in 0..len {
            let byte = self.member(array.clone(), &Constructor::Array, &k.into(), bytes)?;
            let byte = self.leaf(byte, bytes)?;
            self.p.types.unify(self.p.ty(byte), Ty::U8);
            let (byte, shift) = (
                self.p.cast(byte, unsigned),
                self.p.integer(8 * if big_endian { len - 1 - k } else { k } as i128, Ty::U32),
            );
            let placed = self.p.binary(Binary::Shl, byte, shift);
            bits = Some(bits.map_or(placed, |bits| self.p.or(bits, placed)));
        }
        let bits = bits.unwrap_or_else(|| self.p.integer(0, unsigned));
        Ok(self.p.converted(Op::Retype, bits, ty))
    }
}

pub fn unknown(name: &Ident) -> syn::Error {
    let message = format!(
        "a lane loop cannot call `{name}`, which might have side effects; it runs the primitives' numeric methods and \
         free functions marked `#[vkernel(elemental)]`; write one of those, or move the call out of the loop"
    );
    syn::Error::new(name.span(), message)
}

pub fn refuse_call<T>(call: impl ToTokens) -> Result<T> {
    refuse(
        call,
        "a lane loop cannot call this, which might have side effects; call a function marked `#[vkernel(elemental)]`, \
         or move the call out of the loop",
    )
}
