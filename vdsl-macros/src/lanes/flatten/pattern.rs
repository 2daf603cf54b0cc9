//! Patterns: the condition under which one matches, and the values of the names that it declares.

use super::optional::Optional;
use super::value::{Value, shape_of};
use super::{At, Flattener};
use crate::lanes::costs::MAX_APART;
use crate::lanes::ir::flow::Step;
use crate::lanes::ir::place::{Place, RootKind, element_type, mutability, referent};
use crate::lanes::ir::tree::{Binding, Constructor, Kind, Literal, Pattern, PatternKind};
use crate::lanes::ir::types::{Anchor, Key, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Input, Op, Site, Values};
use crate::syntax::{primitive_name, refuse};
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::{Member, Result, Type};

const UNCOUNTED: &str = "the macro cannot see how many fields this has; write a `_` for each one that is skipped";

impl Flattener<'_> {
    pub(super) fn local(&mut self, pattern: &Pattern, init: Option<Site>, otherwise: Option<Site>) -> Result<()> {
        let Some(init) = init else {
            self.declare(pattern);
            return Ok(());
        };
        let value = self.eval(init)?;
        let Some(otherwise) = otherwise else { return self.bind(pattern, value) };
        let matches = self.test(pattern, value)?;
        let fails = self.apply(Op::Not, &[matches]);
        self.branch(fails, &mut |f| f.eval(otherwise), &mut |_| Ok(Value::unit()), &pattern.tokens).map(drop)
    }

    /// For a `let` without a value.
    fn declare(&mut self, pattern: &Pattern) {
        match &pattern.kind {
            PatternKind::Name { binding, .. } => self.bindings[binding.0] = self.variable(),
            PatternKind::Typed(inner, _) | PatternKind::Reference(inner) => self.declare(inner),
            PatternKind::List(_, items, _) => items.iter().for_each(|item| self.declare(item)),
            PatternKind::Struct(_, fields) => fields.iter().for_each(|(_, field)| self.declare(field)),
            _ => {}
        }
    }

    /// For a pattern that always matches.
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value) -> Result<()> {
        self.matches(pattern, value, false).map(drop)
    }

    pub(super) fn test(&mut self, pattern: &Pattern, value: Value) -> Result<Id> {
        Ok(self.matches(pattern, value, true)?.unwrap_or_else(|| self.boolean(true)))
    }

    /// `None` if it always matches.
    fn matches(&mut self, pattern: &Pattern, value: Value, refutable: bool) -> Result<Option<Id>> {
        let at = &pattern.tokens;
        if let (Some(names), Some(spot)) = (&pattern.names, self.spot(&value))
            && self.is_constant(&spot.place)
        {
            return Ok(Some(self.match_outside(pattern, names, spot.place)));
        }
        match &pattern.kind {
            PatternKind::Any => Ok(None),
            PatternKind::Typed(inner, ty) => {
                self.ascribe(value, ty, at).and_then(|value| self.matches(inner, value, refutable))
            }
            PatternKind::Reference(inner) => {
                let value = self.deref(value, at).and_then(|target| self.read(target, at))?;
                self.matches(inner, value, refutable)
            }
            PatternKind::Name { binding, by_reference, mutable, inner } => {
                let condition =
                    inner.as_ref().map(|inner| self.matches(inner, value.clone(), refutable)).transpose()?;
                self.bindings[binding.0] = match value {
                    _ if *by_reference => value.reference(),
                    _ if !*mutable || matches!(value, Value::Ref(_)) => value,
                    _ => {
                        let variable = self.variable();
                        self.write(variable.clone(), value, at).map(|()| variable)?
                    }
                };
                Ok(condition.flatten())
            }
            PatternKind::Equals(constant) => self.match_constant(*constant, value, at).map(Some),
            PatternKind::Range(bounds) => {
                let value = self.leaf(value, at).map(|value| self.as_lane(value))?;
                let bounds = self.bounds(bounds, &mut |f, bound| f.pattern_constant(bound, value))?;
                Ok(self.is_within(bounds, value))
            }
            PatternKind::Or(cases) => {
                let mut any = None;
                for case in cases {
                    let matches = self.test(case, value.clone())?;
                    any = Some(any.map_or(matches, |any| self.binary(Binary::Or, any, matches)));
                }
                Ok(any)
            }
            PatternKind::List(Constructor::Named(path, _), items, rest) if pattern.names.is_some() => {
                if rest.is_some_and(|rest| rest < items.len()) {
                    return refuse(at, UNCOUNTED);
                }
                self.match_variant(path, &mut items.iter().enumerate().map(|(k, item)| (k.into(), item)), value, at)
            }
            PatternKind::Struct(path, fields) if pattern.names.is_some() => {
                self.match_variant(path, &mut fields.iter().map(|(member, field)| (member.clone(), field)), value, at)
            }
            PatternKind::List(constructor, items, rest) => {
                self.match_list((constructor, items, *rest), value, refutable, at)
            }
            PatternKind::Struct(_, fields) => {
                for (member, field) in fields {
                    let part = self.field(value.clone(), member, &field.tokens)?;
                    self.match_part(field, part, &value, false)?;
                }
                Ok(None)
            }
        }
    }

    fn match_constant(&mut self, constant: Site, value: Value, at: At) -> Result<Id> {
        let tree = self.tree;
        if let Kind::Outer(root) = &tree[constant].kind
            && !matches!(value.clone().referent(), Value::Leaf(id) if self.is_lane(id))
        {
            if root.kind != RootKind::Variant {
                let constant = self.eval(constant)?;
                return self.comparison(Compare::Eq, [value, constant], false, at);
            }
            let matches = self.match_variant(&syn::parse2(root.tokens.clone())?, &mut [].into_iter(), value, at)?;
            return Ok(matches.unwrap_or_else(|| self.boolean(true)));
        }
        let mut value = self.leaf(value, at)?;
        if matches!(tree[constant].kind, Kind::Literal(Literal::Char(_), _)) {
            value = self.as_lane(value);
        }
        let constant = self.pattern_constant(constant, value)?;
        let is_true =
            self.flow.as_integer(constant) == Some(1) && self.flow.types.same(self.flow.ty(constant), Ty::BOOL);
        Ok(if is_true { value } else { self.compare(Compare::Eq, value, constant) })
    }

    /// For a path that may name a struct or a variant.
    fn match_variant(
        &mut self,
        path: &syn::Path,
        fields: &mut dyn Iterator<Item = (Member, &Pattern)>,
        value: Value,
        at: At,
    ) -> Result<Option<Id>> {
        let (optional, mut whole, mut variant) = (self.optional_variant(path), value.clone().referent(), None);
        let mut condition = match optional {
            Some(Optional { is_present, .. }) => {
                let present = self.optional_part(whole.clone(), 0, at).and_then(|present| self.leaf(present, at))?;
                self.expect(present, Ty::BOOL);
                Some(if is_present { present } else { self.apply(Op::Not, &[present]) })
            }
            None if whole.is_named(path) || matches!(whole, Value::Never) => None,
            None => {
                let id = self.single(whole.clone(), at)?;
                let number = *variant.insert(self.flow.types.variant(self.flow.ty(id), path.to_token_stream()));
                // Through a reference, the fields may be assigned to.
                if !matches!(value, Value::Ref(_)) {
                    whole = Value::Leaf(id);
                }
                Some(self.add(Op::IsVariant(number), &[id], Ty::BOOL))
            }
        };
        for (member, field) in fields.filter(|(_, field)| !matches!(field.kind, PatternKind::Any)) {
            let part = match (optional, variant) {
                (Some(optional), _) => {
                    self.optional_part(whole.clone(), if optional.is_present { 1 } else { 2 }, at)?
                }
                (_, Some(variant)) => Value::Inside(whole.clone().into(), Step::Field(Key::Variant(variant, member))),
                _ => self.field(whole.clone(), &member, at)?,
            };
            let matches = self.match_part(field, part, &value, true)?;
            condition = self.both(condition, matches);
        }
        Ok(condition)
    }

    /// A part of a reference is matched as a reference.
    fn match_part(&mut self, pattern: &Pattern, part: Value, whole: &Value, refutable: bool) -> Result<Option<Id>> {
        let mut part =
            if matches!(whole, Value::Ref(_)) { part.reference() } else { self.read(part, &pattern.tokens)? };
        if let (Value::Held(part), Value::Held(whole)) = (&mut part, whole) {
            part.is_item = whole.is_item;
        }
        self.matches(pattern, part, refutable)
    }

    /// Uses a written type: for the parts that it shows a value to have, and for the types of its lanes.
    pub(super) fn ascribe(&mut self, value: Value, ty: &Type, at: At) -> Result<Value> {
        match (&value, self.spot(&value), ty) {
            // This borrows again what a `&mut` from outside the loop refers to.
            (Value::Held(_), Some(spot), Type::Reference(ty)) if ty.mutability.is_some() => {
                return Ok(self.deref(Value::place(spot.place), at)?.reference());
            }
            (Value::Ref(_) | Value::Never, ..) => return Ok(value),
            _ if mutability(ty).is_some() => return Ok(value),
            _ => {}
        }
        if let Some(primitive) = primitive_name(ty).and_then(|name| Ty::named(&name)) {
            let leaf = self.leaf(value, at)?;
            self.expect(leaf, primitive);
            return Ok(Value::Leaf(leaf));
        }
        let Some((constructor, len)) = shape_of(ty).filter(|(_, len)| *len <= MAX_APART) else { return Ok(value) };
        let mut items = Vec::new();
        for k in 0..len {
            let item = self.member(value.clone(), &constructor, &k.into(), at).and_then(|item| self.read(item, at))?;
            let item_type = if let Type::Tuple(tuple) = referent(ty) { tuple.elems.get(k) } else { element_type(ty) };
            items.push(item_type.map_or(Ok(item.clone()), |item_type| self.ascribe(item, item_type, at))?);
        }
        Ok(Value::list(constructor, items))
    }

    /// The scalar form has no witness in a pattern, so a literal takes the type of the value.
    fn pattern_constant(&mut self, constant: Site, like: Id) -> Result<Id> {
        let id = match self.tree[constant].kind {
            Kind::Literal(Literal::Char(character), _) => self.like(character as i128, like),
            Kind::Literal(literal, ty) => self.literal(literal, ty.unwrap_or(self.flow.ty(like))),
            _ => self.scalar(constant).map(|constant| self.as_lane(constant))?,
        };
        self.expect(id, self.flow.ty(like));
        Ok(id)
    }

    fn match_list(
        &mut self,
        list: (&Constructor, &[Pattern], Option<usize>),
        mut value: Value,
        refutable: bool,
        at: At,
    ) -> Result<Option<Id>> {
        let (constructor, patterns, rest) = list;
        let is_array = matches!(constructor, Constructor::Array);
        let len = if let Value::Group(_, items) = self.expand(value.clone().referent(), at)? {
            Some(items.len())
        } else {
            None
        };
        let from_end = rest.is_some_and(|rest| rest < patterns.len());
        // Only an array always matches. As one value, it has the same length in every lane.
        if is_array && from_end && !refutable && len.is_none() && matches!(value, Value::Held(_)) {
            value = Value::Leaf(self.leaf(value, at)?);
        }
        let len = match len {
            Some(len) if len < patterns.len() || rest.is_none() && len > patterns.len() => {
                return refuse(at, format!("this pattern does not fit the value's {len} elements"));
            }
            Some(len) => Some(self.size(len as u64)),
            None if is_array && (refutable || from_end) => Some(self.length(value.clone(), at)?),
            None if from_end => {
                return refuse(at, UNCOUNTED);
            }
            None => None,
        };
        let parts = &mut |f: &mut Self| {
            let mut condition = None;
            for (k, pattern) in
                patterns.iter().enumerate().filter(|(_, pattern)| !matches!(pattern.kind, PatternKind::Any))
            {
                let (mut index, at) = (f.size(k as u64), &pattern.tokens);
                if let Some(len) = len.filter(|_| rest.is_some_and(|rest| k >= rest)) {
                    let back = f.size((patterns.len() - k) as u64);
                    index = f.binary(Binary::Sub, len, back);
                }
                let part = match f.constant(index) {
                    Some(k) if !is_array || !refutable => {
                        f.member(value.clone(), constructor, &Member::from(k as usize), at)?
                    }
                    _ => f.index(value.clone(), index, at)?,
                };
                let matches = f.match_part(pattern, part, &value, refutable)?;
                condition = f.both(condition, matches);
            }
            Ok(condition)
        };
        let Some(len) = len.filter(|&len| refutable && self.constant(len).is_none()) else { return parts(self) };
        let wanted = self.size(patterns.len() as u64);
        let fits = self.compare(if rest.is_some() { Compare::Le } else { Compare::Eq }, wanted, len);
        self.and_then(fits, &mut |f| Ok(parts(f)?.unwrap_or_else(|| f.boolean(true))), at).map(Some)
    }

    /// Matches a value from outside the loop before the loop, where it may be of any type.
    fn match_outside(&mut self, pattern: &Pattern, names: &[(Binding, Ident)], place: Place) -> Id {
        self.reach(&place);
        let (pattern, used) = (&pattern.tokens, names.iter().map(|(_, name)| name));
        let arm = quote!(#pattern if { #(let _ = &#used;)* true });
        for (binding, name) in names {
            let ty = self.flow.types.fresh(Anchor::Pending);
            self.bindings[binding.0] =
                Value::Leaf(self.input(Input::Bound(place.clone(), arm.clone(), name.clone()), ty));
        }
        self.input(Input::Around(quote!(match), place, quote!({ #arm => true, _ => false })), Ty::BOOL)
    }
}
