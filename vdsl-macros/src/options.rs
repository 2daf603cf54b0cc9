//! The arguments of `#[vkernel(..)]`.

use proc_macro2::TokenStream;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, Ident, LitInt, Path, Result};

/// The runtime's list, which a test compares with this.
const TARGETS: &[&str] = &["scalar", "sse42", "avx2", "avx512", "avx512icl", "neon", "simd128"];

#[derive(Default)]
pub struct Options {
    /// `None` for all.
    pub targets: Option<Vec<Ident>>,
    pub lanes: Option<LitInt>,
    pub elemental: bool,
    pub explain: bool,
    pub relaxed: bool,
    pub crate_path: Option<Path>,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        let mut seen = Vec::new();
        let parser = syn::meta::parser(|meta| {
            let name = meta.path.get_ident().map(Ident::to_string).unwrap_or_default();
            if seen.contains(&name) {
                return Err(meta.error(format!("`{name}` is given twice")));
            }
            options.parse_one(&name, &meta)?;
            seen.push(name);
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(options)
    }

    fn parse_one(&mut self, name: &str, meta: &ParseNestedMeta) -> Result<()> {
        let misspelt = |form: &str| meta.error(format!("write this option as `{form}`"));
        match name {
            "targets" if !meta.input.peek(syn::token::Paren) => return Err(misspelt("targets(avx2, neon)")),
            "targets" => self.targets = Some(parse_targets(meta)?),
            "lanes" => {
                let count: LitInt = meta.value().and_then(|value| value.parse()).map_err(|_| misspelt("lanes = 32"))?;
                if !count.base10_parse::<usize>().is_ok_and(|count| count > 0) {
                    return Err(Error::new(count.span(), "`lanes` must be a positive number of lanes, such as 32"));
                }
                self.lanes = Some(count);
            }
            "crate" => {
                let path = meta.value().and_then(Path::parse_mod_style);
                self.crate_path = Some(path.map_err(|_| misspelt("crate = path::to::vdsl"))?);
            }
            "elemental" | "explain" | "relaxed" if !meta.input.is_empty() && !meta.input.peek(syn::Token![,]) => {
                return Err(misspelt(name));
            }
            "elemental" => self.elemental = true,
            "explain" => self.explain = true,
            "relaxed" => self.relaxed = true,
            _ => {
                return Err(meta.error(
                    "unknown option; `vkernel` takes `targets(..)`, `lanes = N`, `elemental`, `relaxed`, `explain` \
                     and `crate = path`",
                ));
            }
        }
        Ok(())
    }
}

fn parse_targets(meta: &ParseNestedMeta) -> Result<Vec<Ident>> {
    let content;
    syn::parenthesized!(content in meta.input);
    let names = content
        .parse_terminated(<Ident as syn::parse::Parse>::parse, syn::Token![,])
        .map_err(|error| Error::new(error.span(), "write this option as `targets(avx2, neon)`"))?;
    match names.iter().find(|name| !TARGETS.iter().any(|known| *name == known)) {
        Some(unknown) => Err(Error::new(
            unknown.span(),
            format!("unknown target `{unknown}`; the targets are {}", TARGETS.join(", ")),
        )),
        None => Ok(names.into_iter().collect()),
    }
}
