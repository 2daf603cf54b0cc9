//! The math of lane loops and vectors, for scalar code.
//!
//! In a lane loop or on a vector, `x.exp()` and its kin are vdsl's own. These functions give the same bits for
//! one `f32` or `f64`, on every CPU and in every build profile, which the standard library's do not promise.
//!
//! Each takes any argument, and treats infinities, NaN and signed zeros as IEEE 754 does. Error bounds are in
//! ULP: the distance between two neighbouring floats at the exact result.

#[doc(inline)]
pub use vdsl_runtime::math::*;
