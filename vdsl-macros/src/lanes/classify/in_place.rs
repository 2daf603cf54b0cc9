//! Finds the slices in which an inner loop stores to its lane's own row or column. Those stores cannot wait for the step's end.

use crate::lanes::ir::classes::{Access, Classes, PlaceKey, Use};
use crate::lanes::ir::flow::Flow;
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::indices;
use crate::lanes::ir::{Id, Op, Values};
use std::collections::BTreeSet;

pub fn find(flow: &Flow, classes: &mut Classes) {
    let stores = classes.accesses.values().filter(|access| access.is_store() && access.repeats && access.own.is_none());
    for key in stores.filter(|access| access.moving.is_some()).map(|access| access.key.clone()).collect::<BTreeSet<_>>()
    {
        for (id, line) in lines(flow, classes, &key).unwrap_or_default() {
            classes.accesses.entry((id, 0)).and_modify(|access| (access.own, access.in_place) = (None, Some(line)));
        }
    }
}

/// The line of each access to the slice, if they all have one stride.
fn lines(flow: &Flow, classes: &Classes, key: &PlaceKey) -> Option<Vec<(Id, Polynomial)>> {
    let all = classes.accesses.iter().filter(|(_, access)| access.key == *key && access.moving.is_some());
    let all = all.filter(|(_, access)| access.is_store() || access.purpose == Use::Load);
    let lines = all.map(|(&(id, _), access)| Some((id, line(flow, classes, access)?))).collect::<Option<Vec<_>>>()?;
    let (_, (depth, first)) = lines.first()?;
    let stride = first.stride();
    let is_alike = lines.iter().all(|(_, (own, line))| own == depth && line.stride() == stride);
    // In `x[i + k]`, each lane goes on to the next one's element.
    let slides = |line: &Polynomial| {
        let is_step = |(factors, by): (Vec<Option<Id>>, i64)| {
            matches!(factors[..], [Some(k)] if matches!(flow.op(k), Op::Get(_)))
                && Some(by.unsigned_abs()) == stride.as_constant().map(i64::unsigned_abs)
        };
        line.products().any(is_step)
    };
    (is_alike
        && stride.is_made_of(&|factor| classes.is_invariant(factor))
        && !lines.iter().any(|(_, (_, line))| slides(line)))
    .then(|| lines.iter().map(|(id, (_, line))| (*id, line.clone())).collect())
}

/// How many indices come before the first that varies, and that one's line. A chunk's start stands for all of it.
fn line(flow: &Flow, classes: &Classes, access: &Access) -> Option<(usize, Polynomial)> {
    let all = indices(&access.place.path[access.moving?..]);
    let depth = all.iter().position(|&index| classes.varies(index))?;
    let index = if matches!(flow.op(all[depth]), Op::InChunk) { flow.args(all[depth])[0] } else { all[depth] };
    classes.line(index).filter(|line| line.moves()).map(|line| (depth, line.clone()))
}
