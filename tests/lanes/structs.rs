//! Unmarked structs whose fields all change, and fields that are named more than once.

use crate::support::{data, filled, lengths, outcome};
use crate::{floats, ints};
use vdsl::lanes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Two<T> {
    a: T,
    b: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Three<T> {
    a: T,
    b: T,
    c: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Four<T> {
    a: T,
    b: T,
    c: T,
    d: T,
}

twins! {
    fn mix_twos(narrow: &mut [Two<f32>], wide: &mut [Two<i64>]) {
        for (p, q) in lanes(narrow.iter_mut().zip(wide)) {
            (p.a, p.b) = (p.a + p.b, p.a - p.b);
            (q.a, q.b) = (q.b, q.a * 3);
        }
    }
    fn mix_threes(narrow: &mut [Three<i32>], wide: &mut [Three<f64>]) {
        for (p, q) in lanes(narrow.iter_mut().zip(wide)) {
            (p.a, p.b, p.c) = (p.b, p.c + 1, p.a ^ p.b);
            (q.a, q.b, q.c) = (q.c, q.a * q.b, -q.b);
        }
    }
    fn mix_fours(narrow: &mut [Four<i32>], wide: &mut [Four<i64>]) {
        for (p, q) in lanes(narrow.iter_mut().zip(wide)) {
            (p.a, p.b, p.c, p.d) = (p.d, p.a + p.b, p.b * 5, p.c >> 1);
            (q.a, q.b, q.c, q.d) = (q.b - q.c, q.d, q.a, q.a & q.d);
        }
    }
    fn read_around_stores(points: &mut [Three<i32>], out: &mut [i32]) {
        for i in lanes(0..points.len()) {
            let before = points[i].a;
            if points[i].b > 0 {
                points[i].a += points[i].c;
            }
            points[i].b = points[i].a;
            out[i] = 7 * before + 3 * points[i].a + points[i].b * points[i].c;
        }
    }
    fn gather_twice(table: &[Two<i32>], keys: &[u8], out: &mut [i32]) {
        for i in lanes(0..keys.len()) {
            let k = keys[i] as usize;
            let first = if k % 2 == 0 { table[k].a } else { 0 };
            out[i] = first + if k % 3 == 0 { table[k].a * table[k].a } else { table[k / 2].a - table[k / 2].b };
        }
    }
}

fn grouped<T: Copy, R, const K: usize>(numbers: Vec<T>, group: impl Fn([T; K]) -> R) -> Vec<R> {
    numbers.as_chunks().0.iter().copied().map(group).collect()
}

#[test]
fn every_field_changes() {
    let two = |n| {
        (
            grouped(floats(2 * n, 1), |[a, b]| Two { a, b }),
            data(n, 2, |bits| Two { a: bits as i64, b: !bits as i64 / 7 }),
        )
    };
    let three = |n| {
        let wide = floats(3 * n, 2).into_iter().map(f64::from).collect();
        (grouped(ints(3 * n, 1), |[a, b, c]| Three { a, b, c }), grouped(wide, |[a, b, c]| Three { a, b, c }))
    };
    let four = |n| {
        let wide = data(4 * n, 2, |bits| bits as i64);
        (grouped(ints(4 * n, 1), |[a, b, c, d]| Four { a, b, c, d }), grouped(wide, |[a, b, c, d]| Four { a, b, c, d }))
    };
    macro_rules! check {
        ($n:ident: $($kernel:ident $inputs:ident),*) => {$(
            same!(k => {
                let (mut narrow, mut wide) = $inputs($n);
                k::$kernel(&mut narrow, &mut wide);
                (narrow, wide)
            });
        )*};
    }
    for n in lengths() {
        check!(n: mix_twos two, mix_threes three, mix_fours four);
    }
}

#[test]
fn a_field_that_is_read_again_shows_the_stores_in_between() {
    for n in lengths() {
        same!(k => {
            let mut points = grouped(ints(3 * n, 1), |[a, b, c]| Three { a, b, c });
            (filled(n, |out| k::read_around_stores(&mut points, out)), points)
        });
    }
}

#[test]
fn a_field_that_is_gathered_in_other_lanes_is_checked_in_those() {
    for n in lengths() {
        for len in [60, 63, 64] {
            let (table, keys) = (grouped(ints(2 * len, 1), |[a, b]| Two { a, b }), data(n, 2, |bits| bits as u8 % 64));
            same!(k => {
                let mut out = vec![0; n];
                (outcome(|| k::gather_twice(&table, &keys, &mut out)), out)
            });
        }
    }
}
