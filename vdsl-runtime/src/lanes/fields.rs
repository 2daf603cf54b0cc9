//! The check that a field is not reached through a user's `Deref`. The vector form reads it at other times than the
//! plain loop does, and could not tell that it is also a field of another name.
//!
//! A closure that only mentions a field captures nothing, unless a `deref` has to be called on the way.

use crate::simd::Simd;
#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, borrow::ToOwned, boxed::Box, rc::Rc};
use core::cell::{Ref, RefMut};
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Deref;
#[cfg(feature = "std")]
use std::sync::{LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

/// The type that a field is taken of. Its inherent methods, where their bounds hold, win over [`AnyOwner`]'s.
pub struct Owner<B: ?Sized>(PhantomData<B>);

pub fn owner<B: ?Sized>(_: &B) -> Owner<B> {
    Owner(PhantomData)
}

/// The standard library's smart pointers, whose `deref` does no harm, and references to them.
pub trait Smart {
    type Target: ?Sized;
}

/// Vectors, whose lanes are fields behind `Deref`, and references to them.
pub trait Vector {}

impl<T, const N: usize> Vector for Simd<T, N> {}

macro_rules! smart {
    ($($Pointer:ty),*) => {$(
        impl<T: ?Sized> Smart for $Pointer {
            type Target = T;
        }
    )*};
}
smart!(Ref<'_, T>, RefMut<'_, T>, ManuallyDrop<T>);
#[cfg(feature = "alloc")]
smart!(Rc<T>);
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
smart!(alloc::sync::Arc<T>);
#[cfg(feature = "std")]
smart!(MutexGuard<'_, T>, RwLockReadGuard<'_, T>, RwLockWriteGuard<'_, T>);

#[cfg(feature = "std")]
impl<T> Smart for LazyLock<T> {
    type Target = T;
}

#[cfg(feature = "alloc")]
impl<T: ToOwned + ?Sized> Smart for Cow<'_, T> {
    type Target = T;
}

impl<P: Deref> Smart for core::pin::Pin<P> {
    type Target = P;
}

macro_rules! through {
    ($($Reference:ty),*) => {$(
        impl<T: Smart + ?Sized> Smart for $Reference {
            type Target = T::Target;
        }
        impl<T: Vector + ?Sized> Vector for $Reference {}
    )*};
}
through!(&T, &mut T);
#[cfg(feature = "alloc")]
through!(Box<T>);

impl<B: Smart + ?Sized> Owner<B> {
    pub fn pointee(self) -> Owner<B::Target> {
        Owner(PhantomData)
    }
}

impl<B: Vector + ?Sized> Owner<B> {
    pub fn has_field<'a, C>(self, _mention: impl FnOnce(&'a mut B) -> C)
    where
        B: 'a,
    {
    }
}

pub trait AnyOwner<B: ?Sized>: Sized {
    fn pointee(self) -> Self {
        self
    }

    fn has_field<'a, C: CapturesNothing>(self, _mention: impl FnOnce(&'a mut B) -> C)
    where
        B: 'a,
    {
    }
}

impl<B: ?Sized> AnyOwner<B> for Owner<B> {}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot reach a field through another type's `Deref`",
    label = "that `deref` could have side effects",
    note = "dereference it before the loop, as in `let settings = &*settings;`"
)]
pub trait CapturesNothing {}

#[diagnostic::do_not_recommend]
impl<C: Copy> CapturesNothing for C {}
