//! A mask from a sign test that is both read as bits and used again. See `movemask` in the x86 back end.

use crate::support::on_each_target;
use std::hint::black_box;
use vdsl::prelude::*;

/// Defines a test for each way to read the mask, with what that gives if one lane is set.
macro_rules! reads {
    (|$mask:ident, $v:ident, $lane:ident| $($name:ident: $read:expr => $want:expr;)*) => {$(
        #[test]
        fn $name() {
            #[vkernel(targets(avx512))]
            fn settle<T: vdsl::Int, const N: usize>(debt: Simd<T, N>, $v: Simd<T, N>) -> (u64, Simd<T, N>) {
                let $mask = debt.simd_lt(T::ZERO);
                let read = $read as u64;
                (read, ($mask & $v.simd_gt(T::ONE)).select($v + debt, $v))
            }

            fn check<T: vdsl::Int + From<i8>, const N: usize>() {
                // A mask register that is never written may hold one of the two by chance.
                for $lane in 0..2 {
                    let lanes = |one: i8, rest: i8| std::array::from_fn(|k| [rest, one][(k == $lane) as usize].into());
                    let (debt, funds) = (lanes(-1, 1).into(), Simd::<T, N>::splat(10.into()));
                    let want = ($want, lanes(9, 10).into());
                    on_each_target(|target| assert_eq!(settle(black_box(debt), black_box(funds)), want, "on {target}"));
                }
            }

            check::<i8, 16>();
            check::<i8, 32>();
            check::<i32, 3>();
            check::<i32, 4>();
            check::<i32, 8>();
            check::<i64, 2>();
            check::<i64, 4>();
        }
    )*};
}

reads! {
    |mask, v, lane|
    count: mask.count() => 1;
    bitmask: mask.to_bitmask() => 1 << lane;
    any: mask.any() => 1;
    all: mask.all() => 0;
    compress: v.compress_store(mask, &mut black_box([T::ZERO; N])) => 1;
    narrowed: mask.cast::<i8>().select(Simd::<u8, N>::splat(7), 0).reduce_sum() => 7;
    widened: mask.cast::<i64>().select(Simd::<u64, N>::splat(7), 0).reduce_sum() => 7;
    stored: { let mut out = black_box(vec![T::ZERO; N]); v.store_select(&mut out, mask); out[0] != out[1] } => 1;
}
