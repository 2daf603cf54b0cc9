//! `table[index]`, which is a gather or a scatter if the index is a vector.

use super::Pass;
use super::swizzle::{Use, place_name};
use super::template::{Template, at, hidden};
use super::types::Ty;
use crate::syntax::{mentions, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprIndex, ExprUnary, UnOp, parse_quote};

impl Pass<'_> {
    /// Whether `table[index]` is a gather or scatter. A map or a user's own type may take a whole vector as its key.
    pub(super) fn is_indexed_by_lanes(&self, table: &Ty, index: &Expr, index_ty: &Ty) -> bool {
        let is_key = matches!(table, Ty::Other { .. }) || matches!(index, Expr::Reference(_));
        index_ty.is_vector() && (!is_key || self.is_masked())
    }

    pub(super) fn index(&mut self, expr: &mut Expr) -> Ty {
        let Expr::Index(access) = expr else { return Ty::Unknown };
        let (table_ty, index_ty) = (self.used(&mut access.expr, Use::Place), self.expr(&mut access.index));
        self.needs_a_lane();
        if !self.is_indexed_by_lanes(&table_ty, &access.index, &index_ty) {
            return element(table_ty, &index_ty);
        }
        let (span, mut template) = (access.bracket_token.span.join(), Template::default());
        let gather = self.access(access, &mut template, ["read", "__vdsl_table"], quote!(), span);
        *expr = template.fill(gather);
        Ty::Vector
    }

    /// `table[indices] = value`, or with an operator's method, `table[indices] op= value`.
    pub(super) fn scatter(
        &mut self,
        left: &mut Expr,
        template: &mut Template,
        value: TokenStream,
        method: Option<Ident>,
        span: Span,
    ) -> TokenStream {
        let Expr::Index(access) = left else { return TokenStream::new() };
        let (runtime, private) = (self.runtime(span), self.cx.private(span));
        let name = if method.is_some() { "update" } else { "write" };
        let operator = method.map(|method| {
            let call = quote_spanned!(span=> #method(#private::Token::PORTABLE));
            quote_spanned!(at(span)=>
                |__vdsl_old, __vdsl_new| #runtime::Lanewise(#runtime::AllLanes, __vdsl_old, __vdsl_new).#call
            )
        });
        self.access(access, template, [name, "__vdsl_elements_mut"], quote!(#value, #operator), span)
    }

    /// Calls the first method on the indices, with the table as the second method borrows it, and `arguments`.
    ///
    /// Rust evaluates a table before its index, and yet lets the index use the table. If it does, the table's own
    /// operands come first, and the borrow last.
    fn access(
        &mut self,
        ExprIndex { expr: table, index, .. }: &mut ExprIndex,
        template: &mut Template,
        methods: [&str; 2],
        arguments: TokenStream,
        span: Span,
    ) -> TokenStream {
        let [method, borrow] = methods.map(|name| Ident::new(name, span));
        let borrows_last = place_name(table).is_some() || root(table).is_some_and(|root| mentions(index, root));
        let mut earlier = Vec::new();
        let borrowed = if borrows_last {
            for operand in inner_indices(table) {
                let name = hidden("index", self.fresh());
                earlier
                    .push((template.hole(std::mem::replace(operand, parse_quote!(#name))).into_token_stream(), name));
            }
            let table = template.take(table);
            quote_spanned!(span=> #table.#borrow())
        } else {
            let (name, table) = (hidden("table", self.fresh()), template.take(table));
            earlier.push((quote_spanned!(span=> #table.#borrow()), name.clone()));
            quote!(#name)
        };
        let (runtime, scope, token, index) = (self.runtime(span), self.scope(), self.token(), template.take(index));
        let call =
            quote_spanned!(span=> #runtime::Indexed(#scope, #index.__get()).#method(#token, #borrowed, #arguments));
        earlier
            .into_iter()
            .rfold(call, |rest, (value, name)| quote_spanned!(at(span)=> match #value { #name => #rest }))
    }
}

/// The variable that a place is a part of.
fn root(place: &Expr) -> Option<&Ident> {
    match unwrapped(place) {
        Expr::Path(path) => path.path.get_ident(),
        Expr::Field(field) => root(&field.base),
        Expr::Index(ExprIndex { expr, .. }) | Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => root(expr),
        _ => None,
    }
}

/// The indices on the way to a place, in the order of their evaluation.
fn inner_indices(mut place: &mut Expr) -> Vec<&mut Expr> {
    let mut indices = Vec::new();
    loop {
        place = match place {
            Expr::Field(field) => &mut field.base,
            Expr::Group(inner) => &mut inner.expr,
            Expr::Paren(inner) => &mut inner.expr,
            Expr::Unary(inner) => &mut inner.expr,
            Expr::Index(access) => {
                indices.insert(0, &mut *access.index);
                &mut access.expr
            }
            _ => return indices,
        };
    }
}

/// The type of `table[index]`, for an index that is no vector.
pub fn element(table: Ty, index: &Ty) -> Ty {
    match (table, index) {
        (Ty::Vector | Ty::Presumed, Ty::Sequence(_)) => Ty::sequence(Ty::Scalar),
        (Ty::Vector | Ty::Presumed, _) => Ty::Scalar,
        (table @ Ty::Sequence(_), Ty::Sequence(_)) => table,
        (table, _) => table.element(),
    }
}
