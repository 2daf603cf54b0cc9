//! Tuples and arrays in lanes: the tuple or the array of their parts' varying forms.

use super::active::Active;
use super::edit::copy_by_registers;
use super::plain::{Never, Nothing};
use super::varying::{Lanes, Numbers, sealed::Sealed, zeros};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::{AnyLane, Lane, Primitive};
use crate::vector::{Mask, Vector};
use core::mem::{MaybeUninit, offset_of};

type Varying<T, B, const N: usize> = <T as Lanes>::Varying<B, N>;

/// The loads and stores of `Lanes`, leaf by leaf.
macro_rules! by_leaves {
    () => {
        through_memory!();

        inlined! {
            fn load<B: Backend, const N: usize>(b: B, source: &[Self; N]) -> Self::Varying<B, N> {
                // SAFETY: each record is a `Self`.
                unsafe { Self::load_from(b, source, 0) }
            }

            fn store<B: Backend, const N: usize>(b: B, values: Self::Varying<B, N>, target: &mut [Self; N], lanes: impl Active<B, N>) {
                // The leaves go to a copy that LLVM keeps in registers, which is then stored once.
                let (values, mut copy) = (Self::select(lanes, values, Self::load(b, target)), zeros::<Self, N>());
                // SAFETY: each record is a `Self`, and the two arrays have one type.
                unsafe {
                    Self::store_to::<B, Self, N>(values, &mut copy, 0);
                    copy_by_registers::<B, _>(&copy, target);
                }
            }
        }
    };
}

/// A tuple that has a field of this number.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot take field {K} of `{Self}` here",
    label = "expected a tuple of primitive numbers, `bool`s, tuples and arrays"
)]
pub trait Field<const K: usize>: Numbers {
    type Part: Numbers;
    fn field<B: Backend, const N: usize>(tuple: &mut Self::Varying<B, N>) -> &mut Varying<Self::Part, B, N>;
}

macro_rules! tuples {
    (@fields $all:tt $($T:ident $k:tt)*) => { $(tuples!(@field $all $T $k);)* };
    (@field [$($All:ident)*] $T:ident $k:tt) => {
        #[diagnostic::do_not_recommend]
        impl<$($All: Numbers),*> Field<$k> for ($($All,)*) {
            type Part = $T;

            #[inline(always)]
            fn field<B: Backend, const N: usize>(tuple: &mut Self::Varying<B, N>) -> &mut $T::Varying<B, N> {
                &mut tuple.$k
            }
        }
    };
    ($($Leaf:ty: $($T:ident $k:tt)*;)*) => {$(
        impl<$($T: Numbers),*> Sealed for ($($T,)*) {}
        impl<$($T: AnyLane),*> Small for ($($T,)*) {}
        tuples!(@fields [$($T)*] $($T $k)*);

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no parts")]
        #[diagnostic::do_not_recommend]
        impl<$($T: Numbers),*> Lanes for ($($T,)*) {
            type Scalar = Self;
            type Varying<B: Backend, const N: usize> = ($($T::Varying<B, N>,)*);
            type Leaf = $Leaf;
            const LEAVES: usize = 0 $(+ $T::LEAVES)*;

            by_leaves!();

            inlined! {
                fn zero<B: Backend, const N: usize>(b: B) -> Self::Varying<B, N> {
                    ($($T::zero(b),)*)
                }

                fn splat<B: Backend, const N: usize>(b: B, value: Self) -> Self::Varying<B, N> {
                    ($($T::splat(b, value.$k),)*)
                }

                fn select<B: Backend, const N: usize>(lanes: impl Active<B, N>, then: Self::Varying<B, N>, otherwise: Self::Varying<B, N>) -> Self::Varying<B, N> {
                    ($($T::select(lanes, then.$k, otherwise.$k),)*)
                }

                fn pick<B: Backend, const N: usize>(values: &Self::Varying<B, N>, lane: usize) -> Option<Self> {
                    Some(($($T::pick(&values.$k, lane)?,)*))
                }
            }
        }

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple has no parts")]
        #[diagnostic::do_not_recommend]
        impl<$($T: Numbers),*> Numbers for ($($T,)*) {
            const LEAF_BYTES: usize = 0 $(+ $T::LEAF_BYTES)*;

            inlined! {
                fn equal<B: Backend, M: AnyLane, const N: usize>(a: Self::Varying<B, N>, b: Self::Varying<B, N>, lanes: Mask<B, M, N>) -> Mask<B, M, N> {
                    $(let lanes = $T::equal(a.$k, b.$k, lanes);)*
                    lanes
                }

                unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(b: B, records: &[R; N], offset: usize) -> Self::Varying<B, N> {
                    // SAFETY: each field lies at its offset in the tuple.
                    unsafe { ($($T::load_from(b, records, offset + offset_of!(Self, $k)),)*) }
                }

                unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(values: Self::Varying<B, N>, records: &mut [R; N], offset: usize) {
                    // SAFETY: as above.
                    unsafe { $($T::store_to(values.$k, records, offset + offset_of!(Self, $k));)* }
                }
            }
        }
    )*};
}

// As far as std's traits go.
tuples! {
    u8: ;
    T0::Leaf: T0 0;
    T0::Leaf: T0 0 T1 1;
    T0::Leaf: T0 0 T1 1 T2 2;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10;
    T0::Leaf: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11;
}

/// `core::array::from_fn`, which is not always inlined, and would then lose the target's features.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn array_of<V: Copy, const LEN: usize>(mut element: impl FnMut(usize) -> V) -> [V; LEN] {
    let mut array = MaybeUninit::<[V; LEN]>::uninit();
    // SAFETY: every element is written, in bounds.
    unsafe {
        unrolled_long!(k < LEN => array.as_mut_ptr().cast::<V>().add(k).write(element(k)));
        array.assume_init()
    }
}

macro_rules! array_of {
    ($k:pat_param => $element:expr) => {
        array_of(
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            |$k| $element,
        )
    };
}

impl<T: Numbers, const LEN: usize> Sealed for [T; LEN] {}

#[diagnostic::do_not_recommend]
impl<T: Numbers, const LEN: usize> Lanes for [T; LEN] {
    type Scalar = Self;
    type Varying<B: Backend, const N: usize> = [T::Varying<B, N>; LEN];
    type Leaf = T::Leaf;
    const LEAVES: usize = LEN * T::LEAVES;

    by_leaves!();

    inlined! {
        fn zero<B: Backend, const N: usize>(b: B) -> Self::Varying<B, N> {
            array_of!(_ => T::zero(b))
        }

        fn splat<B: Backend, const N: usize>(b: B, value: Self) -> Self::Varying<B, N> {
            array_of!(k => T::splat(b, value[k]))
        }

        fn select<B: Backend, const N: usize>(lanes: impl Active<B, N>, then: Self::Varying<B, N>, otherwise: Self::Varying<B, N>) -> Self::Varying<B, N> {
            array_of!(k => T::select(lanes, then[k], otherwise[k]))
        }

        fn pick<B: Backend, const N: usize>(values: &Self::Varying<B, N>, lane: usize) -> Option<Self> {
            Some(array_of!(k => super::present(T::pick(&values[k], lane))))
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Numbers, const LEN: usize> Numbers for [T; LEN] {
    const LEAF_BYTES: usize = LEN * T::LEAF_BYTES;

    inlined! {
        fn equal<B: Backend, M: AnyLane, const N: usize>(a: Self::Varying<B, N>, b: Self::Varying<B, N>, mut lanes: Mask<B, M, N>) -> Mask<B, M, N> {
            unrolled_long!(k < LEN => lanes = T::equal(a[k], b[k], lanes));
            lanes
        }

        unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(b: B, records: &[R; N], offset: usize) -> Self::Varying<B, N> {
            // SAFETY: the elements lie side by side.
            unsafe { array_of!(k => T::load_from(b, records, offset + k * size_of::<T>())) }
        }

        unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(values: Self::Varying<B, N>, records: &mut [R; N], offset: usize) {
            // SAFETY: as above.
            unsafe { unrolled_long!(k < LEN => T::store_to(values[k], records, offset + k * size_of::<T>())) }
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot hold `{Self}` as an array in lanes",
    label = "expected an array of primitive numbers, `bool`s, tuples and arrays",
    note = "choose a slice before the loop, and index an array of structs where it is"
)]
pub trait Array: Numbers {
    type Element: Numbers;
    const LEN: usize;
    fn elements<B: Backend, const N: usize>(array: &mut Self::Varying<B, N>) -> &mut [Varying<Self::Element, B, N>];
}

#[diagnostic::do_not_recommend]
impl<T: Numbers, const LEN: usize> Array for [T; LEN] {
    type Element = T;
    const LEN: usize = LEN;

    #[inline(always)]
    fn elements<B: Backend, const N: usize>(array: &mut Self::Varying<B, N>) -> &mut [T::Varying<B, N>] {
        array
    }
}

/// An index into an array in lanes: one for all of them, or a vector. It is in bounds wherever a lane is active.
pub trait Position<B: Backend, const N: usize>: Copy {
    fn read<A: Array>(self, b: B, elements: &[Varying<A::Element, B, N>]) -> Varying<A::Element, B, N>;
    fn write<A: Array>(self, elements: &mut [Varying<A::Element, B, N>], value: Varying<A::Element, B, N>);
}

impl<B: Backend, const N: usize> Position<B, N> for usize {
    inlined! {
        fn read<A: Array>(self, b: B, elements: &[Varying<A::Element, B, N>]) -> Varying<A::Element, B, N> {
            if self < elements.len() { elements[self] } else { A::Element::zero(b) }
        }

        fn write<A: Array>(self, elements: &mut [Varying<A::Element, B, N>], value: Varying<A::Element, B, N>) {
            if self < elements.len() {
                elements[self] = value;
            }
        }
    }
}

impl<B: Backend, I: Lane, const N: usize> Position<B, N> for Vector<B, I, N> {
    inlined! {
        fn read<A: Array>(self, b: B, elements: &[Varying<A::Element, B, N>]) -> Varying<A::Element, B, N> {
            // An array in lanes has at most 256 elements.
            let (indices, mut value) = (self.cast::<<A::Leaf as Primitive>::Unsigned>(), A::Element::zero(b));
            unrolled_long!(k < A::LEN => value = A::Element::select(indices.simd_eq(indices.like_raw(k as u64)), elements[k], value));
            value
        }

        fn write<A: Array>(self, elements: &mut [Varying<A::Element, B, N>], value: Varying<A::Element, B, N>) {
            let indices = self.cast::<<A::Leaf as Primitive>::Unsigned>();
            unrolled_long!(k < A::LEN => elements[k] = A::Element::select(indices.simd_eq(indices.like_raw(k as u64)), value, elements[k]));
        }
    }
}

impl<A: Array> Type<A> {
    inlined! {
        pub fn element<B: Backend, const N: usize>(self, b: B, mut array: A::Varying<B, N>, index: impl Position<B, N>) -> Varying<A::Element, B, N> {
            index.read::<A>(b, A::elements(&mut array))
        }

        pub fn with_element<B: Backend, const N: usize>(self, mut array: A::Varying<B, N>, index: impl Position<B, N>, value: Varying<A::Element, B, N>) -> A::Varying<B, N> {
            index.write::<A>(A::elements(&mut array), value);
            array
        }

        pub fn repeat<B: Backend, const N: usize>(self, b: B, value: Varying<A::Element, B, N>) -> A::Varying<B, N> {
            let mut array = A::zero(b);
            unrolled_long!(k < A::LEN => A::elements(&mut array)[k] = value);
            array
        }

        pub fn pack<B: Backend, const N: usize, const LEN: usize>(self, b: B, values: [Varying<A::Element, B, N>; LEN]) -> A::Varying<B, N> {
            const { assert!(LEN == A::LEN, "a lane loop cannot choose between slices; choose one before the loop") };
            let mut array = A::zero(b);
            unrolled_long!(k < LEN => A::elements(&mut array)[k] = values[k]);
            array
        }

        /// The little-endian bytes of each lane.
        pub fn bytes<B: Backend, T: Lane, const N: usize>(self, number: Vector<B, T, N>) -> A::Varying<B, N>
        where
            A: Array<Element = u8>,
        {
            let mut array = A::zero(number.backend());
            unrolled_long!(k < A::LEN => A::elements(&mut array)[k] = number.byte(k as u32));
            array
        }
    }
}

impl<T: Numbers> Type<T> {
    inlined! {
        pub fn field<const K: usize, B: Backend, const N: usize>(self, mut tuple: T::Varying<B, N>) -> Varying<T::Part, B, N>
        where
            T: Field<K>,
        {
            *T::field(&mut tuple)
        }

        pub fn with_field<const K: usize, B: Backend, const N: usize>(self, mut tuple: T::Varying<B, N>, value: Varying<T::Part, B, N>) -> T::Varying<B, N>
        where
            T: Field<K>,
        {
            *T::field(&mut tuple) = value;
            tuple
        }
    }
}

/// These tie the witness of a part to that of its whole.
#[inline(always)]
pub fn has_field<const K: usize, T: Field<K>>(_: Type<T>, _: Type<T::Part>) {}

#[inline(always)]
pub fn has_elements<A: Array>(_: Type<A>, _: Type<A::Element>) {}

/// What is worth taking apart into vectors even if the loop only moves it.
pub trait Small {}

impl<T: AnyLane> Small for T {}
impl<T: AnyLane> Small for [T; 1] {}
impl<T: AnyLane> Small for [T; 2] {}
impl<T: AnyLane> Small for [T; 3] {}
impl<T: AnyLane> Small for [T; 4] {}

/// `Numbers`, or a reference to some. If it is neither, `T` is unknown and draws no more errors.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot hold `{Self}` in lanes",
    label = "expected a primitive number, a `bool`, or tuples and arrays of them",
    note = "choose a slice before the loop, and use a struct's fields one by one"
)]
pub trait Holds<T> {
    fn held(&self) -> T;
}

macro_rules! holders {
    ($($Holder:ty, |$this:ident| $value:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Numbers> Holds<T> for $Holder {
            #[inline(always)]
            fn held(&self) -> T {
                let $this = self;
                $value
            }
        }
    )*};
}

holders! {
    T, |this| *this;
    &T, |this| **this;
    &&T, |this| ***this;
    &&mut T, |this| ***this;
}

#[diagnostic::do_not_recommend]
impl<A: Nothing> Holds<Never> for A {
    fn held(&self) -> Never {
        unreachable!()
    }
}

#[inline(always)]
pub fn numbers<T>(holder: &impl Holds<T>) -> T {
    holder.held()
}

/// The witness of a type that has to be `Numbers`.
#[inline(always)]
pub fn numbers_type<A: Holds<T>, T>(_: Type<A>) -> Type<T> {
    Type::NEW
}

#[inline(always)]
pub fn zero_like<T: Numbers>(_: Type<T>) -> T {
    zeros::<T, 1>()[0]
}

#[diagnostic::on_unimplemented(
    message = "the length of `{Self}` could differ from lane to lane",
    label = "a slice whose length is used, or that is looped over, must be the same in all lanes, or an array",
    note = "keep the lengths in a slice of their own, and index this one with a range"
)]
pub trait Measured {
    const LEN: usize;
}

impl<T, const N: usize> Measured for [T; N] {
    const LEN: usize = N;
}

#[inline(always)]
pub fn array_length<A: Measured + ?Sized>(_: Type<A>) -> usize {
    A::LEN
}

#[inline(always)]
pub fn at_most<const COPIES: usize, A: Measured + ?Sized>(_: Type<A>) {
    const {
        assert!(
            A::LEN <= COPIES,
            "an inner loop that stores is unrolled, and this array is too long for that unless its type is written with a literal length"
        )
    };
}
