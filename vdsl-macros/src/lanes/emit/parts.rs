//! The closures with which the vector form gets from an element to a part of it.

use super::place::of_sequence;
use super::place::{Otherwise, borrowed, items, walk};
use super::witnesses::Level;
use super::{Captures, Emitter, hidden};
use crate::lanes::ir::place::Projection;
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::*;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

impl Emitter<'_> {
    /// The type of a slice's or a row's elements in the vector form.
    pub(super) fn element_type(&self, owner: Owner) -> TokenStream {
        let (values, parameter) = match owner {
            Owner::Slice(slice) => (self.p.slices[slice].lanes, hidden("E", slice)),
            Owner::Part(rows) => {
                (if let Holds::Row(ty) = self.p.parts[rows].holds { ty } else { None }, hidden("P", rows))
            }
        };
        values.filter(|&ty| self.is_whole(ty)).map_or(parameter.into_token_stream(), |ty| self.scalar_type(ty))
    }

    pub(super) fn capture_part(&self, k: usize, part: &Part, captures: &mut Captures) -> TokenStream {
        let (variable, way, element) = (hidden("part", k), hidden("Way", k), self.element_type(part.owner));
        let elements = match part.owner {
            Owner::Slice(slice) => hidden("slice", slice).into_token_stream(),
            Owner::Part(rows) => hidden("part", rows).into_token_stream(),
        };
        let elements = if matches!(part.owner, Owner::Slice(_)) {
            quote!(__vdsl::Type::of_elements(#elements))
        } else {
            quote!(#elements.1)
        };
        let (ty, mut held) = (
            if let Holds::Value(ty) | Holds::Row(Some(ty)) = part.holds { Some(ty) } else { None },
            hidden("P", k).into_token_stream(),
        );
        match (ty, part.holds) {
            (Some(ty), _) if self.is_whole(ty) => held = self.scalar_type(ty),
            (Some(_), _) => captures.generics.push(quote!(#held: __vdsl::Lane)),
            (None, Holds::Other) => captures.generics.push(quote!(#held: ?::core::marker::Sized)),
            (None, _) => captures.generics.push(held.clone()),
        }
        let (is_lane, shared) = (ty.is_some_and(|ty| !self.is_whole(ty)), self.way(part, false));
        let (value, target) = if let Holds::Row(_) = part.holds {
            let extent = hidden("RowX", k);
            captures.generics.push(
                quote!(#way: for<'e> ::core::ops::Fn(&'e #element, &[usize]) -> ::core::option::Option<(&'e [#held], __vdsl::Type<#extent>)>),
            );
            captures.generics.push(quote!(#extent: __vdsl::Extent));
            captures.add(variable.clone(), &variable, quote!((#way, __vdsl::Type<#held>, __vdsl::Type<#extent>)));
            (quote!(__vdsl::rows(#elements, #shared)), quote!(#variable.1))
        } else {
            captures.generics.push(quote!(#way: __vdsl::Way<#element, Target = #held>));
            captures.add(variable.clone(), &variable, way.into_token_stream());
            let exclusive =
                if part.written { self.way(part, true) } else { quote!(|_, _| ::core::option::Option::None) };
            let mut way = quote!(__vdsl::Part::new(#elements, #shared, #exclusive));
            if is_lane && matches!(part.path[..], [Projection::Index(_)]) {
                way = quote_spanned!(part.span=> __vdsl::Part::into_lanes(#way));
            }
            (way, quote!(__vdsl::target_of(#elements, &#variable)))
        };
        let tied = ty.filter(|&ty| !is_lane || self.p.types.anchor(ty) == Anchor::Part(k)).map(|ty| self.witness(ty));
        let mut code = quote!(let #variable = #value;);
        if let Some(witness) = tied {
            code.extend(quote!(#witness.is_like(#target);));
            if let Owner::Slice(slice) = part.owner {
                let slice = hidden("slice", slice);
                code.extend(super::never_run(quote!(let _ = #witness.is(__vdsl::Items(&*#slice).__vdsl_part());)));
            }
        }
        if part.written && matches!(part.holds, Holds::Row(_)) {
            let (variable, way, exclusive) = (hidden("part_mut", k), hidden("WayMut", k), self.way(part, true));
            captures.generics.push(
                quote!(#way: for<'e> ::core::ops::Fn(&'e mut #element, &[usize]) -> ::core::option::Option<&'e mut [#held]>),
            );
            captures.add(variable.clone(), &variable, way.into_token_stream());
            code.extend(quote!(let #variable = __vdsl::rows_mut(#elements, #target, #exclusive);));
        }
        code
    }

    /// Whether a marked method is called on it, so that it may be of a generic type.
    fn is_receiver(&self, part: &Part) -> bool {
        let methods = self.p.callees.iter().filter(|callee| matches!(callee.target, flow::Target::Method(.., None)));
        let mut receivers = methods.filter_map(|callee| callee.arguments[0].held);
        receivers.any(|ty| matches!(part.holds, Holds::Value(own) if self.p.types.same(own, ty)))
    }

    fn way(&self, part: &Part, mutable: bool) -> TokenStream {
        let (whole, inner, span, mut count) = (hidden("whole", 0), hidden("inner", 0), part.span, 0usize..);
        // Spelt so that clippy does not ask the user for a `?`.
        let none = &quote!(return <::core::option::Option<_> as ::core::default::Default>::default());
        let index = &mut |_| count.next().map(|position| quote!(#inner[#position])).unwrap_or_default();
        // Fields and indices after the last `*` are followed without a reference, which a packed struct would not allow.
        let is_row = matches!(part.holds, Holds::Row(_));
        let borrowed_steps = if is_row {
            part.path.len()
        } else {
            part.path.iter().rposition(|step| *step == Projection::Deref).map_or(0, |last| last + 1)
        };
        let (before, after) = part.path.split_at(borrowed_steps);
        let (mut statements, place) =
            walk(quote!((*#whole)), before, index, mutable, Otherwise { missing: none, unforced: none }, span);
        let is_lane = matches!(part.holds, Holds::Value(ty) | Holds::Row(Some(ty)) if !self.is_whole(ty));
        let (mut found, check) = if is_row {
            let is_forced = of_sequence(quote!(&#place), "is_forced", span);
            statements.extend(quote!(if !#is_forced { #none }));
            (
                items(&place, mutable, span),
                if mutable { quote_spanned!(span=> lane_slice_mut) } else { quote_spanned!(span=> lane_slice) },
            )
        } else {
            let (mut steps, kind) = (TokenStream::new(), if mutable { quote!(mut) } else { quote!(const) });
            statements.extend(
                (!before.is_empty())
                    .then(|| if mutable { quote!(let #whole = &mut #place;) } else { quote!(let #whole = &#place;) }),
            );
            for (k, step) in after.iter().enumerate() {
                match step {
                    Projection::Field(member) => steps.extend(quote_spanned!(span=> .#member)),
                    Projection::Index(id) => {
                        let (position, index, sequence) =
                            (hidden("index", k), index(*id), borrowed(&quote!((*#whole) #steps), &after[..k], span));
                        let items = of_sequence(quote!(#sequence), "items", span);
                        let len = quote_spanned!(span=> __vdsl::length(#items));
                        statements.extend(quote!(let #position = #index; if #position >= #len { #none }));
                        steps.extend(quote!([#position]));
                    }
                    Projection::Deref => {}
                }
            }
            (
                quote_spanned!(span=> __vdsl::at!(#kind #whole #steps)),
                if mutable { quote_spanned!(span=> lane_mut) } else { quote_spanned!(span=> lane) },
            )
        };
        let is_numbers = matches!(part.holds, Holds::Value(ty) if self.level(ty) == Level::Numbers);
        if is_numbers && !mutable && !part.written && !self.is_receiver(part) {
            found = super::ties::checked(quote!(__vdsl::numbers_at), found, span);
        } else if is_lane {
            let argument = proc_macro2::Ident::new("__part", span);
            statements.extend(quote!(let #argument = #found;));
            found = quote_spanned!(span=> __vdsl::#check(#argument));
        }
        if is_row && !mutable {
            let extent = of_sequence(quote!(&#place), "extent", span);
            found = quote_spanned!(span=> (#found, #extent));
        }
        quote!(#[inline(always)] |#whole, #inner| { #statements ::core::option::Option::Some(#found) })
    }
}
