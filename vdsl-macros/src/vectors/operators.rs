//! Unary and binary operators on vectors and masks.

use super::Pass;
use super::swizzle::{Use, place_name};
use super::template::{Template, at, hidden};
use super::types::Ty;
use crate::syntax::unwrapped;
use proc_macro2::{Ident, Span};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprUnary, Member, UnOp};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Arithmetic,
    /// `/` and `%`, which may panic.
    Division,
    /// `&`, `|` and `^`, which masks have too.
    Bitwise,
    Order,
    Equality,
    /// `&&` and `||`.
    Lazy,
}

pub struct Operator {
    /// The name of its trait's method, less any `_assign`.
    pub name: &'static str,
    pub kind: Kind,
    pub assigns: bool,
    pub span: Span,
}

impl Operator {
    fn of(op: &BinOp) -> Option<Self> {
        macro_rules! table {
            ($($Plain:ident $(| $Assign:ident)? => $name:literal, $kind:ident;)*) => {
                match op {
                    $(BinOp::$Plain(_) => ($name, Kind::$kind, false),
                      $(BinOp::$Assign(_) => ($name, Kind::$kind, true),)?)*
                    _ => return None,
                }
            };
        }
        let (name, kind, assigns) = table! {
            Add | AddAssign => "add", Arithmetic;
            Sub | SubAssign => "sub", Arithmetic;
            Mul | MulAssign => "mul", Arithmetic;
            Shl | ShlAssign => "shl", Arithmetic;
            Shr | ShrAssign => "shr", Arithmetic;
            Div | DivAssign => "div", Division;
            Rem | RemAssign => "rem", Division;
            BitAnd | BitAndAssign => "bitand", Bitwise;
            BitOr | BitOrAssign => "bitor", Bitwise;
            BitXor | BitXorAssign => "bitxor", Bitwise;
            Lt => "lt", Order;
            Le => "le", Order;
            Gt => "gt", Order;
            Ge => "ge", Order;
            Eq => "eq", Equality;
            Ne => "ne", Equality;
            And => "and", Lazy;
            Or => "or", Lazy;
        };
        Some(Self { name, kind, assigns, span: op.span() })
    }

    pub fn method(&self) -> Ident {
        Ident::new(self.name, self.span)
    }
}

impl Pass<'_> {
    pub(super) fn unary(&mut self, expr: &mut Expr) -> Ty {
        let Expr::Unary(ExprUnary { op, expr: operand, .. }) = expr else { return Ty::Unknown };
        let name = match op {
            UnOp::Neg(_) => "neg",
            UnOp::Not(_) => "not",
            _ => {
                let ty = self.used(operand, Use::Place);
                self.heed_opaque(&ty);
                return ty;
            }
        };
        let ty = self.expr(operand);
        if !ty.has_lanes() {
            if ty.is_opaque() || name == "neg" && !matches!(**operand, Expr::Lit(_)) {
                self.needs_a_lane();
            }
            return if ty == Ty::Scalar { ty } else { Ty::Unknown };
        }
        let (span, mut template) = (op.span(), Template::default());
        let (operand, method) = (template.take(operand), Ident::new(name, span));
        *expr = template.fill(if ty == Ty::Presumed && !self.is_masked() {
            let operand = self.reached(quote_spanned!(span=> #operand), span);
            quote_spanned!(span=> #op #operand)
        } else {
            let operand = self.on(self.all_lanes(), quote_spanned!(span=> #operand.__get()), span);
            quote_spanned!(span=> #operand.#method())
        });
        ty
    }

    pub(super) fn binary(&mut self, expr: &mut Expr) -> Ty {
        let Expr::Binary(ExprBinary { left, op, right, .. }) = expr else { return Ty::Unknown };
        let Some(operator) = Operator::of(op) else { return Ty::Unknown };
        if operator.assigns {
            return self.compound_assignment(expr, &operator);
        } else if operator.kind == Kind::Lazy {
            return self.lazy(expr, &operator);
        }
        let compares = matches!(operator.kind, Kind::Order | Kind::Equality);
        let usage = if compares { Use::Shared } else { Use::Value };
        let [(left_ty, left_has_width), (right_ty, right_has_width)] =
            [&mut *left, &mut *right].map(|side| self.has_width(|pass| pass.used(side, usage)));
        let types = [left_ty, right_ty];
        let (span, method, op) = (operator.span, operator.method(), *op);
        let (runtime, mut template) = (self.runtime(span), Template::default());

        if operator.kind == Kind::Bitwise && types.contains(&Ty::Mask) {
            if left_has_width && right_has_width {
                self.fit_width(right, span);
            }
            let (left, right, token) = (template.take(left), template.take(right), self.token());
            *expr = template.fill(quote_spanned!(span=> #runtime::Logic(#left, #right).#method(#token)));
            return Ty::Mask;
        }
        let has_vector = types.iter().any(Ty::is_vector);
        if !has_vector {
            if compares {
                types.iter().for_each(|ty| self.heed_opaque(ty));
                self.probe_comparison(expr, &operator, &types);
                return Ty::Scalar;
            }
            self.needs_a_lane();
            if types == [Ty::Scalar, Ty::Scalar] {
                return Ty::Scalar;
            } else if operator.kind != Kind::Division || !self.is_masked() {
                return Ty::Unknown;
            }
        }
        if operator.kind == Kind::Equality && types.iter().all(Ty::is_vector) {
            let (each, whole) = if operator.name == "eq" { ("simd_eq(b)", "all") } else { ("simd_ne(b)", "any") };
            let symbol = quote::quote!(#op);
            let message = format!(
                "`{symbol}` between two vectors could mean each lane or all of them; write `a.{each}` for a mask, or \
                 `a.{each}.{whole}()` for a `bool`"
            );
            self.refuse(op, message);
            return Ty::Unknown;
        }
        let _ = self.defer_product(&operator, right, &types[0]) || self.defer_product(&operator, left, &types[1]);
        let (left, right) = (template.take(left), template.take(right));
        let token = self.token();
        let scope = if operator.kind == Kind::Division {
            self.needs_a_lane();
            self.scope()
        } else {
            self.all_lanes()
        };
        if compares {
            let swap =
                (operator.kind == Kind::Equality && !types[0].is_vector()).then(|| quote_spanned!(span=> .swapped()));
            *expr =
                template.fill(quote_spanned!(span=> #runtime::Lanewise(#scope, #left, #right)#swap.#method(#token)));
            return Ty::Mask;
        }
        if types.iter().all(|ty| matches!(ty, Ty::Vector | Ty::Scalar)) {
            *expr = template.fill(quote_spanned!(span=> #runtime::Lanewise(#scope, #left, #right).#method(#token)));
            return Ty::Vector;
        }
        let routed = quote_spanned!(span=> #runtime::Operands(#left, #right).__vdsl_route(#scope));
        *expr = template.fill(match self.leave_if_empty() {
            None => quote_spanned!(span=> #routed.#method(#token)),
            // The user's own operator needs a lane, and only rustc knows whether this is one.
            Some(check) => {
                let operands = Ident::new("__vdsl_operands", at(span));
                let call = quote_spanned!(span=> #operands.#method(#token));
                quote_spanned!(at(span)=> match #routed { #operands => { if #operands.__vdsl_is_foreign() { #check } #call } })
            }
        });
        if has_vector { Ty::Presumed } else { Ty::Unknown }
    }

    /// In a relaxed kernel, leaves a product of vectors for a sum or difference to fuse, if its other term is vdsl's too.
    pub(super) fn defer_product(&self, sum: &Operator, mut term: &mut Expr, other: &Ty) -> bool {
        while let Expr::Paren(inner) = term {
            term = &mut inner.expr;
        }
        let Expr::MethodCall(call) = term else { return false };
        let is_lowered = matches!(call.args.first(), Some(Expr::Path(first)) if first.path.is_ident(&self.cx.token()));
        let is_sum = matches!(sum.name, "add" | "sub") && matches!(other, Ty::Vector | Ty::Scalar);
        let fuses = self.cx.options.relaxed && is_sum && is_lowered && call.method == "mul";
        if fuses {
            call.method = Ident::new("product", call.method.span());
        }
        fuses
    }

    /// Makes `==` on a field an error if the field is a vector, which Rust would compare whole.
    fn probe_comparison(&mut self, expr: &mut Expr, operator: &Operator, types: &[Ty; 2]) {
        let Expr::Binary(ExprBinary { left, right, .. }) = &*expr else { return };
        let is_field = |side: &Expr| {
            matches!(unwrapped(side), Expr::Field(field) if matches!(field.member, Member::Named(_)))
                && place_name(side).is_some()
        };
        let field = [left, right].into_iter().zip(types).find(|(side, ty)| **ty == Ty::Unknown && is_field(side));
        let (Kind::Equality, Some((field, _)), false) = (operator.kind, field, self.in_macro) else { return };
        let (span, mut template) = (at(operator.span), Template::default());
        let (runtime, field) = (self.runtime(span), template.hole((**field).clone()));
        let comparison = template.take(expr);
        self.needs_imports = true;
        self.tally.rewrites += 1;
        *expr = template.fill(
            quote_spanned!(span=> (true || #runtime::Compared(&raw const #field).__vdsl_route(())) && #comparison),
        );
    }

    /// `&&` and `||`. On masks, the right side is evaluated for the lanes that the left has not settled.
    fn lazy(&mut self, expr: &mut Expr, operator: &Operator) -> Ty {
        let Expr::Binary(ExprBinary { left, right, .. }) = expr else { return Ty::Unknown };
        let open_widths = self.tally.open_widths;
        let (left_ty, left_has_width) = self.has_width(|pass| pass.condition(left));
        let site = self.sites.open();
        if left_ty != Ty::Mask && !site.masked {
            if self.condition(right) != Ty::Mask {
                return Ty::Scalar;
            }
            self.mask_site(site, operator.span);
            self.sites.close(site);
            return Ty::Mask;
        }
        let (span, mut template) = (at(operator.span), Template::default());
        let method = Ident::new(operator.name, span);
        if let Some(binding) = [&**left, &**right].into_iter().find_map(first_let) {
            self.refuse(binding, "`let` cannot be chained with a mask; put the `if let` around the `if` on the mask");
            return Ty::Unknown;
        }
        let (runtime, outer, token) = (self.runtime(span), self.scope(), self.token());
        let (first, open) = (hidden("first", site.number), hidden("open", site.number));
        let before = self.tally.cost;
        let (_, right_has_width) =
            self.in_condition(&open, right, |pass, right| pass.has_width(|pass| pass.condition(right)));
        let (left, right) = (template.take(left), template.take(right));
        let narrow = Ident::new(if operator.name == "and" { "when" } else { "unless" }, span);
        // The result is as wide as the left side, unless only the right has a width of its own.
        let (operands, alone) = if right_has_width && !left_has_width {
            let converted = self.on(self.all_lanes(), quote_spanned!(span=> #first), span);
            (quote_spanned!(span=> #right, #first), quote_spanned!(span=> #converted.cast()))
        } else {
            (quote_spanned!(span=> #first, #right), quote_spanned!(span=> #first))
        };
        let mut second = quote_spanned!(span=> #runtime::Logic(#operands).#method(#token));
        if self.is_worth_skipping(before) {
            second = quote_spanned!(span=> if #open.any(#token) { #second } else { #alone });
        }
        *expr = template.fill(quote_spanned!(span=> {
            let #first = #runtime::Condition(#left).mask();
            let #open = &#runtime::Masked::#narrow(#token, #outer, #first);
            #second
        }));
        self.tally.open_widths = open_widths;
        Ty::Mask
    }

    /// The type of what `lower` lowers, and whether it is a mask that does not leave its width to inference.
    pub(super) fn has_width(&mut self, lower: impl FnOnce(&mut Self) -> Ty) -> (Ty, bool) {
        let before = self.tally.open_widths;
        let ty = lower(self);
        let has_width = ty == Ty::Mask && self.tally.open_widths == before;
        (ty, has_width)
    }

    /// Converts a mask to the width that its use needs.
    pub(super) fn fit_width(&mut self, mask: &mut Expr, span: Span) {
        let mut template = Template::default();
        let hole = template.take(mask);
        let converted = self.on(self.all_lanes(), quote_spanned!(span=> #hole.__get()), span);
        *mask = template.fill(quote_spanned!(span=> #converted.cast()));
    }

    /// The condition of an `if` or `while`, or an operand of `&&` or `||`.
    pub(super) fn condition(&mut self, expr: &mut Expr) -> Ty {
        let widthless = matches!(unwrapped(expr), Expr::Call(call) if matches!(&*call.func, Expr::Path(function)
            if function.path.segments.iter().any(|segment| segment.ident == "Mask" && segment.arguments.is_none())));
        let ty = self.expr(expr);
        if widthless && ty == Ty::Mask {
            let (span, mut template) = (at(expr.span()), Template::default());
            let (runtime, mask) = (self.runtime(span), template.take(expr));
            *expr = template.fill(quote_spanned!(span=> #runtime::Condition(#mask).any_width()));
        }
        ty
    }
}

/// The first `let` in a chain of conditions.
pub fn first_let(expr: &Expr) -> Option<syn::Token![let]> {
    match expr {
        Expr::Let(binding) => Some(binding.let_token),
        Expr::Binary(chain) if matches!(chain.op, BinOp::And(_)) => {
            first_let(&chain.left).or_else(|| first_let(&chain.right))
        }
        _ => None,
    }
}
