//! What every pass over a kernel needs in order to name the runtime.

mod build;

use crate::options::Options;
use crate::syntax::respan;
use build::Build;
pub use build::Host;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

/// How many arguments the runtime's `dispatch_with` takes.
pub const MAX_ARGUMENTS: usize = 6;

pub struct Context {
    pub options: Options,
    build: Build,
    is_inline: bool,
}

impl Context {
    /// For the kernel whose source is `item`.
    pub fn new(options: Options, item: &TokenStream) -> Self {
        Self { options, build: Build::current(), is_inline: is_inline(item) }
    }

    pub fn host(&self) -> Host {
        self.build.host
    }

    pub fn is_inline(&self) -> bool {
        self.is_inline
    }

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

    /// The constant that the token's type has: the set of targets, and whether the crate is optimised.
    pub fn targets(&self) -> TokenStream {
        let private = self.private(Span::call_site());
        let targets = match &self.options.targets {
            None => quote!(#private::targets::ALL),
            Some(names) => {
                let simd = names.iter().filter(|name| *name != "scalar");
                let bits = simd.map(|name| format_ident!("{}", name.to_string().to_uppercase()));
                quote!(#private::targets::SCALAR #(| #private::targets::#bits)*)
            }
        };
        let unoptimized = (!self.build.is_optimized).then(|| quote!(| #private::targets::UNOPTIMIZED));
        quote!(#targets #unoptimized)
    }

    /// A call that runs `body` compiled for the current target, with [`Self::token`] in scope.
    pub fn dispatch(&self, output: TokenStream, capture: TokenStream, body: TokenStream) -> TokenStream {
        if self.host() != Host::Compiler {
            let token = self.token_in_place();
            return quote!({ #token #body });
        }
        self.dispatch_with(&[], output, capture, body)
    }

    /// A statement that defines [`Self::token`] for the rest of its block, which then has one copy for all targets. Tools
    /// take no notice of code in a closure that a macro has made.
    pub fn token_in_place(&self) -> TokenStream {
        let (private, token, targets) = (self.private(Span::call_site()), self.token(), self.targets());
        let restore = Ident::new("__vdsl_restore", Span::mixed_site());
        match self.host() {
            Host::Editor => quote!(let #token = #private::Token::PORTABLE;),
            _ => quote!(let (#token, #restore) = #private::unoptimized::<{ #targets }>();),
        }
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
        let targets = self.targets();
        // Only a dispatch that reads a thread-local can fold away, and in a shared library that read is a call.
        let folds = self.is_inline || !self.build.is_for_other_languages;
        let arguments = (0..MAX_ARGUMENTS).map(|k| arguments.get(k).map_or(quote!(()), |name| quote!(#name)));
        let arguments = quote!(#(#arguments),*);
        let body = quote!((#arguments), #[inline(always)] #capture |#token, #arguments| #output { #body });
        match self.build.is_optimized {
            true => {
                quote!(#private::dispatch_with::<{ #targets }, #folds, _, _, _, _, _, _, _>(#private::copies!(), #body))
            }
            false => quote!(#private::run_unoptimized::<{ #targets }, _, _, _, _, _, _, _>(#body)),
        }
    }
}

/// Whether an attribute of the item asks for inlining.
fn is_inline(item: &TokenStream) -> bool {
    item.clone().into_iter().any(|token| match token {
        TokenTree::Group(attribute) if attribute.delimiter() == Delimiter::Bracket => {
            let text = attribute.stream().to_string();
            !text.starts_with("doc") && text.contains("inline") && !text.contains("never")
        }
        _ => false,
    })
}
