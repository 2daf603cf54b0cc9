//! The models of `?`, and of the methods of `Option`, `Result` and `bool`.
//!
//! `Present` is `Some` or `Ok`, and `Absent` is `None` or `Err`, so one model serves both types.

use super::Resolver;
use super::closures::{Failure, variant_name};
use super::library::Operand;
use crate::lanes::chains::quiet;
use crate::lanes::emit::never_run;
use crate::lanes::ir::Site;
use crate::lanes::ir::tree::Kind;
use crate::syntax::{is_capitalised, unwrapped};
use crate::walk::{Node, Walk};
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, Result, parse_quote};

/// Each method's names, its arguments, and the arms of a `match` on its receiver. An argument is a value (`v`), the
/// message of a panic (`m`), or a function with so many parameters.
const METHODS: &[(&str, &str, &str)] = &[
    ("is_some is_ok", "", "Present(_) => true, _ => false"),
    ("is_none is_err", "", "Present(_) => false, _ => true"),
    ("is_some_and is_ok_and", "1", "Present(v) => b(v), _ => false"),
    ("is_none_or", "1", "Present(v) => b(v), _ => true"),
    ("is_err_and", "1", "Err(e) => b(e), _ => false"),
    ("unwrap", "", UNWRAP),
    ("expect", "m", UNWRAP),
    ("unwrap_err", "", "Err(e) => e, _ => panic!()"),
    ("expect_err", "m", "Err(e) => e, _ => panic!()"),
    ("unwrap_or", "v", "Present(v) => v, _ => b"),
    ("unwrap_or_else", "0", "Some(v) => v, _ => b()"),
    ("unwrap_or_else", "1", "Ok(v) => v, Err(e) => b(e)"),
    ("map", "1", "Present(v) => Present(b(v)), Absent(e) => Absent(e)"),
    ("map_or", "v1", "Present(v) => c(v), _ => b"),
    ("map_or_else", "01", "Some(v) => c(v), _ => b()"),
    ("map_or_else", "11", "Ok(v) => c(v), Err(e) => b(e)"),
    ("map_err", "1", "Ok(v) => Ok(v), Err(e) => Err(b(e))"),
    ("and", "v", "Present(_) => b, Absent(e) => Absent(e)"),
    ("and_then", "1", "Present(v) => b(v), Absent(e) => Absent(e)"),
    ("or", "v", "Present(v) => Present(v), _ => b"),
    ("or_else", "0", "Some(v) => Some(v), _ => b()"),
    ("or_else", "1", "Ok(v) => Ok(v), Err(e) => b(e)"),
    ("xor", "v", "Some(v) => match b { Some(_) => None, _ => Some(v) }, _ => b"),
    ("filter", "1", "Some(v) if b(&v) => Some(v), _ => None"),
    ("zip", "v", "Some(v) => match b { Some(w) => Some((v, w)), _ => None }, _ => None"),
    ("flatten", "", "Present(v) => v, Absent(e) => Absent(e)"),
    ("ok", "", "Ok(v) => Some(v), _ => None"),
    ("err", "", "Err(e) => Some(e), _ => None"),
    ("ok_or", "v", "Some(v) => Ok(v), _ => Err(b)"),
    ("ok_or_else", "0", "Some(v) => Ok(v), _ => Err(b())"),
    ("copied cloned", "", "Present(v) => Present(__vdsl::chains::element(v)), Absent(e) => Absent(e)"),
    ("as_ref", "", "Present(v) => Present(&v), Absent(e) => Absent(&e)"),
    ("then", "0", "true => Some(b()), _ => None"),
    ("then_some", "v", "true => Some(b), _ => None"),
];

const UNWRAP: &str = "Present(v) => v, _ => panic!()";

/// Those that take `&self`.
const BORROWING: [&str; 5] = ["is_some", "is_none", "is_ok", "is_err", "as_ref"];

fn is_place(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: inner, .. }) => is_place(inner),
        other => matches!(other, Expr::Path(path) if path.path.get_ident().is_some_and(|name| !is_capitalised(name))),
    }
}

impl Resolver<'_> {
    /// With `is_tried`, the iteration is left to the scalar form if the result is a failure, so lanes need not make that.
    pub(super) fn option_method(&mut self, expr: &mut Expr, is_tried: bool) -> Result<Option<Kind>> {
        let Expr::MethodCall(call) = expr else { return Ok(None) };
        // A marked method cannot take a closure.
        let is_ours =
            call.method == "then_some" || call.args.iter().any(|argument| matches!(argument, Expr::Closure(_)));
        if !is_ours && self.evidence(&call.receiver).is_users() {
            return Ok(None);
        }
        if call.method == "unwrap_or_default" && call.args.is_empty() {
            call.args.push(parse_quote!(__vdsl::chains::identity::<__vdsl::fold::Or, _>()));
            call.method = Ident::new("unwrap_or", call.method.span());
        }
        let (name, span) = (call.method.to_string(), call.method.span());
        let fits = |(kind, argument): (char, &Expr)| match (kind.to_digit(10), unwrapped(argument)) {
            (Some(count), Expr::Closure(closure)) => closure.inputs.len() == count as usize,
            // `Ordering` has a `then` that takes a value.
            (Some(_), other) => name != "then" || self.closure_named(other).is_some(),
            (None, _) => true,
        };
        let Some(&(_, kinds, arms)) = METHODS.iter().find(|(names, kinds, _)| {
            names.split(' ').any(|own| own == name)
                && kinds.len() == call.args.len()
                && kinds.chars().zip(&call.args).all(fits)
        }) else {
            return Ok(None);
        };
        let (skips_failure, mut operands) =
            (is_tried && ["ok_or", "ok_or_else", "map_err"].contains(&&*name), Vec::new());
        let Site(call) = self.node(expr, &mut |r, expr| {
            operands = r.operands(expr, kinds, skips_failure)?;
            Ok(Kind::Syntax)
        })?;
        let model = match &*name {
            _ if skips_failure => "a".into(),
            "map" => format!(
                "__vdsl::chains::each(a, |x| b(x), match a {{ {arms} }}, {{ \
                     let mut t = __vdsl::chains::repeated_as(b(a[0usize]), {call}); \
                     for k in 0usize..t.len() {{ if k != 0usize {{ t[k] = b(a[k]); }} }} \
                     t \
                 }})"
            ),
            _ => format!("match a {{ {arms} }}"),
        };
        self.model(&model, operands, span).map(Some)
    }

    /// Resolves a method's receiver and those of its arguments that lanes need.
    fn operands(&mut self, expr: &mut Expr, kinds: &str, skips_failure: bool) -> Result<Vec<Operand>> {
        let Expr::MethodCall(call) = expr else { return Ok(Vec::new()) };
        let written = is_place(&call.receiver).then(|| call.receiver.clone());
        if written.is_none() {
            // It becomes an argument, and rustc would warn of parentheses.
            *call.receiver = unwrapped(&call.receiver).clone();
        }
        let mut operands = vec![Operand::Value(self.expr(&mut call.receiver)?)];
        for (kind, argument) in kinds.chars().zip(&mut call.args) {
            let is_unused = (kind == 'm' || skips_failure) && self.is_inert(argument);
            match (kind.to_digit(10), &mut *argument) {
                (Some(_), Expr::Closure(closure)) if skips_failure => {
                    self.node(&mut closure.body, &mut |_, _| Ok(Kind::Exit { statements: false, resumes: false }))?;
                }
                (Some(_), Expr::Path(_)) if skips_failure => {}
                (Some(count), _) => {
                    self.depth += 1;
                    operands.push(Operand::Function(self.function(argument, count as usize)?));
                    self.depth -= 1;
                }
                _ if is_unused => {}
                _ => operands.push(Operand::Value(self.expr(argument)?)),
            }
        }
        prove_receiver(expr, written);
        Ok(operands)
    }

    /// An `Option` or a `Result` whose failure lanes leave to the scalar form.
    pub(super) fn tried(&mut self, operand: &mut Expr) -> Result<Site> {
        self.node(operand, &mut |r, operand| r.option_method(operand, true)?.map_or_else(|| r.kind(operand), Ok))
    }

    pub(super) fn question_mark(&mut self, expr: &mut Expr) -> Result<Kind> {
        let Expr::Try(attempt) = expr else { return Ok(Kind::Syntax) };
        let (span, operand) = (quiet(attempt.question_token.span), &attempt.expr);
        let source = match unwrapped(operand) {
            Expr::MethodCall(call) => Some(call.method.to_string()),
            other => variant_name(other),
        };
        let (value, error) = (Ident::new("__value", span), Ident::new("__error", span));
        let arms = match Some(self.failure())
            .filter(|&known| known != Failure::Returns)
            .or(Failure::named(&source.unwrap_or_default()))
        {
            Some(Failure::ReturnsNone) => quote_spanned!(span=>
                ::core::option::Option::Some(#value) => #value,
                ::core::option::Option::None => return ::core::option::Option::None,
            ),
            Some(Failure::ReturnsErr) => quote_spanned!(span=>
                ::core::result::Result::Ok(#value) => #value,
                ::core::result::Result::Err(#error) => return ::core::result::Result::Err(::core::convert::From::from(#error)),
            ),
            // A failure that may not end the loop is left to the scalar form too.
            known => {
                let (operand, first) = (self.tried(&mut attempt.expr)?, self.nodes.len());
                let model = self.model(&format!("match a {{ {UNWRAP} }}"), vec![Operand::Value(operand)], span)?;
                self.resume_after(first, known.is_none());
                return Ok(model);
            }
        };
        *expr = parse_quote!((match #operand { #arms }));
        self.kind(expr)
    }

    /// Whether evaluating this does nothing, and reads nothing that the loop carries.
    fn is_inert(&self, expr: &Expr) -> bool {
        let mut is_inert = true;
        Walk(&mut |node| {
            is_inert &= match node {
                Node::Expr(Expr::Path(path)) => {
                    path.path.get_ident().is_none_or(|name| is_capitalised(name) || self.look_up(name).is_some())
                }
                Node::Expr(call @ Expr::Call(_)) => {
                    variant_name(call).is_some_and(|name| name.starts_with(char::is_uppercase))
                }
                Node::Expr(other) => matches!(
                    other,
                    Expr::Lit(_)
                        | Expr::Struct(_)
                        | Expr::Tuple(_)
                        | Expr::Paren(_)
                        | Expr::Group(_)
                        | Expr::Cast(_)
                        | Expr::Unary(_)
                        | Expr::Field(_)
                ),
                _ => true,
            };
            is_inert
        })
        .visit_expr_mut(&mut expr.clone());
        is_inert
    }
}

/// Has rustc prove that a method is std's. A receiver that is a place, as `written`, must stay one.
fn prove_receiver(expr: &mut Expr, written: Option<Box<Expr>>) {
    let Expr::MethodCall(call) = expr else { return };
    let (method, span) = (&call.method, quiet(call.method.span()));
    let own = Ident::new(&method.to_string(), Span::call_site());
    // Only a trait's method for the other of a value and its reference could come before the type's own.
    let other = if BORROWING.iter().any(|name| method == name) { quote!(_, __other) } else { quote!(__other, _) };
    let prove = |receiver: &dyn ToTokens| {
        let (name, call) = (quote!(__other), quote!(trait __Probe: ::core::marker::Sized { fn #own(self) {} }));
        quote_spanned!(span=> __vdsl::chains::standard(#receiver, |#other| { #call impl<__T> __Probe for __T {} #name.#method() }))
    };
    match written {
        None => *call.receiver = Expr::Verbatim(prove(&call.receiver)),
        Some(place) => {
            let proof = prove(&quote!(&#place));
            let proof = never_run(quote!(let _ = #proof;));
            *expr = Expr::Verbatim(quote!(({ #proof #call })));
        }
    }
}
