//! From a program to one that is quicker, and ready to be emitted.

mod counter;
mod export;
mod fuse;
mod idioms;
mod inner_loop;
mod liveness;
mod low_bits;
mod numbering;
mod patience;
mod running;
mod scaled;
mod sums;
mod tiles;
mod trips;
mod widths;
mod words;

pub use liveness::drop_unused;

use super::ir::{Program, Stmt};

pub fn optimise(p: &mut Program, relaxed: bool) {
    numbering::share(p);
    trips::share(p);
    tiles::place(p);
    idioms::rewrite(p);
    running::sum_without_scans(p);
    sums::narrow(p);
    if relaxed {
        fuse::fuse(p);
    }
    patience::trim(p);
    widths::choose(p);
    export::export(p);
    liveness::prune(p);
}

/// Builds the step again. `each` gets each statement, inner ones first, with how many loops it is in, and adds to
/// `p.block` what replaces it.
fn rebuild(p: &mut Program, each: &mut dyn FnMut(&mut Program, Stmt, usize)) {
    fn list(
        p: &mut Program,
        statements: Vec<Stmt>,
        loops: usize,
        each: &mut dyn FnMut(&mut Program, Stmt, usize),
    ) -> Vec<Stmt> {
        let outer = std::mem::take(&mut p.block);
        for mut statement in statements {
            let inner = loops + matches!(statement, Stmt::Loop(_)) as usize;
            statement.bodies().into_iter().for_each(|body| *body = list(p, std::mem::take(body), inner, each));
            each(p, statement, loops);
        }
        std::mem::replace(&mut p.block, outer)
    }
    let statements = std::mem::take(&mut p.block);
    p.block = list(p, statements, 0, each);
}
