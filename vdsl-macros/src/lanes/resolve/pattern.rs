//! Patterns, and which of their names are new variables.

use super::Resolver;
use crate::lanes::ir::Site;
use crate::lanes::ir::tree::{Bounds, Constructor, Pattern, PatternKind};
use crate::syntax::{is_capitalised, refuse};
use proc_macro2::Span;
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprPath, Pat, PatIdent, RangeLimits, Result, Token};

impl Resolver<'_> {
    /// Declares the pattern's names. Only a `refutable` one can name a constant.
    pub(super) fn pattern(&mut self, pattern: &Pat, refutable: bool) -> Result<Pattern> {
        let (first, inner) = (self.names.len(), |r: &mut Self, inner: &Pat| r.pattern(inner, refutable).map(Box::new));
        let mut may_be_variant = matches!(pattern, Pat::Path(_) | Pat::TupleStruct(_) | Pat::Struct(_));
        let kind = match pattern {
            Pat::Wild(_) | Pat::Rest(_) => PatternKind::Any,
            Pat::Paren(paren) => return self.pattern(&paren.pat, refutable),
            Pat::Type(typed) => {
                self.primitive(&typed.ty);
                PatternKind::Typed(inner(self, &typed.pat)?, (*typed.ty).clone())
            }
            Pat::Reference(reference) => PatternKind::Reference(inner(self, &reference.pat)?),
            Pat::Ident(name) if refutable && self.names_a_constant(name) => {
                may_be_variant = true;
                PatternKind::Equals(self.constant_name(name)?)
            }
            Pat::Ident(name) => self.name(name, refutable)?,
            Pat::Lit(literal) => PatternKind::Equals(self.detached(&Expr::Lit(literal.clone()))?),
            Pat::Path(path) => PatternKind::Equals(self.detached(&Expr::Path(path.clone()))?),
            Pat::Range(range) => {
                let mut bound =
                    |bound: &Option<Box<Expr>>| bound.as_deref().map(|bound| self.detached(bound)).transpose();
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                PatternKind::Range(Bounds { start: bound(&range.start)?, end: bound(&range.end)?, inclusive })
            }
            Pat::Or(alternatives) => {
                let cases = alternatives.cases.iter().map(|case| self.pattern(case, true)).collect::<Result<_>>()?;
                if self.names.len() > first {
                    let message =
                        "a lane loop cannot bind names inside `|`; write `name @ (a | b)`, or one arm for each case";
                    return refuse(pattern, message);
                }
                PatternKind::Or(cases)
            }
            Pat::Tuple(tuple) => self.pattern_list(Constructor::Tuple, &tuple.elems, refutable)?,
            Pat::Slice(slice) => self.pattern_list(Constructor::Array, &slice.elems, refutable)?,
            Pat::TupleStruct(tuple) => {
                self.pattern_list(Constructor::Named(tuple.path.clone(), None), &tuple.elems, refutable)?
            }
            Pat::Struct(named) => {
                let fields = named.fields.iter().map(|field| Ok((field.member.clone(), *inner(self, &field.pat)?)));
                PatternKind::Struct(named.path.clone(), fields.collect::<Result<_>>()?)
            }
            _ => return refuse(pattern, crate::lanes::ir::tree::UNMATCHABLE),
        };
        let names = self.names[first..].iter().map(|(name, _, binding)| (*binding, name.clone()));
        Ok(Pattern {
            kind,
            tokens: pattern.to_token_stream(),
            names: (refutable && may_be_variant).then(|| names.collect()),
        })
    }

    fn names_a_constant(&self, name: &PatIdent) -> bool {
        let is_bare = name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none();
        is_bare && is_capitalised(&name.ident) && !self.is_variable(&name.ident)
    }

    fn constant_name(&mut self, name: &PatIdent) -> Result<Site> {
        let path = ExprPath { attrs: Vec::new(), qself: None, path: name.ident.clone().into() };
        // A variable, which the pattern would hide, is an error here. `None` and its kin would need a type.
        if !name.ident.to_string().contains(char::is_lowercase) {
            self.proofs.push(quote_spanned!(name.ident.span()=> const { let _ = &#path; };));
        }
        self.detached(&Expr::Path(path))
    }

    fn name(&mut self, name: &PatIdent, refutable: bool) -> Result<PatternKind> {
        if name.by_ref.is_some() && name.mutability.is_some() {
            return refuse(name, "a lane loop cannot bind with `ref mut`; write `let x = &mut place` instead");
        }
        if refutable {
            // rustc rejects this if the name is a constant's, which the plain loop would compare with.
            let mut binding = name.ident.clone();
            binding.set_span(Span::mixed_site().located_at(binding.span()));
            self.proofs.push(quote!({ let #binding @ () = (); }));
        }
        let inner = name.subpat.as_ref().map(|(_, inner)| self.pattern(inner, refutable).map(Box::new)).transpose()?;
        let (by_reference, mutable) = (name.by_ref.is_some(), name.mutability.is_some());
        Ok(PatternKind::Name { binding: self.declare(&name.ident), by_reference, mutable, inner })
    }

    fn pattern_list(
        &mut self,
        constructor: Constructor,
        patterns: &Punctuated<Pat, Token![,]>,
        refutable: bool,
    ) -> Result<PatternKind> {
        let is_rest = |pattern: &Pat| matches!(pattern, Pat::Rest(_));
        let names_rest =
            |pattern: &&Pat| matches!(pattern, Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) if is_rest(inner));
        if let Some(named) = patterns.iter().find(names_rest) {
            return refuse(named, "a lane loop cannot bind the rest of a slice; name each element, or use `..`");
        }
        let items = patterns.iter().filter(|pattern| !is_rest(pattern)).map(|pattern| self.pattern(pattern, refutable));
        Ok(PatternKind::List(constructor, items.collect::<Result<_>>()?, patterns.iter().position(is_rest)))
    }
}
