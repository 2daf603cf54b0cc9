//! Which target the process uses. Only a supported target is ever stored.

use super::{Target, extension, targets, thread};
use core::num::NonZeroU8;
use core::sync::atomic::{AtomicU8, Ordering::*};

/// A target, as its bit and those of the targets below it. Tests of bits stay branches, where a `match` on the target
/// would become a slower jump through a table.
#[derive(Clone, Copy, PartialEq)]
pub struct Usable(NonZeroU8);

impl Usable {
    /// Stands for scalar, so that no set is zero.
    const SCALAR: NonZeroU8 = NonZeroU8::new(0x40).unwrap();

    #[inline(always)]
    fn new(bits: u8) -> Self {
        Self(Self::SCALAR | bits & targets::ALL)
    }

    /// # Safety
    /// The CPU must support `target`.
    #[inline(always)]
    pub unsafe fn up_to(target: Target) -> Self {
        Self::new(target.with_lower_ranks())
    }

    /// Whether any of these targets is usable.
    #[inline(always)]
    pub fn has(self, targets: u8) -> bool {
        self.0.get() & targets != 0
    }

    /// Up to the best of `targets` that is usable.
    #[inline(always)]
    pub fn limited_to(self, targets: u8) -> Self {
        Self::new(self.best_of(targets).with_lower_ranks())
    }

    /// The best of `targets` that is usable.
    #[inline(always)]
    pub fn best_of(self, targets: u8) -> Target {
        macro_rules! best {
            ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident $features:tt;)*) => {
                $(if self.has(targets & targets::$BIT) { Target::$Target } else)* { Target::Scalar }
            };
        }
        with_targets!(best!())
    }
}

/// The process's `Usable`, with `UNANIMOUS` until a thread first takes another. Zero until the choice is made.
static PROCESS: AtomicU8 = AtomicU8::new(0);
const UNANIMOUS: u8 = 0x80;

/// Makes the choice when the program or library is loaded. It shares a module with `PROCESS`, and so an object file:
/// a linker would leave it out of a static library otherwise.
#[cfg(feature = "std")]
#[used]
#[cfg_attr(
    any(
        target_os = "linux",
        target_os = "android",
        target_os = "freebsd",
        target_os = "netbsd",
        target_os = "openbsd"
    ),
    unsafe(link_section = ".init_array")
)]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        choose();
    }
    on_load
};

/// Makes the process's choice, unless it is made. Threads that race do not wait: the first to finish decides.
#[cfg(feature = "std")]
#[cold]
fn choose() -> Usable {
    let best = Target::supported().next().unwrap_or(Target::Scalar);
    let setting = super::setting::read(best);
    // SAFETY: both targets are supported.
    let usable = unsafe { Usable::up_to(*setting.as_ref().unwrap_or(&best)) };
    extension::detect(usable);
    if let Err(earlier) = PROCESS.compare_exchange(0, usable.0.get() | UNANIMOUS, AcqRel, Acquire) {
        return Usable::new(earlier);
    }
    if let Err(complaint) = setting {
        complaint.print();
    }
    usable
}

/// Threads that race store the same.
#[cfg(not(feature = "std"))]
#[cold]
fn choose() -> Usable {
    // SAFETY: the target is supported.
    let usable = unsafe { Usable::up_to(Target::supported().next().unwrap_or(Target::Scalar)) };
    extension::detect(usable);
    PROCESS.store(usable.0.get() | UNANIMOUS, Release);
    usable
}

/// The target of every thread, if they have always had the same. In a shared library a thread-local is a call.
#[inline(always)]
pub fn unanimous() -> Option<Usable> {
    let process = PROCESS.load(Acquire);
    (process & UNANIMOUS != 0).then_some(Usable::new(process))
}

/// Says that this thread is about to take a target of its own. It reads its own store, and no other needs it.
#[cfg(feature = "std")]
#[inline]
pub fn dissent() {
    if let Some(process) = unanimous() {
        PROCESS.store(process.0.get(), Release);
    }
}

#[inline]
pub fn current() -> Usable {
    unanimous().or_else(thread::own).unwrap_or_else(|| match PROCESS.load(Acquire) {
        0 => choose(),
        process => Usable::new(process),
    })
}
