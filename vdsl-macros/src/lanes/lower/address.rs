//! From a place with an index that changes to the way it is reached: uniform, strided, packed or lane by lane.

use super::Lowering;
use crate::collections::{Collect, Map};
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::place::{Place, PlaceKey, Projection, indices};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::*;
use proc_macro2::TokenStream;

/// What has been set up for earlier accesses.
#[derive(Default)]
pub struct Addresses {
    pub slices: Map<PlaceKey, usize>,
    /// By slice and by the hashes of stride and start.
    windows: Map<(usize, u64, u64), usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Load,
    Store,
    /// Only to see that it is in bounds.
    Check,
    Row,
}

impl Lowering<'_> {
    /// `lanes` are the active ones. The type is that of the lanes, for a load or a store.
    pub(super) fn address(&mut self, place: &Place, purpose: Use, lanes: Id) -> (Address, Ty) {
        let mut position = self.p.first_dynamic(&place.path).unwrap_or_default();
        let (key, span) = (self.p.key(place), place.span());
        let slice = *self.memory.addresses.slices.get_or_insert_with(key.clone(), &mut || {
            self.p.slices.push(Slice { place: place.prefix(position), written: false, lanes: None, table: false });
            self.p.slices.len() - 1
        });
        self.p.slices[slice].written |= purpose == Use::Store;
        let (mut source, mut owner) = (Source::Slice(slice), Owner::Slice(slice));
        let add_part = |l: &mut Self, owner, path: &[Projection], holds| {
            l.p.parts.push(Part { owner, path: path.to_vec(), span, written: purpose == Use::Store, holds });
            (l.p.parts.len() - 1, indices(path))
        };
        loop {
            let (index, rest) = (indices(&place.path[position..])[0], &place.path[position + 1..]);
            // A uniform index before another that changes picks a row, which is then a slice like any other.
            let next = self.p.first_dynamic(rest).filter(|_| !self.p.varies(index) && purpose != Use::Store);
            if let Some(next) = next {
                let part = add_part(self, owner, &rest[..next], Holds::Row(None));
                owner = Owner::Part(part.0);
                let row = Op::Row(Address { source, index: Index::Uniform(index), part: Some(part) });
                source = Source::Row(self.p.place(row, vec![lanes], Ty::USIZE, Rate::Uniform));
                position += next + 1;
                continue;
            }
            let (part, ty) = match purpose {
                Use::Check if indices(rest).is_empty() => (None, Ty::USIZE),
                Use::Check => (Some(add_part(self, owner, rest, Holds::Other)), Ty::USIZE),
                Use::Row => (Some(add_part(self, owner, rest, Holds::Row(None))), Ty::USIZE),
                _ if rest.is_empty() => (None, self.element_type(owner)),
                _ => {
                    let ty = self.p.types.fresh(Anchor::Part(self.p.parts.len()));
                    (Some(add_part(self, owner, rest, Holds::Lane(ty))), ty)
                }
            };
            let own_indices = matches!(&part, Some((_, inner)) if inner.iter().any(|&inner| self.p.varies(inner)));
            let scattered = self.facts.outer.written.get(&key) == Some(&None);
            let cursor = matches!(self.p[index].op, Op::Cursor) && part.is_none() && self.p[index].args[1] == lanes;
            let index = if own_indices || purpose == Use::Store && !self.p.varies(index) {
                Index::Each(self.p.vector(index))
            } else if !self.p.varies(index) {
                Index::Uniform(index)
            } else if cursor {
                Index::Packed(self.p[index].args[0], lanes)
            } else {
                let loads_lanes = purpose == Use::Load && part.is_none();
                let repeated = loads_lanes.then(|| self.repeated(index)).flatten();
                let regular = repeated.or_else(|| (!scattered).then(|| self.strided(source, &key, index, lanes))?);
                let regular = regular.or_else(|| loads_lanes.then(|| self.stepped(index))?);
                regular.unwrap_or_else(|| Index::Each(self.before_cast(index)))
            };
            let whole = matches!(rest, [] | [Projection::Leaf(_)]);
            if whole && matches!((&index, purpose, source), (Index::Each(_), Use::Load, Source::Slice(_))) {
                self.p.slices[slice].table = true;
            }
            return (Address { source, index, part }, ty);
        }
    }

    /// Finds the slices that cannot be borrowed one by one, because they lie in elements of one other.
    pub(super) fn group_rows(&mut self) {
        let mut groups: Vec<(PlaceKey, Vec<PlaceKey>, RowGroup)> = Vec::new();
        for slice in 0..self.p.slices.len() {
            let place = self.p.slices[slice].place.clone();
            let Some(position) = place.path.iter().position(|step| matches!(step, Projection::Index(_))) else {
                continue;
            };
            let owner = place.prefix(position);
            let (key, element) = (self.p.key(&owner), self.p.key(&place.prefix(position + 1)));
            let group = groups.iter().position(|(known, ..)| *known == key).unwrap_or_else(|| {
                groups.push((key, Vec::new(), RowGroup { owner, rows: Vec::new() }));
                groups.len() - 1
            });
            let (_, elements, group) = &mut groups[group];
            let row = elements.iter().position(|known| *known == element).unwrap_or_else(|| {
                elements.push(element);
                group.rows.push(Vec::new());
                elements.len() - 1
            });
            group.rows[row].push(slice);
        }
        let shared = |group: &RowGroup| {
            let slices = group.rows.concat();
            slices.len() > 1 && slices.iter().any(|&slice| self.p.slices[slice].written)
        };
        self.p.row_groups = groups.into_iter().map(|(.., group)| group).filter(shared).collect_vec();
    }

    fn repeated(&mut self, index: Id) -> Option<Index> {
        let (line, divisor) = self.p.quotient(index)?;
        let first = self.p.evaluate(&line);
        self.p.dividends.insert(first, line);
        Some(Index::Repeated(first, divisor))
    }

    fn stepped(&mut self, index: Id) -> Option<Index> {
        let line = self.p.polynomial(index).filter(|line| line.casts.is_empty())?;
        Some(Index::Stepped(self.p.evaluate(&line), self.p.evaluate(&line.stride())))
    }

    fn element_type(&mut self, owner: Owner) -> Ty {
        match owner {
            Owner::Slice(slice) => {
                *self.p.slices[slice].lanes.get_or_insert_with(|| self.p.types.fresh(Anchor::Slice(slice)))
            }
            Owner::Part(part) => {
                let ty = self.p.types.fresh(Anchor::Part(part));
                self.p.parts[part].holds = Holds::Row(Some(ty));
                ty
            }
        }
    }

    /// An index as it was before `as usize`, in lanes that are often narrower.
    fn before_cast(&self, index: Id) -> Id {
        if matches!(self.p[index].op, Op::Cast) { self.p[index].args[0] } else { index }
    }

    /// The tokens of a named constant.
    pub(super) fn named_constant(&self, value: &Polynomial) -> Option<TokenStream> {
        match &self.p[value.as_value()?].op {
            Op::Input(Input::Value(place)) if place.root.constant && place.path.is_empty() => {
                Some(place.root.tokens.clone())
            }
            _ => None,
        }
    }

    fn strided(&mut self, source: Source, key: &PlaceKey, index: Id, lanes: Id) -> Option<Index> {
        let line = self.p.polynomial(index)?;
        let (step, constant) = (line.stride(), line.offset());
        let written = self.facts.outer.written.get(key).copied().flatten();
        // The window starts at a record, and the rest of the constant picks an element of it.
        let (stride, first) = match step.as_constant() {
            Some(-1) => (Stride::Backwards, constant),
            Some(stride @ 1..=65536) => {
                (Stride::Literal(stride as usize), written.unwrap_or(constant.div_euclid(stride) * stride))
            }
            Some(_) => return None,
            None => {
                let name = self.named_constant(&step)?;
                let known = self.p.named_strides.iter().position(|known| known.to_string() == name.to_string());
                let number = known.unwrap_or_else(|| {
                    self.p.named_strides.push(name);
                    self.p.named_strides.len() - 1
                });
                let in_record = written.is_some() || self.memory.within_chunks.contains(&index);
                (Stride::Named(number), if in_record { 0 } else { constant })
            }
        };
        let offset = usize::try_from(constant.checked_sub(first)?).ok()?;
        self.expect_exact(&line, lanes);
        let Some(slice) =
            (if let Source::Slice(slice) = source { line.is_invariant(&self.p).then_some(slice) } else { None })
        else {
            return Some(Index::Strided(self.p.evaluate(&line.with_offset(first)), stride, offset));
        };
        let base = line.base().with_offset(first);
        let (identity, start) = ((slice, step.hash(&self.p), base.hash(&self.p)), self.p.evaluate(&base));
        let window = *self.memory.addresses.windows.get_or_insert_with(identity, &mut || {
            self.p.windows.push(Window { slice, stride: stride.clone(), start, always: false });
            self.p.windows.len() - 1
        });
        self.p.windows[window].always |= self.memory.unconditional;
        Some(Index::Window(window, offset))
    }

    /// Gives up the step where an index that was computed in a narrow type has wrapped, and so is not on its line.
    pub(super) fn expect_exact(&mut self, line: &Polynomial, lanes: Id) {
        for &narrow in &line.casts {
            if let Some(narrow_line) = self.p.polynomial(narrow)
                && let Some(stride) = narrow_line.stride().as_constant()
            {
                let first = self.p.evaluate(&narrow_line);
                self.p.block.push(Stmt::Exact { ty: self.p.ty(narrow), first, stride, lanes });
                self.p.speculates = true;
            }
        }
    }

    /// How an access runs, for `explain`.
    pub(super) fn describe(&self, address: &Address, store: bool) -> String {
        let (verb, indexed) = if store { ("store", "scatter") } else { ("load", "gather") };
        let stride = match &address.index {
            Index::Uniform(_) => return "one load for all lanes".into(),
            Index::Repeated(..) => return "contiguous load, with each element repeated".into(),
            Index::Packed(..) => return if store { "compress" } else { "expand" }.into(),
            Index::Each(_) if store || address.part.is_some() => return format!("{indexed}, one lane at a time"),
            Index::Stepped(..) => return "gather with a run-time stride, one lane at a time".into(),
            Index::Each(index) if self.p.follows_counter(*index, 0) => {
                return "contiguous load where the indices turn out to be consecutive, and else a gather".into();
            }
            Index::Each(_) => return "gather, or an in-register lookup if this is an array of up to 64 bytes".into(),
            Index::Window(window, _) => &self.p.windows[*window].stride,
            Index::Strided(_, stride, _) => stride,
        };
        match (stride, &address.part) {
            (Stride::Literal(1), None) => format!("contiguous {verb}"),
            (Stride::Backwards, None) => format!("contiguous {verb}, reversed"),
            (Stride::Literal(stride @ 2..=4), None) => format!("interleaved {verb} with stride {stride}"),
            (Stride::Named(_), None) => format!("interleaved {verb} if the stride is at most 4, and else a {indexed}"),
            (Stride::Literal(1), Some(_)) => {
                format!("interleaved {verb} if an element is the size of at most 4 lanes, and else a {indexed}")
            }
            _ => format!("{indexed}, one lane at a time"),
        }
    }
}
