//! Follows a quantity along every path through an iteration.

use super::flow::{Flow, Stmt};
use super::{Id, Label};
use std::collections::{BTreeSet, HashMap};

/// What the quantity may be at some point. That is nothing where no path leads.
pub type Possible<T> = BTreeSet<T>;

/// Beyond this many, only the greatest are kept.
const MOST_POSSIBLE: usize = 8;

struct Follower<'a, T> {
    change: &'a mut dyn FnMut(Id, &mut Possible<T>),
    /// What arrives at each label, and at the end of the innermost loop by its conditions.
    jumps: HashMap<Label, Possible<T>>,
    loops: Vec<Label>,
}

impl Flow {
    /// Gives what it may be at the end. `change` sees each value's statement once, even in a loop.
    pub fn follow<T: Ord + Clone>(&self, start: T, change: &mut dyn FnMut(Id, &mut Possible<T>)) -> Possible<T> {
        Follower { change, jumps: HashMap::new(), loops: Vec::new() }.block(&self.body, Possible::from([start]))
    }
}

/// The one value that is possible.
pub fn certain<T: Ord>(possible: &Possible<T>) -> Option<&T> {
    possible.first().filter(|_| possible.len() == 1)
}

fn join<T: Ord>(into: &mut Possible<T>, mut other: Possible<T>) {
    into.append(&mut other);
    while into.len() > MOST_POSSIBLE {
        into.pop_first();
    }
}

impl<T: Ord + Clone> Follower<'_, T> {
    fn block(&mut self, statements: &[Stmt], mut now: Possible<T>) -> Possible<T> {
        for statement in statements {
            match statement {
                Stmt::Let(id) => (self.change)(*id, &mut now),
                Stmt::Exit { .. } => now.clear(),
                Stmt::Jump(label) => join(self.jumps.entry(*label).or_default(), std::mem::take(&mut now)),
                Stmt::While(_) => {
                    self.loops.last().inspect(|&&label| join(self.jumps.entry(label).or_default(), now.clone()));
                }
                Stmt::If(_, then, otherwise) => {
                    let first = self.block(then, now.clone());
                    now = self.block(otherwise, now);
                    join(&mut now, first);
                }
                Stmt::Block(label, body) => {
                    now = self.block(body, now);
                    join(&mut now, self.jumps.remove(label).unwrap_or_default());
                }
                Stmt::Loop(label, body, _) => {
                    self.loops.push(*label);
                    self.block(body, now);
                    self.loops.pop();
                    now = self.jumps.remove(label).unwrap_or_default();
                }
                _ => {}
            }
        }
        now
    }
}
