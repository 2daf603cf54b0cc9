//! Calls to elemental functions, and the other side: such a function's parameters and result.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::flow::{Argument, Call, Given, UNSHARED};
use crate::lanes::ir::place::{Place, Root};
use crate::lanes::ir::tree::{Constructor, Kind, Pattern, is_reference};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Id, Input, Nest, Op, Site, Values};
use crate::syntax::refuse;
use std::rc::Rc;
use syn::{Result, Type};

impl Flattener<'_> {
    pub(super) fn call(&mut self, path: &syn::Path, name: Site, arguments: &[Site], site: Site) -> Result<Id> {
        let arguments = arguments.iter().map(|&argument| self.argument(argument)).collect::<Result<_>>()?;
        let call = Call { path: path.clone(), function: self.type_at(name), arguments };
        let (call, ty) = (self.add(Op::Invoke(Box::new(call)), &[], Ty::USIZE), self.type_at(site));
        Ok(self.add(Op::Returned, &[call], ty))
    }

    fn argument(&mut self, site: Site) -> Result<Argument> {
        let (tokens, at) = (self.tree.source(site), &self.at(site));
        if matches!(self.tree[site].kind, Kind::Syntax) {
            return Ok(Argument { ty: Ty::BOOL, tokens, given: Some(Given::Constant), lanes: None });
        }
        let value = self.eval(site)?;
        let given = match (&value, value.clone().referent(), self.spot(&value)) {
            (Value::Ref(_), Value::View { slice, start, len, .. }, _) => Some(Given::View(slice.place, start, len)),
            (Value::Ref(_), _, Some(spot)) => Some(Given::Borrowed(spot.place)),
            (Value::Ref(_), ..) => return refuse(at, UNSHARED),
            (_, _, spot) => spot.map(|spot| Given::Moved(spot.place)),
        };
        let lanes = match &given {
            Some(Given::Moved(place)) if self.is_constant(place) => None,
            Some(Given::Moved(_)) | None => Some(self.nest(value, at)?),
            _ => None,
        };
        given.as_ref().and_then(Given::place).map(|place| self.reach(place));
        // This is the type after any coercion, so it is not the value's.
        let ty = *self.argument_types.entry(site).or_insert_with(|| self.flow.types.fresh(Anchor::Expr(site)));
        Ok(Argument { ty, tokens, given, lanes })
    }

    /// A value as a row of leaves.
    fn nest(&mut self, value: Value, at: At) -> Result<(Nest, Vec<Id>)> {
        match self.contents(value, at)? {
            Value::Group(Constructor::Named(_), _) | Value::Overlay(..) => refuse(
                at,
                "an elemental function takes and returns lane types, tuples and arrays; pass the fields instead",
            ),
            Value::Group(constructor, fields) => {
                let mut parts =
                    fields.iter().map(|(_, field)| self.nest(field.clone(), at)).collect::<Result<Vec<_>>>()?;
                // An array's elements have one type, though the parts of only some may show.
                if matches!(constructor, Constructor::Array) {
                    if parts.iter().any(|(nest, _)| *nest != parts[0].0) {
                        let ty = self.flow.types.fresh(Anchor::Pending);
                        let whole = |(_, field)| Ok((Nest::Leaf, vec![self.whole(field, ty, at)?]));
                        parts = fields.into_iter().map(whole).collect::<Result<_>>()?;
                    }
                    for (&leaf, &first) in parts.iter().flat_map(|(_, leaves)| leaves.iter().zip(&parts[0].1)) {
                        self.expect(leaf, self.flow.ty(first));
                    }
                }
                let (nests, leaves): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
                let nest =
                    if matches!(constructor, Constructor::Array) { Nest::Array(nests) } else { Nest::Tuple(nests) };
                Ok((nest, leaves.concat()))
            }
            other => Ok((Nest::Leaf, vec![self.leaf(other, at)?])),
        }
    }

    pub(super) fn function(&mut self, parameters: &[(Pattern, Rc<Root>)], output: Option<&Type>) -> Result<()> {
        for (position, (pattern, root)) in parameters.iter().enumerate() {
            let (place, Some(written)) = (Place::new(root.clone(), pattern.tokens.clone()), &root.written_type) else {
                continue;
            };
            let value = if is_reference(written) {
                Value::place(place).reference()
            } else {
                let ty = self.reach(&place);
                let given = self.input(Input::Value(place), ty);
                let argument = self.apply(Op::Argument(position), &[given]);
                self.ascribe(Value::Leaf(argument), written, &pattern.tokens)?
            };
            self.bind(pattern, value)?;
        }
        let (tree, at) = (self.tree, &output);
        let value = self.labelled(tree.end, &mut |f| f.eval(tree.body), at)?;
        let value = output.map_or(Ok(value.clone()), |ty| self.ascribe(value, ty, at))?;
        self.flow.result = Some(self.nest(value, at)?);
        Ok(())
    }
}
