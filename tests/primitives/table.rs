//! Turns a table of operations into tests.
//!
//! Only one small function for each table is generic over the back end and the lane count, because each copy of
//! inlined vector code is slow to compile. Inputs, models and comparison depend on the lane type at most.

use crate::inputs::batches;
use crate::support::guarded::{Edge, Guarded};
pub use crate::support::raw::Raw;
use crate::support::{Random, on_each_target};
use std::marker::PhantomData;
pub use vdsl::__private::{Backend, Lane, Mask, Vector};
use vdsl::__private::{OnBackend, dispatch, targets};

/// The operands of one call.
#[derive(Debug)]
pub struct Case<'a, T> {
    pub lanes: [&'a [T]; 3],
    pub shared: T,
    /// A mask, with rubbish beyond the last lane.
    pub bits: u64,
    /// A slice that may be shorter or longer than the vector.
    pub slice: &'a [T],
    pub edge: Edge,
}

impl<T: Lane> Case<'_, T> {
    pub fn chosen(&self, k: usize) -> bool {
        self.bits >> k & 1 == 1
    }

    pub fn count(&self) -> u32 {
        self.shared.to_raw() as u32
    }
}

/// The bits of each row's lanes, with all NaNs alike.
#[derive(Default, PartialEq)]
pub struct Results {
    lanes: Vec<u64>,
    row_ends: Vec<usize>,
}

impl Results {
    #[inline(never)]
    fn push<T: Lane>(&mut self, lanes: &[T]) {
        #[allow(clippy::eq_op, reason = "the test for NaN")]
        self.lanes
            .extend(lanes.iter().map(|lane| if T::is_float() && lane != lane { u64::MAX } else { lane.to_raw() }));
        self.row_ends.push(self.lanes.len());
    }

    fn row(&self, row: usize) -> &[u64] {
        &self.lanes[row.checked_sub(1).map_or(0, |before| self.row_ends[before])..self.row_ends[row]]
    }
}

/// What either side of a row may give.
pub trait Output {
    fn record(self, results: &mut Results);
}

impl<B: Backend, T: Lane, const N: usize> Output for Vector<B, T, N> {
    #[inline(always)]
    fn record(self, results: &mut Results) {
        results.push(&self.to_array());
    }
}

impl<B: Backend, T: Lane, const N: usize> Output for Mask<B, T, N> {
    #[inline(always)]
    fn record(self, results: &mut Results) {
        self.to_vector().retype::<T::Signed>().record(results);
    }
}

impl<T: Lane> Output for &[T] {
    fn record(self, results: &mut Results) {
        results.push(self);
    }
}

impl<T: Lane> Output for Vec<T> {
    fn record(self, results: &mut Results) {
        results.push(&self);
    }
}

impl<T: Lane> Output for [T; 1] {
    fn record(self, results: &mut Results) {
        results.push(&self);
    }
}

/// A lane of a mask, as a model gives it.
pub fn ones(set: bool) -> i8 {
    -(set as i8)
}

pub fn map_lanes<T: Lane, U: Lane>(case: &Case<T>, model: &dyn Fn(T, T, T) -> U) -> Vec<U> {
    let [a, b, c] = case.lanes;
    (0..a.len()).map(|k| model(a[k], b[k], c[k])).collect()
}

pub trait Table {
    const ROWS: &[&str];
    fn vectors<B: Backend, T: Lane, const N: usize>(b: B, case: &Case<T>, memory: &mut Guarded, out: &mut Results);
}

struct Call<'a, Rows, T, const N: usize>(&'a Case<'a, T>, &'a mut Guarded, &'a mut Results, PhantomData<Rows>);

impl<Rows: Table, T: Lane, const N: usize> OnBackend for Call<'_, Rows, T, N> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<B: Backend>(self, backend: B) {
        Rows::vectors::<B, T, N>(backend, self.0, self.1, self.2);
    }
}

pub type Kernel<T> = fn(&Case<T>, &mut Guarded, &mut Results);

pub fn kernel<Rows: Table, T: Lane, const N: usize>(case: &Case<T>, memory: &mut Guarded, out: &mut Results) {
    dispatch::<{ targets::ALL }, _>(
        #[inline(always)]
        |token| token.on_backend(Call::<Rows, T, N>(case, memory, out, PhantomData)),
    );
}

/// Compares a kernel of `n` lanes with its model. Every input reaches the kernel unless it has under 16 lanes.
pub fn check<T: Lane>(rows: &[&str], n: usize, kernel: Kernel<T>, model: fn(&Case<T>, &mut Results)) {
    let (mut random, mut memory, mut calls) = (Random(n as u64), Guarded::new(4096), 0);
    for batch in batches::<T>() {
        let pool = batch.lanes.concat();
        let stride = n.max(16);
        let first = random.bits() as usize % (stride - n + 1);
        for start in (first..=batch.lanes[0].len() - n).step_by(stride) {
            calls += 1;
            let [x, y] = [random.bits(), random.bits()];
            let case = Case {
                lanes: batch.lanes.each_ref().map(|lanes| &lanes[start..start + n]),
                shared: batch.shared,
                bits: [x, x, x, x & y, x | y, 0, u64::MAX, 1 << (x % n as u64)][y as usize % 8],
                // Every length up to the vector's, and some on both sides of where a whole register fits after it.
                slice: &pool[60..][..if calls % 5 == 0 { n + 63 / T::BYTES + calls % 3 } else { calls % (n + 3) }],
                edge: if random.bits().is_multiple_of(4) { Edge::Start } else { Edge::End },
            };
            let mut want = Results::default();
            model(&case, &mut want);
            on_each_target(|target| {
                let mut got = Results::default();
                kernel(&case, &mut memory, &mut got);
                if got != want {
                    let wrong = (0..rows.len()).filter(|&row| got.row(row) != want.row(row));
                    let show =
                        |row| format!("{}\n   got {:x?}\n  want {:x?}\n", rows[row], got.row(row), want.row(row));
                    panic!("{n} lanes on {target}:\n{}{case:?}", wrong.map(show).collect::<String>());
                }
            });
        }
    }
}

/// Defines a module with a test for each lane type, at each of its lane counts.
///
/// On the left of a row, the operands are vectors. On the right they are scalars in a `lanewise` table, and slices
/// in a `whole` one. `T` is the lane type on both sides.
macro_rules! table {
    ($form:ident $name:ident for $types:tt |$a:ident, $b:ident, $c:ident, $case:ident, $memory:ident| $rows:tt) => {
        #[allow(unused_variables, clippy::all, reason = "one row serves many lane types")]
        mod $name {
            use super::*;
            use crate::support::guarded::Guarded;
            table!(@vectors |$a, $b, $c, $case, $memory| $rows);
            table!(@types $types ($form |$a, $b, $c, $case| $rows));
        }
    };
    (@vectors |$a:ident, $b:ident, $c:ident, $case:ident, $memory:ident| { $($vector:expr => $model:expr;)* }) => {
        struct Rows;
        impl Table for Rows {
            const ROWS: &[&str] = &[$(stringify!($vector)),*];

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn vectors<B: Backend, T: Lane, const N: usize>(
                backend: B,
                $case: &Case<T>,
                $memory: &mut Guarded,
                out: &mut Results,
            ) {
                let $a = Vector::<B, T, N>::from_array(backend, *$case.lanes[0].first_chunk().unwrap());
                let $b = Vector::<B, T, N>::from_array(backend, *$case.lanes[1].first_chunk().unwrap());
                let $c = Vector::<B, T, N>::from_array(backend, *$case.lanes[2].first_chunk().unwrap());
                $(Output::record($vector, out);)*
            }
        }
    };
    (@types [$($T:ident $counts:tt),*] $model:tt) => { $(table!(@test $T $counts $model);)* };
    (@test $T:ident ($($n:literal)*) ($form:ident |$a:ident, $b:ident, $c:ident, $case:ident|
        { $($vector:expr => $model:expr;)* })) => {
        #[test]
        fn $T() {
            #[allow(dead_code)]
            type T = $T;
            fn model($case: &Case<T>, out: &mut Results) {
                let [$a, $b, $c] = $case.lanes;
                $(table!(@$form $case |$a, $b, $c| $model).record(out);)*
            }
            $(check::<T>(Rows::ROWS, $n, kernel::<Rows, T, $n>, model);)*
        }
    };
    (@lanewise $case:ident |$a:ident, $b:ident, $c:ident| $model:expr) => { map_lanes($case, &|$a, $b, $c| $model) };
    (@whole $case:ident |$a:ident, $b:ident, $c:ident| $model:expr) => { $model };
}
