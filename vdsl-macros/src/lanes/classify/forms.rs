//! How the lanes of each access reach their elements: all at one, by records, by a cursor or each by itself.

use super::accesses::first_moving;
use crate::lanes::costs::MAX_WINDOW_STRIDE;
use crate::lanes::ir::classes::{Access, Classes, Form, PlaceKey, Role, Use};
use crate::lanes::ir::flow::Flow;
use crate::lanes::ir::linear::{Polynomial, as_quotient};
use crate::lanes::ir::place::{RootKind, indices};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Id, Input, Op, Stride, Values};
use std::collections::BTreeMap;

struct Chooser<'a> {
    flow: &'a Flow,
    classes: &'a mut Classes,
    /// Written slices. Where each iteration has its own elements, with the least constant offset that is used.
    written: BTreeMap<PlaceKey, Option<i64>>,
}

pub fn find(flow: &Flow, classes: &mut Classes) {
    let (mut accesses, mut written) = (std::mem::take(&mut classes.accesses), BTreeMap::new());
    // An absorbed read is no access, and an unused one only has to be in bounds.
    accesses.retain(|&(id, _), access| {
        let is_per_lane = access.place.indices().iter().any(|&index| classes.varies(index));
        if access.purpose == Use::Load && !classes.needed[id.0] || access.purpose == Use::Length && is_per_lane {
            access.purpose = Use::Check;
        }
        classes.role(id) != Some(Role::Absorbed) && (classes.needed[id.0] || !matches!(flow.op(id), Op::Input(_)))
    });
    let offset = |access: &Access| access.own.as_ref().map(|own| own.offset);
    for write in accesses.values().filter(|access| matches!(access.purpose, Use::Store(_)) && access.moving.is_some()) {
        let least = written.entry(write.key.clone()).or_insert(offset(write));
        *least = offset(write).min(*least);
    }
    for access in accesses.values().filter(|access| access.own.is_some()) {
        written.entry(access.key.clone()).and_modify(|least| *least = offset(access).min(*least));
    }
    let mut chooser = Chooser { flow, classes, written };
    for (&(id, _), access) in accesses.iter_mut().filter(|(_, access)| access.moving.is_some()) {
        chooser.find_rows(access);
        if chooser.classes.role(id) != Some(Role::Update) {
            access.form = chooser.form(access);
        }
    }
    classes.accesses = accesses;
}

impl Chooser<'_> {
    /// A uniform index before another that changes picks a row, which is then a slice like any other.
    fn find_rows(&self, access: &mut Access) {
        let path = &access.place.path;
        while !matches!(access.purpose, Use::Store(_))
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
        let read = if matches!(self.flow.op(index), Op::Cast) { self.flow.args(index)[0] } else { index };
        if matches!(classes.role(read), Some(Role::Cursor(..))) && is_element {
            return Form::Cursor(read);
        }
        let loads_lanes = access.purpose == Use::Load && is_element;
        if let Some((dividend, divisor)) = as_quotient(self.flow, index).filter(|_| loads_lanes)
            && let Some(line) = classes.line(dividend).filter(|line| line.is_unit())
            && self.flow.types.same(self.flow.ty(dividend), Ty::USIZE)
        {
            return Form::Repeated(line.clone(), divisor);
        }
        let Some(line) = classes.line(index).cloned() else { return Form::Each };
        let stepped = if loads_lanes && line.casts.is_empty() { Form::Stepped(line.clone()) } else { Form::Each };
        self.strided(access, index, &line).unwrap_or(stepped)
    }

    fn strided(&mut self, access: &Access, index: Id, line: &Polynomial) -> Option<Form> {
        let (step, constant) = (line.stride(), line.offset());
        let written = match self.written.get(&access.key) {
            Some(None) => return None,
            written => written.copied().flatten(),
        };
        // The window starts at a record, and the rest of the constant picks an element of it.
        let (stride, first) = match step.as_constant() {
            Some(-1) => (Stride::Backwards, constant),
            Some(stride @ 1..=MAX_WINDOW_STRIDE) => {
                (Stride::Literal(stride as usize), written.unwrap_or(constant.div_euclid(stride) * stride))
            }
            Some(_) => return None,
            None => {
                let in_record = written.is_some() || matches!(self.flow.op(index), Op::InChunk);
                (Stride::Named(self.named_stride(step.as_value()?)?), if in_record { 0 } else { constant })
            }
        };
        let offset = usize::try_from(constant.checked_sub(first)?).ok()?;
        Some(Form::Strided { line: line.with_offset(first), stride, offset })
    }

    fn named_stride(&mut self, stride: Id) -> Option<usize> {
        let Op::Input(Input::Value(place)) = self.flow.op(stride) else { return None };
        let is_size = self.flow.types.same(self.flow.ty(stride), Ty::USIZE);
        if place.root.kind != RootKind::Constant || !place.path.is_empty() || !is_size {
            return None;
        }
        let known = &mut self.classes.named_strides;
        known.iter().position(|known| known.to_string() == place.root.name).or_else(|| {
            known.push(place.root.tokens.clone());
            Some(known.len() - 1)
        })
    }
}
