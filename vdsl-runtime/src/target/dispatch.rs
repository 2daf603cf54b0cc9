//! From a kernel's shim to its body, compiled for the current target.

use super::choice::{self, Usable};
use super::copies::{Copies, copies};
use super::targets::*;
use super::thread::{self, Override};
use super::token::Token;

/// Runs `body`, which must be `#[inline(always)]`, compiled for the best of `TARGETS` that this thread may use.
#[inline(always)]
pub fn dispatch<const TARGETS: u8, R>(body: impl FnOnce(Token<TARGETS>) -> R) -> R {
    dispatch_with::<TARGETS, true, _, _, _, _, _, _, R>(
        copies!(),
        ((), (), (), (), (), ()),
        #[inline(always)]
        |token, (), (), (), (), (), ()| body(token),
    )
}

/// As `dispatch`, and hands `body` these arguments. Unlike a closure's captures, they travel in registers, and LLVM
/// knows that the references among them do not alias.
///
/// With `FOLDS` it reads a thread-local, and folds away where it is inlined after `Token::before_call`.
#[inline(always)]
pub fn dispatch_with<const TARGETS: u8, const FOLDS: bool, A, B, C, D, E, F, R>(
    copies: impl Copies,
    (a, b, c, d, e, f): (A, B, C, D, E, F),
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    match if FOLDS { thread::remembered() } else { choice::unanimous() } {
        Some(usable) => enter(copies, usable, (a, b, c, d, e, f), body),
        None => dispatch_slowly::<TARGETS, FOLDS, A, B, C, D, E, F, R>(copies, a, b, c, d, e, f, body),
    }
}

/// As `dispatch_with`, where no intrinsic is inlined. A target's features then gain nothing, and one copy serves all.
#[inline(always)]
pub fn run_unoptimized<const TARGETS: u8, A, B, C, D, E, F, R>(
    (a, b, c, d, e, f): (A, B, C, D, E, F),
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    let (token, _restore) = unoptimized();
    body(token, a, b, c, d, e, f)
}

/// The token for that one copy, and what keeps the kernels that it calls on its target.
#[inline(always)]
pub fn unoptimized<const TARGETS: u8>() -> (Token<TARGETS>, impl Sized) {
    let usable = choice::current();
    (Token::unoptimized(usable), Override::new(usable, usable.limited_to(TARGETS)))
}

/// Out of line, this spares the shim from saving the arguments. It is cold as the scalar copy is.
#[allow(clippy::too_many_arguments, reason = "they travel in registers")]
#[cold]
#[inline]
fn dispatch_slowly<const TARGETS: u8, const FOLDS: bool, A, B, C, D, E, F, R>(
    copies: impl Copies,
    a: A,
    b: B,
    c: C,
    d: D,
    e: E,
    f: F,
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    let usable = choice::current();
    if FOLDS {
        thread::remember(usable);
    }
    enter(copies, usable, (a, b, c, d, e, f), body)
}

#[inline(always)]
fn enter<const TARGETS: u8, K: Copies, A, B, C, D, E, F, R>(
    _: K,
    usable: Usable,
    arguments: (A, B, C, D, E, F),
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    // Kernels that this one calls stay on its target, even when that is below the thread's.
    let _restore =
        if const { TARGETS & ALL == ALL } { None } else { Override::new(usable, usable.limited_to(TARGETS)) };
    K::enter(usable, arguments, body)
}
