//! What the vector form is handed: values, slices, and where its results go.

use super::place::{items, of_sequence, unindexed, with_place};
use super::witnesses::Level;
use super::{Captures, Emitter, hidden, name, reduction_type};
use crate::lanes::ir::place::{Place, Root, RootKind};
use crate::lanes::ir::types::{Anchor, Key};
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;

impl Emitter<'_> {
    /// The statements that borrow what the steps need, and the list of it all.
    pub(super) fn captures(&self) -> (TokenStream, Captures) {
        let (p, mut captures, mut code) = (self.p, Captures::default(), TokenStream::new());
        self.capture_types(&mut captures);
        for &id in p.captured.iter().filter(|&&id| !p.is_literal(id)) {
            captures.add(name(id), name(id), self.type_of(p[id].repr));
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
        // A function's arguments may be read from beside a slice, and an operator needs the types of its elements.
        let (mut receivers, mut later) = (Vec::new(), TokenStream::new());
        code.extend(self.first_ties());
        for (k, callee) in p.callees.iter().enumerate() {
            let (form, checks) = self.capture_callee(k, callee, &mut receivers, &mut captures);
            if callee.target.may_be_builtin() { &mut later } else { &mut code }.extend(form);
            later.extend(checks);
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
        code.extend([self.ties(&receivers), later]);
        for k in self.used_variants() {
            let (ty, path) = &p.types.variants[k];
            let (bare, value) = (self.bare(*ty), hidden("value", 0));
            let tag = quote!(#bare.__vdsl_tag(#[inline(always)] |#value| match #value { #path { .. } if true => true, _ => false }));
            captures.add(hidden("tag", k), tag, quote!(u64));
        }
        self.capture_results(&mut captures);
        (code, captures)
    }

    fn used_variants(&self) -> std::collections::BTreeSet<usize> {
        let mut used = std::collections::BTreeSet::new();
        walk(&self.p.block, &mut |statement| {
            if let Stmt::Let(id) = *statement
                && let Op::Blank(Some(k))
                | Op::IsVariant(k)
                | Op::Field(Key::Variant(k, _))
                | Op::WithField(Key::Variant(k, _)) = self.p[id].op
            {
                used.insert(k);
            }
        });
        used
    }

    /// Borrows every slice. Those of a row group are borrowed from the group's elements, which are split first.
    fn borrow_slices(&self) -> TokenStream {
        let borrow = |slice: usize, place: &Place| {
            let written = self.p.slices[slice].written;
            with_place(place, written, &|tokens| items(&tokens, written, place.span()))
        };
        let (mut code, mut alone) = (TokenStream::new(), vec![true; self.p.slices.len()]);
        for RowGroup { owner, rows } in &self.p.row_groups {
            let names = (0..rows.len()).map(|k| hidden("row", k)).collect::<Vec<_>>();
            let indices = rows.iter().map(|slices| name(self.p.slices[slices[0]].place.indices()[0]));
            let elements = with_place(owner, true, &|tokens| items(&tokens, true, owner.span()));
            code.extend(quote!(let [#(#names),*] = __vdsl::apart(#elements, [#(#indices),*]);));
            for (row, slices) in names.iter().zip(rows) {
                let root =
                    Root { tokens: quote!((*#row)), name: String::new(), kind: RootKind::Variable, written_type: None };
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
            with_place(&slice.place, false, &|place| of_sequence(quote!(&#place), "extent", slice.place.span()));
        captures.generics.push(quote!(#parameter: __vdsl::Extent));
        captures.add(variable.clone(), &variable, quote!(__vdsl::Type<#parameter>));
        quote!(let #variable = #extent;)
    }

    fn capture_slice(&self, k: usize, slice: &Slice, captures: &mut Captures) -> TokenStream {
        let (variable, element, span) = (hidden("slice", k), self.element_type(Owner::Slice(k)), slice.place.span());
        captures.add(
            variable.clone(),
            &variable,
            if slice.written { quote!(&mut [#element]) } else { quote!(&[#element]) },
        );
        let Some(ty) = slice.lanes else {
            captures.generics.push(element);
            return quote!();
        };
        let (witness, elements) = (self.witness(ty), Ident::new("__elements", span));
        let tie = super::never_run(
            quote_spanned!(span=> let _ = __vdsl::Type::is(#witness, __vdsl::Items(&*#variable).__vdsl_any());),
        );
        if self.is_whole(ty) {
            return tie;
        }
        captures.generics.push(quote!(#element: __vdsl::Lane));
        let check = Ident::new(if slice.written { "lane_slice_mut" } else { "lane_slice" }, span);
        let tie = (self.p.types.anchor(ty) == Anchor::Slice(k)).then_some(tie);
        quote!(let #variable = { let #elements = #variable; __vdsl::#check(#elements) }; #tie)
    }

    fn capture_results(&self, captures: &mut Captures) {
        for (k, reduction) in self.p.reductions.iter().enumerate() {
            let (total, fold, parameter) = (hidden("total", k), reduction_type(reduction), hidden("R", k));
            captures.generics.push(quote!(#parameter: __vdsl::Lane));
            captures.add(total.clone(), quote!(&mut #total), quote!(&mut __vdsl::Total<'_, #fold, #parameter>));
        }
        for (k, (_, initial)) in self.p.states.iter().enumerate() {
            let (state, ty) = (hidden("state", k), self.type_of(self.p[*initial].repr));
            captures.add(state.clone(), quote!(&mut #state), quote!(&mut #ty));
        }
        for (k, record) in self.p.records.iter().enumerate() {
            let (variable, types) = (
                hidden("record", k),
                record.value.leaves.iter().map(|&ty| self.type_of(Repr { ty, rate: Rate::Uniform, mask: None })),
            );
            captures.add(variable.clone(), quote!(&mut #variable), quote!(&mut __vdsl::Latest<(#(#types,)*)>));
        }
        for (k, (place, built)) in self.p.vecs.iter().enumerate() {
            let (mut element, tokens) = (hidden("V", k).into_token_stream(), unindexed(place));
            match built.leaves[..] {
                [ty] if built.is_leaf() && self.is_whole(ty) => element = self.scalar_type(ty),
                _ if built.is_leaf() => captures.generics.push(quote!(#element: __vdsl::Lane)),
                _ => {
                    captures.generics.push(element.clone());
                    self.capture_builder(hidden("build", k), built, &element, captures);
                }
            }
            let vec = quote_spanned!(place.span()=> __vdsl::pushable(#tokens.__vdsl_reborrow()));
            captures.add(hidden("vec", k), vec, quote!(&mut __vdsl::Vec<#element>));
        }
        walk(&self.p.block, &mut |statement| {
            if let Stmt::Let(id) = *statement
                && let Op::OrCopied(tokens) = &self.p[id].op
                && self.level(self.p.ty(id)) != Level::Numbers
            {
                let built = Built {
                    tokens: tokens.clone(),
                    leaves: self.p[id].args[2..].iter().map(|&leaf| self.p.ty(leaf)).collect(),
                };
                self.capture_builder(hidden("make", id.0), &built, &self.scalar_type(self.p.ty(id)), captures);
            }
        });
    }

    /// A closure that makes a `value` of one iteration's lanes.
    fn capture_builder(&self, variable: Ident, built: &Built, value: &TokenStream, captures: &mut Captures) {
        let (parameter, tokens) = (hidden("Build", captures.names.len()), &built.tokens);
        let (names, types) =
            ((0..built.leaves.len()).map(leaf_name), built.leaves.iter().map(|&ty| self.scalar_type(ty)));
        let types = types.map(|ty| quote!(::core::option::Option<#ty>));
        // A field of one can be assigned only once its type is known.
        let wholes = built.leaves.iter().enumerate().filter(|(_, ty)| self.is_whole(**ty)).map(|(k, &ty)| {
            let (name, witness) = (leaf_name(k), self.bare(ty));
            quote!(let #name = #witness.is_some(#name);)
        });
        captures.generics.push(quote!(#parameter: ::core::ops::Fn(#(#types),*) -> #value));
        let capture = self.is_elemental().then(|| quote!(move));
        captures.add(variable, quote!(#capture |#(#names),*| { #(#wholes)* #tokens }), parameter.into_token_stream());
    }
}
