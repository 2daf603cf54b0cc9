//! Expressions and statements.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::costs::MAX_APART;
use crate::lanes::ir::flow::Proof;
use crate::lanes::ir::place::{Place, RootKind};
use crate::lanes::ir::tree::{Bounds, Constructor, Kind, Literal, Statement};
use crate::lanes::ir::types::{Key, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Input, Nest, Op, Site, Values};
use crate::syntax::{primitive_name, refuse};
use quote::{quote, quote_spanned};
use syn::{Result, Type};

impl Flattener<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<Value> {
        let mut value = Value::unit();
        for statement in statements {
            match statement {
                _ if self.dead => break,
                Statement::Let(pattern, init, otherwise) => self.local(pattern, *init, *otherwise)?,
                Statement::Expr(site, true) => value = self.eval(*site)?,
                Statement::Expr(site, false) => {
                    self.discarded = Some(*site);
                    value = self.eval(*site).map(|_| Value::unit())?;
                }
                Statement::Item => {}
            }
        }
        Ok(if self.dead { Value::Never } else { value })
    }

    /// An expression of a lane type.
    pub(super) fn scalar(&mut self, site: Site) -> Result<Id> {
        let value = self.eval(site)?;
        self.leaf(value, &self.at(site))
    }

    /// An operand of any type, as one value.
    pub(super) fn operand(&mut self, site: Site) -> Result<Id> {
        let value = self.eval(site)?;
        self.single_at(value, site)
    }

    /// An index or a bound, whose operators are taken to be the primitives'.
    pub(super) fn integer(&mut self, site: Site) -> Result<Id> {
        match self.tree[self.tree.unwrapped(site)].kind {
            Kind::Binary(op, a, b, _) => {
                let (a, b) = (self.integer(a)?, self.integer(b)?);
                Ok(self.checked(op, a, b))
            }
            _ => self.scalar(site),
        }
    }

    pub(super) fn eval(&mut self, site: Site) -> Result<Value> {
        let place = self.place(site)?;
        self.read(place, &self.at(site))
    }

    /// What an expression names, without reading it.
    pub(super) fn place(&mut self, site: Site) -> Result<Value> {
        let (tree, at) = (self.tree, &self.at(site));
        match &tree[site].kind {
            _ if self.kept.is_some_and(|(_, kept)| kept == site) => Ok(Value::unit()),
            Kind::Local(binding) => Ok(self.bindings[binding.0].clone()),
            Kind::Outer(root) if root.kind == RootKind::Variant => self.unit_variant(root, site),
            Kind::Outer(root) => Ok(Value::place(Place::new(root.clone(), root.tokens.clone()))),
            Kind::Paren(inner) | Kind::Iterated(inner, _) => self.place(*inner),
            Kind::Field(base, member) => self.place(*base).and_then(|base| self.field(base, member, at)),
            Kind::Index(base, index) => {
                let (base, index) = (self.place(*base)?, self.integer(*index)?);
                self.index(base, index, at)
            }
            Kind::Slice(base, bounds) => self.place(*base).and_then(|base| self.slice(base, bounds, at)),
            Kind::Deref(base) => self.place(*base).and_then(|base| self.deref(base, at)),
            Kind::Block(None, statements) => self.statements(statements),
            Kind::Block(Some(end), statements) => self.labelled(*end, &mut |f| f.statements(statements), at),
            Kind::If(condition, then, None, Some(extremum)) => self.extremum(*condition, *then, extremum),
            Kind::If(condition, then, otherwise, _) => self.if_expr(*condition, *then, *otherwise, site),
            Kind::Match(value, arms) => self.eval(*value).and_then(|value| self.arms(arms, &value, site)),
            Kind::Method(method) => self.method(method, site),
            Kind::Loop(inner) => self.inner_loop(inner, at),
            Kind::Binary(_, a, b, _) => {
                let operands = [self.operand(*a)?, self.operand(*b)?];
                self.operator(site, &operands).map(Value::Leaf)
            }
            Kind::Marked(..) | Kind::Associated(..) | Kind::Call(..) => self.call(site),
            _ => self.temporary(site),
        }
    }

    fn temporary(&mut self, site: Site) -> Result<Value> {
        let (tree, at) = (self.tree, &self.at(site));
        Ok(Value::Leaf(match &tree[site].kind {
            Kind::Literal(literal, ty) => {
                let ty = ty.unwrap_or_else(|| self.type_at(site));
                self.literal(*literal, ty)
            }
            Kind::Constant(ty) => {
                let ty = ty.unwrap_or_else(|| self.type_at(site));
                self.input(Input::Code(tree.source(site)), ty)
            }
            Kind::Default(ty) => {
                let (ty, code) = (ty.unwrap_or_else(|| self.type_at(site)), tree.source(site));
                self.input(Input::Code(quote_spanned!(tree.start(site)=> __vdsl::default(#code))), ty)
            }
            Kind::Not(operand) | Kind::Neg(operand, _) => {
                self.operand(*operand).and_then(|operand| self.operator(site, &[operand]))?
            }
            Kind::Compare(op, a, b, swapped) => {
                let mut sides = [self.eval(*a)?, self.eval(*b)?];
                // Only the type says whether a value comes before its absence.
                if matches!(op, Compare::Lt | Compare::Le)
                    && sides.iter().all(|side| matches!(side, Value::Group(Constructor::Optional(None), _)))
                {
                    sides[0] = Value::Leaf(self.single_at(sides[0].clone(), *a)?);
                }
                self.comparison(*op, sides, *swapped, at)?
            }
            Kind::And(..) | Kind::Let(..) => self.condition(site)?,
            Kind::Or(first, second) => {
                let (first, yes) = (self.scalar(*first)?, self.boolean(true));
                return self.branch(
                    first,
                    &mut |_| Ok(Value::Leaf(yes)),
                    &mut |f| f.scalar(*second).map(Value::Leaf),
                    at,
                );
            }
            Kind::Cast(operand, ty) => self.cast(*operand, ty, site)?,
            Kind::Convert(operand, ty) => self.convert(*operand, *ty, site)?,
            Kind::Length(slice, is_empty) => {
                let (len, zero) =
                    (self.place(*slice).and_then(|value| self.length(value, &self.at(*slice)))?, self.size(0));
                if *is_empty { self.compare(Compare::Eq, len, zero) } else { len }
            }
            Kind::Contains(bounds, item) => {
                let (bounds, item) = (self.bounds(bounds, &mut Self::ordinal)?, self.ordinal(*item)?);
                self.is_within(bounds, item).unwrap_or_else(|| self.boolean(true))
            }
            Kind::Clone(operand) => self.operand(*operand).map(|operand| self.clone_of(operand, site))?,
            _ => return self.compound(site),
        }))
    }

    /// The expressions whose value need not be a number.
    fn compound(&mut self, site: Site) -> Result<Value> {
        let (tree, at) = (self.tree, &self.at(site));
        match &tree[site].kind {
            Kind::Borrow(target) => {
                let target = self.place(*target)?;
                if let Value::Place(spot) = &target {
                    self.check(&spot.place);
                }
                Ok(target.reference())
            }
            Kind::Group(constructor, fields, rest) => {
                let fields = fields.iter().map(|(member, field)| Ok((member.clone(), self.eval(*field)?)));
                let fields = fields.collect::<Result<_>>()?;
                Ok(match rest {
                    Some(rest) => Value::Overlay(Box::new(self.eval(*rest)?), fields),
                    None => self.constructed(constructor, fields, site),
                })
            }
            &Kind::Repeat(element, Some(len @ ..=MAX_APART)) => {
                Ok(Value::list(Constructor::Array, vec![self.eval(element)?; len]))
            }
            Kind::Repeat(element, _) => {
                let (element, ty) = (self.eval(*element)?, self.type_at(site));
                let part = self.flow.types.part(ty, Key::Element, tree.start(site));
                let element = self.whole(element, part, at)?;
                Ok(Value::Leaf(self.add(Op::Repeat, &[element], ty)))
            }
            Kind::Assign(target, value) => {
                self.eval(*value).and_then(|value| self.destructure(*target, value)).map(|()| Value::unit())
            }
            Kind::Update { target, terms, .. } => self.update(site, *target, terms).map(|()| Value::unit()),
            Kind::Push(vec, element) => self.push(*vec, *element).map(|()| Value::unit()),
            Kind::Jump(label, value) => self.jump(*label, *value, at),
            Kind::Library(operation) => self.library(operation, at),
            Kind::Exit { resumes, .. } => Ok(self.exit(*resumes)),
            _ => refuse(at, "a lane loop cannot run this kind of expression; move it out of the loop"),
        }
    }

    pub(super) fn literal(&mut self, literal: Literal, ty: Ty) -> Id {
        match literal {
            Literal::Integer(value) => self.flow.integer(value, ty),
            Literal::Float(single, double) => self.flow.create(Op::Float(single, double), &[], ty),
            Literal::Char(character) => {
                let code = self.flow.integer(character as i128, Ty::U32);
                self.add(Op::OfLanes(Nest::Leaf.into()), &[code], ty)
            }
        }
    }

    /// An operand that is ordered as a number is: one itself, or a `char`.
    fn ordinal(&mut self, site: Site) -> Result<Id> {
        let operand = self.scalar(site)?;
        if !self.is_lane(operand) {
            self.flow.proofs.push(Proof::Ordinal(self.flow.ty(operand), "is_ordinal", self.tree.start(site)));
        }
        Ok(self.as_lane(operand))
    }

    pub(super) fn bounds(
        &mut self,
        bounds: &Bounds<Site>,
        eval: &mut dyn FnMut(&mut Self, Site) -> Result<Id>,
    ) -> Result<Bounds<Id>> {
        let mut bound = |bound: Option<Site>| bound.map(|bound| eval(self, bound)).transpose();
        Ok(Bounds { start: bound(bounds.start)?, end: bound(bounds.end)?, inclusive: bounds.inclusive })
    }

    /// `None` if there are no bounds.
    pub(super) fn is_within(&mut self, bounds: Bounds<Id>, item: Id) -> Option<Id> {
        let from = bounds.start.map(|start| self.compare(Compare::Le, start, item));
        let to =
            bounds.end.map(|end| self.compare(if bounds.inclusive { Compare::Le } else { Compare::Lt }, item, end));
        self.both(from, to)
    }

    /// Of two conditions, each of which is `None` if it always holds.
    pub(super) fn both(&mut self, a: Option<Id>, b: Option<Id>) -> Option<Id> {
        a.zip(b).map(|(a, b)| self.binary(Binary::And, a, b)).or(a).or(b)
    }

    fn slice(&mut self, base: Value, bounds: &Bounds<Site>, at: At) -> Result<Value> {
        let (len, zero, one) = (self.length(base.clone(), at)?, self.size(0), self.size(1));
        let is_outer = |site: Site| self.tree.named_place(site).is_some();
        let are_outer = bounds.start.zip(bounds.end).is_some_and(|(start, end)| {
            is_outer(start) && self.tree[end].children.first().is_some_and(|&left| is_outer(left))
        });
        let (stores, bounds) = (self.stores.len(), self.bounds(bounds, &mut Self::integer)?);
        let (start, mut end) = (bounds.start.unwrap_or(zero), bounds.end.unwrap_or(len));
        // In `x[at..at + 4]`, both reads of a variable that the loop changes give one value.
        if let (Some((again, more)), Op::Read(first)) = (self.flow.operands(end, Binary::Add), self.flow.op(start))
            && matches!(self.flow.op(again), Op::Read(second) if second.origin() == first.origin() && first.indices().is_empty())
            && self.stores.len() == stores
            && are_outer
        {
            end = self.binary(Binary::Add, start, more);
        }
        let after = if bounds.inclusive { self.binary(Binary::Add, end, one) } else { end };
        let count = self.binary(Binary::Sub, after, start);
        let count = self.cancelled(count);
        if let (Some(count @ 1..), None) = (self.constant(count), self.constant(start)) {
            // One test of the start, which is often in narrower lanes than the end.
            let rest = self.size(count - 1);
            let most = self.binary(Binary::Max, len, rest);
            let starts = self.binary(Binary::Sub, most, rest);
            self.check_below(start, starts);
        } else {
            let too_long = self.compare(if bounds.inclusive { Compare::Le } else { Compare::Lt }, len, end);
            self.leave_if(too_long);
            let backwards = self.compare(Compare::Lt, after, start);
            self.leave_if(backwards);
        }
        self.view(base, start, count, false, at)
    }

    /// A `usize` without the terms that cancel out, so that the length of `x[i..i + n]` is `n`.
    fn cancelled(&mut self, id: Id) -> Id {
        let polynomial = self.polynomials.of(&self.flow, id).clone();
        if polynomial.moves() || !polynomial.casts.is_empty() {
            return id;
        }
        let mut sum = self.size(polynomial.offset() as u64);
        for (factors, coefficient) in polynomial.products() {
            let coefficient = self.size(coefficient as u64);
            let product = factors.into_iter().flatten().fold(coefficient, |product, factor| {
                let factor = self.add(Op::Cast, &[factor], Ty::USIZE);
                self.binary(Binary::Mul, product, factor)
            });
            sum = self.binary(Binary::Add, sum, product);
        }
        sum
    }

    fn cast(&mut self, operand: Site, written: &Type, site: Site) -> Result<Id> {
        let value = self.eval(operand)?;
        let ty = primitive_name(written).and_then(|name| Ty::named(&name)).unwrap_or_else(|| self.type_at(site));
        if primitive_name(written).is_some_and(|name| name == "char") {
            let operand = self.leaf(value, &self.at(operand)).map(|operand| self.as_lane(operand))?;
            let code = self.add(Op::Cast, &[operand], Ty::U32);
            return Ok(self.add(Op::OfLanes(Nest::Leaf.into()), &[code], ty));
        }
        // It may be an enum that is not marked.
        if let (Value::Held(_), Some(spot)) = (&value, self.spot(&value))
            && spot.place.indices().is_empty()
            && !self.is_assigned(&spot.place)
            && !matches!(written, Type::Infer(_))
        {
            return Ok(self.input(Input::Around(quote!(), spot.place, quote!(as #written)), ty));
        }
        let operand = self.leaf(value, &self.at(operand)).map(|operand| self.as_lane(operand))?;
        Ok(self.add(Op::Cast, &[operand], ty))
    }

    /// An operator, with the test for a division that panics.
    pub(super) fn checked(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let is_float = |id: Id| matches!(self.flow.op(id), Op::Float(..)) || self.flow.types.is_float(self.flow.ty(id));
        let harmless =
            is_float(a) || is_float(b) || self.flow.as_integer(b).is_some_and(|divisor| divisor != 0 && divisor != -1);
        if op.divides() && !harmless {
            let panics = self.add(Op::Test("division_panics"), &[a, b], Ty::BOOL);
            self.leave_if(panics);
        }
        self.binary(op, a, b)
    }
}
