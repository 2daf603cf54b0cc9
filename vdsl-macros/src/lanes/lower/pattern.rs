//! Patterns: the condition under which one matches, and the names that it declares.

use super::value::{Constructor, Value, shape_of};
use super::{Lowering, refuse, site};
use crate::collections::Collect;
use crate::lanes::declared::{element_type, referent};
use crate::lanes::ir::place::Place;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Compare, Id, Input};
use crate::syntax::primitive_name;
use crate::walk::{Node, Walk};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, Member, Pat, PatIdent, RangeLimits, Result, Token, Type};

impl Lowering<'_> {
    /// For a pattern that always matches.
    pub(super) fn bind(&mut self, pattern: &Pat, value: Value) -> Result<()> {
        self.match_pattern(pattern, value, false).map(drop)
    }

    pub(super) fn test_pattern(&mut self, pattern: &Pat, value: Value) -> Result<Id> {
        Ok(self.match_pattern(pattern, value, true)?.unwrap_or_else(|| self.p.boolean(true)))
    }

    fn both(&mut self, a: Option<Id>, b: Option<Id>) -> Option<Id> {
        a.zip(b).map(|(a, b)| self.p.and(a, b)).or(a).or(b)
    }

    /// `None` if it always matches.
    fn match_pattern(&mut self, pattern: &Pat, value: Value, refutable: bool) -> Result<Option<Id>> {
        let names_a_constant = matches!(pattern, Pat::Ident(name) if is_constant(name));
        if refutable
            && (names_a_constant || matches!(pattern, Pat::Path(_) | Pat::TupleStruct(_) | Pat::Struct(_)))
            && let Value::Read(place, _) | Value::Place(place) = value.clone().referent()
            && self.p.first_dynamic(&place.path).is_none()
        {
            return self.match_outside(pattern, place).map(Some);
        }
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Ok(None),
            Pat::Paren(inner) => self.match_pattern(&inner.pat, value, refutable),
            Pat::Type(typed) => {
                let value = self.ascribe(value, &typed.ty, pattern)?;
                self.match_pattern(&typed.pat, value, refutable)
            }
            Pat::Reference(inner) => {
                let target = self.deref(value, pattern);
                let value = self.read(target, pattern)?;
                self.match_pattern(&inner.pat, value, refutable)
            }
            Pat::Ident(name) if refutable && names_a_constant => {
                let path = syn::ExprPath { attrs: Vec::new(), qself: None, path: name.ident.clone().into() };
                self.equals(value, &Expr::Path(path), pattern)
            }
            Pat::Ident(name) => {
                if refutable {
                    // rustc rejects this if the name is a constant's, which the plain loop would compare with.
                    let mut binding = name.ident.clone();
                    binding.set_span(proc_macro2::Span::mixed_site().located_at(binding.span()));
                    self.p.assertions.push(quote!({ let #binding @ () = (); }));
                }
                let condition = name
                    .subpat
                    .as_ref()
                    .map(|(_, inner)| self.match_pattern(inner, value.clone(), refutable))
                    .transpose()?;
                self.bind_name(name, value)?;
                Ok(condition.flatten())
            }
            Pat::Lit(literal) => self.equals(value, &Expr::Lit(literal.clone()), pattern),
            Pat::Path(path) => self.equals(value, &Expr::Path(path.clone()), pattern),
            Pat::Range(range) => {
                let (value, mut condition) = (self.leaf(value, pattern)?, None);
                if let Some(start) = &range.start {
                    let start = self.pattern_constant(start, value)?;
                    condition = Some(self.p.compare(Compare::Le, start, value));
                }
                if let Some(end) = &range.end {
                    let end = self.pattern_constant(end, value)?;
                    let below = self.p.compare(
                        if matches!(range.limits, RangeLimits::Closed(_)) { Compare::Le } else { Compare::Lt },
                        value,
                        end,
                    );
                    condition = self.both(condition, Some(below));
                }
                Ok(condition)
            }
            Pat::Or(alternatives) => self.match_any(&alternatives.cases, value, pattern),
            Pat::Tuple(tuple) => self.match_list(Constructor::Tuple, &tuple.elems, value, refutable, pattern),
            Pat::Slice(slice) => self.match_list(Constructor::Array, &slice.elems, value, refutable, pattern),
            Pat::TupleStruct(tuple) if !refutable => {
                self.match_list(Constructor::Tuple, &tuple.elems, value, false, pattern)
            }
            Pat::Struct(fields) if !refutable => {
                for field in &fields.fields {
                    let part = self.part(&value, &Constructor::Tuple, &field.member, &field.pat)?;
                    self.bind(&field.pat, part)?;
                }
                Ok(None)
            }
            _ => refuse(
                pattern,
                "a lane loop cannot match this pattern lane by lane; use literals, ranges, tuples, `|` and guards",
            ),
        }
    }

    fn bind_name(&mut self, name: &PatIdent, value: Value) -> Result<()> {
        let value = match (&name.by_ref, &name.mutability) {
            (Some(_), Some(_)) => {
                return refuse(name, "a lane loop cannot bind with `ref mut`; write `let x = &mut place` instead");
            }
            (Some(_), None) => value.reference(),
            (None, Some(_)) if !matches!(value, Value::Ref(_) | Value::Unset(_)) => {
                self.mutable(site(name), value, name)?
            }
            (None, _) => value,
        };
        self.declare(&name.ident, value);
        Ok(())
    }

    /// Uses a written type: for the elements that it shows a value to have, and for the types of its lanes.
    pub(super) fn ascribe(&mut self, value: Value, ty: &Type, at: &dyn ToTokens) -> Result<Value> {
        if matches!(value, Value::Ref(_) | Value::Never | Value::Unset(_)) || matches!(ty, Type::Reference(_)) {
            return Ok(value);
        }
        if let Some(primitive) = primitive_name(ty).and_then(|name| Ty::named(&name)) {
            let leaf = self.leaf(value, at)?;
            self.p.types.unify(self.p.ty(leaf), primitive);
            return Ok(Value::Leaf(leaf));
        }
        let Some((constructor, len)) = shape_of(Some(ty)).filter(|(_, len)| *len <= super::value::MAX_ARRAY) else {
            self.note_ascription(&value, ty);
            return Ok(value);
        };
        let mut items = Vec::new();
        for k in 0..len {
            let item = self.member(value.clone(), &constructor, &k.into(), at)?;
            let item = self.read(item, at)?;
            let item_type = if let Type::Tuple(tuple) = referent(ty) { tuple.elems.get(k) } else { element_type(ty) };
            items.push(match item_type {
                Some(item_type) => self.ascribe(item, item_type, at)?,
                None => item,
            });
        }
        Ok(Value::list(constructor, items))
    }

    fn pattern_constant(&mut self, constant: &Expr, like: Id) -> Result<Id> {
        // The expression may be a copy, which the scalar form does not have: the value's own type stands for it.
        match self.try_literal(constant, Some(self.p.ty(like)))? {
            Some(literal) => Ok(literal),
            None => {
                let value = self.place(constant)?;
                self.leaf(value, constant)
            }
        }
    }

    fn equals(&mut self, value: Value, constant: &Expr, at: &Pat) -> Result<Option<Id>> {
        let value = self.leaf(value, at)?;
        let constant = self.pattern_constant(constant, value)?;
        Ok(Some(match self.p.as_integer(constant) {
            Some(1) if self.p.types.same(self.p.ty(constant), Ty::BOOL) => value,
            _ => self.p.compare(Compare::Eq, value, constant),
        }))
    }

    /// A part of a value, which is a reference if the value is one.
    fn part(&mut self, value: &Value, constructor: &Constructor, member: &Member, at: &dyn ToTokens) -> Result<Value> {
        let part = self.member(value.clone(), constructor, member, at)?;
        if matches!(value, Value::Ref(_)) { Ok(part.reference()) } else { self.read(part, at) }
    }

    fn match_list(
        &mut self,
        constructor: Constructor,
        patterns: &Punctuated<Pat, Token![,]>,
        value: Value,
        refutable: bool,
        at: &Pat,
    ) -> Result<Option<Id>> {
        let is_rest = |pattern: &Pat| matches!(pattern, Pat::Rest(_));
        let names_rest =
            |pattern: &&Pat| matches!(pattern, Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) if is_rest(inner));
        if let Some(named) = patterns.iter().find(names_rest) {
            return refuse(named, "a lane loop cannot bind the rest of a slice; name each element, or use `..`");
        }
        let rest = patterns.iter().position(is_rest);
        let len = match self.expand(value.clone().referent(), at)? {
            Value::Group(Constructor::Padded(_) | Constructor::Record(_), _) => None,
            Value::Group(_, items) => Some(items.len()),
            _ => None,
        };
        let mut condition = None;
        let sliced = refutable
            && matches!(constructor, Constructor::Array)
            && !matches!(value.clone().referent(), Value::Bundled(_) | Value::Bytes(..));
        match (len, rest) {
            (Some(len), _)
                if len + (rest.is_some() as usize) < patterns.len() || rest.is_none() && len > patterns.len() =>
            {
                return refuse(at, format!("this pattern does not fit the value's {len} elements"));
            }
            (None, Some(rest)) if rest + 1 < patterns.len() => {
                return refuse(
                    at,
                    "the macro cannot see how many elements this has; write a `_` for each one that is skipped",
                );
            }
            (None, _) if sliced => {
                let (actual, wanted) = (
                    self.length(value.clone(), at)?,
                    self.p.integer((patterns.len() - rest.is_some() as usize) as i128, Ty::USIZE),
                );
                condition =
                    Some(self.p.compare(if rest.is_some() { Compare::Le } else { Compare::Eq }, wanted, actual));
            }
            _ => {}
        }
        let entry = self.lanes;
        if let Some(long_enough) = condition {
            self.lanes = self.p.and(entry, long_enough);
        }
        for (k, pattern) in
            patterns.iter().enumerate().filter(|(_, pattern)| !matches!(pattern, Pat::Rest(_) | Pat::Wild(_)))
        {
            let position = if rest.is_some_and(|rest| k > rest) { len.unwrap_or(0) + k - patterns.len() } else { k };
            let part = self.part(&value, &constructor, &position.into(), pattern)?;
            let matches = self.match_pattern(pattern, part, refutable)?;
            condition = self.both(condition, matches);
        }
        self.lanes = entry;
        Ok(condition)
    }

    fn match_any(&mut self, cases: &Punctuated<Pat, Token![|]>, value: Value, at: &Pat) -> Result<Option<Id>> {
        // The constants of a pattern are cheap, but each use of a read would load it again.
        let value = if cases.iter().all(|case| matches!(case, Pat::Lit(_) | Pat::Range(_))) {
            Value::Leaf(self.leaf(value, at)?)
        } else {
            value
        };
        let (names, mut any) = (self.names.len(), None);
        for case in cases {
            let matches = self.test_pattern(case, value.clone())?;
            if self.names.len() > names {
                return refuse(
                    at,
                    "a lane loop cannot bind names inside `|`; write `name @ (a | b)`, or one arm for each case",
                );
            }
            any = Some(any.map_or(matches, |any| self.p.or(any, matches)));
        }
        Ok(any)
    }

    /// Matches a value from outside the loop before the loop, where it may be of any type.
    fn match_outside(&mut self, pattern: &Pat, place: Place) -> Result<Id> {
        self.note_whole_read(&place);
        self.check_invariant(&place);
        let mut names = Vec::new();
        Walk(&mut |node| {
            if let Node::Binding(name) = node
                && !is_constant(name)
            {
                names.push(name.ident.clone());
            }
            true
        })
        .visit_pat_mut(&mut pattern.clone());
        let mut input = |result, otherwise, ty| {
            let name = (site(pattern), quote!(#result).to_string(), self.p.key(&place));
            let arms = quote!({
                #[allow(unused_variables)] #pattern => #result,
                #[allow(unreachable_patterns)] _ => #otherwise
            });
            self.p.input(Input::Around(quote!(match), place.clone(), arms), name, ty)
        };
        let bound: Vec<Id> = names
            .iter()
            .map(|name| {
                input(quote!(__vdsl::plain::value(&#name).0), quote!(::core::default::Default::default()), None)
            })
            .collect_vec();
        let matches = input(quote!(true), quote!(false), Some(Ty::BOOL));
        names.iter().zip(bound).for_each(|(name, value)| self.declare(name, Value::Leaf(value)));
        Ok(matches)
    }
}

/// Whether a name in a pattern is taken for a constant or a variant.
fn is_constant(name: &PatIdent) -> bool {
    name.mutability.is_none() && name.subpat.is_none() && name.ident.to_string().starts_with(char::is_uppercase)
}
