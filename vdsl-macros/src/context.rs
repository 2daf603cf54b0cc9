//! What every pass over a kernel needs in order to name the runtime.

use crate::options::Options;
use crate::syntax::respan;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

pub struct Context {
    pub options: Options,
}

impl Context {
    /// The path of `vdsl::__private`, such that an error or a panic in a call through it points at `span`.
    pub fn private(&self, span: Span) -> TokenStream {
        match &self.options.crate_path {
            Some(path) => {
                let path = respan(quote!(#path), span);
                quote_spanned!(span=> #path::__private)
            }
            None => quote_spanned!(span=> ::vdsl::__private),
        }
    }

    /// The variable that holds the running target's `Token`.
    pub fn token(&self) -> Ident {
        Ident::new("__vdsl_token", Span::mixed_site())
    }

    /// A call that runs `body` compiled for the current target, with [`Self::token`] in scope.
    pub fn dispatch(&self, output: TokenStream, capture: TokenStream, body: TokenStream) -> TokenStream {
        let (private, token) = (self.private(Span::call_site()), self.token());
        let targets = match &self.options.targets {
            None => quote!(#private::targets::ALL),
            Some(names) => {
                let simd = names.iter().filter(|name| *name != "scalar");
                let bits = simd.map(|name| format_ident!("{}", name.to_string().to_uppercase()));
                quote!(#private::targets::SCALAR #(| #private::targets::#bits)*)
            }
        };
        quote!(#private::dispatch::<{ #targets }, _>(#[inline(always)] #capture |#token| #output { #body }))
    }
}
