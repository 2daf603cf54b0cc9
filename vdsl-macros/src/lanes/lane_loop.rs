//! Puts a lane loop together: header, prelude, vector form, and the scalar form for what is left.

use super::declared::Declared;
use super::emit::{self, Emitter, hidden, scalar_form, with_place};
use super::header::{Header, done};
use super::ir::Program;
use super::lower::{self, Lowered};
use crate::collections::Collect;
use crate::context::Context;
use crate::syntax::lanes_call;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Expr, ExprForLoop, ExprMacro, Lifetime, Result, Stmt, parse_quote};

/// A closure may run on another thread, or not be inlined, so a loop in one (`detached`) dispatches for itself.
pub fn expand(cx: &Context, declared: &Declared, node: &mut ExprForLoop, detached: bool) -> Result<Expr> {
    let Some(call) = lanes_call(&node.expr).cloned() else { return Ok(Expr::ForLoop(node.clone())) };
    let (items, statements) =
        std::mem::take(&mut node.body.stmts).into_iter().partition(|statement| matches!(statement, Stmt::Item(_)));
    let items: Vec<Stmt> = items;
    node.body.stmts = statements;
    super::desugar::desugar(&mut node.body)?;
    let mut with_header = declared.clone();
    let header = Header::new(cx, &mut with_header, &call.args[0])?;
    let mut lowered = lower::lane_loop(&with_header, node.label.as_ref(), &node.pat, &header.iterator, &node.body)?;
    let groups = record_groups(&mut lowered.program);
    let Lowered { program, marks, count, notes } = &lowered;
    let speculates = program.speculates;

    let (token, done, from, started, iteration) =
        (cx.token(), done(), hidden("from", 0), hidden("started", 0), hidden("iteration", 0));
    let on_target = |code: TokenStream| if detached { cx.dispatch(quote!(), quote!(), code) } else { code };
    let mut emitter = Emitter::new(program, false);
    let flush = emitter.for_each_total(|total, place| on_target(quote!(#total.flush(#token, #place))));
    // A macro, because its names are those of where it is defined, whatever the body has declared since.
    let leaves = !flush.is_empty() && marks.leaving_exprs.len() + marks.leaving_stmts.len() > 0;
    let flush_macro = leaves.then(|| {
        quote!(
            macro_rules! __vdsl_flush { () => { #flush } }
        )
    });
    scalar_form(&mut node.body, program, marks, true, leaves.then(|| parse_quote!(__vdsl_flush!();)));

    let written =
        |name: &Ident| program.slices.iter().any(|slice| slice.written && *name == slice.place.root.tokens.to_string());
    let rest = Header::rest(cx, declared, &call.args[0], speculates.then_some(&written as _))?;
    let (attributes, label, pattern, body, for_token) =
        (&node.attrs, &node.label, &node.pat, &node.body, &node.for_token);
    // Unlike `enumerate`, a counter costs an unoptimised build no calls.
    let next = hidden("next", 0);
    let (start_counter, advance_counter) = match speculates || !program.reductions.is_empty() {
        true => {
            (quote!(let mut #next = #done;), quote!(let #iteration = #next; #next = usize::wrapping_add(#next, 1);))
        }
        false => (quote!(), quote!()),
    };
    let (counted, count) = (count, count.map(emit::name));
    let share = hidden("share", 0);
    let resume = Lifetime::new("'__resume", Span::mixed_site());
    let begin_iteration = match speculates {
        true => quote!(if #token.resumes(#done, #iteration) { #from = #iteration; continue #resume; }),
        false => quote!(#token.scalar_iteration(#share, &mut #started);),
    };
    let is_later_copy =
        |k: &usize| marks.reductions.entries().iter().any(|(_, update)| update.reductions[1..].contains(k));
    let addresses = (0..program.reductions.len()).filter(is_later_copy).map(|k| {
        let (address, value) = (
            hidden("address", k),
            with_place(&program.reductions[k].place, false, &|place| quote!((&raw const #place).addr())),
        );
        quote!(let #address = #value;)
    });

    let invariants = emitter.invariants(counted.as_slice());
    let steps = if program.types.conflict {
        // rustc is about to reject the scalar form, and the vector form would only repeat that.
        quote!(#from)
    } else {
        let hint = cx.options.lanes.as_ref().map_or(Ok(0), |hint| hint.base10_parse())?;
        let (results, form, write_back, variable) =
            (emitter.results(), emitter.vector_form(hint), emitter.write_back(&groups), hidden("form", 0));
        let run = on_target(quote!(__vdsl::run(#token, #variable, #from, #count)));
        quote!(if #token.is_scalar() { #from } else {
            #results
            let #variable = #form;
            #share = __vdsl::ScalarShare::of(&#variable);
            let #done = #run;
            #write_back
            #done
        })
    };
    let mut code = quote! {
        #invariants
        #(#addresses)*
        let mut #share = __vdsl::ScalarShare::All;
        let #done = #steps;
        #flush_macro
        let mut #started = 0usize;
        if #done < #count {
            #start_counter
            #share.align_next_loop();
            #(#attributes)*
            #label #for_token #pattern in #rest {
                #advance_counter
                #begin_iteration
                let () = match () { () => #body };
            }
        }
        #flush
    };
    if speculates {
        code = quote!(#resume: loop { #code break #resume; });
    }
    let (witnesses, totals, checks, explained) =
        (emitter.witnesses(), emitter.totals(), &header.checks, super::explain(cx, notes));
    let fields = (!detached).then(|| emitter.field_checks());
    code = quote!({ #checks #(#items)* #explained #fields #witnesses #totals let mut #from = 0usize; #code });
    // A `match` keeps alive the temporaries that a slice may borrow from, as `for` does.
    for (name, value) in header.temporaries.iter().rev() {
        code = quote!(match (#value,) { (mut #name,) => #code });
    }
    let (private, function) = (cx.private(Span::call_site()), &call.func);
    let own_token = detached.then(|| cx.dispatch(quote!(), quote!(), quote!(#token))).into_iter();
    // The user's import of `lanes` is still used, and still checked.
    let tokens = quote!({ use #private as __vdsl; let _ = #function(0..0); #(let #token = #own_token;)* #code });
    Ok(unparsed(cx, tokens))
}

/// For each record, the first one of the same variable.
fn record_groups(program: &mut Program) -> Vec<usize> {
    let places = program.records.iter().map(|record| record.place.clone()).collect_vec();
    let keys = places.iter().map(|place| program.key(place)).collect_vec();
    keys.iter().enumerate().map(|(k, key)| keys.iter().position(|other| other == key).unwrap_or(k)).collect_vec()
}

/// Tokens as an expression, without the cost of parsing them.
fn unparsed(cx: &Context, tokens: TokenStream) -> Expr {
    let private = cx.private(Span::call_site());
    let mut call: ExprMacro = parse_quote!(#private::verbatim! {});
    call.mac.tokens = tokens;
    Expr::Macro(call)
}
