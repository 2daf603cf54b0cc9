//! Tuples and arrays in lanes: the tuple or the array of their parts' vectors.

use super::compare::{Compares, Order};
use super::copied::Small;
use super::mix::Mix;
use super::numbers::{Numbers, cast_mut, is_same};
use super::operators::Derived;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::lane::AnyLane;
use crate::vector::Vector;
use core::mem::{MaybeUninit, offset_of};

macro_rules! tuples {
    (@first $values:ident) => { None };
    (@first $values:ident $T:ident $($later:ident)*) => { $T::first(&mut $values.0) };
    ($($First:ty: $($T:ident $k:tt)*;)*) => {$(
        impl<$($T: AnyLane),*> Small for ($($T,)*) {}
        #[diagnostic::do_not_recommend]
        impl<const TRAIT: u8, $($T: Derived<TRAIT>),*> Derived<TRAIT> for ($($T,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple has no parts")]
        #[diagnostic::do_not_recommend]
        // SAFETY: it is its fields, each of which lies at its offset.
        unsafe impl<$($T: Numbers),*> Numbers for ($($T,)*) {
            type Vectors<B: Backend, const N: usize> = ($($T::Vectors<B, N>,)*);
            type First = $First;
            const COUNT: usize = 0 $(+ $T::COUNT)*;
            const LEAF_BYTES: usize = 0 $(+ $T::LEAF_BYTES)*;
            const WORD: usize = super::word_of(&[$($T::WORD),*], align_of::<Self>());

            inlined! {
                fn sample(_: usize) -> Self {
                    ($($T::sample(0),)*)
                }

                fn zeros<B: Backend, const N: usize>(b: B) -> Self::Vectors<B, N> {
                    ($($T::zeros(b),)*)
                }

                fn repeated<B: Backend, const N: usize>(b: B, value: &Self) -> Self::Vectors<B, N> {
                    ($($T::repeated(b, &value.$k),)*)
                }

                fn blend<B: Backend, const N: usize>(how: impl Mix<B, N>, then: Self::Vectors<B, N>, otherwise: Self::Vectors<B, N>) -> Self::Vectors<B, N> {
                    ($($T::blend(how, then.$k, otherwise.$k),)*)
                }

                fn in_lane<B: Backend, const N: usize>(values: &Self::Vectors<B, N>, lane: usize) -> Self {
                    ($($T::in_lane(&values.$k, lane),)*)
                }

                fn field<const NAME: u64, V: 'static, B: Backend, const N: usize>(values: &mut Self::Vectors<B, N>, _: u64) -> Option<&mut V> {
                    match NAME {
                        $($k => cast_mut(&mut values.$k),)*
                        _ => None,
                    }
                }

                fn first<B: Backend, const N: usize>(values: &mut Self::Vectors<B, N>) -> Option<&mut Vector<B, $First, N>> {
                    tuples!(@first values $($T)*)
                }

                unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(b: B, records: *const [R; N], offset: usize) -> Self::Vectors<B, N> {
                    // SAFETY: the caller's promise.
                    unsafe { ($($T::load_from(b, records, offset + offset_of!(Self, $k)),)*) }
                }

                unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(b: B, values: Self::Vectors<B, N>, records: *mut [R; N], offset: usize) {
                    // SAFETY: as above.
                    unsafe { $($T::store_to(b, values.$k, records, offset + offset_of!(Self, $k));)* }
                }
            }
        }

        #[allow(unused_variables, reason = "the empty tuple has no parts")]
        #[diagnostic::do_not_recommend]
        impl<const ORDERS: bool, $($T: Compares<ORDERS>),*> Compares<ORDERS> for ($($T,)*) {
            inlined! {
                fn compare<B: Backend, M: AnyLane, const N: usize, Kind: RunKind>(step: &mut Step<B, N, Kind>, a: Self::Vectors<B, N>, b: Self::Vectors<B, N>, order: &mut Order<B, M, N>) -> Option<()> {
                    $($T::compare(step, a.$k, b.$k, order)?;)*
                    Some(())
                }
            }
        }
    )*};
}

// As far as std's traits go.
tuples! {
    u8: ;
    T0::First: T0 0;
    T0::First: T0 0 T1 1;
    T0::First: T0 0 T1 1 T2 2;
    T0::First: T0 0 T1 1 T2 2 T3 3;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10;
    T0::First: T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11;
}

/// `core::array::from_fn`, which is not always inlined, and would then lose the target's features.
#[cfg_attr(not(unoptimized_tests), inline(always))]
fn array_of<V, const LEN: usize>(mut element: impl FnMut(usize) -> V) -> [V; LEN] {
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

impl<T: AnyLane> Small for T {}
impl<T: AnyLane> Small for [T; 1] {}
impl<T: AnyLane> Small for [T; 2] {}
impl<T: AnyLane> Small for [T; 3] {}
impl<T: AnyLane> Small for [T; 4] {}

#[diagnostic::do_not_recommend]
impl<const TRAIT: u8, T: Derived<TRAIT>, const LEN: usize> Derived<TRAIT> for [T; LEN] {}

#[diagnostic::do_not_recommend]
// SAFETY: it is its elements, which lie side by side.
unsafe impl<T: Numbers, const LEN: usize> Numbers for [T; LEN] {
    type Vectors<B: Backend, const N: usize> = [T::Vectors<B, N>; LEN];
    type First = T::First;
    const COUNT: usize = LEN * T::COUNT;
    const LEAF_BYTES: usize = LEN * T::LEAF_BYTES;
    const WORD: usize = T::WORD;
    const LEN: usize = LEN;

    inlined! {
        fn sample(_: usize) -> Self {
            array_of!(_ => T::sample(0))
        }

        fn zeros<B: Backend, const N: usize>(b: B) -> Self::Vectors<B, N> {
            array_of!(_ => T::zeros(b))
        }

        fn repeated<B: Backend, const N: usize>(b: B, value: &Self) -> Self::Vectors<B, N> {
            array_of!(k => T::repeated(b, &value[k]))
        }

        fn blend<B: Backend, const N: usize>(how: impl Mix<B, N>, then: Self::Vectors<B, N>, otherwise: Self::Vectors<B, N>) -> Self::Vectors<B, N> {
            array_of!(k => T::blend(how, then[k], otherwise[k]))
        }

        fn in_lane<B: Backend, const N: usize>(values: &Self::Vectors<B, N>, lane: usize) -> Self {
            array_of!(k => T::in_lane(&values[k], lane))
        }

        fn has_elements<V: 'static, B: Backend, const N: usize>() -> bool {
            is_same::<T::Vectors<B, N>, V>()
        }

        fn first<B: Backend, const N: usize>(values: &mut Self::Vectors<B, N>) -> Option<&mut Vector<B, T::First, N>> {
            T::first(values.first_mut()?)
        }

        unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(b: B, records: *const [R; N], offset: usize) -> Self::Vectors<B, N> {
            // SAFETY: the caller's promise.
            unsafe { array_of!(k => T::load_from(b, records, offset + k * size_of::<T>())) }
        }

        unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(b: B, values: Self::Vectors<B, N>, records: *mut [R; N], offset: usize) {
            // SAFETY: as above.
            unsafe { unrolled_long!(k < LEN => T::store_to(b, values[k], records, offset + k * size_of::<T>())) }
        }
    }
}

#[diagnostic::do_not_recommend]
impl<const ORDERS: bool, T: Compares<ORDERS>, const LEN: usize> Compares<ORDERS> for [T; LEN] {
    inlined! {
        fn compare<B: Backend, M: AnyLane, const N: usize, Kind: RunKind>(step: &mut Step<B, N, Kind>, a: Self::Vectors<B, N>, b: Self::Vectors<B, N>, order: &mut Order<B, M, N>) -> Option<()> {
            let mut outcome = Some(());
            unrolled_long!(k < LEN => if outcome.is_some() { outcome = T::compare(step, a[k], b[k], order) });
            outcome
        }
    }
}
