//! Explicit vectors: the public [`Simd`] and [`Mask`], and what kernels that use them expand to.
//!
//! Both types are plain arrays. Each operation is written once, for any back end, in an `operations!` table. That
//! yields the public method, which works anywhere, and a twin on [`scope::On`], which the `vkernel` macro
//! calls instead to reach the kernel's own back end and mask.

#![allow(clippy::wrong_self_convention, clippy::should_implement_trait, reason = "twins take the public names")]

#[macro_use]
#[allow(missing_docs)]
mod scope;

pub mod aliases;
mod arch;
mod ascii;
mod convert;
mod count;
#[allow(missing_docs)]
mod fields;
#[allow(missing_docs)]
mod guard;
mod horizontal;
mod indexed;
mod logic;
mod mask;
#[allow(missing_docs)]
mod masked;
mod math;
mod memory;
mod methods;
mod numeric;
mod operand;
#[allow(missing_docs)]
mod operators;
mod products;
mod rearrange;
#[allow(missing_docs)]
mod swizzle;
mod traits;
#[allow(missing_docs)]
mod unseen;

pub use mask::Mask;
pub use memory::prefetch;

/// What the `vkernel` macro and `shuffle!` expand to.
pub mod expansion {
    pub use super::fields::LaneAt;
    pub use super::guard::{Known, Through};
    pub use super::indexed::{Indexed, Table};
    pub use super::logic::{Condition, Logic};
    pub use super::masked::Masked;
    pub use super::operators::{Lanewise, Operands, Update};
    pub use super::rearrange::{Picks, ShuffleIndices, Shuffled, all_below};
    pub use super::scope::{AllLanes, On};
    pub use super::swizzle::{Even, Hi, Lanes, Lo, Odd, OnDrop, WriteBack};
    pub use super::unseen::{
        Compared, Distinct, Fallback, FieldName, Peek, Probe, ProbeFallback, ProbeMut, Receiver, ReceiverFallback,
        must_be_vector,
    };
}

use crate::backend::Backend;
use crate::lane::kind;
use crate::number::Element;
use crate::vector::Vector;
use core::marker::PhantomData;
use scope::On;

/// A vector of `N` lanes of `T`, laid out as `[T; N]`. `N` is from 1 to 64.
///
/// It is plain data, the same on every target, and works anywhere. In a `#[vkernel]` function its operations run in
/// that target's registers, and it gains swizzles, comparison operators and masked control flow.
///
/// Integer arithmetic wraps, and shift counts are taken modulo the lane's width. Wherever a signature says
/// `impl Operand`, and on either side of an operator, a scalar stands for a vector with that value in every lane.
/// Likewise, `Counts` is any integer or a vector of them. Those bounds, and the ones that check lengths, cannot be
/// named or implemented elsewhere.
///
/// ```
/// # use vdsl::prelude::*;
/// const WEIGHTS: f32x4 = f32x4::from_array([0.25, 0.5, 0.25, 0.0]);
///
/// #[vkernel]
/// fn brightness(bgra: u8x4) -> f32 {
///     (bgra.zyxw.cast::<f32>() * WEIGHTS / 255.0).reduce_sum()
/// }
///
/// assert_eq!(brightness(u8x4::from_array([255, 255, 0, 9])), 0.75);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
#[repr(transparent)]
pub struct Simd<T, const N: usize>([T; N]);

impl<T: Element, const N: usize> Simd<T, N> {
    /// The number of lanes.
    pub const LEN: usize = N;

    /// Lets the `vkernel` macro name the type of a path whose generic arguments are left to inference.
    #[doc(hidden)]
    pub const __TYPE: PhantomData<Self> = PhantomData;

    /// Named where a vector is made and where it is computed on, because `bytemuck` can make one of any length.
    const LENGTH_CHECK: () = assert!(N >= 1 && N <= 64, "a vector has from 1 to 64 lanes");

    /// The vector with these lanes.
    #[inline(always)]
    pub const fn from_array(lanes: [T; N]) -> Self {
        let () = Self::LENGTH_CHECK;
        Self(lanes)
    }

    /// The vector with `value` in every lane.
    #[inline(always)]
    pub const fn splat(value: T) -> Self {
        Self::from_array([value; N])
    }

    /// The vector 0, 1, 2 and so on.
    #[inline(always)]
    pub const fn iota() -> Self {
        const {
            let mut lanes = [T::ZERO; N];
            looped!(k < N => {
                let lane = &raw mut lanes[k];
                // SAFETY: each arm writes a number of the lane's own size, and any bits are a valid lane.
                unsafe {
                    match (T::KIND, T::BYTES) {
                        (kind::F32, _) => *lane.cast() = k as f32,
                        (kind::F64, _) => *lane.cast() = k as f64,
                        (_, 1) => *lane.cast() = k as u8,
                        (_, 2) => *lane.cast() = k as u16,
                        (_, 4) => *lane.cast() = k as u32,
                        _ => *lane.cast() = k as u64,
                    }
                }
            });
            Self::from_array(lanes)
        }
    }

    /// The lanes.
    #[inline(always)]
    pub const fn to_array(self) -> [T; N] {
        self.0
    }

    /// The lanes, borrowed.
    #[inline(always)]
    pub const fn as_array(&self) -> &[T; N] {
        &self.0
    }

    /// The lanes, borrowed mutably.
    #[inline(always)]
    pub const fn as_mut_array(&mut self) -> &mut [T; N] {
        &mut self.0
    }

    /// The number of lanes.
    #[inline(always)]
    #[expect(clippy::len_without_is_empty, reason = "no vector is empty")]
    pub const fn len(&self) -> usize {
        N
    }

    /// A copy. The `vkernel` macro calls it to see through references.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __get(&self) -> Self {
        *self
    }

    inlined! {
        fn on<B: Backend>(self, backend: B) -> Vector<B, T, N> {
            let () = Self::LENGTH_CHECK;
            Vector::load(backend, &self.0)
        }
    }
}

impl<const TARGETS: u8, C, T: Element, const N: usize> On<'_, TARGETS, C, PhantomData<Simd<T, N>>> {
    inlined! {
        /// The twin of [`Simd::splat`].
        pub fn splat(self, value: T) -> Simd<T, N> {
            on_backend!(self.0, |b| Vector::splat(b, value))
        }
    }
}
