//! Finds what varies, the form of each access and the role of each variable from outside. It makes no code, and
//! refuses nothing.

mod accesses;
mod carried;
mod cursors;
mod forms;
mod in_place;
mod numbering;
mod rates;
mod roles;

use super::ir::classes::Classes;
use super::ir::flow::Flow;
use super::ir::linear::Polynomials;

pub fn classify(flow: &Flow) -> Classes {
    let (equal, is_pure) = numbering::equal_values(flow);
    let mut polynomials = Polynomials::identifying(equal);
    let polynomials = (0..flow.nodes.len()).map(|id| polynomials.of(flow, super::ir::Id(id)).clone()).collect();
    let mut classes = Classes { polynomials, ..Classes::default() };
    rates::find(flow, &is_pure, &mut classes);
    let positions = accesses::find(flow, &mut classes);
    in_place::find(flow, &mut classes);
    roles::find(flow, &positions, &mut classes);
    numbering::find_needed(flow, &mut classes);
    carried::find(flow, &mut classes);
    numbering::find_needed(flow, &mut classes);
    cursors::find(flow, &mut classes);
    forms::find(flow, &mut classes);
    classes
}
