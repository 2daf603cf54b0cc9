//! How each store to a slice meets the other accesses to it, in the same iteration or in another.

use crate::lanes::costs::MAX_FORWARDED;
use crate::lanes::ir::classes::{Access, Classes, Form, Own, OwnStride, Role, Use};
use crate::lanes::ir::dependences::{Dependences, Meeting, Order};
use crate::lanes::ir::flow::{Flow, Proof};
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::indices;
use crate::lanes::ir::{Binary, Fold, Id, Op, Values};
use crate::syntax::{quoted, refuse};
use quote::quote;
use std::collections::BTreeSet;
use syn::Result;

const ROWS: &str = "this is reached through the same slice as one that the loop writes; borrow the two separately \
    before the loop, with `split_at_mut` or a pattern such as `let [a, b] = rows`";

/// An access, with the value that makes it.
type At<'a> = (Id, &'a Access);

struct Checker<'a> {
    flow: &'a Flow,
    classes: &'a Classes,
    found: &'a mut Dependences,
}

pub fn check(flow: &Flow, classes: &Classes, found: &mut Dependences) -> Result<()> {
    let all = || classes.accesses.iter().map(|(&(id, _), access)| (id, access));
    let (mut checker, mut checked) = (Checker { flow, classes, found }, BTreeSet::new());
    for (id, write) in all().filter(|(_, access)| access.is_store() && access.moving.is_some()) {
        let counts = |other: &Access| match (other.purpose, other.moving) {
            (Use::Check, _) | (Use::Length | Use::Store(_), None) => false,
            _ => other.key.may_overlap(&write.key),
        };
        all()
            .filter(|&(other, access)| other != id && counts(access))
            .try_for_each(|other| checker.pair((id, write), other))?;
        if !checked.insert(&write.key) {
            continue;
        }
        checker
            .found
            .proofs
            .extend(offsets_fit(all().map(|(_, access)| access).filter(|access| access.key == write.key)));
        for (_, other) in
            all().filter(|(_, other)| other.moving.is_some() && other.purpose != Use::Whole && other.key != write.key)
        {
            if !other.key.borrows_apart(&write.key) {
                return refuse(&other.place.tokens, ROWS);
            }
            checker.found.may_share_rows |= other.key.may_overlap(&write.key);
        }
    }
    Ok(())
}

impl Checker<'_> {
    fn meet(&mut self, at: Id, meeting: Meeting) -> Result<()> {
        self.found.meetings.entry(at).or_default().insert(meeting);
        Ok(())
    }

    fn pair(&mut self, (store, write): At, (id, other): At) -> Result<()> {
        let order = match other.is_store() {
            true => Order::Store,
            false if id < store && !(other.repeats && write.repeats) => Order::Load,
            false => Order::Reload,
        };
        let parts_overlap = write.part.as_ref().zip(other.part.as_ref()).is_none_or(|(a, b)| a.may_overlap(b));
        if other.purpose == Use::Whole {
            let message = "the loop writes this slice, so it cannot also use the whole of it; read the elements here, and pass those";
            return refuse(&other.place.tokens, message);
        } else if other.moving.is_none() {
            return match other.index_along(write).is_some() && self.has_course(write) {
                true => self.meet(store, Meeting::Courses { store, other: id, order: Order::Store }),
                false => anywhere(write, other),
            };
        } else if write.key != other.key || !parts_overlap || write.in_place.is_some() {
            return Ok(());
        }
        match (&write.form, &other.form) {
            (Form::Cursor(a), Form::Cursor(b)) if a.group == b.group => return Ok(()),
            (Form::Cursor(a), Form::Cursor(b)) if a.variable == b.variable => return anywhere(write, other),
            (Form::Bit(a, k, _), Form::Bit(b, m, _)) if (a, k) == (b, m) => return Ok(()),
            _ => {}
        }
        if let (Some(_), Some(a), Some(b)) = (&write.own, &write.line, &other.line)
            && a.stride() == b.stride()
        {
            return self.parallel((store, write), (id, other), b.less(a), order);
        }
        // These are made in the order of their iterations.
        let is_scatter =
            |(id, access): At| self.classes.is_scatter(id) && access.part.as_ref().is_some_and(|part| part.is_empty());
        let is_copy =
            other.purpose == write.purpose && self.classes.role(id) == Some(Role::Update) && other.own.is_none();
        if is_copy || is_scatter((store, write)) && is_scatter((id, other)) {
            return Ok(());
        }
        // An index that a call gives is at hand only from its own statement on.
        let at = if other.repeats { id } else { id.max(store) };
        let is_at_hand = at >= store || !self.follows_call(write);
        match self.has_course(write) && self.has_course(other) && is_at_hand {
            true if order == Order::Store && id < store => Ok(()),
            true => self.meet(at, Meeting::Courses { store, other: id, order }),
            false if other.is_store() && !self.has_course(other) => anywhere(other, write),
            false => anywhere(write, other),
        }
    }

    /// For two accesses with one stride.
    fn parallel(&mut self, (store, write): At, (id, other): At, gap: Polynomial, order: Order) -> Result<()> {
        let (stride, is_same_part) =
            (write.line.as_ref().map(Polynomial::stride).unwrap_or_default(), write.part == other.part);
        match (gap.as_constant(), other.iterations_after(write)) {
            // A load takes what was stored from the cell of the same part.
            (Some(0), _) if is_same_part || order == Order::Load => Ok(()),
            (Some(0), _) => refuse(
                &other.place.tokens,
                format!(
                    "this may or may not be the `{}` that the loop writes; use constant indices inside an element",
                    quoted(&write.place.tokens)
                ),
            ),
            (Some(_), _) if share_a_record(write, other) => Ok(()),
            (Some(_), None) if stride.as_constant().is_some() => Ok(()),
            (_, Some(_)) if order == Order::Store => {
                self.found.orders_stores = true;
                Ok(())
            }
            (_, Some(..0)) => Ok(()),
            (_, Some(1)) if is_same_part && self.scanned(store, id).is_some() => {
                if let Some(Fold { op: Binary::Add | Binary::Mul, .. }) = self.scanned(store, id) {
                    self.found.proofs.push(Proof::Integer(self.flow.ty(id), "scanned", other.place.span()));
                }
                self.meet(id, Meeting::Scan(store))
            }
            (_, Some(distance @ ..=MAX_FORWARDED)) if is_same_part => {
                self.meet(id, Meeting::Earlier(distance as usize, store))
            }
            (_, Some(1)) => super::recurrence(&other.place.tokens, &write.place.tokens),
            (_, Some(distance)) => self.meet(id, Meeting::Distance(distance as usize)),
            _ if order == Order::Store && id < store => Ok(()),
            _ => self.meet(id, Meeting::Gap { gap, stride, order }),
        }
    }

    /// For `x[i] = x[i - 1] + e` and its kin, as the slice's one store and in every iteration: the operator.
    fn scanned(&self, store: Id, load: Id) -> Option<Fold> {
        let key = &self.classes.accesses[&(store, 0)].key;
        let is_alone =
            self.classes.accesses.values().filter(|access| access.is_store() && access.key == *key).count() == 1;
        let is_always = |id: Id| self.flow.always_has(id);
        Fold::of(&self.flow.folded_into(self.flow.args(store)[0], &|id| id == load)?.1)
            .filter(|_| is_alone && is_always(store) && is_always(load))
    }

    /// Whether a step can tell between which bounds its indices lie.
    fn has_course(&self, access: &Access) -> bool {
        let is_line = || access.index().and_then(|index| self.classes.line(index)).is_some();
        match access.form {
            _ if access.in_place.is_some() => false,
            Form::Cursor(ref cursor) => cursor.turns == 1,
            Form::Repeated(..) => true,
            _ if self.follows_call(access) => !access.repeats,
            _ => {
                if access.is_store() {
                    access.own.is_some()
                } else {
                    is_line()
                }
            }
        }
    }

    /// Whether the index is made of calls and the counter alone. A call that works out an index mostly gives a line.
    fn follows_call(&self, access: &Access) -> bool {
        let (mut pending, mut seen, mut calls) = (Vec::from_iter(access.index()), BTreeSet::new(), false);
        while let Some(id) = pending.pop() {
            match self.flow.op(id) {
                _ if !self.classes.varies(id) || !seen.insert(id) => {}
                Op::Read(place) if indices(&place.path).iter().any(|&index| self.classes.varies(index)) => {
                    return false;
                }
                Op::Read(_) if self.classes.role(id).is_some() => return false,
                Op::Get(_) => return false,
                op => {
                    calls |= matches!(op, Op::Invoke(call) if !call.target.may_be_builtin());
                    pending.extend(self.flow.uses(id));
                }
            }
        }
        calls
    }
}

fn anywhere<T>(write: &Access, other: &Access) -> Result<T> {
    let (written, advice) =
        (quoted(&write.place.tokens), if write.own.is_some() { "" } else { "use one `op=` update, or " });
    let message = format!(
        "any iteration might write this element, as `{written}`, and iterations run at once; {advice}read from a copy of the slice"
    );
    refuse(&other.place.tokens, message)
}

/// Whether two accesses with one stride and a constant gap are in one chunk, or `offsets_fit` keeps them in one record.
fn share_a_record(a: &Access, b: &Access) -> bool {
    match [a, b].map(|access| access.own.as_ref().map(|own| &own.stride)) {
        [Some(OwnStride::Literal(_)), Some(OwnStride::Literal(_))] => {
            !(a.absent_if.is_empty() && b.absent_if.is_empty())
        }
        [Some(OwnStride::Named(_)), Some(OwnStride::Named(_))] | [Some(OwnStride::Chunk), Some(OwnStride::Chunk)] => {
            true
        }
        _ => false,
    }
}

/// Where a stride or the existence of an access depends on named constants, assertions that the offsets fit in one stride.
fn offsets_fit<'a>(accesses: impl Iterator<Item = &'a Access>) -> Vec<Proof> {
    let all: Vec<(&Access, &Own)> = accesses.filter_map(|access| Some((access, access.own.as_ref()?))).collect();
    let mut proofs = Vec::new();
    for &(access, own) in &all {
        let alike = || all.iter().filter(|(_, other)| other.line == own.line);
        let (offset, absent_if) = (own.offset as i128, &access.absent_if);
        let fits = match &own.stride {
            OwnStride::Literal(stride) => {
                let is_outside = |&(other, theirs): &(&Access, &Own)| {
                    theirs.offset.abs_diff(own.offset) >= *stride
                        && (theirs.offset < own.offset || other.absent_if.is_empty())
                };
                if absent_if.is_empty() || !alike().any(is_outside) {
                    continue;
                }
                quote!(false)
            }
            OwnStride::Named(stride) => quote!(#offset < ::core::primitive::i128::abs(#stride)),
            OwnStride::Chunk | OwnStride::Column => continue,
        };
        let message =
            "another iteration writes this element: the offsets into a written slice must be below its stride";
        proofs.push(Proof::Constant(quote!(#(#absent_if ||)* #fits), message.into(), access.place.span()));
    }
    proofs
}
