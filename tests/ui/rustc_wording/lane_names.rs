//! Each of these names something of its own as std or vdsl name theirs, or reaches a place by code of its own.
#![allow(unused, non_snake_case)]

use std::sync::LazyLock;
use vdsl::prelude::*;

mod road {
    pub fn lanes(all: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        all.step_by(2)
    }
}

#[vkernel]
fn own_lanes(out: &mut [u32]) {
    for i in road::lanes(0..out.len()) {
        out[i] = 1;
    }
}

mod own_macro {
    macro_rules! assert {
        ($holds:expr) => {
            ()
        };
    }

    #[vdsl::vkernel]
    fn checked(xs: &[u8]) {
        for &x in vdsl::lanes(xs) {
            assert!(x < 10);
        }
    }
}

mod own_methods {
    trait Own {
        fn signum(&self) -> f32 {
            0.0
        }

        fn len(&self) -> usize {
            0
        }
    }

    impl Own for f32 {}
    impl Own for [u8; 4] {}

    #[vdsl::vkernel]
    fn on_a_reference(xs: &[f32], mut sum: f32) {
        for x in vdsl::lanes(xs) {
            sum += x.signum();
        }
    }

    #[vdsl::vkernel]
    fn on_an_array(names: &[[u8; 4]], mut sum: usize) {
        for name in vdsl::lanes(names) {
            sum += name.len();
        }
    }
}

struct Packet(Vec<u8>);

impl Packet {
    fn from(whole: u8) -> u32 {
        (whole as u32) << 8
    }

    fn is_ascii_digit(byte: u8) -> bool {
        true
    }

    fn chunks_exact(&self, size: usize) -> std::slice::ChunksExact<'_, u8> {
        self.0[1..].chunks_exact(size)
    }
}

impl std::ops::Deref for Packet {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

#[vkernel]
fn own_from(xs: &[u8], mut sum: u32) {
    for &x in lanes(xs) {
        sum += Packet::from(x);
    }
}

#[vkernel]
fn own_class(xs: &[u8], mut all: bool) {
    for &x in lanes(xs) {
        all &= Packet::is_ascii_digit(x);
    }
}

#[vkernel]
fn own_chunks(packet: &Packet, mut sum: u8) {
    for record in lanes(packet.chunks_exact(2)) {
        sum += record[0];
    }
}

#[vkernel(elemental)]
fn look_up(table: &[u8], x: u8) -> u8 {
    table[x as usize]
}

#[vkernel]
fn coerced_argument(xs: &[u8], packet: &Packet, mut sum: u8) {
    for &x in lanes(xs) {
        sum += look_up(packet, x);
    }
}

#[derive(Clone)]
struct Range;

impl IntoIterator for Range {
    type Item = usize;
    type IntoIter = std::ops::Range<usize>;
    fn into_iter(self) -> Self::IntoIter {
        0..1
    }
}

macro_rules! lengthen {
    ($name:ident) => {
        let $name = [$name[0], $name[1], 7];
    };
}

#[vkernel]
fn rebound_array(xs: &[u32], mut sum: u32) {
    let weights = [1u32, 2];
    lengthen!(weights);
    for &x in lanes(xs) {
        for weight in weights {
            sum += weight * x;
        }
    }
}

union Slot {
    pointer: &'static u32,
    number: usize,
}

#[vkernel]
fn union_field(slots: &[Slot], mut sum: usize) {
    unsafe {
        for slot in lanes(slots) {
            sum += slot.number;
        }
    }
}

#[vkernel]
unsafe fn union_in_an_unsafe_function(slots: &[Slot], mut sum: usize) {
    for slot in lanes(slots) {
        sum += slot.number;
    }
}

struct Gain {
    k: u64,
}

#[vkernel]
fn lazy_elements(gains: &[LazyLock<Gain>], mut sum: u64) {
    for gain in lanes(gains) {
        sum += gain.k;
    }
}

#[vkernel]
fn deref_in_a_closure(gain: Box<dyn std::ops::Deref<Target = Gain>>, xs: &mut [u64]) {
    let scale = || {
        for x in lanes(xs) {
            *x *= gain.k;
        }
    };
}

struct State {
    v: i32x4,
}

#[vkernel]
fn lane_by_two_names(state: &mut State, xs: &mut [i32]) {
    for x in lanes(xs) {
        state.v.x += *x;
        *x = state.v.r;
    }
}

#[vkernel]
fn chosen_slice(a: &[i32], b: &[i32], first: bool, mut sum: i32) {
    for i in lanes(0..a.len()) {
        let source = if first { a } else { b };
        sum += source[i];
    }
}

#[vkernel]
fn own_range(range: Range, out: &mut [u32]) {
    for i in lanes(range) {
        out[i] = 1;
    }
}

fn main() {}
