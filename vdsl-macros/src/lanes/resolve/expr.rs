//! Expressions. Only what is listed here is accepted.

use super::Resolver;
use super::desugar::{macro_name, proof, seems_standard};
use crate::lanes::costs::MAX_APART;
use crate::lanes::ir::place::{Root, RootKind};
use crate::lanes::ir::tree::{Bounds, Constructor, Kind, Literal, Term};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Site};
use crate::syntax::{integer_literal, lanes_call, primitive_name, refuse, unwrapped};
use quote::ToTokens;
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCast, ExprRange, ExprStruct, Lit, RangeLimits, Result, Stmt, Type, UnOp};

/// The operator, and whether it is the assigning form.
fn operator(op: &BinOp) -> Option<(Binary, bool)> {
    macro_rules! table {
        ($($plain:ident $assigning:ident $ir:ident),*) => {
            match op {
                $(BinOp::$plain(_) => Some((Binary::$ir, false)), BinOp::$assigning(_) => Some((Binary::$ir, true)),)*
                _ => None,
            }
        };
    }
    table!(
        Add AddAssign Add, Sub SubAssign Sub, Mul MulAssign Mul, Div DivAssign Div, Rem RemAssign Rem,
        BitAnd BitAndAssign And, BitOr BitOrAssign Or, BitXor BitXorAssign Xor, Shl ShlAssign Shl, Shr ShrAssign Shr
    )
}

impl Resolver<'_> {
    /// What can make a long chain comes first, because `other_kind` has a large frame.
    pub(super) fn kind(&mut self, expr: &mut Expr) -> Result<Kind> {
        if !matches!(expr, Expr::Paren(_) | Expr::Group(_)) && self.is_exit(expr) {
            return Ok(Kind::Exit { statements: false, resumes: false });
        }
        if let Some(kind) = self.library(expr)? {
            return Ok(kind);
        }
        match expr {
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::MethodCall(call) => self.method_call(call),
            _ => self.other_kind(expr),
        }
    }

    fn other_kind(&mut self, expr: &mut Expr) -> Result<Kind> {
        if let Some(literal) = literal(expr)? {
            return Ok(literal);
        }
        Ok(match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                Kind::Paren(self.expr(expr)?)
            }
            Expr::Path(path) => self.path(path),
            Expr::Field(field) => Kind::Field(self.expr(&mut field.base)?, field.member.clone()),
            Expr::Index(index) if matches!(*index.index, Expr::Array(_) | Expr::Tuple(_)) => {
                let message = "a lane loop indexes only slices, with one number; before the loop, borrow the slice of a row \
                               or of the whole, as `as_slice()` does for an `ndarray` array";
                return refuse(&index.index, message);
            }
            Expr::Index(index) => {
                let base = self.expr(&mut index.expr)?;
                match self.range(&mut index.index)? {
                    Some(bounds) => Kind::Slice(base, bounds),
                    None => Kind::Index(base, self.expr(&mut index.index)?),
                }
            }
            Expr::Unary(unary) => match (unary.op, self.expr(&mut unary.expr)?) {
                (UnOp::Deref(_), operand) => Kind::Deref(operand),
                (UnOp::Not(_), operand) => Kind::Not(operand),
                (minus, operand) => Kind::Neg(operand, minus.span()),
            },
            Expr::Reference(reference) => {
                let target = self.expr(&mut reference.expr)?;
                reference.mutability.inspect(|_| self.note_assigned(target));
                Kind::Borrow(target)
            }
            Expr::Assign(assign) => {
                let (target, value) = (self.expr(&mut assign.left)?, self.expr(&mut assign.right)?);
                self.note_assigned(target);
                match self.terms(target, value) {
                    Some(terms) => Kind::Update { target, terms, span: assign.eq_token.span, compound: false },
                    None => Kind::Assign(target, value),
                }
            }
            Expr::Infer(_) => Kind::Discard,
            Expr::Array(array) if array.elems.len() <= MAX_APART => self.list(Constructor::Array, &mut array.elems)?,
            Expr::Tuple(tuple) => self.list(Constructor::Tuple, &mut tuple.elems)?,
            Expr::Repeat(repeat) => {
                let len = integer_literal(&repeat.len).and_then(|len| usize::try_from(len).ok());
                Kind::Repeat(self.expr(&mut repeat.expr)?, len)
            }
            Expr::Struct(literal) => self.struct_literal(literal)?,
            Expr::Call(call) => self.call(call)?,
            Expr::ForLoop(inner) if lanes_call(&inner.expr).is_some() => {
                let message =
                    "a lane loop cannot be inside another, or in an elemental function; remove this `lanes(..)`";
                return refuse(&inner.expr, message);
            }
            Expr::Const(_) => Kind::Constant(None),
            Expr::Macro(call) if macro_name(&call.mac) == "cfg" && seems_standard(&call.mac) => {
                self.proofs.extend(proof(&call.mac));
                Kind::Constant(Some(Ty::BOOL))
            }
            _ => return self.control(expr)?.map_or_else(|| refuse(&*expr, unsupported(expr)), Ok),
        })
    }

    pub(super) fn list(
        &mut self,
        constructor: Constructor,
        items: &mut syn::punctuated::Punctuated<Expr, syn::Token![,]>,
    ) -> Result<Kind> {
        let items = items.iter_mut().enumerate().map(|(k, item)| Ok((k.into(), self.expr(item)?)));
        Ok(Kind::Group(constructor, items.collect::<Result<_>>()?, None))
    }

    fn struct_literal(&mut self, literal: &mut ExprStruct) -> Result<Kind> {
        let mut fields = Vec::new();
        for field in &mut literal.fields {
            let value =
                if field.colon_token.is_some() { self.expr(&mut field.expr) } else { self.detached(&field.expr) };
            fields.push((field.member.clone(), value?));
        }
        let rest = literal.rest.as_deref_mut().map(|rest| self.expr(rest)).transpose()?;
        Ok(Kind::Group(Constructor::Named(literal.path.clone(), None), fields, rest))
    }

    /// The bounds, if this is a range.
    pub(super) fn range(&mut self, expr: &mut Expr) -> Result<Option<Bounds<Site>>> {
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => self.range(expr),
            Expr::Range(range) => self.bounds(range).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn bounds(&mut self, range: &mut ExprRange) -> Result<Bounds<Site>> {
        let mut bound = |bound: &mut Option<Box<Expr>>| bound.as_deref_mut().map(|bound| self.expr(bound)).transpose();
        let inclusive = matches!(range.limits, RangeLimits::Closed(_));
        Ok(Bounds { start: bound(&mut range.start)?, end: bound(&mut range.end)?, inclusive })
    }

    fn binary(&mut self, binary: &mut ExprBinary) -> Result<Kind> {
        let conditional = matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) as usize;
        let left = self.expr(&mut binary.left)?;
        self.depth += conditional;
        let (right, span) = (self.expr(&mut binary.right)?, binary.op.span());
        self.depth -= conditional;
        Ok(match (operator(&binary.op), binary.op) {
            (Some((op, false)), _) => Kind::Binary(op, left, right, span),
            (Some((op, true)), _) => {
                self.note_assigned(left);
                let terms = vec![Term { op, operands: vec![right], swapped: false, site: None }];
                Kind::Update { target: left, terms, span, compound: true }
            }
            (_, BinOp::And(_)) => Kind::And(left, right),
            (_, BinOp::Or(_)) => Kind::Or(left, right),
            (_, BinOp::Eq(_)) => Kind::Compare(Compare::Eq, left, right, false),
            (_, BinOp::Ne(_)) => Kind::Compare(Compare::Ne, left, right, false),
            (_, op @ (BinOp::Lt(_) | BinOp::Gt(_))) => {
                Kind::Compare(Compare::Lt, left, right, matches!(op, BinOp::Gt(_)))
            }
            (_, op) => Kind::Compare(Compare::Le, left, right, matches!(op, BinOp::Ge(_))),
        })
    }

    fn cast(&mut self, cast: &mut ExprCast) -> Result<Kind> {
        let primitive = self.primitive(&cast.ty);
        // A cast tells a literal its type, which nothing that is put around the literal may disturb.
        if is_literal(&cast.expr) {
            return Ok(Kind::Constant(primitive));
        }
        cast_last_literal(&mut cast.expr, &cast.ty, false);
        Ok(Kind::Cast(self.expr(&mut cast.expr)?, (*cast.ty).clone()))
    }

    /// The primitive that a type is named as, which rustc is asked to confirm.
    pub(super) fn primitive(&mut self, ty: &Type) -> Option<Ty> {
        let name = primitive_name(ty)?;
        let (primitive, standard) = (Ty::named(&name)?, quote::format_ident!("{name}"));
        let proof = quote::quote!(let _: __vdsl::Type<::core::primitive::#standard> =);
        let proof = quote::quote_spanned!(ty.span()=> #proof __vdsl::Type::<#ty>::NEW;);
        if !self.proofs.iter().any(|known| known.to_string() == proof.to_string()) {
            self.proofs.push(proof);
        }
        Some(primitive)
    }
}

/// In `{ 0.1 } as f32`, gives the literal a cast of its own. Past an operator or a label (`is_far`), that must not
/// convert it: Rust gives it the type only if it can have it.
fn cast_last_literal(expr: &mut Expr, ty: &Type, is_far: bool) {
    match expr {
        Expr::Lit(literal) if is_far => {
            let letters = match &literal.lit {
                Lit::Int(int) if int.suffix().is_empty() => "iu",
                Lit::Float(float) if float.suffix().is_empty() => "f",
                _ => "",
            };
            if primitive_name(ty).is_some_and(|name| letters.contains(&name[..1])) {
                *expr = syn::parse_quote!((#expr as #ty));
            }
        }
        _ if is_literal(expr) && !is_far => *expr = syn::parse_quote!((#expr as #ty)),
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            cast_last_literal(expr, ty, is_far)
        }
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => cast_last_literal(&mut unary.expr, ty, true),
        Expr::Block(block) => {
            if let Some(Stmt::Expr(last, None)) = block.block.stmts.last_mut() {
                cast_last_literal(last, ty, is_far || block.label.is_some());
            }
        }
        _ => {}
    }
}

pub fn is_literal(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        other => matches!(other, Expr::Lit(_) | Expr::Const(_)),
    }
}

/// A literal, negated or not.
fn literal(expr: &Expr) -> Result<Option<Kind>> {
    let (literal, sign) = match expr {
        Expr::Lit(literal) => (&literal.lit, 1),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match unwrapped(&unary.expr) {
            Expr::Lit(literal) => (&literal.lit, -1),
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    let float = |digits: &str| {
        let (single, double) = (digits.parse::<f32>().unwrap_or_default(), digits.parse::<f64>().unwrap_or_default());
        Literal::Float((single * sign as f32).to_bits(), (double * sign as f64).to_bits())
    };
    let (value, suffix) = match literal {
        Lit::Int(int) if int.suffix().starts_with('f') => (float(int.base10_digits()), int.suffix()),
        Lit::Int(int) => (Literal::Integer(int.base10_parse::<i128>()? * sign), int.suffix()),
        Lit::Float(number) => (float(number.base10_digits()), number.suffix()),
        Lit::Bool(truth) => (Literal::Integer(truth.value as i128), "bool"),
        Lit::Byte(byte) => (Literal::Integer(byte.value() as i128), "u8"),
        Lit::Char(character) => (Literal::Char(character.value()), ""),
        Lit::ByteStr(_) => {
            let tokens = literal.to_token_stream();
            let root = Root { name: tokens.to_string(), tokens, kind: RootKind::Variable, written_type: None };
            return Ok(Some(Kind::Outer(Rc::new(root))));
        }
        _ => {
            let message = "a lane loop has numbers and characters, and no strings; write bytes, as in `b\"abc\"`";
            return refuse(expr, message);
        }
    };
    match Ty::named(suffix) {
        None if !suffix.is_empty() => {
            refuse(expr, format!("`{suffix}` is not a lane type; lanes have at most 64 bits"))
        }
        ty => Ok(Some(Kind::Literal(value, ty))),
    }
}

fn unsupported(expr: &Expr) -> String {
    match expr {
        Expr::Array(_) => format!("a lane loop lists at most {MAX_APART} elements; declare a table before the loop"),
        Expr::Closure(_) => "a lane loop cannot make a closure; write a `#[vkernel(elemental)]` function".into(),
        Expr::Unsafe(_) => {
            "a lane loop cannot hold an `unsafe` block; index with `[]`, whose checks cost little here".into()
        }
        Expr::Range(_) => {
            "a lane loop has ranges only in `for`, in `[..]` and before `.contains(..)`; compare with the bounds".into()
        }
        Expr::Try(_) => "in a lane loop `?` can only end a conditional block, as in `if bad { Err(e)?; }`".into(),
        Expr::Macro(call) => format!(
            "a lane loop cannot see into `{}!`, which might have side effects; move it out of the loop, or into a \
             block that leaves the loop",
            macro_name(&call.mac)
        ),
        _ => "a lane loop cannot run this kind of expression; move it out of the loop".into(),
    }
}
