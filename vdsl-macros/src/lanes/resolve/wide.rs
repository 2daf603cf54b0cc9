//! Products in `u128` and `i128`, for their high half. Lanes hold such a value as a pair of `u64`s, low half first, which
//! must end in a cast to a narrower integer or in a `let`.

use super::Resolver;
use super::library::Operand;
use crate::lanes::ir::Site;
use crate::lanes::ir::tree::{Binding, Kind};
use crate::syntax::{primitive_name, refuse, unwrapped};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lit, Pat, Result, Type, parse_quote_spanned};

/// Whether it is `i128`, if it is that or `u128`.
fn is_signed(name: &str) -> Option<bool> {
    ["u128", "i128"].contains(&name).then(|| name == "i128")
}

impl Resolver<'_> {
    /// Whether an expression is signed, if it shows that it has 128 bits.
    fn wide_sign(&self, mut expr: &Expr) -> Option<bool> {
        loop {
            expr = match unwrapped(expr) {
                Expr::Cast(cast) => return is_signed(&primitive_name(&cast.ty)?),
                Expr::Call(call) if call.args.len() == 1 => {
                    return is_signed(call.func.to_token_stream().to_string().strip_suffix(" :: from")?);
                }
                Expr::Path(path) => {
                    let binding = self.look_up(path.path.get_ident()?)?;
                    return self.wide.iter().find(|known| known.0 == binding).map(|known| known.1);
                }
                Expr::Binary(binary) if model_of(&binary.op, false).is_some() => {
                    let is_literal =
                        matches!(unwrapped(&binary.left), Expr::Lit(_)) && !matches!(binary.op, BinOp::Shr(_));
                    if is_literal { &binary.right } else { &binary.left }
                }
                Expr::MethodCall(call) if call.method == "wrapping_mul" && call.args.len() == 1 => &call.receiver,
                _ => return None,
            };
        }
    }

    /// `None` unless the expression is the cast of a wide value.
    pub(super) fn narrowed(&mut self, expr: &mut Expr) -> Result<Option<Kind>> {
        let is_cast = matches!(expr, Expr::Cast(_));
        if (is_cast || matches!(expr, Expr::Path(_) | Expr::Call(_))) && self.wide_sign(expr).is_some() {
            let message = "lanes have at most 64 bits; they can take the halves of a wider product, as in \
                           `((a as u128 * b as u128) >> 64) as u64`";
            return refuse(expr, message);
        }
        let Expr::Cast(cast) = expr else { return Ok(None) };
        let name = primitive_name(&cast.ty).filter(|name| name.starts_with(['u', 'i']));
        let Some((signed, name)) = self.wide_sign(&cast.expr).zip(name) else { return Ok(None) };
        self.primitive(&cast.ty);
        let halves = self.halves(&mut cast.expr, signed)?;
        self.model(&format!("a.0 as {name}"), vec![Operand::Value(halves)], cast.ty.span()).map(Some)
    }

    /// The value of a `let`, whose pattern is resolved next.
    pub(super) fn initialiser(&mut self, pattern: &Pat, value: &mut Expr) -> Result<Site> {
        let bare = if let Pat::Type(typed) = pattern { &typed.pat } else { pattern };
        match (bare, self.wide_sign(value)) {
            (Pat::Ident(name), Some(signed)) if name.by_ref.is_none() => {
                let halves = self.halves(value, signed)?;
                self.wide.push((Binding(self.bindings), signed));
                Ok(halves)
            }
            _ => self.expr(value),
        }
    }

    fn halves(&mut self, expr: &mut Expr, signed: bool) -> Result<Site> {
        self.node(expr, &mut |r, expr| {
            let span = expr.span();
            let (model, operands) = match expr {
                Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                    return r.halves(expr, signed).map(Kind::Paren);
                }
                Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => {
                    let value = literal.base10_parse::<u128>()?;
                    (format!("({}u64, {}u64)", value as u64, value >> 64), Vec::new())
                }
                _ if r.wide_sign(expr).is_none() => return refuse(expr, "cast this from an integer of up to 64 bits"),
                Expr::Path(path) => return Ok(r.path(path)),
                Expr::Cast(cast) => r.widened(&mut cast.expr, (*cast.ty).clone())?,
                Expr::Call(call) => {
                    let name = quote::format_ident!("{}128", if signed { "i" } else { "u" }, span = span);
                    r.widened(&mut call.args[0], parse_quote_spanned!(span=> #name))?
                }
                Expr::MethodCall(call) => {
                    (PRODUCT.into(), vec![r.halves(&mut call.receiver, signed)?, r.halves(&mut call.args[0], signed)?])
                }
                Expr::Binary(binary) => {
                    let (left, is_shift) = (r.halves(&mut binary.left, signed)?, matches!(binary.op, BinOp::Shr(_)));
                    let right = if is_shift { r.expr(&mut binary.right) } else { r.halves(&mut binary.right, signed) };
                    (model_of(&binary.op, signed).unwrap_or_default(), vec![left, right?])
                }
                _ => return Ok(Kind::Syntax),
            };
            r.model(&model, operands.into_iter().map(Operand::Value).collect(), span)
        })
    }

    fn widened(&mut self, operand: &mut Expr, ty: Type) -> Result<(String, Vec<Site>)> {
        self.proofs.push(
            quote::quote_spanned!(ty.span()=> let _: __vdsl::Type<::core::primitive::#ty> = __vdsl::Type::<#ty>::NEW;),
        );
        if let Some(signed) = self.wide_sign(operand).or(matches!(unwrapped(operand), Expr::Lit(_)).then_some(false)) {
            return Ok(("a".into(), vec![self.halves(operand, signed)?]));
        }
        let (span, site) = (operand.span(), self.expr(operand)?);
        *operand = parse_quote_spanned!(span=> __vdsl::numeric::integer(#operand));
        Ok(("(a as u64, a.__sign_fill() as u64)".into(), vec![site]))
    }
}

const PRODUCT: &str = "(a.0 * b.0, a.0.__mul_high(b.0) + a.0 * b.1 + a.1 * b.0)";

fn model_of(op: &BinOp, signed: bool) -> Option<String> {
    Some(match op {
        BinOp::Mul(_) => PRODUCT.into(),
        BinOp::Add(_) => "{ let low = a.0 + b.0; (low, a.1 + b.1 + (low < a.0) as u64) }".into(),
        BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_) => {
            "(a.0 ? b.0, a.1 ? b.1)".replace('?', &op.to_token_stream().to_string())
        }
        BinOp::Shr(_) => format!(
            "{{ let (n, high) = (b as u32, a.1 as {}64); let moved = (high >> n) as u64; \
             if n & 64 == 0 {{ (a.0 >> n | a.1 << 1u32 << !n, moved) }} else {{ (moved, high.__sign_fill() as u64) }} }}",
            if signed { "i" } else { "u" }
        ),
        _ => return None,
    })
}
