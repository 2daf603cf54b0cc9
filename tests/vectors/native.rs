//! What depends on the target, on request: `native_lanes!` and `relaxed`.

use crate::support::{data, lengths, on_each_target};
use vdsl::Target::*;
use vdsl::prelude::*;

#[test]
fn native_lanes_fill_a_register() {
    #[vkernel]
    fn counts() -> [usize; 3] {
        const BYTES: usize = vdsl::native_lanes!(u8);
        [BYTES, native_lanes!(f32), [(); native_lanes!(i64)].len()]
    }
    #[vkernel(targets(sse42))]
    fn limited() -> usize {
        native_lanes!(u8)
    }
    on_each_target(|target| {
        let bytes = match target {
            Avx512Icl | Avx512 => 64,
            Avx2 => 32,
            _ => 16,
        };
        assert_eq!((counts(), limited()), ([bytes, bytes / 4, bytes / 8], 16), "on {target}");
    });
}

#[test]
fn native_vectors_compute() {
    #[vkernel]
    fn clamped_sum(xs: Vec<i32>, limit: i32) -> i32 {
        const N: usize = native_lanes!(i32);
        let mut sums = Simd::<i32, { native_lanes!(i32) }>::splat(0);
        for chunk in xs.chunks(N) {
            let mut v = Simd::<i32, N>::load_or_default(chunk);
            if v > limit {
                v = Simd::splat(limit);
            }
            sums += v;
        }
        let mut count = 0;
        for &x in lanes(&xs) {
            count += (x > limit) as i32;
        }
        drop(xs);
        sums.reduce_sum() + count
    }
    for n in lengths() {
        let xs = data(n, 1, |bits| bits as i8 as i32);
        let want: i32 = xs.iter().map(|&x| x.min(51)).sum();
        on_each_target(|target| assert_eq!(clamped_sum(xs.clone(), 50), want, "on {target}"));
    }
}

/// Its square is 1 + 2^-11 + 2^-24, whose last term only a fused operation keeps.
const X: f32 = 1.0 + 1.0 / 4096.0;
const ROUNDED_SQUARE: f32 = X * X;

fn what_fusing_keeps(target: Target) -> f32 {
    if matches!(target, Avx512Icl | Avx512 | Avx2 | Neon) { 1.0 / (1 << 24) as f32 } else { 0.0 }
}

#[test]
fn relaxed_vectors_fuse_where_the_target_can() {
    #[vkernel(relaxed)]
    fn relaxed(x: f32x8, square: f32x8, n: i32x4) -> ([f32; 7], i32) {
        let (mut sum, mut difference, mut masked) = (-square, square, -square);
        sum += x * x;
        difference -= x * X;
        if x > 0.0 {
            masked += x * x;
        }
        let all = [x * x + -square, -square[0] + (x * x), X * x - square, -(square - x * x), sum, -difference, masked];
        (all.map(|v| v[7]), (n * n - 1 + n * 2)[3])
    }
    struct Twice;
    impl std::ops::Mul<f32x8> for Twice {
        type Output = f32x8;
        fn mul(self, v: f32x8) -> f32x8 {
            v * 2.0
        }
    }
    #[vkernel(relaxed)]
    fn foreign(x: f32x8, by: &f32) -> f32 {
        let mut sum = x + Twice * x;
        sum += Twice * x;
        (sum - x * by + 1.0)[0]
    }
    #[vkernel]
    fn strict(x: f32x8, square: f32x8) -> f32 {
        (x * x - square)[0]
    }
    let (x, square) = (f32x8::splat(X), f32x8::splat(ROUNDED_SQUARE));
    on_each_target(|target| {
        assert_eq!(relaxed(x, square, i32x4::iota()), ([what_fusing_keeps(target); 7], 14), "on {target}");
        assert_eq!(foreign(f32x8::splat(2.0), &3.0), 5.0, "on {target}");
        assert_eq!(strict(x, square), 0.0, "on {target}");
    });
}

#[test]
fn relaxed_lane_loops_fuse_where_the_target_can() {
    #[vkernel(elemental, relaxed)]
    fn excess(x: f32) -> f32 {
        x * x - ROUNDED_SQUARE
    }
    #[vkernel(relaxed)]
    fn relaxed(xs: &[f32], square: f32, out: &mut [[f32; 4]], sums: &mut [f32]) {
        for ((&x, out), total) in lanes(xs.iter().zip(out).zip(sums)) {
            let mut sum = -square;
            sum += x * x;
            (*out, *total) = ([x * x + -square, -square + X * x, -(square - x * x), excess(x)], sum);
        }
    }
    #[vkernel(relaxed)]
    fn generic<T: vdsl::Element>(xs: &mut [T], a: T) {
        for x in lanes(xs.iter_mut()) {
            *x = a - *x * *x + a * *x;
        }
    }
    #[vkernel(relaxed)]
    fn dot(xs: &[f32], ys: &[f32]) -> f32 {
        let mut sum = 0.0;
        for (x, y) in lanes(xs.iter().zip(ys)) {
            sum += x * y;
        }
        sum
    }
    on_each_target(|target| {
        // Each of the 32 partial sums gets one of the first and then one of the second.
        let (xs, ys) = ([[-ROUNDED_SQUARE; 32], [X; 32]], [[1.0; 32], [X; 32]]);
        assert_eq!(dot(xs.as_flattened(), ys.as_flattened()), 32.0 * what_fusing_keeps(target), "on {target}");
        let (mut out, mut sums, mut ints) = ([[1.0; 4]; 256], [1.0; 256], [3u8; 99]);
        relaxed(&[X; 256], ROUNDED_SQUARE, &mut out, &mut sums);
        assert_eq!((out[128], sums[128]), ([what_fusing_keeps(target); 4], what_fusing_keeps(target)), "on {target}");
        generic(&mut ints, 10);
        assert_eq!(ints, [31; 99], "on {target}");
    });
}
