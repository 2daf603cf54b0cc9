//! Branches, labelled blocks and jumps.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::flow::Stmt;
use crate::lanes::ir::tree::{self, Arm, Extremum, Kind};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Id, Label, Op, Site, Values};
use syn::Result;

/// A block or a loop that a jump can end.
pub struct Frame {
    /// The tree's label, and the flow's for this copy of it.
    written: Label,
    pub label: Label,
    /// The variable in which jumps leave their value.
    result: Value,
    pub is_jumped_to: bool,
}

pub type Add<'f, 'a, T> = &'f mut dyn FnMut(&mut Flattener<'a>) -> Result<T>;

impl<'a> Flattener<'a> {
    pub(super) fn branch(
        &mut self,
        condition: Id,
        then: Add<'_, 'a, Value>,
        otherwise: Add<'_, 'a, Value>,
        at: At,
    ) -> Result<Value> {
        self.expect(condition, Ty::BOOL);
        let was_dead = self.dead;
        let mut arm = |add: Add<'_, 'a, Value>| {
            self.dead = false;
            self.apart(&mut |f| add(f).and_then(|value| if f.dead { Ok(None) } else { f.settled(value, at).map(Some) }))
        };
        let ((first, a), (second, b)) = (arm(then)?, arm(otherwise)?);
        self.block.push(Stmt::If(condition, first, second));
        self.dead = was_dead || a.is_none() && b.is_none();
        self.choose(condition, a.unwrap_or(Value::Never), b.unwrap_or(Value::Never), at)
    }

    /// `first && rest()`.
    pub(super) fn and_then(&mut self, first: Id, rest: Add<'_, 'a, Id>, at: At) -> Result<Id> {
        let no = self.boolean(false);
        let value = self.branch(first, &mut |f| rest(f).map(Value::Leaf), &mut |_| Ok(Value::Leaf(no)), at)?;
        self.leaf(value, at)
    }

    pub(super) fn conjunct(&mut self, site: Site) -> Result<Id> {
        let tree = self.tree;
        let holds = match &tree[tree.unwrapped(site)].kind {
            Kind::Let(pattern, value) => self.eval(*value).and_then(|value| self.test(pattern, value))?,
            _ => self.scalar(site)?,
        };
        self.expect(holds, Ty::BOOL);
        Ok(holds)
    }

    /// Evaluates conditions from left to right, each only if `first` and those before it hold.
    fn conjunction(&mut self, first: Option<Id>, site: Option<Site>) -> Result<Id> {
        let mut all = first;
        for conjunct in site.map_or(Vec::new(), |site| tree::conjuncts(&self.tree.nodes, site)) {
            all = Some(match all {
                Some(all) => self.and_then(all, &mut |f| f.conjunct(conjunct), &self.at(conjunct))?,
                None => self.conjunct(conjunct)?,
            });
        }
        Ok(all.unwrap_or_else(|| self.boolean(true)))
    }

    pub(super) fn condition(&mut self, site: Site) -> Result<Id> {
        self.conjunction(None, Some(site))
    }

    pub(super) fn if_expr(
        &mut self,
        condition: Site,
        then: Site,
        otherwise: Option<Site>,
        site: Site,
    ) -> Result<Value> {
        let (condition, keyword) = (self.condition(condition)?, syn::token::If(self.tree.start(site)));
        let otherwise = &mut |f: &mut Self| otherwise.map_or(Ok(Value::unit()), |otherwise| f.eval(otherwise));
        self.branch(condition, &mut |f| f.eval(then), otherwise, &keyword)
    }

    pub(super) fn arms(&mut self, arms: &[Arm], value: &Value, site: Site) -> Result<Value> {
        let Some((arm, rest)) = arms.split_first() else { return Ok(self.exit(false)) };
        let matches = self.test(&arm.pattern, value.clone())?;
        let (condition, keyword) =
            (self.conjunction(Some(matches), arm.guard)?, syn::token::Match(self.tree.start(site)));
        // rustc has checked that the arms cover every value.
        if rest.is_empty() && arm.guard.is_none() {
            return self.eval(arm.body);
        }
        self.branch(condition, &mut |f| f.eval(arm.body), &mut |f| f.arms(rest, value, site), &keyword)
    }

    /// An `if` that is spelt as an arg-min or arg-max, with each condition as a branch of its own.
    pub(super) fn extremum(&mut self, condition: Site, block: Site, extremum: &Extremum) -> Result<Value> {
        self.nested(&tree::conjuncts(&self.tree.nodes, condition), 0, block, extremum, None)
    }

    /// `compared` are the candidate and the best, if that has turned out to be one variable for all iterations.
    fn nested(
        &mut self,
        conjuncts: &[Site],
        k: usize,
        block: Site,
        extremum: &Extremum,
        mut compared: Option<[Id; 2]>,
    ) -> Result<Value> {
        let Some(&conjunct) = conjuncts.get(k) else {
            let Some(compared) = compared else { return self.eval(block) };
            self.apply(Op::Improve { fold: extremum.fold, last: extremum.last, in_loop: self.in_loop }, &compared);
            let outer = self.kept.replace(extremum.assignment);
            let value = self.eval(block);
            self.kept = outer;
            return value;
        };
        let (tree, at) = (self.tree, &self.at(conjunct));
        let holds = match tree[tree.unwrapped(conjunct)].kind {
            Kind::Compare(op, a, b, swapped) if k == extremum.position => {
                let mut sides = [Value::Never, Value::Never];
                for (side, site) in sides.iter_mut().zip([a, b]) {
                    *side = match self.place(site)? {
                        Value::Place(spot) if site == extremum.best && self.is_fixed(&spot.place) => {
                            let ty = self.reach(&spot.place);
                            self.stores.push(self.moment(&spot));
                            Value::Leaf(self.add(Op::Best(spot.place), &[], ty))
                        }
                        other => self.read(other, at)?,
                    };
                }
                let is_best =
                    |side: &Value| matches!(side, Value::Leaf(id) if matches!(self.flow.op(*id), Op::Best(_)));
                if !sides.iter().any(is_best) {
                    let holds = self.comparison(op, sides, swapped, at)?;
                    let rest = &mut |f: &mut Self| f.nested(conjuncts, k + 1, block, extremum, None);
                    return self.branch(holds, rest, &mut |_| Ok(Value::unit()), at);
                }
                let [a, b] = sides;
                let (a, b) = (self.leaf(a, at)?, self.leaf(b, at)?);
                let holds = if swapped { self.compare(op, b, a) } else { self.compare(op, a, b) };
                let (less, greater) = (self.flow.args(holds)[0], self.flow.args(holds)[1]);
                let pair = if extremum.fold == Binary::Min { [less, greater] } else { [greater, less] };
                compared = matches!(self.flow.op(pair[1]), Op::Best(_)).then_some(pair);
                holds
            }
            _ => self.conjunct(conjunct)?,
        };
        self.branch(
            holds,
            &mut |f| f.nested(conjuncts, k + 1, block, extremum, compared),
            &mut |_| Ok(Value::unit()),
            at,
        )
    }

    /// Gives the statements that `add` makes, in a frame that jumps may end, and the value that it ends with.
    pub(super) fn framed(
        &mut self,
        written: Label,
        add: Add<'_, 'a, Value>,
        at: At,
    ) -> Result<(Vec<Stmt>, Frame, Value)> {
        let (label, result, depth) = (self.flow.label(), self.variable(), self.frames.len());
        self.frames.push(Frame { written, label, result: result.clone(), is_jumped_to: false });
        let (statements, value) = self.apart(&mut |f| match add(f)? {
            value if f.frames[depth].is_jumped_to => f.write(result.clone(), value, at).map(|()| result.clone()),
            value => Ok(value),
        })?;
        let frame = self.frames.remove(depth);
        self.dead &= !frame.is_jumped_to;
        Ok((statements, frame, value))
    }

    pub(super) fn labelled(&mut self, end: Label, add: Add<'_, 'a, Value>, at: At) -> Result<Value> {
        let (statements, frame, value) = self.framed(end, add, at)?;
        if frame.is_jumped_to {
            self.block.push(Stmt::Block(frame.label, statements));
        } else {
            self.block.extend(statements);
        }
        self.read(value, at)
    }

    pub(super) fn jump(&mut self, written: Label, value: Option<Site>, at: At) -> Result<Value> {
        let value = value.map_or(Ok(Value::unit()), |value| self.eval(value))?;
        let Some(frame) = self.frames.iter_mut().rfind(|frame| frame.written == written) else {
            return crate::syntax::refuse(at, "a lane loop cannot jump from a loop's condition to its next trip");
        };
        frame.is_jumped_to = true;
        let (label, result) = (frame.label, frame.result.clone());
        self.write(result, value, at)?;
        self.block.push(Stmt::Jump(label));
        self.dead = true;
        Ok(Value::Never)
    }

    pub(super) fn exit(&mut self, resumes: bool) -> Value {
        self.block.push(Stmt::Exit { resumes });
        self.dead = true;
        Value::Never
    }
}
