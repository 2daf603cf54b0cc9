//! Calls: the primitives' methods, conversions, constructors and elemental functions.

use super::Resolver;
use super::expr::is_literal;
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
        Ok(match (name.to_string().as_str(), call.args.first_mut()) {
            ("push", Some(element)) => {
                let vec = self.expr(receiver)?;
                self.note_assigned(vec);
                Kind::Push(vec, self.expr(element)?)
            }
            (word @ ("len" | "is_empty"), None) => {
                let slice = self.node(receiver, &mut |r, slice| Ok(Kind::Iterated(r.expr(slice)?, name.clone())))?;
                Kind::Length(slice, word == "is_empty")
            }
            ("into", None) => Kind::Convert(self.expr(receiver)?, None),
            _ => self.primitive_method(name, None, &mut [receiver].into_iter().chain(&mut call.args))?,
        })
    }

    fn primitive_method(
        &mut self,
        name: Ident,
        owner: Option<Type>,
        operands: &mut dyn Iterator<Item = &mut Expr>,
    ) -> Result<Kind> {
        let (operands, primitive): (Vec<_>, _) = (operands.collect(), owner.as_ref().and_then(|ty| self.primitive(ty)));
        let fits = |operation: &&Operation| {
            operation.operands == operands.len() && (!operation.constructs() || primitive.is_some())
        };
        let Some(operation) = Operation::named(&name.to_string()).filter(fits) else {
            let message = format!(
                "a lane loop cannot call `{name}`, which might have side effects; it runs the primitives' numeric \
                 methods and free functions marked `#[vkernel(elemental)]`; write one of those, or move the call out \
                 of the loop"
            );
            return refuse(name, message);
        };
        let operands = operands.into_iter().map(|operand| self.expr(operand)).collect::<Result<_>>()?;
        self.proofs.extend(owner.as_ref().map(|owner| owner_proof(owner, operation.receiver)));
        Ok(Kind::Method(Method { operation, name, owner: owner.map(|owner| (owner, primitive)), operands }))
    }

    pub(super) fn call(&mut self, call: &mut ExprCall) -> Result<Kind> {
        let Expr::Path(function) = unwrapped(&call.func).clone() else { return refuse_call(&call.func) };
        let Some(name) = function.path.segments.last().map(|last| last.ident.clone()) else { return refuse_call(call) };
        if function.path.get_ident().is_some_and(|name| self.is_variable(name)) {
            return refuse_call(&call.func);
        }
        if is_capitalised(&name) && function.qself.is_none() {
            return self.list(Constructor::Named(function.path), &mut call.args);
        }
        if let Some(owner) = owner_of(&function) {
            return self.associated(call, &function, owner, name);
        }
        if function.qself.is_some() || function.path.segments.iter().any(|segment| is_capitalised(&segment.ident)) {
            return refuse_call(&call.func);
        }
        if self.function.is_some_and(|own| function.path.is_ident(own)) {
            return refuse(&call.func, "an elemental function cannot call itself; write a loop");
        }
        let (name, mut arguments) = (self.node(&mut call.func, &mut |_, _| Ok(Kind::Syntax))?, Vec::new());
        for argument in &mut call.args {
            let is_data = matches!(unwrapped(argument), Expr::Reference(constant) if is_literal_data(&constant.expr));
            arguments.push(if is_data {
                self.node(argument, &mut |_, _| Ok(Kind::Syntax))?
            } else {
                self.expr(argument)?
            });
        }
        Ok(Kind::Call(function.path, name, arguments))
    }

    /// `Owner::name(..)`. The owner is a lane type, or the trait that has the function.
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
            _ => return self.primitive_method(name, Some(owner), &mut call.args.iter_mut()),
        };
        if ["From", "Default"].contains(&owner.to_token_stream().to_string().as_str()) {
            let sample = (!is_default).then(|| quote!(()));
            let proof =
                quote_spanned!(function.span()=> __vdsl::proofs::same_item(::core::#standard::#name, #function));
            self.proofs.push(quote!(let () = #proof(#sample);));
        } else {
            self.proofs.push(owner_proof(&owner, Receiver::Lane));
        }
        let primitive = self.primitive(&owner);
        Ok(match call.args.first_mut() {
            Some(operand) => Kind::Convert(self.expr(operand)?, primitive),
            None => Kind::Constant(primitive),
        })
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
        (None, [ty, _]) if Ty::named(&ty.ident.to_string()).is_some() || is_capitalised(&ty.ident) => {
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
