//! Finds a method's vector form through its hidden twins, and has rustc prove that they are those of the method that
//! the scalar form calls.

use super::callee::kind;
use super::proofs::{never_run, pointee};
use super::scalar::primitive_probe;
use super::{Emitter, hidden};
use crate::lanes::ir::Callee;
use crate::lanes::ir::flow::Target;
use crate::lanes::ir::types::Ty;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// The hidden functions that stand beside a marked one.
#[derive(Clone, Copy)]
pub enum Twin {
    /// Makes the vector form of all the arguments. rustc names it if it is missing.
    Function,
    /// These two call that, for a receiver that all lanes share and for one in lanes.
    Shared,
    InLanes,
    /// In a trait: how an implementor is held.
    Way,
    /// Whether the function that its name finds is inherent and marked.
    Marked,
}

impl Twin {
    pub fn of(self, name: &Ident) -> Ident {
        let span = name.span();
        match self {
            Twin::Function => format_ident!("{}_marked_elemental", name, span = span),
            Twin::Shared => format_ident!("__vdsl_shared_{}", name, span = span),
            Twin::InLanes => format_ident!("__vdsl_lanes_{}", name, span = span),
            Twin::Way => format_ident!("__vdsl_way_{}", name, span = span),
            Twin::Marked => format_ident!("__vdsl_marked_{}", name, span = span),
        }
    }
}

/// Stands in for a twin that is not there, one step of the lookup later. It is an error unless none is needed.
fn fallback(name: &Ident, is_shared: bool) -> TokenStream {
    let message = format!("a lane loop cannot call `{name}` of `{{Self}}`, which is not elemental");
    let note = format!(
        "mark `{name}` or its `impl` `#[vkernel(elemental)]`, move the call out of the loop, or start a rare block with `vdsl::serial();`"
    );
    let own = Ident::new(&syn::ext::IdentExt::unraw(name).to_string(), Span::call_site());
    let (twin, owner) = match is_shared {
        true => (Twin::Shared.of(&own), quote!(&__T)),
        false => (Twin::InLanes.of(&own), quote!(__T)),
    };
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = "this call might have side effects", note = #note)]
        trait __Twinless {}
        #[diagnostic::do_not_recommend]
        impl __Twinless for __vdsl::Builtin {}
        trait __Twin<__T: ?::core::marker::Sized> {
            #[inline(always)]
            fn #twin<__W: ?::core::marker::Sized, __Kind, __Arguments>(&self, _: __vdsl::Route<__W, __W>, _: __Kind, _: __Arguments) -> __vdsl::Builtin
            where
                __T: __Twinless,
            {
                __vdsl::Builtin
            }
        }
        impl<__T: ?::core::marker::Sized> __Twin<__T> for #owner {}
    }
}

/// Fails unless the method that takes `takes` is the first of its name on the way from `written`.
fn first_on_the_way(name: &Ident, operands: usize, written: &Ident, takes: &Ident) -> TokenStream {
    let (own, first) = (Ident::new(&name.to_string(), Span::call_site()), hidden("first", 0));
    let (parameters, arguments) = (vec![quote!(_: ()); operands], vec![quote!(__vdsl::proofs::any()); operands]);
    let steps = [quote!(#first), quote!(#first.borrowed()), pointee(quote!(#first), false)].map(|step| {
        let call =
            quote_spanned!(name.span()=> __vdsl::pair(#step, #takes).__vdsl_if_other().any().#name(#(#arguments),*));
        super::ties::checked(quote!(__vdsl::is_probed), call, name.span())
    });
    quote!({
        trait __Probe: ::core::marker::Sized {
            fn #own(self #(, #parameters)*) -> __vdsl::proofs::Probed { __vdsl::proofs::Probed }
        }
        impl<__T> __Probe for __T {}
        let #first = __vdsl::pair(#written, #takes).__vdsl_if_other();
        #(#steps;)*
    })
}

impl Emitter<'_> {
    pub(super) fn method_form(
        &self,
        callee: &Callee,
        arguments: TokenStream,
        missing: &TokenStream,
        receivers: &mut Vec<Ty>,
    ) -> TokenStream {
        let (Target::Method(name, generics, operation), receiver) = (&callee.target, &callee.arguments[0]) else {
            return super::unsupported();
        };
        let [written, takes, owner, form] = ["written", "takes", "owner", "form"].map(|stem| hidden(stem, 0));
        let (witness, span, operands) = (self.witness(receiver.ty), name.span(), callee.arguments.len() - 1);
        let (base, mut probes) = (pointee(witness.clone(), true), TokenStream::new());
        let own = if operation.is_some() { quote!(#base.__vdsl_unless_primitive(#witness)) } else { witness.clone() };
        if let Some(operation) = operation {
            let probe = primitive_probe(operation, name, operands);
            probes.extend(quote!(__vdsl::proofs::probed(#base.__vdsl_if_primitive(#witness).any(), #probe);));
        }
        probes.extend(first_on_the_way(name, operands, &written, &takes));
        let (probes, route) =
            (never_run(if self.checks { probes } else { quote!() }), quote!(__vdsl::route(#written, #takes)));
        let (base, fallback) = (pointee(quote!(#written), true), fallback(name, receiver.given.is_some()));
        let call = if receiver.given.is_some() {
            let (value, twin) = (self.argument(receiver, &quote!(#base.borrowed()), missing), Twin::Shared.of(name));
            quote_spanned!(span=> let #owner = #value; let #form = #owner.#twin #generics(#route, __vdsl::Shared, #arguments);)
        } else {
            let (way, twin, kind) =
                (self.way_of(name, base, operation.is_none()), Twin::InLanes.of(name), kind(receiver));
            let held = receiver
                .held
                .map(|ty| self.p.types.root(ty))
                .filter(|&ty| operation.is_none() && self.has_way(ty) && !receivers.contains(&ty));
            receivers.extend(held);
            let held = held.map(|ty| self.held(ty)).into_iter();
            quote_spanned!(span=> let #owner = #way; #(#held.is_like(#owner);)* let #form = #owner.__vdsl_sample().#twin #generics(#route, #kind, #arguments);)
        };
        quote!({ let (#written, #takes) = (#own, __vdsl::Type::NEW); let #form = { #fallback #call #form }; #probes #form })
    }

    /// How the receiver is held. For a generic type, the trait that has the method knows.
    fn way_of(&self, name: &Ident, base: TokenStream, may_be_generic: bool) -> TokenStream {
        let (twin, way) = (
            Twin::Way.of(&Ident::new(&syn::ext::IdentExt::unraw(name).to_string(), Span::call_site())),
            hidden("way", 0),
        );
        if !may_be_generic {
            return quote!(#base.__vdsl_opened());
        }
        let tie = never_run(quote!(#way.is_like(__vdsl::Type::of_value(#base.any_reference().#twin()));));
        quote!({
            trait __Way { fn #twin(&self) {} }
            impl<__T: ?::core::marker::Sized> __Way for &__T {}
            let #way = __vdsl::Type::NEW;
            #tie
            #base.__vdsl_opened().__vdsl_or_way(#way)
        })
    }
}
