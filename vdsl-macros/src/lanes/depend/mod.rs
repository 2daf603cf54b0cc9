//! Checks that iterations can run at once, or refuses the loop. Gives what rustc has to confirm on top.

mod elements;
mod order;
mod variables;

use super::ir::classes::Classes;
use super::ir::flow::{Flow, Proof};
use syn::Result;

pub fn depend(flow: &Flow, classes: &Classes) -> Result<Vec<Proof>> {
    Ok([order::check(flow, classes)?, elements::check(classes)?, variables::check(flow, classes)?].concat())
}
