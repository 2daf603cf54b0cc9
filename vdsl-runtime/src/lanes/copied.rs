//! Values of any `Copy` type that a loop only moves, such as structs. Each lane's stays in one piece.

use super::active::Active;
use super::composite::Small;
use super::varying::{Lanes, sealed::Sealed};
use super::witness::Type;
use crate::backend::Backend;
use crate::vector::chosen_lanes;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

pub struct Copied<T>(PhantomData<T>);

/// A value for each lane whose bit is `present`. Lanes from 64 on have none.
#[derive(Clone, Copy)]
pub struct Copies<T: Copy, const N: usize> {
    values: [MaybeUninit<T>; N],
    present: u64,
}

impl<T: Copy, const N: usize> Copies<T, N> {
    const NONE: Self = Self { values: [MaybeUninit::uninit(); N], present: 0 };
    const ALL: u64 = if N < 64 { (1 << N) - 1 } else { u64::MAX };

    #[inline(always)]
    fn get(&self, lane: usize) -> Option<T> {
        // SAFETY: a lane's bit is set only with its value.
        (lane < 64 && self.present >> lane & 1 == 1).then(|| unsafe { self.values[lane].assume_init() })
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: Option<T>) {
        self.present &= !(1 << (lane % 64));
        if let (Some(value), ..64) = (value, lane) {
            self.values[lane].write(value);
            self.present |= 1 << lane;
        }
    }
}

impl<T> Sealed for Copied<T> {}

impl<T: Copy> Lanes for Copied<T> {
    type Scalar = T;
    type Varying<B: Backend, const N: usize> = Copies<T, N>;
    type Leaf = u32;
    const LEAVES: usize = 1;
    const IS_SERIAL: bool = true;

    inlined! {
        fn zero<B: Backend, const N: usize>(_: B) -> Copies<T, N> {
            Copies::NONE
        }

        fn splat<B: Backend, const N: usize>(_: B, value: T) -> Copies<T, N> {
            Copies { values: [MaybeUninit::new(value); N], present: Copies::<T, N>::ALL }
        }

        fn select<B: Backend, const N: usize>(lanes: impl Active<B, N>, then: Copies<T, N>, mut otherwise: Copies<T, N>) -> Copies<T, N> {
            chosen_lanes::<N>(lanes.bits()).for_each(|k| otherwise.set(k, then.get(k)));
            otherwise
        }

        fn pick<B: Backend, const N: usize>(values: &Copies<T, N>, lane: usize) -> Option<T> {
            values.get(lane)
        }

        fn gather<B: Backend, const N: usize>(_: B, lanes: impl Active<B, N>, mut get: impl FnMut(usize) -> Option<T>) -> Copies<T, N> {
            let mut values = Copies::NONE;
            chosen_lanes::<N>(lanes.bits()).for_each(|k| values.set(k, get(k)));
            values
        }

        fn for_each<B: Backend, const N: usize>(_: B, values: Copies<T, N>, lanes: impl Active<B, N>, mut visit: impl FnMut(usize, T)) {
            for k in chosen_lanes::<N>(lanes.bits()) {
                if let Some(value) = values.get(k) {
                    visit(k, value);
                }
            }
        }

        fn load<B: Backend, const N: usize>(_: B, source: &[T; N]) -> Copies<T, N> {
            // SAFETY: `MaybeUninit<T>` has the layout of `T`.
            Copies { values: unsafe { *core::ptr::from_ref(source).cast() }, present: Copies::<T, N>::ALL }
        }

        fn store<B: Backend, const N: usize>(b: B, values: Copies<T, N>, target: &mut [T; N], lanes: impl Active<B, N>) {
            Self::for_each(b, values, lanes, |k, value| target[k] = value);
        }
    }
}

/// How a value that is only moved is held. This inherent method, where its bound holds, wins over [`HeldAsCopies`]'s.
impl<T: Small> Type<T> {
    #[inline(always)]
    pub fn __vdsl_held(self) -> Self {
        self
    }
}

pub trait HeldAsCopies<T>: Sized {
    #[inline(always)]
    fn __vdsl_held(self) -> Type<Copied<T>> {
        Type::NEW
    }
}

impl<T> HeldAsCopies<T> for Type<T> {}
