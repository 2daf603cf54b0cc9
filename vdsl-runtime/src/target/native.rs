//! The size of a target's registers, as a constant in a kernel.

use super::{Target, Token, choice, targets::*};

/// In a kernel, a constant: how many lanes of this type one register of the running target has. The scalar target
/// counts as having 16 bytes.
///
/// The kernel's body is compiled once for each size of register, so its result's type must not depend on this.
///
/// ```
/// # use vdsl::prelude::*;
/// #[vkernel]
/// fn sum(xs: &[i32]) -> i32 {
///     const N: usize = native_lanes!(i32);
///     let mut sums = Simd::<i32, N>::splat(0);
///     for chunk in xs.chunks(N) {
///         sums += Simd::<i32, N>::load_or_default(chunk);
///     }
///     sums.reduce_sum()
/// }
/// assert_eq!(sum(&[1; 100]), 100);
/// ```
#[macro_export]
macro_rules! native_lanes {
    ($(@kernel)+ $Lane:ty) => {
        $crate::__private::lanes_in::<$Lane>(__VDSL_REGISTER_BYTES)
    };
    ($Lane:ty) => {
        ::core::compile_error!("`native_lanes!` must be written in the body of a `#[vkernel]` that is not `elemental`")
    };
}

/// Evaluates the body with the size of the token's registers as a constant, and a token that has only targets of that size.
#[doc(hidden)]
#[macro_export]
macro_rules! __vdsl_for_each_width {
    (@$bytes:literal $token:ident, $targets:expr, $body:block) => {{
        const __VDSL_REGISTER_BYTES: usize = $bytes;
        #[allow(unused_variables)]
        let $token = $token.narrowed::<{ $crate::__private::of_width($targets, $bytes) }>();
        $body
    }};
    ($token:ident, $targets:expr, $body:block) => {
        match $token.register_bytes() {
            #[cfg(target_arch = "x86_64")]
            64 => $crate::__private::for_each_width!(@64 $token, $targets, $body),
            #[cfg(target_arch = "x86_64")]
            32 => $crate::__private::for_each_width!(@32 $token, $targets, $body),
            _ => $crate::__private::for_each_width!(@16 $token, $targets, $body),
        }
    };
}

pub const fn lanes_in<T: crate::Element>(bytes: usize) -> usize {
    bytes / size_of::<T>()
}

/// Those of the targets whose registers have this size. An unoptimised kernel has one copy for all.
pub const fn of_width(targets: u8, bytes: usize) -> u8 {
    match bytes {
        _ if targets & UNOPTIMIZED != 0 => targets,
        64 => targets & (AVX512ICL | AVX512),
        32 => targets & AVX2,
        _ => targets & LEAST,
    }
}

impl<const TARGETS: u8> Token<TARGETS> {
    #[inline(always)]
    pub fn register_bytes(self) -> usize {
        match if const { TARGETS & UNOPTIMIZED != 0 } { choice::current().best_of(TARGETS) } else { self.0 } {
            Target::Avx512Icl | Target::Avx512 => 64,
            Target::Avx2 => 32,
            _ => 16,
        }
    }

    /// The same proof. Operations run on the portable back end if `SOME` lacks its target.
    #[inline(always)]
    pub fn narrowed<const SOME: u8>(self) -> Token<SOME> {
        Token(self.0)
    }
}
