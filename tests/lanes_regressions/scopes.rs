//! Valid Rust stays valid, and keeps its meaning, whatever else is in scope.

use crate::support::{filled, on_each_target};

mod blanket_trait {
    /// Its methods have the names of the runtime's.
    macro_rules! methods {
        ($($name:ident)*) => {
            #[allow(dead_code, clippy::wrong_self_convention, reason = "being in scope is enough")]
            trait Anything: Sized {
                $(fn $name(self) {})*
            }
        };
    }
    methods!(adopt and apply cast finish flush get is is_scalar load name open prepare resumes run select splat store zero);

    impl<T> Anything for T {}

    #[vdsl::vkernel(elemental)]
    fn double(x: i32) -> i32 {
        2 * x
    }

    #[vdsl::vkernel]
    pub fn clip(xs: &[i32], limit: u8, out: &mut [i32]) -> i32 {
        let mut sum = 0;
        for i in vdsl::lanes(0..xs.len()) {
            if xs[i] > 0 && xs[i] < limit as i32 {
                out[i] = double(xs[i]);
                sum += xs[i];
            }
        }
        sum
    }
}

#[test]
fn a_blanket_trait_may_have_any_methods() {
    on_each_target(|_| assert_eq!(filled(40, |out| assert_eq!(blanket_trait::clip(&[2; 40], 9, out), 80)), [4; 40]));
}

#[no_implicit_prelude]
mod no_prelude {
    #[::vdsl::vkernel(elemental)]
    fn next(x: i32, steps: &[i32]) -> i32 {
        x + steps[0]
    }

    #[::vdsl::vkernel]
    pub fn advance(xs: &mut [i32], steps: &[i32]) -> (i32, usize) {
        let (mut highest, mut at) = (0, 0);
        for i in ::vdsl::lanes(0..xs.len()) {
            ::core::assert_ne!(xs[i], -1);
            xs[i] = next(i as i32 % 30, steps);
            if xs[i] > highest {
                (highest, at) = (xs[i], i);
            }
        }
        (highest, at)
    }
}

#[test]
fn a_kernel_needs_no_prelude() {
    on_each_target(|_| assert_eq!(no_prelude::advance(&mut [0; 40], &[2]), (31, 29)));
}

mod old {
    #[vdsl::vkernel(elemental)]
    pub fn gain(x: i32) -> i32 {
        x + 2
    }

    pub const BIAS: i32 = 10;
}

mod glob_import {
    use super::old::*;

    #[vdsl::vkernel(elemental)]
    fn gain(x: i32) -> i32 {
        x + 3
    }

    /// Older compilers call the bare name ambiguous.
    #[rustversion::before(1.95)]
    #[vdsl::vkernel]
    pub fn amplify(xs: &mut [i32]) {
        for x in vdsl::lanes(xs) {
            *x = self::gain(*x) + BIAS;
        }
    }

    #[rustversion::since(1.95)]
    #[vdsl::vkernel]
    pub fn amplify(xs: &mut [i32]) {
        for x in vdsl::lanes(xs) {
            *x = gain(*x) + BIAS;
        }
    }
}

#[test]
fn an_elemental_function_hides_one_from_a_glob_import() {
    on_each_target(|_| assert_eq!((filled(40, glob_import::amplify), old::gain(0)), (vec![13; 40], 2)));
}

#[allow(non_snake_case, unused_variables, reason = "that is what is tested")]
mod capitals {
    use vdsl::lanes;

    twins! {
        fn classify(N: usize, STRIDE: usize, xs: &[usize], out: &mut [usize]) {
            for I in lanes(0..out.len()) {
                let X = xs[STRIDE * I];
                out[I] = match X {
                    N if N > 30 => N + 1,
                    _ => N,
                };
            }
        }
    }

    #[test]
    fn a_name_in_capitals_may_be_a_variable() {
        same!(k => super::filled(40, |out| k::classify(9, 2, &(0..80).collect::<Vec<_>>(), out)));
    }
}

mod lint_levels {
    #![forbid(non_camel_case_types, unused_variables)]
    #![deny(warnings)]

    #[vdsl::vkernel(elemental)]
    #[allow(non_snake_case, overflowing_literals, reason = "that is what is tested")]
    pub fn flip(X: i32) -> i32 {
        X ^ 0x8000_0001
    }

    #[deprecated]
    const OLD: i32 = 3;

    #[vdsl::vkernel]
    pub fn flip_all(xs: &mut [i32], by: &[i32]) {
        for x in vdsl::lanes(xs) {
            #[allow(deprecated, overflowing_literals, reason = "that is what is tested")]
            let bits = OLD & 0xFFFF_FFFE_i32;
            *x = flip(by[0]) + bits;
        }
    }
}

#[test]
fn lint_levels_reach_the_copies_of_a_body() {
    on_each_target(|_| assert_eq!(filled(40, |xs| lint_levels::flip_all(xs, &[1])), [i32::MIN + 2; 40]));
}
