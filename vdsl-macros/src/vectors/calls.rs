//! Calls of functions and methods.

use super::Pass;
use super::expr::{is_place, is_simple};
use super::methods::{self, Class, Operation};
use super::swizzle::{Use, place_name};
use super::template::{Template, at};
use super::types::{self, Ty};
use crate::syntax::{lanes_call, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, PathArguments, Type, parse_quote};

pub const CALL_UNDER_MASK: &str = "under a mask, only vdsl's own operations and `len` can be called, because the mask \
                                   cannot reach a call's effects; make the call before the `if` or loop, \
                                   and keep its result";

/// The kind of vector, and its type as an expression's path starts with it, of a path to one of its functions.
fn owner(function: &ExprPath) -> Option<(Ty, TokenStream)> {
    if let Some(qself) = &function.qself {
        let (ty, kind): (&Type, _) = (&qself.ty, Ty::written(&qself.ty));
        return (kind.has_lanes() && qself.position == 0).then(|| (kind, quote!(<#ty>)));
    }
    let (path, segments) = (&function.path, &function.path.segments);
    let kind = types::vector_type(path, segments.iter().nth_back(1)?)?;
    let (leading, prefix) = (path.leading_colon, segments.iter().take(segments.len() - 1));
    Some((kind, quote!(#leading #(#prefix)::*)))
}

/// Whether this mask type leaves its width to inference.
fn has_open_width(ty: &TokenStream) -> bool {
    let text = ty.to_string().replace(' ', "");
    text.ends_with("Mask") || text.contains("<_")
}

/// Whether this is a function of `vdsl::math`, by its whole path.
fn is_scalar_math(function: &Expr) -> bool {
    let Expr::Path(ExprPath { path, .. }) = unwrapped(function) else { return false };
    path.segments.len() == 3 && path.segments[0].ident == "vdsl" && path.segments[1].ident == "math"
}

/// Whether a function of this path may be a kernel.
fn may_be_kernel(function: &Expr) -> bool {
    let Expr::Path(ExprPath { path, .. }) = unwrapped(function) else { return false };
    let name = |segment: &syn::PathSegment| segment.ident.to_string();
    let is_std = |root: String| {
        types::is_primitive(&root) || ["std", "core", "Vec", "String", "Box", "Default"].contains(&&*root)
    };
    !path.segments.first().map(name).is_some_and(is_std)
        && !path.segments.last().map(name).is_some_and(|name| name.starts_with(char::is_uppercase))
}

impl Pass<'_> {
    pub(super) fn call(&mut self, expr: &mut Expr) -> Ty {
        self.lanes_calls += lanes_call(expr).is_some() as usize;
        let Expr::Call(ExprCall { func, args, paren_token, .. }) = expr else { return Ty::Unknown };
        if let Expr::Path(function) = unwrapped(func)
            && let (Some((kind, ty)), Some(last)) = (owner(function), function.path.segments.last().cloned())
        {
            let name = last.ident.to_string();
            // A bare `Mask` with a name that most types have is more likely somebody's own.
            let is_theirs = ty.to_string() == "Mask" && matches!(&*name, "default" | "from");
            if let Some(operation) = methods::function(&kind, &name).filter(|_| !is_theirs) {
                let types = self.arguments(args, &kind, &name);
                if name == "from" {
                    types.iter().for_each(|ty| self.heed_opaque(ty));
                }
                self.tally.open_widths += (kind == Ty::Mask && has_open_width(&ty)) as usize;
                if operation.class != Class::Plain {
                    let (scope, span, mut template) =
                        (self.scope_for(&operation), last.ident.span(), Template::default());
                    let args = args.iter_mut().map(|argument| template.take(argument)).collect::<Vec<_>>();
                    let ty = self.on(scope, quote_spanned!(span=> #ty::__TYPE), span);
                    *expr = template.fill(quote_spanned!(span=> #ty.#last(#(#args),*)));
                }
                return operation.result;
            }
            if methods::method(&kind, &name).is_some_and(|operation| operation.class != Class::Plain)
                && (kind == Ty::Vector || ty.to_string() != "Mask")
            {
                let mut args = std::mem::take(args).into_iter();
                let Some(mut receiver) = args.next() else { return Ty::Unknown };
                self.expr(&mut receiver);
                let turbofish =
                    if let PathArguments::AngleBracketed(generics) = last.arguments { Some(generics) } else { None };
                let (receiver, method, dot_token, paren_token) =
                    (Box::new(receiver), last.ident, Default::default(), *paren_token);
                let mut call = ExprMethodCall {
                    attrs: Vec::new(),
                    receiver,
                    dot_token,
                    method,
                    turbofish,
                    paren_token,
                    args: args.collect(),
                };
                self.arguments(&mut call.args, &kind, &name);
                let ty = self.own_method(&mut call, &kind);
                *expr = Expr::MethodCall(call);
                return ty;
            }
        }
        self.used(func, Use::Place);
        let types = self.arguments(args, &Ty::Unknown, "");
        if !is_scalar_math(func) && !matches!(place_name(func).as_deref(), Some("Some" | "Ok" | "Err")) {
            self.refuse_under_mask(&func, CALL_UNDER_MASK);
        }
        if may_be_kernel(func) {
            self.note_call(&types);
        }
        self.needs_a_lane();
        Ty::Unknown
    }

    pub(super) fn method_call(&mut self, expr: &mut Expr) -> Ty {
        let Expr::MethodCall(call) = expr else { return Ty::Unknown };
        let name = call.method.to_string();
        let operation = methods::any_method(&name);
        let repeatable = is_simple(&call.receiver) && call.args.iter().all(is_simple);
        let receiver = match &*name {
            "as_mut_array" => self.mutable_borrow(&mut call.receiver),
            "to_array" => self.used(&mut call.receiver, Use::Vector),
            // Collections and iterators have these too, and take `&mut self`.
            "reverse" | "any" | "all" | "count" => self.used(&mut call.receiver, Use::Place),
            "into" => self.expr(&mut call.receiver),
            _ => self.used(&mut call.receiver, if operation.is_some() { Use::Value } else { Use::Place }),
        };
        let types = self.arguments(&mut call.args, &receiver, &name);
        if methods::method(&receiver, &name).is_some() {
            return self.own_method(call, &receiver);
        }
        if let Some(known) = operation.as_ref().filter(|_| self.is_masked() && receiver.is_opaque() && name != "len") {
            if !self.is_strict() && name.ends_with("_euclid") {
                // A condition may call it on a scalar too.
                let (span, mut template) = (call.method.span(), Template::default());
                let value = template.take(&mut call.receiver);
                *call.receiver = template.fill(self.reached(quote_spanned!(at(span)=> #value.__vdsl_peek()), span));
            } else if self.is_strict() || known.class == Class::Masked {
                return self.own_method(call, &Ty::Unknown);
            }
        }
        if matches!(&*name, "len" | "is_empty") {
            self.heed_opaque(&receiver);
        } else {
            self.refuse_under_mask(&call.method, CALL_UNDER_MASK);
            self.needs_a_lane();
        }
        match receiver {
            Ty::Sequence(_) => return methods::of_sequence(&receiver, &name, &types),
            Ty::Scalar if operation.is_some() => return Ty::Scalar,
            _ if receiver.is_opaque() && methods::is_probed(call) => self.probe_call(expr, repeatable),
            Ty::Vector | Ty::Presumed | Ty::Mask => self.note_call(&[receiver]),
            _ if matches!(receiver, Ty::Other { .. }) || types.iter().any(Ty::has_lanes) => self.note_call(&types),
            _ => {}
        }
        if name.starts_with("simd_") && operation.is_some() && matches!(&types[..], [other] if other.is_vector()) {
            return Ty::Mask;
        }
        // Zipping an iterator that the macro cannot see with vectors still gives vectors.
        if name == "zip" { methods::of_sequence(&Ty::Unknown, &name, &types) } else { Ty::Unknown }
    }

    /// A call of one of vdsl's methods, whose operands are lowered. An `Unknown` receiver has to be a vector or mask.
    fn own_method(&mut self, call: &mut ExprMethodCall, receiver: &Ty) -> Ty {
        let name = call.method.to_string();
        let Some(operation) = methods::method(receiver, &name).or_else(|| methods::any_method(&name)) else {
            return Ty::Unknown;
        };
        if name == "test" {
            self.needs_a_lane();
        }
        self.tally.open_widths += (*receiver == Ty::Mask && name == "cast" && call.turbofish.is_none()) as usize;
        if operation.class == Class::Reduction {
            let message = format!(
                "`{name}` combines lanes, which cannot be done under a mask; call it before or after the `if` or loop, \
                 with `mask.select(..)` to leave lanes out"
            );
            self.refuse_under_mask(&call.method, message);
        }
        if *receiver == Ty::Presumed && !self.is_masked() {
            return self.presumed_method(call, operation);
        }
        let (is_seen, mut template) = (*receiver != Ty::Unknown, Template::default());
        let span = if is_seen { call.method.span() } else { at(call.method.span()) };
        if operation.class != Class::Plain || !is_seen {
            let (runtime, scope, hole) =
                (self.runtime(span), self.scope_for(&operation), template.take(&mut call.receiver));
            self.needs_imports = true;
            let vector = if is_seen {
                quote_spanned!(span=> #hole.__get())
            } else {
                quote_spanned!(span=> #runtime::must_be_vector(&#hole.__vdsl_peek()))
            };
            *call.receiver =
                template.fill(if operation.class == Class::Plain { vector } else { self.on(scope, vector, span) });
        }
        // Vectors and masks both have these.
        if !is_seen && matches!(&*name, "cast" | "clone") { Ty::Unknown } else { operation.result }
    }

    /// A call that is vdsl's operation if the receiver is a vector, and otherwise the user's method of that name.
    fn presumed_method(&mut self, call: &mut ExprMethodCall, operation: Operation) -> Ty {
        if operation.class != Class::Plain {
            let (span, is_place, mut template) = (call.method.span(), is_place(&call.receiver), Template::default());
            let receiver = template.take(&mut call.receiver);
            self.token();
            *call.receiver = template.fill(if is_place {
                // A change to the copy would be lost, so it is made immutable.
                let copy = self.reached(quote_spanned!(at(span)=> #receiver.__vdsl_peek()), span);
                quote_spanned!(at(span)=> *&#copy)
            } else {
                self.reached(quote!(#receiver), span)
            });
        }
        if operation.result == Ty::Vector { Ty::Presumed } else { operation.result }
    }

    /// The value, on the kernel's back end and under the mask if it is a vector.
    pub(super) fn reached(&mut self, value: TokenStream, span: Span) -> TokenStream {
        let (runtime, token, scope) = (self.runtime(at(span)), self.probe_token(), self.scope());
        quote_spanned!(at(span)=> #runtime::Probe(#value).__vdsl_reach(#token, #scope, &mut ::core::option::Option::None))
    }

    fn scope_for(&mut self, operation: &Operation) -> TokenStream {
        if matches!(operation.class, Class::Costly | Class::Masked) {
            self.needs_a_lane();
        }
        if operation.class == Class::Masked { self.scope() } else { self.all_lanes() }
    }

    /// Sends a call to the kernel's back end if its receiver turns out to be a vector.
    fn probe_call(&mut self, expr: &mut Expr, repeatable: bool) {
        let Expr::MethodCall(call) = expr else { return };
        let (span, mut template) = (at(call.method.span()), Template::default());
        let runtime = self.runtime(span);
        if self.in_macro {
            return;
        }
        if !is_place(&call.receiver) {
            let receiver = template.take(&mut call.receiver);
            *call.receiver = template.fill(self.reached(quote!(#receiver), span));
        } else if repeatable && !self.in_closure {
            // No expression passes on a place for a method to move or borrow as it likes, so the call is written twice.
            let (token, vector) = (self.probe_token(), Ident::new("__vdsl_vector", span));
            let (name, lane) =
                (Ident::new(&call.method.to_string(), span), call.turbofish.as_ref().map(|_| quote!(<U>)));
            let inputs = call.args.iter().map(|_| quote!(_: impl ::core::marker::Sized));
            self.probed_calls.insert(name.clone(), quote!(fn #name #lane(self, #(#inputs),*) -> ! { match self {} }));
            let routed = ExprMethodCall { receiver: parse_quote!(#vector), ..call.clone() };
            let (receiver, routed) = (template.hole((*call.receiver).clone()), template.hole(Expr::MethodCall(routed)));
            let written = template.take(expr);
            *expr = template.fill(quote_spanned! {span=>
                match #runtime::Receiver(#receiver.__vdsl_peek(), ::core::option::Option::None::<__VdslNever>)
                    .__vdsl_reach(#token, &mut ::core::option::Option::None)
                {
                    ::core::option::Option::Some(#vector) => #routed,
                    ::core::option::Option::None => #written,
                }
            });
        }
    }

    fn note_call(&mut self, arguments: &[Ty]) {
        self.tally.calls += 1;
        self.tally.vector_calls += arguments.iter().any(Ty::holds_lanes) as usize;
    }

    /// The arguments of a call, which may be of method `name` on a `receiver`. A mask for one of vdsl's operations may
    /// have any width.
    fn arguments(&mut self, arguments: &mut Punctuated<Expr, syn::Token![,]>, receiver: &Ty, name: &str) -> Vec<Ty> {
        let takes_mask = (name.contains("compress") || name.ends_with("_select") || name == "expand")
            && (receiver.is_vector()
                || receiver.is_opaque() && self.is_masked() && methods::any_method(name).is_some());
        let mut types = Vec::new();
        for argument in arguments {
            let span = takes_mask.then(|| argument.span());
            let (ty, has_width) = self.has_width(|pass| match argument {
                Expr::Closure(closure) => pass.closure(closure, methods::closure_inputs(receiver, name, &types)),
                _ => pass.expr(argument),
            });
            if let (true, Some(span)) = (has_width, span) {
                self.fit_width(argument, span);
            }
            types.push(ty);
        }
        types
    }
}
