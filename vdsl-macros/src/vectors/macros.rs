//! The arguments of macros, where they are expressions.

use super::Pass;
use super::calls::CALL_UNDER_MASK;
use super::swizzle::Use;
use super::types::Ty;
use proc_macro2::{Punct, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Expr, Macro, Result};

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
        if !matches!(&*name, "shuffle" | "matches") {
            self.refuse_under_mask(&call.path, CALL_UNDER_MASK);
            self.needs_a_lane();
        }
        let Ok(mut arguments) = parsed else { return Ty::Unknown };
        let (before, count) = (self.tally, arguments.leading.len());
        if name == "shuffle" && matches!(count, 2 | 3) {
            return self.shuffle(call, arguments);
        }
        let asserts = matches!(&*name, "assert" | "debug_assert");
        // What an unknown macro does with an argument is anybody's guess.
        let usage = match name.trim_start_matches("debug_") {
            "vec" | "dbg" => Use::Value,
            "assert" | "assert_eq" | "assert_ne" | "format" | "format_args" | "print" | "println" | "eprint"
            | "eprintln" | "panic" => Use::Shared,
            _ => Use::Place,
        };
        let (mut types, was_unknown) = (Vec::new(), self.in_unknown_macro);
        self.in_unknown_macro |= usage == Use::Place && !name.starts_with("write") || name == "dbg";
        for (position, (argument, _)) in arguments.leading.iter_mut().enumerate() {
            match position {
                0 if asserts => self.boolean(argument),
                0 if name.starts_with("write") => _ = self.used(argument, Use::Place),
                _ => types.push(self.used(argument, if name.starts_with("write") { Use::Shared } else { usage })),
            }
        }
        self.in_unknown_macro = was_unknown;
        let after = self.tally;
        if after.vector_work + after.probes + after.rewrites > before.vector_work + before.probes + before.rewrites {
            let written = std::mem::replace(&mut call.tokens, arguments.to_token_stream());
            if let (true, [(_, separator)]) = (asserts, &arguments.leading[..]) {
                // The message would otherwise show the rewritten condition.
                let comma = separator.is_none().then(|| quote!(,));
                call.tokens.extend(quote!(#comma "assertion failed: {}", ::core::stringify!(#written)));
            }
        }
        if name == "vec" { Ty::sequence(types.into_iter().next().unwrap_or(Ty::Unknown)) } else { Ty::Unknown }
    }

    fn shuffle(&mut self, call: &mut Macro, mut arguments: Arguments) -> Ty {
        let sources = arguments.leading.len() - 1;
        let types: Vec<Ty> = arguments.leading[..sources].iter_mut().map(|(source, _)| self.expr(source)).collect();
        if types.iter().any(|ty| *ty != Ty::Vector && !ty.is_opaque()) {
            // It is somebody's own macro.
            call.tokens = arguments.to_token_stream();
            return Ty::Unknown;
        }
        let token = self.token();
        call.tokens = quote!(@in #token; #arguments);
        Ty::Vector
    }
}
