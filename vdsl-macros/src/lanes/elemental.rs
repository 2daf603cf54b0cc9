//! An elemental function: the function itself in scalar form, and a type of its name that prepares its vector form.

use super::declared::Declared;
use super::emit::{Emitter, ScalarForm, hidden, imports, never_run};
use super::ir::tree::is_reference;
use super::ir::types::Ty;
use super::resolve;
use crate::context::Context;
use crate::kernel::with_body;
use crate::syntax::primitive_name;
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::quote;
use syn::{Error, FnArg, Ident, ItemFn, PatType, Result, Type, parse_quote};

pub fn expand(cx: &Context, mut function: ItemFn) -> Result<TokenStream> {
    let (parameters, items) = (parameters(&function)?, super::take_items(&mut function.block));
    let names: Vec<Ident> = (0..parameters.len()).map(|k| hidden("argument", k)).collect();
    let tree = resolve::elemental(&Declared::of(&function.sig), &function.sig, &names, &function.block)?;
    let program = super::compile(cx, &tree)?;
    let [scalar, typed] = [false, true].map(|witnesses| {
        let mut body = Group::new(Delimiter::Brace, ScalarForm::of(&tree, &program, witnesses, quote!()));
        body.set_span(function.block.brace_token.span.join());
        body
    });

    let mut emitter = Emitter::new(&program);
    let fields =
        emitter.field_checks().into_iter().map(|super::emit::FieldCheck { owner, probe, .. }| quote!(#owner #probe;));
    let (fields, witnesses, proofs, invariants) =
        (never_run(fields.collect()), emitter.witnesses(), emitter.proofs(), emitter.invariants());
    let form = if program.types.conflict { quote!(__vdsl::NotElemental) } else { emitter.vector_form(0) };
    let (private, explained, is_ready) =
        (cx.private(Span::call_site()), super::explain(cx, &program), emitter.is_ready());
    let imports = [imports(&private), items];
    let imports = quote!(#(#imports)*);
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
    // `prepare` has a copy of the body.
    let allowed = function.attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let allowed =
        allowed.filter(|list| list.path.is_ident("allow") || list.path.is_ident("expect")).map(|list| &list.tokens);
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    Ok(quote! {
        #function_item

        #[doc(hidden)]
        #vis struct #name {}

        #[doc(hidden)]
        #[allow(clippy::all, clippy::pedantic)]
        #(#[allow(#allowed)])*
        impl #name {
            #[inline(always)]
            #vis fn name(self) -> &'static ::core::primitive::str {
                ::core::any::type_name::<Self>()
            }

            #[inline(always)]
            #vis fn prepare #generics(self, (#(#names,)*): (#(#types,)*)) -> ::core::option::Option<impl #private::Elemental> #where_clause {
                #imports
                #adopted
                #fields
                #witnesses
                #proofs
                let _ = |#(#parameters),*| #output #typed;
                #invariants
                if #is_ready { ::core::option::Option::Some(#form) } else { ::core::option::Option::None }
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
    checked.collect()
}
