//! Counts an inner loop's trips once for all lanes, where each has a count of its own. That shows which loads go along a
//! row, and lets the loop's test be in 32-bit lanes.

use super::inner_loop::InnerLoop;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use std::collections::{BTreeMap, BTreeSet};

pub fn share(p: &mut Program) {
    super::rebuild(p, &mut |p, mut statement, _| {
        if let Stmt::Loop(body) = &mut statement {
            share_in(p, body);
        }
        p.block.push(statement);
    });
}

fn is_size(p: &Program, id: Id) -> bool {
    p.types.same(p.ty(id), Ty::USIZE)
}

/// What comes before the loop goes to `p.block`.
fn share_in(p: &mut Program, body: &mut Vec<Stmt>) {
    let (inner, mut indices, mut comparisons) = (InnerLoop::of(p, body), BTreeSet::new(), Vec::new());
    walk(body, &mut |statement| match *statement {
        Stmt::Let(id) if matches!(p[id].op, Op::Compare(_)) => comparisons.push(id),
        Stmt::Let(id) => {
            if let Op::Load(Address { index: Index::Each(index), .. }) = p[id].op {
                indices.extend(p[index].args.iter().copied().chain([index]));
            }
        }
        _ => {}
    });
    let own = inner.counts.iter().filter(|&(&read, _)| p.varies(read) && (is_size(p, read) || indices.contains(&read)));
    let (own, test): (Vec<_>, _) = (own.collect(), loop_test(p, body, &inner));
    let mut shared: BTreeMap<Ty, Slot> = BTreeMap::new();
    for ty in
        own.iter().map(|(read, _)| p.types.root(p.ty(**read))).chain(test.map(|_| Ty::USIZE)).collect::<BTreeSet<_>>()
    {
        let (slot, zero) = (p.slot(ty, false), p.integer(0, ty));
        p.set(slot, zero);
        shared.insert(ty, slot);
    }
    let firsts: Vec<Id> = own.iter().map(|(_, slot)| p.get(**slot)).collect();
    let lengths = test.map(|(_, end, counter)| {
        let first = p.get(counter);
        let (args, most) = (p.vectors(&[end, first]), p.integer(u32::MAX as i128, Ty::USIZE));
        let length = p.pure(Op::Method("saturating_sub"), args, Ty::USIZE);
        let length = p.binary(Binary::Min, length, most);
        p.cast(length, Ty::U32)
    });

    let before = std::mem::take(&mut p.block);
    let trips: BTreeMap<Ty, Id> = shared.iter().map(|(&ty, &slot)| (ty, p.get(slot))).collect();
    for (ty, &trip) in &trips {
        let one = p.integer(1, *ty);
        let next = p.binary(Binary::Add, trip, one);
        p.set(shared[ty], next);
    }
    for ((read, _), first) in own.into_iter().zip(firsts) {
        let trip = p.vector(trips[&p.types.root(p.ty(first))]);
        (p.nodes[read.0].op, p.nodes[read.0].args) = (Op::Binary(Binary::Add), vec![first, trip]);
    }
    if let Some(((count, end, _), lengths)) = test.zip(lengths) {
        let trip = trips[&Ty::USIZE];
        // The scalar form takes a lane that has more trips than 32 bits count.
        let most = p.integer(u32::MAX as i128, Ty::USIZE);
        let when = Some(p.compare(Compare::Eq, trip, most));
        p.block.push(Stmt::Leave { lanes: Program::LANES, when });
        let narrow = p.cast(trip, Ty::U32);
        let narrow = p.vector(narrow);
        // The two differ only in lanes that have left the loop.
        for id in comparisons {
            match (&p[id].op, &p[id].args[..]) {
                (Op::Compare(Compare::Lt), &[a, b]) if (a, b) == (count, end) => {
                    p.nodes[id.0].args = vec![narrow, lengths]
                }
                (Op::Compare(Compare::Le), &[b, a]) if (a, b) == (count, end) => {
                    p.nodes[id.0].args = vec![lengths, narrow]
                }
                _ => {}
            }
        }
    }
    body.splice(0..0, std::mem::replace(&mut p.block, before));
}

/// The count, its end and its slot, if the first thing that each trip does is to keep the lanes whose count is below their end.
fn loop_test(p: &Program, body: &[Stmt], inner: &InnerLoop) -> Option<(Id, Id, Slot)> {
    let Some(&Stmt::BreakUnless(any)) = body.iter().find(|statement| !matches!(statement, Stmt::Let(_))) else {
        return None;
    };
    let (staying, test) = matches!(p[any].op, Op::Any).then(|| p.operands(p[any].args[0], Binary::And))??;
    let (Op::Get(_), Op::Compare(Compare::Lt), &[count, end]) = (&p[staying].op, &p[test].op, &p[test].args[..]) else {
        return None;
    };
    let read = if matches!(p[count].op, Op::Splat) { p[count].args[0] } else { count };
    let slot = inner.counts.get(&read).filter(|_| is_size(p, count) && !inner.defines(end))?;
    Some((count, end, *slot))
}
