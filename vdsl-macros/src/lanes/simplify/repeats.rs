//! A value that is kept wherever it differs from the last one kept always equals that one afterwards. So
//! `if v != last { last = v; }` and `if v != out[n - 1] { out[n] = v; n += 1; }` compare it with the last one tested.

use crate::lanes::ir::classes::{Classes, Form, Role};
use crate::lanes::ir::flow::{Flow, Proof, Stmt};
use crate::lanes::ir::linear::Polynomials;
use crate::lanes::ir::place::Projection;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Op, Values};

/// How far into two values' operands they are compared.
const DEEPEST: usize = 5;

/// An `==` that is the primitives' own, or that may turn out to be.
#[derive(Clone, Copy)]
struct Test {
    /// Its first statement, and its result.
    start: Id,
    result: Id,
    operands: [Id; 2],
    /// The same as lanes.
    lanes: [Id; 2],
}

/// A test of `value` against what is read as `last`, and the store that keeps the value where they differ.
#[derive(Clone, Copy)]
struct Repeat {
    test: Test,
    value: Id,
    last: Id,
    store: Id,
}

pub fn rewrite(flow: &mut Flow, classes: &Classes) -> bool {
    let (mut found, mut has_changed) = (Vec::new(), false);
    if !classes.carried.is_empty() {
        find(flow, classes, &flow.body, &mut found);
    }
    for repeat in found {
        if keep_always(flow, classes, repeat).or_else(|| take_previous(flow, classes, repeat)).is_some() {
            let span = classes.accesses[&(repeat.last, 0)].place.span();
            flow.proofs.push(Proof::Ordinal(flow.ty(repeat.value), "is_repeatable", span));
            has_changed = true;
        }
    }
    has_changed
}

fn as_test(flow: &Flow, result: Id) -> Option<Test> {
    let (start, comparison) = match (flow.op(result), flow.args(result)) {
        (Op::Returned(0), &[call, comparison]) if matches!(flow.op(call), Op::Invoke(_)) => (call, comparison),
        _ => (result, result),
    };
    let (Op::Compare(Compare::Eq), &[a, b]) = (flow.op(comparison), flow.args(comparison)) else { return None };
    let whole =
        |lanes: Id| if lanes > start && matches!(flow.op(lanes), Op::AsLane) { flow.args(lanes)[0] } else { lanes };
    Some(Test { start, result, operands: [a, b].map(whole), lanes: [a, b] })
}

fn find(flow: &Flow, classes: &Classes, statements: &[Stmt], found: &mut Vec<Repeat>) {
    let defined = |statement: &Stmt| if let Stmt::Let(id) = *statement { Some(id) } else { None };
    for (k, statement) in statements.iter().enumerate() {
        if let Stmt::Block(_, body) = statement {
            find(flow, classes, body, found);
        }
        let Stmt::If(condition, then, otherwise) = statement else { continue };
        [then, otherwise].into_iter().for_each(|arm| find(flow, classes, arm, found));
        let (result, same, other) = match flow.op(*condition) {
            Op::Not => (flow.args(*condition)[0], otherwise, then),
            _ => (*condition, then, otherwise),
        };
        let is_just_before = statements[..k].iter().rev().map_while(defined).take(2).any(|own| own == result);
        let Some(test @ Test { operands: [a, b], .. }) = as_test(flow, result).filter(|_| is_just_before) else {
            continue;
        };
        let rest = if Stmt::never_finish(same) { &statements[k + 1..] } else { &[] };
        let path = other.iter().chain(rest).take_while(|own| !flow.jumps_out(std::slice::from_ref(own)));
        for store in path.filter_map(defined).filter(|&id| flow.as_store(id).is_some()) {
            let kept =
                [(a, b), (b, a)].into_iter().filter(|own| is_same(flow, classes, own.0, flow.args(store)[0], DEEPEST));
            found.extend(kept.map(|(value, last)| Repeat { test, value, last, store }));
        }
    }
}

/// Whether two values of one iteration are certainly equal. `a` is the earlier.
fn is_same(flow: &Flow, classes: &Classes, a: Id, b: Id, depth: usize) -> bool {
    let is_alike = match (flow.op(a), flow.op(b)) {
        _ if a == b => return true,
        (Op::Counter { .. }, Op::Counter { .. }) => true,
        (first, second) => first.pure_name().is_some_and(|name| Some(name) == second.pure_name()),
    };
    let is_changed = classes.access(a).is_some_and(|read| {
        let mut between = classes.accesses.range((a.min(b), 0)..(a.max(b), 0));
        between.any(|(_, store)| store.is_store() && store.key.may_overlap(&read.key))
    });
    is_alike
        && !is_changed
        && depth > 0
        && flow.types.same(flow.ty(a), flow.ty(b))
        && flow.uses(a).into_iter().zip(flow.uses(b)).all(|(a, b)| is_same(flow, classes, a, b, depth - 1))
}

/// Replaces each statement `Let(id)` for which `with` has others.
fn replace(flow: &mut Flow, mut with: Vec<(Id, Vec<Stmt>)>) {
    flow.rebuild(&mut |_, statement, block| match with
        .iter_mut()
        .find(|(id, _)| matches!(statement, Stmt::Let(own) if own == *id))
    {
        Some((_, statements)) => block.append(statements),
        None => block.push(statement),
    });
}

/// For a variable: assigns it whether or not it differs.
fn keep_always(flow: &mut Flow, classes: &Classes, Repeat { test, value, last, store }: Repeat) -> Option<()> {
    let key = &classes.access(last).filter(|_| classes.role(last) == Some(Role::Carried))?.key;
    classes.carried.get(key).filter(|carried| carried.stores == [store] && !carried.repeats)?;
    flow.as_store(store).filter(|store| store.update.is_none())?;
    for (&(read, _), _) in classes.accesses.range((test.result, 0)..(store, 0)).filter(|(_, access)| access.key == *key)
    {
        if classes.role(read) == Some(Role::Carried) {
            (flow.nodes[read.0].op, flow.nodes[read.0].args) = (Op::Same, vec![last]);
        }
    }
    let mut tested = vec![Stmt::Let(test.result)];
    // The two zeros of a float are equal, and yet the plain loop keeps the older.
    if !flow.types.is_integer(flow.ty(test.lanes[0])) {
        let signs = test.lanes.map(|id| flow.add(&mut tested, Op::Test("is_sign_negative"), &[id], Ty::BOOL));
        let flips = flow.add(&mut tested, Op::Binary(Binary::Xor), &signs, Ty::BOOL);
        let is_other_zero = flow.add(&mut tested, Op::Binary(Binary::And), &[test.result, flips], Ty::BOOL);
        tested.push(Stmt::If(is_other_zero, vec![Stmt::Exit { resumes: true }], Vec::new()));
    }
    flow.nodes[store.0].args = vec![value];
    tested.push(Stmt::Let(store));
    replace(flow, vec![(store, Vec::new()), (test.result, tested)]);
    Some(())
}

/// For the element behind a cursor: only a step's first lane loads it.
fn take_previous(flow: &mut Flow, classes: &Classes, repeat: Repeat) -> Option<()> {
    let Repeat { test, value, last, store } = repeat;
    let (load, write) = (classes.access(last)?, classes.access(store)?);
    let Form::Cursor(cursor) = &write.form else { return None };
    let (variable, rest) =
        Polynomials::default().of(flow, load.index()?).without_one(&|factor| !classes.is_invariant(factor))?;
    let is_behind = classes.role(variable) == Some(Role::Carried)
        && classes.access(variable)?.key == cursor.variable
        && classes.access(variable)?.place.literal_indices(flow).is_some()
        && variable < classes.carried[&cursor.variable].stores[0]
        && rest.with_offset(rest.offset().wrapping_add(cursor.direction)) == cursor.start;
    let stores = classes.accesses.values().filter(|access| access.is_store() && access.key.may_overlap(&write.key));
    let mut users = (0..flow.nodes.len()).map(Id).filter(|&id| flow.uses(id).contains(&last));
    let is_alone =
        stores.count() == 1 && users.all(|user| (test.start..=test.result).contains(&user)) && !cursor.spills;
    let is_element = load.key == write.key && load.part == write.part && load.moving? + 1 == load.place.path.len();
    if !(is_behind && is_alone && is_element && matches!(flow.op(last), Op::Read(_))) {
        return None;
    }
    let (ty, mut place, mut tested) = (flow.ty(last), load.place.clone(), Vec::new());
    let before = flow.add(&mut tested, Op::BeforeStep(classes.access(variable)?.place.clone()), &[], Ty::USIZE);
    let offset = super::induction::evaluate(flow, &rest, Ty::USIZE);
    let index = flow.add(&mut tested, Op::Binary(Binary::Add), &[before, offset], Ty::USIZE);
    *place.path.last_mut()? = Projection::Index(index);
    let first = flow.add(&mut tested, Op::Read(place), &[], ty);
    (flow.nodes[last.0].op, flow.nodes[last.0].args) = (Op::Previous, vec![value, first]);
    tested.extend([Stmt::Let(last), Stmt::Let(test.start)]);
    replace(flow, vec![(last, Vec::new()), (test.start, tested)]);
    Some(())
}
