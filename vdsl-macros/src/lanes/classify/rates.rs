//! Which values and variables differ between lanes.
//!
//! A variable has a *home* where it is declared, and another in each loop that assigns it. That one needs to be right
//! only for the lanes still in the loop, so it can often stay uniform. Each rule says that if one thing varies then
//! another does, so one walk over those implications finds them all.

use crate::lanes::ir::classes::Classes;
use crate::lanes::ir::flow::{Flow, Stmt};
use crate::lanes::ir::{Id, Label, Op, Rate, Slot, Values};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    Always,
    Value(Id),
    Home(Slot, Option<Label>),
    /// Lanes can end this loop or block at different times.
    Diverges(Label),
}

struct Rules<'a> {
    flow: &'a Flow,
    implied: HashMap<Fact, Vec<Fact>>,
    /// For each branch, block and loop around this point, what lets lanes be inactive in it.
    frames: Vec<Option<Fact>>,
    /// The homes of each variable, with the number of frames around each.
    homes: Vec<Vec<(Fact, usize)>>,
}

pub fn find(flow: &Flow, is_pure: &[bool], classes: &mut Classes) {
    let written = flow.nodes.iter().filter_map(|node| match &node.op {
        Op::Store(store) => Some(&store.place),
        Op::Best(place) | Op::Push(place) => Some(place),
        _ => None,
    });
    classes.written = written.map(|place| classes.key(place, place.path.len())).collect();
    let mut rules =
        Rules { flow, implied: HashMap::new(), frames: Vec::new(), homes: vec![Vec::new(); flow.variables.len()] };
    rules.values(classes);
    rules.block(&flow.body, None);
    classes.rates = is_pure.iter().map(|&pure| if pure { Rate::Invariant } else { Rate::Uniform }).collect();
    let mut pending = vec![Fact::Always];
    while let Some(fact) = pending.pop() {
        match fact {
            Fact::Always => {}
            Fact::Value(id) => classes.rates[id.0] = Rate::Varying,
            Fact::Home(variable, label) => _ = classes.varying.insert((variable, label)),
            Fact::Diverges(label) => _ = classes.divergent.insert(label),
        }
        pending.extend(rules.implied.remove(&fact).unwrap_or_default());
    }
}

impl Rules<'_> {
    fn implies(&mut self, cause: Fact, effect: Fact) {
        self.implied.entry(cause).or_default().push(effect);
    }

    fn values(&mut self, classes: &Classes) {
        let flow = self.flow;
        for id in (0..flow.nodes.len()).map(Id) {
            // Values that may not be numbers are vectors, once they have come from outside.
            let is_whole = |id: Id| !flow.types.is_lane(flow.ty(id));
            let varies = match flow.op(id) {
                Op::Length(_) | Op::Input(_) | Op::IsBuiltin => continue,
                Op::AsLane => false,
                Op::Read(place) => classes.is_written(place),
                Op::Counter { .. } | Op::Argument(_) | Op::Invoke(_) | Op::Best(_) | Op::ToMask | Op::Previous => true,
                _ => is_whole(id) || flow.args(id).iter().any(|&arg| is_whole(arg)),
            };
            let causes = flow.uses(id).into_iter().map(Fact::Value).chain(varies.then_some(Fact::Always));
            causes.for_each(|cause| self.implies(cause, Fact::Value(id)));
        }
    }

    fn framed(&mut self, splits: Option<Fact>, statements: &[Stmt], directly_in: Option<Label>) {
        self.frames.push(splits);
        self.block(statements, directly_in);
        self.frames.pop();
    }

    fn new_home(&mut self, variable: Slot, label: Option<Label>, depth: usize) -> Fact {
        let home = Fact::Home(variable, label);
        self.homes[variable.0].push((home, depth));
        if !self.flow.types.is_lane(self.flow.variables[variable.0]) {
            self.implies(Fact::Always, home);
        }
        home
    }

    fn block(&mut self, statements: &[Stmt], directly_in: Option<Label>) {
        let mut carried = Vec::new();
        for statement in statements {
            match *statement {
                Stmt::Let(id) => {
                    if let Op::Get(variable) = *self.flow.op(id) {
                        let home = self.homes[variable.0].last().map_or(Fact::Always, |&(home, _)| home);
                        self.implies(home, Fact::Value(id));
                    }
                }
                Stmt::Declare(variable) => {
                    self.homes[variable.0].clear();
                    self.new_home(variable, None, self.frames.len());
                }
                Stmt::Assign(variable, value, _) => {
                    for (home, depth) in self.homes[variable.0].clone() {
                        let splits: Vec<Fact> = self.frames.iter().skip(depth).flatten().copied().collect();
                        splits.into_iter().chain([Fact::Value(value)]).for_each(|cause| self.implies(cause, home));
                    }
                }
                Stmt::Carry(variable, value) => carried.push((variable, value)),
                Stmt::If(condition, ref then, ref otherwise) => {
                    self.framed(Some(Fact::Value(condition)), then, None);
                    self.framed((!self.flow.only_exits(then)).then_some(Fact::Value(condition)), otherwise, None);
                }
                Stmt::Block(label, ref body) => self.framed(Some(Fact::Diverges(label)), body, None),
                Stmt::Loop(label, ref body, _) => {
                    for &(variable, value) in &carried {
                        let home = self.new_home(variable, Some(label), self.frames.len() + 1);
                        self.implies(Fact::Value(value), home);
                    }
                    self.framed(Some(Fact::Diverges(label)), body, Some(label));
                    carried.drain(..).for_each(|(variable, _)| _ = self.homes[variable.0].pop());
                }
                Stmt::While(condition) => directly_in
                    .into_iter()
                    .for_each(|label| self.implies(Fact::Value(condition), Fact::Diverges(label))),
                Stmt::Jump(label) => self.implies(Fact::Always, Fact::Diverges(label)),
                Stmt::Leave(_) | Stmt::Exit { .. } | Stmt::Hole(_) | Stmt::Counted(_) => {}
            }
        }
    }
}
