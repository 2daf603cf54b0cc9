//! Calls to elemental functions and marked methods.

use super::Flattener;
use super::value::Value;
use crate::lanes::ir::flow::{Argument, Call, Given, Target, UNSHARED};
use crate::lanes::ir::place::mutability;
use crate::lanes::ir::tree::{Constructor, Kind};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Nest, Op, Site, Values};
use crate::syntax::refuse;
use quote::ToTokens;
use syn::Result;

impl Flattener<'_> {
    pub(super) fn call(&mut self, site: Site) -> Result<Value> {
        let (tree, at) = (self.tree, &self.at(site));
        let (target, operands) = match &tree[site].kind {
            Kind::Call(path, name, operands) => (Target::Function(path.clone(), self.type_at(*name)), operands),
            Kind::Associated(path, name, operands) => (Target::Associated(path.clone(), self.type_at(*name)), operands),
            Kind::Marked(name, generics, operands) => (Target::Method(name.clone(), generics.clone(), None), operands),
            _ => return Ok(Value::Never),
        };
        let (is_discarded, has_receiver, mut values) =
            (self.discarded == Some(site), matches!(target, Target::Method(..)), Vec::new());
        for &operand in operands {
            // Only rustc knows whether a method borrows its receiver, or copies it before the other arguments.
            let place = if matches!(tree[operand].kind, Kind::Syntax) { Value::Never } else { self.place(operand)? };
            values.push((place.clone(), self.read(place, &self.at(operand))?));
        }
        let (mut arguments, mut lent) = (Vec::new(), Vec::new());
        for (k, (&operand, (place, value))) in operands.iter().zip(values).enumerate() {
            let is_receiver = k == 0 && has_receiver;
            let is_mutable =
                matches!(tree[tree.unwrapped(operand)].kind, Kind::Borrow(_)).then(|| self.is_mutable_borrow(operand));
            let place = if is_receiver { place.referent() } else { value.clone().referent() };
            let is_lent = (is_receiver || matches!(value, Value::Ref(_)))
                && is_mutable != Some(false)
                && self.may_change(&place, is_mutable.is_some() || is_receiver && is_discarded);
            let argument = self.argument(operand, value, is_receiver, is_lent)?;
            if let Some((_, before)) = argument.lanes.as_ref().filter(|_| is_lent) {
                lent.push((k, self.whole(place.clone(), self.flow.ty(before[0]), at)?, place));
            }
            arguments.push(argument);
        }
        let (call, ty) =
            (self.add(Op::Invoke(Box::new(Call { target, site, arguments })), &[], Ty::USIZE), self.type_at(site));
        for (k, old, place) in lent {
            if let Value::Variable(variable, _) = place {
                self.variables[variable].lent = Some(self.at(operands[k]).to_token_stream());
            }
            let new = self.add(Op::Returned(k + 1), &[call, old], self.flow.ty(old));
            self.site = operands[k];
            self.write(place, Value::Leaf(new), at)?;
        }
        Ok(Value::Leaf(self.add(Op::Returned(0), &[call], ty)))
    }

    fn is_mutable_borrow(&self, site: Site) -> bool {
        self.tree[self.tree.unwrapped(site)].template.clone().into_iter().any(|token| token.to_string() == "mut")
    }

    /// Whether a call that borrows this place might change it. If one does that is not expected to, rustc refuses it.
    fn may_change(&mut self, place: &Value, is_likely: bool) -> bool {
        match place {
            Value::Variable(..) => true,
            Value::Pick(options, _) => options.first().is_some_and(|first| self.may_change(first, is_likely)),
            Value::Inside(whole, _) => self.may_change(whole, is_likely),
            Value::Place(spot) if !self.is_fixed(&spot.place) => {
                let is_own =
                    spot.place.indices().first().is_some_and(|&index| self.polynomials.of(&self.flow, index).moves());
                match spot.place.root.written_type.as_ref().and_then(mutability) {
                    Some(mutable) => {
                        mutable
                            && (is_likely
                                || is_own && spot.place.written_type().is_some()
                                || spot.place.root.name.starts_with("__"))
                    }
                    None => is_likely,
                }
            }
            _ => false,
        }
    }

    fn argument(&mut self, site: Site, value: Value, is_receiver: bool, is_lent: bool) -> Result<Argument> {
        let (tokens, at) = (self.tree.source(site), &self.at(site));
        if matches!(self.tree[site].kind, Kind::Syntax) {
            return Ok(Argument { ty: Ty::BOOL, tokens, given: Some(Given::Constant), lanes: None, is_lent });
        }
        let given = match (&value, value.clone().referent(), self.spot(&value)) {
            _ if is_lent => None,
            (Value::Ref(_), Value::View { slice, start, len, .. }, _) => Some(Given::View(slice.place, start, len)),
            (Value::Ref(_), _, Some(spot)) => Some(Given::Borrowed(spot.place)),
            (_, Value::View { .. }, _) => return refuse(at, UNSHARED),
            (_, _, Some(spot)) if is_receiver => Some(Given::Borrowed(spot.place)),
            (_, _, spot) => spot.map(|spot| Given::Moved(spot.place)),
        };
        let is_shown = matches!(value.clone().referent(), Value::Group(Constructor::Tuple | Constructor::Array, _));
        let lanes = match &given {
            Some(Given::Moved(place) | Given::Borrowed(place)) if self.is_constant(place) => None,
            Some(Given::View(..)) => None,
            None if is_shown && !is_receiver && !is_lent => Some(self.nest(value, at)?),
            _ => {
                let id = if is_receiver { self.single(value, at)? } else { self.single_at(value, site)? };
                if self.is_untyped(id) {
                    self.flow.types.offer(self.flow.ty(id), Anchor::Receiver(site));
                }
                Some((Nest::Leaf, vec![id]))
            }
        };
        given.as_ref().and_then(Given::place).map(|place| self.reach(place));
        // This is the type after any coercion, so it is not the value's.
        let ty = self.operand_type(if is_receiver { Anchor::Receiver(site) } else { Anchor::Expr(site) });
        Ok(Argument { ty, tokens, given, lanes, is_lent })
    }
}
