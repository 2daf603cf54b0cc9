//! Clippy must say the same of this file without its `#[vkernel]` lines.

#![warn(clippy::pedantic)]

use vdsl::prelude::*;

/// Has no section on panics.
#[vkernel]
pub fn scaled_sum(xs: &Vec<f32>, scale: f32, _unused: u8, (low, high): (f32, f32)) -> f32 {
    assert!(xs.len() != 0);
    let mut sum = 0.0;
    for x in lanes(xs.iter()) {
        if *x >= low && *x <= high {
            sum = sum + x.max(0.0).min(1.0) * scale as f32;
        }
    }
    return sum;
}

#[vkernel]
pub fn odd_count(xs: &[u32]) -> u32 {
    let count = lanes(xs).map(|x| *x).filter(|x| !(x % 2 == 0)).count() as u32;
    count
}

#[vkernel(elemental)]
pub fn halved(x: &u8) -> u8 {
    return *x / 2 * 1;
}

#[vkernel(elemental)]
#[derive(Clone, Copy)]
pub struct Level(pub f32);

#[vkernel(elemental)]
impl Level {
    pub fn new() -> Self {
        Self(3.14159)
    }

    pub fn is_silent(&self, _floor: f32) -> bool {
        if self.0 == 1.0 { true } else { false }
    }
}

#[vkernel(elemental)]
impl std::ops::Add for Level {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

#[expect(clippy::ptr_arg, clippy::needless_return)]
#[vkernel]
pub fn clear(xs: &mut Vec<u8>) {
    for x in lanes(xs.iter_mut()) {
        *x = 0;
    }
    return;
}
