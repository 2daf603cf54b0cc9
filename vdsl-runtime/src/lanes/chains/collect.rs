//! `collect` and its kin push to a `Vec`, which then becomes the collection that was asked for.

use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};
use alloc::{borrow::Cow, boxed::Box, rc::Rc, string::String, vec::Vec};

/// The bytes that are reserved where the items may be far fewer than the iterations.
const GUESSED_BYTES: usize = 1 << 16;

/// A collection that takes every item, so that making it afterwards changes nothing.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot collect into `{Self}`",
    label = "expected a `Vec` or another of std's collections",
    note = "collect into a `Vec` and convert it; to stop at a failure, write the type, as in \
            `collect::<Result<Vec<_>, _>>()`"
)]
pub trait Collection: Sized {
    type Element;
    fn of(elements: Vec<Self::Element>) -> Self;
}

macro_rules! collections {
    ($([$($generics:tt)*] $Collection:ty: $Element:ty $(, $convert:ident)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Collection for $Collection {
            type Element = $Element;

            #[inline(always)]
            fn of(elements: Vec<$Element>) -> Self {
                collections!(@ elements $($convert)?)
            }
        }
    )*};
    (@ $elements:ident into) => { $elements.into() };
    (@ $elements:ident) => { $elements.into_iter().collect() };
}

collections! {
    [T] Vec<T>: T, into;
    [T] VecDeque<T>: T, into;
    [T] Box<[T]>: T, into;
    [T] Rc<[T]>: T, into;
    [T: Clone] Cow<'_, [T]>: T, into;
    [T: Ord] BinaryHeap<T>: T, into;
    [T: Ord] BTreeSet<T>: T;
    [K: Ord, V] BTreeMap<K, V>: (K, V);
    [] String: char;
}

#[cfg(target_has_atomic = "ptr")]
collections! {
    [T] alloc::sync::Arc<[T]>: T, into;
}

#[cfg(feature = "std")]
collections! {
    [T: Eq + core::hash::Hash, S: core::hash::BuildHasher + Default] std::collections::HashSet<T, S>: T;
    [K: Eq + core::hash::Hash, V, S: core::hash::BuildHasher + Default] std::collections::HashMap<K, V, S>: (K, V);
}

/// Reserves for a loop of `count` iterations, each of which pushes if that `is_exact`.
#[inline(always)]
pub fn make_room<T>(vec: &mut Vec<T>, count: usize, is_exact: bool) {
    // A compress may write a register beyond its last item.
    let size = size_of::<T>().max(1);
    *vec =
        Vec::with_capacity(if is_exact || count == 0 { count } else { count.min(GUESSED_BYTES / size) + 128 / size });
}

#[inline(always)]
pub fn collected<C: Collection>(mut elements: Vec<C::Element>, is_exact: bool) -> C {
    if !is_exact
        && size_of::<C::Element>() * (elements.capacity() - elements.len()) > 3 * size_of_val(&*elements) + 1024
    {
        elements.shrink_to_fit();
    }
    C::of(elements)
}

/// What `part` makes of the items at some rising positions.
#[inline(always)]
pub fn all_picked<I: Iterator, T>(mut items: I, positions: Vec<usize>, part: impl Fn(I::Item) -> T) -> Vec<T> {
    let mut next = 0;
    let pick = |position: usize| {
        let item = items.nth(position - core::mem::replace(&mut next, position + 1));
        part(item.expect("the loop has been there"))
    };
    positions.into_iter().map(pick).collect()
}

/// What `extend` takes for an element.
pub trait Item<T> {
    fn element(self) -> T;
}

impl<T> Item<T> for T {
    #[inline(always)]
    fn element(self) -> T {
        self
    }
}

impl<T: Copy> Item<T> for &T {
    #[inline(always)]
    fn element(self) -> T {
        *self
    }
}

#[inline(always)]
pub fn element<T>(item: impl Item<T>) -> T {
    item.element()
}
