//! The scalar form: the user's code, with the operations whose meaning a lane loop changes replaced by calls.

use super::hidden;
use crate::collections::{Collect, Map};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Binary, Like, Program};
use crate::lanes::lower::{Marks, MethodCall, ScalarMethod, TermKind, operator, site};
use crate::syntax::unwrapped;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprCall, FieldValue, Pat, Stmt, UnOp, parse_quote, parse_quote_spanned};

/// Rewrites the body in place. `flush` goes before code that leaves the loop. Without `witnesses`, the result needs
/// nothing from the prelude.
pub fn scalar_form(body: &mut Block, program: &Program, marks: &Marks, witnesses: bool, flush: Option<Stmt>) {
    let mut anchors: Map<usize, Vec<Ty>> = Map::default();
    let mut likes = Map::default();
    for (k, like) in program.likes.iter().enumerate() {
        if let (Like::Expr(site), true) = (like, witnesses) {
            likes.insert(*site, k);
        }
    }
    for (ty, anchor) in program.types.inferred().filter(|_| witnesses) {
        if let Anchor::Expr(site) = anchor {
            anchors.get_or_insert(site, Vec::new()).push(ty);
        }
    }
    Rewriter { marks, anchors, likes, flush, kept: Map::default(), in_push: false }.visit_block_mut(body);
}

struct Rewriter<'a> {
    marks: &'a Marks,
    anchors: Map<usize, Vec<Ty>>,
    likes: Map<usize, usize>,
    flush: Option<Stmt>,
    /// The parts of reductions, by site, once they are rewritten.
    kept: Map<usize, Option<Expr>>,
    in_push: bool,
}

/// Built from its parts, because parsing it would go over the arguments again at every level.
fn call(function: TokenStream, span: Span, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    let call = ExprCall {
        attrs: Vec::new(),
        func: parse_quote!(#function),
        paren_token: syn::token::Paren(span),
        args: arguments.into_iter().map(bare).collect(),
    };
    Expr::Call(call)
}

fn plain(name: &str, span: Span, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    let name = Ident::new(name, span);
    call(quote_spanned!(span=> __vdsl::plain::#name), span, arguments)
}

/// An argument needs no parentheses, and rustc would warn of them.
fn bare(expr: Expr) -> Expr {
    match expr {
        Expr::Paren(inner) if inner.attrs.is_empty() => bare(*inner.expr),
        other => other,
    }
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// An operand as a value: Rust's operators also take references.
fn value(expr: Expr) -> Expr {
    let computed = matches!(
        unwrapped(&expr),
        Expr::Lit(_) | Expr::Cast(_) | Expr::Binary(_) | Expr::Call(_) | Expr::MethodCall(_)
    );
    if computed || matches!(unwrapped(&expr), Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_))) {
        return expr;
    }
    let span = first_span(&expr);
    // By reference, because a `&mut` operand would be moved.
    let operand = syn::ExprReference {
        attrs: Vec::new(),
        and_token: syn::Token![&](span),
        mutability: None,
        expr: Box::new(expr),
    };
    let base = Box::new(plain("value", span, [Expr::Reference(operand)]));
    Expr::Field(syn::ExprField {
        attrs: Vec::new(),
        base,
        dot_token: syn::Token![.](span),
        member: syn::Member::Unnamed(syn::Index { index: 0, span }),
    })
}

fn first_span(expr: &Expr) -> Span {
    match expr {
        Expr::Index(syn::ExprIndex { expr: inner, .. }) | Expr::Field(syn::ExprField { base: inner, .. }) => {
            first_span(inner)
        }
        Expr::Binary(binary) => first_span(&binary.left),
        Expr::Call(call) => first_span(&call.func),
        Expr::Paren(inner) => inner.paren_token.span.open(),
        Expr::If(branch) => branch.if_token.span,
        other => other.span(),
    }
}

/// `match (values) { (names) => body }`, which evaluates the values before the body borrows their variable.
fn with_values(values: Vec<Expr>, body: impl FnOnce(&[Ident]) -> TokenStream) -> Expr {
    let names = values
        .iter()
        .enumerate()
        .map(|(k, value)| Ident::new(&format!("__operand{k}"), Span::mixed_site().located_at(first_span(value))))
        .collect_vec();
    let body = body(&names);
    let mut result: syn::ExprMatch = parse_quote!(match () { (#(#names,)*) => #body });
    let mut elems: syn::punctuated::Punctuated<_, _> = values.into_iter().map(bare).collect();
    elems.push_punct(Default::default());
    *result.expr = Expr::Tuple(syn::ExprTuple { attrs: Vec::new(), paren_token: Default::default(), elems });
    Expr::Match(result)
}

fn wrapping_name(op: Binary) -> Option<&'static str> {
    Some(match op {
        Binary::Add => "add",
        Binary::Sub => "sub",
        Binary::Mul => "mul",
        Binary::Shl => "shl",
        Binary::Shr => "shr",
        _ => return None,
    })
}

impl Rewriter<'_> {
    fn reduction(&mut self, key: usize, span: Span) -> Option<Expr> {
        let update = self.marks.reductions.get(&key)?;
        let place = self.kept.remove(&update.place)??;
        let mut operands = Vec::new();
        for (_, sites) in &update.terms {
            for site in sites {
                operands.push(value(self.kept.remove(site)??));
            }
        }
        let (variable, iteration) = (hidden("variable", 0), hidden("iteration", 0));
        Some(with_values(operands, |names| {
            let apply = |reduction: usize| {
                let (total, mut names) = (hidden("total", reduction), names.iter());
                let calls = update.terms.iter().map(|(kind, sites)| {
                    let method = match kind {
                        TermKind::Apply => Ident::new("apply", span),
                        TermKind::Subtract => Ident::new("subtract", span),
                        TermKind::Fused => Ident::new("mul_add", span),
                    };
                    let operands = names.by_ref().take(sites.len()).collect_vec();
                    quote!(#total.#method(#variable, #iteration, #(#operands),*);)
                });
                calls.collect_tokens()
            };
            // The copies of an unrolled statement are told apart by which variable they reach.
            let chosen = update.reductions[1..].iter().fold(apply(update.reductions[0]), |otherwise, &reduction| {
                let (address, then) = (hidden("address", reduction), apply(reduction));
                quote!(if (&raw const *#variable).addr() == #address { #then } else { #otherwise })
            });
            let borrowed = quote_spanned!(first_span(&place)=> &mut #place);
            quote!({ let #variable = #borrowed; #chosen })
        }))
    }

    fn method(&self, expr: &mut Expr, how: ScalarMethod) -> Option<Expr> {
        let owner = MethodCall::of(expr).and_then(|call| call.owner);
        let (name, mut operands) = match expr {
            Expr::MethodCall(call) if matches!(how, ScalarMethod::Checked(_)) => {
                (call.method.clone(), vec![take(&mut call.receiver)])
            }
            Expr::MethodCall(call) => (
                call.method.clone(),
                [take(&mut call.receiver)].into_iter().chain(std::mem::take(&mut call.args)).collect_vec(),
            ),
            Expr::Call(call) if !matches!(how, ScalarMethod::Checked(_)) => match unwrapped(&call.func) {
                Expr::Path(path) => {
                    (path.path.segments.last()?.ident.clone(), std::mem::take(&mut call.args).into_iter().collect_vec())
                }
                _ => return None,
            },
            // `T::name(a)` names the type, so the check goes on its argument.
            Expr::Call(call) => {
                let (ScalarMethod::Checked(check), Some(first)) = (how, call.args.first_mut()) else { return None };
                let span = first_span(first);
                let typed = if check == "byte" {
                    take(first)
                } else {
                    plain(
                        check,
                        span,
                        [self::call(quote_spanned!(span=> __vdsl::plain::typed::<#owner>), span, [take(first)])],
                    )
                };
                *first = typed;
                return None;
            }
            _ => return None,
        };
        let (span, receiver) = (name.span(), take(&mut operands[0]));
        operands[0] = match owner {
            Some(owner) => call(quote_spanned!(span=> __vdsl::plain::typed::<#owner>), span, [receiver]),
            None => value(receiver),
        };
        match (how, expr) {
            (ScalarMethod::Checked(check), Expr::MethodCall(call)) => {
                *call.receiver = plain(check, span, operands);
                None
            }
            (ScalarMethod::Math, _) => Some(call(quote_spanned!(span=> __vdsl::math::#name), span, operands)),
            _ => Some(plain(&name.to_string(), span, operands)),
        }
    }

    fn rewritten(&mut self, expr: &mut Expr, key: usize) -> Option<Expr> {
        if let Some(&how) = self.marks.methods.get(&key) {
            return self.method(expr, how);
        }
        match expr {
            Expr::Assign(assign) => self.reduction(key, assign.eq_token.span),
            Expr::Binary(binary) => {
                let ((op, assigns), span) = (operator(&binary.op)?, binary.op.span());
                if let Some(reduction) = self.reduction(key, span) {
                    return Some(reduction);
                }
                let name = wrapping_name(op)?;
                let (left, right) = (take(&mut binary.left), value(take(&mut binary.right)));
                if !assigns {
                    return Some(plain(name, span, [value(left), right]));
                }
                let function = Ident::new(&format!("{name}_assign"), span);
                Some(with_values(
                    vec![right],
                    |names| quote_spanned!(span=> __vdsl::plain::#function(&mut #left, #(#names)*)),
                ))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                Some(plain("neg", unary.op.span(), [value(take(&mut unary.expr))]))
            }
            Expr::Call(constructor) if self.marks.constructors.contains(&key) => {
                // A function that is only named like a constructor is no pattern.
                let (path, built) = (constructor.func.to_token_stream(), hidden("built", 0));
                Some(parse_quote!(match #constructor { #built => { if let #path(..) = #built {} #built } }))
            }
            _ => None,
        }
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let key = site(expr);
        if self.marks.leaving_exprs.contains(&key) {
            if let Some(flush) = &self.flush {
                *expr = parse_quote!({ #flush #expr });
            }
            return;
        }
        if let Some(update) = self.marks.reductions.get(&key) {
            self.kept.insert(update.place, None);
            for (_, sites) in &update.terms {
                sites.iter().for_each(|&site| self.kept.insert(site, None));
            }
        }
        if !self.marks.verbatim.contains(&key) {
            let outer = self.in_push;
            self.in_push |= matches!(expr, Expr::MethodCall(call) if call.method == "push");
            visit_mut::visit_expr_mut(self, expr);
            self.in_push = outer;
            let builds = matches!(expr, Expr::Struct(_))
                || self.marks.constructors.contains(&key)
                || self.marks.variants.contains(&key);
            let dropped = (builds && !self.in_push).then(|| first_span(expr));
            if let Some(new) = self.rewritten(expr, key) {
                *expr = new;
            }
            if let Some(span) = dropped {
                *expr = plain("built", span, [take(expr)]);
            }
        }
        if let Some(like) = self.likes.remove(&key) {
            let (span, witness) = (first_span(expr), hidden("like", like));
            *expr = call(quote_spanned!(span=> __vdsl::Type::is), span, [parse_quote!(#witness), take(expr)]);
        }
        for ty in self.anchors.remove(&key).unwrap_or_default() {
            let span = first_span(expr);
            let witness = hidden("t", ty.0);
            let mut seen =
                call(quote_spanned!(span=> __vdsl::Type::sees), span, [parse_quote_spanned!(span=> #witness)]);
            if let Expr::Call(call) = &mut seen {
                call.args.push(bare(take(expr)));
            }
            // It gives back a reference if it was given one.
            *expr = seen;
        }
        if let Some(kept) = self.kept.get_mut(&key) {
            *kept = Some(take(expr));
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let leaving = block.stmts.iter().position(|statement| self.marks.leaving_stmts.contains(&site(statement)));
        let end = leaving.unwrap_or(block.stmts.len());
        block.stmts[..end].iter_mut().for_each(|statement| self.visit_stmt_mut(statement));
        if let (Some(position), Some(flush)) = (leaving, &self.flush) {
            block.stmts.insert(position, flush.clone());
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let outer = std::mem::take(&mut self.in_push);
        visit_mut::visit_local_mut(self, local);
        self.in_push = outer;
    }

    fn visit_field_value_mut(&mut self, field: &mut FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        if !matches!(field.expr, Expr::Path(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
