//! From a kernel's shim to its body, compiled for the current target.

use super::choice::{self, Usable};
use super::targets::*;
use super::thread::{self, Override};
use super::{Target, token::Token};

/// Defines `enter`, which calls `body`. That gets the function's features when it is inlined there.
macro_rules! trampoline {
    ($(#[$attribute:meta])* $Target:ident) => {
        /// # Safety
        /// The CPU must run this target.
        #[inline]
        $(#[$attribute])*
        pub unsafe fn enter<const TARGETS: u8, A, B, C, D, E, F, R>(
            a: A,
            b: B,
            c: C,
            d: D,
            e: E,
            f: F,
            body: impl FnOnce(super::Token<TARGETS>, A, B, C, D, E, F) -> R,
        ) -> R {
            body(super::Token(super::Target::$Target), a, b, c, d, e, f)
        }
    };
}

macro_rules! trampolines {
    ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident [$($feature:literal)*];)*) => {$(
        #[cfg$cfg]
        mod $name {
            trampoline!($(#[target_feature(enable = $feature)])* $Target);
        }
    )*};
}
with_targets!(trampolines!());

mod scalar {
    // Cold, so that it stays a call and a kernel's shim is only the dispatch. `#[inline(never)]` would put it in a
    // codegen unit of its own, with a second copy of every target's code.
    trampoline!(
        #[cold]
        Scalar
    );
}

/// Runs `body`, which must be `#[inline(always)]`, compiled for the best of `TARGETS` that this thread may use.
#[inline(always)]
pub fn dispatch<const TARGETS: u8, R>(body: impl FnOnce(Token<TARGETS>) -> R) -> R {
    dispatch_with::<TARGETS, true, _, _, _, _, _, _, R>(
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
    (a, b, c, d, e, f): (A, B, C, D, E, F),
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    if const { TARGETS & UNOPTIMIZED != 0 } {
        // No intrinsic is inlined, so a target's features gain nothing, and one copy serves all.
        let usable = choice::current();
        let _restore = Override::new(usable, usable.limited_to(TARGETS));
        return body(Token::unoptimized(usable), a, b, c, d, e, f);
    }
    match if FOLDS { thread::remembered() } else { choice::unanimous() } {
        Some(usable) => enter(usable, (a, b, c, d, e, f), body),
        None => dispatch_slowly::<TARGETS, FOLDS, A, B, C, D, E, F, R>(a, b, c, d, e, f, body),
    }
}

/// Out of line, this spares the shim from saving the arguments. It is cold as `scalar::enter` is.
#[cold]
#[inline]
fn dispatch_slowly<const TARGETS: u8, const FOLDS: bool, A, B, C, D, E, F, R>(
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
    enter(usable, (a, b, c, d, e, f), body)
}

#[inline(always)]
fn enter<const TARGETS: u8, A, B, C, D, E, F, R>(
    usable: Usable,
    (a, b, c, d, e, f): (A, B, C, D, E, F),
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    // Kernels that this one calls stay on its target, even when that is below the thread's.
    let _restore =
        if const { TARGETS & ALL == ALL } { None } else { Override::new(usable, usable.limited_to(TARGETS)) };
    macro_rules! enter_best {
        ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident $features:tt;)*) => {
            match () {
                $(
                    #[cfg$cfg]
                    () if const { copies(TARGETS) & $BIT != 0 } && usable.has($BIT) => $name::enter(a, b, c, d, e, f, body),
                )*
                () => scalar::enter(a, b, c, d, e, f, body),
            }
        };
    }
    // SAFETY: the CPU has every target that is usable.
    unsafe { with_targets!(enter_best!()) }
}
