//! The swizzles that are real fields, reached by `Deref` through a chain of views: single lanes, `lo` and `hi`, and
//! runs from lane 0 such as `xy` and `rgb`.
//!
//! These are the names that users' own structs are likely to have too. As fields, they work on vectors that the
//! `vkernel` macro cannot see, while the macro leaves every such access alone.

use super::Simd;
use super::count::{Count, HasLane};
use core::ops::{Deref, DerefMut, Index, IndexMut};

/// The first view of a vector of this many lanes.
///
/// # Safety
/// The view must be laid out as some of the vector's first lanes.
pub unsafe trait Viewed {
    type First<T>;
}

/// Implements `Deref` to a type that is laid out as some of the first lanes of `$Type`.
macro_rules! derefs {
    ([$($generics:tt)*] $Type:ty => $Target:ty $(where $($clause:tt)*)?) => {
        #[doc(hidden)]
        impl<$($generics)*> Deref for $Type $(where $($clause)*)? {
            type Target = $Target;

            #[inline(always)]
            fn deref(&self) -> &$Target {
                const { assert!(size_of::<$Target>() <= size_of::<Self>()) };
                // SAFETY: both are `repr(C)` runs of `T`s, and the target is no longer.
                unsafe { &*(self as *const Self).cast() }
            }
        }

        #[doc(hidden)]
        impl<$($generics)*> DerefMut for $Type $(where $($clause)*)? {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut $Target {
                const { assert!(size_of::<$Target>() <= size_of::<Self>()) };
                // SAFETY: as for `deref`.
                unsafe { &mut *(self as *mut Self).cast() }
            }
        }
    };
}

/// Each view has one field, after some lanes, and leads to the view below it.
macro_rules! views {
    ($View:ident: $skipped:literal $field:ident $Field:ty; $($Next:ident: $($rest:tt)*)?) => {
        #[repr(C)]
        pub struct $View<T> {
            skipped: [T; $skipped],
            pub $field: $Field,
        }
        $(
            derefs!([T] $View<T> => $Next<T>);
            views!($Next: $($rest)*);
        )?
    };
}

views! {
    Upto16: 15 sf T; Upto15: 14 se T; Upto14: 13 sd T; Upto13: 12 sc T; Upto12: 11 sb T; Upto11: 10 sa T;
    Upto10: 9 s9 T; Upto9: 8 s8 T; Upto8: 7 s7 T; Upto7: 6 s6 T; Upto6: 5 s5 T; Upto5: 4 s4 T;
    Upto4: 3 s3 T; W: 3 w T; A: 3 a T; Xyzw: 0 xyzw Simd<T, 4>; Rgba: 0 rgba Simd<T, 4>;
    Upto3: 2 s2 T; Z: 2 z T; B: 2 b T; Xyz: 0 xyz Simd<T, 3>; Rgb: 0 rgb Simd<T, 3>;
    Upto2: 1 s1 T; Y: 1 y T; G: 1 g T; Xy: 0 xy Simd<T, 2>; Rg: 0 rg Simd<T, 2>;
    Upto1: 0 s0 T; X: 0 x T; R: 0 r T;
}

/// The halves of a vector of `2 * H` lanes, which lead to its view `Next`.
#[repr(C)]
pub struct Split<T, const H: usize, Next: Viewed> {
    pub lo: Simd<T, H>,
    pub hi: Simd<T, H>,
    next: core::marker::PhantomData<Next>,
}

derefs!([T, const H: usize, Next: Viewed] Split<T, H, Next> => Next::First<T>);
derefs!([T, const N: usize] Simd<T, N> => <Count<N> as Viewed>::First<T> where Count<N>: Viewed);

/// The views of the single lanes of a vector of this many, at most 16.
pub struct Singles<const N: usize>;

macro_rules! viewed {
    ($($N:literal $View:ident)*; $($H:literal)*) => {
        $(
            // SAFETY: the view ends with lane `N - 1`.
            unsafe impl Viewed for Singles<$N> {
                type First<T> = $View<T>;
            }
        )*
        $(
            // SAFETY: the vector has at least the view's lanes.
            unsafe impl Viewed for Count<{ 2 * $H - 1 }> {
                type First<T> = <Singles<{ named_lanes(2 * $H - 1) }> as Viewed>::First<T>;
            }
            // SAFETY: the two halves are the vector's lanes.
            unsafe impl Viewed for Count<{ 2 * $H }> {
                type First<T> = Split<T, $H, Singles<{ named_lanes(2 * $H) }>>;
            }
        )*
    };
}

const fn named_lanes(lanes: usize) -> usize {
    if lanes < 16 { lanes } else { 16 }
}

viewed! {
    1 Upto1 2 Upto2 3 Upto3 4 Upto4 5 Upto5 6 Upto6 7 Upto7 8 Upto8 9 Upto9 10 Upto10 11 Upto11 12 Upto12 13 Upto13
    14 Upto14 15 Upto15 16 Upto16;
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
}

/// The index that the macro writes for one lane of a vector that it can see. Unlike the field, it has its own message
/// for a lane that does not exist.
pub struct LaneAt<const K: usize, const N: usize>(());

impl<const K: usize, const N: usize> LaneAt<K, N> {
    #[inline(always)]
    pub fn checked() -> Self
    where
        Count<N>: HasLane<K>,
    {
        Self(())
    }
}

#[doc(hidden)]
impl<T, const N: usize, const K: usize> Index<LaneAt<K, N>> for Simd<T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, _: LaneAt<K, N>) -> &T {
        &self.0[K]
    }
}

#[doc(hidden)]
impl<T, const N: usize, const K: usize> IndexMut<LaneAt<K, N>> for Simd<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, _: LaneAt<K, N>) -> &mut T {
        &mut self.0[K]
    }
}
