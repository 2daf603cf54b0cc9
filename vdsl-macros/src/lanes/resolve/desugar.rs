//! Rewrites the standard macros that a lane loop may use, and one idiom, as syntax that the later passes can see into.

use crate::syntax::{conjuncts, quoted, refuse, same_expr, unwrapped};
use crate::walk::{Node, Walk};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprIf, ExprMacro, Ident, Macro, Pat, Result, Stmt, Token};

/// Gives the proofs that the macros are std's.
pub fn desugar(body: &mut Block) -> Result<Vec<TokenStream>> {
    let (mut outcome, mut proofs) = (Ok(()), Vec::new());
    Walk(&mut |node| {
        let is_item = matches!(node, Node::Item(_));
        if let Err(error) = rewrite(node, &mut proofs) {
            outcome = Err(error);
        }
        !is_item
    })
    .visit_block_mut(body);
    outcome.map(|()| proofs)
}

pub fn macro_name(mac: &Macro) -> String {
    mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Whether a macro is named as std's are. For a bare name, [`proof`] has to confirm it.
pub fn seems_standard(mac: &Macro) -> bool {
    let segments = &mac.path.segments;
    segments.len() == 1 || segments.len() == 2 && (segments[0].ident == "std" || segments[0].ident == "core")
}

/// A macro of the user's by this name would be ambiguous beside the one that a glob import brings in.
pub fn proof(mac: &Macro) -> Option<TokenStream> {
    let name = mac.path.get_ident()?;
    let arguments = match name.to_string().trim_start_matches("debug_") {
        "assert" => quote!(true),
        "matches" => quote!((), ()),
        "cfg" => quote!(all()),
        _ => quote!(0, 0),
    };
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    Some(quote!(let _ = || { use __vdsl::proofs::std_macros::*; #name!(#arguments) };))
}

fn rewrite(node: Node, proofs: &mut Vec<TokenStream>) -> Result<()> {
    match node {
        Node::Stmt(statement) => {
            if let Stmt::Macro(call) = statement {
                let expr = ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
                *statement = Stmt::Expr(Expr::Macro(expr), call.semi_token);
            }
        }
        Node::Expr(expr) => {
            if let Expr::Macro(call) = expr
                && seems_standard(&call.mac)
                && let Some(tokens) = expand(&call.mac)?
            {
                if call.mac.tokens.to_string().replace(' ', "").contains("#[cfg") {
                    return refuse(
                        &call.mac,
                        "a lane loop cannot see `#[cfg]` inside a macro call; compute the value before it",
                    );
                }
                proofs.extend(proof(&call.mac));
                let attributes = &call.attrs;
                *expr = syn::parse2(if attributes.is_empty() { tokens } else { quote!(#(#attributes)* { #tokens }) })?;
            }
            if let Expr::If(branch) = expr {
                split_compared_tuples(branch);
            }
        }
        _ => {}
    }
    Ok(())
}

/// In `if e < best.0 { best = (e, i); }`, assigns to `(best.0, best.1)`, which shows it to be an arg-min.
fn split_compared_tuples(branch: &mut ExprIf) {
    let mut compared = Vec::new();
    for condition in conjuncts(&branch.cond) {
        let Expr::Binary(binary) = unwrapped(condition) else { continue };
        for side in [&binary.left, &binary.right] {
            if let Expr::Field(field) = unwrapped(side)
                && is_named_place(&field.base)
            {
                compared.push(&*field.base);
            }
        }
    }
    for statement in &mut branch.then_branch.stmts {
        if let Stmt::Expr(Expr::Assign(assign), _) = statement
            && let Expr::Tuple(values) = &*assign.right
            && compared.iter().any(|owner| same_expr(owner, &assign.left))
        {
            let (owner, positions) = (&assign.left, (0..values.elems.len()).map(syn::Index::from));
            *assign.left = syn::parse_quote_spanned!(owner.span()=> (#(#owner.#positions,)*));
        }
    }
}

fn is_named_place(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(_)) || matches!(expr, Expr::Field(field) if is_named_place(&field.base))
}

fn expand(mac: &Macro) -> Result<Option<TokenStream>> {
    let name = macro_name(mac);
    // Lints stay quiet about the scaffolding, and a panic is reported at the user's line.
    let (span, quiet) = (mac.path.span(), Span::mixed_site().located_at(mac.path.span()));
    let checked = name.strip_prefix("debug_").unwrap_or(&name);
    let expanded = match checked {
        "matches" if checked == name => mac.parse_body_with(|input: ParseStream| {
            let value: Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?.into_iter();
            input.parse::<Option<Token![,]>>()?;
            Ok(quote_spanned!(quiet=> (match #value { #pattern #(if #guard)* => true, _ => false })))
        })?,
        "assert" => mac.parse_body_with(|input: ParseStream| {
            let condition: Expr = input.parse()?;
            input.parse::<Option<Token![,]>>()?;
            let mut message: TokenStream = input.parse()?;
            if message.is_empty() {
                let text = format!("assertion failed: {}", quoted(&condition)).replace('{', "{{").replace('}', "}}");
                message = quote!(#text);
            }
            let panic = quote_spanned!(span=> ::core::panic!(#message));
            Ok(quote_spanned!(quiet=> if (#condition) {} else { #panic }))
        })?,
        "assert_eq" | "assert_ne" => mac.parse_body_with(|input: ParseStream| {
            let (left, _, right): (Expr, Token![,], Expr) = (input.parse()?, input.parse()?, input.parse()?);
            let rest: TokenStream = input.parse()?;
            let (a, b) = (Ident::new("left", quiet), Ident::new("right", quiet));
            let holds = if checked == "assert_eq" {
                quote_spanned!(quiet=> *#a == *#b)
            } else {
                quote_spanned!(quiet=> *#a != *#b)
            };
            // Under another name, so that it is not expanded again.
            let original = Ident::new(checked, span);
            let report = quote_spanned!(span=> use ::core::#original as __vdsl_assert; __vdsl_assert!(#a, #b #rest););
            Ok(quote_spanned!(quiet=> match (&(#left), &(#right)) {
                (#a, #b) => if #holds {} else { #report ::core::unreachable!() }
            }))
        })?,
        _ => return Ok(None),
    };
    Ok(Some(if checked == name {
        expanded
    } else {
        quote_spanned!(quiet=> if ::core::cfg!(debug_assertions) { #expanded })
    }))
}
