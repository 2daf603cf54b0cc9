//! Each target's CPU features. One list yields both its detection and the function that is compiled with it.

use super::Target;

/// Each level also has the features of the levels before it.
#[cfg(target_arch = "x86_64")]
macro_rules! levels {
    ([$($inherited:tt)*]) => {};
    ([$($inherited:tt)*] $name:ident: $($own:tt),*; $($rest:tt)*) => {
        level!($name, is_x86_feature_detected: $($inherited)* $($own)*);
        levels!([$($inherited)* $($own)*] $($rest)*);
    };
}

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
macro_rules! level {
    ($name:ident, $detect:ident: $($feature:tt)*) => {
        pub mod $name {
            pub fn detected() -> bool {
                $(std::arch::$detect!($feature))&&*
            }

            /// Calls `work`, which gets the features when it is inlined here.
            #[inline]
            $(#[target_feature(enable = $feature)])*
            pub fn enter<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
levels! {
    []
    sse42: "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "cmpxchg16b";
    avx2: "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave";
    avx512: "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl";
}

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
level!(neon, is_aarch64_feature_detected: "neon");

pub mod scalar {
    /// Stays a call, like the other targets' bodies, so that a kernel's shim is only the dispatch.
    #[inline(never)]
    pub fn enter<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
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
