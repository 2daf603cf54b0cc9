//! Which receivers seem to be of the user's own types, whose `len` or `get` is then a marked method and not a slice's.
//! rustc checks either reading.

use super::Resolver;
use crate::lanes::ir::place::{element_type, mutability, referent, seems_users};
use crate::lanes::ir::tree::{Constructor, Pattern, PatternKind};
use crate::syntax::{is_capitalised, unwrapped};
use syn::{Expr, Type, UnOp};

/// What the text shows of a value's type.
#[derive(Clone, Default)]
pub enum Evidence {
    #[default]
    None,
    /// The type of something in memory, which may be an alias of an array or a `Vec`.
    Written(Box<Type>),
    /// A value of the user's type.
    Users,
    /// What a method or a function of the user's type gave, which may be an `Option`.
    Returned,
    Tuple(Vec<Evidence>),
}

impl Evidence {
    pub fn of_type(ty: &Type, is_value: bool) -> Self {
        match referent(ty) {
            Type::Tuple(tuple) => Self::Tuple(tuple.elems.iter().map(|part| Self::of_type(part, is_value)).collect()),
            _ if is_value && mutability(ty).is_none() && seems_users(ty) => Self::Users,
            _ => Self::Written(ty.clone().into()),
        }
    }

    fn element(&self) -> Self {
        let Self::Written(ty) = self else { return Self::None };
        element_type(ty).map_or(Self::None, |element| Self::of_type(element, false))
    }

    fn part(&self, k: usize) -> Self {
        if let Self::Tuple(parts) = self { parts.get(k).cloned().unwrap_or_default() } else { Self::None }
    }

    /// Whether a method by the name of one of `Option`'s is taken to be the user's.
    pub fn is_users(&self) -> bool {
        matches!(self, Self::Users) || matches!(self, Self::Written(ty) if seems_users(ty))
    }

    /// As `is_users`, for most of a slice's methods.
    pub fn is_no_slice(&self) -> bool {
        self.is_users() || self.is_in_lanes()
    }

    /// As `is_users`, for `len`, `is_empty` and `push`, which a loop needs of any alias.
    pub fn is_in_lanes(&self) -> bool {
        matches!(self, Self::Users | Self::Returned)
    }
}

impl Resolver<'_> {
    /// Passes on what is known of a value to the names that a pattern gives it and its parts.
    pub(super) fn note(&mut self, pattern: &Pattern, evidence: Evidence) {
        match &pattern.kind {
            PatternKind::Typed(inner, ty) => self.note(inner, Evidence::of_type(ty, true)),
            PatternKind::Reference(inner) => self.note(inner, evidence),
            PatternKind::Name { binding, .. } => drop(self.evidence.insert(binding.0, evidence)),
            PatternKind::List(Constructor::Tuple, parts, None) if !evidence.is_in_lanes() => {
                parts.iter().enumerate().for_each(|(k, part)| self.note(part, evidence.part(k)))
            }
            PatternKind::List(_, parts, _) if evidence.is_in_lanes() => {
                parts.iter().for_each(|part| self.note(part, Evidence::Returned))
            }
            _ => {}
        }
    }

    pub(super) fn evidence(&self, mut expr: &Expr) -> Evidence {
        // A chain of methods may be long.
        while let Expr::MethodCall(call) = unwrapped(expr) {
            expr = &call.receiver;
            if !matches!(unwrapped(expr), Expr::MethodCall(_)) {
                let is_slices = ["iter", "iter_mut", "as_slice", "as_ref"].iter().any(|name| call.method == name);
                return if self.evidence(expr).is_no_slice() && !is_slices {
                    Evidence::Returned
                } else {
                    Evidence::None
                };
            }
        }
        match unwrapped(expr) {
            Expr::Binary(_) | Expr::Struct(_) => Evidence::Users,
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => Evidence::Users,
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. }) => self.evidence(expr),
            Expr::Index(index) if matches!(unwrapped(&index.index), Expr::Range(_)) => self.evidence(&index.expr),
            Expr::Index(index) => self.evidence(&index.expr).element(),
            Expr::Tuple(tuple) => Evidence::Tuple(tuple.elems.iter().map(|part| self.evidence(part)).collect()),
            Expr::Field(syn::ExprField { base, member: syn::Member::Unnamed(k), .. }) => {
                self.evidence(base).part(k.index as usize)
            }
            Expr::Call(call) if matches!(unwrapped(&call.func), Expr::Path(function) if function.path.segments.iter().rev().nth(1).is_some_and(|owner| is_capitalised(&owner.ident))) => {
                Evidence::Returned
            }
            Expr::Path(path) if path.path.is_ident("self") => Evidence::Users,
            Expr::Path(path) => match path.path.get_ident().and_then(|name| self.look_up(name)) {
                Some(binding) => self.evidence.get(&binding.0).cloned().unwrap_or_default(),
                None => self.declared.type_of(expr).map_or(Evidence::None, |ty| Evidence::of_type(ty, false)),
            },
            _ => Evidence::None,
        }
    }

    /// For the items of an iterator.
    pub(super) fn item_evidence(&self, iterator: &Expr) -> Evidence {
        let Expr::MethodCall(call) = unwrapped(iterator) else { return self.evidence(iterator).element() };
        let item = self.item_evidence(&call.receiver);
        match (call.method.to_string().as_str(), call.args.first()) {
            ("zip", Some(other)) => Evidence::Tuple(vec![item, self.item_evidence(other)]),
            ("enumerate", _) => Evidence::Tuple(vec![Evidence::None, item]),
            ("chunks_exact" | "chunks_exact_mut" | "windows", _) => self.evidence(&call.receiver),
            _ => item,
        }
    }
}
