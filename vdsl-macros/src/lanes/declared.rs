//! What the kernel's own text says about the variables around a lane loop. A macro may declare others, so all of it is
//! only a hint.

use super::ir::place::{RootKind, element_type, mutability};
use crate::syntax::{hygienic_name, is_capitalised, unwrapped};
use crate::walk::{Node, Walk};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprPath, FnArg, Ident, Pat, RangeLimits, Signature, Type, WherePredicate, parse_quote};

/// The variables in scope, oldest first, each with its type where that is written.
#[derive(Clone, Default)]
pub struct Declared {
    variables: Vec<(String, Option<Type>)>,
    /// The type parameters that are bounded as numbers.
    pub number_parameters: Vec<String>,
}

impl Declared {
    pub fn of(signature: &Signature) -> Self {
        let own = signature.generics.type_params().map(|ty| (ty.ident.to_token_stream(), &ty.bounds));
        let clauses = signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let clauses = clauses.filter_map(|clause| match clause {
            WherePredicate::Type(clause) => Some((clause.bounded_ty.to_token_stream(), &clause.bounds)),
            _ => None,
        });
        let mut declared = Self::default();
        for (ty, bounds) in own.chain(clauses) {
            let bounds = bounds.to_token_stream().to_string();
            if bounds.split(' ').any(|word| ["Float", "Int", "Element"].contains(&word)) {
                declared.number_parameters.push(ty.to_string());
            }
        }
        for input in &signature.inputs {
            match input {
                FnArg::Typed(parameter) => declared.bind_pattern(&parameter.pat, Some((*parameter.ty).clone())),
                FnArg::Receiver(receiver) => declared.bind(&receiver.self_token.into(), None),
            }
        }
        declared
    }

    pub fn len(&self) -> usize {
        self.variables.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.variables.truncate(len);
    }

    /// How many variables were declared before the one of this hygienic name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.variables.iter().rposition(|(known, _)| known == name)
    }

    pub fn contains(&self, name: &Ident) -> bool {
        self.position(&hygienic_name(name)).is_some()
    }

    pub fn type_of(&self, expr: &Expr) -> Option<&Type> {
        match unwrapped(expr) {
            Expr::Path(path) => self.variables[self.position(&hygienic_name(path.path.get_ident()?))?].1.as_ref(),
            Expr::Reference(reference) => self.type_of(&reference.expr),
            _ => None,
        }
    }

    /// Notes that the latest variable holds a reference to what its type says.
    pub fn borrow_last(&mut self, mutable: bool) {
        if let Some((_, ty)) = self.variables.last_mut() {
            let (referent, mutable) = (ty.take().unwrap_or(parse_quote!(_)), mutable.then(syn::token::Mut::default));
            *ty = Some(parse_quote!(&#mutable #referent));
        }
    }

    /// Whether an expression is written or declared as a `&mut`.
    pub fn is_mutable(&self, expr: &Expr) -> bool {
        match unwrapped(expr) {
            Expr::Reference(reference) => reference.mutability.is_some(),
            other => self.type_of(other).and_then(mutability) == Some(true),
        }
    }

    /// The type of a slice of all or some of an expression's elements.
    pub fn slice_type(&self, expr: &Expr) -> Option<Type> {
        let element = match unwrapped(expr) {
            Expr::Reference(reference) => return self.slice_type(&reference.expr),
            Expr::Index(index) if matches!(unwrapped(&index.index), Expr::Range(_)) => {
                return self.slice_type(&index.expr);
            }
            other => element_type(self.type_of(other)?)?,
        };
        Some(parse_quote!([#element]))
    }

    /// As much of an expression's type as its form shows.
    pub fn evident_type(&self, expr: &Expr) -> Option<Type> {
        let element = |expr: Option<&Expr>| expr.and_then(|expr| self.evident_type(expr)).unwrap_or(parse_quote!(_));
        Some(match unwrapped(expr) {
            Expr::Range(range) if matches!(range.limits, RangeLimits::Closed(_)) => parse_quote!(RangeInclusive),
            Expr::Range(_) => parse_quote!(Range),
            Expr::Repeat(repeat) => {
                let (element, len) = (element(Some(&repeat.expr)), &repeat.len);
                parse_quote!([#element; #len])
            }
            Expr::Array(array) => {
                let (element, len) = (element(array.elems.first()), array.elems.len());
                parse_quote!([#element; #len])
            }
            Expr::Reference(reference) if matches!(unwrapped(&reference.expr), Expr::Index(_)) => {
                return self.slice_type(expr);
            }
            Expr::Struct(syn::ExprStruct { path, .. }) => parse_quote!(#path),
            Expr::Call(call) => match unwrapped(&call.func) {
                Expr::Path(function) => {
                    let owner = &function.path.segments.iter().find(|segment| is_capitalised(&segment.ident))?.ident;
                    // It may be a `Vec`, or give any other type, but is no evident number.
                    Some(parse_quote!(#owner)).filter(|_| !self.number_parameters.contains(&owner.to_string()))?
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn bind(&mut self, name: &Ident, ty: Option<Type>) {
        self.variables.push((hygienic_name(name), ty));
    }

    /// For a pattern that always matches, in which every name is a variable.
    pub fn bind_pattern(&mut self, pattern: &Pat, ty: Option<Type>) {
        match pattern {
            Pat::Type(typed) => self.bind_pattern(&typed.pat, Some((*typed.ty).clone())),
            Pat::Ident(name) if name.subpat.is_none() => self.bind(&name.ident, ty),
            _ => Walk(&mut |node| {
                if let Node::Binding(name) = node {
                    self.bind(&name.ident, None);
                }
                true
            })
            .visit_pat_mut(&mut pattern.clone()),
        }
    }

    pub fn kind_of(&self, path: &ExprPath) -> RootKind {
        let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
        match names.next().filter(|last| is_capitalised(last)) {
            Some(_) if path.path.get_ident().is_some_and(|name| self.contains(name)) => RootKind::Variable,
            Some(last) if last.to_string().contains(char::is_lowercase) => RootKind::Variant,
            Some(_) if path.qself.is_some() || names.any(is_capitalised) => RootKind::Associated,
            Some(_) => RootKind::Constant,
            None => RootKind::Variable,
        }
    }
}
