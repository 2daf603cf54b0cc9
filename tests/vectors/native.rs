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
        // The two terms share a lane, however many there are.
        let (mut xs, mut ys) = ([0.0; 512], [0.0; 512]);
        (xs[0], ys[0], xs[256], ys[256]) = (-ROUNDED_SQUARE, 1.0, X, X);
        assert_eq!(dot(&xs, &ys), what_fusing_keeps(target), "on {target}");
        let (mut out, mut sums, mut ints) = ([[1.0; 4]; 256], [1.0; 256], [3u8; 99]);
        relaxed(&[X; 256], ROUNDED_SQUARE, &mut out, &mut sums);
        assert_eq!((out[128], sums[128]), ([what_fusing_keeps(target); 4], what_fusing_keeps(target)), "on {target}");
        generic(&mut ints, 10);
        assert_eq!(ints, [31; 99], "on {target}");
    });
}

#[test]
fn relaxed_reductions_take_every_term_once() {
    #[vkernel(relaxed)]
    fn totals(xs: &[f32], bytes: &[u8], end: f32) -> (f32, f64, f32, u32, f32) {
        let (mut sum, mut less, mut product, mut count, mut widened) = (5.0, 1.0, 3.0, 0, 0.0);
        for i in lanes(0..xs.len()) {
            if xs[i] == end {
                break;
            }
            sum = xs[i].mul_add(2.0, sum);
            less -= xs[i] as f64;
            product *= if xs[i] < 99.0 { -1.0 } else { 1.0 };
            count += bytes[i] as u32;
            widened += bytes[i] as f32;
        }
        (sum, less, product, count, widened)
    }
    #[vkernel(relaxed)]
    fn sum(xs: &[f32]) -> f32 {
        lanes(xs).sum()
    }
    // Small integers add up exactly, in any order.
    let bytes = data(3000, 1, |bits| bits as u8);
    let xs: Vec<f32> = bytes.iter().map(|&byte| byte as f32).collect();
    let fractions: Vec<f32> = xs.iter().map(|x| x / 7.0).collect();
    on_each_target(|target| {
        for (n, end) in lengths().chain([3000]).flat_map(|n| [(n, -1.0), (n, xs[150])]) {
            let taken: Vec<f32> = xs[..n].iter().copied().take_while(|&x| x != end).collect();
            let (total, odd) = (taken.iter().sum::<f32>(), taken.iter().filter(|&&x| x < 99.0).count() % 2 == 1);
            let expected = (5.0 + 2.0 * total, 1.0 - total as f64, if odd { -3.0 } else { 3.0 }, total as u32, total);
            assert_eq!(totals(&xs[..n], &bytes, end), expected, "{n} on {target}");
            assert_eq!(sum(&xs[..n]), xs[..n].iter().sum::<f32>(), "{n} on {target}");
        }
        let shifted = [&[0.0], &fractions[..]].concat();
        assert_eq!(sum(&shifted[1..]), sum(&fractions), "the address changes nothing on {target}");
    });
}
