//! The argument of `lanes(..)`: evaluated once into temporaries, which both forms of the loop then go over.

use super::declared::{Declared, is_named};
use super::iteration::Iteration;
use crate::context::Context;
use crate::syntax::{is_constant_path, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, RangeLimits, Result};

pub struct Header {
    /// Each temporary with its value, in order of evaluation.
    pub temporaries: Vec<(Ident, TokenStream)>,
    /// What the iterator's constructors would have checked.
    pub checks: TokenStream,
    /// The iterator in terms of the temporaries, for lowering.
    pub iterator: Expr,
}

/// The name of the first iteration that the scalar form runs.
pub fn done() -> Ident {
    Ident::new("__done", Span::mixed_site())
}

struct Hoister<'a> {
    cx: &'a Context,
    declared: &'a mut Declared,
    temporaries: Vec<(Ident, TokenStream)>,
    checks: TokenStream,
    /// For a loop that builds its iterator more than once, whether it writes to each temporary.
    reborrow: Option<&'a dyn Fn(&Ident) -> bool>,
}

impl Header {
    pub fn new(cx: &Context, declared: &mut Declared, argument: &Expr) -> Result<Self> {
        let mut hoister = Hoister { cx, declared, temporaries: Vec::new(), checks: quote!(), reborrow: None };
        let (iterator, _) = hoister.hoist(&Iteration::parse(argument, false)?);
        Ok(Self { temporaries: hoister.temporaries, checks: hoister.checks, iterator: syn::parse2(iterator)? })
    }

    /// The scalar form's iterator, from iteration [`done`] on.
    pub fn rest(
        cx: &Context,
        declared: &Declared,
        argument: &Expr,
        reborrow: Option<&dyn Fn(&Ident) -> bool>,
    ) -> Result<TokenStream> {
        let declared = &mut declared.clone();
        let mut hoister = Hoister { cx, declared, temporaries: Vec::new(), checks: quote!(), reborrow };
        Ok(hoister.hoist(&Iteration::parse(argument, false)?).1)
    }
}

impl Hoister<'_> {
    fn temporary(&mut self, like: &Expr, value: TokenStream) -> Ident {
        let name =
            format_ident!("__source{}", self.temporaries.len(), span = Span::mixed_site().located_at(like.span()));
        self.declared.bind(&name, self.declared.type_of_expr(like).cloned());
        self.temporaries.push((name.clone(), value));
        name
    }

    fn slice(&mut self, expr: &Expr, mutable: bool) -> Ident {
        let (span, private) = (expr.span(), self.cx.private(expr.span()));
        let method = Ident::new(if mutable { "iter_mut" } else { "iter" }, span);
        self.temporary(expr, quote_spanned!(span=> #private::slice_of(#expr.#method())))
    }

    fn range(&mut self, like: &Expr, value: TokenStream, inclusive: bool) -> (TokenStream, TokenStream) {
        let (range, private) = (self.temporary(like, value), self.cx.private(like.span()));
        let rest = self.advanced(quote!(::core::clone::Clone::clone(&#range)));
        if inclusive {
            let bounds = self.temporary(like, quote!(#private::bounds(&#range)));
            (quote!((#bounds.0..=#bounds.1)), rest)
        } else {
            (quote!((#range.start..#range.end)), rest)
        }
    }

    fn advanced(&self, iterator: TokenStream) -> TokenStream {
        let (private, done) = (self.cx.private(Span::call_site()), done());
        quote!(#private::advanced(#iterator, #done))
    }

    /// The iterator for lowering, and the scalar form's.
    fn hoist(&mut self, iteration: &Iteration) -> (TokenStream, TokenStream) {
        let (private, done) = (self.cx.private(Span::call_site()), done());
        let written_as = |name, expr| self.declared.type_of_expr(expr).is_some_and(|ty| is_named(ty, name));
        match *iteration {
            Iteration::Range(range) => {
                let like = Expr::Range(range.clone());
                if range.end.is_none() {
                    let open = self.temporary(&like, quote!(#range));
                    return (quote!((#open.start..)), self.advanced(quote!(::core::clone::Clone::clone(&#open))));
                }
                self.range(&like, quote!(#range), matches!(range.limits, RangeLimits::Closed(_)))
            }
            Iteration::Whole(expr) => {
                let range = match unwrapped(expr) {
                    Expr::MethodCall(call) if call.method == "clone" => &*call.receiver,
                    _ => expr,
                };
                let (exclusive, inclusive) = (written_as("Range", range), written_as("RangeInclusive", range));
                if exclusive || inclusive {
                    return self.range(expr, quote!(#expr), inclusive);
                }
                let whole = self.temporary(expr, quote!(#expr));
                let rest = match self.reborrow {
                    Some(written) if written(&whole) => quote!(#whole.iter_mut()),
                    Some(_) => quote!(#whole.iter()),
                    None => quote!(#whole),
                };
                (quote!(#whole.iter()), self.advanced(rest))
            }
            Iteration::Elements(expr, mutable) => {
                let slice = self.slice(expr, mutable);
                (quote!(#slice.iter()), self.advanced(if mutable { quote!(&mut *#slice) } else { quote!(#slice) }))
            }
            Iteration::Chunks(expr, size, mutable) => {
                let (slice, span) = (self.slice(expr, mutable), size.span());
                let size = match unwrapped(size) {
                    Expr::Lit(_) => quote!(#size),
                    Expr::Path(path) if is_constant_path(path) => quote!(#size),
                    _ => quote::ToTokens::into_token_stream(self.temporary(size, quote!(#size))),
                };
                self.checks.extend(quote_spanned!(span=> let _ = <[()]>::chunks_exact(&[], #size);));
                let rest =
                    if mutable { quote!(#slice.chunks_exact_mut(#size)) } else { quote!(#slice.chunks_exact(#size)) };
                (quote!(#slice.chunks_exact(#size)), self.advanced(rest))
            }
            Iteration::Copied(ref inner) => {
                let (lowered, rest) = self.hoist(inner);
                (quote!(#lowered.copied()), quote!(::core::iter::Iterator::copied(#rest)))
            }
            Iteration::Enumerate(ref inner) => {
                let (lowered, rest) = self.hoist(inner);
                (quote!(#lowered.enumerate()), quote!(#private::enumerate_from(#rest, #done)))
            }
            Iteration::Zip(ref first, ref second) => {
                let ((first, first_rest), (second, second_rest)) = (self.hoist(first), self.hoist(second));
                (quote!(#first.zip(#second)), quote!(::core::iter::Iterator::zip(#first_rest, #second_rest)))
            }
            // `Iteration::parse` gives these only for inner loops.
            Iteration::Rev(ref inner) | Iteration::StepBy(ref inner, _) => self.hoist(inner),
        }
    }
}
