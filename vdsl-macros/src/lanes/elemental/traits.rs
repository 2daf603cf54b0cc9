//! Marked traits and their impls. A trait carries its methods' twins, and a macro of its own name that adds them to an
//! impl, with the check that no inherent method hides one.

use super::function::{Compiled, compile_function, inputs};
use super::methods::{Twins, to_mark};
use super::{bounds, is_vkernel, own_name};
use crate::context::Context;
use crate::lanes::emit::Twin;
use crate::lanes::ir::types::name_code;
use crate::lanes::operations::Operation;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{ImplItem, ItemFn, ItemImpl, ItemTrait, Path, TraitItem, TraitItemFn, Visibility, parse_quote};

/// A call that tells how the implementor is held, and compiles only if this method's twins are the right ones.
fn way(owner: &TokenStream, method: &Ident) -> TokenStream {
    let code = name_code(&method.unraw().to_string());
    quote!(#owner::__vdsl_way::<#code>())
}

pub fn mark_trait(cx: &Context, mut definition: ItemTrait) -> TokenStream {
    let (private, name, arguments) =
        (cx.private(Span::call_site()), definition.ident.clone(), definition.generics.clone());
    let (_, arguments, _) = arguments.split_for_impl();
    let (owner, held) =
        (quote!(<Self as #name #arguments>), quote!(#private::Type<impl #private::Lanes<Scalar = Self>>));
    let (mut checked, mut holds_self, sized) = (Vec::new(), false, quote!(Self: ::core::marker::Sized));
    for item in &mut definition.items {
        let TraitItem::Fn(TraitItemFn { attrs, modifiers, sig, default, .. }) = item.clone() else { continue };
        if attrs.iter().any(is_vkernel) {
            continue;
        }
        let (method, has_body, block) = (sig.ident.clone(), default.is_some(), default.unwrap_or(parse_quote!({})));
        let function = ItemFn { attrs, vis: Visibility::Inherited, modifiers, sig, block: block.into() };
        holds_self |=
            bounds::has_self(&super::replaced(bounds::by_value(&function.sig), &["Self", ":"], &|_| quote!()));
        // A generic function is no value by itself.
        if function.sig.generics.params.is_empty()
            && !crate::syntax::mentions(&function.sig, &Ident::new("impl", Span::call_site()))
        {
            let (code, is_primitives) =
                (name_code(&method.unraw().to_string()), Operation::named(&method.to_string()).is_some());
            let marked = Twin::Marked.of(&method);
            checked.push(quote!(#method #marked #code #is_primitives));
        }
        let (mut twins, names) =
            (Twins::of(cx, &function, None), inputs(&function.sig).into_iter().map(|(.., name)| name));
        twins.clause.extend(sized.clone());
        let (way, way_twin) = (way(&owner, &method), own_name(&Twin::Way.of(&method)));
        let Compiled { scalar, form } = match has_body {
            true => compile_function(cx, function, false),
            false => Compiled {
                scalar: item.to_token_stream(),
                form: quote!(#(let _ = #names;)* #private::unmarked::<Self>(); #private::Builtin),
            },
        };
        let (function, entries) = (twins.function(quote!(#way; #form)), twins.entries(owner.clone(), false));
        *item = TraitItem::Verbatim(quote! {
            #scalar #function #entries
            #[doc(hidden)]
            fn #way_twin(&self) -> #held where #sized { #way }
        });
    }
    definition.items.push(parse_quote! {
        #[doc(hidden)]
        fn __vdsl_way<const CALLED: ::core::primitive::u64>() -> #held where #sized { #private::unmarked::<Self>() }
    });
    if holds_self {
        definition.colon_token.get_or_insert_default();
        definition.supertraits.push(parse_quote!(#private::Numbers));
    }
    let unique = name_code(&format!("{:?} {}", name.span(), definition.to_token_stream()));
    let (own, vis, name) = (format_ident!("__vdsl_trait_{unique:x}"), &definition.vis, own_name(&name));
    let export = matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #definition
        #[doc(hidden)]
        #export
        macro_rules! #own {
            ([$($error:tt)*] [$($twins:tt)*] [$($private:tt)*] $($header:tt)*) => {
                $($twins)*
                $($private)*::way_of_impl! { $($header)* #(#checked;)* }
            };
        }
        #[doc(hidden)]
        #vis use #own as #name;
    }
}

pub fn mark_impl(cx: &Context, mut block: ItemImpl, path: &Path) -> TokenStream {
    let (private, owner, mut twins) = (cx.private(Span::call_site()), quote!(<Self as #path>), TokenStream::new());
    for item in &mut block.items {
        let Some(function) = to_mark(item) else { continue };
        let (own, way) = (Twins::of(cx, &function, None), way(&owner, &function.sig.ident));
        let Compiled { scalar, form } = compile_function(cx, function, false);
        twins.extend(own.function(quote!(#way; #form)));
        *item = ImplItem::Verbatim(scalar);
    }
    let (mut bare, ty) = (path.clone(), &block.self_ty);
    bare.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    let message =
        format!("`{}` is not elemental; mark the trait `#[vkernel(elemental)]` too", crate::syntax::quoted(&bare));
    let error = syn::Error::new_spanned(path, message).into_compile_error();
    let is_concrete = block.generics.params.is_empty() && !ty.to_token_stream().to_string().contains(['&', '\'']);
    let header = if is_concrete { quote!(concrete #ty,) } else { quote!(generic #path,) };
    block.items.push(ImplItem::Verbatim(quote!(__Twins! { [#error] [#twins] [#private] #header })));
    quote!(const _: () = { use #private::unmarked_trait as __Twins; { use #bare as __Twins; #block } };)
}
