//! Assignments: to swizzles, through vectors of indices, and under a mask.

use super::Pass;
use super::expr::is_simple;
use super::indexed::element;
use super::operators::{Kind, Operator};
use super::swizzle::{Swizzle, Use, is_real_field, place_name};
use super::template::{Template, at, hidden, take};
use super::types::Ty;
use crate::syntax::unwrapped;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprAssign, ExprBinary, ExprField, ExprIndex, Member};

/// The left side of an assignment. Each swizzle in it is copied to a variable first, and written back afterwards.
struct Target<'t> {
    template: &'t mut Template,
    /// Each copy's variable and the expression that makes it, outermost first.
    copies: Vec<(Ident, TokenStream)>,
}

enum Destination {
    Place(Ty),
    Swizzle,
    /// `table[indices]`
    Scattered,
}

impl Pass<'_> {
    pub(super) fn assignment(&mut self, expr: &mut Expr) -> Ty {
        let Expr::Assign(ExprAssign { left, right, eq_token, .. }) = expr else { return Ty::Unknown };
        let (span, ty) = (eq_token.span, self.expr(right));
        let (mut template, mut steps, mut ordinary) = (Template::default(), TokenStream::new(), true);
        let mut lowered = left.clone();
        let pattern = self.destructure(&mut lowered, ty, span, &mut template, &mut steps, &mut ordinary);
        if ordinary && !self.is_masked() {
            // The places were lowered where they stood, and the template has not taken them.
            *left = lowered;
        } else {
            let value = template.take(right);
            *expr = template.fill(quote_spanned!(at(span)=> match #value { #pattern => { #steps } }));
        }
        Ty::Unknown
    }

    /// Adds the assignments to each place in `left` to `steps`, and returns the pattern that names their values.
    /// `ordinary` is cleared unless Rust's own assignment to the lowered `left` does the same.
    fn destructure(
        &mut self,
        left: &mut Expr,
        ty: Ty,
        span: Span,
        template: &mut Template,
        steps: &mut TokenStream,
        ordinary: &mut bool,
    ) -> TokenStream {
        match left {
            Expr::Paren(inner) => return self.destructure(&mut inner.expr, ty, span, template, steps, ordinary),
            Expr::Tuple(tuple) => {
                let parts = match ty {
                    Ty::Tuple(parts) if parts.len() == tuple.elems.len() => parts,
                    _ => vec![Ty::Unknown; tuple.elems.len()],
                };
                let parts = tuple
                    .elems
                    .iter_mut()
                    .zip(parts)
                    .map(|(part, ty)| self.destructure(part, ty, span, template, steps, ordinary));
                return quote!((#(#parts,)*));
            }
            Expr::Array(array) => {
                let parts = array
                    .elems
                    .iter_mut()
                    .map(|part| self.destructure(part, ty.element(), span, template, steps, ordinary));
                return quote!([#(#parts),*]);
            }
            Expr::Infer(_) | Expr::Range(_) => return quote!(#left),
            Expr::Struct(_) | Expr::Call(_) => {
                self.refuse_under_mask(
                    &left,
                    "a struct cannot be taken apart by an assignment under a mask; assign its fields one by one",
                );
            }
            _ => {}
        }
        let value = format_ident!("__vdsl_value{}", self.fresh(), span = span);
        let (original, write_backs) = (left.clone(), self.tally.write_backs);
        let is_masked = self.is_masked();
        if let Some(variable) = self.variables.find(left).filter(|variable| variable.is_late) {
            variable.ty = variable.ty.clone().or(ty.clone());
            variable.is_merged |= is_masked;
        }
        let mut target = Target { template, copies: Vec::new() };
        let destination = self.destination(left, &mut target, if ty.is_vector() { Use::Vector } else { Use::Value });
        *ordinary &= self.tally.write_backs == write_backs && !matches!(destination, Destination::Scattered);
        let (copies, mask, generated) = (target.copies, self.mask(), at(span));

        let step = match (destination, &mask) {
            (Destination::Scattered, _) => self.scatter(&mut left.clone(), template, quote!(#value), None, span),
            (destination, mask) => {
                let place = template.hole(left.clone());
                match (destination, mask) {
                    (Destination::Place(Ty::Scalar), Some(_)) => self.refuse_scalar(&original),
                    (_, Some(mask)) => {
                        let token = self.token();
                        quote_spanned!(generated=> #mask.assign(#token, &mut #place, #value))
                    }
                    // A value of unknown type may need the place's in order to be inferred.
                    (Destination::Swizzle, None) if ty != Ty::Unknown => {
                        quote_spanned!(generated=> #place.__assign(#value))
                    }
                    _ => quote_spanned!(generated=> #place = #value),
                }
            }
        };
        steps.extend(self.around(copies, mask.as_ref(), step, generated));
        quote!(#value)
    }

    pub(super) fn compound_assignment(&mut self, expr: &mut Expr, operator: &Operator) -> Ty {
        let Expr::Binary(ExprBinary { left, op, right, .. }) = expr else { return Ty::Unknown };
        let (ty, original, write_backs) = (self.expr(right), left.clone(), self.tally.write_backs);
        let mut template = Template::default();
        let mut target = Target { template: &mut template, copies: Vec::new() };
        let destination = self.destination(left, &mut target, if ty.is_vector() { Use::Vector } else { Use::Value });
        let (copies, mask, span) = (target.copies, self.mask(), at(operator.span));
        let (runtime, value) = (self.runtime(span), Ident::new("__vdsl_operand", operator.span));
        let (method, assign) = (operator.method(), format_ident!("{}_assign", operator.name, span = operator.span));
        let place_ty = match destination {
            Destination::Place(ty) => ty,
            Destination::Swizzle => Ty::Vector,
            Destination::Scattered => {
                let step = self.scatter(left, &mut template, quote!(#value), Some(method), operator.span);
                let right = template.take(right);
                *expr = template.fill(quote_spanned!(span=> match #right { #value => { #step; } }));
                return Ty::Unknown;
            }
        };
        let on_vectors = place_ty.is_vector() || ty.is_vector() && place_ty.is_opaque() && is_simple(&original);
        let on_masks = operator.kind == Kind::Bitwise && (place_ty == Ty::Mask || ty == Ty::Mask && mask.is_some());
        if !on_vectors && !on_masks && mask.is_none() && self.tally.write_backs == write_backs {
            return Ty::Unknown;
        }
        if operator.kind == Kind::Division {
            self.needs_a_lane();
        }
        if place_ty == Ty::Vector {
            self.defer_product(operator, right, &place_ty);
        }
        let (place, right) = (template.take(left), template.take(right));
        let token = if on_vectors || on_masks || mask.is_some() { self.token() } else { self.cx.token() };
        let assign = quote_spanned!(operator.span=> #assign(#token));
        let step = match &mask {
            Some(_) if place_ty == Ty::Scalar => self.refuse_scalar(&original),
            mask if on_masks => {
                let old = Ident::new("__vdsl_place", span);
                let new = quote_spanned!(span=> #runtime::Logic(*#old, #value).#method(#token));
                let store = match mask {
                    Some(mask) => quote_spanned!(span=> let #value = #new; #mask.assign(#token, #old, #value)),
                    None => quote_spanned!(span=> *#old = #new),
                };
                quote_spanned!(span=> let #old = &mut #place; #store)
            }
            Some(mask) => quote_spanned!(operator.span=> #mask.update(&mut #place, #value).#assign),
            None if on_vectors => {
                let (runtime, lanes) = (self.runtime(operator.span), self.all_lanes());
                quote_spanned!(operator.span=> #runtime::Update(&mut #place, #value).__vdsl_route(#lanes).#assign)
            }
            None => quote_spanned!(span=> #place #op #value),
        };
        let step = self.around(copies, mask.as_ref(), step, span);
        *expr = template.fill(quote_spanned!(span=> match #right { #value => #step }));
        Ty::Unknown
    }

    /// A block that makes the copies, takes the step and writes them back. `match` keeps temporaries alive meanwhile.
    /// The `mask` of the assignment follows the lanes into each copy, and its name then stands for the last one's scope.
    fn around(
        &self,
        copies: Vec<(Ident, TokenStream)>,
        mask: Option<&Ident>,
        step: TokenStream,
        span: Span,
    ) -> TokenStream {
        let (runtime, token, guard) = (self.runtime(span), self.cx.token(), Ident::new("__vdsl_guard", span));
        let Some((outermost, first)) = copies.first() else { return quote_spanned!(span=> { #step; }) };
        let (mut before, mut after) = (TokenStream::new(), Vec::new());
        let route = if self.is_length_open() { quote!(()) } else { quote_spanned!(span=> #runtime::Known) };
        before.extend(mask.map(|mask| quote_spanned!(span=> let #guard = #mask.guard(#route);)));
        for (lanes, copy) in &copies {
            before.extend((lanes != outermost).then(|| quote_spanned!(span=> let mut #lanes = #copy;)));
            before.extend(
                mask.map(
                    |_| quote_spanned!(span=> let #guard = #runtime::Through(#guard, &#lanes).__vdsl_route(#token);),
                ),
            );
            after.insert(0, quote_spanned!(span=> #runtime::WriteBack::write_back(&mut #lanes, #token);));
        }
        before.extend(mask.map(|mask| quote_spanned!(span=> let #mask = &#guard.lanes();)));
        quote_spanned!(span=> { match #first { mut #outermost => { #before { #step; } #(#after)* } }; })
    }

    /// The place that holds the copy of a swizzle, which `method` makes from `base`.
    fn copy(
        &mut self,
        base: &mut Expr,
        method: &str,
        arguments: TokenStream,
        target: Option<&mut Target>,
        span: Span,
    ) -> Expr {
        self.tally.write_backs += 1;
        let (runtime, method, mut template) = (self.runtime(span), Ident::new(method, span), Template::default());
        let Some(Target { template: outer, copies }) = target else {
            // A `drop` may stay a call, and would then lack the target's features.
            let (base, private) = (template.take(base), self.cx.private(span));
            return template.fill(
                quote_spanned!(span=> *#runtime::OnDrop(#base.#method(#private::Token::PORTABLE, #arguments)).0),
            );
        };
        let (base, number, token) = (outer.take(base), self.fresh(), self.cx.token());
        let lanes = hidden("lanes", number);
        copies.push((lanes.clone(), quote_spanned!(span=> #base.#method(#token, #arguments))));
        template.fill(quote_spanned!(span=> *#lanes))
    }

    fn refuse_scalar(&mut self, place: &Expr) -> TokenStream {
        let message = "a scalar cannot be assigned under a mask, because it has no lanes for the mask to choose from; \
                       keep the value in a vector, or assign it outside, as in `n += mask.count()`";
        self.refuse(place, message);
        TokenStream::new()
    }

    /// Lowers the whole left side of an assignment.
    fn destination(&mut self, left: &mut Expr, target: &mut Target, usage: Use) -> Destination {
        match left {
            Expr::Paren(inner) if matches!(unwrapped(&inner.expr), Expr::Index(_)) => *left = take(&mut inner.expr),
            Expr::Group(inner) if matches!(unwrapped(&inner.expr), Expr::Index(_)) => *left = take(&mut inner.expr),
            _ => {}
        }
        if let Expr::Index(ExprIndex { expr: table, index, .. }) = left {
            let (table_ty, index_ty) = (self.place(table, None, Use::Place), self.expr(index));
            self.needs_a_lane();
            return if self.is_indexed_by_lanes(&table_ty, index, &index_ty) {
                Destination::Scattered
            } else {
                Destination::Place(element(table_ty, &index_ty))
            };
        }
        let is_field = matches!(unwrapped(left), Expr::Field(field) if matches!(field.member, Member::Named(_)));
        match self.place(left, Some(target), usage) {
            Ty::Vector if is_field => Destination::Swizzle,
            ty => Destination::Place(ty),
        }
    }

    /// The operand of `&mut`, or the receiver of a method that changes it.
    pub(super) fn mutable_borrow(&mut self, place: &mut Expr) -> Ty {
        self.place(place, None, Use::Place)
    }

    /// Lowers a place that is changed. Without a target, the copy of a swizzle is written back when it is dropped.
    fn place(&mut self, expr: &mut Expr, target: Option<&mut Target>, usage: Use) -> Ty {
        match expr {
            Expr::Paren(inner) => self.place(&mut inner.expr, target, usage),
            Expr::Group(inner) => self.place(&mut inner.expr, target, usage),
            Expr::Field(_) => self.field_place(expr, target, usage),
            Expr::Index(ExprIndex { expr: table, index, bracket_token, .. }) => {
                let (table_ty, index_ty) = (self.place(table, None, Use::Place), self.expr(index));
                self.needs_a_lane();
                if self.is_indexed_by_lanes(&table_ty, index, &index_ty) {
                    let message = "the elements at a vector of indices can only be assigned whole; read them into a \
                                   variable, change that, and assign it back";
                    self.errors.push(syn::Error::new(bracket_token.span.join(), message));
                }
                element(table_ty, &index_ty)
            }
            _ => self.used(expr, Use::Place),
        }
    }

    fn field_place(&mut self, expr: &mut Expr, mut target: Option<&mut Target>, usage: Use) -> Ty {
        let Expr::Field(ExprField { base, member, .. }) = expr else { return Ty::Unknown };
        let is_swizzle = matches!(&*member, Member::Named(name) if Swizzle::parse(&name.to_string()).is_some());
        let place = place_name(base);
        let base_ty =
            self.place(base, target.as_deref_mut().filter(|_| is_swizzle), if is_swizzle { usage } else { Use::Place });
        self.heed_opaque(&base_ty);
        let Some((name, swizzle)) = self.swizzle_named(member, &base_ty) else { return base_ty.part(member) };
        let span = at(name.span());
        if base_ty != Ty::Vector {
            // A mask has to follow the lanes through real fields too.
            let follows = target.is_some() && (self.is_masked() || base_ty == Ty::Presumed);
            if let Some(arguments) = self.probe(&name, &swizzle, &base_ty, place, usage, follows) {
                **base = self.copy(base, "__vdsl_view_mut", arguments, target, span);
            }
            return if base_ty == Ty::Presumed && swizzle.single_lane().is_none() { base_ty } else { Ty::Unknown };
        }
        if let Some(lane) = swizzle.single_lane() {
            *expr = self.lane(base, lane, span);
            return Ty::Scalar;
        }
        if let Some(position) = swizzle.repetition() {
            let text = name.to_string();
            let lane = text.trim_start_matches('s').chars().nth(position).unwrap_or_default();
            self.refuse(&name, format!("lane `{lane}` is assigned twice; name each lane at most once"));
        }
        if target.is_none() && is_real_field(&name.to_string()) {
            return Ty::Vector;
        }
        self.token();
        *expr = self.copy(base, "__borrow", swizzle.marker(&self.runtime(span), span), target, span);
        Ty::Vector
    }
}
