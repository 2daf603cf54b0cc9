//! The argument of `lanes(..)`: evaluated once into temporaries, which both forms of the loop then go over.

use super::declared::Declared;
use super::emit::slice_method;
use super::ir::place::{RootKind, referent};
use super::resolve::{Adaptor, not_an_iterator};
use crate::syntax::{mentions, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, RangeLimits, Result, Type};

pub struct Header<'a> {
    /// The variables around the loop, and the temporaries.
    pub declared: Declared,
    /// The items of the loop's body, which the header must not see.
    items: &'a TokenStream,
    /// Each temporary with its value, in order of evaluation.
    pub temporaries: Vec<(Ident, TokenStream)>,
    /// What the iterator's constructors would have checked.
    pub checks: TokenStream,
    /// The temporaries that are iterated over as they are, which the scalar form names by [`source`].
    pub wholes: Vec<Ident>,
}

pub struct Iterators {
    /// In terms of the temporaries, for `resolve`.
    pub whole: TokenStream,
    /// The scalar form's, from iteration [`done`] on.
    pub rest: TokenStream,
}

/// The name of the first iteration that the scalar form runs.
pub fn done() -> Ident {
    Ident::new("__done", Span::mixed_site())
}

pub fn source(whole: &Ident) -> Ident {
    format_ident!("{whole}_items", span = whole.span())
}

fn advanced(iterator: TokenStream) -> TokenStream {
    let done = done();
    quote!(__vdsl::advanced(#iterator, #done))
}

impl<'a> Header<'a> {
    pub fn new(declared: Declared, items: &'a TokenStream) -> Self {
        Self { declared, items, temporaries: Vec::new(), checks: quote!(), wholes: Vec::new() }
    }

    fn temporary(&mut self, like: &Expr, value: TokenStream) -> Ident {
        let name =
            format_ident!("__source{}", self.temporaries.len(), span = Span::mixed_site().located_at(like.span()));
        self.declared.bind(&name, self.declared.slice_type(like));
        self.temporaries.push((name.clone(), value));
        name
    }

    fn range(&mut self, like: &Expr, value: TokenStream, end: Option<RangeLimits>) -> Iterators {
        let range = self.temporary(like, value);
        let whole = match end {
            None => quote!((#range.start..)),
            Some(RangeLimits::HalfOpen(_)) => quote!((#range.start..#range.end)),
            Some(RangeLimits::Closed(_)) => {
                let bounds = self.temporary(like, quote_spanned!(like.span()=> __vdsl::bounds(&#range)));
                quote!((#bounds.0..=#bounds.1))
            }
        };
        Iterators { whole, rest: advanced(quote!(::core::clone::Clone::clone(&#range))) }
    }

    /// A slice or an array itself, or a variable that holds a range.
    fn whole(&mut self, expr: &Expr) -> (Iterators, bool) {
        let variable = match unwrapped(expr) {
            Expr::MethodCall(call) if call.method == "clone" => &*call.receiver,
            _ => expr,
        };
        let Some(Type::Path(ty)) = self.declared.type_of(variable).map(referent) else {
            return (self.sequence(expr), false);
        };
        let (inclusive, limits) = match ty.path.segments.last().map(|last| last.ident.to_string()).as_deref() {
            Some("Range") => (false, RangeLimits::HalfOpen(Default::default())),
            Some("RangeInclusive") => (true, RangeLimits::Closed(Default::default())),
            _ => return (self.sequence(expr), false),
        };
        (
            self.range(
                expr,
                quote_spanned!(expr.span()=> __vdsl::proofs::std_range::<#inclusive, _>(#expr)),
                Some(limits),
            ),
            true,
        )
    }

    fn sequence(&mut self, expr: &Expr) -> Iterators {
        let whole = self.temporary(expr, quote!(#expr));
        self.wholes.push(whole.clone());
        Iterators { whole: quote!(#whole.iter()), rest: advanced(source(&whole).into_token_stream()) }
    }

    fn chunks(&mut self, call: &ExprMethodCall, size: &Expr, mutable: bool) -> Iterators {
        let (span, receiver) = (call.receiver.span(), slice_method(&call.receiver.to_token_stream(), &call.method));
        let (iter, borrow) = if mutable { (quote!(iter_mut), quote!(&mut *)) } else { (quote!(iter), quote!()) };
        // The `match` keeps the receiver from being coerced to a slice before it is probed.
        let elements = quote_spanned!(span=> match #receiver { __owner => __vdsl::slice_of(<[_]>::#iter(__owner)) });
        let slice = self.temporary(&call.receiver, elements);
        let is_visible = |name: &Ident| !mentions(self.items, name) && !self.items.to_string().contains(":: *");
        let size = match unwrapped(size) {
            Expr::Lit(_) => quote!(#size),
            Expr::Path(path)
                if self.declared.kind_of(path) == RootKind::Constant
                    && path.path.segments.iter().all(|segment| is_visible(&segment.ident)) =>
            {
                quote!(#size)
            }
            _ => self.temporary(size, quote!(#size)).into_token_stream(),
        };
        self.checks.extend(quote_spanned!(size.span()=> let _ = <[()]>::chunks_exact(&[], #size);));
        let method = &call.method;
        Iterators {
            whole: quote!(#slice.chunks_exact(#size)),
            rest: advanced(quote!(<[_]>::#method(#borrow #slice, #size))),
        }
    }

    /// With whether the expression is surely an iterator.
    pub fn hoist(&mut self, expr: &Expr) -> Result<(Iterators, bool)> {
        let call = match unwrapped(expr) {
            Expr::Range(range) if range.start.is_some() => {
                return Ok((self.range(expr, quote!(#range), range.end.is_some().then_some(range.limits)), true));
            }
            Expr::MethodCall(call) => call,
            _ => return Ok(self.whole(expr)),
        };
        let (receiver, method, done) = (&call.receiver, &call.method, done());
        let adaptor = match (Adaptor::of(call, false)?, call.args.first()) {
            (None, _) => return Ok(self.whole(expr)),
            (Some(Adaptor::Chunks(mutable)), Some(size)) => return Ok((self.chunks(call, size, mutable), true)),
            (Some(Adaptor::Elements(mutable)), _) => {
                let slice =
                    self.temporary(receiver, quote_spanned!(receiver.span()=> __vdsl::slice_of(#receiver.#method())));
                let rest = advanced(if mutable { quote!(&mut *#slice) } else { quote!(#slice) });
                return Ok((Iterators { whole: quote!(#slice.iter()), rest }, true));
            }
            (Some(adaptor), _) => adaptor,
        };
        let (Iterators { whole, rest }, is_iterator) = self.hoist(receiver)?;
        let (whole, rest) = match (adaptor, call.args.first()) {
            (Adaptor::IntoIter, _) => (whole, rest),
            _ if !is_iterator => return not_an_iterator(method),
            (_, Some(other)) => {
                let (Iterators { whole: other, rest: other_rest }, _) = self.hoist(other)?;
                (quote!(#whole.zip(#other)), quote!(::core::iter::Iterator::zip(#rest, #other_rest)))
            }
            (Adaptor::Enumerate, _) => (quote!(#whole.enumerate()), quote!(__vdsl::enumerate_from(#rest, #done))),
            _ => (quote!(#whole.copied()), quote!(::core::iter::Iterator::copied(#rest))),
        };
        Ok((Iterators { whole, rest }, true))
    }
}
