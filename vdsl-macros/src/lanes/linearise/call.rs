//! Calls, and what goes in and out of an elemental function.

use super::Lineariser;
use crate::lanes::ir::flow::{Call, Given};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Callee, Id, Nest, Op, Prepared, Rate, Values};
use crate::syntax::push_new;

impl Lineariser<'_> {
    pub(super) fn call(&mut self, id: Id, call: &Call) -> Id {
        let (mut args, mut nests, mut arguments, mut indices) = (vec![self.lanes], Vec::new(), Vec::new(), Vec::new());
        for (k, argument) in call.arguments.iter().enumerate() {
            let lanes = argument.lanes.as_ref().filter(|_| !self.classes.accesses.contains_key(&(id, k)));
            let mut given: Option<Given> = argument.given.clone().filter(|_| lanes.is_none());
            if let Some(given) = &mut given {
                given.visit(&mut |index| *index = self.value(*index));
                given.indices().into_iter().for_each(|index| push_new(&mut indices, index));
            }
            let held = lanes.filter(|(nest, _)| *nest == Nest::Leaf).map(|(_, leaves)| leaves[0]);
            args.extend(match held.map(|only| self.value(only)) {
                Some(only) if self.p.is_mask(only) => vec![self.p.mask(only)],
                Some(only) if call.target.may_be_builtin() => vec![self.p.vector(only)],
                Some(only) => vec![self.line(only)],
                None => lanes.map_or(Vec::new(), |(_, leaves)| self.vectors(leaves)),
            });
            nests.push(lanes.map(|(nest, _)| nest.clone()));
            let (tokens, held) = (argument.tokens.clone(), held.map(|only| self.flow.ty(only)));
            arguments.push(Prepared { ty: argument.ty, tokens, given, held, is_lent: argument.is_lent });
        }
        let callee = Callee { target: call.target.clone(), site: call.site, arguments, indices };
        if self.p.prepares_late(&callee) {
            args.extend(&callee.indices);
        }
        // The copies of an unrolled call share a form, unless something goes into it.
        let types = &self.p.types;
        let is_alike = |(a, b): (&Prepared, &Prepared)| {
            a.given.is_none()
                && b.given.is_none()
                && a.is_lent == b.is_lent
                && a.held.map(|ty| types.root(ty)) == b.held.map(|ty| types.root(ty))
        };
        let is_same = |known: &Callee| {
            known.site == callee.site
                && known.target.name() == callee.target.name()
                && known.arguments.iter().zip(&callee.arguments).all(is_alike)
        };
        let known = self
            .p
            .callees
            .iter()
            .position(is_same)
            .filter(|_| !matches!(call.target, crate::lanes::ir::flow::Target::Compare(..)));
        let number = known.unwrap_or(self.p.callees.len());
        self.p.callees.extend(known.is_none().then_some(callee));
        self.hazards += !call.target.may_be_builtin() as usize;
        self.p.place(Op::Call(number, nests), args, Ty::USIZE, Rate::Varying)
    }

    /// An argument or a result. A `bool` comes as a mask.
    pub(super) fn received(&mut self, op: Op, mut args: Vec<Id>, ty: Ty) -> Id {
        let is_truth = self.p.types.same(ty, Ty::BOOL);
        if let (Op::Returned(_), Some(otherwise)) = (&op, args.get_mut(1)) {
            *otherwise = if is_truth { self.p.mask(*otherwise) } else { self.p.vector(*otherwise) };
        }
        if is_truth { self.p.place_mask(op, args) } else { self.p.place(op, args, ty, Rate::Varying) }
    }

    pub(super) fn results(&mut self, nests: &[Nest], leaves: &[Id]) -> Vec<Id> {
        let mut results = Vec::new();
        for &leaf in leaves {
            let value = self.value(leaf);
            let stays_a_mask = results.is_empty() && nests[0] == Nest::Leaf && self.p.is_mask(value);
            results.push(if stays_a_mask { self.p.mask(value) } else { self.p.vector(value) });
        }
        results
    }
}
