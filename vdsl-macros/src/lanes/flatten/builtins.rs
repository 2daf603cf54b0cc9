//! Finds the overloads that can only be the primitives' own, and leaves just that way, which later passes can see
//! through. Where that is assumed and not known, the operands' types become lanes, and rustc checks that they are.

use super::Flattener;
use super::overload::Overload;
use crate::lanes::ir::flow::{Flow, Stmt, Target};
use crate::lanes::ir::linear::Polynomials;
use crate::lanes::ir::place::{RootKind, referent};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Id, Input, Nest, Op, Slot, Values};
use std::collections::{BTreeMap, HashSet};

struct Finder<'a> {
    flow: &'a mut Flow,
    /// Those that may still be the user's, by their results.
    open: BTreeMap<Id, Overload>,
}

impl Flattener<'_> {
    pub(super) fn find_builtins(&mut self) {
        let open = std::mem::take(&mut self.overloads.all).into_iter().map(|own| (own.result, own)).collect();
        let mut finder = Finder { flow: &mut self.flow, open };
        finder.assume_in_indices(&self.block);
        finder.settle(&self.overloads.views);
        finder.assume_in_shared_updates();
        finder.assume_in_recurrences();
        finder.settle(&self.overloads.views);
        finder.finish();
        // The scalar form need not tell the types that only a call would use.
        let mut used = HashSet::new();
        for node in &self.flow.nodes {
            if let Op::Invoke(call) = &node.op {
                used.extend(call.arguments.iter().map(|argument| argument.ty));
                used.extend(if let Target::Operator(_, types, _) = &call.target { &types[..] } else { &[] });
            }
        }
        self.operand_types.values().filter(|ty| !used.contains(ty)).for_each(|&ty| self.flow.types.forget(ty));
    }
}

impl Finder<'_> {
    fn is_lane(&self, id: Id) -> bool {
        self.flow.types.is_lane(self.flow.ty(id))
    }

    fn target(&self, overload: &Overload) -> Option<&Target> {
        if let Op::Invoke(call) = self.flow.op(overload.call) { Some(&call.target) } else { None }
    }

    /// Whether the primitives' way takes and gives one type, as an operator does.
    fn is_arithmetic(&self, overload: &Overload) -> bool {
        match self.target(overload) {
            Some(Target::Operator(name, ..)) => name != "From",
            Some(Target::Method(_, _, Some(operation))) => Binary::named(operation.name).is_some(),
            _ => false,
        }
    }

    fn assume(&mut self, result: Id) {
        for &(operand, _) in self.open.get(&result).map_or(&[][..], |overload| &overload.operands) {
            self.flow.types.expect_lane(self.flow.ty(operand));
        }
    }

    /// The operators that lead from a variable to its next value. Only the primitives' can combine iterations.
    fn assume_in_recurrences(&mut self) {
        let mut operators = Vec::new();
        for id in (0..self.flow.nodes.len()).map(Id) {
            if let Some(store) = self.flow.as_store(id).filter(|store| store.place.indices().is_empty()) {
                self.leads_from(self.flow.args(id)[0], &store.place.origin(), 6, &mut operators);
            }
        }
        operators.into_iter().for_each(|result| self.assume(result));
    }

    /// Whether a value is made of a variable. Adds the operators on the way.
    fn leads_from(&self, id: Id, variable: &str, depth: usize, operators: &mut Vec<Id>) -> bool {
        let operands: Vec<Id> = match (self.flow.op(id), self.open.get(&id)) {
            (Op::Read(place), _) => return place.origin() == variable,
            (_, Some(overload)) if depth > 0 && self.is_arithmetic(overload) => {
                overload.operands.iter().map(|own| own.0).collect()
            }
            (Op::Select | Op::Binary(_) | Op::Same, _) if depth > 0 => self.flow.args(id).to_vec(),
            _ => return false,
        };
        let leads =
            operands.into_iter().filter(|&operand| self.leads_from(operand, variable, depth - 1, operators)).count()
                > 0;
        operators.extend(leads.then_some(id));
        leads
    }

    /// The integer operators that lead to an index or a count.
    fn assume_in_indices(&mut self, body: &[Stmt]) {
        let (mut pending, mut assigned, flow) = (Vec::new(), BTreeMap::<Slot, Vec<Id>>::new(), &*self.flow);
        flow.walk(body, &mut |statement| match statement {
            Stmt::Assign(variable, value, _) => assigned.entry(*variable).or_default().push(*value),
            Stmt::Counted(counted) => pending.push(counted.count),
            _ => {}
        });
        for node in &flow.nodes {
            match &node.op {
                Op::Store(store) => pending.extend(store.place.indices()),
                Op::Invoke(call) => {
                    pending.extend(call.arguments.iter().flat_map(|own| &own.given).flat_map(|given| given.indices()))
                }
                Op::Element | Op::WithElement => pending.push(node.args[1]),
                Op::Scalar(_) => pending.extend(&node.args),
                other => pending.extend(other.named_values()),
            }
        }
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            let is_float =
                |id: Id| matches!(self.flow.op(id), Op::Float(..)) || self.flow.types.is_float(self.flow.ty(id));
            match (self.open.get(&id), self.flow.op(id)) {
                _ if !seen.insert(id) || is_float(id) => {}
                (Some(overload), _)
                    if self.is_arithmetic(overload)
                        && !overload.operands.iter().any(|&(operand, _)| is_float(operand)) =>
                {
                    pending.extend(overload.operands.iter().map(|&(operand, _)| operand));
                    self.assume(id);
                }
                (Some(_), _) => {}
                (_, Op::Get(variable)) => pending.extend(assigned.remove(variable).unwrap_or_default()),
                (_, Op::Select) => pending.extend(&self.flow.args(id)[1..]),
                (_, Op::Cast | Op::AsLane | Op::Same | Op::Neg | Op::Binary(_) | Op::Method(_) | Op::InChunk) => {
                    pending.extend(self.flow.args(id))
                }
                _ => {}
            }
        }
    }

    /// An update of an element that other iterations may have too runs one lane at a time, with a primitive's operator.
    /// Any other that is still open is a load and a store.
    fn assume_in_shared_updates(&mut self) {
        let (mut polynomials, mut is_fixed) = (Polynomials::default(), Vec::new());
        for id in (0..self.flow.nodes.len()).map(Id) {
            let is_pure = matches!(self.flow.op(id), Op::Same) || self.flow.op(id).pure_name().is_some();
            is_fixed.push(is_pure && self.flow.uses(id).iter().all(|used| is_fixed[used.0]));
            let Op::Store(store) = self.flow.op(id) else { continue };
            let Some((old, terms)) = store.update.clone() else { continue };
            let is_own =
                match store.place.indices().into_iter().filter(|index| !is_fixed[index.0]).collect::<Vec<_>>()[..] {
                    [index] => {
                        let line = polynomials.of(self.flow, index);
                        line.moves() && line.is_made_of(&|factor| is_fixed[factor.0])
                    }
                    _ => false,
                };
            let operands: Vec<Id> = terms.into_iter().flat_map(|term| term.operands).chain([old]).collect();
            if !is_own {
                operands.iter().for_each(|&operand| self.flow.types.expect_lane(self.flow.ty(operand)));
            } else if let (false, Op::Store(store)) =
                (operands.iter().all(|&id| self.is_lane(id)), &mut self.flow.nodes[id.0].op)
            {
                store.update = None;
            }
        }
    }

    /// Whether an operand is a constant or a variable from outside whose type is not written.
    fn is_unnamed(&self, id: Id) -> bool {
        matches!(self.flow.op(id), Op::Input(Input::Value(place))
            if place.path.is_empty()
                && place.root.kind != RootKind::Variant
                && place.root.written_type.as_ref().is_none_or(|ty| matches!(referent(ty), syn::Type::Infer(_))))
    }

    /// Operators that make a number of nothing but numbers and such operands, a comparison of a number with something from
    /// outside the loop, and logic that makes a `bool`.
    fn assume_by_results(&mut self) {
        let mut plain = HashSet::new();
        for (&result, overload) in &self.open {
            let is_plain = |&(operand, _): &(Id, Id)| {
                self.is_lane(operand) || self.is_unnamed(operand) || plain.contains(&operand)
            };
            let has_number =
                overload.operands.iter().any(|&(operand, _)| self.is_lane(operand) || plain.contains(&operand));
            let is_outside = |&(operand, _): &(Id, Id)| matches!(self.flow.op(operand), Op::Input(_));
            let holds = match self.target(overload) {
                Some(Target::Compare(..)) => {
                    has_number && overload.operands.iter().all(|own| is_plain(own) || is_outside(own))
                }
                Some(Target::Operator(name, ..)) if self.flow.types.same(self.flow.ty(result), Ty::BOOL) => {
                    name == "Not" || name.starts_with("Bit")
                }
                _ => self.is_arithmetic(overload) && overload.operands.iter().all(is_plain),
            };
            plain.extend(holds.then_some(result));
        }
        for result in self.open.keys().rev().copied().collect::<Vec<_>>() {
            if plain.contains(&result) && self.is_lane(result) {
                self.assume(result);
            }
        }
    }

    fn is_of_numbers(&self, overload: &Overload) -> bool {
        overload.operands.iter().any(|&(operand, _)| self.is_lane(operand) || self.is_unnamed(operand))
    }

    fn replace(&mut self, id: Id, with: Id) {
        self.flow.types.unify(self.flow.ty(id), self.flow.ty(with));
        (self.flow.nodes[id.0].op, self.flow.nodes[id.0].args) = (Op::Same, vec![with]);
    }

    fn settle(&mut self, views: &[Id]) {
        loop {
            for &view in views {
                let source = self.flow.args(view)[0];
                // What is cast or matched with a range is seldom an operator's result, unless it is a number.
                if self.is_lane(source)
                    || self
                        .open
                        .get(&source)
                        .is_some_and(|overload| self.is_arithmetic(overload) && self.is_of_numbers(overload))
                {
                    self.replace(view, source);
                }
            }
            self.assume_by_results();
            let count = self.open.len();
            for (result, overload) in std::mem::take(&mut self.open) {
                let needs_result = matches!(self.target(&overload), Some(Target::Operator(name, ..)) if name == "From");
                let operands = if matches!(self.target(&overload), Some(Target::Method(..))) {
                    &overload.operands[..1]
                } else {
                    &overload.operands
                };
                if operands.iter().all(|&(operand, _)| self.is_lane(operand)) && (!needs_result || self.is_lane(result))
                {
                    self.close(overload);
                } else {
                    self.open.insert(result, overload);
                }
            }
            if self.open.len() == count {
                return;
            }
        }
    }

    fn close(&mut self, Overload { call, is_builtin, operands, guards, result, .. }: Overload) {
        operands
            .into_iter()
            .filter(|(operand, view)| operand != view)
            .for_each(|(operand, view)| self.replace(view, operand));
        guards.into_iter().for_each(|guard| self.replace(guard, self.flow.args(guard)[0]));
        let value = self.flow.args(result)[1];
        if matches!(self.flow.op(value), Op::OfLanes(nest) if **nest == Nest::Leaf) {
            self.replace(value, self.flow.args(value)[0]);
        }
        self.replace(result, value);
        for (id, value) in [(call, 0), (is_builtin, 1)] {
            (self.flow.nodes[id.0].op, self.flow.nodes[id.0].args) = (Op::Integer(value), Vec::new());
        }
    }

    /// A number needs no view, though the primitives' way may have given it another type than its own.
    fn finish(self) {
        for overload in self.open.values() {
            self.flow.overloaded.insert(overload.site);
            let views = overload.operands.iter().filter(|(operand, view)| operand != view).map(|&(_, view)| view);
            for id in views.chain([self.flow.args(overload.result)[1]]) {
                let is_view = matches!(self.flow.op(id), Op::AsLane)
                    || matches!(self.flow.op(id), Op::OfLanes(nest) if **nest == Nest::Leaf);
                if is_view && [id, self.flow.args(id)[0]].iter().all(|&id| self.flow.types.is_lane(self.flow.ty(id))) {
                    self.flow.nodes[id.0].op = Op::Cast;
                }
            }
        }
    }
}
