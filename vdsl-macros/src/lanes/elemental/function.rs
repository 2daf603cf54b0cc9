//! One function: itself in scalar form, and the code that makes its vector form.
//!
//! A reference may be to something that all lanes share, or to a value in each. The body is compiled for every such
//! choice, as a *version*, and the types of the call pick one.

use super::{bounds, own_name};
use crate::context::Context;
use crate::kernel::{check_signature, with_body};
use crate::lanes::declared::Declared;
use crate::lanes::emit::{Emitter, FieldCheck, ScalarForm, hidden, imports, never_run};
use crate::lanes::ir::Program;
use crate::lanes::ir::place::{mutability, referent, seems_users};
use crate::lanes::ir::tree::{Head, Passing, Tree};
use crate::lanes::normalise::UnseenCount;
use crate::lanes::{compile, resolve, take_items};
use crate::syntax::{primitive_name, refuse};
use proc_macro2::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, Ident, ItemFn, Pat, ReceiverKind, Result, Signature, Type, parse_quote, parse_quote_spanned,
};

/// References to more types than this are shared from there on.
const MAX_CHOICES: usize = 4;

pub struct Compiled {
    /// The function, and any error.
    pub scalar: TokenStream,
    /// Statements that evaluate to the vector form, given the names of [`inputs`].
    pub form: TokenStream,
}

/// Each parameter's pattern and type, and the name of the runtime's `Passed` for it.
pub fn inputs(signature: &Signature) -> Vec<(Pat, Type, Ident)> {
    let inputs = signature.inputs.iter().enumerate().map(|(k, input)| match input {
        FnArg::Typed(parameter) => ((*parameter.pat).clone(), (*parameter.ty).clone(), hidden("argument", k)),
        FnArg::Receiver(syn::Receiver { mutability, self_token, kind, .. }) => {
            let ty = match kind {
                ReceiverKind::Reference(_, lifetime, mutable) => {
                    parse_quote_spanned!(self_token.span=> &#lifetime #mutable Self)
                }
                ReceiverKind::Typed(_, ty) => (**ty).clone(),
                _ => parse_quote_spanned!(self_token.span=> Self),
            };
            let name = syn::PatIdent {
                attrs: Vec::new(),
                by_ref: None,
                mutability: *mutability,
                ident: (*self_token).into(),
                subpat: None,
            };
            (Pat::Ident(name), ty, hidden("argument", k))
        }
    });
    inputs.collect()
}

/// The bound on the way in which a parameter is passed.
pub fn kind_bound(cx: &Context, ty: &Type) -> TokenStream {
    let private = cx.private(Span::call_site());
    if mutability(ty) == Some(true) { quote!(#private::Mutable) } else { quote!(#private::Kind) }
}

/// The one parameter that stands for these: a tuple of the runtime's `Passed`.
pub fn passed(cx: &Context, inputs: &[(Pat, Type, Ident)]) -> (TokenStream, TokenStream) {
    let (private, names) = (cx.private(Span::call_site()), inputs.iter().map(|(.., name)| name));
    let types = inputs.iter().map(|(_, ty, _)| {
        let kind = kind_bound(cx, ty);
        quote!(#private::Passed<#ty, impl #kind>)
    });
    (quote!((#(#names,)*)), quote!((#(#types,)*)))
}

/// The witness of the result, from which a caller's type arguments may follow.
pub fn output(cx: &Context, signature: &Signature) -> TokenStream {
    let private = cx.private(Span::call_site());
    match &signature.output {
        syn::ReturnType::Type(_, ty) => quote!(#private::Type<#ty>),
        syn::ReturnType::Default => quote!(#private::Type<()>),
    }
}

/// What a copy of the code needs so as to draw no lint that the user has silenced.
fn allowed(attributes: &[Attribute]) -> TokenStream {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let lints =
        lists.filter(|list| list.path.is_ident("allow") || list.path.is_ident("expect")).map(|list| &list.tokens);
    quote!(#(#[allow(#lints)])*)
}

/// The attributes of a hidden function that holds a copy of the body.
pub fn hidden_attributes(function: &ItemFn) -> TokenStream {
    let (own, inside) = (allowed(&function.attrs), crate::lanes::allowed_in_copies(&function.block));
    quote!(#[doc(hidden)] #[inline(always)] #[allow(clippy::all, clippy::pedantic)] #own #inside)
}

/// A free function also defines a type of its name, which `use` brings along.
pub fn free(cx: &Context, function: ItemFn) -> TokenStream {
    let (private, name, attributes) =
        (cx.private(Span::call_site()), own_name(&function.sig.ident), hidden_attributes(&function));
    let ((names, types), vis) = (passed(cx, &inputs(&function.sig)), function.vis.clone());
    let (generics, clause) = (function.sig.generics.clone(), bounds::of_function(cx, &function.sig, None));
    let output = output(cx, &function.sig);
    let Compiled { scalar, form } = compile_function(cx, function, false);
    // A reader's lane loops call the function itself.
    let unused = cx.host().only_reads().then(|| quote!(#[allow(dead_code)]));
    quote! {
        #scalar

        #[doc(hidden)]
        #unused
        #vis struct #name {}

        #unused
        impl #name {
            #[doc(hidden)]
            #[inline(always)]
            #vis fn name(self) -> &'static ::core::primitive::str {
                ::core::any::type_name::<Self>()
            }

            #attributes
            #vis fn prepare #generics(self, #names: #types, _: #output) -> impl #private::Elemental #clause { #form }
        }
    }
}

/// With `in_lanes`, every argument is known to be in lanes. A function that is refused still has a form, so that its
/// callers draw no more errors.
pub fn compile_function(cx: &Context, function: ItemFn, in_lanes: bool) -> Compiled {
    try_compile(cx, function.clone(), in_lanes).unwrap_or_else(|error| {
        let (error, form) = (error.into_compile_error(), no_form(cx, &inputs(&function.sig)));
        let ItemFn { attrs, vis, sig, .. } = function;
        let attrs = attrs.iter().filter(|attribute| matches!(attribute.style, syn::AttrStyle::Outer));
        Compiled { scalar: quote!(#[allow(unused)] #(#attrs)* #vis #sig { #error }), form }
    })
}

/// Stands in for a vector form that will never run.
fn no_form(cx: &Context, inputs: &[(Pat, Type, Ident)]) -> TokenStream {
    let (private, names) = (cx.private(Span::call_site()), inputs.iter().map(|(.., name)| name));
    quote!(#(let _ = #names;)* #private::Builtin)
}

fn try_compile(cx: &Context, mut function: ItemFn, in_lanes: bool) -> Result<Compiled> {
    let (as_written, inputs) = (function.to_token_stream(), inputs(&function.sig));
    let is_const = function.sig.constness.take().is_some();
    check(&function, &inputs)?;
    let (items, private) = (take_items(&mut function.block), cx.private(Span::call_site()));
    let mut tree = resolve::elemental(&Declared::of(&function.sig), &function.sig, &inputs, &function.block)?;
    let choices = choices(&function.sig, &inputs);
    let mut versions = Versions { cx, function: &function, inputs: &inputs, choices: &choices, tree: &mut tree };
    let first = if in_lanes { (1 << choices.len()) - 1 } else { 0 };
    let program = versions.compile(first)?;
    if cx.host().only_reads() {
        return Ok(Compiled { scalar: as_written, form: no_form(cx, &inputs) });
    }
    let (scalar, mut form) = (versions.body(&program, false), versions.form(&program, true));
    if !in_lanes {
        form = versions.choose(0, 0, &form);
    }
    let imports = imports(&private);
    if !function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline]));
    }
    Ok(Compiled {
        // What the scalar form calls in place of operators is not `const`.
        scalar: if is_const {
            as_written
        } else {
            with_body(&function, quote!(#imports #items match () { () => #scalar }))
        },
        form: quote!(#imports #items __vdsl::Lazy(#[inline(always)] move || #form)),
    })
}

fn check(function: &ItemFn, inputs: &[(Pat, Type, Ident)]) -> Result<()> {
    check_signature(function)?;
    if let syn::Safety::Unsafe(token) = &function.sig.safety {
        return refuse(
            token,
            "an elemental function cannot be `unsafe`, because a lane loop cannot hold an `unsafe` block",
        );
    }
    match inputs.iter().find(|(_, ty, _)| matches!(ty, Type::ImplTrait(_) | Type::Ptr(_) | Type::FnPtr(_))) {
        Some((_, ty, _)) => refuse(
            ty,
            "an elemental function takes lane values and references; to pass an operation, take `&impl Trait` for a marked trait",
        ),
        None => Ok(()),
    }
}

/// The shared references that might be to lane values, grouped by type. A group is in lanes if one of it is.
fn choices(signature: &Signature, inputs: &[(Pat, Type, Ident)]) -> Vec<Vec<usize>> {
    let (mut groups, numbers): (Vec<(String, Vec<usize>)>, _) = (Vec::new(), Declared::of(signature).number_parameters);
    for (k, (_, ty, _)) in inputs.iter().enumerate().filter(|(_, (_, ty, _))| mutability(ty) == Some(false)) {
        let name = referent(ty).to_token_stream().to_string();
        let may_be_in_lanes = match referent(ty) {
            Type::Slice(_) | Type::TraitObject(_) => false,
            Type::Path(_) => {
                seems_users(ty)
                    || numbers.contains(&name)
                    || primitive_name(referent(ty)).is_some_and(|name| name != "str" && name.len() < 6)
                    || name.starts_with("Option")
                    || name.starts_with("Result")
            }
            _ => true,
        };
        match groups.iter().position(|group| group.0 == name) {
            Some(group) => groups[group].1.push(k),
            None if may_be_in_lanes && groups.len() < MAX_CHOICES => groups.push((name, vec![k])),
            None => {}
        }
    }
    groups.into_iter().map(|group| group.1).collect()
}

struct Versions<'a> {
    cx: &'a Context,
    function: &'a ItemFn,
    inputs: &'a [(Pat, Type, Ident)],
    choices: &'a [Vec<usize>],
    tree: &'a mut Tree,
}

impl Versions<'_> {
    /// `version` has a bit for each of the choices that is in lanes.
    fn compile(&mut self, version: usize) -> Result<Program> {
        if let Head::Function(parameters, _) = &mut self.tree.head {
            for (bit, group) in self.choices.iter().enumerate() {
                let passing = if version >> bit & 1 == 1 { Passing::InLanes } else { Passing::Shared };
                group.iter().for_each(|&k| parameters[k].passing = passing);
            }
        }
        compile(self.cx, self.tree, UnseenCount::Short)
    }

    /// The code that picks among the versions whose choices before `bit` are those of `version`. The `first` is made.
    fn choose(&mut self, bit: usize, version: usize, first: &TokenStream) -> TokenStream {
        let Some(group) = self.choices.get(bit) else {
            return match version {
                0 => first.clone(),
                _ => {
                    self.compile(version).map_or(quote!(__vdsl::Unavailable(())), |program| self.form(&program, false))
                }
            };
        };
        let names: Vec<Ident> = group.iter().map(|&k| self.inputs[k].2.clone()).collect();
        let (shared, in_lanes) =
            (self.choose(bit + 1, version, first), self.choose(bit + 1, version | 1 << bit, first));
        quote!(__vdsl::NO_LANES #(.or(&#names))*.pick(#[inline(always)] || #shared, #[inline(always)] || #in_lanes))
    }

    fn body(&self, program: &Program, witnesses: bool) -> Group {
        let mut body = Group::new(Delimiter::Brace, ScalarForm::of(self.tree, program, witnesses, quote!()));
        body.set_span(self.function.block.brace_token.span.join());
        body
    }

    fn form(&self, program: &Program, checks: bool) -> TokenStream {
        let mut emitter = if checks { Emitter::new(program) } else { Emitter::new(program).without_checks() };
        let fields = emitter.field_checks().into_iter().map(|FieldCheck { owner, probe, .. }| quote!(#owner #probe;));
        let (fields, witnesses, proofs) = (never_run(fields.collect()), emitter.witnesses(), emitter.proofs(None));
        let (invariants, is_ready, output) =
            (emitter.invariants(), emitter.is_ready(), crate::kernel::closure_output(&self.function.sig));
        let form = if program.types.conflict {
            quote!(__vdsl::Builtin)
        } else {
            emitter.vector_form(0, false, self.cx.options.explain)
        };
        let (parameters, body) = (
            self.inputs.iter().zip(&self.function.sig.inputs).map(|((pattern, _, name), input)| {
                let allowed = allowed(match input {
                    FnArg::Typed(syn::PatType { attrs, .. }) | FnArg::Receiver(syn::Receiver { attrs, .. }) => attrs,
                });
                quote!(#allowed let #pattern = #name.any();)
            }),
            self.body(program, true),
        );
        let typed = without_self(quote!(#(#parameters)* match () { () => #body }));
        let shared = self
            .inputs
            .iter()
            .enumerate()
            .filter(|(k, (_, ty, _))| mutability(ty) == Some(false) && !self.choices.concat().contains(k));
        let shared = shared.map(|(_, (_, ty, name))| quote_spanned!(ty.span()=> #name.is_shared();));
        quote!({
            #(#shared)* #fields #witnesses #proofs
            let _ = || #output { #typed };
            #invariants
            if #is_ready { ::core::option::Option::Some(#form) } else { ::core::option::Option::None }
        })
    }
}

/// A closure has no `self`, so it becomes a variable, in format strings too. A nested function keeps its own.
fn without_self(tokens: TokenStream) -> TokenStream {
    let (mut tokens, mut in_function) = (tokens.into_iter().collect::<Vec<_>>(), false);
    for k in 0..tokens.len() {
        let renamed = match (&tokens[k], tokens.get(k + 1)) {
            (TokenTree::Ident(word), Some(TokenTree::Ident(_))) if word == "fn" => {
                in_function = true;
                continue;
            }
            (token, _) if in_function => {
                in_function = !matches!(token, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace);
                continue;
            }
            (_, Some(TokenTree::Punct(path))) if path.as_char() == ':' && path.spacing() == Spacing::Joint => continue,
            (TokenTree::Ident(word), _) if word == "self" => Ident::new("__self", word.span()).into(),
            (TokenTree::Group(group), _) => crate::tokens::refilled(group, without_self(group.stream())),
            (TokenTree::Literal(text), _) if text.to_string().contains("{self") => {
                let mut renamed: Literal = text.to_string().replace("{self", "{__self").parse().unwrap_or(text.clone());
                renamed.set_span(text.span());
                renamed.into()
            }
            _ => continue,
        };
        tokens[k] = renamed;
    }
    tokens.into_iter().collect()
}
