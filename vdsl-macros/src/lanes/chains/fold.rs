//! Spells a fold's closure as assignments, in which *resolve* finds its reductions.

use super::apply;
use crate::syntax::{hygienic_name, mentions, same_expr, unwrapped};
use crate::tokens::refilled;
use crate::walk::{Node, Walk};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprClosure, Lifetime, Member, Pat, Result, Stmt, parse_quote};

pub struct Fold {
    /// Declares the variables.
    pub pattern: TokenStream,
    /// The variables as one value, or as one target.
    pub value: Expr,
    /// Takes in the item.
    pub update: TokenStream,
}

/// Calls `visit` for each expression that gives this one its value.
pub fn for_each_tail(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    fn of_block(block: &mut Block, visit: &mut dyn FnMut(&mut Expr)) {
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut() {
            for_each_tail(tail, visit);
        }
    }
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            for_each_tail(expr, visit)
        }
        Expr::Block(block) if block.label.is_none() => of_block(&mut block.block, visit),
        Expr::If(syn::ExprIf { then_branch, else_branch: Some((_, otherwise)), .. }) => {
            of_block(then_branch, visit);
            for_each_tail(otherwise, visit);
        }
        Expr::Match(choice) => choice.arms.iter_mut().for_each(|arm| for_each_tail(&mut arm.body, visit)),
        Expr::Return(_) => {}
        Expr::Macro(call) if ["panic", "unreachable"].iter().any(|name| call.mac.path.is_ident(name)) => {}
        _ => visit(expr),
    }
}

impl Fold {
    /// `name` is for the variable, unless the closure's own names can be used.
    pub fn new(function: &Expr, name: &Ident, item: &Ident, in_lanes: bool) -> Result<Self> {
        if let (Expr::Closure(closure), true) = (unwrapped(function), in_lanes)
            && let Some(fold) = Self::inlined(closure, item)
        {
            return Ok(fold);
        }
        let next = apply(function, &[name, item])?;
        Ok(Self { pattern: quote!(mut #name), value: parse_quote!(#name), update: quote!(#name = #next;) })
    }

    fn inlined(closure: &ExprClosure, item: &Ident) -> Option<Self> {
        let first = closure.inputs.first().filter(|_| closure.inputs.len() == 2)?;
        let (first, ty) = if let Pat::Type(typed) = first { (&*typed.pat, Some(&typed.ty)) } else { (first, None) };
        let patterns = if let Pat::Tuple(tuple) = first { tuple.elems.iter().collect() } else { vec![first] };
        let names = patterns.iter().map(|pattern| match pattern {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Some(name.ident.clone()),
            _ => None,
        });
        // The variables outlive the closure, so they must not hide the user's from the rest of the chain.
        let mut names: Vec<Ident> = names.collect::<Option<_>>()?;
        let mut body: Expr = syn::parse2(hidden(closure.body.to_token_stream(), &names)).ok()?;
        names.iter_mut().for_each(|name| name.set_span(Span::mixed_site().located_at(name.span())));
        let (pattern, value): (_, Expr) = match first {
            Pat::Tuple(_) => (quote!((#(mut #names,)*)), parse_quote!((#(#names,)*))),
            _ => (quote!(#(mut #names)*), parse_quote!(#(#names)*)),
        };
        let (label, mut is_plain, mut returns) = (
            Lifetime::new("'__fold", Span::mixed_site()),
            (1..names.len()).all(|k| !names[..k].contains(&names[k])),
            false,
        );
        assign(&value, &mut body);
        Walk(&mut |node| {
            match node {
                Node::Binding(binding) => is_plain &= !is_among(&binding.ident, &names),
                Node::Expr(Expr::Try(_)) => is_plain = false,
                Node::Expr(Expr::Closure(_)) | Node::Item(_) => return false,
                Node::Expr(expr) => {
                    if let Expr::Return(syn::ExprReturn { expr: Some(result), .. }) = expr {
                        assign(&value, result);
                        (*expr, returns) = (parse_quote!({ #result; break #label }), true);
                    }
                }
                _ => {}
            }
            true
        })
        .visit_expr_mut(&mut body);
        let (second, ty, label) = (&closure.inputs[1], ty.into_iter(), returns.then(|| quote!(#label:)));
        let update = quote!(#label { let #second = #item; #body; });
        is_plain.then(|| Self { pattern: quote!(#pattern #(: #ty)*), value, update })
    }
}

fn is_among(name: &Ident, names: &[Ident]) -> bool {
    names.iter().any(|own| own == name && hygienic_name(own) == hygienic_name(name))
}

/// Gives these names a hygiene of their own.
fn hidden(tokens: TokenStream, names: &[Ident]) -> TokenStream {
    let hide = |token| match token {
        TokenTree::Group(group) => refilled(&group, hidden(group.stream(), names)),
        TokenTree::Ident(mut name) if is_among(&name, names) => {
            name.set_span(Span::mixed_site().located_at(name.span()));
            name.into()
        }
        other => other,
    };
    tokens.into_iter().map(hide).collect()
}

/// Makes an expression assign its value to `target`, in the branches that change it.
fn assign(target: &Expr, expr: &mut Expr) {
    for_each_tail(expr, &mut |tail| {
        *tail = match parts(target, tail) {
            _ if same_expr(target, tail) => parse_quote!({}),
            Some(mut parts) => {
                parts.iter_mut().for_each(|(target, part)| assign(target, part));
                let parts = parts.iter().map(|(_, part)| part).filter(|part| !is_empty(part));
                parse_quote!({ #(#parts;)* })
            }
            None => parse_quote!(#target = #tail),
        }
    });
    // An arg-min has its assignments directly in the block of an `if` that has no `else`.
    Walk(&mut |node| {
        if let Node::Expr(Expr::If(branch)) = node {
            branch.else_branch.take_if(|(_, otherwise)| is_empty(otherwise));
            if let Some(Stmt::Expr(Expr::Block(last), None)) = branch.then_branch.stmts.last()
                && last.label.is_none()
            {
                let last = last.block.stmts.clone();
                branch.then_branch.stmts.pop();
                branch.then_branch.stmts.extend(last);
            }
        }
        true
    })
    .visit_expr_mut(expr);
}

fn is_empty(expr: &Expr) -> bool {
    let Expr::Block(block) = expr else { return false };
    block.block.stmts.iter().all(|statement| matches!(statement, Stmt::Expr(inner, _) if is_empty(inner)))
}

/// Each part of a tuple or a struct with its own target, unless one needs the old value of an earlier one.
fn parts(target: &Expr, value: &Expr) -> Option<Vec<(Expr, Expr)>> {
    let fields: Vec<(Member, &Expr)> = match value {
        Expr::Tuple(tuple) => tuple.elems.iter().enumerate().map(|(k, part)| (k.into(), part)).collect(),
        Expr::Struct(literal) if literal.rest.as_ref().is_none_or(|rest| same_expr(rest, target)) => {
            literal.fields.iter().map(|field| (field.member.clone(), &field.expr)).collect()
        }
        _ => return None,
    };
    let targets: Vec<Expr> = match target {
        Expr::Tuple(tuple) if tuple.elems.len() == fields.len() => tuple.elems.iter().cloned().collect(),
        Expr::Path(_) => fields.iter().map(|(member, _)| parse_quote!(#target.#member)).collect(),
        _ => return None,
    };
    let mut is_in_order = true;
    for (k, (_, part)) in fields.iter().enumerate() {
        let is_named = |name: &Ident| targets[..k].iter().any(|earlier| mentions(earlier, name));
        Walk(&mut |node| match node {
            Node::Expr(expr) if targets[k..].iter().any(|later| same_expr(later, expr)) => false,
            Node::Expr(Expr::Path(path)) => {
                is_in_order &= !path.path.get_ident().is_some_and(is_named);
                false
            }
            Node::Macro(_) => std::mem::replace(&mut is_in_order, k == 0),
            _ => true,
        })
        .visit_expr_mut(&mut (*part).clone());
    }
    is_in_order.then(|| targets.into_iter().zip(fields.into_iter().map(|(_, part)| part.clone())).collect())
}
