//! Ordinary Rust keeps its meaning in a kernel, however much it looks like work on vectors.

use std::ops::{AddAssign, Mul};
use vdsl::prelude::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Named {
    x: u8,
    lo: String,
    rgb: Vec<u8>,
    seed: String,
    even: Vec<u8>,
    bgr: u32,
    zyx: i64,
    xx: f32,
}

impl Named {
    fn reduce_sum(&mut self) -> u8 {
        self.x += 1;
        self.x
    }

    fn compress(self, suffix: &str) -> String {
        self.lo + suffix
    }

    fn cast<T: From<u8>>(&self) -> T {
        self.x.into()
    }

    fn simd_lt(&self, limit: u8) -> bool {
        self.x < limit
    }

    fn store_select(&self, out: &mut [u8], at: usize) -> &str {
        out[at] = self.x;
        &self.seed
    }
}

fn named() -> Named {
    Named { x: 1, lo: "lo".into(), rgb: vec![2], seed: "seed".into(), even: vec![4], bgr: 5, zyx: 6, xx: 7.0 }
}

#[repr(C, packed)]
#[derive(Clone, Copy)]
pub struct Packed {
    tag: u8,
    size: u32,
}

/// Somebody's own type of this name.
pub struct Mask(u8);

impl Mask {
    fn new() -> Self {
        Mask(3)
    }

    fn count(&self) -> u8 {
        self.0
    }
}

twins! {
    fn moves_and_borrows(mut written: Named) -> String {
        let mut inferred = named();
        let held = &mut inferred.lo;
        inferred.rgb.push(inferred.x);
        inferred.even.push(8);
        inferred.even.reverse();
        inferred.seed += "s";
        held.push('!');
        let (rgb, seed) = (inferred.rgb, inferred.seed);
        let lo = &mut written.lo;
        written.bgr += 1;
        let even = written.even;
        lo.push('?');
        format!("{rgb:?} {seed} {:?} {even:?} {} {lo}", inferred.even, written.bgr)
    }

    fn probed_fields(list: &mut [Named]) -> (u32, i64, f32) {
        for item in list.iter_mut() {
            item.bgr = item.bgr * 2 + 1;
            item.zyx += item.bgr as i64;
            (item.xx, item.zyx) = (item.zyx as f32, item.xx as i64);
        }
        let borrowed = &list[0].zyx;
        (list.iter().map(|item| item.bgr).sum::<u32>() + named().bgr, *borrowed, list[1].xx.max(0.5))
    }

    fn own_methods(out: &mut [u8]) -> (u8, bool, String, String, u8) {
        let mut pair = (named(), named());
        pair.0.reduce_sum();
        let seed = pair.0.store_select(out, 0).to_owned();
        let own: Mask = Mask::new();
        let pointer = &raw const pair.1.bgr;
        assert_eq!((pair.1.cast::<u32>(), named().cast::<f32>(), pointer.cast::<u8>().is_null()), (1, 1.0, false));
        let less = pair.0.simd_lt(2);
        let joined = pair.1.compress("!") + &named().compress("?");
        (out[0] + named().reduce_sum(), less, joined, seed, own.count())
    }

    fn inference(packed: Packed) -> (u64, f32, bool, u8) {
        let (mut big, mut half) = (1, 0.5);
        big = big * 5_000_000_000 + 1;
        half = -half / 3.0;
        let copy = packed;
        #[cfg(any())]
        big.no_such_method();
        let parsed = "7".parse().unwrap();
        (big, half, packed.size == 9 && copy.tag != packed.tag, parsed)
    }
}

#[test]
fn fields_methods_and_literals() {
    same!(k => k::moves_and_borrows(named()));
    same!(k => k::probed_fields(&mut [named(), named()]));
    same!(k => k::own_methods(&mut [0]));
    same!(k => k::inference(Packed { tag: 1, size: 9 }));
}

#[derive(Clone, Copy)]
struct Scale(f32);

impl Mul<f32x4> for Scale {
    type Output = f32x4;
    fn mul(self, v: f32x4) -> f32x4 {
        v * self.0
    }
}

impl Mul<Scale> for f32x4 {
    type Output = f32x4;
    fn mul(self, scale: Scale) -> f32x4 {
        self * -scale.0
    }
}

impl AddAssign<f32x4> for Scale {
    fn add_assign(&mut self, v: f32x4) {
        self.0 += v.reduce_sum();
    }
}

#[vkernel]
fn own_operators(mut scale: Scale, v: f32x4, weights: &[f32]) -> f32x4 {
    scale += v;
    let mut result = (scale * v).wzyx + v * scale;
    for weight in weights {
        #[cfg(any())]
        {
            result *= 0.0;
        }
        result += v * weight;
    }
    let mut sum = 0.0;
    for k in lanes(0..weights.len()) {
        sum += weights[k];
    }
    result + sum
}

#[test]
fn operators_with_users_types_are_theirs() {
    crate::support::on_each_target(|_| {
        assert_eq!(own_operators(Scale(4.0), f32x4::iota(), &[1.0]).to_array(), [31.0, 12.0, -7.0, -26.0]);
    });
}

struct Grid([u8; 4]);

impl std::ops::Index<u8x2> for Grid {
    type Output = u8;
    fn index(&self, at: u8x2) -> &u8 {
        &self.0[(at.y * 2 + at.x) as usize]
    }
}

macro_rules! quoted {
    ($($tokens:tt)*) => {
        (stringify!($($tokens)*), $($tokens)*)
    };
}

#[vkernel]
fn keys_and_macros(grid: &Grid, at: u8x2) {
    let names = std::collections::HashMap::from([(at, "here")]);
    assert_eq!((grid[at], names[&at]), (7, "here"));
    let list = [named()];
    for item in &list {
        assert_eq!(quoted!(item.bgr == 5), ("item.bgr == 5", true));
    }
}

#[test]
fn a_vector_can_be_a_key_and_macros_get_their_tokens() {
    keys_and_macros(&Grid([5, 6, 7, 8]), u8x2::iota());
}
