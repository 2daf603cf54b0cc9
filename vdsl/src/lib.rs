//! A portable SIMD language inside stable Rust.
//!
//! [`#[vkernel]`](vkernel) compiles a function for AVX-512, AVX2, SSE4.2, NEON, WebAssembly and plain scalar code, and
//! the program picks the best [`Target`] when it loads. Kernels need no `unsafe`, and give the same bits on every target. What
//! cannot run in SIMD is a compile error that says why.
//!
//! # Lane loops
//!
//! A `for` over [`lanes`] is scalar Rust that runs many iterations at once, for any length. Branches become masks,
//! `+=` on an outer variable a reduction, and `push` a compress.
//!
//! ```
//! use vdsl::prelude::*;
//!
//! #[vkernel]
//! fn keep_positive(xs: &[i32], out: &mut Vec<i32>) -> i64 {
//!     let mut total = 0;
//!     for &x in lanes(xs) {
//!         if x > 0 {
//!             out.push(x);
//!             total += x as i64;
//!         }
//!     }
//!     total
//! }
//!
//! let mut kept = Vec::new();
//! assert_eq!(keep_positive(&[3, -1, 4], &mut kept), 7);
//! assert_eq!(kept, [3, 4]);
//! ```
//!
//! The body may use `match`, inner loops, early exits, any index into a slice, the primitives' numeric methods, and
//! types and functions marked `#[vkernel(elemental)]`. It may use what earlier iterations left, short of a true
//! recurrence. With `#[vkernel(explain)]`, each loop prints how it runs, which shows a gather where a plain load was meant.
//!
//! The result is that of the same function without the attribute, except that:
//!
//! - Integer arithmetic wraps in every profile. Division by zero and an index out of bounds still panic.
//! - A float sum or product has a fixed order of its own.
//! - `exp`, `sin` and their kin are those of [`math`], and `powi` multiplies in a fixed order.
//! - Where Rust leaves a result open, as for `min(0.0, -0.0)`, every target makes the same choice.
//!
//! # Explicit vectors
//!
//! [`Simd<T, N>`](Simd) is for lanes that have meanings of their own. In a kernel it has swizzles, and comparisons give
//! a [`Mask`] that can be the condition of `if` and `while`. [`shuffle!`] takes any constant pattern.
//!
//! ```
//! use vdsl::prelude::*;
//!
//! #[vkernel]
//! fn cross_or_zero(a: f32x3, b: f32x3) -> f32x3 {
//!     let mut c = a.yzx * b.zxy - a.zxy * b.yzx;
//!     if c.abs() < 1e-6 {
//!         c = f32x3::splat(0.0);
//!     }
//!     c
//! }
//!
//! assert_eq!(cross_or_zero([1.0, 0.0, 1e-9].into(), [0.0, 1.0, 0.0].into()).to_array(), [0.0, 0.0, 1.0]);
//! ```
//!
//! # Generic kernels
//!
//! A kernel that is generic over [`Float`] or [`Int`] can loop over slices of that type.
//!
//! ```
//! use vdsl::prelude::*;
//!
//! #[vkernel]
//! fn axpy<T: vdsl::Float>(a: T, xs: &[T], ys: &mut [T]) {
//!     for i in lanes(0..xs.len()) {
//!         ys[i] += a * xs[i];
//!     }
//! }
//!
//! let mut ys = [1.0, 1.0];
//! axpy(2.0, &[3.0, 4.0], &mut ys);
//! assert_eq!(ys, [7.0, 9.0]);
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std`, the default | [`Target::run`] and `VDSL_TARGET`. Without it the crate is `no_std`. |
//! | `alloc` | `Vec`, `Box` and their kin in kernels. `std` includes it. |
//! | `bytemuck` | `Pod` and `Zeroable` for [`Simd`]. |
//! | `half`, `num-complex` | Those crates' `f16`, `bf16` and `Complex` in lane loops. |
//!
//! The `docs` folder of the repository has the full manual.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod math;

pub use vdsl_macros::vkernel;
#[doc(hidden)]
pub use vdsl_runtime::__private;
#[doc(inline)]
pub use vdsl_runtime::__private::chains::serial;
pub use vdsl_runtime::aliases::*;
pub use vdsl_runtime::{
    Element, Float, Int, Mask, ParseTargetError, Primitive, Simd, Target, native_lanes, prefetch, shuffle,
};

/// Marks a `for` loop or an iterator chain in a kernel as a lane loop, which runs many iterations at once.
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
/// #[vkernel]
/// fn find(text: &[u8], byte: u8) -> Option<usize> {
///     lanes(text).position(|&c| c == byte)
/// }
///
/// assert_eq!((count(b"banana", b'a'), find(b"banana", b'n')), (3, Some(2)));
/// ```
#[inline(always)]
pub fn lanes<I: IntoIterator>(iterations: I) -> I::IntoIter {
    iterations.into_iter()
}

/// What a file of kernels needs: `use vdsl::prelude::*;`.
pub mod prelude {
    pub use crate::{Mask, Simd, Target, lanes, native_lanes, shuffle, vkernel};
    #[doc(no_inline)]
    pub use vdsl_runtime::aliases::*;
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/vectors.md")]
struct VectorsPage;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/targets.md")]
struct TargetsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/migrating.md")]
struct MigratingPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/lane-loops.md")]
struct LaneLoopsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/iterators.md")]
struct IteratorsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/dependences.md")]
struct DependencesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/types.md")]
struct TypesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/errors.md")]
struct ErrorsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/math.md")]
struct MathPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct TutorialPage;
