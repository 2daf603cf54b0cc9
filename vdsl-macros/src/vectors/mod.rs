//! The pass over a kernel's body for explicit vectors: swizzles, operators, masks and masked control flow.
//!
//! It sees written types only ([`types`]). What it sees to be a vector it rewrites to run on the kernel's back end,
//! and under the current mask. Where a value may or may not be one, it writes a *probe* that lets rustc decide. All
//! else stays as it is, and so do lane loops and nested items.

mod assign;
mod calls;
mod closures;
mod expr;
mod flow;
mod indexed;
mod jumps;
mod macros;
mod methods;
mod operators;
mod regions;
mod sites;
mod swizzle;
mod template;
mod types;

use crate::context::{Context, Host};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use regions::Frame;
use sites::Sites;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use syn::{Block, Error, Result, ReturnType, Signature, parse_quote};
use types::{Ty, Variables};

pub struct Lowered {
    pub outcome: Result<()>,
    /// Whether the body may be no plain Rust without the rewrite.
    pub has_vectors: bool,
}

pub fn lower(cx: &Context, signature: &Signature, body: &mut Block) -> Lowered {
    let structs = swizzle::known_structs(body);
    // Whether a loop is masked is known only at its end, so a survey goes first. If it finds no such site, as in most
    // kernels, its result stands.
    let (mut pass, mut lowered) = (Pass::new(cx, signature, &structs, Sites::default()), body.clone());
    let mut result = pass.block(&mut lowered);
    if let Some(sites) = pass.sites.surveyed() {
        (pass, lowered) = (Pass::new(cx, signature, &structs, sites), body.clone());
        result = pass.block(&mut lowered);
    }
    if let (Ty::Mask, ReturnType::Type(_, output), Some(tail)) = (result, &signature.output, body.stmts.last())
        && types::is_bool(output)
    {
        pass.refuse_mask(tail);
    }
    lowered.stmts.splice(0..0, pass.preamble().stmts);
    *body = lowered;
    let combined = pass.errors.into_iter().reduce(|mut all, next| {
        all.combine(next);
        all
    });
    Lowered { outcome: combined.map_or(Ok(()), Err), has_vectors: pass.has_vectors || !pass.probed_names.is_empty() }
}

struct Pass<'a> {
    cx: &'a Context,
    variables: Variables,
    generics: Vec<Ident>,
    /// The places that the kernel shows to be structs, by using a field that no vector has.
    structs: &'a BTreeSet<String>,
    sites: Sites,
    names: usize,
    /// The masks and jump targets around the current expression, outermost first.
    frames: Vec<Frame>,
    /// How many expressions are around the current one.
    depth: usize,
    /// The uses of `lanes` so far, which the next pass has to find.
    lanes_calls: usize,
    in_closure: bool,
    in_macro: bool,
    /// Whether this is in the input of a macro that may print it or match on its tokens.
    in_unknown_macro: bool,
    tally: Tally,
    /// The swizzles that probes name, and whether each has no lane twice.
    probed_names: Vec<(String, bool)>,
    /// For each method whose call is written twice, a method that lets the other copy compile.
    probed_calls: BTreeMap<Ident, TokenStream>,
    needs_imports: bool,
    has_vectors: bool,
    errors: Vec<Error>,
}

/// Running counts. Comparing them before and after tells what a piece of code contains.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// Uses of the token on what is certainly a vector.
    vector_work: usize,
    /// Uses of the token by probes.
    probes: usize,
    /// Changes that use no token here.
    rewrites: usize,
    /// Swizzles that are copied, changed and written back.
    write_backs: usize,
    /// Masks whose width is left to inference, as in `Mask::first(n)`.
    open_widths: usize,
    /// Jumps to the end of a region.
    skips: usize,
    /// Roughly, instructions.
    cost: usize,
    /// Calls that may be to kernels, and those of them that pass vectors.
    calls: usize,
    vector_calls: usize,
}

impl Tally {
    fn changes(&self) -> usize {
        self.vector_work + self.probes + self.rewrites
    }
}

/// The cost above which code is skipped when no lane is active. Anything that could panic or not end counts as more.
const WORTH_SKIPPING: usize = 12;

impl<'a> Pass<'a> {
    fn new(cx: &'a Context, signature: &Signature, structs: &'a BTreeSet<String>, sites: Sites) -> Self {
        Self {
            cx,
            variables: Variables::of_parameters(signature),
            generics: (signature.generics.const_params().map(|constant| constant.ident.clone()))
                .chain(signature.generics.type_params().map(|ty| ty.ident.clone()))
                .collect(),
            structs,
            sites,
            names: 0,
            frames: Vec::new(),
            depth: 0,
            lanes_calls: 0,
            in_closure: false,
            in_macro: false,
            in_unknown_macro: false,
            tally: Tally::default(),
            probed_names: Vec::new(),
            probed_calls: BTreeMap::new(),
            needs_imports: false,
            has_vectors: false,
            errors: Vec::new(),
        }
    }

    /// The path of the runtime's items for explicit vectors.
    fn runtime(&self, span: Span) -> TokenStream {
        let private = self.cx.private(span);
        quote_spanned!(span=> #private::simd)
    }

    /// The token, for an operation on a vector.
    fn token(&mut self) -> Ident {
        self.tally.vector_work += 1;
        self.tally.cost += 1;
        (self.needs_imports, self.has_vectors) = (true, true);
        self.cx.token()
    }

    /// `vector`, ready for a method that runs on the kernel's back end for the lanes of `scope`.
    fn on(&mut self, scope: TokenStream, vector: TokenStream, span: Span) -> TokenStream {
        let (runtime, token) = (self.runtime(span), self.token());
        quote_spanned!(span=> #runtime::On(#token, &(#scope, #vector)))
    }

    /// The scope of an operation that no mask applies to.
    fn all_lanes(&self) -> TokenStream {
        let runtime = self.runtime(Span::mixed_site());
        quote!(#runtime::AllLanes)
    }

    /// The token, for a probe.
    fn probe_token(&mut self) -> Ident {
        self.tally.probes += 1;
        self.needs_imports = true;
        self.cx.token()
    }

    /// Whether to test for an active lane before the code that has been lowered since the cost was `before`. Coverage
    /// would count what ran with none.
    fn is_worth_skipping(&self, before: usize) -> bool {
        self.tally.cost - before > WORTH_SKIPPING || self.cx.host() == Host::Coverage
    }

    /// Notes code that must not run when no lane is active.
    fn needs_a_lane(&mut self) {
        self.tally.cost += WORTH_SKIPPING + 1;
    }

    /// A number for the names of generated variables.
    fn fresh(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.errors.push(Error::new_spanned(tokens, message));
    }

    fn refuse_mask(&mut self, tokens: impl ToTokens) {
        let message = "this is a mask, with a truth value for each lane, but a `bool` is needed here; write \
                       `(..).any()` or `(..).all()`";
        self.refuse(tokens, message);
    }

    /// The items that the rewritten body relies on.
    fn preamble(&self) -> Block {
        let runtime = self.runtime(Span::mixed_site());
        let imports = self.needs_imports.then(|| {
            quote! {
                use #runtime::{
                    Fallback as _, Peek as _, ProbeFallback as _, ProbeMut as _,
                    ReceiverFallback as _, Table as _,
                };
            }
        });
        let names = self.probed_names.iter().map(|(name, distinct)| swizzle::define_name(&runtime, name, *distinct));
        let methods = self.probed_calls.values();
        let never = (methods.len() > 0).then(|| quote!(enum __VdslNever {} impl __VdslNever { #(#methods)* }));
        parse_quote!({ #imports #never #(#names)* })
    }
}
