//! The instruction sets that kernels are built for, and how one is chosen.

#[macro_use]
mod list;
#[macro_use]
mod cpu;
#[macro_use]
#[allow(missing_docs)]
mod token;

pub(crate) mod choice;
#[allow(missing_docs)]
pub mod copies;
#[allow(missing_docs)]
pub mod dispatch;
#[allow(dead_code, reason = "each architecture has some of them")]
pub(crate) mod extension;
#[allow(missing_docs)]
pub(crate) mod native;
#[allow(missing_docs)]
pub mod own_features;
#[cfg(feature = "std")]
mod setting;
#[allow(missing_docs)]
pub mod targets;
mod thread;

pub use token::{OnBackend, Token};

use core::fmt;
use core::str::FromStr;

macro_rules! define_target {
    ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident [$($feature:literal)*];)*) => {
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
            $($(#[$doc])* $Target,)*
        }

        impl Target {
            const BEST_FIRST: &[Target] = &[$(Target::$Target,)* Target::Scalar];

            /// The target of `targets::LEAST`.
            const LEAST: Target = $(if cfg!$cfg && $rank == 0 { Target::$Target } else)* { Target::Scalar };

            const fn name(self) -> &'static str {
                match self {
                    $(Target::$Target => stringify!($name),)*
                    Target::Scalar => "scalar",
                }
            }

            /// The bits of its rank and of all below.
            #[inline(always)]
            fn with_lower_ranks(self) -> u8 {
                match self {
                    $(Target::$Target => (2 << $rank) - 1,)*
                    Target::Scalar => 0,
                }
            }

            fn is_supported(self) -> bool {
                match self {
                    $(#[cfg$cfg] Target::$Target => cpu_has!($($feature)*),)*
                    other => other == Target::Scalar,
                }
            }
        }
    };
}
with_targets!(define_target!());

impl Target {
    /// The target that kernels use on this thread. Inside a kernel, the one whose code is running.
    #[inline]
    pub fn current() -> Target {
        choice::current().best_of(targets::ALL)
    }

    /// The targets that this CPU runs, best first. The last is always [`Target::Scalar`].
    pub fn supported() -> impl Iterator<Item = Target> + Clone {
        Self::BEST_FIRST.iter().copied().filter(|target| target.is_supported())
    }

    /// Runs `work` with this thread's kernels on this target, and returns its value.
    ///
    /// Calls nest, a panic undoes them, and other threads keep their own target.
    ///
    /// # Panics
    /// If the CPU lacks the target.
    #[cfg(feature = "std")]
    #[track_caller]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        assert!(self.is_supported(), "this CPU cannot run the {self} target; it has {}", Names(Self::supported()));
        // SAFETY: the features were just detected.
        let _restore = thread::Override::new(choice::current(), unsafe { choice::Usable::up_to(self) });
        work()
    }

    /// The target with this name, in any letter case.
    const fn named(name: &[u8]) -> Option<Target> {
        let mut rest = Self::BEST_FIRST;
        while let [target, others @ ..] = rest {
            if target.name().as_bytes().eq_ignore_ascii_case(name) {
                return Some(*target);
            }
            rest = others;
        }
        None
    }
}

/// Prints targets with commas between them.
struct Names<I>(I);

impl<I: Iterator<Item = Target> + Clone> fmt::Display for Names<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.clone().enumerate().try_for_each(|(k, target)| write!(f, "{}{target}", if k == 0 { "" } else { ", " }))
    }
}

/// Writes the variant's name in lower case.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads what `Display` writes, in any letter case and with any surrounding spaces.
impl FromStr for Target {
    type Err = ParseTargetError;

    fn from_str(text: &str) -> Result<Target, ParseTargetError> {
        Target::named(text.trim().as_bytes()).ok_or_else(|| ParseTargetError {
            #[cfg(feature = "alloc")]
            text: text.into(),
        })
    }
}

/// The error of parsing a string that names no [`Target`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseTargetError {
    #[cfg(feature = "alloc")]
    text: alloc::string::String,
}

impl fmt::Display for ParseTargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("unknown target")?;
        #[cfg(feature = "alloc")]
        write!(f, " {:?}", self.text)?;
        write!(f, "; the names are {}", Names(Target::BEST_FIRST.iter().copied()))
    }
}

impl core::error::Error for ParseTargetError {}
