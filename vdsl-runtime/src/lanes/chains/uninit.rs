//! Stores to `MaybeUninit`, which never read what was there.

use crate::backend::Backend;
use crate::lanes::active::Active;
use crate::lanes::mix::Chosen;
use crate::lanes::numbers::Numbers;
use crate::lanes::varying::{Lanes, sealed::Sealed};
use crate::lanes::way::At;
use crate::lanes::witness::Type;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// Holds a `MaybeUninit<T>` that the loop has made, as the `T` in it.
pub struct Initialised<T>(PhantomData<T>);

impl<T> Type<MaybeUninit<T>> {
    pub fn __vdsl_initialised(self) -> Type<Initialised<T>> {
        Type::NEW
    }
}

/// Checks that a receiver's `write` is `MaybeUninit`'s.
#[inline(always)]
pub fn slot<T>(slot: &mut MaybeUninit<T>) -> &mut MaybeUninit<T> {
    slot
}

impl<T> Sealed for Initialised<T> {}

macro_rules! unreadable {
    () => {{
        const { assert!(N == 0, "a lane loop that writes a `MaybeUninit` cannot also read one of its type") };
        unreachable!()
    }};
}

impl<T: Numbers> Lanes for Initialised<T> {
    type Scalar = MaybeUninit<T>;
    type Varying<B: Backend, const N: usize> = T::Vectors<B, N>;
    type Numbers = T;
    type Leaf = T::First;
    const LEAVES: usize = T::COUNT;
    const IS_SERIAL: bool = false;

    fn read(_: At<MaybeUninit<T>>) -> Option<MaybeUninit<T>> {
        None
    }

    fn splat<B: Backend, const N: usize>(_: B, _: &MaybeUninit<T>) -> T::Vectors<B, N> {
        unreadable!()
    }

    fn load<B: Backend, const N: usize>(_: B, _: &[MaybeUninit<T>; N]) -> T::Vectors<B, N> {
        unreadable!()
    }

    fn gather<B: Backend, const N: usize>(
        _: B,
        _: impl Active<B, N>,
        _: impl FnMut(usize) -> Option<MaybeUninit<T>>,
    ) -> T::Vectors<B, N> {
        unreadable!()
    }

    inlined! {
        fn zero<B: Backend, const N: usize>(b: B) -> T::Vectors<B, N> {
            T::zeros(b)
        }

        fn select<B: Backend, const N: usize>(lanes: impl Active<B, N>, then: T::Vectors<B, N>, otherwise: T::Vectors<B, N>) -> T::Vectors<B, N> {
            T::blend(Chosen(lanes), then, otherwise)
        }

        fn pick<B: Backend, const N: usize>(values: &T::Vectors<B, N>, lane: usize) -> Option<MaybeUninit<T>> {
            Some(MaybeUninit::new(T::in_lane(values, lane)))
        }

        fn for_each<B: Backend, const N: usize>(b: B, values: T::Vectors<B, N>, lanes: impl Active<B, N>, mut visit: impl FnMut(usize, MaybeUninit<T>)) {
            <T as Lanes>::for_each(b, values, lanes, #[inline(always)] |k, value| visit(k, MaybeUninit::new(value)));
        }

        fn store<B: Backend, const N: usize>(b: B, values: T::Vectors<B, N>, target: &mut [MaybeUninit<T>; N], lanes: impl Active<B, N>) {
            if !lanes.is_all() {
                return Self::for_each(b, values, lanes, #[inline(always)] |k, value| target[k] = value);
            }
            // SAFETY: the two arrays have one layout, and no destructor.
            unsafe { crate::lanes::transposed::store::<B, T, N>(b, values, core::ptr::from_mut(target).cast()) }
        }

        fn open<B: Backend, const N: usize>(_: B, values: T::Vectors<B, N>) -> T::Vectors<B, N> {
            values
        }

        fn close<B: Backend, const N: usize>(_: B, vectors: T::Vectors<B, N>) -> T::Vectors<B, N> {
            vectors
        }
    }
}
