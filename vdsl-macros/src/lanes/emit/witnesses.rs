//! The witnesses through which the vector form learns its types, and what it asks of each type.

use super::place::type_of;
use super::{Captures, Emitter, hidden};
use crate::lanes::ir::types::{Anchor, Containment, Ty};
use crate::lanes::ir::*;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// What the vector form does with the values of a type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It has none.
    Unheld,
    /// It only moves them, so they may be of any `Copy` type.
    Moved,
    /// It compares them, passes them or takes them apart: the runtime's `Numbers`.
    Numbers,
    Lane,
}

pub fn levels(p: &Program) -> Vec<Level> {
    let mut levels = vec![Level::Unheld; p.types.count()];
    let mut raise = |ty: Ty, level: Level| {
        // Only a place's type is known soon enough to choose how to hold it.
        let is_of_a_place = matches!(p.types.anchor(ty), Anchor::Input(_) | Anchor::Slice(_) | Anchor::Part(_));
        let known = &mut levels[p.types.root(ty).0];
        *known = (*known).max(if is_of_a_place { level } else { level.max(Level::Numbers) });
    };
    let mut values = p.hoisted.clone();
    walk(&p.block, &mut |statement| values.extend(if let Stmt::Let(id) = statement { Some(*id) } else { None }));
    for id in values {
        let is_moved = matches!(p[id].op, Op::Load(_) | Op::Get(_) | Op::Select | Op::Splat | Op::Build(_));
        let level = if is_moved { Level::Moved } else { Level::Numbers };
        [id].iter().chain(&p[id].args).for_each(|&value| raise(p.ty(value), level));
    }
    p.captured.iter().for_each(|&id| raise(p.ty(id), Level::Moved));
    p.live_slots.iter().for_each(|slot| raise(p.slots[slot.0].ty, Level::Moved));
    p.result.iter().flat_map(|(_, leaves)| leaves).for_each(|&leaf| raise(p.ty(leaf), Level::Numbers));
    for Containment { whole, part, .. } in &p.types.containments {
        [whole, part].into_iter().for_each(|&ty| raise(ty, Level::Numbers));
    }
    (0..levels.len()).map(|ty| if p.types.is_lane(Ty(ty)) { Level::Lane } else { levels[ty] }).collect()
}

impl Emitter<'_> {
    pub(super) fn level(&self, ty: Ty) -> Level {
        self.levels[self.p.types.root(ty).0]
    }

    /// For a type that has to be `Numbers`, a witness that draws no more errors if it is not.
    pub(super) fn checked_witness(&self, ty: Ty) -> TokenStream {
        let is_checked = self.level(ty) == Level::Numbers && self.p.types.anchor(ty) != Anchor::Pending && !self.inside;
        if is_checked { hidden("numbers", self.p.types.root(ty).0).into_token_stream() } else { self.witness(ty) }
    }

    pub fn witnesses(&self) -> TokenStream {
        let names = self.p.types.inferred().map(|(ty, _)| self.witness(ty));
        let measured =
            self.p.measured.iter().enumerate().filter(|(k, (ty, _))| self.p.types.anchor(*ty) == Anchor::Measured(*k));
        let measured = measured.map(|(_, (ty, place))| {
            let (witness, of_place) = (self.witness(*ty), type_of(place));
            quote!(#witness.is_like(#of_place);)
        });
        let parts = self.p.types.containments.iter().map(|&Containment { whole, field, part, span }| {
            let (whole, part, argument) =
                (self.checked_witness(whole), self.witness(part), Ident::new("__whole", span));
            let function = field.map_or(quote!(has_elements), |k| quote!(has_field::<#k, _>));
            quote!({ let #argument = #whole; __vdsl::#function(#argument, #part); })
        });
        let numbers =
            self.p.types.inferred().filter(|&(ty, _)| self.level(ty) == Level::Numbers).map(|(ty, anchor)| {
                let (checked, witness, argument) =
                    (self.checked_witness(ty), self.witness(ty), Ident::new("__whole", self.span_of(anchor)));
                quote!(let #checked = { let #argument = #witness; __vdsl::numbers_type(#argument) };)
            });
        let measured = super::never_run(measured.collect());
        quote!(#(let #names = __vdsl::Type::NEW;)* #measured #(#numbers)* #(#parts)*)
    }

    /// Gives each type that the vector form holds its parameter.
    pub(super) fn capture_types(&self, captures: &mut Captures) {
        for (ty, _) in self.p.types.inferred() {
            let (parameter, witness) = (self.ty(ty), self.witness(ty));
            let (bound, value) = match self.level(ty) {
                Level::Unheld => continue,
                Level::Moved => (quote!(Lanes), quote!(#witness.__vdsl_held())),
                Level::Numbers => (quote!(Numbers), self.checked_witness(ty)),
                Level::Lane => (quote!(Lane), witness),
            };
            let parts = self.p.types.containments.iter().filter(|known| self.p.types.same(known.whole, ty));
            let parts = parts.map(|known| match (known.field, self.ty(known.part)) {
                (Some(k), part) => quote!(Field<#k, Part = #part>),
                (None, part) => quote!(Array<Element = #part>),
            });
            captures.generics.push(quote!(#parameter: __vdsl::#bound #(+ __vdsl::#parts)*));
            captures.add(hidden("t", ty.0), value, quote!(__vdsl::Type<#parameter>));
        }
    }

    pub(super) fn span_of(&self, anchor: Anchor) -> Span {
        match anchor {
            Anchor::Slice(slice) => self.p.slices[slice].place.span(),
            Anchor::Part(part) => self.p.parts[part].span,
            Anchor::Measured(k) => self.p.measured[k].1.span(),
            Anchor::Input(id) => {
                if let Op::Input(Input::Value(place)) = &self.p[id].op {
                    place.span()
                } else {
                    Span::call_site()
                }
            }
            _ => Span::call_site(),
        }
    }
}
