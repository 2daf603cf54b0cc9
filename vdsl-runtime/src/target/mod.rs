//! The instruction sets that kernels are built for, and how one is chosen.

mod choice;
#[allow(missing_docs)]
pub mod dispatch;
mod features;

use std::fmt;
use std::str::FromStr;

/// An instruction set that kernels are built for. Every variant exists on every architecture.
///
/// The best supported target is chosen when the program is loaded. The environment variable `VDSL_TARGET` picks
/// another for the process, and [`Target::run`] for one closure. No result depends on the choice.
///
/// ```
/// # use vdsl_runtime::Target;
/// for target in Target::supported() {
///     assert_eq!(target.run(Target::current), target);
///     assert_eq!(target.to_string().parse(), Ok(target));
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Plain Rust, on any architecture.
    Scalar,
    /// x86-64-v2: SSE4.2 and POPCNT.
    Sse42,
    /// x86-64-v3: AVX2, FMA and BMI2.
    Avx2,
    /// x86-64-v4: AVX-512 F, BW, CD, DQ and VL.
    Avx512,
    /// AArch64.
    Neon,
}

impl Target {
    const BEST_FIRST: [Target; 5] = [Target::Avx512, Target::Avx2, Target::Sse42, Target::Neon, Target::Scalar];

    /// The target that kernels use on this thread. Inside a kernel, the one whose code is running.
    #[inline]
    pub fn current() -> Target {
        choice::current().best_of(dispatch::targets::ALL)
    }

    /// The targets that this CPU runs, best first. The last is always [`Target::Scalar`].
    pub fn supported() -> impl Iterator<Item = Target> + Clone {
        Self::BEST_FIRST.into_iter().filter(|&target| features::detected(target))
    }

    /// Runs `work` with this thread's kernels on this target, and returns its value.
    ///
    /// Calls nest, a panic undoes them, and other threads keep their own target.
    ///
    /// # Panics
    /// If the CPU lacks the target.
    #[track_caller]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        assert!(features::detected(self), "this CPU cannot run the {self} target; it has {}", names(Self::supported()));
        // SAFETY: the features were just detected.
        let _restore = unsafe { choice::Override::new(self) };
        work()
    }

    fn name(self) -> &'static str {
        match self {
            Target::Scalar => "scalar",
            Target::Sse42 => "sse42",
            Target::Avx2 => "avx2",
            Target::Avx512 => "avx512",
            Target::Neon => "neon",
        }
    }
}

fn names(targets: impl Iterator<Item = Target>) -> String {
    targets.fold(String::new(), |list, target| if list.is_empty() { list } else { list + ", " } + target.name())
}

/// Writes `scalar`, `sse42`, `avx2`, `avx512` or `neon`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads what `Display` writes, in any letter case and with any surrounding spaces.
impl FromStr for Target {
    type Err = ParseTargetError;

    fn from_str(text: &str) -> Result<Target, ParseTargetError> {
        let found = Self::BEST_FIRST.into_iter().find(|target| target.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| ParseTargetError { text: text.into() })
    }
}

/// The error of parsing a string that names no [`Target`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseTargetError {
    text: String,
}

impl fmt::Display for ParseTargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown target {:?}; the names are {}", self.text, names(Target::BEST_FIRST.into_iter()))
    }
}

impl std::error::Error for ParseTargetError {}
