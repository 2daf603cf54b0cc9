//! Finds what it takes for iterations to run at once, or refuses the loop. A value that depends on itself shows only later,
//! in *schedule*.

mod elements;
mod order;
mod rehearsal;
mod variables;

use super::ir::classes::Classes;
use super::ir::dependences::Dependences;
use super::ir::flow::Flow;
use crate::syntax::{quoted, refuse};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

pub fn depend(flow: &Flow, classes: &Classes) -> Result<Dependences> {
    let mut found = Dependences { proofs: order::check(flow, classes)?, ..Dependences::default() };
    elements::check(flow, classes, &mut found)?;
    variables::check(flow, classes, &mut found)?;
    found.loads_steer = rehearsal::check(flow, classes)?;
    Ok(found)
}

/// The refusal of a true recurrence, on the tokens from one end to the other.
pub fn recurrence<T>(read: &TokenStream, written: &TokenStream) -> syn::Result<T> {
    let message = format!(
        "`{}` is what the previous iteration stored as `{}`, which depends on it in turn, so iterations cannot run at once; \
         move this part to an ordinary loop of its own, or put `lanes` on the other loop of a nest",
        quoted(read),
        quoted(written)
    );
    refuse(quote!(#written #read), message)
}
