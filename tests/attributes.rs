//! Attributes in and on a kernel mean what they mean in plain Rust.

#![deny(warnings)]

#[macro_use]
mod support;

use support::{filled, on_each_target};
use vdsl::prelude::*;

pub struct Pair {
    first: u32,
    #[cfg(not(test))]
    second: u32,
}

twins! {
    fn loops(xs: &mut [u32]) {
        #[cfg(not(test))]
        for x in lanes(xs.iter_mut()) {
            *x += 100;
        }
        for x in lanes(xs.iter_mut()) {
            #![cfg(false)]
            *x += 1000;
        }
        #[cfg(test)]
        #[cfg_attr(test, cfg(true))]
        for x in lanes(xs.iter_mut()) {
            #[cfg_attr(test, allow(unused), cfg(false))]
            let by = missing();
            #[cfg_attr(not(test), cfg(false))]
            let by = 2;
            *x += match *x {
                #[cfg(not(test))]
                0 => missing(),
                #[cfg(test)]
                0 => halved(#[cfg(not(test))] 9, 2 * by),
                _ => 7,
            };
        }
    }
    @elemental fn halved(#[cfg(not(test))] absent: Missing, x: u32) -> u32 {
        #[cfg(test)]
        {
            x / 2
        }
        #[cfg(not(test))]
        missing(absent)
    }
    fn lists(x: u32) -> impl std::fmt::Debug {
        let Pair { first, #[cfg(not(test))] second } = Pair { #[cfg(test)] first: x, #[cfg(not(test))] second: missing() };
        let add = |a: u32, #[cfg(not(test))] b: Missing| a.max(#[cfg(not(test))] b, 3);
        ([first, #[cfg(not(test))] second], (add(x), #[cfg(not(test))] 2), #[cfg(test)] 5)
    }
    fn removed_code_asks_nothing() -> u32 {
        #[cfg(not(test))]
        {
            #[cfg(feature = "unheard of")]
            missing();
        }
        #[cfg(test)]
        {
            #[cfg(not(test))]
            return 1;
            2
        }
    }
    fn scalar_or_vector(a: f32) -> f32 {
        #[cfg(test)]
        let x = a;
        #[cfg(not(test))]
        let x = f32x4::splat(a);
        if x > 1.0 { x * 2.0 } else { x }
    }
}

#[test]
fn cfg_removes_code_before_it_is_lowered() {
    same!(k => filled(99, k::loops));
    same!(k => (format!("{:?}", k::lists(1)), k::removed_code_asks_nothing(), k::scalar_or_vector(3.0)));
}

mod reexport {
    pub use vdsl as simd;
}

macro_rules! tokens {
    (#[cfg($name:ident)]) => {
        stringify!($name)
    };
}

macro_rules! conditional_kernel {
    (#[$attribute:meta], $predicate:meta, $sum:expr) => {
        #[inline]
        #[vkernel(crate = $crate::reexport::simd, targets(avx2, neon))]
        #[must_use]
        fn from_fragments() -> (u32, &'static str) {
            #[$attribute]
            missing();
            #[cfg($predicate)]
            let twice = $sum * 2;
            (twice, tokens!(#[cfg(word)]))
        }
    };
}

conditional_kernel!(#[cfg(not(test))], test, 1 + 2);

#[test]
fn cfg_keeps_options_fragments_and_the_input_of_macros() {
    on_each_target(|_| assert_eq!(from_fragments(), (6, "word")));
}

#[vkernel]
#[rustfmt::skip] // It would drop the inner attribute of the `for`.
fn masked(mut v: i32x4) -> i32x4 {
    #[expect(unused_variables)]
    while v < 8 {
        let spare = 1;
        #[cfg(not(test))]
        break;
        #[expect(non_snake_case)]
        if v > 1 {
            let BY = 4;
            v += BY;
            continue;
        }
        v += 3;
    }
    #[expect(unused_mut)]
    'done: {
        #![expect(unused_variables)]
        let mut spare = v;
        if v > 9 {
            break 'done;
        }
        v = -v;
    }
    for _ in 0..1 {
        #![expect(unused_parens)]
        let limit = (0);
        if v > limit {
            break;
        }
    }
    'outer: for _ in 0..1 {
        if v > 99 {
            for _ in 0..2 {
                #[expect(unused_variables)]
                if v > 100 {
                    let spare = v;
                    continue 'outer;
                }
            }
        }
    }
    match 0 {
        1 => v,
        #[expect(unused_variables)]
        spare => {
            #[expect(unused_unsafe)]
            v.min(unsafe { 10 })
        }
    }
}

#[test]
fn lint_levels_reach_masked_code() {
    on_each_target(|_| assert_eq!(masked(i32x4::iota()).to_array(), [10, -8, 10, 10]));
}

#[vkernel]
fn linted(
    #[allow(non_snake_case)] A: u8,
    #[expect(non_snake_case)] B: u8,
    #[expect(unused_variables)] (c, d): (u8, u8),
    #[expect(unused_mut)] mut e: u8,
    #[cfg_attr(test, expect(unused_variables))] f: u8,
    #[expect(clippy::ptr_arg)] g: &Vec<u8>,
    mut h: u8,
) -> u8 {
    h += A + B + c + e + g[0];
    h
}

// `vkernel` stands for any attribute macro here: the first one sees that another follows it.
#[vkernel]
#[expect(clippy::toplevel_ref_arg)]
#[vkernel]
fn watched(
    #[expect(unused_variables)] (a, spare): (u8, u8),
    _: String,
    [mut b, ..]: [u8; 2],
    ref c @ Pair { first }: Pair,
    (Ok(d) | Err(d)): Result<u8, u8>,
) -> u32 {
    b += a + d;
    u32::from(b) + c.first + first
}

#[test]
fn parameters_keep_their_lint_levels() {
    on_each_target(|_| {
        assert_eq!(linted(1, 2, (3, 0), 4, 0, &vec![5], 6), 21);
        assert_eq!(watched((1, 0), String::new(), [2, 0], Pair { first: 10 }, Err(3)), 26);
    });
}
