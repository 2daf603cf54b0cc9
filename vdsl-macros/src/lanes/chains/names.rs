//! Tells iterators by their shape, and words the refusal of those that cannot run in lanes.

use crate::syntax::{lanes_call, unwrapped};
use syn::{Error, Expr, ExprCall, Ident};

const SOURCES: &str = "iter iter_mut into_iter chunks_exact chunks_exact_mut windows bytes";
const ADAPTORS: &str = "map filter filter_map zip enumerate copied cloned rev skip take step_by take_while map_while \
    skip_while flat_map flatten inspect";

const ENDS: &str = "sum product count min max min_by max_by min_by_key max_by_key any all find find_map position rposition \
    last fold reduce for_each try_for_each collect unzip partition";

/// Sources and adaptors that lanes do not have, and what to write instead.
const REFUSED: &[(&str, &str)] = &[
    ("chunks chunks_mut rchunks rchunks_exact", "use `chunks_exact`, and take the remainder after the loop"),
    ("chars char_indices lines split", "go over `bytes()`"),
    ("drain", "go over the slice, and remove its elements afterwards"),
    ("keys values", "collect them into a `Vec` first, or if they are a buffer, borrow its slice with `&..[..]`"),
    ("array_windows", "use `windows`"),
    ("scan", "write a `for` loop that adds to an integer total and then reads it, or use an ordinary loop"),
    ("peekable", "go over `windows(2)`, or zip the slice with `iter().skip(1)`"),
    ("chain", "write one loop for each part"),
    ("cycle", "go over a range, and index with `i % len`"),
    ("by_ref fuse", "leave it out"),
];

/// As `REFUSED`, for methods that give no iterator.
const REFUSED_ENDS: &[(&str, &str)] = &[
    ("next nth next_back", "use `find`, or index the slice"),
    ("try_fold", "write a `for` loop with `?`"),
    ("rfind rfold", "put `rev()` before `find` or `fold`"),
    ("is_sorted is_sorted_by is_sorted_by_key", "use `windows(2)` and `all`"),
    ("eq ne lt le gt ge cmp partial_cmp", "use `zip` with `all` or `find`"),
    ("len", "use `count`"),
];

fn has(words: &str, name: &Ident) -> bool {
    words.split(' ').any(|word| name == word)
}

fn advised(table: &[(&str, &str)], name: &Ident) -> Option<Error> {
    let (_, advice) = table.iter().find(|(names, _)| has(names, name))?;
    Some(Error::new(name.span(), format!("a lane loop cannot iterate with `{name}`; {advice}")))
}

/// The error for a source or an adaptor that lanes do not have.
pub fn refusal(name: &Ident) -> Option<Error> {
    advised(REFUSED, name)
}

pub fn unknown_end(name: &Ident) -> Error {
    let message = format!("a lane loop cannot end a chain with `{name}`; `collect` it first, or write a `for` loop");
    advised(REFUSED_ENDS, name).unwrap_or(Error::new(name.span(), message))
}

pub fn is_adaptor(name: &Ident) -> bool {
    has(ADAPTORS, name) || refusal(name).is_some()
}

pub fn is_chain_method(name: &Ident) -> bool {
    has(ADAPTORS, name) || has(ENDS, name)
}

/// Whether an expression's shape shows it to be an iterator.
pub fn is_iterator(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::MethodCall(call) => has(SOURCES, &call.method) || is_adaptor(&call.method) && is_iterator(&call.receiver),
        Expr::Range(range) => range.start.is_some(),
        other => {
            lanes_call(other).is_some()
                || constructor(other).is_some()
                || own_call(other).is_some_and(|(name, _)| name == "repeat")
        }
    }
}

pub fn has_adaptor(iterator: &Expr) -> bool {
    matches!(unwrapped(iterator), Expr::MethodCall(call) if has(ADAPTORS, &call.method))
}

/// The `lanes(..)` that an iterator starts at.
pub fn root(expr: &Expr) -> Option<&ExprCall> {
    match unwrapped(expr) {
        Expr::MethodCall(call) if is_adaptor(&call.method) || call.method == "into_iter" => root(&call.receiver),
        other => lanes_call(other),
    }
}

/// A call of `iter::zip`, `iter::repeat` or `iter::repeat_n`, with that name.
pub fn constructor(expr: &Expr) -> Option<(&Ident, &ExprCall)> {
    let Expr::Call(call) = unwrapped(expr) else { return None };
    let Expr::Path(function) = &*call.func else { return None };
    let mut names = function.path.segments.iter().rev().map(|segment| &segment.ident);
    let name = names.next().filter(|name| has(["", "repeat", "zip repeat_n", ""][call.args.len().min(3)], name))?;
    names.next().is_none_or(|module| module == "iter").then_some((name, call))
}

/// A call into the runtime's `chains` that a rewrite has made, with the function's name.
pub fn own_call(expr: &Expr) -> Option<(String, &ExprCall)> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(function) = &*call.func else { return None };
    let segments = &function.path.segments;
    (segments.len() == 3 && segments[0].ident == "__vdsl").then(|| (segments[2].ident.to_string(), call))
}
