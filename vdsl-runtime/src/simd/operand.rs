//! What may stand beside a vector in an operation.

use super::Simd;
use crate::backend::Backend;
use crate::number::{Element, Int};
use crate::vector::Vector;

/// A `Simd<T, N>`, or a `T` for all its lanes, or a reference to either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with a vector of {N} `{T}` lanes",
    label = "expected `Simd<{T}, {N}>` or `{T}`",
    note = "convert lanes with `.cast::<{T}>()` and scalars with `as {T}`; match lengths with a swizzle or `shuffle!`"
)]
pub trait Operand<T: Element, const N: usize>: Copy {
    /// Whether all lanes are the same by construction.
    const UNIFORM: bool;
    /// Whether it is a [`Product`].
    const IS_PRODUCT: bool = false;
    fn spread<B: Backend>(self, backend: B) -> Vector<B, T, N>;

    /// `addend` plus this product, or minus it.
    fn add_to<B: Backend>(self, _addend: Vector<B, T, N>, _subtracts: bool) -> Vector<B, T, N> {
        unreachable!("only a product is fused")
    }
}

/// In a relaxed kernel, a product that is a term of a sum.
#[derive(Clone, Copy)]
pub struct Product<X, Y>(pub(super) X, pub(super) Y);

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize, X: Operand<T, N>, Y: Operand<T, N>> Operand<T, N> for Product<X, Y> {
    const UNIFORM: bool = false;
    const IS_PRODUCT: bool = true;

    inlined! {
        fn spread<B: Backend>(self, b: B) -> Vector<B, T, N> {
            self.0.spread(b) * self.1.spread(b)
        }

        fn add_to<B: Backend>(self, addend: Vector<B, T, N>, subtracts: bool) -> Vector<B, T, N> {
            let (x, y) = (self.0.spread(addend.backend()), self.1.spread(addend.backend()));
            if subtracts { -x } else { x }.mul_add_relaxed(y, addend)
        }
    }
}

/// A shift count or exponent: any integer, or a vector of `N` of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a count for {N} lanes",
    label = "expected an integer, or a vector of {N} integers"
)]
pub trait Counts<const N: usize>: Copy {
    type Lane: Int;
    const UNIFORM: bool;
    fn spread<B: Backend>(self, backend: B) -> Vector<B, Self::Lane, N>;
    /// The low bits of the first count.
    fn first(self) -> u32;
}

macro_rules! operands {
    ($($Operand:ty, $uniform:literal: |$this:ident, $b:ident| $spread:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Element, const N: usize> Operand<T, N> for $Operand {
            const UNIFORM: bool = $uniform;

            #[cfg_attr(not(unoptimized_tests), inline(always))]
            fn spread<B: Backend>(self, $b: B) -> Vector<B, T, N> {
                let $this = self;
                $spread
            }
        }
    )*};
}

operands! {
    Simd<T, N>, false: |vector, b| vector.on(b);
    &Simd<T, N>, false: |vector, b| vector.on(b);
    T, true: |scalar, b| Vector::splat(b, scalar);
    &T, true: |scalar, b| Vector::splat(b, *scalar);
}

macro_rules! counts {
    ($($Counts:ty: |$this:ident| $first:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Int, const N: usize> Counts<N> for $Counts {
            type Lane = T;
            const UNIFORM: bool = <Self as Operand<T, N>>::UNIFORM;

            inlined! {
                fn spread<B: Backend>(self, backend: B) -> Vector<B, T, N> {
                    Operand::<T, N>::spread(self, backend)
                }

                fn first(self) -> u32 {
                    let $this = self;
                    $first.to_raw() as u32
                }
            }
        }
    )*};
}

counts! {
    Simd<T, N>: |vector| vector.0[0];
    &Simd<T, N>: |vector| vector.0[0];
    T: |scalar| scalar;
}

/// Applies `$by` if the counts `$counts`, of type `$K`, are all the same, and `$each` otherwise.
macro_rules! counted {
    ($vector:ident.$by:ident or $each:ident($counts:expr, $K:ty)) => {
        if const { <$K as Counts<N>>::UNIFORM } {
            $vector.$by(Counts::<N>::first($counts))
        } else {
            $vector.$each(Counts::<N>::spread($counts, $vector.backend()))
        }
    };
}
pub(super) use counted;
