//! One test for each kind of fault that has been found.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod edges;
mod limits;
mod packed;
mod private;
mod scopes;
mod speculation;
mod wholes;

use support::{data, filled, lengths};
use vdsl::lanes;

const CHANNELS: usize = 3;

type Pair = [u8; 2];

fn raise(limit: &mut u8, to: u8) -> Result<(), ()> {
    *limit = to;
    Ok(())
}

#[derive(Default)]
pub struct Meter {
    total: u32,
    marks: Vec<u8>,
}

impl Meter {
    #[expect(clippy::assign_op_pattern, reason = "this spelling reads the field first")]
    #[vdsl::vkernel]
    fn measure(&mut self, xs: &[u8]) {
        for i in lanes(0..xs.len()) {
            self.total = self.total + {
                self.marks[i] += 1;
                xs[i] as u32
            };
        }
    }
}

twins! {
    fn count_rare(xs: &[u8]) -> Result<u8, ()> {
        let mut calls = 0;
        for &x in lanes(xs) {
            if x != 0 {
                let next = calls + 1;
                raise(&mut calls, next)?;
            }
        }
        Ok(calls)
    }

    fn limits_so_far(xs: &[u8], out: &mut [u8]) -> Result<u8, ()> {
        let mut limit = 0;
        for i in lanes(0..xs.len()) {
            if xs[i] > limit {
                raise(&mut limit, xs[i])?;
            }
            out[i] = limit;
        }
        Ok(limit)
    }

    fn scale_column(matrix: &mut [i32], width: usize, rows: usize, factors: &[i32]) {
        for row in lanes(0..rows) {
            for &factor in factors {
                matrix[row * width + 1] *= factor;
            }
        }
    }

    fn over_a_reference(xs: &[i32], taps: &[i32], fixed: &[i32; 2], out: &mut [i32]) {
        for i in lanes(0..xs.len()) {
            for &tap in taps {
                out[i] += xs[i] * tap;
            }
            for tap in fixed {
                out[i] ^= *tap;
            }
        }
    }

    fn unrolled_sums(xs: &[u8], base: usize, bins: &mut [u32], moments: &mut [f32]) {
        for &x in lanes(xs) {
            for k in 0..4 {
                bins[(base + k) % 3] += x as u32 >> k;
                moments[base + k] += (x >> k) as f32;
            }
        }
    }

    fn odd_channels(xs: &[u8], out: &mut [u8]) -> usize {
        let mut finished = 0;
        for i in lanes(0..xs.len() / CHANNELS) {
            for c in 0..CHANNELS {
                if xs[CHANNELS * i + c] % 2 == 0 {
                    continue;
                }
                out[CHANNELS * i + c] = 1;
            }
            finished += 1;
        }
        finished
    }

    fn shared_quotient(xs: &[u8], k: usize, out: &mut [u64]) {
        out.fill(u64::MAX);
        for &x in lanes(xs) {
            out[k] /= 1 + (x > 200) as u64;
        }
    }

    @elemental fn pair(x: u8) -> [u8; 2] {
        [x, x / 3]
    }

    fn array_from_a_branch(xs: &[u8], table: &[Pair], out: &mut [[u8; 2]]) {
        for i in lanes(0..xs.len()) {
            out[i] = match xs[i] % 4 {
                0 => pair(xs[i]),
                1 => table[xs[i] as usize / 4 % 2],
                2 => (table[xs[i] as usize % 2][0] as u16 * 300).to_be_bytes(),
                _ => [1, 2],
            };
        }
    }

    fn guarded_minimum(xs: &[u8], out: &mut [u8]) {
        for i in lanes(0..xs.len()) {
            let (mut least, k) = ([9, 99, 199], xs[i] as usize % 4);
            if k < 3 && xs[i] < least[k] {
                least[k] = xs[i];
            }
            out[i] = least[0] ^ least[1] ^ least[2];
        }
    }
}

#[test]
fn the_item_of_an_inner_loop_over_a_reference_can_be_dereferenced() {
    for n in lengths() {
        let xs = data(n, 1, |bits| bits as i32);
        same!(k => filled(n, |out| k::over_a_reference(&xs, &[3, -5, 7], &[9, 1], out)));
    }
}

#[test]
fn what_looks_like_an_arg_min_checks_its_index_under_its_guard() {
    for n in lengths() {
        let xs = data(n, 2, |bits| bits as u8);
        same!(k => filled(n, |out| k::guarded_minimum(&xs, out)));
    }
}

#[test]
fn an_unrolled_loop_adds_to_elements_at_computed_indices() {
    for n in lengths() {
        let xs = data(n, 3, |bits| bits as u8);
        same!(k => {
            let (mut bins, mut moments) = ([0; 3], [0.0; 6]);
            k::unrolled_sums(&xs, n % 4, &mut bins, &mut moments);
            (bins, moments)
        });
    }
}

#[test]
fn continue_in_a_loop_up_to_a_named_constant_goes_on_with_its_next_trip() {
    for n in lengths() {
        let xs = data(n, 4, |bits| bits as u8);
        same!(k => filled(n, |out| assert_eq!(k::odd_channels(&xs, out), n / CHANNELS)));
    }
}

mod elemental {
    #[vdsl::vkernel(elemental)]
    pub fn scale(x: i32) -> i32 {
        2 * x
    }
}

mod hiding {
    #[allow(unused_imports, reason = "only the function's type is used")]
    use super::elemental::*;

    fn scale(x: i32) -> i32 {
        3 * x
    }

    #[vdsl::vkernel]
    pub fn scale_all(xs: &mut [i32]) {
        for x in vdsl::lanes(xs) {
            *x = scale(*x);
        }
    }
}

#[test]
fn a_plain_function_that_hides_an_elemental_one_is_the_one_called() {
    support::on_each_target(|_| {
        // One element, because this build fails a loop that leaves more to its scalar form.
        let mut xs = [5];
        hiding::scale_all(&mut xs);
        assert_eq!((xs, elemental::scale(5)), ([15], 10));
    });
}

#[vdsl::vkernel]
fn at_least<T: vdsl::Int>(keys: &[u8], values: &[T], kept: &mut Vec<T>) -> T {
    let (mut least, mut found) = (u8::MAX, T::ZERO);
    for i in lanes(0..keys.len()) {
        if keys[i] < least {
            (least, found) = (keys[i], values[i]);
        }
        kept.push(values[i]);
    }
    found
}

#[test]
fn a_generic_loop_keeps_and_pushes_its_elements() {
    support::on_each_target(|_| {
        let mut kept = Vec::new();
        assert_eq!((at_least(&[3, 1, 2], &[7i16, 8, 9], &mut kept), kept), (8, vec![7, 8, 9]));
    });
}

#[test]
fn any_operator_updates_an_element_that_all_lanes_share() {
    for n in lengths() {
        let xs = data(n, 5, |bits| bits as u8);
        same!(k => filled(3, |out| k::shared_quotient(&xs, n % 3, out)));
    }
}

#[test]
fn an_array_that_a_branch_gives_is_read_in_that_branch() {
    for n in lengths() {
        let xs = data(n, 6, |bits| bits as u8);
        same!(k => filled(n, |out| k::array_from_a_branch(&xs, &[[3, 4], [5, 6]], out)));
    }
}

macro_rules! double_channel {
    ($xs:ident, $i:ident, $element:expr) => {
        #[vdsl::vkernel]
        fn double_channel($xs: &mut [u8]) {
            for $i in lanes(0..$xs.len() / CHANNELS) {
                $xs[CHANNELS * $i] += $element;
            }
        }
    };
}
double_channel!(xs, i, xs[CHANNELS * i]);

#[test]
fn a_constant_is_the_same_in_a_macro_and_in_its_argument() {
    support::on_each_target(|_| {
        let mut xs = [1; 6];
        double_channel(&mut xs);
        assert_eq!(xs, [2, 1, 1, 2, 1, 1]);
    });
}

#[test]
fn a_tail_does_not_repeat_what_came_before_a_resumed_loop() {
    for (n, rare) in lengths().flat_map(|n| [20, 30, 60, 125].map(|rare| (n, rare))) {
        let xs: Vec<u8> = (0..n).map(|i| (i == rare) as u8).collect();
        same!(k => { let mut out = vec![9; n]; (k::limits_so_far(&xs, &mut out), out) });
        same!(k => k::count_rare(&xs));
    }
}

#[test]
fn a_reduction_may_assign_another_field_of_self() {
    support::on_each_target(|_| {
        let mut meter = Meter { marks: vec![1; 99], ..Meter::default() };
        meter.measure(&[3; 99]);
        assert_eq!((meter.total, meter.marks), (297, vec![2; 99]));
    });
}

#[test]
fn an_inner_loop_may_use_any_operator_on_a_column() {
    for (n, width) in lengths().flat_map(|n| [(n, 0), (n, 3)]) {
        same!(k => { let mut matrix = data(3 * n, 1, |bits| bits as i32); k::scale_column(&mut matrix, width, n, &[3, -7]); matrix });
    }
}

#[vdsl::vkernel(elemental)]
fn ignoring<T: vdsl::Int>(x: T) -> u8 {
    let _unused = x > T::ONE;
    8
}

#[test]
fn a_generic_comparison_may_be_unused() {
    assert_eq!(ignoring(3), 8);
}
