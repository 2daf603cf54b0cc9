//! Places outside the loop.

use super::{Id, Visit};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{GenericArgument, Member, PathArguments, Type};

#[derive(Clone)]
pub struct Place {
    pub root: Rc<Root>,
    pub path: Vec<Projection>,
    /// The expression that last named it.
    pub tokens: TokenStream,
}

/// A variable, constant or static.
pub struct Root {
    pub tokens: TokenStream,
    /// Its name, with a variable's hygiene.
    pub name: String,
    pub kind: RootKind,
    /// A hint, which whoever relies on it must have rustc prove.
    pub written_type: Option<Type>,
}

/// How a root is named. Nothing that a wrong guess could break goes unchecked by rustc.
#[derive(Clone, Copy, PartialEq)]
pub enum RootKind {
    Variable,
    /// In capitals, by a path that can be a const generic argument.
    Constant,
    /// In capitals, after a type.
    Associated,
    /// In camel case, as a unit struct or a variant is.
    Variant,
}

impl RootKind {
    pub fn is_in_capitals(self) -> bool {
        matches!(self, RootKind::Constant | RootKind::Associated)
    }
}

#[derive(Clone, PartialEq)]
pub enum Projection {
    Field(Member),
    Deref,
    Index(Id),
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

impl Place {
    pub fn new(root: Rc<Root>, tokens: TokenStream) -> Self {
        Self { root, path: Vec::new(), tokens }
    }

    pub fn span(&self) -> Span {
        syn::spanned::Spanned::span(&self.tokens)
    }

    pub fn prefix(&self, len: usize) -> Place {
        Place { path: self.path[..len].to_vec(), ..self.clone() }
    }

    pub fn extended(mut self, step: Projection, at: &dyn ToTokens) -> Place {
        self.path.push(step);
        Place { tokens: at.to_token_stream(), ..self }
    }

    pub fn indices(&self) -> Vec<Id> {
        indices(&self.path)
    }

    /// Its indices, if all are literals. It is then one place throughout the loop.
    pub fn literal_indices(&self, values: &dyn super::Values) -> Option<Vec<i128>> {
        self.indices().into_iter().map(|index| values.as_integer(index)).collect()
    }

    pub fn visit(&mut self, visit: Visit) {
        for step in &mut self.path {
            if let Projection::Index(index) = step {
                visit(index);
            }
        }
    }

    /// The place without the values of its indices. All places of one origin have one type.
    pub fn origin(&self) -> String {
        self.path.iter().fold(self.root.name.clone(), |origin, step| match step {
            Projection::Field(member) => format!("{origin}.{}", member_name(member)),
            Projection::Deref => origin + "*",
            Projection::Index(_) => origin + "[]",
        })
    }

    /// Whether one of the two lies inside the other for some values of their indices.
    pub fn may_meet(&self, other: &Place) -> bool {
        let is_step = |step: &&Projection| **step != Projection::Deref;
        let mut steps = self.path.iter().filter(is_step).zip(other.path.iter().filter(is_step));
        self.root.name == other.root.name
            && steps.all(|pair| !matches!(pair, (Projection::Field(a), Projection::Field(b)) if member_name(a) != member_name(b)))
    }

    /// What the kernel's text suggests that its type is.
    pub fn written_type(&self) -> Option<&Type> {
        self.path.iter().try_fold(self.root.written_type.as_ref()?, |ty, step| match (step, pointee(ty)) {
            (Projection::Deref, ty) => Some(ty),
            (Projection::Index(_), ty) => element_type(ty),
            (Projection::Field(Member::Unnamed(position)), Type::Tuple(tuple)) => {
                tuple.elems.get(position.index as usize)
            }
            _ => None,
        })
    }
}

pub fn indices(path: &[Projection]) -> Vec<Id> {
    path.iter().filter_map(|step| if let Projection::Index(index) = step { Some(*index) } else { None }).collect()
}

pub fn unwrapped_type(ty: &Type) -> &Type {
    match ty {
        Type::Paren(syn::TypeParen { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => unwrapped_type(elem),
        _ => ty,
    }
}

/// Whether a type is written as a reference, and then whether as a `&mut`.
pub fn mutability(ty: &Type) -> Option<bool> {
    if let Type::Reference(reference) = unwrapped_type(ty) { Some(reference.mutability.is_some()) } else { None }
}

/// Whether a type is written as one that is not std's. It may yet be an alias of one.
pub fn seems_users(ty: &Type) -> bool {
    let Type::Path(path) = referent(ty) else { return false };
    let standard = "Vec Box Rc Arc Cow LazyLock Option Result Range RangeInclusive Ref RefMut String MaybeUninit";
    let is_users =
        |name: &syn::Ident| crate::syntax::is_capitalised(name) && !standard.split(' ').any(|own| name == own);
    path.path.segments.last().is_some_and(|last| is_users(&last.ident))
}

/// The type behind any references.
pub fn referent(ty: &Type) -> &Type {
    match unwrapped_type(ty) {
        Type::Reference(reference) => referent(&reference.elem),
        other => other,
    }
}

/// The type behind any references and boxes.
fn pointee(ty: &Type) -> &Type {
    argument_of(referent(ty), "Box").map_or(referent(ty), pointee)
}

pub fn element_type(ty: &Type) -> Option<&Type> {
    match pointee(ty) {
        Type::Slice(slice) => Some(&slice.elem),
        Type::Array(array) => Some(&array.elem),
        other => argument_of(other, "Vec"),
    }
}

fn argument_of<'a>(ty: &'a Type, name: &str) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == name)?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    if let GenericArgument::Type(argument) = arguments.args.first()? { Some(argument) } else { None }
}
