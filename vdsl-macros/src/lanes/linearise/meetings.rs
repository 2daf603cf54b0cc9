//! What a step does about the elements that iterations share: it hands a value from lane to lane, has fewer lanes, or tests
//! that the case does not arise.

use super::Lineariser;
use crate::lanes::ir::classes::{Access, Form};
use crate::lanes::ir::dependences::{Meeting, Order};
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

/// The promises of what a store leaves in its cell, and in which lanes.
pub struct Forwarded {
    values: Id,
    lanes: Id,
    store: Id,
    /// For a scan: the flow's load that the stored value is made of, and what memory has for it.
    scanned: Option<(Id, Id)>,
}

impl<'a> Lineariser<'a> {
    fn access(&self, id: Id) -> &'a Access {
        &self.classes.accesses[&(id, 0)]
    }

    /// Gives up the step unless its lanes keep apart from those of the stores that this access may meet.
    pub(super) fn expect_apart(&mut self, id: Id) {
        let mut most = None;
        for meeting in self.dependences.meetings.get(&id).into_iter().flatten() {
            self.access(id).line.iter().for_each(|line| self.expect_exact(line));
            let meets = match meeting {
                Meeting::Earlier(..) | Meeting::Scan(_) => continue,
                Meeting::Distance(distance) => {
                    self.p.distances.push(Distance::literal(*distance));
                    continue;
                }
                Meeting::Gap { gap, stride, order } => {
                    let distance =
                        (*order != Order::Store).then(|| self.distance(&Polynomial::default().less(gap), stride));
                    self.p.distances.extend(distance.flatten());
                    let (args, name) = (
                        vec![self.evaluate(gap), self.evaluate(stride)],
                        ["lanes_for_load", "lanes_for_reload", "lanes_for_store"],
                    );
                    let lanes = self.p.pure(Op::Scalar(name[*order as usize]), args, Ty::USIZE);
                    most = Some(most.map_or(lanes, |most| self.p.binary(Binary::Min, most, lanes)));
                    continue;
                }
                Meeting::Courses { store, other, order } => {
                    let (args, name) = (
                        [self.course(*store, *store), self.course(*other, *store)].concat(),
                        ["may_load", "may_reload", "may_restore"],
                    );
                    self.p.place(Op::Meets(name[*order as usize]), args, Ty::BOOL, Rate::Uniform)
                }
                Meeting::Variable(store) => {
                    let line = self.access(id).line.clone().unwrap_or_default();
                    let mut args = vec![self.evaluate(&line.base()), self.evaluate(&line.stride())];
                    args.extend(self.p.count.into_iter().chain([self.course(*store, id)[0]]));
                    self.p.pure(Op::Scalar("reaches"), args, Ty::BOOL)
                }
            };
            self.resume_after(meets);
        }
        if let Some(most) = most {
            let meets = self.p.place(Op::OfStep("has_more_lanes"), vec![most], Ty::BOOL, Rate::Uniform);
            self.resume_after(meets);
        }
    }

    /// As `leave_if`, for an iteration that does not leave the loop.
    pub(super) fn resume_after(&mut self, condition: Id) {
        self.leave_if(condition);
        self.p.speculates = true;
    }

    /// How far a load is behind a store, if that is known when the loop is compiled.
    fn distance(&mut self, behind: &Polynomial, stride: &Polynomial) -> Option<Distance> {
        let (mut known, stride) = (self.p.named_strides.clone(), stride.as_constant()?);
        let named = behind.products().map(|(factors, by)| match factors[..] {
            [Some(factor)] => Some((self.flow.named_size(factor, &mut known)?, by)),
            _ => None,
        });
        let distance = Distance { gap: behind.offset(), named: named.collect::<Option<_>>()?, stride };
        self.p.named_strides = known;
        Some(distance)
    }

    /// A load may be just one step behind the slice's only store, whose value it then need not wait for in memory.
    fn recent(&mut self, id: Id, loaded: Id) -> Option<Id> {
        let (load, accesses) = (self.access(id), self.classes.accesses.iter());
        let stores: Vec<_> = accesses.filter(|(_, store)| store.is_store() && store.key == load.key).collect();
        let [(&(store, _), write)] = stores[..] else { return None };
        let (own, theirs) =
            (load.line.as_ref()?, write.line.as_ref().filter(|_| write.own.is_some() && write.part == load.part)?);
        let may_be_a_step = load.iterations_after(write).is_none_or(|lanes| lanes >= 4 && lanes.count_ones() == 1);
        let distance = (may_be_a_step && self.flow.always_has(store))
            .then(|| self.distance(&theirs.less(own), &own.stride()))??;
        self.recent.push(store);
        self.p.recents.push(distance);
        Some(self.p.place_as(Op::Recent(self.recent.len() - 1), vec![loaded], self.p[loaded].repr))
    }

    /// The first index of an access, and the least and the most that it grows by. `beside` moves along the same slice.
    fn course(&mut self, id: Id, beside: Id) -> [Id; 3] {
        let (access, size) = (self.access(id), |l: &mut Self, value: i64| l.p.integer(value as i128, Ty::USIZE));
        let index = access.index_along(self.access(beside)).unwrap_or(id);
        match (&access.form, self.classes.line(index)) {
            (Form::Cursor(cursor), _) => {
                [self.cursor_start(cursor), size(self, cursor.direction.min(0)), size(self, cursor.direction.max(0))]
            }
            (Form::Repeated(line, divisor), _) => {
                let (dividend, divisor) = (self.evaluate(line), size(self, *divisor as i64));
                [self.p.binary(Binary::Div, dividend, divisor), size(self, 0), size(self, 1)]
            }
            (_, Some(line)) => {
                self.expect_exact(line);
                let stride = self.evaluate(&line.stride());
                [self.evaluate(line), stride, stride]
            }
            (_, None) => {
                let all = self.vector(index);
                let [first, stride] = ["first_index", "first_stride"]
                    .map(|name| self.p.place(Op::OfStep(name), vec![all], Ty::USIZE, Rate::Uniform));
                let line = self.p.place(Op::OfStep("ramp"), vec![first, stride], Ty::USIZE, Rate::Varying);
                let (is_off, lanes) = (self.p.compare(Compare::Ne, all, line), self.reached[&id]);
                let lanes = self.p.and(lanes, is_off);
                self.hazard(Stmt::Leave { lanes, when: None });
                [first, stride, stride]
            }
        }
    }

    /// What a load gives, where earlier lanes may have stored to its elements. The nearest of them has the last word.
    pub(super) fn after_earlier_lanes(&mut self, id: Id, loaded: Id) -> Id {
        let Some(meetings) = self.dependences.meetings.get(&id) else { return loaded };
        let loaded = self.recent(id, loaded).unwrap_or(loaded);
        let earlier = meetings.iter().filter_map(|meeting| match *meeting {
            Meeting::Earlier(distance, store) => Some((distance, store, false)),
            Meeting::Scan(store) => Some((1, store, true)),
            _ => None,
        });
        let mut earlier: Vec<(usize, Id, bool)> = earlier.collect();
        earlier.dedup_by_key(|&mut (distance, ..)| distance);
        earlier.into_iter().rev().fold(loaded, |loaded, (distance, store, is_scan)| {
            let (ends, loaded) = ([id, store].map(|end| &self.access(end).place), self.p.vector(loaded));
            let [values, lanes] =
                [self.p[loaded].repr, self.p.new_mask()].map(|repr| self.promise(repr, ends[0], ends[1]));
            let mixed = self.mix(Mix::Delayed(distance), lanes, values, loaded);
            self.p.handed.range_mut(values..).for_each(|(_, handed)| handed.element = Some((distance, mixed)));
            self.forwarded.push(Forwarded { values, lanes, store, scanned: is_scan.then_some((id, loaded)) });
            mixed
        })
    }

    pub(super) fn commit_forwarded(&mut self) {
        for (k, store) in std::mem::take(&mut self.recent).into_iter().enumerate() {
            let (stored, _) = self.left_in_cell(store);
            self.effects.push((Effect::Remember(k, self.p.vector(stored)), Program::LANES));
        }
        for Forwarded { values, lanes, store, scanned } in std::mem::take(&mut self.forwarded) {
            let (stored, written) = scanned
                .and_then(|(load, loaded)| self.scan_from(store, load, loaded))
                .unwrap_or_else(|| self.left_in_cell(store));
            self.fulfil(values, stored);
            self.fulfil(lanes, written);
        }
    }

    /// What a scan stores. Memory has its start, in the first lane.
    fn scan_from(&mut self, store: Id, load: Id, loaded: Id) -> Option<(Id, Id)> {
        let ((_, terms), ty) =
            (self.flow.folded_into(self.flow.args(store)[0], &|id| id == load)?, self.flow.ty(store));
        let fold = Fold::of(&terms)?;
        let identity = self.p.pure(Op::Identity(fold.op), Vec::new(), ty);
        let own = self.terms(&terms).into_iter().fold(identity, |sum, (term, _)| self.fold(fold, sum, term));
        let own = self.p.select(Program::LANES, own, identity);
        let (own, start) =
            (self.p.vector(own), self.p.place(Op::OfStep("first_lane"), vec![loaded], ty, Rate::Uniform));
        let sums = self.p.place(Op::Scan(fold), vec![own], ty, Rate::Varying);
        Some((self.fold(fold, start, sums), Program::LANES))
    }

    /// Notes an access to a slice that inner loops store to, for the rehearsal.
    pub(super) fn touch(&mut self, access: &Access, address: &Address) {
        let Some(line) = &access.in_place else { return };
        self.expect_exact(line);
        let (slice, stride) = (self.p.slice_of(address), self.evaluate(&line.stride()));
        let width = line.stride().as_constant().filter(|&stride| stride > 0);
        let (first, offset) = (self.evaluate(line), width.map_or(0, |width| line.offset().rem_euclid(width) as usize));
        let offset = (!matches!(address.index, Index::Stepped(..))).then_some(offset);
        let key = self.dependences.loads_steer.then(|| {
            let sum = access
                .place
                .indices()
                .iter()
                .fold(Polynomial::default(), |sum, index| sum.plus(&self.classes.polynomials[index.0], 1));
            if sum.is_made_of(&|factor| !self.classes.varies(factor)) { self.evaluate(&sum) } else { first }
        });
        self.p.areas.insert(slice, stride);
        self.p.speculates = true;
        self.p.block.push(Stmt::Touch { slice, first, offset, key: key.map(|key| (key, access.is_store())) });
    }
}
