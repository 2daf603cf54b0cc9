//! The inputs of a generated kernel, and the comparison of its results.

use crate::support::guarded::{Edge, Guarded};
use crate::support::{Random, emulated, lengths, on_each_target};
use std::fmt::Debug;
use vdsl::Target;

pub const CHANNELS: usize = 3;
pub const BANDS: usize = 12;

/// Hides a type from the macro.
pub type Same<T> = T;

/// For a block that may leave the loop, or go on with it.
pub fn note_or_fail(note: &mut String, text: String) -> Result<(), String> {
    *note += &text;
    if note.len() > 300 { Err(note.clone()) } else { Ok(()) }
}

pub fn raise(level: &mut u8) -> Result<(), String> {
    *level += 1;
    Ok(())
}

#[derive(Clone, Copy, Debug)]
pub struct Field<T> {
    pub it: T,
}

#[derive(Clone, Copy, Debug)]
pub struct Record<X, Y, Z> {
    pub x: X,
    pub y: Y,
    pub z: Z,
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub struct Packed<X, Y, Z> {
    pub x: X,
    pub y: Y,
    pub z: Z,
}

#[vdsl::vkernel(elemental)]
#[derive(Clone, Copy, Debug)]
pub enum Either<L, R> {
    Neither,
    Left(L),
    Right { value: R },
}

/// The source of one run's arguments. Each run has its own mix of values, so that some go a long way without a
/// panic or an exit, some diverge in every step, and in some all lanes agree.
pub struct Inputs<'a> {
    random: Random,
    /// Of each 16 values, how many are edge values and how many are random bits. The rest are small.
    mix: (u64, u64),
    /// How many different small values there are.
    spread: u64,
    /// How many slices to make before one that is too short.
    until_short: u64,
    memory: &'a mut [Option<Guarded>],
}

impl<'a> Inputs<'a> {
    fn new(seed: u64, memory: &'a mut [Option<Guarded>]) -> Self {
        let mut random = Random(seed);
        let mix = [(0, 0), (0, 0), (1, 1), (4, 4), (0, 16), (16, 0)][random.bits() as usize % 6];
        let spread = [1, 4, 12, 100][random.bits() as usize % 4];
        Self { mix, spread, until_short: random.bits() % 32, random, memory }
    }

    pub fn value<T: Sample>(&mut self) -> T {
        T::sample(self)
    }

    pub fn vec<T: Sample>(&mut self, mut len: usize) -> Vec<T> {
        if self.until_short == 0 {
            len = self.random.bits() as usize % (len + 1);
        }
        self.until_short = self.until_short.wrapping_sub(1);
        (0..len).map(|_| self.value()).collect()
    }

    /// Numbers with up to two factors of two. In a few runs, one that every range gets to has three, and zeros follow it.
    pub fn fuses(&mut self, n: usize) -> Vec<u8> {
        let last = if self.random.bits().is_multiple_of(8) {
            5 + n / 3 + self.random.bits() as usize % (n + 1)
        } else {
            n + 1
        };
        let fuse = |i: usize| if i < last { (self.random.bits() % 7 + 1) as u8 } else { 8 * (i == last) as u8 };
        (0..=n).map(fuse).collect()
    }

    /// A slice against an unmapped page.
    pub fn slice<T: Sample>(&mut self, len: usize) -> &'a mut [T] {
        let values = self.vec(len);
        let edge = if self.random.bits().is_multiple_of(3) { Edge::Start } else { Edge::End };
        let memory = self.memory.split_off_first_mut().unwrap();
        memory.get_or_insert_with(|| Guarded::new(1 << 16)).place(&values, edge)
    }
}

pub trait Sample: Copy {
    fn sample(inputs: &mut Inputs) -> Self;
}

macro_rules! numbers {
    ($($T:ident)*: |$bits:ident| $any:expr, $small:expr, $edges:expr) => {$(
        impl Sample for $T {
            fn sample(inputs: &mut Inputs) -> Self {
                let (kind, $bits) = (inputs.random.bits() % 16, inputs.random.bits());
                if kind < inputs.mix.0 {
                    $edges[$bits as usize % $edges.len()]
                } else if kind < inputs.mix.0 + inputs.mix.1 {
                    $any as Self
                } else {
                    ($bits % inputs.spread + 1) as Self * $small
                }
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize: |bits| bits, 1, [
    0, 1, !0, !1, Self::MIN, Self::MAX, Self::MAX / 2 + 1,
]);
numbers!(f32 f64: |bits| (bits as i64 >> (bits % 64)) as f64 / 1024.0, 0.75, [
    0.0, -0.0, -1.0, 0.5, -2.5, 2147483648.0, Self::MIN_POSITIVE / 2.0, Self::MAX, Self::NEG_INFINITY, Self::NAN,
]);

impl Sample for bool {
    fn sample(inputs: &mut Inputs) -> Self {
        inputs.value::<u8>() % 2 == 1
    }
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn sample(inputs: &mut Inputs) -> Self {
        std::array::from_fn(|_| inputs.value())
    }
}

macro_rules! tuples {
    ($(($($T:ident)*))*) => {$(
        impl<$($T: Sample),*> Sample for ($($T,)*) {
            fn sample(inputs: &mut Inputs) -> Self {
                ($(inputs.value::<$T>(),)*)
            }
        }
    )*};
}

tuples!((A B) (A B C) (A B C D) (A B C D E));

/// For a struct with the fields `x`, `y` and `z`.
#[macro_export]
macro_rules! sampled {
    ($Struct:ident $(<$($T:ident),*>)?) => {
        impl$(<$($T: Sample),*>)? Sample for $Struct$(<$($T),*>)? {
            fn sample(inputs: &mut Inputs) -> Self {
                Self { x: inputs.value(), y: inputs.value(), z: inputs.value() }
            }
        }
    };
}

sampled!(Record<X, Y, Z>);
sampled!(Packed<X, Y, Z>);

impl<T: Sample> Sample for Option<T> {
    fn sample(inputs: &mut Inputs) -> Self {
        inputs.value::<bool>().then(|| inputs.value())
    }
}

impl<L: Sample, R: Sample> Sample for Either<L, R> {
    fn sample(inputs: &mut Inputs) -> Self {
        [Self::Neither, Self::Left(inputs.value()), Self::Right { value: inputs.value() }][inputs.value::<usize>() % 3]
    }
}

/// Text that tells all values apart, except one NaN from another.
pub fn show(values: &[&dyn Debug]) -> String {
    values.iter().map(|value| format!("{value:?}\n")).collect()
}

/// What each target's result must equal.
pub enum Reference {
    Plain,
    ScalarTarget,
}

/// `run` takes its inputs, the trip count, and whether to call the plain function instead of the kernel.
pub fn compare(source: &str, reference: Reference, run: fn(&mut Inputs, usize, bool) -> String) {
    let mut memory: Vec<Option<Guarded>> = (0..100).map(|_| None).collect();
    for (seed, n) in lengths().filter(|&n| n < if emulated() { 200 } else { 300 }).enumerate() {
        let mut run = |plain| run(&mut Inputs::new(seed as u64, &mut memory), n, plain);
        let want = Target::Scalar.run(|| run(matches!(reference, Reference::Plain)));
        on_each_target(|target| {
            let got = run(false);
            assert!(got == want, "{source} differs on {target} for n = {n}\n got: {got}\nwant: {want}");
        });
    }
}
