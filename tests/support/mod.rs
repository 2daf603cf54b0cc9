//! The harness that every test shares.
#![allow(dead_code, unused_macros, reason = "each test binary uses a part")]

pub mod guarded;
pub mod raw;
#[cfg(target_family = "wasm")]
mod wasm;

use std::fmt::Debug;
use std::sync::Once;
use vdsl::Target::{self, *};

/// Defines each function twice: in `fast` as a kernel, and in `plain` as ordinary Rust.
/// `@elemental` before a function makes it an elemental kernel.
macro_rules! twins {
    ($($(@$option:ident)? fn $name:ident($($args:tt)*) $(-> $ret:ty)? $body:block)*) => {
        #[allow(clippy::all, reason = "kernels are written in many styles on purpose")]
        mod fast {
            use super::*;
            $(#[vdsl::vkernel($($option)?)] pub fn $name($($args)*) $(-> $ret)? $body)*
        }
        #[allow(dead_code, clippy::all, reason = "as above, and some twins are only called by others")]
        mod plain {
            use super::*;
            $(pub fn $name($($args)*) $(-> $ret)? $body)*
        }
    };
}

/// Evaluates the expression with `k` as `plain`, then with `k` as `fast` on each target, and compares what they print.
/// A panic counts as a result, message included.
macro_rules! same {
    ($k:ident => $run:expr) => {{
        let want = $crate::support::outcome(|| {
            use plain as $k;
            $run
        });
        $crate::support::on_each_target(|target| {
            let got = $crate::support::outcome(|| {
                use fast as $k;
                $run
            });
            assert_eq!(got, want, "on {target}: {}", stringify!($run));
        });
    }};
}

/// Runs `check` on every target that this CPU has, and names the others once.
pub fn on_each_target(mut check: impl FnMut(Target)) {
    static REPORT: Once = Once::new();
    REPORT.call_once(|| {
        let all = [Avx512Icl, Avx512, Avx2, Sse42, Neon, Simd128, Scalar];
        let missing = all.iter().filter(|&&target| Target::supported().all(|supported| supported != target));
        let names: Vec<String> = missing.map(Target::to_string).collect();
        not_run(&names.join(", "), "this CPU lacks them");
    });
    for target in Target::supported() {
        #[cfg(target_family = "wasm")]
        wasm::count_check(target);
        target.run(|| check(target));
    }
}

/// Says what was skipped, straight to the stream, which the test runner does not capture.
pub fn not_run(what: &str, reason: &str) {
    let note = format!("note: NOT RUN, because {reason}: {what}\n");
    #[cfg(target_family = "wasm")]
    wasm::print(&note);
    std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
}

/// What `run` returns or panics with, as text.
pub fn outcome<R: Debug>(run: impl FnOnce() -> R) -> String {
    #[cfg(target_family = "wasm")]
    let caught = wasm::catch_trap(run);
    #[cfg(not(target_family = "wasm"))]
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
    match caught {
        Ok(value) => format!("{value:?}"),
        Err(payload) => {
            let message =
                payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            format!("panicked: {}", message.unwrap_or("?"))
        }
    }
}

/// Whether the tests run under a slow emulator, which gets fewer cases.
pub fn emulated() -> bool {
    std::env::var_os("RUST_TEST_EMULATED").is_some()
}

/// Every short length, and a few that end just off a multiple of any step.
pub fn lengths() -> impl Iterator<Item = usize> {
    (0..=70).step_by(if emulated() { 7 } else { 1 }).chain([127, 129, 257, 1031])
}

/// A seeded stream of random bits (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }
}

/// `n` repeatable values, each made from 64 random bits.
pub fn data<T>(n: usize, seed: u64, make: impl Fn(u64) -> T) -> Vec<T> {
    let mut random = Random(seed << 32 | n as u64);
    (0..n).map(|_| make(random.bits())).collect()
}

/// Runs `fill` on `n` default values and returns them.
pub fn filled<T: Default + Clone>(n: usize, fill: impl FnOnce(&mut [T])) -> Vec<T> {
    let mut out = vec![T::default(); n];
    fill(&mut out);
    out
}
