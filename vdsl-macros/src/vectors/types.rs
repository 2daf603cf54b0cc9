//! What the macro knows of types: only what is written in the kernel, and what follows from that.

use crate::syntax::hygienic_name;
use syn::{
    Expr, FnArg, GenericArgument, Ident, Member, Pat, PatIdent, Path, PathArguments, PathSegment, ReceiverKind,
    Signature, Type,
};

/// References are seen through, so `&f32x4` is a `Vector`.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Vector,
    /// What an operator makes of a vector and an opaque operand: a vector, unless the operator is the user's own.
    Presumed,
    Mask,
    /// A primitive number, `bool` or `char`.
    Scalar,
    /// A slice, array, `Vec`, range or iterator.
    Sequence(Box<Ty>),
    Tuple(Vec<Ty>),
    /// Some other written type, which may be an alias of a vector. `shared` is for one behind `&`.
    Other {
        shared: bool,
    },
    Unknown,
}

impl Ty {
    pub fn sequence(element: Ty) -> Ty {
        Ty::Sequence(Box::new(element))
    }

    pub fn has_lanes(&self) -> bool {
        self.is_vector() || *self == Ty::Mask
    }

    /// Whether it has lanes, or any part of it does.
    pub fn holds_lanes(&self) -> bool {
        match self {
            Ty::Sequence(element) => element.holds_lanes(),
            Ty::Tuple(parts) => parts.iter().any(Ty::holds_lanes),
            _ => self.has_lanes(),
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Ty::Vector | Ty::Presumed)
    }

    /// Whether it might be a vector that the macro cannot see.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Ty::Other { .. } | Ty::Unknown)
    }

    pub fn element(&self) -> Ty {
        match self {
            Ty::Sequence(element) => (**element).clone(),
            _ => Ty::Unknown,
        }
    }

    /// The type of a field that is no swizzle.
    pub fn part(&self, member: &Member) -> Ty {
        match (self, member) {
            (Ty::Tuple(parts), Member::Unnamed(number)) => {
                parts.get(number.index as usize).cloned().unwrap_or(Ty::Unknown)
            }
            _ => Ty::Unknown,
        }
    }

    /// What is known of two values of the same type.
    pub fn or(self, other: Ty) -> Ty {
        match (self, other) {
            (Ty::Unknown, other) => other,
            (Ty::Sequence(a), Ty::Sequence(b)) => Ty::sequence(a.or(*b)),
            (Ty::Tuple(a), Ty::Tuple(b)) if a.len() == b.len() => {
                Ty::Tuple(a.into_iter().zip(b).map(|(a, b)| a.or(b)).collect())
            }
            (known, _) => known,
        }
    }

    pub fn written(ty: &Type) -> Ty {
        match ty {
            Type::Reference(reference) => match Ty::written(&reference.elem) {
                Ty::Other { .. } => Ty::Other { shared: reference.mutability.is_none() },
                seen => seen,
            },
            Type::Paren(inner) => Ty::written(&inner.elem),
            Type::Group(inner) => Ty::written(&inner.elem),
            Type::Array(array) => Ty::sequence(Ty::written(&array.elem)),
            Type::Slice(slice) => Ty::sequence(Ty::written(&slice.elem)),
            Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(Ty::written).collect()),
            Type::Infer(_) => Ty::Unknown,
            Type::Path(named) if named.qself.is_none() => Ty::named(&named.path),
            _ => Ty::Other { shared: false },
        }
    }

    fn named(path: &Path) -> Ty {
        let other = Ty::Other { shared: false };
        let Some(last) = path.segments.last() else { return other };
        let first_argument = arguments(last).find_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(Ty::written(ty)),
            _ => None,
        });
        match (last.ident.to_string().as_str(), first_argument) {
            ("Vec" | "VecDeque" | "Range" | "RangeInclusive" | "RangeFrom" | "RangeTo", Some(element)) => {
                Ty::sequence(element)
            }
            ("Box" | "Rc" | "Arc", Some(sequence @ Ty::Sequence(_))) => sequence,
            // Without its two arguments, it is somebody's own type.
            ("Simd" | "Mask", _) if arguments(last).count() != 2 => other,
            (name, _) if is_primitive(name) => Ty::Scalar,
            _ => vector_type(path, last).unwrap_or(other),
        }
    }
}

fn arguments(segment: &PathSegment) -> std::vec::IntoIter<&GenericArgument> {
    match &segment.arguments {
        PathArguments::AngleBracketed(bracketed) => bracketed.args.iter().collect::<Vec<_>>().into_iter(),
        _ => Vec::new().into_iter(),
    }
}

const LANE_TYPES: [&str; 12] = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];

pub fn is_primitive(name: &str) -> bool {
    LANE_TYPES.contains(&name) || ["bool", "char", "u128", "i128"].contains(&name)
}

pub fn is_bool(ty: &Type) -> bool {
    matches!(ty, Type::Path(named) if named.path.is_ident("bool"))
}

/// The kind of vector that this segment of `path` names, if any.
pub fn vector_type(path: &Path, segment: &PathSegment) -> Option<Ty> {
    if path.segments.first().is_some_and(|root| root.ident == "std" || root.ident == "core") {
        return None;
    }
    let name = segment.ident.to_string();
    match name.rsplit_once('x') {
        Some((lane, "2" | "3" | "4" | "8" | "16" | "32" | "64")) if LANE_TYPES.contains(&lane) => Some(Ty::Vector),
        Some(("mask8" | "mask16" | "mask32" | "mask64" | "masksize", "2" | "3" | "4" | "8" | "16" | "32" | "64")) => {
            Some(Ty::Mask)
        }
        _ if name == "Simd" => Some(Ty::Vector),
        _ if name == "Mask" => Some(Ty::Mask),
        _ => None,
    }
}

/// Which of these variables or labels, outermost first, `name` means. Hygiene chooses among those of one spelling.
pub fn innermost<'a>(
    names: impl DoubleEndedIterator<Item = Option<&'a Ident>> + ExactSizeIterator,
    name: &Ident,
) -> Option<usize> {
    let mut spelt =
        names.enumerate().rev().filter_map(|(k, other)| Some((k, other.filter(|other| *other == name)?))).peekable();
    let (last, name) = (spelt.peek()?.0, hygienic_name(name));
    Some(spelt.find(|(_, other)| hygienic_name(other) == name).map_or(last, |(k, _)| k))
}

pub struct Variable {
    name: Ident,
    pub ty: Ty,
    /// Whether its `let` has no value.
    pub is_late: bool,
    /// Whether it is late, and assigned under a mask.
    pub is_merged: bool,
    /// Whether it may be a mask whose width is left to inference.
    pub open_width: bool,
}

/// The variables in scope, innermost last.
pub struct Variables(Vec<Variable>);

impl Variables {
    pub fn of_parameters(signature: &Signature) -> Self {
        let mut variables = Self(Vec::new());
        for input in &signature.inputs {
            match input {
                FnArg::Typed(parameter) => variables.bind(&parameter.pat, Ty::written(&parameter.ty)),
                FnArg::Receiver(receiver) => variables.declare(
                    receiver.self_token.into(),
                    match &receiver.kind {
                        ReceiverKind::Typed(_, ty) => Ty::written(ty),
                        kind => Ty::Other { shared: matches!(kind, ReceiverKind::Reference(_, _, None)) },
                    },
                ),
            }
        }
        variables
    }

    /// A mark for `forget` and `since`.
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    pub fn forget(&mut self, mark: usize) {
        self.0.truncate(mark);
    }

    pub fn since(&mut self, mark: usize) -> &mut [Variable] {
        &mut self.0[mark..]
    }

    /// The variable that the expression is, if any.
    pub fn find(&mut self, expr: &Expr) -> Option<&mut Variable> {
        let Expr::Path(path) = crate::syntax::unwrapped(expr) else { return None };
        let found = innermost(self.0.iter().map(|variable| Some(&variable.name)), path.path.get_ident()?)?;
        self.0.get_mut(found)
    }

    pub fn declare(&mut self, name: Ident, ty: Ty) {
        self.0.push(Variable { name, ty, is_late: false, is_merged: false, open_width: false });
    }

    /// Declares the variables of a pattern that matches a `ty`.
    pub fn bind(&mut self, pattern: &Pat, ty: Ty) {
        match pattern {
            Pat::Ident(named) => {
                self.declare(named.ident.clone(), ty.clone());
                if let Some((_, inner)) = &named.subpat {
                    self.bind(inner, ty);
                }
            }
            Pat::Type(typed) => self.bind(&typed.pat, Ty::written(&typed.ty).or(ty)),
            Pat::Reference(inner) => self.bind(&inner.pat, ty),
            Pat::Paren(inner) => self.bind(&inner.pat, ty),
            Pat::Guard(inner) => self.bind(&inner.pat, ty),
            Pat::Or(cases) => cases.cases.iter().take(1).for_each(|case| self.bind(case, ty.clone())),
            Pat::Tuple(tuple) => {
                let parts = if let Ty::Tuple(parts) = ty { parts } else { Vec::new() };
                let rest = tuple.elems.iter().position(|element| matches!(element, Pat::Rest(_)));
                for (k, element) in tuple.elems.iter().enumerate() {
                    let from_end = (parts.len() + k).wrapping_sub(tuple.elems.len());
                    let part = parts.get(if rest.is_some_and(|rest| k > rest) { from_end } else { k });
                    self.bind(element, part.cloned().unwrap_or(Ty::Unknown));
                }
            }
            Pat::Slice(slice) => {
                for element in &slice.elems {
                    let is_rest = matches!(element, Pat::Ident(PatIdent { subpat: Some((_, inner)), .. })
                        if matches!(**inner, Pat::Rest(_)));
                    self.bind(element, if is_rest { ty.clone() } else { ty.element() });
                }
            }
            Pat::Struct(record) => record.fields.iter().for_each(|field| self.bind(&field.pat, Ty::Unknown)),
            Pat::TupleStruct(record) => record.elems.iter().for_each(|element| self.bind(element, Ty::Unknown)),
            _ => {}
        }
    }
}
