//! From a kernel's token to the back end of its target.

use super::choice::Usable;
use super::extension::{ICL, is_enabled};
use super::{Target, targets::*, thread};
use crate::backend::Backend;
use crate::backend::portable::Portable;

/// Evaluates `$body` with `$b` as the back end of `$token`, a `Token<TARGETS>`, or else `$scalar`.
macro_rules! match_backend {
    ($token:expr, |$b:ident| $body:expr, $scalar:expr) => {
        with_targets!(match_backend!(@arms $token, $b, $body, $scalar;))
    };
    (@arms $token:expr, $b:ident, $body:expr, $scalar:expr;
        $($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident $features:tt;)*
    ) => {
        match $token.0 {
            $(
                #[cfg$cfg]
                $crate::Target::$Target if const { $crate::target::Token::<TARGETS>::BACKENDS & 1 << $rank != 0 } => {
                    // SAFETY: a token proves that the CPU has its target.
                    let $b = unsafe { $crate::backend::$module::$Target::assume() };
                    $body
                }
            )*
            _ => $scalar,
        }
    };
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
    /// Whether the kernel is compiled without optimisation. Each operation then stays a call: inlined, it would add its
    /// temporaries to the kernel's stack frame. vdsl's own tests ask for the code of an optimised kernel regardless.
    pub(crate) const UNOPTIMIZED: bool = TARGETS & UNOPTIMIZED != 0 && !cfg!(feature = "test-steps");

    /// The targets whose back ends are compiled. Without optimisation the least is as fast as any.
    pub(crate) const BACKENDS: u8 = if Self::UNOPTIMIZED { LEAST } else { copies(TARGETS) };

    /// The token for the one copy of an unoptimised kernel.
    pub(super) fn unoptimized(usable: Usable) -> Self {
        Token(match usable.best_of(copies(TARGETS)) {
            best if !Self::UNOPTIMIZED || best == Target::Scalar => best,
            _ => Target::LEAST,
        })
    }

    inlined! {
        /// The token for the inside of an unoptimised kernel's operation.
        pub(crate) fn for_inlining(self) -> Token<LEAST> {
            Token(self.0)
        }

        pub fn is_scalar(self) -> bool {
            matches!(self.0, Target::Scalar)
        }

        /// A generic kernel is compiled in its caller's crate, which may be unoptimised although the macro saw
        /// optimisation. Each back end's work then keeps a stack frame of its own.
        pub fn on_backend<W: OnBackend>(self, work: W) -> W::Output {
            match_backend!(self, |b| inlined_if_optimized!(W::run, work, b), work.run_scalar())
        }

        /// Stores the thread's target, which is this already, so that LLVM can fold the dispatch of a kernel that is
        /// called next and inlined.
        pub fn before_call(self) {
            if const { TARGETS & UNOPTIMIZED == 0 } {
                // SAFETY: the token proves that the CPU has its target, and that the choice is made.
                thread::remember(unsafe {
                    if self.0 == Target::Avx512 && is_enabled(ICL) {
                        Usable::up_to(Target::Avx512Icl)
                    } else {
                        Usable::up_to(self.0)
                    }
                })
            }
        }
    }
}
