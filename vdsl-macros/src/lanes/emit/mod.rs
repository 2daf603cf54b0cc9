//! From a program to tokens: the prelude that runs before a loop, its vector form, and its scalar form.
//!
//! The runtime is in scope as `__vdsl`. The vector form has a module to itself. All else stands among the user's traits
//! and types, so it names everything by its path, or calls an inherent method of a receiver that is passed by value.

mod access;
mod arguments;
mod callee;
mod captures;
mod channels;
mod explain;
mod method;
mod parts;
mod place;
mod prelude;
mod proofs;
mod scalar;
mod shape;
mod step;
mod ties;
mod tile;
mod value;
mod whole;
mod witnesses;

pub use method::Twin;
pub use place::with_place;
pub use proofs::{FieldCheck, never_run};
pub use scalar::{ScalarForm, slice_method};

use super::ir::types::{Anchor, Ty};
use super::ir::usage::Usage;
use super::ir::{Binary, Id, Program};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use witnesses::Level;

/// A name that no code of the user's can see.
pub fn hidden(stem: &str, number: usize) -> Ident {
    format_ident!("__{stem}{number}", span = Span::mixed_site())
}

pub fn name(id: Id) -> Ident {
    hidden("v", id.0)
}

/// What the code around a vector form starts with.
pub fn imports(private: &TokenStream) -> TokenStream {
    quote!(use #private as __vdsl; use #private::methods::*;)
}

/// For what no pass produces.
fn unsupported() -> TokenStream {
    quote!(::core::compile_error!("bug in vdsl: an operation in this lane loop has no vector form");)
}

fn reduction_type(reduction: &super::ir::Reduction) -> TokenStream {
    let fold = fold_type(reduction.fold, reduction.swapped);
    if reduction.is_relaxed { quote!(__vdsl::Relaxed<#fold>) } else { fold }
}

fn fold_type(op: Binary, swapped: bool) -> TokenStream {
    let name = match op {
        Binary::Mul => format_ident!("Product"),
        Binary::Add => format_ident!("Sum"),
        other => format_ident!("{other:?}"),
    };
    if swapped { quote!(__vdsl::Swapped<__vdsl::fold::#name>) } else { quote!(__vdsl::fold::#name) }
}

/// What the vector form is handed: each field's name, value and type, and the type parameters that those need.
#[derive(Default)]
pub struct Captures {
    names: Vec<Ident>,
    values: Vec<TokenStream>,
    types: Vec<TokenStream>,
    generics: Vec<TokenStream>,
}

impl Captures {
    fn add(&mut self, name: Ident, value: impl ToTokens, ty: TokenStream) {
        self.names.push(name);
        self.values.push(value.into_token_stream());
        self.types.push(ty);
    }
}

pub struct Emitter<'a> {
    p: &'a Program,
    usage: Usage,
    /// By the number of each type's root.
    levels: Vec<Level>,
    /// Whether the code is inside the vector form, where types have names.
    inside: bool,
    /// Whether a type that lanes cannot hold is an error. An elemental function's other versions only must not be used.
    checks: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(p: &'a Program) -> Self {
        Self { p, usage: p.usage(), levels: witnesses::levels(p), inside: false, checks: true }
    }

    pub fn without_checks(self) -> Self {
        Self { checks: false, ..self }
    }

    fn is_elemental(&self) -> bool {
        self.p.result.is_some()
    }

    /// A type's name in the vector form. For one that may not be a lane, that is a way to hold it: a `Lanes`.
    fn ty(&self, ty: Ty) -> TokenStream {
        match self.p.types.anchor(ty) {
            Anchor::Primitive(name) => format_ident!("{name}").into_token_stream(),
            Anchor::Free | Anchor::Pending => quote!(i32),
            _ => hidden("T", self.p.types.root(ty).0).into_token_stream(),
        }
    }

    fn is_whole(&self, ty: Ty) -> bool {
        !self.p.types.is_lane(ty)
    }

    /// The type, or its first leaf.
    fn lane_type(&self, ty: Ty) -> TokenStream {
        let name = self.ty(ty);
        if self.is_whole(ty) { quote!(<#name as __vdsl::Lanes>::Leaf) } else { name }
    }

    /// The type of one lane's value.
    fn scalar_type(&self, ty: Ty) -> TokenStream {
        let name = self.ty(ty);
        if self.is_whole(ty) { quote!(<#name as __vdsl::Lanes>::Scalar) } else { name }
    }

    /// A value of the runtime's `Type`.
    fn witness(&self, ty: Ty) -> TokenStream {
        let name = self.ty(ty);
        match self.p.types.anchor(ty) {
            _ if self.inside => quote!(__vdsl::Type::<#name>::NEW),
            Anchor::Primitive(_) | Anchor::Free | Anchor::Pending => {
                quote!(__vdsl::Type::<::core::primitive::#name>::NEW)
            }
            _ => hidden("t", self.p.types.root(ty).0).into_token_stream(),
        }
    }

    /// Defines the vector form, and evaluates to it. The prelude's values must be in scope, and the scalar form must
    /// come first in the text, so that rustc knows its types.
    pub fn vector_form(&mut self, hint: usize, is_nested: bool, explains: bool) -> TokenStream {
        let (borrows, Captures { names, values, types, generics }) = self.captures();
        self.inside = true;
        let (shape, step) = (self.shape(hint, is_nested), self.step_function(&names, &generics));
        let explanation = self.explanation(explains);
        self.inside = false;
        let implemented = if self.is_elemental() { quote!(Elemental) } else { quote!(Body) };
        quote!({
            __vdsl::vector_form! {
                __vdsl_form
                pub(super) struct VectorForm<Captures>(pub(super) Captures);
                impl<#(#generics),*> __vdsl::#implemented for VectorForm<(#(#types,)*)> {
                    const SHAPE: __vdsl::Shape = #shape;
                    #step
                    #explanation
                }
            }
            #borrows
            __vdsl_form::VectorForm((#(#values,)*))
        })
    }
}
