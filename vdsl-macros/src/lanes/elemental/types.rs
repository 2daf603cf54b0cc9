//! Marked structs and enums. One with a field that is no lane value is none itself, and is an error only in lanes.

use super::replaced;
use crate::context::Context;
use crate::lanes::emit::hidden;
use crate::lanes::ir::place::member_name;
use crate::lanes::ir::types::{Ty, name_code};
use crate::syntax::{integer_literal, primitive_name, refuse};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, Fields, GenericParam, Generics, ItemEnum, ItemStruct, Result};

/// A field of a struct, or of an enum's flat form.
struct Row {
    member: TokenStream,
    /// The variant that has it.
    variant: Option<u64>,
    name: u64,
    ty: TokenStream,
    is_primitive: bool,
}

/// What the impls for a type need to know of it.
struct Header<'a> {
    private: TokenStream,
    name: &'a Ident,
    attributes: &'a [Attribute],
    /// These three are lists in which each item has its comma.
    parameters: TokenStream,
    arguments: TokenStream,
    predicates: TokenStream,
}

impl<'a> Header<'a> {
    fn new(cx: &Context, name: &'a Ident, attributes: &'a [Attribute], generics: &Generics) -> Self {
        let (mut parameters, mut arguments) = (TokenStream::new(), TokenStream::new());
        for mut parameter in generics.params.iter().cloned() {
            let argument = match &mut parameter {
                GenericParam::Lifetime(own) => own.lifetime.to_token_stream(),
                GenericParam::Type(own) => {
                    own.default = None;
                    own.ident.to_token_stream()
                }
                GenericParam::Const(own) => {
                    own.default = None;
                    own.ident.to_token_stream()
                }
            };
            parameters.extend(quote!(#parameter,));
            arguments.extend(quote!(#argument,));
        }
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let predicates = quote!(#(#predicates,)* #name<#arguments>: 'static,);
        let mut header =
            Self { private: cx.private(Span::call_site()), name, attributes, parameters, arguments, predicates };
        header.predicates = header.spelt_out(header.predicates.clone());
        header
    }

    fn ty(&self) -> TokenStream {
        let Self { name, arguments, .. } = self;
        quote!(#name<#arguments>)
    }

    fn spelt_out(&self, tokens: TokenStream) -> TokenStream {
        replaced(tokens, &["Self"], &|_| {
            let Self { name, arguments, .. } = self;
            quote!(#name::<#arguments>)
        })
    }

    fn rows(&self, fields: &Fields, variant: Option<u64>) -> Vec<Row> {
        let rows = fields.members().zip(fields).map(|(member, field)| Row {
            name: name_code(&member_name(&member)),
            member: member.into_token_stream(),
            variant,
            ty: self.spelt_out(field.ty.to_token_stream()),
            is_primitive: primitive_name(&field.ty).is_some_and(|name| Ty::named(&name).is_some()),
        });
        rows.collect()
    }

    /// The type's own predicates, and a bound on each field. With a binder, one that fails is no error.
    fn clause(&self, rows: &[Row], bound: TokenStream) -> TokenStream {
        let (Self { predicates, private, .. }, types) =
            (self, rows.iter().filter(|row| !row.is_primitive).map(|row| &row.ty));
        quote!(#predicates #(for<'__any> #types: #private::Numbers #bound,)*)
    }

    fn derives(&self, name: &str) -> bool {
        let lists = self.attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
        lists.into_iter().any(|list| crate::syntax::mentions(list, &Ident::new(name, Span::call_site())))
    }

    /// Makes `ty` a lane value with these fields.
    fn record(&self, ty: TokenStream, rows: &[Row]) -> TokenStream {
        let (Self { private, parameters, arguments, .. }, clause) = (self, self.clause(rows, quote!()));
        let rows = rows.iter().enumerate().map(|(k, Row { member, variant, name, ty, .. })| {
            let (k, variant) = (Literal::usize_unsuffixed(k), variant.unwrap_or(0));
            quote!(#k #member #variant #name #ty;)
        });
        quote!(#private::record! { __Vectors [#parameters] [#arguments] #ty where [#clause]; #(#rows)* })
    }

    /// What goes with the derives, and the check for `Drop`. `compare` makes an impl of `Compares`, given its bounds.
    fn finish(&self, rows: &[Row], compare: &dyn Fn(bool, TokenStream) -> TokenStream) -> TokenStream {
        let (Self { private, parameters, name, .. }, ty, mut code) = (self, self.ty(), TokenStream::new());
        for (_, orders) in [("PartialEq", false), ("PartialOrd", true)].into_iter().filter(|own| self.derives(own.0)) {
            code.extend(compare(orders, self.clause(rows, quote!(+ #private::Compares<#orders>))));
        }
        for derive in ["Clone", "Default"].into_iter().filter(|derive| self.derives(derive)) {
            let (method, derive) =
                (Ident::new(&derive.to_lowercase(), name.span()), Ident::new(derive, Span::call_site()));
            let bound = quote!(#private::Derived<{ #private::traits_of_std::#derive }>);
            let (clause, standard) = (self.clause(rows, quote!(+ #bound)), quote!(::core::prelude::v1::#derive));
            // The type has no function of its own by this name.
            let proof = quote_spanned!(name.span()=> let _ = #private::proofs::same_item(<Self as #standard>::#method, Self::#method););
            code.extend(quote!(impl<#parameters> #bound for #ty where #clause Self: #standard, { fn __vdsl_prove() { #proof } }));
        }
        let message = format!("`{name}` implements `Drop`, which a lane value cannot, because lanes copy it freely");
        let drops = quote!({ use #private::methods::*; #private::Type::<#name>::__VDSL_DROPS });
        let check = quote_spanned!(name.span()=> const _: () = ::core::assert!(!#drops, #message););
        code.extend(parameters.is_empty().then_some(check));
        code
    }
}

/// The rows as the runtime's `compares!` takes them.
fn compared(rows: &[Row]) -> TokenStream {
    let rows = rows.iter().enumerate().map(|(k, Row { variant, ty, .. })| {
        let (k, variant) = (Literal::usize_unsuffixed(k), variant.iter());
        quote!(#k #ty #(, #variant)*;)
    });
    rows.collect()
}

pub fn mark_struct(cx: &Context, definition: &ItemStruct) -> TokenStream {
    let header = Header::new(cx, &definition.ident, &definition.attrs, &definition.generics);
    let (Header { private, parameters, .. }, ty, rows) = (&header, header.ty(), header.rows(&definition.fields, None));
    let (record, fields) = (header.record(ty.clone(), &rows), compared(&rows));
    let rest = header.finish(
        &rows,
        &|orders, clause| quote!(#private::compares! { #orders [#parameters] #ty where [#clause]; #fields }),
    );
    quote!(#definition const _: () = { #record #rest };)
}

/// A type that holds every discriminant of an enum without fields.
fn discriminant_type(definition: &ItemEnum) -> Ident {
    let lists = definition.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let words = lists.filter_map(|list| list.meta.require_list().ok()).flat_map(|list| list.tokens.clone());
    let (mut next, mut least, mut most) = (Some(0), 0, 0);
    for variant in &definition.variants {
        let own = variant.discriminant.as_ref().map_or(next, |(_, value)| integer_literal(value));
        (least, most) = own.map_or((i128::MIN, i128::MAX), |own| (own.min(least), own.max(most)));
        next = own.map(|own| own + 1);
    }
    let fitting = match (least, most) {
        (0.., ..=0xFF) => "u8",
        (-0x8000.., ..=0x7FFF) => "i16",
        _ => "isize",
    };
    let written = words.map(|word| word.to_string()).find(|word| Ty::named(word).is_some());
    Ident::new(written.as_deref().unwrap_or(fitting), Span::call_site())
}

pub fn mark_enum(cx: &Context, definition: &ItemEnum) -> Result<TokenStream> {
    let header = Header::new(cx, &definition.ident, &definition.attrs, &definition.generics);
    let (Header { private, parameters, arguments, .. }, ty, count) = (&header, header.ty(), definition.variants.len());
    let (names, [tag, flat]): (Vec<_>, _) = (
        definition.variants.iter().map(|variant| &variant.ident).collect(),
        ["tag", "flat"].map(|stem| hidden(stem, 0)),
    );
    let Some(first) = names.first() else {
        return refuse(&definition.ident, "an enum without variants has no values for lanes to hold");
    };
    let is_plain = definition.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit));
    if !is_plain && let Some((_, value)) = definition.variants.iter().find_map(|variant| variant.discriminant.as_ref())
    {
        return refuse(value, "a marked enum can have fields or written discriminants, and not both");
    }
    let number = if is_plain {
        discriminant_type(definition)
    } else {
        Ident::new(if count <= 0x100 { "u8" } else { "u16" }, Span::call_site())
    };
    let number = quote!(::core::primitive::#number);
    let mut rows =
        vec![Row { member: quote!(0), variant: None, name: 1 << 62, ty: number.clone(), is_primitive: true }];
    let (mut tags, mut flats, mut values, field) = (Vec::new(), Vec::new(), Vec::new(), hidden("field", 0));
    for (k, variant) in definition.variants.iter().enumerate() {
        let (name, members, at) = (&variant.ident, variant.fields.members().collect::<Vec<_>>(), rows.len());
        let positions: Vec<_> = (at..at + members.len()).map(syn::Index::from).collect();
        let k = Literal::usize_unsuffixed(k);
        tags.push(quote!(Self::#name { .. } => #k));
        flats.push(quote!(#(#private::field_or_sample::<#k, _, _>(&self, |#flat| match #flat {
            Self::#name { #members: #field, .. } => ::core::option::Option::Some(#field),
            _ => ::core::option::Option::None,
        }),)*));
        values.push(quote!(#k => Self::#name { #(#members: #flat.#positions),* },));
        rows.extend(header.rows(&variant.fields, Some(values.len() as u64 - 1)));
    }
    rows.iter_mut().enumerate().for_each(|(k, row)| row.member = syn::Index::from(k).into_token_stream());
    let (types, clause) = (rows.iter().map(|row| &row.ty), header.clause(&rows, quote!()));
    let (flat_type, definitions, to_flat, of_flat, sample) = if is_plain {
        let (positions, each) = (
            (0..count).map(Literal::usize_unsuffixed),
            quote!(#(if #flat == Self::#names as #number { Self::#names } else)*),
        );
        let sample = quote!(|#tag| match #tag { #(#positions => Self::#names as #number,)* _ => 0 });
        (number.clone(), quote!(), quote!(self as #number), quote!(#each { Self::#first }), sample)
    } else {
        let (own, blank) = (quote!(__Flat<#arguments>), quote!(<__Flat<#arguments> as #private::Numbers>::sample(0)));
        let (record, members) = (header.record(own.clone(), &rows), definition.variants[0].fields.members());
        let (definitions, positions) =
            (quote!(pub struct __Flat<#parameters>(#(#types),*) where #clause; #record), (1..).map(syn::Index::from));
        let to_flat = quote!(__Flat(match self { #(#tags),* }, #(#flats)*));
        let (values, members) =
            (&values[1..], members.zip(positions).map(|(member, position)| quote!(#member: #flat.#position)));
        let sample = quote!(|#tag| { let mut #flat = #blank; #flat.0 = #tag as #number; #flat });
        (own, definitions, to_flat, quote!(match #flat.0 { #(#values)* _ => Self::#first { #(#members),* } }), sample)
    };
    let fields = compared(&rows);
    let rest = header.finish(&rows, &|orders, clause| match is_plain {
        true => quote!(#private::compares! { #orders [#parameters] #ty as #number where [#clause] }),
        false => quote!(#private::compares! { #orders [#parameters] #ty where [#clause]; #fields }),
    });
    Ok(quote! {
        #definition
        const _: () = {
            #definitions
            impl<#parameters> #private::Converted for #ty where #clause {
                type Flat = #flat_type;
                const VARIANTS: ::core::primitive::usize = #count;
                #[inline(always)]
                fn flat(self) -> #flat_type { #to_flat }
                #[inline(always)]
                fn of_flat(#flat: #flat_type) -> Self { #of_flat }
            }
            #private::converted! { [#parameters] #ty where [#clause]; #sample }
            #rest
        };
    })
}
