//! From a kernel's shim to its body, compiled for the current target.

use super::choice::{self, Usable};
use super::{Target, features};
use crate::backend::Backend;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
use crate::backend::neon::Neon;
use crate::backend::portable::Portable;
#[cfg(target_arch = "x86_64")]
use crate::backend::x86::{Avx2, Avx512, Sse42};
use targets::*;

/// The bits of the set of targets that a kernel is built for. Scalar is in every set.
pub mod targets {
    pub const SCALAR: u8 = 0;
    pub const SSE42: u8 = 1;
    pub const AVX2: u8 = 2;
    pub const AVX512: u8 = 4;
    pub const NEON: u8 = 8;
    pub const ALL: u8 = SSE42 | AVX2 | AVX512 | NEON;
}

/// Proof that the CPU runs a target from the set `TARGETS`.
///
/// A kernel's body is one closure that takes this. Each target's copy gets a constant, so matches on it fold away.
#[derive(Clone, Copy)]
pub struct Token<const TARGETS: u8>(pub(crate) Target);

/// Work that is generic over the back end, which a closure cannot be.
pub trait OnBackend {
    type Output;
    fn run<B: Backend>(self, backend: B) -> Self::Output;

    /// What the scalar target does.
    #[inline(always)]
    fn run_scalar(self) -> Self::Output
    where
        Self: Sized,
    {
        self.run(Portable)
    }
}

impl Token<SCALAR> {
    /// The token that needs no proof.
    pub const PORTABLE: Self = Token(Target::Scalar);
}

impl<const TARGETS: u8> Token<TARGETS> {
    inlined! {
        pub fn is_scalar(self) -> bool {
            matches!(self.0, Target::Scalar)
        }

        pub fn on_backend<W: OnBackend>(self, work: W) -> W::Output {
            // SAFETY: the token proves that the CPU has its target.
            #[allow(unused_unsafe, reason = "some architectures have only the scalar arm")]
            unsafe {
                match self.0 {
                    #[cfg(target_arch = "x86_64")]
                    Target::Avx512 if const { TARGETS & AVX512 != 0 } => work.run(Avx512::assume()),
                    #[cfg(target_arch = "x86_64")]
                    Target::Avx2 if const { TARGETS & AVX2 != 0 } => work.run(Avx2::assume()),
                    #[cfg(target_arch = "x86_64")]
                    Target::Sse42 if const { TARGETS & SSE42 != 0 } => work.run(Sse42::assume()),
                    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
                    Target::Neon if const { TARGETS & NEON != 0 } => work.run(Neon::assume()),
                    _ => work.run_scalar(),
                }
            }
        }

        /// Stores the thread's target, which is this already, so that LLVM can fold the dispatch of a kernel that is
        /// called next and inlined.
        pub fn before_call(self) {
            // SAFETY: the token proves that the CPU has its target.
            unsafe { choice::set(self.0) }
        }
    }
}

/// Runs `body`, which must be `#[inline(always)]`, compiled for the best of `TARGETS` that this thread may use.
#[inline(always)]
pub fn dispatch<const TARGETS: u8, R>(body: impl FnOnce(Token<TARGETS>) -> R) -> R {
    dispatch_with(
        ((), (), (), (), (), ()),
        #[inline(always)]
        |token, (), (), (), (), (), ()| body(token),
    )
}

/// As `dispatch`, and hands `body` these arguments. Unlike a closure's captures, they travel in registers, and LLVM
/// knows that the references among them do not alias.
#[inline(always)]
pub fn dispatch_with<const TARGETS: u8, A, B, C, D, E, F, R>(
    (a, b, c, d, e, f): (A, B, C, D, E, F),
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    match choice::cached() {
        // SAFETY: the CPU has the thread's target.
        Some(usable) => unsafe { enter(usable, (a, b, c, d, e, f), body) },
        None => opaquely(a, b, c, d, e, f, body, first_dispatch),
    }
}

/// Calls `function` without inlining it, which leaves it in the caller's codegen unit.
#[cold]
#[inline(never)]
#[expect(clippy::too_many_arguments, reason = "a tuple would go through memory")]
fn opaquely<A, B, C, D, E, F, G, R>(
    a: A,
    b: B,
    c: C,
    d: D,
    e: E,
    f: F,
    g: G,
    function: fn(A, B, C, D, E, F, G) -> R,
) -> R {
    std::hint::black_box(function)(a, b, c, d, e, f, g)
}

/// A thread's first call. Out of line, it spares the shim from saving the arguments.
#[inline]
fn first_dispatch<const TARGETS: u8, A, B, C, D, E, F, R>(
    a: A,
    b: B,
    c: C,
    d: D,
    e: E,
    f: F,
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    // SAFETY: the CPU has the thread's target.
    unsafe { enter(choice::current(), (a, b, c, d, e, f), body) }
}

/// # Safety
/// The CPU must have the `usable` targets.
#[inline(always)]
unsafe fn enter<const TARGETS: u8, A, B, C, D, E, F, R>(
    usable: Usable,
    (a, b, c, d, e, f): (A, B, C, D, E, F),
    body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
) -> R {
    // SAFETY: the caller's promise.
    unsafe {
        // Kernels that this one calls stay on its target, even when that is below the thread's.
        let _restore =
            if const { TARGETS == ALL } { None } else { Some(choice::Override::new(usable.best_of(TARGETS))) };
        match () {
            #[cfg(target_arch = "x86_64")]
            () if const { TARGETS & AVX512 != 0 } && usable.has(AVX512) => {
                features::avx512::enter(a, b, c, d, e, f, body)
            }
            #[cfg(target_arch = "x86_64")]
            () if const { TARGETS & AVX2 != 0 } && usable.has(AVX2) => features::avx2::enter(a, b, c, d, e, f, body),
            #[cfg(target_arch = "x86_64")]
            () if const { TARGETS & SSE42 != 0 } && usable.has(SSE42) => features::sse42::enter(a, b, c, d, e, f, body),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            () if const { TARGETS & NEON != 0 } && usable.has(NEON) => features::neon::enter(a, b, c, d, e, f, body),
            () => features::scalar::enter(a, b, c, d, e, f, body),
        }
    }
}
