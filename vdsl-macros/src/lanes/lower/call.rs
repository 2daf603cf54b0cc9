//! Calls by path: conversions, constructors and elemental functions. And the other side, an elemental function's body.

use super::frames::FrameKind;
use super::method::{MethodCall, refuse_call};
use super::value::{BundleSource, Bundled, Constructor, Value};
use super::{Lowering, STEP_START, refuse, site};
use crate::lanes::emit::place_tokens;
use crate::lanes::ir::place::{Place, Root};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use crate::syntax::unwrapped;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Block, Expr, ExprArray, ExprCall, ExprTuple, FnArg, Ident, Result, ReturnType, Signature, Type};

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ExprCall, at: &Expr) -> Result<Value> {
        let Expr::Path(function) = unwrapped(&call.func) else { return refuse_call(&call.func) };
        let names: Vec<String> = function.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let name = names.last().map_or("", String::as_str);
        if function.path.get_ident().is_some_and(|name| self.declared.contains(name)) {
            return refuse_call(&call.func);
        }
        if name.starts_with(char::is_uppercase) && function.qself.is_none() {
            self.marks.constructors.insert(site(at));
            return self.list(Constructor::Named(function.path.clone()), &call.args);
        }
        if let Some(method) = MethodCall::of(at) {
            return self.associated(&method, at);
        }
        if function.qself.is_some() || names.iter().any(|name| name.starts_with(char::is_uppercase)) {
            return refuse_call(&call.func);
        }
        if self.function.is_some_and(|own| function.path.is_ident(own)) {
            return refuse(&call.func, "an elemental function cannot call itself; write a loop");
        }
        self.elemental_call(&function.path, call)
    }

    fn associated(&mut self, call: &MethodCall, at: &Expr) -> Result<Value> {
        let primitive = call.owner.as_ref().and_then(|owner| Ty::named(&owner.to_string()));
        Ok(Value::Leaf(match (call.name.to_string().as_str(), &call.operands[..], primitive) {
            ("from", &[operand], _) => self.convert(operand, primitive, at)?,
            ("default", [], _) => {
                let zero = quote!(__vdsl::plain::value(&#at).0);
                self.p.input(Input::Code(zero), site(at), primitive)
            }
            ("from_bits", &[bits], Some(ty)) => {
                let bits = self.scalar(bits)?;
                self.p.retype(bits, ty)
            }
            (name @ ("from_le_bytes" | "from_be_bytes" | "from_ne_bytes"), &[bytes], Some(ty)) => {
                self.join_bytes(ty, bytes, name == "from_be_bytes")?
            }
            _ => return self.primitive_method(call, at),
        }))
    }

    fn elemental_call(&mut self, path: &syn::Path, call: &ExprCall) -> Result<Value> {
        let (mut prepared, mut arguments) = (Vec::new(), Vec::new());
        for argument in &call.args {
            if matches!(unwrapped(argument), Expr::Reference(constant) if is_literal_data(&constant.expr)) {
                self.marks.verbatim.insert(site(argument));
                prepared.push(Prepared::Given(argument.to_token_stream()));
                arguments.push(Tree::Given);
                continue;
            }
            let value = self.eval(argument)?;
            let outer = match &value {
                Value::Read(place, _) if place.indices().is_empty() => Some((place, place_tokens(place))),
                Value::Ref(inner) => match &**inner {
                    Value::Place(place) | Value::Read(place, _) if place.indices().is_empty() => {
                        let tokens = place_tokens(place);
                        Some((place, quote!(&#tokens)))
                    }
                    Value::View { slice, start, len, .. } if self.is_whole(slice, *start, *len, argument)? => {
                        let tokens = place_tokens(slice);
                        Some((slice, quote!(&#tokens[..])))
                    }
                    _ => {
                        return refuse(
                            argument,
                            "a reference that an elemental function takes is the same in all lanes; borrow it before \
                             the loop, or pass the value",
                        );
                    }
                },
                _ => None,
            };
            if let Some((place, tokens)) = outer {
                self.note_whole_read(place);
                prepared.push(Prepared::Given(tokens));
                arguments.push(Tree::Given);
            } else {
                let value = self.zip(value, Value::Never, argument, &mut |_, leaf, _| leaf)?;
                arguments.push(self.tree(value.clone(), argument)?);
                prepared.push(Prepared::Sample(self.take_apart(value, argument)?.0));
            }
        }
        self.p.callees.push(Callee { path: path.clone(), arguments: prepared });
        let result = self.p.place(
            Op::Call(self.p.callees.len() - 1, Tree::List(arguments)),
            vec![self.lanes],
            Ty::USIZE,
            Rate::Varying,
        );
        self.hazards += 1;
        Ok(Value::Bundled(Bundled {
            source: BundleSource::Call(result),
            path: Vec::new(),
            hole: self.p.hole(),
            site: None,
        }))
    }

    /// Whether a view is `name[..]`.
    fn is_whole(&mut self, slice: &Place, start: Id, len: Id, at: &Expr) -> Result<bool> {
        if !slice.indices().is_empty() || self.p.constant(start) != Some(0) {
            return Ok(false);
        }
        let whole = self.length(Value::Place(slice.clone()), at)?;
        let rest = self.p.binary(Binary::Sub, whole, len);
        Ok(self.p.constant(rest) == Some(0))
    }

    /// `names` are what `prepare` calls the parameters.
    pub(super) fn function_body(&mut self, signature: &Signature, names: &[Ident], body: &Block) -> Result<()> {
        self.enter(FrameKind::Body, site(signature), None);
        for (position, (input, name)) in signature.inputs.iter().zip(names).enumerate() {
            let FnArg::Typed(parameter) = input else { continue };
            let by_reference = is_reference(&parameter.ty);
            let tokens = if by_reference { quote!((*#name)) } else { name.to_token_stream() };
            let root =
                Root { tokens, name: name.to_string(), constant: false, written_type: Some((*parameter.ty).clone()) };
            let place = Place { root: Rc::new(root), path: Vec::new(), tokens: parameter.pat.to_token_stream() };
            let value = if by_reference {
                Value::Place(place).reference()
            } else {
                let lanes = Bundled {
                    source: BundleSource::Argument(place),
                    path: vec![position],
                    hole: STEP_START,
                    site: None,
                };
                self.ascribe(Value::Bundled(lanes), &parameter.ty, &parameter.pat)?
            };
            self.bind(&parameter.pat, value)?;
        }
        let mut value = self.labelled(None, body)?;
        if let ReturnType::Type(_, ty) = &signature.output {
            value = self.ascribe(value, ty, ty)?;
        }
        self.p.result = Some(self.tree(value, &signature.output)?);
        Ok(())
    }
}

pub fn is_reference(ty: &Type) -> bool {
    match ty {
        Type::Group(inner) => is_reference(&inner.elem),
        Type::Paren(inner) => is_reference(&inner.elem),
        _ => matches!(ty, Type::Reference(_)),
    }
}

/// Whether this is a literal, or arrays and tuples of them.
fn is_literal_data(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Array(ExprArray { elems, .. }) | Expr::Tuple(ExprTuple { elems, .. }) => {
            elems.iter().all(is_literal_data)
        }
        other => super::expr::is_literal(other),
    }
}
