//! The scalar model of docs/vectors.md: all lanes go through the program together, and only active ones have effects.

use std::collections::BTreeMap;
use std::fmt;

pub type Lanes = Vec<i128>;
/// A bit for each lane.
pub type Bits = u64;

/// Where the parameters are among the variables.
pub mod slot {
    pub const A: usize = 0;
    pub const B: usize = 1;
    pub const C: usize = 2;
    pub const WIDE: usize = 3;
    pub const MASK: usize = 4;
    /// `state.unseen`
    pub const UNSEEN: usize = 5;
    pub const SOURCE: usize = 6;
    pub const OUT: usize = 7;
    pub const PARAMETERS: usize = 8;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub bits: u32,
    pub signed: bool,
}

impl Int {
    pub fn wrap(self, value: i128) -> i128 {
        let top = value << (128 - self.bits);
        if self.signed { top >> (128 - self.bits) } else { (top as u128 >> (128 - self.bits)) as i128 }
    }

    /// A binary operator or method, or `None` where it panics.
    pub fn apply(self, operation: &str, x: i128, y: i128) -> Option<i128> {
        Some(self.wrap(match operation {
            "+" => x + y,
            "-" => x - y,
            "*" => x.wrapping_mul(y),
            "&" => x & y,
            "|" => x | y,
            "^" => x ^ y,
            ">>" => x >> (y as u32 % self.bits),
            "/" | "%" | "rem_euclid" if y == 0 || self.wrap(x / y) != x / y => return None,
            "/" | "wrapping_div" => x.checked_div(y)?,
            "%" => x % y,
            "rem_euclid" => x.rem_euclid(y),
            "wrapping_div_euclid" => x.checked_div_euclid(y)?,
            "min" => x.min(y),
            "max" => x.max(y),
            "" => y,
            _ => unreachable!("{operation}"),
        }))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits)
    }
}

#[derive(Default)]
pub struct Machine {
    pub lanes: usize,
    pub active: Bits,
    pub variables: BTreeMap<usize, Lanes>,
    /// The lanes that have jumped, by label and by whether they `break`.
    pub waiting: BTreeMap<(usize, bool), Bits>,
    /// The notes that were read, in order.
    pub log: Vec<usize>,
}

impl Machine {
    pub fn get(&self, slot: usize) -> Lanes {
        self.variables[&slot].clone()
    }

    pub fn place(&mut self, slot: usize) -> &mut Lanes {
        self.variables.entry(slot).or_default()
    }

    pub fn splat(&self, value: i128) -> Lanes {
        vec![value; self.lanes]
    }

    pub fn is_active(&self, lane: usize) -> bool {
        self.active >> lane & 1 == 1
    }

    pub fn bits(&self, holds: impl Fn(usize) -> bool) -> Bits {
        (0..self.lanes).map(|lane| (holds(lane) as Bits) << lane).sum()
    }

    /// Computes the active lanes. The others get zero, which nothing may read.
    pub fn each(&self, compute: impl Fn(usize) -> Option<i128>) -> Option<Lanes> {
        (0..self.lanes).map(|lane| if self.is_active(lane) { compute(lane) } else { Some(0) }).collect()
    }

    pub fn assign(&mut self, slot: usize, value: &Lanes) {
        let old = self.get(slot);
        *self.place(slot) = self.select(self.active, value, &old);
    }

    pub fn select(&self, chosen: Bits, then: &Lanes, otherwise: &Lanes) -> Lanes {
        (0..self.lanes).map(|lane| if chosen >> lane & 1 == 1 { then[lane] } else { otherwise[lane] }).collect()
    }

    /// Runs `step` for those active lanes that are `chosen`, while the others wait.
    pub fn narrowed<T>(&mut self, chosen: Bits, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let rest = self.active & !chosen;
        self.active &= chosen;
        let result = step(self);
        self.active |= rest;
        result
    }

    pub fn jump(&mut self, label: usize, breaks: bool) -> Option<()> {
        *self.waiting.entry((label, breaks)).or_default() |= std::mem::take(&mut self.active);
        Some(())
    }

    pub fn rejoin(&mut self, label: usize, breaks: bool) {
        self.active |= self.waiting.remove(&(label, breaks)).unwrap_or(0);
    }
}
