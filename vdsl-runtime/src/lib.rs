//! The vectors, targets and back ends of vdsl. Use them through the `vdsl` crate: nothing here is stable on its own.
//!
//! There are three layers. `backend` has primitives on one register for each instruction set, `vector` cuts any
//! number of lanes into registers, and the rest is what users and the `vkernel` macro call.

#![no_std]
// Without `std`, a method that forwards to one of its own would call itself.
#![deny(unconditional_recursion)]
#![warn(missing_docs, unsafe_op_in_unsafe_fn, clippy::undocumented_unsafe_blocks)]
#![allow(private_bounds, reason = "`Lane` is private so that its items do not come with the public bounds")]
// This also bounds the search for call cycles that precedes MIR inlining, which is a fifth of the crate's build time.
#![recursion_limit = "48"]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// `missing_docs` is allowed in the modules that users reach only through `__private`.
#[macro_use]
#[allow(missing_docs)]
mod backend;
#[macro_use]
#[allow(missing_docs)]
mod vector;
#[macro_use]
mod target;

mod lane;
#[allow(missing_docs)]
mod lanes;
#[macro_use]
pub mod math;
#[macro_use]
mod methods;
mod number;
#[allow(missing_docs)]
mod numeric;
mod scalar;
mod simd;

pub use lane::Primitive;
pub use number::{Element, Float, Int};
pub use simd::{Mask, Simd, aliases, prefetch};
pub use target::{ParseTargetError, Target};

/// Tells LLVM that the calling path is rare.
#[cold]
#[inline]
fn cold() {}

/// Keeps LLVM from vectorising the calling loop, and from unrolling it for a run-time count.
#[inline(always)]
fn keep_loop_as_written() {
    #[cfg(all(not(miri), any(target_arch = "x86_64", target_arch = "aarch64")))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags))
    };
}

/// LLVM's first pass over a kernel takes quadratic time in the length of a basic block. Called through
/// `inlined_if_optimized!`, this is a branch that lasts until just after that pass.
#[inline(always)]
fn end_block(never: &mut bool) {
    if *never {
        keep_loop_as_written();
    }
}

/// The same value, of which LLVM knows nothing.
#[inline(always)]
fn hidden(#[allow(unused_mut, reason = "only some builds hide it")] mut value: u64) -> u64 {
    #[cfg(all(not(miri), target_arch = "x86_64"))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

/// What the `vkernel` macro expands to. It changes from release to release.
#[doc(hidden)]
pub mod __private {
    pub use crate::__vdsl_for_each_width as for_each_width;
    pub use crate::backend::Backend;
    pub use crate::backend::portable::Portable;
    pub use crate::lane::{AnyLane as Lane, exactly};
    pub use crate::lanes::*;
    pub mod numeric {
        pub use crate::numeric::*;
    }
    pub use crate::simd::expansion as simd;
    pub use crate::target::choice::Usable;
    pub use crate::target::copies::{Copies, copies};
    pub use crate::target::dispatch::{dispatch, dispatch_with, run_unoptimized, unoptimized};
    pub use crate::target::native::{lanes_in, of_width};
    pub use crate::target::own_features::with_features;
    pub use crate::target::{OnBackend, Token, targets};
    pub use crate::vector::{Carried, Divisor, Kept, Mask, Vector, fold};
}
