//! What the kernel's own text says about the variables outside a lane loop.

use crate::syntax::{hygienic_name, unwrapped};
use quote::ToTokens;
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{
    Expr, GenericArgument, Ident, Item, ItemFn, Local, Pat, PatIdent, PatType, PathArguments, RangeLimits, Type,
};

/// Every variable of the kernel, with its type where that is written and the name is bound only once.
#[derive(Clone, Default)]
pub struct Declared(HashMap<String, Option<Type>>);

impl Declared {
    pub fn of(function: &ItemFn) -> Self {
        let mut declared = Self::default();
        declared.visit_signature(&function.sig);
        declared.visit_block(&function.block);
        declared
    }

    pub fn contains(&self, name: &Ident) -> bool {
        self.0.contains_key(&hygienic_name(name))
    }

    pub fn type_of(&self, name: &Ident) -> Option<&Type> {
        self.0.get(&hygienic_name(name))?.as_ref()
    }

    pub fn type_of_expr(&self, expr: &Expr) -> Option<&Type> {
        match unwrapped(expr) {
            Expr::Path(path) => self.type_of(path.path.get_ident()?),
            Expr::Reference(reference) => self.type_of_expr(&reference.expr),
            _ => None,
        }
    }

    pub fn bind(&mut self, name: &Ident, ty: Option<Type>) {
        self.0.entry(hygienic_name(name)).and_modify(|known| *known = None).or_insert(ty);
    }
}

impl Visit<'_> for Declared {
    fn visit_pat_type(&mut self, typed: &PatType) {
        match &*typed.pat {
            Pat::Ident(simple) => self.bind(&simple.ident, Some((*typed.ty).clone())),
            pattern => self.visit_pat(pattern),
        }
    }

    fn visit_local(&mut self, local: &Local) {
        if let (Pat::Ident(simple), Some(init)) = (&local.pat, &local.init)
            && let Expr::Range(range) = unwrapped(&init.expr)
        {
            let inclusive = matches!(range.limits, RangeLimits::Closed(_));
            self.bind(
                &simple.ident,
                Some(if inclusive { syn::parse_quote!(RangeInclusive) } else { syn::parse_quote!(Range) }),
            );
        } else {
            visit::visit_local(self, local);
        }
    }

    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        self.bind(&pattern.ident, None);
        visit::visit_pat_ident(self, pattern);
    }

    /// A plain function hides an elemental one of its name, though not the type through which lanes call that.
    fn visit_item(&mut self, item: &Item) {
        if let Item::Fn(function) = item
            && !function.attrs.iter().any(|attribute| attribute.to_token_stream().to_string().contains("elemental"))
        {
            self.bind(&function.sig.ident, None);
        }
    }
}

/// The type behind any references and boxes.
pub fn referent(ty: &Type) -> &Type {
    match ty {
        Type::Reference(reference) => referent(&reference.elem),
        Type::Paren(inner) => referent(&inner.elem),
        Type::Group(inner) => referent(&inner.elem),
        _ => argument_of(ty, "Box").map_or(ty, referent),
    }
}

pub fn element_type(ty: &Type) -> Option<&Type> {
    match referent(ty) {
        Type::Slice(slice) => Some(&slice.elem),
        Type::Array(array) => Some(&array.elem),
        other => argument_of(other, "Vec"),
    }
}

pub fn is_named(ty: &Type, name: &str) -> bool {
    matches!(referent(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}

fn argument_of<'a>(ty: &'a Type, name: &str) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == name)?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    if let GenericArgument::Type(argument) = arguments.args.first()? { Some(argument) } else { None }
}
