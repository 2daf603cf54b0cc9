//! A variable that grows by the same amount in every iteration is a line in the iteration number.

use crate::lanes::ir::classes::{Access, Classes, Use, Variable};
use crate::lanes::ir::flow::{Flow, Induction, Proof, Stmt};
use crate::lanes::ir::linear::{Polynomial, Polynomials};
use crate::lanes::ir::paths::{Possible, certain};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Id, Input, Op, Values};
use std::collections::HashMap;

pub fn rewrite(flow: &mut Flow, classes: &Classes) -> bool {
    let (mut lines, mut stores, variables) = (HashMap::new(), Vec::new(), classes.variables(flow));
    for (key, _) in classes.carried.iter().filter(|(_, carried)| !carried.repeats) {
        let variable = &variables[key];
        let is_alike = |access: &Access| access.key == *key && access.moving.is_none() && access.purpose != Use::Whole;
        let is_alone = classes.accesses.values().all(|access| is_alike(access) || !access.key.may_overlap(key));
        let Some((growth, at_reads)) = is_alone.then(|| growths(flow, classes, variable)).flatten() else { continue };
        let (place, ty) = (classes.accesses[&(variable.stores[0], 0)].place.clone(), flow.ty(variable.stores[0]));
        // The steps may take over in the middle of the loop.
        let (now, from) =
            (flow.create(Op::Input(Input::Value(place.clone())), &[], ty), flow.create(Op::Resumed, &[], Ty::USIZE));
        let (growth, from) = (evaluate(flow, &growth, ty), flow.create(Op::Cast, &[from], ty));
        let passed = flow.create(Op::Binary(Binary::Mul), &[growth, from], ty);
        let first = flow.create(Op::Binary(Binary::Sub), &[now, passed], ty);
        let span =
            variable.reads.iter().find_map(|&read| classes.access(read)).map_or(place.span(), |read| read.place.span());
        flow.proofs.push(Proof::Integer(ty, "scanned", span));
        flow.inductions.push(Induction { place, first, growth });
        lines.extend(at_reads.into_iter().map(|(read, so_far)| (read, (first, growth, so_far))));
        stores.extend(&variable.stores);
    }
    flow.rebuild(&mut |flow, statement, block| {
        let Stmt::Let(id) = statement else { return block.push(statement) };
        if let (Some((first, growth, so_far)), Op::Read(place)) = (lines.get(&id), flow.op(id).clone()) {
            let (ty, zero) = (flow.ty(id), flow.integer(0, Ty::USIZE));
            flow.add(block, Op::Check(place), &[], Ty::BOOL);
            let iteration = flow.add(block, Op::Counter { wraps: false }, &[zero], Ty::USIZE);
            let iteration = flow.add(block, Op::Cast, &[iteration], ty);
            let (grown, so_far) =
                (flow.add(block, Op::Binary(Binary::Mul), &[iteration, *growth], ty), evaluate(flow, so_far, ty));
            let start = flow.create(Op::Binary(Binary::Add), &[*first, so_far], ty);
            (flow.nodes[id.0].op, flow.nodes[id.0].args) = (Op::Binary(Binary::Add), vec![start, grown]);
        }
        block.extend((!stores.contains(&id)).then_some(statement));
    });
    !stores.is_empty()
}

/// What the variable has grown by at the end of an iteration and at each read, if that is the same on every path.
fn growths(flow: &Flow, classes: &Classes, variable: &Variable) -> Option<(Polynomial, HashMap<Id, Polynomial>)> {
    let (mut polynomials, mut at_reads, mut is_known) = (Polynomials::default(), HashMap::new(), true);
    let end = flow.follow(Polynomial::default(), &mut |id, possible| {
        if variable.reads.binary_search(&id).is_ok() {
            is_known &= certain(possible).map(|growth| at_reads.insert(id, growth.clone())).is_some();
        } else if variable.stores.binary_search(&id).is_ok() {
            let sum = polynomials.of(flow, flow.args(id)[0]).without_one(&|factor| !classes.is_invariant(factor));
            let growth = sum.and_then(|(read, added)| Some(added.plus(at_reads.get(&read)?, 1)));
            is_known &= growth.as_ref().is_some_and(|growth| !growth.moves());
            *possible = Possible::from_iter(growth);
        }
    });
    let growth = certain(&end).filter(|growth| is_known && growth.as_constant() != Some(0))?;
    Some((growth.clone(), at_reads))
}

/// A polynomial of invariant values, which need no statements.
pub(super) fn evaluate(flow: &mut Flow, polynomial: &Polynomial, ty: Ty) -> Id {
    let offset = flow.integer(polynomial.offset() as i128, ty);
    polynomial.products().fold(offset, |sum, (factors, coefficient)| {
        let coefficient = flow.integer(coefficient as i128, ty);
        let product =
            factors.into_iter().flatten().fold(coefficient, |a, b| flow.create(Op::Binary(Binary::Mul), &[a, b], ty));
        flow.create(Op::Binary(Binary::Add), &[sum, product], ty)
    })
}
