//! Puts a lane loop together: header, prelude, vector form, and the scalar form for what is left.

use super::chains;
use super::declared::Declared;
use super::emit::{self, Emitter, FieldCheck, ScalarForm, hidden, with_place};
use super::header::{Header, Iterators, done, source};
use super::ir::Program;
use super::ir::flow::Proof;
use super::ir::tree::{Kind, Tree};
use super::normalise::UnseenCount;
use super::resolve;
use crate::context::Context;
use crate::syntax::lanes_call;
use crate::walk::{Node, Walk};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{AttrStyle, Block, Error, Expr, ExprForLoop, ExprIf, Lifetime, Result};

/// Where in its kernel a loop stands.
#[derive(Clone, Copy)]
pub struct Setting {
    /// A closure may run on another thread, or not be inlined, so a loop in one dispatches for itself.
    pub detached: bool,
    /// Whether it is in another loop, or is likely to be after inlining.
    pub is_nested: bool,
}

/// `place_checks` gives those of the checks that have to stand here.
pub fn expand(
    cx: &Context,
    declared: Declared,
    node: &mut ExprForLoop,
    Setting { detached, is_nested }: Setting,
    place_checks: &mut dyn FnMut(Vec<FieldCheck>) -> TokenStream,
) -> Result<TokenStream> {
    let Some(call) = lanes_call(&node.expr).cloned() else { return Ok(quote!(#node)) };
    let items = super::take_items(&mut node.body);
    let [reserve, pick] = ["__vdsl_reserve", "__vdsl_pick"].map(|name| chains::take_attribute(&mut node.attrs, name));
    let compiled = |takes_by_value| -> Result<_> {
        let mut header = Header::new(declared.clone(), &items, takes_by_value);
        let (iterators, _) = header.hoist(&call.args[0])?;
        let tree = resolve::lane_loop(&header.declared, node, syn::parse2(iterators.whole.clone())?)?;
        Ok((super::compile(cx, &tree, UnseenCount::Short)?, tree, header, iterators))
    };
    let (program, tree, header, iterators) =
        compiled(false).or_else(|refusal| compiled(true).map_err(|_| offering_serial(refusal, &node.body)))?;

    let written = Written {
        cx,
        node,
        span: call.func.span(),
        tree: &tree,
        header: &header,
        iterators: &iterators,
        reserve,
        pick,
        detached,
        is_nested,
    };
    let mut forms = |program, is_unused| {
        Parts { written: &written, program, emitter: Emitter::new(program), is_unused }.both_forms(place_checks)
    };
    let rolled = with_long_loops(cx, &tree, &program);
    let code = match &rolled {
        Some((is_short, rolled)) => {
            let (short, long) = (forms(&program, Some(quote!(!#is_short)))?, forms(rolled, Some(is_short.clone()))?);
            quote!(if const { #is_short } { #short } else { #long })
        }
        None => forms(&program, None)?,
    };
    let checks = &header.checks;
    let mut code = quote!({ #checks #items #code });
    // A `match` keeps alive the temporaries that a slice may borrow from, as `for` does.
    for (name, value) in header.temporaries.iter().rev() {
        code = quote!(match (#value,) { (mut #name,) => #code });
    }

    let (private, function, token) = (cx.private(Span::call_site()), &call.func, cx.token());
    let own_token = detached.then(|| cx.dispatch(quote!(), quote!(), quote!(#token))).into_iter();
    let mut vdsl: Vec<TokenTree> = private.clone().into_iter().collect();
    vdsl.pop();
    let is_lanes = quote_spanned!(function.span()=> __vdsl::proofs::same_item(#(#vdsl)* lanes::<[(); 0]>, #function));
    let is_lanes = quote!(let _ = #is_lanes; );
    let attributes = node.attrs.iter().map(|attribute| syn::Attribute { style: AttrStyle::Outer, ..attribute.clone() });
    let (imports, allowed) = (emit::imports(&private), super::allowed_in_copies(&node.body));
    Ok(quote!({ #imports #is_lanes #(let #token = #own_token;)* #(#attributes)* #allowed let () = #code; }))
}

/// Where inner loops are unrolled up to a constant that the macro cannot see: the condition that they are short enough for
/// that, and the program for when they are not. It must ask no more of the types, since rustc checks both.
fn with_long_loops(cx: &Context, tree: &Tree, unrolled: &Program) -> Option<(TokenStream, Program)> {
    let are_short = unrolled
        .proofs
        .iter()
        .filter_map(|proof| if let Proof::Unrolled(holds, _) = proof { Some(holds) } else { None });
    let are_short = Some(are_short.collect::<Vec<_>>()).filter(|all| !all.is_empty())?;
    let rolled = super::compile(cx, tree, UnseenCount::Long).ok()?;
    let asks_more = rolled.proofs.iter().any(|proof| matches!(proof, Proof::Integer(_, "reordered", _)));
    (!asks_more).then(|| (quote!((true #(&& #are_short)*)), rolled))
}

/// Adds a way out to a refusal that lies in a conditional block of the user's.
fn offering_serial(refusal: Error, body: &Block) -> Error {
    // Stable Rust shows where a span is only in its debug output.
    let position = |span: Span| format!("{:?}", Span::call_site().located_at(span));
    fn holds(tokens: TokenStream, is_it: &dyn Fn(Span) -> bool) -> bool {
        tokens.into_iter().any(|token| {
            is_it(token.span()) || matches!(token, TokenTree::Group(group) if holds(group.stream(), is_it))
        })
    }
    let (wanted, mut found) = (position(refusal.span()), false);
    Walk(&mut |node| {
        if let Node::Expr(Expr::If(ExprIf { if_token, then_branch, else_branch, .. })) = node
            && position(if_token.span) != position(Span::call_site())
        {
            let otherwise =
                else_branch.iter().map(|(_, block)| block).filter(|block| matches!(***block, Expr::Block(_)));
            found |= holds(quote!(#then_branch #(#otherwise)*), &|span| position(span) == wanted);
        }
        !found
    })
    .visit_block_mut(&mut body.clone());
    if !found {
        return refusal;
    }
    // Its tokens run from the start of the error to its end.
    Error::new_spanned(
        refusal.to_compile_error(),
        format!("{refusal}; or, if this block is rare, start it with `vdsl::serial();`"),
    )
}

/// Prints, once, how the vector form of the loop at `span` runs.
fn report(span: Span, token: &Ident, form: &Ident, speculates: bool) -> TokenStream {
    let (file, line) = (span.unwrap().file(), span.unwrap().line());
    quote!(__vdsl::report!(#file, #line, #speculates, #token, &#form);)
}

fn resume() -> Lifetime {
    Lifetime::new("'__resume", Span::mixed_site())
}

/// What all programs of a loop share.
struct Written<'a> {
    cx: &'a Context,
    node: &'a ExprForLoop,
    /// Of `lanes`.
    span: Span,
    tree: &'a Tree,
    header: &'a Header<'a>,
    iterators: &'a Iterators,
    /// A chain's code for before the loop, and that which takes items from the iterator again after it.
    reserve: Option<TokenStream>,
    pick: Option<TokenStream>,
    detached: bool,
    is_nested: bool,
}

struct Parts<'a> {
    written: &'a Written<'a>,
    program: &'a Program,
    emitter: Emitter<'a>,
    /// The constant condition under which another program runs instead.
    is_unused: Option<TokenStream>,
}

impl Parts<'_> {
    fn on_target(&self, code: TokenStream) -> TokenStream {
        if self.written.detached { self.written.cx.dispatch(quote!(), quote!(), code) } else { code }
    }

    fn both_forms(mut self, place_checks: &mut dyn FnMut(Vec<FieldCheck>) -> TokenStream) -> Result<TokenStream> {
        let (steps, scalar_loop) = (self.steps()?, self.scalar_loop());
        let Parts { written: Written { header, iterators, reserve, pick, .. }, program, emitter, is_unused } = self;
        let (invariants, open) = (
            emitter.invariants(),
            emitter.for_each_total(&|total, place| quote!(__vdsl::Total::open(&mut #total, #place))),
        );
        let (count, from, pace) = (program.count.map(emit::name), hidden("from", 0), hidden("pace", 0));
        let reserve = reserve.as_ref().map(|reserve| {
            let name = chains::count();
            quote!(if #from == 0 { let #name = #count; #reserve })
        });
        // An assignment runs its right side first, and rustc infers its left side's types first.
        let (share, done, unit) = (hidden("share", 0), done(), hidden("unit", 0));
        let mut code = quote! {
            #invariants #reserve #open
            let (mut #share, mut #unit) = (__vdsl::ScalarShare::All, ());
            let #done: ::core::primitive::usize;
            *{ #scalar_loop &mut #unit } = { #done = #steps; };
        };
        if let Some(pick) = pick {
            let (items, all, wholes, sources) =
                (chains::items(), &iterators.all, &header.wholes, header.wholes.iter().map(source));
            code.extend(quote!(#(let #sources = #wholes;)* let mut #items = #all; #pick));
        }
        if program.speculates {
            let resume = resume();
            code = quote!(let mut #pace = __vdsl::Pace::new(); #resume: loop { #code break #resume; });
        }
        let (witnesses, proofs, totals, fields) = (
            emitter.witnesses(),
            emitter.proofs(is_unused.as_ref()),
            emitter.totals(),
            place_checks(emitter.field_checks()),
        );
        Ok(quote!(#fields #witnesses #proofs #totals let mut #from = 0usize; #code))
    }

    /// Runs the vector form from the iteration `from`, and gives how many are `done`.
    fn steps(&mut self) -> Result<TokenStream> {
        let Written { cx, span, is_nested, .. } = *self.written;
        let (token, done, from, share, variable) =
            (cx.token(), done(), hidden("from", 0), hidden("share", 0), hidden("form", 0));
        // rustc is about to reject the scalar form, and the vector form would only repeat that.
        if self.program.types.conflict {
            return Ok(quote!(#from));
        }
        let (hint, count) =
            (cx.options.lanes.as_ref().map_or(Ok(0), |hint| hint.base10_parse())?, self.program.count.map(emit::name));
        let (is_ready, results, form) = (
            self.emitter.is_ready(),
            self.emitter.results(),
            self.emitter.vector_form(hint, is_nested, cx.options.explain),
        );
        let run = self
            .is_unused
            .as_ref()
            .map_or(quote!(__vdsl::run), |is_unused| quote!((const { __vdsl::run_unless(#is_unused) })));
        let (run, write_back) =
            (self.on_target(quote!(#run(#token, #variable, #from, #count))), self.emitter.write_back(&done));
        let room =
            self.program.room().map_or(quote!(::core::primitive::usize::MAX), |id| emit::name(id).into_token_stream());
        let pace = self.program.speculates.then(|| hidden("pace", 0)).into_iter();
        let (is_scalar, report) = match cx.options.explain {
            true => (quote!(false), report(span, &token, &variable, self.program.speculates)),
            false => (quote!(#token.is_scalar()), quote!()),
        };
        Ok(quote! {
            if #is_scalar || !(#is_ready) { #from } else {
                #results
                let #variable = #form;
                #report
                #share = __vdsl::ScalarShare::of(&#variable);
                #(#pace.suit(#token, &#variable, #room);)*
                let #done = #run;
                #write_back
                #done
            }
        })
    }

    /// Runs the iterations that are not `done`, and gives the reductions' variables their values.
    fn scalar_loop(&self) -> TokenStream {
        let Written { cx, node, tree, header, iterators: Iterators { rest, .. }, ref pick, .. } = *self.written;
        let (p, token, done, resume) = (self.program, cx.token(), done(), resume());
        let [from, share, started, next, iteration, pace] =
            ["from", "share", "started", "next", "iteration", "pace"].map(|stem| hidden(stem, 0));
        let flush = self.emitter.for_each_total(&|total, place| {
            self.on_target(quote!(#place = __vdsl::Total::flush(&mut #total, #token, #place)))
        });
        // A macro, because its names are those of where it is defined, whatever the body has declared since.
        let (flush_macro, flush_call) =
            match !flush.is_empty() && tree.nodes.iter().any(|node| matches!(node.kind, Kind::Exit { .. })) {
                true => (
                    quote!(
                        macro_rules! __vdsl_flush { () => { #flush } }
                    ),
                    quote!(__vdsl_flush!();),
                ),
                false => (quote!(), quote!()),
            };
        let mut body = Group::new(Delimiter::Brace, ScalarForm::of(tree, p, true, flush_call));
        body.set_span(node.body.brace_token.span.join());
        // Unlike `enumerate`, a counter costs an unoptimised build no calls.
        let counts = p.speculates || !p.reductions.is_empty();
        let start_counter = counts.then(|| quote!(let mut #next = #done;));
        let advance_counter =
            counts.then(|| quote!(let #iteration = #next; #next = ::core::primitive::usize::wrapping_add(#next, 1);));
        let begin_iteration = match p.speculates {
            true => quote!(if #token.resumes(&#pace, #iteration) { #from = #iteration; continue #resume; }),
            false => quote!(#token.scalar_iteration(#share, &mut #started);),
        };
        let later_copies = p.reduced_at.values().flat_map(|copies| &copies[1..]);
        let addresses = later_copies.map(|&k| {
            let (address, value) = (
                hidden("address", k),
                with_place(&p.reductions[k].place, false, &|place| quote!((&raw const #place).addr())),
            );
            quote!(let #address = #value;)
        });
        // A loop that resumes goes over its sequences more than once.
        let sources = header.wholes.iter().map(|whole| match (source(whole), p.speculates || pick.is_some()) {
            (source, false) => quote!(let #source = #whole;),
            (source, true) => quote_spanned!(whole.span()=> let #source = __vdsl::chains::again(&mut #whole);),
        });
        let (ExprForLoop { label, for_token, pat, .. }, count) = (node, p.count.map(emit::name));
        let totals = (0..p.reductions.len()).map(|k| hidden("total", k));
        let set_pace = p.speculates.then(|| quote!(#pace.gave_up(#from, #done, #count);));
        quote! {
            #(#addresses)*
            #flush_macro
            let mut #started = 0usize;
            if #done < #count {
                #(#sources)*
                #start_counter
                #set_pace
                #(__vdsl::Total::expect_terms(&mut #totals);)*
                #share.align_next_loop();
                #label #for_token #pat in #rest {
                    #advance_counter
                    #begin_iteration
                    let () = match () { () => #body };
                }
            }
            #flush
        }
    }
}
