//! Tiles: their room, their filling, and the loads that they serve.

use super::{Emitter, hidden, name, unsupported};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub(super) fn scaled(Scaled { first, stride, shift, plus }: Scaled) -> TokenStream {
    let (first, stride, plus) = (name(first), name(stride), name(plus));
    quote!(__vdsl::Scaled { first: #first, stride: #stride, shift: #shift, plus: #plus })
}

impl Emitter<'_> {
    pub(super) fn tile(&self, id: Id, tiling: Tiling) -> TokenStream {
        let (tile, columns, edge, span) =
            (name(id), hidden("columns", id.0), hidden("edge", id.0), tiling.span.unwrap_or(0));
        quote! {
            let mut #columns = __vdsl::Columns::NEW;
            let mut #edge = __vdsl::Edge::NEW;
            let mut #tile = __vdsl::Tile::<__B, _, __N, #span>::new(__b, &mut #columns, &mut #edge);
        }
    }

    /// The constant stride of an address, if it has one.
    pub(super) fn constant_stride(&self, address: &Address) -> Option<TokenStream> {
        let stride = match address.index {
            Index::Window(window, _) => self.p.windows[window].stride,
            Index::Strided(_, stride, _) => stride,
            _ => return None,
        };
        Some(match stride {
            Stride::Literal(stride) => quote!(#stride),
            Stride::Backwards => quote!(1),
            Stride::Named(number) => hidden("S", number).into_token_stream(),
        })
    }

    /// The constant condition under which a tile serves an address, in steps of so many `lanes` or else perhaps in any.
    pub(super) fn is_tiled(&self, tile: Id, address: &Address, lanes: Option<TokenStream>) -> TokenStream {
        let Op::Tile(Tiling { element, is_joined: false, .. }) = self.p[tile].op else { return quote!(true) };
        let (held, extent) = (self.ty(element), self.extent(address.source));
        let stride = self
            .constant_stride(address)
            .map_or(quote!(::core::option::Option::None), |stride| quote!(::core::option::Option::Some(#stride)));
        match lanes {
            Some(lanes) => quote!(__vdsl::is_tiled::<__B, #held, #extent>(#stride, #lanes)),
            None => quote!(__vdsl::may_tile::<#held, #extent>(#stride)),
        }
    }

    /// The same for a part of each element, which is a `ty`.
    pub(super) fn may_tile_fields(&self, address: &Address, ty: Ty) -> TokenStream {
        let (element, held) = (self.element_type(Owner::Slice(self.p.slice_of(address))), self.ty(ty));
        quote!(__vdsl::may_tile_fields::<#element, #held>())
    }

    /// One expression where the tile serves the address, and another where it does not.
    pub(super) fn if_tiled(
        &self,
        tile: Id,
        address: &Address,
        then: TokenStream,
        otherwise: TokenStream,
    ) -> TokenStream {
        let is_tiled = self.is_tiled(tile, address, Some(quote!(__N)));
        quote!(if const { #is_tiled } { #then } else { #otherwise })
    }

    pub(super) fn fill(&self, fill: &Fill) -> TokenStream {
        let (Fill { address, wraps, .. }, tile, key, lanes) = (fill, name(fill.tile), name(fill.key), name(fill.lanes));
        let Op::Tile(tiling) = self.p[fill.tile].op else {
            let Index::Each(index) = address.index else { return unsupported() };
            let (slice, indices) = (self.source(address.source, false), name(index));
            return quote!(#tile.fill(#slice, __vdsl::Indices::new(#indices, #lanes)););
        };
        let slice = self.lane_slice(address, tiling.element);
        let stepped = |first: TokenStream, stride| quote!(#tile.fill_stepped(#key, #slice, #first, #stride););
        let code = match (&address.index, self.constant_stride(address)) {
            (&Index::Stepped(first, stride), _) => {
                stepped(name(first).into_token_stream(), name(stride).into_token_stream())
            }
            (&Index::Strided(start, _, offset), Some(stride)) => {
                let start = name(start);
                stepped(quote!(#start.wrapping_add(#offset)), stride)
            }
            (&Index::Window(window, offset), Some(stride)) => {
                let records = self.records(window, false);
                stepped(quote!(#records.index_of(#offset)), stride)
            }
            (&Index::Each(index), _) => {
                let indices = name(index);
                let gathered = quote!(#tile.fill::<_, #wraps>(#key, #slice, __vdsl::Indices::new(#indices, #lanes)););
                match self.nearby(address).filter(|_| tiling.span.is_some()) {
                    Some(nearby) => quote!(if !#tile.fill_nearby(#key, #slice, #nearby) { #gathered }),
                    None => gathered,
                }
            }
            _ => unsupported(),
        };
        self.if_tiled(fill.tile, address, quote!(if !#tile.holds(#key) { #code }), quote!())
    }

    /// The runtime's `Nearby` for the indices of a gather, if they may well lie close together.
    pub(super) fn nearby(&self, address: &Address) -> Option<TokenStream> {
        match (self.p.spread_of(address)?, &address.index) {
            (Spread::Scaled(parts), _) => Some(scaled(parts)),
            (Spread::Gradual, &Index::Each(index)) => Some(name(index).into_token_stream()),
            _ => None,
        }
    }

    /// A load, as an `Option`, which takes the `general` way where its tile does not serve it.
    pub(super) fn tiled_load(&self, id: Id, address: &Address, general: TokenStream) -> TokenStream {
        if let (Route::Fields(tile), Some((part, inner))) = (address.route, &address.part) {
            let (tile, part, inner) = (name(tile), hidden("part", *part), inner.iter().map(|&id| name(id)));
            let (get, whole) = self.access_method("get", &Address { part: None, ..address.clone() }, id);
            return quote!(match #tile.#get(__b, #whole &*#part, &[#(#inner),*]) {
                ::core::option::Option::None => #general,
                __found => __found,
            });
        }
        let Route::Tile { tile, key } = address.route else { return general };
        let (variable, key, lanes) = (name(tile), name(key), name(self.p[id].args[0]));
        let loaded = quote!(#variable.load(__step, #key, #lanes));
        let (ty, witness) = (self.p.ty(id), self.witness(self.p.ty(id)));
        let loaded = if self.is_whole(ty) { quote!(#witness.of_leaf::<__B, __N>(#loaded)) } else { loaded };
        self.if_tiled(tile, address, loaded, general)
    }

    /// The cast of a value that is loaded, perhaps through a tile that has not been filled again since.
    pub(super) fn tiled_cast(&self, source: Id, cast: TokenStream) -> TokenStream {
        let load = if matches!(self.p[source].op, Op::AsLane) { self.p[source].args[0] } else { source };
        let Op::Load(address @ Address { route: Route::Tile { tile, key }, .. }) = &self.p[load].op else {
            return cast;
        };
        let (variable, key) = (name(*tile), name(*key));
        self.if_tiled(*tile, address, quote!(#variable.widened(#key)), cast)
    }
}
