//! Lets loads of adjacent elements share a tile: several in one statement list, or one in the trips of an inner loop. See the
//! runtime's `Tile`.

use super::inner_loop::InnerLoop;
use super::scaled::{may_reach, scaled};
use crate::lanes::costs::{MAX_ROW_TILES, MAX_TILE_GAP, MAX_TILE_SPAN};
use crate::lanes::ir::linear::{Polynomial, Polynomials};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// What the indices of a group have in common, in a slice.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    Window(usize),
    /// A value `as usize`.
    Cast(Id),
    /// One element, whose parts they are.
    Element(Id),
    /// A sum in this type, less its constant.
    Sum(Ty, Polynomial),
}

/// Loads, each with its distance from their base. The first comes before the others, and has all their lanes.
struct Group {
    base: Base,
    loads: Vec<(Id, i64)>,
}

impl Group {
    fn is_worthwhile(&self) -> bool {
        if matches!(self.base, Base::Element(_)) { self.loads.len() > 1 } else { self.bounds().0 != self.bounds().1 }
    }

    fn bounds(&self) -> (i64, i64) {
        self.loads.iter().fold((i64::MAX, i64::MIN), |(low, high), &(_, at)| (low.min(at), high.max(at)))
    }
}

#[derive(Default)]
struct Tiler {
    polynomials: Polynomials,
    /// The values whose casts to `usize` have a constant added to make an index.
    cast_bases: BTreeSet<Id>,
    groups: Vec<Group>,
    /// The latest group that is in scope, for each slice and base.
    open: BTreeMap<(usize, Base), usize>,
}

pub fn place(p: &mut Program) {
    let mut tiler = Tiler::default();
    super::rebuild(p, &mut |p, mut statement, _| {
        if let Stmt::Loop(body) = &mut statement {
            let inner = InnerLoop::of(p, body);
            tiler.tile_rows(p, body, &inner, &mut 0);
        }
        p.block.push(statement);
    });

    let block = std::mem::take(&mut p.block);
    walk(&block, &mut |statement| {
        let base = candidate(p, statement).and_then(|(_, address)| tiler.base(p, address));
        tiler.cast_bases.extend(if let Some((Base::Cast(source), _)) = base { Some(source) } else { None });
    });
    tiler.find_groups(p, &block);
    p.block = block;
    let groups = std::mem::take(&mut tiler.groups).into_iter().filter(|group| group.is_worthwhile());
    let groups: BTreeMap<Id, Group> = groups.map(|group| (group.loads[0].0, group)).collect();
    super::rebuild(p, &mut |p, mut statement, _| {
        if let Stmt::Let(id) = statement
            && let Some(group) = groups.get(&id)
        {
            tiler.tile_group(p, group);
        } else if let Some((id, &Address { index: Index::Each(index), part: None, .. })) = candidate(p, &statement)
            && let Some(scaled) = scaled(p, &mut tiler.polynomials, index)
        {
            set_route(p, id, Route::Scaled(scaled));
        } else if let Stmt::Leave { lanes, when: when @ None } = &mut statement {
            *when = may_reach(p, &mut tiler.polynomials, *lanes);
        }
        p.block.push(statement);
    });
}

/// A load from a slice that the loop does not change, for which no better way is known.
fn candidate<'a>(p: &'a Program, statement: &Stmt) -> Option<(Id, &'a Address)> {
    let Stmt::Let(id) = *statement else { return None };
    let Op::Load(address @ Address { source: Source::Slice(slice), route: Route::Own, .. }) = &p[id].op else {
        return None;
    };
    let is_wide = |stride: Stride| matches!(stride, Stride::Literal(5..) | Stride::Named(_));
    let is_apart = match address.index {
        Index::Each(_) if address.part.is_some() => {
            address.part.iter().flat_map(|(_, inner)| inner).all(|&index| p.is_literal(index) && !p.varies(index))
        }
        _ if address.part.is_some() => false,
        Index::Each(index) => !p.follows_counter(index, 0),
        Index::Window(window, _) => is_wide(p.windows[window].stride),
        Index::Strided(_, stride, _) => is_wide(stride),
        ref other => matches!(other, Index::Stepped(..)),
    };
    (is_apart && !p.slices[*slice].written && !p.followed.contains(&id)).then_some((id, address))
}

fn set_route(p: &mut Program, load: Id, route: Route) {
    if let Op::Load(address) = &mut p.nodes[load.0].op {
        address.route = route;
    }
}

/// The sets of lanes that these are known to be among, themselves first.
fn enclosing(p: &Program, lanes: Id) -> impl Iterator<Item = Id> {
    std::iter::successors(Some(lanes), |&lanes| p.operands(lanes, Binary::And).map(|(outer, _)| outer))
}

impl Tiler {
    /// Gives a tile to each load whose index moves on by one in each trip. The tiles go to `p.block`, before the loop.
    fn tile_rows(&mut self, p: &mut Program, statements: &mut Vec<Stmt>, inner: &InnerLoop, count: &mut usize) {
        for mut statement in std::mem::take(statements) {
            if let Stmt::If(_, then, otherwise) = &mut statement {
                [then, otherwise].into_iter().for_each(|arm| self.tile_rows(p, arm, inner, count));
            }
            if let Some((load, address)) = candidate(p, &statement).filter(|_| *count < MAX_ROW_TILES)
                && let Some(moving) = self.moving_part(p, address, inner)
            {
                let (address, tile) =
                    (address.clone(), Op::Tile(Tiling { element: p.ty(load), span: None, is_joined: false }));
                // A later trip has no lane that was not in the loop when this one began.
                let is_lasting = |&lanes: &Id| {
                    !inner.defines(lanes) || matches!(p[lanes].op, Op::Get(slot) if p.loop_masks.contains(&slot))
                };
                let lanes = enclosing(p, p[load].args[0]).find(is_lasting).unwrap_or(Program::LANES);
                let tile = p.place(tile, Vec::new(), Ty::USIZE, Rate::Uniform);
                let before = std::mem::replace(&mut p.block, std::mem::take(statements));
                let key = p.cast(moving, Ty::USIZE);
                set_route(p, load, Route::Tile { tile, key });
                p.block.push(Stmt::Fill(Fill { tile, key, address, wraps: true, lanes }));
                (*statements, *count) = (std::mem::replace(&mut p.block, before), *count + 1);
            }
            statements.push(statement);
        }
    }

    /// The shared count of trips, if the index is that plus what is the same in every trip.
    fn moving_part(&mut self, p: &Program, address: &Address, inner: &InnerLoop) -> Option<Id> {
        let index = match address.index {
            _ if address.part.is_some() => return None,
            Index::Each(index) | Index::Strided(index, ..) => index,
            Index::Stepped(first, stride) if inner.is_fixed(p, stride) => first,
            _ => return None,
        };
        let sum = self.polynomials.of(p, index);
        let (moving, _) = sum.without_one(&|factor| !inner.is_fixed(p, factor)).filter(|_| sum.casts.is_empty())?;
        let is_cast = matches!(p[moving].op, Op::Cast) && p.types.is_integer(p.ty(moving));
        (!p.varies(moving) && inner.counts.contains_key(&if is_cast { p[moving].args[0] } else { moving }))
            .then_some(moving)
    }

    /// An index's base, and its distance from that.
    fn base(&mut self, p: &Program, address: &Address) -> Option<(Base, i64)> {
        let index = match address.index {
            Index::Window(window, offset) => return Some((Base::Window(window), offset as i64)),
            Index::Each(index) if address.part.is_some() => return Some((Base::Element(index), 0)),
            Index::Each(index) if self.cast_bases.contains(&index) => return Some((Base::Cast(index), 0)),
            Index::Each(index) => index,
            _ => return None,
        };
        let sum = self.polynomials.of(p, index);
        let (rest, offset) = (sum.with_offset(0), Some(sum.offset()).filter(|at| at.unsigned_abs() < 1 << 30)?);
        let is_cast = |id: &Id| matches!(p[*id].op, Op::Cast) && p.types.same(p.ty(*id), Ty::USIZE) && p.varies(*id);
        match rest.as_value().filter(is_cast) {
            _ if !sum.casts.is_empty() => None,
            Some(cast) => Some((Base::Cast(p[cast].args[0]), offset)),
            None => Some((Base::Sum(p.types.root(p.ty(index)), rest), offset)),
        }
    }

    fn find_groups(&mut self, p: &Program, statements: &[Stmt]) {
        let mut shadowed = Vec::new();
        for statement in statements {
            match statement {
                Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|arm| self.find_groups(p, arm)),
                Stmt::Loop(body) => self.find_groups(p, body),
                _ => {}
            }
            let Some((load, address)) = candidate(p, statement) else { continue };
            let Some((base, at)) = self.base(p, address) else { continue };
            let key = (p.slice_of(address), base.clone());
            let takes = |group: &Group| {
                let ((low, high), lanes) = (group.bounds(), p[group.loads[0].0].args[0]);
                (low - MAX_TILE_GAP..=high + MAX_TILE_GAP).contains(&at)
                    && high.max(at) - low.min(at) < MAX_TILE_SPAN
                    && (lanes == Program::LANES || enclosing(p, p[load].args[0]).any(|outer| outer == lanes))
            };
            match self.open.get(&key).filter(|&&group| takes(&self.groups[group])) {
                Some(&group) => self.groups[group].loads.push((load, at)),
                None => {
                    shadowed.push((key.clone(), self.open.insert(key, self.groups.len())));
                    self.groups.push(Group { base, loads: vec![(load, at)] });
                }
            }
        }
        for (key, outer) in shadowed.into_iter().rev() {
            _ = match outer {
                Some(group) => self.open.insert(key, group),
                None => self.open.remove(&key),
            };
        }
    }

    /// Adds the tile and its filling, which come before the group's first load.
    fn tile_group(&mut self, p: &mut Program, group: &Group) {
        let ((low, high), (first, at)) = (group.bounds(), group.loads[0]);
        let Op::Load(mut address) = p[first].op.clone() else { return };
        let (key, lanes) = (p.integer(0, Ty::USIZE), p[first].args[0]);
        if let Base::Element(_) = group.base {
            let tile = p.place(Op::FieldTile, Vec::new(), Ty::USIZE, Rate::Uniform);
            p.block.push(Stmt::Fill(Fill {
                tile,
                key,
                address: Address { part: None, ..address },
                wraps: false,
                lanes,
            }));
            return group.loads.iter().for_each(|&(load, _)| set_route(p, load, Route::Fields(tile)));
        }
        address.index = match (&group.base, address.index) {
            (&Base::Window(window), _) => Index::Window(window, low as usize),
            (&Base::Cast(source), _) if low == 0 => Index::Each(source),
            (base, Index::Each(own)) => {
                let own = if matches!(base, Base::Cast(_)) { p.cast(own, Ty::USIZE) } else { own };
                let distance = p.integer((at - low) as i128, p.ty(own));
                Index::Each(if at == low { own } else { p.binary(Binary::Sub, own, distance) })
            }
            (_, other) => other,
        };
        if let Index::Each(index) = address.index
            && let Some(scaled) = scaled(p, &mut self.polynomials, index)
        {
            address.route = Route::Scaled(scaled);
        }
        let tiling = Tiling { element: p.ty(first), span: Some((high - low + 1) as usize), is_joined: false };
        let (tile, wraps) =
            (p.place(Op::Tile(tiling), Vec::new(), Ty::USIZE, Rate::Uniform), matches!(group.base, Base::Sum(..)));
        p.block.push(Stmt::Fill(Fill { tile, key, address, wraps, lanes }));
        for &(load, at) in &group.loads {
            let key = p.integer((at - low) as i128, Ty::USIZE);
            set_route(p, load, Route::Tile { tile, key });
        }
    }
}
