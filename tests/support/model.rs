//! Compares operations on vectors with scalar models of them.

use crate::support::raw::Raw;
use crate::support::{Random, emulated, on_each_target};
use std::fmt::Debug;
use vdsl::Element;

/// Defines a test of rows `vector expression => model`, for each listed lane type and length.
///
/// A vector expression is in a kernel, and sees two vectors and a mask. Its model sees them as slices.
macro_rules! modelled {
    ($test:ident<$T:ident: $Bound:ident, $N:ident> for $($Lane:ty: $($lanes:literal)*),*;
        |$a:ident, $b:ident, $m:ident| { $($vector:expr => $model:expr;)* }) => {
        #[test]
        #[allow(unused_variables, reason = "not every family has a use for each input")]
        fn $test() {
            #[vdsl::vkernel]
            fn kernel<$T: vdsl::$Bound, const $N: usize>($a: &[$T], $b: &[$T], bits: u64) -> Vec<String> {
                let ($a, $b) = (vdsl::Simd::<$T, $N>::from_slice($a), vdsl::Simd::<$T, $N>::from_slice($b));
                let $m = vdsl::Mask::<$T::Signed, $N>::from_bitmask(bits);
                vec![$($crate::model::show(&$vector)),*]
            }
            fn model<$T: vdsl::$Bound>($a: &[$T], $b: &[$T], $m: &[bool]) -> Vec<String> {
                vec![$($crate::model::show(&$model)),*]
            }
            let rows = [$(stringify!($vector)),*];
            $($($crate::model::compare::<$Lane>(&rows, $lanes, kernel::<$Lane, $lanes>, model::<$Lane>);)*)*
        }
    };
}

/// As `modelled`, for methods that only some concrete types have, and whose model is the primitive's own method.
macro_rules! like_scalars {
    ($test:ident: $($Lane:ty, $lanes:literal, |$a:ident, $b:ident| [$($both:expr),* $(,)?];)*) => {
        #[test]
        #[allow(unused_variables, reason = "not every row has a use for each input")]
        fn $test() {$({
            #[vdsl::vkernel]
            fn kernel($a: &[$Lane], $b: &[$Lane], _: u64) -> Vec<String> {
                let ($a, $b) =
                    (vdsl::Simd::<$Lane, $lanes>::from_slice($a), vdsl::Simd::<$Lane, $lanes>::from_slice($b));
                vec![$($crate::model::show(&$both)),*]
            }
            fn model(a: &[$Lane], b: &[$Lane], _: &[bool]) -> Vec<String> {
                vec![$($crate::model::show(&$crate::model::zip(a, b, |$a, $b| $both))),*]
            }
            $crate::model::compare::<$Lane>(&[$(stringify!($both)),*], $lanes, kernel, model);
        })*}
    };
}

/// Text tells the zeros apart, and makes all NaNs equal.
#[inline(never)]
pub fn show(value: &dyn Debug) -> String {
    format!("{value:?}")
}

pub fn zip<T: Copy, R>(a: &[T], b: &[T], f: impl Fn(T, T) -> R) -> Vec<R> {
    a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect()
}

/// A bound, a small whole number or, for a float, a special value or a fraction; or else any bits.
fn lane<T: Element>(random: &mut Random) -> T {
    let bits = random.bits();
    match random.bits() % 16 {
        0 => [T::MIN, T::MAX, T::ZERO, T::ONE][bits as usize % 4],
        1 if T::is_float() => T::of([f64::NAN, f64::INFINITY, -0.0, 0.5][bits as usize % 4]),
        1..=4 => T::of(bits as i64 % 5),
        _ if T::is_float() => T::of((bits as i64 % 30_000) as f64 / 7001.0),
        _ => T::from_raw(bits),
    }
}

type Kernel<T> = fn(&[T], &[T], u64) -> Vec<String>;
type Model<T> = fn(&[T], &[T], &[bool]) -> Vec<String>;

pub fn compare<T: Element>(rows: &[&str], lanes: usize, kernel: Kernel<T>, model: Model<T>) {
    let mut random = Random(lanes as u64);
    for case in 0..if emulated() { 5 } else { 40 } {
        let [a, b] = [(); 2].map(|()| (0..lanes).map(|_| lane(&mut random)).collect::<Vec<T>>());
        let bits = [0, u64::MAX, random.bits() & random.bits()].get(case).copied().unwrap_or(random.bits());
        let want = model(&a, &b, &(0..lanes).map(|k| bits >> k & 1 == 1).collect::<Vec<_>>());
        on_each_target(|target| {
            for ((row, got), want) in rows.iter().zip(kernel(&a, &b, bits)).zip(&want) {
                let lane = std::any::type_name::<T>();
                assert_eq!(&got, want, "`{row}` on {target}, {lane} lanes {a:?} and {b:?}, mask {bits:#x}");
            }
        });
    }
}
