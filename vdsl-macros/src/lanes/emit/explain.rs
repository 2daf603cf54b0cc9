//! The function through which a vector form tells the runtime's `Explainer` what its step has.

use super::arguments::constants;
use super::{Emitter, hidden};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use crate::syntax::respan;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

/// The runtime's `Source`. Code that the macro made up stands for what it is located at.
fn source(code: &TokenStream) -> TokenStream {
    let span = first_written(code.clone()).unwrap_or_else(Span::call_site);
    let text =
        Some(code.to_string().replace(" [", "[")).filter(|text| !text.contains("__")).or_else(|| span.source_text());
    let (line, text) =
        (span.unwrap().line(), text.filter(|text| text.len() <= 60 && !text.starts_with('#')).unwrap_or_default());
    quote!((#line, #text))
}

/// The first token that is not located at the attribute.
fn first_written(code: TokenStream) -> Option<Span> {
    let position = |span: Span| (span.unwrap().line(), span.unwrap().column());
    code.into_iter().find_map(|token| match token {
        _ if position(token.span()) != position(Span::call_site()) => Some(token.span()),
        TokenTree::Group(group) => first_written(group.stream()),
        _ => None,
    })
}

fn note(code: &TokenStream, how: &str, advice: &str) -> TokenStream {
    let source = source(code);
    quote!(__explainer.note(#source, #how, #advice);)
}

fn stride(growth: Affine) -> TokenStream {
    let [own, factors, shared] = constants(growth);
    quote!(__vdsl::stride_of(__strides, #own, #factors, #shared))
}

impl Emitter<'_> {
    pub(super) fn explanation(&self, is_wanted: bool) -> TokenStream {
        if !is_wanted {
            let hides = self.is_elemental() && !self.p.slices.is_empty();
            return if hides {
                quote!(
                    const HIDES_ACCESSES: bool = true;
                )
            } else {
                quote!()
            };
        }
        let (accesses, notes) = (self.explained(&self.p.block), self.p.notes.iter());
        let notes = notes.map(|(code, how)| note(code, how, ""));
        quote! {
            fn explain<__B: __vdsl::Backend>(__explainer: &mut __vdsl::Explainer<__B>, __strides: [Option<i64>; 8]) {
                #accesses #(#notes)*
            }
        }
    }

    fn explained(&self, statements: &[Stmt]) -> TokenStream {
        let each = statements.iter().map(|statement| match statement {
            Stmt::Let(id) => match &self.p[*id].op {
                Op::Load(address) => self.explained_load(address, self.p.ty(*id)),
                Op::Bits(address) => note(&address.code, "bitmap, loaded as a mask", ""),
                Op::Call(callee, nests) => self.explained_call(*id, *callee, nests),
                _ => quote!(),
            },
            Stmt::Effect(Effect::Store(address, value), _) => self.explained_access(address, self.p.ty(*value), true),
            Stmt::If(condition, then, otherwise) => {
                let (then, otherwise) = (self.explained(then), self.explained(otherwise));
                match self.p[*condition].op {
                    Op::HasStride(growth, wanted) => {
                        let stride = stride(growth);
                        quote!(if #stride == Some(#wanted) { #then } else { #otherwise })
                    }
                    // Only an index that wraps takes the other way.
                    Op::StaysExact(_) => then,
                    _ => quote!(#then #otherwise),
                }
            }
            Stmt::Loop(body) => self.explained(body),
            _ => quote!(),
        });
        each.collect()
    }

    fn explained_call(&self, id: Id, number: usize, nests: &[Option<Nest>]) -> TokenStream {
        let (callee, mut leaves) = (&self.p.callees[number], self.p[id].args[1..].iter());
        let mut strides = vec![quote!(None); 8];
        for (known, nest) in strides.iter_mut().zip(nests) {
            let own: Vec<_> = (&mut leaves).take(nest.as_ref().map_or(0, Nest::leaves)).collect();
            if let (Some(Nest::Leaf), [only]) = (nest, &own[..])
                && let Op::Line(growth) = self.p[**only].op
            {
                *known = stride(growth);
            }
        }
        let name = callee.target.name().parse().unwrap_or_default();
        let (source, form, is_repeated) =
            (source(&respan(name, self.p.spans[callee.site.0])), hidden("F", number), self.is_repeated(number));
        quote!(__explainer.call::<#form>(#source, #is_repeated, [#(#strides),*]);)
    }

    fn explained_load(&self, address: &Address, ty: Ty) -> TokenStream {
        let general = self.explained_access(address, ty, false);
        let is_tiled = match address.route {
            Route::Tile { tile, .. } => self.is_tiled(tile, address, Some(quote!(__lanes))),
            Route::Fields(_) => self.may_tile_fields(address, ty),
            _ => return general,
        };
        let at = source(&address.code);
        quote!(if !__explainer.tiled(#at, |__lanes| #is_tiled) { #general })
    }

    fn explained_access(&self, address: &Address, ty: Ty, is_store: bool) -> TokenStream {
        let (code, value, is_part) = (&address.code, self.ty(ty), address.part.is_some());
        let (at, verb) = (source(code), if is_store { "scatter" } else { "gather" });
        let stride = match &address.index {
            Index::Uniform(_) => return note(code, "one load for all lanes", ""),
            Index::Repeated(..) => return note(code, "contiguous load, with each element repeated", ""),
            Index::Packed(..) => return note(code, if is_store { "compress" } else { "expand" }, ""),
            Index::Stepped(..) => {
                let advice = "put `lanes` on the loop whose index moves by one";
                return note(code, &format!("{verb} with a run-time stride, one lane at a time"), advice);
            }
            Index::Each(_) if is_part => return note(code, &format!("{verb}, one lane at a time"), ""),
            Index::Each(_) if is_store => return quote!(__explainer.scatter::<#value>(#at);),
            Index::Each(_) => {
                let extent = self.extent(address.source);
                let how = match self.p.spread_of(address) {
                    Some(Spread::Consecutive) => quote!(consecutive),
                    Some(Spread::Scaled(_) | Spread::Gradual) => quote!(nearby),
                    _ => quote!(gather),
                };
                return quote!(__explainer.#how::<#value, #extent>(#at););
            }
            Index::Window(window, _) => self.p.windows[*window].stride,
            Index::Strided(_, stride, _) => *stride,
        };
        let stride = match stride {
            Stride::Literal(stride) => quote!(#stride),
            Stride::Backwards if !is_part && !self.is_whole(ty) => return note(code, "contiguous, and reversed", ""),
            Stride::Backwards => {
                return note(code, "backwards, one lane at a time unless the elements are numbers", "");
            }
            Stride::Named(number) => hidden("S", number).into_token_stream(),
        };
        let element = self.element_type(match (address.source, &address.part) {
            (_, Some((part, _))) => self.p.parts[*part].owner,
            (Source::Slice(slice), _) => Owner::Slice(slice),
            (Source::Row(row), _) => match &self.p[row].op {
                Op::Row(Address { part: Some((part, _)), .. }) => Owner::Part(*part),
                _ => return quote!(),
            },
        });
        quote!(__explainer.strided::<#element, #value>(#at, #is_store, #stride, #is_part);)
    }
}
