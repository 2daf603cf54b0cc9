//! Masked control flow does in each lane what scalar code does.

use crate::support::{Random, emulated, on_each_target, outcome};
use std::cell::RefCell;
use std::sync::LazyLock;
use vdsl::prelude::*;

/// Defines a test that runs each body as a kernel on vectors, and as plain Rust on each lane. `r` is the result.
macro_rules! per_lane {
    (|$a:ident, $b:ident, $r:ident, $table:ident| $($name:ident $body:block)*) => {$(
        #[test]
        #[allow(unused, clippy::all, reason = "the bodies are written in many styles on purpose")]
        fn $name() {
            #[vkernel]
            fn kernel(mut $a: i32x8, mut $b: i32x8, $table: &[i32]) -> i32x8 {
                let mut $r = i32x8::splat(0);
                $body;
                $r
            }
            fn scalar(mut $a: i32, mut $b: i32, $table: Table) -> i32 {
                let mut $r = 0;
                $body;
                $r
            }
            compare(kernel, scalar);
        }
    )*};
}

/// A slice that an `i32` indexes.
struct Table;
const TABLE: [i32; 6] = [3, -1, 4, 0, 5, -9];

impl std::ops::Index<i32> for Table {
    type Output = i32;
    fn index(&self, index: i32) -> &i32 {
        &TABLE[index as usize]
    }
}

fn compare(kernel: fn(i32x8, i32x8, &[i32]) -> i32x8, scalar: fn(i32, i32, Table) -> i32) {
    let mut random = Random(3);
    for case in 0..if emulated() { 20 } else { 200 } {
        // Narrow ranges make branches that no lane takes.
        let (low, width) = ((random.bits() % 12) as i32 - 6, [2, 24][case % 2]);
        let [a, b] = [(); 2].map(|()| [(); 8].map(|()| low + (random.bits() % width) as i32));
        let want: [i32; 8] = std::array::from_fn(|k| scalar(a[k], b[k], Table));
        on_each_target(|target| {
            assert_eq!(kernel(a.into(), b.into(), &TABLE).to_array(), want, "{a:?}, {b:?} on {target}")
        });
    }
}

per_lane! {
    |a, b, r, table|
    chains {
        if a < 0 { r = b; a = -a } else if a < b || b == 3 { r -= a } else if !(b >= 2) { r = a * b } else { r += 7 }
        if a > 2 { if b != 0 { r += a / b; r %= b } else { r <<= 1 } }
    }
    values {
        let (low, high) = if a < b { (a, b) } else { (b, a) };
        let late;
        if low > 0 { late = high } else { late = low + 1 }
        r = late + if high > 5 { low } else if high > 1 { 100 } else { -100 };
    }
    lazy_operators {
        if a >= 0 && a < 6 && table[a] != 0 && b / table[a] > 1 { r += 1 }
        if b == 0 || a % b == 0 { r += 2 }
        let flag = true;
        if flag && a > 0 || !flag { r += 4 }
    }
    while_with_jumps {
        while a > 0 {
            a -= 1;
            if a % 3 == 0 { continue; }
            if a < b { r += 1000; break; } else { r += a; }
            r += 100 / a;
        }
    }
    scalar_loops_that_lanes_leave {
        for k in 0..6 {
            if a < k { break; }
            r += table[a % 6] * k;
        }
        loop {
            b += 2;
            if b > 9 { break }
            r ^= b;
            if r > 5 { break; } else { continue; };
        }
    }
    labels {
        'outer: while a > 0 {
            a -= 2;
            for k in 1..4 {
                if b % 4 == k { b += 1; continue 'outer; }
                if k == 3 { break; }
                let mut c = b;
                while c > 0 {
                    c -= 3;
                    if c == 4 { break 'outer; }
                    if c == 2 { break; }
                    r += k;
                }
                r += 10;
            }
            r += 100;
        }
        'block: {
            if r > 150 { break 'block; }
            r = -r;
        }
    }
    scalars_before_a_continue {
        let mut k = 0;
        while k < 4 {
            k += 1;
            if a < k { continue; }
            r += k;
        }
    }
    jumps_in_operands {
        for k in 0..3 {
            r += table[if a >= 0 && a < 6 { a } else { continue }];
            r += 60 / if b != k { b - k } else { break };
            r += (if b > 1 { b } else { continue }).clamp(a, if b > a { b } else { continue });
        }
    }
    jumps_in_conditions {
        'outer: for k in 0..3 {
            if a > k && (if b > 2 { continue } else { b }) < 1 || { if a == -k { break } b == 4 } { r += 1 }
            while (if b == 9 { continue 'outer } else { b }) < 12 { b += 5; r += 10 }
            r += 100;
        }
    }
    scalar_loop_ends_with_its_lanes {
        'done: {
            loop {
                a += 1;
                if a > 9 { break 'done; }
                if true { continue; }
            }
        }
        r = a;
    }
    jumps_as_values {
        while b < 12 {
            b += 1;
            let step = if a == 0 { break } else { 60 / a };
            match 2 { 1 => continue, _ => r += step }
            a -= 1;
        }
    }
}

struct State {
    total: f32x4,
    divisor: i32x4,
    dividend: i32x4,
}

#[vkernel]
fn mixed(v: f32x4, bytes: u8x4, state: &mut State, empty: &[f32]) {
    if v > 0.0 && bytes < 3 {
        state.total += state.total.max(v);
        state.dividend = state.dividend / state.divisor;
    }
    assert_eq!((state.total.to_array(), state.dividend.to_array()), ([3.0, 1.0, 1.0, 1.0], [4, 8, 8, 8]));

    if state.total.simd_gt(v) {
        state.total = -v;
    }
    assert_eq!(state.total.to_array(), [-2.0, 1.0, 1.0, 4.0]);

    // With no lane active, the scalar parts of a branch do not run either.
    if v > 100.0 {
        state.total = f32x4::splat(empty[0]) + f32x4::from_slice(&empty[9..]);
    }

    // A mask as long as the vector guards the vector's lanes, and one as long as the swizzle guards the swizzle's.
    let mut w = v;
    if v > 0.0 {
        w.yx = f32x2::from_array([10.0, 20.0]);
    }
    if v.zw > 0.0 {
        w.wz += 100.0;
    }
    assert_eq!(w.to_array(), [20.0, -1.0, 5.0, 96.0]);

    let (mut seen, mut rows) = (mask32x4::splat(false), [v; 2]);
    if v > 0.0 {
        seen |= v > 3.0;
        rows = [v.wzyx, rows[0] * 2.0];
    }
    assert_eq!(
        (seen.to_bitmask(), rows.map(f32x4::to_array)),
        (0b100, [[-4.0, -1.0, -1.0, -4.0], [4.0, -1.0, 10.0, -4.0]])
    );
}

#[test]
fn masks_of_any_width_reach_fields_swizzles_and_arrays() {
    on_each_target(|_| {
        let mut state = State { total: Simd::splat(1.0), divisor: [2, 0, 0, 0].into(), dividend: Simd::splat(8) };
        mixed([2.0, -1.0, 5.0, -4.0].into(), [0, 1, 7, 2].into(), &mut state, &[]);
    });
}

#[vkernel]
fn widths(values: i64x4, keys: u8x4, flag: bool) -> [[i64; 4]; 4] {
    let inferred = Mask::from_bitmask(0b0110);
    let small = keys < 2;
    [
        values.compress(inferred).to_array(),
        values.compress(!small & (values > 2)).to_array(),
        values.expand(Mask::first(3) && 6 / keys > 2).to_array(),
        values.compress(flag && small || values == 3).to_array(),
    ]
}

#[test]
fn a_mask_is_converted_to_the_width_that_its_use_needs() {
    let want = [[1, 2, 0, 0], [3, 0, 0, 0], [0, 1, 0, 0], [0, 3, 0, 0]];
    on_each_target(|_| assert_eq!(widths(Simd::iota(), [1, 2, 3, 9].into(), true), want));
}

#[vkernel]
fn chained(state: &mut State, chosen: mask32x4) -> [[i32; 4]; 3] {
    let (mut half, mut reversed, mut whole) = (i32x4::iota(), i32x4::iota(), i32x4::iota());
    if chosen {
        half.hi.yx = i32x2::from_array([10, 20]);
        reversed.wzyx.xy += 10;
        whole.wzyx.yxwz *= -1;
        state.divisor.hi.yx = i32x2::from_array([10, 20]);
        state.dividend.wzy.xy += 10;
    }
    [half.to_array(), reversed.to_array(), whole.to_array()]
}

#[test]
fn chained_swizzles_count_as_one() {
    on_each_target(|_| {
        let mut state = State { total: Simd::default(), divisor: Simd::iota(), dividend: Simd::iota() };
        let want = [[0, 1, 20, 3], [0, 1, 12, 3], [0, 1, 2, 3]];
        assert_eq!(chained(&mut state, Mask::from_bitmask(0b0100)), want);
        assert_eq!([state.divisor.to_array(), state.dividend.to_array()], want[..2]);
        // `.wzyx.yxwz` is `.zwxy`, which is as long as the mask.
        assert_eq!(chained(&mut state, Mask::from_bitmask(0b0001))[2], [0, 1, -2, 3]);
    });
}

#[vkernel]
fn before_the_first_jump(mut v: i32x4) -> i32x8 {
    let mut wide = i32x8::splat(0);
    loop {
        wide.hi += 1;
        wide.lo.yx += 10;
        v += 1;
        if v > 2 {
            break;
        }
    }
    while {
        wide.hi += 100;
        v < 4
    } {
        v += 1;
    }
    wide
}

#[test]
fn a_swizzle_does_not_give_a_loop_its_length() {
    on_each_target(|_| assert_eq!(before_the_first_jump(Simd::iota()).to_array(), [30, 20, 0, 0, 203, 202, 201, 101]));
}

#[allow(clippy::boxed_local, reason = "the box hides the vector from the macro")]
#[vkernel]
fn euclid_in_a_condition(mut v: i32x4, pair: Box<(i32x4, i32)>) -> i32x4 {
    if v != 0 && v + 6 > pair.0.rem_euclid(v) + pair.1.rem_euclid(5) {
        v = pair.0.div_euclid(v);
    }
    v
}

#[test]
fn an_unseen_receiver_divides_under_the_mask_or_is_a_scalar() {
    let pair = (i32x4::splat(-7), 6);
    on_each_target(|_| assert_eq!(euclid_in_a_condition(Simd::iota(), pair.into()).to_array(), [0, -7, -4, -3]));
}

/// Panics at any use.
#[derive(Clone, Copy)]
struct Trap;

impl std::ops::Mul<Trap> for i32x4 {
    type Output = Self;
    fn mul(self, _: Trap) -> Self {
        panic!("multiplied")
    }
}

impl PartialEq for Trap {
    fn eq(&self, _: &Self) -> bool {
        panic!("compared")
    }
}

static NUMBER: LazyLock<i32> = LazyLock::new(|| panic!("forced"));
static PAIR: LazyLock<(i32, i32)> = LazyLock::new(|| panic!("forced"));
static LIST: LazyLock<Vec<u8>> = LazyLock::new(|| panic!("forced"));

#[vkernel]
#[allow(clippy::eq_op, clippy::needless_range_loop, reason = "the operations must not run")]
fn idle(mut v: i32x4, none: mask32x4, empty: &[i32]) -> i32x4 {
    if none {
        v += *NUMBER;
    }
    if none {
        v += PAIR.0;
    }
    if none {
        v += LIST.len() as i32;
    }
    if none {
        v = v * Trap;
    }
    if none && Trap == Trap || none && none.test(9) || none && v * Trap > 0 {
        v += 1;
    }
    for k in 0..2 {
        v = (if none { v } else { continue }) + empty[k];
    }
    v
}

#[test]
fn nothing_runs_with_no_lane_active() {
    on_each_target(|_| assert_eq!(idle(Simd::iota(), Mask::splat(false), &[]), Simd::iota()));
}

fn noted<T>(log: &RefCell<String>, mark: char, value: T) -> T {
    log.borrow_mut().push(mark);
    value
}

#[vkernel]
fn ordered(log: &RefCell<String>, tables: &mut [[i32; 4]], k: i32x4) {
    let v = tables[noted(log, 'a', 0)][k + noted(log, 'b', 0)];
    tables[noted(log, 'd', 0)][k + noted(log, 'e', 0)] = noted(log, 'c', v);
    tables[noted(log, 'f', 0)][tables[noted(log, 'g', 0)][k]] += 1;
    let _ = tables[1][k + noted(log, 'z', 0)];
}

#[test]
fn a_table_is_evaluated_before_its_index() {
    on_each_target(|_| {
        let (log, mut tables) = (RefCell::default(), [[0; 4]]);
        assert!(outcome(|| ordered(&log, &mut tables, Simd::iota())).contains("the len is 1 but the index is 1"));
        assert_eq!((log.take(), tables), ("abcdefg".into(), [[4, 0, 0, 0]]));
    });
}
