//! What every pass over a kernel needs in order to name the runtime.

use crate::options::Options;
use crate::syntax::respan;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// How many arguments the runtime's `dispatch_with` takes.
pub const MAX_ARGUMENTS: usize = 6;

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
        self.dispatch_with(&[], output, capture, body)
    }

    /// As `dispatch`, with up to [`MAX_ARGUMENTS`] variables that are moved in as arguments instead of captured.
    pub fn dispatch_with(
        &self,
        arguments: &[Ident],
        output: TokenStream,
        capture: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let (private, token) = (self.private(Span::call_site()), self.token());
        let targets = match &self.options.targets {
            None => quote!(#private::targets::ALL),
            Some(names) => {
                let simd = names.iter().filter(|name| *name != "scalar");
                let bits = simd.map(|name| format_ident!("{}", name.to_string().to_uppercase()));
                quote!(#private::targets::SCALAR #(| #private::targets::#bits)*)
            }
        };
        let arguments = (0..MAX_ARGUMENTS).map(|k| arguments.get(k).map_or(quote!(()), |name| quote!(#name)));
        let arguments = quote!(#(#arguments),*);
        quote! {
            #private::dispatch_with::<{ #targets }, _, _, _, _, _, _, _>(
                (#arguments),
                #[inline(always)] #capture |#token, #arguments| #output { #body },
            )
        }
    }
}
