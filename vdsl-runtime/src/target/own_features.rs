//! Compiles the body of a kernel that has a `#[target_feature]` of its own with both that and its target's features.
//! Only the user's crate can name the two together, so this is a macro that expands there.

use super::{Target, Token};

impl<const TARGETS: u8> Token<TARGETS> {
    #[inline(always)]
    pub fn is(self, target: Target) -> bool {
        self.0 == target
    }

    /// The token of `target`, as a constant. It is this one's target, or scalar.
    #[inline(always)]
    pub fn constant(self, target: Target) -> Self {
        assert!(self.is(target) || target == Target::Scalar);
        Token(target)
    }
}

macro_rules! define {
    ($d:tt $($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident [$($feature:literal)*];)*) => {
        /// Calls a kernel's body, after its token and arguments. rustc lets safe code do so only where these features are on.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __vdsl_with_features {
            (@function $d name:ident [$d($d attribute:tt)*] |$d token:ident, $d arguments:ident, $d body:ident| $d run:block) => {
                #[inline]
                #[allow(clippy::too_many_arguments)]
                $d($d attribute)*
                fn $d name<const TARGETS: u8, A, B, C, D, E, F, R>(
                    $d token: $crate::__private::Token<TARGETS>,
                    a: A, b: B, c: C, d: D, e: E, f: F,
                    $d body: impl ::core::ops::FnOnce($crate::__private::Token<TARGETS>, A, B, C, D, E, F) -> R,
                ) -> R {
                    let $d arguments = (a, b, c, d, e, f);
                    $d run
                }
            };
            ($d(#[target_feature $d own:tt])* ($d($d inputs:tt)*)) => {{
                $crate::__private::with_features!(@function __vdsl_choose [$d(#[target_feature $d own])*] |token, all, body| {
                    $(
                        #[cfg$cfg]
                        if const { $crate::__private::Token::<TARGETS>::has_copy($crate::__private::targets::$BIT) }
                            && token.is($crate::Target::$Target)
                        {
                            $crate::__private::with_features!(
                                @function $name [$d(#[target_feature $d own])* $(#[target_feature(enable = $feature)])*]
                                |token, all, body| {
                                    body(token.constant($crate::Target::$Target), all.0, all.1, all.2, all.3, all.4, all.5)
                                }
                            );
                            // SAFETY: the token proves its target's features, and this function has the others.
                            return unsafe { $name(token, all.0, all.1, all.2, all.3, all.4, all.5, body) };
                        }
                    )*
                    let is_unoptimized = const { !$crate::__private::Token::<TARGETS>::has_copy(u8::MAX) };
                    let token = if is_unoptimized { token } else { token.constant($crate::Target::Scalar) };
                    body(token, all.0, all.1, all.2, all.3, all.4, all.5)
                });
                __vdsl_choose($d($d inputs)*)
            }};
        }
        pub use __vdsl_with_features as with_features;
    };
}
with_targets!(define!($));
