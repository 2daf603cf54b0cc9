//! Describes the body to the runtime, which picks the lanes per step from it once the types are known.

use super::value::gap_and_stride;
use super::witnesses::Level;
use super::{Emitter, hidden};
use crate::lanes::costs::{lanewise, weight};
use crate::lanes::ir::place::Projection;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::usage::WindowUsage;
use crate::lanes::ir::*;
use crate::lanes::operations::is_math;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
struct Tally {
    /// By the number of their type.
    operations: Vec<usize>,
    bitmasks: bool,
    heavy: bool,
    loops: bool,
    diverges: bool,
    full_tail: bool,
    has_rare_longs: bool,
    arithmetic: usize,
    lanewise: usize,
    extras: TokenStream,
    choices: BTreeSet<Id>,
    usual: BTreeSet<Id>,
}

impl Emitter<'_> {
    pub(super) fn shape(&self, hint: usize, is_nested: bool) -> TokenStream {
        let mut tally = Tally {
            operations: vec![0; self.p.types.count()],
            choices: self.p.choices(),
            usual: self.p.usual_values(),
            ..Tally::default()
        };
        self.tally_likely(&self.p.block, &mut tally);
        let operations = tally
            .operations
            .iter()
            .enumerate()
            .filter(|&(ty, &count)| count != 0 || self.is_whole(Ty(ty)) && self.levels[ty] != Level::Unheld)
            .map(|(ty, count)| {
                let name = self.ty(Ty(ty));
                if self.is_whole(Ty(ty)) {
                    quote!(.with_each::<#name>(#count))
                } else {
                    quote!(.with(#count, ::core::mem::size_of::<#name>()))
                }
            });
        let reductions =
            self.p.reductions.iter().map(|reduction| match (self.ty(reduction.ty), reduction.is_relaxed) {
                (ty, true) => quote!(.with_relaxed_reduction::<#ty>()),
                (ty, false) => quote!(.with_reduction::<#ty>()),
            });
        let extras = tally.extras;
        let bitmasks = tally.bitmasks.then(|| quote!(.with_bitmasks()));
        let longs = tally.has_rare_longs.then(|| quote!(.with(0, ::core::mem::size_of::<usize>())));
        let (arithmetic, serial) = (tally.arithmetic, tally.lanewise);
        let traits = [
            (is_nested, quote!(NESTED)),
            (tally.heavy, quote!(HEAVY)),
            (tally.loops, quote!(LOOPS)),
            (tally.diverges, quote!(DIVERGES)),
            // Without an explicit length the tail has fewer lanes, which more distances leave room for.
            (tally.full_tail || self.p.room().is_some(), quote!(FULL_TAIL)),
            (!self.p.records.is_empty(), quote!(PICKS)),
            (self.usage.is_search, quote!(SEARCHES)),
            (self.usage.has_edges, quote!(EDGES)),
            (self.p.narrow_sums.iter().any(|(_, sum)| matches!(sum, NarrowSum::Count(_))), quote!(PAUSES)),
            (self.usage.has_effects, quote!(EFFECTS)),
            (self.usage.accumulates, quote!(ACCUMULATES)),
            (self.usage.windows.iter().any(WindowUsage::is_in_place), quote!(IN_PLACE)),
        ];
        let traits = traits.into_iter().filter_map(|(holds, name)| holds.then_some(name));
        let gaps = self.p.distances.iter().map(gap_and_stride).map(|(gap, stride)| quote!(.with_gap(#gap, #stride)));
        quote! {
            __vdsl::Shape::EMPTY #(#gaps)* #(#operations)* #(#reductions)* #extras #bitmasks #longs .with_hint(#hint)
                .with_work(#arithmetic, #serial).with_traits(0 #(| __vdsl::traits::#traits)*)
        }
    }

    /// Goes through the statements, taking each argument to have the stride that suits it best.
    fn tally_likely(&self, statements: &[Stmt], tally: &mut Tally) {
        for statement in statements {
            match statement {
                Stmt::Let(id) if self.p.followed.contains(id) => continue,
                // It still limits the lanes.
                Stmt::Let(id) if self.p.varies(*id) && !tally.usual.contains(id) => {
                    tally.has_rare_longs |= self.p.is_long(*id);
                    continue;
                }
                Stmt::If(condition, then, otherwise) => {
                    let is_guess = matches!(self.p[*condition].op, Op::HasStride(..) | Op::StaysExact(_));
                    tally.bitmasks |= is_guess;
                    self.tally_likely(then, tally);
                    self.tally_likely(if is_guess { &[] } else { otherwise }, tally);
                }
                Stmt::Loop(body) => self.tally_likely(body, tally),
                _ => {}
            }
            self.tally(statement, tally);
            self.weigh_against_scalar(statement, tally);
        }
    }

    fn uses_bitmasks(&self, address: &Address) -> bool {
        let stride = match &address.index {
            Index::Uniform(_) => return false,
            Index::Each(_) | Index::Packed(..) | Index::Repeated(..) | Index::Stepped(..) => return true,
            Index::Window(window, _) => &self.p.windows[*window].stride,
            Index::Strided(_, stride, _) => stride,
        };
        address.part.is_some() || !matches!(stride, Stride::Literal(1..=4) | Stride::Backwards)
    }

    /// About how many operations an access takes.
    fn weight(&self, address: &Address, is_load: bool) -> usize {
        match address.index {
            _ if matches!(address.route, Route::Tile { .. } | Route::Fields(_)) => weight::SHUFFLED,
            Index::Each(_) | Index::Stepped(..) if is_load => weight::GATHER,
            Index::Window(window, _) if !matches!(self.p.windows[window].stride, Stride::Literal(1)) => {
                weight::SHUFFLED
            }
            _ if address.part.is_some() => weight::SHUFFLED,
            _ => 1,
        }
    }

    /// Counts what vectors gain on, and what they lose on, in halves of an operation.
    fn weigh_against_scalar(&self, statement: &Stmt, tally: &mut Tally) {
        let (address, ty, cost) = match statement {
            Stmt::Let(id) if self.p.varies(*id) => match &self.p[*id].op {
                Op::Load(address) => (address, self.p.ty(*id), lanewise::LOAD),
                // The scalar form predicts a check.
                Op::Compare(_) | Op::Test(_) | Op::CastBelow | Op::Bits(_) | Op::IsVariant(_) => {
                    return tally.diverges |= tally.choices.contains(id);
                }
                Op::Scan(_) if self.p.is_long(*id) => return tally.lanewise += lanewise::LONG_SCAN,
                Op::ToMask if self.p[*id].args[0] != Program::LANES => return tally.diverges = true,
                Op::Lanes | Op::Get(_) | Op::Splat | Op::ToMask | Op::Retype | Op::Select | Op::Call(..) => return,
                op if op.only_regroups() => return,
                _ => return tally.arithmetic += lanewise::OPERATION,
            },
            Stmt::Effect(Effect::Store(address, value) | Effect::Update { address, operand: value, .. }, _) => {
                (address, self.p.ty(*value), lanewise::STORE)
            }
            Stmt::Fill(fill) => return self.weigh_fill(fill, tally),
            _ => return,
        };
        let may_tile = match address.route {
            Route::Tile { tile, .. } => self.is_tiled(tile, address, None),
            Route::Fields(_) => self.may_tile_fields(address, ty),
            _ => return self.weigh_access(address, ty, cost, tally),
        };
        let mut alone = Tally::default();
        self.weigh_access(address, ty, cost, &mut alone);
        let Tally { extras, lanewise, .. } = alone;
        // Targets with registers of one block gain little on fields, or cannot read them so.
        let tiled = matches!(address.route, Route::Fields(_)).then(|| quote!(.with_scaled(0, #lanewise)));
        tally.extras.extend(quote!(.with_either(#may_tile, __vdsl::Shape::EMPTY #tiled, __vdsl::Shape::EMPTY #extras .with_work(0, #lanewise))));
    }

    fn weigh_fill(&self, Fill { tile, address, .. }: &Fill, tally: &mut Tally) {
        tally.full_tail = true;
        let Op::Tile(Tiling { element, span, .. }) = self.p[*tile].op else {
            return tally.lanewise += lanewise::OPERATION;
        };
        let cost = match address.index {
            Index::Each(index) if span.is_some() && self.p.is_long(index) => lanewise::LONG_INDEX,
            _ => lanewise::LOAD,
        };
        let (may_tile, element) = (self.is_tiled(*tile, address, None), self.lane_type(element));
        let work = match self.nearby(address).filter(|_| span.is_some()) {
            Some(_) => self.nearby_shape(address, element, cost),
            None if span.is_some() => quote!(.with_work(0, #cost)),
            // The longer the elements, the fewer trips a tile lasts for.
            None => quote!(.with_work(0, ::core::mem::size_of::<#element>())),
        };
        tally.extras.extend(quote!(.with_either(#may_tile, __vdsl::Shape::EMPTY #work, __vdsl::Shape::EMPTY)));
    }

    fn nearby_shape(&self, address: &Address, element: TokenStream, cost: usize) -> TokenStream {
        let extent = self.extent(address.source);
        match address.route {
            Route::Scaled(Scaled { shift, .. }) => quote!(.with_scaled(#shift, #cost)),
            _ => quote!(.with_nearby::<#element, #extent>(#cost)),
        }
    }

    /// `cost` is that of doing it one lane at a time.
    fn weigh_access(&self, address: &Address, ty: Ty, cost: usize, tally: &mut Tally) {
        let spread = self.p.spread_of(address);
        tally.full_tail |= match &address.index {
            Index::Window(window, _) => matches!(self.p.windows[*window].stride, Stride::Backwards),
            index => matches!(index, Index::Repeated(..) | Index::Stepped(..)),
        };
        if let (&Index::Each(index), None, lanewise::LOAD) = (&address.index, &address.part, cost)
            && self.nearby(address).is_some()
        {
            let cost = if self.p.is_long(index) { lanewise::LONG_INDEX } else { 0 };
            tally.full_tail = true;
            return tally.extras.extend(self.nearby_shape(address, self.lane_type(ty), cost));
        }
        if let Index::Each(index) = address.index
            && self.p.is_long(index)
            && !(matches!(self.p[index].op, Op::Load(_))
                || matches!(spread, Some(Spread::Consecutive))
                || self.p.is_linear(index, 4))
        {
            tally.lanewise += lanewise::LONG_INDEX;
        }
        if cost == lanewise::STORE
            && matches!(address.index, Index::Each(_))
            && self.p.areas.contains_key(&self.p.slice_of(address))
        {
            tally.lanewise += lanewise::REHEARSED;
        }
        match (&address.index, address.source) {
            // The scalar form steps a pointer where vectors multiply 64-bit lanes.
            (Index::Each(index), _) if self.p.is_linear(*index, 4) => {
                tally.lanewise += cost + lanewise::MULTIPLIED_INDEX
            }
            (Index::Strided(_, Stride::Literal(5..), _), _) => tally.lanewise += cost.max(lanewise::OPERATION),
            (Index::Stepped(..), _) => {
                tally.lanewise += cost + lanewise::STEPPED_INDEX;
                tally.extras.extend((cost == lanewise::STORE).then(|| quote!(.with_traits(__vdsl::traits::MARGINAL))));
            }
            // A gather keeps up with the scalar form.
            (Index::Each(_), _) if cost == lanewise::STORE || address.part.is_some() => {
                tally.lanewise += cost.max(lanewise::OPERATION)
            }
            (Index::Each(_), source) if !matches!(spread, Some(Spread::Consecutive)) => {
                let (element, extent) = (self.lane_type(ty), self.extent(source));
                let held = self.is_whole(ty).then(|| self.ty(ty)).into_iter();
                tally.extras.extend(quote!(.with_gather::<#element, #extent>() #(.with_whole_gather::<#held>())*));
            }
            (Index::Window(window, _), Source::Slice(slice))
                if !self.usage.windows[*window].contiguous || self.is_whole(ty) =>
            {
                let stride = self.constant_stride(address);
                tally.extras.extend(self.is_whole(ty).then(|| {
                    let (held, is_store) = (self.ty(ty), cost == lanewise::STORE);
                    quote!(.with_whole::<#held>(#is_store))
                }));
                let (element, ty) = (self.element_type(Owner::Slice(slice)), self.lane_type(ty));
                tally.extras.extend(quote!(.with_stride::<#element, #ty>(#stride, #cost)));
                let path = address.part.as_ref().map_or(&[][..], |(part, _)| &self.p.parts[*part].path);
                if cost == lanewise::STORE && path.iter().any(|step| matches!(step, Projection::Field(_))) {
                    // Rewriting the whole struct takes about as long as storing wide lanes one by one.
                    tally.extras.extend(quote!(.with_work(0, 2 * (::core::mem::size_of::<#ty>() >= 4) as usize)));
                }
            }
            _ => {}
        }
    }

    /// Notes an operation that is slow if its lanes turn out to be 64-bit integers.
    fn tally_emulation(&self, id: Id, tally: &mut Tally) {
        let (node, ty) = (&self.p[id], self.ty(self.p.ty(id)));
        tally.extras.extend(match node.op {
            Op::Binary(Binary::Mul) => quote!(.with_products::<#ty>(1)),
            Op::Binary(Binary::Div | Binary::Rem) if self.p.as_integer(node.args[1]).is_none() => {
                quote!(.with_products::<#ty>(3).with_slow_longs::<#ty>())
            }
            Op::Binary(Binary::Div | Binary::Rem) => quote!(.with_products::<#ty>(3)),
            Op::Scan(_) => quote!(.with_slow_longs::<#ty>()),
            Op::Cast => {
                let from = self.ty(self.p.ty(node.args[0]));
                quote!(.with_cast::<#from, #ty>())
            }
            _ => return,
        });
    }

    fn tally(&self, statement: &Stmt, tally: &mut Tally) {
        let mut count = |ty: Ty, weight: usize| tally.operations[self.p.types.root(ty).0] += weight;
        match statement {
            Stmt::Let(id) if self.p.varies(*id) => {
                let (op, ty) = (&self.p[*id].op, self.p[*id].repr.mask.unwrap_or(self.p.ty(*id)));
                match op {
                    Op::Lanes | Op::Get(_) | Op::Splat | Op::ToMask | Op::Retype | Op::Pin => {}
                    Op::Element | Op::WithElement
                        if self.p.varies(self.p[*id].args[1])
                            && !matches!(self.p[self.p[*id].args[1]].op, Op::Line(_)) =>
                    {
                        count(self.p.ty(self.p[*id].args[0]), 2)
                    }
                    _ if op.only_regroups() => {}
                    Op::Call(callee, _) => {
                        let (is_repeated, callee) = (self.is_repeated(*callee), hidden("F", *callee));
                        tally.extras.extend(quote!(.with_call(<#callee as __vdsl::Elemental>::SHAPE, #is_repeated)));
                    }
                    Op::Method(name) if is_math(name) => count(ty, weight::MATH),
                    Op::Method(name) if name.ends_with("_ones") || name.ends_with("_zeros") => {
                        count(ty, weight::BIT_COUNT)
                    }
                    Op::Scan(_) | Op::Mix(Mix::Filled | Mix::Packed) => count(ty, weight::SCAN),
                    Op::Load(address) => count(ty, self.weight(address, true)),
                    _ => count(ty, 1),
                }
                self.tally_emulation(*id, tally);
                tally.heavy |= match op {
                    Op::Method(name) => is_math(name),
                    Op::Binary(Binary::Div | Binary::Rem) => !self.p.is_literal(self.p[*id].args[1]),
                    _ => false,
                };
                tally.bitmasks |= match op {
                    Op::Load(address) => self.uses_bitmasks(address),
                    _ => matches!(op, Op::RampBelow { .. } | Op::Mix(_)),
                };
            }
            Stmt::Loop(body) => {
                tally.loops = true;
                tally.arithmetic += if self.p.chases(body) { lanewise::CHASING } else { 0 };
                tally.lanewise += if self.p.searches_rows(body) { lanewise::SEARCHED_ROW } else { 0 };
                tally.lanewise += if self.p.maps_rows(body) { lanewise::MAPPED_ROW } else { 0 };
                let pressure = self.pressure(body);
                tally.extras.extend(pressure.map(|(carried, live)| quote!(.with_divergent_loop(#carried, #live))));
            }
            Stmt::Fill(Fill { tile, .. }) => {
                count(if let Op::Tile(tiling) = self.p[*tile].op { tiling.element } else { Ty::U32 }, weight::GATHER);
                tally.bitmasks = true;
            }
            Stmt::Check(address, _) => tally.bitmasks |= self.uses_bitmasks(address),
            Stmt::Effect(Effect::Store(address, value), _) => {
                count(self.p.ty(*value), self.weight(address, false));
                tally.bitmasks |= self.uses_bitmasks(address);
            }
            Stmt::Effect(Effect::Push(_, leaves) | Effect::Latest(_, leaves), _) => {
                for &leaf in leaves {
                    count(self.p.ty(leaf), (self.p.varies(leaf) && self.p.counter_start(leaf).is_none()) as usize);
                }
                tally.bitmasks = true;
            }
            Stmt::Effect(Effect::Compress { turns, .. }, _) => {
                count(self.p.ty(turns[0].0), weight::SHUFFLED * turns.len());
                tally.bitmasks = true;
            }
            Stmt::Effect(..) => tally.bitmasks = true,
            Stmt::Reduce { reduction, term, lanes, .. } => {
                let (total, name) = (self.p.reductions[*reduction].ty, |id: &Id| self.ty(self.p.ty(*id)));
                if self.p.reductions[*reduction].fold == Binary::Mul {
                    let total = self.ty(total);
                    tally.extras.extend(quote!(.with_slow_longs::<#total>()));
                }
                let bytes = match (term, self.ty(total)) {
                    (Term::Lanes(_) | Term::Fused(..), _) => return count(total, 1),
                    (Term::Count(_), _) => return count(self.p.width(*lanes), 1),
                    (Term::Bits(_), _) => return tally.bitmasks = true,
                    (Term::Widened(_, a) | Term::AbsDiff(_, a, _), total) => {
                        let a = name(a);
                        quote!(__vdsl::byte_sum_size::<#a, #total>())
                    }
                    (Term::Running(_, a), total) => {
                        let a = name(a);
                        tally.extras.extend(quote!(.with_bitmasks().with_traits(__vdsl::traits::POSITIONAL)));
                        quote!(__vdsl::running_sum_size::<#a, #total>())
                    }
                    (Term::Product(_, a, b), total) => {
                        let (a, b) = (name(a), name(b));
                        quote!(__vdsl::pair_sum_size::<#a, #b, #total>())
                    }
                };
                tally.extras.extend(quote!(.with(2, #bytes)));
            }
            _ => {}
        }
    }

    /// For an inner loop that lanes leave at different times: how many vectors it carries round, and about how many
    /// of its own are live at once.
    fn pressure(&self, body: &[Stmt]) -> Option<(usize, usize)> {
        let (mut carried, mut diverges, mut time) = (BTreeSet::new(), false, 0);
        // From when to when each vector is live. A slot's old value is from the start, and its new one to the end.
        let mut spans: BTreeMap<Id, (usize, usize)> = BTreeMap::new();
        walk(body, &mut |statement| match *statement {
            Stmt::Let(id) if self.p.varies(id) => {
                time += 1;
                for arg in &self.p[id].args {
                    if let Some(span) = spans.get_mut(arg) {
                        span.1 = span.1.max(time);
                    }
                }
                spans.insert(id, (if matches!(self.p[id].op, Op::Get(_)) { 0 } else { time }, time));
            }
            Stmt::Set(slot, value) if self.p.slots[slot.0].rate == Rate::Varying => {
                diverges |= matches!(self.p[value].op, Op::Pin);
                carried.insert(slot.0);
                if let Some(span) = spans.get_mut(&value) {
                    span.1 = usize::MAX;
                }
            }
            _ => {}
        });
        let mut changes = vec![0isize; time + 2];
        for &(from, to) in spans.values() {
            changes[from] += 1;
            changes[to.min(time + 1)] -= 1;
        }
        let (_, peak) = changes.iter().fold((0, 0), |(now, peak), change| (now + change, peak.max(now + change)));
        diverges.then_some((carried.len(), peak as usize))
    }
}
