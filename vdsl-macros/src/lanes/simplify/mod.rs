//! Rewrites the variables from outside that only seem to hand a value from one iteration to the next, and the branches
//! that would stand in the way of those that do. It needs the flow's classes, and gives those of the result.

mod branches;
mod extremum;
mod induction;
mod scratch;
mod updates;

use super::classify::classify;
use super::ir::classes::Classes;
use super::ir::flow::{Flow, Stmt};
use super::normalise::forward;

pub fn simplify(flow: &mut Flow, mut classes: Classes) -> Classes {
    for rewrite in [extremum::rewrite, scratch::rewrite, induction::rewrite, updates::rewrite, branches::rewrite] {
        if rewrite(flow, &classes) {
            forward(flow);
            classes = classify(flow);
        }
    }
    classes
}

/// Builds the body again. `each` gets each statement, inner ones first, and adds to the list what replaces it.
fn rebuild(flow: &mut Flow, each: &mut dyn FnMut(&mut Flow, Stmt, &mut Vec<Stmt>)) {
    fn list(flow: &mut Flow, statements: &mut Vec<Stmt>, each: &mut dyn FnMut(&mut Flow, Stmt, &mut Vec<Stmt>)) {
        for mut statement in std::mem::take(statements) {
            statement.bodies().into_iter().for_each(|body| list(flow, body, each));
            each(flow, statement, statements);
        }
    }
    let mut body = std::mem::take(&mut flow.body);
    list(flow, &mut body, each);
    flow.body = body;
}
