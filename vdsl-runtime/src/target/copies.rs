//! The functions that a kernel's body is inlined into, one for each target.
//!
//! They are defined inside the kernel, so that profilers and backtraces show `my_crate::saxpy::avx2`.

use super::choice::Usable;
use super::{Target, Token, targets};

/// Implemented by `copies!`.
pub trait Copies {
    /// Calls `body`, which must be `#[inline(always)]`, in the best copy that is usable.
    fn enter<const TARGETS: u8, A, B, C, D, E, F, R>(
        usable: Usable,
        arguments: (A, B, C, D, E, F),
        body: impl FnOnce(Token<TARGETS>, A, B, C, D, E, F) -> R,
    ) -> R;
}

impl<const TARGETS: u8> Token<TARGETS> {
    /// # Safety
    /// The CPU must run `target`.
    #[inline(always)]
    pub const unsafe fn assume(target: Target) -> Self {
        Token(target)
    }

    /// Whether the kernel has an optimised copy for any of these targets.
    pub const fn has_copy(targets: u8) -> bool {
        TARGETS & targets::UNOPTIMIZED == 0 && Self::BACKENDS & targets != 0
    }
}

macro_rules! define {
    ($d:tt $($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident [$($feature:literal)*];)*) => {
        /// Evaluates to a kernel's [`Copies`].
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __vdsl_copies {
            (@function $d(#[$d attribute:meta])* $d name:ident $d Target:ident) => {
                #[inline]
                $d(#[$d attribute])*
                unsafe fn $d name<const TARGETS: ::core::primitive::u8, A, B, C, D, E, F, R>(
                    __a: A, __b: B, __c: C, __d: D, __e: E, __f: F,
                    __body: impl ::core::ops::FnOnce($crate::__private::Token<TARGETS>, A, B, C, D, E, F) -> R,
                ) -> R {
                    // A constant lets LLVM leave out the other targets' code as it inlines the body.
                    // SAFETY: the caller has tested for the target.
                    __body(const { unsafe { $crate::__private::Token::assume($crate::Target::$d Target) } }, __a, __b, __c, __d, __e, __f)
                }
            };
            () => {{
                $(
                    #[cfg$cfg]
                    $crate::__private::copies!(@function $(#[target_feature(enable = $feature)])* $name $Target);
                )*
                // Cold, so that it stays a call and a kernel's shim is only the dispatch. `#[inline(never)]` would put it
                // in a codegen unit of its own, with a second copy of every target's code.
                $crate::__private::copies!(@function #[cold] scalar Scalar);
                struct Kernel;
                impl $crate::__private::Copies for Kernel {
                    #[inline(always)]
                    fn enter<const TARGETS: ::core::primitive::u8, A, B, C, D, E, F, R>(
                        __usable: $crate::__private::Usable,
                        (__a, __b, __c, __d, __e, __f): (A, B, C, D, E, F),
                        __body: impl ::core::ops::FnOnce($crate::__private::Token<TARGETS>, A, B, C, D, E, F) -> R,
                    ) -> R {
                        // SAFETY: the CPU has every target that is usable.
                        unsafe {
                            $(
                                #[cfg$cfg]
                                if const { $crate::__private::Token::<TARGETS>::has_copy($crate::__private::targets::$BIT) }
                                    && __usable.has($crate::__private::targets::$BIT)
                                {
                                    return $name(__a, __b, __c, __d, __e, __f, __body);
                                }
                            )*
                            scalar(__a, __b, __c, __d, __e, __f, __body)
                        }
                    }
                }
                Kernel
            }};
        }
        pub use __vdsl_copies as copies;
    };
}
with_targets!(define!($));
