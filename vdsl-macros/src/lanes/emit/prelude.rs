//! The code around the vector form, in the user's scope: it reads and borrows what the steps need, and stores what
//! they found. None of it panics, because the plain loop might never have touched these places.

use super::{Captures, Emitter, fold_type, hidden, name};
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::*;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// Follows a path with checked indexing. Gives the statements that do, and the place that they end at.
fn walk(
    root: TokenStream,
    path: &[Projection],
    index: &mut dyn FnMut(Id) -> TokenStream,
    mutable: bool,
    missing: &TokenStream,
    span: Span,
) -> (TokenStream, TokenStream) {
    let (mut statements, mut place, element) = (TokenStream::new(), root, hidden("element", 0));
    for step in path {
        place = match step {
            Projection::Field(member) => quote_spanned!(span=> #place.#member),
            Projection::Deref => {
                statements.extend(quote_spanned!(span=> __vdsl::pointer(&#place);));
                quote!((*#place))
            }
            Projection::Index(id) => {
                let (index, slice) = (index(*id), items(&place, mutable, span));
                let get = if mutable { quote!(element_mut) } else { quote!(element) };
                statements.extend(quote! {
                    let ::core::option::Option::Some(#element) = __vdsl::#get(#slice, #index) else { #missing };
                });
                quote!((*#element))
            }
        };
    }
    (statements, place)
}

fn items(place: &TokenStream, mutable: bool, span: Span) -> TokenStream {
    let shared = quote_spanned!(span=> __vdsl::items(&#place));
    // Indexing reborrows whatever holds the slice, which a function cannot; `items` keeps out a user's `IndexMut`.
    if mutable { quote!({ let _ = #shared; &mut #place[..] }) } else { shared }
}

/// Spelt so that clippy does not ask the user for a `?`.
fn return_none() -> TokenStream {
    quote!(return ::core::option::Option::default())
}

/// A place that has no index.
pub fn place_tokens(place: &Place) -> TokenStream {
    walk(place.root.tokens.clone(), &place.path, &mut |_| quote!(), false, &quote!(), place.span()).1
}

/// `with(place)`, or its type's default if an index is out of bounds.
pub fn with_place(place: &Place, mutable: bool, with: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
    let label = syn::Lifetime::new("'__place", Span::mixed_site());
    let missing = quote!(break #label ::core::default::Default::default());
    let (statements, tokens) = walk(
        place.root.tokens.clone(),
        &place.path,
        &mut |id| name(id).into_token_stream(),
        mutable,
        &missing,
        place.span(),
    );
    let result = with(tokens);
    if statements.is_empty() { result } else { quote!(#label: { #statements #result }) }
}

impl Emitter<'_> {
    pub(super) fn input(&self, input: &Input) -> TokenStream {
        match input {
            Input::Value(place) => {
                with_place(place, false, |tokens| quote_spanned!(place.span()=> __vdsl::plain::value(&#tokens).0))
            }
            Input::Missing(place) => {
                let present = with_place(place, false, |_| quote!(true));
                quote!(__vdsl::uniform::not::<bool>(#present))
            }
            Input::Length(place) => with_place(place, false, |tokens| {
                let slice = items(&tokens, false, place.span());
                quote!(__vdsl::length(#slice))
            }),
            Input::Around(before, place, after) => with_place(place, false, |tokens| quote!((#before #tokens #after))),
            Input::Code(code) => code.clone(),
        }
    }

    pub fn witnesses(&self) -> TokenStream {
        let names = self.p.types.inferred().map(|(ty, _)| self.witness(ty));
        quote!(#(let #names = __vdsl::Type::NEW;)*)
    }

    /// Computes the invariant values. `roots` are needed besides those that the steps use.
    pub fn invariants(&self, roots: &[Id]) -> TokenStream {
        let p = self.p;
        let places = (p.slices.iter().map(|slice| &slice.place))
            .chain(p.reductions.iter().map(|reduction| &reduction.place))
            .chain(p.records.iter().map(|record| &record.place));
        let mut needed = self.live.nodes.clone();
        places.flat_map(Place::indices).chain(roots.iter().copied()).for_each(|id| needed[id.0] = true);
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
            let store = with_place(place, true, |place| quote!(#place = #state));
            code.extend(quote!(let () = #store;));
        }
        for (k, (record, &group)) in self.p.records.iter().zip(groups).enumerate() {
            let (found, applied, value) = (hidden("record", k), hidden("applied", group), &record.value.tokens);
            let (leaves, store) = (
                (0..record.value.leaves.len()).map(leaf_name),
                with_place(&record.place, true, |place| quote!(#place = #value)),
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
        totals.collect()
    }

    /// `call` takes a total and a `&mut` of its variable.
    pub fn for_each_total(&self, call: impl Fn(Ident, TokenStream) -> TokenStream) -> TokenStream {
        let calls = self.p.reductions.iter().enumerate().map(|(k, Reduction { place, .. })| {
            with_place(place, true, |tokens| call(hidden("total", k), quote_spanned!(place.span()=> &mut #tokens)))
        });
        quote!(#(let () = #calls;)*)
    }

    /// The statements that borrow what the steps need, and the list of it all.
    pub(super) fn captures(&self) -> (TokenStream, Captures) {
        let (p, mut captures, mut code) = (self.p, Captures::default(), TokenStream::new());
        for (ty, _) in p.types.inferred() {
            let parameter = self.ty(ty);
            captures.generics.push(quote!(#parameter: __vdsl::Lane));
            captures.add(hidden("t", ty.0), self.witness(ty), quote!(__vdsl::Type<#parameter>));
        }
        for &id in p.prelude.iter().filter(|&&id| self.live.nodes[id.0] && !self.is_literal(id)) {
            captures.add(name(id), name(id), self.ty(p.ty(id)).into_token_stream());
        }
        for (k, constant) in p.named_strides.iter().enumerate() {
            let parameter = hidden("S", k);
            captures.generics.push(quote!(const #parameter: usize));
            captures.add(
                hidden("stride", k),
                quote!(__vdsl::Stride::<{ #constant }>),
                quote!(__vdsl::Stride<#parameter>),
            );
        }
        for (k, callee) in p.callees.iter().enumerate() {
            let parameter = hidden("F", k);
            captures.generics.push(quote!(#parameter: __vdsl::Elemental));
            captures.add(hidden("callee", k), self.prepare(callee), parameter.into_token_stream());
        }
        code.extend(p.slices.iter().enumerate().map(|(k, slice)| self.capture_slice(k, slice, &mut captures)));
        code.extend(p.parts.iter().enumerate().map(|(k, part)| self.capture_part(k, part, &mut captures)));
        self.capture_results(&mut captures);
        (code, captures)
    }

    fn capture_slice(&self, k: usize, slice: &Slice, captures: &mut Captures) -> TokenStream {
        let (variable, element, span) = (hidden("slice", k), hidden("E", k), slice.place.span());
        if slice.table {
            let (parameter, extent) = (
                hidden("X", k),
                with_place(&slice.place, false, |place| quote_spanned!(span=> __vdsl::extent(&#place))),
            );
            captures.generics.push(quote!(#parameter: __vdsl::Extent));
            captures.add(hidden("extent", k), extent, quote!(__vdsl::Type<#parameter>));
        }
        let mut value = with_place(&slice.place, slice.written, |place| items(&place, slice.written, span));
        let mut anchor = quote!();
        if let Some(ty) = slice.lanes {
            let (check, checked) = (
                Ident::new(if slice.written { "lane_slice_mut" } else { "lane_slice" }, span),
                Ident::new("__elements", span),
            );
            value = quote!({ let #checked = #value; __vdsl::#check(#checked) });
            let witness = self.witness(ty);
            anchor.extend(
                (self.p.types.anchor(ty) == Anchor::Slice(k))
                    .then(|| quote!(#witness.is_element(__vdsl::Type::of_elements(#variable));)),
            );
        }
        captures.generics.push(if slice.lanes.is_some() { quote!(#element: __vdsl::Lane) } else { quote!(#element) });
        captures.add(
            variable.clone(),
            &variable,
            if slice.written { quote!(&mut [#element]) } else { quote!(&[#element]) },
        );
        quote!(let #variable = #value; #anchor)
    }

    fn capture_part(&self, k: usize, part: &Part, captures: &mut Captures) -> TokenStream {
        let (variable, held, get, get_mut) = (hidden("part", k), hidden("P", k), hidden("Get", k), hidden("GetMut", k));
        let (element, element_type) = match part.owner {
            Owner::Slice(slice) => (hidden("E", slice), {
                let slice = hidden("slice", slice);
                quote!(__vdsl::Type::of_elements(#slice))
            }),
            Owner::Part(rows) => (hidden("P", rows), {
                let rows = hidden("part", rows);
                quote!(#rows.item_type())
            }),
        };
        let closure = |mutable: bool| {
            let (whole, inner, span, mut count) = (hidden("whole", 0), hidden("inner", 0), part.span, 0usize..);
            let index = &mut |_| {
                let position = count.next();
                quote!(#inner[#position])
            };
            let (statements, place) = walk(quote!((*#whole)), &part.path, index, mutable, &return_none(), span);
            let reference = match part.holds {
                Holds::Lane(_) if mutable => quote_spanned!(span=> __vdsl::lane_mut(&mut #place)),
                Holds::Lane(_) => quote_spanned!(span=> __vdsl::lane(&#place)),
                Holds::Row(Some(_)) => quote_spanned!(span=> __vdsl::lane_slice(__vdsl::items(&#place))),
                Holds::Row(None) => items(&place, false, span),
                Holds::Other => quote!(&#place),
            };
            quote!(#[inline(always)] |#whole, #inner| { #statements ::core::option::Option::Some(#reference) })
        };
        let (target, bound, ty) = match part.holds {
            Holds::Lane(ty) => (quote!(#held), quote!(: __vdsl::Lane), Some((ty, quote!(part_type)))),
            Holds::Row(Some(ty)) => (quote!([#held]), quote!(: __vdsl::Lane), Some((ty, quote!(item_type)))),
            Holds::Row(None) => (quote!([#held]), quote!(), None),
            Holds::Other => (quote!(#held), quote!(: ?::core::marker::Sized), None),
        };
        let (shared, exclusive) = (closure(false), part.written.then(|| closure(true)).into_iter());
        captures.generics.push(quote!(#held #bound));
        captures
            .generics
            .push(quote!(#get: for<'e> ::core::ops::Fn(&'e #element, &[usize]) -> ::core::option::Option<&'e #target>));
        captures.generics.push(match part.written {
            true => quote! {
                #get_mut: for<'e> ::core::ops::Fn(&'e mut #element, &[usize]) -> ::core::option::Option<&'e mut #target>
            },
            false => quote!(#get_mut),
        });
        captures.add(variable.clone(), &variable, quote!(__vdsl::Part<#element, #target, #get, #get_mut>));
        let anchor = ty.filter(|(ty, _)| self.p.types.anchor(*ty) == Anchor::Part(k)).map(|(ty, method)| {
            let witness = self.witness(ty);
            quote!(#witness.is_element(#variable.#method());)
        });
        quote!(let #variable = __vdsl::Part::new(#element_type, #shared) #(.writable(#exclusive))*; #anchor)
    }

    fn capture_results(&self, captures: &mut Captures) {
        for (k, reduction) in self.p.reductions.iter().enumerate() {
            let (total, fold, parameter) = (hidden("total", k), fold_type(reduction.fold), hidden("R", k));
            captures.generics.push(quote!(#parameter: __vdsl::Lane));
            captures.add(total.clone(), quote!(&mut #total), quote!(&mut __vdsl::Total<#fold, #parameter>));
        }
        for (k, (_, initial)) in self.p.states.iter().enumerate() {
            let (state, ty) = (hidden("state", k), self.ty(self.p.ty(*initial)));
            captures.add(state.clone(), quote!(&mut #state), quote!(&mut #ty));
        }
        for (k, record) in self.p.records.iter().enumerate() {
            let (variable, types) = (hidden("record", k), record.value.leaves.iter().map(|&ty| self.ty(ty)));
            captures.add(variable.clone(), quote!(&mut #variable), quote!(&mut __vdsl::Latest<(#(#types,)*)>));
        }
        for (k, (place, built)) in self.p.vecs.iter().enumerate() {
            let (element, tokens) = (hidden("V", k), place_tokens(place));
            let check = quote_spanned!(place.span()=> __vdsl::pushable(&#tokens));
            captures.generics.push(if built.is_none() { quote!(#element: __vdsl::Lane) } else { quote!(#element) });
            let vec = quote!({ use __vdsl::Reborrow as _; #check; #tokens.__vdsl_reborrow() });
            captures.add(hidden("vec", k), vec, quote!(&mut __vdsl::Vec<#element>));
            if let Some(Built { tokens, leaves }) = built {
                let (parameter, names, types) =
                    (hidden("Build", k), (0..leaves.len()).map(leaf_name), leaves.iter().map(|&ty| self.ty(ty)));
                captures.generics.push(quote!(#parameter: ::core::ops::Fn(#(#types),*) -> #element));
                captures.add(hidden("build", k), quote!(|#(#names),*| #tokens), parameter.into_token_stream());
            }
        }
    }

    /// The vector form of an elemental function. Its name as a type is the function's own if it is elemental, and
    /// else the outer import, whose `prepare` carries the error.
    fn prepare(&self, callee: &Callee) -> TokenStream {
        let arguments = callee.arguments.iter().map(|argument| match argument {
            Prepared::Given(tokens) => tokens.clone(),
            Prepared::Sample(Built { tokens, leaves }) => {
                let (names, zeros) = ((0..leaves.len()).map(leaf_name), leaves.iter().map(|&ty| self.witness(ty)));
                quote!({ #(let #names = #zeros.zero();)* #tokens })
            }
        });
        let mut path = callee.path.clone();
        let (generics, span) =
            path.segments.iter_mut().last().map_or((syn::PathArguments::None, Span::call_site()), |last| {
                (std::mem::take(&mut last.arguments), last.ident.span())
            });
        let arguments = quote_spanned!(span=> (#(#arguments,)*));
        quote!({
            use __vdsl::NotElemental as __Callee;
            {
                use #path as __Callee;
                __Callee::prepare #generics(#arguments)
            }
        })
    }
}
