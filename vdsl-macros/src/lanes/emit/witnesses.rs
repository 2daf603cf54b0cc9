//! The witnesses through which the vector form learns its types, and what it does with each type.

use super::{Captures, Emitter, hidden};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::*;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// What the vector form does with the values of a type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It has none.
    Unheld,
    /// It only moves them, so they may be of any `Copy` type, and large ones stay in one piece.
    Moved,
    /// As `Moved`, but they are vectors if they can be.
    Opened,
    /// It compares them, passes them or takes them apart: the runtime's `Numbers`.
    Numbers,
    /// It makes them with `MaybeUninit::new`, and stores them.
    Initialised,
    Lane,
}

/// Whether a type is that of something in memory, and so has no reference around it that the loop ignores.
pub fn is_of_a_place(anchor: Anchor) -> bool {
    matches!(anchor, Anchor::Input(_) | Anchor::Slice(_) | Anchor::Part(_))
}

pub fn levels(p: &Program) -> Vec<Level> {
    let mut levels = vec![Level::Unheld; p.types.count()];
    let mut raise = |ty: Ty, level: Level| {
        let known = &mut levels[p.types.root(ty).0];
        *known = (*known).max(if is_of_a_place(p.types.anchor(ty)) { level } else { level.max(Level::Opened) });
    };
    let mut values = [&p.hoisted[..], &p.prelude].concat();
    walk(&p.block, &mut |statement| values.extend(if let Stmt::Let(id) = statement { Some(*id) } else { None }));
    for id in values {
        let level = match p[id].op {
            Op::Input(_) => continue,
            Op::Load(_) | Op::Get(_) | Op::Select | Op::Splat | Op::OrCopied(_) | Op::Blank(_) => Level::Moved,
            Op::WithField(_) => {
                raise(p.ty(p[id].args[1]), Level::Opened);
                Level::Moved
            }
            _ => Level::Numbers,
        };
        [id].iter().chain(&p[id].args).for_each(|&value| raise(p.ty(value), level));
    }
    p.captured.iter().for_each(|&id| raise(p.ty(id), Level::Moved));
    p.live_slots.iter().for_each(|slot| raise(p.slots[slot.0].ty, Level::Moved));
    p.result.iter().flat_map(|(_, leaves)| leaves).for_each(|&leaf| raise(p.ty(leaf), Level::Numbers));
    p.types.initialised.iter().for_each(|&ty| raise(ty, Level::Initialised));
    (0..levels.len()).map(|ty| if p.types.is_lane(Ty(ty)) { Level::Lane } else { levels[ty] }).collect()
}

impl Emitter<'_> {
    pub(super) fn level(&self, ty: Ty) -> Level {
        self.levels[self.p.types.root(ty).0]
    }

    /// Whether [`Self::held`] is a witness of its own. An input has checked its type when it is read.
    pub(super) fn has_way(&self, ty: Ty) -> bool {
        !matches!(
            (self.level(ty), self.p.types.anchor(ty)),
            (Level::Unheld | Level::Lane, _) | (_, Anchor::Pending) | (Level::Numbers, Anchor::Input(_))
        )
    }

    /// The witness of the way in which a type is held: one of the runtime's `Lanes`.
    pub(super) fn held(&self, ty: Ty) -> TokenStream {
        if self.has_way(ty) && !self.inside {
            hidden("held", self.p.types.root(ty).0).into_token_stream()
        } else {
            self.witness(ty)
        }
    }

    /// The types whose length as arrays is needed.
    pub(super) fn arrays(&self) -> std::collections::BTreeSet<Ty> {
        let lengths = self
            .p
            .prelude
            .iter()
            .filter_map(|&id| if let Op::ArrayLength(ty) = self.p[id].op { Some(ty) } else { None });
        let indexed = self
            .p
            .types
            .containments
            .iter()
            .filter(|own| own.key == types::Key::Element && self.level(own.whole) == Level::Numbers);
        lengths.chain(indexed.map(|own| own.whole)).map(|ty| self.p.types.root(ty)).collect()
    }

    /// Declares the witnesses, which the scalar form and `ties` give their types.
    pub fn witnesses(&self) -> TokenStream {
        let ways = self.p.types.inferred().filter(|&(ty, _)| self.has_way(ty)).map(|(ty, _)| self.held(ty));
        let arrays = self.arrays().into_iter().map(|ty| hidden("array", ty.0).into_token_stream());
        let names = self.p.types.inferred().map(|(ty, _)| self.witness(ty)).chain(ways).chain(arrays);
        quote!(#(let #names = __vdsl::Type::NEW;)*)
    }

    /// Gives each type that the vector form holds its parameter.
    pub(super) fn capture_types(&self, captures: &mut Captures) {
        for (ty, _) in self.p.types.inferred().filter(|&(ty, _)| self.level(ty) != Level::Unheld) {
            let (parameter, bound) = (self.ty(ty), if self.is_whole(ty) { quote!(Lanes) } else { quote!(Lane) });
            captures.generics.push(quote!(#parameter: __vdsl::#bound));
            captures.add(hidden("t", ty.0), self.held(ty), quote!(__vdsl::Type<#parameter>));
        }
    }

    /// Where an error about a type belongs.
    pub(super) fn span_of(&self, ty: Ty) -> Span {
        match self.p.types.anchor(ty) {
            Anchor::Slice(slice) => self.p.slices[slice].place.span(),
            Anchor::Part(part) => self.p.parts[part].span,
            Anchor::Measured(k) => self.p.measured[k].1.span(),
            Anchor::Expr(site) | Anchor::Receiver(site) => self.p.spans[site.0],
            Anchor::Written(k) => syn::spanned::Spanned::span(&self.p.types.written[k]),
            Anchor::Input(id) => match &self.p[id].op {
                Op::Input(Input::Value(place) | Input::Given(place, _) | Input::Bound(place, ..)) => place.span(),
                _ => Span::call_site(),
            },
            _ => {
                let containment = self.p.types.containments.iter().find(|own| self.p.types.same(own.part, ty));
                containment.map_or(Span::call_site(), |own| own.span)
            }
        }
    }
}
