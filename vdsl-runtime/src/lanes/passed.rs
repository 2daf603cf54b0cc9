//! The arguments with which an elemental function is prepared, before the steps: shared by all lanes, or only named by type.

use super::arguments::Argument;
use super::call::Elemental;
use super::numbers::Holds;
use super::varying::{Lanes, present};
use super::witness::Type;
use crate::backend::Backend;
use core::marker::PhantomData;

/// An argument as a function is prepared with it: the value if all lanes share it, and else only its type.
pub struct Passed<T, K>(Option<T>, PhantomData<K>);

/// How an argument is passed. A function has a version for each way in which it can get its references.
pub trait Kind {
    const IS_SHARED: bool;
    /// `Shared` if both are.
    type Or<K: Kind>: Kind;
    type Either<A: Elemental, B: Elemental>: Elemental;

    fn pick<A: Elemental, B: Elemental>(shared: impl FnOnce() -> A, in_lanes: impl FnOnce() -> B)
    -> Self::Either<A, B>;
}

pub struct Shared;
pub struct InLanes;
/// In lanes, and the caller takes it back afterwards.
pub struct Lent;

macro_rules! kinds {
    ($($Kind:ident, $is_shared:literal, $Or:ty, $Chosen:ident, |$shared:pat_param, $in_lanes:pat_param| $chosen:expr;)*) => {$(
        impl Kind for $Kind {
            const IS_SHARED: bool = $is_shared;
            type Or<K: Kind> = $Or;
            type Either<A: Elemental, B: Elemental> = $Chosen;

            #[inline(always)]
            fn pick<A: Elemental, B: Elemental>($shared: impl FnOnce() -> A, $in_lanes: impl FnOnce() -> B) -> $Chosen {
                $chosen
            }
        }
    )*};
}

kinds! {
    Shared, true, K, A, |shared, _| shared();
    InLanes, false, InLanes, B, |_, in_lanes| in_lanes();
    Lent, false, InLanes, B, |_, in_lanes| in_lanes();
}

#[diagnostic::on_unimplemented(
    message = "a lane loop can lend out as `&mut` only a lane's own variable or element",
    label = "this call changes its argument",
    note = "all lanes would share a variable from outside the loop; for an element, write `(&mut xs[i]).name(..)`"
)]
pub trait Mutable: Kind {}

#[diagnostic::do_not_recommend]
impl Mutable for Lent {}

/// How a receiver that all lanes share may be passed to a method that `CHANGES` it: not at all.
#[diagnostic::on_unimplemented(
    message = "a lane loop can lend out as `&mut` only a lane's own variable or element",
    label = "this call changes its receiver, which all lanes share",
    note = "give each iteration a value of its own; to add up structs, keep one sum for each field"
)]
pub trait Sharing<const CHANGES: bool> {}

#[diagnostic::do_not_recommend]
impl Sharing<false> for Shared {}

/// The way in which several arguments are passed.
pub struct Group<K>(PhantomData<K>);

pub const NO_LANES: Group<Shared> = Group(PhantomData);

impl<K: Kind> Group<K> {
    #[inline(always)]
    pub fn or<T, Other: Kind>(self, _: &Passed<T, Other>) -> Group<K::Or<Other>> {
        Group(PhantomData)
    }

    #[inline(always)]
    pub fn pick<A: Elemental, B: Elemental>(
        self,
        shared: impl FnOnce() -> A,
        in_lanes: impl FnOnce() -> B,
    ) -> K::Either<A, B> {
        K::pick(shared, in_lanes)
    }
}

impl<T: Copy, K> Copy for Passed<T, K> {}

impl<T: Copy, K> Clone for Passed<T, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, K: Kind> Passed<T, K> {
    /// For code that never runs.
    pub fn any(&self) -> T {
        unreachable!()
    }

    /// For a reference that has no version in lanes.
    #[inline(always)]
    pub fn is_shared(&self) {
        const {
            assert!(
                K::IS_SHARED,
                "this elemental function needs what it borrows to be the same in all lanes; let it take the value"
            )
        };
    }
}

#[diagnostic::on_unimplemented(
    message = "a slice that an elemental function takes is the same in all lanes",
    label = "each lane has a `{Self}` of its own here",
    note = "let the function take an array, or the whole slice and an index"
)]
pub trait Passable {}

#[diagnostic::do_not_recommend]
impl<T> Passable for T {}

pub fn is_passable<T: Passable + ?Sized>(_: Type<T>) {}

/// An operator's operands are always in lanes.
#[inline(always)]
pub fn lent<T>() -> Passed<T, Lent> {
    Passed(None, PhantomData)
}

impl<H: Lanes> Type<H> {
    inlined! {
        /// A copy of what a reference leads to, if all lanes share it.
        pub fn given<K>(self, passed: &Passed<&H::Scalar, K>) -> Option<H::Scalar> {
            self.copy(passed.0?)
        }

        pub fn received<B: Backend, const N: usize>(self, b: B, item: impl Argument, otherwise: H::Varying<B, N>) -> H::Varying<B, N> {
            H::close(b, item.get_or(H::open(b, otherwise)))
        }
    }
}

/// A copy of an argument that is taken by value, if all lanes share it.
#[inline(always)]
pub fn given<A: Holds<T>, T>(passed: &Passed<A, impl Kind>) -> Option<T> {
    passed.0.as_ref().map(A::held)
}

impl<'a, T: ?Sized, K> Passed<&'a T, K> {
    #[inline(always)]
    pub fn referent(&self) -> &'a T {
        present(self.0)
    }
}

impl<'a, T: ?Sized, K> Passed<&'a mut T, K> {
    /// Only for its type.
    pub fn referent(&self) -> &'a T {
        present(None)
    }
}

#[inline(always)]
pub fn shared<T>(value: T) -> Passed<T, Shared> {
    Passed(Some(value), PhantomData)
}

#[inline(always)]
pub fn in_lanes<T, K>(_: Type<T>, _: K) -> Passed<T, K> {
    Passed(None, PhantomData)
}
