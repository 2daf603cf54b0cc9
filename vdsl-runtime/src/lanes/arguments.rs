//! What goes into an elemental function and comes out. Neither side of a call can name the other's types, so each asks
//! for the type that it expects, and LLVM sees that it is there.

use super::call::Elemental;
use super::numbers::{Holds, cast};
use super::varying::{Lanes, present};
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};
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

/// One of a call's arguments or results, in a step.
pub trait Argument: Copy + 'static {
    /// What it grows by from lane to lane, if that is known.
    const STRIDE: Option<i64> = None;
    /// Itself without a stride.
    type Values: Argument;
    type Derived<L: Argument>: Argument;

    fn values(self) -> Self::Values;

    /// Passes on a `line` that grows with this argument, and so has a stride only if this does. Those without one get
    /// the same type, or each would have a copy of the function that takes it.
    fn derive<L: Argument>(self, line: L) -> Self::Derived<L>;

    fn get_or<V: Copy + 'static>(self, given: V) -> V;

    inlined! {
        fn mask_or<B: Backend, M: Lane, const N: usize>(self, given: Mask<B, M, N>) -> Mask<B, M, N> {
            self.get_or::<Vector<B, bool, N>>(given.to_ones()).to_mask().resize()
        }

        /// The first lane's value, if it has a stride.
        fn first_or<T: Lane>(self, given: T) -> T {
            given
        }
    }
}

/// In place of an argument that the function was prepared with, or that it leaves as it is.
#[derive(Clone, Copy)]
pub struct Given;

#[derive(Clone, Copy)]
pub struct Each<V>(pub V);

/// A `bool` in each lane.
#[derive(Clone, Copy)]
pub struct Truth<B, M: Lane, const N: usize>(pub Mask<B, M, N>);

/// A number in each lane, with that of the first. Its stride is `OWN`, plus a multiple of that of each of the caller's own
/// arguments `A`, by a byte of `FACTORS` each. It is not known unless the arguments in the set `SHARED` have stride 0.
#[derive(Clone, Copy)]
pub struct Line<V, T, A, const OWN: i64, const FACTORS: u64, const SHARED: u8>(pub V, pub T, pub A);

macro_rules! stride {
    ($Values:ty = |$this:ident| $values:expr, $Derived:ty = |$line:ident| $derived:expr) => {
        type Values = $Values;
        type Derived<L: Argument> = $Derived;

        inlined! {
            fn values(self) -> $Values {
                let $this = self;
                $values
            }

            fn derive<L: Argument>(self, $line: L) -> $Derived {
                $derived
            }
        }
    };
    (unknown) => {
        stride!(Self = |this| this, L::Values = |line| line.values());
    };
}

impl Argument for Given {
    stride!(Self = |this| this, L = |line| line);
    const STRIDE: Option<i64> = Some(0);

    inlined! {
        fn get_or<V: Copy + 'static>(self, given: V) -> V {
            given
        }

        fn mask_or<B: Backend, M: Lane, const N: usize>(self, given: Mask<B, M, N>) -> Mask<B, M, N> {
            given
        }
    }
}

impl<Own: Copy + 'static> Argument for Each<Own> {
    stride!(unknown);

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn get_or<V: Copy + 'static>(self, _: V) -> V {
        present(cast(self.0))
    }
}

impl<Own: Backend, W: Lane, const LANES: usize> Argument for Truth<Own, W, LANES> {
    stride!(unknown);

    inlined! {
        fn get_or<V: Copy + 'static>(self, _: V) -> V {
            present(cast::<Vector<Own, bool, LANES>, V>(self.0.to_ones()))
        }

        fn mask_or<B: Backend, M: Lane, const N: usize>(self, _: Mask<B, M, N>) -> Mask<B, M, N> {
            present(cast(self.0.resize::<M>()))
        }
    }
}

impl<Own: Copy + 'static, U: Lane, A: Strides, const OWN: i64, const FACTORS: u64, const SHARED: u8> Argument
    for Line<Own, U, A, OWN, FACTORS, SHARED>
{
    stride!(Each<Own> = |this| Each(this.0), L = |line| line);
    const STRIDE: Option<i64> = stride_of(A::STRIDES, OWN, FACTORS, SHARED);

    inlined! {
        fn get_or<V: Copy + 'static>(self, _: V) -> V {
            present(cast(self.0))
        }

        fn first_or<T: Lane>(self, _: T) -> T {
            T::from_raw(self.1.to_raw())
        }
    }
}

/// The strides of the first arguments.
pub trait Strides: Copy + 'static {
    const STRIDES: [Option<i64>; 8];
}

/// See [`Line`].
pub const fn stride_of(strides: [Option<i64>; 8], own: i64, factors: u64, shared: u8) -> Option<i64> {
    let (mut stride, mut k) = (own, 0);
    while k < strides.len() {
        match (strides[k], (factors >> (8 * k)) as i8, shared >> k & 1 == 1) {
            (Some(0), ..) | (_, 0, false) => {}
            (Some(each), factor, false) => stride = stride.wrapping_add(each.wrapping_mul(factor as i64)),
            _ => return None,
        }
        k += 1;
    }
    Some(stride)
}

/// Whether `N` numbers from `first` on keep their stride when they are cast to another integer type.
#[inline(always)]
pub fn stays_exact<T: Lane, const N: usize>(first: T, stride: Option<i64>) -> bool {
    let number = |raw: u64| if T::SIGNED { raw as i64 as i128 } else { raw as i128 };
    match stride {
        Some(0) => true,
        Some(stride) if !T::FLOAT => {
            let last = number(first.to_raw()) + stride as i128 * (N as i128 - 1);
            number(T::RAW_MIN) <= last && last <= number(T::RAW_MAX)
        }
        _ => false,
    }
}

/// Stands for a list of arguments, without their values.
pub struct Of<A>(PhantomData<A>);

impl<A> Of<A> {
    pub const NEW: Self = Self(PhantomData);
}

impl<A> Copy for Of<A> {}

impl<A> Clone for Of<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: Arguments> Strides for Of<A> {
    const STRIDES: [Option<i64>; 8] = A::STRIDES;
}

/// A list `(first, (second, ()))`. That of the results has the value, and then each argument as the call leaves it.
///
/// The second item of `list` is `list.rest().item()`. Past its end, all are `Given`.
pub trait Arguments: Copy + 'static {
    const STRIDES: [Option<i64>; 8];
    type Item: Argument;
    type Rest: Arguments;

    fn item(self) -> Self::Item;
    fn rest(self) -> Self::Rest;
}

impl Arguments for () {
    const STRIDES: [Option<i64>; 8] = [None; 8];
    type Item = Given;
    type Rest = ();

    inlined! {
        fn item(self) -> Given {
            Given
        }

        fn rest(self) {}
    }
}

impl<Item: Argument, Rest: Arguments> Arguments for (Item, Rest) {
    const STRIDES: [Option<i64>; 8] = {
        let [a, b, c, d, e, f, g, _] = Rest::STRIDES;
        [Item::STRIDE, a, b, c, d, e, f, g]
    };
    type Item = Item;
    type Rest = Rest;

    inlined! {
        fn item(self) -> Item {
            self.0
        }

        fn rest(self) -> Rest {
            self.1
        }
    }
}

/// The results of a call that may not have been made.
#[allow(clippy::manual_map, reason = "`map` would not be inlined")]
impl<List: Arguments> Arguments for Option<List> {
    const STRIDES: [Option<i64>; 8] = [None; 8];
    type Item = Option<List::Item>;
    type Rest = Option<List::Rest>;

    inlined! {
        fn item(self) -> Self::Item {
            if let Some(list) = self { Some(list.item()) } else { None }
        }

        fn rest(self) -> Self::Rest {
            if let Some(list) = self { Some(list.rest()) } else { None }
        }
    }
}

impl<A: Argument> Argument for Option<A> {
    stride!(unknown);

    inlined! {
        fn get_or<V: Copy + 'static>(self, given: V) -> V {
            if let Some(item) = self { item.get_or(given) } else { given }
        }

        fn mask_or<B: Backend, M: Lane, const N: usize>(self, given: Mask<B, M, N>) -> Mask<B, M, N> {
            if let Some(item) = self { item.mask_or(given) } else { given }
        }
    }
}
