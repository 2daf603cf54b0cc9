//! What goes into an elemental function and comes out, in a step. Neither side of a call can name the other's types, so
//! each asks for the type that it expects, and LLVM sees that it is there.

use super::numbers::cast;
use super::varying::present;
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::{Mask, Vector};
use core::marker::PhantomData;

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

/// The items of `Argument` that drop and pass on a stride.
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
