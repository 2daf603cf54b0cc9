//! Which receivers seem to be of the user's own types, whose `len` or `get` is then a marked method and not a slice's.
//! rustc checks either reading.

use super::Resolver;
use crate::lanes::ir::place::{element_type, mutability, seems_users};
use crate::lanes::ir::tree::{Pattern, PatternKind};
use crate::syntax::unwrapped;
use syn::{Expr, Type, UnOp};

impl Resolver<'_> {
    /// Notes what a variable's type or its value shows.
    pub(super) fn note_type(&mut self, pattern: &Pattern, ty: Option<&Type>, by_value: Option<bool>) {
        match &pattern.kind {
            PatternKind::Typed(inner, ty) => self.note_type(inner, Some(ty), None),
            PatternKind::Name { binding, .. } => {
                let is_self = pattern.tokens.to_string().ends_with("self");
                let written = ty.filter(|ty| seems_users(ty)).map(|ty| is_self || mutability(ty).is_none());
                self.users.extend(written.or(by_value).map(|by_value| (*binding, by_value)));
            }
            _ => {}
        }
    }

    /// `Some` if the expression seems to be of a type of the user's, with whether that is held by value.
    pub(super) fn users_value(&self, expr: &Expr) -> Option<bool> {
        match unwrapped(expr) {
            Expr::Binary(_) | Expr::Struct(_) => Some(true),
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => Some(true),
            Expr::Unary(unary) => self.users_value(&unary.expr),
            Expr::Index(index) => {
                self.declared.type_of(&index.expr).and_then(element_type).filter(|ty| seems_users(ty)).map(|_| false)
            }
            Expr::Path(path) if path.path.is_ident("self") => Some(true),
            Expr::Path(path) => match path.path.get_ident().and_then(|name| self.look_up(name)) {
                Some(binding) => self.users.iter().find(|known| known.0 == binding).map(|known| known.1),
                None => self.declared.type_of(expr).filter(|ty| seems_users(ty)).map(|_| false),
            },
            _ => None,
        }
    }
}
