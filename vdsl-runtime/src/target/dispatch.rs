//! From a kernel's shim to its body, compiled for the current target.

use super::{Target, choice, features};
use crate::backend::Backend;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
use crate::backend::neon::Neon;
use crate::backend::portable::Portable;
#[cfg(target_arch = "x86_64")]
use crate::backend::x86::{Avx2, Avx512, Sse42};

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

impl Token<{ targets::SCALAR }> {
    /// The token that needs no proof.
    pub const PORTABLE: Self = Token(Target::Scalar);
}

impl<const TARGETS: u8> Token<TARGETS> {
    const SSE42: bool = TARGETS & targets::SSE42 != 0;
    const AVX2: bool = TARGETS & targets::AVX2 != 0;
    const AVX512: bool = TARGETS & targets::AVX512 != 0;
    const NEON: bool = TARGETS & targets::NEON != 0;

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
                    Target::Avx512 if Self::AVX512 => work.run(Avx512::assume()),
                    #[cfg(target_arch = "x86_64")]
                    Target::Avx2 if Self::AVX2 => work.run(Avx2::assume()),
                    #[cfg(target_arch = "x86_64")]
                    Target::Sse42 if Self::SSE42 => work.run(Sse42::assume()),
                    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
                    Target::Neon if Self::NEON => work.run(Neon::assume()),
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

    /// The best target of the set that is not above `current`.
    #[inline(always)]
    fn best_within(current: Target) -> Target {
        match current {
            Target::Avx512 if Self::AVX512 => Target::Avx512,
            Target::Avx512 | Target::Avx2 if Self::AVX2 => Target::Avx2,
            Target::Avx512 | Target::Avx2 | Target::Sse42 if Self::SSE42 => Target::Sse42,
            Target::Neon if Self::NEON => Target::Neon,
            _ => Target::Scalar,
        }
    }
}

/// Runs `body`, which must be `#[inline(always)]`, compiled for the best of `TARGETS` that this thread may use.
#[inline(always)]
pub fn dispatch<const TARGETS: u8, R>(body: impl FnOnce(Token<TARGETS>) -> R) -> R {
    let target = Token::<TARGETS>::best_within(choice::current());
    // Kernels that this one calls stay on its target, even when that is below the thread's.
    let _restore = if const { TARGETS == targets::ALL } {
        None
    } else {
        // SAFETY: a target's features include those of the targets below it.
        Some(unsafe { choice::Override::new(target) })
    };
    macro_rules! enter {
        ($level:ident, $Target:ident) => {
            features::$level::enter(
                #[inline(always)]
                || body(Token(Target::$Target)),
            )
        };
    }
    // SAFETY: the CPU has the thread's target, and so the one that was picked at or below it.
    #[allow(unused_unsafe, reason = "some architectures have only the scalar arm")]
    unsafe {
        match target {
            #[cfg(target_arch = "x86_64")]
            Target::Avx512 if Token::<TARGETS>::AVX512 => enter!(avx512, Avx512),
            #[cfg(target_arch = "x86_64")]
            Target::Avx2 if Token::<TARGETS>::AVX2 => enter!(avx2, Avx2),
            #[cfg(target_arch = "x86_64")]
            Target::Sse42 if Token::<TARGETS>::SSE42 => enter!(sse42, Sse42),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Target::Neon if Token::<TARGETS>::NEON => enter!(neon, Neon),
            _ => enter!(scalar, Scalar),
        }
    }
}
