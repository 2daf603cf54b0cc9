//! The iterators that a `for` may go over.

use super::Resolver;
use crate::lanes::chains::{own_call, refusal};
use crate::lanes::ir::Site;
use crate::lanes::ir::tree::{Iteration, Kind};
use crate::syntax::refuse;
use syn::{Expr, ExprMethodCall, Ident, Result};

/// What a method does in an iterator.
pub enum Adaptor {
    /// With whether the items are `&mut`.
    Elements(bool),
    Chunks(bool),
    Windows,
    IntoIter,
    Copied,
    Enumerate,
    Zip,
    Rev,
    StepBy,
    Skip,
    Take,
}

impl Adaptor {
    /// `None` for a call that gives a slice.
    pub fn of(call: &ExprMethodCall) -> Result<Option<Self>> {
        let name = call.method.to_string();
        Ok(Some(match (name.as_str(), call.args.len()) {
            ("iter" | "iter_mut", 0) => Self::Elements(name.ends_with("mut")),
            ("chunks_exact" | "chunks_exact_mut", 1) => Self::Chunks(name.ends_with("mut")),
            ("into_iter", 0) => Self::IntoIter,
            ("copied" | "cloned", 0) => Self::Copied,
            ("enumerate", 0) => Self::Enumerate,
            ("zip", 1) => Self::Zip,
            ("windows", 1) => Self::Windows,
            ("rev", 0) => Self::Rev,
            ("step_by", 1) => Self::StepBy,
            ("skip", 1) => Self::Skip,
            ("take", 1) => Self::Take,
            _ => return refusal(&call.method).map_or(Ok(None), Err),
        }))
    }
}

/// For an adaptor's receiver that is neither a range nor made by `iter` or its kin.
pub fn not_an_iterator<T>(adaptor: &Ident) -> Result<T> {
    refuse(adaptor, format!("a lane loop has `{adaptor}` only after a range, `iter()` or their kin"))
}

impl Resolver<'_> {
    pub(super) fn iteration(&mut self, expr: &mut Expr) -> Result<(Iteration, Site)> {
        let mut iteration = None;
        let site = self.node(expr, &mut |r, expr| {
            iteration = r.iterator(expr)?;
            if iteration.is_some() { Ok(Kind::Syntax) } else { r.kind(expr) }
        })?;
        Ok((iteration.unwrap_or(Iteration::Whole(site)), site))
    }

    fn iterator(&mut self, expr: &mut Expr) -> Result<Option<Iteration>> {
        let is_repeat = own_call(expr).is_some_and(|(name, _)| name == "repeat");
        let call = match expr {
            Expr::Call(call) if is_repeat => return Ok(Some(Iteration::Repeat(self.expr(&mut call.args[0])?))),
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                return Ok(Some(self.iteration(expr)?.0));
            }
            Expr::Range(range) if range.start.is_some() => return Ok(Some(Iteration::Range(self.bounds(range)?))),
            Expr::MethodCall(call) => call,
            _ => return Ok(None),
        };
        let Some(adaptor) = Adaptor::of(call)? else { return Ok(None) };
        let (method, receiver) = (call.method.clone(), &mut *call.receiver);
        if let Adaptor::Elements(_) | Adaptor::Chunks(_) | Adaptor::Windows = adaptor {
            let slice = self.node(receiver, &mut |r, slice| Ok(Kind::Iterated(r.expr(slice)?, method.clone())))?;
            if let Adaptor::Elements(true) | Adaptor::Chunks(true) = adaptor {
                self.note_assigned(slice);
            }
            return Ok(Some(match call.args.first_mut() {
                Some(size) if matches!(adaptor, Adaptor::Windows) => Iteration::Windows(slice, self.expr(size)?),
                Some(size) => Iteration::Chunks(slice, self.expr(size)?),
                None => Iteration::Elements(slice),
            }));
        }
        let is_made =
            matches!(crate::syntax::unwrapped(receiver), Expr::MethodCall(call) if call.method == "into_iter");
        let source = Box::new(self.iteration(receiver)?.0);
        Ok(Some(match (adaptor, call.args.first_mut()) {
            (Adaptor::IntoIter, _) => *source,
            _ if matches!(*source, Iteration::Whole(_)) && !is_made => return not_an_iterator(&method),
            (Adaptor::Zip, Some(other)) => Iteration::Zip(source, Box::new(self.iteration(other)?.0)),
            (Adaptor::Skip, Some(count)) => Iteration::Skip(source, self.expr(count)?),
            (Adaptor::Take, Some(count)) => Iteration::Take(source, self.expr(count)?),
            (_, Some(step)) => Iteration::StepBy(source, self.expr(step)?),
            (Adaptor::Copied, _) => Iteration::Copied(source),
            (Adaptor::Enumerate, _) => Iteration::Enumerate(source),
            _ => Iteration::Rev(source),
        }))
    }
}
