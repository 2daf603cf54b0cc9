//! Loads, bounds checks and effects.

use super::value::binary_names;
use super::{Emitter, hidden, name, unsupported};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

fn stride(stride: &Stride) -> TokenStream {
    match stride {
        Stride::Literal(elements) => quote!(__vdsl::Stride::<#elements>),
        Stride::Backwards => quote!(__vdsl::Stride::<1, true>),
        Stride::Named(number) => {
            let constant = hidden("S", *number);
            quote!(__vdsl::Stride::<#constant>)
        }
    }
}

/// The ways in which an address is reached, with what each needs.
enum Reach {
    One(Ident),
    Contiguous(usize),
    Records(TokenStream, usize),
    Indices(TokenStream),
    Packed(Ident, Ident),
    Repeated(Ident, usize),
    Stepped(Ident, Ident),
}

impl Emitter<'_> {
    pub(super) fn source(&self, source: Source, mutable: bool) -> TokenStream {
        match source {
            Source::Slice(slice) => {
                let slice = hidden("slice", slice);
                if mutable { quote!(&mut **#slice) } else { quote!(&**#slice) }
            }
            Source::Row(row) => match &self.p[row].op {
                Op::Row(Address { source, index: Index::Uniform(index), part: Some((part, inner)), .. }) if mutable => {
                    let (slice, index, way, inner) = (
                        self.source(*source, true),
                        name(*index),
                        hidden("part_mut", *part),
                        inner.iter().map(|&id| name(id)),
                    );
                    quote!(__vdsl::row_mut(&*#way, #slice, #index, &[#(#inner),*]))
                }
                _ => name(row).into_token_stream(),
            },
        }
    }

    pub(super) fn records(&self, window: usize, mutable: bool) -> TokenStream {
        let Window { slice, stride: by, start, .. } = &self.p.windows[window];
        let (slice, by, start) = (self.source(Source::Slice(*slice), mutable), stride(by), name(*start));
        quote!(__vdsl::Records::at(__step, #slice, #by, #start))
    }

    fn reach(&self, address: &Address, lanes: &Ident, mutable: bool) -> Reach {
        match &address.index {
            Index::Uniform(index) => Reach::One(name(*index)),
            Index::Window(window, _) if self.usage.windows[*window].contiguous => Reach::Contiguous(*window),
            Index::Window(window, offset) => Reach::Records(self.records(*window, mutable), *offset),
            Index::Strided(start, by, offset) => {
                let (slice, by, start) = (self.source(address.source, mutable), stride(by), name(*start));
                Reach::Records(quote!(__vdsl::Records::new(#slice, #by, #start)), *offset)
            }
            Index::Each(index) => {
                let index = name(*index);
                Reach::Indices(quote!(__vdsl::Indices::new(#index, #lanes)))
            }
            Index::Repeated(first, divisor) => Reach::Repeated(name(*first), *divisor),
            Index::Stepped(first, stride) => Reach::Stepped(name(*first), name(*stride)),
            Index::Packed(position, lanes) => Reach::Packed(name(*position), name(*lanes)),
        }
    }

    /// The arguments for a part: itself, and its indices, for each lane if the element's is.
    pub(super) fn part(&self, address: &Address, lanes: &Ident) -> Option<(Ident, TokenStream)> {
        let (part, inner) = address.part.as_ref()?;
        let each = matches!(address.index, Index::Each(_));
        let inner = inner.iter().map(|&id| match (name(id), self.p.varies(id)) {
            (index, true) => quote!(__vdsl::Indices::new(#index, #lanes).to_usizes()),
            (index, false) if each => quote!([#index; __N]),
            (index, false) => quote!(#index),
        });
        Some((hidden("part", *part), if each { quote!([#(#inner),*]) } else { quote!(&[#(#inner),*]) }))
    }

    /// What a uniform address names, in an `Option`.
    fn one(&self, address: &Address, index: &Ident, lanes: &Ident) -> TokenStream {
        let slice = self.source(address.source, false);
        match self.part(address, lanes) {
            Some((part, inner)) => quote!(#part.of(#slice, #index, #inner)),
            None => quote!(__vdsl::element_at(#slice, #index)),
        }
    }

    pub(super) fn row(&self, id: Id, address: &Address) -> TokenStream {
        let (variable, lanes, slice) = (name(id), name(self.p[id].args[0]), self.source(address.source, false));
        let (Reach::One(index), Some((part, inner))) = (self.reach(address, &lanes, false), self.part(address, &lanes))
        else {
            return unsupported();
        };
        self.or_stop(
            quote!(#variable),
            quote!(__step.found(__vdsl::row(&#part.0, #slice, #index, #inner), #lanes, &[])),
        )
    }

    pub(super) fn load(&self, id: Id, address: &Address) -> TokenStream {
        let (variable, lanes, ty) = (name(id), name(self.p[id].args[0]), self.type_of(self.p[id].repr));
        let (slice, extent, (load, whole)) =
            (self.source(address.source, false), self.extent(address.source), self.access_method("load", address, id));
        let extent = quote!(__vdsl::Type::<#extent>::NEW);
        let (gather, witness) = (self.access_method("gather", address, id).0, self.witness(self.p.ty(id)));
        let lane_slice = self.lane_slice(address, self.p.ty(id));
        let mut loaded = match (self.reach(address, &lanes, false), self.part(address, &lanes)) {
            (Reach::One(index), _) => {
                let element = self.one(address, &index, &lanes);
                if whole.is_some() {
                    quote!(__step.load_one_whole(#whole #element, #lanes))
                } else {
                    quote!(__step.load_one(#element, #lanes))
                }
            }
            (Reach::Contiguous(number), _) => {
                let (window, preloaded) = (hidden("window", number), hidden("preloaded", number));
                return match self.usage.windows[number].is_in_place() {
                    true => quote!(let #variable: #ty = #window.load_in_place(__step, &#preloaded);),
                    false => quote!(let #variable: #ty = #window.#load(__step, #whole);),
                };
            }
            (Reach::Records(records, offset), None) => quote!(#records.#load(__step, #whole #offset, #lanes)),
            (Reach::Records(records, offset), Some((part, inner))) => {
                let snapshot = match address.index {
                    Index::Window(window, _) => hidden("snapshot", window).into_token_stream(),
                    _ => quote!(#records.snapshot(__step)),
                };
                quote!(#records.#load(__step, #whole #offset, &*#part, #inner, &#snapshot, #lanes))
            }
            (Reach::Indices(indices), None) => {
                self.gather(id, address, quote!(#indices.#gather(__step, #whole #slice, #extent, #lanes)))
            }
            (Reach::Indices(indices), Some((part, inner))) => {
                quote!(#indices.#gather(__step, #whole #slice, &*#part, #inner, #lanes))
            }
            (Reach::Repeated(first, divisor), _) => {
                quote!(__step.load_repeated::<_, _, #divisor>(#lane_slice, #first, #lanes))
            }
            (Reach::Stepped(first, stride), _) => quote!(__step.load_stepped(#lane_slice, #first, #stride, #lanes)),
            (Reach::Packed(position, lanes), _) => quote!(__step.expand(#lane_slice, #position, #lanes)),
        };
        if let Some(each) = address.each.map(name) {
            let gathered =
                quote!(__vdsl::Indices::new(#each, #lanes).gather_whole(__step, #witness, #slice, #extent, #lanes));
            loaded = self.if_lane(self.p.ty(id), loaded, gathered);
        }
        let checked = self.or_stop(quote!(#variable), self.tiled_load(id, address, loaded));
        quote!(#checked let #variable: #ty = #variable;)
    }

    /// The slice of an address, where its elements turn out to be lanes.
    pub(super) fn lane_slice(&self, address: &Address, ty: Ty) -> TokenStream {
        let (slice, witness) = (self.source(address.source, false), self.witness(ty));
        if self.is_whole(ty) { quote!(#witness.leaves(#slice)) } else { slice }
    }

    /// A load that serves only lanes, and what serves a type that turns out to be something else.
    fn if_lane(&self, ty: Ty, of_lanes: TokenStream, otherwise: TokenStream) -> TokenStream {
        let (held, witness) = (self.ty(ty), self.witness(ty));
        match self.is_whole(ty) {
            true => {
                quote!(if const { <#held as __vdsl::Lanes>::IS_LANE } { #witness.of_leaf::<__B, __N>(#of_lanes) } else { #otherwise })
            }
            false => of_lanes,
        }
    }

    /// A load of whole elements at any indices, which takes the `general` way unless more is known of those.
    fn gather(&self, id: Id, address: &Address, general: TokenStream) -> TokenStream {
        let (ty, Index::Each(index)) = (self.p.ty(id), &address.index) else { return general };
        let (slice, indices, extent) = (self.lane_slice(address, ty), name(*index), self.extent(address.source));
        let (extent, has_every_lane) =
            (quote!(__vdsl::Type::<#extent>::NEW), self.p[id].args[0] == Program::LANES && !self.is_elemental());
        let loaded = if matches!(self.p[*index].op, Op::AsLane) { self.p[*index].args[0] } else { *index };
        let attempt = if let Some(window) = self.loaded_from(loaded).filter(|_| has_every_lane) {
            let (held, witness) = (self.ty(self.p.ty(loaded)), self.witness(self.p.ty(loaded)));
            let by = |window| {
                self.if_lane(ty, quote!(#window.gather_by(__step, #indices, #slice, #extent)), general.clone())
            };
            if loaded == *index {
                return by(quote!(#window));
            }
            let direct = by(quote!(#window.leaves(#witness)));
            return quote!(if const { <#held as __vdsl::Lanes>::IS_LANE } { #direct } else { #general });
        } else if let Some(Spread::Consecutive) = self.p.spread_of(address) {
            quote!(__step.load_consecutive(#slice, #indices))
        } else if let Some(nearby) = self.nearby(address) {
            quote!(__step.load_nearby(#slice, #nearby, #extent))
        } else {
            return general;
        };
        let attempt = self.if_lane(ty, attempt, quote!(::core::option::Option::None));
        quote!(match #attempt {
            ::core::option::Option::None => #general,
            __found => __found,
        })
    }

    pub(super) fn extent(&self, source: Source) -> TokenStream {
        match source {
            Source::Slice(slice) if self.p.slices[slice].table => hidden("X", slice).into_token_stream(),
            Source::Row(row) => match &self.p[row].op {
                Op::Row(Address { part: Some((part, _)), .. }) => hidden("RowX", *part).into_token_stream(),
                _ => quote!(()),
            },
            _ => quote!(()),
        }
    }

    /// The window that a gather's indices were loaded from as they are.
    fn loaded_from(&self, indices: Id) -> Option<Ident> {
        let Op::Load(source) = &self.p[indices].op else { return None };
        let Reach::Contiguous(window) = self.reach(source, &name(indices), false) else { return None };
        (!self.usage.windows[window].is_in_place()).then(|| hidden("window", window))
    }

    pub(super) fn bits(&self, address: &Address) -> TokenStream {
        let Index::Repeated(first, divisor) = address.index else { return unsupported() };
        let (slice, first) = (self.source(address.source, false), name(first));
        quote!(__step.load_bits::<_, _, #divisor>(#slice, #first))
    }

    /// Memory does not change during a step, so a cast may go back to where its operand came from.
    pub(super) fn cast_of_load(&self, load: Id, address: &Address) -> TokenStream {
        let loaded = name(load);
        match (&address.index, self.reach(address, &loaded, false), &address.part) {
            (Index::Window(window, _), Reach::Records(records, offset), None)
                if matches!(self.p.windows[*window].stride, Stride::Literal(2..=4) | Stride::Named(_)) =>
            {
                quote!(#records.widened(__step, #offset, #loaded))
            }
            _ => quote!(#loaded.cast()),
        }
    }

    /// The value of `id`, which a weighted sum of fields, or an integer made of them, may take from the records instead.
    pub(super) fn weighted(&self, id: Id, value: TokenStream) -> TokenStream {
        if let Some((address, is_swapped)) =
            self.p.operands(id, Binary::Or).and_then(|_| self.p.joined_bytes(id, false))
            && let Reach::Records(records, offset) = self.reach(address, &name(id), false)
        {
            return match self.part(address, &name(id)) {
                None => quote!(#records.joined(__step, #offset, #is_swapped, #value)),
                Some((part, inner)) => quote!(#records.joined_parts(__step, &*#part, #inner, #is_swapped, #value)),
            };
        }
        let is_sum = matches!(self.p[id].op, Op::Binary(Binary::Add | Binary::Sub));
        let Some((window, weights)) = is_sum.then(|| self.p.weighted_sum(id)).flatten() else { return value };
        let records = self.records(window, false);
        quote!(#records.weighted(__step, __vdsl::Weights::<#({ #weights }),*>, #value))
    }

    pub(super) fn check(&self, address: &Address, lanes: Id) -> TokenStream {
        let (lanes, slice) = (name(lanes), self.source(address.source, false));
        let check = match (self.reach(address, &lanes, false), self.part(address, &lanes)) {
            (Reach::One(index), _) => {
                let element = self.one(address, &index, &lanes);
                quote!(if #element.is_some() { ::core::option::Option::Some(()) } else { __step.leave(#lanes) })
            }
            (Reach::Contiguous(_), _) => return quote!(),
            (Reach::Records(records, offset), None) => quote!(#records.check(__step, #offset, #lanes)),
            (Reach::Records(records, offset), Some((part, inner))) => {
                quote!(#records.check_part(__step, #offset, &*#part, #inner, #lanes))
            }
            (Reach::Indices(indices), None) => quote!(#indices.check(__step, (#slice).len(), #lanes)),
            (Reach::Indices(indices), Some((part, inner))) => {
                quote!(#indices.check_part(__step, #slice, &*#part, #inner, #lanes))
            }
            (Reach::Repeated(first, divisor), _) => quote!(__step.check_bits::<_, #divisor>(#slice, #first, #lanes)),
            (Reach::Stepped(first, stride), _) => quote!(__step.check_stepped(#slice, #first, #stride, #lanes)),
            (Reach::Packed(position, lanes), _) => quote!(__step.check_room(#slice, #position, #lanes)),
        };
        self.or_stop(quote!(()), check)
    }

    /// The lanes as a mask, which is as wide as `value` if it has to be made.
    fn as_mask(&self, lanes: Id, value: Id) -> TokenStream {
        let (variable, ty) = (name(lanes), self.lane_type(self.p.ty(value)));
        if lanes == Program::LANES { quote!(#variable.mask::<#ty>()) } else { quote!(#variable) }
    }

    /// What a step starts with for each strided window: one test of its bounds, and the bytes that its parts are in.
    pub(super) fn open_windows(&self) -> TokenStream {
        let (mut tests, mut snapshots) = (TokenStream::new(), TokenStream::new());
        for (k, usage) in self.usage.windows.iter().enumerate().filter(|(_, usage)| !usage.contiguous) {
            let (snapshot, records) = (hidden("snapshot", k), self.records(k, false));
            tests.extend(
                self.p.windows[k].always.then(|| self.or_stop(quote!(()), quote!(#records.expect_whole(__step)))),
            );
            snapshots.extend(usage.loads_parts.then(|| quote!(let #snapshot = #records.snapshot(__step);)));
        }
        quote!(#tests #snapshots)
    }

    /// An effect. The first store to a window's records makes them all, in one edit.
    pub(super) fn effects(&self, effect: &Effect, active: Id) -> TokenStream {
        if let Effect::Push(number, leaves) = effect {
            let pushes = self.p.block.iter().filter_map(|statement| match statement {
                Stmt::Effect(push @ Effect::Push(own, leaves), lanes) if own == number => {
                    Some((push, leaves.first()?, lanes))
                }
                _ => None,
            });
            if let several @ [(first, ..), _, ..] = &pushes.collect::<Vec<_>>()[..] {
                let (values, lanes) =
                    (several.iter().map(|push| name(*push.1)), several.iter().map(|push| name(*push.2)));
                let (vec, ty) = (hidden("vec", *number), self.ty(self.p.ty(leaves[0])));
                let code = quote!(__step.push_several(#vec, [#(#values),*], [#(#lanes.mask::<#ty>()),*]););
                return if std::ptr::eq(*first, effect) { code } else { quote!() };
            }
        }
        let Effect::Store(address, value) = effect else { return self.effect(effect, active) };
        if let Some(code) = self.scatters(effect, address) {
            return code;
        }
        let Reach::Records(records, _) = self.reach(address, &name(active), true) else {
            return self.effect(effect, active);
        };
        let group: Vec<_> = match address.index {
            Index::Window(window, _) => self.p.stores_to(window).collect::<Vec<_>>(),
            _ => vec![(effect, active)],
        };
        if group.first().is_some_and(|&(first, _)| !std::ptr::eq(first, effect)) {
            return quote!();
        }
        let (stores, ty) =
            (group.iter().map(|&(store, lanes)| self.effect(store, lanes)), self.lane_type(self.p.ty(*value)));
        let edit =
            quote!(#records.edit(__step, __vdsl::Type::<#ty>::NEW, #[inline(always)] |__records| { #(#stores)* }););
        if let Index::Window(window, _) = address.index { self.store_chunks(window, edit) } else { edit }
    }

    /// For one of several scatters that may meet in an element. The first makes them all.
    fn scatters(&self, effect: &Effect, address: &Address) -> Option<TokenStream> {
        let slice = self.p.slice_of(address);
        let all = self.p.block.iter().filter_map(|statement| match statement {
            Stmt::Effect(
                own @ Effect::Store(Address { source, index: Index::Each(index), part: None, .. }, value),
                lanes,
            ) => (*source == Source::Slice(slice) && self.p.scattered.contains(&slice)).then_some((
                own,
                *index,
                *value,
                name(*lanes),
            )),
            _ => None,
        });
        let several @ [(first, ..), _, ..] = &all.collect::<Vec<_>>()[..] else { return None };
        let indices = several.iter().map(|(_, index, _, lanes)| {
            let index = name(*index);
            quote!(__vdsl::Indices::new(#index, #lanes).to_usizes())
        });
        let (slice, values, lanes) = (
            self.source(address.source, true),
            several.iter().map(|own| name(own.2)),
            several.iter().map(|own| &own.3),
        );
        let code = quote!(__step.scatter_several(#slice, [#(#indices),*], [#(#values),*], [#(#lanes.bits()),*]););
        Some(if std::ptr::eq(*first, effect) { code } else { quote!() })
    }

    fn store(&self, address: &Address, id: Id, active: Id) -> TokenStream {
        let (slice, value, lanes, ty) =
            (self.source(address.source, true), name(id), name(active), self.ty(self.p.ty(id)));
        let ((store, whole), (scatter, _)) =
            (self.access_method("store", address, id), self.access_method("scatter", address, id));
        match (self.reach(address, &lanes, true), self.part(address, &lanes)) {
            (Reach::Contiguous(window), _) => {
                match (hidden("window", window), self.p.load_from(window).filter(|_| whole.is_some()).map(name)) {
                    (window, Some(old)) => quote!(#window.update_whole(__step, #whole #value, #old, #lanes);),
                    (window, None) => quote!(#window.#store(__step, #whole #value, #lanes);),
                }
            }
            (Reach::Records(_, offset), None) => quote!(__records.#store(__step, #whole #offset, #value, #lanes);),
            (Reach::Records(_, offset), Some((part, inner))) => {
                quote!(__records.#store(__step, #whole #offset, &*#part, #inner, #value, #lanes);)
            }
            (Reach::Indices(indices), None) => quote!(#indices.#scatter(#whole #slice, #value, #lanes);),
            (Reach::Indices(indices), Some((part, inner))) if whole.is_some() => {
                quote!(#indices.#scatter(#whole #slice, &*#part, #inner, #value, #lanes);)
            }
            (Reach::Indices(indices), Some((part, inner))) => {
                quote!(#indices.update_part(#slice, &*#part, #inner, #value, #lanes, |_: #ty, new| new);)
            }
            (Reach::Stepped(first, stride), _) => match (address.each.map(name), self.witness(self.p.ty(id))) {
                (Some(each), witness) => quote!(if const { <#ty as __vdsl::Lanes>::IS_LANE } {
                    __step.store_stepped(#witness.leaves_mut(#slice), #first, #stride, #witness.leaf::<__B, __N>(#value), #lanes)
                } else {
                    __vdsl::Indices::new(#each, #lanes).scatter_whole(#witness, #slice, #value, #lanes)
                };),
                (None, _) => quote!(__step.store_stepped(#slice, #first, #stride, #value, #lanes);),
            },
            (Reach::One(_) | Reach::Repeated(..), _) => unsupported(),
            (Reach::Packed(position, _), _) => match (self.as_mask(active, id), whole) {
                (mask, Some(whole)) => quote!(__step.compress_whole(#whole #value, #slice, #position, #mask);),
                (mask, None) => quote!(#value.compress_at(#slice, #position, #mask);),
            },
        }
    }

    fn effect(&self, effect: &Effect, active: Id) -> TokenStream {
        let lanes = name(active);
        match effect {
            Effect::Store(address, id) => self.store(address, *id, active),
            Effect::Compress { slice, first, turns } => {
                let (slice, first, ty) =
                    (self.source(Source::Slice(*slice), true), name(*first), self.ty(self.p.ty(turns[0].0)));
                let (values, masks) = (turns.iter().map(|turn| name(turn.0)), turns.iter().map(|turn| name(turn.1)));
                quote!(__step.compress_several(#slice, #first, [#(#values),*], [#(#masks.mask::<#ty>()),*]);)
            }
            Effect::Update {
                address: Address { source, index: Index::Repeated(first, divisor), .. },
                op,
                operand,
                ..
            } => {
                let (slice, first, bits, operator) =
                    (self.source(*source, true), name(*first), name(*operand), binary_names(*op).1);
                let not = (*op == Binary::And).then(|| quote!(!));
                quote!(__step.update_bits::<_, #divisor>(#slice, #first, #lanes.and(#bits), |word, bits| word #operator #not bits);)
            }
            Effect::Update { address, op, swapped, ty, operand, undoable } => {
                let (slice, operand, op, ty) =
                    (self.source(address.source, true), name(*operand), binary_names(*op).0, self.ty(*ty));
                let operand = if *undoable { quote!(__step.undoable(#operand)) } else { quote!(#operand) };
                let Reach::Indices(indices) = self.reach(address, &lanes, true) else { return unsupported() };
                let operands = if *swapped { quote!(operand, old) } else { quote!(old, operand) };
                let combine = quote!(|old: #ty, operand| __vdsl::uniform::#op(#operands));
                match self.part(address, &lanes) {
                    Some((part, inner)) => {
                        quote!(#indices.update_part(#slice, &*#part, #inner, #operand, #lanes, #combine);)
                    }
                    None => quote!(#indices.update(#slice, #operand, #lanes, #combine);),
                }
            }
            Effect::Push(number, leaves) if self.p.vecs[*number].1.is_leaf() => {
                let (vec, value, mask, ty) =
                    (hidden("vec", *number), name(leaves[0]), self.as_mask(active, leaves[0]), self.p.ty(leaves[0]));
                let witness = self.witness(ty);
                if self.is_whole(ty) {
                    quote!(__step.push_whole(#witness, #value, #vec, #mask);)
                } else if active == Program::LANES {
                    quote!(__step.push_always(#value, #vec);)
                } else {
                    quote!(#value.push_to(#vec, #mask);)
                }
            }
            Effect::Push(number, leaves) => {
                let (vec, build, (arrays, leaves)) =
                    (hidden("vec", *number), hidden("build", *number), self.each_lane(leaves));
                quote!({ #arrays __step.push_each(#vec, #lanes, |__lane| #build(#(#leaves),*)); })
            }
            Effect::Latest(record, leaves) => {
                let record = hidden("record", *record);
                let values = leaves.iter().map(|&leaf| match (name(leaf), self.p.counter_start(leaf).map(name)) {
                    (_, Some(start)) => quote!(__step.counter_in(__lane, #start)),
                    _ if self.p.varies(leaf) => self.picked(leaf),
                    (shared, _) => quote!(#shared),
                });
                let lane =
                    if self.p.varies(active) { quote!(__step.last(#lanes)) } else { quote!(#lanes.checked_sub(1)) };
                quote!(if let ::core::option::Option::Some(__lane) = #lane {
                    #record.stamp = __step.iteration() + __lane + 1;
                    #record.value = (#(#values,)*);
                })
            }
            Effect::Remember(k, value) => {
                let (recent, kept) = (hidden("recent", *k), name(*value));
                let kept =
                    if self.is_whole(self.p.ty(*value)) { quote!(#kept) } else { quote!(__vdsl::Kept::new(#kept)) };
                quote!(#recent = ::core::option::Option::Some(#kept);)
            }
            Effect::SetState(state, value) => {
                let (state, shared, picked) = (hidden("state", *state), name(*value), self.picked(*value));
                match self.p.varies(*value) {
                    true => {
                        quote!(if let ::core::option::Option::Some(__lane) = __step.last(#lanes) { **#state = #picked; })
                    }
                    false => quote!(**#state = #shared;),
                }
            }
        }
    }
}
