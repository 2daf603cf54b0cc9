//! Brings a flow into the form that the analyses expect: no holes and no counted loops, values numbered in the order
//! of their statements, and every store in an inner loop at an element that its trips do not change.

mod counters;
mod forward;
mod motion;
mod route;
mod unroll;

pub use forward::forward;

use super::ir::flow::Flow;

/// What becomes of an inner loop that stores, if its count is a constant that the macro cannot see.
#[derive(Clone, Copy, PartialEq)]
pub enum UnseenCount {
    Short,
    Long,
}

pub fn normalise(flow: &mut Flow, unseen: UnseenCount) {
    forward(flow);
    let arrays = unroll::unroll(flow, unseen);
    forward(flow);
    if counters::take_out(flow) {
        forward(flow);
    }
    if route::route(flow, &arrays) {
        forward(flow);
    }
    flow.types.merge_containments();
}
