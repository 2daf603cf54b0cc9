//! An elemental function's parameters and results.

use super::Flattener;
use super::value::{Value, shape_of};
use crate::lanes::ir::place::{Place, referent};
use crate::lanes::ir::tree::{Parameter, Passing};
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::{Input, Nest, Op};
use crate::syntax::mentions;
use quote::ToTokens;
use syn::{Result, Type};

impl Flattener<'_> {
    pub(super) fn function(&mut self, parameters: &[Parameter], output: Option<&Type>) -> Result<()> {
        let mut lent = Vec::new();
        for (position, Parameter { pattern, root, passing }) in parameters.iter().enumerate() {
            let (place, Some(written)) = (Place::new(root.clone(), pattern.tokens.clone()), &root.written_type) else {
                continue;
            };
            if *passing == Passing::Shared {
                self.bind(pattern, Value::place(place).reference())?;
                lent.push(None);
                continue;
            }
            let (ty, at, is_borrowed) = (self.reach(&place), &pattern.tokens, *passing != Passing::Value);
            self.flow.typed.extend(is_borrowed.then(|| (ty, place.clone())));
            let given = (*passing != Passing::Lent).then(|| self.input(Input::Given(place, is_borrowed), ty));
            let argument = Value::Leaf(self.add(Op::Argument(position), given.as_slice(), ty));
            let mut value = self.ascribe(argument, if is_borrowed { referent(written) } else { written }, at)?;
            if *passing == Passing::Lent {
                let variable = self.variable();
                value = self.write(variable.clone(), value, at).map(|()| variable)?;
            }
            lent.push((*passing == Passing::Lent).then(|| (value.clone(), ty)));
            self.bind(pattern, if is_borrowed { value.reference() } else { value })?;
        }
        let (tree, at) = (self.tree, &output);
        let value = self.labelled(tree.end, &mut |f| f.eval(tree.body), at)?;
        let mut value = output.map_or(Ok(Value::unit()), |ty| self.ascribe(value, ty, at))?;
        if let Some(ty) = output.filter(|ty| {
            shape_of(ty).is_none() && !mentions(ty, &syn::Ident::new("impl", proc_macro2::Span::call_site()))
        }) {
            self.flow.types.written.push(ty.to_token_stream());
            let ty = self.flow.types.fresh(Anchor::Written(self.flow.types.written.len() - 1));
            value = Value::Leaf(self.whole(value, ty, at)?);
        }
        let (nest, mut leaves) = self.nest(value, at)?;
        let mut nests = vec![nest];
        for argument in lent {
            nests.push(if argument.is_some() { Nest::Leaf } else { Nest::Unchanged });
            if let Some((variable, ty)) = argument {
                leaves.push(self.whole(variable, ty, at)?);
            }
        }
        self.flow.result = Some((nests, leaves));
        Ok(())
    }
}
