//! The function of the vector form: what a run sets up, its steps, and what it leaves behind.

use super::{Emitter, hidden, name, reduction_type};
use crate::lanes::costs::LONGEST_BLOCK;
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The code for the reductions at each point of a run.
#[derive(Default)]
struct Reductions {
    before: TokenStream,
    begin: TokenStream,
    commit: TokenStream,
    after: TokenStream,
}

impl Emitter<'_> {
    pub(super) fn step_function(&self, captures: &[Ident], generics: &[TokenStream]) -> TokenStream {
        let p = self.p;
        let invariants = p.captured.iter().map(|&id| match name(id) {
            _ if self.p.is_literal(id) => self.definition(id),
            captured if self.is_whole(p.ty(id)) => quote!(let #captured = &*#captured;),
            captured => quote!(let #captured = *#captured;),
        });
        let hoisted = p.hoisted.iter().map(|&id| self.definition(id));
        let slots = p.live_slots.iter().map(|&Slot(k)| {
            let (repr, held) = (p.slots[k], self.ty(p.slots[k].ty));
            let (slot, ty) = (hidden("slot", k), self.type_of(repr));
            let zero = match (repr.rate, repr.mask) {
                (Rate::Varying, Some(_)) => quote!(__vdsl::Mask::splat(__b, false)),
                _ if self.is_whole(repr.ty) => quote!(<#held as __vdsl::Lanes>::zero::<__B, __N>(__b)),
                (Rate::Varying, None) => quote!(__vdsl::Vector::zero(__b)),
                _ => quote!(::core::default::Default::default()),
            };
            match p.loop_masks.contains(&Slot(k)) {
                true => quote!(let #slot: #ty = #zero; let mut #slot = __vdsl::Carried::new(#slot);),
                false => quote!(let mut #slot: #ty = #zero;),
            }
        });
        let mut slots: Vec<TokenStream> = slots.collect();
        slots.push(quote!(let mut __trips = 0u32;));
        let run_ahead = p.runs_ahead.then(|| quote!(__step.run_ahead();));
        let setup = quote!(let __b = __step.backend; #run_ahead #(#invariants)* #(#hoisted)*);
        let (work, effects) =
            p.block.split_at(p.block.iter().take_while(|own| !matches!(own, Stmt::Effect(..))).count());
        let body: TokenStream =
            [self.statements(work, false), self.chunks(), self.statements(effects, false)].into_iter().collect();
        let imports = quote!(
            use __vdsl::{Active as _, Argument as _, Arguments as _, Way as _};
        );
        if let Some((nests, leaves)) = &p.result {
            let parameters =
                generics.iter().filter_map(|own| own.clone().into_iter().find(|word| word.to_string() != "const"));
            let result = self.list(nests.iter().map(Some), &mut leaves.iter().copied());
            return quote! {
                #[inline(always)]
                fn call<__B: __vdsl::Backend, const __N: usize, __Kind: __vdsl::RunKind, __Active: __vdsl::Active<__B, __N>, __Arguments: __vdsl::Arguments>(
                    &self,
                    mut __step: __vdsl::Step<__B, __N, __Kind>,
                    __active: __Active,
                    __arguments: __Arguments,
                ) -> __vdsl::Called<impl __vdsl::Arguments + use<#(#parameters,)* __B, __N, __Kind, __Active, __Arguments>> {
                    #imports
                    let (__step, (#(#captures,)*)) = (&mut __step, &self.0);
                    #setup
                    #(#slots)*
                    #body
                    (::core::option::Option::Some(#result), 0)
                }
            };
        }
        let (opened, anchor) = (self.open_windows(), self.anchor(captures));
        let (Reductions { before, begin, commit, after }, (reach, windows)) = (self.reductions(), self.windows());
        let recents = (0..p.recents.len()).map(|k| hidden("recent", k));
        let rehearsal = self.rehearsal().map(|rehearsal| quote!({ #(#slots)* #opened #rehearsal }));
        quote! {
            #[inline(always)]
            fn reach(&self, __count: usize) -> usize {
                let (#(#captures,)*) = &self.0;
                #reach
                __count
            }

            #anchor

            #[inline(always)]
            fn run<__B: __vdsl::Backend, const __N: usize, __Kind: __vdsl::RunKind>(
                &mut self,
                __step: &mut __vdsl::Step<__B, __N, __Kind>,
            ) {
                #imports
                let (#(#captures,)*) = &mut self.0;
                #setup
                #windows
                #before
                #(let mut #recents = ::core::option::Option::None;)*
                '__steps: while __step.is_due() {
                    #rehearsal
                    #(#slots)*
                    #begin
                    #opened
                    #body
                    #commit
                    __step.advance();
                }
                #after
            }
        }
    }

    /// For a step whose inner loops store: the same without its effects, which gives it up if anything will.
    fn rehearsal(&self) -> Option<TokenStream> {
        let areas = self.p.areas.keys().map(|&slice| hidden("area", slice));
        let tests = areas.clone().zip(self.p.areas.values().map(|&stride| name(stride)));
        let tests = tests.map(|(area, stride)| self.or_stop(quote!(()), quote!(#area.expect_apart(__step, #stride))));
        let body = (!self.p.areas.is_empty()).then(|| self.statements(&self.p.block, true))?;
        Some(quote!(#(let mut #areas = __vdsl::Area::NEW;)* #body #(#tests)*))
    }

    fn contiguous_windows(&self) -> impl Iterator<Item = usize> {
        (0..self.p.windows.len()).filter(|&k| self.usage.windows[k].contiguous)
    }

    /// For the contiguous windows: the statements that shorten `__count` to them, and those that borrow them for a run.
    fn windows(&self) -> (TokenStream, TokenStream) {
        let (mut reach, mut borrow) = (TokenStream::new(), TokenStream::new());
        for k in self.contiguous_windows() {
            let (window, usage) = (&self.p.windows[k], &self.usage.windows[k]);
            let (slice, start, value) = (Source::Slice(window.slice), name(window.start), self.captured(window.start));
            let (shared, slice) = (self.source(slice, false), self.source(slice, self.p.slices[window.slice].written));
            let (variable, preloaded) = (hidden("window", k), hidden("preloaded", k));
            reach.extend(quote!(let __count = __vdsl::reach(#shared, #value, __count);));
            borrow.extend(quote! {
                let ::core::option::Option::Some(mut #variable) = __vdsl::Contiguous::new(__step, #slice, #start) else {
                    return;
                };
            });
            borrow.extend(usage.is_in_place().then(
                || quote!(let ::core::option::Option::Some(#preloaded) = #variable.preload(__step) else { return };),
            ));
        }
        (reach, borrow)
    }

    /// `Body::anchor`, if there is a contiguous window.
    fn anchor(&self, captures: &[Ident]) -> Option<TokenStream> {
        let stored = self.contiguous_windows().find(|&k| self.usage.windows[k].stored);
        let window = &self.p.windows[stored.or(self.contiguous_windows().next())?];
        let (slice, start) = (self.source(Source::Slice(window.slice), false), self.captured(window.start));
        Some(quote! {
            #[inline(always)]
            fn anchor(&self) -> ::core::option::Option<__vdsl::Anchor> {
                let (#(#captures,)*) = &self.0;
                __vdsl::Anchor::new(#slice, #start)
            }
        })
    }

    /// A value from the prelude, where the captures are borrowed.
    fn captured(&self, id: Id) -> TokenStream {
        let reference = name(id);
        if self.p.is_literal(id) { self.uniform(id) } else { quote!(*#reference) }
    }

    fn narrow_type(&self, reduction: usize, sum: &NarrowSum) -> TokenStream {
        match *sum {
            NarrowSum::Count(width) => {
                let width = self.lane_type(width);
                quote!(__vdsl::Count<__B, #width, __N>)
            }
            NarrowSum::Bytes(ty) => {
                let ty = self.ty(ty);
                quote!(__vdsl::ByteSum<__B, #ty, __N>)
            }
            NarrowSum::Running { term, .. } => {
                let (term, total) = (self.ty(term), self.ty(self.p.reductions[reduction].ty));
                quote!(__vdsl::RunningSum<__B, #term, #total, __N>)
            }
            NarrowSum::Pairs(x, y) => {
                let (x, y) = (self.ty(x), self.ty(y));
                quote!(__vdsl::PairSum<__B, #x, #y, __N>)
            }
        }
    }

    fn reductions(&self) -> Reductions {
        let mut code = Reductions::default();
        let mut users = vec![quote!(__vdsl::Unused); self.p.reductions.len()];
        walk(&self.p.block, &mut |statement| {
            if let Stmt::Reduce { reduction, term: Term::Lanes(_) | Term::Fused(..), .. } = statement {
                users[*reduction] = quote!(());
            }
        });
        for (k, (reduction, sum)) in self.p.narrow_sums.iter().enumerate() {
            let (kept, now, total, ty) = (
                hidden("narrow", k),
                hidden("narrow_now", k),
                hidden("total", *reduction),
                self.narrow_type(*reduction, sum),
            );
            code.before.extend(quote!(let mut #kept = <#ty>::new(__step);));
            code.begin.extend(quote!(let mut #now = #kept;));
            code.commit.extend(quote!(#kept = #now;));
            code.after.extend(match *sum {
                NarrowSum::Running { state, is_after, .. } => {
                    let state = hidden("state", state);
                    quote!(#kept.finish(&mut **#state, #total, #is_after);)
                }
                _ => quote!(#kept.finish(#total);),
            });
            let others = &users[*reduction];
            users[*reduction] = quote!((#ty, #others));
        }
        for (k, (reduction, users)) in self.p.reductions.iter().zip(users).enumerate() {
            let (kept, now, total) = (hidden("lanes", k), hidden("lanes_now", k), hidden("total", k));
            let (fold, ty) = (reduction_type(reduction), self.ty(reduction.ty));
            let (partials, own) = (hidden("own_partials", k), hidden("own_total", k));
            code.before.extend(quote! {
                let mut #partials = __vdsl::Partials::NEW;
                let #own = &mut __vdsl::Total::new(&mut #partials);
                let mut #kept = __vdsl::Accumulator::<__B, #fold, #ty, #users, __N>::new(__step, #total, #own);
            });
            code.begin.extend(quote!(let mut #now = #kept.begin(__step, #total, #own);));
            code.commit.extend(quote!(#kept.commit(__step, #total, #own, &#now);));
            code.after.extend(quote!(#kept.finish(__step, #total, #own);));
        }
        code
    }

    /// Binds what is in an `Option`, which is `None` when the step has been given up.
    pub(super) fn or_stop(&self, pattern: TokenStream, value: TokenStream) -> TokenStream {
        let stop = if self.is_elemental() {
            quote!(return (::core::option::Option::None, __step.stopped_lane()))
        } else {
            let retry = if self.usage.undoes { quote!(undo_and_retry) } else { quote!(retry) };
            quote!(if __step.#retry() { continue '__steps } break '__steps)
        };
        quote!(let ::core::option::Option::Some(#pattern) = (#value) else { #stop };)
    }

    fn statements(&self, statements: &[Stmt], rehearses: bool) -> TokenStream {
        let mut code = TokenStream::new();
        for (k, statement) in statements.iter().enumerate() {
            code.extend((k % LONGEST_BLOCK == LONGEST_BLOCK - 1).then(|| quote!(__step.end_block();)));
            code.extend(self.statement(statement, rehearses));
        }
        code
    }

    fn statement(&self, statement: &Stmt, rehearses: bool) -> TokenStream {
        match statement {
            Stmt::Reduce { .. } | Stmt::Effect(..) if rehearses => quote!(),
            Stmt::Touch { .. } if !rehearses => quote!(),
            Stmt::Touch { slice, first, offset, key } => {
                let (area, first) = (hidden("area", *slice), name(*first));
                let keyed = key.map(|(key, is_store)| match name(key) {
                    key if is_store => quote!(#area.store(#key);),
                    key => quote!(#area.load(#key);),
                });
                let offset = offset.map_or(
                    quote!(::core::option::Option::None),
                    |offset| quote!(::core::option::Option::Some(#offset)),
                );
                quote!(#area.touch(#first, #offset); #keyed)
            }
            Stmt::Room { slice, first, masks } => {
                let (slice, first, masks) =
                    (self.source(Source::Slice(*slice), false), name(*first), masks.iter().map(|&mask| name(mask)));
                self.or_stop(quote!(()), quote!(__step.check_room_for(#slice, #first, [#(#masks.mask::<u8>()),*])))
            }
            Stmt::Let(id) => self.definition(*id),
            Stmt::Set(slot, value) => {
                let resized = self.p.slots[slot.0]
                    .mask
                    .is_some_and(|width| self.ty(width).to_string() != self.ty(self.p.width(*value)).to_string());
                let (variable, value, resize) =
                    (hidden("slot", slot.0), name(*value), resized.then(|| quote!(.resize())));
                match self.p.loop_masks.contains(slot) {
                    true => quote!(#variable = __vdsl::Carried::new(#value #resize);),
                    false => quote!(#variable = #value #resize;),
                }
            }
            Stmt::Wait(lanes) => {
                let lanes = name(*lanes);
                self.or_stop(quote!(()), quote!(__step.wait(&mut __trips, #lanes)))
            }
            Stmt::Leave { lanes, when } => {
                let (lanes, when) = (name(*lanes), when.map(name));
                let leave = if self.usage.is_search { quote!(end_search) } else { quote!(leave) };
                let leave = self.or_stop(quote!(()), quote!(__step.#leave(#lanes)));
                if when.is_some() { quote!(if #when { #leave }) } else { leave }
            }
            Stmt::Fill(fill) => self.fill(fill),
            Stmt::Check(address, lanes) => self.check(address, *lanes),
            Stmt::Exact { ty, first, stride, lanes } => {
                let (ty, first, stride, lanes) = (self.ty(*ty), name(*first), *stride as u64, name(*lanes));
                self.or_stop(quote!(()), quote!(__step.expect_exact::<#ty>(#first, #stride as usize, #lanes)))
            }
            Stmt::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (name(*condition), self.statements(then, rehearses), self.statements(otherwise, rehearses));
                quote!(if #condition { #then } else { #otherwise })
            }
            Stmt::Loop(body) => {
                let body = self.statements(body, rehearses);
                quote!(loop { #body })
            }
            Stmt::BreakUnless(condition) => {
                let condition = name(*condition);
                quote!(if !#condition { break; })
            }
            Stmt::Reduce { reduction, term: Term::Bits(first), lanes, .. } => {
                let (now, first, lanes) = (hidden("lanes_now", *reduction), name(*first), name(*lanes));
                quote!(#now.add_bits(__step, #first, #lanes);)
            }
            Stmt::Reduce { reduction, term, lanes, .. } => reduce(hidden("lanes_now", *reduction), term, name(*lanes)),
            Stmt::Effect(effect, lanes) => self.effects(effect, *lanes),
        }
    }
}

fn reduce(wide: Ident, term: &Term, lanes: Ident) -> TokenStream {
    let (narrow, method, operands) = match *term {
        Term::Lanes(a) | Term::Bits(a) => (None, quote!(add), vec![a]),
        Term::Fused(a, b, is_relaxed) => (None, quote!(mul_add::<#is_relaxed>), vec![a, b]),
        Term::Count(sum) => (Some(sum), quote!(count), vec![]),
        Term::Widened(sum, a) | Term::Running(sum, a) => (Some(sum), quote!(add), vec![a]),
        Term::AbsDiff(sum, a, b) => (Some(sum), quote!(add_abs_diff), vec![a, b]),
        Term::Product(sum, a, b) => (Some(sum), quote!(add), vec![a, b]),
    };
    let operands = operands.into_iter().map(name).collect::<Vec<_>>();
    match narrow.map(|sum| hidden("narrow_now", sum)) {
        None => quote!(#wide.#method(#(#operands,)* #lanes);),
        Some(narrow) if matches!(term, Term::Count(_) | Term::Running(..)) => {
            quote!(#narrow = #narrow.#method(#(#operands,)* #lanes);)
        }
        Some(narrow) => quote!(#narrow = #narrow.#method(&mut #wide, #(#operands,)* #lanes);),
    }
}
