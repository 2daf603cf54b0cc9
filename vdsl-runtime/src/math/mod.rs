//! Elementary functions. Each algorithm is written once over `Real`, from operations that IEEE 754 rounds
//! in one way, so scalars and the vectors of every target give the same bits.
//!
//! A branch on "any lane" may only skip work: the longer path leaves the bits of an ordinary lane as they were.

#[macro_use]
pub(crate) mod inherent;
#[macro_use]
mod list;

mod arcsine;
mod arctangent;
mod coefficients;
mod elemental;
mod error_function;
mod exponential;
mod functions;
mod huge_angle;
mod hyperbolic;
mod logarithm;
mod pow;
mod real;
mod root;
mod scalar;
mod trig;
#[allow(missing_docs)]
mod vector;

pub use elemental::*;
pub use functions::*;
