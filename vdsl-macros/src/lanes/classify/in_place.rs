//! Finds the slices in which an inner loop stores to its lane's own row or column. Those stores cannot wait for the step's end.

use crate::lanes::ir::classes::{Access, Classes, PlaceKey, Use};
use crate::lanes::ir::flow::Flow;
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::indices;
use crate::lanes::ir::{Id, Op, Values};
use std::collections::BTreeSet;

pub fn find(flow: &Flow, classes: &mut Classes) {
    let stores = classes.accesses.values().filter(|access| access.is_store() && access.own.is_none());
    let stores = stores.filter(|access| access.repeats || access.index().is_some_and(|row| !classes.varies(row)));
    for key in stores.filter(|access| access.moving.is_some()).map(|access| access.key.clone()).collect::<BTreeSet<_>>()
    {
        for (id, line) in lines(flow, classes, &key).unwrap_or_default() {
            classes.accesses.entry((id, 0)).and_modify(|access| (access.own, access.in_place) = (None, Some(line)));
        }
    }
}

/// The line of each access to the slice, by the first of their indices that has one stride in all of them.
fn lines(flow: &Flow, classes: &Classes, key: &PlaceKey) -> Option<Vec<(Id, Polynomial)>> {
    let all = classes.accesses.iter().filter(|(_, access)| access.key == *key && access.moving.is_some());
    let all: Vec<_> = all.filter(|(_, access)| access.is_store() || access.purpose == Use::Load).collect();
    (0..all.first()?.1.place.path.len()).find_map(|depth| {
        let lines = all.iter().map(|&(&(id, _), access)| Some((id, line(flow, classes, access, depth)?)));
        let lines = lines.collect::<Option<Vec<_>>>()?;
        let stride = lines[0].1.stride();
        let is_alike = lines.iter().all(|(_, line)| line.stride() == stride && !slides(flow, line));
        (is_alike && stride.is_made_of(&|factor| classes.is_invariant(factor))).then_some(lines)
    })
}

/// A chunk's start stands for all of it.
fn line(flow: &Flow, classes: &Classes, access: &Access, depth: usize) -> Option<Polynomial> {
    let index = *indices(&access.place.path[access.moving?..]).get(depth)?;
    let index = if matches!(flow.op(index), Op::InChunk) { flow.args(index)[0] } else { index };
    classes.line(index).filter(|line| line.moves()).cloned()
}

/// Whether each lane goes on to the next one's element, as in `x[i + k]`.
fn slides(flow: &Flow, line: &Polynomial) -> bool {
    let stride = line.stride().as_constant().map(i64::unsigned_abs);
    let is_step = |k: Id| {
        let terms: Vec<_> = line.products().filter(|(factors, _)| factors.contains(&Some(k))).collect();
        matches!(&terms[..], [(factors, by)] if factors.len() == 1 && Some(by.unsigned_abs()) == stride)
    };
    line.products().flat_map(|(factors, _)| factors).flatten().any(|k| matches!(flow.op(k), Op::Get(_)) && is_step(k))
}
