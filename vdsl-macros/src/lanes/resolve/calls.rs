//! Calls: methods, conversions, constructors and elemental functions.

mod numeric;

use super::Resolver;
use super::expr::is_literal;
use crate::lanes::ir::Site;
use crate::lanes::ir::tree::{Constructor, Kind, Method};
use crate::lanes::ir::types::Ty;
use crate::lanes::operations::{Operation, Receiver};
use crate::syntax::{is_capitalised, refuse, unwrapped};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprArray, ExprCall, ExprMethodCall, ExprPath, ExprTuple, Ident, Result, Type};

impl Resolver<'_> {
    pub(super) fn method_call(&mut self, call: &mut ExprMethodCall) -> Result<Kind> {
        let (name, receiver) = (call.method.clone(), &mut *call.receiver);
        if let ("contains", Some(item)) = (name.to_string().as_str(), call.args.first_mut())
            && let Some(bounds) = self.range(receiver)?
        {
            return Ok(Kind::Contains(bounds, self.expr(item)?));
        }
        let (is_users, count) = (self.evidence(receiver).is_in_lanes(), call.args.len());
        Ok(match (name.to_string().as_str(), call.args.first_mut()) {
            ("push", Some(element)) if !is_users && count == 1 => {
                let vec = self.expr(receiver)?;
                self.note_assigned(vec);
                Kind::Push(vec, self.expr(element)?)
            }
            (word @ ("len" | "is_empty"), None) if !is_users => {
                let slice = self.node(receiver, &mut |r, slice| Ok(Kind::Iterated(r.expr(slice)?, name.clone())))?;
                Kind::Length(slice, word == "is_empty")
            }
            ("into", None) => {
                let (operand, it) = (self.expr(receiver)?, crate::lanes::emit::hidden("receiver", 0));
                *receiver =
                    syn::parse_quote_spanned!(name.span()=> __vdsl::proofs::std_into((#receiver,), |#it| #it.#name()));
                Kind::Convert(operand, None)
            }
            ("try_into", None) => self.integer_into(call)?,
            ("clone", None) => Kind::Clone(self.expr(receiver)?),
            _ => {
                let mut operands = vec![self.expr(receiver)?];
                for argument in &mut call.args {
                    operands.push(self.argument(argument)?);
                }
                match Operation::named(&name.to_string()).filter(|own| own.operands == count + 1 && !own.constructs()) {
                    Some(operation) => Kind::Method(Method { operation, name, owner: None, operands }),
                    None => Kind::Marked(name, call.turbofish.to_token_stream(), operands),
                }
            }
        })
    }

    fn argument(&mut self, argument: &mut Expr) -> Result<Site> {
        match unwrapped(argument) {
            Expr::Reference(data) if is_literal_data(&data.expr) && !is_literal(&data.expr) => {
                self.node(argument, &mut |_, _| Ok(Kind::Syntax))
            }
            _ => self.expr(argument),
        }
    }

    fn arguments(&mut self, call: &mut ExprCall) -> Result<Vec<Site>> {
        call.args.iter_mut().map(|argument| self.argument(argument)).collect()
    }

    pub(super) fn call(&mut self, call: &mut ExprCall) -> Result<Kind> {
        let Expr::Path(function) = unwrapped(&call.func).clone() else { return refuse_call(&call.func) };
        let Some(name) = function.path.segments.last().map(|last| last.ident.clone()) else { return refuse_call(call) };
        if function.path.get_ident().is_some_and(|name| self.is_variable(name)) {
            return refuse_call(&call.func);
        }
        if is_capitalised(&name) && function.qself.is_none() {
            return self.list(Constructor::Named(function.path, None), &mut call.args);
        }
        if let Some(kind) = self.numeric_function(call, &function)? {
            return Ok(kind);
        }
        if let Some(owner) = owner_of(&function) {
            return self.associated(call, &function, owner, name);
        }
        if function.qself.is_some() || function.path.segments.iter().any(|segment| is_capitalised(&segment.ident)) {
            let operands = self.arguments(call)?;
            return self.marked(call, function, operands);
        }
        if self.function.is_some_and(|own| function.path.is_ident(own)) && !self.is_method {
            return refuse(&call.func, "an elemental function cannot call itself; write a loop");
        }
        let name = self.node(&mut call.func, &mut |_, _| Ok(Kind::Syntax))?;
        Ok(Kind::Call(function.path, name, self.arguments(call)?))
    }

    fn marked(&mut self, call: &mut ExprCall, function: ExprPath, operands: Vec<Site>) -> Result<Kind> {
        Ok(Kind::Associated(function, self.node(&mut call.func, &mut |_, _| Ok(Kind::Syntax))?, operands))
    }

    /// `Owner::name(..)`. The owner is a type, or the trait that has the function.
    fn associated(&mut self, call: &mut ExprCall, function: &ExprPath, owner: Type, name: Ident) -> Result<Kind> {
        // A module that is named like a primitive comes first.
        if function.qself.is_none() && self.primitive(&owner).is_some() {
            let sample = (name == "from").then(|| quote!((false)));
            let proof = quote_spanned!(function.span()=> __vdsl::proofs::same_item(<#owner>::#name, #function));
            self.proofs.push(quote!(let _ = #proof #sample;));
        }
        let (standard, is_default) = match (name.to_string().as_str(), call.args.len()) {
            ("from", 1) => (quote!(convert::From), false),
            ("default", 0) => (quote!(default::Default), true),
            _ => return self.named_method(call, function, owner, name),
        };
        if ["From", "Default"].iter().any(|name| owner.to_token_stream().to_string().rsplit(' ').next() == Some(name)) {
            let sample = (!is_default).then(|| quote!(()));
            let proof =
                quote_spanned!(function.span()=> __vdsl::proofs::same_item(::core::#standard::#name, #function));
            self.proofs.push(quote!(let () = #proof(#sample);));
        } else if self.primitive(&owner).is_none() {
            // The owner may have a function of its own by this name. Only the call can tell the trait's types.
            *call.func = syn::parse_quote_spanned!(function.span()=> __vdsl::proofs::same_item(::core::#standard::#name, #function));
        }
        let primitive = self.primitive(&owner);
        Ok(match call.args.first_mut() {
            Some(operand) => Kind::Convert(self.expr(operand)?, primitive),
            None => Kind::Default(primitive),
        })
    }

    /// With a name that the primitives have, `Owner::name(a, b)` is `a.name(b)` for an `a` of that type.
    fn named_method(&mut self, call: &mut ExprCall, function: &ExprPath, owner: Type, name: Ident) -> Result<Kind> {
        let (primitive, operands) = (self.primitive(&owner), self.arguments(call)?);
        let fits = |own: &&Operation| own.operands == operands.len() && (!own.constructs() || primitive.is_some());
        let Some(operation) = Operation::named(&name.to_string()).filter(fits) else {
            return self.marked(call, function.clone(), operands);
        };
        if primitive.is_some() || operation.receiver == Receiver::Byte {
            self.proofs.push(owner_proof(&owner, operation.receiver));
        }
        Ok(Kind::Method(Method { operation, name, owner: Some((owner, primitive)), operands }))
    }
}

/// Only std can give a lane type a function of its own, and another trait's would be ambiguous beside std's.
fn owner_proof(owner: &Type, receiver: Receiver) -> TokenStream {
    match receiver {
        Receiver::Byte => quote_spanned!(owner.span()=> __vdsl::proofs::is_byte::<#owner>();),
        Receiver::Float => quote_spanned!(owner.span()=> let _ = |it: #owner| __vdsl::plain::float(it);),
        _ => quote_spanned!(owner.span()=> __vdsl::proofs::is_lane::<#owner>();),
    }
}

fn owner_of(function: &ExprPath) -> Option<Type> {
    let segments: Vec<_> = function.path.segments.iter().collect();
    match (&function.qself, &segments[..]) {
        (Some(qself), [_]) => Some((*qself.ty).clone()),
        (None, [.., ty, _]) if is_capitalised(&ty.ident) || ty.ident == "f16" || ty.ident == "bf16" => {
            let (colons, owner) = (function.path.leading_colon, &segments[..segments.len() - 1]);
            syn::parse2(quote!(#colons #(#owner)::*)).ok()
        }
        (None, [ty, _]) if Ty::named(&ty.ident.to_string()).is_some() || ty.ident == "char" => {
            syn::parse2(quote!(#ty)).ok()
        }
        _ => None,
    }
}

fn refuse_call<T>(call: impl ToTokens) -> Result<T> {
    refuse(
        call,
        "a lane loop cannot call this, which might have side effects; call a function marked `#[vkernel(elemental)]`, \
         or move the call out of the loop",
    )
}

/// Whether this is a literal, or arrays and tuples of them.
fn is_literal_data(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Array(ExprArray { elems, .. }) | Expr::Tuple(ExprTuple { elems, .. }) => {
            elems.iter().all(is_literal_data)
        }
        other => is_literal(other),
    }
}
