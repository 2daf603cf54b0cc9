//! A kernel keeps its meaning whatever else is in scope.

use crate::support::on_each_target;
use std::ops::{Add, AddAssign, Mul, Neg};
use vdsl::prelude::*;

/// Makes a module with a kernel that uses every form that the macro writes.
macro_rules! every_form {
    ($(#[$attribute:meta])* mod $name:ident { $($item:item)* }) => {
        $(#[$attribute])*
        mod $name {
            $($item)*

            #[::vdsl::vkernel]
            pub fn kernel(mut v: ::vdsl::i32x4, unseen: &mut (::vdsl::i32x4,), (k, _): (i32, u8)) -> [i32; 4] {
                let (mut table, late) = ([1, 2, 3, 4], -(v * unseen.0).min(v));
                unseen.0.wzy = unseen.0.zyx;
                for _ in 0..4 {
                    while v < 9 && !(v == k) {
                        v.hi.yx += table[v & 3].lo;
                        v += unseen.0 * v.max(1) + 1;
                    }
                    if v > 20 {
                        break;
                    }
                    let step;
                    step = unseen.0.cast::<i32>();
                    v += step;
                    table[v & 3] += if v > 10 { 1 } else { ::vdsl::shuffle!(late, [3, 2, 1, 0]) };
                }
                (v + table[0] + unseen.0.reduce_sum()).to_array()
            }
        }
    };
}

macro_rules! blanket {
    ($($name:ident)*) => {
        #[allow(dead_code, reason = "no call may find them")]
        trait Everything: Sized { $(fn $name(self) {})* }
        impl<T> Everything for T {}
    };
}

every_form!(
    mod usual {}
);
every_form!(
    #[forbid(dead_code, non_camel_case_types, unreachable_code, unused_assignments, unused_braces, unused_imports)]
    #[forbid(unused_labels, unused_mut, unused_parens, unused_qualifications, unused_variables, unsafe_code)]
    mod strict {}
);
every_form!(
    #[no_implicit_prelude]
    mod no_prelude {}
);
every_form! {
    mod blanket_trait {
        blanket! {
            add any assign before_call blank cast guard keep lanes leave leave_first lt mask merge mul pin reach read
            route snapshot splat update view write write_back
        }
    }
}

#[test]
fn lints_the_prelude_and_blanket_traits_change_nothing() {
    on_each_target(|_| {
        let [usual, others @ ..] = [usual::kernel, strict::kernel, no_prelude::kernel, blanket_trait::kernel]
            .map(|kernel| kernel(Simd::iota(), &mut (Simd::iota(),), (2, 0)));
        assert_eq!(others, [usual; 3]);
    });
}

/// Two points of four lanes each, with operators and methods named like a vector's.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    x: f32x4,
    y: f32x4,
}

impl Point {
    fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y) }
    }

    fn abs(&self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs() }
    }
}

impl Mul<f32x4> for Point {
    type Output = Self;
    fn mul(self, t: f32x4) -> Self {
        Self { x: self.x * t, y: self.y * t }
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl AddAssign for Point {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Point {
    type Output = Self;
    fn neg(self) -> Self {
        self * f32x4::splat(-1.0)
    }
}

#[repr(C, packed)]
pub struct Header {
    tag: u8,
    data: *const u32,
    colour: Colour,
}

#[derive(Clone, Copy)]
pub struct Colour {
    bgr: u32,
}

mod own {
    macro_rules! swap_ends {
        ($list:expr, $at:expr) => {{
            $list.swap(0, $at);
            $list[0]
        }};
    }
    macro_rules! or_zero {
        ($holds:expr) => {
            if !$holds {
                return 0;
            }
        };
    }
    pub(super) use {or_zero as assert, swap_ends as shuffle};
}

twins! {
    fn own_operators(origin: Point, direction: Point, t: f32x4) -> (Point, f32x4) {
        let mut p = origin * t + direction * t;
        p += -(origin * t).min(direction);
        p.x = p.y * t;
        (p.min(origin) + p.abs(), p.x + p.y)
    }

    fn packed_fields(header: &Header) -> (bool, u32) {
        (header.data.cast::<u8>().is_null(), header.colour.bgr + header.tag as u32)
    }

    fn own_macros(at: usize, pair: (Colour, Header)) -> u8 {
        const LAST: usize = 2;
        let mut list = Vec::from([1, 2, 3]);
        own::shuffle!(list, LAST);
        own::assert!(pair.1.tag == 1);
        own::shuffle!(list, at)
    }
}

fn header() -> Header {
    Header { tag: 1, data: std::ptr::null(), colour: Colour { bgr: 2 } }
}

#[test]
fn own_operators_macros_and_packed_fields() {
    let point = Point { x: Simd::iota(), y: Simd::splat(-2.0) };
    same!(k => k::own_operators(point, -point + -point, Simd::iota()));
    same!(k => (k::packed_fields(&header()), k::own_macros(1, (Colour { bgr: 0 }, header()))));
}

#[repr(C, packed)]
struct Tagged(u8, i32x4);

#[vkernel]
fn packed_vector(tagged: &Tagged, mut v: i32x4) -> i32x4 {
    if v > 1 {
        v += tagged.1.abs();
    }
    v + tagged.1.reduce_sum()
}

#[test]
fn a_packed_vector_is_copied() {
    on_each_target(|_| {
        assert_eq!(packed_vector(&Tagged(0, Simd::splat(-1)), Simd::iota()).to_array(), [-4, -3, -1, 0])
    });
}

macro_rules! with_own_names {
    ($name:ident, $v:ident, $label:lifetime) => {
        #[vkernel]
        fn $name(mut $v: i32x4) -> i32x4 {
            let v = 1;
            $label: for _ in 0..2 {
                'inner: for _ in 0..2 {
                    if $v > v {
                        break $label;
                    }
                    if $v < -9 {
                        break 'inner;
                    }
                }
                $v += 10;
            }
            $v
        }
    };
}

with_own_names!(same_spelling, v, 'inner);

#[test]
fn hygiene_tells_variables_and_labels_apart() {
    on_each_target(|_| assert_eq!(same_spelling(Simd::iota()).to_array(), [10, 11, 2, 3]));
}
