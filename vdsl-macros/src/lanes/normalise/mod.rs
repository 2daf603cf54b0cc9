//! Brings a flow into the form that the analyses expect: no holes and no counted loops, values numbered in the order
//! of their statements, and every store in an inner loop at an element that its trips do not change.

mod forward;
mod motion;
mod route;
mod unroll;

pub use forward::forward;

use super::ir::flow::Flow;

pub fn normalise(flow: &mut Flow) {
    forward(flow);
    let arrays = unroll::unroll(flow);
    forward(flow);
    if route::route(flow, &arrays) {
        forward(flow);
    }
    flow.types.merge_containments();
}
