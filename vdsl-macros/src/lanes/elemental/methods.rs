//! Marked methods, and the hidden [`Twin`]s through which a call finds their vector forms.

use super::function::{Compiled, compile_function, hidden_attributes, inputs, kind_bound, output, passed};
use super::{bounds, is_vkernel, own_name, standard, traits};
use crate::context::Context;
use crate::lanes::emit::{Twin, hidden};
use crate::lanes::ir::place::mutability;
use crate::syntax::mentions;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericParam, ImplItem, ImplItemFn, ItemFn, ItemImpl, Result, Signature, Visibility};

/// Whether a function that is marked by itself shows that it stands in an `impl`.
pub fn is_associated(function: &ItemFn) -> bool {
    let has_impl = ["impl", "trait"].iter().any(|word| mentions(&function.block, &Ident::new(word, Span::call_site())));
    let shown = if has_impl { function.sig.to_token_stream() } else { function.to_token_stream() };
    function.sig.receiver().is_some() || bounds::has_self(&shown)
}

/// What the twins of one function have in common.
pub struct Twins<'a> {
    pub cx: &'a Context,
    pub signature: Signature,
    pub vis: Visibility,
    pub attributes: TokenStream,
    pub clause: TokenStream,
}

impl<'a> Twins<'a> {
    pub fn of(cx: &'a Context, function: &ItemFn, owner: Option<(&syn::Generics, &syn::Type)>) -> Self {
        let (attributes, clause) = (hidden_attributes(function), bounds::of_function(cx, &function.sig, owner));
        Self { cx, signature: function.sig.clone(), vis: function.vis.clone(), attributes, clause }
    }

    fn name(&self, twin: Twin) -> proc_macro2::Ident {
        own_name(&twin.of(&self.signature.ident))
    }

    pub fn function(&self, form: TokenStream) -> TokenStream {
        let Self { cx, vis, attributes, clause, signature: Signature { generics, .. } } = self;
        let (private, name, (names, types)) =
            (cx.private(Span::call_site()), self.name(Twin::Function), passed(cx, &inputs(&self.signature)));
        let output = output(cx, &self.signature);
        quote!(#attributes #vis fn #name #generics(#names: #types, _: #output) -> impl #private::Elemental #clause { #form })
    }

    /// The twins that method calls find, which call that of `owner`, and the one that says whether this `is_inherent`.
    pub fn entries(&self, owner: TokenStream, is_inherent: bool) -> TokenStream {
        let Self { cx, vis, attributes, clause, signature } = self;
        let (private, marked, inputs) = (cx.private(Span::call_site()), self.name(Twin::Marked), inputs(signature));
        let sized = (!is_inherent).then(|| quote!(where Self: ::core::marker::Sized));
        let mut code = quote!(#[doc(hidden)] #[inline(always)] #vis fn #marked() -> impl #private::Hider #sized { #private::IsMarked::<#is_inherent> });
        let Some((receiver, (_, takes, _))) = signature.receiver().zip(inputs.first()) else { return code };
        let ((names, types), rest) = (passed(cx, &inputs[1..]), inputs[1..].iter().map(|(.., name)| name));
        let (function, generics, [route, kind]) =
            (self.name(Twin::Function), &signature.generics, ["route", "kind"].map(|stem| hidden(stem, 0)));
        let own = generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
                Some(ident)
            }
            GenericParam::Lifetime(_) => None,
        });
        let (call, rest, this) = (quote!(#owner::#function::<#(#own),*>), quote!(#(#rest,)*), receiver.self_token);
        let (shared, in_lanes, bound) = (self.name(Twin::Shared), self.name(Twin::InLanes), kind_bound(cx, takes));
        let way = quote!(#private::Route<impl ?::core::marker::Sized, #takes>);
        code.extend(quote! {
            #attributes #vis fn #in_lanes #generics(#this, #route: #way, #kind: impl #bound, #names: #types) -> impl #private::Elemental #clause {
                #call((#route.in_lanes(#kind), #rest), #private::Type::NEW)
            }
        });
        let (lifetime, receiver) = match (mutability(takes), takes) {
            (Some(true), _) => (None, quote!(#route.in_lanes(#private::Lent))),
            (Some(false), syn::Type::Reference(reference)) => {
                (reference.lifetime.as_ref(), quote!(#private::shared(#this)))
            }
            _ => {
                let copy = quote_spanned!(takes.span()=> #private::numbers(#this));
                (None, quote!(#private::shared(#copy)))
            }
        };
        let is_changed = mutability(takes) == Some(true);
        code.extend(quote! {
            #attributes #vis fn #shared #generics(&#lifetime #this, #route: #way, _: impl #private::Sharing<#is_changed>, #names: #types) -> impl #private::Elemental #clause {
                #call((#receiver, #rest), #private::Type::NEW)
            }
        });
        code
    }
}

/// A method that is marked by itself.
pub fn alone(cx: &Context, function: ItemFn) -> TokenStream {
    inherent(cx, function, None)
}

fn inherent(cx: &Context, function: ItemFn, owner: Option<(&syn::Generics, &syn::Type)>) -> TokenStream {
    let twins = Twins::of(cx, &function, owner);
    let Compiled { scalar, form } = compile_function(cx, function, false);
    [scalar, twins.function(form), twins.entries(quote!(Self), true)].into_iter().collect()
}

/// An item of a marked `impl` as a function to mark. One with `#[vkernel]` itself stays a kernel.
pub fn to_mark(item: &ImplItem) -> Option<ItemFn> {
    let ImplItem::Fn(ImplItemFn { attrs, vis, modifiers, sig, block }) = item.clone() else { return None };
    let (own, attrs): (Vec<_>, _) = attrs.into_iter().partition(is_vkernel);
    let is_elemental = own.iter().all(|attribute| attribute.to_token_stream().to_string().contains("elemental"));
    is_elemental.then(|| ItemFn { attrs, vis, modifiers, sig, block: block.into() })
}

pub fn mark_impl(cx: &Context, mut block: ItemImpl) -> Result<TokenStream> {
    if let Some((path, _)) = block.trait_.clone() {
        return Ok(standard::mark_impl(cx, &mut block, &path)?.unwrap_or_else(|| traits::mark_impl(cx, block, &path)));
    }
    for item in &mut block.items {
        if let Some(function) = to_mark(item) {
            *item = ImplItem::Verbatim(inherent(cx, function, Some((&block.generics, &block.self_ty))));
        }
    }
    Ok(block.into_token_stream())
}
