//! Operators and methods on values whose type the macro cannot see. Each is made both ways: as the primitives' own, on
//! the operands' first leaves, and as a call. Types choose between the two, and the other costs nothing.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::flow::{Argument, Call, Target};
use crate::lanes::ir::tree::{Kind, Method};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Nest, Op, Site, Values};
use crate::lanes::operations::{Form, Receiver};
use syn::Result;
use syn::spanned::Spanned;

#[derive(Default)]
pub struct Overloads {
    pub all: Vec<Overload>,
    /// Each `AsLane` that belongs to none of them.
    pub views: Vec<Id>,
    /// While the primitives' way of one is being made: whether that is the one, and the conditions that depend on that.
    guard: Option<(Id, Vec<Id>)>,
}

pub struct Overload {
    pub site: Site,
    pub call: Id,
    pub is_builtin: Id,
    /// Each operand, and what the primitives' way has for it.
    pub operands: Vec<(Id, Id)>,
    pub guards: Vec<Id>,
    pub result: Id,
}

type Builtin<'f, 'a> = &'f mut dyn FnMut(&mut Flattener<'a>, &[Id]) -> Result<Value>;

fn trait_name(op: Binary) -> String {
    let bit = matches!(op, Binary::And | Binary::Or | Binary::Xor);
    format!("{}{op:?}", if bit { "Bit" } else { "" })
}

impl<'a> Flattener<'a> {
    /// A number itself, a `char`'s code or an enum's discriminant.
    pub(super) fn as_lane(&mut self, id: Id) -> Id {
        if self.is_lane(id) {
            return id;
        }
        let view = self.first_leaf(id);
        self.overloads.views.push(view);
        view
    }

    fn first_leaf(&mut self, id: Id) -> Id {
        let ty = self.leaf_type(self.flow.ty(id));
        self.add(Op::AsLane, &[id], ty)
    }

    fn leaf_type(&mut self, ty: Ty) -> Ty {
        if self.flow.types.is_lane(ty) { ty } else { self.flow.types.fresh(Anchor::LeafOf(ty)) }
    }

    pub(super) fn is_untyped(&self, id: Id) -> bool {
        matches!(self.flow.op(id), Op::OrCopied(_) | Op::Pack)
            && self.flow.types.anchor(self.flow.ty(id)) == Anchor::Pending
    }

    /// The condition for a panic, which in the primitives' way of an overload holds only if that is the one.
    pub(super) fn if_builtin(&mut self, condition: Id) -> Id {
        let Some((is_builtin, mut guards)) = self.overloads.guard.take() else { return condition };
        let guarded = self.binary(Binary::And, condition, is_builtin);
        guards.push(guarded);
        self.overloads.guard = Some((is_builtin, guards));
        guarded
    }

    /// `types` are those of the arguments in the scalar form, where the target needs them.
    fn overloaded(
        &mut self,
        (target, site): (Target, Site),
        (operands, types): (&[Id], &[Ty]),
        result: Ty,
        builtin: Builtin<'_, 'a>,
    ) -> Result<Id> {
        let assigns = matches!(&target, Target::Operator(name, ..) if name.ends_with("Assign"));
        let (is_of_bytes, tokens) = (
            matches!(target, Target::Method(_, _, Some(own)) if own.receiver == Receiver::Byte),
            quote::quote_spanned!(self.tree.start(site)=> _),
        );
        let arguments = operands.iter().enumerate().map(|(k, &operand)| Argument {
            ty: types.get(k).copied().unwrap_or(Ty::BOOL),
            tokens: tokens.clone(),
            given: None,
            lanes: Some((Nest::Leaf, vec![operand])),
            is_lent: false,
        });
        let call =
            self.add(Op::Invoke(Box::new(Call { target, site, arguments: arguments.collect() })), &[], Ty::USIZE);
        let is_builtin = self.add(Op::IsBuiltin, &[call], Ty::BOOL);
        // The primitives' way may give two operands one type, which the user's method need not.
        let keeps_lanes = operands.len() <= 2 && !is_of_bytes;
        let views: Vec<Id> = operands
            .iter()
            .map(|&operand| match self.is_lane(operand) {
                true if keeps_lanes => operand,
                _ => {
                    let ty = self.flow.types.fresh(Anchor::LeafOf(self.flow.ty(operand)));
                    self.add(Op::AsLane, &[operand], ty)
                }
            })
            .collect();
        self.overloads.guard = Some((is_builtin, Vec::new()));
        let value = builtin(self, &views)?;
        let guards = self.overloads.guard.take().map_or(Vec::new(), |(_, guards)| guards);
        let (nest, leaves) = self.nest(value, &tokens)?;
        let otherwise = match leaves[..] {
            [only] if nest == Nest::Leaf && self.flow.types.same(self.flow.ty(only), result) => only,
            _ => self.add(Op::OfLanes(nest.into()), &leaves, result),
        };
        let result = self.add(Op::Returned(assigns as usize), &[call, otherwise], result);
        let operands = operands.iter().copied().zip(views).collect();
        self.overloads.all.push(Overload { site, call, is_builtin, operands, guards, result });
        Ok(result)
    }

    fn exact_type(&mut self, site: Site) -> Ty {
        self.operand_type(Anchor::Expr(self.tree.unwrapped(site)))
    }

    /// The operator at a site: unary, binary or `op=`.
    pub(super) fn operator(&mut self, site: Site, operands: &[Id]) -> Result<Id> {
        let tree = self.tree;
        let (op, sites, span) = match &tree[site].kind {
            &Kind::Binary(op, a, b, span) => (Op::Binary(op), [Some(a), Some(b)], span),
            Kind::Update { terms, span, .. } => (Op::Binary(terms[0].op), [None, Some(terms[0].operands[0])], *span),
            &Kind::Neg(a, span) => (Op::Neg, [Some(a); 2], span),
            _ => (Op::Not, [tree[site].children.first().copied(); 2], tree.start(site)),
        };
        let builtin = &mut |f: &mut Self, operands: &[Id]| match op {
            Op::Binary(op) => f.checked(op, operands[0], operands[1]),
            _ => f.apply(op.clone(), operands),
        };
        // Nobody adds a struct to an index, and an argument that follows the counter has to be seen to.
        let is_index = matches!(op, Op::Binary(Binary::Add | Binary::Sub))
            && (self.flow.types.same(self.flow.ty(operands[0]), Ty::USIZE)
                || self.polynomials.of(&self.flow, operands[0]).moves());
        if is_index || !self.written[site.0] || operands.iter().all(|&operand| self.is_lane(operand)) {
            return Ok(builtin(self, operands));
        }
        let own = self.flow.ty(operands[0]);
        let (types, result) = (
            sites.map(|site| site.map_or(own, |site| self.exact_type(site))),
            sites[0].map_or(own, |_| self.type_at(site)),
        );
        let name = match op {
            Op::Binary(op) => trait_name(op) + if sites[0].is_some() { "" } else { "Assign" },
            Op::Neg => "Neg".into(),
            _ => "Not".into(),
        };
        let target = (Target::Operator(name, types, span), site);
        self.overloaded(target, (operands, &[]), result, &mut |f, operands| Ok(Value::Leaf(builtin(f, operands))))
    }

    pub(super) fn compare_operands(&mut self, op: Compare, operands: [Id; 2], swapped: bool, at: At) -> Result<Id> {
        let builtin = |f: &mut Self, sides: &[Id]| f.compare(op, sides[swapped as usize], sides[!swapped as usize]);
        if operands.iter().all(|&operand| self.is_lane(operand)) {
            return Ok(builtin(self, &operands));
        }
        // The scalar form has nothing to say of it, so any site will do.
        let target = (Target::Compare(op, swapped, at.to_token_stream().span()), self.tree.body);
        self.overloaded(target, (&operands, &[]), Ty::BOOL, &mut |f, sides| Ok(Value::Leaf(builtin(f, sides))))
    }

    /// A method with a name that the primitives have.
    pub(super) fn method_on(&mut self, method: &Method, operands: &[Id], site: Site) -> Result<Value> {
        let (operation, is_primitive) = (method.operation, matches!(method.owner, Some((_, Some(_)))));
        if is_primitive || self.is_lane(operands[0]) || !self.written[site.0] {
            operands.iter().for_each(|&operand| self.flow.types.expect_lane(self.flow.ty(operand)));
            let mut value = self.builtin(operation, operands, &mut |f| f.type_at(site))?;
            if let Value::Group(crate::lanes::ir::tree::Constructor::Optional(made), _) = &mut value {
                *made = Some(site).filter(|site| self.written[site.0]);
            }
            return Ok(value);
        }
        let mut types = vec![self.operand_type(Anchor::Receiver(method.operands[0]))];
        types.extend(method.operands[1..].iter().map(|&operand| self.exact_type(operand)));
        let result = if operation.result == Form::Bool { Ty::BOOL } else { self.type_at(site) };
        let target = (Target::Method(method.name.clone(), Default::default(), Some(operation)), site);
        let builtin = &mut |f: &mut Self, operands: &[Id]| f.builtin(operation, operands, &mut |f| f.leaf_type(result));
        self.overloaded(target, (operands, &types), result, builtin).map(Value::Leaf)
    }

    /// `From` between primitives is lossless, so it is `as`.
    pub(super) fn convert(&mut self, operand: Site, primitive: Option<Ty>, site: Site) -> Result<Id> {
        let (value, result) = (self.operand(operand)?, primitive.unwrap_or_else(|| self.type_at(site)));
        if primitive.is_some() && self.is_lane(value) || !self.written[site.0] {
            return Ok(self.add(Op::Cast, &[value], result));
        }
        let target =
            Target::Operator("From".into(), [self.exact_type(site), self.exact_type(operand)], self.tree.start(site));
        self.overloaded((target, site), (&[value], &[]), result, &mut |f, operands| {
            let ty = f.leaf_type(result);
            Ok(Value::Leaf(f.add(Op::Cast, operands, ty)))
        })
    }

    pub(super) fn clone_of(&mut self, value: Id, site: Site) -> Id {
        if self.is_lane(value) {
            return value;
        }
        let (tokens, lanes) = (self.tree.source(site), Some((Nest::Leaf, vec![value])));
        let (target, argument) =
            (Target::Clone(tokens.span()), Argument { ty: Ty::BOOL, tokens, given: None, lanes, is_lent: false });
        let call = self.add(Op::Invoke(Box::new(Call { target, site, arguments: vec![argument] })), &[], Ty::USIZE);
        self.add(Op::Returned(0), &[call, value], self.flow.ty(value))
    }
}
