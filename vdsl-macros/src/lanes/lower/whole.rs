//! Values in the forms that [`super::unseen`] chooses: padded lists, and records that are copied whole.

use super::address::Use;
use super::dependence::Kind;
use super::unseen::{ARRAY_ROOM, Form, Origin, origin};
use super::value::{BundleSource, Bundled, Constructor, Value, extended};
use super::{Lowering, refuse, site};
use crate::collections::Collect;
use crate::lanes::emit::{hidden, leaf_tokens, unchecked_place};
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprRepeat, ExprStruct, Member, Result};

/// A lane, a tuple or an array, as a list with room for more leaves than it may have.
#[derive(Clone, Copy)]
pub struct Padded {
    /// The number of its type's witness.
    pub like: usize,
    pub len: Id,
    pub room: usize,
}

/// A value of any type, of which a list holds only some fields.
#[derive(Clone)]
pub struct Record {
    pub origin: Option<Origin>,
    /// The read that has the other fields.
    pub rest: Option<(Place, usize)>,
}

impl Record {
    pub fn without_rest(self) -> Self {
        Self { rest: None, ..self }
    }
}

impl Lowering<'_> {
    /// The number of a witness for a type that need not be a lane's.
    pub(super) fn like(&mut self, like: Like) -> usize {
        let key = match &like {
            Like::Place(place) => super::unseen::place_origin(place),
            Like::Expr(site) => site.to_string(),
            Like::Whole(like, _) => format!("whole {like}"),
        };
        let number = *self.likes.get_or_insert(key, self.p.likes.len());
        if number == self.p.likes.len() {
            self.p.likes.push(like);
        }
        number
    }

    /// A length that the runtime's `function` finds from a type.
    fn length_by(&mut self, function: TokenStream, like: usize, at: &dyn ToTokens) -> Id {
        let span = at.to_token_stream().span();
        let mut witness = hidden("like", like);
        witness.set_span(witness.span().located_at(span));
        let code = Input::Code(quote_spanned!(span=> __vdsl::#function(#witness)));
        let len = self.p.input(code, (function.to_string(), like), Some(Ty::USIZE));
        self.array_lengths.insert(len, like);
        len
    }

    pub(super) fn array_length(&mut self, like: Like, at: &dyn ToTokens) -> Id {
        let like = self.like(like);
        self.length_by(quote!(array_length), like, at)
    }

    /// Checks at compile time that an array has at most [`ARRAY_ROOM`] elements.
    pub(super) fn expect_short(&mut self, like: usize, at: &dyn ToTokens) {
        let (witness, span) = (hidden("like", like), at.to_token_stream().span());
        self.p.assertions.push(quote_spanned!(span=> __vdsl::at_most::<#ARRAY_ROOM, _>(#witness);));
    }

    /// `[x; N]`.
    pub(super) fn padded_repeat(&mut self, repeat: &ExprRepeat, at: &Expr) -> Result<Value> {
        let (like, element) = (self.like(Like::Expr(site(at))), self.eval(&repeat.expr)?);
        let len = self.length_by(quote!(array_length), like, at);
        self.expect_short(like, &repeat.len);
        Ok(Value::list(Constructor::Padded(Padded { like, len, room: ARRAY_ROOM }), vec![element; ARRAY_ROOM]))
    }

    /// `Name { fields, ..rest }`.
    pub(super) fn struct_update(&mut self, literal: &ExprStruct, fields: Vec<(Member, Value)>) -> Result<Value> {
        match literal.rest.as_deref().map(|rest| self.eval(rest)).transpose()? {
            Some(Value::Read(place, read)) => {
                Ok(Value::Group(Constructor::Record(Record { origin: None, rest: Some((place, read)) }), fields))
            }
            _ => refuse(
                &literal.rest,
                "a lane loop fills in a struct with `..` only from an element, or from a value outside the loop; name \
                 every field",
            ),
        }
    }

    /// The value in the form that was chosen for it, if any was.
    pub(super) fn formed(&mut self, value: Value, at: &dyn ToTokens) -> Result<Value> {
        let origin = origin(&value);
        let form = origin.as_ref().and_then(|origin| self.facts.forms.get(origin)).cloned();
        let (like, room) = match (&value, form) {
            (Value::Bytes(_, site), _) => (Like::Expr(*site), size_of::<u64>()),
            (Value::Read(place, read), Some(Form::Record { fields, .. })) => {
                let record = Record { origin, rest: Some((place.clone(), *read)) };
                let fields = fields.into_iter().map(|name| Ok((name.clone(), self.field(value.clone(), &name, at)?)));
                return Ok(Value::Group(Constructor::Record(record), fields.try_collect_vec()?));
            }
            (
                Value::Read(place, _) | Value::Bundled(Bundled { source: BundleSource::Argument(place), .. }),
                Some(Form::Padded(room)),
            ) => (Like::Place(place.clone()), room),
            (Value::Bundled(Bundled { site: Some(site), .. }), Some(Form::Padded(room))) => (Like::Expr(*site), room),
            // What an elemental function gives is never a struct.
            (Value::Bundled(Bundled { site: Some(site), .. }), Some(_)) => (Like::Expr(*site), ARRAY_ROOM),
            _ => return Ok(value),
        };
        let named = if let Value::Read(place, _) = &value { place.tokens.clone() } else { at.to_token_stream() };
        let like = self.like(like);
        let like = self.like(Like::Whole(like, named.span()));
        let padded = Padded { like, room, len: self.length_by(quote!(leaf_count::<#room, _>), like, &named) };
        let leaves = (0..room).map(|k| self.padded_leaf(value.clone(), padded, k, &named));
        Ok(Value::list(Constructor::Padded(padded), leaves.try_collect_vec()?))
    }

    /// Leaf `k` of any value that has the type of a padded one. It is `Never` where it is known to be absent.
    pub(super) fn padded_leaf(&mut self, value: Value, padded: Padded, k: usize, at: &dyn ToTokens) -> Result<Value> {
        let step = Projection::Leaf(k);
        Ok(match self.expand(value.referent(), at)? {
            Value::Group(_, items) => items.into_iter().nth(k).map_or(Value::Never, |(_, item)| item),
            Value::Place(place) => Value::Place(extended(place.clone(), step, &place.tokens)),
            Value::Read(place, read) => Value::Read(extended(place.clone(), step, &place.tokens), read),
            Value::Bundled(result @ Bundled { source: BundleSource::Call(_), .. }) => {
                let (witness, span) = (hidden("like", padded.like), at.to_token_stream().span());
                let leaf = leaf_tokens(&quote_spanned!(span=> __vdsl::zero_like(#witness)), k, false, span);
                let sample =
                    self.p.input(Input::Code(quote!(#leaf.copied().unwrap_or_default())), (padded.like, k), None);
                let leaf = self.unbundle(result.part(k, step, at))?;
                self.p.unify(leaf, sample);
                Value::Leaf(leaf)
            }
            Value::Bundled(argument) => Value::Bundled(argument.part(k, step, at)),
            bytes @ Value::Bytes(..) => self.member(bytes, &Constructor::Array, &k.into(), at)?,
            Value::Leaf(leaf) if self.request_room(self.p.ty(leaf), padded.room) => Value::Never,
            lane if k == 0 => lane,
            _ => Value::Never,
        })
    }

    /// Whether each leaf of a padded value is absent.
    pub(super) fn absent_leaves(&mut self, padded: Padded) -> Vec<Id> {
        let is_absent = |k: usize| {
            let position = self.p.integer(k as i128, Ty::USIZE);
            self.p.compare(Compare::Le, padded.len, position)
        };
        (0..padded.room).map(is_absent).collect_vec()
    }

    /// The code that builds a padded value from that of its leaves.
    pub(super) fn padded_tokens(padded: Padded, leaves: Vec<TokenStream>, at: &dyn ToTokens) -> TokenStream {
        let (witness, built, span) = (hidden("like", padded.like), hidden("built", 0), at.to_token_stream().span());
        let targets = (0..leaves.len()).map(|k| leaf_tokens(&quote!(#built), k, true, span));
        quote!({ let mut #built = __vdsl::zero_like(#witness); #(__vdsl::set_leaf(#targets, #leaves);)* #built })
    }

    /// The code that copies a record from where it was read, whose indices it adds to `leaves`, and sets its fields.
    pub(super) fn record_tokens(
        &mut self,
        record: Record,
        (members, fields): (Vec<Member>, Vec<TokenStream>),
        at: &dyn ToTokens,
        leaves: &mut Vec<Id>,
    ) -> Result<TokenStream> {
        let Some((place, _)) = record.rest else {
            return refuse(
                at,
                "lanes hold only those fields of a struct that the loop names, so they cannot choose between whole \
                 structs; choose the index, or build the value as in `Point { x, y }`",
            );
        };
        self.note_whole_read(&place);
        let source = unchecked_place(&place, &mut |index| {
            leaves.push(index);
            let lane = leaf_name(leaves.len() - 1);
            quote!(__vdsl::plain::typed::<usize>(#lane))
        });
        let built = hidden("built", 0);
        Ok(if members.is_empty() {
            source
        } else {
            quote!({ let mut #built = #source; #(#built.#members = #fields;)* #built })
        })
    }

    /// Notes an assignment to a variable that holds a record.
    pub(super) fn replace_record(&mut self, variable: &Record, value: &Value) {
        let read = |record: &Record| record.rest.as_ref().map(|(place, read)| (place.path.clone(), *read));
        if !matches!(value, Value::Group(Constructor::Record(new), _) if read(new) == read(variable))
            && let Some(origin) = &variable.origin
            && let Some(Form::Record { replaced, .. }) = self.facts.forms.get_mut(origin)
        {
            *replaced = true;
        }
    }

    /// A record as a variable holds it.
    pub(super) fn kept_record(&self, record: Record) -> Record {
        let form = record.origin.as_ref().and_then(|origin| self.facts.forms.get(origin));
        if matches!(form, Some(Form::Record { replaced: false, .. })) { record } else { record.without_rest() }
    }

    pub(super) fn store_record(
        &mut self,
        place: Place,
        record: Record,
        fields: Vec<(Member, Value)>,
        at: &dyn ToTokens,
    ) -> Result<()> {
        self.refuse_in_inner_loop("these copies", at)?;
        if record.rest.as_ref().is_some_and(|(source, _)| self.differs_only_in(&place, source, &fields)) {
            for (member, field) in fields {
                let part = self.field(Value::Place(place.clone()), &member, at)?;
                self.write(part, field, at)?;
            }
            return Ok(());
        }
        let position = self.p.first_dynamic(&place.path).unwrap_or_default();
        let misplaced = "a lane loop copies a struct only to a whole element of a slice; assign its fields";
        let [Projection::Index(index)] = place.path[position..] else { return refuse(at, misplaced) };
        let (built, leaves) = self.take_apart(Value::Group(Constructor::Record(record), fields), at)?;
        self.record(&place, Kind::Write { site: site(at) }, None);
        self.note(&place.tokens, "serial copy, one lane at a time");
        let (address, _) = self.address(&place, Use::Check, self.lanes);
        let Source::Slice(slice) = address.source else { return refuse(at, misplaced) };
        self.p.slices[slice].written = true;
        self.p.block.push(Stmt::Check(address, self.lanes));
        self.hazards += 1;
        self.p.copies.push((slice, built));
        let lanes = [index].into_iter().chain(leaves).map(|leaf| self.stash_vector(leaf)).collect_vec();
        self.defer(Effect::Copy(self.p.copies.len() - 1, lanes));
        Ok(())
    }
}
