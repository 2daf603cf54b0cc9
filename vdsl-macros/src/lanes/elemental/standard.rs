//! Marked impls of std's traits. These cannot carry twins, so the runtime has a trait beside them: `Operator`.

use super::function::{Compiled, compile_function, hidden_attributes, inputs};
use super::methods::to_mark;
use super::{bounds, replaced};
use crate::context::Context;
use crate::lanes::emit::hidden;
use crate::lanes::ir::place::referent;
use crate::syntax::refuse;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, ImplItem, ItemImpl, Path, PathArguments, PathSegment, Result, Type};

const OPERATORS: &str = "Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr";

/// Traits that a lane loop never calls, and that a marked module leaves alone.
const UNCALLED: &str = "Copy Eq Ord Hash Drop Debug Display Binary Octal LowerHex UpperHex LowerExp Error Write FromStr TryFrom \
    Iterator IntoIterator FromIterator Extend Sum Product Index IndexMut Deref DerefMut AsRef AsMut Borrow";

fn is_among(name: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}

/// The module of one of std's traits that can be marked, and its function.
fn described(name: &str) -> Option<(Ident, Ident)> {
    let (module, function) = match (name, name.strip_suffix("Assign")) {
        (_, Some(plain)) if is_among(plain, OPERATORS) => ("ops", plain.to_lowercase() + "_assign"),
        _ if is_among(name, OPERATORS) || is_among(name, "Neg Not") => ("ops", name.to_lowercase()),
        ("From" | "Into", _) => ("convert", name.to_lowercase()),
        ("PartialEq", _) => ("cmp", "eq".into()),
        ("PartialOrd", _) => ("cmp", "partial_cmp".into()),
        ("Clone", _) => ("clone", "clone".into()),
        ("Default", _) => ("default", "default".into()),
        _ => return None,
    };
    Some((format_ident!("{module}"), format_ident!("{function}")))
}

pub fn is_never_elemental(block: &ItemImpl) -> bool {
    let last = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
    block.unsafety.is_some() || last.is_some_and(|last| is_among(&last.ident.to_string(), UNCALLED))
}

fn operand(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    if let GenericArgument::Type(ty) = arguments.args.first()? { Some(ty) } else { None }
}

/// The runtime's bound that goes with one of std's.
pub fn twin_bound(private: &TokenStream, bound: &PathSegment) -> Option<TokenStream> {
    let (name, operand) = (&bound.ident, operand(bound).into_iter());
    let number = quote!({ #private::traits_of_std::#name });
    match name.to_string().as_str() {
        "PartialEq" | "Eq" => Some(quote!(#private::Compares<false #(, #operand)*>)),
        "PartialOrd" | "Ord" => Some(quote!(#private::Compares<false> + #private::Compares<true #(, #operand)*>)),
        "Default" => Some(quote!(#private::Derived<#number>)),
        "Clone" | "Into" => None,
        other => described(other).map(|_| quote!(#private::Operator<#number #(, #operand)*>)),
    }
}

/// `None` if the trait is not one of std's.
pub fn mark_impl(cx: &Context, block: &mut ItemImpl, path: &Path) -> Result<Option<TokenStream>> {
    let Some(last) = path.segments.last() else { return Ok(None) };
    if is_never_elemental(block) {
        let message = match last.ident == "Drop" {
            true => "a lane value cannot implement `Drop`, because lanes copy it freely".into(),
            false => format!("a lane loop never calls `{}`; remove this mark, and mark a method instead", last.ident),
        };
        return refuse(path, message);
    }
    let Some((module, method)) = described(&last.ident.to_string()) else { return Ok(None) };
    let (name, private, mut twin) = (&last.ident, cx.private(Span::call_site()), None);
    let output = block
        .items
        .iter()
        .find_map(|item| if let ImplItem::Type(own) = item { Some(own.ty.to_token_stream()) } else { None });
    for item in &mut block.items {
        let Some(function) = to_mark(item).filter(|function| function.sig.ident != "clone_from") else { continue };
        if function.sig.ident != method {
            return refuse(
                &function.sig.ident,
                format!("a marked `{name}` has only `{method}`, from which lanes derive this; remove it"),
            );
        }
        let (attributes, held) = (hidden_attributes(&function), bounds::by_value(&function.sig));
        let passed: TokenStream =
            inputs(&function.sig).iter().map(|(_, ty, name)| quote!(let #name = #private::lent::<#ty>();)).collect();
        let Compiled { scalar, form } = compile_function(cx, function, true);
        let form = replaced(quote!(#passed #form), &["Self", ":", ":", "Output"], &|_| quote!(#output));
        (*item, twin) = (ImplItem::Verbatim(scalar), Some((attributes, held, form)));
    }
    let Some((attributes, held, form)) = twin else { return Ok(Some(block.to_token_stream())) };

    let (ty, (generics, _, clause)) = (&block.self_ty, block.generics.split_for_impl());
    let right = operand(last)
        .map_or(ty.to_token_stream(), |right| replaced(right.to_token_stream(), &["Self"], &|_| quote!(#ty)));
    let (own, implied) = (
        clause.iter().flat_map(|clause| &clause.predicates),
        bounds::implied(cx, &[&block.generics], &quote!(#ty #held)),
    );
    let clause = replaced(quote!(where #(#own,)* #implied), &["Self"], &|_| quote!(#ty));
    let (number, arguments) = (quote!({ #private::traits_of_std::#name }), &last.arguments);
    // The trait is std's, and the type has no function of its own by this name.
    let standard = quote!(<Self as ::core::#module::#name #arguments>::#method);
    let mut proofs =
        quote_spanned!(path.span()=> let _ = #private::proofs::same_item(#standard, <Self as #path>::#method););
    if module == "convert" || module == "clone" || module == "default" {
        proofs.extend(quote_spanned!(path.span()=> let _ = #private::proofs::same_item(#standard, Self::#method);));
    }
    let mut code = quote! {
        #block
        #[diagnostic::do_not_recommend]
        impl #generics #private::Operator<#number, #right> for #ty #clause {
            #attributes fn form() -> impl #private::Elemental { #proofs #form }
        }
    };
    let form = quote!(<#ty as #private::Operator<#number, #right>>::form());
    code.extend(match name.to_string().as_str() {
        "Default" => quote!(impl #generics #private::Derived<#number> for #ty #clause {}),
        "Into" => quote! {
            impl #generics #private::Operator<{ #private::traits_of_std::From }, #ty> for #right #clause {
                #[inline(always)]
                fn form() -> impl #private::Elemental { #form }
            }
        },
        "PartialEq" | "PartialOrd" => {
            let (orders, lifetime) = (name == "PartialOrd", syn::Lifetime::new("'__any", Span::call_site()));
            let (right, [step, a, b, order]) = (referent(&syn::parse2(right)?).clone(), ["step", "a", "b", "order"].map(|stem| hidden(stem, 0)));
            quote! {
                impl #generics #private::Compares<#orders, #right> for #ty #clause for<#lifetime> #ty: #private::Numbers, for<#lifetime> #right: #private::Numbers {
                    #[inline(always)]
                    fn compare<__B: #private::Backend, __M: #private::Lane, const __N: ::core::primitive::usize, __Kind: #private::RunKind>(
                        #step: &mut #private::Step<__B, __N, __Kind>,
                        #a: #private::Vectors<Self, __B, __N>,
                        #b: #private::Vectors<#right, __B, __N>,
                        #order: &mut #private::Order<__B, __M, __N>,
                    ) -> ::core::option::Option<()> {
                        #private::Order::by::<#orders, _>(#order, #step, #form, #a, #b)
                    }
                }
            }
        }
        _ => quote!(),
    });
    Ok(Some(code))
}
