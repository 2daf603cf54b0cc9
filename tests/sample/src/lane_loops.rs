//! Lane loops. Each source is compiled as a kernel and as plain Rust.

use crate::{Case, Data, LEN};
use vdsl::prelude::*;

macro_rules! cases {
    ($(#[exact = $exact:literal] fn $name:ident($input:ident, $out:ident) $body:block)*) => {
        pub const CASES: &[Case] = &[$({
            #[vkernel]
            fn $name($input: &Data, $out: &mut Data) $body
            fn plain($input: &Data, $out: &mut Data) $body
            Case { name: stringify!($name), kernel: $name, plain, exact: $exact }
        },)* WAVES];
    };
}

cases! {
    #[exact = true]
    fn distance(input, out) {
        let mut sum = 0;
        for (a, b) in lanes(input.bytes.iter().zip(&out.bytes)) {
            sum += a.abs_diff(*b) as u32;
        }
        out.ints[0] = sum as i32;
    }

    #[exact = true]
    fn byte_products(input, out) {
        let mut sum = 0;
        for (&a, &b) in lanes(input.bytes.iter().zip(&out.bytes)) {
            sum += a as i32 * b as i8 as i32;
        }
        out.ints[0] = sum;
    }

    #[exact = false]
    fn dot(input, out) {
        let mut sum = 0.0;
        for &x in lanes(&input.floats) {
            sum += x * x;
        }
        out.floats[0] = sum;
    }

    #[exact = true]
    fn keep_letters(input, out) {
        let (kept, mut n) = (&mut out.bytes[..], 0);
        for &byte in lanes(&input.bytes) {
            if byte >= b'A' {
                kept[n] = byte;
                n += 1;
            }
        }
    }

    #[exact = true]
    fn gray(input, out) {
        let (rgb, gray) = (&input.bytes[..], &mut out.bytes[..]);
        for i in lanes(0..LEN / 3) {
            gray[i] = ((77 * rgb[3 * i] as u32 + 150 * rgb[3 * i + 1] as u32 + 29 * rgb[3 * i + 2] as u32) >> 8) as u8;
        }
    }

    #[exact = true]
    fn convert(input, out) {
        for (y, &x) in lanes(out.floats.iter_mut().zip(&input.longs)) {
            *y = x as f32 + (x.count_ones() as f32).sqrt().round();
        }
    }

    #[exact = true]
    fn look_up(input, out) {
        let table = &input.ints[..];
        for (y, &byte) in lanes(out.ints.iter_mut().zip(&input.bytes)) {
            *y = table[byte as usize] / 7;
        }
    }

    #[exact = true]
    fn escape(input, out) {
        for (count, &c) in lanes(out.ints.iter_mut().zip(&input.floats)) {
            let (mut x, mut n) = (0.0f32, 0);
            while x.abs() < 2.0 && n < 20 {
                x = x * x + c;
                n += 1;
            }
            *count = n;
        }
    }

    #[exact = true]
    fn find(input, out) {
        let (doubles, mut found) = (&input.doubles[..], 0);
        for i in lanes(0..doubles.len()) {
            if doubles[i] > 2.146 {
                found = i;
                break;
            }
        }
        out.longs[0] = found as i64;
    }

    #[exact = false]
    fn angles(input, out) {
        for (y, &x) in lanes(out.floats.iter_mut().zip(&input.floats)) {
            *y = x.sin().atan2(x);
        }
    }
}

const WAVES: Case = Case {
    name: "waves",
    kernel: |input, out| sample_library::waves(&input.doubles, 1.5, &mut out.doubles),
    plain: |input, out| {
        for (y, x) in out.doubles.iter_mut().zip(&input.doubles) {
            *y = x.sin() * x.abs().powf(1.5) + x.exp();
        }
    },
    exact: false,
};
