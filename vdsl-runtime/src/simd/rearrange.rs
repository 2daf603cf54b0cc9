//! Moving lanes about: by name, by a table of indices, and with `shuffle!`.

use super::Simd;
use super::count::{Count, Halves};
use super::scope::{AllLanes, Done, Finish, On, Scope};
use crate::number::{Element, Int};
use crate::target::Token;
use crate::vector::Vector;
use crate::vector::shuffle::{Pattern, pattern};
use core::marker::PhantomData;

macro_rules! patterns {
    ($($Name:ident<$($CONSTANT:ident),*>: |$k:ident| $lane:expr;)*) => {$(
        struct $Name<$(const $CONSTANT: usize),*>;

        impl<$(const $CONSTANT: usize),*> Pattern for $Name<$($CONSTANT),*> {
            const LANES: [u8; 64] = pattern!(|$k| $lane);
        }
    )*};
}

patterns! {
    Joined<>: |k| k;
    Reversed<N>: |k| N - 1 - k % N;
    RotatedLeft<N, K>: |k| (k + K % N) % N;
    RotatedRight<N, K>: |k| (k + N - K % N) % N;
    Slid<N, K>: |k| if K <= N { k % N + K } else { panic!("`slide` moves by at most a whole vector") };
    Zipped<N, PART>: |k| (PART * N + k) / 2 + (PART * N + k) % 2 * N;
    Unzipped<PART>: |k| 2 * k + PART;
}

operations! {
    functions of Simd[Element], |b, scope: Scope| {
        /// The lanes of `lo` and then those of `hi`.
        fn from_halves[const H: usize](lo: Simd<T, H>, hi: Simd<T, H>) where [Count<N>: Halves<H>]
            => lo.on(b).shuffle::<Joined, H, N>(hi.on(b));
    }
}

operations! {
    methods of Simd[Element], |b, scope: Scope| {
        /// The lanes in the opposite order.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let v = i32x4::iota();
        /// assert_eq!(v.reverse().to_array(), [3, 2, 1, 0]);
        /// assert_eq!(v.rotate_elements_left::<1>().to_array(), [1, 2, 3, 0]);
        /// let (low, high) = v.interleave(v + 10);
        /// assert_eq!(i32x8::from_halves(low, high).to_array(), [0, 10, 1, 11, 2, 12, 3, 13]);
        /// assert_eq!(low.deinterleave(high), (v, v + 10));
        /// ```
        fn reverse(v) -> Simd<T, N> => v.swizzle::<Reversed<N>, N>();
        /// The lanes from number `K` on, and then those before it. `K` is taken modulo `N`.
        fn rotate_elements_left[const K: usize] as [K](v) -> Simd<T, N> => v.swizzle::<RotatedLeft<N, K>, N>();
        /// The inverse of [`rotate_elements_left`](Self::rotate_elements_left).
        fn rotate_elements_right[const K: usize] as [K](v) -> Simd<T, N> => v.swizzle::<RotatedRight<N, K>, N>();
        /// The lanes from number `K` on, and then the first `K` of `next`. `cargo build` refuses a `K` above `N`.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// assert_eq!(i32x4::iota().slide::<3>(i32x4::iota() + 10).to_array(), [3, 10, 11, 12]);
        /// ```
        ///
        /// ```compile_fail,E0080
        /// # use vdsl::prelude::*;
        /// let _ = i32x4::iota().slide::<5>(i32x4::iota());
        /// ```
        fn slide[const K: usize] as [K](v, next: Simd<T, N>) -> Simd<T, N> => v.shuffle::<Slid<N, K>, N, N>(next.on(b));
        /// The lanes of `self` and `other` by turns: the first `N`, and the rest.
        fn interleave(v, other: Simd<T, N>) -> (Simd<T, N>, Simd<T, N>)
            => (v.shuffle::<Zipped<N, 0>, N, N>(other.on(b)), v.shuffle::<Zipped<N, 1>, N, N>(other.on(b)));
        /// The even-numbered and the odd-numbered lanes of `self` followed by `other`.
        fn deinterleave(v, other: Simd<T, N>) -> (Simd<T, N>, Simd<T, N>)
            => (v.shuffle::<Unzipped<0>, N, N>(other.on(b)), v.shuffle::<Unzipped<1>, N, N>(other.on(b)));
    }
}

operations! {
    methods of Simd[Int<Unsigned = u8>], |b, scope: Scope| {
        /// The bytes of this table at `indices`, and zero for an index of `N` or more.
        ///
        /// ```
        /// # use vdsl::prelude::*;
        /// let digits = u8x16::from_array(*b"0123456789abcdef");
        /// assert_eq!(digits.swizzle_dyn(u8x3::from_array([15, 1, 16])).to_array(), *b"f1\0");
        /// ```
        fn swizzle_dyn[const K: usize](v, indices: Simd<u8, K>) -> Simd<T, K> => v.swizzle_dyn(indices.on(b));
    }
}

impl<T: Element, const N: usize> Simd<T, N> {
    /// The columns of the square matrix with these rows.
    ///
    /// ```
    /// # use vdsl::prelude::*;
    /// let rows = [[1, 2], [3, 4]].map(i32x2::from_array);
    /// assert_eq!(Simd::transpose(rows).map(Simd::to_array), [[1, 3], [2, 4]]);
    /// ```
    #[inline]
    pub fn transpose(rows: [Self; N]) -> [Self; N] {
        On(Token::PORTABLE, &(AllLanes, Self::__TYPE)).transpose(rows)
    }
}

impl<const TARGETS: u8, C, T: Element, const N: usize> On<'_, TARGETS, C, PhantomData<Simd<T, N>>> {
    inlined! {
        /// The twin of [`Simd::transpose`].
        pub fn transpose(self, mut rows: [Simd<T, N>; N]) -> [Simd<T, N>; N] {
            on_backend!(self.0, |b| {
                let mut vectors = [Vector::zero(b); N];
                each_lane_of!([T; N], T, |k| vectors[k] = rows[k].on(b));
                let columns = Vector::transpose(vectors);
                each_lane_of!([T; N], T, |k| rows[k] = columns[k].finish());
                Done(rows)
            })
        }
    }
}

/// The indices of one `shuffle!`, for sources of `N` and `M` lanes. The macro implements it, so that an index that is
/// out of range is reported at the user's call.
pub trait ShuffleIndices<const N: usize, const M: usize> {
    /// For each lane of the result, the lane that it comes from.
    const INDICES: &[usize];
}

/// The result of a `shuffle!` on a token, which no other macro of that name gives.
pub struct Shuffled<T, const K: usize>(Simd<T, K>);

impl<T, const K: usize> Shuffled<T, K> {
    /// The vector.
    #[inline(always)]
    pub fn __vdsl_vector(self) -> Simd<T, K> {
        self.0
    }
}

struct Listed<P, const N: usize, const M: usize>(PhantomData<P>);

impl<P: ShuffleIndices<N, M>, const N: usize, const M: usize> Pattern for Listed<P, N, M> {
    const LANES: [u8; 64] = pattern!(|k| if k < P::INDICES.len() { P::INDICES[k] } else { 0 });
}

impl<const TARGETS: u8, C, T: Element, const N: usize> On<'_, TARGETS, C, Simd<T, N>> {
    inlined! {
        /// `shuffle!` of this vector.
        pub fn shuffle_one<P: ShuffleIndices<N, 0>, const K: usize>(self) -> Shuffled<T, K> {
            Shuffled(on_backend!(self.0, |b| self.1.1.on(b).swizzle::<Listed<P, N, 0>, K>()))
        }

        /// `shuffle!` of this vector and `second`.
        pub fn shuffle_two<P: ShuffleIndices<N, M>, const K: usize, const M: usize>(
            self,
            second: Simd<T, M>,
        ) -> Shuffled<T, K> {
            Shuffled(on_backend!(self.0, |b| self.1.1.on(b).shuffle::<Listed<P, N, M>, M, K>(second.on(b))))
        }
    }
}

/// Indices for sources of `N` and `M` lanes, as a constant's value. Unlike a type's, it may use the caller's generics.
pub struct Picks<const N: usize, const M: usize, const K: usize>([usize; K]);

impl<const N: usize, const M: usize, const K: usize> Picks<N, M, K> {
    /// # Panics
    /// If an index is out of range.
    #[track_caller]
    pub const fn new(indices: [usize; K]) -> Self {
        assert!(all_below(&indices, N + M), "a `shuffle!` index is out of range: the sources have fewer lanes");
        Self(indices)
    }
}

impl<const TARGETS: u8, C, T: Element, const N: usize> On<'_, TARGETS, C, Simd<T, N>> {
    inlined! {
        /// As `shuffle_one`.
        pub fn pick_one<const K: usize>(self, picks: Picks<N, 0, K>) -> Shuffled<T, K> {
            let vector = self.1.1;
            self.pick_two(vector, Picks(picks.0))
        }

        /// As `shuffle_two`.
        pub fn pick_two<const M: usize, const K: usize>(self, second: Simd<T, M>, picks: Picks<N, M, K>) -> Shuffled<T, K> {
            Shuffled(on_backend!(self.0, |b| self.1.1.on(b).shuffle_by(second.on(b), picks.0)))
        }
    }
}

/// Picks lanes from one or two vectors by a constant array of indices.
///
/// The second vector's lanes are numbered after the first's, and all three lengths may differ. `cargo build` refuses
/// an index that is out of range.
///
/// ```
/// # use vdsl::prelude::*;
/// let (a, b) = (i32x4::iota(), i32x2::from_array([40, 50]));
/// assert_eq!(shuffle!(a, [2, 0]).to_array(), [2, 0]);
/// assert_eq!(shuffle!(a, b, [5, 4, 3]).to_array(), [50, 40, 3]);
/// ```
///
/// Indices that depend on generic parameters go in a `const` block. A kernel adds that for its own parameters.
///
/// ```
/// # use vdsl::prelude::*;
/// fn pair<const K: usize>(v: i32x4) -> i32x2 {
///     shuffle!(v, const { [K, K + 1] })
/// }
/// assert_eq!(pair::<2>(i32x4::iota()).to_array(), [2, 3]);
/// ```
///
/// ```compile_fail,E0080
/// # use vdsl::prelude::*;
/// let _ = shuffle!(i32x4::iota(), const { [0, 4] });
/// ```
///
/// ```compile_fail,E0080
/// # use vdsl::prelude::*;
/// let _ = shuffle!(i32x4::iota(), [0, 4]);
/// ```
#[macro_export]
macro_rules! shuffle {
    (@call $token:expr, $source:ident.$method:ident[$($inferred:tt)*]($($second:ident)?), $indices:expr) => {{
        struct __VdslShuffle;
        impl __VdslShuffle {
            const INDICES: &[usize] = &$indices;
        }
        impl<const __N: usize, const __M: usize> $crate::__private::simd::ShuffleIndices<__N, __M> for __VdslShuffle {
            const INDICES: &[usize] = if $crate::__private::simd::all_below(__VdslShuffle::INDICES, __N + __M) {
                __VdslShuffle::INDICES
            } else {
                ::core::panic!("a `shuffle!` index is out of range: the sources have fewer lanes")
            };
        }
        $crate::__private::simd::On($token, &($crate::__private::simd::AllLanes, $source))
            .$method::<__VdslShuffle, { __VdslShuffle::INDICES.len() }, $($inferred)*>($($second)?)
    }};
    (@in $token:expr; $first:expr, const $indices:block $(,)?) => {
        $crate::__private::simd::On($token, &($crate::__private::simd::AllLanes, $first.__get()))
            .pick_one(const { $crate::__private::simd::Picks::new($indices) })
    };
    (@in $token:expr; $first:expr, $second:expr, const $indices:block $(,)?) => {
        $crate::__private::simd::On($token, &($crate::__private::simd::AllLanes, $first.__get()))
            .pick_two($second.__get(), const { $crate::__private::simd::Picks::new($indices) })
    };
    (@in $token:expr; $first:expr, $indices:expr $(,)?) => {
        match $first.__get() {
            __first => $crate::shuffle!(@call $token, __first.shuffle_one[](), $indices),
        }
    };
    (@in $token:expr; $first:expr, $second:expr, $indices:expr $(,)?) => {
        match ($first.__get(), $second.__get()) {
            (__first, __second) => $crate::shuffle!(@call $token, __first.shuffle_two[_](__second), $indices),
        }
    };
    (@in $($unmatched:tt)*) => {
        ::core::compile_error!("`shuffle!` takes one or two vectors, and a constant array of indices")
    };
    ($($arguments:tt)*) => {
        $crate::shuffle!(@in $crate::__private::Token::PORTABLE; $($arguments)*).__vdsl_vector()
    };
}

/// Whether every index is in range.
pub const fn all_below(mut indices: &[usize], limit: usize) -> bool {
    while let [first, rest @ ..] = indices {
        if *first >= limit {
            return false;
        }
        indices = rest;
    }
    true
}
