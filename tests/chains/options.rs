//! `Option` and `Result` in bodies and in chains.

use crate::support::{filled, lengths};
use crate::{bytes, floats, ints};
use vdsl::lanes;

fn options(n: usize, seed: u64) -> Vec<Option<i32>> {
    ints(n, seed).into_iter().map(|x| (x % 4 != 0).then_some(x)).collect()
}

twins! {
    fn combined(xs: &[Option<i32>], ys: &[Option<i32>], out: &mut [[i32; 4]]) {
        for ((x, y), o) in lanes(xs).zip(ys).zip(out) {
            o[0] = x.map(|x| x * 2).filter(|&x| x > -50).or(*y).unwrap_or(7);
            o[1] = x.zip(*y).and_then(|(x, y)| (x > y).then(|| 1000 / (x - y))).unwrap_or_default();
            o[2] = x.xor(*y).ok_or(3).map_err(|e| e + 1).map_or_else(|e| e, |v| v - 1);
            o[3] = (x.is_some_and(|x| x > 0) || y.is_none()).then_some(1).or_else(|| *y).map_or(-1, i32::abs);
        }
    }

    fn fill_holes(xs: &mut [Option<i32>]) {
        lanes(xs).for_each(|x| *x = Some(x.unwrap_or_else(|| 5) + 1));
    }

    fn looked_up(keys: &[u8], table: &[i32]) -> (Vec<i32>, Option<i32>, Vec<i32>) {
        let found = lanes(keys).filter_map(|&k| table.get(k as usize)).copied().collect();
        let large = lanes(keys).find_map(|&k| {
            let pair = table.get(k as usize..k as usize + 2)?;
            (pair[0] + pair.last()? > 150).then_some(*table.first()?)
        });
        (found, large, lanes(keys).map_while(|&k| table.get(k as usize / 2).copied()).collect())
    }

    fn tried(keys: &[u8], table: &[i32], out: &mut [i32]) -> Result<(), String> {
        for (i, &k) in lanes(keys).enumerate() {
            let x = table.get(k as usize).ok_or("no such key")?;
            out[i] = (*x != 100).then_some(*x).ok_or_else(|| format!("too large at {i}"))?;
        }
        Ok(())
    }

    fn unwrapped(xs: &[Option<i32>]) -> i32 {
        lanes(xs).skip_while(|x| x.is_none()).map(|x| x.expect("a hole")).sum()
    }

    fn flattened(xs: &[Option<i32>]) -> (Vec<i32>, Option<i32>) {
        (lanes(xs).flatten().copied().collect(), lanes(xs).flatten().flat_map(|x| x.checked_mul(1 << 25)).last())
    }

    fn all_or_nothing(xs: &[i32]) -> (Option<Vec<i32>>, Result<Vec<i32>, i32>) {
        let some = lanes(xs).map(|&x| (x != 100).then_some(x)).collect::<Option<_>>();
        (some, lanes(xs).map(|&x| if x > 98 { Err(x) } else { Ok(-x) }).collect::<Result<_, _>>())
    }

    fn by_order(xs: &[f32]) -> (Option<(usize, &f32)>, Option<(i32, usize)>) {
        let greatest = lanes(xs).enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b));
        (greatest, lanes(xs).enumerate().map(|(i, &x)| (x as i32, i % 7)).min())
    }

    fn nearest(xs: &[i32], centres: &[i32], out: &mut [[i32; 4]]) {
        for (x, o) in lanes(xs).zip(out) {
            o[0] = (0..centres.len()).min_by_key(|&k| (centres[k] - x).abs()).map_or(-1, |k| k as i32);
            o[1] = centres.iter().find(|&c| c > x).map_or(0, |c| *c);
            o[2] = centres.iter().map(|c| c ^ x).max().unwrap_or(0);
            o[3] = centres.iter().copied().reduce(|a, b| a * x + b).unwrap_or(0);
        }
    }

    fn words(data: &[u8], needle: &[u8]) -> (u32, Option<usize>, Vec<[u16; 2]>) {
        let sum = lanes(data.chunks_exact(4)).map(|word| u32::from_be_bytes(word.try_into().unwrap())).sum();
        let pairs = lanes(data.windows(needle.len())).map(|w| <[u8; 2]>::try_from(w).unwrap().map(u16::from)).collect();
        (sum, lanes(data.windows(needle.len())).position(|window| window == needle), pairs)
    }
}

#[test]
fn methods_of_option_and_result() {
    for n in lengths() {
        let (xs, ys) = (options(n, 1), options(n, 2));
        same!(k => filled(n, |out| k::combined(&xs, &ys, out)));
        same!(k => filled(n, |out| (out.copy_from_slice(&xs), k::fill_holes(out)).1));
        same!(k => k::flattened(&xs));
        same!(k => k::unwrapped(&xs));
        same!(k => k::all_or_nothing(&ints(n, 3)));
    }
}

#[test]
fn elements_that_may_be_missing() {
    for n in lengths() {
        let (keys, table) = (bytes(n), ints(120 + 2 * n, 4));
        same!(k => k::looked_up(&keys, &table));
        same!(k => {
            let mut out = vec![0; n];
            (k::tried(&keys, &table, &mut out), out)
        });
        same!(k => k::words(&keys, keys.get(n / 2..n / 2 + 2 + n / 1000).unwrap_or(&[0, 0])));
    }
}

#[test]
fn ends_that_compare() {
    for n in lengths() {
        let xs = floats(n, 5);
        same!(k => k::by_order(&xs));
        same!(k => filled(n, |out| k::nearest(&ints(n, 6), &ints(n % 6, 7), out)));
    }
}
