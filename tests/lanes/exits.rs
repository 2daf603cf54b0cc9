//! Leaving the lane loop: the earliest iteration wins, and sees the outer variables as the plain loop has them.

use crate::support::{data, lengths};
use crate::{floats, ints};
use vdsl::lanes;

fn reject_odd(x: i32) -> Result<(), String> {
    if x % 2 == 0 { Ok(()) } else { Err(format!("{x} is odd")) }
}

twins! {
    fn copy_until_zero(xs: &[i32], out: &mut [i32]) -> (usize, i32) {
        let (mut stop, mut sum) = (xs.len(), 0);
        for i in lanes(0..xs.len()) {
            out[i] = xs[i];
            if xs[i] == 0 {
                stop = i;
                sum *= 2;
                break;
            }
            sum += 1000 / xs[i];
        }
        (stop, sum)
    }

    fn search_rows(rows: &[Vec<f32>]) -> (Vec<String>, f32) {
        let (mut log, mut total) = (Vec::new(), 0.0);
        'rows: for (y, row) in rows.iter().enumerate() {
            for (x, &value) in lanes(row.iter().enumerate()) {
                if value > 24.5 {
                    log.push(format!("skipped {x},{y} at {total}"));
                    continue 'rows;
                } else if value == -25.0 {
                    log.push(format!("stopped {x},{y} at {total}"));
                    break 'rows;
                }
                total += value;
            }
        }
        (log, total)
    }

    fn validate(xs: &[i32]) -> Result<(i64, f64), String> {
        let (mut sum, mut halves) = (0i64, 0.0f64);
        for &x in lanes(xs) {
            sum += x as i64;
            match x {
                100 => return Ok((-sum, -halves)),
                -100 => Err(format!("too low after {sum} and {halves}"))?,
                90.. => {
                    reject_odd(x)?;
                }
                _ => {}
            }
            halves += x as f64 / 2.0;
        }
        Ok((sum, halves))
    }

    fn checked(xs: &[i32]) -> i32 {
        let mut greatest = i32::MIN;
        for i in lanes(0..xs.len()) {
            assert!(xs[i] != 7, "seven at {i}, after {greatest}");
            assert_ne!(xs[i], 8);
            assert!(xs[i] != 9);
            if xs[i] == 10 {
                panic!("ten at {i}");
            }
            greatest = greatest.max(500 % xs[i]);
        }
        greatest
    }

    fn count_nibbles(words: &[u32], counts: &mut [u32; 16]) -> Option<usize> {
        for i in lanes(0..words.len()) {
            let mut rest = words[i];
            while rest != 0 {
                counts[(rest & 15) as usize] += 1;
                rest >>= 4;
            }
            if words[i] % 29 == 0 {
                return Some(i);
            }
        }
        None
    }
}

#[test]
fn break_keeps_the_stores_before_it_and_makes_none_after() {
    for n in lengths() {
        same!(k => { let mut out = vec![-1; n]; (k::copy_until_zero(&ints(n, 1), &mut out), out) });
    }
}

#[test]
fn labels_reach_an_ordinary_loop() {
    for n in lengths() {
        same!(k => k::search_rows(&[floats(n, 1), floats(n, 2), floats(n, 3)]));
    }
}

#[test]
fn return_and_question_mark_see_the_reductions() {
    for n in lengths() {
        same!(k => [1, 2, 3].map(|seed| k::validate(&ints(n, seed))));
    }
}

#[test]
fn the_earliest_panic_wins() {
    for n in lengths() {
        same!(k => k::checked(&ints(n, 1)));
    }
}

#[test]
fn updates_in_inner_loops_stop_at_the_iteration_that_leaves() {
    for n in lengths() {
        let words = data(n, 1, |bits| (bits as u32 | 1 << 31) >> (bits >> 60));
        same!(k => { let mut counts = [0; 16]; (k::count_nibbles(&words, &mut counts), counts) });
    }
}
