//! What a lane loop may dereference. The vector form reads places at other times than the plain loop does, and in
//! lanes that it never reaches, so no `deref` on the way may have an effect, or give one place two names.

use super::sequence::Sequence;
use super::witness::Type;
use crate::simd::Simd;
#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, borrow::ToOwned, boxed::Box, rc::Rc};
use core::cell::{Ref, RefMut};
use core::mem::ManuallyDrop;
#[cfg(feature = "std")]
use std::sync::{LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

/// References and the standard library's smart pointers, whose `deref` does no harm.
pub trait Smart {
    type Target: ?Sized;
}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot dereference `{Self}`",
    label = "expected a reference, or one of the standard library's smart pointers",
    note = "another type's `Deref` could have side effects; dereference it before the loop"
)]
pub trait Pointer {
    #[inline(always)]
    fn is_forced(&self) -> bool {
        true
    }
}

macro_rules! smart {
    ($($(#[$gate:meta])* $Pointer:ty $(where $Bound:ident)?,)*) => {$(
        $(#[$gate])*
        impl<T: ?Sized $(+ $Bound)?> Smart for $Pointer {
            type Target = T;
        }

        $(#[$gate])*
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized $(+ $Bound)?> Pointer for $Pointer {}
    )*};
}

smart! {
    &T, &mut T, Ref<'_, T>, RefMut<'_, T>, ManuallyDrop<T>,
    #[cfg(feature = "alloc")] Box<T>,
    #[cfg(feature = "alloc")] Rc<T>,
    #[cfg(feature = "alloc")] Cow<'_, T> where ToOwned,
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))] alloc::sync::Arc<T>,
    #[cfg(feature = "std")] MutexGuard<'_, T>,
    #[cfg(feature = "std")] RwLockReadGuard<'_, T>,
    #[cfg(feature = "std")] RwLockWriteGuard<'_, T>,
}

impl<P> Smart for core::pin::Pin<P> {
    type Target = P;
}

#[cfg(feature = "alloc")]
#[diagnostic::do_not_recommend]
impl<T> Pointer for alloc::vec::Vec<T> {}

#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl<T> Pointer for LazyLock<T> {
    #[inline(always)]
    fn is_forced(&self) -> bool {
        peek(self).is_some()
    }
}

/// Whether `*pointer` would run no code of the user's.
#[inline(always)]
pub fn is_ready<P: Pointer>(pointer: &P) -> bool {
    pointer.is_forced()
}

/// The value, if it has been forced. Before Rust 1.94 nothing can tell, and the scalar form runs whatever needs it.
#[cfg(feature = "std")]
#[allow(
    unstable_name_collisions,
    clippy::incompatible_msrv,
    dead_code,
    reason = "std's function wins where it is stable"
)]
#[inline(always)]
pub(super) fn peek<T>(lazy: &LazyLock<T>) -> Option<&T> {
    trait Unknown<T> {
        fn get(_: &Self) -> Option<&T> {
            None
        }
    }
    impl<T> Unknown<T> for LazyLock<T> {}
    LazyLock::<T>::get(lazy)
}

/// A `LazyLock`, or a reference to one.
pub trait Lazy {
    type Target;
    fn is_forced(&self) -> bool;
}

#[cfg(feature = "std")]
impl<T> Lazy for LazyLock<T> {
    type Target = T;

    #[inline(always)]
    fn is_forced(&self) -> bool {
        peek(self).is_some()
    }
}

impl<L: Lazy> Lazy for &L {
    type Target = L::Target;

    #[inline(always)]
    fn is_forced(&self) -> bool {
        L::is_forced(self)
    }
}

/// Vectors, whose lanes are fields behind `Deref`.
pub trait Vector {}

impl<T, const N: usize> Vector for Simd<T, N> {}

// These inherent methods, where their bounds hold, win over `AnyOwner`'s.

impl<B: Smart + ?Sized> Type<B> {
    #[inline(always)]
    pub fn __vdsl_pointee(self) -> Type<B::Target> {
        Type::NEW
    }
}

impl<B: Lazy> Type<B> {
    pub fn __vdsl_lazy(self) -> Type<B::Target> {
        Type::NEW
    }

    #[inline(always)]
    pub fn __vdsl_is_forced(self, lazy: &B) -> bool {
        lazy.is_forced()
    }
}

impl<B: Vector + ?Sized> Type<B> {
    pub fn __vdsl_has_field<'a, C>(self, _mention: impl FnOnce(&'a mut B) -> C)
    where
        B: 'a,
    {
    }

    pub fn __vdsl_has_alias(self, _: impl OneName) {}
}

impl<B: Sequence + ?Sized> Type<B> {
    pub fn __vdsl_coerces_to<C: ?Sized>(self, _: Type<C>) {}
}

pub trait AnyOwner<B: ?Sized>: Sized {
    #[inline(always)]
    fn __vdsl_pointee(self) -> Self {
        self
    }

    fn __vdsl_lazy(self) -> Self {
        self
    }

    #[inline(always)]
    fn __vdsl_is_forced(self, _: &B) -> bool {
        true
    }

    /// A closure that only mentions a field captures nothing, unless a `deref` has to be called on the way.
    fn __vdsl_has_field<'a, C: CapturesNothing>(self, _mention: impl FnOnce(&'a mut B) -> C)
    where
        B: 'a,
    {
    }

    /// The loop names two of its fields that are one lane if it is a vector, as `x` and `r` are.
    fn __vdsl_has_alias(self, _: ()) {}

    fn __vdsl_coerces_to<C: Uncoerced<B> + ?Sized>(self, _: Type<C>) {}
}

impl<B: ?Sized> AnyOwner<B> for Type<B> {}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot reach a field through another type's `Deref`",
    label = "that `deref` could have side effects",
    note = "dereference it before the loop, as in `let settings = &*settings;`"
)]
pub trait CapturesNothing {}

#[diagnostic::do_not_recommend]
impl<C: Copy> CapturesNothing for C {}

#[diagnostic::on_unimplemented(
    message = "a lane loop that assigns to a vector must call each of its lanes by one name",
    label = "the loop has another name for this lane"
)]
pub trait OneName {}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot pass `{B}` as `{Self}`",
    label = "its `deref` could have side effects",
    note = "dereference it before the loop, as in `let table = &*table;`"
)]
pub trait Uncoerced<B: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<B: ?Sized> Uncoerced<B> for B {}
