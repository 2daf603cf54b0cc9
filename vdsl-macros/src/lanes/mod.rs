//! Lane loops and elemental functions.
//!
//! Each goes through the passes to its vector form, and is also kept as its scalar form. The runtime's `lanes` module
//! says how the two work together.

pub mod chains;
mod classify;
mod costs;
mod declared;
mod depend;
pub mod elemental;
mod emit;
mod finder;
mod flatten;
mod header;
mod ir;
mod lane_loop;
mod linearise;
mod normalise;
pub mod operations;
mod optimise;
mod resolve;
mod schedule;
mod simplify;
#[cfg(test)]
mod tests;

pub use finder::lower;

use crate::context::Context;
use ir::Program;
use ir::tree::Tree;
use normalise::UnseenCount;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, Item, Result, Stmt};

/// The passes between `resolve`, which makes the tree, and `emit`.
fn compile(cx: &Context, tree: &Tree, unseen: UnseenCount) -> Result<Program> {
    let mut flow = flatten::flatten(tree)?;
    normalise::normalise(&mut flow, unseen);
    let classes = classify::classify(&flow);
    let classes = simplify::simplify(&mut flow, classes);
    let dependences = depend::depend(&flow, &classes)?;
    let mut program = linearise::linearise(&flow, &classes, &dependences);
    schedule::schedule(&mut program)?;
    optimise::optimise(&mut program, cx.options.relaxed);
    program.spans = tree.starts();
    Ok(program)
}

/// Takes out the items of a body, which both forms need. A macro stays, as it may name the body's variables, unless
/// one of the items uses it.
fn take_items(body: &mut Block) -> TokenStream {
    let macro_name =
        |statement: &Stmt| if let Stmt::Item(Item::Macro(item)) = statement { item.ident.clone() } else { None };
    let is_plain_item = |statement: &Stmt| matches!(statement, Stmt::Item(_)) && macro_name(statement).is_none();
    let plain: TokenStream =
        body.stmts.iter().filter(|statement| is_plain_item(statement)).map(Stmt::to_token_stream).collect();
    let is_taken = |statement: &mut Stmt| {
        is_plain_item(statement) || macro_name(statement).is_some_and(|name| crate::syntax::mentions(&plain, &name))
    };
    body.stmts.extract_if(.., is_taken).map(Stmt::into_token_stream).collect()
}

/// The prelude copies literals and names out of a body, away from any attribute that allows them.
fn allowed_in_copies(body: &Block) -> TokenStream {
    let lints = ["deprecated", "overflowing_literals"].map(|lint| Ident::new(lint, proc_macro2::Span::call_site()));
    let body = body.to_token_stream();
    lints.iter().filter(|lint| crate::syntax::mentions(&body, lint)).map(|lint| quote!(#[allow(#lint)])).collect()
}
