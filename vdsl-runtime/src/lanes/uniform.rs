//! Operations on values that all lanes share. None panics, so they may run where no lane needs them.

pub use super::apart::{lanes_for_load, lanes_for_reload, lanes_for_store, reaches};
use crate::backend::portable::Portable;
use crate::lane::Lane;
pub use crate::scalar::{abs, division_panics, shl, shr};
use crate::vector::{Divisor, Vector};

macro_rules! functions {
    ($($name:ident($($arg:ident),*) -> $R:ty $body:block)*) => {
        $(#[inline(always)] pub fn $name<T: Lane>($($arg: T),*) -> $R $body)*
    };
}

functions! {
    add(a, b) -> T { a.lane_add(b) }
    sub(a, b) -> T { a.lane_sub(b) }
    mul(a, b) -> T { a.lane_mul(b) }
    div(a, b) -> T { a.lane_div(b) }
    rem(a, b) -> T { a.lane_rem(b) }
    min(a, b) -> T { a.lane_min(b) }
    max(a, b) -> T { a.lane_max(b) }
    neg(a) -> T { a.lane_neg() }
    not(a) -> T { T::from_raw(!a.to_raw()) }
    and(a, b) -> T { T::from_raw(a.to_raw() & b.to_raw()) }
    or(a, b) -> T { T::from_raw(a.to_raw() | b.to_raw()) }
    xor(a, b) -> T { T::from_raw(a.to_raw() ^ b.to_raw()) }
    eq(a, b) -> bool { a == b }
    ne(a, b) -> bool { a != b }
    lt(a, b) -> bool { a < b }
    le(a, b) -> bool { a <= b }
    divisor(a) -> Divisor<T> { Divisor::new(a) }
    // The operand of any other method, which then runs as a vector of one lane.
    one_lane(a) -> Vector<Portable, T, 1> { Vector::from_array(Portable, [a]) }
    // The length of `a..b`, as far as `usize` goes.
    range_len(a, b) -> usize {
        if a < b { usize::try_from(b.to_raw().wrapping_sub(a.to_raw())).unwrap_or(usize::MAX) } else { 0 }
    }
    inclusive_len(a, b) -> usize { if a <= b { range_len(a, b).saturating_add(1) } else { 0 } }
}

/// The result of a method on vectors of one lane.
#[inline(always)]
pub fn only<T: Lane>(vector: Vector<Portable, T, 1>) -> T {
    vector.lane(0)
}

#[inline(always)]
pub fn select<T: Lane>(condition: bool, then: T, otherwise: T) -> T {
    if condition { then } else { otherwise }
}

#[inline(always)]
pub fn div_ceil(a: usize, b: usize) -> usize {
    a.div_ceil(b.max(1))
}
