//! Probes, with which the `vkernel` macro leaves it to rustc whether a value is a vector.
//!
//! Each has an inherent method that applies only to vectors. For any other type rustc finds a trait's method of the
//! same name instead, which leaves the user's code with its own meaning. The names have a prefix, since a user's
//! blanket trait would make a plain one ambiguous.

use super::guard::{Enters, Guard, Route, Through};
use super::operators::{Operands, Update};
use super::scope::{AllLanes, On};
use super::swizzle::{Borrowed, Swizzle, WriteBack};
use super::{Mask, Simd};
use crate::number::{Element, Int};
use crate::target::Token;
use core::cmp::Ordering;
use core::ops::{Deref, DerefMut};

/// The types whose operators with a vector are vdsl's.
pub trait Builtin {}
impl<T: Element> Builtin for T {}
impl<T, const N: usize> Builtin for Simd<T, N> {}
impl<T, const N: usize> Builtin for &Simd<T, N> {}

/// What `__vdsl_route` does when its inherent form does not apply.
pub trait Fallback: Sized {
    type Unchanged;
    #[doc(hidden)]
    fn __vdsl_route<C>(self, scope: C) -> Self::Unchanged;
}

macro_rules! fallbacks {
    ($([$($generics:tt)*] $Probe:ty => $Unchanged:ty: |$this:pat_param| $result:expr;)*) => {$(
        impl<$($generics)*> Fallback for $Probe {
            type Unchanged = $Unchanged;

            #[inline(always)]
            fn __vdsl_route<C>(self, _: C) -> $Unchanged {
                let $this = self;
                $result
            }
        }
    )*};
}

fallbacks! {
    [A, B] Operands<A, B> => Self: |operands| operands;
    [A, B] Update<'_, A, B> => Self: |update| update;
    [M, B] Through<'_, M, B> => M: |through| through.0;
    [V: ?Sized] Compared<V> => bool: |_| true;
}

/// A vector or mask, or a pointer to one.
#[diagnostic::on_unimplemented(
    message = "under a mask, a method can be called only on a vector, and this is `{Self}`",
    label = "the call might have an effect that the mask cannot reach",
    note = "make the call before the `if` or loop, and keep its result in a variable"
)]
pub trait AsVector {
    type Vector: Copy;
    fn vector(&self) -> Self::Vector;
}

macro_rules! as_vector {
    ($([$($generics:tt)*] $Type:ty => $Vector:ty: |$this:ident| $vector:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> AsVector for $Type {
            type Vector = $Vector;

            #[inline(always)]
            fn vector(&self) -> $Vector {
                let $this = self;
                $vector
            }
        }
    )*};
}

as_vector! {
    [T: Element, const N: usize] Simd<T, N> => Self: |vector| *vector;
    [T: Int, const N: usize] Mask<T, N> => Self: |mask| *mask;
    [V: AsVector] &V => V::Vector: |pointer| V::vector(pointer);
    [V: AsVector] &mut V => V::Vector: |pointer| V::vector(pointer);
}

#[cfg(feature = "alloc")]
as_vector! {
    [V: AsVector] alloc::boxed::Box<V> => V::Vector: |pointer| V::vector(pointer);
}

/// For a receiver that has to be a vector.
#[inline(always)]
pub fn must_be_vector<V: AsVector + ?Sized>(receiver: &V) -> V::Vector {
    receiver.vector()
}

/// Gives a copy of a place, or else a reference to it. A field of a packed struct has no reference.
pub trait Peek: Copy {
    #[inline(always)]
    #[doc(hidden)]
    fn __vdsl_peek(self) -> Self {
        self
    }
}

impl<V: Copy> Peek for V {}

/// A value, or a reference to a place, that is swizzled or has one of vdsl's methods called on it.
pub struct Probe<V>(pub V);

impl<V: AsVector> Probe<V> {
    /// The vector, ready for its method. `slot` is a temporary that holds it meanwhile.
    #[inline(always)]
    pub fn __vdsl_reach<C, const TARGETS: u8>(
        self,
        token: Token<TARGETS>,
        scope: C,
        slot: &mut Option<(C, V::Vector)>,
    ) -> On<'_, TARGETS, C, V::Vector> {
        On(token, slot.insert((scope, self.0.vector())))
    }

    /// A struct whose one field has the swizzle's name and lanes.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn __vdsl_view<S: Swizzle<N, K>, F: FieldName, T: Element, const N: usize, const K: usize, const TARGETS: u8>(
        self,
        token: Token<TARGETS>,
        swizzle: S,
        _: F,
    ) -> F::View<Simd<T, K>>
    where
        V: AsVector<Vector = Simd<T, N>>,
    {
        F::wrap(self.0.vector().__swizzle(token, swizzle))
    }
}

pub trait ProbeFallback<V> {
    #[doc(hidden)]
    fn __vdsl_reach<Tk, C>(self, token: Tk, scope: C, slot: &mut Option<()>) -> V;
    fn __vdsl_view<Tk, S, F>(self, token: Tk, swizzle: S, name: F) -> V;
}

impl<V> ProbeFallback<V> for Probe<V> {
    #[inline(always)]
    fn __vdsl_reach<Tk, C>(self, _: Tk, _: C, _: &mut Option<()>) -> V {
        self.0
    }

    #[inline(always)]
    fn __vdsl_view<Tk, S, F>(self, _: Tk, _: S, _: F) -> V {
        self.0
    }
}

/// The name of a swizzle. The macro defines one for each that it cannot tell from a field.
pub trait FieldName {
    /// A struct with one field, of this name.
    type View<V>;
    fn wrap<V>(lanes: V) -> Self::View<V>;
    fn field<V>(view: &Self::View<V>) -> &V;
}

/// Holds for the name of a swizzle that has no lane twice.
#[diagnostic::on_unimplemented(
    message = "this swizzle assigns a lane twice",
    label = "each lane can take only one value",
    note = "name each lane at most once"
)]
pub trait Distinct {}

/// A swizzle that is being assigned, as a struct with a field of its name.
pub struct ViewMut<'a, S, F: FieldName, T, const N: usize, const K: usize> {
    view: F::View<Simd<T, K>>,
    lanes: Borrowed<'a, S, T, N, K>,
}

impl<T: Element, const N: usize> Simd<T, N> {
    #[doc(hidden)]
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn __vdsl_view_mut<S: Swizzle<N, K>, F: FieldName + Distinct, const K: usize, const TARGETS: u8>(
        &mut self,
        token: Token<TARGETS>,
        swizzle: S,
        _: F,
    ) -> ViewMut<'_, S, F, T, N, K> {
        let lanes = self.__borrow(token, swizzle);
        ViewMut { view: F::wrap(*lanes), lanes }
    }
}

/// A method call reborrows a `&mut` that is not itself mutable, which `&mut place` would not.
pub trait ProbeMut {
    #[inline(always)]
    #[doc(hidden)]
    fn __vdsl_view_mut<Tk, S, F>(&mut self, _token: Tk, _swizzle: S, _name: F) -> &mut Self {
        self
    }
}

impl<V: ?Sized> ProbeMut for V {}

impl<S, F: FieldName, T, const N: usize, const K: usize> Deref for ViewMut<'_, S, F, T, N, K> {
    type Target = F::View<Simd<T, K>>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.view
    }
}

impl<S, F: FieldName, T, const N: usize, const K: usize> DerefMut for ViewMut<'_, S, F, T, N, K> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.view
    }
}

impl<S: Swizzle<N, K>, F: FieldName, T: Element, const N: usize, const K: usize> WriteBack
    for ViewMut<'_, S, F, T, N, K>
{
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn write_back<const TARGETS: u8>(&mut self, token: Token<TARGETS>) {
        *self.lanes = *F::field(&self.view);
        self.lanes.write_back(token);
    }
}

impl<M: Int, R, S: Swizzle<L, J>, F: FieldName, T, const N: usize, const K: usize, const L: usize, const J: usize>
    Through<'_, Guard<M, N, K, R>, ViewMut<'_, S, F, T, L, J>>
where
    R: Route<N> + Enters<K, L>,
{
    inlined! {
        pub fn __vdsl_route<const TARGETS: u8>(self, token: Token<TARGETS>) -> Guard<M, N, J, R::Next> {
            self.0.through::<S, L, J, _, TARGETS>(token)
        }
    }
}

impl<V: ?Sized> WriteBack for &mut V {
    #[inline(always)]
    fn write_back<const TARGETS: u8>(&mut self, _: Token<TARGETS>) {}
}

/// A field on one side of `==` or `!=`. It is a raw pointer because a field of a packed struct has no reference.
pub struct Compared<V: ?Sized>(pub *const V);

impl<T, const N: usize> Compared<Simd<T, N>> {
    pub fn __vdsl_route<C: Seen<Simd<T, N>, C>>(self, _: C) -> bool {
        true
    }
}

/// Holds for nothing. It puts its message on comparisons of vectors that the macro did not rewrite.
#[diagnostic::on_unimplemented(
    message = "this compares a `{V}` that `#[vkernel]` cannot see to be a vector; write `let v: f32x8 = ..` first",
    label = "comparison operators give masks only in a kernel, on values with a written vector type",
    note = "`simd_lt`, `simd_eq` and their kin work anywhere"
)]
pub trait Seen<V, Other>: Implies<V, Named: PartialEq<Other>> {}

/// Lets [`Seen`] imply a bound on its parameter.
pub trait Implies<V>: Names<V, Named = V> {}

impl<R: ?Sized, V> Implies<V> for R {}

pub trait Names<V> {
    type Named;
}

impl<R: ?Sized, V> Names<V> for R {
    type Named = V;
}

// The bound stays open until rustc knows `R`. By then it has picked this impl, and reports the message above.
#[doc(hidden)]
impl<T, const N: usize, R> PartialOrd<R> for Simd<T, N>
where
    <R as Names<()>>::Named: Seen<Self, R>,
{
    fn partial_cmp(&self, _: &R) -> Option<Ordering> {
        None
    }
}

/// A place on which a method with the name of one of vdsl's is called. The macro writes the call twice: on what
/// `__vdsl_reach` gives if that is `Some`, and as the user wrote it. `Never` has no value, and lets the first call
/// compile for a receiver that is no vector.
pub struct Receiver<V, Never>(pub V, pub Option<Never>);

impl<V: AsVector, Never> Receiver<V, Never> {
    #[inline(always)]
    pub fn __vdsl_reach<const TARGETS: u8>(
        self,
        token: Token<TARGETS>,
        slot: &mut Option<(AllLanes, V::Vector)>,
    ) -> Option<On<'_, TARGETS, AllLanes, V::Vector>> {
        Some(Probe(self.0).__vdsl_reach(token, AllLanes, slot))
    }
}

pub trait ReceiverFallback<Never>: Sized {
    #[inline(always)]
    #[doc(hidden)]
    fn __vdsl_reach<Tk>(self, _token: Tk, _slot: &mut Option<()>) -> Option<Never> {
        None
    }
}

impl<V, Never> ReceiverFallback<Never> for Receiver<V, Never> {}
