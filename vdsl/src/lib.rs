//! A portable SIMD language inside stable Rust.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod math;

pub use vdsl_macros::vkernel;
#[doc(hidden)]
pub use vdsl_runtime::__private;
pub use vdsl_runtime::aliases::*;
pub use vdsl_runtime::{Element, Float, Int, Mask, ParseTargetError, Simd, Target, shuffle};

/// Marks a `for` loop in a kernel as a lane loop, which runs many iterations at once.
///
/// It is an ordinary function that returns its argument as an iterator, so the kernel with its attribute deleted is
/// plain Rust, and gives the same result.
///
/// ```
/// use vdsl::prelude::*;
///
/// #[vkernel]
/// fn count(text: &[u8], byte: u8) -> usize {
///     let mut count = 0;
///     for &c in lanes(text) {
///         if c == byte {
///             count += 1;
///         }
///     }
///     count
/// }
///
/// assert_eq!(count(b"banana", b'a'), 3);
/// ```
#[inline(always)]
pub fn lanes<I: IntoIterator>(iterations: I) -> I::IntoIter {
    iterations.into_iter()
}

/// What a file of kernels needs: `use vdsl::prelude::*;`.
pub mod prelude {
    pub use crate::{Mask, Simd, Target, lanes, shuffle, vkernel};
    #[doc(no_inline)]
    pub use vdsl_runtime::aliases::*;
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/vectors.md")]
struct VectorsPage;
