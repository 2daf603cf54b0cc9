//! Orders a step so that each value which one lane hands to another is made before it is used, or refuses the loop.
//!
//! *linearise* works those values out at the step's end. Here, each statement that they need moves up to just before the
//! first that needs it. A statement that needs itself is a recurrence.

use super::ir::{Distance, Effect, Handed, Id, Op, Program, Slot, Stmt, walk};
use std::collections::{BTreeSet, HashMap};
use syn::Result;

/// What statements read and change.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Resource {
    Slot(Slot),
    Reduction(usize),
    /// A slice that inner loops store to.
    Slice(usize),
}

pub fn schedule(p: &mut Program) -> Result<()> {
    if p.handed.is_empty() {
        return Ok(());
    }
    let order = loop {
        super::optimise::drop_unused(p);
        match sorted(&needs(p)) {
            Ok(order) => break order,
            Err(cycle) => break_cycle(p, &cycle)?,
        }
    };
    let mut statements: Vec<Option<Stmt>> = std::mem::take(&mut p.block).into_iter().map(Some).collect();
    p.block = order.into_iter().filter_map(|k| statements[k].take()).collect();
    p.runs_ahead = true;
    Ok(())
}

/// For each statement of the step, those that have to come before it.
fn needs(p: &Program) -> Vec<Vec<usize>> {
    let mut homes = HashMap::new();
    for (k, statement) in p.block.iter().enumerate() {
        walk(std::slice::from_ref(statement), &mut |inner| {
            homes.extend(if let Stmt::Let(id) = inner { Some((*id, k)) } else { None })
        });
    }
    // The last statement to change each resource, and those that have read it since.
    let mut users: HashMap<Resource, (Option<usize>, Vec<usize>)> = HashMap::new();
    let of = |(k, statement): (usize, &Stmt)| {
        let mut needs = Vec::new();
        walk(std::slice::from_ref(statement), &mut |inner| {
            match inner {
                Stmt::Let(id) => p[*id].clone().visit(&mut |used| needs.extend(homes.get(used))),
                Stmt::If(condition, ..) => needs.extend(homes.get(condition)),
                Stmt::Loop(_) => {}
                other => other.clone().visit(&mut |used| needs.extend(homes.get(used))),
            }
            if let Some((resource, changes)) = resource(p, inner) {
                let (writer, readers) = users.entry(resource).or_default();
                needs.extend(*writer);
                if changes {
                    needs.append(readers);
                    *writer = Some(k);
                } else {
                    readers.push(k);
                }
            }
        });
        needs.retain(|&other| other != k);
        needs
    };
    p.block.iter().enumerate().map(of).collect()
}

/// What the statement itself reads, or with `true` changes.
fn resource(p: &Program, statement: &Stmt) -> Option<(Resource, bool)> {
    match statement {
        Stmt::Set(slot, _) => Some((Resource::Slot(*slot), true)),
        Stmt::Reduce { reduction, .. } => Some((Resource::Reduction(*reduction), true)),
        Stmt::Touch { slice, .. } => Some((Resource::Slice(*slice), true)),
        Stmt::Effect(Effect::Store(address, _), _) => Some((Resource::Slice(p.slice_of(address)), true)),
        Stmt::Let(id) => match &p[*id].op {
            Op::Get(slot) => Some((Resource::Slot(*slot), false)),
            Op::Load(address) => Some((Resource::Slice(p.slice_of(address)), false)),
            _ => None,
        },
        _ => None,
    }
}

/// An order that is as near to the given one as the needs allow, or else statements that need each other in a ring.
fn sorted(needs: &[Vec<usize>]) -> std::result::Result<Vec<usize>, Vec<usize>> {
    let (mut order, mut seen, mut is_done) = (Vec::new(), vec![0; needs.len()], vec![false; needs.len()]);
    for first in 0..needs.len() {
        let mut path = vec![first];
        while let Some(&k) = path.last().filter(|_| !is_done[first]) {
            seen[k] += 1;
            match needs[k].get(seen[k] - 1) {
                Some(&next) if is_done[next] => {}
                Some(&next) if seen[next] > 0 => return Err(path.into_iter().skip_while(|&own| own != next).collect()),
                Some(&next) => path.push(next),
                None => {
                    is_done[k] = true;
                    order.extend(path.pop());
                }
            }
        }
    }
    Ok(order)
}

/// Takes apart the arms on a cycle that are only skipped for speed. Failing that, it gives a step so few lanes that the
/// furthest load on it can come from memory.
fn break_cycle(p: &mut Program, cycle: &[usize]) -> Result<()> {
    let is_skipped = |statement: &Stmt| matches!(statement, Stmt::If(condition, ..) if p.skips.contains(condition));
    let skipped: BTreeSet<usize> = cycle.iter().copied().filter(|&k| is_skipped(&p.block[k])).collect();
    if !skipped.is_empty() {
        let statements = std::mem::take(&mut p.block).into_iter().enumerate();
        let opened = statements.flat_map(|(k, statement)| match statement {
            Stmt::If(_, arm, _) if skipped.contains(&k) => arm,
            other => vec![other],
        });
        p.block = opened.collect();
        return Ok(());
    }
    let values = cycle.iter().filter_map(|&k| if let Stmt::Let(id) = p.block[k] { Some(id) } else { None });
    let distance = |handed: &&Handed| handed.element.map(|(distance, _)| distance);
    let Some(handed) = values.filter_map(|id: Id| p.handed.get(&id)).max_by_key(distance) else {
        return crate::syntax::refuse(quote::quote!(), "bug in vdsl: a step needs its own result");
    };
    let Some((distance @ 2.., mix)) = handed.element else {
        return super::depend::recurrence(&handed.read, &handed.written);
    };
    (p.nodes[mix.0].op, p.nodes[mix.0].args) = (Op::Same, vec![p[mix].args[2]]);
    p.distances.push(Distance::literal(distance));
    Ok(())
}
