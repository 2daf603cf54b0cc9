//! The argument of `lanes(..)`: evaluated once into temporaries, which both forms of the loop then go over.

use super::chains::{own_call, type_name};
use super::declared::Declared;
use super::emit::slice_method;
use super::ir::place::{RootKind, referent};
use super::resolve::{Adaptor, not_an_iterator};
use crate::syntax::{mentions, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, RangeLimits, Result, Type};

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
    /// Whether those whose type does not show are taken to own their items.
    takes_by_value: bool,
}

pub struct Iterators {
    /// In terms of the temporaries, for `resolve`.
    pub whole: TokenStream,
    /// The scalar form's, from iteration [`done`] on.
    pub rest: TokenStream,
    /// The scalar form's, from the start.
    pub all: TokenStream,
}

impl Iterators {
    fn new(whole: TokenStream, all: TokenStream) -> Self {
        let done = done();
        Self { whole, rest: quote!(__vdsl::advanced(#all, #done)), all: quote!(__vdsl::advanced(#all, 0)) }
    }
}

/// The name of the first iteration that the scalar form runs.
pub fn done() -> Ident {
    Ident::new("__done", Span::mixed_site())
}

pub fn source(whole: &Ident) -> Ident {
    format_ident!("{whole}_items", span = whole.span())
}

impl<'a> Header<'a> {
    pub fn new(declared: Declared, items: &'a TokenStream, takes_by_value: bool) -> Self {
        Self { declared, items, temporaries: Vec::new(), checks: quote!(), wholes: Vec::new(), takes_by_value }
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
        Iterators::new(whole, quote!(::core::clone::Clone::clone(&#range)))
    }

    /// Only its type tells whether a sequence's items are references. They are taken for that unless the text shows
    /// otherwise, or the loop was refused so.
    fn items_of(&mut self, expr: &Expr) -> Iterators {
        let makes = |name: &Ident| ["to_vec", "collect", "into_bytes", "concat", "map"].iter().any(|own| name == own);
        let is_owned = match (unwrapped(expr), self.declared.type_of(expr)) {
            (Expr::Reference(_), _) | (_, Some(Type::Reference(_) | Type::Slice(_))) => false,
            (Expr::Array(_) | Expr::Repeat(_), _) | (_, Some(Type::Array(_))) => true,
            (Expr::MethodCall(call), _) if makes(&call.method) => true,
            (_, Some(ty)) if type_name(ty).is_some_and(|name| name == "Vec") => true,
            _ => self.takes_by_value,
        };
        let mut iterators = self.sequence(expr);
        if let Some(whole) = self.wholes.last().filter(|_| is_owned) {
            self.checks.extend(quote_spanned!(expr.span()=> __vdsl::proofs::owns_items(&#whole);));
            iterators.whole.extend(quote!(.copied()));
        }
        iterators
    }

    /// A slice or an array itself, or a variable that holds a range.
    fn whole(&mut self, expr: &Expr) -> (Iterators, bool) {
        let variable = match unwrapped(expr) {
            Expr::MethodCall(call) if call.method == "clone" => &*call.receiver,
            _ => expr,
        };
        let Some(Type::Path(ty)) = self.declared.type_of(variable).map(referent) else {
            return (self.items_of(expr), false);
        };
        let (inclusive, limits) = match ty.path.segments.last().map(|last| last.ident.to_string()).as_deref() {
            Some("Range") => (false, RangeLimits::HalfOpen(Default::default())),
            Some("RangeInclusive") => (true, RangeLimits::Closed(Default::default())),
            _ => return (self.items_of(expr), false),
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
        let whole = self.temporary(
            expr,
            quote_spanned!(expr.span()=> match #expr { __given => __vdsl::owned_sequence(__given).__vdsl_known() }),
        );
        if self.declared.is_mutable(expr) {
            self.declared.borrow_last(true);
        }
        self.wholes.push(whole.clone());
        Iterators::new(quote!(#whole.iter()), source(&whole).into_token_stream())
    }

    fn chunks(&mut self, call: &ExprMethodCall, size: &Expr, mutable: bool) -> Iterators {
        let (span, receiver) = (call.receiver.span(), slice_method(&call.receiver.to_token_stream(), &call.method));
        let (iter, borrow) = if mutable { (quote!(iter_mut), quote!(&mut *)) } else { (quote!(iter), quote!()) };
        // The `match` keeps the receiver from being coerced to a slice before it is probed.
        let elements = quote_spanned!(span=> match #receiver { __owner => __vdsl::slice_of(<[_]>::#iter(__owner)) });
        let slice = self.temporary(&call.receiver, elements);
        self.declared.borrow_last(mutable);
        let (size, method) = (self.size(size), &call.method);
        self.checks.extend(quote_spanned!(size.span()=> let _ = <[()]>::#method(&mut [], #size);));
        let same = if mutable { quote!(chunks_exact) } else { quote!(#method) };
        Iterators::new(quote!(#slice.#same(#size)), quote!(<[_]>::#method(#borrow #slice, #size)))
    }

    /// A constant as it is, so that the passes see it, and else a temporary.
    fn size(&mut self, size: &Expr) -> TokenStream {
        let is_visible = |name: &Ident| !mentions(self.items, name) && !self.items.to_string().contains(":: *");
        match unwrapped(size) {
            Expr::Lit(_) => quote!(#size),
            Expr::Path(path)
                if self.declared.kind_of(path) == RootKind::Constant
                    && path.path.segments.iter().all(|segment| is_visible(&segment.ident)) =>
            {
                quote!(#size)
            }
            _ => self
                .temporary(size, quote!(__vdsl::plain::typed::<::core::primitive::usize>(#size)))
                .into_token_stream(),
        }
    }

    fn bytes(&mut self, call: &ExprMethodCall) -> Iterators {
        let text = slice_method(&call.receiver.to_token_stream(), &call.method);
        let bytes =
            quote_spanned!(call.method.span()=> match #text { __text => ::core::primitive::str::as_bytes(__text) });
        let slice = self.temporary(&call.receiver, bytes);
        Iterators::new(quote!(#slice.iter().copied()), quote!(::core::iter::Iterator::copied(<[_]>::iter(#slice))))
    }

    /// With whether the expression is surely an iterator.
    pub fn hoist(&mut self, expr: &Expr) -> Result<(Iterators, bool)> {
        let call = match (unwrapped(expr), own_call(unwrapped(expr))) {
            (Expr::Range(range), _) if range.start.is_some() => {
                return Ok((self.range(expr, quote!(#range), range.end.is_some().then_some(range.limits)), true));
            }
            (_, Some((_, ExprCall { func: repeat, args, .. }))) => {
                let item = self.temporary(expr, quote!(#args));
                return Ok((Iterators::new(quote!(#repeat(#item)), quote!(#repeat(#item))), true));
            }
            (Expr::MethodCall(call), _) if call.method == "bytes" => return Ok((self.bytes(call), true)),
            (Expr::MethodCall(call), _) => call,
            _ => return Ok(self.whole(expr)),
        };
        let (receiver, method, done) = (&call.receiver, &call.method, done());
        let adaptor = match (Adaptor::of(call)?, call.args.first()) {
            (None, _) => return Ok(self.whole(expr)),
            (Some(Adaptor::Chunks(mutable)), Some(size)) => return Ok((self.chunks(call, size, mutable), true)),
            (Some(Adaptor::Windows), Some(size)) => return Ok((self.chunks(call, size, false), true)),
            (Some(Adaptor::Elements(mutable)), _) => {
                let slice = self.temporary(
                    receiver,
                    quote_spanned!(receiver.span()=> __vdsl::slice_of(#receiver.#method()).__vdsl_known()),
                );
                self.declared.borrow_last(mutable);
                let all = if mutable { quote!(&mut *#slice) } else { quote!(#slice) };
                return Ok((Iterators::new(quote!(#slice.iter()), all), true));
            }
            (Some(adaptor), _) => adaptor,
        };
        let (source, is_iterator) = self.hoist(receiver)?;
        let (Iterators { whole, rest, all }, adapt) = (&source, quote!(::core::iter::Iterator::#method));
        let (arguments, all, rest) = match (adaptor, call.args.first()) {
            (Adaptor::IntoIter, _) => return Ok((source, true)),
            _ if !is_iterator => return not_an_iterator(method),
            (Adaptor::Zip, Some(other)) => {
                let (Iterators { whole: other, rest: other_rest, all: other_all }, _) = self.hoist(other)?;
                (other, quote!(#adapt(#all, #other_all)), quote!(#adapt(#rest, #other_rest)))
            }
            // Each source goes straight to its own position: `nth` takes an adaptor through the items one by one.
            (adaptor, Some(size)) => {
                let (size, usize) = (self.size(size), quote!(::core::primitive::usize));
                let rest = match adaptor {
                    Adaptor::Skip => quote!({ let #done = #usize::saturating_add(#done, #size); #rest }),
                    Adaptor::Take => quote!(#adapt(#rest, #usize::saturating_sub(#size, #done))),
                    _ => {
                        self.checks.extend(quote_spanned!(size.span()=> let _ = #adapt(0..0, #size);));
                        quote!(#adapt({ let #done = #usize::saturating_mul(#done, #size); #rest }, #size))
                    }
                };
                (size.clone(), quote!(#adapt(#all, #size)), rest)
            }
            (Adaptor::Enumerate, _) => (quote!(), quote!(#adapt(#all)), quote!(__vdsl::enumerate_from(#rest, #done))),
            (Adaptor::Rev, _) => (quote!(), quote!(#adapt(#all)), quote!(__vdsl::advanced(#adapt(#all), #done))),
            _ => {
                let copied = quote!(::core::iter::Iterator::copied);
                (quote!(), quote!(#copied(#all)), quote!(#copied(#rest)))
            }
        };
        Ok((Iterators { whole: quote!(#whole.#method(#arguments)), rest, all }, true))
    }
}
