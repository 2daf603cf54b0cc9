//! Explicit vectors, each beside the scalar loop that one would write in its place.

use crate::{Case, Data, LEN};
use vdsl::prelude::*;

/// The elements that fill whole vectors.
const WHOLE: usize = LEN / 64 * 64;

macro_rules! cases {
    ($($(#[$kernel:meta])? fn $name:ident($input:ident, $out:ident) $body:block $is:ident $plain:block)*) => {
        pub const CASES: &[Case] = &[$({
            $(#[$kernel])?
            fn $name($input: &Data, $out: &mut Data) $body
            fn plain($input: &Data, $out: &mut Data) $plain
            Case { name: stringify!($name), kernel: $name, plain, exact: cases!(@$is) }
        }),*];
    };
    (@equals) => { true };
    (@nears) => { false };
}

cases! {
    #[vkernel]
    fn axpy(input, out) {
        for (x, y) in input.floats.chunks_exact(8).zip(out.floats[..WHOLE].chunks_exact_mut(8)) {
            (f32x8::from_slice(x) * 3.0 + f32x8::from_slice(y)).min(9.0).copy_to_slice(y);
        }
    } equals {
        for (x, y) in input.floats.iter().zip(&mut out.floats[..WHOLE]) {
            *y = (x * 3.0 + *y).min(9.0);
        }
    }

    #[vkernel]
    fn brighten(input, out) {
        for (x, y) in input.bytes.chunks(32).zip(out.bytes.chunks_mut(32)) {
            u8x32::load_or_default(x).saturating_add(40).store_partial(y);
        }
    } equals {
        for (x, y) in input.bytes.iter().zip(&mut out.bytes) {
            *y = x.saturating_add(40);
        }
    }

    #[vkernel]
    fn count_spaces(input, out) {
        let mut count = 0;
        for chunk in input.bytes[..WHOLE].chunks_exact(64) {
            count += (u8x64::from_slice(chunk) == b' ').count();
        }
        out.ints[0] = count as i32;
    } equals {
        out.ints[0] = input.bytes[..WHOLE].iter().filter(|&&byte| byte == b' ').count() as i32;
    }

    #[vkernel]
    fn vector_distance(input, out) {
        let mut sum = 0;
        for (a, b) in input.bytes.chunks_exact(16).zip(out.bytes[..WHOLE].chunks_exact(16)) {
            sum += u8x16::from_slice(a).sad(u8x16::from_slice(b));
        }
        out.longs[0] = sum as i64;
    } equals {
        out.longs[0] = input.bytes.iter().zip(&out.bytes[..WHOLE]).map(|(a, b)| a.abs_diff(*b) as i64).sum();
    }

    #[vkernel]
    fn cross(input, out) {
        for (a, b) in input.floats.chunks_exact(4).zip(out.floats[..WHOLE].chunks_exact_mut(4)) {
            let (a, mut v) = (f32x4::from_slice(a), f32x4::from_slice(b));
            v.xyz = a.yzx * v.zxy - a.zxy * v.yzx;
            v.copy_to_slice(b);
        }
    } equals {
        for (a, b) in input.floats.chunks_exact(4).zip(out.floats[..WHOLE].chunks_exact_mut(4)) {
            (b[0], b[1], b[2]) = (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
        }
    }

    #[vkernel]
    fn row_maxima(input, out) {
        for (row, y) in input.ints.chunks_exact(16).zip(&mut out.ints) {
            *y = (i32x16::from_slice(row) >> 2).abs().reduce_max();
        }
    } equals {
        for (row, y) in input.ints.chunks_exact(16).zip(&mut out.ints) {
            *y = row.iter().fold(0, |most, x| most.max((x >> 2).abs()));
        }
    }

    #[vkernel]
    fn quantise(input, out) {
        for (x, y) in input.floats.chunks_exact(16).zip(out.bytes[..WHOLE].chunks_exact_mut(16)) {
            (f32x16::from_slice(x) * 100.0).cast::<u8>().copy_to_slice(y);
        }
    } equals {
        for (x, y) in input.floats.iter().zip(&mut out.bytes[..WHOLE]) {
            *y = (x * 100.0) as u8;
        }
    }

    #[vkernel]
    fn hexadecimal(input, out) {
        let digits = u8x16::from_array(*b"0123456789abcdef");
        for (x, y) in input.bytes.chunks_exact(16).zip(out.bytes[..WHOLE].chunks_exact_mut(16)) {
            digits.swizzle_dyn(u8x16::from_slice(x) >> 4).copy_to_slice(y);
        }
    } equals {
        for (x, y) in input.bytes.iter().zip(&mut out.bytes[..WHOLE]) {
            *y = b"0123456789abcdef"[(x >> 4) as usize];
        }
    }

    #[vkernel]
    fn keep_positive(input, out) {
        let mut n = 0;
        for chunk in input.ints[..WHOLE].chunks_exact(8) {
            let v = i32x8::from_slice(chunk);
            n += v.compress_store(v > 0, &mut out.ints[n..]);
        }
    } equals {
        let mut n = 0;
        for &x in &input.ints[..WHOLE] {
            if x > 0 {
                out.ints[n] = x;
                n += 1;
            }
        }
    }

    #[vkernel]
    fn running_sums(input, out) {
        for (x, y) in input.ints.chunks_exact(8).zip(out.ints.chunks_exact_mut(8)) {
            i32x8::from_slice(x).prefix_sum().copy_to_slice(y);
        }
    } equals {
        for (x, y) in input.ints.chunks_exact(8).zip(out.ints.chunks_exact_mut(8)) {
            let mut sum = 0;
            for (x, y) in x.iter().zip(y) {
                sum += x;
                *y = sum;
            }
        }
    }

    #[vkernel]
    fn gather(input, out) {
        for (x, y) in input.bytes.chunks_exact(8).zip(out.ints[..WHOLE].chunks_exact_mut(8)) {
            (i32x8::gather(&input.ints, u8x8::from_slice(x)) / 7).copy_to_slice(y);
        }
    } equals {
        for (x, y) in input.bytes.iter().zip(&mut out.ints[..WHOLE]) {
            *y = input.ints[*x as usize] / 7;
        }
    }

    #[vkernel]
    fn masked_halvings(input, out) {
        for (x, y) in input.ints.chunks_exact(8).zip(out.ints[..WHOLE].chunks_exact_mut(8)) {
            let (mut x, mut n) = (i32x8::from_slice(x).abs(), i32x8::splat(0));
            while x > 100 {
                x >>= 1;
                n += 1;
            }
            n.copy_to_slice(y);
        }
    } equals {
        for (x, y) in input.ints.iter().zip(&mut out.ints[..WHOLE]) {
            let mut x = x.abs();
            *y = 0;
            while x > 100 {
                x >>= 1;
                *y += 1;
            }
        }
    }

    #[vkernel]
    fn vector_math(input, out) {
        for (x, y) in input.doubles.chunks_exact(16).zip(out.doubles[..WHOLE].chunks_exact_mut(16)) {
            let x = f64x16::from_slice(x);
            (x.sin() * x.abs().powf(1.5) + x.exp()).copy_to_slice(y);
        }
    } nears {
        for (x, y) in input.doubles.iter().zip(&mut out.doubles[..WHOLE]) {
            *y = x.sin() * x.abs().powf(1.5) + x.exp();
        }
    }

    fn outside_a_kernel(input, out) {
        for (x, y) in input.floats.chunks_exact(8).zip(out.floats[..WHOLE].chunks_exact_mut(8)) {
            sample_library::spiral((f32x8::from_slice(x) * 0.5 + 1.0).tanh()).copy_to_slice(y);
        }
    } nears {
        for (x, y) in input.floats.chunks_exact(8).zip(out.floats[..WHOLE].chunks_exact_mut(8)) {
            let v: [f32; 8] = core::array::from_fn(|k| (x[k] * 0.5 + 1.0).tanh());
            for k in 0..8 {
                y[k] = (v[k].sin() * v[k]).atan2(v[k].cos().mul_add(v[k], 2.0)) + v[7 - k].abs().sqrt();
            }
        }
    }
}
