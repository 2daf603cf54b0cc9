//! The iterators that a `for` may go over, as a tree.

use crate::syntax::unwrapped;
use syn::{Error, Expr, ExprRange, Result};

pub enum Iteration<'a> {
    Range(&'a ExprRange),
    /// A slice or array itself, or a variable that holds a range.
    Whole(&'a Expr),
    /// `.iter()` or `.iter_mut()`, with whether it is the second.
    Elements(&'a Expr, bool),
    /// `.chunks_exact(size)` or `.chunks_exact_mut(size)`.
    Chunks(&'a Expr, &'a Expr, bool),
    Copied(Box<Self>),
    Enumerate(Box<Self>),
    Zip(Box<Self>, Box<Self>),
    /// For inner loops only.
    Rev(Box<Self>),
    /// For inner loops only.
    StepBy(Box<Self>, &'a Expr),
}

/// Methods that make an iterator. Any other call is taken to give a slice.
const ADAPTORS: &[&str] = &[
    "array_windows",
    "by_ref",
    "bytes",
    "chain",
    "char_indices",
    "chars",
    "chunks",
    "chunks_mut",
    "cycle",
    "drain",
    "filter",
    "filter_map",
    "flat_map",
    "flatten",
    "fuse",
    "inspect",
    "keys",
    "lines",
    "map",
    "map_while",
    "peekable",
    "rchunks",
    "rchunks_exact",
    "rev",
    "scan",
    "skip",
    "skip_while",
    "split",
    "step_by",
    "take",
    "take_while",
    "values",
    "windows",
];

impl<'a> Iteration<'a> {
    pub fn parse(expr: &'a Expr, inner: bool) -> Result<Self> {
        let call = match unwrapped(expr) {
            Expr::Range(range) if range.start.is_some() => return Ok(Self::Range(range)),
            Expr::MethodCall(call) => call,
            _ => return Ok(Self::Whole(expr)),
        };
        let receiver = || Self::parse(&call.receiver, inner).map(Box::new);
        let name = call.method.to_string();
        Ok(match (name.as_str(), call.args.first()) {
            ("iter" | "iter_mut", None) => Self::Elements(&call.receiver, name == "iter_mut"),
            ("into_iter", None) => *receiver()?,
            ("chunks_exact" | "chunks_exact_mut", Some(size)) => {
                Self::Chunks(&call.receiver, size, name.ends_with("mut"))
            }
            ("copied" | "cloned", None) => Self::Copied(receiver()?),
            ("enumerate", None) => Self::Enumerate(receiver()?),
            ("zip", Some(other)) => Self::Zip(receiver()?, Box::new(Self::parse(other, inner)?)),
            ("rev", None) if inner => Self::Rev(receiver()?),
            ("step_by", Some(step)) if inner => Self::StepBy(receiver()?, step),
            _ if ADAPTORS.contains(&name.as_str()) => {
                let message = format!(
                    "a lane loop cannot iterate with `{name}`; it takes ranges, slices, `iter`, `iter_mut`, `copied`, \
                     `zip`, `enumerate` and `chunks_exact`; loop over a range of indices, and do the rest in the body"
                );
                return Err(Error::new(call.method.span(), message));
            }
            _ => Self::Whole(expr),
        })
    }
}
