//! The edges of ranges, literals and the order of operands.

#![allow(unused_labels, reason = "a label changes how a block is typed")]

use crate::support::{filled, on_each_target};
use vdsl::{lanes, vkernel};

const WIDTH: usize = 4;

twins! {
    fn cycle_table(table: &[u32], out: &mut [u32]) {
        for (o, k) in lanes(out.iter_mut().zip(0u8..)) {
            *o = table[k as usize];
        }
    }

    fn highest_superset(low: u64, high: u64, xs: &mut [u64]) {
        for x in lanes(xs) {
            for k in (low..=high).rev() {
                if k & *x == *x {
                    *x = k;
                    break;
                }
            }
        }
    }

    fn marks_from(step: usize, xs: &mut [u8]) {
        for x in lanes(xs) {
            for k in (0..=u64::MAX).step_by(step) {
                *x += (k >= *x as u64) as u8;
            }
        }
    }

    fn narrow_strides(xs: &mut [i8]) {
        for x in lanes(xs) {
            for k in (i8::MIN..=i8::MAX).rev().step_by(90) {
                *x = 3 * *x + k;
            }
            for k in (*x..=i8::MAX).step_by(127) {
                *x ^= k;
            }
        }
    }

    fn weigh_chunks(xs: &[u32]) -> u32 {
        let mut sum = 0;
        for chunk in lanes(xs.chunks_exact(WIDTH)) {
            const WIDTH: usize = 2;
            sum += chunk[3] * WIDTH as u32;
        }
        sum
    }

    fn literals(xs: &mut [[f32; 5]]) {
        for x in lanes(xs) {
            x[0] = { 16777217.000000001 } as f32;
            x[1] = -{ 16777217.000000001 } as f32;
            x[2] = 'label: { 16777217.000000001 } as f32;
            x[3] = const { 16777217.000000001 } as f32;
            x[4] = -{ 3000000000 } as i64 as f32;
        }
    }
}

#[test]
fn an_open_range_wraps_as_an_index() {
    let table: Vec<u32> = (0..1000).collect();
    same!(k => filled(600, |out| k::cycle_table(&table, out)));
}

#[test]
fn an_inner_range_may_cover_its_whole_type() {
    same!(k => filled(70, |xs| k::highest_superset(0, u64::MAX, xs)));
    // A `usize` cannot count these, so the scalar form runs them, and this build allows it only a few.
    same!(k => filled(16, |xs| k::marks_from(usize::MAX / 3, xs)));
    same!(k => { let mut xs: Vec<i8> = (i8::MIN..=i8::MAX).collect(); k::narrow_strides(&mut xs); xs });
}

#[test]
fn a_constant_in_the_body_does_not_reach_the_header() {
    same!(k => k::weigh_chunks(&(0..400).collect::<Vec<_>>()));
}

/// By way of `f64`, the literal would be rounded twice.
#[test]
fn a_cast_gives_a_literal_in_a_block_its_type() {
    same!(k => filled(70, k::literals));
}

#[vkernel]
fn extremes(keys: &[u8], xs: &[f32], [highs, lows]: [&mut [f32]; 2]) -> [f32; 2] {
    let (mut old_first, mut new_first) = (0.0f32, 0.0f32);
    for i in lanes(0..keys.len()) {
        if xs[i] < 9.0 {
            highs[keys[i] as usize] = xs[i].max(highs[keys[i] as usize]);
            lows[keys[i] as usize] = lows[keys[i] as usize].min(xs[i]);
        }
        old_first = old_first.min(xs[i]);
        new_first = xs[i].min(new_first);
    }
    [old_first, new_first]
}

#[test]
fn min_and_max_give_their_second_operand_on_a_tie() {
    let keys: Vec<u8> = (0..200).collect();
    on_each_target(|target| {
        let (mut highs, mut lows) = ([0.0; 200], [0.0; 200]);
        let reduced = extremes(&keys, &[-0.0; 200], [&mut highs, &mut lows]);
        let want = ([0.0f32; 200], [-0.0f32; 200], [-0.0f32, 0.0]);
        assert_eq!(format!("{:?}", (highs, lows, reduced)), format!("{want:?}"), "on {target}");
    });
}

#[vkernel]
fn column<const STRIDE: usize>(xs: &[u32], out: &mut [u32]) {
    for i in lanes(0..out.len()) {
        out[i] = xs[STRIDE * i + 1];
    }
}

#[test]
fn a_named_stride_may_be_zero() {
    on_each_target(|_| assert_eq!(filled(16, |out| column::<0>(&[4, 5], out)), [5; 16]));
}

macro_rules! const_elemental {
    ($name:ident($x:ident) = twice $value:expr) => {
        #[vdsl::vkernel(elemental)]
        const fn $name($x: u32) -> u32 {
            $value * 2
        }
    };
}
const_elemental!(twice_next(x) = twice x + 1);

#[test]
fn a_fragment_in_a_const_function_stays_whole() {
    #[vdsl::vkernel]
    fn total(xs: &[u32]) -> u32 {
        vdsl::lanes(xs).map(|&x| twice_next(x)).sum()
    }
    assert_eq!((twice_next(4), total(&[4; 99])), (10, 990));
}
