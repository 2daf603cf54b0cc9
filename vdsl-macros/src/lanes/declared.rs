//! What the kernel's own text says about the variables outside a lane loop.

use crate::collections::{Collect, Map};
use crate::syntax::{hygienic_name, unwrapped};
use crate::walk::{Node, Walk};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{
    Expr, GenericArgument, Ident, Item, ItemFn, Local, Pat, PatIdent, PatType, PathArguments, RangeLimits, Type,
    parse_quote,
};

/// Every variable of the kernel, with its type where that is written and the name is bound only once.
#[derive(Clone, Default)]
pub struct Declared {
    variables: Map<String, Option<Type>>,
    type_parameters: Vec<Ident>,
}

impl Declared {
    pub fn of(function: &ItemFn) -> Self {
        let type_parameters = function.sig.generics.type_params().map(|ty| ty.ident.clone()).collect_vec();
        let mut declared = Self { type_parameters, ..Self::default() };
        Walk(&mut |node| declared.declare(node)).visit_item_fn_mut(&mut function.clone());
        declared
    }

    pub fn contains(&self, name: &Ident) -> bool {
        self.variables.contains_key(&hygienic_name(name))
    }

    /// Whether a type's name is that of a parameter: the function's own, or the usual one of an `impl`.
    pub fn is_generic(&self, name: &str) -> bool {
        name == "T" || self.type_parameters.iter().any(|parameter| parameter == name)
    }

    pub fn type_of(&self, name: &Ident) -> Option<&Type> {
        self.variables.get(&hygienic_name(name))?.as_ref()
    }

    pub fn type_of_expr(&self, expr: &Expr) -> Option<&Type> {
        match unwrapped(expr) {
            Expr::Path(path) => self.type_of(path.path.get_ident()?),
            Expr::Reference(reference) => self.type_of_expr(&reference.expr),
            _ => None,
        }
    }

    /// The variable that an expression takes a range of, and the type of that range.
    fn sliced<'e>(&self, expr: &'e Expr) -> Option<(&'e Ident, Type)> {
        match unwrapped(expr) {
            Expr::Reference(reference) => self.sliced(&reference.expr),
            Expr::Index(index) if matches!(unwrapped(&index.index), Expr::Range(_)) => match unwrapped(&index.expr) {
                Expr::Path(path) => {
                    let name = path.path.get_ident()?;
                    let element = element_type(self.type_of(name)?)?;
                    Some((name, parse_quote!([#element])))
                }
                range => self.sliced(range),
            },
            _ => None,
        }
    }

    pub fn bind(&mut self, name: &Ident, ty: Option<Type>) {
        let name = hygienic_name(name);
        let is_first = !self.variables.contains_key(&name);
        self.variables.insert(name, if is_first { ty } else { None });
    }

    /// Binds what a node declares. Returns whether more is to be found inside it.
    fn declare(&mut self, node: Node) -> bool {
        match node {
            Node::Typed(PatType { pat, ty, .. }) => {
                let Pat::Ident(simple) = &**pat else { return true };
                self.bind(&simple.ident, Some((**ty).clone()));
            }
            Node::Local(Local { pat: Pat::Ident(PatIdent { ident, subpat: None, .. }), init: Some(init), .. }) => {
                Walk(&mut |node| self.declare(node)).visit_local_init_mut(init);
                match self.sliced(&init.expr) {
                    // Of `let x = &x[..n]`, both variables have those elements.
                    Some((source, slice)) if hygienic_name(source) == hygienic_name(ident) => {
                        self.variables.insert(hygienic_name(ident), Some(slice));
                    }
                    sliced => self.bind(ident, sliced.map(|(_, slice)| slice).or_else(|| evident_type(&init.expr))),
                }
            }
            Node::Binding(pattern) => {
                self.bind(&pattern.ident, None);
                return true;
            }
            // A plain function hides an elemental one of its name, though not the type through which lanes call that.
            Node::Item(Item::Fn(function)) => {
                if !function.attrs.iter().any(|attribute| attribute.to_token_stream().to_string().contains("elemental"))
                {
                    self.bind(&function.sig.ident, None);
                }
            }
            Node::Item(_) => {}
            _ => return true,
        }
        false
    }
}

/// As much of an expression's type as its form shows.
fn evident_type(expr: &Expr) -> Option<Type> {
    let element = |expr: Option<&Expr>| expr.and_then(evident_type).unwrap_or_else(|| parse_quote!(_));
    Some(match unwrapped(expr) {
        Expr::Range(range) if matches!(range.limits, RangeLimits::Closed(_)) => parse_quote!(RangeInclusive),
        Expr::Range(_) => parse_quote!(Range),
        Expr::Repeat(repeat) => {
            let (element, len) = (element(Some(&repeat.expr)), &repeat.len);
            parse_quote!([#element; #len])
        }
        // A `#[cfg]` could take an element away.
        Expr::Array(array) if !array.elems.to_token_stream().to_string().contains('#') => {
            let (element, len) = (element(array.elems.first()), array.elems.len());
            parse_quote!([#element; #len])
        }
        _ => return None,
    })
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
