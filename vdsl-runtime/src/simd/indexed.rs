//! Gathers and scatters, as methods and as `table[indices]`.

use super::Simd;
use super::operand::Operand;
use super::scope::{Covers, Done, On, Scope};
use crate::backend::Backend;
use crate::number::{Element, Int};
use crate::target::Token;
use crate::vector::{Extent, InBounds, Vector};
use core::mem::MaybeUninit;

#[cold]
#[track_caller]
fn out_of_bounds<I: Int>(index: I, len: usize) -> ! {
    panic!("index out of bounds: the len is {len} but the index is {index}")
}

inlined! {
    /// Checks the active lanes' indices, and puts 0 for the others. It is `None` if none is active and 0 is no index.
    #[track_caller]
    fn checked<B: Backend, I: Int, C: Covers<N>, const N: usize>(
        scope: C,
        indices: Vector<B, I, N>,
        len: usize,
    ) -> Option<InBounds<B, I, N>> {
        let active = scope.active::<B, I>(indices.backend());
        match if const { C::MASKED } { active.keep(indices) } else { indices }.within(len) {
            Some(within) => Some(within),
            None => match (indices.out_of_bounds(len) & active).to_bits() {
                0 => None,
                bits => out_of_bounds(indices.lane(bits.trailing_zeros() as usize), len),
            },
        }
    }

    #[track_caller]
    fn scatter<B: Backend, T: Element, I: Int, const N: usize>(
        scope: impl Covers<N>,
        v: Vector<B, T, N>,
        target: &mut [impl crate::vector::Room<T>],
        indices: Simd<I, N>,
    ) -> Done<()> {
        if let Some(indices) = checked(scope, indices.on(v.backend()), target.len()) {
            indices.scatter(v, target, scope.active::<B, I>(v.backend()).to_bits());
        }
        Done(())
    }
}

operations! {
    functions of Simd[Element], |b, scope: Covers<N>| {
        /// The elements of `table` at `indices`. In a kernel, `table[indices]` is the same.
        ///
        /// # Panics
        /// If an index is negative or out of bounds.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let (indices, mut table) = (u8x3::from_array([2, 0, 2]), [10, 20, 30]);
        /// assert_eq!(Simd::gather(&table, indices).to_array(), [30, 10, 30]);
        /// i32x3::iota().scatter(&mut table, indices);
        /// assert_eq!(table, [1, 20, 2]);
        /// ```
        #[track_caller]
        fn gather[I: Int](table: &[T], indices: Simd<I, N>) => match checked(scope, indices.on(b), table.len()) {
            Some(indices) => indices.gather(table),
            None => Vector::zero(b),
        };
    }
}

operations! {
    methods of Simd[Element], |b, scope: Covers<N>| {
        /// Stores each lane to `target` at its index. Of lanes with the same index, the highest wins. In a kernel,
        /// `target[indices] = self` is the same.
        ///
        /// # Panics
        /// If an index is negative or out of bounds. Nothing is stored then.
        #[track_caller]
        fn scatter[I: Int](v, target: &mut [T], indices: Simd<I, N>) => scatter(scope, v, target, indices);
        /// As [`scatter`](Self::scatter), to elements that need not be initialised.
        #[track_caller]
        fn write_scattered[I: Int](v, target: &mut [MaybeUninit<T>], indices: Simd<I, N>) => scatter(scope, v, target, indices);
    }
}

/// What a vector can index. Calling its methods lets rustc see through references, boxes and `Vec`s.
pub trait Table {
    /// The type of the elements.
    type Lane: Element;
    /// Its length, if the type has one.
    type Length: Extent;
    /// The elements, to gather from.
    #[doc(hidden)]
    fn __vdsl_elements(&self) -> &[Self::Lane];
    /// The elements, to scatter to.
    #[doc(hidden)]
    fn __vdsl_elements_mut(&mut self) -> &mut [Self::Lane];

    /// The table itself, behind however many pointers.
    #[inline(always)]
    #[doc(hidden)]
    fn __vdsl_table(&self) -> &Self {
        self
    }
}

macro_rules! tables {
    ($([$($generics:tt)*] $Table:ty, $Length:ty;)*) => {$(
        impl<T: Element, $($generics)*> Table for $Table {
            type Lane = T;
            type Length = $Length;

            #[inline(always)]
            fn __vdsl_elements(&self) -> &[T] {
                &self[..]
            }

            #[inline(always)]
            fn __vdsl_elements_mut(&mut self) -> &mut [T] {
                &mut self[..]
            }
        }
    )*};
}

tables! {
    [] [T], ();
    [const K: usize] [T; K], [(); K];
    [const K: usize] Simd<T, K>, [(); K];
}

/// The indices of `table[indices]`, in their scope.
pub struct Indexed<C, I, const N: usize>(pub C, pub Simd<I, N>);

impl<C: Scope, I: Int, const N: usize> Indexed<C, I, N> {
    inlined! {
        /// `table[indices]`, by shuffles if the table is small.
        #[track_caller]
        pub fn read<const TARGETS: u8, S: Table + ?Sized>(self, token: Token<TARGETS>, table: &S) -> Simd<S::Lane, N>
        where
            C: Covers<N>,
        {
            let table = table.__vdsl_elements();
            on_backend!(tracked token, |b| match checked(self.0, self.1.on(b), table.len()) {
                Some(indices) => indices.fetch::<_, S::Length>(table),
                None => Vector::zero(b),
            })
        }

        /// `target[indices] = values`.
        #[track_caller]
        pub fn write<const TARGETS: u8, T: Element>(
            self,
            token: Token<TARGETS>,
            target: &mut [T],
            values: impl Operand<T, N>,
        ) where
            C: Covers<N>,
        {
            on_backend!(tracked token, |b| scatter(self.0, values.spread(b), target, self.1))
        }

        /// Updates each active lane's element with its value, lowest lane first, so that repeated indices all count.
        #[track_caller]
        pub fn update<const TARGETS: u8, T: Element>(
            self,
            token: Token<TARGETS>,
            target: &mut [T],
            values: impl Operand<T, N>,
            operator: impl Fn(Simd<T, 1>, T) -> Simd<T, 1>,
        ) where
            C: Covers<N>,
        {
            on_backend!(tracked token, |b| {
                let (values, active) = (values.spread(b).to_array(), self.0.active::<_, I>(b).to_bits());
                if let Some(indices) = checked(self.0, self.1.on(b), target.len()) {
                    indices
                        .for_each(target, active, |element, k| *element = operator(Simd([*element]), values[k]).0[0]);
                }
                Done(())
            })
        }
    }
}
