//! From an access and its form to an address, with the slices, parts and windows that it goes through.

use super::Lineariser;
use crate::lanes::ir::classes::{Access, Form, PlaceKey, Use};
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::{Place, Projection, indices};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::*;
use std::collections::BTreeMap;

/// What has been set up for earlier accesses.
#[derive(Default)]
pub struct Addresses {
    /// With the flow's place.
    slices: BTreeMap<PlaceKey, (usize, Place)>,
    windows: BTreeMap<(usize, Polynomial), usize>,
}

impl Lineariser<'_> {
    /// `ty` is that of the value, for a load or a store.
    pub(super) fn address(&mut self, access: &Access, ty: Ty) -> Address {
        let (written, place) = (matches!(access.purpose, Use::Store(_)), self.place(&access.place));
        let (moving, count) = (access.moving.unwrap_or_default(), self.p.slices.len());
        let slice = self.addresses.slices.entry(access.key.clone()).or_insert((count, access.place.prefix(moving))).0;
        if slice == count {
            self.p.slices.push(Slice { place: place.prefix(moving), written, lanes: None, table: false });
        }
        self.p.slices[slice].written |= written;
        let add_part = |l: &mut Self, owner, path: &[Projection], holds| {
            l.p.parts.push(Part { owner, path: path.to_vec(), span: place.span(), written, holds });
            (l.p.parts.len() - 1, indices(path))
        };
        let (mut source, mut owner) = (Source::Slice(slice), Owner::Slice(slice));
        for (k, &position) in access.rows.iter().enumerate() {
            let next = access.rows.get(k + 1).copied().unwrap_or(access.last);
            let part = add_part(self, owner, &place.path[position + 1..next], Holds::Row(None));
            owner = Owner::Part(part.0);
            let index = Index::Uniform(indices(&place.path[position..])[0]);
            let row = Op::Row(Address {
                source,
                index,
                part: Some(part),
                each: None,
                code: quote::quote!(),
                route: Route::Own,
            });
            source = Source::Row(self.p.place(row, vec![self.lanes], Ty::USIZE, Rate::Uniform));
        }
        let (position, rest) = (indices(&place.path[access.last..])[0], &place.path[access.last + 1..]);
        let part = match (access.purpose, owner) {
            (Use::Check, _) if indices(rest).is_empty() => None,
            (Use::Check, _) => Some(add_part(self, owner, rest, Holds::Other)),
            (Use::Length, _) => Some(add_part(self, owner, rest, Holds::Row(None))),
            (_, Owner::Slice(slice)) if rest.is_empty() => {
                self.p.slices[slice].lanes = Some(ty);
                self.p.types.offer(ty, Anchor::Slice(slice));
                None
            }
            (_, Owner::Part(rows)) if rest.is_empty() => {
                self.p.parts[rows].holds = Holds::Row(Some(ty));
                self.p.types.offer(ty, Anchor::Part(rows));
                None
            }
            _ => self.known_field(owner, rest, written, ty).map(|part| (part, Vec::new())).or_else(|| {
                self.p.types.offer(ty, Anchor::Part(self.p.parts.len()));
                Some(add_part(self, owner, rest, Holds::Value(ty)))
            }),
        };
        let index = self.index(access, source, position);
        self.p.slices[slice].table |=
            matches!((&index, access.purpose, source, &part), (Index::Each(_), Use::Load, Source::Slice(_), None));
        let is_for_lanes =
            matches!((&index, written), (Index::Packed(..) | Index::Repeated(..), false) | (Index::Stepped(..), _));
        let each = (is_for_lanes && !self.p.types.is_lane(ty)).then(|| self.p.vector(position));
        Address { source, index, part, each, code: access.place.tokens.clone(), route: Route::Own }
    }

    /// The part of an earlier access to the same field, whose type is then `ty` too. Loads through one part can be shared.
    fn known_field(&mut self, owner: Owner, path: &[Projection], written: bool, ty: Ty) -> Option<usize> {
        if !indices(path).is_empty() {
            return None;
        }
        let is_alike = |part: &Part| part.owner == owner && part.path == path && part.written == written;
        let types = &mut self.p.types;
        let (part, known) = self.p.parts.iter().enumerate().find_map(|(k, part)| match part.holds {
            Holds::Value(known) if is_alike(part) && types.is_lane(known) == types.is_lane(ty) => Some((k, known)),
            _ => None,
        })?;
        types.unify(known, ty);
        Some(part)
    }

    fn index(&mut self, access: &Access, source: Source, position: Id) -> Index {
        match &access.form {
            Form::Cursor(cursor) if access.is_store() => Index::Packed(self.cursor_start(cursor), self.lanes),
            Form::Cursor(cursor) => self.expanded(access, cursor),
            Form::Uniform => Index::Uniform(position),
            Form::Repeated(line, divisor) | Form::Bit(line, divisor, _) => {
                Index::Repeated(self.evaluate(line), *divisor)
            }
            Form::Stepped(line) => Index::Stepped(self.evaluate(line), self.evaluate(&line.stride())),
            Form::Strided { line, stride, offset } => {
                self.expect_exact(line);
                let (Source::Slice(slice), true) =
                    (source, line.is_made_of(&|factor| self.classes.is_invariant(factor)) && access.in_place.is_none())
                else {
                    return Index::Strided(self.evaluate(line), *stride, *offset);
                };
                let (count, mut records) = (self.p.windows.len(), line.clone());
                records.casts.clear();
                let window = *self.addresses.windows.entry((slice, records)).or_insert(count);
                if window == count {
                    let start = self.evaluate(&line.base());
                    self.p.windows.push(Window { slice, stride: *stride, start, always: false });
                }
                self.p.windows[window].always |= self.is_unconditional();
                Index::Window(window, *offset)
            }
            _ => Index::Each(self.p.vector(self.p.before_cast(position))),
        }
    }

    /// Gives up the step where an index that was computed in a narrow type has wrapped, and so is not on its line.
    pub(super) fn expect_exact(&mut self, line: &Polynomial) {
        for &narrow in &line.casts {
            let narrow_line = &self.classes.polynomials[narrow.0];
            if let Some(stride) = narrow_line.stride().as_constant() {
                let first = self.evaluate(narrow_line);
                self.hazard(Stmt::Exact { ty: self.flow.ty(narrow), first, stride, lanes: self.lanes });
                self.p.speculates = true;
            }
        }
    }

    /// Finds the slices that cannot be borrowed one by one, because they lie in elements of one other.
    pub(super) fn group_rows(&mut self) {
        let mut groups: BTreeMap<PlaceKey, (Place, BTreeMap<PlaceKey, Vec<usize>>)> = BTreeMap::new();
        for (slice, place) in self.addresses.slices.values() {
            let Some(position) = place.path.iter().position(|step| matches!(step, Projection::Index(_))) else {
                continue;
            };
            let owner = self.p.slices[*slice].place.prefix(position);
            let (_, rows) = groups.entry(self.classes.key(place, position)).or_insert((owner, BTreeMap::new()));
            rows.entry(self.classes.key(place, position + 1)).or_default().push(*slice);
        }
        let groups = groups.into_values().map(|(owner, rows)| RowGroup { owner, rows: rows.into_values().collect() });
        let is_shared = |group: &RowGroup| {
            let slices = group.rows.concat();
            slices.len() > 1 && slices.iter().any(|&slice| self.p.slices[slice].written)
        };
        self.p.row_groups = groups.filter(is_shared).collect();
    }
}
