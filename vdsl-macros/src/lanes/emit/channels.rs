//! A second way to make the stores to a window, which leaves its records interleaved. Where the types allow it, LLVM
//! drops the first.

use super::{Emitter, hidden, name};
use crate::lanes::ir::channels::{Kind, Step, channels};
use crate::lanes::ir::*;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

impl Emitter<'_> {
    /// The chunks of every such window, which are made before the step changes any memory.
    pub(super) fn chunks(&self) -> TokenStream {
        let windows = (0..self.p.windows.len()).filter_map(|window| Some((window, channels(self.p, window)?)));
        windows.map(|(window, steps)| self.chunks_of(window, &steps)).collect()
    }

    /// Stores a window's chunks if it has any, and else runs `otherwise`.
    pub(super) fn store_chunks(&self, window: usize, otherwise: TokenStream) -> TokenStream {
        let Some(steps) = channels(self.p, window) else { return otherwise };
        let stored = self.stored(window).into_iter().map(|(address, value)| {
            let held = match &address.part {
                _ if self.is_whole(self.p.ty(value)) => self.ty(self.p.ty(value)),
                Some((part, _)) => hidden("P", *part).into_token_stream(),
                None => self.element_type(Owner::Slice(self.p.windows[window].slice)),
            };
            let channel = self.channel(address);
            quote!(.channel::<#held>(#channel))
        });
        let (suits, records, chunks) =
            (self.suits(window, &steps), self.records(window, true), hidden("chunks", window));
        quote!(if !(const { #suits } && __vdsl::channels::Target::new(#records, #chunks) #(#stored)*.store()) { #otherwise })
    }

    fn stored(&self, window: usize) -> Vec<(&Address, Id)> {
        let stores = self.p.stores_to(window).map(|(store, _)| store);
        stores
            .filter_map(|store| if let Effect::Store(address, value) = store { Some((address, *value)) } else { None })
            .collect()
    }

    /// The arguments that name a channel of a record.
    fn channel(&self, address: &Address) -> TokenStream {
        let offset = if let Index::Window(_, offset) = address.index { offset } else { 0 };
        match self.part(address, &name(Program::LANES)) {
            Some((part, inner)) => quote!(#offset, &*#part, #inner),
            None => quote!(#offset, &__vdsl::Itself, &[]),
        }
    }

    fn record_type(&self, window: usize) -> TokenStream {
        let Window { slice, stride, .. } = self.p.windows[window];
        let (element, stride) = (
            self.element_type(Owner::Slice(slice)),
            match stride {
                Stride::Named(number) => hidden("S", number).into_token_stream(),
                Stride::Literal(stride) => quote!(#stride),
                Stride::Backwards => quote!(1),
            },
        );
        quote!([#element; #stride])
    }

    /// A constant that says whether the types are as the steps take them to be.
    fn suits(&self, window: usize, steps: &[Step]) -> TokenStream {
        let ty = |id: &Id| self.ty(self.p.ty(*id));
        let count = |window: usize, id: &Id| {
            let (record, ty) = (self.record_type(window), ty(id));
            quote!(__vdsl::channels::channels::<#record, #ty>(__N))
        };
        let own = count(window, &self.stored(window)[0].1);
        let mut tests = vec![quote!(__Kind::ALL_LANES && __B::OPAQUE_MOVES && #own != 0)];
        for Step { values, kind } in steps {
            let mut alike = values.clone();
            match kind {
                Kind::Load(source) => {
                    let count = count(*source, &values[0]);
                    tests.push(quote!(#count == #own));
                }
                Kind::Same(step, callees) => {
                    let forms = callees.iter().map(|&callee| hidden("F", callee));
                    tests.extend(forms.map(|form| quote!(<#form as __vdsl::Elemental>::IS_BUILTIN)));
                    alike.push(steps[*step].values[0]);
                }
                _ => {}
            }
            let differ = alike.iter().filter(|id| !self.p.types.same(self.p.ty(**id), self.p.ty(values[0])));
            let (first, others) = (
                ty(&values[0]),
                differ.chain(values.iter().take(self.is_whole(self.p.ty(values[0])) as usize)).map(ty),
            );
            tests.extend(others.map(|other| quote!(__vdsl::channels::is_same_lane::<#first, #other>())));
        }
        quote!(#(#tests)&&*)
    }

    fn chunks_of(&self, window: usize, steps: &[Step]) -> TokenStream {
        let positions = |window: usize, addresses: Vec<&Address>| {
            let (records, each) =
                (self.records(window, false), addresses.into_iter().map(|address| self.channel(address)));
            quote!(let __records = #records; let __positions = [#(__records.position(#each)?),*];)
        };
        let (stored, mut sources, mut code) = (self.stored(window), TokenStream::new(), TokenStream::new());
        for (k, step) in steps.iter().enumerate() {
            let (variable, source, repr) = (hidden("channels", k), hidden("source", k), self.p[step.values[0]].repr);
            let (leaf, value) = (self.lane_type(repr.ty), self.chunk(step, k));
            if let Kind::Load(from) = step.kind {
                let loads = step
                    .values
                    .iter()
                    .filter_map(|&id| if let Op::Load(address) = &self.p[id].op { Some(address) } else { None });
                let positions = positions(from, loads.collect());
                sources
                    .extend(quote!(#positions let #source = __layout.source::<#leaf, _, _>(&__records, __positions)?;));
            }
            let ty = if repr.mask.is_some() { self.type_of(repr) } else { quote!(__vdsl::Vector<__B, #leaf, __N>) };
            code.extend(quote!(let #variable: #ty = #value;));
        }
        let (record, leaf) = (self.record_type(window), self.lane_type(self.p.ty(stored[0].1)));
        let own = positions(window, stored.into_iter().map(|(address, _)| address).collect());
        let (suits, chunks, last) =
            (self.suits(window, steps), hidden("chunks", window), hidden("channels", steps.len() - 1));
        quote! {
            let #chunks = if const { #suits } {
                ::core::convert::identity(#[inline(always)] || {
                    #own
                    let __layout = __vdsl::channels::Layout::<__B, #record, #leaf, __N, _>::new(__b, __positions);
                    #sources
                    Some(__layout.each_chunk(#[inline(always)] |__chunk| { #code #last }))
                })()
            } else {
                None
            };
        }
    }

    /// The value of step `k` in `__chunk`.
    fn chunk(&self, Step { values, kind }: &Step, k: usize) -> TokenStream {
        let (node, of) = (&self.p[values[0]], |step: &usize| hidden("channels", *step));
        let steps = match kind {
            Kind::Load(_) => {
                let source = hidden("source", k);
                return quote!(#source.chunk(__chunk));
            }
            Kind::Splat if values.iter().all(|id| *id == values[0]) => return name(values[0]).into_token_stream(),
            Kind::Splat => {
                let each = values.iter().map(|&id| name(id));
                return quote!(__layout.periodic(__chunk, [#(#each.cast()),*]));
            }
            Kind::Same(step, _) => {
                let (value, convert) = (of(step), if node.repr.mask.is_some() { quote!(resize) } else { quote!(cast) });
                return quote!(#value.#convert());
            }
            Kind::Operation(steps) => steps,
        };
        let operands: Vec<_> = steps.iter().flatten().map(of).collect();
        let source_types = |id: &Id| self.p[*id].args.iter().map(|&arg| self.p.source_type(arg)).collect::<Vec<_>>();
        // These would rely on what only the first channel's operands are known to be.
        match (&node.op, &operands[..]) {
            (Op::Cast, [value]) => quote!(#value.cast()),
            (Op::Binary(Binary::Min), [a, b]) => quote!(#a.min(#b)),
            (Op::Binary(Binary::Max), [a, b]) => quote!(#a.max(#b)),
            (Op::Binary(Binary::Mul), [a, b])
                if values.iter().any(|id| source_types(id) != source_types(&values[0])) =>
            {
                quote!(#a * #b)
            }
            _ => {
                let names = node.args.iter().zip(steps).filter(|(_, step)| step.is_some()).map(|(&arg, _)| name(arg));
                let value = self.vector(node);
                quote!({ #(let #names = #operands;)* #value })
            }
        }
    }
}
