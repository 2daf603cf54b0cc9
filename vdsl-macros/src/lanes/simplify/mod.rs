//! Rewrites the variables from outside that only seem to hand a value from one iteration to the next, and the branches
//! that would stand in the way of those that do. It needs the flow's classes, and gives those of the result.

mod branches;
mod extremum;
mod first_kept;
mod induction;
mod repeats;
mod scratch;
mod updates;

use super::classify::classify;
use super::ir::classes::Classes;
use super::ir::flow::Flow;
use super::normalise::forward;

pub fn simplify(flow: &mut Flow, mut classes: Classes) -> Classes {
    for rewrite in [
        extremum::rewrite,
        first_kept::rewrite,
        repeats::rewrite,
        scratch::rewrite,
        induction::rewrite,
        updates::rewrite,
        branches::rewrite,
    ] {
        if rewrite(flow, &classes) {
            forward(flow);
            classes = classify(flow);
        }
    }
    classes
}
