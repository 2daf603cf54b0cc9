//! Stops counting the trips of an inner loop whose lanes the plain loop certainly reaches.
//!
//! It may not reach a lane if an earlier one of the same step goes on to leave the lane loop, or to panic.

use crate::lanes::ir::{Program, Stmt, walk};

pub fn trim(p: &mut Program) {
    // An elemental function's caller may have such a lane, and an arg-min runs its block for lanes that do not win.
    if p.result.is_some() || p.speculates {
        return;
    }
    let (usage, mut block) = (p.usage(), std::mem::take(&mut p.block));
    let stops = |statements: &[Stmt]| {
        let mut stops = false;
        walk(statements, &mut |statement| stops |= usage.can_stop(p, statement));
        stops
    };
    trim_list(&mut block, false, &stops);
    p.block = block;
}

/// `stops_later` says whether something can stop the step once these statements have run.
fn trim_list(statements: &mut Vec<Stmt>, mut stops_later: bool, stops: &dyn Fn(&[Stmt]) -> bool) {
    if !stops_later {
        statements.retain(|statement| !matches!(statement, Stmt::Wait(_)));
    }
    for statement in statements.iter_mut().rev() {
        let stops_inside = stops(std::slice::from_ref(statement));
        match statement {
            // A test in the loop itself is reached on every trip. The loops inside it come before its next trip.
            Stmt::Loop(body) if !stops_later && stops_inside => {
                body.retain(|statement| !matches!(statement, Stmt::Wait(_)))
            }
            _ => statement.bodies().into_iter().for_each(|body| trim_list(body, stops_later, stops)),
        }
        stops_later |= stops_inside;
    }
}
