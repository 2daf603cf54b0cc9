//! Hands a kernel's parameters to the closure that is its body, which then owns, lints and drops them as the plain
//! function would.

use crate::context::MAX_ARGUMENTS;
use crate::walk::{Node, Walk};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, FnArg, Ident, ItemFn, Meta, Pat, PatIdent, PatType, Type, parse_quote};

#[derive(Default)]
pub struct Handover {
    /// Statements for the function, before it dispatches.
    pub outside: TokenStream,
    /// Statements for the start of the closure.
    pub inside: TokenStream,
    /// The variables that cross over, and whether each is a reference.
    crossing: Vec<(Ident, bool)>,
}

impl Handover {
    /// A pattern moves into the closure, so that the parts that it leaves unbound drop in their turn. It stays in the
    /// signature only if another attribute macro may be about to read that.
    pub fn new(function: &mut ItemFn) -> Self {
        let (mut handover, is_watched) = (Self::default(), function.attrs.iter().any(may_be_macro));
        for (position, input) in function.sig.inputs.iter_mut().enumerate() {
            match input {
                FnArg::Receiver(receiver) => {
                    let receiver = &receiver.self_token;
                    handover.inside.extend(quote!(let _ = &#receiver;));
                }
                FnArg::Typed(parameter) => {
                    let lints = split_lints(&mut parameter.attrs);
                    let is_name = matches!(&*parameter.pat, Pat::Ident(PatIdent { by_ref: None, subpat: None, .. }));
                    if is_name || is_watched {
                        handover.pass_bindings(parameter, position, lints);
                    } else {
                        handover.pass_whole(parameter, position, lints);
                    }
                }
            }
        }
        handover
    }

    /// The variables to pass rather than capture. Where there are too many, references gain the most.
    pub fn arguments(&self) -> Vec<Ident> {
        let mut passed = self.crossing.clone();
        while passed.len() > MAX_ARGUMENTS {
            passed.remove(passed.iter().rposition(|(_, is_reference)| !is_reference).unwrap_or(MAX_ARGUMENTS));
        }
        passed.into_iter().map(|(name, _)| name).collect()
    }

    fn pass_whole(&mut self, parameter: &mut PatType, position: usize, lints: TokenStream) {
        let name = format_ident!("arg{position}", span = Span::mixed_site());
        let pattern = std::mem::replace(&mut *parameter.pat, parse_quote!(#name));
        self.inside.extend(quote!(let mut #name = #name; #lints let #pattern = #name;));
        self.crossing.push((name, matches!(*parameter.ty, Type::Reference(_))));
    }

    fn pass_bindings(&mut self, parameter: &mut PatType, position: usize, lints: TokenStream) {
        let (mut patterns, mut values, mut seen) = (Vec::new(), Vec::new(), Vec::new());
        let is_reference = matches!(*parameter.ty, Type::Reference(_));
        Walk(&mut |node| {
            let Node::Binding(PatIdent { by_ref, mutability, ident, .. }) = node else { return true };
            // The cases of an `|` bind the same names.
            if seen.contains(ident) {
                return true;
            }
            seen.push(ident.clone());
            let mutability = mutability.filter(|_| by_ref.is_none());
            if mutability.is_some() {
                // Only the closure's variable can tell whether `mut` is needed.
                self.outside.extend(quote!(let _ = &mut #ident;));
            }
            let mut value = ident.clone();
            if !lints.is_empty() {
                // The closure's own parameters are outside the scope of the lint levels.
                value = format_ident!("arg{position}_{}", values.len(), span = Span::mixed_site());
                self.outside.extend(quote!(let #value = #ident;));
            }
            self.crossing.push((value.clone(), is_reference));
            patterns.push(quote!(#mutability #ident));
            values.push(value);
            true
        })
        .visit_pat_mut(&mut parameter.pat);
        self.inside.extend(match (&patterns[..], &values[..]) {
            ([], _) => quote!(),
            ([pattern], [value]) => quote!(#lints let #pattern = #value;),
            _ => quote!(#lints let (#(#patterns),*) = (#(#values),*);),
        });
    }
}

/// Whether the attribute is none that rustc or its tools have built in.
fn may_be_macro(attribute: &Attribute) -> bool {
    const BUILT_IN: &str = "allow clippy cold deny deprecated doc expect export_name forbid inline link_section must_use \
                            no_mangle rustfmt target_feature unsafe warn";
    let first = attribute.path().segments.first();
    !BUILT_IN.split(' ').any(|name| first.is_some_and(|first| first.ident == name))
}

/// Copies a parameter's lint levels for the `let` that binds it again. Only that can meet an expectation, and not one
/// of clippy's, which are about the signature and its uses. Elsewhere `expect` becomes `allow`.
fn split_lints(attributes: &mut [Attribute]) -> TokenStream {
    let mut copies = TokenStream::new();
    for attribute in attributes {
        if !["allow", "expect", "warn", "deny", "forbid"].iter().any(|level| attribute.path().is_ident(level)) {
            continue;
        }
        let written = attribute.to_token_stream();
        if let Meta::List(list) = &mut attribute.meta
            && list.path.is_ident("expect")
        {
            list.path = parse_quote!(allow);
        }
        copies.extend(if written.to_string().contains("clippy") { attribute.to_token_stream() } else { written });
    }
    copies
}
