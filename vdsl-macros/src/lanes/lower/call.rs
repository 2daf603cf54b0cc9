//! Calls by path: conversions, constructors and elemental functions. And the other side, an elemental function's body.

use super::frames::FrameKind;
use super::method::{MethodCall, refuse_call};
use super::value::{BundleSource, Bundled, Constructor, Value};
use super::{Lowering, STEP_START, refuse, site};
use crate::collections::Collect;
use crate::lanes::ir::place::{Place, Root};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use crate::syntax::push_new;
use crate::syntax::unwrapped;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprArray, ExprCall, ExprTuple, FnArg, Ident, Result, ReturnType, Signature, Type};

const UNSHARED: &str = "a reference that an elemental function takes is to data from outside the loop, and is the \
    same in all lanes; pass the value, or the slice and an index";

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ExprCall, at: &Expr) -> Result<Value> {
        let Expr::Path(function) = unwrapped(&call.func) else { return refuse_call(&call.func) };
        let names: Vec<String> = function.path.segments.iter().map(|segment| segment.ident.to_string()).collect_vec();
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
        let (mut prepared, mut arguments, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        for argument in &call.args {
            if matches!(unwrapped(argument), Expr::Reference(constant) if is_literal_data(&constant.expr)) {
                self.marks.verbatim.insert(site(argument));
                prepared.push(Prepared::Constant(argument.to_token_stream()));
                arguments.push(Tree::Given);
                continue;
            }
            let value = self.eval(argument)?;
            if let Some(given) = self.given(&value, argument, &mut indices)? {
                prepared.push(given);
                arguments.push(Tree::Given);
            } else {
                let value = self.zip(value, Value::Never, argument, &mut |_, leaf, _| leaf)?;
                arguments.push(self.tree(value.clone(), argument)?);
                prepared.push(match is_flat_list(&value) {
                    true => Prepared::Zeros(self.like(Like::Expr(site(argument)))),
                    false => Prepared::Sample(self.take_apart(value, argument)?.0),
                });
            }
        }
        let function = self.like(Like::Expr(site(&*call.func)));
        let callee = Callee { path: path.clone(), arguments: prepared, function, indices };
        let late = if self.p.prepares_late(&callee) { &callee.indices[..] } else { &[] };
        let (op, args) = (Op::Call(self.p.callees.len(), Tree::List(arguments)), [&[self.lanes], late].concat());
        self.p.callees.push(callee);
        let result = self.p.place(op, args, Ty::USIZE, Rate::Varying);
        self.hazards += 1;
        Ok(Value::Bundled(Bundled {
            source: BundleSource::Call(result),
            path: Vec::new(),
            hole: self.p.hole(),
            site: None,
        }))
    }

    /// An argument that all lanes share, which `prepare` takes as it is. Adds the values that it needs to `indices`.
    fn given(&mut self, value: &Value, argument: &Expr, indices: &mut Vec<Id>) -> Result<Option<Prepared>> {
        let (place, bounds) = match value {
            Value::Read(place, _) => (place, Vec::new()),
            Value::Ref(inner) => match &**inner {
                Value::Place(place) | Value::Read(place, _) => (place, Vec::new()),
                Value::View { slice, start, len, .. } => (slice, vec![*start, *len]),
                _ => return refuse(argument, UNSHARED),
            },
            _ => return Ok(None),
        };
        let needed = [place.indices(), bounds.clone()].concat();
        let given = match (value, &bounds[..]) {
            (Value::Read(..), _) if needed.iter().any(|&index| self.p.varies(index)) => return Ok(None),
            _ if needed.iter().any(|&index| self.p.varies(index)) => return refuse(argument, UNSHARED),
            (Value::Read(..), _) if needed.is_empty() => Given::Moved,
            (Value::Read(..), _) => Given::Item,
            (_, &[start, len]) => Given::View(start, len),
            _ => Given::Borrowed(argument.span()),
        };
        self.note_whole_read(place);
        needed.into_iter().for_each(|index| push_new(indices, index));
        Ok(Some(Prepared::Given(place.clone(), given, self.like(Like::Expr(site(argument))))))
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

/// Whether a value is an array or a tuple that the runtime's `Whole` covers.
fn is_flat_list(value: &Value) -> bool {
    let Value::Group(constructor, items) = value else { return false };
    let is_covered = !matches!(constructor, Constructor::Tuple) || (2..=super::unseen::ROOM).contains(&items.len());
    is_covered && items.iter().all(|(_, item)| matches!(item, Value::Leaf(_)))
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
