//! Each target's CPU features. One list yields both its detection and the function that is compiled with it.

use super::Target;

/// Defines `enter`, which calls `body`. That gets the function's features when it is inlined there.
macro_rules! trampoline {
    ($(#[$attribute:meta])* $Target:ident) => {
        /// # Safety
        /// The CPU must run this target.
        $(#[$attribute])*
        pub unsafe fn enter<const TARGETS: u8, A, B, C, D, E, F, R>(
            a: A,
            b: B,
            c: C,
            d: D,
            e: E,
            f: F,
            body: impl FnOnce(crate::target::dispatch::Token<TARGETS>, A, B, C, D, E, F) -> R,
        ) -> R {
            body(crate::target::dispatch::Token(crate::Target::$Target), a, b, c, d, e, f)
        }
    };
}

/// Each level also has the features of the levels before it.
#[cfg(target_arch = "x86_64")]
macro_rules! levels {
    ([$($inherited:tt)*]) => {};
    ([$($inherited:tt)*] $name:ident $Target:ident: $($own:tt),*; $($rest:tt)*) => {
        level!($name $Target, is_x86_feature_detected: $($inherited)* $($own)*);
        levels!([$($inherited)* $($own)*] $($rest)*);
    };
}

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
macro_rules! level {
    ($name:ident $Target:ident, $detect:ident: $($feature:tt)*) => {
        pub mod $name {
            pub fn detected() -> bool {
                $(std::arch::$detect!($feature))&&*
            }

            trampoline!(#[inline] $(#[target_feature(enable = $feature)])* $Target);
        }
    };
}

#[cfg(target_arch = "x86_64")]
levels! {
    []
    sse42 Sse42: "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "cmpxchg16b";
    avx2 Avx2: "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave";
    avx512 Avx512: "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl";
}

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
level!(neon Neon, is_aarch64_feature_detected: "neon");

pub mod scalar {
    // Cold, so that it stays a call and a kernel's shim is only the dispatch. `#[inline(never)]` would put it in a
    // codegen unit of its own, with a second copy of every target's code.
    trampoline!(
        #[inline]
        #[cold]
        Scalar
    );
}

pub fn detected(target: Target) -> bool {
    match target {
        Target::Scalar => true,
        #[cfg(target_arch = "x86_64")]
        Target::Sse42 => sse42::detected(),
        #[cfg(target_arch = "x86_64")]
        Target::Avx2 => avx2::detected(),
        #[cfg(target_arch = "x86_64")]
        Target::Avx512 => avx512::detected(),
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        Target::Neon => neon::detected(),
        _ => false,
    }
}
