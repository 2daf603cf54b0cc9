//! What the vector form is handed: values, slices, the ways to parts of their elements, and where its results go.

use super::place::{items, unchecked_place, walk, with_place};
use super::{Captures, Emitter, fold_type, hidden, name};
use crate::collections::Collect;
use crate::lanes::ir::place::{Place, Root};
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;

/// Spelt so that clippy does not ask the user for a `?`.
fn return_none() -> TokenStream {
    quote!(return ::core::option::Option::default())
}

impl Emitter<'_> {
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
            code.extend(self.capture_callee(k, callee, &mut captures));
        }
        for (k, slice) in p.slices.iter().enumerate() {
            code.extend(self.capture_extent(k, slice, &mut captures));
        }
        code.extend(self.borrow_slices());
        for (k, slice) in p.slices.iter().enumerate() {
            code.extend(self.capture_slice(k, slice, &mut captures));
        }
        for (k, part) in p.parts.iter().enumerate() {
            code.extend(self.capture_part(k, part, &mut captures));
        }
        self.capture_results(&mut captures);
        (code, captures)
    }

    /// Borrows every slice. Those of a row group are borrowed from the group's elements, which are split first.
    fn borrow_slices(&self) -> TokenStream {
        let borrow = |slice: usize, place: &Place| {
            let written = self.p.slices[slice].written;
            with_place(place, written, &|tokens| items(&tokens, written, place.span()))
        };
        let (mut code, mut alone) = (TokenStream::new(), vec![true; self.p.slices.len()]);
        for RowGroup { owner, rows } in &self.p.row_groups {
            let names = (0..rows.len()).map(|k| hidden("row", k)).collect_vec();
            let indices = rows.iter().map(|slices| name(self.p.slices[slices[0]].place.indices()[0]));
            let elements = with_place(owner, true, &|tokens| items(&tokens, true, owner.span()));
            code.extend(quote!(let [#(#names),*] = __vdsl::apart(#elements, [#(#indices),*]);));
            for (row, slices) in names.iter().zip(rows) {
                let root = Root { tokens: quote!((*#row)), name: String::new(), constant: false, written_type: None };
                let (root, variables) = (Rc::new(root), slices.iter().map(|&slice| hidden("slice", slice)));
                let values = slices.iter().map(|&slice| {
                    let Place { path, tokens, .. } = &self.p.slices[slice].place;
                    let path = path[owner.path.len() + 1..].to_vec();
                    borrow(slice, &Place { root: root.clone(), path, tokens: tokens.clone() })
                });
                let empty = slices.iter().map(|_| quote!(::core::default::Default::default()));
                code.extend(quote! {
                    let (#(#variables,)*) = match #row {
                        ::core::option::Option::Some(#row) => (#(#values,)*),
                        ::core::option::Option::None => (#(#empty,)*),
                    };
                });
                slices.iter().for_each(|&slice| alone[slice] = false);
            }
        }
        for (k, slice) in self.p.slices.iter().enumerate().filter(|(k, _)| alone[*k]) {
            let (variable, value) = (hidden("slice", k), borrow(k, &slice.place));
            code.extend(quote!(let #variable = #value;));
        }
        code
    }

    fn capture_extent(&self, k: usize, slice: &Slice, captures: &mut Captures) -> TokenStream {
        if !slice.table {
            return quote!();
        }
        let (variable, parameter) = (hidden("extent", k), hidden("X", k));
        let extent =
            with_place(&slice.place, false, &|place| quote_spanned!(slice.place.span()=> __vdsl::extent(&#place)));
        captures.generics.push(quote!(#parameter: __vdsl::Extent));
        captures.add(variable.clone(), &variable, quote!(__vdsl::Type<#parameter>));
        quote!(let #variable = #extent;)
    }

    fn capture_slice(&self, k: usize, slice: &Slice, captures: &mut Captures) -> TokenStream {
        let (variable, element, span) = (hidden("slice", k), hidden("E", k), slice.place.span());
        let is_whole = self.p.parts.iter().any(|part| part.as_leaf().is_some_and(|(slice, _)| slice == k));
        let (check, bound) = match slice.lanes {
            Some(_) => (Some("lane_slice"), quote!(: __vdsl::Lane)),
            None if is_whole => (Some("whole_slice"), quote!(: __vdsl::Whole)),
            None => (None, quote!()),
        };
        let checked = check.map(|check| {
            let check = Ident::new(&format!("{check}{}", if slice.written { "_mut" } else { "" }), span);
            let elements = Ident::new("__elements", span);
            quote!(let #variable = { let #elements = #variable; __vdsl::#check(#elements) };)
        });
        let anchor = slice.lanes.filter(|&ty| self.p.types.anchor(ty) == Anchor::Slice(k)).map(|ty| {
            let witness = self.witness(ty);
            quote!(#witness.is_element(__vdsl::Type::of_elements(#variable));)
        });
        captures.generics.push(quote!(#element #bound));
        captures.add(
            variable.clone(),
            &variable,
            if slice.written { quote!(&mut [#element]) } else { quote!(&[#element]) },
        );
        quote!(#checked #anchor)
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
            let (element, tokens) = (hidden("V", k), unchecked_place(place, &mut |_| quote!()));
            captures.generics.push(if built.is_none() { quote!(#element: __vdsl::Lane) } else { quote!(#element) });
            let vec = quote_spanned!(place.span()=> __vdsl::pushable(#tokens.__vdsl_reborrow()));
            captures.add(
                hidden("vec", k),
                quote!({ use __vdsl::Reborrow as _; #vec }),
                quote!(&mut __vdsl::Vec<#element>),
            );
            built.iter().for_each(|built| self.capture_builder(hidden("build", k), built, &element, captures));
        }
        for (k, (slice, built)) in self.p.copies.iter().enumerate() {
            self.capture_builder(hidden("copy", k), built, &hidden("E", *slice), captures);
        }
    }

    /// A closure that makes an `element` of one iteration's lanes.
    fn capture_builder(&self, variable: Ident, built: &Built, element: &Ident, captures: &mut Captures) {
        let (parameter, tokens) = (hidden("Build", captures.names.len()), &built.tokens);
        let (names, types) = ((0..built.leaves.len()).map(leaf_name), built.leaves.iter().map(|&ty| self.ty(ty)));
        captures.generics.push(quote!(#parameter: ::core::ops::Fn(#(#types),*) -> #element));
        captures.add(variable, quote!(|#(#names),*| #tokens), parameter.into_token_stream());
    }
}
