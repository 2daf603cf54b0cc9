//! Idioms that show in an expression which is written twice: `s = s + e`, and `if e < best { best = e; }`.

use super::Resolver;
use crate::lanes::ir::place::member_name;
use crate::lanes::ir::tree::{self, Constructor, Extremum, Kind, Statement, Term};
use crate::lanes::ir::{Binary, Compare, Site};

impl Resolver<'_> {
    /// Whether two expressions are the same tokens, naming the same variables.
    fn same(&self, a: Site, b: Site) -> bool {
        self.alike((a, b), (self.first_bindings[a.0], self.first_bindings[b.0]))
    }

    /// `own` are the first bindings that each side declares for itself.
    fn alike(&self, (a, b): (Site, Site), own: (usize, usize)) -> bool {
        let [a, b] = [a, b].map(|site| &self.nodes[tree::unwrapped(&self.nodes, site).0]);
        let named_alike = match (&a.kind, &b.kind) {
            (Kind::Local(a), Kind::Local(b)) if a.0 >= own.0 => b.0 >= own.1 && a.0 - own.0 == b.0 - own.1,
            (Kind::Local(a), Kind::Local(b)) => a == b,
            (Kind::Outer(a), Kind::Outer(b)) => a.name == b.name,
            // A field in shorthand is no child.
            (Kind::Group(_, a, _), Kind::Group(_, b, _)) => a.iter().zip(b).all(|(a, b)| self.alike((a.1, b.1), own)),
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        named_alike
            && a.template.to_string() == b.template.to_string()
            && (matches!(a.kind, Kind::Group(.., None))
                || a.children.iter().zip(&b.children).all(|(&a, &b)| self.alike((a, b), own)))
    }

    /// What `target = value` applies to the target, if `value` is a chain of one kind of operator that starts with it.
    pub(super) fn terms(&self, target: Site, value: Site) -> Option<Vec<Term<Site>>> {
        let terms = self.split(target, value)?;
        let fold = terms.first()?.op.fold();
        let is_one_fold = fold.is_some() && terms.iter().all(|term| term.op.fold() == fold);
        (is_one_fold && !self.changes_part_of(target, value)).then_some(terms)
    }

    fn split(&self, target: Site, value: Site) -> Option<Vec<Term<Site>>> {
        if self.same(target, value) {
            return Some(Vec::new());
        }
        let (op, left, right) = match self.kind_at(value) {
            &Kind::Binary(op, left, right, _) => (op, left, vec![right]),
            Kind::Method(method) => match (method.operation.name, &method.operands[..]) {
                ("mul_add", &[a, b, sum]) => (Binary::Add, sum, vec![a, b]),
                (name, &[a, b]) => (Binary::named(name)?, a, vec![b]),
                _ => return None,
            },
            _ => return None,
        };
        let site = Some(tree::unwrapped(&self.nodes, value));
        // In `*a = a.wrapping_add(x)`, the call goes through the reference.
        let is_receiver = matches!((self.kind_at(target), self.kind_at(value)), (&Kind::Deref(reference), Kind::Method(method))
            if method.operands[0] == left && self.same(reference, left) && self.is_outer_variable(left));
        let earlier = if is_receiver { Some(Vec::new()) } else { self.split(target, left) };
        let (mut terms, term) = match (earlier, &right[..]) {
            (Some(terms), _) => (terms, Term { op, operands: right, swapped: false, site }),
            (None, &[right]) if op.fold() == Some(op) => {
                (self.split(target, right)?, Term { op, operands: vec![left], swapped: true, site })
            }
            _ => return None,
        };
        terms.push(term);
        Some(terms)
    }

    /// Whether `value` assigns to a variable that `place` names. Its two mentions could then differ.
    fn changes_part_of(&self, place: Site, value: Site) -> bool {
        let mut targets = Vec::new();
        self.descend(value, &mut |kind| match kind {
            Kind::Assign(target, _)
            | Kind::Update { target, .. }
            | Kind::Borrow(target)
            | Kind::Iterated(target, _) => {
                targets.push((*target, matches!(kind, Kind::Assign(..) | Kind::Update { .. })))
            }
            _ => {}
        });
        // A borrow changes nothing unless something is assigned too.
        if !targets.iter().any(|&(_, assigns)| assigns) {
            return false;
        }
        let (mut changed, mut named) = (Vec::new(), Vec::new());
        targets.iter().for_each(|&(target, _)| self.variables(target, None, false, &mut changed));
        self.variables(place, None, true, &mut named);
        let overlap = |a: &Variable, b: &Variable| a.0 == b.0 && (a.1 == b.1 || a.1.is_none() || b.1.is_none());
        changed.iter().any(|a| named.iter().any(|b| overlap(a, b)))
    }

    fn descend(&self, site: Site, visit: &mut dyn FnMut(&Kind)) {
        visit(&self.nodes[site.0].kind);
        self.nodes[site.0].children.iter().for_each(|&child| self.descend(child, visit));
    }

    /// Adds the variables that an expression names, with or without those in its `indices`.
    fn variables(&self, site: Site, field: Option<String>, indices: bool, found: &mut Vec<Variable>) {
        match self.kind_at(site) {
            Kind::Local(binding) => found.push((binding.0.to_string(), field)),
            Kind::Outer(root) => found.push((root.name.clone(), field)),
            Kind::Field(owner, member) => self.variables(*owner, Some(member_name(member)), indices, found),
            Kind::Index(owner, _) if !indices => self.variables(*owner, None, indices, found),
            _ => self.nodes[site.0].children.iter().for_each(|&child| self.variables(child, None, indices, found)),
        }
    }

    pub(super) fn is_outer_variable(&self, site: Site) -> bool {
        match self.kind_at(site) {
            Kind::Field(owner, _) | Kind::Deref(owner) => self.is_outer_variable(*owner),
            Kind::Outer(_) => true,
            _ => false,
        }
    }

    pub(super) fn extremum(&self, condition: Site, block: Site) -> Option<Extremum> {
        let Kind::Block(_, statements) = self.kind_at(block) else { return None };
        let mut assignments = Vec::new();
        for statement in statements {
            match statement {
                Statement::Expr(site, _) if matches!(self.kind_at(*site), Kind::Exit { .. }) => return None,
                Statement::Expr(site, _) => self.assignments(*site, &mut assignments),
                _ => {}
            }
        }
        tree::conjuncts(&self.nodes, condition).into_iter().enumerate().find_map(|(position, conjunct)| {
            let &Kind::Compare(op @ (Compare::Lt | Compare::Le), a, b, swapped) = self.kind_at(conjunct) else {
                return None;
            };
            let (less, greater) = if swapped { (b, a) } else { (a, b) };
            [(greater, less, Binary::Min), (less, greater, Binary::Max)].into_iter().find_map(
                |(best, candidate, fold)| {
                    let keeps =
                        |&&(target, value): &&(Site, Site)| self.same(target, best) && self.same(value, candidate);
                    let assignment = *assignments.iter().find(keeps)?;
                    Some(Extremum { position, best, assignment, fold, last: op == Compare::Le })
                },
            )
        })
    }

    /// Adds the assignments that a statement makes, with those of a tuple apart.
    fn assignments(&self, statement: Site, found: &mut Vec<(Site, Site)>) {
        let &Kind::Assign(target, value) = self.kind_at(statement) else { return };
        match (self.kind_at(target), self.kind_at(value)) {
            (Kind::Group(Constructor::Tuple, targets, _), Kind::Group(Constructor::Tuple, values, _)) => {
                found.extend(targets.iter().zip(values).map(|(target, value)| (target.1, value.1)));
            }
            _ => found.push((target, value)),
        }
    }
}

/// A variable, with the field if only that is named. Two fields of `self` are as far apart as two variables.
type Variable = (String, Option<String>);
