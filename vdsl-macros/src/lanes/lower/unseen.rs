//! Decides how to hold values whose type the macro cannot see.
//!
//! The first lowering takes each for a lane. That is certain if the loop computes with it, or with a value that must
//! have the same type. Any other is only moved, and may as well be an array, a tuple or a struct, so the next lowering
//! holds it in a [`Form`] that serves those too.

use super::Lowering;
use super::value::{BundleSource, Bundled, Value, written_type};
use crate::collections::{Collect, Map};
use crate::lanes::declared::referent;
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Compare, Op};
use crate::syntax::{integer_literal, primitive_name};
use quote::ToTokens;
use syn::{Member, Type};

/// How many leaves are held of a value that could be anything, and of an array whose length is a named constant.
pub const ROOM: usize = 4;
pub const ARRAY_ROOM: usize = 8;

/// Names values that have one type: a place without its indices, or the result of a call.
pub type Origin = String;

#[derive(Clone, PartialEq)]
pub enum Form {
    /// This many leaves, of which the last may be absent.
    Padded(usize),
    /// The fields that the loop names. The others stay where the value was read from, unless it is ever replaced.
    Record { fields: Vec<Member>, replaced: bool },
}

/// What the loop shows of a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Clue {
    Lane,
    /// An array or a tuple, with the room that it needs.
    List(usize),
    Struct,
    /// One of its elements is used.
    Indexed,
    /// It has a name of the user's: a struct, or an alias of anything.
    Named,
    /// An enum's variant, or a unit struct.
    Variant,
    Compared,
    /// It is blended, kept or passed, or else cannot just be copied from its place when the step ends.
    Held,
    Stored,
    /// It is compressed, expanded or scattered, which is far quicker for what is known to be a lane.
    Rearranged,
}

#[derive(Default)]
pub struct Unseen {
    moved: Vec<(Origin, Ty)>,
    of_types: Vec<(Ty, Clue)>,
    of_origins: Map<Origin, Vec<Clue>>,
}

pub fn place_origin(place: &Place) -> Origin {
    place.path.iter().fold(place.root.name.clone(), |origin, step| match step {
        Projection::Field(member) => format!("{origin}.{}", member.to_token_stream()),
        Projection::Deref => origin,
        Projection::Index(_) | Projection::Leaf(_) => origin + "[]",
    })
}

pub fn origin(value: &Value) -> Option<Origin> {
    match value {
        Value::Read(place, _) | Value::Bundled(Bundled { source: BundleSource::Argument(place), .. }) => {
            (!matches!(place.path.last(), Some(Projection::Leaf(_)))).then(|| place_origin(place))
        }
        Value::Bundled(bundled) => bundled.site.map(|site| site.to_string()),
        _ => None,
    }
}

/// Whether a path's last name is in camel case.
pub fn is_variant(path: &str) -> bool {
    let name = path.split('#').next().and_then(|path| path.rsplit([':', ' ']).next()).unwrap_or_default();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

impl Lowering<'_> {
    fn is_lane_type(&self, name: &str) -> bool {
        Ty::named(name).is_some() || self.declared.is_generic(name)
    }

    fn clue_in(&self, ty: &Type) -> Option<Clue> {
        let name = primitive_name(referent(ty));
        Some(match referent(ty) {
            Type::Infer(_) => return None,
            Type::Array(array) if integer_literal(&array.len).is_none_or(|len| len > ROOM as i128) => {
                Clue::List(ARRAY_ROOM)
            }
            Type::Array(_) | Type::Tuple(_) => Clue::List(ROOM),
            // A slice is no lane either, but no other form would do better.
            Type::Slice(_) => Clue::Lane,
            _ if name.is_some_and(|name| self.is_lane_type(&name)) => Clue::Lane,
            _ => Clue::Named,
        })
    }

    pub(super) fn note_clue(&mut self, ty: Ty, clue: Clue) {
        self.unseen.of_types.push((ty, clue));
    }

    pub(super) fn note_type(&mut self, ty: Ty, written: Option<&Type>) {
        self.unseen.of_types.extend(written.and_then(|written| self.clue_in(written)).map(|clue| (ty, clue)));
    }

    /// For a `let` with a type.
    pub(super) fn note_ascription(&mut self, value: &Value, written: &Type) {
        if let Value::Leaf(leaf) = value {
            self.note_type(self.p.ty(*leaf), Some(written));
        } else if let (Some(origin), Some(clue)) = (origin(value), self.clue_in(written)) {
            self.unseen.of_origins.get_or_insert(origin, Vec::new()).push(clue);
        }
    }

    /// Notes that a place has a field, or with `None`, elements.
    pub(super) fn note_parts(&mut self, place: &Place, member: Option<&Member>) {
        let key = self.p.key(place);
        let clue = match member {
            Some(Member::Named(_)) => Clue::Struct,
            // It may be a tuple struct, which can only be copied.
            Some(Member::Unnamed(_)) if !self.facts.outer.written.contains_key(&key) => Clue::List(ROOM),
            _ => Clue::Indexed,
        };
        self.unseen.of_origins.get_or_insert(place_origin(place), Vec::new()).push(clue);
    }

    /// Notes that a value was taken for lanes of this type.
    pub(super) fn note_moved(&mut self, value: &Value, ty: Ty) {
        let Some(origin) = origin(value) else { return };
        if let Value::Read(place, _) | Value::Bundled(Bundled { source: BundleSource::Argument(place), .. }) = value {
            self.note_type(ty, written_type(place));
            if place.path.is_empty() && is_variant(&place.root.name) {
                self.note_clue(ty, Clue::Variant);
            }
            // As in `T::ZERO` and `f32::MAX`.
            if place.root.name.split_once(" ::").is_some_and(|(owner, _)| self.is_lane_type(owner)) {
                self.note_clue(ty, Clue::Lane);
            }
        }
        self.unseen.moved.push((origin, ty));
    }

    /// Asks for what was taken for lanes of this type to have a field, or with `None`, elements. Gives whether the
    /// next lowering will differ.
    pub(super) fn request_parts(&mut self, ty: Ty, member: Option<&Member>) -> bool {
        let alike = |other: Ty| self.p.types.same(ty, other);
        let clues: Vec<Clue> =
            self.unseen.of_types.iter().filter(|(ty, _)| alike(*ty)).map(|clue| clue.1).collect_vec();
        if clues.contains(&Clue::Lane) || self.p.types.primitive(ty).is_some() {
            return false;
        }
        let origins = self.unseen.moved.iter().filter(|(_, ty)| alike(*ty)).map(|m| m.0.clone()).collect_vec();
        for origin in &origins {
            match member {
                Some(field @ Member::Named(_)) => self.request_field(origin, field),
                _ => self.request_form(origin, Form::Padded(room(&clues))),
            }
        }
        !origins.is_empty() && self.forms_changed
    }

    /// As `request_parts`, for a value that meets a padded one.
    pub(super) fn request_room(&mut self, ty: Ty, room: usize) -> bool {
        self.note_clue(ty, Clue::List(room));
        self.request_parts(ty, None)
    }

    pub(super) fn request_form(&mut self, origin: &Origin, form: Form) {
        self.forms_changed |= !self.facts.forms.contains_key(origin);
        self.facts.forms.get_or_insert(origin.clone(), form);
    }

    pub(super) fn request_field(&mut self, origin: &Origin, field: &Member) {
        self.request_form(origin, Form::Record { fields: Vec::new(), replaced: false });
        if let Some(Form::Record { fields, .. }) = self.facts.forms.get_mut(origin)
            && !fields.contains(field)
        {
            fields.push(field.clone());
            self.forms_changed = true;
        }
    }

    /// Gives a form to each value that the loop only moves.
    pub(super) fn choose_forms(&mut self) {
        let Unseen { moved, mut of_types, of_origins } = std::mem::take(&mut self.unseen);
        let mut types = self.p.types.clone();
        let mut first_types = Map::default();
        for (origin, ty) in &moved {
            types.unify(*first_types.get_or_insert(origin, *ty), *ty);
            for &clue in of_origins.get(origin).unwrap_or(&Vec::new()) {
                of_types.push((*ty, clue));
            }
        }
        for node in &self.p.nodes {
            let clue = match node.op {
                Op::Load(_) | Op::Get(_) | Op::Select | Op::Splat | Op::Returned(_) | Op::Argument(_) => continue,
                Op::Input(crate::lanes::ir::Input::Value(_)) => continue,
                Op::Compare(Compare::Eq | Compare::Ne) => Clue::Compared,
                _ => Clue::Lane,
            };
            of_types.push((node.repr.ty, clue));
            for &arg in &node.args {
                of_types.push((self.p.ty(arg), clue));
            }
        }
        of_types.extend(self.p.reductions.iter().map(|reduction| (reduction.ty, Clue::Lane)));
        let mut clues = vec![Vec::new(); types.count()];
        for (ty, clue) in of_types {
            clues[types.root(ty).0].push(clue);
        }
        for (origin, ty) in moved.iter().filter(|(_, ty)| types.primitive(*ty).is_none()) {
            if let Some(form) = form_for(&clues[types.root(*ty).0]) {
                self.request_form(origin, form);
            }
        }
    }
}

fn room(clues: &[Clue]) -> usize {
    if clues.contains(&Clue::List(ARRAY_ROOM)) { ARRAY_ROOM } else { ROOM }
}

/// `None` for a lane.
fn form_for(clues: &[Clue]) -> Option<Form> {
    let has = |clue| clues.contains(&clue);
    let is_list = clues.iter().any(|clue| matches!(clue, Clue::List(_) | Clue::Indexed));
    let stores = clues.iter().filter(|&&clue| clue == Clue::Stored).count();
    let is_copied = !has(Clue::Held) && !has(Clue::Indexed) && stores <= 1;
    let could_be_record = has(Clue::Named) || has(Clue::Variant) || room(clues) == ARRAY_ROOM;
    if has(Clue::Lane) {
        None
    } else if has(Clue::Struct) || is_copied && could_be_record {
        Some(Form::Record { fields: Vec::new(), replaced: false })
    } else if has(Clue::Variant) || (has(Clue::Compared) || has(Clue::Rearranged)) && !is_list && !has(Clue::Named) {
        None
    } else {
        Some(Form::Padded(room(clues)))
    }
}
