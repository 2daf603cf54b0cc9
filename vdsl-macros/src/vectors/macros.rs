//! The arguments of macros, where they are expressions.

use super::Pass;
use super::calls::CALL_UNDER_MASK;
use super::swizzle::Use;
use super::template::Template;
use super::types::Ty;
use crate::syntax::unwrapped;
use proc_macro2::{Ident, Punct, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::{Expr, ExprMacro, Macro, Result, parse_quote};

/// The leading expressions of a macro's input, each with the `,` or `;` after it, and whatever follows them.
struct Arguments {
    leading: Vec<(Expr, Option<Punct>)>,
    rest: TokenStream,
}

impl Arguments {
    fn parse(input: ParseStream, most: usize) -> Result<Self> {
        let mut leading = Vec::new();
        while !input.is_empty() && leading.len() < most {
            let expr = input.parse()?;
            let separator = if input.is_empty() { None } else { Some(input.parse::<Punct>()?) };
            if separator.as_ref().is_some_and(|separator| !matches!(separator.as_char(), ',' | ';')) {
                return Err(input.error("not a list of expressions"));
            }
            leading.push((expr, separator));
        }
        Ok(Self { leading, rest: input.parse()? })
    }
}

impl ToTokens for Arguments {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.leading.iter().for_each(|(expr, separator)| tokens.extend(quote!(#expr #separator)));
        self.rest.to_tokens(tokens);
    }
}

impl Pass<'_> {
    pub(super) fn macro_call(&mut self, call: &mut Macro) -> Ty {
        let name = call.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
        let most = match &*name {
            "stringify" | "concat" | "cfg" | "env" | "line" | "offset_of" | "quote" => return Ty::Unknown,
            "matches" => 1,
            _ => usize::MAX,
        };
        let parsed = call.parse_body_with(|input: ParseStream| Arguments::parse(input, most));
        let ty = parsed.map_or(Ty::Unknown, |arguments| self.macro_arguments(call, &name, arguments));
        if name != "matches" {
            self.refuse_under_mask(&call.path, CALL_UNDER_MASK);
        }
        self.needs_a_lane();
        ty
    }

    fn macro_arguments(&mut self, call: &mut Macro, name: &str, mut arguments: Arguments) -> Ty {
        let before = self.tally;
        let asserts = matches!(name, "assert" | "debug_assert");
        // What an unknown macro does with an argument is anybody's guess.
        let usage = match name.trim_start_matches("debug_") {
            "vec" | "dbg" => Use::Value,
            "assert" | "assert_eq" | "assert_ne" | "format" | "format_args" | "print" | "println" | "eprint"
            | "eprintln" | "panic" => Use::Shared,
            _ => Use::Place,
        };
        let (mut types, around) = (Vec::new(), (self.in_macro, self.in_unknown_macro));
        self.in_macro = true;
        self.in_unknown_macro |= usage == Use::Place && !name.starts_with("write") || name == "dbg";
        for (position, (argument, _)) in arguments.leading.iter_mut().enumerate() {
            match position {
                0 if asserts => self.boolean(argument),
                0 if name.starts_with("write") => _ = self.used(argument, Use::Place),
                _ => types.push(self.used(argument, if name.starts_with("write") { Use::Shared } else { usage })),
            }
        }
        (self.in_macro, self.in_unknown_macro) = around;
        if self.tally.changes() > before.changes() {
            let written = std::mem::replace(&mut call.tokens, arguments.to_token_stream());
            if let (true, [(_, separator)]) = (asserts, &arguments.leading[..]) {
                // The message would otherwise show the rewritten condition.
                let comma = separator.is_none().then(|| quote!(,));
                call.tokens.extend(quote!(#comma "assertion failed: {}", ::core::stringify!(#written)));
            }
        }
        if name == "vec" { Ty::sequence(types.into_iter().next().unwrap_or(Ty::Unknown)) } else { Ty::Unknown }
    }

    /// A macro whose value is used. The result of `shuffle!` is unwrapped, which proves that the macro was vdsl's.
    pub(super) fn macro_value(&mut self, expr: &mut Expr) -> Ty {
        let Expr::Macro(ExprMacro { mac: call, .. }) = expr else { return Ty::Unknown };
        let Some((span, mut arguments)) = as_shuffle(call) else { return self.macro_call(call) };
        let sources = arguments.leading.len() - 1;
        let types: Vec<Ty> = arguments.leading[..sources].iter_mut().map(|(source, _)| self.expr(source)).collect();
        if types.iter().any(|ty| !ty.is_vector() && !ty.is_opaque()) {
            call.tokens = arguments.to_token_stream();
            self.refuse_under_mask(&call.path, CALL_UNDER_MASK);
            return Ty::Unknown;
        }
        let (runtime, token, mut template) = (self.runtime(span), self.token(), Template::default());
        let indices = &mut arguments.leading[sources].0;
        if !matches!(unwrapped(indices), Expr::Const(_)) && may_be_generic(indices.to_token_stream(), &self.generics) {
            *indices = parse_quote!(const { #indices });
        }
        call.tokens = quote!(@in #token; #arguments);
        let shuffled = template.take(expr);
        *expr = template.fill(quote_spanned!(span=> #runtime::Shuffled::__vdsl_vector(#shuffled)));
        Ty::Vector
    }
}

/// Where the name of a `shuffle!` is, and its arguments, unless those show it to be somebody's own macro.
fn as_shuffle(call: &Macro) -> Option<(Span, Arguments)> {
    let name = &call.path.segments.last().filter(|last| last.ident == "shuffle")?.ident;
    let arguments = call.parse_body_with(|input: ParseStream| Arguments::parse(input, usize::MAX)).ok()?;
    let ([_, (indices, _)] | [_, _, (indices, _)]) = &arguments.leading[..] else { return None };
    let may_be_constant_array = match unwrapped(indices) {
        Expr::Path(path) => path.path.segments.last()?.ident.to_string().starts_with(char::is_uppercase),
        other => !matches!(other, Expr::Lit(_) | Expr::Reference(_) | Expr::Closure(_)),
    };
    may_be_constant_array.then_some((name.span(), arguments))
}

/// Whether the tokens name one of the kernel's `generics`, or what is likely one of its `impl`: `Self`, or a capital.
fn may_be_generic(tokens: TokenStream, generics: &[Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => may_be_generic(group.stream(), generics),
        TokenTree::Ident(name) => {
            generics.contains(&name) || name == "Self" || matches!(name.to_string().as_bytes(), [b'A'..=b'Z'])
        }
        _ => false,
    })
}
