//! Loads, bounds checks and effects.

use super::value::binary_names;
use super::{Emitter, hidden, name, unsupported};
use crate::collections::Collect;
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

pub fn source(source: Source, mutable: bool) -> TokenStream {
    match source {
        Source::Slice(slice) => {
            let slice = hidden("slice", slice);
            if mutable { quote!(&mut **#slice) } else { quote!(&**#slice) }
        }
        Source::Row(row) => quote::ToTokens::into_token_stream(name(row)),
    }
}

fn extent(source: Source) -> TokenStream {
    let extent = match source {
        Source::Slice(slice) => hidden("X", slice).into_token_stream(),
        Source::Row(_) => quote!(()),
    };
    quote!(__vdsl::Type::<#extent>::NEW)
}

/// The ways in which an address is reached, with what each needs.
enum Reach {
    One(Ident),
    Contiguous(usize),
    Records(TokenStream, usize),
    Indices(TokenStream),
    Packed(Ident, Ident),
    /// This and the next are only for loads.
    Repeated(Ident, usize),
    Stepped(Ident, Ident),
}

impl Emitter<'_> {
    fn records(&self, window: usize, mutable: bool) -> TokenStream {
        let Window { slice, stride: by, start, .. } = &self.p.windows[window];
        let (slice, by, start) = (source(Source::Slice(*slice), mutable), stride(by), name(*start));
        quote!(__vdsl::Records::at(__step, #slice, #by, #start))
    }

    fn reach(&self, address: &Address, lanes: &Ident, mutable: bool) -> Reach {
        match &address.index {
            Index::Uniform(index) => Reach::One(name(*index)),
            Index::Window(window, _) if self.usage.windows[*window].contiguous => Reach::Contiguous(*window),
            Index::Window(window, offset) => Reach::Records(self.records(*window, mutable), *offset),
            Index::Strided(start, by, offset) => {
                let (slice, by, start) = (source(address.source, false), stride(by), name(*start));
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
    fn part(&self, address: &Address, lanes: &Ident) -> Option<(Ident, TokenStream)> {
        let (part, inner) = address.part.as_ref()?;
        let each = matches!(address.index, Index::Each(_));
        let inner = inner.iter().map(|&id| match (name(id), self.p.varies(id)) {
            (index, true) => quote!(__vdsl::Indices::new(#index, #lanes).to_usizes()),
            (index, false) if each => quote!([#index; __N]),
            (index, false) => quote!(#index),
        });
        Some((hidden("part", *part), if each { quote!([#(#inner),*]) } else { quote!(&[#(#inner),*]) }))
    }

    /// For a leaf of each lane's element: the test of whether the elements are lanes after all, and the leaf's number.
    pub(super) fn leaf(&self, address: &Address) -> Option<(TokenStream, usize)> {
        let (part, _) = address.part.as_ref().filter(|_| !matches!(address.index, Index::Uniform(_)))?;
        let (slice, k) = self.p.parts[*part].as_leaf()?;
        let element = hidden("E", slice);
        Some((quote!(const { <#element as __vdsl::Whole>::IS_LANE }), k))
    }

    /// A reference to what a uniform address names, in an `Option`.
    fn one(&self, address: &Address, index: &Ident, lanes: &Ident) -> TokenStream {
        let slice = source(address.source, false);
        match self.part(address, lanes) {
            Some((part, inner)) => quote!(#part.of(#slice, #index, #inner)),
            None => quote!(__vdsl::element(#slice, #index)),
        }
    }

    pub(super) fn row(&self, id: Id, address: &Address) -> TokenStream {
        let (variable, lanes) = (name(id), name(self.p[id].args[0]));
        let Reach::One(index) = self.reach(address, &lanes, false) else { return unsupported() };
        let row = self.one(address, &index, &lanes);
        self.or_stop(quote!(#variable), quote!(__step.found(#row, #lanes, &[])))
    }

    pub(super) fn load(&self, id: Id, address: &Address) -> TokenStream {
        let (variable, lanes, ty) = (name(id), name(self.p[id].args[0]), self.type_of(self.p[id].repr));
        let slice = source(address.source, false);
        let loaded = match (self.reach(address, &lanes, false), self.part(address, &lanes)) {
            (Reach::One(index), _) => {
                let element = self.one(address, &index, &lanes);
                quote!(__step.load_one(#element, #lanes))
            }
            (Reach::Contiguous(number), _) => {
                let (window, preloaded) = (hidden("window", number), hidden("preloaded", number));
                return match self.usage.windows[number].is_in_place() {
                    true => quote!(let #variable: #ty = #window.load_in_place(__step, &#preloaded);),
                    false => quote!(let #variable: #ty = #window.load(__step);),
                };
            }
            (Reach::Records(records, offset), None) => quote!(#records.load(__step, #offset, #lanes)),
            (Reach::Records(records, offset), Some((part, inner))) => {
                let snapshot = match address.index {
                    Index::Window(window, _) => hidden("snapshot", window).into_token_stream(),
                    _ => quote!(#records.snapshot(__step)),
                };
                quote!(#records.load_part(__step, #offset, #part, #inner, &#snapshot, #lanes))
            }
            (Reach::Indices(indices), None) => {
                let extent = extent(address.source);
                match self.loaded_indices(address).filter(|_| self.p[id].args[0] == Program::LANES && !self.elemental) {
                    Some((window, loaded)) => quote!(#window.gather_by(__step, #loaded, #slice, #extent)),
                    None => quote!(#indices.gather(__step, #slice, #extent, #lanes)),
                }
            }
            (Reach::Indices(indices), Some((part, inner))) => {
                quote!(#indices.gather_part(__step, #slice, #part, #inner, #lanes))
            }
            (Reach::Repeated(first, divisor), _) => {
                quote!(__step.load_repeated::<_, _, #divisor>(#slice, #first, #lanes))
            }
            (Reach::Stepped(first, stride), _) => quote!(__step.load_stepped(#slice, #first, #stride, #lanes)),
            (Reach::Packed(position, lanes), _) => quote!(__step.expand(#slice, #position, #lanes)),
        };
        let loaded = match (self.leaf(address), self.reach(address, &lanes, false)) {
            (Some((is_lane, 1..)), _) => {
                quote!(if #is_lane { ::core::option::Option::Some(__vdsl::Vector::zero(__b)) } else { #loaded })
            }
            (Some((is_lane, _)), Reach::Records(records, offset)) => {
                quote!(if #is_lane { #records.lanes().load(__step, #offset, #lanes) } else { #loaded })
            }
            (Some((is_lane, _)), Reach::Indices(indices)) => {
                let (table, extent) = (quote!(__vdsl::Whole::lanes(#slice)), extent(address.source));
                quote!(if #is_lane { #indices.gather(__step, #table, #extent, #lanes) } else { #loaded })
            }
            _ => loaded,
        };
        let loaded = match address {
            &Address { index: Index::Each(index), part: None, .. } if self.p.follows_counter(index, 0) => {
                let index = name(index);
                quote!(match __step.load_consecutive(#slice, #index) {
                    ::core::option::Option::None => #loaded,
                    __found => __found,
                })
            }
            _ => loaded,
        };
        let checked = self.or_stop(quote!(#variable), loaded);
        quote!(#checked let #variable: #ty = #variable;)
    }

    /// The window that a gather's indices were loaded from as they are, and those indices.
    fn loaded_indices(&self, address: &Address) -> Option<(Ident, Ident)> {
        let Index::Each(indices) = address.index else { return None };
        let Op::Load(source) = &self.p[indices].op else { return None };
        let Reach::Contiguous(window) = self.reach(source, &name(indices), false) else { return None };
        (!self.usage.windows[window].is_in_place()).then(|| (hidden("window", window), name(indices)))
    }

    pub(super) fn bits(&self, address: &Address) -> TokenStream {
        let Index::Repeated(first, divisor) = address.index else { return unsupported() };
        let (slice, first) = (source(address.source, false), name(first));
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

    /// The value of `id`, which a weighted sum of fields may take from the records instead.
    pub(super) fn weighted(&self, id: Id, value: TokenStream) -> TokenStream {
        let is_sum = matches!(self.p[id].op, Op::Binary(Binary::Add | Binary::Sub));
        let Some((window, weights)) = is_sum.then(|| self.p.weighted_sum(id)).flatten() else { return value };
        let records = self.records(window, false);
        quote!(#records.weighted(__step, __vdsl::Weights::<#({ #weights }),*>, #value))
    }

    pub(super) fn check(&self, address: &Address, lanes: Id) -> TokenStream {
        let (lanes, slice) = (name(lanes), source(address.source, false));
        let check = match (self.reach(address, &lanes, false), self.part(address, &lanes)) {
            (Reach::One(index), _) => {
                let element = self.one(address, &index, &lanes);
                quote!(if #element.is_some() { ::core::option::Option::Some(()) } else { __step.leave(#lanes) })
            }
            (Reach::Contiguous(_), _) => return quote!(),
            (Reach::Records(records, offset), None) => quote!(#records.check(__step, #offset, #lanes)),
            (Reach::Records(records, offset), Some((part, inner))) => {
                quote!(#records.check_part(__step, #offset, #part, #inner, #lanes))
            }
            (Reach::Indices(indices), None) => quote!(#indices.check(__step, (#slice).len(), #lanes)),
            (Reach::Indices(indices), Some((part, inner))) => {
                quote!(#indices.check_part(__step, #slice, #part, #inner, #lanes))
            }
            (Reach::Repeated(..) | Reach::Stepped(..), _) => unsupported(),
            (Reach::Packed(position, lanes), _) => quote!(__step.check_room(#slice, #position, #lanes)),
        };
        self.or_stop(quote!(()), check)
    }

    /// The lanes as a mask, which is as wide as `value` if it has to be made.
    fn as_mask(&self, lanes: Id, value: Id) -> TokenStream {
        let (variable, ty) = (name(lanes), self.ty(self.p.ty(value)));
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
        let Effect::Store(address, value) = effect else { return self.effect(effect, active) };
        let Reach::Records(records, _) = self.reach(address, &name(active), true) else {
            return self.effect(effect, active);
        };
        let group: Vec<_> = match address.index {
            Index::Window(window, _) => self.p.stores_to(window).collect_vec(),
            _ => vec![(effect, active)],
        };
        if group.first().is_some_and(|&(first, _)| !std::ptr::eq(first, effect)) {
            return quote!();
        }
        let (stores, witness) =
            (group.iter().map(|&(store, lanes)| self.effect(store, lanes)), self.witness(self.p.ty(*value)));
        quote!(#records.edit(__step, #witness, #[inline(always)] |__records| { #(#stores)* });)
    }

    fn effect(&self, effect: &Effect, active: Id) -> TokenStream {
        let lanes = name(active);
        match effect {
            Effect::Store(address, id) => {
                let (slice, value, ty) = (source(address.source, true), name(*id), self.ty(self.p.ty(*id)));
                match (self.reach(address, &lanes, true), self.part(address, &lanes)) {
                    (Reach::Contiguous(window), _) => {
                        let window = hidden("window", window);
                        quote!(#window.store(__step, #value, #lanes);)
                    }
                    (Reach::Records(_, offset), None) => quote!(__records.store(__step, #offset, #value, #lanes);),
                    (Reach::Records(_, offset), Some((part, inner))) => {
                        let store = quote!(__records.store_part(__step, #offset, #part, #inner, #value, #lanes););
                        let Some((is_lane, k)) = self.leaf(address) else { return store };
                        let whole = (k == 0).then(|| quote!(__records.store_whole(__step, #offset, #value, #lanes);));
                        quote!(if #is_lane { #whole } else { #store })
                    }
                    (Reach::Indices(indices), None) => quote!(#indices.scatter(#slice, #value, #lanes);),
                    (Reach::Indices(indices), Some((part, inner))) => {
                        quote!(#indices.update_part(#slice, #part, #inner, #value, #lanes, |_: #ty, new| new);)
                    }
                    (Reach::One(_) | Reach::Repeated(..) | Reach::Stepped(..), _) => unsupported(),
                    (Reach::Packed(position, _), _) => {
                        let mask = self.as_mask(active, *id);
                        quote!(#value.compress_at(#slice, #position, #mask);)
                    }
                }
            }
            Effect::Update { address, op, ty, operand, undoable } => {
                let (slice, operand, op, ty) =
                    (source(address.source, true), name(*operand), binary_names(*op).0, self.ty(*ty));
                let operand = if *undoable { quote!(__step.undoable(#operand)) } else { quote!(#operand) };
                let Reach::Indices(indices) = self.reach(address, &lanes, true) else { return unsupported() };
                let combine = quote!(|old: #ty, operand| __vdsl::uniform::#op(old, operand));
                match self.part(address, &lanes) {
                    Some((part, inner)) => {
                        quote!(#indices.update_part(#slice, #part, #inner, #operand, #lanes, #combine);)
                    }
                    None => quote!(#indices.update(#slice, #operand, #lanes, #combine);),
                }
            }
            Effect::Push(number, leaves) => {
                let (vec, build, values) =
                    (hidden("vec", *number), hidden("build", *number), leaves.iter().map(|&leaf| name(leaf)));
                if self.p.vecs[*number].1.is_some() {
                    let arrays = (0..leaves.len()).map(leaf_name).collect_vec();
                    return quote!({
                        #(let #arrays = #values.to_array();)*
                        __step.push_each(#vec, #lanes, |__lane| #build(#(#arrays[__lane]),*));
                    });
                }
                let mask = self.as_mask(active, leaves[0]);
                quote!(#(#values)*.push_to(#vec, #mask);)
            }
            Effect::Copy(number, values) => {
                let (slice, build) = (hidden("slice", self.p.copies[*number].0), hidden("copy", *number));
                let (index, leaves) = (name(values[0]), values[1..].iter().map(|&leaf| name(leaf)));
                let arrays = (1..values.len()).map(leaf_name).collect_vec();
                quote!({
                    let (__indices, #(#arrays,)*) = (#index.to_array(), #(#leaves.to_array(),)*);
                    __step.for_each(#lanes, |__lane| #slice[__indices[__lane]] = #build(#(#arrays[__lane]),*));
                })
            }
            Effect::Latest(record, leaves) => {
                let record = hidden("record", *record);
                let values = leaves.iter().map(|&leaf| match (name(leaf), self.p.counter_start(leaf).map(name)) {
                    (_, Some(start)) => quote!(__step.counter_in(__lane, #start)),
                    (vector, _) if self.p.varies(leaf) => quote!(#vector.pick(__lane)),
                    (shared, _) => quote!(#shared),
                });
                let lane =
                    if self.p.varies(active) { quote!(__step.last(#lanes)) } else { quote!(#lanes.checked_sub(1)) };
                quote!(if let ::core::option::Option::Some(__lane) = #lane {
                    #record.stamp = __step.iteration() + __lane + 1;
                    #record.value = (#(#values,)*);
                })
            }
            Effect::SetState(state, value) => {
                let (state, value) = (hidden("state", *state), name(*value));
                quote!(**#state = #value;)
            }
        }
    }
}
