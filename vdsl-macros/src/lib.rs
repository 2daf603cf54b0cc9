//! The `vkernel` attribute. Use it through the `vdsl` crate.
//!
//! This crate knows syntax and no instruction set. It decides which values vary between lanes, and leaves their
//! types to rustc.

mod conditional;
mod context;
mod fragments;
mod kernel;
mod lanes;
mod native;
mod nesting;
mod options;
mod parameters;
mod readers;
mod syntax;
mod tokens;
mod vectors;
mod walk;

use proc_macro::TokenStream;

/// Compiles a function once for each target, and runs its lane loops and vector operations in SIMD registers.
///
/// It goes on a function or a method, and callers see the signature as written.
///
/// | Option | Meaning |
/// |---|---|
/// | `targets(avx2, neon)` | Build only these and scalar, and run the best of them that is not above the current target. |
/// | `lanes = 32` | A hint for the lanes in each step of a lane loop. It changes speed, never a result. |
/// | `elemental` | Lane loops can use the function, type, `impl`, trait or module. |
/// | `relaxed` | `a * b + c` is fused where the target has the instruction, and float sums take any order, so the last bits may differ between targets. |
/// | `explain` | Each lane loop prints how it runs on each target, the first time that it does. |
/// | `crate = path` | Where `vdsl` is, when it is renamed or re-exported. |
#[proc_macro_attribute]
pub fn vkernel(options: TokenStream, item: TokenStream) -> TokenStream {
    kernel::expand(options.into(), item.into()).into()
}
