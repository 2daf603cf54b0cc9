//! The code around the vector form, in the user's scope: it reads and borrows what the steps need, and stores what
//! they found. None of it panics, because the plain loop might never have touched these places.

use super::place::{items, leaf_tokens, unchecked_place, with_place};
use super::{Emitter, fold_type, hidden, name};
use crate::collections::Collect;
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

/// A place of the same type, for code that never runs.
fn typed_like(place: &Place) -> TokenStream {
    unchecked_place(place, &mut |_| quote!(__vdsl::length::<()>(&[])))
}

impl Emitter<'_> {
    pub(super) fn input(&self, input: &Input) -> TokenStream {
        match input {
            Input::Value(place) => match place.path.split_last() {
                Some((&Projection::Leaf(k), whole)) => with_place(&place.prefix(whole.len()), false, &|tokens| {
                    let leaf = leaf_tokens(&tokens, k, false, place.span());
                    quote!(#leaf.copied().unwrap_or_default())
                }),
                _ => {
                    with_place(place, false, &|tokens| quote_spanned!(place.span()=> __vdsl::plain::value(&#tokens).0))
                }
            },
            Input::Missing(place) => {
                let present = with_place(place, false, &|_| quote!(true));
                quote!(__vdsl::uniform::not::<bool>(#present))
            }
            Input::Length(place) => with_place(place, false, &|tokens| {
                let slice = items(&tokens, false, place.span());
                quote!(__vdsl::length(#slice))
            }),
            Input::Around(before, place, after) => with_place(place, false, &|tokens| quote!((#before #tokens #after))),
            Input::Code(code) => code.clone(),
        }
    }

    pub fn witnesses(&self) -> TokenStream {
        let names = self.p.types.inferred().map(|(ty, _)| self.witness(ty));
        let likes = self.p.likes.iter().enumerate().map(|(k, like)| match (hidden("like", k), like) {
            (witness, Like::Expr(_)) => quote!(let #witness = __vdsl::Type::NEW;),
            (witness, &Like::Whole(like, span)) => {
                let (like, argument) = (hidden("like", like), Ident::new("__whole", span));
                quote!(let #witness = { let #argument = #like; __vdsl::whole_type(#argument) };)
            }
            (witness, Like::Place(place)) => {
                let place = typed_like(place);
                quote!(let #witness = __vdsl::Type::given_by(|| __vdsl::Type::of(&#place));)
            }
        });
        quote!(#(let #names = __vdsl::Type::NEW;)* #(#likes)*)
    }

    /// See the runtime's `fields`. The checks borrow each field's whole owner, so they are put where the borrow checker
    /// does not look. A closure around them would still capture it.
    pub fn field_checks(&self) -> TokenStream {
        let checks = self.p.fields.iter().filter_map(|place| {
            let (Projection::Field(member), owner) = place.path.split_last()? else { return None };
            let (owner, boxed) = (typed_like(&place.prefix(owner.len())), hidden("owner", 0));
            // The closure is the macro's own, whose edition captures by field.
            // It is in a tuple so that rustc does not offer to call it.
            let span = proc_macro2::Span::mixed_site().located_at(place.span());
            let mention = quote_spanned!(place.span()=> (*#boxed).#member);
            Some(quote_spanned! {span=>
                __vdsl::fields::owner(&#owner).pointee().pointee()
                    .has_field(|#boxed| (move || { let _ = #mention; },));
            })
        });
        let checks = checks.collect_tokens();
        if checks.is_empty() {
            return checks;
        }
        quote! {
            #[allow(unreachable_code)]
            if false { use __vdsl::fields::AnyOwner as _; ::core::unreachable!(); #checks }
        }
    }

    /// Computes the invariant values. `roots` are needed besides those that the steps use.
    pub fn invariants(&self, roots: &[Id]) -> TokenStream {
        let p = self.p;
        let places = (p.slices.iter().map(|slice| &slice.place))
            .chain(p.reductions.iter().map(|reduction| &reduction.place))
            .chain(p.records.iter().map(|record| &record.place));
        let mut needed = self.live.nodes.clone();
        for place in places {
            place.indices().iter().for_each(|id| needed[id.0] = true);
        }
        for callee in p.callees.iter().filter(|callee| !p.prepares_late(callee)) {
            callee.indices.iter().for_each(|id| needed[id.0] = true);
        }
        roots.iter().for_each(|id| needed[id.0] = true);
        for &id in p.prelude.iter().rev() {
            needed[id.0] |= matches!(p[id].op, Op::Input(_));
            if needed[id.0] {
                p[id].args.iter().for_each(|arg| needed[arg.0] = true);
            }
        }
        let lets = p.prelude.iter().filter(|id| needed[id.0]).map(|&id| self.definition(id));
        let integers = p.integers.iter().map(|&(ty, check, span)| {
            let (witness, check) = (self.witness(ty), Ident::new(check, span));
            let sample = Ident::new("__sample", span);
            quote_spanned!(span=> let #sample = #witness.zero(); __vdsl::plain::#check(#sample);)
        });
        let assertions = &p.assertions;
        quote!(#(#lets)* #(#integers)* #(#assertions)*)
    }

    /// The variables that the steps leave their results in.
    pub fn results(&self) -> TokenStream {
        let states = self.p.states.iter().enumerate().map(|(k, (_, initial))| {
            let (state, initial) = (hidden("state", k), name(*initial));
            quote!(let mut #state = #initial;)
        });
        let records = self.p.records.iter().enumerate().map(|(k, record)| {
            let zeros = record.value.leaves.iter().map(|&ty| self.witness(ty));
            let (record, initial) = (
                hidden("record", k),
                record.initial.map(name).map_or_else(|| quote!(#(#zeros.zero(),)*), |initial| quote!(#initial,)),
            );
            quote!(let mut #record = __vdsl::Latest::new((#initial));)
        });
        quote!(#(#states)* #(#records)*)
    }

    /// Stores the results. `groups` has for each record the first one of the same variable.
    pub fn write_back(&self, groups: &[usize]) -> TokenStream {
        let mut code = TokenStream::new();
        for (k, (place, _)) in self.p.states.iter().enumerate() {
            let state = hidden("state", k);
            let store = with_place(place, true, &|place| quote!(#place = #state));
            code.extend(quote!(let () = #store;));
        }
        for (k, (record, &group)) in self.p.records.iter().zip(groups).enumerate() {
            let (found, applied, value) = (hidden("record", k), hidden("applied", group), &record.value.tokens);
            let (leaves, store) = (
                (0..record.value.leaves.len()).map(leaf_name),
                with_place(&record.place, true, &|place| quote!(#place = #value)),
            );
            code.extend((k == group).then(|| quote!(let mut #applied = 0;)));
            code.extend(
                quote!(if #found.supersedes(&mut #applied) { let (#(#leaves,)*) = #found.value; let () = #store; }),
            );
        }
        code.extend(self.for_each_total(|total, place| quote!(#total.hand_over(#place))));
        code
    }

    pub fn totals(&self) -> TokenStream {
        let totals = self.p.reductions.iter().enumerate().map(|(k, reduction)| {
            let (total, fold) = (hidden("total", k), fold_type(reduction.fold));
            quote!(let mut #total = __vdsl::Total::new(#fold);)
        });
        totals.collect_tokens()
    }

    /// `call` takes a total and a `&mut` of its variable.
    pub fn for_each_total(&self, call: impl Fn(Ident, TokenStream) -> TokenStream) -> TokenStream {
        let calls = self.p.reductions.iter().enumerate().map(|(k, Reduction { place, .. })| {
            with_place(place, true, &|tokens| call(hidden("total", k), quote_spanned!(place.span()=> &mut #tokens)))
        });
        quote!(#(let () = #calls;)*)
    }
}
