//! Values that are not held as vectors. One of any `Copy` type can still be moved, each lane's in one piece.

use super::active::Active;
use super::numbers::Numbers;
use super::varying::{Lanes, sealed::Sealed};
use super::way::At;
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
    type Numbers = ();
    type Leaf = u32;

    inlined! {
        fn read(at: At<T>) -> Option<T> {
            Some(at.read())
        }

        fn zero<B: Backend, const N: usize>(_: B) -> Copies<T, N> {
            Copies::NONE
        }

        fn splat<B: Backend, const N: usize>(_: B, value: &T) -> Copies<T, N> {
            Copies { values: [MaybeUninit::new(*value); N], present: Copies::<T, N>::ALL }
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

        fn load<B: Backend, const N: usize>(_: B, source: &[T; N]) -> Copies<T, N> {
            // SAFETY: `MaybeUninit<T>` has the layout of `T`.
            Copies { values: unsafe { *core::ptr::from_ref(source).cast() }, present: Copies::<T, N>::ALL }
        }
    }
}

/// Stands for a type that cannot be held at all, in code that never runs: a loop that is refused, or the version of an
/// elemental function that would have such an argument in lanes.
pub struct Unheld<T>(PhantomData<T>);

impl<T> Sealed for Unheld<T> {}

impl<T> Lanes for Unheld<T> {
    type Scalar = T;
    type Varying<B: Backend, const N: usize> = ();
    type Numbers = ();
    type Leaf = u32;
    const IS_HELD: bool = false;

    fn read(_: At<T>) -> Option<T> {
        None
    }

    fn zero<B: Backend, const N: usize>(_: B) {}

    fn splat<B: Backend, const N: usize>(_: B, _: &T) {}

    fn select<B: Backend, const N: usize>(_: impl Active<B, N>, _: (), _: ()) {}

    fn pick<B: Backend, const N: usize>(_: &(), _: usize) -> Option<T> {
        None
    }

    fn gather<B: Backend, const N: usize>(_: B, _: impl Active<B, N>, _: impl FnMut(usize) -> Option<T>) {}
}

/// What is worth taking apart into vectors even if the loop only moves it.
pub trait Small {}

// An inherent method, where its bound holds, wins over a trait's, and one that takes `self` over one that borrows it.

impl<T: Small> Type<T> {
    pub fn __vdsl_moved(self) -> Self {
        self
    }
}

impl<T: Numbers> Type<T> {
    pub fn __vdsl_opened(self) -> Self {
        self
    }
}

impl<T: Copy> Type<Unheld<T>> {
    pub fn __vdsl_or_copied(self) -> Type<Copied<T>> {
        Type::NEW
    }
}

impl<T> Type<Unheld<T>> {
    pub fn __vdsl_is_held<U>(self)
    where
        T: super::Holds<U>,
    {
    }

    pub fn __vdsl_is_movable(self)
    where
        T: Movable,
    {
    }
}

impl<T: ?Sized> Type<&T> {
    pub fn __vdsl_referent(self) -> Type<T> {
        Type::NEW
    }
}

impl<T: ?Sized> Type<&mut T> {
    pub fn __vdsl_referent(self) -> Type<T> {
        Type::NEW
    }
}

pub trait AnySized<T>: Sized {
    fn __vdsl_is_held(self) {}

    fn __vdsl_moved(self) -> Type<Unheld<T>> {
        Type::NEW
    }

    fn __vdsl_opened(self) -> Type<Unheld<T>> {
        Type::NEW
    }

    fn __vdsl_or_copied(self) -> Self {
        self
    }

    fn __vdsl_is_movable(self) {}
}

impl<T> AnySized<T> for Type<T> {}

pub trait AnyUnsized: Copy {
    fn __vdsl_referent(self) -> Self {
        self
    }

    fn __vdsl_opened(&self) -> Type<Unheld<()>> {
        Type::NEW
    }
}

impl<T: ?Sized> AnyUnsized for Type<T> {}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot copy `{Self}`",
    label = "expected a `Copy` type, or a marked struct or enum of numbers",
    note = "mark it `#[vkernel(elemental)]`, or use its fields one by one"
)]
pub trait Movable {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Movable for T {}
