//! How the lanes of each access reach their elements: all at one, by records, by a cursor or each by itself.

use super::accesses::first_moving;
use crate::lanes::costs::MAX_WINDOW_STRIDE;
use crate::lanes::ir::classes::{Access, Classes, Form, PlaceKey, Role, Use};
use crate::lanes::ir::flow::Flow;
use crate::lanes::ir::linear::{Polynomial, as_quotient, as_remainder};
use crate::lanes::ir::place::indices;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Id, Op, Stride, Values};
use std::collections::{BTreeMap, BTreeSet};

struct Chooser<'a> {
    flow: &'a Flow,
    classes: &'a mut Classes,
    /// For each line of a written slice, the least constant offset of an iteration's own elements.
    written: BTreeMap<(PlaceKey, Polynomial), i64>,
}

pub fn find(flow: &Flow, classes: &mut Classes) {
    // Beside a scatter, no element is an iteration's own.
    let scatters = classes.accesses.iter().filter(|&(&(id, _), _)| classes.is_scatter(id));
    let mut scattered: BTreeSet<PlaceKey> = scatters.map(|(_, access)| access.key.clone()).collect();
    let (mut accesses, mut written) = (std::mem::take(&mut classes.accesses), BTreeMap::new());
    // An absorbed read is no access, and an unused one only has to be in bounds.
    accesses.retain(|&(id, _), access| {
        let is_per_lane = access.place.indices().iter().any(|&index| classes.varies(index));
        if access.purpose == Use::Load && !classes.needed[id.0] || access.purpose == Use::Length && is_per_lane {
            access.purpose = Use::Check;
        }
        classes.role(id) != Some(Role::Absorbed) && (classes.needed[id.0] || !matches!(flow.op(id), Op::Input(_)))
    });
    accesses.values().filter(|access| access.purpose == Use::Load).for_each(|load| _ = scattered.remove(&load.key));
    accesses
        .values_mut()
        .filter(|access| scattered.contains(&access.key) && access.part.as_ref().is_some_and(PlaceKey::is_empty))
        .for_each(|access| access.own = None);
    let stored: BTreeSet<&PlaceKey> =
        accesses.values().filter(|access| access.is_store()).map(|access| &access.key).collect();
    for (access, own) in accesses.values().filter_map(|access| Some((access, access.own.as_ref()?))) {
        if stored.contains(&access.key) {
            let least =
                written.entry((access.key.clone(), own.line.less(&Polynomial::default()))).or_insert(own.offset);
            *least = own.offset.min(*least);
        }
    }
    let mut chooser = Chooser { flow, classes, written };
    for (&(id, _), access) in accesses.iter_mut().filter(|(_, access)| access.moving.is_some()) {
        chooser.find_rows(access);
        access.form = match (chooser.classes.role(id), &access.form) {
            (_, Form::Cursor(_)) => continue,
            (Some(Role::Update), _) => chooser.bit(id, access).unwrap_or(Form::Each),
            _ => chooser.form(access),
        };
    }
    classes.accesses = accesses;
}

impl Chooser<'_> {
    /// A uniform index before another that changes picks a row, which is then a slice like any other.
    fn find_rows(&self, access: &mut Access) {
        let path = &access.place.path;
        while (!access.is_store() || access.in_place.is_some())
            && !self.classes.varies(indices(&path[access.last..])[0])
            && let Some(next) = first_moving(self.classes, &path[access.last + 1..])
        {
            access.rows.push(access.last);
            access.last += next + 1;
        }
    }

    fn form(&mut self, access: &Access) -> Form {
        let (classes, rest) = (&*self.classes, &access.place.path[access.last + 1..]);
        let (index, is_store) =
            (indices(&access.place.path[access.last..])[0], matches!(access.purpose, Use::Store(_)));
        if indices(rest).iter().any(|&inner| classes.varies(inner)) || is_store && !classes.varies(index) {
            return Form::Each;
        }
        if !classes.varies(index) {
            return Form::Uniform;
        }
        let is_element = rest.is_empty() || access.purpose == Use::Check && indices(rest).is_empty();
        let loads_lanes = access.purpose == Use::Load && is_element;
        if let Some((dividend, divisor)) = as_quotient(self.flow, index).filter(|_| loads_lanes)
            && let Some(line) = classes.line(dividend).filter(|line| line.is_unit())
            && self.flow.types.same(self.flow.ty(dividend), Ty::USIZE)
        {
            return Form::Repeated(line.clone(), divisor);
        }
        let Some(line) = classes.line(index).cloned() else { return Form::Each };
        let stores_lanes = is_store && is_element && (access.own.is_some() || access.in_place.is_some());
        let stepped = if (loads_lanes || stores_lanes) && line.casts.is_empty() {
            Form::Stepped(line.clone())
        } else {
            Form::Each
        };
        self.strided(access, index, &line).unwrap_or(stepped)
    }

    fn strided(&mut self, access: &Access, index: Id, line: &Polynomial) -> Option<Form> {
        let (step, constant) = (line.stride(), line.offset());
        if access.is_store() && access.own.is_none() && access.in_place.is_none() {
            return None;
        }
        let own = access.own.as_ref().map(|own| (access.key.clone(), own.line.less(&Polynomial::default())));
        let written = own.and_then(|own| self.written.get(&own)).copied();
        // The window starts at a record, and the rest of the constant picks an element of it.
        let (stride, first) = match step.as_constant() {
            Some(-1) => (Stride::Backwards, constant),
            Some(stride @ 1..=MAX_WINDOW_STRIDE) => {
                // *depend* has rustc confirm that a copy beyond the record is absent.
                let (least, is_within) = (written.unwrap_or(0), written.is_some() && !access.absent_if.is_empty());
                let records = if is_within { 0 } else { constant.checked_sub(least)?.div_euclid(stride) };
                (Stride::Literal(stride as usize), least.checked_add(records.checked_mul(stride)?)?)
            }
            Some(_) => return None,
            None => {
                let in_record = written.is_some() || matches!(self.flow.op(index), Op::InChunk);
                (
                    Stride::Named(self.flow.named_size(step.as_value()?, &mut self.classes.named_strides)?),
                    if in_record { 0 } else { constant },
                )
            }
        };
        let offset = usize::try_from(constant.checked_sub(first)?).ok()?;
        Some(Form::Strided { line: line.with_offset(first), stride, offset })
    }

    /// For `bits[i / K] |= (c as _) << (i % K)`, and the same with `^=` or with `&= !`.
    fn bit(&self, id: Id, access: &Access) -> Option<Form> {
        let (flow, store) = (self.flow, self.flow.as_store(id).filter(|store| !store.in_loop)?);
        let (term, (dividend, divisor)) = (store.single_term()?, as_quotient(flow, access.index()?)?);
        let shifted = match (term.op, flow.op(term.operands[0])) {
            (Binary::Or | Binary::Xor, _) => term.operands[0],
            (Binary::And, Op::Not) => flow.args(term.operands[0])[0],
            _ => return None,
        };
        let (bit, position) = flow.operands(shifted, Binary::Shl)?;
        let (own, period, _) =
            as_remainder(flow, if matches!(flow.op(position), Op::Cast) { flow.args(position)[0] } else { position })?;
        let line = self.classes.line(dividend).filter(|line| line.is_unit() && self.classes.line(own) == Some(line))?;
        let is_bit = matches!(flow.op(bit), Op::Integer(1) | Op::Cast | Op::Select)
            || flow.with_literal(bit, Binary::And).is_some_and(|(_, one)| one == 1);
        let are_sizes = [dividend, own].iter().all(|&id| flow.types.same(flow.ty(id), Ty::USIZE));
        (is_bit && are_sizes && period == divisor && access.part.as_ref()?.is_empty())
            .then(|| Form::Bit(line.clone(), divisor, bit))
    }
}
