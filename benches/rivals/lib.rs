//! What a job in `jobs` is written with: it checks its contenders against the plain loop, and races them.

pub mod report;
#[path = "../timing.rs"]
pub mod timing;
#[cfg(target_arch = "x86_64")]
pub mod wide;

use report::{RACES, Race, Speeds};
use std::fmt::Debug;
use std::hint::black_box;
use std::time::Duration;
use vdsl::Target;

const RACE: Duration = Duration::from_millis(1500);

/// Defines `plain` and `looped` from one text. They differ only in `#[vkernel]` on the first function and
/// `#[vkernel(elemental)]` on the others, which end up in the modules `scalar` and `elemental`.
#[macro_export]
macro_rules! plain_and_looped {
    (fn $args:tt $(-> $Out:ty)? { $($body:tt)* } $(fn $name:ident $with:tt -> $Gives:ty { $($inner:tt)* })*) => {
        mod scalar {
            use super::*;
            pub fn plain $args $(-> $Out)? { $($body)* }
            $(#[inline] pub fn $name $with -> $Gives { $($inner)* })*
        }
        mod elemental {
            use super::*;
            #[vkernel]
            pub fn looped $args $(-> $Out)? { $($body)* }
            $(#[vkernel(elemental)] pub fn $name $with -> $Gives { $($inner)* })*
        }
        use {elemental::looped, scalar::plain};
    };
}

/// Whether a hand-written rival should take its AVX-512 path. It follows vdsl down to AVX2.
#[inline]
pub fn avx512() -> bool {
    !matches!(Target::current(), Target::Avx2 | Target::Sse42 | Target::Scalar)
}

/// A job's contenders, which are function pointers of one type.
pub struct Job<F> {
    name: String,
    rival: &'static str,
    contenders: Vec<(&'static str, F)>,
    tolerance: Tolerance,
}

impl<F: Copy> Job<F> {
    pub fn new(name: &str, plain: F) -> Self {
        assert!(Target::supported().any(|target| target == Target::Avx2), "the rivals need AVX2");
        Job { name: name.into(), rival: "plain", contenders: vec![("plain", plain)], tolerance: Tolerance::default() }
    }

    pub fn looped(mut self, f: F) -> Self {
        self.contenders.push(("looped", f));
        self
    }

    pub fn tuned(mut self, f: F) -> Self {
        self.contenders.push(("tuned", f));
        self
    }

    pub fn rival(mut self, name: &'static str, f: F) -> Self {
        self.rival = name;
        self.contenders.push(("rival", f));
        self
    }

    /// Lets a float be off by `relative * |expected| + absolute`. Only for float sums and math functions.
    pub fn tolerance(mut self, relative: f32, absolute: f32) -> Self {
        self.tolerance = Tolerance { relative, absolute };
        self
    }

    /// Panics unless every contender, on every target, returns what `plain` does and leaves the same in `out`.
    pub fn check<T: Same + Copy, R: Same>(&self, out: &mut [T], call: impl Fn(F, &mut [T]) -> R) {
        let (before, mut expected) = (out.to_vec(), out.to_vec());
        let result = call(self.contenders[0].1, &mut expected);
        for &(who, f) in &self.contenders[1..] {
            for target in Target::supported() {
                let got = target.run(|| call(f, out));
                let name = &self.name;
                assert!(got.same(&result, self.tolerance), "{name}: {who} on {target} gives {got:?}, not {result:?}");
                for (k, (got, want)) in out.iter().zip(&expected).enumerate().take(result.filled()) {
                    assert!(
                        got.same(want, self.tolerance),
                        "{name}: {who} on {target} has {got:?} at {k}, not {want:?}"
                    );
                }
                out.copy_from_slice(&before);
            }
        }
    }

    /// Checks, and then times each contender on the best target and on AVX2.
    pub fn race<T: Same + Copy, R: Same>(&self, out: &mut [T], call: impl Fn(F, &mut [T]) -> R) {
        self.check(out, &call);
        let (before, count, targets) = (out.to_vec(), self.contenders.len(), [Target::current(), Target::Avx2]);
        let times = timing::fastest(2 * count, RACE, |case, calls| {
            out.copy_from_slice(&before);
            let f = self.contenders[case % count].1;
            targets[case / count].run(|| timing::timed(calls, || call(black_box(f), out)).0)
        });
        let [best, avx2] = [0, count].map(|first| {
            let position = |name| self.contenders.iter().position(|&(who, _)| who == name);
            let speed = |name| Some(times[first] / times[first + position(name)?]);
            Speeds { looped: speed("looped"), tuned: speed("tuned"), rival: speed("rival") }
        });
        RACES.lock().unwrap().push(Race { name: self.name.clone(), rival: self.rival, best, avx2 });
    }
}

#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    relative: f32,
    absolute: f32,
}

/// A result or an output element that can be compared with plain's.
pub trait Same: Debug {
    fn same(&self, expected: &Self, tolerance: Tolerance) -> bool;

    /// How many elements of the output count, given this result.
    fn filled(&self) -> usize {
        usize::MAX
    }
}

/// The result of a job that fills only the start of its output. The rest is scratch space.
#[derive(Debug, PartialEq)]
pub struct Filled(pub usize);

impl Same for Filled {
    fn same(&self, expected: &Self, _: Tolerance) -> bool {
        self == expected
    }

    fn filled(&self) -> usize {
        self.0
    }
}

impl Same for f32 {
    fn same(&self, expected: &Self, within: Tolerance) -> bool {
        self == expected || (self - expected).abs() <= within.relative * expected.abs() + within.absolute
    }
}

impl<T: Same, const N: usize> Same for [T; N] {
    fn same(&self, expected: &Self, tolerance: Tolerance) -> bool {
        self.iter().zip(expected).all(|(a, b)| a.same(b, tolerance))
    }
}

/// Implements `Same` by `==`.
#[macro_export]
macro_rules! exact {
    ($($T:ty),*) => {$(
        impl $crate::Same for $T {
            fn same(&self, expected: &Self, _: $crate::Tolerance) -> bool {
                self == expected
            }
        }
    )*};
}
exact!((), bool, u8, u16, u32, u64, usize, i32, Option<usize>);

/// The output of a job that only returns a value.
pub fn nothing() -> &'static mut [u8] {
    &mut []
}

/// A slice that starts on a cache line and lives for ever.
pub fn aligned<T>(len: usize, mut element: impl FnMut(usize) -> T) -> &'static mut [T] {
    let layout = std::alloc::Layout::from_size_align(size_of::<T>() * len + 1, 64).unwrap();
    // SAFETY: the allocation is large enough, is never freed, and is written in full before it is read.
    unsafe {
        let start = std::alloc::alloc(layout).cast::<T>();
        assert!(!start.is_null());
        (0..len).for_each(|k| start.add(k).write(element(k)));
        std::slice::from_raw_parts_mut(start, len)
    }
}

/// The same numbers in every run.
#[derive(Default)]
pub struct Random(u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xd6e8_feb8_6659_fd93);
        (product >> 64) as u64 ^ product as u64
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    pub fn bytes(&mut self, len: usize) -> &'static mut [u8] {
        aligned(len, |_| self.bits() as u8)
    }

    pub fn floats(&mut self, len: usize, low: f32, high: f32) -> &'static mut [f32] {
        aligned(len, |_| self.between(low, high))
    }
}
