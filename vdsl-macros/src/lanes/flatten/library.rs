//! The operations of closures and of the standard library that the tree's other constructs cannot spell.

use super::held::Origin;
use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::flow::Stmt;
use crate::lanes::ir::place::referent;
use crate::lanes::ir::tree::{Constructor, Library};
use crate::lanes::ir::types::{Anchor, Key, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Nest, Op, Values};
use syn::Result;

impl Flattener<'_> {
    pub(super) fn library(&mut self, operation: &Library, at: At) -> Result<Value> {
        match *operation {
            Library::Referent(operand) => self.eval(operand).and_then(|value| self.read(value.referent(), at)),
            Library::Equal(a, b) => {
                let operands = [self.eval(a)?, self.eval(b)?];
                self.comparison(Compare::Eq, operands, false, at).map(Value::Leaf)
            }
            Library::TypedAs(value, like) => {
                let ty = self.type_at(like);
                self.site_types.insert(value, ty);
                self.eval(value)
            }
            Library::Each { value, element, body, whole, unseen } => {
                let items = match self.eval(value).and_then(|value| self.contents(value, at))? {
                    Value::Group(Constructor::Array, items) => items,
                    other if self.seems_array(&other) => return self.eval(whole),
                    _ => return self.eval(unseen),
                };
                let (outer, mut results) = (std::mem::replace(&mut self.in_loop, true), Vec::new());
                for (_, item) in items {
                    self.bindings[element.0] = item;
                    results.push(self.eval(body)?);
                }
                self.in_loop = outer;
                Ok(Value::list(Constructor::Array, results))
            }
            Library::Initialised(operand) => {
                let (value, ty) = (
                    self.eval(operand).and_then(|value| self.single_at(value, operand))?,
                    self.flow.types.fresh(Anchor::Pending),
                );
                self.flow.types.initialised.push(ty);
                Ok(Value::Leaf(self.add(Op::OfLanes(Nest::Leaf.into()), &[value], ty)))
            }
            Library::Write(receiver, value) => {
                let (target, value) = (self.place(receiver)?.referent(), self.eval(value)?);
                self.site = receiver;
                self.write(target, value, at).map(|()| Value::unit())
            }
            Library::Panic => Ok(self.exit(false)),
            Library::Again(body) => {
                let outer = std::mem::replace(&mut self.in_loop, true);
                let value = self.eval(body);
                self.in_loop = outer;
                value
            }
        }
    }

    /// Whether a value's written type is an array's, or the loop has taken elements of its type.
    fn seems_array(&mut self, value: &Value) -> bool {
        let ty = match (value, self.spot(value)) {
            (_, Some(spot)) if matches!(spot.place.written_type().map(referent), Some(syn::Type::Array(_))) => {
                return true;
            }
            (_, Some(spot)) => self.flow.type_of(&spot.place),
            (&Value::Leaf(id), _) => self.flow.ty(id),
            (Value::Held(held), _) => match self.points[held.point].origin {
                Origin::Variable(variable) if held.path.is_empty() => {
                    let first = self.variables[variable].assignments.first().map(|first| first.value.clone());
                    return first.is_some_and(|first| self.seems_array(&first));
                }
                _ => return false,
            },
            _ => return false,
        };
        let types = &self.flow.types;
        types.containments.iter().any(|known| known.key == Key::Element && types.same(known.whole, ty))
    }

    /// `==` on slices whose length is not a constant. A lane stops at its first difference.
    pub(super) fn equal_slices(&mut self, [a, b]: [Value; 2], at: At) -> Result<Id> {
        let (len, other_len, zero, one) =
            (self.length(a.clone(), at)?, self.length(b.clone(), at)?, self.size(0), self.size(1));
        let (position, same, label) = (self.flow.variable(Ty::USIZE), self.flow.variable(Ty::BOOL), self.flow.label());
        let fits = self.compare(Compare::Eq, len, other_len);
        self.block.extend([Stmt::Declare(position), Stmt::Assign(position, zero, false)]);
        self.block.extend([Stmt::Declare(same), Stmt::Assign(same, fits, false)]);
        let (body, ()) = self.apart(&mut |f| {
            let (k, so_far) = (f.add(Op::Get(position), &[], Ty::USIZE), f.add(Op::Get(same), &[], Ty::BOOL));
            let more = f.compare(Compare::Lt, k, len);
            f.block.extend([Stmt::While(more), Stmt::While(so_far)]);
            let elements = [f.index(a.clone(), k, at)?, f.index(b.clone(), k, at)?];
            let (equal, next) = (f.comparison(Compare::Eq, elements, false, at)?, f.binary(Binary::Add, k, one));
            f.block.extend([Stmt::Assign(same, equal, false), Stmt::Assign(position, next, false)]);
            Ok(())
        })?;
        self.block.push(Stmt::Loop(label, body, true));
        Ok(self.add(Op::Get(same), &[], Ty::BOOL))
    }
}
