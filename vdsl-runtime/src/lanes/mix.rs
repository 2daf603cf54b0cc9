//! The ways to make one vector of two that treat every number in a value alike.

use super::active::Active;
use super::numbers::Numbers;
use super::varying::Lanes;
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};

pub trait Mix<B: Backend, const N: usize>: Copy {
    fn mix<T: Lane>(self, values: Vector<B, T, N>, otherwise: Vector<B, T, N>) -> Vector<B, T, N>;
}

/// These lanes keep their values.
#[derive(Clone, Copy)]
pub struct Chosen<A>(pub A);

/// The values of these lanes go `D` lanes on. `N` is at most 64.
#[derive(Clone, Copy)]
pub struct Delayed<A, const D: usize>(pub A);

/// The value of each of these lanes fills those up to the next. `otherwise` is the same in all lanes.
#[derive(Clone, Copy)]
pub struct Filled<A>(pub A);

/// The values of these lanes come first, and anything after them. `N` is at most 64.
#[derive(Clone, Copy)]
pub struct Packed<A>(pub A);

macro_rules! mixes {
    ($([$($generics:tt)*] $Mix:ty: |$lanes:ident, $values:ident, $otherwise:pat_param| $body:expr;)*) => {$(
        impl<B: Backend, const N: usize, A: Active<B, N>, $($generics)*> Mix<B, N> for $Mix {
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn mix<T: Lane>(self, $values: Vector<B, T, N>, $otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
                let $lanes = self.0;
                $body
            }
        }
    )*};
}

mixes! {
    [] Chosen<A>: |lanes, values, otherwise| lanes.select(values, otherwise);
    [const D: usize] Delayed<A, D>: |lanes, values, otherwise| {
        let delayed = values.delayed::<D>(otherwise);
        if const { A::LEADING } {
            return delayed;
        }
        Mask::<B, T, N>::from_bits(values.backend(), lanes.bits().unbounded_shl(D as u32)).select(delayed, otherwise)
    };
    [] Filled<A>: |lanes, values, otherwise| values.filled_forward(lanes.mask(), otherwise);
    [] Packed<A>: |lanes, values, _| values.packed(lanes.mask::<T>());
}

impl<T: Lanes> Type<T> {
    /// For a value that is held as vectors.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn mix<B: Backend, const N: usize>(
        self,
        b: B,
        how: impl Mix<B, N>,
        values: T::Varying<B, N>,
        otherwise: T::Varying<B, N>,
    ) -> T::Varying<B, N> {
        T::close(b, <T::Numbers as Numbers>::blend(how, T::open(b, values), T::open(b, otherwise)))
    }
}
