//! An elemental function: the function itself in scalar form, and a type of its name that prepares its vector form.

use super::declared::Declared;
use super::emit::{Emitter, hidden, scalar_form};
use super::ir::types::Ty;
use super::lower::{self, Lowered, is_reference};
use crate::collections::Collect;
use crate::context::Context;
use crate::kernel::with_body;
use crate::syntax::primitive_name;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Block, Error, FnArg, Ident, ItemFn, PatType, Result, Stmt, Type, parse_quote};

pub fn expand(cx: &Context, mut function: ItemFn) -> Result<TokenStream> {
    let parameters = parameters(&function)?;
    let (items, statements): (Vec<Stmt>, _) =
        std::mem::take(&mut function.block.stmts).into_iter().partition(|statement| matches!(statement, Stmt::Item(_)));
    function.block.stmts = statements;
    super::desugar::desugar(&mut function.block)?;
    let (declared, names): (_, Vec<Ident>) =
        (Declared::of(&function), (0..parameters.len()).map(|k| hidden("argument", k)).collect_vec());

    // Marks are by address, so each copy of the body is lowered for itself.
    let rewrite = |body: &mut Block, witnesses: bool| -> Result<Lowered> {
        let lowered = lower::elemental(&declared, &function.sig, &names, body)?;
        scalar_form(body, &lowered.program, &lowered.marks, witnesses, None);
        Ok(lowered)
    };
    let (mut scalar, mut typed) = (function.block.clone(), function.block.clone());
    rewrite(&mut scalar, false)?;
    let Lowered { program, notes, .. } = rewrite(&mut typed, true)?;

    let mut emitter = Emitter::new(&program, true);
    let (fields, witnesses, invariants) = (emitter.field_checks(), emitter.witnesses(), emitter.invariants(&[]));
    let form = if program.types.conflict { quote!(__vdsl::NotElemental) } else { emitter.vector_form(0) };
    let (private, explained) = (cx.private(Span::call_site()), super::explain(cx, &notes));
    let imports = quote!(use #private as __vdsl; #(#items)*);
    if !function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline]));
    }
    let function_item = with_body(&function, quote!(#imports #explained match () { () => #scalar }));

    // Any lane stands for a primitive, so that only the caller's scalar form reports an argument of the wrong type.
    let (mut types, mut adopted) = (Vec::new(), TokenStream::new());
    for (PatType { ty, .. }, name) in std::iter::zip(&parameters, &names) {
        if primitive_name(ty).and_then(|name| Ty::named(&name)).is_some() {
            types.push(quote!(impl #private::Lane));
            adopted.extend(quote!(let #name = __vdsl::Type::<#ty>::NEW.adopt(#name);));
        } else {
            types.push(quote!(#ty));
        }
    }
    let (vis, name, output) = (&function.vis, &function.sig.ident, &function.sig.output);
    let (generics, where_clause) = (&function.sig.generics, &function.sig.generics.where_clause);
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    Ok(quote! {
        #function_item

        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #vis struct #name {}

        #[allow(dead_code, unused, missing_docs, clippy::all, clippy::pedantic)]
        impl #name {
            #[inline(always)]
            #vis fn name() -> &'static ::core::primitive::str {
                ::core::any::type_name::<Self>()
            }

            #[inline(always)]
            #vis fn prepare #generics((#(#names,)*): (#(#types,)*)) -> impl #private::Elemental #where_clause {
                #imports
                #adopted
                #fields
                #witnesses
                let _ = |#(#parameters),*| #output #typed;
                #invariants
                #form
            }
        }
    })
}

fn parameters(function: &ItemFn) -> Result<Vec<PatType>> {
    if let syn::Safety::Unsafe(token) = &function.sig.safety {
        return Err(Error::new_spanned(
            token,
            "an elemental function cannot be `unsafe`, because a lane loop cannot hold an `unsafe` block",
        ));
    }
    let checked = function.sig.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => Err(Error::new_spanned(
            receiver,
            "an elemental function is a free function; take `this: &Type` instead of `self`",
        )),
        FnArg::Typed(parameter) => match &*parameter.ty {
            Type::Reference(reference) if reference.mutability.is_some() => Err(Error::new_spanned(
                reference,
                "an elemental function cannot take `&mut`, which all lanes would share; return the value instead",
            )),
            Type::ImplTrait(_) | Type::Ptr(_) | Type::FnPtr(_) if !is_reference(&parameter.ty) => {
                Err(Error::new_spanned(
                    &parameter.ty,
                    "an elemental function takes lane types, tuples and arrays of them, and shared references",
                ))
            }
            _ => Ok(parameter.clone()),
        },
    });
    checked.try_collect_vec()
}
