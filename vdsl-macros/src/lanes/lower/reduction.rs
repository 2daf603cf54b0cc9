//! Reductions: `s += e`, `s = s.min(e)` and their kin.

use super::expr::operator;
use super::method::MethodCall;
use super::outer::Kind;
use super::value::Value;
use super::{Lowering, refuse, site};
use crate::collections::Collect;
use crate::lanes::ir::place::Place;
use crate::lanes::ir::*;
use crate::syntax::{mentions, quoted, same_expr, unwrapped};
use crate::walk::{Node, Walk};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprField, Member, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum TermKind {
    Apply,
    Subtract,
    /// Two operands, for `a.mul_add(b, s)`.
    Fused,
}

/// A statement of a reduction, for the scalar form.
#[derive(Default)]
pub struct Update {
    /// In an unrolled loop one statement can stand for several, as `sums[c] += e` does.
    pub reductions: Vec<usize>,
    pub place: usize,
    pub terms: Vec<(TermKind, Vec<usize>)>,
}

/// The operands of `s = s op a op b`, in order, and the operator.
type Terms<'e> = (Option<Binary>, Vec<(TermKind, Vec<&'e Expr>)>);

fn split<'e>(variable: &Expr, expr: &'e Expr) -> Option<Terms<'e>> {
    if same_expr(variable, expr) {
        return Some((None, Vec::new()));
    }
    let (op, left, right) = match unwrapped(expr) {
        Expr::Binary(binary) => {
            (operator(&binary.op).filter(|(_, assigns)| !assigns)?.0, &*binary.left, &*binary.right)
        }
        other => match MethodCall::of(other).map(|call| (call.name.to_string(), call.operands))? {
            (name, operands) if name == "mul_add" && operands.len() == 3 => {
                return extend(split(variable, operands[2])?, Binary::Add, (TermKind::Fused, operands[..2].to_vec()));
            }
            (name, operands) if operands.len() == 2 => (super::method::as_operator(&name)?, operands[0], operands[1]),
            _ => return None,
        },
    };
    match op {
        Binary::Sub => extend(split(variable, left)?, Binary::Add, (TermKind::Subtract, vec![right])),
        Binary::Div | Binary::Rem | Binary::Shl | Binary::Shr => None,
        _ => match split(variable, left) {
            Some(terms) => extend(terms, op, (TermKind::Apply, vec![right])),
            None => extend(split(variable, right)?, op, (TermKind::Apply, vec![left])),
        },
    }
}

fn extend<'e>((fold, mut terms): Terms<'e>, op: Binary, term: (TermKind, Vec<&'e Expr>)) -> Option<Terms<'e>> {
    terms.push(term);
    fold.is_none_or(|fold| fold == op).then_some((Some(op), terms))
}

/// Whether `value` assigns to a variable that `place` names. Its two mentions could then differ.
fn changes_part_of(place: &Expr, value: &Expr) -> bool {
    let mut changes = false;
    Walk(&mut |node| {
        changes |= match node {
            Node::Expr(Expr::Assign(assign)) => shares_a_root(&assign.left, place),
            Node::Expr(Expr::Binary(binary)) if matches!(operator(&binary.op), Some((_, true))) => {
                shares_a_root(&binary.left, place)
            }
            Node::Expr(Expr::Reference(reference)) if reference.mutability.is_some() => {
                shares_a_root(&reference.expr, place)
            }
            _ => false,
        };
        true
    })
    .visit_expr_mut(&mut value.clone());
    changes
}

/// Whether `place` mentions a variable that is in `target`, outside its indices.
fn shares_a_root(target: &Expr, place: &Expr) -> bool {
    let mut shares = false;
    Walk(&mut |node| {
        match node {
            Node::Expr(Expr::Path(path)) => shares |= path.path.get_ident().is_some_and(|name| mentions(place, name)),
            // Two fields of `self` are as far apart as two variables.
            Node::Expr(Expr::Field(ExprField { base, member: Member::Named(name), .. }))
                if quoted(base) == "self" && quoted(place).starts_with("self.") =>
            {
                shares |= mentions(place, name)
            }
            Node::Expr(Expr::Index(index)) => shares |= shares_a_root(&index.expr, place),
            _ => return true,
        }
        false
    })
    .visit_expr_mut(&mut target.clone());
    shares
}

impl Lowering<'_> {
    /// Lowers `left = right` if it is a reduction, or an update of an element that any iteration might have.
    pub(super) fn try_reduction(&mut self, left: &Expr, right: &Expr, at: &Expr) -> Result<bool> {
        let Some((Some(fold), terms)) = split(left, right) else { return Ok(false) };
        if changes_part_of(left, right) {
            return Ok(false);
        }
        let Value::Place(place) = self.place(left)? else { return Ok(false) };
        let dynamic = self.p.first_dynamic(&place.path).is_some();
        if dynamic && (self.own_element(&place).is_some() || terms.len() > 1 || terms[0].0 == TermKind::Fused) {
            return Ok(false);
        }
        // Where the scalar form keeps the statement, its `min` or `max` must be vdsl's too.
        MethodCall::of(unwrapped(right)).inspect(|call| self.mark_method(call, unwrapped(right)));
        let mut operands = Vec::new();
        for (kind, exprs) in &terms {
            operands.push((*kind, exprs.iter().map(|expr| self.scalar(expr)).try_collect_vec()?));
        }
        if dynamic {
            return self.update(
                &place,
                if terms[0].0 == TermKind::Subtract { Binary::Sub } else { fold },
                operands[0].1[0],
                at,
            );
        }
        let terms =
            terms.iter().map(|(kind, exprs)| (*kind, exprs.iter().map(|expr| site(*expr)).collect_vec())).collect_vec();
        self.reduce(place, fold, operands, Update { reductions: Vec::new(), place: site(left), terms }, at)?;
        Ok(true)
    }

    pub(super) fn compound_reduction(
        &mut self,
        place: Place,
        op: Binary,
        operand: Id,
        (left, right): (&Expr, &Expr),
        at: &Expr,
    ) -> Result<()> {
        let (fold, kind) = match op {
            Binary::Sub => (Binary::Add, TermKind::Subtract),
            Binary::Div | Binary::Rem | Binary::Shl | Binary::Shr => {
                return refuse(
                    at,
                    "this operator depends on the order of iterations, which run at once; a variable from outside a \
                     lane loop can take `+=`, `-=`, `*=`, `&=`, `|=` and `^=`",
                );
            }
            _ => (op, TermKind::Apply),
        };
        let update = Update { reductions: Vec::new(), place: site(left), terms: vec![(kind, vec![site(right)])] };
        self.reduce(place, fold, vec![(kind, vec![operand])], update, at)
    }

    fn reduce(
        &mut self,
        place: Place,
        fold: Binary,
        terms: Vec<(TermKind, Vec<Id>)>,
        update: Update,
        at: &Expr,
    ) -> Result<()> {
        let first = terms[0].1[0];
        let increment = fold == Binary::Add
            && terms.len() == 1
            && terms[0].0 == TermKind::Apply
            && self.p.as_integer(first) == Some(1);
        self.note_assignment(&place, Kind::Fold { op: fold, increment: increment.then_some(self.outer.block) });
        let mut operands = Vec::new();
        for (kind, ids) in terms {
            ids.iter().for_each(|&id| self.p.unify(first, id));
            operands.push((if kind == TermKind::Subtract { self.p.neg(ids[0]) } else { ids[0] }, ids.get(1).copied()));
        }
        let key = self.p.key(&place);
        if self.facts.outer.stateful.contains(&key) {
            let sum = operands[1..].iter().fold(operands[0].0, |sum, &(operand, _)| self.p.binary(fold, sum, operand));
            return self.add_to_running(&place, fold, sum, increment, at);
        }
        let reduction = *self.outer.reductions.get_or_insert_with(key, &mut || {
            self.p.reductions.push(Reduction { place: place.clone(), fold, ty: self.p.ty(first) });
            self.p.reductions.len() - 1
        });
        self.p.types.unify(self.p.reductions[reduction].ty, self.p.ty(first));
        let copies = &mut self.marks.reductions.get_or_insert(site(at), update).reductions;
        if !copies.contains(&reduction) {
            copies.push(reduction);
        }
        for (operand, factor) in operands {
            let (term, lanes) = match factor {
                Some(factor) => (Term::Fused(self.p.vector(operand), self.p.vector(factor)), self.lanes),
                None if fold == Binary::Add => self.sum_term(reduction, operand),
                None => (Term::Lanes(self.p.vector(operand)), self.lanes),
            };
            let how = match term {
                Term::Count(_) => "reduction, counted in narrow lanes",
                Term::AbsDiff(..) => "reduction, by the SAD instruction for bytes",
                _ => "reduction",
            };
            self.note(&place.tokens, how);
            self.p.block.push(Stmt::Reduce { reduction, term, lanes });
        }
        Ok(())
    }

    /// Picks the narrow sum that a term's form allows, and the lanes that it takes.
    fn sum_term(&mut self, reduction: usize, operand: Id) -> (Term, Id) {
        let add = |l: &mut Self, sum| {
            l.p.narrow_sums.push((reduction, sum));
            l.p.narrow_sums.len() - 1
        };
        let integer = self.p.types.primitive(self.p.ty(operand)).is_some_and(|name| name.starts_with(['u', 'i']));
        let counted = match self.p[operand].op {
            Op::Integer(1) => Some(self.lanes),
            Op::FromMask if integer => Some(self.p.and(self.lanes, self.p[operand].args[0])),
            _ => None,
        };
        if let Some(lanes) = counted.filter(|_| !self.frames.iter().any(|frame| frame.is_loop())) {
            let lanes = self.p.mask(lanes);
            return (Term::Count(add(self, NarrowSum::Count(self.p.width(lanes)))), lanes);
        }
        let term = if let Some((a, b)) = self.as_abs_diff(operand) {
            Term::AbsDiff(add(self, NarrowSum::Bytes(self.p.ty(a))), a, b)
        } else if let Some(narrow) = self.cast_source(operand).or_else(|| self.chosen_bytes(operand)) {
            Term::Widened(add(self, NarrowSum::Bytes(self.p.ty(narrow))), narrow)
        } else if let (Op::Binary(Binary::Mul), &[a, b]) = (&self.p[operand].op, &self.p[operand].args[..])
            && let (Some(a), Some(b)) = (self.cast_source(a), self.cast_source(b))
        {
            Term::Product(add(self, NarrowSum::Pairs(self.p.ty(a), self.p.ty(b))), a, b)
        } else {
            Term::Lanes(self.p.vector(operand))
        };
        (term, self.lanes)
    }

    fn chosen_bytes(&mut self, id: Id) -> Option<Id> {
        let bytes = (self.p.varies(id) && matches!(self.p[id].op, Op::Select)).then(|| self.p.chosen_byte(id, 0))??;
        Some(self.p.vector(bytes))
    }

    fn cast_source(&self, id: Id) -> Option<Id> {
        (matches!(self.p[id].op, Op::Cast) && self.p.varies(id)).then(|| self.p[id].args[0])
    }

    /// `a` and `b`, if this is `a.abs_diff(b) as T`.
    fn as_abs_diff(&self, id: Id) -> Option<(Id, Id)> {
        let unsigned = self.cast_source(id)?;
        let distance = matches!(self.p[unsigned].op, Op::Retype).then(|| self.p[unsigned].args[0])?;
        matches!(self.p[distance].op, Op::Method("abs_diff"))
            .then(|| (self.p[distance].args[0], self.p[distance].args[1]))
    }
}
