//! The code around the vector form, in the user's scope: it reads and borrows what the steps need, and stores what
//! they found. None of it panics or forces anything, because the plain loop might never have touched these places.

use super::place::{Otherwise, borrowed, items, may_be_lazy, of_sequence, walk_place, with_place};
use super::ties::checked;
use super::witnesses::Level;
use super::{Emitter, hidden, name, never_run, reduction_type};
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::*;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    /// A value that may not be a lane comes in an `Option`.
    pub(super) fn input(&self, id: Id, input: &Input) -> TokenStream {
        let (ty, witness) = (self.p.ty(id), self.witness(self.p.ty(id)));
        let value = match input {
            Input::Value(place) if self.is_whole(ty) => {
                let value = with_place(place, false, &|tokens| match (self.level(ty), place.path.last()) {
                    (Level::Numbers, _) => {
                        let value = checked(
                            quote!(__vdsl::numbers),
                            borrowed(&tokens, &place.path, place.span()),
                            place.span(),
                        );
                        quote!(::core::option::Option::Some(#value))
                    }
                    (Level::Unheld, _) => quote!({ let _ = #tokens; ::core::option::Option::None }),
                    // It may not be aligned.
                    (_, Some(Projection::Field(_))) => quote!(::core::option::Option::Some(#tokens)),
                    _ => {
                        let held = self.held(ty);
                        quote!(#held.copy(&#tokens))
                    }
                });
                let tie = never_run(
                    matches!(self.level(ty), Level::Unheld | Level::Moved | Level::Opened)
                        .then(|| {
                            let of_place = super::place::type_of(place);
                            quote!(#witness.is_like(#of_place);)
                        })
                        .unwrap_or_default(),
                );
                return quote!({ #tie #witness.is_some(#value) });
            }
            Input::Given(place, true) if self.is_whole(ty) => {
                let (name, held) = (Ident::new(&place.root.name, Span::mixed_site()), self.held(ty));
                return if self.level(ty) == Level::Unheld { quote!(()) } else { quote!(#held.given(&#name)) };
            }
            Input::Given(place, _) => {
                let name = Ident::new(&place.root.name, Span::mixed_site());
                let span = place.root.written_type.as_ref().map_or(place.span(), syn::spanned::Spanned::span);
                return self.optional_input(id, checked(quote!(__vdsl::given), quote!(&#name), span));
            }
            Input::Bound(place, arm, name) => {
                let value = checked(quote!(__vdsl::numbers), quote!(&#name), name.span());
                let arms = quote!({ #arm => ::core::option::Option::Some(#value), _ => ::core::option::Option::None });
                return self.optional_input(id, with_place(place, false, &|tokens| quote!((match #tokens #arms))));
            }
            Input::Code(code) if self.is_whole(ty) => {
                return quote!(#witness.is_some(::core::option::Option::Some(#code)));
            }
            Input::Value(place) => with_place(place, false, &|tokens| {
                let reference = borrowed(&tokens, &place.path, place.span());
                quote_spanned!(place.span()=> __vdsl::plain::value(#reference).0)
            }),
            Input::Missing(place) => {
                let present = with_place(place, false, &|_| quote!(true));
                quote!(__vdsl::uniform::not::<::core::primitive::bool>(#present))
            }
            Input::Length(place) => with_place(place, false, &|tokens| {
                let slice = items(&tokens, false, place.span());
                quote!(__vdsl::length(#slice))
            }),
            Input::Around(before, place, after) => with_place(place, false, &|tokens| quote!((#before #tokens #after))),
            Input::Code(code) => return quote!(#witness.is(#code)),
        };
        if self.p.types.anchor(ty) == Anchor::Input(id) {
            quote!(#witness.is(#value))
        } else {
            quote!(#witness.adopt(#value))
        }
    }

    fn optional_input(&self, id: Id, value: TokenStream) -> TokenStream {
        let (ty, witness) = (self.p.ty(id), self.witness(self.p.ty(id)));
        match self.p.types.anchor(ty) {
            _ if self.is_whole(ty) => quote!(#witness.is_some(#value)),
            anchor if anchor == Anchor::Input(id) => {
                quote!(::core::option::Option::unwrap_or_default(#witness.is_some(#value)))
            }
            _ => quote!(#witness.adopt(::core::option::Option::unwrap_or_default(#value))),
        }
    }

    /// Computes the invariant values.
    pub fn invariants(&self) -> TokenStream {
        let (p, mut needed) = (self.p, vec![false; self.p.nodes.len()]);
        let places = p.slices.iter().map(|slice| &slice.place).chain(p.written());
        let given =
            p.callees.iter().filter(|callee| !p.prepares_late(callee)).flat_map(|callee| callee.indices.clone());
        places
            .flat_map(Place::indices)
            .chain(given)
            .chain(p.captured.clone())
            .chain(p.count)
            .chain(p.inductions.iter().flat_map(|induction| [induction.first, induction.growth]))
            .for_each(|id| needed[id.0] = true);
        for &id in p.prelude.iter().rev() {
            needed[id.0] |= matches!(p[id].op, Op::Input(_));
            if needed[id.0] {
                p[id].args.iter().for_each(|arg| needed[arg.0] = true);
            }
        }
        p.prelude.iter().filter(|id| needed[id.0]).map(|&id| self.definition(id)).collect()
    }

    /// Whether the steps can run: no value that they take from before the loop is in a `LazyLock` that is not forced.
    pub fn is_ready(&self) -> TokenStream {
        let inputs = self.p.prelude.iter().filter_map(|&id| match &self.p[id].op {
            Op::Input(Input::Missing(_)) => None,
            Op::Input(input) => input.place().map(|place| (place, matches!(input, Input::Length(_)))),
            _ => None,
        });
        let places = inputs.chain(self.p.written().map(|place| (place, false)));
        let places = places
            .filter(|(place, is_length)| *is_length || place.path.contains(&Projection::Deref) || may_be_lazy(place));
        let tests = places.map(|(place, is_length)| {
            let label = syn::Lifetime::new("'__place", Span::mixed_site());
            let (missing, unforced) = (&quote!(break #label true), &quote!(break #label false));
            let (statements, tokens) = walk_place(place, false, Otherwise { missing, unforced });
            let last = if is_length { of_sequence(quote!(&#tokens), "is_forced", place.span()) } else { quote!(true) };
            if statements.is_empty() { last } else { quote!((#label: { #statements #last })) }
        });
        quote!(true #(&& #tests)*)
    }

    fn zero(&self, ty: Ty) -> TokenStream {
        let witness = self.witness(ty);
        if self.is_whole(ty) { quote!(::core::option::Option::None) } else { quote!(#witness.zero()) }
    }

    /// The variables that the steps leave their results in.
    pub fn results(&self) -> TokenStream {
        let states = self.p.states.iter().enumerate().map(|(k, (_, initial))| {
            let (state, initial) = (hidden("state", k), name(*initial));
            quote!(let mut #state = #initial;)
        });
        let records = self.p.records.iter().enumerate().map(|(k, Record { value, initial, .. })| {
            let (record, zeros) = (hidden("record", k), value.leaves.iter().map(|&ty| self.zero(ty)));
            let initial = initial.map(name).map_or_else(|| quote!(#(#zeros,)*), |initial| quote!(#initial,));
            quote!(let mut #record = __vdsl::Latest::new((#initial));)
        });
        quote!(#(#states)* #(#records)*)
    }

    /// Stores the results of the iterations that are `done`.
    pub fn write_back(&self, done: &Ident) -> TokenStream {
        let (mut code, count) = (TokenStream::new(), self.p.count.map(name));
        let states = self.p.states.iter().enumerate().map(|(k, (place, initial))| {
            let state = hidden("state", k);
            (place, if self.is_whole(self.p.ty(*initial)) { quote!(__vdsl::present(#state)) } else { quote!(#state) })
        });
        let inductions = self.p.inductions.iter().map(|flow::Induction { place, first, growth }| {
            let (witness, first, growth) = (self.witness(self.p.ty(*first)), name(*first), name(*growth));
            (place, quote!(__vdsl::uniform::add(#first, __vdsl::uniform::mul(#growth, #witness.cast(#done)))))
        });
        for (place, value) in states.chain(inductions) {
            let store = with_place(place, true, &|place| quote!(#place = #value));
            code.extend(quote!(let () = #store;));
        }
        for (k, Record { place, first, value: built @ Built { tokens, leaves }, .. }) in
            self.p.records.iter().enumerate()
        {
            let (found, applied, names) =
                (hidden("record", k), hidden("applied", *first), (0..leaves.len()).map(leaf_name));
            let options =
                leaves.iter().enumerate().map(|(k, &ty)| match (leaf_name(k), built.is_leaf(), self.is_whole(ty)) {
                    (name, true, true) => quote!(let #name = __vdsl::present(#name);),
                    (name, false, false) => quote!(let #name = ::core::option::Option::Some(#name);),
                    (name, false, true) => {
                        let bare = self.bare(ty);
                        quote!(let #name = #bare.is_some(#name);)
                    }
                    _ => quote!(),
                });
            let store = with_place(place, true, &|place| quote!(#place = #tokens));
            code.extend((k == *first).then(|| quote!(let mut #applied = 0;)));
            code.extend(quote!(if __vdsl::Latest::supersedes(&#found, &mut #applied) {
                let (#(#names,)*) = #found.value;
                #(#options)*
                let () = #store;
            }));
        }
        code.extend(self.for_each_total(
            &|total, place| quote!(#place = __vdsl::Total::hand_over(&mut #total, #place, 0 < #done && #done < #count)),
        ));
        code
    }

    pub fn totals(&self) -> TokenStream {
        let totals = self.p.reductions.iter().enumerate().map(|(k, reduction)| {
            let (total, partials, fold) = (hidden("total", k), hidden("partials", k), reduction_type(reduction));
            quote!(let mut #partials = __vdsl::Partials::NEW; let mut #total = __vdsl::Total::<#fold, _>::new(&mut #partials);)
        });
        totals.collect()
    }

    /// `statement` takes a total and its variable.
    pub fn for_each_total(&self, statement: &dyn Fn(Ident, TokenStream) -> TokenStream) -> TokenStream {
        let statements = self.p.reductions.iter().enumerate();
        let statements = statements.map(|(k, Reduction { place, .. })| {
            with_place(place, true, &|mut tokens| {
                // A field may not be aligned. Reading it again keeps rustc from calling the assignment unused.
                let (variable, mut before) = (hidden("variable", 0), quote!());
                if !place.path.iter().any(|step| matches!(step, Projection::Field(_))) {
                    let reference = quote_spanned!(place.span()=> &mut #tokens);
                    (before, tokens) = (quote!(let #variable = #reference;), quote!(*#variable));
                }
                let statement = statement(hidden("total", k), tokens.clone());
                quote!({ #before #statement; let _ = __vdsl::plain::typed(#tokens); })
            })
        });
        quote!(#(let () = #statements;)*)
    }
}
